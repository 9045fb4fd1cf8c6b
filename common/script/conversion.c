/* Saying which part of a value is wrong, and bounding its size. */
#include "common/script/conversion.h"

#include "common/script/core.h"

static PyObject *with_step(PyObject *name, const cw_step *step) {
    if (step->field) {
        return PyUnicode_FromFormat("%U.%s", name, step->field);
    }
    if (step->key == Py_Ellipsis) {
        return PyUnicode_FromFormat("%U[...]", name);
    }
    return step->key ? PyUnicode_FromFormat("%U[%.40R]", name, step->key)
                     : PyUnicode_FromFormat("%U[%u]", name, step->index);
}

static void raise_about_part(const cw_conversion *conversion, PyObject *exception,
                             const char *format, va_list arguments) {
    PyObject *name = PyUnicode_FromFormat("%s", conversion->what);
    for (uint32_t i = 0; name && i < conversion->depth; i++) {
        Py_SETREF(name, with_step(name, &conversion->steps[i]));
    }
    PyObject *text = name ? PyUnicode_FromFormatV(format, arguments) : NULL;
    if (text) {
        PyErr_Format(exception, "%U %U", name, text);
    }
    Py_XDECREF(text);
    Py_XDECREF(name);
}

bool cw_raise_type_error(const cw_conversion *conversion, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    raise_about_part(conversion, PyExc_TypeError, format, arguments);
    va_end(arguments);
    return false;
}

bool cw_raise_range_error(const cw_conversion *conversion, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    raise_about_part(conversion, conversion->converter->interpreter->core->range_error, format,
                     arguments);
    va_end(arguments);
    return false;
}

bool cw_raise_wrong_type(const cw_conversion *conversion, const cw_type *type, const char *expected,
                         PyObject *object) {
    return cw_raise_type_error(conversion, "must be %s (%s), not %s", expected, type->name,
                               object == Py_None ? "None" : _PyType_Name(Py_TYPE(object)));
}

bool cw_conversion_charge(cw_conversion *conversion, size_t size) {
    if (size > CW_MAX_VALUE_SIZE - conversion->size) {
        PyErr_Format(conversion->converter->interpreter->core->range_error,
                     "%s is too large: a value may take %d bytes", conversion->what,
                     CW_MAX_VALUE_SIZE);
        return false;
    }
    conversion->size += size;
    return true;
}
