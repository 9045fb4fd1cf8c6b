/* Loading a world's client scripts, and attaching them to clients. */
#include "client/script/internal.h"

#include "common/script/report.h"
#include "common/script/watchdog.h"

/* A MAILBOX reads as an id, since its entity may be out of view. */
static PyObject *entity_to_python(void *context, int32_t id) {
    (void)context;
    return PyLong_FromLong(id);
}

static int entity_from_python(void *context, PyObject *object, int32_t *id) {
    const cw_client_module *module = context;
    if (!PyObject_TypeCheck(object, module->entity_type)) {
        return 0;
    }
    *id = ((cw_client_entity *)object)->id;
    if (*id < 0) {
        PyErr_SetString(PyExc_TypeError, "a client-only entity cannot be a value");
        return -1;
    }
    return 1;
}

static bool load(cw_client_scripts *scripts, cw_problems *problems) {
    cw_interpreter *interpreter = scripts->interpreter;
    if (!cw_scripts_load(&scripts->loaded, interpreter, scripts->schema, CW_ROLE_CLIENT,
                         problems)) {
        return false;
    }
    scripts->module = PyModule_GetState(cw_interpreter_prepare(interpreter, CW_ROLE_CLIENT, NULL));
    bool is_kbengine_bot =
        scripts->schema->uses_bots && scripts->schema->dialect == CW_DIALECT_KBENGINE;
    scripts->converter = (cw_converter){.interpreter = interpreter,
                                        .skips_converters = is_kbengine_bot,
                                        .entity_to_python = entity_to_python,
                                        .entity_from_python = entity_from_python,
                                        .context = scripts->module};
    PyObject *main = scripts->loaded.main;
    scripts->on_connected = cw_handler_find(interpreter, main, "onConnected");
    scripts->on_disconnected = cw_handler_find(interpreter, main, "onDisconnected");
    scripts->on_frame = cw_handler_find(interpreter, main, "onFrame");
    scripts->on_level_changed = cw_handler_find(interpreter, main, "onLevelChanged");
    return cw_client_classes_load(scripts, problems);
}

cw_client_scripts *cw_client_scripts_load(cw_interpreter *interpreter, const cw_schema *schema,
                                          cw_problems *problems) {
    cw_client_scripts *scripts = cw_alloc(1, sizeof *scripts);
    scripts->interpreter = interpreter;
    scripts->schema = schema;
    cw_interpreter *previous = cw_interpreter_enter(interpreter);
    bool is_loaded = load(scripts, problems);
    cw_interpreter_leave(previous);
    if (!is_loaded) {
        cw_client_scripts_free(scripts);
        return NULL;
    }
    return scripts;
}

void cw_client_scripts_free(cw_client_scripts *scripts) {
    if (!scripts) {
        return;
    }
    cw_interpreter *previous = cw_interpreter_enter(scripts->interpreter);
    cw_client_classes_free(scripts);
    cw_handler_free(&scripts->on_connected);
    cw_handler_free(&scripts->on_disconnected);
    cw_handler_free(&scripts->on_frame);
    cw_handler_free(&scripts->on_level_changed);
    Py_CLEAR(scripts->preloads);
    cw_scripts_free(&scripts->loaded);
    cw_interpreter_leave(previous);
    free(scripts);
}

cw_script_scope cw_scripted_client_enter(cw_scripted_client *scripted) {
    cw_client_scripts *scripts = scripted->scripts;
    cw_interpreter *interpreter = scripts->interpreter;
    cw_script_scope scope = {scripts, scripts->module->current, cw_interpreter_enter(interpreter),
                             interpreter->on_exception, interpreter->exception_context};
    scripts->module->current = scripted;
    if (scripted->on_exception) {
        interpreter->on_exception = scripted->on_exception;
        interpreter->exception_context = scripted->exception_context;
    }
    return scope;
}

void cw_scripted_client_leave(cw_script_scope scope) {
    scope.scripts->module->current = scope.client;
    scope.scripts->interpreter->on_exception = scope.on_exception;
    scope.scripts->interpreter->exception_context = scope.exception_context;
    cw_interpreter_leave(scope.interpreter);
}

