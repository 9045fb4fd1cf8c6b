/* Real time, for the store's threads. */
#pragma once

#include <pthread.h>
#include <time.h>

#include "common/core/clock.h"

static inline cw_time cw_steady_time(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * CW_SECOND + time.tv_nsec / 1000;
}

static inline void cw_condition_init(pthread_cond_t *condition) {
    pthread_condattr_t steady;
    pthread_condattr_init(&steady);
    pthread_condattr_setclock(&steady, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &steady);
    pthread_condattr_destroy(&steady);
}

/* False once the steady time has reached `end`. */
static inline bool cw_condition_wait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                                     cw_time end) {
    struct timespec time = {.tv_sec = end / CW_SECOND, .tv_nsec = end % CW_SECOND * 1000};
    return pthread_cond_timedwait(condition, mutex, &time) == 0;
}
