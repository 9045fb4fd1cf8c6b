#include "server/base_script/internal.h"

#include "common/source/files.h"

bool cw_has_base_scripts(const cw_schema *schema) {
    bool has_any = false;
    for (uint32_t i = 0; i < schema->type_count; i++) {
        const cw_entity_type *type = &schema->types[i];
        has_any |= type->script[CW_ROLE_BASE] ||
                   (schema->dialect == CW_DIALECT_CELLWRIGHT && type->has_part[CW_ROLE_BASE]);
    }
    char *main = cw_format("%s/main.py", schema->script_folder[CW_ROLE_BASE]);
    has_any |= cw_path_is_file(main);
    free(main);
    return has_any;
}

/* ---- How the shared bindings reach the base ---- */

static PyObject *find(void *context, uint32_t id) {
    const cw_base_runtime *runtime = context;
    const cw_base_entity *entity = runtime->base ? cw_base_find(runtime->base, id) : NULL;
    return entity ? entity->script : NULL;
}

static PyObject *next(void *context, uint32_t *slot, uint32_t *id) {
    const cw_base_entity *entity = cw_base_next(((cw_base_runtime *)context)->base, slot);
    *id = entity ? entity->id : 0;
    return entity ? entity->script : NULL;
}

static uint32_t count(void *context) {
    return cw_base_get_stats(((cw_base_runtime *)context)->base).entities;
}

static bool identify(void *context, PyObject *object, cw_mailbox *mailbox) {
    if (!PyObject_TypeCheck(object, ((cw_base_runtime *)context)->module->entity_type)) {
        return false;
    }
    const cw_base_object *self = (cw_base_object *)object;
    *mailbox = (cw_mailbox){self->id, self->type->index, CW_ROLE_BASE};
    return true;
}

static cw_mailbox find_player(void *context, const char *name) {
    return cw_base_find_player(((cw_base_runtime *)context)->base, name);
}

static const cw_role_access role_access = {
    .role = CW_ROLE_BASE,
    .find = find,
    .next = next,
    .count = count,
    .identify = identify,
    .find_player = find_player,
};

/* ---- Its life ---- */

static bool load_scripts(cw_base_runtime *runtime, cw_problems *problems) {
    const cw_base_config *config = &runtime->config.base;
    uint32_t errors = problems->errors;
    cw_error error;
    PyObject *module = cw_interpreter_prepare(runtime->interpreter, CW_ROLE_BASE, &error);
    if (!module) {
        cw_problems_add(problems, CW_SEVERITY_ERROR, runtime->schema->root, 0, "%s", error.message);
        return false;
    }
    runtime->module = PyModule_GetState(module);
    runtime->binding = (cw_binding){
        .access = &role_access,
        .context = runtime,
        .interpreter = runtime->interpreter,
        .schema = runtime->schema,
        .player_type = cw_find_type(runtime->schema, config->settings->player),
        .post = config->post,
        .call_timeout = config->settings->script.call_timeout,
        .is_clustered = runtime->config.is_clustered,
    };
    cw_binding_prepare(&runtime->binding, module);
    if (cw_scripts_load(&runtime->scripts, runtime->interpreter, runtime->schema, CW_ROLE_BASE,
                        problems)) {
        cw_base_classes_prepare(runtime, problems);
    }
    return problems->errors == errors;
}

uint32_t cw_base_scripts_check(cw_interpreter *interpreter, const cw_schema *schema,
                               const cw_settings *settings, cw_problems *problems) {
    if (schema->dialect != CW_DIALECT_CELLWRIGHT) {
        return cw_scripts_check(interpreter, schema, CW_ROLE_BASE, problems);
    }
    uint32_t count = cw_scripts_compile(interpreter, schema, CW_ROLE_BASE, problems);
    cw_base_runtime runtime = {
        .config.base.settings = settings, .interpreter = interpreter, .schema = schema};
    load_scripts(&runtime, problems);
    cw_base_classes_free(&runtime);
    cw_scripts_free(&runtime.scripts);
    return count;
}

