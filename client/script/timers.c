/* `callback` and `cancelCallback`. */
#include "client/script/internal.h"

#include "common/script/report.h"
#include "common/script/tasks.h"
#include "common/script/watchdog.h"

enum {
    MAX_TIMERS = 1 << 20,
    MAX_SECONDS = 1000000000,
};

cw_time cw_script_time(cw_scripted_client *scripted) {
    const cw_client *client = scripted->client;
    /* A client learns the time when it connects, or is first updated. */
    if (!scripted->has_started) {
        scripted->has_started = client->connection || client->now;
        scripted->started_at = client->now;
    }
    return client->now - scripted->started_at;
}

static bool is_before(cw_script_timer a, cw_script_timer b) {
    return a.due != b.due ? a.due < b.due : a.id < b.id;
}

static void push(cw_scripted_client *scripted, cw_script_timer timer) {
    cw_array_push(&scripted->timers, timer);
    cw_script_timer *heap = scripted->timers.items;
    uint32_t at = scripted->timers.count - 1;
    for (; at && is_before(timer, heap[(at - 1) / 2]); at = (at - 1) / 2) {
        heap[at] = heap[(at - 1) / 2];
    }
    heap[at] = timer;
}

static cw_script_timer pop(cw_scripted_client *scripted) {
    cw_script_timer *heap = scripted->timers.items;
    cw_script_timer first = heap[0];
    cw_script_timer last = cw_array_pop(&scripted->timers);
    uint32_t at = 0;
    for (uint32_t child; (child = 2 * at + 1) < scripted->timers.count; at = child) {
        child += child + 1 < scripted->timers.count && is_before(heap[child + 1], heap[child]);
        if (!is_before(heap[child], last)) {
            break;
        }
        heap[at] = heap[child];
    }
    heap[at] = last;
    return first;
}

/* NULL, with no exception, if it has been cancelled. */
static PyObject *function_of(const cw_scripted_client *scripted, int64_t id, bool removes) {
    PyObject *key = PyLong_FromLongLong(id);
    PyObject *function = key ? Py_XNewRef(PyDict_GetItem(scripted->timer_functions, key)) : NULL;
    if (function && removes) {
        PyDict_DelItem(scripted->timer_functions, key);
    }
    Py_XDECREF(key);
    return function;
}

static void sweep_cancelled(cw_scripted_client *scripted) {
    uint32_t count = scripted->timers.count;
    scripted->timers.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        cw_script_timer timer = scripted->timers.items[i];
        PyObject *function = function_of(scripted, timer.id, false);
        if (function) {
            push(scripted, timer);
            Py_DECREF(function);
        }
    }
}

PyObject *cw_py_callback(PyObject *module, PyObject *arguments) {
    double seconds;
    PyObject *function;
    if (!PyArg_ParseTuple(arguments, "dO:callback", &seconds, &function)) {
        return NULL;
    }
    cw_scripted_client *scripted = cw_current_client(PyModule_GetState(module));
    if (!scripted) {
        return NULL;
    }
    if (!PyCallable_Check(function)) {
        return PyErr_Format(PyExc_TypeError, "callback needs a function, not %s",
                            Py_TYPE(function)->tp_name);
    }
    if (isnan(seconds) || seconds > MAX_SECONDS) {
        return PyErr_Format(PyExc_ValueError, "a callback waits %d seconds at most", MAX_SECONDS);
    }
    if (PyDict_GET_SIZE(scripted->timer_functions) >= MAX_TIMERS) {
        return PyErr_Format(PyExc_RuntimeError, "%d callbacks are already waiting", MAX_TIMERS);
    }
    cw_script_timer timer = {cw_script_time(scripted) + cw_time_from_seconds(fmax(seconds, 0)),
                             ++scripted->last_timer_id};
    PyObject *id = PyLong_FromLongLong(timer.id);
    if (!id || PyDict_SetItem(scripted->timer_functions, id, function) < 0) {
        Py_XDECREF(id);
        return NULL;
    }
    push(scripted, timer);
    return id;
}

PyObject *cw_py_cancel_callback(PyObject *module, PyObject *id) {
    long long number = PyLong_AsLongLong(id);
    cw_scripted_client *scripted =
        PyErr_Occurred() ? NULL : cw_current_client(PyModule_GetState(module));
    if (!scripted) {
        return NULL;
    }
    Py_XDECREF(function_of(scripted, number, true));
    if (scripted->timers.count / 2 > PyDict_GET_SIZE(scripted->timer_functions)) {
        sweep_cancelled(scripted);
    }
    Py_RETURN_NONE;
}

/* One that is added meanwhile waits for the next frame, however soon it is due. */
void cw_run_script_timers(cw_scripted_client *scripted) {
    cw_interpreter *interpreter = scripted->scripts->interpreter;
    cw_script_timer limit = {cw_script_time(scripted), scripted->last_timer_id + 1};
    while (scripted->timers.count && is_before(scripted->timers.items[0], limit)) {
        int64_t id = pop(scripted).id;
        PyObject *function = function_of(scripted, id, true);
        cw_watchdog_arm(interpreter->watchdog);
        if (function) {
            Py_XDECREF(cw_tasks_adopt(PyObject_CallNoArgs(function), NULL));
            Py_DECREF(function);
        }
        cw_watchdog_disarm(interpreter->watchdog);
        cw_report_exception(interpreter, "callback %lld", (long long)id);
    }
}
