/* Between its calls a session stands as it does during a script's callback: the client is begun and
 * its scripts are entered. So the game's own code may do all that a script may. */
#include "client/python/session.h"

#include <structmember.h>

#include "common/script/settings_loader.h"

static bool can_run(const cw_game_session *self) {
    const char *fault = !self->interpreter ? "the client is closed"
                        : self->is_busy    ? "the client is busy: a script cannot drive it"
                                           : NULL;
    if (fault) {
        PyErr_SetString(PyExc_RuntimeError, fault);
    }
    return !fault;
}

/* Also does what the game has put off, such as a disconnection. */
static bool take_turn(cw_game_session *self) {
    if (!can_run(self) || !cw_client_scripts_require_thread(self->scripts)) {
        return false;
    }
    self->is_busy = true;
    cw_client_end(self->client);
    return true;
}

/* Takes `result`. */
static PyObject *end_turn(cw_game_session *self, PyObject *result) {
    if (self->client) {
        cw_client_begin(self->client);
    }
    self->is_busy = false;
    if (self->interrupt) {
        Py_CLEAR(result);
        PyErr_SetObject((PyObject *)Py_TYPE(self->interrupt), self->interrupt);
        Py_CLEAR(self->interrupt);
    }
    return result;
}

static void release(cw_game_session *self) {
    if (self->scripted) {
        cw_client_disconnect(self->client);
        cw_client_unlisten(self->client, cw_game_hear, self);
        cw_scripted_client_leave(self->scope);
        cw_scripted_client_detach(self->scripted);
    }
    cw_client_destroy(self->client);
    cw_client_scripts_free(self->scripts);
    if (self->resources) {
        cw_resources_destroy(self->resources);
    }
    cw_definitions_free(self->definitions);
    cw_schema_free(self->schema);
    self->interpreter->log = NULL;
    self->interpreter = NULL;
    self->client = NULL;
}

/* Logs the warnings, and raises ValueError with the errors. */
static void report(cw_game_session *self, const cw_problems *problems) {
    cw_buffer errors = {0};
    for (uint32_t i = 0; i < problems->list.count; i++) {
        char *text = cw_problem_text(&problems->list.items[i]);
        if (problems->list.items[i].severity == CW_SEVERITY_ERROR) {
            cw_write_bytes(&errors, text, strlen(text));
            cw_write_u8(&errors, '\n');
        } else {
            cw_log_write(&self->log, CW_LOG_WARNING, "%s", text);
        }
        free(text);
    }
    if (errors.size) {
        errors.data[errors.size - 1] = '\0';
        PyErr_Format(PyExc_ValueError, "%s", (const char *)errors.data);
    }
    cw_buffer_free(&errors);
}

static bool load_world(cw_game_session *self, const char *path, cw_problems *problems) {
    PyThreadState *thread = PyEval_SaveThread();
    self->schema = cw_schema_load(path, problems);
    PyEval_RestoreThread(thread);
    cw_settings settings;
    if (!self->schema || !cw_settings_load(&settings, self->schema, (cw_overrides){0}, problems)) {
        return false;
    }
    self->definitions = cw_definitions_of_schema(self->schema, settings.level);
    self->resources = cw_resources_create(&(cw_resources_config){.folder = settings.assets});
    if (!self->resources) {
        cw_problems_add(problems, CW_SEVERITY_ERROR, path, 0, "cannot start the loading thread");
        return false;
    }
    self->scripts = cw_client_scripts_load(self->interpreter, self->schema, problems);
    return self->scripts != NULL;
}

static bool start(cw_game_session *self, const char *path, cw_client_config config) {
    self->interpreter = cw_interpreter_current();
    self->interpreter->thread = PyThreadState_Get();
    self->interpreter->log = &self->log;
    cw_problems problems = {0};
    bool is_loaded = load_world(self, path, &problems);
    if (is_loaded) {
        config.definitions = self->definitions;
        config.resources = self->resources;
        self->client = cw_client_create(&config);
        self->scripted =
            cw_scripted_client_attach(self->scripts, self->client, cw_game_note_exception, self);
        cw_client_listen(self->client, cw_game_hear, self);
        self->scope = cw_scripted_client_enter(self->scripted);
        cw_client_begin(self->client);
    } else {
        release(self);
    }
    report(self, &problems);
    cw_problems_free(&problems);
    return is_loaded;
}

