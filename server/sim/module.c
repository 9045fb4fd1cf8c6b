#include "server/sim/module.h"

#include "common/script/loader.h"
#include "common/script/report.h"
#include "common/script/watchdog.h"
#include "server/sim/binding.h"
#include "server/witness/strain.h"

typedef struct module_state {
    cw_interpreter *interpreter;
    const cw_schema *schema;
    cw_overrides overrides;
    bool has_world;
} module_state;

/* For what drives nothing, and so may be done from a script's callback, in mid-tick. */
static cw_sim *open_sim_of(PyObject *world) {
    cw_sim *sim = ((cw_world_object *)world)->sim;
    if (!sim) {
        PyErr_SetString(PyExc_RuntimeError, "this Sim has ended");
    }
    return sim;
}

cw_sim *cw_sim_of(PyObject *world) {
    cw_sim *sim = open_sim_of(world);
    if (sim && ((cw_world_object *)world)->is_busy) {
        PyErr_SetString(PyExc_RuntimeError, "a script cannot drive the simulation");
        return NULL;
    }
    return sim;
}

PyObject *cw_raise_problems(PyObject *world, cw_problems *problems) {
    cw_buffer text = {0};
    for (uint32_t i = 0; i < problems->list.count; i++) {
        char *line = cw_problem_text(&problems->list.items[i]);
        cw_write_bytes(&text, "\n", i > 0);
        cw_write_bytes(&text, line, strlen(line));
        free(line);
    }
    cw_write_u8(&text, 0);
    PyObject *class = PyObject_GetAttrString(PyType_GetModule(Py_TYPE(world)), "WorldError");
    if (class) {
        PyErr_SetString(class, (const char *)text.data);
        Py_DECREF(class);
    }
    cw_buffer_free(&text);
    cw_problems_free(problems);
    return NULL;
}

bool cw_cross(const char *function, PyObject *argument, cw_buffer *out) {
    PyObject *module = argument ? PyImport_ImportModule("_cellwright_host.crossing") : NULL;
    PyObject *bytes = module ? PyObject_CallMethod(module, function, "(O)", argument) : NULL;
    if (bytes) {
        cw_write_bytes(out, PyBytes_AS_STRING(bytes), (size_t)PyBytes_GET_SIZE(bytes));
    }
    Py_XDECREF(module);
    Py_XDECREF(bytes);
    return bytes != NULL;
}

static void report(const cw_world_object *self, PyObject *what, const char *client,
                   const char *where) {
    PyObject *result =
        what ? PyObject_CallFunction(self->on_error, "Ozy", what, client, where) : NULL;
    Py_XDECREF(result);
    PyErr_Clear();
}

static void on_cell_exception(void *context, PyObject *exception, const char *where) {
    report(context, exception, NULL, where);
}

/* From another interpreter than the cell's: a client's, or else the base's. */
static void report_across(const cw_sim *sim, PyObject *exception, const char *client,
                          const char *where) {
    cw_buffer description = {0};
    if (!cw_cross("describe", exception, &description)) {
        PyErr_Clear();
    }
    cw_interpreter *previous = cw_interpreter_enter(sim->config.interpreter);
    PyObject *bytes =
        PyBytes_FromStringAndSize((char *)description.data, (Py_ssize_t)description.size);
    report(sim->config.owner, bytes, client, where);
    Py_XDECREF(bytes);
    cw_interpreter_leave(previous);
    cw_buffer_free(&description);
}

static void on_client_exception(void *context, PyObject *exception, const char *where) {
    const cw_sim_client *client = context;
    report_across(client->sim, exception, client->name, where);
}

static void on_base_exception(void *context, PyObject *exception, const char *where) {
    report_across(context, exception, NULL, where);
}

