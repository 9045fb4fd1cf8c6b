#include "common/script/helper.h"

#include "common/script/report.h"

PyObject *cw_call_helper(const char *module, const char *function, const char *format, ...) {
    va_list values;
    va_start(values, format);
    PyObject *arguments = Py_VaBuildValue(format, values);
    va_end(values);

    char name[64];
    snprintf(name, sizeof name, "_cellwright_host.%s", module);
    PyObject *imported = arguments ? PyImport_ImportModule(name) : NULL;
    PyObject *callable = imported ? PyObject_GetAttrString(imported, function) : NULL;
    PyObject *result = callable ? PyObject_CallObject(callable, arguments) : NULL;
    Py_XDECREF(callable);
    Py_XDECREF(imported);
    Py_XDECREF(arguments);
    return result;
}

void cw_list_take(PyObject **list, PyObject *item) {
    if (!item || PyList_Append(*list, item) < 0) {
        Py_CLEAR(*list);
    }
    Py_XDECREF(item);
}

char *cw_copy_text(PyObject *text) {
    PyObject *bytes = PyUnicode_AsEncodedString(text, "utf-8", "backslashreplace");
    if (!bytes) {
        PyErr_Clear();
        return cw_copy_string("(unprintable)");
    }
    char *copy = cw_copy_bytes(PyBytes_AS_STRING(bytes), (size_t)PyBytes_GET_SIZE(bytes));
    Py_DECREF(bytes);
    return copy;
}

bool cw_add_exception(cw_problems *problems, const char *file) {
    cw_error error;
    cw_fail_with_exception(&error);
    cw_problems_add(problems, CW_SEVERITY_ERROR, file, 0, "%s", error.message);
    return false;
}

uint32_t cw_add_problems(cw_problems *problems, PyObject *list) {
    uint32_t errors = 0;
    for (Py_ssize_t i = 0; i < PyList_GET_SIZE(list); i++) {
        int is_error;
        unsigned line;
        PyObject *file, *message;
        if (!PyArg_ParseTuple(PyList_GET_ITEM(list, i), "pO&IU", &is_error, PyUnicode_FSConverter,
                              &file, &line, &message)) {
            cw_add_exception(problems, "cellwright");
            errors++;
            continue;
        }
        char *text = cw_copy_text(message);
        cw_problems_add(problems, is_error ? CW_SEVERITY_ERROR : CW_SEVERITY_WARNING,
                        PyBytes_AS_STRING(file), line, "%s", text);
        errors += is_error != 0;
        free(text);
        Py_DECREF(file);
    }
    return errors;
}
