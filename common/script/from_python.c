/* From Python objects to values. Converting an item can run a script, which can change the
 * container, so items are fetched one at a time or from a copy. */
#include "common/script/conversion.h"

#include "common/schema/codec.h"
#include "common/script/core.h"

/* Checks that `count` items have room here, before any memory is spent on them. */
static bool begin_items(cw_conversion *conversion, cw_value_kind kind, Py_ssize_t count,
                        cw_value *out) {
    if (conversion->depth == CW_MAX_VALUE_DEPTH) {
        PyErr_Format(conversion->converter->interpreter->core->range_error,
                     "%s is nested more than %d deep, or contains itself", conversion->what,
                     CW_MAX_VALUE_DEPTH);
        return false;
    }
    /* Only a container of fixed length takes no byte of its own, so this is above what fits. It
     * bounds the work on a list that holds the same list many times. */
    conversion->item_count += (size_t)Py_MIN(count, CW_MAX_VALUE_SIZE + 1);
    if (count > CW_MAX_VALUE_SIZE || conversion->item_count > 4 * (size_t)CW_MAX_VALUE_SIZE) {
        return cw_conversion_charge(conversion, SIZE_MAX);
    }
    *out = cw_value_of_items(kind, (uint32_t)count);
    return true;
}

/* Takes over the reference to `item`, which is NULL if fetching it failed. */
static bool convert_item(cw_conversion *conversion, cw_step step, const cw_type *type,
                         PyObject *item, cw_value *out) {
    if (!item) {
        return false;
    }
    conversion->steps[conversion->depth++] = step;
    bool ok = cw_convert(conversion, type, item, out);
    conversion->depth--;
    Py_DECREF(item);
    return ok;
}

static bool convert_sequence(cw_conversion *conversion, const cw_type *type, cw_value_kind kind,
                             PyObject *object, cw_value *out) {
    Py_ssize_t count = PySequence_Size(object);
    if (count < 0) {
        return false;
    }
    if (type->size && count != type->size) {
        return cw_raise_range_error(conversion, "must have %u items (%s), not %zd", type->size,
                                    type->name, count);
    }
    bool ok = begin_items(conversion, kind, count, out);
    for (uint32_t i = 0; ok && i < count; i++) {
        ok = convert_item(conversion, (cw_step){.index = i}, cw_item_type(type, i),
                          PySequence_GetItem(object, i), &out->items[i]);
    }
    return ok;
}

static bool is_plain_key(const cw_value *key) {
    for (uint32_t i = 0; key->kind == CW_VALUE_TUPLE && i < key->count; i++) {
        if (!is_plain_key(&key->items[i])) {
            return false;
        }
    }
    return key->kind <= CW_VALUE_BYTES || key->kind == CW_VALUE_TUPLE;
}

bool cw_convert_key(cw_conversion *conversion, const cw_type *type, PyObject *key, cw_value *out) {
    if (!convert_item(conversion, (cw_step){.key = key}, cw_item_type(type, 0), Py_NewRef(key),
                      out)) {
        return false;
    }
    return is_plain_key(out) ||
           cw_raise_type_error(conversion,
                               "has the key %.40R; a key must be None, a number, str, bytes or a "
                               "tuple of those",
                               key);
}

static bool convert_dict(cw_conversion *conversion, const cw_type *type, PyObject *object,
                         cw_value *out) {
    PyObject *copy = PyDict_Copy(object), *key, *item;
    bool ok = copy && begin_items(conversion, CW_VALUE_DICT, 2 * PyDict_GET_SIZE(copy), out);
    Py_ssize_t position = 0;
    for (uint32_t i = 0; ok && i < out->count && PyDict_Next(copy, &position, &key, &item);
         i += 2) {
        ok = cw_convert_key(conversion, type, key, &out->items[i]) &&
             convert_item(conversion, (cw_step){.key = key}, cw_item_type(type, i + 1),
                          Py_NewRef(item), &out->items[i + 1]);
    }
    Py_XDECREF(copy);
    /* Keys of a subclass with its own __eq__ may differ in Python, and yet be stored alike. */
    return ok && (!cw_has_repeated_key(out) ||
                  cw_raise_type_error(conversion, "has two keys that are the same once stored"));
}

static bool is_field(const cw_type *type, PyObject *key) {
    for (uint32_t i = 0; PyUnicode_Check(key) && i < type->field_count; i++) {
        if (PyUnicode_CompareWithASCIIString(key, type->fields[i].name) == 0) {
            return true;
        }
    }
    return false;
}

/* Says how the keys differ from the fields, a stray key first, since it is often a misspelling. */
static bool raise_wrong_keys(const cw_conversion *conversion, const cw_type *type, PyObject *dict,
                             const char *missing) {
    PyObject *key;
    Py_ssize_t position = 0;
    while (PyDict_Next(dict, &position, &key, NULL)) {
        if (!is_field(type, key)) {
            Py_INCREF(key);
            cw_raise_type_error(conversion, "has the key %.40R, which is not a field of %s", key,
                                type->name);
            Py_DECREF(key);
            return false;
        }
    }
    return cw_raise_type_error(conversion, "lacks the field '%s' of %s", missing, type->name);
}

