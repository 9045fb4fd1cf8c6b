/* Dicts that tell their mirror of every change: TrackedDict inside a PYTHON value, and FixedDict.
 * Without a mirror they are ordinary dicts. */
#include "common/script/mirror_node.h"

enum {
    ABSENT = -1,
    FAILED = -2,
};

static bool is_record(const cw_dict_object *self) {
    return self->link.node && self->link.node->kind == CW_VALUE_RECORD;
}

static Py_ssize_t find_field(const cw_type *type, PyObject *key) {
    for (uint32_t i = 0; PyUnicode_Check(key) && i < type->field_count; i++) {
        if (PyUnicode_CompareWithASCIIString(key, type->fields[i].name) == 0) {
            return i;
        }
    }
    return ABSENT;
}

static int compare_serials(const void *a, const void *b) {
    uint64_t left = ((const cw_mirror_entry *)a)->serial;
    uint64_t right = ((const cw_mirror_entry *)b)->serial;
    return (left > right) - (left < right);
}

/* The index of the key's value among the stored items, for a key that runs no script. */
static Py_ssize_t find_value(cw_dict_object *self, PyObject *key) {
    if (!cw_require_alive(&self->link, (PyObject *)self)) {
        return FAILED;
    }
    const cw_mirror_node *node = self->link.node;
    if (is_record(self)) {
        return find_field(node->type, key);
    }
    PyObject *serial = PyDict_GetItemWithError(node->serials, key);
    if (!serial) {
        return PyErr_Occurred() ? FAILED : ABSENT;
    }
    cw_mirror_entry wanted = {.serial = PyLong_AsUnsignedLongLong(serial)};
    const cw_mirror_entry *entry =
        bsearch(&wanted, node->entries.items, node->entries.count, sizeof wanted, compare_serials);
    return 2 * (entry - node->entries.items) + 1;
}

/* The key as it would be stored. Unlike a subclass's, its hash and equality run no script. */
static PyObject *plain_key(cw_dict_object *self, PyObject *key) {
    const cw_mirror_node *node = self->link.node;
    if (!node || PyUnicode_CheckExact(key) || PyLong_CheckExact(key) || PyFloat_CheckExact(key)) {
        return Py_NewRef(key);
    }
    if (is_record(self)) {
        return PyUnicode_Check(key) ? PyUnicode_FromObject(key) : Py_NewRef(key);
    }
    const cw_converter *converter = node->mirror->converter;
    const cw_type *type = node->type;
    cw_conversion conversion;
    cw_conversion_start(&conversion, converter, node->mirror->owner.property_name);
    cw_value value = {0};
    PyObject *plain = cw_convert_key(&conversion, type, key, &value)
                          ? cw_private_value_to_python(converter, cw_item_type(type, 0), &value)
                          : NULL;
    cw_value_free(&value);
    return plain;
}

static bool raise_key_error(PyObject *key) {
    PyObject *arguments = PyTuple_Pack(1, key);
    if (arguments) {
        PyErr_SetObject(PyExc_KeyError, arguments);
        Py_DECREF(arguments);
    }
    return false;
}

/* Fills in the splice that sets `pair`, a key and its value. */
static bool plan_set(cw_dict_object *self, PyObject *const pair[2], cw_splice *splice) {
    Py_ssize_t index = find_value(self, pair[0]);
    if (index == FAILED) {
        return false;
    }
    *splice = (cw_splice){.key = pair[0]};
    if (index != ABSENT) {
        splice->start = (uint32_t)index;
        splice->end = splice->start + 1;
        splice->items = pair + 1;
        splice->count = 1;
    } else if (is_record(self)) {
        const char *name = self->link.node->type->name;
        PyErr_Format(PyExc_KeyError, "%s has no field %.40R", name, pair[0]);
        return false;
    } else {
        splice->start = splice->end = self->link.node->children.count;
        splice->is_slice = true;
        splice->items = pair;
        splice->count = 2;
    }
    return true;
}

static bool set_linked(cw_dict_object *self, PyObject *key, PyObject *value) {
    PyObject *const pair[] = {key, value};
    cw_splice splice;
    if (!plan_set(self, pair, &splice)) {
        return false;
    }
    PyObject *old = splice.is_slice ? NULL : PyDict_GetItem((PyObject *)self, key);
    if (old && cw_mirror_holds(self->link.node, splice.start, old, value)) {
        return true; /* the second half of `record["tags"] += [tag]` */
    }
    splice.old_items = old ? &old : NULL;
    PyObject *stored = cw_mirror_splice(&self->link, (PyObject *)self, &splice);
    bool ok =
        stored && (!splice.is_slice || cw_mirror_add_key(self->link.node, key)) &&
        PyDict_SetItem((PyObject *)self, key, PyTuple_GET_ITEM(stored, splice.count - 1)) == 0;
    Py_XDECREF(stored);
    return ok;
}

