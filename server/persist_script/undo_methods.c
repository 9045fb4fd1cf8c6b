/* The native methods of a transaction. The keeper holds back its writes; this has its memory. */
#include "server/persist_script/internal.h"

/* (entity that is not yet in the open transaction) */
static PyObject *enlist(PyObject *native, PyObject *object) {
    cw_storage *storage = NULL;
    cw_replica *replica = cw_native_resolve_afresh(native, object, &storage);
    if (!replica) {
        return NULL;
    }
    cw_undo undo = {Py_NewRef(object),
                    cw_value_of_items(CW_VALUE_LIST, replica->type->property_count)};
    for (uint32_t i = 0; i < undo.values.count; i++) {
        undo.values.items[i] = cw_value_copy(&replica->properties[i].value);
    }
    cw_array_push(&storage->undos, undo);
    cw_keeper_enlist(storage->keeper, replica);
    Py_RETURN_NONE;
}

void cw_storage_drop_undos(cw_storage *storage) {
    while (storage->undos.count) {
        cw_undo undo = cw_array_pop(&storage->undos);
        cw_value_free(&undo.values);
        Py_DECREF(undo.object);
    }
}

static void take_in_members(cw_storage *storage) {
    for (uint32_t i = 0; i < storage->undos.count; i++) {
        cw_storage_take_in(storage, storage->undos.items[i].object);
    }
}

/* (ticket) -> how many replies it will get */
static PyObject *commit(PyObject *native, PyObject *ticket_object) {
    cw_storage *storage = cw_storage_of(native);
    unsigned long long ticket = storage ? PyLong_AsUnsignedLongLong(ticket_object) : 0;
    if (!storage || PyErr_Occurred()) {
        return NULL;
    }
    take_in_members(storage);
    uint32_t count = cw_keeper_commit(storage->keeper, ticket);
    cw_storage_drop_undos(storage);
    return PyLong_FromUnsignedLong(count);
}

/* NULL, with no exception, once it is destroyed. */
static const cw_replica *survivor(const cw_storage *storage, PyObject *object) {
    const cw_replica *replica = cw_storage_resolve(storage, object);
    PyErr_Clear();
    return replica;
}

/* An entity's size is limited, so the values that shrink go back before those that grow. */
static void restore(const cw_storage *storage, cw_undo undo, bool only_shrinking) {
    const cw_replica *replica = NULL;
    for (uint32_t i = 0; i < undo.values.count && (replica = survivor(storage, undo.object)); i++) {
        const cw_property *property = &replica->type->properties[i];
        const cw_value *earlier = &undo.values.items[i];
        if (cw_home_of(property) != storage->config.keeper.role ||
            cw_value_equals(earlier, &replica->properties[i].value) ||
            (only_shrinking &&
             cw_value_encoded_size(property->type, earlier) > replica->properties[i].size)) {
            continue;
        }
        cw_value value = cw_value_copy(earlier);
        if (!storage->config.hooks.restore(storage->config.keeper.context, undo.object, i,
                                           &value)) {
            cw_report_exception(storage->interpreter, "rolling back %s", property->name);
        }
        cw_value_free(&value);
    }
}

void cw_storage_put_back(const cw_storage *storage, cw_undo undo) {
    restore(storage, undo, true);
    restore(storage, undo, false);
}

/* (entity id, whether a reply about it is now awaited, rather than no longer) */
static PyObject *await_reply(PyObject *native, PyObject *arguments) {
    const cw_storage *storage = ((cw_native_storage *)native)->storage;
    unsigned id = 0;
    int is_awaited = 0;
    if (!PyArg_ParseTuple(arguments, "Ip", &id, &is_awaited)) {
        return NULL;
    }
    /* Tasks may end after their world has. */
    if (storage) {
        cw_keeper_await(storage->keeper, id, is_awaited);
    }
    Py_RETURN_NONE;
}

static PyObject *roll_back(PyObject *native, PyObject *unused) {
    (void)unused;
    cw_storage *storage = cw_storage_of(native);
    if (!storage) {
        return NULL;
    }
    take_in_members(storage);
    for (uint32_t i = 0; i < storage->undos.count; i++) {
        cw_storage_put_back(storage, storage->undos.items[i]);
    }
    cw_keeper_roll_back(storage->keeper);
    cw_storage_drop_undos(storage);
    Py_RETURN_NONE;
}

const PyMethodDef cw_storage_undo_methods[] = {
    {"enlist", enlist, METH_O, NULL},
    {"commit", commit, METH_O, NULL},
    {"roll_back", roll_back, METH_NOARGS, NULL},
    {"await_reply", await_reply, METH_VARARGS, NULL},
    {0},
};