static bool convert_fields(cw_conversion *conversion, const cw_type *type, PyObject *dict,
                           cw_value *out) {
    if (PyDict_GET_SIZE(dict) > type->field_count) {
        return raise_wrong_keys(conversion, type, dict, "");
    }
    bool ok = begin_items(conversion, CW_VALUE_RECORD, type->field_count, out);
    for (uint32_t i = 0; ok && i < type->field_count; i++) {
        const cw_field *field = &type->fields[i];
        PyObject *item = Py_XNewRef(PyDict_GetItemString(dict, field->name));
        ok = item ? convert_item(conversion, (cw_step){.field = field->name}, field->type, item,
                                 &out->items[i])
                  : raise_wrong_keys(conversion, type, dict, field->name);
    }
    return ok;
}

static bool convert_record(cw_conversion *conversion, const cw_type *type, PyObject *object,
                           cw_value *out) {
    if (PyDict_Check(object)) {
        return convert_fields(conversion, type, object, out);
    }
    if (!PyMapping_Check(object) || !PyObject_HasAttrString(object, "keys")) {
        return cw_raise_wrong_type(conversion, type, "a dict", object);
    }
    PyObject *dict = PyObject_CallOneArg((PyObject *)&PyDict_Type, object);
    bool ok = dict && convert_fields(conversion, type, dict, out);
    Py_XDECREF(dict);
    return ok;
}

static bool is_sequence(PyObject *object) {
    return PySequence_Check(object) && Py_TYPE(object)->tp_as_sequence->sq_length &&
           !PyUnicode_Check(object) && !PyBytes_Check(object) &&
           !PyType_HasFeature(Py_TYPE(object), Py_TPFLAGS_MAPPING);
}

static bool convert_python(cw_conversion *conversion, const cw_type *type, PyObject *object,
                           cw_value *out) {
    bool is_any = type->kind == CW_TYPE_PYTHON;
    if (PyDict_Check(object) && (is_any || type->kind == CW_TYPE_PY_DICT)) {
        return convert_dict(conversion, type, object, out);
    }
    if (PyList_Check(object) && (is_any || type->kind == CW_TYPE_PY_LIST)) {
        return convert_sequence(conversion, type, CW_VALUE_LIST, object, out);
    }
    if (PyTuple_Check(object) && (is_any || type->kind == CW_TYPE_PY_TUPLE)) {
        return convert_sequence(conversion, type, CW_VALUE_TUPLE, object, out);
    }
    if (is_any) {
        return cw_convert_scalar(conversion, type, object, out);
    }
    const char *expected = type->kind == CW_TYPE_PY_DICT   ? "a dict"
                           : type->kind == CW_TYPE_PY_LIST ? "a list"
                                                           : "a tuple";
    return cw_raise_wrong_type(conversion, type, expected, object);
}

static bool convert_plain(cw_conversion *conversion, const cw_type *type, PyObject *object,
                          cw_value *out) {
    switch (type->kind) {
    case CW_TYPE_PYTHON:
    case CW_TYPE_PY_DICT:
    case CW_TYPE_PY_LIST:
    case CW_TYPE_PY_TUPLE:
        return convert_python(conversion, type, object, out);
    case CW_TYPE_ARRAY:
    case CW_TYPE_TUPLE:
        if (!is_sequence(object)) {
            return cw_raise_wrong_type(conversion, type, "a list or tuple", object);
        }
        return convert_sequence(conversion, type,
                                type->kind == CW_TYPE_ARRAY ? CW_VALUE_LIST : CW_VALUE_TUPLE,
                                object, out);
    case CW_TYPE_FIXED_DICT:
        return convert_record(conversion, type, object, out);
    default:
        return cw_convert_scalar(conversion, type, object, out);
    }
}

bool cw_convert(cw_conversion *conversion, const cw_type *type, PyObject *object, cw_value *out) {
    if (object == Py_None && type->allows_none) {
        return true;
    }
    if (!cw_uses_converter(conversion->converter, type)) {
        return convert_plain(conversion, type, object, out);
    }
    PyObject *plain = cw_user_object_to_plain(conversion->converter, type, object);
    bool ok = plain && convert_plain(conversion, type, plain, out);
    Py_XDECREF(plain);
    return ok;
}

bool cw_value_from_python(const cw_converter *converter, const cw_type *type, PyObject *object,
                          const char *what, cw_value *out) {
    cw_conversion conversion;
    cw_conversion_start(&conversion, converter, what);
    *out = (cw_value){0};
    bool is_number = type->kind <= CW_TYPE_FLOAT;
    bool ok = is_number ? cw_convert_scalar(&conversion, type, object, out)
                        : cw_convert(&conversion, type, object, out);
    if (ok && !is_number) {
        conversion.size = 0;
        ok = cw_conversion_charge(&conversion, cw_value_encoded_size(type, out));
    }
    if (!ok) {
        cw_value_free(out);
    }
    return ok;
}
