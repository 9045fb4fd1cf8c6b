#define _GNU_SOURCE /* for pipe2 and setgroups */
#include "server/cli/child.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/core/array.h"

enum {
    CANNOT_RUN = 127,
    POLL_MILLISECONDS = 5,
    /* A socket's path, which is at most 107 bytes, must fit below it. */
    LONGEST_TEMPORARY_FOLDER = 50,
};

/* Other threads may have held locks at the fork, so from here on there are only system calls. */
static void detach(void) {
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    setsid();
}

static bool redirect(int target, const char *path, int flags) {
    int file = open(path, flags | O_CLOEXEC, 0600);
    return file >= 0 && dup2(file, target) >= 0;
}

bool cw_nursery_open(cw_nursery *nursery, cw_error *error) {
    const char *parent = getenv("TMPDIR");
    /* Root's own may be closed to the user that a child becomes. */
    bool is_usable =
        geteuid() && parent && *parent == '/' && strlen(parent) <= LONGEST_TEMPORARY_FOLDER;
    char *folder = cw_format("%s/cellwright-XXXXXX", is_usable ? parent : "/tmp");
    int ends[2];
    if (!mkdtemp(folder) || pipe2(ends, O_CLOEXEC) != 0) {
        cw_fail(error, "%s: cannot make a temporary folder: %s", folder, strerror(errno));
        free(folder);
        return false;
    }
    *nursery = (cw_nursery){folder, fork(), ends[1]};
    if (nursery->janitor == 0) {
        detach();
        if (dup2(ends[0], STDIN_FILENO) >= 0 && redirect(STDOUT_FILENO, "/dev/null", O_WRONLY) &&
            redirect(STDERR_FILENO, "/dev/null", O_WRONLY)) {
            execl("/bin/sh", "sh", "-c", "trap '' HUP INT TERM; read -r line; rm -rf -- \"$0\"",
                  folder, (char *)NULL);
        }
        _exit(CANNOT_RUN);
    }
    close(ends[0]);
    if (nursery->janitor < 0) {
        cw_fail(error, "cannot start a process: %s", strerror(errno));
        rmdir(folder);
        nursery->janitor = 0;
        cw_nursery_close(nursery);
    }
    return nursery->folder != NULL;
}

void cw_nursery_close(cw_nursery *nursery) {
    if (nursery->folder) {
        close(nursery->pipe);
        cw_child_wait(&nursery->janitor, 30 * CW_SECOND, NULL);
        free(nursery->folder);
        *nursery = (cw_nursery){0};
    }
}

static void become(const cw_child_config *config, const char *const *variables, pid_t parent,
                   int pipe) {
    const int appending = O_WRONLY | O_APPEND | O_CREAT;
    detach();
    /* A change of user forgets the signal, so that comes first. */
    bool is_ready = redirect(STDIN_FILENO, "/dev/null", O_RDONLY) &&
                    redirect(STDOUT_FILENO, config->output, appending) &&
                    redirect(STDERR_FILENO, config->errors, appending) &&
                    (!config->folder || chdir(config->folder) == 0) &&
                    (!config->user || (setgroups(0, NULL) == 0 && setgid(config->group) == 0 &&
                                       setuid(config->user) == 0)) &&
                    prctl(PR_SET_PDEATHSIG, config->last_signal) == 0 && getppid() == parent &&
                    fcntl(pipe, F_SETFD, 0) == 0;
    if (is_ready) {
        signal(config->last_signal, SIG_DFL);
        execve(config->arguments[0], (char *const *)config->arguments, (char *const *)variables);
    }
    _exit(CANNOT_RUN);
}

static bool is_overridden(const char *variable, const char *const *overrides) {
    for (; overrides && *overrides; overrides++) {
        if (strncmp(variable, *overrides, strcspn(*overrides, "=") + 1) == 0) {
            return true;
        }
    }
    return false;
}

pid_t cw_child_start(const cw_nursery *nursery, const cw_child_config *config, cw_error *error) {
    CW_ARRAY(const char *) variables = {0};
    for (const char *const *each = config->variables; each && *each; each++) {
        cw_array_push(&variables, *each);
    }
    for (char **each = environ; *each; each++) {
        if (!is_overridden(*each, config->variables)) {
            cw_array_push(&variables, *each);
        }
    }
    cw_array_push(&variables, NULL);
    pid_t parent = getpid(), child = fork();
    if (child == 0) {
        become(config, variables.items, parent, nursery->pipe);
    } else if (child < 0) {
        cw_fail(error, "cannot start %s: %s", config->arguments[0], strerror(errno));
    }
    cw_array_free(&variables);
    return child > 0 ? child : 0;
}

bool cw_child_wait(pid_t *child, cw_time patience, int *status) {
    for (; *child; patience -= POLL_MILLISECONDS * CW_MILLISECOND) {
        int how = 0;
        pid_t ended = waitpid(*child, &how, WNOHANG);
        if (ended > 0 || (ended < 0 && errno != EINTR)) {
            *child = 0;
            if (status) {
                *status = WIFEXITED(how) ? WEXITSTATUS(how) : 128 + WTERMSIG(how);
            }
        } else if (patience <= 0) {
            return false;
        } else {
            poll(NULL, 0, POLL_MILLISECONDS);
        }
    }
    return true;
}

int cw_child_end(pid_t *child, int signal, cw_time patience) {
    int status = 0;
    if (*child && kill(*child, signal) == 0 && !cw_child_wait(child, patience, &status)) {
        kill(*child, SIGKILL);
    }
    cw_child_wait(child, 30 * CW_SECOND, &status);
    return status;
}
