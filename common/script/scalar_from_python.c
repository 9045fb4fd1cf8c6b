/* From Python objects to the values that have no items. */
#include "common/script/conversion.h"

#include <float.h>

#include "common/core/text.h"
#include "common/script/objects.h"

static bool is_python(const cw_type *type) {
    return type->kind == CW_TYPE_PYTHON;
}

/* Reads an int into `out`. False, with no exception, if it needs more than 64 bits. */
static bool read_integer(PyObject *integer, cw_value *out) {
    int overflow;
    long long number = PyLong_AsLongLongAndOverflow(integer, &overflow);
    if (!overflow) {
        *out = (cw_value){.kind = CW_VALUE_INT, .integer = number};
        return true;
    }
    unsigned long long large = PyLong_AsUnsignedLongLong(integer);
    if (PyErr_Occurred()) {
        PyErr_Clear();
        return false;
    }
    *out = (cw_value){.kind = CW_VALUE_UINT, .unsigned_integer = large};
    return true;
}

static bool convert_integer(cw_conversion *conversion, const cw_type *type, PyObject *object,
                            cw_value *out) {
    if (!PyLong_Check(object) && !PyIndex_Check(object)) {
        return cw_raise_wrong_type(conversion, type, "an integer", object);
    }
    PyObject *integer = PyLong_Check(object) ? Py_NewRef(object) : PyNumber_Index(object);
    if (!integer) {
        return false;
    }
    bool is_signed = type->kind == CW_TYPE_INT;
    uint64_t highest =
        is_python(type) ? UINT64_MAX : UINT64_MAX >> (64 - 8 * type->size + is_signed);
    int64_t lowest = is_python(type) ? INT64_MIN : is_signed ? -(int64_t)highest - 1 : 0;
    bool is_read = read_integer(integer, out);
    bool is_negative = out->kind == CW_VALUE_INT && out->integer < 0;
    bool fits =
        is_read && (is_negative ? out->integer >= lowest : out->unsigned_integer <= highest);
    if (!fits) {
        /* Python refuses to print a very long integer. */
        cw_raise_range_error(conversion,
                             _PyLong_NumBits(integer) <= 128
                                 ? "must be from %lld to %llu (%s), not %S"
                                 : "must be from %lld to %llu (%s), and is far beyond that",
                             (long long)lowest, (unsigned long long)highest, type->name, integer);
    }
    Py_DECREF(integer);
    return fits;
}

static bool check_single_precision(const cw_conversion *conversion, const cw_type *type,
                                   double number) {
    /* Up to half a step above FLT_MAX rounds down to it. */
    if (!isfinite(number) || fabs(number) < 0x1.ffffffp127) {
        return true;
    }
    char text[32];
    snprintf(text, sizeof text, "%g", number);
    return cw_raise_range_error(conversion, "must be within 3.4e+38 of 0 (%s), not %s", type->name,
                                text);
}

static float to_single_precision(double number) {
    return (float)(isfinite(number) ? fmax(fmin(number, FLT_MAX), -FLT_MAX) : number);
}

/* After reading a number failed: an int too large for a double is a matter of range. */
static bool explain_overflow(const cw_conversion *conversion, const cw_type *type) {
    if (PyErr_ExceptionMatches(PyExc_OverflowError)) {
        PyErr_Clear();
        cw_raise_range_error(conversion, "is too large for %s", type->name);
    }
    return false;
}

static bool convert_float(cw_conversion *conversion, const cw_type *type, PyObject *object,
                          cw_value *out) {
    const PyNumberMethods *methods = Py_TYPE(object)->tp_as_number;
    if (!methods || !(methods->nb_float || methods->nb_index)) {
        return cw_raise_wrong_type(conversion, type, "a number", object);
    }
    double number = PyFloat_AsDouble(object);
    if (number == -1 && PyErr_Occurred()) {
        return explain_overflow(conversion, type);
    }
    if (type->size == sizeof(float)) {
        if (!check_single_precision(conversion, type, number)) {
            return false;
        }
        number = to_single_precision(number);
    }
    *out = (cw_value){.kind = CW_VALUE_FLOAT, .real = number};
    return true;
}

static bool convert_vector(cw_conversion *conversion, const cw_type *type, unsigned size,
                           PyObject *object, cw_value *out) {
    double components[4];
    int status = cw_read_components(object, size, components);
    if (status < 0) {
        return explain_overflow(conversion, type);
    }
    if (status == 0) {
        return cw_raise_type_error(conversion,
                                   "must be a Vector%u or a sequence of %u numbers, not %.80R",
                                   size, size, object);
    }
    *out = (cw_value){.kind = CW_VALUE_VECTOR, .count = size};
    for (unsigned i = 0; i < size; i++) {
        if (!check_single_precision(conversion, type, components[i])) {
            return false;
        }
        out->vector[i] = to_single_precision(components[i]);
    }
    return true;
}

