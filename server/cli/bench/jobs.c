#include "server/cli/bench/jobs.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "server/cli/commands.h"
#include "server/cli/progress.h"

static time_t whole_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec;
}

/* Each job leads a process group, so that its own children end with it. */
static bool start(cw_job *job, const sigset_t *usual_mask, cw_error *error) {
    pid_t parent = getpid();
    pid_t child = fork();
    if (child < 0) {
        return cw_fail(error, "cannot start %s: %s", job->name, strerror(errno));
    }
    setpgid(child, child);
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        signal(SIGTTOU, SIG_IGN); /* it writes to the terminal from outside the foreground */
        sigprocmask(SIG_SETMASK, usual_mask, NULL);
        exit(getppid() == parent ? job->run(job->context) : CW_EXIT_FAILED);
    }
    job->process = child;
    return true;
}

static void end(cw_job *job) {
    if (job->process) {
        kill(-job->process, SIGKILL);
        while (waitpid(-job->process, NULL, 0) > 0) {
        }
        job->process = 0;
    }
}

/* Ends the job if its process has exited, and returns its status; else 0. */
static int collect(cw_job *job, cw_error *error) {
    siginfo_t exited = {0};
    /* Left unreaped, its id cannot pass to a stranger before its group is killed. */
    if (!job->process || waitid(P_PID, (id_t)job->process, &exited, WEXITED | WNOHANG | WNOWAIT) ||
        !exited.si_pid) {
        return CW_EXIT_OK;
    }
    end(job);
    if (exited.si_code != CLD_EXITED) {
        cw_fail(error, "%s ended by a signal: %s", job->name, strsignal(exited.si_status));
        return CW_EXIT_FAILED;
    }
    if (exited.si_status) {
        cw_fail(error, "%s failed with status %d", job->name, exited.si_status);
    }
    return exited.si_status;
}

/* Returns a status, or the negative of a signal that interrupted the wait. */
static int wait_for(cw_job *jobs, size_t count, double seconds, const sigset_t *signals,
                    cw_progress *progress, cw_error *error) {
    for (time_t start = whole_seconds(); (double)(whole_seconds() - start) <= seconds;) {
        cw_progress_show(progress, "seconds so far", (uint64_t)(whole_seconds() - start), 0);
        int number = sigtimedwait(signals, NULL, &(struct timespec){.tv_sec = 1});
        if (number > 0 && number != SIGCHLD) {
            return -number;
        }
        bool is_running = false;
        for (size_t i = 0; i < count; i++) {
            int status = collect(&jobs[i], error);
            if (status) {
                return status;
            }
            is_running |= jobs[i].process != 0;
        }
        if (!is_running) {
            return CW_EXIT_OK;
        }
    }
    cw_fail(error, "it had not ended after %.0f s", seconds);
    return CW_EXIT_FAILED;
}

int cw_run_jobs(cw_job *jobs, size_t count, double seconds, cw_error *error) {
    static const int numbers[] = {SIGCHLD, SIGINT, SIGTERM, SIGHUP};
    sigset_t signals;
    sigset_t usual_mask;
    sigemptyset(&signals);
    for (size_t i = 0; i < CW_COUNT_OF(numbers); i++) {
        sigaddset(&signals, numbers[i]);
    }
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &signals, &usual_mask);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    fflush(NULL);

    size_t started = 0;
    while (started < count && start(&jobs[started], &usual_mask, error)) {
        started++;
    }
    cw_progress progress = {0};
    int status = started < count ? CW_EXIT_FAILED
                                 : wait_for(jobs, count, seconds, &signals, &progress, error);
    cw_progress_end(&progress);
    for (size_t i = 0; i < started; i++) {
        end(&jobs[i]);
    }
    sigprocmask(SIG_SETMASK, &usual_mask, NULL);
    if (status < 0) {
        signal(-status, SIG_DFL);
        raise(-status);
        exit(CW_EXIT_FAILED);
    }
    return status;
}
