/* What the physics bindings share. */
#pragma once

#include "server/script/internal.h"

#include "server/cell/bodies.h"

/* entity_physics.c */
PyTypeObject *cw_make_physics_type(PyObject *module);
PyObject *cw_get_physics(PyObject *object, void *closure);

/* queries.c */
/* Adds the types, functions and constants of physics to the module, and to its `__all__`. */
bool cw_add_physics(PyObject *module, cw_module_state *state);
/* None for NULL. */
PyObject *cw_contact_to_python(const cw_runtime *runtime, const cw_contact *contact);
/* Reads an int from 0 to `most`, or raises. */
bool cw_whole_from_python(PyObject *object, const char *what, int32_t most, int32_t *out);

static inline PyObject *cw_entity_or_none(const cw_entity *entity) {
    return Py_NewRef(entity && entity->script ? entity->script : Py_None);
}
