/* cellwright.Entity on the base: a handle to an entity that C owns. */
#include "server/base_script/internal.h"

#define MOST_SECONDS 1e12

cw_base_entity *cw_base_resolve(PyObject *object) {
    const cw_base_object *self = (cw_base_object *)object;
    if (!self->entity) {
        PyErr_Format(cw_base_module_of(Py_TYPE(object))->interpreter->core->destroyed_error,
                     "%s %u has been destroyed", Py_TYPE(object)->tp_name, self->id);
    }
    return self->entity;
}

static bool resolve_holder(PyObject *object, cw_holder *holder) {
    cw_base_object *self = (cw_base_object *)object;
    if (!cw_base_resolve(object)) {
        return false;
    }
    *holder = (cw_holder){self->entity->replica, &self->runtime->binding.converter, &self->mirrors};
    return true;
}

static bool store_edit(PyObject *object, uint32_t index, cw_edit *edit) {
    return cw_property_edit(&cw_base_property_access, object, index, edit);
}

static void watch(PyObject *object) {
    const cw_base_object *self = (cw_base_object *)object;
    if (self->entity && self->entity->replica->row) {
        cw_storage_watch(self->runtime->storage, object);
    }
}

const cw_property_access cw_base_property_access = {resolve_holder, cw_base_set, cw_base_edit,
                                                    store_edit,     NULL,        watch};

/* ---- Its life ---- */

static bool apply_parameters(PyObject *object, PyObject *parameters, const char *prefix);

static bool apply_parameter(PyObject *object, const char *name, PyObject *value) {
    cw_base_object *self = (cw_base_object *)object;
    if (cw_is_cell_data(self->type, name)) {
        return cw_cell_data_set(self, name, value);
    }
    if (cw_find_component(self->type, name)) {
        char *prefix = cw_format("%s.", name);
        bool is_ok = apply_parameters(object, value, prefix);
        free(prefix);
        return is_ok;
    }
    if (cw_is_own_dialect(self->runtime) && !cw_find_property(self->type, name)) {
        PyErr_Format(PyExc_TypeError, "%s has no property '%s'", self->type->name, name);
        return false;
    }
    return PyObject_SetAttrString(object, name, value) == 0;
}

static bool apply_parameters(PyObject *object, PyObject *parameters, const char *prefix) {
    PyObject *items = PyMapping_Items(parameters);
    bool is_ok = items != NULL;
    for (Py_ssize_t i = 0; is_ok && i < PyList_GET_SIZE(items); i++) {
        const char *key = NULL;
        PyObject *value = NULL;
        is_ok = PyArg_Parse(PyList_GET_ITEM(items, i), "(sO);a parameter's name must be a str",
                            &key, &value);
        char *name = is_ok ? cw_format("%s%s", prefix, key) : NULL;
        is_ok = is_ok && apply_parameter(object, name, value);
        free(name);
    }
    Py_XDECREF(items);
    return is_ok;
}

PyObject *cw_base_object_create(cw_base_runtime *runtime, const cw_entity_type *type,
                                PyObject *parameters) {
    const cw_base_class *class = &runtime->classes[type->index];
    PyObject *spawn_error = runtime->interpreter->core->spawn_error;
    if (!class->object) {
        return PyErr_Format(spawn_error, "%s has no base part, which takes a base script",
                            type->name);
    }
    PyTypeObject *python_type = (PyTypeObject *)class->object;
    PyObject *object = python_type->tp_alloc(python_type, 0);
    if (!object) {
        return NULL;
    }
    cw_error error;
    cw_base_object *self = (cw_base_object *)object;
    self->runtime = runtime;
    self->type = type;
    self->entity = cw_base_spawn(runtime->base, type, class->is_proxy, &error);
    if (!self->entity) {
        Py_DECREF(object);
        return PyErr_Format(spawn_error, "cannot create %s: %s", type->name, error.message);
    }
    self->id = self->entity->id;
    self->entity->script = Py_NewRef(object);
    if ((type->has_part[CW_ROLE_CELL] && !cw_cell_data_fill(self, NULL)) ||
        !apply_parameters(object, class->defaults, "") ||
        (parameters && !apply_parameters(object, parameters, ""))) {
        if (self->entity) {
            cw_base_entity_discard(self->entity);
        }
        Py_CLEAR(object);
    }
    return object;
}

