/* A declared property: a descriptor that checks the type, writes to C storage and stamps it. */
#include "server/script/internal.h"

typedef struct descriptor {
    PyObject_HEAD
    PyObject *name;
    const cw_entity_type *type;
    const cw_property *property;
} descriptor;

/* A class can inherit a descriptor from the class of another type, whose indices differ. */
static const cw_property *find_property(PyObject *descriptor_object, PyObject *object,
                                        cw_self *self) {
    const descriptor *own = (descriptor *)descriptor_object;
    const cw_module_state *state = PyType_GetModuleState(Py_TYPE(descriptor_object));
    if (!PyObject_TypeCheck(object, state->entity_type)) {
        PyErr_Format(PyExc_TypeError, "%U is a property of an entity", own->name);
        return NULL;
    }
    if (!cw_resolve(object, self)) {
        return NULL;
    }
    const cw_entity_type *type = self->entity->replica->type;
    if (type == own->type) {
        return own->property;
    }
    const cw_property *property = cw_find_property(type, PyUnicode_AsUTF8(own->name));
    if (!property) {
        PyErr_Format(PyExc_AttributeError, "%s.def does not declare the property %U", type->name,
                     own->name);
    }
    return property;
}

static bool store_edit(PyObject *object, uint32_t index, cw_edit *edit) {
    cw_self self;
    cw_error error;
    if (!cw_resolve(object, &self)) {
        return false;
    }
    if (!cw_replica_edit(self.entity->replica, index, edit, &error)) {
        PyErr_SetString(self.interpreter->core->range_error, error.message);
        return false;
    }
    return true;
}

static cw_mirror *mirror_of(PyObject *object, const cw_property *property) {
    cw_mirror **mirrors = ((cw_entity_object *)object)->mirrors;
    return mirrors ? mirrors[property->index] : NULL;
}

static void replace_mirror(PyObject *object, const cw_property *property, cw_mirror *mirror) {
    cw_entity_object *self = (cw_entity_object *)object;
    cw_mirror *old = mirror_of(object, property);
    if (mirror && !self->mirrors) {
        self->mirrors = (cw_mirror **)cw_alloc(self->type->property_count, sizeof(cw_mirror *));
    }
    if (self->mirrors) {
        self->mirrors[property->index] = mirror;
    }
    cw_mirror_detach(old);
}

static PyObject *create_mirror(PyObject *object, cw_self *self, const cw_property *property) {
    const cw_replica *replica = self->entity->replica;
    cw_mirror *mirror = cw_mirror_create(
        &self->runtime->converter, property->type, &replica->properties[property->index].value,
        (cw_mirror_owner){object, property->index, property->name, store_edit});
    if (!mirror || !cw_resolve(object, self)) {
        cw_mirror_detach(mirror);
        return NULL;
    }
    PyObject *value = cw_mirror_object(mirror);
    replace_mirror(object, property, mirror);
    return value;
}

static PyObject *get(PyObject *descriptor_object, PyObject *object, PyObject *owner) {
    (void)owner;
    if (!object) {
        return Py_NewRef(descriptor_object);
    }
    cw_self self;
    const cw_property *property = find_property(descriptor_object, object, &self);
    if (!property) {
        return NULL;
    }
    const cw_value *value = &self.entity->replica->properties[property->index].value;
    if (cw_needs_mirror(value)) {
        const cw_mirror *mirror = mirror_of(object, property);
        return mirror ? cw_mirror_object(mirror) : create_mirror(object, &self, property);
    }
    bool is_vector = value->kind == CW_VALUE_VECTOR;
    PyObject *result = cw_value_to_python(&self.runtime->converter, property->type, value);
    if (result && is_vector) {
        cw_vector_bind(result, object, ((descriptor *)descriptor_object)->name);
    }
    return result;
}

static int set(PyObject *descriptor_object, PyObject *object, PyObject *new_value) {
    cw_self self;
    const cw_property *property = find_property(descriptor_object, object, &self);
    if (!property || !cw_resolve_to_set(object, new_value, &self)) {
        return -1;
    }
    const cw_mirror *mirror = mirror_of(object, property);
    if (mirror && cw_mirror_is_live(mirror, new_value)) {
        return 0;
    }
    cw_value value;
    cw_error error;
    bool is_ok = cw_value_from_python(&self.runtime->converter, property->type, new_value,
                                      property->name, &value) &&
                 cw_resolve(object, &self);
    if (is_ok && !cw_replica_set(self.entity->replica, property->index, &value, &error)) {
        PyErr_SetString(self.interpreter->core->range_error, error.message);
        is_ok = false;
    }
    cw_value_free(&value);
    if (is_ok) {
        replace_mirror(object, property, NULL);
    }
    return is_ok ? 0 : -1;
}

static void free_descriptor(PyObject *object) {
    Py_XDECREF(((descriptor *)object)->name);
    cw_free_object(object);
}

PyObject *cw_property_descriptor(const cw_runtime *runtime, const cw_entity_type *type,
                                 const cw_property *property) {
    descriptor *object = PyObject_New(descriptor, runtime->module->property_type);
    if (!object) {
        return NULL;
    }
    object->type = type;
    object->property = property;
    object->name = PyUnicode_InternFromString(property->name);
    if (!object->name) {
        Py_CLEAR(object);
    }
    return (PyObject *)object;
}

PyTypeObject *cw_make_property_type(PyObject *module) {
    PyType_Slot slots[] = {
        {Py_tp_descr_get, get},
        {Py_tp_descr_set, set},
        {Py_tp_dealloc, free_descriptor},
        {0, NULL},
    };
    PyType_Spec spec = {"cellwright.Property", sizeof(descriptor), 0, CW_HELPER_TYPE_FLAGS, slots};
    return (PyTypeObject *)PyType_FromModuleAndSpec(module, &spec, NULL);
}
