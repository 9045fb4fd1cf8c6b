/* What a test can see and do of one simulated client. */
#include "server/sim/binding.h"

#include "common/script/convert.h"
#include "common/script/report.h"
#include "common/script/vector.h"
#include "server/sim/recording.h"

cw_sim_client *cw_parse_client(PyObject *world, PyObject *arguments, const char *format, ...) {
    const cw_sim *sim = cw_sim_of(world);
    PyObject *number = sim ? PyTuple_GetItem(arguments, 0) : NULL;
    size_t index = number ? PyLong_AsSize_t(number) : 0;
    if (!number || PyErr_Occurred()) {
        return NULL;
    }
    if (index >= sim->clients.count) {
        PyErr_SetString(PyExc_IndexError, "there is no such client");
        return NULL;
    }
    PyObject *rest = PyTuple_GetSlice(arguments, 1, PY_SSIZE_T_MAX);
    va_list outputs;
    va_start(outputs, format);
    bool is_ok = rest && PyArg_VaParse(rest, format, outputs);
    va_end(outputs);
    Py_XDECREF(rest);
    return is_ok ? sim->clients.items[index] : NULL;
}

static PyObject *raise_client_error(const cw_sim_client *client) {
    return PyErr_Format(PyExc_ValueError, "%s", cw_client_error(client->client));
}

static PyObject *join(PyObject *world, PyObject *arguments) {
    cw_sim *sim = cw_sim_of(world);
    cw_sim_login login = {0};
    Py_ssize_t size = 0;
    PyObject *position_object = NULL;
    int has_scripts = 0;
    int registers = 0;
    cw_vec3 position;
    if (!sim ||
        !PyArg_ParseTuple(arguments, "sy#OO&pzzp", &login.name, &login.data.data, &size,
                          &position_object, cw_read_link_quality, &login.quality, &has_scripts,
                          &login.password, &login.token, &registers) ||
        (position_object != Py_None &&
         !cw_vec3_from_python_within(sim->config.interpreter, position_object, "position",
                                     CW_MAX_COORDINATE, &position))) {
        return NULL;
    }
    login.data.size = (size_t)size;
    login.position = position_object == Py_None ? NULL : &position;
    login.registers = registers;
    login.has_scripts = has_scripts;
    cw_problems problems = {0};
    cw_world_set_busy(world, true);
    const cw_sim_client *client = cw_sim_client_create(sim, &login, &problems);
    cw_world_set_busy(world, false);
    if (!client) {
        return cw_raise_problems(world, &problems);
    }
    cw_problems_free(&problems);
    return PyLong_FromUnsignedLong(client->index);
}

static PyObject *sign_token(PyObject *world, PyObject *arguments) {
    cw_sim *sim = cw_sim_of(world);
    cw_token_order order = {0};
    int seconds = 0;
    if (!sim || !PyArg_ParseTuple(arguments, "sis", &order.name, &seconds, &order.claims)) {
        return NULL;
    }
    const cw_sim_server *gateway = cw_servers_find(sim, CW_DUTY_GATEWAY, 0);
    if (!gateway) {
        return PyErr_Format(PyExc_RuntimeError, "this Sim has no gateway left");
    }
    const cw_node_accounts *accounts = &gateway->node->accounts;
    order.audience = sim->config.settings.accounts.token_audience;
    order.expires_at = cw_accounts_date_at(accounts->service, sim->now) + seconds;
    order.entropy = cw_entropy_seeded(&sim->entropy);
    cw_error error;
    char *token = cw_token_sign(&accounts->keys.items[0], &order, &error);
    PyObject *text =
        token ? PyUnicode_FromString(token) : PyErr_Format(PyExc_ValueError, "%s", error.message);
    free(token);
    return text;
}

