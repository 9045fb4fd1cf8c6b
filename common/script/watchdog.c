/* A thread samples the count of guarded calls. When it sees the same call for the whole limit, it
 * takes the GIL, and interrupts that call if it is still the one running. */
#include "common/script/watchdog.h"

#include <uv.h>

#include "common/script/core.h"
#include "common/script/internal.h"

/* How long an interrupted script has to clean up before the next interrupt. */
#define GRACE_SECONDS 0.2

enum {
    CATCHABLE_INTERRUPTS = 2
};

typedef struct watchdog_state {
    cw_watchdog shared;
    uv_thread_t thread;
    bool has_thread; /* from when it first has a limit */

    uv_mutex_t mutex; /* guards this group, and is held while the thread waits for the GIL */
    uv_cond_t changed;
    double limit;
    cw_interpreter *interpreter; /* the one that runs; NULL while none may be interrupted */
    bool should_stop, is_retired;

    /* The GIL guards these: a debugger's trace function, while ours stands in its place. */
    bool is_tracing;
    Py_tracefunc old_trace;
    PyObject *old_trace_argument;
} watchdog_state;

static void interrupt(watchdog_state *state, uint32_t call, bool is_catchable) {
    PyThreadState *target = state->interpreter->thread;
    PyThreadState *self = PyThreadState_New(target->interp);
    PyEval_RestoreThread(self);
    if (atomic_load(&state->shared.call) == call) {
        PyObject *timeout = state->interpreter->core->script_timeout;
        state->shared.has_fired = true;
        cw_interrupt_once(target, timeout);
        if (!is_catchable && !state->is_tracing) {
            state->is_tracing = true;
            state->old_trace = target->c_tracefunc;
            state->old_trace_argument = Py_XNewRef(target->c_traceobj);
            cw_interrupt_always(target, timeout);
        }
    }
    PyThreadState_Clear(self);
    PyThreadState_DeleteCurrent();
}

static void watch(void *argument) {
    watchdog_state *state = argument;
    uint32_t seen = 0, interrupts = 0;
    double running = 0; /* summed from pauses, so that a suspended process is not blamed */
    uv_mutex_lock(&state->mutex);
    while (!state->should_stop) {
        if (state->limit == 0) {
            uv_cond_wait(&state->changed, &state->mutex);
            continue;
        }
        double pause = fmin(fmax(state->limit / 8, 0.001), 0.1);
        if (uv_cond_timedwait(&state->changed, &state->mutex, (uint64_t)(pause * 1e9)) == 0 ||
            state->limit == 0) {
            continue;
        }
        uint32_t call = atomic_load(&state->shared.call);
        if (call != seen || call % 2 == 0) {
            seen = call;
            running = 0;
            interrupts = 0;
            continue;
        }
        running += pause;
        if (state->interpreter && running >= state->limit + interrupts * GRACE_SECONDS) {
            interrupt(state, call, interrupts < CATCHABLE_INTERRUPTS);
            interrupts++;
        }
    }
    uv_mutex_unlock(&state->mutex);
}

/* The thread may hold the mutex while it waits for the GIL, which the caller holds. */
static void lock(watchdog_state *state) {
    if (uv_mutex_trylock(&state->mutex) < 0) {
        PyThreadState *self = PyEval_SaveThread();
        uv_mutex_lock(&state->mutex);
        PyEval_RestoreThread(self);
    }
}

cw_watchdog *cw_watchdog_start(void) {
    watchdog_state *state = cw_alloc(1, sizeof *state);
    if (uv_mutex_init(&state->mutex) < 0 || uv_cond_init(&state->changed) < 0) {
        Py_FatalError("cannot start the watchdog");
    }
    return &state->shared;
}

void cw_watchdog_stop(cw_watchdog *watchdog) {
    watchdog_state *state = (watchdog_state *)watchdog;
    uv_mutex_lock(&state->mutex);
    state->should_stop = true;
    uv_cond_signal(&state->changed);
    uv_mutex_unlock(&state->mutex);
    if (state->has_thread) {
        uv_thread_join(&state->thread);
    }
    uv_cond_destroy(&state->changed);
    uv_mutex_destroy(&state->mutex);
    free(state);
}

double cw_watchdog_set_limit(cw_watchdog *watchdog, double seconds) {
    watchdog_state *state = (watchdog_state *)watchdog;
    lock(state);
    double old = state->limit;
    state->limit = state->is_retired ? 0 : seconds;
    if (state->limit > 0 && !state->has_thread) {
        state->has_thread = true;
        if (uv_thread_create(&state->thread, watch, state) < 0) {
            Py_FatalError("cannot start the watchdog's thread");
        }
    }
    uv_cond_signal(&state->changed);
    uv_mutex_unlock(&state->mutex);
    return old;
}

void cw_watchdog_retire(cw_watchdog *watchdog) {
    watchdog_state *state = (watchdog_state *)watchdog;
    lock(state);
    state->is_retired = true;
    state->limit = 0;
    uv_mutex_unlock(&state->mutex);
}

void cw_watchdog_follow(cw_watchdog *watchdog, cw_interpreter *interpreter) {
    watchdog_state *state = (watchdog_state *)watchdog;
    lock(state);
    if (watchdog->has_fired) {
        cw_watchdog_recover(watchdog);
    }
    state->interpreter = interpreter;
    uv_mutex_unlock(&state->mutex);
}

/* Merely clearing a pending exception would leave the interpreter checking for it for ever. */
static void absorb_pending_exception(PyThreadState *thread) {
    PyObject *globals = PyDict_New();
    Py_XDECREF(globals ? PyRun_String("None", Py_eval_input, globals, globals) : NULL);
    Py_XDECREF(globals);
    PyErr_Clear();
    Py_CLEAR(thread->async_exc);
}

void cw_watchdog_recover(cw_watchdog *watchdog) {
    watchdog_state *state = (watchdog_state *)watchdog;
    PyThreadState *thread = PyThreadState_Get();
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    watchdog->has_fired = false;
    if (state->is_tracing) {
        state->is_tracing = false;
        PyEval_SetTrace(state->old_trace, state->old_trace_argument);
        Py_CLEAR(state->old_trace_argument);
    }
    if (thread->async_exc) {
        absorb_pending_exception(thread);
    }
    PyErr_Restore(type, value, traceback);
}
