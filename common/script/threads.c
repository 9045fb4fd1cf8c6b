/* Dealing with the threads that scripts start. */
#include "common/script/internal.h"

#include <uv.h>

enum {
    PAUSE_MILLISECONDS = 5,
    POLITE_PAUSES = 30, /* time for `finally` blocks */
    ALL_PAUSES = 40,
};

void cw_interrupt_once(PyThreadState *thread, PyObject *exception) {
    PyThreadState_SetAsyncExc(thread->thread_id, exception);
}

static int raise_on_line(PyObject *exception, PyFrameObject *frame, int event, PyObject *argument) {
    (void)frame, (void)argument;
    if (event != PyTrace_LINE) {
        return 0;
    }
    PyErr_SetNone(exception);
    return -1;
}

void cw_interrupt_always(PyThreadState *thread, PyObject *exception) {
    if (_PyEval_SetTrace(thread, raise_on_line, exception) < 0) {
        PyErr_Clear();
    }
}

static void interrupt_others(cw_interpreter *interpreter,
                             void (*interrupt)(PyThreadState *, PyObject *)) {
    PyThreadState *thread = PyInterpreterState_ThreadHead(interpreter->thread->interp);
    for (; thread; thread = PyThreadState_Next(thread)) {
        /* A thread that has not run yet still carries the id of the one that started it. */
        if (thread->thread_id != interpreter->thread->thread_id) {
            interrupt(thread, PyExc_SystemExit);
        }
    }
}

bool cw_end_threads(cw_interpreter *interpreter) {
    for (int pause = 0; pause < ALL_PAUSES && cw_has_other_threads(interpreter); pause++) {
        if (pause == 1) {
            interrupt_others(interpreter, cw_interrupt_once);
        } else if (pause == POLITE_PAUSES) {
            interrupt_others(interpreter, cw_interrupt_always);
        }
        PyThreadState *self = PyEval_SaveThread();
        uv_sleep(PAUSE_MILLISECONDS);
        PyEval_RestoreThread(self);
    }
    return !cw_has_other_threads(interpreter);
}

struct cw_gil_relay {
    uv_thread_t thread;
    PyInterpreterState *interpreter;
    atomic_bool should_stop;
};

static void run_relay(void *argument) {
    cw_gil_relay *relay = argument;
    PyThreadState *self = PyThreadState_New(relay->interpreter);
    PyEval_RestoreThread(self);
    while (!atomic_load(&relay->should_stop)) {
        PyEval_SaveThread();
        uv_sleep(PAUSE_MILLISECONDS);
        PyEval_RestoreThread(self);
    }
    PyThreadState_Clear(self);
    PyThreadState_DeleteCurrent();
}

cw_gil_relay *cw_gil_relay_start(cw_interpreter *interpreter) {
    cw_gil_relay *relay = cw_alloc(1, sizeof *relay);
    relay->interpreter = interpreter->thread->interp;
    if (uv_thread_create(&relay->thread, run_relay, relay) < 0) {
        free(relay);
        return NULL;
    }
    return relay;
}

void cw_gil_relay_stop(cw_gil_relay *relay) {
    if (relay) {
        atomic_store(&relay->should_stop, true);
        PyThreadState *self = PyEval_SaveThread();
        uv_thread_join(&relay->thread);
        PyEval_RestoreThread(self);
        free(relay);
    }
}
