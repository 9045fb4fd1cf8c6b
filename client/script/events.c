/* Turning a client's events into calls of its scripts. */
#include "client/script/internal.h"

#include "client/resource/resources.h"
#include "common/script/report.h"
#include "common/script/watchdog.h"

enum {
    MAX_RESOURCE_NAMES = 65536
};

static cw_interpreter *interpreter_of(const cw_client_entity *entity) {
    return entity->module->interpreter;
}

/* Does nothing unless an exception is set. */
static void report(const cw_client_entity *entity, const char *prefix, const char *name) {
    if (PyErr_Occurred()) {
        PyObject *type, *value, *traceback;
        PyErr_Fetch(&type, &value, &traceback);
        const char *type_name = PyUnicode_AsUTF8(entity->type_name);
        PyErr_Restore(type, value, traceback);
        cw_report_exception(interpreter_of(entity), "%s %d: %s%s", type_name, entity->id, prefix,
                            name);
    }
}

/* Takes the arguments. */
static void call(cw_client_entity *entity, const cw_handler *handler, PyObject **arguments,
                 size_t count, const char *prefix, const char *name) {
    if (cw_handler_exists(handler) && !PyErr_Occurred()) {
        Py_XDECREF(
            cw_handler_call(interpreter_of(entity), handler, (PyObject *)entity, arguments, count));
    }
    report(entity, prefix, name);
    for (size_t i = 0; i < count; i++) {
        Py_XDECREF(arguments[i]);
    }
}

static void call_hook(cw_client_entity *entity, cw_hook hook) {
    call(entity, &entity->class->hooks[hook], NULL, 0, "", cw_client_hook_name(hook));
}

void cw_call_main_hook(cw_scripted_client *scripted, const cw_handler *hook, const char *name,
                       PyObject *argument) {
    cw_interpreter *interpreter = scripted->scripts->interpreter;
    if (cw_handler_exists(hook) && !PyErr_Occurred()) {
        Py_XDECREF(cw_handler_call(interpreter, hook, NULL, &argument, argument ? 1 : 0));
    }
    cw_report_exception(interpreter, "main.py: %s", name);
    Py_XDECREF(argument);
}

/* ---- An object's life ---- */

static void set_plain_attributes(cw_client_entity *entity, PyObject *attributes) {
    PyObject *name, *value;
    for (Py_ssize_t at = 0; PyDict_Next(attributes, &at, &name, &value);) {
        PyObject_SetAttr((PyObject *)entity, name, value);
        report(entity, "", "createEntity");
    }
}

static PyObject *make_object(cw_scripted_client *scripted, const cw_replica *replica,
                             PyObject *key) {
    PyObject *attributes = replica->is_preparing ? scripted->new_attributes : NULL;
    scripted->new_attributes = NULL;
    cw_client_entity *entity = cw_client_entity_new(scripted, replica);
    if (!entity) {
        return NULL;
    }
    if (PyDict_SetItem(scripted->entities, key, (PyObject *)entity) < 0) {
        entity->owner = NULL;
        Py_DECREF(entity);
        return NULL;
    }
    if (replica->placed && !cw_set_placed_attributes(entity, replica->placed)) {
        report(entity, "", "keys");
    }
    if (attributes) {
        set_plain_attributes(entity, attributes);
    }
    call_hook(entity, CW_HOOK_INIT);
    return (PyObject *)entity;
}

PyObject *cw_entity_object(cw_scripted_client *scripted, int32_t id) {
    const cw_replica *replica = cw_manager_find(&scripted->client->manager, id);
    if (!replica) {
        Py_RETURN_NONE;
    }
    PyObject *key = PyLong_FromLong(id);
    PyObject *object = key ? Py_XNewRef(PyDict_GetItem(scripted->entities, key)) : NULL;
    if (key && !object && replica->is_forgotten) {
        object = Py_NewRef(Py_None);
    } else if (key && !object) {
        object = make_object(scripted, replica, key);
    }
    Py_XDECREF(key);
    return object;
}