static void close_world(cw_world_object *self) {
    module_state *state = PyType_GetModuleState(Py_TYPE(self));
    if (self->sim) {
        self->is_busy = true;
        cw_sim_destroy(self->sim);
        self->sim = NULL;
        self->is_busy = state->has_world = false;
        state->interpreter->on_exception = NULL;
        /* It refers to the Sim, which refers to this, and the collector cannot see that cycle. */
        Py_CLEAR(self->on_error);
    }
}

static bool open_world(cw_world_object *self, cw_sim_config *config, PyObject *settings) {
    module_state *state = PyType_GetModuleState(Py_TYPE(self));
    if (!state->schema || state->has_world) {
        PyErr_SetString(PyExc_RuntimeError, state->schema ? "only one Sim can run at a time"
                                                          : "a Sim runs under `cellwright test`");
        return false;
    }
    cw_problems problems = {0};
    cw_overrides overrides = state->overrides;
    overrides.values = settings;
    config->interpreter = state->interpreter;
    config->schema = state->schema;
    if (cw_settings_load(&config->settings, state->schema, overrides, &problems)) {
        cw_watchdog_set_limit(state->interpreter->watchdog, config->settings.script.time_limit);
        self->sim = cw_sim_create(config, &problems);
    }
    if (!self->sim) {
        return cw_raise_problems((PyObject *)self, &problems) != NULL;
    }
    cw_problems_free(&problems);
    state->has_world = true;
    state->interpreter->on_exception = on_cell_exception;
    state->interpreter->exception_context = self;
    self->is_busy = true;
    cw_servers_start(self->sim, NULL); /* a new simulated store cannot fail */
    self->is_busy = false;
    return true;
}

static PyObject *create_world(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    (void)keywords;
    unsigned long long seed = 0;
    PyObject *settings = NULL;
    int starts_near_wrap = 0;
    PyObject *on_error = NULL;
    cw_sim_layout layout;
    if (!PyArg_ParseTuple(arguments, "KO!p(III)O", &seed, &PyDict_Type, &settings,
                          &starts_near_wrap, &layout.cells, &layout.bases, &layout.gateways,
                          &on_error)) {
        return NULL;
    }
    cw_world_object *self = (cw_world_object *)type->tp_alloc(type, 0);
    if (!self) {
        return NULL;
    }
    self->on_error = Py_NewRef(on_error);
    cw_sim_config config = {.seed = seed,
                            .starts_near_wrap = starts_near_wrap,
                            .layout = layout,
                            .on_client_exception = on_client_exception,
                            .on_base_exception = on_base_exception,
                            .owner = self};
    if (!open_world(self, &config, settings)) {
        Py_CLEAR(self);
    }
    return (PyObject *)self;
}

static void free_world(PyObject *object) {
    PyTypeObject *type = Py_TYPE(object);
    close_world((cw_world_object *)object);
    Py_XDECREF(((cw_world_object *)object)->on_error);
    type->tp_free(object);
    Py_DECREF(type);
}

static PyObject *close_method(PyObject *object, PyObject *unused) {
    (void)unused;
    cw_world_object *self = (cw_world_object *)object;
    if (!cw_sim_of(object)) {
        return NULL;
    }
    self->is_busy = true;
    cw_servers_stop(self->sim);
    close_world(self);
    Py_RETURN_NONE;
}

static PyObject *restart(PyObject *object, PyObject *is_crash) {
    cw_world_object *self = (cw_world_object *)object;
    if (!cw_sim_of(object)) {
        return NULL;
    }
    cw_problems problems = {0};
    self->is_busy = true;
    bool has_started = cw_sim_restart(self->sim, is_crash == Py_True, &problems);
    self->is_busy = false;
    if (!has_started) {
        close_world(self);
        return cw_raise_problems(object, &problems);
    }
    cw_problems_free(&problems);
    Py_RETURN_NONE;
}

static PyObject *step(PyObject *object, PyObject *unused) {
    (void)unused;
    cw_world_object *self = (cw_world_object *)object;
    if (!cw_sim_of(object)) {
        return NULL;
    }
    self->is_busy = true;
    cw_sim_step(self->sim);
    self->is_busy = false;
    Py_RETURN_NONE;
}

