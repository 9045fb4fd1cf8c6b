/* cellwright.Mailbox: one part of an entity, wherever that is, or one method of it. */
#include "server/binding/replies.h"

#include "common/script/component.h"

#define NO_METHOD UINT32_MAX

/* It holds numbers alone, since a script may keep it for longer than the world. */
typedef struct mailbox_object {
    PyObject_HEAD
    cw_mailbox to;
    cw_role first_stop; /* the base, for a chain that started there: calls then keep their order */
    uint32_t method;
} mailbox_object;

static const char *const role_names[CW_ROLE_COUNT] = {"client", "cell", "base"};

static PyObject *create(PyTypeObject *type, mailbox_object fields) {
    mailbox_object *object = PyObject_New(mailbox_object, type);
    if (object) {
        object->to = fields.to;
        object->first_stop = fields.first_stop;
        object->method = fields.method;
    }
    return (PyObject *)object;
}

PyObject *cw_mailbox_new(const cw_binding *binding, cw_mailbox mailbox) {
    cw_role first_stop = mailbox.role == CW_ROLE_BASE ? CW_ROLE_BASE : CW_ROLE_CELL;
    return create(binding->state->mailbox_type,
                  (mailbox_object){.to = mailbox, .first_stop = first_stop, .method = NO_METHOD});
}

PyObject *cw_mailbox_to_python(const cw_binding *binding, cw_mailbox mailbox) {
    const cw_role_access *access = binding->access;
    PyObject *own =
        mailbox.role == access->role ? access->find(binding->context, mailbox.id) : NULL;
    if (own) {
        return Py_NewRef(own);
    }
    bool is_gone = mailbox.role == CW_ROLE_CELL && access->role == CW_ROLE_CELL;
    if (is_gone && binding->is_clustered && mailbox.type < binding->schema->type_count) {
        return access->find_afar(binding->context, mailbox);
    }
    return is_gone || mailbox.type >= binding->schema->type_count
               ? Py_NewRef(Py_None)
               : cw_mailbox_new(binding, mailbox);
}

bool cw_mailbox_from_python(const cw_binding *binding, PyObject *object, cw_mailbox *mailbox) {
    if (!Py_IS_TYPE(object, binding->state->mailbox_type)) {
        return binding->access->identify(binding->context, object, mailbox);
    }
    *mailbox = ((mailbox_object *)object)->to;
    return ((mailbox_object *)object)->method == NO_METHOD;
}

static const cw_binding *running(PyObject *object) {
    return cw_binding_running(PyType_GetModuleState(Py_TYPE(object)));
}

static PyObject *get_part(PyObject *object, const cw_binding *binding, cw_role role) {
    mailbox_object fields = *(mailbox_object *)object;
    if (!binding->schema->types[fields.to.type].has_part[role]) {
        Py_RETURN_NONE;
    }
    fields.to.role = role;
    fields.first_stop = role == CW_ROLE_BASE ? CW_ROLE_BASE : fields.first_stop;
    return create(Py_TYPE(object), fields);
}

static PyObject *get_attribute(PyObject *object, PyObject *name) {
    mailbox_object fields = *(mailbox_object *)object;
    const char *text = PyUnicode_AsUTF8(name);
    if (!text || fields.method != NO_METHOD || !strncmp(text, "__", 2)) {
        return text ? PyObject_GenericGetAttr(object, name) : NULL;
    }
    if (!strcmp(text, "id")) {
        return PyLong_FromUnsignedLong(fields.to.id);
    }
    const cw_binding *binding = running(object);
    if (!binding) {
        return NULL;
    }
    const cw_entity_type *type = &binding->schema->types[fields.to.type];
    const cw_method *method = cw_find_method(type, fields.to.role, text);
    if (method) {
        fields.method = method->index;
        return create(Py_TYPE(object), fields);
    }
    if (cw_find_component(type, text)) {
        return cw_component_remote(object, text);
    }
    for (cw_role role = 0; role < CW_ROLE_COUNT; role++) {
        if (!strcmp(text, role_names[role])) {
            return get_part(object, binding, role);
        }
    }
    if (!strcmp(text, "className")) {
        return PyUnicode_FromString(type->name);
    }
    return PyErr_Format(PyExc_AttributeError, "%s.def declares no %s method %R", type->name,
                        role_names[fields.to.role], name);
}