static PyObject *create(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    (void)keywords;
    const char *path, *key_text;
    Py_ssize_t data_size;
    uint8_t key[CW_CLIENT_KEY_SIZE];
    cw_client_config config = {0};
    if (!PyArg_ParseTuple(arguments, "ysy#zd:Client", &path, &config.name, &config.login_data,
                          &data_size, &key_text, &config.timeout_seconds)) {
        return NULL;
    }
    if (key_text && !cw_client_parse_key(key_text, key)) {
        return PyErr_Format(PyExc_ValueError,
                            "a key is 64 hexadecimal digits, as `cellwright key` prints");
    }
    if (cw_interpreter_current()->log) { /* an open session's */
        return PyErr_Format(PyExc_RuntimeError,
                            "an interpreter has one client at a time: close the other first");
    }
    config.login_data_size = (size_t)data_size;
    config.server_key = key_text ? key : NULL;
    cw_game_session *self = (cw_game_session *)type->tp_alloc(type, 0);
    if (self) {
        self->log = (cw_log){.write = cw_game_log, .context = self};
        if (!(self->events = PyList_New(0)) || !(self->lines = PyList_New(0)) ||
            !start(self, path, config)) {
            Py_CLEAR(self);
        }
    }
    return (PyObject *)self;
}

static PyObject *close_session(cw_game_session *self, PyObject *unused) {
    (void)unused;
    if (self->interpreter) {
        if (!take_turn(self)) {
            return NULL;
        }
        release(self);
    }
    return end_turn(self, Py_NewRef(Py_None));
}

/* The Python half keeps an open one alive until it has closed it. */
static void destroy(cw_game_session *self) {
    if (self->interpreter) {
        return; /* the interpreter is ending, and a daemon thread was still using it */
    }
    PyTypeObject *type = Py_TYPE(self);
    Py_XDECREF(self->events);
    Py_XDECREF(self->lines);
    Py_XDECREF(self->interrupt);
    type->tp_free(self);
    Py_DECREF(type);
}

static PyObject *connect_to(cw_game_session *self, PyObject *arguments) {
    const char *address, *secret;
    int credential;
    if (!PyArg_ParseTuple(arguments, "siz:connect", &address, &credential, &secret) ||
        !take_turn(self)) {
        return NULL;
    }
    cw_client_set_credential(self->client, (cw_credential)credential, secret);
    PyThreadState *thread = PyEval_SaveThread(); /* looking up a host's name may take long */
    bool has_begun = cw_client_connect(self->client, address);
    PyEval_RestoreThread(thread);
    return end_turn(
        self, has_begun ? Py_NewRef(Py_None)
                        : PyErr_Format(PyExc_ConnectionError, "%s", cw_client_error(self->client)));
}

static PyObject *poll_client(cw_game_session *self, PyObject *unused) {
    (void)unused;
    if (!take_turn(self)) {
        return NULL;
    }
    cw_client_poll(self->client);
    cw_scripted_client_frame(self->scripted);
    cw_client_update(self->client, cw_client_now(self->client));
    return end_turn(self, Py_NewRef(Py_None));
}

/* Makes the calling thread the client's own. */
static PyObject *adopt_thread(cw_game_session *self, PyObject *unused) {
    (void)unused;
    if (!can_run(self)) {
        return NULL;
    }
    self->interpreter->thread = PyThreadState_Get();
    Py_RETURN_NONE;
}

static PyObject *get_state(cw_game_session *self, PyObject *unused) {
    (void)unused;
    return PyLong_FromLong(self->client ? cw_client_get_state(self->client)
                                        : CW_CLIENT_DISCONNECTED);
}

static PyObject *get_stats(cw_game_session *self, PyObject *unused) {
    (void)unused;
    if (!self->client) {
        return PyErr_Format(PyExc_RuntimeError, "the client is closed");
    }
    cw_client_stats stats;
    cw_client_get_stats(self->client, &stats);
    return Py_BuildValue("KKKKdd", (unsigned long long)stats.bytes_received,
                         (unsigned long long)stats.bytes_sent, (unsigned long long)stats.enters,
                         (unsigned long long)stats.cache_hits, stats.round_trip_seconds,
                         cw_client_view_radius(self->client));
}

static const PyMethodDef methods[] = {
    {"connect", CW_PY_FUNCTION(connect_to), METH_VARARGS, NULL},
    {"poll", CW_PY_FUNCTION(poll_client), METH_NOARGS, NULL},
    {"adopt_thread", CW_PY_FUNCTION(adopt_thread), METH_NOARGS, NULL},
    {"state", CW_PY_FUNCTION(get_state), METH_NOARGS, NULL},
    {"stats", CW_PY_FUNCTION(get_stats), METH_NOARGS, NULL},
    {"close", CW_PY_FUNCTION(close_session), METH_NOARGS, NULL},
    {0},
};

static const PyMemberDef members[] = {
    {"events", T_OBJECT, offsetof(cw_game_session, events), READONLY, NULL},
    {"lines", T_OBJECT, offsetof(cw_game_session, lines), READONLY, NULL},
    {0},
};

static const PyType_Slot slots[] = {
    {Py_tp_new, (void *)create},
    {Py_tp_dealloc, (void *)destroy},
    {Py_tp_methods, (void *)methods},
    {Py_tp_members, (void *)members},
    {0},
};

const PyType_Spec cw_game_session_spec = {
    .name = "_cellwright_game.Session",
    .basicsize = sizeof(cw_game_session),
    .flags = Py_TPFLAGS_DEFAULT,
    .slots = (PyType_Slot *)slots,
};
