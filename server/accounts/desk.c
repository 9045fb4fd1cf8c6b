#include "server/accounts/desk.h"

#include "common/script/helper.h"
#include "common/script/report.h"
#include "common/script/watchdog.h"

#define HANDLE "cw_account_desk"

static const char *const kind_names[] = {
    [CW_ACCOUNT_GUEST] = "guest",       [CW_ACCOUNT_PASSWORD] = "password",
    [CW_ACCOUNT_REGISTER] = "password", [CW_ACCOUNT_TOKEN] = "token",
    [CW_ACCOUNT_LEFT] = "left",         [CW_ACCOUNT_CREATE] = "create",
    [CW_ACCOUNT_RESET] = "reset",       [CW_ACCOUNT_BAN] = "ban",
    [CW_ACCOUNT_UNBAN] = "unban",       [CW_ACCOUNT_DELETE] = "delete",
    [CW_ACCOUNT_DONE] = "done",         [CW_ACCOUNT_FAILED] = "failed",
    [CW_ACCOUNT_EVICT] = "evict",       [CW_ACCOUNT_ENTERED] = "entered",
};

/* (command, id, name, password, reason, seconds), which _cellwright_host/desk.py has checked. */
static PyObject *send_command(PyObject *handle, PyObject *arguments) {
    cw_account_desk *desk = PyCapsule_GetContext(handle);
    const char *command, *name, *password, *reason;
    cw_account_message message = {0};
    if (!PyArg_ParseTuple(arguments, "sIsssI", &command, &message.id, &name, &password, &reason,
                          &message.seconds)) {
        return NULL;
    }
    message.name = cw_bytes_of_text(name);
    message.secret = cw_bytes_of_text(password);
    message.text = cw_bytes_of_text(reason);
    for (message.kind = CW_ACCOUNT_CREATE; desk && message.kind <= CW_ACCOUNT_DELETE;
         message.kind++) {
        if (!strcmp(kind_names[message.kind], command)) {
            cw_account_send(&desk->line.requests, message);
            Py_RETURN_NONE;
        }
    }
    return PyErr_Format(PyExc_RuntimeError, "no running world takes the command %s", command);
}

static const PyMethodDef sender = {"send", send_command, METH_VARARGS, NULL};

static void settle(const cw_account_desk *desk, PyObject *result) {
    if (!result) {
        cw_report_exception(desk->interpreter, "accounts: a callback");
    }
    Py_XDECREF(result);
}

void cw_account_desk_open(cw_account_desk *desk, cw_interpreter *interpreter) {
    cw_interpreter *previous = cw_interpreter_enter(interpreter);
    desk->interpreter = interpreter;
    desk->handle = PyCapsule_New(desk, HANDLE, NULL);
    PyObject *send = desk->handle && PyCapsule_SetContext(desk->handle, desk) == 0
                         ? PyCFunction_New((PyMethodDef *)&sender, desk->handle)
                         : NULL;
    settle(desk, send ? cw_call_helper("desk", "connect", "(N)", send) : NULL);
    cw_interpreter_leave(previous);
}

void cw_account_desk_close(cw_account_desk *desk) {
    if (!desk->interpreter) {
        return;
    }
    cw_interpreter *previous = cw_interpreter_enter(desk->interpreter);
    settle(desk, cw_call_helper("desk", "connect", "(O)", Py_None));
    if (desk->handle) {
        PyCapsule_SetContext(desk->handle, NULL);
        Py_CLEAR(desk->handle);
    }
    cw_interpreter_leave(previous);
    cw_account_line_free(&desk->line);
    desk->interpreter = NULL;
}

void cw_account_desk_deliver(cw_account_desk *desk) {
    cw_account_message message;
    while (desk->interpreter && cw_account_receive(&desk->line.answers, &message)) {
        cw_interpreter *previous = cw_interpreter_enter(desk->interpreter);
        cw_watchdog_arm(desk->interpreter->watchdog);
        PyObject *result = cw_call_helper(
            "desk", "take", "(sIs#s#ss)", kind_names[message.kind], message.id, message.name.data,
            (Py_ssize_t)message.name.size, message.text.data, (Py_ssize_t)message.text.size,
            kind_names[message.method], cw_address_format(&message.address).text);
        cw_watchdog_disarm(desk->interpreter->watchdog);
        settle(desk, result);
        cw_interpreter_leave(previous);
    }
}
