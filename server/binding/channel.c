/* cellwright.channel(name): a named group of clients, which the cell keeps. */
#include "server/binding/binding.h"

#include "common/script/core.h"
#include "server/link/channel_name.h"

/* A channel, its `clients`, or one method of those. */
typedef struct channel_object {
    PyObject_HEAD
    PyObject *name;
    PyObject *method; /* its name, or NULL */
    bool is_clients;
} channel_object;

static PyObject *create(PyTypeObject *type, PyObject *name, bool is_clients, PyObject *method) {
    channel_object *object = PyObject_New(channel_object, type);
    if (object) {
        object->name = Py_NewRef(name);
        object->method = Py_XNewRef(method);
        object->is_clients = is_clients;
    }
    return (PyObject *)object;
}

PyObject *cw_get_channel(PyObject *module, PyObject *name) {
    const char *text = NULL;
    if (!PyArg_Parse(name, "s;a channel's name must be a str", &text)) {
        return NULL;
    }
    if (!*text || strlen(text) > CW_MAX_CHANNEL_NAME_SIZE) {
        return PyErr_Format(PyExc_ValueError, "a channel's name must have from 1 to %d bytes",
                            CW_MAX_CHANNEL_NAME_SIZE);
    }
    if (cw_is_space_channel(text) && !cw_space_of_channel(text)) {
        return PyErr_Format(PyExc_ValueError, "%R must end with a space's id", name);
    }
    const cw_binding_state *state = PyModule_GetState(module);
    PyObject *plain = PyUnicode_FromString(text);
    PyObject *channel = plain ? create(state->channel_type, plain, false, NULL) : NULL;
    Py_XDECREF(plain);
    return channel;
}

static const cw_binding *running(PyObject *object) {
    return cw_binding_running(PyType_GetModuleState(Py_TYPE(object)));
}

static const char *name_of(PyObject *object) {
    return PyUnicode_AsUTF8(((channel_object *)object)->name);
}

/* ---- Members ---- */

static PyObject *change(PyObject *object, PyObject *player, cw_mail_kind kind) {
    const cw_binding *binding = running(object);
    const char *name = binding ? name_of(object) : NULL;
    cw_mailbox member;
    if (!name) {
        return NULL;
    }
    if (cw_is_automatic_channel(name)) {
        return PyErr_Format(PyExc_ValueError, "clients join and leave '%s' by themselves", name);
    }
    if (!cw_mailbox_from_python(binding, player, &member)) {
        return PyErr_Format(PyExc_TypeError, "a member must be an entity or a mailbox, not %s",
                            Py_TYPE(player)->tp_name);
    }
    cw_mail mail = {
        .kind = kind, .to = CW_ROLE_CELL, .id = member.id, .body = cw_bytes_of_text(name)};
    return cw_binding_post(binding, mail) ? Py_NewRef(Py_None) : NULL;
}

static PyObject *join(PyObject *object, PyObject *player) {
    return change(object, player, CW_MAIL_JOIN);
}

static PyObject *leave(PyObject *object, PyObject *player) {
    return change(object, player, CW_MAIL_LEAVE);
}

static PyObject *get_members(PyObject *object, void *closure) {
    (void)closure;
    const cw_binding *binding = running(object);
    const char *name = binding ? name_of(object) : NULL;
    if (!name) {
        return NULL;
    }
    if (!binding->access->list_channel) {
        return PyErr_Format(PyExc_AttributeError, "only the cell knows a channel's members");
    }
    cw_mailbox_array members = {0};
    binding->access->list_channel(binding->context, name, &members);
    PyObject *list = PyList_New(0);
    for (uint32_t i = 0; list && i < members.count; i++) {
        PyObject *member = cw_mailbox_to_python(binding, members.items[i]);
        if (!member || PyList_Append(list, member) < 0) {
            Py_CLEAR(list);
        }
        Py_XDECREF(member);
    }
    cw_array_free(&members);
    return list;
}

/* ---- Calls ---- */

/* NULL unless the type can be a player, and has the method. */
static const cw_method *player_method(const cw_binding *binding, uint32_t index, const char *name) {
    const cw_entity_type *type = &binding->schema->types[index];
    return type == binding->player_type || type->has_part[CW_ROLE_BASE]
               ? cw_find_method(type, CW_ROLE_CLIENT, name)
               : NULL;
}