void cw_base_object_start(PyObject *object) {
    const cw_base_object *self = (cw_base_object *)object;
    const cw_base_class *class = &self->runtime->classes[self->type->index];
    Py_XDECREF(cw_call_base_entity(object, &class->init, "__init__", NULL, 0));
}

void cw_base_object_release(PyObject *object) {
    cw_base_object *self = (cw_base_object *)object;
    self->entity = NULL;
    cw_tasks_end_of(self->runtime->interpreter, object);
    cw_release_mirrors(&self->mirrors, self->type);
    Py_CLEAR(self->cell_data);
    Py_DECREF(object);
}

static PyObject *destroy(PyObject *object, PyObject *arguments, PyObject *keywords) {
    char *names[] = {"deleteFromDB", "writeToDB", NULL};
    PyObject *deletes = Py_False, *writes = Py_None;
    const cw_base_object *self = (cw_base_object *)object;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "|OO:destroy", names, &deletes,
                                     &writes) ||
        !cw_base_resolve(object)) {
        return NULL;
    }
    if (self->entity->cell != CW_CELL_ABSENT && !cw_is_own_dialect(self->runtime)) {
        return PyErr_Format(PyExc_RuntimeError,
                            "%s %u has a cell part: call destroyCellEntity, and then destroy it in "
                            "onLoseCell",
                            self->type->name, self->id);
    }
    if (!cw_storage_before_destroy(self->runtime->storage, object, deletes, writes)) {
        return NULL;
    }
    cw_base_entity_destroy(self->entity);
    Py_RETURN_NONE;
}

/* ---- Timers ---- */

static PyObject *add_timer(PyObject *object, PyObject *arguments, PyObject *keywords) {
    char *names[] = {"start", "repeat", "userData", NULL};
    PyObject *start_object = NULL, *repeat_object = NULL, *user_object = NULL;
    const cw_base_runtime *runtime = ((cw_base_object *)object)->runtime;
    double start = 0, repeat = 0;
    cw_value user_data = {.kind = CW_VALUE_INT};
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "O|OO:addTimer", names, &start_object,
                                     &repeat_object, &user_object) ||
        !cw_base_resolve(object) ||
        !cw_number_from_python(runtime->interpreter, start_object, "start", -MOST_SECONDS,
                               MOST_SECONDS, &start) ||
        (repeat_object && !cw_number_from_python(runtime->interpreter, repeat_object, "repeat", 0,
                                                 MOST_SECONDS, &repeat)) ||
        (user_object && !cw_value_from_python(&runtime->binding.converter, &cw_any_python,
                                              user_object, "userData", &user_data)) ||
        !cw_base_resolve(object)) {
        cw_value_free(&user_data);
        return NULL;
    }
    uint32_t id = cw_base_add_timer(((cw_base_object *)object)->entity, start, repeat, user_data);
    return id ? PyLong_FromUnsignedLong(id)
              : PyErr_Format(PyExc_RuntimeError, "an entity may have at most %d timers",
                             CW_MAX_BASE_TIMERS);
}

static PyObject *del_timer(PyObject *object, PyObject *id_object) {
    int overflow = 0;
    long long id = PyLong_AsLongLongAndOverflow(id_object, &overflow);
    cw_base_entity *entity = PyErr_Occurred() ? NULL : cw_base_resolve(object);
    return entity ? PyBool_FromLong(id > 0 && id <= INT32_MAX &&
                                    cw_base_remove_timer(entity, (uint32_t)id))
                  : NULL;
}