static PyObject *settle(PyObject *object, PyObject *unused) {
    (void)unused;
    cw_world_object *self = (cw_world_object *)object;
    if (!cw_sim_of(object)) {
        return NULL;
    }
    cw_error error;
    self->is_busy = true;
    bool has_settled = cw_sim_settle(self->sim, &error);
    self->is_busy = false;
    return has_settled ? Py_NewRef(Py_None)
                       : PyErr_Format(PyExc_AssertionError, "%s", error.message);
}

static PyObject *evaluate_on_base(PyObject *object, PyObject *arguments) {
    cw_world_object *self = (cw_world_object *)object;
    const char *source = NULL;
    unsigned nth = 0;
    if (!cw_sim_of(object) || !PyArg_ParseTuple(arguments, "s|I", &source, &nth)) {
        return NULL;
    }
    const cw_sim_server *server = cw_servers_find(self->sim, CW_DUTY_BASE, nth);
    if (!server || !server->node->base) {
        return PyErr_Format(PyExc_RuntimeError, "this world has no base scripts");
    }
    cw_buffer outcome = {0};
    cw_error error;
    self->is_busy = true;
    cw_interpreter *previous =
        cw_interpreter_enter(cw_base_runtime_interpreter(server->node->base));
    PyObject *text = PyUnicode_FromString(source);
    bool is_ok = cw_cross("evaluate", text, &outcome) || cw_fail_with_exception(&error);
    Py_XDECREF(text);
    cw_interpreter_leave(previous);
    self->is_busy = false;
    PyObject *result =
        is_ok ? PyBytes_FromStringAndSize((char *)outcome.data, (Py_ssize_t)outcome.size)
              : PyErr_Format(PyExc_RuntimeError, "%s", error.message);
    cw_buffer_free(&outcome);
    return result;
}

static PyObject *reload(PyObject *object, PyObject *unused) {
    (void)unused;
    cw_world_object *self = (cw_world_object *)object;
    if (!cw_sim_of(object)) {
        return NULL;
    }
    self->is_busy = true;
    cw_servers_reload(self->sim);
    self->is_busy = false;
    Py_RETURN_NONE;
}

static PyObject *overload(PyObject *object, PyObject *number) {
    const cw_sim *sim = cw_sim_of(object);
    long level = sim ? PyLong_AsLong(number) : 0;
    if (!sim || PyErr_Occurred()) {
        return NULL;
    }
    if (level < 0 || level > CW_MAX_OVERLOAD) {
        return PyErr_Format(PyExc_ValueError, "a level of overload is 0 to %d", CW_MAX_OVERLOAD);
    }
    for (uint32_t i = 0; i < sim->servers.all.count; i++) {
        const cw_node *node = sim->servers.all.items[i]->node;
        if (node && node->cell) {
            cw_cell_set_overload(node->cell, (unsigned)level);
        }
    }
    Py_RETURN_NONE;
}

static PyObject *tick_rate(PyObject *object, PyObject *unused) {
    (void)unused;
    const cw_sim *sim = cw_sim_of(object);
    return sim ? PyFloat_FromDouble(sim->config.settings.tick_rate) : NULL;
}

static PyObject *stats(PyObject *object, PyObject *unused) {
    (void)unused;
    const cw_sim *sim = cw_sim_of(object);
    return sim ? cw_counters_to_python(cw_servers_counters(sim)) : NULL;
}

static PyObject *set_store(PyObject *self, PyObject *args) {
    double delay;
    const char *failure;
    cw_sim *sim = open_sim_of(self);
    if (!sim || !PyArg_ParseTuple(args, "dz", &delay, &failure)) {
        return NULL;
    }
    if (!(delay >= 0 && delay <= 1e6)) {
        return PyErr_Format(PyExc_ValueError, "the store's delay is from 0 to 1,000,000 seconds");
    }
    cw_store_set_delay(sim->store, cw_time_from_seconds(delay));
    cw_store_set_failure(sim->store, failure);
    Py_RETURN_NONE;
}

