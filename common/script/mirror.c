/* Building and taking apart a mirror. */
#include "common/script/mirror_node.h"

void cw_link_drop(cw_link *link) {
    if (link->node) {
        link->node->link = NULL;
        link->node = NULL;
    }
}

void cw_mirror_node_free(cw_mirror_node *node) {
    if (!node) {
        return;
    }
    if (node->link) {
        *node->link = (cw_link){.is_destroyed = node->mirror->is_destroyed};
    }
    for (uint32_t i = 0; i < node->children.count; i++) {
        cw_mirror_node_free(node->children.items[i]);
    }
    for (uint32_t i = 0; i < node->entries.count; i++) {
        Py_DECREF(node->entries.items[i].key);
    }
    Py_XDECREF(node->serials);
    cw_array_free(&node->entries);
    cw_array_free(&node->children);
    free(node);
}

bool cw_mirror_add_key(cw_mirror_node *node, PyObject *key) {
    uint32_t count = node->entries.count;
    uint64_t serial = count ? node->entries.items[count - 1].serial + 1 : 0;
    cw_array_push(&node->entries, (cw_mirror_entry){serial, Py_NewRef(key)});
    PyObject *number = PyLong_FromUnsignedLongLong(serial);
    bool ok = number && PyDict_SetItem(node->serials, key, number) == 0;
    Py_XDECREF(number);
    return ok;
}

static PyObject *build_child(cw_mirror_node *node, const cw_value *value, uint32_t index) {
    cw_mirror_node *child;
    PyObject *item = cw_mirror_build(node->mirror, cw_item_type(node->type, index),
                                     &value->items[index], &child);
    if (child) {
        child->parent = node;
        child->index_hint = index;
    }
    cw_array_push(&node->children, child);
    return item;
}

static PyObject *build_list(cw_mirror_node *node, const cw_value *value, PyTypeObject *type) {
    PyObject *list = PyObject_CallNoArgs((PyObject *)type);
    for (uint32_t i = 0; list && i < value->count; i++) {
        PyObject *item = build_child(node, value, i);
        if (!item || PyList_Append(list, item) < 0) {
            Py_CLEAR(list);
        }
        Py_XDECREF(item);
    }
    return list;
}

static PyObject *build_key(cw_mirror_node *node, const cw_value *value, uint32_t index) {
    PyObject *key = build_child(node, value, index);
    if (key && !cw_mirror_add_key(node, key)) {
        Py_CLEAR(key);
    }
    return key;
}

static PyObject *build_dict(cw_mirror_node *node, const cw_value *value, PyTypeObject *type) {
    bool is_record = value->kind == CW_VALUE_RECORD;
    if (!is_record && !(node->serials = PyDict_New())) {
        return NULL;
    }
    PyObject *dict = PyObject_CallNoArgs((PyObject *)type);
    for (uint32_t i = 0; dict && i < value->count; i++) {
        PyObject *key = is_record ? PyUnicode_InternFromString(node->type->fields[i].name)
                                  : build_key(node, value, i++);
        PyObject *item = key ? build_child(node, value, i) : NULL;
        if (!item || PyDict_SetItem(dict, key, item) < 0) {
            Py_CLEAR(dict);
        }
        Py_XDECREF(item);
        Py_XDECREF(key);
    }
    return dict;
}

static PyObject *build_object(cw_mirror_node *node, const cw_value *value) {
    const cw_converter *converter = node->mirror->converter;
    const cw_core_state *core = converter->interpreter->core;
    PyObject *object;
    switch (value->kind) {
    case CW_VALUE_VECTOR:
        object = cw_private_value_to_python(converter, node->type, value);
        node->link = object ? &((cw_vector_object *)object)->link : NULL;
        return object;
    case CW_VALUE_TUPLE:
        object = build_list(node, value, &PyList_Type);
        if (object) {
            Py_SETREF(object, PyList_AsTuple(object));
        }
        return object;
    case CW_VALUE_LIST:
        object = build_list(node, value, core->list_type);
        node->link = object ? &((cw_list_object *)object)->link : NULL;
        return object;
    default:
        object = build_dict(node, value,
                            value->kind == CW_VALUE_RECORD ? core->record_type : core->dict_type);
        node->link = object ? &((cw_dict_object *)object)->link : NULL;
        return object;
    }
}

PyObject *cw_mirror_build(cw_mirror *mirror, const cw_type *type, const cw_value *value,
                          cw_mirror_node **node) {
    *node = NULL;
    bool is_user_object = cw_uses_converter(mirror->converter, type);
    mirror->has_user_objects |= is_user_object;
    if (is_user_object || !(cw_value_has_items(value) || value->kind == CW_VALUE_VECTOR)) {
        return cw_private_value_to_python(mirror->converter, type, value);
    }
    cw_mirror_node *built = cw_alloc(1, sizeof *built);
    *built = (cw_mirror_node){.mirror = mirror, .type = type, .kind = value->kind};
    PyObject *object = build_object(built, value);
    if (!object) {
        cw_mirror_node_free(built);
        return NULL;
    }
    if (built->link) {
        built->link->node = built;
    }
    *node = built;
    return object;
}

cw_mirror *cw_mirror_create(const cw_converter *converter, const cw_type *type,
                            const cw_value *value, cw_mirror_owner owner) {
    assert(cw_needs_mirror(value));
    cw_mirror *mirror = cw_alloc(1, sizeof *mirror);
    *mirror = (cw_mirror){.converter = converter, .owner = owner, .users = 1};
    Py_INCREF(owner.object);
    cw_value copy = cw_value_copy(value); /* as in cw_value_to_python */
    mirror->object = cw_mirror_build(mirror, type, &copy, &mirror->root);
    cw_value_free(&copy);
    if (!mirror->object) {
        cw_mirror_detach(mirror);
        return NULL;
    }
    return mirror;
}

PyObject *cw_mirror_object(const cw_mirror *mirror) {
    return Py_NewRef(mirror->object);
}

bool cw_mirror_has_user_objects(const cw_mirror *mirror) {
    return mirror->has_user_objects;
}

bool cw_mirror_is_live(const cw_mirror *mirror, PyObject *object) {
    /* Assigning is how a script stores what it changed in a converter's object. */
    return object == mirror->object && !mirror->has_user_objects;
}

void cw_mirror_release(cw_mirror *mirror) {
    if (--mirror->users == 0) {
        free(mirror);
    }
}

void cw_mirror_detach(cw_mirror *mirror) {
    if (!mirror) {
        return;
    }
    PyObject *object = mirror->object, *owner = mirror->owner.object;
    cw_mirror_node_free(mirror->root);
    mirror->version++;
    cw_mirror_release(mirror);
    Py_XDECREF(object);
    Py_DECREF(owner);
}

void cw_mirror_detach_destroyed(cw_mirror *mirror) {
    if (mirror) {
        mirror->is_destroyed = true;
        cw_mirror_detach(mirror);
    }
}