/* `done` has the functions that have run: one module may import another's. */
static void run_preload(cw_client_scripts *scripts, PyObject *module, const char *name,
                        PyObject *done) {
    cw_interpreter *interpreter = scripts->interpreter;
    cw_handler handler = cw_handler_find(interpreter, module, "preload");
    if (cw_handler_exists(&handler) && PySequence_Contains(done, handler.function) == 0 &&
        PyList_Append(done, handler.function) == 0) {
        Py_XDECREF(cw_handler_call(interpreter, &handler, NULL, &scripts->preloads, 1));
    }
    cw_report_exception(interpreter, "%s.py: preload", name);
    cw_handler_free(&handler);
}

static bool gather_preloads(cw_client_scripts *scripts) {
    PyObject *done = PyList_New(0);
    scripts->preloads = done ? PyList_New(0) : NULL;
    if (scripts->preloads) {
        for (uint32_t i = 0; i < scripts->schema->type_count; i++) {
            run_preload(scripts, scripts->loaded.modules[i], scripts->schema->types[i].name, done);
        }
        run_preload(scripts, scripts->loaded.main, "main", done);
    }
    Py_XDECREF(done);
    return scripts->preloads != NULL;
}

cw_scripted_client *cw_scripted_client_attach(cw_client_scripts *scripts, cw_client *client,
                                              cw_exception_listener *on_exception, void *context) {
    cw_scripted_client *scripted = cw_alloc(1, sizeof *scripted);
    *scripted = (cw_scripted_client){.scripts = scripts,
                                     .client = client,
                                     .on_exception = on_exception,
                                     .exception_context = context};
    cw_client_listen(client, cw_scripted_client_hear, scripted);
    cw_script_scope scope = cw_scripted_client_enter(scripted);
    scripted->entities = PyDict_New();
    scripted->timer_functions = PyDict_New();
    if (!scripted->entities || !scripted->timer_functions) {
        abort(); /* as cw_alloc does without memory */
    }
    cw_client_begin(client);
    if (!(scripts->preloads || gather_preloads(scripts)) ||
        !cw_request_resources(scripted, 0, scripts->preloads)) {
        cw_report_exception(scripts->interpreter, "preload");
    }
    cw_client_end(client);
    cw_scripted_client_leave(scope);
    return scripted;
}

void cw_scripted_client_detach(cw_scripted_client *scripted) {
    if (!scripted) {
        return;
    }
    cw_client_unlisten(scripted->client, cw_scripted_client_hear, scripted);
    cw_script_scope scope = cw_scripted_client_enter(scripted);
    /* Releasing objects runs their __del__, which must find no client to add anything to. */
    scripted->scripts->module->current = NULL;
    PyObject *id, *entity;
    for (Py_ssize_t at = 0; PyDict_Next(scripted->entities, &at, &id, &entity);) {
        ((cw_client_entity *)entity)->owner = NULL;
    }
    while (scripted->models) {
        cw_model_release(scripted->models);
    }
    cw_watchdog_arm(scripted->scripts->interpreter->watchdog);
    Py_CLEAR(scripted->entities);
    Py_CLEAR(scripted->timer_functions);
    cw_watchdog_disarm(scripted->scripts->interpreter->watchdog);
    cw_scripted_client_leave(scope);
    cw_array_free(&scripted->timers);
    free(scripted);
}

void cw_scripted_client_frame(cw_scripted_client *scripted) {
    cw_time now = cw_script_time(scripted);
    cw_time elapsed = now - scripted->last_frame_at;
    scripted->last_frame_at = now;
    const cw_handler *on_frame = &scripted->scripts->on_frame;
    bool is_connected = cw_client_get_state(scripted->client) == CW_CLIENT_CONNECTED;

    cw_client *client = scripted->client;
    cw_client_begin(client);
    cw_script_scope scope = cw_scripted_client_enter(scripted);
    cw_models_report_failures(scripted);
    cw_run_script_timers(scripted);
    if (is_connected && cw_handler_exists(on_frame)) {
        cw_call_main_hook(scripted, on_frame, "onFrame",
                          PyFloat_FromDouble(cw_time_to_seconds(elapsed)));
    }
    cw_scripted_client_leave(scope);
    cw_client_end(client);
}

bool cw_client_scripts_require_thread(const cw_client_scripts *scripts) {
    return cw_is_on_script_thread(scripts->module);
}

cw_converter *cw_client_scripts_converter(cw_client_scripts *scripts) {
    return &scripts->converter;
}
