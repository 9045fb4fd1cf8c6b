#include "common/script/tasks.h"

#include "common/script/internal.h"
#include "common/script/report.h"

static PyObject *call_tasks(const char *function, PyObject *first, PyObject *second) {
    PyObject *module = PyImport_ImportModule("cellwright.tasks");
    PyObject *callable = module ? PyObject_GetAttrString(module, function) : NULL;
    PyObject *result =
        callable ? PyObject_CallFunctionObjArgs(callable, first, second, NULL) : NULL;
    Py_XDECREF(callable);
    Py_XDECREF(module);
    return result;
}

static void settle(cw_interpreter *interpreter, PyObject *result) {
    if (!result) {
        cw_report_exception(interpreter, "running tasks");
    }
    Py_XDECREF(result);
}

PyObject *cw_tasks_adopt(PyObject *result, PyObject *owner) {
    if (result && PyCoro_CheckExact(result)) {
        Py_SETREF(result, call_tasks("adopt", result, owner));
    }
    return result;
}

void cw_tasks_run(cw_interpreter *interpreter, double time) {
    if (interpreter->core->task_alarm <= time) {
        interpreter->core->task_alarm = INFINITY;
        settle(interpreter, cw_call_helper("scheduler", "run", "(d)", time));
    }
}

bool cw_tasks_exist_of(cw_interpreter *interpreter, PyObject *owner) {
    PyObject *owners = interpreter->core->tasks_by_owner;
    if (!PyDict_GET_SIZE(owners)) {
        return false;
    }
    PyObject *key = PyLong_FromVoidPtr(owner);
    if (!key) {
        settle(interpreter, NULL);
    }
    bool exist = key && PyDict_Contains(owners, key) == 1;
    Py_XDECREF(key);
    return exist;
}

void cw_tasks_end_of(cw_interpreter *interpreter, PyObject *owner) {
    if (cw_tasks_exist_of(interpreter, owner)) {
        settle(interpreter, call_tasks("_end_tasks_of", owner, NULL));
    }
}

void cw_tasks_end_all(cw_interpreter *interpreter) {
    settle(interpreter, call_tasks("_end_all", NULL, NULL));
    interpreter->core->task_alarm = INFINITY;
}

/* (function, *arguments): the call, under the watchdog. */
static PyObject *guarded(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    (void)module;
    if (count < 1) {
        return PyErr_Format(PyExc_TypeError, "_guarded needs a function");
    }
    cw_watchdog *watchdog = cw_interpreter_current()->watchdog;
    cw_watchdog_arm(watchdog);
    PyObject *result = PyObject_Vectorcall(arguments[0], arguments + 1, (size_t)count - 1, NULL);
    cw_watchdog_disarm(watchdog);
    return result;
}

static PyObject *report(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *exception = NULL;
    const char *where = NULL;
    if (!PyArg_ParseTuple(arguments, "O!s", PyExc_BaseException, &exception, &where)) {
        return NULL;
    }
    PyErr_Restore(Py_NewRef(Py_TYPE(exception)), Py_NewRef(exception),
                  PyException_GetTraceback(exception));
    cw_report_exception(cw_interpreter_current(), "%s", where);
    Py_RETURN_NONE;
}

static PyObject *wake_at(PyObject *module, PyObject *time_object) {
    cw_core_state *state = PyModule_GetState(module);
    double time = PyFloat_AsDouble(time_object);
    if (PyErr_Occurred()) {
        return NULL;
    }
    state->task_alarm = fmin(state->task_alarm, time);
    Py_RETURN_NONE;
}

static const PyMethodDef functions[] = {
    {"_guarded", CW_PY_FUNCTION(guarded), METH_FASTCALL, NULL},
    {"_report", report, METH_VARARGS, NULL},
    {"_wakeAt", wake_at, METH_O, NULL},
    {0},
};

bool cw_add_task_functions(PyObject *module, cw_core_state *state) {
    state->task_alarm = INFINITY;
    state->tasks_by_owner = PyDict_New();
    return state->tasks_by_owner &&
           PyModule_AddObjectRef(module, "_tasksByOwner", state->tasks_by_owner) == 0 &&
           PyModule_AddFunctions(module, (PyMethodDef *)functions) == 0;
}
