/* Fits a world's classes to their definitions: finds their handlers, and gives them descriptors. */
#include "server/binding/in_place.h"
#include "server/script/troupe.h"

/* What a class's body may set for all its entities, beside its properties. */
static const char *const class_settings[] = {
    "alwaysActive", "alwaysRelevant", "appealRadius",  "layers",
    "topSpeed",     "topSpeedY",      "visibleLayers",
};

const char *cw_callback_name(cw_hook hook) {
    static const char *const names[CW_HOOK_COUNT] = {
        [CW_HOOK_TICK] = "onTick",
        [CW_HOOK_THINK] = "onThink",
        [CW_HOOK_TIMER] = "onTimer",
        [CW_HOOK_MOVE] = "onMove",
        [CW_HOOK_ENTER_TRAP] = "onEnterTrap",
        [CW_HOOK_LEAVE_TRAP] = "onLeaveTrap",
        [CW_HOOK_ENTERED_AOI] = "onEnteredAoI",
        [CW_HOOK_LEFT_AOI] = "onLeftAoI",
        [CW_HOOK_WITNESSED] = "onWitnessed",
        [CW_HOOK_LOGOUT] = "onLogout",
        [CW_HOOK_DESTROY] = "onDestroy",
        [CW_HOOK_TOUCH] = "onTouch",
        [CW_HOOK_BLOCKED] = "onBlocked",
        [CW_HOOK_GET_WITNESS] = "onGetWitness",
        [CW_HOOK_LOSE_WITNESS] = "onLoseWitness",
        [CW_HOOK_REACHED] = "onReached",
        [CW_HOOK_MOVE_FAILURE] = "onMoveFailure",
    };
    return names[hook];
}

static void find_handlers(cw_runtime *runtime, const cw_entity_type *type, cw_class *class) {
    cw_interpreter *interpreter = runtime->interpreter;
    for (cw_hook hook = 0; hook < CW_HOOK_COUNT; hook++) {
        class->hooks[hook] = cw_handler_find(interpreter, class->object, cw_callback_name(hook));
        runtime->handled[type->index] |= (uint32_t)cw_handler_exists(&class->hooks[hook]) << hook;
    }
    if (((PyTypeObject *)class->object)->tp_init != runtime->module->entity_type->tp_init ||
        PyObject_HasAttrString(class->object, "@__init__")) {
        class->init = cw_handler_find(interpreter, class->object, "__init__");
    }
    runtime->handled[type->index] |= 1U << CW_HOOK_THINK; /* any entity may call setThink */
    class->has_user_objects = cw_type_has_user_objects(type);
    runtime->handled[type->index] |= (uint32_t) class->has_user_objects << CW_HOOK_DESTROY;
    class->on_set_up = cw_handler_find(interpreter, class->object, "onSetUp");
    class->on_spawn = cw_handler_find(interpreter, class->object, "onSpawn");
    if (runtime->troupe) {
        class->on_entered_cell = cw_handler_find(interpreter, class->object, "onEnteredCell");
        class->on_restore = cw_handler_find(interpreter, class->object, "onRestore");
    }
    class->methods = cw_alloc(type->method_count[CW_ROLE_CELL], sizeof *class->methods);
    for (uint32_t i = 0; i < type->method_count[CW_ROLE_CELL]; i++) {
        const cw_method *method = &type->methods[CW_ROLE_CELL][i];
        if (method->exposure != CW_NOT_EXPOSED || runtime->config.cell.post || runtime->troupe) {
            class->methods[i] = cw_handler_find(interpreter, class->object, method->name);
        }
    }
}

/* A plain value in a class's body would hide the engine's attribute, so it becomes a default.
 * False if the script has a method or other descriptor of that name. */
static bool take_default(const cw_runtime *runtime, cw_class *class, const char *name) {
    PyObject *value = PyObject_GetAttrString(class->object, name);
    if (!value) {
        PyErr_Clear();
        return true;
    }
    bool is_plain = !Py_TYPE(value)->tp_descr_get;
    if (is_plain && PyDict_SetItemString(class->defaults, name, value) < 0) {
        PyErr_Clear();
    }
    PyObject *built_in = PyDict_GetItemString(runtime->module->entity_type->tp_dict, name);
    bool is_ours = value == built_in || Py_IS_TYPE(value, runtime->module->shared.property_type);
    Py_DECREF(value);
    return is_plain || is_ours;
}

