/* Calling the converters that `implementedBy` names. */
#include "common/script/conversion.h"

#include "common/script/core.h"
#include "common/script/internal.h"

/* A tuple of two functions: to the plain form, and from it. Borrowed. */
static PyObject *find_functions(const cw_converter *converter, const cw_type *type) {
    PyObject *known = converter->interpreter->core->converters;
    PyObject *functions = PyDict_GetItemString(known, type->implemented_by);
    if (functions) {
        return functions;
    }
    functions = cw_call_helper("converters", "load", "(ssi)", type->implemented_by, type->name,
                               (int)(type->kind == CW_TYPE_USER));
    bool ok = functions && PyDict_SetItemString(known, type->implemented_by, functions) == 0;
    Py_XDECREF(functions);
    return ok ? functions : NULL;
}

static PyObject *call(const cw_converter *converter, const cw_type *type, Py_ssize_t which,
                      PyObject *argument) {
    cw_watchdog_arm(converter->interpreter->watchdog);
    PyObject *functions = find_functions(converter, type);
    PyObject *function = functions ? Py_XNewRef(PyTuple_GetItem(functions, which)) : NULL;
    PyObject *result = function ? PyObject_CallOneArg(function, argument) : NULL;
    Py_XDECREF(function);
    cw_watchdog_disarm(converter->interpreter->watchdog);
    return result;
}

PyObject *cw_user_object_to_plain(const cw_converter *converter, const cw_type *type,
                                  PyObject *object) {
    return call(converter, type, 0, object);
}

PyObject *cw_user_object_from_plain(const cw_converter *converter, const cw_type *type,
                                    PyObject *plain) {
    return call(converter, type, 1, plain);
}
