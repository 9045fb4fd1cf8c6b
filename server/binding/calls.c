/* Calls out of scripts and into them. */
#include "server/binding/binding.h"

#include "common/schema/codec.h"
#include "common/script/core.h"
#include "common/script/report.h"
#include "common/script/watchdog.h"
#include "common/wire/protocol.h"
#include "server/binding/replies.h"

static bool check_call(const cw_method *method, PyObject *arguments, PyObject *keywords) {
    if (keywords && PyDict_GET_SIZE(keywords)) {
        PyErr_Format(PyExc_TypeError, "%s takes no keyword arguments", method->name);
    } else if (PyTuple_GET_SIZE(arguments) != (Py_ssize_t)method->argument_count) {
        PyErr_Format(PyExc_TypeError, "%s takes %u arguments, and was given %zd", method->name,
                     method->argument_count, PyTuple_GET_SIZE(arguments));
    }
    return !PyErr_Occurred();
}

bool cw_encode_arguments(const cw_converter *converter, const cw_method *method,
                         PyObject *arguments, PyObject *keywords, cw_buffer *out) {
    if (!check_call(method, arguments, keywords)) {
        return false;
    }
    for (uint32_t i = 0; i < method->argument_count; i++) {
        const cw_type *type = method->arguments[i].type;
        char what[160];
        snprintf(what, sizeof what, "argument %u of %s", i + 1, method->name);
        cw_value value;
        if (!cw_value_from_python(converter, type, PyTuple_GET_ITEM(arguments, i), what, &value)) {
            return false;
        }
        if (method->role == CW_ROLE_CLIENT) {
            cw_value_encode(type, &value, out);
        } else {
            cw_write_carried(out, type, &value);
        }
        cw_value_free(&value);
        if (method->role == CW_ROLE_CLIENT && out->size > CW_MAX_CALL_SIZE) {
            PyErr_Format(converter->interpreter->core->range_error,
                         "the arguments of %s take more than the limit of %d bytes", method->name,
                         CW_MAX_CALL_SIZE);
            return false;
        }
    }
    return true;
}

/* Returns how many there are. The last is NULL if it raised. */
static size_t decode_arguments(const cw_binding *binding, const cw_handler *handler,
                               const cw_method *method, const cw_mail *call, PyObject **arguments) {
    size_t count = 0;
    /* An exposed cell method starts with its caller's id, and a server calls as the entity. */
    if (method->role == CW_ROLE_CELL && method->exposure != CW_NOT_EXPOSED &&
        handler->parameter_count != method->argument_count) {
        arguments[count++] = PyLong_FromUnsignedLong(call->id);
    }
    cw_reader reader = cw_reader_of(call->body);
    for (uint32_t i = 0; i < method->argument_count && !PyErr_Occurred(); i++) {
        const cw_type *type = method->arguments[i].type;
        cw_value value = cw_read_carried(&reader, type);
        arguments[count++] = cw_value_to_python(&binding->converter, type, &value);
        cw_value_free(&value);
    }
    return count;
}

void cw_binding_run_call(cw_binding *binding, const cw_handler *handler, const cw_mail *call) {
    cw_interpreter *interpreter = binding->interpreter;
    const cw_entity_type *type = &binding->schema->types[call->type];
    const cw_method *method = &type->methods[call->role][call->member];
    cw_watchdog_arm(interpreter->watchdog);
    PyObject *arguments[CW_MAX_HANDLER_ARGUMENTS];
    size_t count = decode_arguments(binding, handler, method, call, arguments);
    /* Converting an argument can run a script, which can destroy the entity. */
    PyObject *entity = Py_XNewRef(binding->access->find(binding->context, call->id));
    bool is_dropped = !entity || !cw_handler_exists(handler);
    PyObject *result = NULL;
    if (is_dropped) {
        cw_post_drop(binding->post, call);
    } else if (!PyErr_Occurred()) {
        result = cw_handler_call(interpreter, handler, entity, arguments, count);
    }
    PyObject *exception = cw_take_exception();
    for (size_t i = 0; i < count; i++) {
        Py_XDECREF(arguments[i]);
    }
    /* A method that ran out of time would be interrupted again in what follows. */
    cw_watchdog_disarm(interpreter->watchdog);
    if (call->reply_id && !is_dropped) {
        cw_answer_call(binding, call, entity, result, exception);
    }
    if (exception) {
        PyErr_Restore(Py_NewRef(Py_TYPE(exception)), exception,
                      PyException_GetTraceback(exception));
        cw_report_exception(interpreter, "%s %u: %s", type->name, call->id, method->name);
    }
    cw_watchdog_release(interpreter->watchdog, result);
    cw_watchdog_release(interpreter->watchdog, entity);
}

/* Filling a large world, or saving one, may rightly take longer than a callback. */
bool cw_call_main(cw_interpreter *interpreter, const cw_handler *handler, const char *name,
                  PyObject *const *arguments, size_t count) {
    if (!cw_handler_exists(handler)) {
        return true;
    }
    cw_watchdog *watchdog = interpreter->watchdog;
    double limit = cw_watchdog_set_limit(watchdog, CW_START_UP_SECONDS);
    if (limit == 0 || limit > CW_START_UP_SECONDS) {
        cw_watchdog_set_limit(watchdog, limit);
    }
    PyObject *result = cw_handler_call(interpreter, handler, NULL, arguments, count);
    cw_watchdog_set_limit(watchdog, limit);
    if (!result) {
        cw_report_exception(interpreter, "main: %s", name);
        return false;
    }
    cw_watchdog_release(watchdog, result);
    return true;
}

static bool read_verdict(PyObject *verdict, cw_error *refusal) {
    if (PyUnicode_Check(verdict)) {
        const char *reason = PyUnicode_AsUTF8(verdict);
        PyErr_Clear();
        return cw_fail(refusal, "%s", reason && *reason ? reason : "the login was refused");
    }
    int is_welcome = verdict == Py_None ? 1 : PyObject_IsTrue(verdict);
    PyErr_Clear();
    return is_welcome == 1 || cw_fail(refusal, "the login was refused");
}

bool cw_ask_on_login(cw_interpreter *interpreter, const cw_handler *handler, const char *name,
                     cw_bytes data, cw_error *refusal) {
    if (!cw_handler_exists(handler)) {
        return true;
    }
    PyObject *arguments[] = {
        PyUnicode_FromString(name),
        PyBytes_FromStringAndSize((const char *)data.data, (Py_ssize_t)data.size),
    };
    PyObject *verdict = cw_handler_call(interpreter, handler, NULL, arguments, 2);
    if (!verdict) {
        cw_report_exception(interpreter, "main: onLogin of %s", name);
    }
    bool is_welcome = verdict
                          ? read_verdict(verdict, refusal)
                          : cw_fail(refusal, "the login was refused: the server's script failed");
    cw_watchdog_release(interpreter->watchdog, verdict);
    Py_XDECREF(arguments[0]);
    Py_XDECREF(arguments[1]);
    return is_welcome;
}
