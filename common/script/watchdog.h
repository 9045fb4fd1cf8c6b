/* Interrupts a script that runs for too long, with `cellwright.ScriptTimeout`: a BaseException,
 * which is raised again until the guarded call ends. It cannot stop a long call into C. */
#pragma once

#include "common/script/host.h"

#include <stdatomic.h>

/* The least time that importing a world's scripts may take, unless the watchdog is off. */
#define CW_START_UP_SECONDS 30.0

typedef struct cw_watchdog {
    _Atomic uint32_t call; /* counts outermost guards twice: odd while one is armed */
    uint32_t depth;
    bool has_fired; /* the GIL guards this */
} cw_watchdog;

/* For every interpreter of the host. 0 is off, which is how it starts. Returns the old limit. */
double cw_watchdog_set_limit(cw_watchdog *watchdog, double seconds);
/* Turns it off for good, whatever limits are set later. */
void cw_watchdog_retire(cw_watchdog *watchdog);
/* Withdraws an interrupt that is still on its way. Only cw_watchdog_disarm needs it. */
void cw_watchdog_recover(cw_watchdog *watchdog);

static inline void cw_watchdog_count(cw_watchdog *watchdog) {
    uint32_t call = atomic_load_explicit(&watchdog->call, memory_order_relaxed);
    atomic_store_explicit(&watchdog->call, call + 1, memory_order_relaxed);
}

/* Guards nest, and the limit applies to the outermost. cw_handler_call arms one by itself. */
static inline void cw_watchdog_arm(cw_watchdog *watchdog) {
    if (watchdog->depth++ == 0) {
        cw_watchdog_count(watchdog);
    }
}

static inline void cw_watchdog_disarm(cw_watchdog *watchdog) {
    if (--watchdog->depth == 0) {
        cw_watchdog_count(watchdog);
        if (watchdog->has_fired) {
            cw_watchdog_recover(watchdog);
        }
    }
}

/* Py_XDECREF under a guard, since a __del__ is a script too. */
static inline void cw_watchdog_release(cw_watchdog *watchdog, PyObject *object) {
    cw_watchdog_arm(watchdog);
    Py_XDECREF(object);
    cw_watchdog_disarm(watchdog);
}
