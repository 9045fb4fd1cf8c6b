/* From the cell's hooks to scripts' callbacks. */
#include "server/script/physics.h"

#include "common/script/helper.h"
#include "common/script/watchdog.h"
#include "server/binding/in_place.h"
#include "server/script/borders.h"

enum {
    MOST_HOOK_ARGUMENTS = 5,
    ATTRIBUTES_PLACE = -4, /* the word before an object in which Python 3.11 points to them */
};

void cw_call_entity(cw_runtime *runtime, PyObject *object, const cw_handler *handler,
                    const char *name, PyObject *const *arguments, size_t count) {
    if (!cw_handler_exists(handler)) {
        return;
    }
    cw_turn turn = runtime->troupe ? cw_turn_begin(runtime, object) : (cw_turn){0};
    PyObject *result = cw_handler_call(runtime->interpreter, handler, object, arguments, count);
    if (runtime->troupe) {
        cw_turn_end(runtime, turn);
    }
    if (result) {
        cw_watchdog_release(runtime->interpreter->watchdog, result);
    } else {
        const cw_entity_object *entity = (cw_entity_object *)object;
        cw_report_exception(runtime->interpreter, "%s %u: %s", entity->type->name, entity->id,
                            name);
    }
}

/* Making an argument can fail. The call then fails with that exception. */
static void call_and_release(cw_runtime *runtime, const cw_entity *entity,
                             const cw_handler *handler, const char *name, PyObject **arguments,
                             size_t count) {
    PyObject *object = entity->script;
    const cw_entity_type *type = entity->replica->type;
    if (PyErr_Occurred()) {
        cw_report_exception(runtime->interpreter, "%s %u: %s", type->name, entity->id, name);
    } else {
        cw_call_entity(runtime, object, handler, name, arguments, count);
    }
    for (size_t i = 0; i < count; i++) {
        cw_watchdog_release(runtime->interpreter->watchdog, arguments[i]);
    }
}

/* KBEngine's handlers take a height after the range, and BigWorld's do not. */
static size_t trap_arguments(cw_runtime *runtime, const cw_handler *handler,
                             const cw_hook_call *call, PyObject **arguments) {
    size_t count = 0;
    arguments[count++] =
        call->absent_id
            ? (PyObject *)cw_troupe_need_object(runtime, call->absent_id, call->absent_type)
            : Py_NewRef(call->other);
    arguments[count++] = PyFloat_FromDouble(call->range);
    if (handler->parameter_count >= MOST_HOOK_ARGUMENTS) {
        arguments[count++] = PyFloat_FromDouble(call->height);
    }
    arguments[count++] = PyLong_FromUnsignedLong(call->id);
    arguments[count++] = cw_user_data_to_python(runtime, call->user_data);
    return count;
}

static size_t hook_arguments(cw_runtime *runtime, const cw_handler *handler,
                             const cw_hook_call *call, PyObject **arguments) {
    switch (call->hook) {
    case CW_HOOK_TICK:
        arguments[0] = Py_NewRef(runtime->tick_seconds);
        return 1;
    case CW_HOOK_TIMER:
    case CW_HOOK_MOVE:
    case CW_HOOK_MOVE_FAILURE:
        arguments[0] = PyLong_FromUnsignedLong(call->id);
        arguments[1] = cw_user_data_to_python(runtime, call->user_data);
        return 2;
    case CW_HOOK_ENTER_TRAP:
    case CW_HOOK_LEAVE_TRAP:
        return trap_arguments(runtime, handler, call, arguments);
    case CW_HOOK_TOUCH:
        arguments[0] = Py_NewRef(call->other ? call->other : Py_None);
        arguments[1] =
            cw_contact_to_python(runtime, handler->parameter_count > 1 ? call->contact : NULL);
        return 2;
    case CW_HOOK_BLOCKED:
    case CW_HOOK_ENTERED_AOI:
    case CW_HOOK_LEFT_AOI:
        arguments[0] = Py_NewRef(call->other);
        return 1;
    case CW_HOOK_WITNESSED:
        arguments[0] = PyBool_FromLong(call->is_witnessed);
        return 1;
    default:
        return 0;
    }
}

static void run(void *context, cw_entity *entity, const cw_hook_call *call) {
    cw_runtime *runtime = context;
    const cw_handler *handler = &runtime->classes[entity->replica->type->index].hooks[call->hook];
    if (call->hook == CW_HOOK_THINK &&
        cw_gameplay_think(runtime, entity->script, cw_handler_exists(handler))) {
        return;
    }
    PyObject *arguments[MOST_HOOK_ARGUMENTS];
    size_t count = hook_arguments(runtime, handler, call, arguments);
    call_and_release(runtime, entity, handler, cw_callback_name(call->hook), arguments, count);
    if (call->hook == CW_HOOK_DESTROY) {
        cw_take_in_place_changes(&cw_cell_property_access, entity->script);
    }
}

