/* cellwright.Entity: a handle to an entity that C owns. This file is its life and its identity. */
#include "server/script/borders.h"

#include "common/script/tasks.h"

static inline cw_entity *locate(PyObject *object, cw_runtime **runtime) {
    const cw_entity_object *self = (cw_entity_object *)object;
    if (self->troupe) {
        return cw_troupe_locate(self, runtime);
    }
    *runtime = self->runtime;
    return self->runtime ? cw_cell_resolve(self->runtime->cell, self->handle) : NULL;
}

cw_entity *cw_entity_of(PyObject *object) {
    cw_runtime *runtime = NULL;
    return locate(object, &runtime);
}

/* For one that is not here. */
static bool is_out_of_reach(PyObject *object) {
    const cw_entity_object *self = (cw_entity_object *)object;
    return self->troupe && !cw_troupe_has_ended(self->troupe, self->id);
}

static bool refuse_absent(PyObject *object, bool is_alive) {
    const cw_module_state *state = cw_state_of_type(Py_TYPE(object));
    PyErr_Format(is_alive ? state->ghost_error : state->interpreter->core->destroyed_error,
                 is_alive ? "%s %u is out of reach, on another cell" : "%s %u has been destroyed",
                 Py_TYPE(object)->tp_name, ((cw_entity_object *)object)->id);
    return false;
}

bool cw_resolve(PyObject *object, cw_self *self) {
    cw_runtime *runtime = NULL;
    cw_entity *entity = locate(object, &runtime);
    if (!entity) {
        return refuse_absent(object, is_out_of_reach(object));
    }
    *self = (cw_self){entity, runtime->cell, runtime, runtime->interpreter};
    return true;
}

bool cw_resolve_real(PyObject *object, cw_self *self) {
    if (!cw_resolve(object, self)) {
        return false;
    }
    if (self->entity->is_ghost) {
        PyErr_Format(self->runtime->module->ghost_error,
                     "%s %u is a ghost here, and cannot be changed: call one of its declared cell "
                     "methods, or one that is marked @cellwright.onReal",
                     Py_TYPE(object)->tp_name, self->entity->id);
        return false;
    }
    cw_replica_stir(self->entity->replica);
    cw_note_change(self->runtime->troupe);
    return true;
}

bool cw_resolve_argument(const cw_runtime *runtime, PyObject *object, const char *what,
                         cw_self *out) {
    if (!PyObject_TypeCheck(object, runtime->module->entity_type)) {
        PyErr_Format(PyExc_TypeError, "%s must be an entity, not %s", what,
                     Py_TYPE(object)->tp_name);
        return false;
    }
    return cw_resolve(object, out);
}

bool cw_resolve_player(PyObject *object, const char *what, cw_self *self) {
    if (!cw_resolve_real(object, self)) {
        return false;
    }
    if (!self->entity->seat) {
        PyErr_Format(PyExc_RuntimeError, "%s needs an entity with a client, and %s %u has none",
                     what, self->entity->replica->type->name, self->entity->id);
        return false;
    }
    return true;
}

bool cw_resolve_to_set(PyObject *object, PyObject *value, cw_self *self) {
    if (!value) {
        PyErr_SetString(PyExc_AttributeError, "this attribute cannot be deleted");
        return false;
    }
    return cw_resolve_real(object, self);
}

static bool apply_defaults(PyObject *object, const cw_class *class, bool has_client) {
    PyObject *name = NULL;
    PyObject *value = NULL;
    for (Py_ssize_t at = 0; PyDict_Next(class->defaults, &at, &name, &value);) {
        bool applies = has_client || PyUnicode_CompareWithASCIIString(name, "visibleLayers") != 0;
        if (applies && PyObject_SetAttr(object, name, value) < 0) {
            return false;
        }
    }
    return true;
}

static bool is_settable(PyTypeObject *type, PyObject *name) {
    PyObject *descriptor = _PyType_Lookup(type, name);
    return descriptor && Py_TYPE(descriptor)->tp_descr_set;
}

