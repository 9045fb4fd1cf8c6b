/* Scripts' messages to entities on other cells, and the answers. Each is one value, which
 * cellwright/borders makes and reads. */
#include "server/script/borders.h"

#include "common/script/watchdog.h"
#include "server/cluster/frontier.h"
#include "server/script/luggage.h"

enum {
    MOST_LETTER_BYTES = 1 << 20,
    /* Of the entities that a message mentions, those that get a ghost where it goes. */
    MOST_INTRODUCED = 64,
};

/* To every cell, if `to` is 0. */
static void introduce(cw_frontier *frontier, cw_entity *entity, uint32_t to) {
    const cw_plan *plan = &cw_frontier_cluster(frontier)->plan;
    for (uint32_t i = 0; i < plan->peers.count; i++) {
        if (!to || to == plan->peers.items[i].id) {
            cw_frontier_introduce(frontier, entity, plan->peers.items[i].id);
        }
    }
}

/* `to` is the cell where it is likely to be read, or 0. */
static bool write_message(cw_runtime *runtime, PyObject *message, uint32_t to, cw_buffer *out) {
    const cw_mesh *mesh = cw_frontier_cluster(runtime->frontier)->mesh;
    if (cw_mesh_get_stats(mesh).backlog >= CW_MAX_MESH_BACKLOG) {
        PyErr_Format(runtime->interpreter->core->range_error,
                     "%d MiB of messages are already waiting to reach other members",
                     CW_MAX_MESH_BACKLOG >> 20);
        return false;
    }
    cw_u32_array mentioned = {0};
    cw_luggage luggage = {runtime, NULL, CW_JOURNEY_LETTER, out, .mentioned = &mentioned};
    cw_luggage_put(&luggage, Py_None, message);
    bool is_ok = cw_luggage_close(&luggage);
    if (is_ok && out->size > MOST_LETTER_BYTES) {
        PyErr_Format(runtime->interpreter->core->range_error,
                     "a call to another cell may take at most %d bytes", MOST_LETTER_BYTES);
        is_ok = false;
    }
    for (uint32_t i = 0; is_ok && i < mentioned.count && i < MOST_INTRODUCED; i++) {
        cw_entity *entity = cw_cell_find(runtime->cell, mentioned.items[i]);
        if (entity) {
            introduce(runtime->frontier, entity, to);
        }
    }
    cw_array_free(&mentioned);
    return is_ok;
}

static PyObject *read_message(cw_runtime *runtime, cw_bytes bytes) {
    cw_reader reader = cw_reader_of(bytes);
    PyObject *items = PyDict_New();
    PyObject *message = items && cw_luggage_open(runtime, &reader, Py_None, Py_None, items)
                            ? PyObject_GetItem(items, Py_None)
                            : NULL;
    Py_XDECREF(items);
    return message;
}

static cw_runtime *require_frontier(PyObject *module) {
    cw_runtime *runtime = cw_running(PyModule_GetState(module));
    if (runtime && !runtime->frontier) {
        PyErr_SetString(PyExc_RuntimeError, "this cell is not in a cluster");
        return NULL;
    }
    return runtime;
}

PyObject *cw_py_post(PyObject *module, PyObject *arguments) {
    cw_runtime *runtime = require_frontier(module);
    cw_entity_object *to = NULL;
    PyObject *message = NULL;
    if (!runtime ||
        !PyArg_ParseTuple(arguments, "O!O", runtime->module->entity_type, &to, &message)) {
        return NULL;
    }
    const cw_entity *known = cw_cell_find(runtime->cell, to->id);
    uint32_t owner = known ? cw_frontier_owner_of(runtime->frontier, known) : 0;
    cw_buffer body = {0};
    bool is_ok = write_message(runtime, message, owner, &body);
    if (is_ok) {
        cw_frontier_send(runtime->frontier, to->id, CW_RETINUE_SCRIPT, cw_buffer_bytes(&body));
    }
    cw_buffer_free(&body);
    return is_ok ? Py_NewRef(Py_None) : NULL;
}

