/* cellwright.Proxy: a base entity that can have a client. */
#include "server/base_script/internal.h"

void cw_proxy_set_login(PyObject *object, const cw_login *login) {
    cw_base_object *self = (cw_base_object *)object;
    Py_XSETREF(self->login_name, PyUnicode_FromString(login->name));
    Py_XSETREF(self->login_data, PyBytes_FromStringAndSize((const char *)login->data.data,
                                                           (Py_ssize_t)login->data.size));
    PyErr_Clear();
}

static void copy_field(PyObject **field, PyObject *value) {
    Py_XSETREF(*field, Py_XNewRef(value));
}

static PyObject *give_client_to(PyObject *object, PyObject *other) {
    const cw_base_object *self = (cw_base_object *)object;
    cw_base_object *receiver = (cw_base_object *)other;
    if (!PyObject_TypeCheck(other, self->runtime->module->entity_type)) {
        return PyErr_Format(PyExc_TypeError, "a client is given to a Proxy, not to %s",
                            Py_TYPE(other)->tp_name);
    }
    cw_error error;
    if (!cw_base_resolve(object) || !cw_base_resolve(other)) {
        return NULL;
    }
    if (!cw_base_can_give_client(self->entity, receiver->entity, &error)) {
        return cw_raise_error(&error);
    }
    copy_field(&receiver->login_name, self->login_name);
    copy_field(&receiver->login_data, self->login_data);
    cw_base_give_client(self->entity, receiver->entity);
    Py_RETURN_NONE;
}

static PyObject *disconnect(PyObject *object, PyObject *arguments, PyObject *keywords) {
    char *names[] = {"reason", NULL};
    const char *reason = "the server ended the session";
    const cw_base_object *self = (cw_base_object *)object;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "|s:disconnect", names, &reason) ||
        !cw_base_resolve(object)) {
        return NULL;
    }
    if (self->entity->session) {
        cw_base_disconnect(self->entity, reason);
    }
    Py_RETURN_NONE;
}

static PyObject *get_has_client(PyObject *object, void *closure) {
    (void)closure;
    const cw_base_entity *entity = ((cw_base_object *)object)->entity;
    return PyBool_FromLong(entity && entity->session);
}

/* The closure is the field's offset. */
static PyObject *get_field(PyObject *object, void *closure) {
    PyObject *value = *(PyObject **)((char *)object + (size_t)closure);
    return Py_NewRef(value ? value : Py_None);
}

static const PyGetSetDef attributes[] = {
    {"hasClient", get_has_client, NULL, NULL, NULL},
    {"loginName", get_field, NULL, NULL, (void *)offsetof(cw_base_object, login_name)},
    {"loginData", get_field, NULL, NULL, (void *)offsetof(cw_base_object, login_data)},
    {0},
};

static const PyMethodDef methods[] = {
    {"giveClientTo", give_client_to, METH_O, NULL},
    {"disconnect", CW_PY_FUNCTION(disconnect), METH_VARARGS | METH_KEYWORDS, NULL},
    {0},
};

PyTypeObject *cw_make_proxy_type(PyObject *module, PyTypeObject *entity_type) {
    PyType_Slot slots[] = {
        {Py_tp_doc, "A base entity that can have a client."},
        {Py_tp_dealloc, entity_type->tp_dealloc},
        {Py_tp_getset, (void *)attributes},
        {Py_tp_methods, (void *)methods},
        {0, NULL},
    };
    PyType_Spec spec = {"cellwright.Proxy", sizeof(cw_base_object), 0,
                        Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, slots};
    PyObject *type = PyType_FromModuleAndSpec(module, &spec, (PyObject *)entity_type);
    if (type && PyObject_SetAttrString(type, "autoCell", Py_True) < 0) {
        Py_CLEAR(type);
    }
    return (PyTypeObject *)type;
}
