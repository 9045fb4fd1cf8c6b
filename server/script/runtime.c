#include "server/script/troupe.h"

#include "common/script/helper.h"
#include "common/script/tasks.h"

static bool load_scripts(cw_runtime *runtime, cw_problems *problems) {
    uint32_t errors = problems->errors;
    cw_error error;
    PyObject *module = cw_interpreter_prepare(runtime->interpreter, CW_ROLE_CELL, &error);
    if (!module) {
        cw_problems_add(problems, CW_SEVERITY_ERROR, runtime->schema->root, 0, "%s", error.message);
        return false;
    }
    runtime->module = PyModule_GetState(module);
    if (runtime->config.cell.is_clustered && !cw_troupe_admit(runtime)) {
        return cw_add_exception(problems, runtime->schema->root);
    }
    cw_prepare_binding(runtime, module);
    if (cw_gameplay_start(runtime, problems) && !runtime->config.sibling &&
        cw_scripts_load(&runtime->scripts, runtime->interpreter, runtime->schema, CW_ROLE_CELL,
                        problems)) {
        cw_classes_prepare(runtime, problems);
    }
    return problems->errors == errors;
}

static void free_main_hooks(cw_runtime *runtime) {
    cw_handler_free(&runtime->on_start);
    cw_handler_free(&runtime->on_cell_start);
    cw_handler_free(&runtime->on_login);
    cw_handler_free(&runtime->on_stop);
}

void cw_find_main_hooks(cw_runtime *runtime) {
    free_main_hooks(runtime);
    PyObject *main = runtime->scripts.main;
    runtime->on_start = cw_handler_find(runtime->interpreter, main, "onStart");
    runtime->on_cell_start = cw_handler_find(runtime->interpreter, main, "onCellStart");
    runtime->on_login = cw_handler_find(runtime->interpreter, main, "onLogin");
    runtime->on_stop = cw_handler_find(runtime->interpreter, main, "onStop");
}

cw_runtime *cw_runtime_create(const cw_runtime_config *config, cw_problems *problems) {
    cw_runtime *runtime = cw_alloc(1, sizeof *runtime);
    runtime->config = *config;
    runtime->interpreter = config->interpreter;
    runtime->schema = config->cell.schema;
    runtime->tick_seconds = PyFloat_FromDouble(1 / config->cell.settings->tick_rate);
    if (!load_scripts(runtime, problems)) {
        cw_runtime_destroy(runtime);
        return NULL;
    }
    if (!config->sibling) {
        cw_find_main_hooks(runtime);
    }
    runtime->config.cell.hooks = cw_hooks_of(runtime);
    runtime->cell = cw_cell_create(&runtime->config.cell);
    runtime->module->runtime = runtime;
    cw_binding_start(&runtime->binding, runtime->scripts.main);
    if (!cw_stored_create(runtime, problems) || !cw_levels_open_default(runtime, problems)) {
        cw_runtime_destroy(runtime);
        return NULL;
    }
    if (runtime->troupe) {
        runtime->troupe->converter = runtime->converter;
        cw_runtime_enter(runtime->troupe->acting);
    }
    return runtime;
}

void cw_runtime_destroy(cw_runtime *runtime) {
    if (!runtime) {
        return;
    }
    runtime->is_ending = true;
    runtime->frontier = NULL;
    if (runtime->cell) {
        cw_troupe_visit(runtime);
        cw_tasks_end_all(runtime->interpreter);
        runtime->module->runtime = NULL;
        cw_binding_stop(&runtime->binding);
        cw_storage_destroy(runtime->storage);
        cw_cell_destroy(runtime->cell);
        runtime->cell = NULL;
    }
    cw_gameplay_stop(runtime);
    Py_XDECREF(runtime->levels);
    if (!runtime->troupe || cw_troupe_dismiss(runtime)) {
        free_main_hooks(runtime);
        cw_classes_free(runtime);
        cw_scripts_free(&runtime->scripts);
    }
    Py_XDECREF(runtime->set_aside);
    Py_XDECREF(runtime->tick_seconds);
    for (size_t i = 0; i < CW_VECTOR_ATTRIBUTE_COUNT; i++) {
        Py_XDECREF(runtime->vector_names[i]);
    }
    free(runtime);
}

cw_cell *cw_runtime_cell(const cw_runtime *runtime) {
    return runtime->cell;
}

cw_storage *cw_runtime_storage(const cw_runtime *runtime) {
    return runtime->storage;
}

void cw_runtime_start_cell(cw_runtime *runtime) {
    if (!runtime->has_started) {
        runtime->has_started = true;
        cw_call_main(runtime->interpreter, &runtime->on_cell_start, "onCellStart", NULL, 0);
    }
}

bool cw_runtime_start(cw_runtime *runtime, cw_error *error) {
    cw_runtime_start_cell(runtime);
    cw_levels_populate_default(runtime);
    if (!cw_storage_load_at_start(runtime->storage, error)) {
        return false;
    }
    PyObject *space = PyLong_FromLong(CW_DEFAULT_SPACE);
    cw_call_main(runtime->interpreter, &runtime->on_start, "onStart", &space, 1);
    Py_XDECREF(space);
    return true;
}

bool cw_runtime_stop(cw_runtime *runtime) {
    return cw_call_main(runtime->interpreter, &runtime->on_stop, "onStop", NULL, 0);
}
