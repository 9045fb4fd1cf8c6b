/* The cell's side of what it shares with the base: cell parts, calls by mailbox, and notes. */
#include "server/script/troupe.h"

#include "common/script/helper.h"
#include "common/script/watchdog.h"
#include "server/cell/ties.h"

/* ---- How the shared bindings reach the cell ---- */

static PyObject *find(void *context, uint32_t id) {
    const cw_entity *entity = cw_runtime_find(context, id);
    return entity ? entity->script : NULL;
}

static PyObject *next(void *context, uint32_t *slot, uint32_t *id) {
    for (const cw_entity *entity; (entity = cw_runtime_next(context, slot));) {
        if (entity->script) {
            *id = entity->id;
            return entity->script;
        }
    }
    return NULL;
}

static uint32_t count(void *context) {
    const cw_runtime *runtime = context;
    if (!cw_is_test_acting(runtime->troupe)) {
        cw_cell_stats stats = cw_cell_get_stats(runtime->cell);
        return stats.entities + stats.ghosts;
    }
    uint32_t found = 0;
    for (uint32_t cursor = 0; cw_runtime_next(runtime, &cursor);) {
        found++;
    }
    return found;
}

static bool identify(void *context, PyObject *object, cw_mailbox *mailbox) {
    if (!PyObject_TypeCheck(object, ((cw_runtime *)context)->module->entity_type)) {
        return false;
    }
    const cw_entity_object *self = (cw_entity_object *)object;
    *mailbox = (cw_mailbox){self->id, self->type->index, CW_ROLE_CELL};
    return true;
}

static cw_mailbox find_player(void *context, const char *name) {
    return cw_cell_find_player(((cw_runtime *)context)->cell, name);
}

/* A test's calls keep their order with all else that it does to a player. */
static const cw_runtime *holder_of_client(const cw_runtime *runtime, uint32_t id) {
    const cw_entity_object *object =
        cw_is_test_acting(runtime->troupe) ? cw_troupe_object(runtime->troupe, id) : NULL;
    cw_runtime *owner = NULL;
    return object && cw_troupe_locate(object, &owner) ? owner : runtime;
}

static void take(void *context, const cw_mail *mail) {
    const cw_runtime *runtime = holder_of_client(context, mail->id);
    const cw_commons_access *commons = &runtime->binding.commons;
    if (commons->tell_clients) {
        commons->tell_clients(commons->context, mail);
    } else {
        cw_cell_take(runtime->cell, mail);
    }
}

static void list_member(void *context, cw_bytes name, cw_mailbox player) {
    (void)name;
    cw_mailbox_array *members = context;
    cw_array_push(members, player);
}

static void list_channel(void *context, const char *name, cw_mailbox_array *members) {
    const cw_runtime *runtime = context;
    const cw_commons_access *commons = &runtime->binding.commons;
    cw_cell_list_channel(runtime->cell, name, members);
    if (commons->visit_channel) {
        commons->visit_channel(commons->context, name, true, list_member, members);
    }
}

static PyObject *find_afar(void *context, cw_mailbox mailbox) {
    cw_runtime *runtime = context;
    if (!runtime->troupe || cw_troupe_has_ended(runtime->troupe, mailbox.id)) {
        Py_RETURN_NONE;
    }
    return (PyObject *)cw_troupe_need_object(runtime, mailbox.id,
                                             &runtime->schema->types[mailbox.type]);
}

static const cw_role_access role_access = {
    .role = CW_ROLE_CELL,
    .find = find,
    .next = next,
    .count = count,
    .identify = identify,
    .find_player = find_player,
    .take = take,
    .list_channel = list_channel,
    .find_afar = find_afar,
};

void cw_prepare_binding(cw_runtime *runtime, PyObject *module) {
    const cw_cell_config *config = &runtime->config.cell;
    runtime->binding = (cw_binding){
        .access = &role_access,
        .context = runtime,
        .interpreter = runtime->interpreter,
        .schema = runtime->schema,
        .player_type = cw_find_type(runtime->schema, config->settings->player),
        .post = config->post,
        .call_timeout = config->settings->script.call_timeout,
        .is_clustered = config->is_clustered,
    };
    cw_binding_prepare(&runtime->binding, module);
    runtime->converter = runtime->binding.converter;
}

/* ---- The cell's hooks ---- */