static PyObject *player(PyObject *world, PyObject *arguments) {
    const cw_sim_client *client = cw_parse_client(world, arguments, "");
    if (!client) {
        return NULL;
    }
    const cw_entity *entity = cw_sim_client_player(client);
    return Py_NewRef(entity && entity->script ? entity->script : Py_None);
}

static PyObject *player_id(PyObject *world, PyObject *arguments) {
    const cw_sim_client *client = cw_parse_client(world, arguments, "");
    return client ? PyLong_FromLong(cw_client_player(client->client)) : NULL;
}

static PyObject *reason(PyObject *world, PyObject *arguments) {
    const cw_sim_client *client = cw_parse_client(world, arguments, "");
    return client ? Py_BuildValue("z", client->reason) : NULL;
}

static bool put(PyObject *dict, const char *key, PyObject *value) {
    bool is_ok = value && PyDict_SetItemString(dict, key, value) == 0;
    Py_XDECREF(value);
    return is_ok;
}

/* A client has a slot for each visible property, but is sent only those of its own audience. */
static bool is_held(const cw_entity_type *type, const char *name, const cw_entity_info *info) {
    unsigned audience = info->is_player ? CW_TO_OWN_CLIENT : CW_TO_OTHER_CLIENTS;
    return info->is_client_only || cw_find_property(type, name)->flags & audience;
}

static PyObject *describe_entity(const cw_sim_client *client, int32_t id) {
    const cw_sim_config *config = &client->sim->config;
    cw_converter converter = {.interpreter = config->interpreter, .skips_converters = true};
    cw_entity_info info;
    cw_pose pose;
    cw_client_entity_info(client->client, id, &info);
    cw_client_latest_pose(client->client, id, &pose);
    const cw_entity_type *type = cw_find_type(config->schema, info.type);
    PyObject *dict = PyDict_New();
    bool is_ok = dict && put(dict, "type", PyUnicode_FromString(info.type)) &&
                 put(dict, "position", cw_vector_new(config->interpreter, pose.position, 3));
    const char *name = NULL;
    for (uint32_t i = 0; is_ok && (name = cw_client_property_name(client->client, id, i)); i++) {
        cw_data data = cw_client_property(client->client, id, name);
        is_ok = !is_held(type, name, &info) ||
                put(dict, name, cw_value_to_python(&converter, data.type, data.value));
    }
    if (!is_ok) {
        Py_CLEAR(dict);
    }
    return dict;
}

static PyObject *entities(PyObject *world, PyObject *arguments) {
    int list = 0;
    const cw_sim_client *client = cw_parse_client(world, arguments, "i", &list);
    PyObject *dict = client ? PyDict_New() : NULL;
    for (uint32_t i = 0; dict && i < cw_client_count(client->client, list); i++) {
        int32_t id = cw_client_entity_at(client->client, list, i);
        PyObject *key = PyLong_FromLong(id);
        PyObject *value = key ? describe_entity(client, id) : NULL;
        if (!value || PyDict_SetItem(dict, key, value) < 0) {
            Py_CLEAR(dict);
        }
        Py_XDECREF(key);
        Py_XDECREF(value);
    }
    return dict;
}

static PyObject *take_events(PyObject *world, PyObject *arguments) {
    cw_sim_client *client = cw_parse_client(world, arguments, "");
    if (!client) {
        return NULL;
    }
    fflush(client->event_stream);
    PyObject *lines = PyBytes_FromStringAndSize(client->events, (Py_ssize_t)client->events_size);
    rewind(client->event_stream);
    return lines;
}