static PyObject *send_call(PyObject *object, PyObject *arguments, PyObject *keywords) {
    const mailbox_object *self = (mailbox_object *)object;
    if (self->method == NO_METHOD) {
        return PyErr_Format(PyExc_TypeError, "name a %s method, as in self.%s.hello()",
                            role_names[self->to.role], role_names[self->to.role]);
    }
    const cw_binding *binding = running(object);
    if (!binding) {
        return NULL;
    }
    const cw_method *method =
        &binding->schema->types[self->to.type].methods[self->to.role][self->method];
    PyObject *timeout = NULL;
    if (keywords && PyDict_GET_SIZE(keywords) == 1 && self->to.role != CW_ROLE_CLIENT) {
        timeout = PyDict_GetItemString(keywords, "timeout");
    }
    cw_buffer encoded = {0};
    PyObject *result = NULL;
    if (cw_encode_arguments(&binding->converter, method, arguments, timeout ? NULL : keywords,
                            &encoded)) {
        cw_mail call = {.kind = CW_MAIL_CALL,
                        .to = self->first_stop,
                        .id = self->to.id,
                        .type = self->to.type,
                        .role = self->to.role,
                        .member = self->method,
                        .body = cw_buffer_bytes(&encoded)};
        result = cw_post_call(binding, call, timeout);
    }
    cw_buffer_free(&encoded);
    return result;
}

/* It also equals the entity that it names. */
static PyObject *compare(PyObject *object, PyObject *other, int operation) {
    const mailbox_object *self = (mailbox_object *)object;
    const cw_binding *binding =
        ((cw_binding_state *)PyType_GetModuleState(Py_TYPE(object)))->running;
    mailbox_object that = {.method = NO_METHOD};
    if (Py_IS_TYPE(other, Py_TYPE(object))) {
        that = *(mailbox_object *)other;
    } else if (!binding || !cw_mailbox_from_python(binding, other, &that.to)) {
        Py_RETURN_NOTIMPLEMENTED;
    }
    if (operation != Py_EQ && operation != Py_NE) {
        Py_RETURN_NOTIMPLEMENTED;
    }
    bool is_same =
        self->to.id == that.to.id && self->to.role == that.to.role && self->method == that.method;
    return PyBool_FromLong(is_same == (operation == Py_EQ));
}

static Py_hash_t hash(PyObject *object) {
    return ((mailbox_object *)object)->to.id;
}

static PyObject *represent(PyObject *object) {
    const mailbox_object *self = (mailbox_object *)object;
    const cw_binding *binding =
        ((cw_binding_state *)PyType_GetModuleState(Py_TYPE(object)))->running;
    const cw_entity_type *type = binding ? &binding->schema->types[self->to.type] : NULL;
    bool names_method = type && self->method != NO_METHOD;
    return PyUnicode_FromFormat("<%s of %s %u%s%s>", role_names[self->to.role],
                                type ? type->name : "entity", self->to.id, names_method ? ": " : "",
                                names_method ? type->methods[self->to.role][self->method].name
                                             : "");
}

/* It cannot change, so it is its own copy. */
static PyObject *copy(PyObject *object, PyObject *unused) {
    (void)unused;
    return Py_NewRef(object);
}

static const PyMethodDef methods[] = {
    {"__copy__", copy, METH_NOARGS, NULL},
    {"__deepcopy__", copy, METH_O, NULL},
    {0},
};

PyTypeObject *cw_make_mailbox_type(PyObject *module) {
    PyType_Slot slots[] = {
        {Py_tp_getattro, get_attribute}, {Py_tp_call, send_call},
        {Py_tp_richcompare, compare},    {Py_tp_hash, hash},
        {Py_tp_repr, represent},         {Py_tp_methods, (void *)methods},
        {Py_tp_dealloc, cw_free_object}, {0, NULL},
    };
    PyType_Spec spec = {"cellwright.Mailbox", sizeof(mailbox_object), 0, CW_HELPER_TYPE_FLAGS,
                        slots};
    return (PyTypeObject *)PyType_FromModuleAndSpec(module, &spec, NULL);
}
