/* cellwright.entities: a read-only mapping from id to entity. Going through it takes a snapshot, so
 * a loop may spawn and destroy. */
#include "server/binding/binding.h"

typedef enum part {
    KEYS,
    VALUES,
    ITEMS,
} part;

/* NULL, which is empty, while no world is running. */
static const cw_binding *binding_of(PyObject *view) {
    return ((cw_binding_state *)PyType_GetModuleState(Py_TYPE(view)))->running;
}

/* Borrowed, or NULL. It sets no exception. */
static PyObject *look_up(PyObject *view, PyObject *key) {
    int overflow = 0;
    long long id = PyLong_Check(key) ? PyLong_AsLongLongAndOverflow(key, &overflow) : 0;
    const cw_binding *binding = binding_of(view);
    return binding && id > 0 && id <= INT32_MAX
               ? binding->access->find(binding->context, (uint32_t)id)
               : NULL;
}

static PyObject *snapshot(PyObject *view, part wanted) {
    PyObject *list = PyList_New(0);
    const cw_binding *binding = binding_of(view);
    PyObject *entity = NULL;
    for (uint32_t slot = 0, id = 0;
         list && binding && (entity = binding->access->next(binding->context, &slot, &id));) {
        PyObject *item = wanted == KEYS     ? PyLong_FromUnsignedLong(id)
                         : wanted == VALUES ? Py_NewRef(entity)
                                            : Py_BuildValue("IN", id, Py_NewRef(entity));
        if (!item || PyList_Append(list, item) < 0) {
            Py_CLEAR(list);
        }
        Py_XDECREF(item);
    }
    return list;
}

static Py_ssize_t length(PyObject *view) {
    const cw_binding *binding = binding_of(view);
    return binding ? binding->access->count(binding->context) : 0;
}

static PyObject *subscript(PyObject *view, PyObject *key) {
    PyObject *entity = look_up(view, key);
    if (!entity) {
        PyErr_SetObject(PyExc_KeyError, key);
    }
    return Py_XNewRef(entity);
}

static int contains(PyObject *view, PyObject *key) {
    return look_up(view, key) != NULL;
}

static PyObject *iterate(PyObject *view) {
    PyObject *ids = snapshot(view, KEYS);
    PyObject *iterator = ids ? PyObject_GetIter(ids) : NULL;
    Py_XDECREF(ids);
    return iterator;
}

static PyObject *get(PyObject *view, PyObject *arguments) {
    PyObject *key = NULL;
    PyObject *fallback = Py_None;
    if (!PyArg_UnpackTuple(arguments, "get", 1, 2, &key, &fallback)) {
        return NULL;
    }
    PyObject *entity = look_up(view, key);
    return Py_NewRef(entity ? entity : fallback);
}

static PyObject *has_key(PyObject *view, PyObject *key) {
    return PyBool_FromLong(contains(view, key));
}

static PyObject *keys(PyObject *view, PyObject *unused) {
    (void)unused;
    return snapshot(view, KEYS);
}

static PyObject *values(PyObject *view, PyObject *unused) {
    (void)unused;
    return snapshot(view, VALUES);
}

static PyObject *items(PyObject *view, PyObject *unused) {
    (void)unused;
    return snapshot(view, ITEMS);
}

static const PyMethodDef methods[] = {
    {"get", get, METH_VARARGS, NULL},    {"has_key", has_key, METH_O, NULL},
    {"keys", keys, METH_NOARGS, NULL},   {"values", values, METH_NOARGS, NULL},
    {"items", items, METH_NOARGS, NULL}, {0},
};

PyTypeObject *cw_make_view_type(PyObject *module) {
    PyType_Slot slots[] = {
        {Py_mp_length, length},
        {Py_mp_subscript, subscript},
        {Py_sq_contains, contains},
        {Py_tp_iter, iterate},
        {Py_tp_methods, (void *)methods},
        {Py_tp_dealloc, cw_free_object},
        {0, NULL},
    };
    PyType_Spec spec = {"cellwright.Entities", sizeof(PyObject), 0, CW_HELPER_TYPE_FLAGS, slots};
    return (PyTypeObject *)PyType_FromModuleAndSpec(module, &spec, NULL);
}
