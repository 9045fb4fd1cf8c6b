/* Pairs of a key and a value, END, and then what Python packed, or None. Each value is a tag and
 * its contents. */
#include "server/script/luggage.h"

typedef enum tag {
    END,
    NONE,
    NO,
    YES,
    INTEGER,
    CALL_ID,
    REAL,
    TEXT,
    BYTES,
    VECTOR,
    ENTITY,
    DESTROYED_ENTITY,
    METHOD,
    TUPLE,
    LIST,
    SET,
    DICT,
    SAME,
    IS_SHARED = 0x80, /* it gets the next number, for SAME */
} tag;

enum {
    /* Beyond these, a value is left to Python. */
    MOST_DEPTH = 24,
    MOST_SHARED = 64,
    MOST_BYTES = 16 << 20,
};

/* ---- Writing. Each function gives false, with no exception set, for what it cannot write. ---- */

static bool write_value(cw_luggage *luggage, PyObject *value, unsigned depth);

static void write_double(cw_buffer *out, double number) {
    uint64_t bits = 0;
    memcpy(&bits, &number, sizeof bits);
    cw_write_fixed(out, bits, sizeof bits);
}

static bool write_integer(cw_buffer *out, tag kind, PyObject *value) {
    int overflow = 0;
    long long number = PyLong_AsLongLongAndOverflow(value, &overflow);
    cw_write_u8(out, kind);
    cw_write_signed(out, number);
    return !overflow;
}

static bool write_text(cw_buffer *out, PyObject *value) {
    Py_ssize_t size = 0;
    const char *text = PyUnicode_AsUTF8AndSize(value, &size);
    if (!text) {
        PyErr_Clear();
        return false;
    }
    cw_write_u8(out, TEXT);
    cw_write_sized(out, (cw_bytes){(const uint8_t *)text, (size_t)size});
    return true;
}

/* One that is not in the troupe is destroyed, and its `type` may be that of an earlier world. */
static uint32_t type_index_of(const cw_runtime *runtime, const cw_entity_object *entity) {
    if (entity->troupe) {
        return entity->type->index;
    }
    uint32_t index = 0;
    while (index < runtime->schema->type_count &&
           runtime->classes[index].object != (PyObject *)Py_TYPE(entity)) {
        index++;
    }
    return index;
}

static void write_entity(const cw_luggage *luggage, const cw_entity_object *entity) {
    bool lives = entity->troupe && !cw_troupe_has_ended(entity->troupe, entity->id);
    cw_write_u8(luggage->out, lives ? ENTITY : DESTROYED_ENTITY);
    cw_write_varint(luggage->out, entity->id);
    cw_write_varint(luggage->out, type_index_of(luggage->runtime, entity));
    if (lives && luggage->mentioned) {
        cw_array_push(luggage->mentioned, entity->id);
    }
}

static bool write_method(cw_luggage *luggage, PyObject *method) {
    PyObject *self = PyMethod_GET_SELF(method);
    PyObject *function = PyMethod_GET_FUNCTION(method);
    PyObject *name = PyFunction_Check(function) ? ((PyFunctionObject *)function)->func_name : NULL;
    if (!name || !PyObject_TypeCheck(self, luggage->runtime->module->entity_type) ||
        _PyType_Lookup(Py_TYPE(self), name) != function) {
        return false;
    }
    cw_write_u8(luggage->out, METHOD);
    write_entity(luggage, (cw_entity_object *)self);
    return write_text(luggage->out, name);
}

static bool write_items(cw_luggage *luggage, PyObject *container, unsigned depth) {
    cw_write_varint(luggage->out, (uint64_t)PyObject_Size(container));
    bool is_ok = true;
    PyObject *key = NULL;
    PyObject *item = NULL;
    Py_ssize_t at = 0;
    if (PyDict_CheckExact(container)) {
        while (is_ok && PyDict_Next(container, &at, &key, &item)) {
            is_ok = write_value(luggage, key, depth) && write_value(luggage, item, depth);
        }
    } else if (PySet_CheckExact(container)) {
        for (Py_hash_t hash = 0; is_ok && _PySet_NextEntry(container, &at, &item, &hash);) {
            is_ok = write_value(luggage, item, depth);
        }
    } else {
        for (; is_ok && at < PySequence_Fast_GET_SIZE(container); at++) {
            is_ok = write_value(luggage, PySequence_Fast_GET_ITEM(container, at), depth);
        }
    }
    return is_ok;
}

