#include "tests/unit/script/probe.h"

#include <structmember.h>

#include "common/schema/codec.h"
#include "common/script/core.h"
#include "common/script/mirror.h"
#include "common/script/vector.h"

#define TYPE(...) (&(const cw_type){__VA_ARGS__})
#define UINT8 TYPE(CW_TYPE_UINT, "UINT8", .size = 1)
#define INT32 TYPE(CW_TYPE_INT, "INT32", .size = 4)
#define STRING TYPE(.kind = CW_TYPE_STRING, .name = "STRING")
#define VECTOR3 TYPE(CW_TYPE_VECTOR, "VECTOR3", .size = 3)
#define STRINGS TYPE(CW_TYPE_ARRAY, "STRINGS", .element = STRING)
#define ITEM TYPE(CW_TYPE_FIXED_DICT, "ITEM", .fields = item_fields, .field_count = 3)
#define PAIR(type_name, ...)                                                                       \
    TYPE(CW_TYPE_FIXED_DICT, type_name, .fields = pair_fields, .field_count = 2, __VA_ARGS__)

static const cw_field item_fields[] = {
    {"count", UINT8, NULL, true}, {"tags", STRINGS, NULL, true}, {"at", VECTOR3, NULL, true}};
static const cw_field pair_fields[] = {{"a", INT32, NULL, true}, {"keys", INT32, NULL, true}};

static const cw_type *const types[] = {
    UINT8,
    STRING,
    VECTOR3,
    ITEM,
    TYPE(CW_TYPE_INT, "INT8", .size = 1),
    TYPE(CW_TYPE_INT, "INT64", .size = 8),
    TYPE(CW_TYPE_UINT, "UINT64", .size = 8),
    TYPE(CW_TYPE_FLOAT, "FLOAT", .size = 4),
    TYPE(CW_TYPE_FLOAT, "DOUBLE", .size = 8),
    TYPE(.kind = CW_TYPE_UNICODE, .name = "UNICODE"),
    TYPE(.kind = CW_TYPE_BLOB, .name = "BLOB"),
    TYPE(.kind = CW_TYPE_MAILBOX, .name = "MAILBOX"),
    TYPE(.kind = CW_TYPE_PYTHON, .name = "PYTHON"),
    TYPE(.kind = CW_TYPE_PY_DICT, .name = "PY_DICT"),
    TYPE(CW_TYPE_ARRAY, "INTS", .element = INT32),
    TYPE(CW_TYPE_ARRAY, "THREE", .size = 3, .element = INT32),
    TYPE(CW_TYPE_ARRAY, "BAG", .element = ITEM),
    TYPE(CW_TYPE_TUPLE, "FROZEN_BAG", .element = ITEM),
    PAIR("MAYBE", .allows_none = true),
    PAIR("LOST", .implemented_by = "nowhere.converter"),
    TYPE(CW_TYPE_ARRAY, "PAIRS", .element = PAIR("PAIR", .implemented_by = "test_convert.Pairs")),
    TYPE(CW_TYPE_USER, "STREAMED", .implemented_by = "test_convert.streamer"),
};

typedef struct property {
    PyObject_HEAD
    cw_converter converter;
    const cw_type *type;
    cw_value value;
    cw_mirror *mirror;
    int edits, assignments, last_edit_size, refuses;
} property;

/* An entity is a complex number here, since nothing else takes one. */
static PyObject *entity_to_python(void *context, int32_t id) {
    (void)context;
    return PyComplex_FromDoubles(0, id);
}

static int entity_from_python(void *context, PyObject *object, int32_t *id) {
    (void)context;
    *id = PyComplex_Check(object) ? (int32_t)PyComplex_ImagAsDouble(object) : 0;
    return PyComplex_Check(object);
}

static bool on_edit(PyObject *owner, uint32_t index, cw_edit *edit) {
    property *self = (property *)owner;
    cw_error error = {"wrong property"};
    if (self->refuses) {
        PyErr_SetString(self->converter.interpreter->core->destroyed_error, "refused");
        return false;
    }
    if (index != 7 || !cw_edit_check(edit, self->type, &self->value, &error)) {
        PyErr_SetString(PyExc_AssertionError, error.message);
        return false;
    }
    self->edits++;
    self->last_edit_size = (int)edit->items.count;
    cw_edit_apply(edit, &self->value);
    return true;
}

static PyObject *get_stored(property *self, void *unused) {
    (void)unused;
    return cw_value_to_python(&self->converter, self->type, &self->value);
}

