/* What the host's own files share. */
#pragma once

#include "common/script/helper.h"
#include "common/script/watchdog.h"

static inline const char *cw_script_role_name(cw_role role) {
    return role == CW_ROLE_CLIENT ? "client" : role == CW_ROLE_CELL ? "cell" : "base";
}

cw_watchdog *cw_watchdog_start(void);
void cw_watchdog_stop(cw_watchdog *watchdog);
/* Tells the watchdog which interpreter is about to run. */
void cw_watchdog_follow(cw_watchdog *watchdog, cw_interpreter *interpreter);

/* Makes a thread of the current interpreter raise `exception` once, which it can catch. */
void cw_interrupt_once(PyThreadState *thread, PyObject *exception);
/* Makes it raise `exception` on every line, which it cannot outlast. */
void cw_interrupt_always(PyThreadState *thread, PyObject *exception);

static inline bool cw_has_other_threads(const cw_interpreter *interpreter) {
    return interpreter->thread->prev || interpreter->thread->next;
}

/* Tells the entered interpreter's other threads to exit. False if one is still there. */
bool cw_end_threads(cw_interpreter *interpreter);

/* In CPython 3.11 a thread hears requests for the GIL only from its own interpreter, so a busy one
 * would starve all others for ever. A relay is a thread that keeps asking on their behalf. */
typedef struct cw_gil_relay cw_gil_relay;
cw_gil_relay *cw_gil_relay_start(cw_interpreter *interpreter);
void cw_gil_relay_stop(cw_gil_relay *relay);