/* What has one reference cannot be met again, unless through a tuple that has several. */
static bool write_mutable(cw_luggage *luggage, tag kind, PyObject *value, unsigned depth) {
    luggage->has_mutable = true;
    Py_ssize_t count = luggage->shared ? PyList_GET_SIZE(luggage->shared) : 0;
    bool is_shared = Py_REFCNT(value) > 1 || luggage->tuples_shared;
    for (Py_ssize_t i = 0; is_shared && i < count; i++) {
        if (PyList_GET_ITEM(luggage->shared, i) == value) {
            cw_write_u8(luggage->out, SAME);
            cw_write_varint(luggage->out, (uint64_t)i);
            return true;
        }
    }
    if (is_shared &&
        (count >= MOST_SHARED || !(luggage->shared || (luggage->shared = PyList_New(0))) ||
         PyList_Append(luggage->shared, value) < 0)) {
        PyErr_Clear();
        return false;
    }
    cw_write_u8(luggage->out, kind | (is_shared ? IS_SHARED : 0));
    if (kind != VECTOR) {
        return write_items(luggage, value, depth + 1);
    }
    double components[4];
    unsigned size = cw_vector_components(luggage->runtime->interpreter, value, components);
    cw_write_u8(luggage->out, (uint8_t)size);
    for (unsigned i = 0; i < size; i++) {
        write_double(luggage->out, components[i]);
    }
    return true;
}

static bool write_tuple(cw_luggage *luggage, PyObject *tuple, unsigned depth) {
    bool is_shared = Py_REFCNT(tuple) > 1;
    cw_write_u8(luggage->out, TUPLE);
    luggage->tuples_shared += is_shared;
    bool is_ok = write_items(luggage, tuple, depth + 1);
    luggage->tuples_shared -= is_shared;
    return is_ok;
}

static bool write_compound(cw_luggage *luggage, PyObject *value, unsigned depth) {
    const cw_runtime *runtime = luggage->runtime;
    if (PyObject_TypeCheck(value, runtime->module->entity_type)) {
        write_entity(luggage, (cw_entity_object *)value);
        return true;
    }
    if (depth > MOST_DEPTH || luggage->out->size > MOST_BYTES) {
        return false;
    }
    if (PyTuple_CheckExact(value)) {
        return write_tuple(luggage, value, depth);
    }
    if (PyMethod_Check(value)) {
        return write_method(luggage, value);
    }
    double unused[4];
    tag kind = PyList_CheckExact(value)                                    ? LIST
               : PyDict_CheckExact(value)                                  ? DICT
               : PySet_CheckExact(value)                                   ? SET
               : cw_vector_components(runtime->interpreter, value, unused) ? VECTOR
                                                                           : END;
    return kind != END && write_mutable(luggage, kind, value, depth);
}

static bool write_value(cw_luggage *luggage, PyObject *value, unsigned depth) {
    cw_buffer *out = luggage->out;
    if (PyUnicode_CheckExact(value)) {
        return write_text(out, value);
    }
    if (PyLong_CheckExact(value)) {
        return write_integer(out, INTEGER, value);
    }
    if ((PyObject *)Py_TYPE(value) == luggage->runtime->troupe->python.call_id_type) {
        return write_integer(out, CALL_ID, value);
    }
    if (value == Py_None || PyBool_Check(value)) {
        cw_write_u8(out, value == Py_None ? NONE : value == Py_True ? YES : NO);
    } else if (PyFloat_CheckExact(value)) {
        cw_write_u8(out, REAL);
        write_double(out, PyFloat_AS_DOUBLE(value));
    } else if (PyBytes_CheckExact(value)) {
        cw_write_u8(out, BYTES);
        cw_write_sized(out, (cw_bytes){(const uint8_t *)PyBytes_AS_STRING(value),
                                       (size_t)PyBytes_GET_SIZE(value)});
    } else {
        return write_compound(luggage, value, depth);
    }
    return true;
}

