/* The base's side of a reload. */
#include "server/base_script/internal.h"

#include "common/script/helper.h"
#include "common/script/reload.h"

#define SWAP(type, a, b)                                                                           \
    do {                                                                                           \
        type first = (a);                                                                          \
        (a) = (b);                                                                                 \
        (b) = first;                                                                               \
    } while (0)

static void check_proxies(const cw_base_runtime *runtime, cw_problems *problems) {
    for (uint32_t i = 0; i < runtime->schema->type_count; i++) {
        const cw_entity_type *type = &runtime->schema->types[i];
        if (runtime->classes[i].is_proxy != runtime->staged->classes[i].is_proxy) {
            const char *script = type->script[CW_ROLE_BASE];
            cw_problems_add(problems, CW_SEVERITY_ERROR, script ? script : type->source.file, 0,
                            "whether %s is a Proxy has changed, so restart the server", type->name);
        }
    }
}

/* `staged` is a copy of the runtime that holds nothing but the new scripts and their classes. */
void cw_base_runtime_stage(cw_base_runtime *runtime, const cw_schema *schema,
                           cw_problems *problems) {
    cw_interpreter *previous = cw_interpreter_enter(runtime->interpreter);
    cw_base_runtime *staged = runtime->staged = cw_alloc(1, sizeof *staged);
    *staged = (cw_base_runtime){.config = runtime->config,
                                .interpreter = runtime->interpreter,
                                .module = runtime->module,
                                .schema = runtime->schema,
                                .binding = runtime->binding};
    /* As at a start, a script cannot create entities while it is imported. */
    runtime->module->shared.running = NULL;
    if (cw_scripts_stage(&staged->scripts, runtime->interpreter, schema, CW_ROLE_BASE, problems)) {
        cw_base_classes_prepare(staged, problems);
        check_proxies(runtime, problems);
    }
    runtime->module->shared.running = &runtime->binding;
    cw_interpreter_leave(previous);
}

void cw_base_runtime_settle(cw_base_runtime *runtime, bool adopts, cw_problems *problems) {
    cw_interpreter *previous = cw_interpreter_enter(runtime->interpreter);
    cw_base_runtime *staged = runtime->staged;
    runtime->staged = NULL;
    if (adopts) {
        SWAP(cw_base_class *, runtime->classes, staged->classes);
        SWAP(cw_handler, runtime->on_start, staged->on_start);
        SWAP(cw_handler, runtime->on_login, staged->on_login);
        SWAP(cw_handler, runtime->on_stop, staged->on_stop);
    }
    cw_base_classes_free(staged);
    cw_scripts_settle(&runtime->scripts, &staged->scripts, adopts, problems);
    free(staged);
    if (adopts && runtime->config.is_clustered) {
        Py_XDECREF(cw_call_helper("checkpoints", "forget_classes", "()"));
        PyErr_Clear();
    }
    cw_interpreter_leave(previous);
}

void cw_base_runtime_announce(cw_base_runtime *runtime, const char *refusal) {
    cw_interpreter *previous = cw_interpreter_enter(runtime->interpreter);
    cw_scripts_announce(&runtime->scripts, refusal);
    cw_interpreter_leave(previous);
}