static void take_defaults(const cw_runtime *runtime, const cw_entity_type *type, cw_class *class,
                          cw_problems *problems) {
    class->defaults = PyDict_New();
    for (size_t i = 0; i < CW_COUNT_OF(class_settings); i++) {
        take_default(runtime, class, class_settings[i]);
    }
    for (uint32_t i = 0; i < type->property_count; i++) {
        const cw_property *property = &type->properties[i];
        if (property->flags & CW_ON_CELL && !take_default(runtime, class, property->name)) {
            cw_problems_add(problems, CW_SEVERITY_ERROR, property->source.file,
                            property->source.line,
                            "%s is a property, but the cell class %s has a method of that name",
                            property->name, type->name);
        }
    }
}

/* Takes the descriptor, which may be NULL with an exception set. */
static void install(const cw_entity_type *type, const cw_class *class, const char *name,
                    PyObject *descriptor, cw_problems *problems) {
    if (!descriptor || PyObject_SetAttrString(class->object, name, descriptor) < 0) {
        cw_error error;
        cw_fail_with_exception(&error);
        cw_problems_add(problems, CW_SEVERITY_ERROR, type->source.file, type->source.line,
                        "cannot give the class %s its attribute %s: %s", type->name, name,
                        error.message);
    }
    Py_XDECREF(descriptor);
}

static void install_descriptors(const cw_runtime *runtime, const cw_entity_type *type,
                                const cw_class *class, cw_problems *problems) {
    PyObject *entity_class = (PyObject *)runtime->module->entity_type;
    for (size_t i = 0; i < CW_COUNT_OF(class_settings); i++) {
        const char *name = class_settings[i];
        if (PyDict_GetItemString(class->defaults, name)) {
            install(type, class, name, PyObject_GetAttrString(entity_class, name), problems);
        }
    }
    for (uint32_t i = 0; i < type->property_count; i++) {
        const cw_property *property = &type->properties[i];
        if (property->flags & CW_ON_CELL) {
            install(type, class, property->name, cw_property_descriptor(runtime, type, property),
                    problems);
        }
    }
}

static void fit_to_cluster(const cw_runtime *runtime, const cw_entity_type *type, cw_class *class,
                           cw_problems *problems) {
    PyObject *declared = PyList_New(0);
    for (uint32_t i = 0; declared && i < type->method_count[CW_ROLE_CELL]; i++) {
        const cw_method *method = &type->methods[CW_ROLE_CELL][i];
        cw_list_take(&declared, Py_BuildValue("sI", method->name, method->result_count));
    }
    PyObject *has_slots = cw_call_borders(runtime, "fit", "(ON)", class->object, declared);
    if (!has_slots) {
        cw_add_exception(problems, type->source.file);
    }
    class->has_slots = has_slots == Py_True;
    Py_XDECREF(has_slots);
}

void cw_classes_prepare(cw_runtime *runtime, cw_problems *problems) {
    const cw_schema *schema = runtime->schema;
    runtime->classes = cw_alloc(schema->type_count, sizeof *runtime->classes);
    runtime->handled = cw_alloc(schema->type_count, sizeof *runtime->handled);
    /* Classes inherit from each other, so all are read before any is changed. */
    for (uint32_t i = 0; i < schema->type_count; i++) {
        cw_class *class = &runtime->classes[i];
        class->object = runtime->scripts.classes[i];
        if (class->object) {
            find_handlers(runtime, &schema->types[i], class);
            take_defaults(runtime, &schema->types[i], class, problems);
        }
    }
    for (uint32_t i = 0; i < schema->type_count; i++) {
        if (runtime->classes[i].object) {
            install_descriptors(runtime, &schema->types[i], &runtime->classes[i], problems);
            cw_gameplay_fit_class(runtime, &runtime->classes[i], problems);
            if (runtime->troupe) {
                fit_to_cluster(runtime, &schema->types[i], &runtime->classes[i], problems);
            }
        }
    }
}

void cw_classes_free(cw_runtime *runtime) {
    for (uint32_t i = 0; runtime->classes && i < runtime->schema->type_count; i++) {
        cw_class *class = &runtime->classes[i];
        for (cw_hook hook = 0; hook < CW_HOOK_COUNT; hook++) {
            cw_handler_free(&class->hooks[hook]);
        }
        uint32_t method_count = runtime->schema->types[i].method_count[CW_ROLE_CELL];
        for (uint32_t j = 0; class->methods && j < method_count; j++) {
            cw_handler_free(&class->methods[j]);
        }
        cw_handler_free(&class->init);
        cw_handler_free(&class->on_set_up);
        cw_handler_free(&class->on_spawn);
        cw_handler_free(&class->on_entered_cell);
        cw_handler_free(&class->on_restore);
        Py_XDECREF(class->defaults);
        free(class->methods);
    }
    free(runtime->classes);
    free(runtime->handled);
}
