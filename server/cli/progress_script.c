#include "server/cli/progress_script.h"

#include "common/core/alloc.h"
#include "server/cli/progress.h"

static PyObject *show(PyObject *capsule, PyObject *arguments) {
    const char *step = NULL;
    unsigned long long done = 0, total = 0;
    if (!PyArg_ParseTuple(arguments, "|sKK", &step, &done, &total)) {
        return NULL;
    }
    cw_progress *progress = PyCapsule_GetPointer(capsule, NULL);
    if (step) {
        cw_progress_show(progress, step, done, total);
    } else {
        cw_progress_end(progress);
    }
    Py_RETURN_NONE;
}

static void release(PyObject *capsule) {
    cw_progress *progress = PyCapsule_GetPointer(capsule, NULL);
    cw_progress_end(progress);
    free(progress);
}

PyObject *cw_progress_function(void) {
    static const PyMethodDef definition = {"show", show, METH_VARARGS, NULL};
    cw_progress *progress = cw_alloc(1, sizeof *progress);
    PyObject *capsule = PyCapsule_New(progress, NULL, release);
    if (!capsule) {
        free(progress);
        return NULL;
    }
    PyObject *function = PyCFunction_New((PyMethodDef *)&definition, capsule);
    Py_DECREF(capsule);
    return function;
}
