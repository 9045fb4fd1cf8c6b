/* A packed base entity is its claim, the sized rest of what C has, and then its script's state. */
#include "server/base_script/internal.h"

#include "common/script/helper.h"
#include "server/base/pack.h"
#include "server/base_script/commons.h"
#include "server/binding/in_place.h"

void cw_base_runtime_join_commons(cw_base_runtime *runtime, cw_commons_access commons) {
    cw_interpreter *previous = cw_interpreter_enter(runtime->interpreter);
    cw_binding_join(&runtime->binding, commons);
    cw_interpreter_leave(previous);
}

cw_keeper *cw_base_runtime_keeper(const cw_base_runtime *runtime) {
    return cw_storage_keeper(runtime->storage);
}

void cw_base_runtime_take_global(cw_base_runtime *runtime, cw_bytes key, const cw_bytes *value) {
    cw_interpreter *previous = cw_interpreter_enter(runtime->interpreter);
    cw_binding_take_global(&runtime->binding, key, value);
    cw_interpreter_leave(previous);
}

void cw_base_runtime_discard(cw_base_runtime *runtime, cw_base_entity *entity) {
    cw_interpreter *previous = cw_interpreter_enter(runtime->interpreter);
    cw_base_entity_discard(entity);
    cw_interpreter_leave(previous);
}

/* ---- Packing ---- */

static PyObject *or_none(PyObject *object) {
    return object ? object : Py_None;
}

static void report(const cw_base_object *self, const char *what) {
    cw_report_exception(self->runtime->interpreter, "%s %u: %s", self->type->name, self->id, what);
}

static void pack_script(const cw_base_object *self, cw_buffer *out) {
    const cw_base_runtime *runtime = self->runtime;
    cw_write_u8(out, self->has_had_cell);
    cw_write_u8(out, self->is_cell_data_loaded);
    PyObject *result =
        cw_call_helper("checkpoints", "pack", "(O(OOO))", self, or_none(self->cell_data),
                       or_none(self->login_name), or_none(self->login_data));
    const char *bytes = NULL;
    Py_ssize_t size = 0;
    const char *warning = NULL;
    if (result && PyArg_ParseTuple(result, "y#z", &bytes, &size, &warning)) {
        cw_write_bytes(out, bytes, (size_t)size);
    } else {
        report(self, "writing its checkpoint");
    }
    if (warning) {
        cw_log_write(runtime->config.base.log, CW_LOG_WARNING, "%s", warning);
    }
    Py_XDECREF(result);
}

static void take_in_place_changes(const cw_base_runtime *runtime, const cw_base_entity *entity) {
    if (entity && ((const cw_base_object *)entity->script)->mirrors) {
        cw_interpreter *previous = cw_interpreter_enter(runtime->interpreter);
        PyObject *object = Py_NewRef(entity->script);
        cw_take_in_place_changes(&cw_base_property_access, object);
        Py_DECREF(object);
        cw_interpreter_leave(previous);
    }
}

bool cw_base_runtime_pack(cw_base_runtime *runtime, uint32_t id, cw_buffer *out) {
    take_in_place_changes(runtime, cw_base_find(runtime->base, id));
    const cw_base_entity *entity = cw_base_find(runtime->base, id);
    if (!entity) {
        return false;
    }
    cw_claim claim = cw_keeper_claim_of(cw_storage_keeper(runtime->storage), entity->replica);
    cw_write_signed(out, claim.id);
    cw_write_signed(out, claim.epoch);
    cw_write_u8(out, claim.was_loaded);
    cw_write_varint(out, entity->replica->type->index);
    cw_buffer core = {0};
    cw_base_entity_pack(entity, &core);
    cw_write_sized(out, cw_buffer_bytes(&core));
    cw_buffer_free(&core);

    cw_interpreter *previous = cw_interpreter_enter(runtime->interpreter);
    PyObject *object = Py_NewRef(entity->script);
    cw_watchdog_arm(runtime->interpreter->watchdog);
    pack_script((cw_base_object *)object, out);
    cw_watchdog_disarm(runtime->interpreter->watchdog);
    Py_DECREF(object);
    cw_interpreter_leave(previous);
    return true;
}

/* ---- Restoring ---- */

typedef struct sections {
    cw_claim claim;
    uint32_t type;
    cw_bytes core;
    cw_reader script;
} sections;

static sections split(cw_bytes packed) {
    cw_reader reader = cw_reader_of(packed);
    sections found = {.claim.id = cw_read_signed(&reader)};
    found.claim.epoch = cw_read_signed(&reader);
    found.claim.was_loaded = cw_read_u8(&reader);
    found.type = cw_read_bounded(&reader, UINT32_MAX);
    found.core = cw_read_sized(&reader);
    found.script = reader;
    return found;
}