cw_base_runtime *cw_base_runtime_create(const cw_base_runtime_config *config,
                                        cw_problems *problems) {
    cw_error error;
    cw_interpreter *interpreter = cw_interpreter_create(config->host, &error);
    if (!interpreter) {
        cw_problems_add(problems, CW_SEVERITY_ERROR, config->base.schema->root, 0, "%s",
                        error.message);
        return NULL;
    }
    cw_base_runtime *runtime = cw_alloc(1, sizeof *runtime);
    runtime->config = *config;
    runtime->interpreter = interpreter;
    runtime->schema = config->base.schema;
    cw_interpreter *previous = cw_interpreter_enter(interpreter);
    if (config->prepare) {
        config->prepare(config->context, interpreter);
    }
    if (load_scripts(runtime, problems)) {
        runtime->config.base.hooks = cw_base_hooks_of(runtime);
        runtime->base = cw_base_create(&runtime->config.base);
        runtime->module->runtime = runtime;
        cw_binding_start(&runtime->binding, runtime->scripts.main);
        cw_base_stored_create(runtime, problems);
    }
    cw_interpreter_leave(previous);
    if (!runtime->storage) {
        cw_base_runtime_destroy(runtime);
        return NULL;
    }
    return runtime;
}

void cw_base_runtime_destroy(cw_base_runtime *runtime) {
    if (!runtime) {
        return;
    }
    cw_interpreter *previous = cw_interpreter_enter(runtime->interpreter);
    if (runtime->base) {
        cw_tasks_end_all(runtime->interpreter);
        runtime->module->runtime = NULL;
        cw_binding_stop(&runtime->binding);
        cw_storage_destroy(runtime->storage);
        runtime->storage = NULL;
        cw_base_destroy(runtime->base);
        runtime->base = NULL;
    }
    cw_base_classes_free(runtime);
    cw_scripts_free(&runtime->scripts);
    cw_interpreter_leave(previous);
    cw_interpreter_destroy(runtime->interpreter);
    free(runtime);
}

static void call_main(cw_base_runtime *runtime, const cw_handler *handler, const char *name) {
    cw_interpreter *previous = cw_interpreter_enter(runtime->interpreter);
    cw_call_main(runtime->interpreter, handler, name, NULL, 0);
    cw_interpreter_leave(previous);
}

bool cw_base_runtime_start(cw_base_runtime *runtime, cw_error *error) {
    cw_interpreter *previous = cw_interpreter_enter(runtime->interpreter);
    bool is_loaded = cw_storage_load_at_start(runtime->storage, error);
    cw_interpreter_leave(previous);
    if (is_loaded) {
        call_main(runtime, &runtime->on_start, "onStart");
    }
    return is_loaded;
}

void cw_base_runtime_stop(cw_base_runtime *runtime) {
    call_main(runtime, &runtime->on_stop, "onStop");
}

void cw_base_runtime_tick(cw_base_runtime *runtime) {
    cw_interpreter *previous = cw_interpreter_enter(runtime->interpreter);
    cw_storage_receive(runtime->storage);
    cw_base_tick(runtime->base);
    cw_tasks_run(runtime->interpreter, cw_base_time(runtime->base));
    cw_interpreter_leave(previous);
}

void cw_base_runtime_flush(cw_base_runtime *runtime, bool is_last) {
    cw_interpreter *previous = cw_interpreter_enter(runtime->interpreter);
    cw_storage_flush(runtime->storage, is_last);
    cw_interpreter_leave(previous);
}

void cw_base_runtime_take(cw_base_runtime *runtime, const cw_mail *mail) {
    cw_interpreter *previous = cw_interpreter_enter(runtime->interpreter);
    cw_base_take(runtime->base, mail);
    cw_interpreter_leave(previous);
}

cw_base *cw_base_runtime_base(const cw_base_runtime *runtime) {
    return runtime->base;
}

cw_interpreter *cw_base_runtime_interpreter(const cw_base_runtime *runtime) {
    return runtime->interpreter;
}
