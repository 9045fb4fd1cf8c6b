/* An entity's declared properties, as scripts read and assign them. */
#include "client/script/internal.h"

/* CW_NOT_ON_WIRE unless it names a property. */
static uint32_t slot_named(const cw_client_entity *self, PyObject *name) {
    PyObject *slot = PyDict_GetItem(self->slots, name);
    return slot ? (uint32_t)PyLong_AsUnsignedLong(slot) : CW_NOT_ON_WIRE;
}

static void remember(cw_client_entity *self, uint32_t slot, PyObject *object, uint32_t changes) {
    self->seen[slot].changes = changes;
    Py_XSETREF(self->seen[slot].object, Py_XNewRef(object));
}

static PyObject *get_property(cw_client_entity *self, uint32_t slot) {
    const cw_replica *replica = cw_client_entity_replica(self);
    if (!replica) {
        return NULL;
    }
    uint32_t changes = replica->slots[slot].changes;
    if (self->seen[slot].object && self->seen[slot].changes == changes) {
        return Py_NewRef(self->seen[slot].object);
    }
    /* Making objects can run scripts, which may change or destroy a client-only entity. */
    cw_value copy = self->id < 0 ? cw_value_copy(&replica->slots[slot].value) : (cw_value){0};
    PyObject *object = cw_value_to_python(&self->owner->scripts->converter,
                                          cw_slot_property(replica->type, slot)->type,
                                          self->id < 0 ? &copy : &replica->slots[slot].value);
    cw_value_free(&copy);
    remember(self, slot, object, changes);
    return object;
}

/* On the server's entity, only scripts see the value, and only until the server changes it. */
static bool set_property(cw_client_entity *self, uint32_t slot, PyObject *object) {
    cw_replica *replica = cw_client_entity_replica(self);
    if (!replica) {
        return false;
    }
    const cw_converter *converter = &self->owner->scripts->converter;
    const cw_property *property = cw_slot_property(replica->type, slot);
    /* A replicated model is a name, and a script puts what it has loaded in its place. */
    if (property->type->kind == CW_TYPE_STRING && !strcmp(property->name, "model") &&
        !PyUnicode_Check(object)) {
        remember(self, slot, object, replica->slots[slot].changes);
        return true;
    }
    cw_value value;
    if (!cw_value_from_python(converter, property->type, object, property->name, &value)) {
        return false;
    }
    PyObject *seen = cw_value_to_python(converter, property->type, &value);
    replica = seen ? cw_client_entity_replica(self) : NULL;
    if (replica && self->id < 0) {
        cw_replica_store(replica, slot, value);
    } else {
        cw_value_free(&value);
    }
    if (replica) {
        remember(self, slot, seen, replica->slots[slot].changes);
    }
    Py_XDECREF(seen);
    return replica != NULL;
}

PyObject *cw_client_entity_get_attribute(PyObject *self, PyObject *name) {
    uint32_t slot = slot_named((cw_client_entity *)self, name);
    return slot == CW_NOT_ON_WIRE ? PyObject_GenericGetAttr(self, name)
                                  : get_property((cw_client_entity *)self, slot);
}

int cw_client_entity_set_attribute(PyObject *self, PyObject *name, PyObject *value) {
    uint32_t slot = slot_named((cw_client_entity *)self, name);
    if (slot == CW_NOT_ON_WIRE) {
        return PyObject_GenericSetAttr(self, name, value);
    }
    if (!value) {
        PyErr_Format(PyExc_AttributeError, "the property %U cannot be deleted", name);
        return -1;
    }
    return set_property((cw_client_entity *)self, slot, value) ? 0 : -1;
}