/* The row keeps its epoch, with which the cell part goes on writing. */
bool cw_base_runtime_reclaim(cw_base_runtime *runtime, cw_bytes packed, cw_store_message *request) {
    sections found = split(packed);
    if (!found.claim.id || found.script.failed) {
        return false;
    }
    cw_store_send(runtime->config.store, &(cw_store_message){.kind = CW_STORE_ASSIGN,
                                                             .port = CW_STORE_JOURNAL,
                                                             .id = found.claim.id,
                                                             .epoch = found.claim.epoch,
                                                             .type = found.type});
    request->kind = CW_STORE_PEEK;
    request->id = found.claim.id;
    request->type = found.type;
    return true;
}

static bool has_kept_row(const cw_base_runtime *runtime, cw_claim claim,
                         const cw_store_message *row) {
    return row && row->status == CW_STORE_OK && row->epoch == claim.epoch &&
           !cw_keeper_find(cw_storage_keeper(runtime->storage), claim.id);
}

static bool revive(cw_base_runtime *runtime, const cw_journal_entry *entry) {
    sections found = split(entry->bytes);
    if (found.script.failed || found.type >= runtime->schema->type_count ||
        !runtime->classes[found.type].object ||
        (found.claim.id && !has_kept_row(runtime, found.claim, entry->row))) {
        return false;
    }
    PyTypeObject *class = (PyTypeObject *)runtime->classes[found.type].object;
    cw_base_object *self = (cw_base_object *)class->tp_alloc(class, 0);
    if (!self) {
        abort(); /* out of memory, as in cw_alloc */
    }
    cw_reader core = cw_reader_of(found.core);
    self->runtime = runtime;
    self->type = &runtime->schema->types[found.type];
    self->id = entry->id;
    self->entity = cw_base_entity_unpack(runtime->base, entry->id, &core);
    if (!self->entity) {
        Py_DECREF(self);
        return false;
    }
    self->entity->script = self;
    if (core.failed) {
        cw_base_entity_discard(self->entity);
        return false;
    }
    if (found.claim.id) {
        cw_keeper_adopt(cw_storage_keeper(runtime->storage), self->entity->replica, found.claim);
    }
    return true;
}

static PyObject *unless_none(PyObject *object) {
    return object == Py_None ? NULL : Py_NewRef(object);
}

static void unpack_script(cw_base_object *self, cw_reader reader) {
    self->has_had_cell = cw_read_u8(&reader);
    self->is_cell_data_loaded = cw_read_u8(&reader);
    PyObject *result = cw_call_helper("checkpoints", "unpack", "(Oy#)", self, reader.next,
                                      (Py_ssize_t)reader.left);
    PyObject *cell_data, *login_name, *login_data;
    if (result && PyArg_ParseTuple(result, "OOO", &cell_data, &login_name, &login_data)) {
        self->cell_data = unless_none(cell_data);
        self->login_name = unless_none(login_name);
        self->login_data = unless_none(login_data);
    } else {
        report(self, "reading its checkpoint");
    }
    Py_XDECREF(result);
    bool lacks_cell_data = !self->cell_data && self->type->has_part[CW_ROLE_CELL] && self->entity &&
                           self->entity->cell != CW_CELL_PRESENT;
    if (lacks_cell_data && !cw_cell_data_fill(self, NULL)) {
        report(self, "cellData");
    }
}

/* All exist before any is filled, so that they find each other. */
void cw_base_runtime_restore(cw_base_runtime *runtime, cw_journal_entries entries,
                             cw_u32_array *ids) {
    cw_interpreter *previous = cw_interpreter_enter(runtime->interpreter);
    cw_u32_array places = {0};
    for (uint32_t i = 0; i < entries.count; i++) {
        if (revive(runtime, &entries.items[i])) {
            cw_array_push(&places, i);
        }
    }
    for (uint32_t i = 0; i < places.count; i++) {
        const cw_journal_entry *entry = &entries.items[places.items[i]];
        const cw_base_entity *entity = cw_base_find(runtime->base, entry->id);
        if (!entity) {
            continue;
        }
        cw_base_object *self = (cw_base_object *)Py_NewRef(entity->script);
        cw_watchdog_arm(runtime->interpreter->watchdog);
        unpack_script(self, split(entry->bytes).script);
        if (entry->row && self->entity) {
            cw_storage_catch_up(runtime->storage, self->entity->replica, entry->row);
        }
        cw_watchdog_disarm(runtime->interpreter->watchdog);
        Py_DECREF(self);
        cw_array_push(ids, entry->id);
    }
    cw_array_free(&places);
    cw_interpreter_leave(previous);
}

void cw_base_runtime_greet(cw_base_runtime *runtime, const cw_u32_array *restored) {
    cw_interpreter *previous = cw_interpreter_enter(runtime->interpreter);
    for (uint32_t i = 0; i < restored->count; i++) {
        const cw_base_entity *entity = cw_base_find(runtime->base, restored->items[i]);
        if (entity) {
            PyObject *object = Py_NewRef(entity->script);
            const cw_base_class *class = &runtime->classes[entity->replica->type->index];
            Py_XDECREF(cw_call_base_entity(object, &class->on_restore, "onRestore", NULL, 0));
            Py_DECREF(object);
        }
    }
    cw_interpreter_leave(previous);
}
