#include "server/binding/in_place.h"

#include "common/script/report.h"
#include "common/script/watchdog.h"

enum {
    DEEPEST_SEARCH = 100
};

static bool has_user_objects(const cw_type *type) {
    bool has_any = type->implemented_by || (type->element && has_user_objects(type->element));
    for (uint32_t i = 0; !has_any && i < type->field_count; i++) {
        has_any = has_user_objects(type->fields[i].type);
    }
    return has_any;
}

bool cw_type_has_user_objects(const cw_entity_type *type) {
    for (uint32_t i = 0; i < type->property_count; i++) {
        if (has_user_objects(type->properties[i].type)) {
            return true;
        }
    }
    return false;
}

static bool is_constant(PyObject *object) {
    return object == Py_None || PyBool_Check(object) || PyLong_CheckExact(object) ||
           PyFloat_CheckExact(object) || PyUnicode_CheckExact(object) ||
           PyBytes_CheckExact(object) || PyType_Check(object) ||
           (PyTuple_CheckExact(object) && !PyTuple_GET_SIZE(object));
}

/* It enters only what has one reference, so it meets nothing twice. */
static int find_shared(PyObject *object, void *depth_so_far) {
    int depth = *(int *)depth_so_far + 1;
    if (is_constant(object)) {
        return false;
    }
    return Py_REFCNT(object) > 1 || depth > DEEPEST_SEARCH ||
           (PyObject_IS_GC(object) && Py_TYPE(object)->tp_traverse(object, find_shared, &depth));
}

bool cw_is_held_elsewhere(PyObject *object) {
    return find_shared(object, &(int){0});
}

/* Borrowed from its mirror. NULL if the entity is destroyed, or has no such object there. */
static PyObject *user_object(const cw_property_access *access, PyObject *entity, uint32_t index,
                             cw_holder *holder) {
    if ((access->allows_change && !access->allows_change(entity)) ||
        !access->resolve(entity, holder)) {
        PyErr_Clear();
        return NULL;
    }
    const cw_mirror *mirror = *holder->mirrors ? (*holder->mirrors)[index] : NULL;
    PyObject *object =
        mirror && cw_mirror_has_user_objects(mirror) ? cw_mirror_object(mirror) : NULL;
    Py_XDECREF(object);
    return object;
}

/* Returns whether a script still holds it. */
static bool take_change(const cw_property_access *access, PyObject *entity,
                        const cw_entity_type *type, const cw_property *property) {
    cw_holder holder;
    PyObject *object = Py_XNewRef(user_object(access, entity, property->index, &holder));
    if (!object) {
        return false;
    }
    cw_interpreter *interpreter = holder.converter->interpreter;
    uint32_t id = holder.replica->id;
    cw_value value;
    cw_error error;
    cw_watchdog_arm(interpreter->watchdog);
    bool is_taken =
        cw_value_from_python(holder.converter, property->type, object, property->name, &value) &&
        user_object(access, entity, property->index, &holder) == object;
    if (is_taken && !access->set(holder.replica, property->index, &value, &error)) {
        PyErr_SetString(PyExc_ValueError, error.message);
        is_taken = false;
    }
    if (PyErr_Occurred()) {
        cw_report_exception(interpreter, "%s %u: storing %s", type->name, id, property->name);
    }
    cw_value_free(&value);
    Py_DECREF(object);
    cw_watchdog_disarm(interpreter->watchdog);
    object = is_taken ? user_object(access, entity, property->index, &holder) : NULL;
    return object && property->is_persistent && cw_is_held_elsewhere(object);
}

bool cw_take_in_place_changes(const cw_property_access *access, PyObject *entity) {
    cw_holder holder;
    if (!access->resolve(entity, &holder)) {
        PyErr_Clear();
        return false;
    }
    const cw_entity_type *type = holder.replica->type;
    uint32_t count = *holder.mirrors ? type->property_count : 0;
    bool is_held = false;
    for (uint32_t i = 0; i < count; i++) {
        is_held |= take_change(access, entity, type, &type->properties[i]);
    }
    return is_held;
}