static void become_non_player(cw_client_entity *entity) {
    if (entity->is_player) {
        entity->is_player = false;
        call_hook(entity, CW_HOOK_BECOME_NON_PLAYER);
    }
}

static void forget(cw_scripted_client *scripted, int32_t id) {
    PyObject *key = PyLong_FromLong(id);
    cw_client_entity *entity =
        key ? (cw_client_entity *)PyDict_GetItem(scripted->entities, key) : NULL;
    if (entity) {
        become_non_player(entity);
        call_hook(entity, CW_HOOK_FORGET);
        entity->owner = NULL;
        cw_client_entity_release_resources(entity);
        PyDict_DelItem(scripted->entities, key);
    }
    Py_XDECREF(key);
}

static void become_player(cw_client_entity *entity, const cw_entity_type *type) {
    const cw_client_class *class = &entity->owner->scripts->player_classes[type->index];
    entity->is_player = true;
    if (class->object) {
        if (PyObject_SetAttrString((PyObject *)entity, "__class__", class->object) == 0) {
            entity->class = class;
        }
        report(entity, "becoming a Player", type->name);
    }
    call_hook(entity, CW_HOOK_BECOME_PLAYER);
}

/* ---- Resources ---- */

static bool request_resource(cw_manager *manager, int32_t id, PyObject *name) {
    /* The store says what is wrong with a name that is not UTF-8. */
    PyObject *encoded = PyUnicode_AsEncodedString(name, "utf-8", "surrogatepass");
    if (!encoded) {
        return false;
    }
    const char *text = PyBytes_AS_STRING(encoded);
    size_t size = (size_t)PyBytes_GET_SIZE(encoded);
    if (id) {
        cw_manager_require(manager, cw_manager_find(manager, id), text, size);
    } else {
        cw_manager_preload(manager, text, size);
    }
    Py_DECREF(encoded);
    return true;
}

/* What is not a name raises, but only after the names have been requested. */
static bool request_each(cw_manager *manager, int32_t id, PyObject *iterator) {
    PyObject *stray = NULL;
    uint32_t count = 0;
    for (PyObject *name; !PyErr_Occurred() && (name = PyIter_Next(iterator)); Py_DECREF(name)) {
        if (++count > MAX_RESOURCE_NAMES) {
            PyErr_Format(PyExc_ValueError, "there are over %d names", MAX_RESOURCE_NAMES);
        } else if (PyUnicode_Check(name)) {
            request_resource(manager, id, name);
        } else if (!stray) {
            stray = Py_NewRef(name);
        }
    }
    if (stray && !PyErr_Occurred()) {
        PyErr_Format(PyExc_TypeError, "a resource's name must be a str, not %s",
                     Py_TYPE(stray)->tp_name);
    }
    Py_XDECREF(stray);
    return !PyErr_Occurred();
}

bool cw_request_resources(cw_scripted_client *scripted, int32_t id, PyObject *names) {
    if (PyUnicode_Check(names)) {
        PyErr_SetString(PyExc_TypeError, "give a list of names, not one str");
        return false;
    }
    PyObject *iterator = PyObject_GetIter(names);
    bool ok = iterator && request_each(&scripted->client->manager, id, iterator);
    Py_XDECREF(iterator);
    return ok;
}

static void prepare(cw_client_entity *entity) {
    if (entity->model && Py_IS_TYPE(entity->model, entity->module->model_type)) {
        cw_model_hold((cw_model_object *)entity->model, entity->owner);
    }
    const cw_handler *handler = &entity->class->hooks[CW_HOOK_PREREQUISITES];
    if (!cw_handler_exists(handler)) {
        return;
    }
    PyObject *names = cw_handler_call(interpreter_of(entity), handler, (PyObject *)entity, NULL, 0);
    if (names && names != Py_None) {
        cw_request_resources(entity->owner, entity->id, names);
    }
    report(entity, "", cw_client_hook_name(CW_HOOK_PREREQUISITES));
    Py_XDECREF(names);
}

