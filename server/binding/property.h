/* A declared property: a descriptor that checks the type, writes to C storage and stamps it. */
#pragma once

#include "server/binding/binding.h"

#include "common/script/mirror.h"
#include "server/witness/replica.h"

/* Where a live entity's properties are. */
typedef struct cw_holder {
    cw_replica *replica;
    const cw_converter *converter;
    cw_mirror ***mirrors; /* its object's: by property index, and NULL until one is needed */
} cw_holder;

typedef struct cw_property_access {
    /* Raises DestroyedError. */
    bool (*resolve)(PyObject *entity, cw_holder *holder);
    bool (*set)(cw_replica *replica, uint32_t property, cw_value *value, cw_error *error);
    bool (*edit)(cw_replica *replica, uint32_t property, cw_edit *edit, cw_error *error);
    cw_edit_callback *on_edit; /* calls cw_property_edit with this access */
    /* Before a change, which it refuses by raising. May be NULL. */
    bool (*allows_change)(PyObject *entity);
    /* A script is given a stored entity's object that reports no changes. It runs no script. */
    void (*on_lending)(PyObject *entity);
} cw_property_access;

PyTypeObject *cw_make_property_type(PyObject *module);
/* `entity_class` is the role's Entity, which must outlive the descriptor. */
PyObject *cw_property_new(const cw_binding_state *state, const cw_property_access *access,
                          PyTypeObject *entity_class, const cw_entity_type *type,
                          const cw_property *property);
bool cw_property_edit(const cw_property_access *access, PyObject *entity, uint32_t index,
                      cw_edit *edit);
/* Swaps in a checked value, as an assignment would. The caller frees what is left in `value`. */
bool cw_store_value(const cw_property_access *access, PyObject *entity, uint32_t index,
                    cw_value *value);
/* For an entity that is destroyed. Leaves NULL behind. */
void cw_release_mirrors(cw_mirror ***mirrors, const cw_entity_type *type);
