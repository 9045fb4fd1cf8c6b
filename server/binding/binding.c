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
    if (binding->post) {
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
    bool is_about_clients = mail.kind == CW_MAIL_CALL ? mail.role == CW_ROLE_CLIENT : true;
    if (mail.to == binding->access->role && binding->access->take && is_about_clients) {
        binding->access->take(binding->context, &mail);
        return true;
    }
    if (cw_post_is_full(binding->post)) {
        PyErr_Format(binding->interpreter->core->range_error,
                     "%d MiB of messages are already waiting to pass between base and cell",
                     CW_MAX_WAITING_MAIL >> 20);
        return false;
    }
    cw_post(binding->post, mail);
    return true;
}

/* `_sendNote(value, what)`: False if there is no other role to send it to. */
static PyObject *send_note(PyObject *module, PyObject *arguments) {
    const cw_binding *binding = ((cw_binding_state *)PyModule_GetState(module))->running;
    PyObject *object = NULL;
    const char *what = NULL;
    if (!PyArg_ParseTuple(arguments, "Os", &object, &what)) {
        return NULL;
    }
    if (!binding || !binding->post) {
        Py_RETURN_FALSE;
    }
    cw_value value;
    if (!cw_value_from_python(&binding->converter, &cw_any_python, object, what, &value)) {
        return NULL;
    }
    cw_buffer body = {0};
    cw_write_carried(&body, &cw_any_python, &value);
    cw_role other = binding->access->role == CW_ROLE_CELL ? CW_ROLE_BASE : CW_ROLE_CELL;
    bool is_sent = cw_binding_post(
        binding, (cw_mail){.kind = CW_MAIL_NOTE, .to = other, .body = cw_buffer_bytes(&body)});
    cw_buffer_free(&body);
    cw_value_free(&value);
    return is_sent ? Py_NewRef(Py_True) : NULL;
}

void cw_binding_take_note(cw_binding *binding, const cw_mail *note) {
    if (note->kind == CW_MAIL_REPLY) {
        cw_binding_take_reply(binding, note);
        return;
    }
    cw_reader reader = cw_reader_of(note->body);
    cw_value value = cw_read_carried(&reader, &cw_any_python);
    PyObject *object = cw_value_to_python(&binding->converter, &cw_any_python, &value);
    cw_value_free(&value);
    tell_shared(binding, "receive", object);
    cw_watchdog_release(binding->interpreter->watchdog, object);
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
    return player.id && strlen(name) == (size_t)size ? cw_mailbox_to_python(binding, player)
                                                     : Py_NewRef(Py_None);
}

static const PyMethodDef functions[] = {
    {"findPlayer", find_player, METH_VARARGS, NULL},
    {"channel", cw_get_channel, METH_O, NULL},
    {"_sendReply", cw_py_send_reply, METH_VARARGS, NULL},
    {"_sendNote", send_note, METH_VARARGS, NULL},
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