/* A dict from name to Model, without those that failed. */
static PyObject *lend_resources(cw_client_entity *entity, const cw_replica *replica) {
    Py_XSETREF(entity->resources, PyList_New(0));
    PyObject *by_name = entity->resources ? PyDict_New() : NULL;
    for (uint32_t i = 0; by_name && i < replica->prerequisites.count; i++) {
        const cw_resource *resource = replica->prerequisites.items[i];
        if (!cw_resource_is_loaded(resource)) {
            continue;
        }
        PyObject *model = cw_model_lent(entity->owner, resource);
        if (!model || PyList_Append(entity->resources, model) < 0 ||
            PyDict_SetItemString(by_name, cw_resource_name(resource), model) < 0) {
            Py_CLEAR(by_name);
        }
        Py_XDECREF(model);
    }
    return by_name;
}

static void enter_world(cw_client_entity *entity, const cw_replica *replica) {
    const cw_handler *handler = &entity->class->hooks[CW_HOOK_ENTER_WORLD];
    PyObject *resources = handler->parameter_count ? lend_resources(entity, replica) : NULL;
    call(entity, handler, &resources, 1, "", cw_client_hook_name(CW_HOOK_ENTER_WORLD));
}

/* ---- Changes and calls ---- */

static PyObject *to_python(const cw_client_entity *entity, cw_data data) {
    if (PyErr_Occurred()) {
        return NULL;
    }
    return data.value
               ? cw_value_to_python(&entity->owner->scripts->converter, data.type, data.value)
               : Py_NewRef(Py_None);
}

static PyObject *path_of(const cw_client_entity *entity, const cw_event *event) {
    bool is_slice = event->kind == CW_EVENT_SET_SLICE;
    PyObject *path = PyList_New(0);
    for (uint32_t i = 0; path && i < event->path_length + is_slice; i++) {
        const cw_path_step *step = &event->path[i];
        PyObject *item = i == event->path_length ? Py_BuildValue("(II)", event->start, event->end)
                         : step->name            ? PyUnicode_FromString(step->name)
                         : step->key.value       ? to_python(entity, step->key)
                                                 : PyLong_FromUnsignedLong(step->index);
        if (!item || PyList_Append(path, item) < 0) {
            Py_CLEAR(path);
        }
        Py_XDECREF(item);
    }
    return path;
}

static PyObject *whole_old_value(const cw_client_entity *entity, const cw_event *event) {
    if (event->kind == CW_EVENT_SET) {
        return to_python(entity, event->old);
    }
    cw_value before = cw_manager_value_before_edit(&entity->owner->client->manager);
    PyObject *old = to_python(entity, (cw_data){&before, event->value.type});
    cw_value_free(&before);
    return old;
}

static void announce_change(cw_client_entity *entity, const cw_event *event) {
    const cw_property_handlers *handlers = &entity->class->properties[event->member];
    bool is_slice = event->kind == CW_EVENT_SET_SLICE;
    const cw_handler *detailed = is_slice ? &handlers->set_slice : &handlers->set_nested;
    if (event->kind != CW_EVENT_SET && cw_handler_exists(detailed)) {
        PyObject *arguments[2] = {path_of(entity, event)};
        arguments[1] = to_python(entity, event->old);
        call(entity, detailed, arguments, 2, is_slice ? "setSlice_" : "setNested_", event->name);
    } else {
        PyObject *old = handlers->set.parameter_count ? whole_old_value(entity, event) : NULL;
        call(entity, &handlers->set, &old, 1, "set_", event->name);
    }
}

static void run_method(cw_client_entity *entity, const cw_event *event) {
    const cw_handler *handler = &entity->class->methods[event->member];
    if (!cw_handler_exists(handler)) {
        return;
    }
    PyObject *arguments[CW_MAX_ARGUMENTS];
    for (uint32_t i = 0; i < event->argument_count; i++) {
        arguments[i] = to_python(entity, event->arguments[i]);
    }
    call(entity, handler, arguments, event->argument_count, "", event->name);
}