static PyObject *client_stats(PyObject *world, PyObject *arguments) {
    const cw_sim_client *client = cw_parse_client(world, arguments, "");
    if (!client) {
        return NULL;
    }
    cw_client_stats stats;
    cw_client_get_stats(client->client, &stats);
    return cw_counters_to_python((cw_counters){{
        {"bytes_received", client->bytes_received},
        {"bytes_sent", stats.bytes_sent},
        {"datagrams_received", stats.datagrams_received},
        {"datagrams_sent", stats.datagrams_sent},
        {"enters", stats.enters},
        {"cache_hits", stats.cache_hits},
        {"refreshes", stats.refreshes},
        {"checksum_failures", stats.checksum_failures},
        {"bad_records", stats.bad_records},
        {"dropped_calls", stats.dropped_calls},
        {"corrections", stats.corrections},
        {"predictions", stats.predictions},
        {"mispredictions", stats.mispredictions},
        {"worst_prediction_error_mm", (uint64_t)llround(stats.worst_prediction_error * 1000)},
        {"resources", cw_resources_count(client->resources)},
        {"interpolation_delay_ms", (uint64_t)(stats.interpolation_delay_seconds * 1000)},
    }});
}

/* A client may call an entity that it does not hold, or that is gone. */
static const char *type_to_call(const cw_sim_client *client, int32_t id, const char *method) {
    const cw_schema *schema = client->sim->config.schema;
    const cw_sim_server *owner = cw_servers_owner_of(client->sim, (uint32_t)id);
    const cw_entity *entity = owner ? cw_cell_find(owner->node->cell, (uint32_t)id) : NULL;
    cw_entity_info info;
    if (cw_client_entity_info(client->client, id, &info)) {
        return info.type;
    }
    for (uint32_t i = 0; !entity && i < schema->type_count; i++) {
        if (cw_find_method(&schema->types[i], CW_ROLE_CELL, method)) {
            return schema->types[i].name;
        }
    }
    return entity ? entity->replica->type->name : client->sim->config.settings.player;
}

static PyObject *call(PyObject *world, PyObject *arguments) {
    int id = 0;
    const char *method = NULL;
    PyObject *values = NULL;
    const cw_sim_client *client =
        cw_parse_client(world, arguments, "isO!", &id, &method, &PyTuple_Type, &values);
    if (!client) {
        return NULL;
    }
    cw_converter converter = {.interpreter = client->sim->config.interpreter};
    cw_value list;
    if (!cw_value_from_python(&converter, &cw_any_python, values, "arguments", &list)) {
        return NULL;
    }
    cw_arguments *built = cw_arguments_create();
    for (uint32_t i = 0; i < list.count; i++) {
        cw_arguments_add_data(built, (cw_data){&list.items[i], NULL});
    }
    bool is_sent = cw_client_call_unchecked(client->client, id, type_to_call(client, id, method),
                                            method, built);
    cw_arguments_free(built);
    cw_value_free(&list);
    return is_sent ? Py_NewRef(Py_None) : raise_client_error(client);
}

static PyObject *move(PyObject *world, PyObject *arguments) {
    double position[3];
    const cw_sim_client *client =
        cw_parse_client(world, arguments, "ddd", &position[0], &position[1], &position[2]);
    if (!client) {
        return NULL;
    }
    int32_t id = cw_client_player(client->client);
    cw_pose pose = {0};
    cw_client_latest_pose(client->client, id, &pose);
    memcpy(pose.position, position, sizeof position);
    return cw_client_move(client->client, id, &pose) ? Py_NewRef(Py_None)
                                                     : raise_client_error(client);
}

static PyObject *drive(PyObject *world, PyObject *arguments) {
    cw_drive wanted = {0};
    double *wish = wanted.wish_velocity;
    int jumps = 0;
    const cw_sim_client *client = cw_parse_client(world, arguments, "dddddp", &wish[0], &wish[1],
                                                  &wish[2], &wanted.yaw, &wanted.pitch, &jumps);
    if (!client) {
        return NULL;
    }
    wanted.jump = jumps;
    return cw_client_drive(client->client, &wanted) ? Py_NewRef(Py_None)
                                                    : raise_client_error(client);
}

