/* Finding each class's callbacks once, and giving it its properties. */
#include "server/base_script/internal.h"

#include "common/script/helper.h"

const char *cw_base_callback_name(cw_base_hook hook) {
    static const char *const names[CW_BASE_HOOK_COUNT] = {
        [CW_BASE_HOOK_TIMER] = "onTimer",
        [CW_BASE_HOOK_DESTROY] = "onDestroy",
        [CW_BASE_HOOK_GET_CELL] = "onGetCell",
        [CW_BASE_HOOK_LOSE_CELL] = "onLoseCell",
        [CW_BASE_HOOK_CELL_FAILED] = "onCreateCellFailure",
        [CW_BASE_HOOK_GET_CLIENT] = "onClientEnabled",
        [CW_BASE_HOOK_LOSE_CLIENT] = "onClientDeath",
    };
    return names[hook];
}

static void find_handlers(const cw_base_runtime *runtime, const cw_entity_type *type,
                          cw_base_class *class) {
    cw_interpreter *interpreter = runtime->interpreter;
    PyObject *object = class->object;
    for (cw_base_hook hook = 0; hook < CW_BASE_HOOK_COUNT; hook++) {
        class->hooks[hook] = cw_handler_find(interpreter, object, cw_base_callback_name(hook));
    }
    if (((PyTypeObject *)object)->tp_init != runtime->module->entity_type->tp_init ||
        PyObject_HasAttrString(object, "@__init__")) {
        class->init = cw_handler_find(interpreter, object, "__init__");
    }
    class->on_client_get_cell = cw_handler_find(interpreter, object, "onClientGetCell");
    class->on_log_on_attempt = cw_handler_find(interpreter, object, "onLogOnAttempt");
    class->on_restore = cw_handler_find(interpreter, object, "onRestore");
    class->methods = cw_alloc(type->method_count[CW_ROLE_BASE], sizeof *class->methods);
    for (uint32_t i = 0; i < type->method_count[CW_ROLE_BASE]; i++) {
        class->methods[i] =
            cw_handler_find(interpreter, object, type->methods[CW_ROLE_BASE][i].name);
    }
}

/* A plain value in a class's body would hide the property, so it becomes its default. */
static void take_defaults(const cw_base_runtime *runtime, const cw_entity_type *type,
                          cw_base_class *class, cw_problems *problems) {
    class->defaults = PyDict_New();
    for (uint32_t i = 0; i < type->property_count; i++) {
        const cw_property *property = &type->properties[i];
        PyObject *value = property->flags & CW_ON_BASE
                              ? PyObject_GetAttrString(class->object, property->name)
                              : NULL;
        if (value && !Py_TYPE(value)->tp_descr_get) {
            PyDict_SetItemString(class->defaults, property->name, value);
        } else if (value && !Py_IS_TYPE(value, runtime->module->shared.property_type)) {
            cw_problems_add(problems, CW_SEVERITY_ERROR, property->source.file,
                            property->source.line,
                            "%s is a property, but the base class %s has a method of that name",
                            property->name, type->name);
        }
        Py_XDECREF(value);
        PyErr_Clear();
    }
}

static void install_descriptors(const cw_base_runtime *runtime, const cw_entity_type *type,
                                const cw_base_class *class, cw_problems *problems) {
    for (uint32_t i = 0; i < type->property_count; i++) {
        const cw_property *property = &type->properties[i];
        if (property->flags & CW_ON_BASE) {
            PyObject *descriptor =
                cw_property_new(&runtime->module->shared, &cw_base_property_access,
                                runtime->module->entity_type, type, property);
            if (!descriptor || PyObject_SetAttrString(class->object, property->name, descriptor)) {
                cw_add_exception(problems, type->source.file);
            }
            Py_XDECREF(descriptor);
        }
    }
}

static void check_player(const cw_base_runtime *runtime, cw_problems *problems) {
    const cw_entity_type *type = runtime->binding.player_type;
    if (type && type->has_part[CW_ROLE_BASE] && !runtime->classes[type->index].is_proxy) {
        const char *script = type->script[CW_ROLE_BASE];
        cw_problems_add(problems, CW_SEVERITY_ERROR, script ? script : type->source.file, 0,
                        "%s is the player, so its base class must derive from cellwright.Proxy",
                        type->name);
    }
}

void cw_base_classes_prepare(cw_base_runtime *runtime, cw_problems *problems) {
    const cw_schema *schema = runtime->schema;
    runtime->classes = cw_alloc(schema->type_count, sizeof *runtime->classes);
    /* Classes inherit from each other, so all are read before any is changed. */
    for (uint32_t i = 0; i < schema->type_count; i++) {
        cw_base_class *class = &runtime->classes[i];
        class->object = runtime->scripts.classes[i];
        if (class->object) {
            class->is_proxy =
                PyType_IsSubtype((PyTypeObject *)class->object, runtime->module->proxy_type);
            find_handlers(runtime, &schema->types[i], class);
            take_defaults(runtime, &schema->types[i], class, problems);
        }
    }
    for (uint32_t i = 0; i < schema->type_count; i++) {
        if (runtime->classes[i].object) {
            install_descriptors(runtime, &schema->types[i], &runtime->classes[i], problems);
        }
    }
    check_player(runtime, problems);
    PyObject *main = runtime->scripts.main;
    runtime->on_start = cw_handler_find(runtime->interpreter, main, "onStart");
    runtime->on_login = cw_handler_find(runtime->interpreter, main, "onLogin");
    runtime->on_stop = cw_handler_find(runtime->interpreter, main, "onStop");
}

void cw_base_classes_free(cw_base_runtime *runtime) {
    for (uint32_t i = 0; runtime->classes && i < runtime->schema->type_count; i++) {
        cw_base_class *class = &runtime->classes[i];
        for (cw_base_hook hook = 0; hook < CW_BASE_HOOK_COUNT; hook++) {
            cw_handler_free(&class->hooks[hook]);
        }
        uint32_t method_count = runtime->schema->types[i].method_count[CW_ROLE_BASE];
        for (uint32_t j = 0; class->methods && j < method_count; j++) {
            cw_handler_free(&class->methods[j]);
        }
        cw_handler_free(&class->init);
        cw_handler_free(&class->on_client_get_cell);
        cw_handler_free(&class->on_log_on_attempt);
        cw_handler_free(&class->on_restore);
        Py_XDECREF(class->defaults);
        free(class->methods);
    }
    free(runtime->classes);
    runtime->classes = NULL;
    cw_handler_free(&runtime->on_start);
    cw_handler_free(&runtime->on_login);
    cw_handler_free(&runtime->on_stop);
}
