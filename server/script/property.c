/* How declared properties reach a cell entity's storage. */
#include "server/script/troupe.h"

static bool resolve_in_cluster(cw_entity_object *object, cw_holder *holder) {
    cw_self self;
    if (!cw_resolve((PyObject *)object, &self)) {
        return false;
    }
    *holder = (cw_holder){self.entity->replica, &object->troupe->converter, &object->mirrors};
    return true;
}

static bool resolve_holder(PyObject *object, cw_holder *holder) {
    cw_entity_object *self = (cw_entity_object *)object;
    if (self->troupe) {
        return resolve_in_cluster(self, holder);
    }
    cw_entity *entity = self->runtime ? cw_cell_resolve(self->runtime->cell, self->handle) : NULL;
    if (!entity) {
        cw_resolve(object, &(cw_self){0}); /* which raises */
        return false;
    }
    *holder = (cw_holder){entity->replica, &self->runtime->converter, &self->mirrors};
    return true;
}

static bool store_edit(PyObject *object, uint32_t index, cw_edit *edit);

const cw_property_access cw_cell_property_access = {resolve_holder, cw_replica_set, cw_replica_edit,
                                                    store_edit};

static bool store_edit(PyObject *object, uint32_t index, cw_edit *edit) {
    return cw_property_edit(&cw_cell_property_access, object, index, edit);
}

PyObject *cw_property_descriptor(const cw_runtime *runtime, const cw_entity_type *type,
                                 const cw_property *property) {
    return cw_property_new(&runtime->module->shared, &cw_cell_property_access,
                           runtime->module->entity_type, type, property);
}
