/* From the base's hooks to scripts' callbacks, and what our own dialect does where there is none.
 */
#include "server/base_script/internal.h"

#include "common/script/helper.h"

static void report(const cw_base_object *self, const char *name) {
    cw_report_exception(self->runtime->interpreter, "%s %u: %s", self->type->name, self->id, name);
}

PyObject *cw_call_base_entity(PyObject *object, const cw_handler *handler, const char *name,
                              PyObject **arguments, size_t count) {
    const cw_base_object *self = (cw_base_object *)object;
    PyObject *result = NULL;
    if (self->entity && cw_handler_exists(handler) && !PyErr_Occurred()) {
        result = cw_handler_call(self->runtime->interpreter, handler, object, arguments, count);
    }
    if (PyErr_Occurred()) {
        report(self, name);
    }
    for (size_t i = 0; i < count; i++) {
        Py_XDECREF(arguments[i]);
    }
    return result;
}

static const cw_base_class *class_of(const cw_base_object *self) {
    return &self->runtime->classes[self->type->index];
}

/* False if the script has no such callback. */
static bool call_hook(cw_base_object *self, cw_base_hook hook, PyObject **arguments, size_t count) {
    const cw_handler *handler = &class_of(self)->hooks[hook];
    Py_XDECREF(cw_call_base_entity((PyObject *)self, handler, cw_base_callback_name(hook),
                                   arguments, count));
    return cw_handler_exists(handler);
}

static void ring(cw_base_object *self, const cw_base_hook_call *call) {
    PyObject *arguments[] = {
        PyLong_FromUnsignedLong(call->timer),
        cw_value_to_python(&self->runtime->binding.converter, &cw_any_python, call->user_data),
    };
    call_hook(self, call->hook, arguments, CW_COUNT_OF(arguments));
}

/* ---- The cell part ---- */

static void get_cell(cw_base_object *self) {
    Py_CLEAR(self->cell_data);
    if (self->entity && self->entity->session) {
        Py_XDECREF(cw_call_base_entity((PyObject *)self, &class_of(self)->on_client_get_cell,
                                       "onClientGetCell", NULL, 0));
    }
    call_hook(self, CW_BASE_HOOK_GET_CELL, NULL, 0);
}

static void lose_cell(cw_base_object *self, const cw_base_hook_call *call) {
    if (!cw_cell_data_fill(self, call->state)) {
        report(self, "cellData");
    }
    bool is_handled = call_hook(self, call->hook, NULL, 0);
    if (!is_handled && !call->was_asked && cw_is_own_dialect(self->runtime) && self->entity) {
        cw_base_entity_destroy(self->entity);
    }
}

static void drop_client(const cw_base_object *self) {
    if (self->entity && self->entity->session) {
        cw_base_disconnect(self->entity, "the server could not create this player");
    }
}

static void fail_cell(cw_base_object *self, const cw_base_hook_call *call) {
    PyObject *reason =
        PyUnicode_DecodeUTF8(call->reason, (Py_ssize_t)strlen(call->reason), "replace");
    if (!call_hook(self, call->hook, &reason, 1)) {
        PyErr_Format(self->runtime->interpreter->core->spawn_error, "%s", call->reason);
        report(self, "creating its cell part");
        drop_client(self);
    }
}

/* ---- The client ---- */

static bool lacks_cell(const cw_base_object *self) {
    const cw_base_entity *entity = self->entity;
    return entity && entity->session && !entity->is_doomed && entity->cell == CW_CELL_ABSENT &&
           self->type->has_part[CW_ROLE_CELL];
}

static void get_client(cw_base_object *self, const cw_base_hook_call *call) {
    if (call->login) {
        cw_proxy_set_login((PyObject *)self, call->login);
    }
    call_hook(self, call->hook, NULL, 0);
    if (!cw_is_own_dialect(self->runtime) || !lacks_cell(self)) {
        return;
    }
    PyObject *choice = PyObject_GetAttrString((PyObject *)self, "autoCell");
    if (choice && PyObject_IsTrue(choice) > 0) {
        cw_create_cell_part((PyObject *)self, (cw_cell_state){0});
    }
    if (PyErr_Occurred()) {
        report(self, "creating its cell part");
        drop_client(self);
    }
    Py_XDECREF(choice);
}

/* One that does not handle the loss of its client ends with it. So does the account behind it. */
static void end_unless_handled(cw_base_entity *entity) {
    const cw_base_object *self = entity ? entity->script : NULL;
    if (self && !entity->session && cw_is_own_dialect(self->runtime) &&
        !cw_handler_exists(&class_of(self)->hooks[CW_BASE_HOOK_LOSE_CLIENT])) {
        cw_base_entity_destroy(entity);
    }
}

static void lose_client(cw_base_object *self, const cw_base_hook_call *call) {
    call_hook(self, call->hook, NULL, 0);
    end_unless_handled(self->entity);
    end_unless_handled(cw_base_find(self->runtime->base, call->account));
}

