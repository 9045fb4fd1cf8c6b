/* Programs that run beside this one in a temporary folder, and that cannot outlast it. However this
 * process ends, they are killed and the folder is removed. Use it from the main thread. */
#pragma once

#include <sys/types.h>

#include "common/core/clock.h"
#include "common/core/error.h"

typedef struct cw_nursery {
    char *folder;
    /* The janitor removes the folder once every holder of its pipe has gone. */
    pid_t janitor;
    int pipe;
} cw_nursery;

typedef struct cw_child_config {
    const char *const *arguments; /* a NULL ends them, and the first is a path */
    const char *const *variables; /* NAME=VALUE, before this process's own; may be NULL */
    const char *output, *errors;  /* files to append to */
    const char *folder;           /* to run in; may be NULL */
    uid_t user;                   /* with `group`; 0 to stay who this process is */
    gid_t group;
    int last_signal; /* that it gets when this process dies */
} cw_child_config;

bool cw_nursery_open(cw_nursery *nursery, cw_error *error);
/* After its children have ended. Accepts a zeroed one. */
void cw_nursery_close(cw_nursery *nursery);

/* It has a session of its own, so the terminal's signals do not reach it. 0 on failure. */
pid_t cw_child_start(const cw_nursery *nursery, const cw_child_config *config, cw_error *error);
/* Whether it has ended within `patience`, and then `*child` is 0. `status` may be NULL; it gets the
 * exit status, or 128 plus a signal. */
bool cw_child_wait(pid_t *child, cw_time patience, int *status);
/* Sends the signal, and SIGKILL after `patience`. Returns the status. Accepts one that has ended.
 */
int cw_child_end(pid_t *child, int signal, cw_time patience);