/* ---- Its cell part and its client ---- */

static PyObject *create_cell(PyObject *object, PyObject *arguments, PyObject *keywords) {
    char *names[] = {"nearby", NULL};
    PyObject *nearby = Py_None;
    cw_mailbox mailbox = {0};
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "|O:createCellEntity", names, &nearby) ||
        !cw_base_resolve(object)) {
        return NULL;
    }
    const cw_binding *binding = &((cw_base_object *)object)->runtime->binding;
    if (nearby != Py_None && !cw_mailbox_from_python(binding, nearby, &mailbox)) {
        return PyErr_Format(PyExc_TypeError, "nearby must be a mailbox, an entity or None, not %s",
                            Py_TYPE(nearby)->tp_name);
    }
    return cw_create_cell_part(object, (cw_cell_state){.nearby = mailbox.id}) ? Py_NewRef(Py_None)
                                                                              : NULL;
}

static PyObject *create_cell_in_new_space(PyObject *object, PyObject *arguments,
                                          PyObject *keywords) {
    char *names[] = {"level", NULL};
    PyObject *level = Py_None;
    const char *name = NULL;
    /* KBEngine's scripts pass the number of the process that they would like. */
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "|O:createCellEntityInNewSpace", names,
                                     &level) ||
        (!PyLong_Check(level) && !PyArg_Parse(level, "z;level must be a str or None", &name))) {
        return NULL;
    }
    cw_cell_state state = {.has_new_space = true, .level = name ? cw_copy_string(name) : NULL};
    return cw_create_cell_part(object, state) ? Py_NewRef(Py_None) : NULL;
}

static PyObject *destroy_cell(PyObject *object, PyObject *unused) {
    (void)unused;
    cw_base_entity *entity = cw_base_resolve(object);
    cw_error error;
    if (!entity) {
        return NULL;
    }
    return cw_base_destroy_cell(entity, &error) ? Py_NewRef(Py_None) : cw_raise_error(&error);
}

static PyObject *mailbox_if(const cw_base_object *self, cw_role role, bool is_there) {
    cw_mailbox mailbox = {self->id, self->type->index, role};
    return is_there ? cw_mailbox_new(&self->runtime->binding, mailbox) : Py_NewRef(Py_None);
}

/* Calls keep their order, so they may follow the request for a cell part. KBEngine's scripts take
 * a mailbox to mean that the part is there. */
static PyObject *get_cell(PyObject *object, void *closure) {
    (void)closure;
    const cw_base_object *self = (cw_base_object *)object;
    cw_cell_status status = self->entity ? self->entity->cell : CW_CELL_ABSENT;
    return mailbox_if(
        self, CW_ROLE_CELL,
        status == CW_CELL_PRESENT ||
            (status == CW_CELL_COMING && self->runtime->schema->dialect != CW_DIALECT_KBENGINE));
}

static PyObject *get_client(PyObject *object, void *closure) {
    (void)closure;
    const cw_base_object *self = (cw_base_object *)object;
    return mailbox_if(self, CW_ROLE_CLIENT, self->entity && self->entity->session);
}

static PyObject *get_cell_data(PyObject *object, void *closure) {
    (void)closure;
    const cw_base_object *self = (cw_base_object *)object;
    if (cw_base_resolve(object) && !self->cell_data) {
        PyErr_Format(PyExc_AttributeError, "%s %u has no cellData, since %s", self->type->name,
                     self->id,
                     self->type->has_part[CW_ROLE_CELL] ? "its cell part exists"
                                                        : "its type has no cell part");
    }
    if (self->cell_data) {
        watch(object);
    }
    return Py_XNewRef(self->cell_data);
}