static PyObject *shown_position(PyObject *world, PyObject *arguments) {
    int id = 0;
    const cw_sim_client *client = cw_parse_client(world, arguments, "i", &id);
    if (!client) {
        return NULL;
    }
    cw_pose pose;
    return cw_client_pose(client->client, id, &pose)
               ? cw_vector_new(client->sim->config.interpreter, pose.position, 3)
               : Py_NewRef(Py_None);
}

static PyObject *evaluate(PyObject *world, PyObject *arguments) {
    const char *expression = NULL;
    const cw_sim_client *client = cw_parse_client(world, arguments, "s", &expression);
    if (!client) {
        return NULL;
    }
    if (!client->scripted) {
        return PyErr_Format(PyExc_RuntimeError, "this client joined without scripts");
    }
    cw_buffer outcome = {0};
    cw_error error;
    cw_world_set_busy(world, true);
    cw_script_scope scope = cw_scripted_client_enter(client->scripted);
    PyObject *text = PyUnicode_FromString(expression);
    bool is_ok = cw_cross("evaluate", text, &outcome) || cw_fail_with_exception(&error);
    Py_XDECREF(text);
    cw_scripted_client_leave(scope);
    cw_world_set_busy(world, false);
    PyObject *result =
        is_ok ? PyBytes_FromStringAndSize((char *)outcome.data, (Py_ssize_t)outcome.size)
              : PyErr_Format(PyExc_RuntimeError, "%s", error.message);
    cw_buffer_free(&outcome);
    return result;
}

static PyObject *disconnect(PyObject *world, PyObject *arguments) {
    const cw_sim_client *client = cw_parse_client(world, arguments, "");
    if (!client) {
        return NULL;
    }
    cw_world_set_busy(world, true);
    cw_client_disconnect(client->client);
    cw_world_set_busy(world, false);
    Py_RETURN_NONE;
}

static PyObject *corrupt(PyObject *world, PyObject *arguments) {
    int id = 0;
    const char *name = NULL;
    const cw_sim_client *client = cw_parse_client(world, arguments, "is", &id, &name);
    if (!client) {
        return NULL;
    }
    return cw_client_corrupt(client->client, id, name) ? Py_NewRef(Py_None)
                                                       : raise_client_error(client);
}

static PyObject *pause_loading(PyObject *world, PyObject *arguments) {
    int is_paused = 0;
    cw_sim_client *client = cw_parse_client(world, arguments, "p", &is_paused);
    if (!client) {
        return NULL;
    }
    client->is_loading_paused = is_paused;
    Py_RETURN_NONE;
}

static PyObject *record(PyObject *object, PyObject *path) {
    cw_sim *sim = cw_sim_of(object);
    const char *name = sim ? PyBytes_AsString(path) : NULL;
    if (!name) {
        return NULL;
    }
    return cw_recording_open(sim, name) ? Py_NewRef(Py_None)
                                        : PyErr_SetFromErrnoWithFilename(PyExc_OSError, name);
}

const PyMethodDef cw_sim_client_methods[] = {
    {"join", join, METH_VARARGS, NULL},
    {"record", record, METH_O, NULL},
    {"sign_token", sign_token, METH_VARARGS, NULL},
    {"player", player, METH_VARARGS, NULL},
    {"player_id", player_id, METH_VARARGS, NULL},
    {"reason", reason, METH_VARARGS, NULL},
    {"entities", entities, METH_VARARGS, NULL},
    {"take_events", take_events, METH_VARARGS, NULL},
    {"client_stats", client_stats, METH_VARARGS, NULL},
    {"call", call, METH_VARARGS, NULL},
    {"move", move, METH_VARARGS, NULL},
    {"drive", drive, METH_VARARGS, NULL},
    {"shown_position", shown_position, METH_VARARGS, NULL},
    {"evaluate", evaluate, METH_VARARGS, NULL},
    {"disconnect", disconnect, METH_VARARGS, NULL},
    {"corrupt", corrupt, METH_VARARGS, NULL},
    {"pause_loading", pause_loading, METH_VARARGS, NULL},
    {0},
};
