/* The cell's side of server/persist_script. */
#include "server/script/internal.h"

#include "server/binding/in_place.h"
#include "server/store/part.h"

static cw_replica *resolve(void *runtime, PyObject *object) {
    cw_self self;
    return cw_resolve_argument(runtime, object, "this", &self) ? self.entity->replica : NULL;
}

static PyObject *object_of(void *runtime, const cw_replica *replica) {
    (void)runtime;
    return ((const cw_entity *)replica->owner)->script;
}

/* It is at the start, unless its stored place turns out to exist. */
static PyObject *create(void *context, const cw_entity_type *type) {
    cw_runtime *runtime = context;
    const cw_motion *start = cw_cell_start(runtime->cell);
    cw_spawn_request request = {.type = type,
                                .position = start->position,
                                .direction = start->direction,
                                .space = CW_DEFAULT_SPACE};
    return cw_create_entity(runtime, &request, NULL);
}

static void start(void *runtime, PyObject *object) {
    cw_entity_object_start(runtime, object);
}

static void discard(void *context, PyObject *object) {
    (void)context;
    cw_self self;
    if (cw_resolve(object, &self)) {
        cw_entity_discard(self.cell, self.entity);
    }
}

static void destroy(void *context, PyObject *object) {
    (void)context;
    cw_self self;
    if (cw_resolve(object, &self)) {
        cw_entity_destroy(self.cell, self.entity);
    }
}

static bool has_base(void *context, const cw_replica *replica) {
    (void)context;
    return ((const cw_entity *)replica->owner)->has_base;
}

static void write_state(void *context, const cw_replica *replica, cw_buffer *out) {
    const cw_runtime *runtime = context;
    cw_place place = {.instance = replica->space == CW_DEFAULT_SPACE ? 0 : replica->space,
                      .position = replica->pose->position,
                      .direction = replica->pose->direction};
    cw_place_write(&place, runtime->config.era, out);
}

static bool read_cell_part(void *context, PyObject *object, cw_bytes part) {
    const cw_runtime *runtime = context;
    cw_reader reader = cw_reader_of(part);
    cw_self self;
    cw_place place;
    if (!cw_resolve(object, &self)) {
        return false;
    }
    if (cw_place_read(cw_read_sized(&reader), runtime->config.era, &place) == CW_PLACE_KNOWN) {
        uint32_t space = place.instance ? place.instance : CW_DEFAULT_SPACE;
        if (cw_cell_has_space(self.cell, space)) {
            cw_entity_teleport(self.cell, self.entity, space, place.position, place.direction);
        }
    }
    return true;
}

static bool restore(void *runtime, PyObject *object, uint32_t property, cw_value *value) {
    (void)runtime;
    return cw_store_value(&cw_cell_property_access, object, property, value);
}

static bool take_in(void *runtime, PyObject *object) {
    (void)runtime;
    return cw_take_in_place_changes(&cw_cell_property_access, object);
}

void cw_stored_borrow(cw_runtime *runtime, cw_entity *entity, const cw_cell_state *state) {
    cw_keeper *keeper = cw_storage_keeper(runtime->storage);
    if (state->database_id) {
        cw_keeper_adopt(keeper, entity->replica,
                        (cw_claim){state->database_id, state->epoch, true, state->was_loaded});
        cw_keeper_write(keeper, entity->replica, 0, CW_AUTO_LOAD_UNCHANGED, (cw_bytes){0});
    }
}

bool cw_stored_create(cw_runtime *runtime, cw_problems *problems) {
    const cw_cell_config *cell = &runtime->config.cell;
    cw_storage_config config = {
        .keeper = {.store = runtime->config.store,
                   .role = CW_ROLE_CELL,
                   .tick_rate = cell->settings->tick_rate,
                   .context = runtime,
                   .write_state = write_state},
        .hooks = {resolve, object_of, create, start, discard, destroy, has_base, read_cell_part,
                  restore, take_in},
        .converter = &runtime->converter,
        .schema = runtime->schema,
        .settings = cell->settings,
        .log = cell->log,
        .main = &runtime->scripts.main,
        .world_has_base = cell->post != NULL,
    };
    runtime->storage = cw_storage_create(&config, problems);
    return runtime->storage != NULL;
}