static void run(void *context, cw_base_entity *entity, const cw_base_hook_call *call) {
    cw_watchdog *watchdog = ((cw_base_runtime *)context)->interpreter->watchdog;
    cw_base_object *self = (cw_base_object *)Py_NewRef(entity->script);
    /* Converters and finalisers are scripts too. */
    cw_watchdog_arm(watchdog);
    switch (call->hook) {
    case CW_BASE_HOOK_TIMER:
        ring(self, call);
        break;
    case CW_BASE_HOOK_GET_CELL:
        get_cell(self);
        break;
    case CW_BASE_HOOK_LOSE_CELL:
        lose_cell(self, call);
        break;
    case CW_BASE_HOOK_CELL_FAILED:
        fail_cell(self, call);
        break;
    case CW_BASE_HOOK_GET_CLIENT:
        get_client(self, call);
        break;
    case CW_BASE_HOOK_LOSE_CLIENT:
        lose_client(self, call);
        break;
    case CW_BASE_HOOK_DESTROY:
        call_hook(self, call->hook, NULL, 0);
        cw_take_in_place_changes(&cw_base_property_access, (PyObject *)self);
        break;
    default:
        call_hook(self, call->hook, NULL, 0);
    }
    Py_DECREF(self);
    cw_watchdog_disarm(watchdog);
}

static void run_call(void *context, cw_base_entity *entity, const cw_mail *call) {
    cw_base_runtime *runtime = context;
    cw_binding_run_call(&runtime->binding, &class_of(entity->script)->methods[call->member], call);
}

static void take_note(void *context, const cw_mail *note) {
    cw_binding_take_note(&((cw_base_runtime *)context)->binding, note);
}

static void release(void *context, cw_base_entity *entity) {
    cw_watchdog *watchdog = ((cw_base_runtime *)context)->interpreter->watchdog;
    cw_storage *storage = ((cw_base_runtime *)context)->storage;
    cw_watchdog_arm(watchdog);
    if (storage) {
        cw_keeper_release(cw_storage_keeper(storage), entity->replica);
    }
    cw_base_object_release(entity->script);
    cw_watchdog_disarm(watchdog);
}

/* ---- Logins ---- */

static bool admit(void *context, const cw_login *login, cw_error *refusal) {
    const cw_base_runtime *runtime = context;
    return cw_ask_on_login(runtime->interpreter, &runtime->on_login, login->name,
                           cw_buffer_bytes(&login->data), refusal);
}

static cw_verdict make_player(void *context, const cw_login *login, uint32_t *id,
                              cw_error *refusal) {
    cw_base_runtime *runtime = context;
    const cw_entity_type *type = runtime->binding.player_type;
    cw_fetch_status fetched = cw_storage_fetch_player(runtime->storage, login->name, refusal);
    if (fetched != CW_FETCH_READY) {
        return fetched == CW_FETCH_WAITING ? CW_LOGIN_WAIT : CW_LOGIN_REJECT;
    }
    cw_watchdog_arm(runtime->interpreter->watchdog);
    PyObject *object = cw_base_object_create(runtime, type, NULL);
    if (object && !cw_storage_bind_player(runtime->storage, object, login->name)) {
        if (((cw_base_object *)object)->entity) {
            cw_base_entity_discard(((cw_base_object *)object)->entity);
        }
        Py_CLEAR(object);
    }
    if (object) {
        *id = ((cw_base_object *)object)->id;
        cw_proxy_set_login(object, login);
        cw_base_object_start(object);
        Py_DECREF(object);
    } else {
        cw_report_exception(runtime->interpreter, "creating the player's %s", type->name);
        cw_fail(refusal, "the server could not create this player");
    }
    cw_watchdog_disarm(runtime->interpreter->watchdog);
    return object ? CW_LOGIN_ACCEPT : CW_LOGIN_REJECT;
}

static bool judges_logins(void *context, const cw_base_entity *proxy) {
    (void)context;
    return cw_handler_exists(&class_of(proxy->script)->on_log_on_attempt);
}

/* The engines' scripts expect a password as the third argument, and get the login's data. */
static cw_verdict judge_login(void *context, cw_base_entity *proxy, const cw_login *login) {
    if (!judges_logins(context, proxy)) {
        return CW_LOGIN_ACCEPT;
    }
    PyObject *address = cw_call_helper("shared", "address_of", "(s)", login->name);
    PyObject *arguments[] = {
        address ? PySequence_GetItem(address, 0) : NULL,
        address ? PySequence_GetItem(address, 1) : NULL,
        PyBytes_FromStringAndSize((const char *)login->data.data, (Py_ssize_t)login->data.size),
    };
    cw_watchdog *watchdog = ((cw_base_runtime *)context)->interpreter->watchdog;
    cw_base_object *self = (cw_base_object *)Py_NewRef(proxy->script);
    cw_watchdog_arm(watchdog);
    PyObject *result = cw_call_base_entity((PyObject *)self, &class_of(self)->on_log_on_attempt,
                                           "onLogOnAttempt", arguments, CW_COUNT_OF(arguments));
    int overflow = 0;
    long verdict = !result                ? CW_LOGIN_REJECT
                   : PyLong_Check(result) ? PyLong_AsLongAndOverflow(result, &overflow)
                                          : -1;
    if (verdict < CW_LOGIN_REJECT || verdict > CW_LOGIN_WAIT) {
        PyErr_SetString(PyExc_TypeError, "it must return LOG_ON_ACCEPT, LOG_ON_REJECT or "
                                         "LOG_ON_WAIT_FOR_DESTROY");
        report(self, "onLogOnAttempt");
        verdict = CW_LOGIN_REJECT;
    }
    Py_XDECREF(result);
    Py_XDECREF(address);
    Py_DECREF(self);
    cw_watchdog_disarm(watchdog);
    return (cw_verdict)verdict;
}

cw_base_hooks cw_base_hooks_of(cw_base_runtime *runtime) {
    return (cw_base_hooks){
        .context = runtime,
        .run = run,
        .run_call = run_call,
        .take_note = take_note,
        .release = release,
        .admit = admit,
        .make_player = make_player,
        .judges_logins = judges_logins,
        .judge_login = judge_login,
    };
}
