/* An entity's position and direction, as scripts read and assign them. */
#include "client/script/internal.h"

#include <float.h>

#include "common/script/core.h"
#include "common/script/vector.h"

const cw_pose_part cw_pose_parts[] = {CW_POSE_POSITION, CW_POSE_DIRECTION, CW_POSE_ROLL,
                                      CW_POSE_PITCH,    CW_POSE_YAW,       CW_POSE_VEHICLE};

static bool read_pose(const cw_client_entity *self, cw_pose *pose) {
    bool is_latest = self->shows_latest_pose && self->id > 0 && !cw_client_entity_is_player(self);
    return cw_client_entity_replica(self) && (is_latest ? cw_client_latest_pose : cw_client_pose)(
                                                 self->owner->client, self->id, pose);
}

/* `entity.position.x = 1` moves an entity that can be moved. */
PyObject *cw_client_entity_vector(cw_client_entity *self, cw_vec3 value, const char *name) {
    if (self->id > 0 && !cw_client_entity_is_player(self)) {
        return cw_vector3_new(self->module->interpreter, value);
    }
    PyObject *attribute = PyUnicode_InternFromString(name);
    PyObject *vector =
        attribute ? cw_vector3_bound(self->module->interpreter, value, (PyObject *)self, attribute)
                  : NULL;
    Py_XDECREF(attribute);
    return vector;
}

static cw_vec3 vec3_of(const double *components) {
    return (cw_vec3){components[0], components[1], components[2]};
}

PyObject *cw_pose_get_attribute(PyObject *object, void *closure) {
    cw_client_entity *self = (cw_client_entity *)object;
    cw_pose pose;
    if (!read_pose(self, &pose)) {
        return NULL;
    }
    cw_pose_part wanted = *(const cw_pose_part *)closure;
    switch (wanted) {
    case CW_POSE_POSITION:
        return cw_client_entity_vector(self, vec3_of(pose.position), "position");
    case CW_POSE_DIRECTION:
        return cw_client_entity_vector(self, (cw_vec3){pose.roll, pose.pitch, pose.yaw},
                                       "direction");
    case CW_POSE_VEHICLE:
        return cw_entity_object(self->owner, pose.vehicle);
    default:
        return PyFloat_FromDouble(wanted == CW_POSE_ROLL    ? pose.roll
                                  : wanted == CW_POSE_PITCH ? pose.pitch
                                                            : pose.yaw);
    }
}

bool cw_pose_read_position(const cw_client_module *module, PyObject *object, cw_pose *pose) {
    cw_vec3 point;
    if (!cw_vec3_from_python_within(module->interpreter, object, "position", CW_MAX_COORDINATE,
                                    &point)) {
        return false;
    }
    memcpy(pose->position, (double[]){point.x, point.y, point.z}, sizeof pose->position);
    return true;
}

bool cw_pose_read_direction(const cw_client_module *module, PyObject *object, cw_pose *pose) {
    cw_vec3 angles;
    if (!cw_vec3_from_python_within(module->interpreter, object, "direction", FLT_MAX, &angles)) {
        return false;
    }
    pose->roll = (float)cw_wrap_angle(angles.x);
    pose->pitch = (float)cw_wrap_angle(angles.y);
    pose->yaw = (float)cw_wrap_angle(angles.z);
    return true;
}

static bool read_part(const cw_client_module *module, cw_pose_part wanted, PyObject *value,
                      cw_pose *pose) {
    if (wanted == CW_POSE_POSITION || wanted == CW_POSE_DIRECTION) {
        return (wanted == CW_POSE_POSITION ? cw_pose_read_position
                                           : cw_pose_read_direction)(module, value, pose);
    }
    double angle = PyFloat_AsDouble(value);
    *(wanted == CW_POSE_ROLL    ? &pose->roll
      : wanted == CW_POSE_PITCH ? &pose->pitch
                                : &pose->yaw) = (float)cw_wrap_angle(angle);
    return !PyErr_Occurred();
}

int cw_pose_set_attribute(PyObject *object, PyObject *value, void *closure) {
    cw_client_entity *self = (cw_client_entity *)object;
    cw_pose pose;
    if (!read_pose(self, &pose)) {
        return -1;
    }
    if (!value || (self->id > 0 && !cw_client_entity_is_player(self))) {
        PyErr_SetString(PyExc_AttributeError,
                        value ? "only the player and client-only entities can be moved"
                              : "a position or direction cannot be deleted");
        return -1;
    }
    if (!read_part(self->module, *(const cw_pose_part *)closure, value, &pose) ||
        !cw_client_entity_replica(self)) {
        return -1;
    }
    if (!cw_client_move(self->owner->client, self->id, &pose)) {
        PyErr_SetString(self->module->interpreter->core->range_error,
                        cw_client_error(self->owner->client));
        return -1;
    }
    return 0;
}
