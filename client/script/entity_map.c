/* `entities` and its kin: read-only mappings over the lists of whichever client is running. */
#include "client/script/internal.h"

typedef struct entity_map {
    PyObject_HEAD
    const cw_client_module *module;
    unsigned lists;
} entity_map;

PyObject *cw_entity_map_new(const cw_client_module *module, unsigned lists) {
    entity_map *map = (entity_map *)module->map_type->tp_alloc(module->map_type, 0);
    if (map) {
        map->module = module;
        map->lists = lists;
    }
    return (PyObject *)map;
}

/* 0 for a list that this map leaves out, and while no client is running. */
static uint32_t count_of(const entity_map *map, cw_entity_list list) {
    const cw_scripted_client *scripted = map->module->current;
    return scripted && map->lists >> list & 1 ? cw_client_count(scripted->client, list) : 0;
}

static Py_ssize_t length(PyObject *self) {
    const entity_map *map = (entity_map *)self;
    if (!cw_is_on_script_thread(map->module)) {
        return -1;
    }
    return count_of(map, CW_LIST_PENDING) + count_of(map, CW_LIST_ACTIVE) +
           count_of(map, CW_LIST_CACHED);
}

/* The entity, or None. */
static PyObject *find(PyObject *self, PyObject *key) {
    const entity_map *map = (entity_map *)self;
    if (!cw_is_on_script_thread(map->module)) {
        return NULL;
    }
    int overflow;
    long long id = PyLong_Check(key) ? PyLong_AsLongLongAndOverflow(key, &overflow) : 0;
    cw_scripted_client *scripted = map->module->current;
    cw_entity_info info;
    if (!scripted || !id || overflow || id < INT32_MIN || id > INT32_MAX ||
        !cw_client_entity_info(scripted->client, (int32_t)id, &info) || !count_of(map, info.list)) {
        Py_RETURN_NONE;
    }
    return cw_entity_object(scripted, (int32_t)id);
}

static PyObject *subscript(PyObject *self, PyObject *key) {
    PyObject *entity = find(self, key);
    if (entity == Py_None) {
        Py_CLEAR(entity);
        _PyErr_SetKeyError(key);
    }
    return entity;
}

static int contains(PyObject *self, PyObject *key) {
    PyObject *entity = find(self, key);
    int result = entity ? entity != Py_None : -1;
    Py_XDECREF(entity);
    return result;
}

static PyObject *has_key(PyObject *self, PyObject *key) {
    int result = contains(self, key);
    return result < 0 ? NULL : PyBool_FromLong(result);
}

static PyObject *get(PyObject *self, PyObject *arguments) {
    PyObject *key, *fallback = Py_None;
    PyObject *entity =
        PyArg_ParseTuple(arguments, "O|O:get", &key, &fallback) ? find(self, key) : NULL;
    if (entity == Py_None) {
        Py_SETREF(entity, Py_NewRef(fallback));
    }
    return entity;
}

/* A sorted list, so that a loop may create and destroy entities. */
static PyObject *keys(PyObject *self, PyObject *unused) {
    (void)unused;
    const entity_map *map = (entity_map *)self;
    PyObject *ids = cw_is_on_script_thread(map->module) ? PyList_New(0) : NULL;
    for (cw_entity_list list = 0; list <= CW_LIST_CACHED; list++) {
        for (uint32_t i = 0; ids && i < count_of(map, list); i++) {
            PyObject *id =
                PyLong_FromLong(cw_client_entity_at(map->module->current->client, list, i));
            if (!id || PyList_Append(ids, id) < 0) {
                Py_CLEAR(ids);
            }
            Py_XDECREF(id);
        }
    }
    if (ids && PyList_Sort(ids) < 0) {
        Py_CLEAR(ids);
    }
    return ids;
}

static PyObject *snapshot(PyObject *self) {
    PyObject *ids = keys(self, NULL);
    PyObject *copy = ids ? PyDict_New() : NULL;
    for (Py_ssize_t i = 0; copy && i < PyList_GET_SIZE(ids); i++) {
        PyObject *id = PyList_GET_ITEM(ids, i);
        PyObject *entity = find(self, id);
        if (!entity || (entity != Py_None && PyDict_SetItem(copy, id, entity) < 0)) {
            Py_CLEAR(copy);
        }
        Py_XDECREF(entity);
    }
    Py_XDECREF(ids);
    return copy;
}

/* Takes `object`, which may be NULL. */
static PyObject *then(PyObject *object, PyObject *(*function)(PyObject *)) {
    PyObject *result = object ? function(object) : NULL;
    Py_XDECREF(object);
    return result;
}

static PyObject *values(PyObject *self, PyObject *unused) {
    (void)unused;
    return then(snapshot(self), PyDict_Values);
}

static PyObject *items(PyObject *self, PyObject *unused) {
    (void)unused;
    return then(snapshot(self), PyDict_Items);
}

static PyObject *iterate(PyObject *self) {
    return then(keys(self, NULL), PyObject_GetIter);
}

static PyObject *represent(PyObject *self) {
    return then(snapshot(self), PyObject_Repr);
}

static int traverse(PyObject *self, visitproc visit, void *arg) {
    Py_VISIT(Py_TYPE(self));
    return 0;
}

static const PyMethodDef methods[] = {
    {"get", get, METH_VARARGS, NULL},    {"has_key", has_key, METH_O, NULL},
    {"keys", keys, METH_NOARGS, NULL},   {"values", values, METH_NOARGS, NULL},
    {"items", items, METH_NOARGS, NULL}, {0},
};

static const PyType_Slot slots[] = {
    {Py_mp_length, (void *)length},     {Py_mp_subscript, (void *)subscript},
    {Py_sq_contains, (void *)contains}, {Py_tp_iter, (void *)iterate},
    {Py_tp_repr, (void *)represent},    {Py_tp_methods, (void *)methods},
    {Py_tp_traverse, (void *)traverse}, {0},
};

const PyType_Spec cw_entity_map_spec = {
    .name = "cellwright.Entities",
    .basicsize = sizeof(entity_map),
    .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_IMMUTABLETYPE |
             Py_TPFLAGS_DISALLOW_INSTANTIATION,
    .slots = (PyType_Slot *)slots,
};
