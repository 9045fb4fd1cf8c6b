/* Between the listener and its routes in Python, which are imported when first asked for. */
#include "server/admin/internal.h"

#include "common/script/helper.h"
#include "common/script/report.h"
#include "common/script/watchdog.h"
#include "server/node/counters_script.h"

/* In the capsule's context, which is cleared on closing, since scripts may outlast the listener. */
cw_admin *cw_admin_of(PyObject *capsule) {
    cw_admin *admin = PyCapsule_GetContext(capsule);
    if (!admin) {
        PyErr_SetString(PyExc_RuntimeError, "the admin listener has closed");
    }
    return admin;
}

/* (request, status, content type, body) */
static PyObject *respond(PyObject *capsule, PyObject *arguments) {
    cw_admin *admin = cw_admin_of(capsule);
    unsigned id;
    cw_http_response response = {0};
    Py_ssize_t size;
    if (!admin || !PyArg_ParseTuple(arguments, "Iisy#", &id, &response.status, &response.type,
                                    &response.body.data, &size)) {
        return NULL;
    }
    response.body.size = (size_t)size;
    cw_http_respond(admin->http, id, response);
    Py_RETURN_NONE;
}

/* (request, JSON text) */
static PyObject *respond_at_exit(PyObject *capsule, PyObject *arguments) {
    cw_admin *admin = cw_admin_of(capsule);
    unsigned id;
    const char *json;
    if (!admin || !PyArg_ParseTuple(arguments, "Is", &id, &json)) {
        return NULL;
    }
    cw_admin_answer_at_exit(admin, id, json);
    Py_RETURN_NONE;
}

/* (whether after_tick is to be called) */
static PyObject *want_ticks(PyObject *capsule, PyObject *is_wanted) {
    cw_admin *admin = cw_admin_of(capsule);
    if (!admin) {
        return NULL;
    }
    if (!admin->wants_ticks) {
        admin->ticked_at = cw_udp_now();
    }
    admin->wants_ticks = is_wanted == Py_True;
    Py_RETURN_NONE;
}

static PyObject *write_log(PyObject *capsule, PyObject *text) {
    const cw_admin *admin = cw_admin_of(capsule);
    const char *entry = admin ? PyUnicode_AsUTF8(text) : NULL;
    if (!entry) {
        return NULL;
    }
    cw_log_write(admin->config.log, CW_LOG_INFO, "%s", entry);
    Py_RETURN_NONE;
}

static PyObject *get_counters(PyObject *capsule, PyObject *unused) {
    (void)unused;
    const cw_admin *admin = cw_admin_of(capsule);
    return admin ? cw_counters_to_python(cw_admin_counters(admin)) : NULL;
}

static PyObject *count_clients(PyObject *capsule, PyObject *unused) {
    (void)unused;
    const cw_admin *admin = cw_admin_of(capsule);
    return admin ? PyLong_FromUnsignedLong(cw_admin_count_clients(admin)) : NULL;
}

static PyObject *refuse_logins(PyObject *capsule, PyObject *unused) {
    (void)unused;
    cw_admin *admin = cw_admin_of(capsule);
    if (!admin) {
        return NULL;
    }
    admin->is_draining = true;
    if (admin->config.node->gateway) {
        cw_gateway_refuse_logins(admin->config.node->gateway);
    }
    Py_RETURN_NONE;
}

static PyObject *is_member(PyObject *capsule, PyObject *unused) {
    (void)unused;
    const cw_admin *admin = cw_admin_of(capsule);
    return admin ? PyBool_FromLong(admin->config.node->member.cluster != NULL) : NULL;
}

static PyObject *stop(PyObject *capsule, PyObject *unused) {
    (void)unused;
    const cw_admin *admin = cw_admin_of(capsule);
    if (!admin) {
        return NULL;
    }
    if (!*admin->config.is_stopping) {
        admin->config.stop(admin->config.context);
    }
    Py_RETURN_NONE;
}

static const PyMethodDef functions[] = {
    {"respond", respond, METH_VARARGS, NULL},
    {"respondAtExit", respond_at_exit, METH_VARARGS, NULL},
    {"wantTicks", want_ticks, METH_O, NULL},
    {"log", write_log, METH_O, NULL},
    {"counters", get_counters, METH_NOARGS, NULL},
    {"clientCount", count_clients, METH_NOARGS, NULL},
    {"refuseLogins", refuse_logins, METH_NOARGS, NULL},
    {"isMember", is_member, METH_NOARGS, NULL},
    {"stop", stop, METH_NOARGS, NULL},
    {0},
};

/* Releases the dict, and makes it NULL, on failure. */
static void bind_functions(PyObject **dict, const PyMethodDef *table, PyObject *capsule) {
    for (; *dict && table->ml_name; table++) {
        PyObject *function = PyCFunction_New((PyMethodDef *)table, capsule);
        if (!function || PyDict_SetItemString(*dict, table->ml_name, function) < 0) {
            Py_CLEAR(*dict);
        }
        Py_XDECREF(function);
    }
}

static bool attach(cw_admin *admin) {
    PyObject *capsule = PyCapsule_New(admin, NULL, NULL);
    PyObject *bound = capsule && PyCapsule_SetContext(capsule, admin) == 0 ? PyDict_New() : NULL;
    bind_functions(&bound, functions, capsule);
    bind_functions(&bound, cw_inspector_functions, capsule);
    PyObject *result = bound ? cw_call_helper("admin", "attach", "(O)", bound) : NULL;
    admin->capsule = result ? Py_NewRef(capsule) : NULL;
    Py_XDECREF(result);
    Py_XDECREF(bound);
    Py_XDECREF(capsule);
    return result != NULL;
}

void cw_admin_pass_to_python(cw_admin *admin, const cw_http_request *request, const char *path) {
    cw_interpreter *interpreter = admin->config.interpreter;
    cw_host_acquire_gil(interpreter->host);
    PyObject *result = NULL;
    if (admin->capsule || attach(admin)) {
        const char *body = request->body.size ? (const char *)request->body.data : "";
        cw_watchdog_arm(interpreter->watchdog);
        result = cw_call_helper("admin", "handle", "(Isyyy#)", request->id, request->method, path,
                                request->query, body, (Py_ssize_t)request->body.size);
        cw_watchdog_disarm(interpreter->watchdog);
    }
    if (!result) {
        cw_report_exception(interpreter, "the admin listener's %.100s", path);
        cw_http_say(admin->http, request->id, 500, "it failed, and the server's log says how");
    }
    Py_XDECREF(result);
    cw_host_release_gil(interpreter->host);
}

void cw_admin_tell_python_of_tick(cw_admin *admin) {
    cw_interpreter *interpreter = admin->config.interpreter;
    cw_time before = admin->ticked_at;
    admin->ticked_at = cw_udp_now();
    cw_watchdog_arm(interpreter->watchdog);
    PyObject *result =
        cw_call_helper("admin", "after_tick", "(d)", cw_time_to_seconds(admin->ticked_at - before));
    cw_watchdog_disarm(interpreter->watchdog);
    if (!result) {
        cw_report_exception(interpreter, "a console command");
    }
    Py_XDECREF(result);
}

void cw_admin_leave_python(cw_admin *admin) {
    if (admin->capsule) {
        PyCapsule_SetContext(admin->capsule, NULL);
        Py_CLEAR(admin->capsule);
    }
}
