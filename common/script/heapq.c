/* heapq's C functions write straight into a list's memory. These stand in for them: given a tracked
 * list, they work on a copy and then store the difference. */
#include "common/script/mirror_node.h"

/* `closure` is a tuple of the real function and the tracked list's type. */
static PyObject *call_guarded(PyObject *closure, PyObject *const *arguments, Py_ssize_t count) {
    PyObject *function = PyTuple_GET_ITEM(closure, 0);
    if (count < 1 || count > 2 ||
        (PyObject *)Py_TYPE(arguments[0]) != PyTuple_GET_ITEM(closure, 1)) {
        return PyObject_Vectorcall(function, arguments, (size_t)count, NULL);
    }
    PyObject *copy = PyList_GetSlice(arguments[0], 0, PY_SSIZE_T_MAX);
    PyObject *with_copy[] = {copy, arguments[count - 1]};
    PyObject *result = copy ? PyObject_Vectorcall(function, with_copy, (size_t)count, NULL) : NULL;
    if (result && !cw_list_become((cw_list_object *)arguments[0], copy)) {
        Py_CLEAR(result);
    }
    Py_XDECREF(copy);
    return result;
}

static PyMethodDef functions[] = {
    {"heapify", CW_PY_FUNCTION(call_guarded), METH_FASTCALL, NULL},
    {"heappop", CW_PY_FUNCTION(call_guarded), METH_FASTCALL, NULL},
    {"heappush", CW_PY_FUNCTION(call_guarded), METH_FASTCALL, NULL},
    {"heappushpop", CW_PY_FUNCTION(call_guarded), METH_FASTCALL, NULL},
    {"heapreplace", CW_PY_FUNCTION(call_guarded), METH_FASTCALL, NULL},
};

bool cw_guard_heapq(PyObject *module) {
    const cw_core_state *state = PyModule_GetState(module);
    PyObject *heapq = PyImport_ImportModule("_heapq");
    bool ok = heapq != NULL;
    for (size_t i = 0; ok && i < CW_COUNT_OF(functions); i++) {
        const char *name = functions[i].ml_name;
        PyObject *closure =
            Py_BuildValue("NO", PyObject_GetAttrString(heapq, name), state->list_type);
        PyObject *guarded = closure ? PyCFunction_New(&functions[i], closure) : NULL;
        ok = guarded && PyObject_SetAttrString(heapq, name, guarded) == 0;
        Py_XDECREF(guarded);
        Py_XDECREF(closure);
    }
    Py_XDECREF(heapq);
    return ok;
}