static bool apply_attributes(PyObject *object, PyObject *attributes) {
    PyObject *name = NULL;
    PyObject *value = NULL;
    for (Py_ssize_t at = 0; attributes && PyDict_Next(attributes, &at, &name, &value);) {
        /* A class's body may have hidden one of Entity's own attributes behind a default. */
        if (!is_settable(Py_TYPE(object), name) &&
            !is_settable(cw_state_of_type(Py_TYPE(object))->entity_type, name)) {
            PyErr_Format(PyExc_TypeError, "%s has no cell property %R",
                         ((cw_entity_object *)object)->type->name, name);
            return false;
        }
        if (PyObject_SetAttr(object, name, value) < 0) {
            return false;
        }
    }
    return true;
}

/* object.__new__ makes the room for attributes that Python reads and writes fastest. It would be
 * wasted on a class whose entities keep none. */
static PyObject *allocate(const cw_class *class) {
    PyTypeObject *type = (PyTypeObject *)class->object;
    if (!class->keeps_attributes || PyType_HasFeature(type, Py_TPFLAGS_IS_ABSTRACT)) {
        return type->tp_alloc(type, 0);
    }
    PyObject *nothing = PyTuple_New(0);
    PyObject *object = nothing ? PyBaseObject_Type.tp_new(type, nothing, NULL) : NULL;
    Py_XDECREF(nothing);
    return object;
}

PyObject *cw_entity_object_create(cw_runtime *runtime, cw_entity *entity, PyObject *attributes) {
    const cw_class *class = &runtime->classes[entity->replica->type->index];
    cw_handle handle = cw_handle_of(entity);
    uint32_t id = entity->id;
    PyObject *object = allocate(class);
    if (!object) {
        return NULL;
    }
    cw_entity_object *self = (cw_entity_object *)object;
    self->handle = handle;
    self->id = id;
    self->runtime = runtime;
    self->type = entity->replica->type;
    entity->script = Py_NewRef(object);
    if (runtime->troupe) {
        cw_troupe_enrol(runtime->troupe, self);
    }
    if (!apply_defaults(object, class, entity->seat != NULL) ||
        !apply_attributes(object, attributes)) {
        Py_CLEAR(object);
    }
    return object;
}

void cw_entity_object_start(cw_runtime *runtime, PyObject *object) {
    const cw_entity_object *self = (cw_entity_object *)object;
    cw_class *class = &runtime->classes[self->type->index];
    runtime = self->runtime ? self->runtime : runtime; /* the test spawns on any cell */
    if (class->is_named_from_birth && cw_entity_of(object)) {
        cw_gameplay_index(runtime, object);
    }
    if (cw_entity_of(object)) {
        cw_call_entity(runtime, object, &class->init, "__init__", NULL, 0);
    }
    if (cw_entity_of(object)) {
        cw_call_entity(runtime, object, &class->on_set_up, "onSetUp", NULL, 0);
    }
    if (cw_entity_of(object)) {
        cw_call_entity(runtime, object, &class->on_spawn, "onSpawn", NULL, 0);
    }
    /* For `allocate`. A cluster reads every object's __dict__, which would undo the gain. */
    if (!class->keeps_attributes && !self->troupe) {
        PyObject **dict = _PyObject_GetDictPtr(object);
        class->keeps_attributes = dict && *dict;
    }
}

void cw_entity_object_clear(cw_entity_object *object) {
    cw_release_mirrors(&object->mirrors, object->type);
    Py_CLEAR(object->thinker);
    if (object->travel) {
        Py_CLEAR(object->travel->calls);
    }
}

void cw_entity_object_release(cw_runtime *runtime, PyObject *object) {
    cw_entity_object *self = (cw_entity_object *)object;
    /* In a cluster it may be real on a sibling, or have come here again since. */
    if (self->runtime == runtime &&
        (runtime->is_ending || !cw_cell_resolve(runtime->cell, self->handle))) {
        cw_tasks_end_of(runtime->interpreter, object);
        self->runtime = NULL;
        /* A sibling may yet take it on, with what could not be packed. */
        if (!self->troupe || !self->troupe->is_shared || !is_out_of_reach(object)) {
            cw_entity_object_clear(self);
        }
    }
    Py_DECREF(object);
}

