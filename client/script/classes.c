/* Finding each class's callbacks, once. */
#include "client/script/internal.h"

#include "common/script/report.h"

static const struct {
    const char *name, *fallback;
} hooks[CW_HOOK_COUNT] = {
    [CW_HOOK_INIT] = {"__init__", NULL},
    [CW_HOOK_BECOME_PLAYER] = {"onBecomePlayer", NULL},
    [CW_HOOK_BECOME_NON_PLAYER] = {"onBecomeNonPlayer", NULL},
    [CW_HOOK_PREREQUISITES] = {"prerequisites", NULL},
    [CW_HOOK_ENTER_WORLD] = {"onEnterWorld", "enterWorld"},
    [CW_HOOK_LEAVE_WORLD] = {"onLeaveWorld", "leaveWorld"},
    [CW_HOOK_ENTER_SPACE] = {"onEnterSpace", NULL},
    [CW_HOOK_LEAVE_SPACE] = {"onLeaveSpace", NULL},
    [CW_HOOK_UPDATE] = {"onVisualUpdate", NULL},
    [CW_HOOK_FORGET] = {"onForget", NULL},
};

const char *cw_client_hook_name(cw_hook hook) {
    return hooks[hook].name;
}

static cw_handler find_prefixed(cw_interpreter *interpreter, PyObject *class, const char *prefix,
                                const char *name) {
    char *whole = cw_format("%s%s", prefix, name);
    cw_handler handler = cw_handler_find(interpreter, class, whole);
    free(whole);
    return handler;
}

static void find_handlers(cw_client_class *class, cw_interpreter *interpreter,
                          const cw_entity_type *type) {
    PyObject *object = class->object;
    for (int i = 0; i < CW_HOOK_COUNT; i++) {
        class->hooks[i] = cw_handler_find(interpreter, object, hooks[i].name);
        if (!cw_handler_exists(&class->hooks[i]) && hooks[i].fallback) {
            class->hooks[i] = cw_handler_find(interpreter, object, hooks[i].fallback);
        }
    }
    class->properties = cw_alloc(cw_slot_count(type) + 1, sizeof *class->properties);
    for (uint32_t i = 0; i < cw_slot_count(type); i++) {
        const char *name = cw_slot_property(type, i)->name;
        class->properties[i] =
            (cw_property_handlers){find_prefixed(interpreter, object, "set_", name),
                                   find_prefixed(interpreter, object, "setNested_", name),
                                   find_prefixed(interpreter, object, "setSlice_", name)};
    }
    class->methods = cw_alloc(type->method_count[CW_ROLE_CLIENT] + 1, sizeof *class->methods);
    for (uint32_t i = 0; i < type->method_count[CW_ROLE_CLIENT]; i++) {
        class->methods[i] =
            cw_handler_find(interpreter, object, type->methods[CW_ROLE_CLIENT][i].name);
    }
}

static PyObject *slots_by_name(const cw_entity_type *type) {
    PyObject *slots = PyDict_New();
    for (uint32_t i = 0; slots && i < cw_slot_count(type); i++) {
        PyObject *number = PyLong_FromUnsignedLong(i);
        if (!number || PyDict_SetItemString(slots, cw_slot_property(type, i)->name, number) < 0) {
            Py_CLEAR(slots);
        }
        Py_XDECREF(number);
    }
    return slots;
}

static void load_class(cw_client_class *class, cw_interpreter *interpreter,
                       const cw_entity_type *type, PyObject *object, PyObject *slots) {
    class->object = Py_NewRef(object);
    class->slots = Py_NewRef(slots);
    find_handlers(class, interpreter, type);
}

/* Borrowed. A type without a script of its own takes its nearest ancestor's. */
static PyObject *find_player_class(const cw_client_scripts *scripts, const cw_entity_type *type) {
    for (uint32_t i = 0; i <= type->ancestor_count; i++) {
        const cw_entity_type *each =
            i ? cw_find_type(scripts->schema, type->ancestors[i - 1]) : type;
        PyObject *module = each ? scripts->loaded.modules[each->index] : NULL;
        if (module && PyModule_Check(module)) {
            char *name = cw_format("Player%s", each->name);
            PyObject *found = PyDict_GetItemString(PyModule_GetDict(module), name);
            free(name);
            return found;
        }
    }
    return NULL;
}

static bool load_type(cw_client_scripts *scripts, const cw_entity_type *type,
                      cw_problems *problems) {
    const char *file =
        type->script[CW_ROLE_CLIENT] ? type->script[CW_ROLE_CLIENT] : type->source.file;
    PyObject *slots = slots_by_name(type);
    if (!slots) {
        cw_error error;
        cw_fail_with_exception(&error);
        cw_problems_add(problems, CW_SEVERITY_ERROR, file, 0, "%s", error.message);
        return false;
    }
    load_class(&scripts->classes[type->index], scripts->interpreter, type,
               scripts->loaded.classes[type->index], slots);
    PyObject *player = find_player_class(scripts, type);
    bool is_entity = player && PyType_Check(player) &&
                     PyType_IsSubtype((PyTypeObject *)player, scripts->module->entity_type);
    if (is_entity) {
        load_class(&scripts->player_classes[type->index], scripts->interpreter, type, player,
                   slots);
    } else if (player) {
        cw_problems_add(problems, CW_SEVERITY_ERROR, file, 0,
                        "Player%s must be a class that derives from %s", type->name, type->name);
    }
    Py_DECREF(slots);
    return is_entity || !player;
}

bool cw_client_classes_load(cw_client_scripts *scripts, cw_problems *problems) {
    const cw_schema *schema = scripts->schema;
    scripts->classes = cw_alloc(schema->type_count + 1, sizeof *scripts->classes);
    scripts->player_classes = cw_alloc(schema->type_count + 1, sizeof *scripts->player_classes);
    bool ok = true;
    for (uint32_t i = 0; i < schema->type_count; i++) {
        if (scripts->loaded.classes[i]) {
            ok = load_type(scripts, &schema->types[i], problems) && ok;
        }
    }
    return ok;
}

static void free_class(cw_client_class *class, const cw_entity_type *type) {
    if (!class->object) {
        return;
    }
    for (int i = 0; i < CW_HOOK_COUNT; i++) {
        cw_handler_free(&class->hooks[i]);
    }
    for (uint32_t i = 0; i < cw_slot_count(type); i++) {
        cw_handler_free(&class->properties[i].set);
        cw_handler_free(&class->properties[i].set_nested);
        cw_handler_free(&class->properties[i].set_slice);
    }
    for (uint32_t i = 0; i < type->method_count[CW_ROLE_CLIENT]; i++) {
        cw_handler_free(&class->methods[i]);
    }
    free(class->properties);
    free(class->methods);
    Py_CLEAR(class->slots);
    Py_CLEAR(class->object);
}

void cw_client_classes_free(cw_client_scripts *scripts) {
    for (uint32_t i = 0; scripts->classes && i < scripts->schema->type_count; i++) {
        free_class(&scripts->classes[i], &scripts->schema->types[i]);
        free_class(&scripts->player_classes[i], &scripts->schema->types[i]);
    }
    free(scripts->classes);
    free(scripts->player_classes);
}