/* Removes entries from the value and the nodes, but not yet from the dict or from `serials`. */
static bool remove_entries(cw_dict_object *self, uint32_t first, uint32_t count) {
    if (is_record(self)) {
        PyErr_Format(PyExc_TypeError, "the fields of %s cannot be removed",
                     self->link.node->type->name);
        return false;
    }
    cw_splice splice = {.start = 2 * first, .end = 2 * (first + count), .is_slice = true};
    PyObject *stored = cw_mirror_splice(&self->link, (PyObject *)self, &splice);
    if (!stored) {
        return false;
    }
    Py_DECREF(stored);
    cw_mirror_node *node = self->link.node;
    cw_mirror_entry *entries = node->entries.items;
    for (uint32_t i = first; i < first + count; i++) {
        Py_DECREF(entries[i].key);
    }
    node->entries.count -= count;
    memmove(entries + first, entries + first + count,
            (node->entries.count - first) * sizeof *entries);
    return true;
}

static bool delete_linked(cw_dict_object *self, PyObject *key) {
    Py_ssize_t index = find_value(self, key);
    if (index < 0) {
        return index == ABSENT && raise_key_error(key);
    }
    return remove_entries(self, (uint32_t)index / 2, 1) &&
           PyDict_DelItem(self->link.node->serials, key) == 0 &&
           PyDict_DelItem((PyObject *)self, key) == 0;
}

static int assign(cw_dict_object *self, PyObject *key, PyObject *value) {
    PyObject *plain = plain_key(self, key);
    if (!plain) {
        return -1;
    }
    bool ok = !cw_is_linked(&self->link)
                  ? PyDict_Type.tp_as_mapping->mp_ass_subscript((PyObject *)self, plain, value) == 0
              : value ? set_linked(self, plain, value)
                      : delete_linked(self, plain);
    Py_DECREF(plain);
    return ok ? 0 : -1;
}

static bool check_set(cw_dict_object *self, PyObject *key, PyObject *value) {
    PyObject *const pair[] = {plain_key(self, key), value};
    cw_splice splice;
    bool ok = pair[0] && (!cw_is_linked(&self->link) ||
                          (plan_set(self, pair, &splice) &&
                           cw_mirror_check(&self->link, (PyObject *)self, &splice)));
    Py_XDECREF(pair[0]);
    return ok;
}

/* Checks every pair before it sets the first, so that a wrong one changes nothing. */
static int update(cw_dict_object *self, PyObject *arguments, PyObject *keywords) {
    if (!cw_is_linked(&self->link)) {
        return PyDict_Type.tp_init((PyObject *)self, arguments, keywords);
    }
    PyObject *changes = PyObject_Call((PyObject *)&PyDict_Type, arguments, keywords);
    PyObject *key, *value;
    bool ok = changes != NULL;
    for (Py_ssize_t position = 0; ok && PyDict_Next(changes, &position, &key, &value);) {
        ok = check_set(self, key, value);
    }
    for (Py_ssize_t position = 0; ok && PyDict_Next(changes, &position, &key, &value);) {
        ok = assign(self, key, value) == 0;
    }
    Py_XDECREF(changes);
    return ok ? 0 : -1;
}

static PyObject *method_update(cw_dict_object *self, PyObject *arguments, PyObject *keywords) {
    return update(self, arguments, keywords) == 0 ? Py_NewRef(Py_None) : NULL;
}

static PyObject *or_in_place(cw_dict_object *self, PyObject *other) {
    PyObject *arguments = PyTuple_Pack(1, other);
    bool ok = arguments && update(self, arguments, NULL) == 0;
    Py_XDECREF(arguments);
    return ok ? Py_NewRef(self) : NULL;
}

static PyObject *method_setdefault(cw_dict_object *self, PyObject *arguments) {
    PyObject *key, *value = Py_None;
    if (!PyArg_UnpackTuple(arguments, "setdefault", 1, 2, &key, &value)) {
        return NULL;
    }
    int is_there = PyDict_Contains((PyObject *)self, key);
    if (is_there < 0 || (!is_there && assign(self, key, value) < 0)) {
        return NULL;
    }
    return PyObject_GetItem((PyObject *)self, key); /* the stored copy, which is tracked */
}

static PyObject *method_pop(cw_dict_object *self, PyObject *arguments) {
    PyObject *key, *fallback = NULL;
    if (!PyArg_UnpackTuple(arguments, "pop", 1, 2, &key, &fallback)) {
        return NULL;
    }
    PyObject *value = Py_XNewRef(PyDict_GetItemWithError((PyObject *)self, key));
    if (value && assign(self, key, NULL) < 0) {
        Py_CLEAR(value);
    }
    if (value || PyErr_Occurred()) {
        return value;
    }
    if (!fallback) {
        raise_key_error(key);
    }
    return Py_XNewRef(fallback);
}