static void deallocate(PyObject *object) {
    cw_entity_object *self = (cw_entity_object *)object;
    if (self->troupe) {
        cw_troupe_forget(self);
    }
    if (self->travel) {
        cw_entity_object_clear(self);
        free(self->travel->login_name);
        free(self->travel);
    }
    cw_free_object(object);
}

static bool is_kind_of(const cw_entity_type *type, const char *kind) {
    for (uint32_t i = 0; i < type->ancestor_count; i++) {
        if (!strcmp(type->ancestors[i], kind)) {
            return true;
        }
    }
    return !strcmp(type->name, kind);
}

const cw_entity_type *cw_type_from_python(const cw_runtime *runtime, PyObject *name) {
    if (PyType_Check(name)) {
        for (uint32_t i = 0; i < runtime->schema->type_count; i++) {
            if (runtime->classes[i].object == name) {
                return &runtime->schema->types[i];
            }
        }
    } else if (PyUnicode_Check(name)) {
        Py_ssize_t size = 0;
        const char *text = PyUnicode_AsUTF8AndSize(name, &size);
        const cw_entity_type *type = text ? cw_find_type(runtime->schema, text) : NULL;
        if (text && !type) {
            type = cw_type_of_classname(runtime->schema, text);
            /* A level may get a type's case wrong, but a script may not. */
            type = type && !type->is_stock && cw_same_letters(type->name, text) ? NULL : type;
        }
        if (type && strlen(text) == (size_t)size) {
            return type;
        }
    } else {
        PyErr_Format(PyExc_TypeError, "an entity type is a name or a class, not %s",
                     Py_TYPE(name)->tp_name);
        return NULL;
    }
    PyErr_Clear();
    PyErr_Format(PyExc_ValueError, "entities.xml lists no type %R", name);
    return NULL;
}

const char *cw_kind_from_python(const cw_runtime *runtime, PyObject *name) {
    for (uint32_t i = 0; PyUnicode_Check(name) && i < runtime->schema->type_count; i++) {
        const cw_entity_type *type = &runtime->schema->types[i];
        for (uint32_t j = 0; j < type->ancestor_count; j++) {
            if (!PyUnicode_CompareWithASCIIString(name, type->ancestors[j])) {
                return type->ancestors[j];
            }
        }
    }
    const cw_entity_type *listed = cw_type_from_python(runtime, name);
    return listed ? listed->name : NULL;
}

PyObject *cw_list_entities(const cw_cell *cell, const cw_u32_array *slots, const cw_entity *except,
                           const char *kind) {
    PyObject *list = PyList_New(0);
    for (uint32_t i = 0; list && i < slots->count; i++) {
        const cw_entity *entity = cw_cell_entity_in(cell, slots->items[i]);
        bool is_wanted = entity != except && entity->id && entity->script &&
                         (!kind || is_kind_of(entity->replica->type, kind));
        if (is_wanted && PyList_Append(list, entity->script) < 0) {
            Py_CLEAR(list);
        }
    }
    return list;
}

static PyObject *get_id(PyObject *object, void *closure) {
    (void)closure;
    return PyLong_FromUnsignedLong(((cw_entity_object *)object)->id);
}

static PyObject *get_is_destroyed(PyObject *object, void *closure) {
    (void)closure;
    return PyBool_FromLong(!cw_entity_of(object) && !is_out_of_reach(object));
}

static PyObject *get_class_name(PyObject *object, void *closure) {
    (void)closure;
    const cw_entity_object *self = (cw_entity_object *)object;
    /* A released entity may have outlived its definitions. */
    return self->runtime || self->troupe ? PyUnicode_FromString(self->type->name)
                                         : PyType_GetName(Py_TYPE(object));
}

static PyObject *get_space(PyObject *object, void *closure) {
    (void)closure;
    cw_self self;
    return cw_resolve(object, &self) ? PyLong_FromUnsignedLong(self.entity->replica->space) : NULL;
}

static PyObject *get_always_active(PyObject *object, void *closure) {
    (void)closure;
    cw_self self;
    if (!cw_resolve(object, &self)) {
        return NULL;
    }
    return PyBool_FromLong(self.entity->is_always_active || self.entity->is_player);
}

