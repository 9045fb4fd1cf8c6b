#include "server/script/internal.h"

#include "common/script/tasks.h"
#include "common/script/watchdog.h"

static PyObject *entity_to_python(void *context, int32_t id) {
    const cw_runtime *runtime = context;
    const cw_entity *entity = runtime->cell ? cw_cell_find(runtime->cell, (uint32_t)id) : NULL;
    return Py_NewRef(entity && entity->script ? entity->script : Py_None);
}

static int entity_from_python(void *context, PyObject *object, int32_t *id) {
    const cw_runtime *runtime = context;
    if (!PyObject_TypeCheck(object, runtime->module->entity_type)) {
        return 0;
    }
    *id = (int32_t)((cw_entity_object *)object)->id;
    return 1;
}

static bool load_scripts(cw_runtime *runtime, cw_problems *problems) {
    uint32_t errors = problems->errors;
    cw_error error;
    PyObject *module = cw_interpreter_prepare(runtime->interpreter, CW_ROLE_CELL, &error);
    if (!module) {
        cw_problems_add(problems, CW_SEVERITY_ERROR, runtime->schema->root, 0, "%s", error.message);
        return false;
    }
    runtime->module = PyModule_GetState(module);
    if (cw_gameplay_start(runtime, problems) &&
        cw_scripts_load(&runtime->scripts, runtime->interpreter, runtime->schema, CW_ROLE_CELL,
                        problems)) {
        cw_classes_prepare(runtime, problems);
    }
    return problems->errors == errors;
}

cw_runtime *cw_runtime_create(const cw_runtime_config *config, cw_problems *problems) {
    cw_runtime *runtime = cw_alloc(1, sizeof *runtime);
    runtime->config = *config;
    runtime->interpreter = config->interpreter;
    runtime->schema = config->cell.schema;
    runtime->converter = (cw_converter){.interpreter = config->interpreter,
                                        .entity_to_python = entity_to_python,
                                        .entity_from_python = entity_from_python,
                                        .context = runtime};
    runtime->tick_seconds = PyFloat_FromDouble(1 / config->cell.settings->tick_rate);
    if (!load_scripts(runtime, problems)) {
        cw_runtime_destroy(runtime);
        return NULL;
    }
    PyObject *main = runtime->scripts.main;
    runtime->on_start = cw_handler_find(runtime->interpreter, main, "onStart");
    runtime->on_login = cw_handler_find(runtime->interpreter, main, "onLogin");
    runtime->on_stop = cw_handler_find(runtime->interpreter, main, "onStop");

    runtime->config.cell.hooks = cw_hooks_of(runtime);
    runtime->cell = cw_cell_create(&runtime->config.cell);
    runtime->module->runtime = runtime;
    if (!cw_levels_open_default(runtime, problems)) {
        cw_runtime_destroy(runtime);
        return NULL;
    }
    return runtime;
}

void cw_runtime_destroy(cw_runtime *runtime) {
    if (!runtime) {
        return;
    }
    if (runtime->cell) {
        cw_tasks_end_all(runtime->interpreter);
        runtime->module->runtime = NULL;
        cw_cell_destroy(runtime->cell);
        runtime->cell = NULL;
    }
    cw_gameplay_stop(runtime);
    Py_XDECREF(runtime->levels);
    cw_handler_free(&runtime->on_start);
    cw_handler_free(&runtime->on_login);
    cw_handler_free(&runtime->on_stop);
    cw_classes_free(runtime);
    cw_scripts_free(&runtime->scripts);
    Py_XDECREF(runtime->tick_seconds);
    for (size_t i = 0; i < CW_VECTOR_ATTRIBUTE_COUNT; i++) {
        Py_XDECREF(runtime->vector_names[i]);
    }
    free(runtime);
}

cw_cell *cw_runtime_cell(const cw_runtime *runtime) {
    return runtime->cell;
}

/* Filling a large world, or saving one, may rightly take longer than a callback. */
static bool call_main(cw_runtime *runtime, const cw_handler *handler, const char *name,
                      PyObject *const *arguments, size_t count) {
    if (!cw_handler_exists(handler)) {
        return true;
    }
    cw_watchdog *watchdog = runtime->interpreter->watchdog;
    double limit = cw_watchdog_set_limit(watchdog, CW_START_UP_SECONDS);
    if (limit == 0 || limit > CW_START_UP_SECONDS) {
        cw_watchdog_set_limit(watchdog, limit);
    }
    PyObject *result = cw_handler_call(runtime->interpreter, handler, NULL, arguments, count);
    cw_watchdog_set_limit(watchdog, limit);
    if (!result) {
        cw_report_exception(runtime->interpreter, "main: %s", name);
        return false;
    }
    cw_watchdog_release(watchdog, result);
    return true;
}

bool cw_runtime_start(cw_runtime *runtime) {
    cw_levels_populate_default(runtime);
    PyObject *space = PyLong_FromLong(CW_DEFAULT_SPACE);
    bool is_ok = call_main(runtime, &runtime->on_start, "onStart", &space, 1);
    Py_XDECREF(space);
    return is_ok;
}

bool cw_runtime_stop(cw_runtime *runtime) {
    return call_main(runtime, &runtime->on_stop, "onStop", NULL, 0);
}
