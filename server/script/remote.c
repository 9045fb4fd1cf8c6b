/* Entity's ties to clients and its base: `client`, `allClients`, `otherClients` and `base`. */
#include "server/script/borders.h"

#include "common/script/component.h"

/* Some of an entity's clients, or one method of those. */
typedef struct remote {
    PyObject_HEAD
    PyObject *entity;
    PyObject *only;          /* the one player who hears, or NULL */
    const cw_method *method; /* or NULL */
    unsigned audience;
} remote;

static PyObject *create_remote(PyTypeObject *type, remote fields) {
    remote *object = PyObject_GC_New(remote, type);
    if (object) {
        object->entity = Py_NewRef(fields.entity);
        object->only = Py_XNewRef(fields.only);
        object->method = fields.method;
        object->audience = fields.audience;
        PyObject_GC_Track(object);
    }
    return (PyObject *)object;
}

static int traverse(PyObject *object, visitproc visit, void *arg) {
    Py_VISIT(((remote *)object)->entity);
    Py_VISIT(((remote *)object)->only);
    Py_VISIT(Py_TYPE(object));
    return 0;
}

static void free_remote(PyObject *object) {
    PyObject_GC_UnTrack(object);
    Py_DECREF(((remote *)object)->entity);
    Py_XDECREF(((remote *)object)->only);
    cw_free_object(object);
}

/* For a call, which needs no more than the entity's type: it may be out of reach. */
static cw_runtime *resolve_callee(PyObject *object) {
    const cw_troupe *troupe = ((cw_entity_object *)object)->troupe;
    if (cw_is_elsewhere(object) && troupe->module->runtime) {
        return troupe->module->runtime;
    }
    cw_self self;
    return cw_resolve(object, &self) ? self.runtime : NULL;
}

static PyObject *get_method(PyObject *object, PyObject *name) {
    remote fields = *(remote *)object;
    const char *text = PyUnicode_AsUTF8(name);
    if (!text || fields.method || !strncmp(text, "__", 2)) {
        return text ? PyObject_GenericGetAttr(object, name) : NULL;
    }
    if (!resolve_callee(fields.entity)) {
        return NULL;
    }
    const cw_entity_type *type = ((cw_entity_object *)fields.entity)->type;
    fields.method = cw_find_method(type, CW_ROLE_CLIENT, text);
    if (!fields.method && cw_find_component(type, text)) {
        return cw_component_remote(object, text);
    }
    if (!fields.method) {
        return PyErr_Format(PyExc_AttributeError, "%s.def declares no client method %R", type->name,
                            name);
    }
    return create_remote(Py_TYPE(object), fields);
}

static PyObject *call_clients(PyObject *object, const cw_method *method, cw_bytes encoded,
                              unsigned audience, uint32_t only) {
    if (cw_is_elsewhere(object)) {
        return cw_call_borders(((cw_entity_object *)object)->troupe->members.items[0],
                               "call_clients", "(OIy#II)", object, method->index,
                               encoded.size ? (const char *)encoded.data : "",
                               (Py_ssize_t)encoded.size, audience, only);
    }
    cw_self self;
    if (!cw_resolve(object, &self)) {
        return NULL;
    }
    cw_replica_call(self.entity->replica, method, encoded, audience, only);
    Py_RETURN_NONE;
}

static PyObject *call(PyObject *object, PyObject *arguments, PyObject *keywords) {
    const remote *target = (remote *)object;
    if (!target->method) {
        return PyErr_Format(PyExc_TypeError, "name a client method, as in self.client.hello()");
    }
    const cw_runtime *runtime = resolve_callee(target->entity);
    cw_self only;
    cw_buffer encoded = {0};
    PyObject *result = NULL;
    if (runtime &&
        cw_encode_arguments(&runtime->converter, target->method, arguments, keywords, &encoded) &&
        (!target->only || cw_resolve_player(target->only, "clientEntity", &only))) {
        result = call_clients(target->entity, target->method, cw_buffer_bytes(&encoded),
                              target->audience, target->only ? only.entity->id : 0);
    }
    cw_buffer_free(&encoded);
    return result;
}

PyObject *cw_py_call_clients(PyObject *module, PyObject *arguments) {
    const cw_module_state *state = PyModule_GetState(module);
    cw_entity_object *object = NULL;
    unsigned index = 0;
    const char *data = NULL;
    Py_ssize_t size = 0;
    unsigned audience = 0;
    unsigned only = 0;
    if (!PyArg_ParseTuple(arguments, "O!Iy#II", state->entity_type, &object, &index, &data, &size,
                          &audience, &only) ||
        !resolve_callee((PyObject *)object)) {
        return NULL;
    }
    if (index >= object->type->method_count[CW_ROLE_CLIENT]) {
        return PyErr_Format(PyExc_IndexError, "there is no client method %u", index);
    }
    return call_clients((PyObject *)object, &object->type->methods[CW_ROLE_CLIENT][index],
                        (cw_bytes){(const uint8_t *)data, (size_t)size}, audience, only);
}

