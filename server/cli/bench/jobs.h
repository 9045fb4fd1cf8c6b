/* Child processes that cannot outlive this one. The caller must have no other thread. */
#pragma once

#include <stddef.h>

#include "common/core/error.h"

typedef struct cw_job {
    const char *name;
    int (*run)(void *context); /* in the child; returns its exit status */
    void *context;
    int process;
} cw_job;

/* Runs the jobs side by side. If one fails, or `seconds` pass, it kills the rest. It returns 0, the
 * failed job's exit status, or else 1. SIGINT, SIGTERM and SIGHUP end the jobs, then the caller. */
int cw_run_jobs(cw_job *jobs, size_t count, double seconds, cw_error *error);
