#include "server/binding/replies.h"

#include "common/script/helper.h"
#include "common/script/report.h"
#include "common/script/watchdog.h"

static const cw_method *method_of(const cw_binding *binding, const cw_mail *call) {
    return &binding->schema->types[call->type].methods[call->role][call->member];
}

static PyObject *describe(const cw_binding *binding, const cw_mail *call) {
    return PyUnicode_FromFormat("%s %u: %s", binding->schema->types[call->type].name, call->id,
                                method_of(binding, call)->name);
}

PyObject *cw_post_call(const cw_binding *binding, cw_mail call, PyObject *timeout) {
    if (call.role == CW_ROLE_CLIENT || (!timeout && !method_of(binding, &call)->result_count)) {
        return cw_binding_post(binding, call) ? Py_NewRef(Py_None) : NULL;
    }
    bool is_default = !timeout || timeout == Py_None;
    PyObject *expected =
        cw_call_helper("replies", "expect", "(NN)", describe(binding, &call),
                       is_default ? PyFloat_FromDouble(binding->call_timeout) : Py_NewRef(timeout));
    if (!expected) {
        return NULL;
    }
    call.reply_to = binding->access->role;
    call.reply_id = PyLong_AsUnsignedLongLong(PyTuple_GET_ITEM(expected, 1));
    PyObject *future =
        cw_binding_post(binding, call) ? Py_NewRef(PyTuple_GET_ITEM(expected, 0)) : NULL;
    Py_DECREF(expected);
    return future;
}

static void settle(const cw_binding *binding, PyObject *result, const char *what) {
    cw_watchdog_disarm(binding->interpreter->watchdog);
    if (!result) {
        cw_report_exception(binding->interpreter, "%s", what);
    }
    Py_XDECREF(result);
}

/* The ticket is the call without its body. */
void cw_answer_call(const cw_binding *binding, const cw_mail *call, PyObject *entity,
                    PyObject *result, PyObject *exception) {
    cw_mail ticket = *call;
    ticket.body = (cw_bytes){0};
    cw_watchdog_arm(binding->interpreter->watchdog);
    settle(binding,
           cw_call_helper("replies", "answer", "(y#NOOO)", &ticket, (Py_ssize_t)sizeof ticket,
                          describe(binding, call), entity, result ? result : Py_None,
                          exception ? exception : Py_None),
           "answering a call");
}

/* One result is the value itself, and several are a tuple. With none, it is ignored. */
static bool encode_results(const cw_binding *binding, const cw_method *method, PyObject *results,
                           cw_buffer *out) {
    uint32_t count = method->result_count;
    if (count > 1 && (!PyTuple_Check(results) || PyTuple_GET_SIZE(results) != (Py_ssize_t)count)) {
        PyErr_Format(PyExc_TypeError, "%s must return a tuple of %u values", method->name, count);
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        const cw_type *type = method->results[i].type;
        char what[160];
        snprintf(what, sizeof what, "result %u of %s", i + 1, method->name);
        cw_value value;
        if (!cw_value_from_python(&binding->converter, type,
                                  count > 1 ? PyTuple_GET_ITEM(results, i) : results, what,
                                  &value)) {
            return false;
        }
        cw_write_carried(out, type, &value);
        cw_value_free(&value);
    }
    return true;
}

static bool encode_message(PyObject *message, cw_buffer *out) {
    Py_ssize_t size = 0;
    const char *text = PyUnicode_AsUTF8AndSize(message, &size);
    if (text) {
        cw_write_bytes(out, text, (size_t)size);
    }
    return text != NULL;
}

PyObject *cw_py_send_reply(PyObject *module, PyObject *arguments) {
    const cw_binding *binding = cw_binding_running(PyModule_GetState(module));
    const char *ticket = NULL;
    Py_ssize_t size = 0;
    uint8_t status = 0;
    PyObject *value = NULL;
    if (!binding || !PyArg_ParseTuple(arguments, "y#bO", &ticket, &size, &status, &value)) {
        return NULL;
    }
    cw_mail call;
    if (size != sizeof call) {
        return PyErr_Format(PyExc_ValueError, "this is not a call's ticket");
    }
    memcpy(&call, ticket, sizeof call);
    cw_buffer body = {0};
    cw_write_u8(&body, status);
    bool is_encoded = status == CW_REPLY_ANSWERED
                          ? encode_results(binding, method_of(binding, &call), value, &body)
                          : encode_message(value, &body);
    bool is_sent =
        is_encoded && cw_binding_post(binding, cw_mail_reply(&call, cw_buffer_bytes(&body)));
    cw_buffer_free(&body);
    return is_sent ? Py_NewRef(Py_None) : NULL;
}

static PyObject *decode_results(const cw_binding *binding, const cw_method *method,
                                cw_reader *reader) {
    PyObject *results = PyTuple_New(method->result_count);
    for (uint32_t i = 0; results && i < method->result_count; i++) {
        const cw_type *type = method->results[i].type;
        cw_value value = cw_read_carried(reader, type);
        PyObject *result = cw_value_to_python(&binding->converter, type, &value);
        cw_value_free(&value);
        PyTuple_SET_ITEM(results, i, result);
        if (!result) {
            Py_CLEAR(results);
        }
    }
    if (results && method->result_count < 2) {
        PyObject *only = method->result_count ? PyTuple_GET_ITEM(results, 0) : Py_None;
        Py_SETREF(results, Py_NewRef(only));
    }
    return results;
}

void cw_binding_take_reply(cw_binding *binding, const cw_mail *reply) {
    cw_reader reader = cw_reader_of(reply->body);
    int status = cw_read_u8(&reader);
    cw_watchdog_arm(binding->interpreter->watchdog);
    PyObject *value =
        status == CW_REPLY_ANSWERED
            ? decode_results(binding, method_of(binding, reply), &reader)
            : PyUnicode_DecodeUTF8((const char *)reader.next, (Py_ssize_t)reader.left, NULL);
    settle(binding,
           value ? cw_call_helper("replies", "take", "(KiN)", (unsigned long long)reply->reply_id,
                                  status, value)
                 : NULL,
           "taking a call's result");
}