PyTypeObject *cw_make_remote_type(PyObject *module) {
    PyType_Slot slots[] = {
        {Py_tp_getattro, get_method}, {Py_tp_call, call}, {Py_tp_traverse, traverse},
        {Py_tp_dealloc, free_remote}, {0, NULL},
    };
    PyType_Spec spec = {"cellwright.Clients", sizeof(remote), 0,
                        CW_HELPER_TYPE_FLAGS | Py_TPFLAGS_HAVE_GC, slots};
    return (PyTypeObject *)PyType_FromModuleAndSpec(module, &spec, NULL);
}

static PyObject *mailbox_of(const cw_runtime *runtime, PyObject *object, cw_role role) {
    const cw_entity_object *self = (cw_entity_object *)object;
    return cw_mailbox_new(&runtime->binding, (cw_mailbox){self->id, self->type->index, role});
}

const char *cw_login_name_of(const cw_entity *entity) {
    if (entity->is_ghost) {
        return ((const cw_entity_object *)entity->script)->travel->login_name;
    }
    return entity->seat ? entity->seat->name : NULL;
}

/* One that is out of reach is taken to have the parts that its type allows. */
static PyObject *get_base(PyObject *object, void *closure) {
    (void)closure;
    const cw_runtime *runtime = resolve_callee(object);
    if (!runtime) {
        return NULL;
    }
    const cw_entity *entity = cw_entity_of(object);
    const cw_entity_type *type = ((cw_entity_object *)object)->type;
    bool has_base =
        entity ? entity->has_base : runtime->binding.post && type->has_part[CW_ROLE_BASE];
    return has_base ? mailbox_of(runtime, object, CW_ROLE_BASE) : Py_NewRef(Py_None);
}

/* The closure is the audience. */
static PyObject *get_clients(PyObject *object, void *closure) {
    unsigned audience = (unsigned)(uintptr_t)closure;
    const cw_runtime *runtime = resolve_callee(object);
    if (!runtime) {
        return NULL;
    }
    const cw_entity *entity = audience == CW_TO_OWN_CLIENT ? cw_entity_of(object) : NULL;
    if (entity && !cw_login_name_of(entity)) {
        Py_RETURN_NONE;
    }
    /* Where there is a base, it can be stored and passed on. */
    if (audience == CW_TO_OWN_CLIENT && runtime->binding.post) {
        return mailbox_of(runtime, object, CW_ROLE_CLIENT);
    }
    return create_remote(runtime->module->remote_type,
                         (remote){.entity = object, .audience = audience});
}

static PyObject *client_entity(PyObject *object, PyObject *id_object) {
    unsigned long id = PyLong_AsUnsignedLong(id_object);
    cw_self self;
    if (PyErr_Occurred() || !cw_resolve_player(object, "clientEntity", &self)) {
        return NULL;
    }
    if (id > INT32_MAX || !cw_witness_sees(self.entity->seat->witness, (uint32_t)id)) {
        return PyErr_Format(PyExc_ValueError, "entity %lu is not in this client's view", id);
    }
    PyObject *entity = cw_cell_find(self.cell, (uint32_t)id)->script;
    return create_remote(self.runtime->module->remote_type,
                         (remote){.entity = entity, .only = object, .audience = CW_TO_ANY_CLIENT});
}

static PyObject *get_login_name(PyObject *object, void *closure) {
    (void)closure;
    cw_self self;
    if (!cw_resolve(object, &self)) {
        return NULL;
    }
    return Py_BuildValue("z", cw_login_name_of(self.entity));
}

static PyObject *disconnect(PyObject *object, PyObject *arguments, PyObject *keywords) {
    char *names[] = {"reason", NULL};
    const char *reason = "the server ended the session";
    if (cw_is_elsewhere(object)) {
        return cw_forward(object, "disconnect", arguments, keywords);
    }
    cw_self self;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "|s:disconnect", names, &reason) ||
        !cw_resolve_player(object, "disconnect", &self)) {
        return NULL;
    }
    cw_player_disconnect(self.cell, self.entity, reason);
    Py_RETURN_NONE;
}

static const PyGetSetDef attributes[] = {
    {"client", get_clients, NULL, NULL, (void *)CW_TO_OWN_CLIENT},
    {"ownClient", get_clients, NULL, NULL, (void *)CW_TO_OWN_CLIENT},
    {"allClients", get_clients, NULL, NULL, (void *)CW_TO_ANY_CLIENT},
    {"otherClients", get_clients, NULL, NULL, (void *)CW_TO_OTHER_CLIENTS},
    {"base", get_base, NULL, NULL, NULL},
    {"loginName", get_login_name, NULL, NULL, NULL},
    {0},
};

static const PyMethodDef methods[] = {
    {"clientEntity", client_entity, METH_O, NULL},
    {"disconnect", CW_PY_FUNCTION(disconnect), METH_VARARGS | METH_KEYWORDS, NULL},
    {0},
};

const cw_members cw_remote_members = {attributes, methods};