static void run_call(void *context, cw_entity *entity, const cw_mail *call) {
    cw_runtime *runtime = context;
    const cw_class *class = &runtime->classes[entity->replica->type->index];
    cw_turn turn = cw_turn_begin(runtime, entity->script);
    cw_binding_run_call(&runtime->binding, &class->methods[call->member], call);
    cw_turn_end(runtime, turn);
}

static void take_note(void *context, const cw_mail *note) {
    cw_binding_take_note(&((cw_runtime *)context)->binding, note);
}

/* As a script would, so that a level is loaded, and forgotten again. */
static PyObject *call_module(const cw_runtime *runtime, const char *name, PyObject *argument) {
    PyObject *module = PyType_GetModule(runtime->module->entity_type);
    cw_watchdog_arm(runtime->interpreter->watchdog);
    PyObject *result = PyObject_CallMethod(module, name, "(N)", argument);
    cw_watchdog_disarm(runtime->interpreter->watchdog);
    return result;
}

static uint32_t create_space(void *context, const char *level, cw_error *error) {
    PyObject *id = call_module(context, "createSpace", Py_BuildValue("z", level));
    uint32_t space = id ? (uint32_t)PyLong_AsUnsignedLong(id) : cw_fail_with_exception(error);
    Py_XDECREF(id);
    return space;
}

static void destroy_space(void *context, uint32_t space) {
    PyObject *result = call_module(context, "destroySpace", PyLong_FromUnsignedLong(space));
    if (!result) {
        cw_report_exception(((cw_runtime *)context)->interpreter, "ending space %u", space);
    }
    Py_XDECREF(result);
}

static PyObject *attributes_of(const cw_runtime *runtime, const cw_entity_type *type,
                               const cw_cell_state *state) {
    PyObject *attributes = PyDict_New();
    for (uint32_t i = 0; attributes && i < state->values.count; i++) {
        const cw_indexed_value *given = &state->values.items[i];
        const cw_property *property = &type->properties[given->index];
        PyObject *value = cw_value_to_python(&runtime->converter, property->type, &given->value);
        if (!value || PyDict_SetItemString(attributes, property->name, value) < 0) {
            Py_CLEAR(attributes);
        }
        Py_XDECREF(value);
    }
    return attributes;
}

static bool make_part(void *context, cw_entity *entity, const cw_cell_state *state,
                      cw_error *error) {
    cw_runtime *runtime = context;
    cw_handle handle = cw_handle_of(entity);
    cw_watchdog_arm(runtime->interpreter->watchdog);
    cw_place_player(runtime, handle);
    PyObject *attributes = attributes_of(runtime, entity->replica->type, state);
    PyObject *object = attributes && cw_cell_resolve(runtime->cell, handle)
                           ? cw_entity_object_create(runtime, entity, attributes)
                           : NULL;
    if (object && cw_cell_resolve(runtime->cell, handle)) {
        cw_stored_borrow(runtime, entity, state);
    }
    bool is_made = object || (PyErr_Occurred() && cw_fail_with_exception(error));
    Py_XDECREF(object);
    Py_XDECREF(attributes);
    cw_watchdog_disarm(runtime->interpreter->watchdog);
    return is_made;
}

static void start_part(void *context, cw_entity *entity) {
    cw_runtime *runtime = context;
    cw_handle handle = cw_handle_of(entity);
    bool is_player = entity->is_player;
    PyObject *object = Py_NewRef(entity->script);
    cw_entity_object_start(runtime, object);
    if (is_player) {
        cw_embody_player(runtime, object);
    }
    Py_DECREF(object);
    cw_place_player(runtime, handle);
}

/* What a client sees is not kept from one client to the next, but its class's default is. */
static void seat_part(void *context, cw_entity *entity) {
    const cw_runtime *runtime = context;
    const cw_class *class = &runtime->classes[entity->replica->type->index];
    PyObject *layers = PyDict_GetItemString(class->defaults, "visibleLayers");
    if (runtime->troupe) {
        Py_XDECREF(cw_call_borders(runtime, "forget_sight", "(O)", entity->script));
        PyErr_Clear();
    }
    if (layers && PyObject_SetAttrString(entity->script, "visibleLayers", layers) < 0) {
        cw_report_exception(runtime->interpreter, "setting visibleLayers");
    }
}

void cw_add_part_hooks(cw_cell_hooks *hooks) {
    hooks->run_call = run_call;
    hooks->take_note = take_note;
    hooks->create_space = create_space;
    hooks->destroy_space = destroy_space;
    hooks->make_part = make_part;
    hooks->start_part = start_part;
    hooks->seat_part = seat_part;
}
