#include "server/binding/binding.h"

#include "common/script/core.h"
#include "common/script/helper.h"
#include "common/script/report.h"
#include "common/script/watchdog.h"
#include "server/binding/property.h"
#include "server/binding/replies.h"

/* ---- Entities in values ---- */

static PyObject *entity_to_python(void *context, int32_t id) {
    const cw_binding *binding = context;
    PyObject *entity = binding->access->find(binding->context, (uint32_t)id);
    return Py_NewRef(entity ? entity : Py_None);
}

static int entity_from_python(void *context, PyObject *object, int32_t *id) {
    cw_mailbox mailbox = {0};
    bool is_entity = cw_mailbox_from_python(context, object, &mailbox);
    *id = (int32_t)mailbox.id;
    return is_entity;
}

static PyObject *mailbox_to_python(void *context, const cw_value *value) {
    return cw_mailbox_to_python(context, cw_mailbox_of_value(value));
}

static bool mailbox_from_python(void *context, PyObject *object, cw_value *value) {
    cw_mailbox mailbox;
    bool is_mailbox = cw_mailbox_from_python(context, object, &mailbox);
    if (is_mailbox) {
        *value = cw_value_of_mailbox(mailbox);
    }
    return is_mailbox;
}

/* ---- A world's start and end ---- */

static void tell_shared(cw_binding *binding, const char *function, PyObject *argument) {
    cw_watchdog *watchdog = binding->interpreter->watchdog;
    cw_watchdog_arm(watchdog);
    PyObject *result = !argument ? NULL : cw_call_helper("shared", function, "(O)", argument);
    if (!result) {
        cw_report_exception(binding->interpreter, "sharing data between base and cell");
    }
    Py_XDECREF(result);
    cw_watchdog_disarm(watchdog);
}

void cw_binding_prepare(cw_binding *binding, PyObject *module) {
    binding->state = PyModule_GetState(module);
    binding->converter = (cw_converter){.interpreter = binding->interpreter,
                                        .entity_to_python = entity_to_python,
                                        .entity_from_python = entity_from_python,
                                        .context = binding};
    if (binding->post || binding->is_clustered) {
        binding->converter.mailbox_to_python = mailbox_to_python;
        binding->converter.mailbox_from_python = mailbox_from_python;
    }
    tell_shared(binding, "reset", Py_None);
}

void cw_binding_start(cw_binding *binding, PyObject *main) {
    binding->state->running = binding;
    tell_shared(binding, "start", main ? main : Py_None);
}

void cw_binding_stop(cw_binding *binding) {
    if (binding->state && binding->state->running == binding) {
        binding->state->running = NULL;
        tell_shared(binding, "reset", Py_None);
    }
}

cw_binding *cw_binding_running(const cw_binding_state *state) {
    if (!state->running) {
        PyErr_SetString(PyExc_RuntimeError,
                        "no world is running: call this from onStart, from an entity's method, or "
                        "inside `with Sim()`");
    }
    return state->running;
}

/* ---- Mail ---- */

bool cw_binding_post(const cw_binding *binding, cw_mail mail) {
    cw_post_office *office = binding->post ? binding->post : binding->commons.office;
    bool is_about_clients = mail.kind == CW_MAIL_CALL ? mail.role == CW_ROLE_CLIENT : !mail.peer;
    if (mail.to == binding->access->role && binding->access->take && is_about_clients) {
        if (office && office->is_choked) {
            PyErr_SetString(binding->interpreter->core->range_error,
                            "too many messages are already waiting to reach other members");
            return false;
        }
        binding->access->take(binding->context, &mail);
        return true;
    }
    if (cw_post_is_full(office)) {
        PyErr_Format(binding->interpreter->core->range_error,
                     "%d MiB of messages are already waiting to pass between base and cell",
                     CW_MAX_WAITING_MAIL >> 20);
        return false;
    }
    cw_post(office, mail);
    return true;
}

static const cw_binding *binding_of(PyObject *module) {
    return ((cw_binding_state *)PyModule_GetState(module))->running;
}

static bool write_object(const cw_binding *binding, PyObject *object, const char *what,
                         cw_buffer *out) {
    cw_value value;
    if (!cw_value_from_python(&binding->converter, &cw_any_python, object, what, &value)) {
        return false;
    }
    cw_write_carried(out, &cw_any_python, &value);
    cw_value_free(&value);
    return true;
}

static PyObject *read_object(const cw_binding *binding, cw_bytes bytes) {
    cw_reader reader = cw_reader_of(bytes);
    cw_value value = cw_read_carried(&reader, &cw_any_python);
    PyObject *object = cw_value_to_python(&binding->converter, &cw_any_python, &value);
    cw_value_free(&value);
    return object;
}

