/* How declared properties reach a cell entity's storage. */
#include "server/script/borders.h"

/* A ghost's values change under its mirrors, so these last for one version and one tick. */
typedef struct cw_ghost_mirrors {
    const cw_entity_type *type;
    uint32_t version;
    cw_mirror **mirrors;
} cw_ghost_mirrors;

static cw_mirror ***mirrors_of_ghost(cw_runtime *runtime, const cw_entity *ghost) {
    uint32_t place = cw_id_map_get(&runtime->place_of_mirrors, ghost->id);
    if (place == CW_NOT_FOUND ||
        runtime->ghost_mirrors.items[place]->version != ghost->replica->version) {
        cw_ghost_mirrors *fresh = cw_alloc(1, sizeof *fresh);
        *fresh = (cw_ghost_mirrors){ghost->replica->type, ghost->replica->version, NULL};
        cw_id_map_set(&runtime->place_of_mirrors, ghost->id, place = runtime->ghost_mirrors.count);
        cw_array_push(&runtime->ghost_mirrors, fresh);
    }
    return &runtime->ghost_mirrors.items[place]->mirrors;
}

void cw_drop_ghost_mirrors(cw_runtime *runtime) {
    while (runtime->ghost_mirrors.count) {
        cw_id_map_free(&runtime->place_of_mirrors);
        cw_ghost_mirrors *each = cw_array_pop(&runtime->ghost_mirrors);
        for (uint32_t i = 0; each->mirrors && i < each->type->property_count; i++) {
            cw_mirror_detach(each->mirrors[i]);
        }
        free((void *)each->mirrors);
        free(each);
    }
}

static bool allows_change(PyObject *object) {
    return !((cw_entity_object *)object)->troupe || cw_resolve_real(object, &(cw_self){0});
}

static bool resolve_in_cluster(cw_entity_object *object, cw_holder *holder) {
    cw_self self;
    if (!cw_resolve((PyObject *)object, &self)) {
        return false;
    }
    cw_mirror ***mirrors =
        self.entity->is_ghost ? mirrors_of_ghost(self.runtime, self.entity) : &object->mirrors;
    *holder = (cw_holder){self.entity->replica, &object->troupe->converter, mirrors};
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

static void watch(PyObject *object) {
    cw_self self;
    if (cw_resolve(object, &self)) {
        cw_storage_watch(self.runtime->storage, object);
    }
}

const cw_property_access cw_cell_property_access = {resolve_holder, cw_replica_set, cw_replica_edit,
                                                    store_edit,     allows_change,  watch};

static bool store_edit(PyObject *object, uint32_t index, cw_edit *edit) {
    return cw_property_edit(&cw_cell_property_access, object, index, edit);
}

PyObject *cw_property_descriptor(const cw_runtime *runtime, const cw_entity_type *type,
                                 const cw_property *property) {
    return cw_property_new(&runtime->module->shared, &cw_cell_property_access,
                           runtime->module->entity_type, type, property);
}