static bool need_rest(cw_luggage *luggage) {
    luggage->has_mutable = true;
    return luggage->rest || (luggage->rest = PyDict_New());
}

void cw_luggage_put(cw_luggage *luggage, PyObject *key, PyObject *value) {
    size_t size = luggage->out->size;
    Py_ssize_t count = luggage->shared ? PyList_GET_SIZE(luggage->shared) : 0;
    if (write_value(luggage, key, 0) && write_value(luggage, value, 0)) {
        return;
    }
    luggage->out->size = size;
    if ((luggage->shared && PyList_SetSlice(luggage->shared, count, PY_SSIZE_T_MAX, NULL) < 0) ||
        !need_rest(luggage) || PyDict_SetItem(luggage->rest, key, value) < 0) {
        cw_report_exception(luggage->runtime->interpreter, "packing for another cell");
    }
}

bool cw_luggage_close(cw_luggage *luggage) {
    const cw_runtime *runtime = luggage->runtime;
    cw_write_u8(luggage->out, END);
    const cw_entity_object *owner = (cw_entity_object *)luggage->owner;
    bool has_slots = owner && runtime->classes[owner->type->index].has_slots;
    if (!luggage->rest && !has_slots) {
        Py_CLEAR(luggage->shared);
        cw_write_u8(luggage->out, NONE);
        return true;
    }
    PyObject *packed =
        !need_rest(luggage)
            ? NULL
            : cw_call_borders(runtime, "pack", "(OOOi)", owner ? luggage->owner : Py_None,
                              luggage->rest, luggage->shared ? luggage->shared : Py_None,
                              (int)luggage->journey);
    Py_CLEAR(luggage->shared);
    Py_CLEAR(luggage->rest);
    /* Its bytes, and then the entities that they mention. */
    cw_write_u8(luggage->out, packed ? TUPLE : NONE);
    if (packed) {
        write_items(luggage, packed, 0);
    }
    Py_XDECREF(packed);
    return packed != NULL;
}

/* ---- Reading ---- */

typedef struct opening {
    cw_runtime *runtime;
    cw_reader *reader;
    PyObject *shared;
} opening;

static PyObject *read_value(opening *from, unsigned depth);

static PyObject *refuse(void) {
    return PyErr_Format(PyExc_ValueError, "another cell sent malformed values");
}

static double read_double(cw_reader *reader) {
    uint64_t bits = cw_read_fixed(reader, sizeof bits);
    double number = 0;
    memcpy(&number, &bits, sizeof number);
    return number;
}

static PyObject *read_entity(const opening *from, bool lives) {
    cw_runtime *runtime = from->runtime;
    uint32_t id = cw_read_bounded(from->reader, INT32_MAX);
    uint32_t index = cw_read_bounded(from->reader, runtime->schema->type_count);
    if (!id || index == runtime->schema->type_count) {
        Py_RETURN_NONE;
    }
    if (!lives && !cw_cell_find(runtime->cell, id) && !runtime->troupe->is_shared) {
        cw_troupe_set_ended(runtime->troupe, id, true);
    }
    return (PyObject *)cw_troupe_need_object(runtime, id, &runtime->schema->types[index]);
}

/* It is None if a reload has taken the method away since. */
static PyObject *read_method(opening *from, unsigned depth) {
    PyObject *self = read_value(from, depth + 1);
    PyObject *name = self ? read_value(from, depth + 1) : NULL;
    PyObject *function = name && PyUnicode_Check(name) ? _PyType_Lookup(Py_TYPE(self), name) : NULL;
    PyObject *method = function ? PyMethod_New(function, self) : name ? Py_NewRef(Py_None) : NULL;
    Py_XDECREF(self);
    Py_XDECREF(name);
    return method;
}

static PyObject *read_vector(const opening *from) {
    double components[4] = {0};
    unsigned size = cw_read_u8(from->reader);
    if (size < 2 || size > CW_COUNT_OF(components)) {
        return refuse();
    }
    for (unsigned i = 0; i < size; i++) {
        components[i] = read_double(from->reader);
    }
    return cw_vector_new(from->runtime->interpreter, components, size);
}

