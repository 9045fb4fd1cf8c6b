/* The native methods that ask the store about rows, and those that report back to scripts. */
#include "server/persist_script/internal.h"

static bool read_kind(const char *name, cw_store_kind *kind) {
    static const struct {
        const char *name;
        cw_store_kind kind;
    } kinds[] = {
        {"load", CW_STORE_LOAD},       {"peek", CW_STORE_PEEK},
        {"look up", CW_STORE_LOOK_UP}, {"delete", CW_STORE_DELETE},
        {"release", CW_STORE_RELEASE}, {"load at start", CW_STORE_AUTO_LOAD},
        {"sync", CW_STORE_SYNC},
    };
    for (size_t i = 0; i < CW_COUNT_OF(kinds); i++) {
        if (!strcmp(kinds[i].name, name)) {
            *kind = kinds[i].kind;
            return true;
        }
    }
    PyErr_Format(PyExc_ValueError, "the store takes no request called %s", name);
    return false;
}

/* (type index, property's name, value) -> (property index, encoded value) */
static PyObject *encode_key(PyObject *native, PyObject *arguments) {
    const cw_storage *storage = cw_storage_of(native);
    unsigned index = 0;
    const char *name = NULL;
    PyObject *object = NULL;
    const cw_entity_type *type =
        storage && PyArg_ParseTuple(arguments, "IsO", &index, &name, &object)
            ? cw_storage_type(storage, index)
            : NULL;
    if (!type) {
        return NULL;
    }
    const cw_property *property = cw_find_property(type, name);
    if (!property) {
        return PyErr_Format(PyExc_ValueError, "%s has no property %s", type->name, name);
    }
    cw_value value;
    if (!cw_value_from_python(storage->config.converter, property->type, object, name, &value)) {
        return NULL;
    }
    cw_buffer encoded = {0};
    cw_value_encode(property->type, &value, &encoded);
    PyObject *key = Py_BuildValue("(Iy#)", property->index, encoded.data, (Py_ssize_t)encoded.size);
    cw_buffer_free(&encoded);
    cw_value_free(&value);
    return key;
}

/* (kind, ticket, type index, id, epoch, (property index or -1 for the row's name, bytes)) */
static PyObject *send_request(PyObject *native, PyObject *arguments) {
    const cw_storage *storage = cw_storage_of(native);
    const char *kind = NULL;
    unsigned long long ticket = 0;
    long long id = 0, epoch = 0;
    int property = 0;
    cw_bytes key = {0};
    Py_ssize_t size = 0;
    cw_store_message request = {0};
    if (!storage ||
        !PyArg_ParseTuple(arguments, "sKILL(iy#)", &kind, &ticket, &request.type, &id, &epoch,
                          &property, &key.data, &size) ||
        !read_kind(kind, &request.kind)) {
        return NULL;
    }
    key.size = (size_t)size;
    request.port = cw_keeper_port(storage->keeper);
    request.ticket = ticket;
    request.id = id;
    request.epoch = epoch;
    request.property = property < 0 ? CW_STORE_BY_NAME : (uint32_t)property;
    *(property < 0 ? &request.name : &request.data) = key;
    cw_store_send(storage->config.keeper.store, &request);
    Py_RETURN_NONE;
}

/* Has the host's `tend` called at the end of this tick. */
static PyObject *ask_for_tending(PyObject *native, PyObject *unused) {
    (void)unused;
    cw_storage *storage = cw_storage_of(native);
    if (!storage) {
        return NULL;
    }
    storage->needs_tending = true;
    Py_RETURN_NONE;
}

/* The role's main.py, or None. */
static PyObject *main_module(PyObject *native, PyObject *unused) {
    (void)unused;
    const cw_storage *storage = cw_storage_of(native);
    if (!storage) {
        return NULL;
    }
    return Py_NewRef(*storage->config.main ? *storage->config.main : Py_None);
}

static PyObject *warn(PyObject *native, PyObject *text) {
    const cw_storage *storage = cw_storage_of(native);
    if (!storage) {
        return NULL;
    }
    char *message = cw_copy_text(text);
    cw_log_write(storage->config.log, CW_LOG_WARNING, "%s", message);
    free(message);
    Py_RETURN_NONE;
}

const PyMethodDef cw_storage_request_methods[] = {
    {"encode_key", encode_key, METH_VARARGS, NULL},
    {"send", send_request, METH_VARARGS, NULL},
    {"ask_for_tending", ask_for_tending, METH_NOARGS, NULL},
    {"main", main_module, METH_NOARGS, NULL},
    {"warn", warn, METH_O, NULL},
    {0},
};