/* `_sendNote(value, what, id, member, isForOwnRole)`: how many processes it goes to. */
static PyObject *send_note(PyObject *module, PyObject *arguments) {
    const cw_binding *binding = binding_of(module);
    PyObject *object = NULL;
    const char *what = NULL;
    cw_mail note = {.kind = CW_MAIL_NOTE};
    int is_for_own_role = 0;
    if (!PyArg_ParseTuple(arguments, "OsIIp", &object, &what, &note.id, &note.peer,
                          &is_for_own_role)) {
        return NULL;
    }
    if (!binding || !(note.peer         ? binding->commons.office
                      : is_for_own_role ? NULL
                                        : binding->post)) {
        return PyLong_FromLong(0);
    }
    bool is_cell = binding->access->role == CW_ROLE_CELL;
    cw_buffer body = {0};
    bool is_sent = write_object(binding, object, what, &body);
    note.to = is_cell == is_for_own_role ? CW_ROLE_CELL : CW_ROLE_BASE;
    note.body = cw_buffer_bytes(&body);
    is_sent = is_sent && cw_binding_post(binding, note);
    cw_buffer_free(&body);
    const cw_commons_access *commons = &binding->commons;
    bool is_for_all = commons->count_bases && is_cell && !note.id && !note.peer;
    return is_sent ? PyLong_FromLong(is_for_all ? commons->count_bases(commons->context) : 1)
                   : NULL;
}

void cw_binding_take_note(cw_binding *binding, const cw_mail *note) {
    if (note->kind == CW_MAIL_REPLY) {
        cw_binding_take_reply(binding, note);
        return;
    }
    PyObject *object = Py_BuildValue("(NI)", read_object(binding, note->body), note->sender);
    tell_shared(binding, "receive", object);
    cw_watchdog_release(binding->interpreter->watchdog, object);
}

/* ---- The cluster ---- */

void cw_binding_join(cw_binding *binding, cw_commons_access commons) {
    binding->commons = commons;
    if (commons.share) {
        tell_shared(binding, "share_all", Py_None);
    }
}

/* `_shareGlobal(what, key[, value])`: False outside a cluster. */
static PyObject *share_global(PyObject *module, PyObject *arguments) {
    const cw_binding *binding = binding_of(module);
    const char *what = NULL;
    PyObject *key_object = NULL;
    PyObject *value_object = NULL;
    if (!PyArg_ParseTuple(arguments, "sO|O", &what, &key_object, &value_object)) {
        return NULL;
    }
    if (!binding || !binding->commons.share) {
        return PyBool_FromLong(binding && binding->is_clustered);
    }
    cw_buffer key = {0}, value = {0};
    bool is_ok = write_object(binding, key_object, what, &key) &&
                 (!value_object || write_object(binding, value_object, what, &value));
    if (is_ok) {
        binding->commons.share(binding->commons.context, cw_buffer_bytes(&key),
                               value_object ? &(cw_bytes){value.data, value.size} : NULL);
    }
    cw_buffer_free(&key);
    cw_buffer_free(&value);
    return is_ok ? Py_NewRef(Py_True) : NULL;
}

void cw_binding_take_global(cw_binding *binding, cw_bytes key, const cw_bytes *value) {
    PyObject *name = read_object(binding, key);
    PyObject *change = !name   ? NULL
                       : value ? Py_BuildValue("(O{ON})", name, name, read_object(binding, *value))
                               : Py_BuildValue("(O{})", name);
    tell_shared(binding, "take_global", change);
    cw_watchdog_release(binding->interpreter->watchdog, change);
    Py_XDECREF(name);
}

/* `_hostOf(space)`: None outside a cluster. */
static PyObject *host_of(PyObject *module, PyObject *arguments) {
    const cw_binding *binding = binding_of(module);
    unsigned space = 0;
    if (!PyArg_ParseTuple(arguments, "I", &space)) {
        return NULL;
    }
    return binding && binding->commons.host_of
               ? PyLong_FromLongLong(binding->commons.host_of(binding->commons.context, space))
               : Py_NewRef(Py_None);
}

typedef struct listing {
    const cw_schema *schema;
    PyObject *rows;
} listing;

static void list_player(void *context, cw_bytes name, cw_mailbox player) {
    listing *list = context;
    PyObject *row = list->rows ? Py_BuildValue("(s#Is)", name.data, (Py_ssize_t)name.size,
                                               player.id, list->schema->types[player.type].name)
                               : NULL;
    if (!row || PyList_Append(list->rows, row) < 0) {
        Py_CLEAR(list->rows);
    }
    Py_XDECREF(row);
}

/* `_listPlayers()`: the name, id and type of each in the cluster, or None outside one. */
static PyObject *list_players(PyObject *module, PyObject *unused) {
    (void)unused;
    const cw_binding *binding = binding_of(module);
    if (!binding || !binding->commons.visit_channel) {
        Py_RETURN_NONE;
    }
    listing list = {binding->schema, PyList_New(0)};
    binding->commons.visit_channel(binding->commons.context, "everyone", false, list_player, &list);
    return list.rows;
}

/* ---- The module's names ---- */