static int set_cell_data(PyObject *object, PyObject *value, void *closure) {
    if (!value || !PyDict_Check(value)) {
        PyErr_SetString(PyExc_TypeError, "cellData must be a dict");
        return -1;
    }
    PyObject *old = get_cell_data(object, closure);
    if (!old) {
        return -1;
    }
    Py_SETREF(((cw_base_object *)object)->cell_data, Py_NewRef(value));
    Py_DECREF(old);
    return 0;
}

/* ---- Its identity ---- */

static PyObject *get_id(PyObject *object, void *closure) {
    (void)closure;
    return PyLong_FromUnsignedLong(((cw_base_object *)object)->id);
}

static PyObject *get_is_destroyed(PyObject *object, void *closure) {
    (void)closure;
    return PyBool_FromLong(!((cw_base_object *)object)->entity);
}

static PyObject *get_class_name(PyObject *object, void *closure) {
    (void)closure;
    return PyUnicode_FromString(((cw_base_object *)object)->type->name);
}

static PyObject *represent(PyObject *object) {
    const cw_base_object *self = (cw_base_object *)object;
    return PyUnicode_FromFormat("<%s %u%s>", Py_TYPE(object)->tp_name, self->id,
                                self->entity ? "" : ", destroyed");
}

/* By id, so that a set of entities has the same order in every run. */
static Py_hash_t hash(PyObject *object) {
    return ((cw_base_object *)object)->id;
}

static PyObject *refuse_new(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    (void)arguments;
    (void)keywords;
    return PyErr_Format(PyExc_TypeError,
                        "make a %s with cellwright.createEntity, not by calling its class",
                        type->tp_name);
}

static void free_entity(PyObject *object) {
    Py_XDECREF(((cw_base_object *)object)->login_name);
    Py_XDECREF(((cw_base_object *)object)->login_data);
    cw_free_object(object);
}

static const PyGetSetDef attributes[] = {
    {"id", get_id, NULL, NULL, NULL},
    {"isDestroyed", get_is_destroyed, NULL, NULL, NULL},
    {"className", get_class_name, NULL, NULL, NULL},
    {"cell", get_cell, NULL, NULL, NULL},
    {"cellData", get_cell_data, set_cell_data, NULL, NULL},
    {"client", get_client, NULL, NULL, NULL},
    {0},
};

/* As with a mailbox, a copy of a value names the same entity. */
static PyObject *copy(PyObject *object, PyObject *memo) {
    (void)memo;
    return Py_NewRef(object);
}

static const PyMethodDef methods[] = {
    {"__deepcopy__", copy, METH_O, NULL},
    {"destroy", CW_PY_FUNCTION(destroy), METH_VARARGS | METH_KEYWORDS, NULL},
    {"addTimer", CW_PY_FUNCTION(add_timer), METH_VARARGS | METH_KEYWORDS, NULL},
    {"delTimer", del_timer, METH_O, NULL},
    {"createCellEntity", CW_PY_FUNCTION(create_cell), METH_VARARGS | METH_KEYWORDS, NULL},
    {"createCellEntityInNewSpace", CW_PY_FUNCTION(create_cell_in_new_space),
     METH_VARARGS | METH_KEYWORDS, NULL},
    {"destroyCellEntity", destroy_cell, METH_NOARGS, NULL},
    {0},
};

PyTypeObject *cw_make_base_entity_type(PyObject *module) {
    PyType_Slot slots[] = {
        {Py_tp_doc, "The base of every base entity's class."},
        {Py_tp_new, refuse_new},
        {Py_tp_dealloc, free_entity},
        {Py_tp_repr, represent},
        {Py_tp_hash, hash},
        {Py_tp_getset, (void *)attributes},
        {Py_tp_methods, (void *)methods},
        {0, NULL},
    };
    PyType_Spec spec = {"cellwright.Entity", sizeof(cw_base_object), 0,
                        Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, slots};
    return (PyTypeObject *)PyType_FromModuleAndSpec(module, &spec, NULL);
}
