#include "common/script/output.h"

#include "common/script/helper.h"

static PyObject *write_entry(PyObject *capsule, PyObject *arguments) {
    const cw_interpreter *interpreter = PyCapsule_GetPointer(capsule, NULL);
    int level;
    const char *text;
    if (!PyArg_ParseTuple(arguments, "iy", &level, &text)) {
        return NULL;
    }
    bool is_known = level >= CW_LOG_INFO && level <= CW_LOG_ERROR;
    cw_log_write(interpreter->log, is_known ? (cw_log_level)level : CW_LOG_ERROR, "%s", text);
    Py_RETURN_NONE;
}

bool cw_route_output(cw_interpreter *interpreter, bool takes_prints) {
    static const PyMethodDef definition = {"write", write_entry, METH_VARARGS, NULL};
    PyObject *capsule = PyCapsule_New(interpreter, NULL, NULL);
    PyObject *write = capsule ? PyCFunction_New((PyMethodDef *)&definition, capsule) : NULL;
    PyObject *result =
        write ? cw_call_helper("output", "route", "(Oi)", write, takes_prints) : NULL;
    Py_XDECREF(result);
    Py_XDECREF(write);
    Py_XDECREF(capsule);
    return result != NULL;
}