static PyObject *get_value(property *self, void *unused) {
    if (!cw_needs_mirror(&self->value)) {
        PyObject *object = get_stored(self, unused), *name = PyUnicode_FromString("value");
        if (object && self->value.kind == CW_VALUE_VECTOR) {
            cw_vector_bind(object, (PyObject *)self, name);
        }
        Py_DECREF(name);
        return object;
    }
    if (!self->mirror) {
        self->mirror = cw_mirror_create(&self->converter, self->type, &self->value,
                                        (cw_mirror_owner){(PyObject *)self, 7, "bag", on_edit});
    }
    return self->mirror ? cw_mirror_object(self->mirror) : NULL;
}

static cw_mirror *take_mirror(property *self) {
    cw_mirror *mirror = self->mirror;
    self->mirror = NULL;
    return mirror;
}

static int set_value(property *self, PyObject *object, void *unused) {
    (void)unused;
    cw_value value;
    cw_error error;
    if (self->mirror && cw_mirror_is_live(self->mirror, object)) {
        return 0;
    }
    if (!cw_value_from_python(&self->converter, self->type, object, "bag", &value)) {
        return -1;
    }
    if (!cw_value_check(self->type, &value, &error)) {
        PyErr_SetString(PyExc_AssertionError, error.message);
        return -1;
    }
    cw_value_free(&self->value);
    self->value = value;
    self->assignments++;
    cw_mirror_detach(take_mirror(self));
    return 0;
}

static PyObject *destroy(property *self, PyObject *unused) {
    (void)unused;
    cw_mirror_detach_destroyed(take_mirror(self));
    Py_RETURN_NONE;
}

static int property_init(property *self, PyObject *arguments, PyObject *keywords) {
    (void)keywords;
    const char *name;
    int skips_converters = 0;
    if (!PyArg_ParseTuple(arguments, "s|p", &name, &skips_converters)) {
        return -1;
    }
    for (size_t i = 0; i < CW_COUNT_OF(types); i++) {
        self->type = strcmp(types[i]->name, name) ? self->type : types[i];
    }
    assert(self->type);
    self->value = cw_value_default(self->type);
    self->converter = (cw_converter){cw_interpreter_current(),
                                     skips_converters,
                                     entity_to_python,
                                     entity_from_python,
                                     NULL,
                                     NULL,
                                     NULL};
    return 0;
}

static void property_dealloc(property *self) {
    PyTypeObject *type = Py_TYPE(self);
    cw_value_free(&self->value);
    type->tp_free(self);
    Py_DECREF(type);
}

static PyObject *read_position(PyObject *module, PyObject *object) {
    (void)module;
    cw_vec3 position;
    const cw_interpreter *interpreter = cw_interpreter_current();
    return cw_vec3_from_python_within(interpreter, object, "position", 1e7, &position)
               ? cw_vector3_new(interpreter, position)
               : NULL;
}

static PyObject *bound_to(PyObject *module, PyObject *callable) {
    (void)module;
    PyObject *vector = cw_vector3_new(cw_interpreter_current(), (cw_vec3){1, 2, 3});
    cw_vector_bind(vector, callable, NULL);
    return vector;
}

static int execute(PyObject *module) {
    static PyGetSetDef attributes[] = {{"value", (getter)get_value, (setter)set_value, NULL, NULL},
                                       {"stored", (getter)get_stored, NULL, NULL, NULL},
                                       {0}};
    static PyMemberDef members[] = {
        {"edits", T_INT, offsetof(property, edits), 0, NULL},
        {"assignments", T_INT, offsetof(property, assignments), 0, NULL},
        {"last_edit_size", T_INT, offsetof(property, last_edit_size), 0, NULL},
        {"refuses", T_INT, offsetof(property, refuses), 0, NULL},
        {0}};
    static PyMethodDef methods[] = {{"destroy", CW_PY_FUNCTION(destroy), METH_NOARGS, NULL}, {0}};
    PyType_Slot slots[] = {{Py_tp_init, property_init}, {Py_tp_dealloc, property_dealloc},
                           {Py_tp_getset, attributes},  {Py_tp_members, members},
                           {Py_tp_methods, methods},    {0}};
    PyType_Spec spec = {"probe.Property", sizeof(property), 0, Py_TPFLAGS_DEFAULT, slots};
    return PyModule_AddObject(module, "Property", PyType_FromSpec(&spec));
}

PyObject *probe_module_init(void) {
    static PyMethodDef functions[] = {
        {"read_position", read_position, METH_O, NULL}, {"bound_to", bound_to, METH_O, NULL}, {0}};
    static PyModuleDef_Slot slots[] = {{Py_mod_exec, execute}, {0}};
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "probe",
                                     .m_methods = functions, .m_slots = slots};
    return PyModuleDef_Init(&definition);
}
