#include "common/script/handler.h"

#include "common/script/internal.h"
#include "common/script/tasks.h"

/* Without binding it, for a class. */
static PyObject *look_up(PyObject *owner, const char *name) {
    PyObject *key = PyUnicode_FromString(name);
    PyObject *found = NULL;
    if (key && PyType_Check(owner)) {
        found = Py_XNewRef(_PyType_Lookup((PyTypeObject *)owner, key));
    } else if (key) {
        found = PyObject_GetAttr(owner, key);
    }
    Py_XDECREF(key);
    PyErr_Clear();
    if (found == Py_None) {
        Py_CLEAR(found);
    }
    return found;
}

static PyObject *look_up_handler(PyObject *owner, const char *name) {
    char *intercepted = PyType_Check(owner) ? cw_format("@%s", name) : NULL;
    PyObject *found = intercepted ? look_up(owner, intercepted) : NULL;
    free(intercepted);
    return found ? found : look_up(owner, name);
}

static uint32_t count_parameters(PyObject *function, bool is_in_class) {
    PyObject *count =
        cw_call_helper("signatures", "most_arguments", "(Oi)", function, (int)is_in_class);
    long most = count ? PyLong_AsLong(count) : -1;
    Py_XDECREF(count);
    PyErr_Clear();
    return most < 0 || most > CW_MAX_HANDLER_ARGUMENTS ? CW_MAX_HANDLER_ARGUMENTS : (uint32_t)most;
}

cw_handler cw_handler_find(cw_interpreter *interpreter, PyObject *owner, const char *name) {
    if (!owner) {
        return (cw_handler){0};
    }
    cw_watchdog_arm(interpreter->watchdog);
    cw_handler handler = {.function = look_up_handler(owner, name)};
    if (handler.function) {
        bool is_in_class = PyType_Check(owner);
        handler.takes_self = is_in_class && PyFunction_Check(handler.function);
        handler.must_bind =
            is_in_class && !handler.takes_self && Py_TYPE(handler.function)->tp_descr_get;
        handler.parameter_count = count_parameters(handler.function, is_in_class);
    }
    cw_watchdog_disarm(interpreter->watchdog);
    return handler;
}

void cw_handler_free(cw_handler *handler) {
    PyObject *function = handler->function;
    *handler = (cw_handler){0};
    Py_XDECREF(function);
}

static PyObject *bind(const cw_handler *handler, PyObject *self) {
    PyObject *function = handler->function;
    if (handler->must_bind && self) {
        return Py_TYPE(function)->tp_descr_get(function, self, (PyObject *)Py_TYPE(self));
    }
    return Py_NewRef(function);
}

PyObject *cw_handler_call(cw_interpreter *interpreter, const cw_handler *handler, PyObject *self,
                          PyObject *const *arguments, size_t count) {
    PyObject *stack[CW_MAX_HANDLER_ARGUMENTS + 2]; /* the callee may use the first slot */
    size_t used = 0;
    if (handler->takes_self && self) {
        stack[++used] = self;
    }
    for (size_t i = 0; i < count && i < handler->parameter_count; i++) {
        if (!arguments[i]) {
            return NULL;
        }
        stack[++used] = arguments[i];
    }
    cw_watchdog_arm(interpreter->watchdog);
    PyObject *callable = bind(handler, self);
    PyObject *result = NULL;
    if (callable) {
        result =
            PyObject_Vectorcall(callable, stack + 1, used | PY_VECTORCALL_ARGUMENTS_OFFSET, NULL);
        Py_DECREF(callable);
    }
    cw_watchdog_disarm(interpreter->watchdog);
    return cw_tasks_adopt(result, self);
}
