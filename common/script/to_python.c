/* From values to Python objects. */
#include "common/script/conversion.h"

#include "common/script/core.h"
#include "common/script/vector.h"

static PyObject *item_to_python(const cw_converter *converter, const cw_type *type,
                                const cw_value *value, uint32_t index) {
    return cw_private_value_to_python(converter, cw_item_type(type, index), &value->items[index]);
}

static PyObject *list_to_python(const cw_converter *converter, const cw_type *type,
                                const cw_value *value) {
    PyObject *list = PyList_New(0); /* never with empty slots, which a script could reach */
    for (uint32_t i = 0; list && i < value->count; i++) {
        PyObject *item = item_to_python(converter, type, value, i);
        if (!item || PyList_Append(list, item) < 0) {
            Py_CLEAR(list);
        }
        Py_XDECREF(item);
    }
    if (list && value->kind == CW_VALUE_TUPLE) {
        Py_SETREF(list, PyList_AsTuple(list));
    }
    return list;
}

static PyObject *dict_to_python(const cw_converter *converter, const cw_type *type,
                                const cw_value *value) {
    bool is_record = value->kind == CW_VALUE_RECORD;
    PyObject *dict =
        is_record && !converter->skips_converters
            ? PyObject_CallNoArgs((PyObject *)converter->interpreter->core->record_type)
            : PyDict_New();
    for (uint32_t i = 0; dict && i < value->count; i++) {
        PyObject *key = is_record ? PyUnicode_InternFromString(type->fields[i].name)
                                  : item_to_python(converter, type, value, i++);
        PyObject *item = key ? item_to_python(converter, type, value, i) : NULL;
        if (!item || PyDict_SetItem(dict, key, item) < 0) {
            Py_CLEAR(dict);
        }
        Py_XDECREF(item);
        Py_XDECREF(key);
    }
    return dict;
}

static PyObject *plain_to_python(const cw_converter *converter, const cw_type *type,
                                 const cw_value *value) {
    const float *parts = value->vector;
    switch (value->kind) {
    case CW_VALUE_NONE:
        break;
    case CW_VALUE_BOOL:
        return PyBool_FromLong(value->integer != 0);
    case CW_VALUE_INT:
        return PyLong_FromLongLong(value->integer);
    case CW_VALUE_UINT:
        return PyLong_FromUnsignedLongLong(value->unsigned_integer);
    case CW_VALUE_FLOAT:
        return PyFloat_FromDouble(value->real);
    case CW_VALUE_TEXT:
        return PyUnicode_DecodeUTF8(value->bytes, value->count, NULL);
    case CW_VALUE_BYTES:
        return PyBytes_FromStringAndSize(value->bytes, value->count);
    case CW_VALUE_VECTOR:
        return cw_vector_new(converter->interpreter,
                             (double[]){parts[0], parts[1], parts[2], parts[3]}, value->count);
    case CW_VALUE_LIST:
    case CW_VALUE_TUPLE:
        return list_to_python(converter, type, value);
    case CW_VALUE_DICT:
    case CW_VALUE_RECORD:
        return dict_to_python(converter, type, value);
    case CW_VALUE_ENTITY:
        if (value->count && converter->mailbox_to_python) {
            return converter->mailbox_to_python(converter->context, value);
        }
        return converter->entity_to_python
                   ? converter->entity_to_python(converter->context, (int32_t)value->integer)
                   : PyLong_FromLongLong(value->integer);
    }
    Py_RETURN_NONE;
}

PyObject *cw_private_value_to_python(const cw_converter *converter, const cw_type *type,
                                     const cw_value *value) {
    PyObject *object = plain_to_python(converter, type, value);
    if (object && object != Py_None && cw_uses_converter(converter, type)) {
        Py_SETREF(object, cw_user_object_from_plain(converter, type, object));
    }
    return object;
}

PyObject *cw_value_to_python(const cw_converter *converter, const cw_type *type,
                             const cw_value *value) {
    if (!cw_value_has_items(value)) {
        return cw_private_value_to_python(converter, type, value);
    }
    /* Any allocation can start the collector, and so a __del__ that assigns to this property. */
    cw_value copy = cw_value_copy(value);
    PyObject *object = cw_private_value_to_python(converter, type, &copy);
    cw_value_free(&copy);
    return object;
}