static PyObject *method_popitem(cw_dict_object *self, PyObject *unused) {
    (void)unused;
    if (!cw_is_linked(&self->link) || PyDict_GET_SIZE(self) == 0) {
        return cw_call_base((PyObject *)self, "popitem", NULL, 0);
    }
    const cw_mirror_node *node = self->link.node;
    if (!node || !node->entries.count) {
        remove_entries(self, 0, 0); /* raises: the entity is gone, or this is a FixedDict */
        return PyErr_Occurred() ? NULL : PyErr_Format(PyExc_KeyError, "popitem(): nothing stored");
    }
    PyObject *key = Py_NewRef(node->entries.items[node->entries.count - 1].key);
    PyObject *pair = Py_BuildValue("ON", key, PyObject_GetItem((PyObject *)self, key));
    if (pair && assign(self, key, NULL) < 0) {
        Py_CLEAR(pair);
    }
    Py_DECREF(key);
    return pair;
}

static PyObject *method_clear(cw_dict_object *self, PyObject *unused) {
    (void)unused;
    if (cw_is_linked(&self->link) && PyDict_GET_SIZE(self)) {
        if (!cw_require_alive(&self->link, (PyObject *)self) ||
            !remove_entries(self, 0, self->link.node->entries.count)) {
            return NULL;
        }
        PyDict_Clear(self->link.node->serials);
    }
    PyDict_Clear((PyObject *)self);
    Py_RETURN_NONE;
}

/* Makes copy, deepcopy and pickle give a plain dict. */
static PyObject *method_reduce(PyObject *self, PyObject *protocol) {
    (void)protocol;
    PyObject *items = PyDict_Items(self);
    PyObject *iterator = items ? PyObject_GetIter(items) : NULL;
    Py_XDECREF(items);
    return Py_BuildValue("O()OON", &PyDict_Type, Py_None, Py_None, iterator);
}

/* A dict's own attributes win, since everything that takes a dict relies on `items` and `keys`. */
static PyObject *get_field(PyObject *self, PyObject *name) {
    if (!_PyType_Lookup(Py_TYPE(self), name)) {
        PyObject *value = PyDict_GetItemWithError(self, name);
        if (value || PyErr_Occurred()) {
            return Py_XNewRef(value);
        }
    }
    return PyObject_GenericGetAttr(self, name);
}

static int set_field(cw_dict_object *self, PyObject *name, PyObject *value) {
    int is_there = PyDict_Contains((PyObject *)self, name);
    if (is_there == 0) {
        PyErr_Format(PyExc_AttributeError, "%s has no field %.40R",
                     is_record(self) ? self->link.node->type->name : "this FixedDict", name);
    }
    return is_there == 1 ? assign(self, name, value) : -1;
}

static int dict_traverse(PyObject *self, visitproc visit, void *arg) {
    Py_VISIT(Py_TYPE(self));
    return PyDict_Type.tp_traverse(self, visit, arg);
}

static void dict_dealloc(cw_dict_object *self) {
    PyTypeObject *type = Py_TYPE(self);
    PyObject_GC_UnTrack(self);
    cw_link_drop(&self->link);
    Py_TRASHCAN_BEGIN(self, dict_dealloc);
    PyDict_Type.tp_dealloc((PyObject *)self);
    Py_DECREF(type);
    Py_TRASHCAN_END;
}

static PyMethodDef methods[] = {
    {"update", CW_PY_FUNCTION(method_update), METH_VARARGS | METH_KEYWORDS, NULL},
    {"setdefault", CW_PY_FUNCTION(method_setdefault), METH_VARARGS, NULL},
    {"pop", CW_PY_FUNCTION(method_pop), METH_VARARGS, NULL},
    {"popitem", CW_PY_FUNCTION(method_popitem), METH_NOARGS, NULL},
    {"clear", CW_PY_FUNCTION(method_clear), METH_NOARGS, NULL},
    {"__reduce_ex__", method_reduce, METH_O, NULL},
    {0},
};

static PyTypeObject *add_dict_type(PyObject *module, const char *name, bool has_fields) {
    PyType_Slot slots[] = {
        {Py_tp_doc, "A dict in an entity's property. Changing it changes the property."},
        {Py_tp_init, update},
        {Py_tp_dealloc, dict_dealloc},
        {Py_tp_traverse, dict_traverse},
        {Py_tp_clear, PyDict_Type.tp_clear},
        {Py_tp_methods, methods},
        {Py_mp_ass_subscript, assign},
        {Py_nb_inplace_or, or_in_place},
        {has_fields ? Py_tp_getattro : 0, get_field}, /* slot 0 ends the list */
        {Py_tp_setattro, set_field},
        {0},
    };
    PyType_Spec spec = {
        .name = name,
        .basicsize = sizeof(cw_dict_object),
        .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_IMMUTABLETYPE,
        .slots = slots,
    };
    return cw_add_type(module, &spec, &PyDict_Type);
}

bool cw_add_dict_types(PyObject *module, cw_core_state *state) {
    return (state->dict_type = add_dict_type(module, "cellwright.TrackedDict", false)) &&
           (state->record_type = add_dict_type(module, "cellwright.FixedDict", true));
}
