#include "server/binding/property.h"

#include "common/script/core.h"
#include "common/script/vector.h"

typedef struct descriptor {
    PyObject_HEAD
    PyObject *name;
    const cw_property_access *access;
    PyTypeObject *entity_class;
    const cw_entity_type *type;
    const cw_property *property;
} descriptor;

/* A class can inherit a descriptor from the class of another type, whose indices differ. */
static const cw_property *find_property(const descriptor *own, PyObject *object,
                                        cw_holder *holder) {
    if (!PyObject_TypeCheck(object, own->entity_class)) {
        PyErr_Format(PyExc_TypeError, "%U is a property of an entity", own->name);
        return NULL;
    }
    if (!own->access->resolve(object, holder)) {
        return NULL;
    }
    const cw_entity_type *type = holder->replica->type;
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

static bool resolve_to_change(const cw_property_access *access, PyObject *entity,
                              cw_holder *holder) {
    return (!access->allows_change || access->allows_change(entity)) &&
           access->resolve(entity, holder);
}

bool cw_property_edit(const cw_property_access *access, PyObject *entity, uint32_t index,
                      cw_edit *edit) {
    cw_holder holder;
    cw_error error;
    if (!resolve_to_change(access, entity, &holder)) {
        return false;
    }
    if (!access->edit(holder.replica, index, edit, &error)) {
        PyErr_SetString(holder.converter->interpreter->core->range_error, error.message);
        return false;
    }
    return true;
}

static cw_mirror *mirror_of(const cw_holder *holder, const cw_property *property) {
    return *holder->mirrors ? (*holder->mirrors)[property->index] : NULL;
}

static void replace_mirror(const cw_holder *holder, const cw_property *property,
                           cw_mirror *mirror) {
    cw_mirror *old = mirror_of(holder, property);
    if (mirror && !*holder->mirrors) {
        uint32_t count = holder->replica->type->property_count;
        *holder->mirrors = (cw_mirror **)cw_alloc(count, sizeof(cw_mirror *));
    }
    if (*holder->mirrors) {
        (*holder->mirrors)[property->index] = mirror;
    }
    if (old) {
        cw_mirror_detach(old);
    }
}

void cw_release_mirrors(cw_mirror ***mirrors, const cw_entity_type *type) {
    cw_mirror **released = *mirrors;
    *mirrors = NULL;
    for (uint32_t i = 0; released && i < type->property_count; i++) {
        cw_mirror_detach_destroyed(released[i]);
    }
    free((void *)released);
}

static PyObject *lend(const descriptor *own, PyObject *object, const cw_holder *holder,
                      const cw_property *property, const cw_mirror *mirror) {
    if (holder->replica->row && property->is_persistent && cw_mirror_has_user_objects(mirror)) {
        own->access->on_lending(object);
    }
    return cw_mirror_object(mirror);
}

static PyObject *create_mirror(const descriptor *own, PyObject *object, cw_holder *holder,
                               const cw_property *property) {
    cw_mirror *mirror = cw_mirror_create(
        holder->converter, property->type, &holder->replica->properties[property->index].value,
        (cw_mirror_owner){object, property->index, property->name, own->access->on_edit});
    if (!mirror || !own->access->resolve(object, holder)) {
        cw_mirror_detach(mirror);
        return NULL;
    }
    PyObject *value = lend(own, object, holder, property, mirror);
    replace_mirror(holder, property, mirror);
    return value;
}

static PyObject *get(PyObject *descriptor_object, PyObject *object, PyObject *owner) {
    (void)owner;
    if (!object) {
        return Py_NewRef(descriptor_object);
    }
    const descriptor *own = (descriptor *)descriptor_object;
    cw_holder holder;
    const cw_property *property = find_property(own, object, &holder);
    if (!property) {
        return NULL;
    }
    const cw_value *value = &holder.replica->properties[property->index].value;
    if (cw_needs_mirror(value)) {
        const cw_mirror *mirror = mirror_of(&holder, property);
        return mirror ? lend(own, object, &holder, property, mirror)
                      : create_mirror(own, object, &holder, property);
    }
    bool is_vector = value->kind == CW_VALUE_VECTOR;
    PyObject *result = cw_value_to_python(holder.converter, property->type, value);
    if (result && is_vector) {
        cw_vector_bind(result, object, own->name);
    }
    return result;
}

bool cw_store_value(const cw_property_access *access, PyObject *entity, uint32_t index,
                    cw_value *value) {
    cw_holder holder;
    cw_error error;
    if (!resolve_to_change(access, entity, &holder)) {
        return false;
    }
    if (!access->set(holder.replica, index, value, &error)) {
        PyErr_SetString(holder.converter->interpreter->core->range_error, error.message);
        return false;
    }
    replace_mirror(&holder, &holder.replica->type->properties[index], NULL);
    return true;
}

static int set(PyObject *descriptor_object, PyObject *object, PyObject *new_value) {
    const descriptor *own = (descriptor *)descriptor_object;
    cw_holder holder;
    const cw_property *property = find_property(own, object, &holder);
    if (!property) {
        return -1;
    }
    if (!new_value) {
        PyErr_SetString(PyExc_AttributeError, "this attribute cannot be deleted");
        return -1;
    }
    const cw_mirror *mirror = mirror_of(&holder, property);
    if (mirror && cw_mirror_is_live(mirror, new_value)) {
        return 0;
    }
    cw_value value;
    bool is_ok =
        cw_value_from_python(holder.converter, property->type, new_value, property->name, &value) &&
        cw_store_value(own->access, object, property->index, &value);
    cw_value_free(&value);
    return is_ok ? 0 : -1;
}

static void free_descriptor(PyObject *object) {
    Py_XDECREF(((descriptor *)object)->name);
    cw_free_object(object);
}

PyObject *cw_property_new(const cw_binding_state *state, const cw_property_access *access,
                          PyTypeObject *entity_class, const cw_entity_type *type,
                          const cw_property *property) {
    descriptor *object = PyObject_New(descriptor, state->property_type);
    if (!object) {
        return NULL;
    }
    object->access = access;
    object->entity_class = entity_class;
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