static bool read_items(opening *from, PyObject *container, unsigned depth) {
    bool is_ok = true;
    for (uint64_t left = cw_read_varint(from->reader); is_ok && left; left--) {
        PyObject *item = read_value(from, depth + 1);
        PyObject *value = item && PyDict_Check(container) ? read_value(from, depth + 1) : NULL;
        is_ok = item && (PyDict_Check(container) ? value && !PyDict_SetItem(container, item, value)
                         : PyList_Check(container) ? !PyList_Append(container, item)
                                                   : !PySet_Add(container, item));
        Py_XDECREF(item);
        Py_XDECREF(value);
    }
    return is_ok;
}

static PyObject *read_compound(opening *from, unsigned kind, bool is_shared, unsigned depth) {
    PyObject *value = kind == VECTOR ? read_vector(from)
                      : kind == DICT ? PyDict_New()
                      : kind == SET  ? PySet_New(NULL)
                                     : PyList_New(0);
    if (value && is_shared &&
        (!(from->shared || (from->shared = PyList_New(0))) ||
         PyList_Append(from->shared, value) < 0)) {
        Py_CLEAR(value);
    }
    if (value && kind != VECTOR && !read_items(from, value, depth)) {
        Py_CLEAR(value);
    }
    if (value && kind == TUPLE) {
        Py_SETREF(value, PyList_AsTuple(value));
    }
    return value;
}

static PyObject *read_value(opening *from, unsigned depth) {
    cw_reader *reader = from->reader;
    unsigned first = cw_read_u8(reader);
    unsigned kind = depth > MOST_DEPTH + 3 ? END : first & ~(unsigned)IS_SHARED;
    switch (kind) {
    case NONE:
        Py_RETURN_NONE;
    case NO:
    case YES:
        return PyBool_FromLong(kind == YES);
    case INTEGER:
        return PyLong_FromLongLong(cw_read_signed(reader));
    case CALL_ID:
        return PyObject_CallFunction(from->runtime->troupe->python.call_id_type, "L",
                                     (long long)cw_read_signed(reader));
    case REAL:
        return PyFloat_FromDouble(read_double(reader));
    case TEXT:
    case BYTES: {
        cw_bytes bytes = cw_read_sized(reader);
        return (kind == TEXT ? PyUnicode_FromStringAndSize : PyBytes_FromStringAndSize)(
            (const char *)bytes.data, (Py_ssize_t)bytes.size);
    }
    case ENTITY:
    case DESTROYED_ENTITY:
        return read_entity(from, kind == ENTITY);
    case METHOD:
        return read_method(from, depth);
    case VECTOR:
    case TUPLE:
    case LIST:
    case SET:
    case DICT:
        return read_compound(from, kind, first & IS_SHARED, depth);
    case SAME: {
        uint32_t number = cw_read_bounded(reader, MOST_SHARED);
        return from->shared ? Py_XNewRef(PyList_GetItem(from->shared, number)) : refuse();
    }
    default:
        return refuse();
    }
}

static bool read_item(opening *from, PyObject *items) {
    PyObject *key = read_value(from, 0);
    if (key && PyUnicode_CheckExact(key)) {
        PyUnicode_InternInPlace(&key);
    }
    PyObject *value = key ? read_value(from, 0) : NULL;
    bool is_ok = value && PyDict_SetItem(items, key, value) == 0;
    Py_XDECREF(key);
    Py_XDECREF(value);
    return is_ok;
}

bool cw_luggage_open(cw_runtime *runtime, cw_reader *reader, PyObject *owner,
                     PyObject *by_reference, PyObject *items) {
    opening from = {runtime, reader, NULL};
    bool is_ok = true;
    while (is_ok && reader->left && *reader->next != END) {
        is_ok = read_item(&from, items);
    }
    cw_read_u8(reader);
    PyObject *rest = is_ok ? read_value(&from, 0) : NULL;
    if (rest && rest != Py_None) {
        Py_SETREF(rest, cw_call_borders(runtime, "unpack", "(OOOOO)", owner, rest,
                                        from.shared ? from.shared : Py_None, by_reference, items));
    }
    Py_XDECREF(from.shared);
    Py_XDECREF(rest);
    return rest != NULL;
}