static int set_always_active(PyObject *object, PyObject *value, void *closure) {
    (void)closure;
    cw_self self;
    int is_active = value ? PyObject_IsTrue(value) : 0;
    if (is_active < 0 || !cw_resolve_to_set(object, value, &self)) {
        return -1;
    }
    cw_entity_set_always_active(self.cell, self.entity, is_active);
    return 0;
}

static PyObject *destroy(PyObject *object, PyObject *unused) {
    (void)unused;
    if (cw_is_elsewhere(object)) {
        return cw_forward(object, "destroy", NULL, NULL);
    }
    cw_self self;
    if (!cw_resolve(object, &self)) {
        return NULL;
    }
    cw_note_change(self.runtime->troupe);
    cw_entity_destroy(self.cell, self.entity);
    Py_RETURN_NONE;
}

static PyObject *represent(PyObject *object) {
    const char *state = cw_entity_of(object)      ? ""
                        : is_out_of_reach(object) ? ", out of reach"
                                                  : ", destroyed";
    return PyUnicode_FromFormat("<%s %u%s>", Py_TYPE(object)->tp_name,
                                ((cw_entity_object *)object)->id, state);
}

/* By id, so that a set of entities has the same order in every run. */
static Py_hash_t hash(PyObject *object) {
    return ((cw_entity_object *)object)->id;
}

static PyObject *refuse_new(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    (void)arguments;
    (void)keywords;
    return PyErr_Format(PyExc_TypeError,
                        "make a %s with cellwright.spawn, not by calling its class", type->tp_name);
}

static const PyGetSetDef attributes[] = {
    {"id", get_id, NULL, NULL, NULL},
    {"isDestroyed", get_is_destroyed, NULL, NULL, NULL},
    {"className", get_class_name, NULL, NULL, NULL},
    {"spaceID", get_space, NULL, NULL, NULL},
    {"alwaysActive", get_always_active, set_always_active, NULL, NULL},
    {0},
};

static const PyMethodDef methods[] = {
    {"destroy", destroy, METH_NOARGS, NULL},
    {0},
};

static bool add_member(PyTypeObject *type, const char *name, PyObject *descriptor) {
    bool is_ok = descriptor && PyObject_SetAttrString((PyObject *)type, name, descriptor) == 0;
    Py_XDECREF(descriptor);
    return is_ok;
}

/* CPython only reads the definitions, though its signatures do not say so. */
static bool add_members(PyTypeObject *type, const cw_members *members) {
    bool is_ok = true;
    for (const PyGetSetDef *each = members->attributes; is_ok && each->name; each++) {
        is_ok = add_member(type, each->name, PyDescr_NewGetSet(type, (PyGetSetDef *)each));
    }
    for (const PyMethodDef *each = members->methods; is_ok && each->ml_name; each++) {
        is_ok = add_member(type, each->ml_name, PyDescr_NewMethod(type, (PyMethodDef *)each));
    }
    return is_ok;
}

PyTypeObject *cw_make_entity_type(PyObject *module) {
    PyType_Slot slots[] = {
        {Py_tp_doc, "The base of every cell entity's class."},
        {Py_tp_new, refuse_new},
        {Py_tp_dealloc, deallocate},
        {Py_tp_repr, represent},
        {Py_tp_hash, hash},
        {0, NULL},
    };
    PyType_Spec spec = {"cellwright.Entity", sizeof(cw_entity_object), 0,
                        Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, slots};
    PyTypeObject *type = (PyTypeObject *)PyType_FromModuleAndSpec(module, &spec, NULL);
    const cw_members own = {attributes, methods};
    const cw_members *subjects[] = {&own,
                                    &cw_motion_members,
                                    &cw_timer_members,
                                    &cw_sight_members,
                                    &cw_remote_members,
                                    &cw_physics_members,
                                    &cw_border_members};
    for (size_t i = 0; type && i < CW_COUNT_OF(subjects); i++) {
        if (!add_members(type, subjects[i])) {
            Py_CLEAR(type);
        }
    }
    return type;
}
