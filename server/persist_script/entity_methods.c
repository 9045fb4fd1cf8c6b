/* The native methods that are about one live entity. */
#include "server/persist_script/internal.h"

/* (entity) -> (id, epoch, is_borrowed, was_loaded) */
static PyObject *claim_of(PyObject *native, PyObject *object) {
    cw_storage *storage = NULL;
    const cw_replica *replica = cw_native_resolve(native, object, &storage);
    if (!replica) {
        return NULL;
    }
    cw_claim claim = cw_keeper_claim_of(storage->keeper, replica);
    return Py_BuildValue("(LLNN)", (long long)claim.id, (long long)claim.epoch,
                         PyBool_FromLong(claim.is_borrowed), PyBool_FromLong(claim.was_loaded));
}

/* (entity, id, epoch, is_borrowed, was_loaded) */
static PyObject *adopt(PyObject *native, PyObject *arguments) {
    PyObject *object = NULL;
    long long id = 0, epoch = 0;
    int is_borrowed = 0, was_loaded = 0;
    cw_storage *storage = NULL;
    cw_replica *replica =
        PyArg_ParseTuple(arguments, "OLLpp", &object, &id, &epoch, &is_borrowed, &was_loaded)
            ? cw_native_resolve(native, object, &storage)
            : NULL;
    if (!replica) {
        return NULL;
    }
    cw_keeper_forget(storage->keeper, replica);
    cw_keeper_adopt(storage->keeper, replica, (cw_claim){id, epoch, is_borrowed, was_loaded});
    Py_RETURN_NONE;
}

static PyObject *forget(PyObject *native, PyObject *object) {
    cw_storage *storage = NULL;
    cw_replica *replica = cw_native_resolve(native, object, &storage);
    if (!replica) {
        return NULL;
    }
    cw_keeper_forget(storage->keeper, replica);
    Py_RETURN_NONE;
}

/* Takes in what was changed inside its `implementedBy` objects. */
static PyObject *take_in(PyObject *native, PyObject *object) {
    cw_storage *storage = cw_storage_of(native);
    if (!storage) {
        return NULL;
    }
    cw_storage_take_in(storage, object);
    Py_RETURN_NONE;
}

/* (database id) -> its entity, or None */
static PyObject *live(PyObject *native, PyObject *id_object) {
    const cw_storage *storage = cw_storage_of(native);
    long long id = storage ? PyLong_AsLongLong(id_object) : 0;
    if (!storage || PyErr_Occurred()) {
        return NULL;
    }
    const cw_replica *replica = cw_keeper_find(storage->keeper, id);
    return Py_NewRef(replica
                         ? storage->config.hooks.object_of(storage->config.keeper.context, replica)
                         : Py_None);
}

/* (entity, ticket, True or False or None to load at start, name) -> whether all was sent */
static PyObject *write_entity(PyObject *native, PyObject *arguments) {
    PyObject *object = NULL, *loads = NULL;
    unsigned long long ticket = 0;
    const char *name = NULL;
    cw_storage *storage = NULL;
    cw_replica *replica = PyArg_ParseTuple(arguments, "OKOs", &object, &ticket, &loads, &name)
                              ? cw_native_resolve_afresh(native, object, &storage)
                              : NULL;
    if (!replica) {
        return NULL;
    }
    cw_auto_load auto_load = loads == Py_None   ? CW_AUTO_LOAD_UNCHANGED
                             : loads == Py_True ? CW_AUTO_LOAD_ON
                                                : CW_AUTO_LOAD_OFF;
    return PyBool_FromLong(
        cw_keeper_write(storage->keeper, replica, ticket, auto_load, cw_bytes_of_text(name)));
}

/* (stored entity, ticket) */
static PyObject *delete_entity(PyObject *native, PyObject *arguments) {
    PyObject *object = NULL;
    unsigned long long ticket = 0;
    cw_storage *storage = NULL;
    cw_replica *replica = PyArg_ParseTuple(arguments, "OK", &object, &ticket)
                              ? cw_native_resolve(native, object, &storage)
                              : NULL;
    if (!replica) {
        return NULL;
    }
    if (!replica->row) {
        return PyErr_Format(PyExc_ValueError, "%R is not stored", object);
    }
    cw_keeper_delete(storage->keeper, replica, ticket);
    Py_RETURN_NONE;
}

