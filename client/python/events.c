/* What a session keeps for the game until its call returns. */
#include "client/python/session.h"

#include "common/script/report.h"

static PyObject *text_or_none(const char *text) {
    return text ? PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "backslashreplace")
                : Py_NewRef(Py_None);
}

static PyObject *copy_data(const cw_game_session *self, cw_data data) {
    return cw_value_to_python(cw_client_scripts_converter(self->scripts), data.type, data.value);
}

static PyObject *copy_arguments(const cw_game_session *self, const cw_event *event) {
    PyObject *arguments = PyTuple_New(event->argument_count);
    for (uint32_t i = 0; arguments && i < event->argument_count; i++) {
        PyObject *argument = copy_data(self, event->arguments[i]);
        if (argument) {
            PyTuple_SET_ITEM(arguments, i, argument);
        } else {
            Py_CLEAR(arguments);
        }
    }
    return arguments;
}

/* Takes `value`. The fields are those of cellwright.client.Event. */
static void keep(cw_game_session *self, const cw_event *event, const char *kind, PyObject *value) {
    PyObject *fields = NULL;
    if (value) {
        fields = Py_BuildValue("sNzO", kind, cw_entity_object(self->scripted, event->id),
                               event->name, value);
    }
    if (!fields || PyList_Append(self->events, fields) < 0) {
        cw_report_exception(self->interpreter, "copying the event `%s`", kind);
    }
    Py_XDECREF(fields);
    Py_XDECREF(value);
}

void cw_game_hear(void *context, cw_client *client, const cw_event *event) {
    (void)client;
    cw_game_session *self = context;
    switch (event->kind) {
    case CW_EVENT_CONNECTED:
        keep(self, event, "connected", Py_NewRef(Py_None));
        break;
    case CW_EVENT_DISCONNECTED:
        keep(self, event, "disconnected", text_or_none(event->is_error ? event->text : NULL));
        break;
    case CW_EVENT_ENTER:
        keep(self, event, "enter", Py_NewRef(Py_None));
        break;
    case CW_EVENT_LEAVE:
        keep(self, event, "leave", Py_NewRef(Py_None));
        break;
    case CW_EVENT_SET:
    case CW_EVENT_SET_NESTED:
    case CW_EVENT_SET_SLICE:
        keep(self, event, "set", Py_NewRef(Py_None));
        break;
    case CW_EVENT_CALL:
        keep(self, event, "call", copy_arguments(self, event));
        break;
    case CW_EVENT_LEVEL:
        keep(self, event, "level", text_or_none(event->text));
        break;
    case CW_EVENT_LOG:
        cw_log_write(&self->log, event->is_error ? CW_LOG_ERROR : CW_LOG_INFO, "%s", event->text);
        break;
    default:
        break;
    }
}

void cw_game_log(void *context, cw_log_level level, const char *message) {
    const cw_game_session *self = context;
    PyObject *line = Py_BuildValue("iN", (int)level, text_or_none(message));
    if (!line || PyList_Append(self->lines, line) < 0) {
        PyErr_Clear();
    }
    Py_XDECREF(line);
}

void cw_game_note_exception(void *context, PyObject *exception, const char *where) {
    (void)where;
    cw_game_session *self = context;
    if (PyErr_GivenExceptionMatches(exception, PyExc_KeyboardInterrupt) ||
        PyErr_GivenExceptionMatches(exception, PyExc_SystemExit)) {
        Py_XSETREF(self->interrupt, Py_NewRef(exception));
    }
}
