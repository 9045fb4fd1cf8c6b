#include "common/script/report.h"

#include "common/script/core.h"
#include "common/script/internal.h"

enum {
    ALWAYS_LOGGED = 3,
    REPORTING_DEPTH = 100,
    MAX_REMEMBERED = 10000, /* kinds of exception */
};

PyObject *cw_take_exception(void) {
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    PyErr_NormalizeException(&type, &value, &traceback);
    if (value && traceback) {
        PyException_SetTraceback(value, traceback);
    }
    Py_XDECREF(type);
    Py_XDECREF(traceback);
    return value;
}

bool cw_fail_with_exception(cw_error *error) {
    PyObject *exception = cw_take_exception();
    if (!exception) {
        return cw_fail(error, "Python failed without saying why");
    }
    PyObject *message = PyObject_Str(exception);
    PyErr_Clear();
    char *text = message ? cw_copy_text(message) : cw_copy_string("(unprintable)");
    cw_fail(error, "%s: %s", _PyType_Name(Py_TYPE(exception)), text);
    free(text);
    Py_XDECREF(message);
    Py_DECREF(exception);
    return false;
}

/* "file:line" of the innermost frame, or NULL if there is no traceback. Runs no Python code. */
static char *place_of(PyObject *exception) {
    PyObject *traceback = PyException_GetTraceback(exception);
    if (!traceback || !PyTraceBack_Check(traceback)) {
        Py_XDECREF(traceback);
        return NULL;
    }
    PyTracebackObject *last = (PyTracebackObject *)traceback;
    while (last->tb_next) {
        last = last->tb_next;
    }
    PyCodeObject *code = PyFrame_GetCode(last->tb_frame);
    char *file = cw_copy_text(code->co_filename);
    char *place = cw_format("%s:%d", file, PyCode_Addr2Line(code, last->tb_lasti));
    free(file);
    Py_DECREF(code);
    Py_DECREF(traceback);
    return place;
}

char *cw_exception_text(cw_interpreter *interpreter, PyObject *exception) {
    /* A script's __str__ runs here, so it is guarded; but a runaway caller's interrupts, which come
     * on every line, must not spoil the report. */
    cw_watchdog_arm(interpreter->watchdog);
    PyThreadState_EnterTracing(PyThreadState_Get());
    PyObject *formatted = cw_call_helper("report", "format_exception", "(O)", exception);
    PyThreadState_LeaveTracing(PyThreadState_Get());
    cw_watchdog_disarm(interpreter->watchdog);
    if (formatted) {
        char *text = cw_copy_text(formatted);
        Py_DECREF(formatted);
        return text;
    }
    PyErr_Clear();
    char *place = place_of(exception);
    char *text = cw_format("%s at %s (its traceback could not be formatted)",
                           _PyType_Name(Py_TYPE(exception)), place ? place : "an unknown place");
    free(place);
    return text;
}

/* The heading without its entity id, so that a thousand entities with one fault count as one. */
static char *without_digits(const char *where) {
    char *copy = cw_copy_string(where), *end = copy;
    for (; *where; where++) {
        if (*where < '0' || *where > '9') {
            *end++ = *where;
        }
    }
    *end = '\0';
    return copy;
}

/* How often this kind of exception has come from this place, this time included. */
static uint64_t count_repeat(PyObject *repeats, PyObject *exception, const char *where) {
    char *place = place_of(exception);
    if (!place) {
        place = without_digits(where);
    }
    PyObject *key = PyBytes_FromFormat("%s %s", Py_TYPE(exception)->tp_name, place);
    free(place);
    PyObject *known = key ? PyDict_GetItem(repeats, key) : NULL;
    uint64_t count = known ? PyLong_AsUnsignedLongLong(known) + 1 : 1;
    if (!known && PyDict_GET_SIZE(repeats) >= MAX_REMEMBERED) {
        PyDict_Clear(repeats);
    }
    PyObject *number = key ? PyLong_FromUnsignedLongLong(count) : NULL;
    if (!number || PyDict_SetItem(repeats, key, number) < 0) {
        PyErr_Clear();
    }
    Py_XDECREF(number);
    Py_XDECREF(key);
    return count;
}

static bool is_power_of_ten(uint64_t count) {
    while (count % 10 == 0) {
        count /= 10;
    }
    return count == 1;
}

static void log_exception(cw_interpreter *interpreter, PyObject *exception, const char *where) {
    uint64_t count = count_repeat(interpreter->core->repeats, exception, where);
    if (count > ALWAYS_LOGGED && !is_power_of_ten(count)) {
        return;
    }
    char note[128] = "";
    if (count >= ALWAYS_LOGGED) {
        snprintf(note, sizeof note, " (%llu times so far; not logged again until %llu)",
                 (unsigned long long)count, count < 10 ? 10ULL : count * 10ULL);
    }
    char *text = cw_exception_text(interpreter, exception);
    cw_log_write(interpreter->log, CW_LOG_ERROR, "%s failed%s\n%s", where, note, text);
    free(text);
}

void cw_report_exception(cw_interpreter *interpreter, const char *where_format, ...) {
    PyObject *exception = cw_take_exception();
    if (!exception) {
        return;
    }
    interpreter->exception_count++;
    char where[512];
    va_list arguments;
    va_start(arguments, where_format);
    vsnprintf(where, sizeof where, where_format, arguments);
    va_end(arguments);

    /* A RecursionError is caught where no Python call is left, and reporting it needs some. */
    int extra_depth = interpreter->is_reporting ? 0 : REPORTING_DEPTH;
    interpreter->is_reporting = true;
    PyThreadState_Get()->recursion_remaining += extra_depth;
    log_exception(interpreter, exception, where);
    if (interpreter->on_exception) {
        interpreter->on_exception(interpreter->exception_context, exception, where);
    }
    PyThreadState_Get()->recursion_remaining -= extra_depth;
    interpreter->is_reporting = !extra_depth;
    /* The traceback holds the script's locals, whose __del__ may run now. */
    cw_watchdog_arm(interpreter->watchdog);
    Py_DECREF(exception);
    cw_watchdog_disarm(interpreter->watchdog);
}