/* (type index) -> an entity that has not started */
static PyObject *create(PyObject *native, PyObject *arguments) {
    const cw_storage *storage = cw_storage_of(native);
    unsigned index = 0;
    const cw_entity_type *type = storage && PyArg_ParseTuple(arguments, "I", &index)
                                     ? cw_storage_type(storage, index)
                                     : NULL;
    return type ? storage->config.hooks.create(storage->config.keeper.context, type) : NULL;
}

static PyObject *start(PyObject *native, PyObject *object) {
    cw_storage *storage = NULL;
    if (!cw_native_resolve(native, object, &storage)) {
        return NULL;
    }
    storage->config.hooks.start(storage->config.keeper.context, object);
    Py_RETURN_NONE;
}

static PyObject *discard(PyObject *native, PyObject *object) {
    cw_storage *storage = NULL;
    if (!cw_native_resolve(native, object, &storage)) {
        return NULL;
    }
    storage->config.hooks.discard(storage->config.keeper.context, object);
    Py_RETURN_NONE;
}

static PyObject *destroy(PyObject *native, PyObject *object) {
    cw_storage *storage = NULL;
    if (!cw_native_resolve(native, object, &storage)) {
        return NULL;
    }
    storage->config.hooks.destroy(storage->config.keeper.context, object);
    Py_RETURN_NONE;
}

/* On the base, from the moment that the cell part is asked for. */
static PyObject *has_other_part(PyObject *native, PyObject *object) {
    cw_storage *storage = NULL;
    const cw_replica *replica = cw_native_resolve(native, object, &storage);
    return replica ? PyBool_FromLong(storage->config.hooks.has_other_part(
                         storage->config.keeper.context, replica))
                   : NULL;
}

static bool read_own_part(const cw_storage *storage, cw_replica *replica, cw_bytes part,
                          cw_error *error) {
    const cw_entity_type *type = replica->type;
    cw_role role = storage->config.keeper.role;
    cw_value values = cw_value_of_items(CW_VALUE_LIST, type->property_count);
    cw_bytes state;
    bool is_ok = cw_keeper_read_part(storage->keeper, type, role, part, &state, values.items) ||
                 cw_fail(error, "what is stored is damaged");
    for (uint32_t i = 0; is_ok && part.size && i < type->property_count; i++) {
        is_ok = !cw_part_holds(role, &type->properties[i]) ||
                cw_replica_set(replica, i, &values.items[i], error);
    }
    cw_value_free(&values);
    return is_ok;
}

/* (entity that has not started, cell part, base part) */
static PyObject *fill(PyObject *native, PyObject *arguments) {
    PyObject *object = NULL;
    cw_bytes parts[CW_ROLE_COUNT] = {0};
    Py_ssize_t cell_size = 0, base_size = 0;
    cw_storage *storage = NULL;
    cw_replica *replica = PyArg_ParseTuple(arguments, "Oy#y#", &object, &parts[CW_ROLE_CELL].data,
                                           &cell_size, &parts[CW_ROLE_BASE].data, &base_size)
                              ? cw_native_resolve(native, object, &storage)
                              : NULL;
    if (!replica) {
        return NULL;
    }
    parts[CW_ROLE_CELL].size = (size_t)cell_size;
    parts[CW_ROLE_BASE].size = (size_t)base_size;
    const cw_storage_config *config = &storage->config;
    cw_error error;
    if (!read_own_part(storage, replica, parts[config->keeper.role], &error)) {
        return PyErr_Format(PyExc_ValueError, "%s", error.message);
    }
    if ((cell_size &&
         !config->hooks.read_cell_part(config->keeper.context, object, parts[CW_ROLE_CELL])) ||
        !cw_storage_resolve(storage, object)) {
        return NULL;
    }
    cw_mark_saved(replica);
    Py_RETURN_NONE;
}

const PyMethodDef cw_storage_entity_methods[] = {
    {"claim_of", claim_of, METH_O, NULL},
    {"adopt", adopt, METH_VARARGS, NULL},
    {"forget", forget, METH_O, NULL},
    {"take_in", take_in, METH_O, NULL},
    {"live", live, METH_O, NULL},
    {"write", write_entity, METH_VARARGS, NULL},
    {"delete", delete_entity, METH_VARARGS, NULL},
    {"create", create, METH_VARARGS, NULL},
    {"fill", fill, METH_VARARGS, NULL},
    {"start", start, METH_O, NULL},
    {"discard", discard, METH_O, NULL},
    {"destroy", destroy, METH_O, NULL},
    {"has_other_part", has_other_part, METH_O, NULL},
    {0},
};