bool cw_number_from_python(const cw_interpreter *interpreter, PyObject *object, const char *what,
                           double least, double most, double *out) {
    *out = PyFloat_AsDouble(object);
    if (*out == -1 && PyErr_Occurred()) {
        if (PyErr_ExceptionMatches(PyExc_TypeError)) {
            PyErr_Format(PyExc_TypeError, "%s must be a number, not %s", what,
                         Py_TYPE(object)->tp_name);
        }
        return false;
    }
    if (*out >= least && *out <= most) {
        return true;
    }
    cw_error error;
    cw_fail(&error, "%s must be from %g to %g, not %g", what, least, most, *out);
    PyErr_SetString(interpreter->core->range_error, error.message);
    return false;
}

static PyObject *find_player(PyObject *module, PyObject *arguments) {
    const cw_binding *binding = cw_binding_running(PyModule_GetState(module));
    const char *name = NULL;
    Py_ssize_t size = 0;
    if (!binding || !PyArg_ParseTuple(arguments, "s#:findPlayer", &name, &size)) {
        return NULL;
    }
    cw_mailbox player = binding->access->find_player(binding->context, name);
    if (!player.id && binding->commons.find_player) {
        player = binding->commons.find_player(binding->commons.context, name);
    }
    return player.id && strlen(name) == (size_t)size ? cw_mailbox_to_python(binding, player)
                                                     : Py_NewRef(Py_None);
}

/* `_packMailbox(mailbox)`: an id and an address. */
static PyObject *pack_mailbox(PyObject *module, PyObject *object) {
    const cw_binding *binding = cw_binding_running(PyModule_GetState(module));
    cw_value value;
    if (!binding ||
        !cw_value_from_python(&binding->converter, &cw_any_python, object, "a mailbox", &value)) {
        return NULL;
    }
    PyObject *pair = Py_BuildValue("LI", (long long)value.integer, value.count);
    cw_value_free(&value);
    return pair;
}

/* `_makeMailbox(id, address)`, only for an address that this run made. */
static PyObject *make_mailbox(PyObject *module, PyObject *arguments) {
    const cw_binding *binding = cw_binding_running(PyModule_GetState(module));
    unsigned id = 0;
    cw_value value = {.kind = CW_VALUE_ENTITY};
    if (!binding || !PyArg_ParseTuple(arguments, "II", &id, &value.count)) {
        return NULL;
    }
    value.integer = id;
    return cw_value_to_python(&binding->converter, &cw_any_python, &value);
}

static const PyMethodDef functions[] = {
    {"findPlayer", find_player, METH_VARARGS, NULL},
    {"channel", cw_get_channel, METH_O, NULL},
    {"_sendReply", cw_py_send_reply, METH_VARARGS, NULL},
    {"_packMailbox", pack_mailbox, METH_O, NULL},
    {"_makeMailbox", make_mailbox, METH_VARARGS, NULL},
    {"_sendNote", send_note, METH_VARARGS, NULL},
    {"_shareGlobal", share_global, METH_VARARGS, NULL},
    {"_hostOf", host_of, METH_VARARGS, NULL},
    {"_listPlayers", list_players, METH_NOARGS, NULL},
    {0},
};

bool cw_binding_add_names(PyObject *module, PyObject *all) {
    cw_binding_state *state = PyModule_GetState(module);
    bool has_types = (state->property_type = cw_make_property_type(module)) &&
                     (state->view_type = cw_make_view_type(module)) &&
                     (state->mailbox_type = cw_make_mailbox_type(module)) &&
                     (state->channel_type = cw_make_channel_type(module));
    PyObject *view = has_types ? PyObject_New(PyObject, state->view_type) : NULL;
    PyObject *data = view ? cw_call_helper("shared", "global_data", "()") : NULL;
    PyObject *names = data ? Py_BuildValue("[sssss]", "entities", "Mailbox", "globalData",
                                           "findPlayer", "channel")
                           : NULL;
    bool is_ok = names && PyList_SetSlice(all, 0, 0, names) == 0 &&
                 PyModule_AddFunctions(module, (PyMethodDef *)functions) == 0 &&
                 PyModule_AddObjectRef(module, "entities", view) == 0 &&
                 PyModule_AddObjectRef(module, "globalData", data) == 0 &&
                 PyModule_AddObjectRef(module, "Mailbox", (PyObject *)state->mailbox_type) == 0;
    Py_XDECREF(names);
    Py_XDECREF(data);
    Py_XDECREF(view);
    return is_ok;
}

int cw_binding_traverse(const cw_binding_state *state, visitproc visit, void *arg) {
    Py_VISIT(state->property_type);
    Py_VISIT(state->view_type);
    Py_VISIT(state->mailbox_type);
    Py_VISIT(state->channel_type);
    return 0;
}

void cw_binding_clear(cw_binding_state *state) {
    Py_CLEAR(state->property_type);
    Py_CLEAR(state->view_type);
    Py_CLEAR(state->mailbox_type);
    Py_CLEAR(state->channel_type);
}
