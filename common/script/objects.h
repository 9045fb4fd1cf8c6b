/* The layout of `_cellwright_core`'s objects, for this folder alone. */
#pragma once

#include "common/script/core.h"

/* How a list, dict or vector is tied into a mirror. A zeroed link is an ordinary value's. */
typedef struct cw_link {
    struct cw_mirror_node *node;
    bool is_destroyed; /* it was part of an entity that is gone */
} cw_link;

static inline bool cw_is_linked(const cw_link *link) {
    return link->node || link->is_destroyed;
}

/* For a deallocator: tells the mirror that the object is gone. */
void cw_link_drop(cw_link *link);

typedef struct cw_vector_object {
    PyObject_HEAD
    double components[4];
    unsigned size;
    PyObject *owner, *name; /* see cw_vector_bind */
    cw_link link;
} cw_vector_object;

typedef struct cw_list_object {
    PyListObject list;
    cw_link link;
} cw_list_object;

/* A dict inside a PYTHON value, or a FIXED_DICT. */
typedef struct cw_dict_object {
    PyDictObject dict;
    cw_link link;
} cw_dict_object;

/* The object as a vector of any size or subclass, or NULL. */
cw_vector_object *cw_as_vector(PyObject *object);
/* Reads a vector or a sequence of `size` numbers. Returns 1, 0 if the object is no such thing, or
 * -1 with an exception set. */
int cw_read_components(PyObject *object, unsigned size, double *out);
/* Stores new components of a linked vector, and rounds them as they were stored. */
bool cw_mirror_store_vector(cw_vector_object *vector, double *components);

/* Each makes its types, and keeps them in the state. */
bool cw_add_vector_types(PyObject *module, cw_core_state *state);
bool cw_add_list_type(PyObject *module, cw_core_state *state);
bool cw_add_dict_types(PyObject *module, cw_core_state *state);
/* heapq's C functions write straight into a list's memory; this makes them respect tracking. */
bool cw_guard_heapq(PyObject *module);

/* Makes a type from its spec, and adds it to the module. */
PyTypeObject *cw_add_type(PyObject *module, PyType_Spec *spec, PyTypeObject *base);
/* Calls the base type's method on an object that overrides it. */
PyObject *cw_call_base(PyObject *self, const char *name, PyObject *const *arguments,
                       Py_ssize_t count);
