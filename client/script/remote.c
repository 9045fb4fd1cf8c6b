/* `entity.cell`, and the exposed methods that it offers. */
#include "client/script/internal.h"

#include "common/script/component.h"

typedef struct remote {
    PyObject_HEAD
    cw_client_entity *entity;
    cw_role role;
    const cw_method *method; /* NULL for `cell` itself; not to be used once the entity is gone */
} remote;

static PyObject *new_remote(cw_client_entity *entity, cw_role role, const cw_method *method) {
    PyTypeObject *type = entity->module->remote_type;
    remote *self = (remote *)type->tp_alloc(type, 0);
    if (self) {
        self->entity = (cw_client_entity *)Py_NewRef(entity);
        self->role = role;
        self->method = method;
    }
    return (PyObject *)self;
}

PyObject *cw_remote_new(cw_client_entity *entity, cw_role role) {
    return new_remote(entity, role, NULL);
}

static PyObject *get_attribute(PyObject *object, PyObject *name) {
    const remote *self = (remote *)object;
    const char *text = PyUnicode_AsUTF8(name);
    if (!text || self->method || strncmp(text, "__", 2) == 0) {
        return text ? PyObject_GenericGetAttr(object, name) : NULL;
    }
    const cw_replica *replica = cw_client_entity_replica(self->entity);
    if (!replica) {
        return NULL;
    }
    const cw_method *method = cw_find_method(replica->type, self->role, text);
    if (!method && cw_find_component(replica->type, text)) {
        return cw_component_remote(object, text);
    }
    if (!method || method->wire_index == CW_NOT_ON_WIRE) {
        return PyErr_Format(
            PyExc_AttributeError,
            method ? "%s's %s method %U is not <Exposed/> to clients" : "%s has no %s method %U",
            replica->type->name, self->role == CW_ROLE_CELL ? "cell" : "base", name);
    }
    return new_remote(self->entity, self->role, method);
}

static bool convert_arguments(const remote *self, PyObject *arguments, cw_value *values) {
    const cw_converter *converter = &self->entity->owner->scripts->converter;
    const cw_method *method = self->method;
    for (uint32_t i = 0; i < method->argument_count; i++) {
        char what[128];
        snprintf(what, sizeof what, "argument %u of %s", i + 1, method->name);
        if (!cw_value_from_python(converter, method->arguments[i].type,
                                  PyTuple_GET_ITEM(arguments, i), what, &values[i])) {
            return false;
        }
    }
    return true;
}

static bool send_call(const remote *self, const cw_value *values) {
    const cw_replica *replica = cw_client_entity_replica(self->entity);
    if (!replica) {
        return false;
    }
    if (replica->list == CW_LIST_CACHED) {
        PyErr_Format(PyExc_RuntimeError, "%s %d is out of view, so %s cannot be called",
                     replica->type->name, replica->id, self->method->name);
        return false;
    }
    /* A script cannot know that it is leaving because the connection broke. */
    cw_client *client = self->entity->owner->client;
    if ((client->connection && cw_connection_close_reason(client->connection)) ||
        cw_client_send_call(client, replica->id, self->method->wire_index, self->method, values)) {
        return true;
    }
    PyErr_Format(PyExc_RuntimeError, "%s", cw_client_error(client));
    return false;
}

static PyObject *call(PyObject *object, PyObject *arguments, PyObject *keywords) {
    const remote *self = (remote *)object;
    if (!cw_client_entity_replica(self->entity)) {
        return NULL;
    }
    const cw_method *method = self->method;
    if (!method) {
        return PyErr_Format(PyExc_TypeError, "name a method to call, as in entity.cell.open()");
    }
    if (PyTuple_GET_SIZE(arguments) != method->argument_count ||
        (keywords && PyDict_GET_SIZE(keywords))) {
        return PyErr_Format(PyExc_TypeError, "%s takes %u positional argument%s", method->name,
                            method->argument_count, method->argument_count == 1 ? "" : "s");
    }
    cw_value values = cw_value_of_items(CW_VALUE_LIST, method->argument_count);
    bool is_sent =
        convert_arguments(self, arguments, values.items) && send_call(self, values.items);
    cw_value_free(&values);
    return is_sent ? Py_NewRef(Py_None) : NULL;
}

static int traverse(PyObject *self, visitproc visit, void *arg) {
    Py_VISIT(Py_TYPE(self));
    Py_VISIT(((remote *)self)->entity);
    return 0;
}

static void deallocate(PyObject *self) {
    PyTypeObject *type = Py_TYPE(self);
    PyObject_GC_UnTrack(self);
    Py_XDECREF(((remote *)self)->entity);
    type->tp_free(self);
    Py_DECREF(type);
}

static const PyType_Slot slots[] = {
    {Py_tp_getattro, (void *)get_attribute},
    {Py_tp_call, (void *)call},
    {Py_tp_traverse, (void *)traverse},
    {Py_tp_dealloc, (void *)deallocate},
    {0},
};

const PyType_Spec cw_remote_spec = {
    .name = "cellwright.Remote",
    .basicsize = sizeof(remote),
    .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_IMMUTABLETYPE |
             Py_TPFLAGS_DISALLOW_INSTANTIATION,
    .slots = (PyType_Slot *)slots,
};