static bool convert_text(cw_conversion *conversion, PyObject *object, cw_value *out) {
    Py_ssize_t size;
    const char *text = PyUnicode_AsUTF8AndSize(object, &size);
    if (!text) {
        PyErr_Clear();
        return cw_raise_range_error(conversion, "has a lone surrogate, which UTF-8 cannot hold");
    }
    if (!cw_conversion_charge(conversion, (size_t)size)) {
        return false;
    }
    *out = cw_value_of_bytes(CW_VALUE_TEXT, text, (size_t)size);
    return true;
}

static bool is_bytes(PyObject *object) {
    return PyBytes_Check(object) || PyByteArray_Check(object) || PyMemoryView_Check(object);
}

static bool convert_bytes(cw_conversion *conversion, const cw_type *type, PyObject *object,
                          cw_value *out) {
    PyObject *bytes = PyBytes_FromObject(object);
    bool ok = bytes && cw_conversion_charge(conversion, (size_t)PyBytes_GET_SIZE(bytes));
    if (ok) {
        const char *data = PyBytes_AS_STRING(bytes);
        size_t size = (size_t)PyBytes_GET_SIZE(bytes);
        /* The wire does not say which a STRING was, so both sides go by the content. */
        bool is_text = type->kind == CW_TYPE_STRING && cw_is_utf8(data, size);
        *out = cw_value_of_bytes(is_text ? CW_VALUE_TEXT : CW_VALUE_BYTES, data, size);
    }
    Py_XDECREF(bytes);
    return ok;
}

static int convert_entity(cw_conversion *conversion, PyObject *object, cw_value *out) {
    const cw_converter *converter = conversion->converter;
    if (converter->mailbox_from_python &&
        converter->mailbox_from_python(converter->context, object, out)) {
        return 1;
    }
    int32_t id = 0;
    int status = converter->entity_from_python
                     ? converter->entity_from_python(converter->context, object, &id)
                     : 0;
    if (status == 1 && id <= 0) {
        cw_raise_range_error(conversion, "must be an entity that the server knows, not id %d", id);
        return -1;
    }
    if (status == 1) {
        *out = (cw_value){.kind = CW_VALUE_ENTITY, .integer = id};
    }
    return status;
}

static bool convert_mailbox(cw_conversion *conversion, const cw_type *type, PyObject *object,
                            cw_value *out) {
    if (object == Py_None) {
        return true;
    }
    if (!conversion->converter->entity_from_python && PyLong_Check(object)) {
        if (!read_integer(object, out) || out->integer <= 0 || out->integer > INT32_MAX) {
            return cw_raise_range_error(conversion, "must be an entity's id, from 1 to %d",
                                        INT32_MAX);
        }
        out->kind = CW_VALUE_ENTITY;
        return true;
    }
    int status = convert_entity(conversion, object, out);
    return status ? status > 0 : cw_raise_wrong_type(conversion, type, "an entity or None", object);
}

static bool convert_plain(cw_conversion *conversion, const cw_type *type, PyObject *object,
                          cw_value *out) {
    if (object == Py_None) {
        return true;
    }
    if (PyBool_Check(object)) {
        *out = (cw_value){.kind = CW_VALUE_BOOL, .integer = object == Py_True};
        return true;
    }
    if (PyUnicode_Check(object)) {
        return convert_text(conversion, object, out);
    }
    if (PyFloat_Check(object)) {
        return convert_float(conversion, type, object, out);
    }
    if (PyIndex_Check(object)) {
        return convert_integer(conversion, type, object, out);
    }
    if (is_bytes(object)) {
        return convert_bytes(conversion, type, object, out);
    }
    const cw_vector_object *vector = cw_as_vector(object);
    if (vector) {
        return convert_vector(conversion, type, vector->size, object, out);
    }
    int status = convert_entity(conversion, object, out);
    return status ? status > 0
                  : cw_raise_wrong_type(conversion, type,
                                        "None, a bool, number, str, bytes, vector, entity, list, "
                                        "tuple or dict",
                                        object);
}

bool cw_convert_scalar(cw_conversion *conversion, const cw_type *type, PyObject *object,
                       cw_value *out) {
    switch (type->kind) {
    case CW_TYPE_INT:
    case CW_TYPE_UINT:
        return convert_integer(conversion, type, object, out);
    case CW_TYPE_FLOAT:
        return convert_float(conversion, type, object, out);
    case CW_TYPE_VECTOR:
        return convert_vector(conversion, type, type->size, object, out);
    case CW_TYPE_STRING:
    case CW_TYPE_UNICODE:
        if (PyUnicode_Check(object)) {
            return convert_text(conversion, object, out);
        }
        return type->kind == CW_TYPE_STRING && is_bytes(object)
                   ? convert_bytes(conversion, type, object, out)
                   : cw_raise_wrong_type(conversion, type, "a str", object);
    case CW_TYPE_MAILBOX:
        return convert_mailbox(conversion, type, object, out);
    case CW_TYPE_PYTHON:
        return convert_plain(conversion, type, object, out);
    default:
        return is_bytes(object) ? convert_bytes(conversion, type, object, out)
                                : cw_raise_wrong_type(conversion, type, "bytes", object);
    }
}