static const PyMethodDef world_methods[] = {
    {"set_store", set_store, METH_VARARGS, NULL},
    {"restart", restart, METH_O, NULL},
    {"close", close_method, METH_NOARGS, NULL},
    {"step", step, METH_NOARGS, NULL},
    {"settle", settle, METH_NOARGS, NULL},
    {"reload", reload, METH_NOARGS, NULL},
    {"overload", overload, METH_O, NULL},
    {"stats", stats, METH_NOARGS, NULL},
    {"evaluate_on_base", evaluate_on_base, METH_VARARGS, NULL},
    {"tick_rate", tick_rate, METH_NOARGS, NULL},
    {0},
};

static bool add_methods(PyObject *type, const PyMethodDef *methods) {
    bool is_ok = true;
    for (const PyMethodDef *each = methods; is_ok && each->ml_name; each++) {
        PyObject *method = PyDescr_NewMethod((PyTypeObject *)type, (PyMethodDef *)each);
        is_ok = method && PyObject_SetAttrString(type, each->ml_name, method) == 0;
        Py_XDECREF(method);
    }
    return is_ok;
}

static PyObject *make_world_type(PyObject *module) {
    PyType_Slot slots[] = {
        {Py_tp_new, create_world},
        {Py_tp_dealloc, free_world},
        {Py_tp_methods, (void *)world_methods},
        {0, NULL},
    };
    PyType_Spec spec = {"_cellwright_sim.World", sizeof(cw_world_object), 0, Py_TPFLAGS_DEFAULT,
                        slots};
    PyObject *type = PyType_FromModuleAndSpec(module, &spec, NULL);
    if (type &&
        !(add_methods(type, cw_sim_client_methods) && add_methods(type, cw_sim_link_methods) &&
          add_methods(type, cw_sim_cluster_methods))) {
        Py_CLEAR(type);
    }
    return type;
}

static int execute(PyObject *module) {
    module_state *state = PyModule_GetState(module);
    state->interpreter = cw_interpreter_current();
    PyObject *world = make_world_type(module);
    PyObject *error =
        world ? PyErr_NewException("cellwright.testing.WorldError", PyExc_ValueError, NULL) : NULL;
    bool is_ok = error && PyModule_AddObjectRef(module, "World", world) == 0 &&
                 PyModule_AddObjectRef(module, "WorldError", error) == 0;
    Py_XDECREF(world);
    Py_XDECREF(error);
    return is_ok ? 0 : -1;
}

static PyObject *make_importable(PyObject *module, PyObject *unused) {
    (void)unused;
    const module_state *state = PyModule_GetState(module);
    bool is_ok = !state->schema || state->has_world ||
                 cw_scripts_make_importable(state->interpreter, state->schema, CW_ROLE_CELL);
    return is_ok ? Py_NewRef(Py_None) : NULL;
}

static const PyMethodDef functions[] = {{"make_importable", make_importable, METH_NOARGS, NULL},
                                        {0}};
static const PyModuleDef_Slot slots[] = {{Py_mod_exec, execute}, {0, NULL}};

/* CPython writes its own bookkeeping into a module's definition. */
static PyModuleDef definition = {
    PyModuleDef_HEAD_INIT,
    .m_name = "_cellwright_sim",
    .m_size = sizeof(module_state),
    .m_methods = (PyMethodDef *)functions,
    .m_slots = (PyModuleDef_Slot *)slots,
};

PyObject *cw_sim_module_init(void) {
    return PyModuleDef_Init(&definition);
}

bool cw_sim_module_set_world(const cw_schema *schema, cw_overrides overrides) {
    PyObject *module = PyImport_ImportModule("_cellwright_sim");
    if (!module) {
        return false;
    }
    module_state *state = PyModule_GetState(module);
    state->schema = schema;
    state->overrides = overrides;
    Py_DECREF(module);
    return true;
}