void cw_forward_exposed(cw_runtime *runtime, cw_entity *entity, const cw_method *method,
                        uint32_t caller, const cw_value *values) {
    cw_buffer encoded = {0};
    for (uint32_t i = 0; i < method->argument_count; i++) {
        cw_write_carried(&encoded, method->arguments[i].type, &values[i]);
    }
    /* The caller is mentioned, so that the method finds it in `entities`. */
    const cw_entity *player = cw_cell_find(runtime->cell, caller);
    PyObject *result = cw_call_borders(
        runtime, "forward_exposed", "(OOIIy#)", entity->script, player ? player->script : Py_None,
        method->index, caller, encoded.size ? (char *)encoded.data : "", (Py_ssize_t)encoded.size);
    if (!result) {
        cw_report_exception(runtime->interpreter, "passing %s to another cell", method->name);
    }
    Py_XDECREF(result);
    cw_buffer_free(&encoded);
}

PyObject *cw_py_run_exposed(PyObject *module, PyObject *arguments) {
    const cw_module_state *state = PyModule_GetState(module);
    PyObject *object = NULL;
    PyObject *player = NULL;
    unsigned index = 0;
    unsigned caller = 0;
    const char *data = NULL;
    Py_ssize_t size = 0;
    cw_self self;
    if (!PyArg_ParseTuple(arguments, "O!OIIy#", state->entity_type, &object, &player, &index,
                          &caller, &data, &size) ||
        !cw_resolve_real(object, &self)) {
        return NULL;
    }
    const cw_entity_type *type = self.entity->replica->type;
    if (index >= type->method_count[CW_ROLE_CELL]) {
        return PyErr_Format(PyExc_IndexError, "there is no cell method %u", index);
    }
    const cw_method *method = &type->methods[CW_ROLE_CELL][index];
    cw_reader reader = cw_reader_of((cw_bytes){(const uint8_t *)data, (size_t)size});
    cw_value values = cw_value_of_items(CW_VALUE_LIST, method->argument_count);
    for (uint32_t i = 0; i < method->argument_count; i++) {
        values.items[i] = cw_read_carried(&reader, method->arguments[i].type);
    }
    cw_run_exposed(self.runtime, self.entity, method, caller, values.items);
    cw_value_free(&values);
    Py_RETURN_NONE;
}

void cw_letters_take(void *context, cw_entity *real, uint32_t origin, cw_bytes body) {
    cw_runtime *runtime = context;
    PyObject *object = Py_NewRef(real->script);
    cw_watchdog_arm(runtime->interpreter->watchdog);
    cw_turn turn = cw_turn_begin(runtime, object);
    PyObject *message = read_message(runtime, body);
    PyObject *result =
        message ? cw_call_borders(runtime, "take_letter", "(OIN)", object, origin, message) : NULL;
    cw_turn_end(runtime, turn);
    cw_watchdog_disarm(runtime->interpreter->watchdog);
    if (!result) {
        const cw_entity_object *self = (cw_entity_object *)object;
        cw_report_exception(runtime->interpreter, "%s %u: a call from another cell",
                            self->type->name, self->id);
    }
    Py_XDECREF(result);
    cw_watchdog_release(runtime->interpreter->watchdog, object);
}

static bool take_reply(void *context, const cw_mesh_message *reply) {
    cw_runtime *runtime = context;
    cw_watchdog_arm(runtime->interpreter->watchdog);
    PyObject *message = read_message(runtime, reply->body);
    PyObject *result = message ? cw_call_helper("replies", "take", "N", message) : NULL;
    cw_watchdog_disarm(runtime->interpreter->watchdog);
    if (!result) {
        cw_report_exception(runtime->interpreter, "taking a call's result");
    }
    Py_XDECREF(result);
    return true;
}

PyObject *cw_py_reply(PyObject *module, PyObject *arguments) {
    cw_runtime *runtime = require_frontier(module);
    unsigned to = 0;
    PyObject *message = NULL;
    if (!runtime || !PyArg_ParseTuple(arguments, "IO!", &to, &PyTuple_Type, &message)) {
        return NULL;
    }
    if (to == runtime->member) {
        return cw_call_helper("replies", "take", "O", message);
    }
    cw_buffer body = {0};
    bool is_ok = write_message(runtime, message, to, &body);
    if (is_ok) {
        cw_mesh_send(cw_frontier_cluster(runtime->frontier)->mesh, to, CW_MESSAGE_SCRIPT_REPLY,
                     cw_buffer_bytes(&body));
    }
    cw_buffer_free(&body);
    return is_ok ? Py_NewRef(Py_None) : NULL;
}

void cw_letters_listen(cw_runtime *runtime) {
    cw_cluster_listen(cw_frontier_cluster(runtime->frontier), CW_MESSAGE_SCRIPT_REPLY, take_reply,
                      runtime);
}