static PyObject *get_attribute(PyObject *object, PyObject *name) {
    const channel_object *self = (channel_object *)object;
    const char *text = PyUnicode_AsUTF8(name);
    if (!text || !self->is_clients || self->method || !strncmp(text, "__", 2)) {
        return text ? PyObject_GenericGetAttr(object, name) : NULL;
    }
    const cw_binding *binding = running(object);
    for (uint32_t i = 0; binding && i < binding->schema->type_count; i++) {
        if (player_method(binding, i, text)) {
            PyObject *plain = PyUnicode_FromString(text);
            PyObject *method = plain ? create(Py_TYPE(object), self->name, true, plain) : NULL;
            Py_XDECREF(plain);
            return method;
        }
    }
    return binding
               ? PyErr_Format(PyExc_AttributeError,
                              "no type that can be a player declares the client method %R", name)
               : NULL;
}

static PyObject *broadcast(PyObject *object, PyObject *arguments, PyObject *keywords) {
    const channel_object *self = (channel_object *)object;
    if (!self->method) {
        return PyErr_Format(PyExc_TypeError, "name a client method, as in party.clients.hello()");
    }
    const cw_binding *binding = running(object);
    const char *name = binding ? name_of(object) : NULL;
    const char *method_name = name ? PyUnicode_AsUTF8(self->method) : NULL;
    if (!method_name) {
        return NULL;
    }
    cw_buffer body = {0}, encoded = {0};
    cw_write_sized(&body, cw_bytes_of_text(name));
    bool is_ok = true;
    for (uint32_t i = 0; is_ok && i < binding->schema->type_count; i++) {
        const cw_method *method = player_method(binding, i, method_name);
        if (method) {
            encoded.size = 0;
            is_ok = cw_encode_arguments(&binding->converter, method, arguments, keywords, &encoded);
            cw_write_varint(&body, i);
            cw_write_varint(&body, method->index);
            cw_write_sized(&body, cw_buffer_bytes(&encoded));
        }
    }
    cw_mail mail = {.kind = CW_MAIL_BROADCAST, .to = CW_ROLE_CELL, .body = cw_buffer_bytes(&body)};
    is_ok = is_ok && cw_binding_post(binding, mail);
    cw_buffer_free(&body);
    cw_buffer_free(&encoded);
    return is_ok ? Py_NewRef(Py_None) : NULL;
}

/* ---- The type ---- */

static PyObject *get_clients(PyObject *object, void *closure) {
    (void)closure;
    return create(Py_TYPE(object), ((channel_object *)object)->name, true, NULL);
}

static PyObject *get_name(PyObject *object, void *closure) {
    (void)closure;
    return Py_NewRef(((channel_object *)object)->name);
}

static PyObject *represent(PyObject *object) {
    return PyUnicode_FromFormat("<channel %R>", ((channel_object *)object)->name);
}

static void free_channel(PyObject *object) {
    Py_DECREF(((channel_object *)object)->name);
    Py_XDECREF(((channel_object *)object)->method);
    cw_free_object(object);
}

static const PyGetSetDef attributes[] = {
    {"name", get_name, NULL, NULL, NULL},
    {"clients", get_clients, NULL, NULL, NULL},
    {"members", get_members, NULL, NULL, NULL},
    {0},
};

static const PyMethodDef methods[] = {
    {"join", join, METH_O, NULL},
    {"leave", leave, METH_O, NULL},
    {0},
};

PyTypeObject *cw_make_channel_type(PyObject *module) {
    PyType_Slot slots[] = {
        {Py_tp_getattro, get_attribute},
        {Py_tp_call, broadcast},
        {Py_tp_repr, represent},
        {Py_tp_getset, (void *)attributes},
        {Py_tp_methods, (void *)methods},
        {Py_tp_dealloc, free_channel},
        {0, NULL},
    };
    PyType_Spec spec = {"cellwright.Channel", sizeof(channel_object), 0, CW_HELPER_TYPE_FLAGS,
                        slots};
    return (PyTypeObject *)PyType_FromModuleAndSpec(module, &spec, NULL);
}