static void expect_run(const void *script) {
    if (Py_TYPE((PyObject *)script)->tp_flags & Py_TPFLAGS_MANAGED_DICT) {
        __builtin_prefetch(((void *const *)script)[ATTRIBUTES_PLACE]);
    }
}

void cw_run_exposed(void *context, cw_entity *entity, const cw_method *method, uint32_t caller,
                    const cw_value *values) {
    cw_runtime *runtime = context;
    if (cw_is_elsewhere(entity->script)) {
        cw_forward_exposed(runtime, entity, method, caller, values);
        return;
    }
    const cw_handler *handler =
        &runtime->classes[entity->replica->type->index].methods[method->index];
    cw_handle handle = cw_handle_of(entity);
    PyObject *arguments[CW_MAX_HANDLER_ARGUMENTS];
    size_t count = 0;
    /* KBEngine passes the caller only to a method that has a parameter for it. */
    if (handler->parameter_count != method->argument_count) {
        arguments[count++] = PyLong_FromUnsignedLong(caller);
    }
    for (uint32_t i = 0; i < method->argument_count && !PyErr_Occurred(); i++) {
        arguments[count++] =
            cw_value_to_python(&runtime->converter, method->arguments[i].type, &values[i]);
    }
    if (cw_cell_resolve(runtime->cell, handle)) {
        call_and_release(runtime, entity, handler, method->name, arguments, count);
        return;
    }
    PyErr_Clear();
    for (size_t i = 0; i < count; i++) {
        Py_XDECREF(arguments[i]);
    }
}

static bool admit(void *context, const char *name, cw_bytes data, cw_error *refusal) {
    const cw_runtime *runtime = context;
    return cw_ask_on_login(runtime->interpreter, &runtime->on_login, name, data, refusal);
}

void cw_place_player(const cw_runtime *runtime, cw_handle handle) {
    cw_entity *player = cw_cell_resolve(runtime->cell, handle);
    if (player && player->seat && runtime->config.place_player) {
        runtime->config.place_player(runtime->config.context, runtime->cell, player);
    }
}

/* Where there are triggers and items to touch, even a player whose script sets up no body does. */
void cw_embody_player(cw_runtime *runtime, PyObject *player) {
    const cw_settings *settings = runtime->config.cell.settings;
    if (*settings->level || *settings->extends) {
        PyObject *result = cw_call_helper("placed", "embody_player", "(O)", player);
        if (!result) {
            cw_report_exception(runtime->interpreter, "giving the player a body");
        }
        Py_XDECREF(result);
    }
}

static cw_seating fetch_player(void *context, const char *name, cw_error *refusal) {
    static const cw_seating seatings[] = {[CW_FETCH_READY] = CW_SEATING_DONE,
                                          [CW_FETCH_WAITING] = CW_SEATING_WAITS,
                                          [CW_FETCH_REFUSED] = CW_SEATING_REFUSED};
    return seatings[cw_storage_fetch_player(((cw_runtime *)context)->storage, name, refusal)];
}

static bool start_player(void *context, cw_entity *player) {
    cw_runtime *runtime = context;
    cw_handle handle = cw_handle_of(player);
    const char *type_name = player->replica->type->name;
    const cw_seat *seat = player->seat;
    PyObject *object = cw_entity_object_create(runtime, player, NULL);
    if (object && !cw_storage_bind_player(runtime->storage, object, seat->name)) {
        Py_CLEAR(object);
    }
    if (!object) {
        cw_report_exception(runtime->interpreter, "creating the player's %s", type_name);
        return false;
    }
    cw_place_player(runtime, handle);
    cw_entity_object_start(runtime, object);
    cw_embody_player(runtime, object);
    Py_DECREF(object);
    cw_place_player(runtime, handle);
    return true;
}

static void release(void *context, void *script) {
    cw_runtime *runtime = context;
    cw_watchdog_arm(runtime->interpreter->watchdog);
    cw_entity_object_release(runtime, script);
    cw_watchdog_disarm(runtime->interpreter->watchdog);
}

cw_cell_hooks cw_hooks_of(cw_runtime *runtime) {
    cw_cell_hooks hooks = {
        .context = runtime,
        .handled = runtime->handled,
        .admit = admit,
        .fetch_player = fetch_player,
        .start_player = start_player,
        .run = run,
        .expect_run = expect_run,
        .run_exposed = cw_run_exposed,
        .release = release,
        .run_alarms = cw_gameplay_ring,
    };
    cw_add_part_hooks(&hooks);
    return hooks;
}
