/* `velocity`, `acceleration`, `angularVelocity` and `lifetime`. Giving a client-only entity any of
 * them makes it a visual entity. */
#include "client/script/internal.h"

#include "common/script/core.h"
#include "common/script/vector.h"

const cw_visual_part cw_visual_parts[CW_VISUAL_PART_COUNT] = {
    {"velocity", offsetof(cw_visual, velocity)},
    {"acceleration", offsetof(cw_visual, acceleration)},
    {"angularVelocity", offsetof(cw_visual, angular_velocity)},
    {"lifetime", offsetof(cw_visual, lifetime)},
};

static bool is_lifetime(const cw_visual_part *part) {
    return part->offset == offsetof(cw_visual, lifetime);
}

static double *numbers_of(cw_visual *visual, const cw_visual_part *part) {
    return (double *)((char *)visual + part->offset);
}

static bool read_part(cw_interpreter *interpreter, const cw_visual_part *part, PyObject *object,
                      cw_visual *visual) {
    if (!is_lifetime(part)) {
        cw_vec3 vector;
        if (!cw_vec3_from_python_within(interpreter, object, part->name, CW_MAX_SPEED, &vector)) {
            return false;
        }
        memcpy(numbers_of(visual, part), (double[]){vector.x, vector.y, vector.z}, sizeof vector);
        return true;
    }
    visual->has_lifetime = object != Py_None;
    visual->lifetime = visual->has_lifetime ? PyFloat_AsDouble(object) : 0;
    cw_error error;
    if (!PyErr_Occurred() && !cw_visual_check(visual, &error)) {
        PyErr_SetString(interpreter->core->range_error, error.message);
    }
    return !PyErr_Occurred();
}

int cw_visual_take_keywords(cw_interpreter *interpreter, PyObject *given, cw_visual *visual) {
    int is_visual = 0;
    for (size_t i = 0; i < CW_VISUAL_PART_COUNT && is_visual >= 0; i++) {
        const cw_visual_part *part = &cw_visual_parts[i];
        PyObject *object = Py_XNewRef(PyDict_GetItemString(given, part->name));
        if (object) {
            bool is_read = PyDict_DelItemString(given, part->name) == 0 &&
                           read_part(interpreter, part, object, visual);
            is_visual = is_read ? 1 : -1;
            Py_DECREF(object);
        }
    }
    return is_visual;
}

void cw_visual_ask_for_updates(const cw_client_entity *entity, cw_replica *replica) {
    if (replica->visual && cw_handler_exists(&entity->class->hooks[CW_HOOK_UPDATE])) {
        replica->visual->wants_updates = true;
    }
}

/* On the server's entities, all but `velocity` are names that a script may use as it likes. */
static PyObject *get_plain(PyObject *object, const char *name) {
    PyObject *dict = PyObject_GenericGetDict(object, NULL);
    PyObject *value = dict ? Py_XNewRef(PyDict_GetItemString(dict, name)) : NULL;
    Py_XDECREF(dict);
    return value || !dict
               ? value
               : PyErr_Format(PyExc_AttributeError, "%R has no attribute '%s'", object, name);
}

static int set_plain(PyObject *object, const char *name, PyObject *value) {
    PyObject *dict = PyObject_GenericGetDict(object, NULL);
    int status = !dict   ? -1
                 : value ? PyDict_SetItemString(dict, name, value)
                         : PyDict_DelItemString(dict, name);
    Py_XDECREF(dict);
    return status;
}

PyObject *cw_visual_get_attribute(PyObject *object, void *closure) {
    cw_client_entity *self = (cw_client_entity *)object;
    const cw_visual_part *part = closure;
    bool is_velocity = part == cw_visual_parts;
    if (self->id > 0 && !is_velocity) {
        return get_plain(object, part->name);
    }
    const cw_replica *replica = cw_client_entity_replica(self);
    if (!replica) {
        return NULL;
    }
    cw_visual visual;
    if (!cw_client_get_visual(self->owner->client, self->id, &visual) && is_velocity) {
        cw_motion shown = cw_manager_shown_motion(&self->owner->client->manager, replica);
        memcpy(visual.velocity, cw_pose_of_motion(&shown).velocity, sizeof visual.velocity);
    }
    const double *numbers = numbers_of(&visual, part);
    if (is_lifetime(part)) {
        return visual.has_lifetime ? PyFloat_FromDouble(*numbers) : Py_NewRef(Py_None);
    }
    cw_vec3 vector = {numbers[0], numbers[1], numbers[2]};
    return self->id > 0 ? cw_vector3_new(self->module->interpreter, vector)
                        : cw_client_entity_vector(self, vector, part->name);
}

int cw_visual_set_attribute(PyObject *object, PyObject *value, void *closure) {
    cw_client_entity *self = (cw_client_entity *)object;
    const cw_visual_part *part = closure;
    if (self->id > 0 && part != cw_visual_parts) {
        return set_plain(object, part->name, value);
    }
    if (!value || self->id > 0) {
        PyErr_Format(PyExc_AttributeError,
                     value ? "only a client-only entity's %s can be set" : "%s cannot be deleted",
                     part->name);
        return -1;
    }
    /* Reading the value can run a script, which may change or destroy the entity. */
    cw_visual given = {0};
    cw_replica *replica = read_part(self->module->interpreter, part, value, &given)
                              ? cw_client_entity_replica(self)
                              : NULL;
    if (!replica) {
        return -1;
    }
    cw_visual visual;
    cw_client_get_visual(self->owner->client, self->id, &visual);
    memcpy(numbers_of(&visual, part), numbers_of(&given, part),
           is_lifetime(part) ? sizeof(double) : sizeof visual.velocity);
    visual.has_lifetime = is_lifetime(part) ? given.has_lifetime : visual.has_lifetime;
    cw_visual_apply(&self->owner->client->manager, replica, &visual);
    cw_visual_ask_for_updates(self, replica);
    return 0;
}