/* The manager keeps the entity for as long as its event lasts. */
static void tell_entity(cw_client_entity *entity, const cw_event *event) {
    const cw_manager *manager = &entity->owner->client->manager;
    cw_replica *replica = cw_manager_find(manager, entity->id);
    bool is_player = entity->id == manager->player.id;
    if (event->kind == CW_EVENT_PREPARE) {
        entity->is_spaceless = is_player && !manager->player.space;
    }
    /* KBEngine's player is that only while it is in the world. */
    bool needs_world = manager->schema->dialect == CW_DIALECT_KBENGINE;
    if (is_player && !entity->is_player && event->kind != CW_EVENT_LEAVE &&
        !(needs_world && entity->is_spaceless)) {
        become_player(entity, replica->type);
    }
    if (entity->is_spaceless && (event->kind == CW_EVENT_PREPARE || event->kind == CW_EVENT_ENTER ||
                                 event->kind == CW_EVENT_LEAVE)) {
        return;
    }
    switch (event->kind) {
    case CW_EVENT_PREPARE:
        prepare(entity);
        break;
    case CW_EVENT_ENTER:
        cw_visual_ask_for_updates(entity, replica);
        enter_world(entity, replica);
        break;
    case CW_EVENT_UPDATE:
        call(entity, &entity->class->hooks[CW_HOOK_UPDATE],
             (PyObject *[]){PyFloat_FromDouble(event->seconds)}, 1, "",
             cw_client_hook_name(CW_HOOK_UPDATE));
        break;
    case CW_EVENT_LEAVE:
        if (needs_world) {
            become_non_player(entity);
        }
        call_hook(entity, CW_HOOK_LEAVE_WORLD);
        cw_client_entity_release_resources(entity);
        break;
    case CW_EVENT_SPACE:
        call_hook(entity, CW_HOOK_LEAVE_SPACE);
        call_hook(entity, CW_HOOK_ENTER_SPACE);
        break;
    case CW_EVENT_CALL:
        run_method(entity, event);
        break;
    default:
        announce_change(entity, event);
    }
}

static void dispatch(cw_scripted_client *scripted, const cw_event *event) {
    const cw_client_scripts *scripts = scripted->scripts;
    if (event->kind == CW_EVENT_CONNECTED) {
        cw_call_main_hook(scripted, &scripts->on_connected, "onConnected", NULL);
    } else if (event->kind == CW_EVENT_DISCONNECTED) {
        cw_call_main_hook(scripted, &scripts->on_disconnected, "onDisconnected",
                          PyUnicode_FromString(event->text));
    } else if (event->kind == CW_EVENT_LEVEL) {
        cw_call_main_hook(scripted, &scripts->on_level_changed, "onLevelChanged",
                          Py_BuildValue("z", event->text));
    } else if (event->kind == CW_EVENT_FORGET) {
        forget(scripted, event->id);
    } else {
        PyObject *entity = cw_entity_object(scripted, event->id);
        if (entity) {
            tell_entity((cw_client_entity *)entity, event);
            Py_DECREF(entity);
        }
    }
    cw_report_exception(scripts->interpreter, "%s %d", event->type ? event->type : "", event->id);
}

void cw_scripted_client_hear(void *context, cw_client *client, const cw_event *event) {
    (void)client;
    if (event->kind == CW_EVENT_LOG) {
        return;
    }
    cw_scripted_client *scripted = context;
    cw_watchdog *watchdog = scripted->scripts->interpreter->watchdog;
    cw_script_scope scope = cw_scripted_client_enter(scripted);
    /* Converters, generators and __del__ are scripts too. */
    cw_watchdog_arm(watchdog);
    dispatch(scripted, event);
    cw_watchdog_disarm(watchdog);
    cw_scripted_client_leave(scope);
}
