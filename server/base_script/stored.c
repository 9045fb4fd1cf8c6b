/* The base's side of server/persist_script. It stores `cellData` as the cell would its part. */
#include "server/base_script/internal.h"

#include "server/store/part.h"

/* The cell's number for its default space. */
#define DEFAULT_SPACE 1

static cw_replica *resolve(void *context, PyObject *object) {
    const cw_base_runtime *runtime = context;
    if (!PyObject_TypeCheck(object, runtime->module->entity_type)) {
        PyErr_Format(PyExc_TypeError, "this must be an entity, not %s", Py_TYPE(object)->tp_name);
        return NULL;
    }
    const cw_base_entity *entity = cw_base_resolve(object);
    return entity ? entity->replica : NULL;
}

static PyObject *object_of(void *runtime, const cw_replica *replica) {
    (void)runtime;
    return ((const cw_base_entity *)replica->owner)->script;
}

static PyObject *create(void *runtime, const cw_entity_type *type) {
    return cw_base_object_create(runtime, type, NULL);
}

static void start(void *runtime, PyObject *object) {
    (void)runtime;
    cw_base_object_start(object);
}

static void discard(void *runtime, PyObject *object) {
    (void)runtime;
    cw_base_entity_discard(((cw_base_object *)object)->entity);
}

static void destroy(void *runtime, PyObject *object) {
    (void)runtime;
    cw_base_entity_destroy(((cw_base_object *)object)->entity);
}

static bool has_cell(void *runtime, const cw_replica *replica) {
    (void)runtime;
    return ((const cw_base_entity *)replica->owner)->cell != CW_CELL_ABSENT;
}

static void write_cell_state(const cw_base_object *self, const cw_cell_state *state,
                             cw_buffer *out) {
    const cw_entity_type *type = self->type;
    cw_value *views = cw_alloc(type->property_count, sizeof *views);
    for (uint32_t i = 0; i < type->property_count; i++) {
        views[i] = type->properties[i].default_value;
    }
    for (uint32_t i = 0; i < state->values.count; i++) {
        views[state->values.items[i].index] = state->values.items[i].value;
    }
    cw_buffer encoded_place = {0};
    if (state->has_position) {
        cw_place place = {.instance = state->space == DEFAULT_SPACE ? 0 : state->space,
                          .position = state->position,
                          .direction = state->direction,
                          .is_planned = !self->has_had_cell};
        cw_place_write(&place, self->runtime->config.era, &encoded_place);
    }
    cw_keeper_write_part(cw_storage_keeper(self->runtime->storage), type, CW_ROLE_CELL,
                         cw_buffer_bytes(&encoded_place), views, out);
    cw_buffer_free(&encoded_place);
    free(views);
}

static bool write_cell_part(void *context, const cw_replica *replica, cw_buffer *out) {
    const cw_base_runtime *runtime = context;
    cw_base_object *self = (cw_base_object *)object_of(context, replica);
    if (!self->cell_data || has_cell(context, replica)) {
        return true;
    }
    /* Or an heir would store an older cellData over this one. */
    cw_base_entity_note_stored(replica->owner);
    Py_INCREF(self);
    cw_cell_state state = {0};
    bool is_read = cw_cell_data_read(self, &state);
    if (is_read) {
        write_cell_state(self, &state, out);
    } else {
        cw_report_exception(runtime->interpreter, "%s %u: storing cellData", self->type->name,
                            self->id);
    }
    cw_cell_state_free(&state);
    Py_DECREF(self);
    return is_read;
}

/* Returns whether the cell part has ever existed. */
static bool take_place(const cw_base_runtime *runtime, cw_bytes encoded, cw_cell_state *state) {
    cw_place place;
    cw_place_status status = cw_place_read(encoded, runtime->config.era, &place);
    /* Other engines' scripts make their spaces anew in each run, and choose among them. */
    if (status == CW_PLACE_KNOWN || (status == CW_PLACE_GONE && !cw_is_own_dialect(runtime))) {
        state->has_position = state->has_direction = true;
        state->position = place.position;
        state->direction = place.direction;
    }
    if (status == CW_PLACE_KNOWN) {
        state->space = place.instance ? place.instance : DEFAULT_SPACE;
    }
    return status != CW_PLACE_NONE && !place.is_planned;
}

static bool read_cell_part(void *context, PyObject *object, cw_bytes part) {
    const cw_base_runtime *runtime = context;
    cw_base_object *self = (cw_base_object *)object;
    const cw_entity_type *type = self->type;
    cw_value values = cw_value_of_items(CW_VALUE_LIST, type->property_count);
    cw_cell_state state = {0};
    cw_bytes place = {0};
    bool is_ok = cw_keeper_read_part(cw_storage_keeper(runtime->storage), type, CW_ROLE_CELL, part,
                                     &place, values.items);
    if (!is_ok) {
        PyErr_SetString(PyExc_ValueError, "what is stored is damaged");
    } else if (type->has_part[CW_ROLE_CELL]) {
        for (uint32_t i = 0; i < type->property_count; i++) {
            if (cw_part_holds(CW_ROLE_CELL, &type->properties[i])) {
                cw_array_push(&state.values, (cw_indexed_value){i, values.items[i]});
                values.items[i] = (cw_value){0};
            }
        }
        bool has_existed = take_place(runtime, place, &state);
        is_ok = cw_cell_data_fill(self, &state);
        self->has_had_cell = has_existed;
        self->is_cell_data_loaded = true;
    }
    cw_cell_state_free(&state);
    cw_value_free(&values);
    return is_ok;
}

static bool restore(void *runtime, PyObject *object, uint32_t property, cw_value *value) {
    (void)runtime;
    return cw_store_value(&cw_base_property_access, object, property, value);
}

static bool take_in(void *runtime, PyObject *object) {
    (void)runtime;
    const cw_base_object *self = (cw_base_object *)object;
    return cw_take_in_place_changes(&cw_base_property_access, object) ||
           (self->cell_data && cw_is_held_elsewhere(self->cell_data));
}

void cw_base_lend_row(const cw_base_object *self, cw_cell_state *state) {
    cw_claim claim =
        cw_keeper_lend(cw_storage_keeper(self->runtime->storage), self->entity->replica);
    state->database_id = claim.id;
    state->epoch = claim.epoch;
    state->was_loaded = self->has_had_cell;
}

bool cw_base_stored_create(cw_base_runtime *runtime, cw_problems *problems) {
    const cw_base_config *base = &runtime->config.base;
    cw_storage_config config = {
        .keeper = {.store = runtime->config.store,
                   .role = CW_ROLE_BASE,
                   .tick_rate = base->settings->tick_rate,
                   .context = runtime,
                   .write_cell_part = write_cell_part},
        .hooks = {resolve, object_of, create, start, discard, destroy, has_cell, read_cell_part,
                  restore, take_in},
        .converter = &runtime->binding.converter,
        .schema = runtime->schema,
        .settings = base->settings,
        .log = base->log,
        .main = &runtime->scripts.main,
        .world_has_base = true,
    };
    runtime->storage = cw_storage_create(&config, problems);
    return runtime->storage != NULL;
}
