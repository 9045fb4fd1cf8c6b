/* Entity's position, direction, velocity, goals, teleports and vehicles. */
#include "server/script/borders.h"

#define MOST_ANGLE 1e6
#define MOST_ACCELERATION 1e7

bool cw_position_from_python(const cw_interpreter *interpreter, PyObject *object, cw_vec3 *out) {
    return cw_vec3_from_python_within(interpreter, object, "position", CW_MAX_COORDINATE, out);
}

bool cw_direction_from_python(const cw_interpreter *interpreter, PyObject *object, const char *what,
                              cw_direction *out) {
    cw_vec3 angles;
    if (!cw_vec3_from_python_within(interpreter, object, what, MOST_ANGLE, &angles)) {
        return false;
    }
    *out = (cw_direction){(float)angles.x, (float)angles.y, (float)angles.z};
    return true;
}

static cw_vec3 vector_of(cw_direction angles) {
    return (cw_vec3){angles.roll, angles.pitch, angles.yaw};
}

static cw_direction angles_of(cw_vec3 vector) {
    return (cw_direction){(float)vector.x, (float)vector.y, (float)vector.z};
}

static cw_vec3 position_of(const cw_entity *entity) {
    return entity->pose.position;
}

static cw_vec3 local_position_of(const cw_entity *entity) {
    return cw_entity_local_pose(entity)->position;
}

static cw_vec3 direction_of(const cw_entity *entity) {
    return vector_of(entity->pose.direction);
}

static cw_vec3 acceleration_of(const cw_entity *entity) {
    return entity->acceleration;
}

static cw_vec3 angular_velocity_of(const cw_entity *entity) {
    return vector_of(entity->angular_velocity);
}

static void set_direction(cw_cell *cell, cw_entity *entity, cw_vec3 angles) {
    cw_entity_set_direction(cell, entity, angles_of(angles));
}

static void set_angular_velocity(cw_cell *cell, cw_entity *entity, cw_vec3 rates) {
    cw_entity_set_angular_velocity(cell, entity, angles_of(rates));
}

typedef struct vector_attribute {
    const char *name;
    double limit;
    cw_vec3 (*get)(const cw_entity *entity);
    void (*set)(cw_cell *cell, cw_entity *entity, cw_vec3 value);
} vector_attribute;

static const vector_attribute vector_attributes[] = {
    {"position", CW_MAX_COORDINATE, position_of, cw_entity_set_position},
    {"localPosition", CW_MAX_COORDINATE, local_position_of, cw_entity_set_local_position},
    {"direction", MOST_ANGLE, direction_of, set_direction},
    {"velocity", CW_MAX_SPEED, cw_entity_velocity, cw_entity_set_velocity},
    {"acceleration", MOST_ACCELERATION, acceleration_of, cw_entity_set_acceleration},
    {"angularVelocity", MOST_ANGLE, angular_velocity_of, set_angular_velocity},
};
_Static_assert(CW_COUNT_OF(vector_attributes) == CW_VECTOR_ATTRIBUTE_COUNT, "one name for each");

static PyObject *get_vector(PyObject *object, void *closure) {
    const vector_attribute *attribute = closure;
    cw_self self;
    if (!cw_resolve(object, &self)) {
        return NULL;
    }
    cw_vec3 value = attribute->get(self.entity);
    PyObject **name = &self.runtime->vector_names[attribute - vector_attributes];
    if (!*name && !(*name = PyUnicode_InternFromString(attribute->name))) {
        return NULL;
    }
    return cw_vector3_bound(self.interpreter, value, object, *name);
}

static int set_vector(PyObject *object, PyObject *value, void *closure) {
    const vector_attribute *attribute = closure;
    cw_self self;
    cw_vec3 vector;
    if (!cw_resolve_to_set(object, value, &self) ||
        !cw_vec3_from_python_within(self.interpreter, value, attribute->name, attribute->limit,
                                    &vector) ||
        !cw_resolve(object, &self)) {
        return -1;
    }
    attribute->set(self.cell, self.entity, vector);
    return 0;
}

/* The closure is the angle's offset in a cw_direction. */
static PyObject *get_angle(PyObject *object, void *closure) {
    cw_self self;
    if (!cw_resolve(object, &self)) {
        return NULL;
    }
    return PyFloat_FromDouble(*(float *)((char *)&self.entity->pose.direction + (size_t)closure));
}

static int set_angle(PyObject *object, PyObject *value, void *closure) {
    cw_self self;
    double angle = 0;
    if (!cw_resolve_to_set(object, value, &self) ||
        !cw_number_from_python(self.interpreter, value, "an angle", -MOST_ANGLE, MOST_ANGLE,
                               &angle) ||
        !cw_resolve(object, &self)) {
        return -1;
    }
    cw_direction direction = self.entity->pose.direction;
    *(float *)((char *)&direction + (size_t)closure) = (float)angle;
    cw_entity_set_direction(self.cell, self.entity, direction);
    return 0;
}

/* The closure is NULL for `topSpeed`, and else the name `topSpeedY`. */
static PyObject *get_top_speed(PyObject *object, void *closure) {
    cw_self self;
    if (!cw_resolve(object, &self)) {
        return NULL;
    }
    return PyFloat_FromDouble(closure ? cw_entity_top_speed_y(self.entity)
                                      : cw_entity_top_speed(self.cell, self.entity));
}

static int set_top_speed(PyObject *object, PyObject *value, void *closure) {
    const char *name = closure ? closure : "topSpeed";
    cw_self self;
    double speed = 0;
    if (!cw_resolve_to_set(object, value, &self) ||
        !cw_number_from_python(self.interpreter, value, name, 0, CW_MAX_SPEED, &speed) ||
        !cw_resolve(object, &self)) {
        return -1;
    }
    (closure ? cw_entity_set_top_speed_y : cw_entity_set_top_speed)(self.entity, speed);
    return 0;
}

/* The arguments that moveToPoint and moveToEntity share. */
typedef struct gait {
    PyObject *speed, *stop, *user_data;
    int faces_it, climbs;
} gait;

/* The caller frees the goal's user data, unless it hands the goal on. */
static bool read_gait(const cw_self *self, const gait *given, cw_goal *goal) {
    goal->faces_it = given->faces_it;
    goal->climbs = given->climbs;
    return cw_number_from_python(self->interpreter, given->speed, "speed", 1e-6, CW_MAX_SPEED,
                                 &goal->speed) &&
           (!given->stop || cw_number_from_python(self->interpreter, given->stop, "stopDistance", 0,
                                                  CW_MAX_COORDINATE, &goal->stop_distance)) &&
           cw_user_data_from_python(self->runtime, given->user_data, &goal->user_data);
}

static PyObject *move_to_point(PyObject *object, PyObject *arguments, PyObject *keywords) {
    char *names[] = {"point", "speed", "stopDistance", "userData", "face", "vertical", NULL};
    PyObject *point = NULL;
    gait given = {.faces_it = 1, .climbs = 1};
    cw_self self;
    cw_goal goal = {0};
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "OO|OOpp:moveToPoint", names, &point,
                                     &given.speed, &given.stop, &given.user_data, &given.faces_it,
                                     &given.climbs) ||
        !cw_resolve(object, &self) ||
        !cw_vec3_from_python_within(self.interpreter, point, "point", CW_MAX_COORDINATE,
                                    &goal.point) ||
        !read_gait(&self, &given, &goal) || !cw_resolve_real(object, &self)) {
        cw_value_free(&goal.user_data);
        return NULL;
    }
    return PyLong_FromUnsignedLong(cw_entity_move_to(self.cell, self.entity, goal));
}

/* Another entity of the same space, or its id. */
static const cw_entity *read_quarry(const cw_self *self, PyObject *object) {
    cw_self other = {0};
    if (PyLong_Check(object)) {
        int overflow = 0;
        long long id = PyLong_AsLongLongAndOverflow(object, &overflow);
        other.entity = id > 0 && id <= INT32_MAX ? cw_cell_find(self->cell, (uint32_t)id) : NULL;
    } else if (!cw_resolve_beside(self->runtime, object, "entity", &other)) {
        return NULL;
    }
    if (!other.entity || other.entity == self->entity ||
        other.entity->replica->space != self->entity->replica->space) {
        PyErr_Format(PyExc_ValueError, "%R is not another entity of this space", object);
        return NULL;
    }
    return other.entity;
}

static PyObject *move_to_entity(PyObject *object, PyObject *arguments, PyObject *keywords) {
    char *names[] = {"entity", "speed",    "stopDistance", "userData",
                     "face",   "vertical", "offset",       NULL};
    PyObject *quarry_object = NULL;
    PyObject *offset_object = Py_None;
    gait given = {.faces_it = 1, .climbs = 1};
    cw_self self;
    cw_goal goal = {0};
    cw_vec3 offset = {0};
    const cw_entity *quarry = NULL;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "OO|OOppO:moveToEntity", names,
                                     &quarry_object, &given.speed, &given.stop, &given.user_data,
                                     &given.faces_it, &given.climbs, &offset_object) ||
        !cw_resolve(object, &self) ||
        (offset_object != Py_None &&
         !cw_vec3_from_python_within(self.interpreter, offset_object, "offset", CW_MAX_COORDINATE,
                                     &offset)) ||
        !read_gait(&self, &given, &goal) || !cw_resolve_real(object, &self) ||
        !(quarry = read_quarry(&self, quarry_object))) {
        cw_value_free(&goal.user_data);
        return NULL;
    }
    return PyLong_FromUnsignedLong(cw_entity_follow(self.cell, self.entity, goal, quarry, offset));
}

static bool read_destination(const cw_self *self, PyObject *nearby, uint32_t *space) {
    if (nearby == Py_None) {
        *space = self->entity->replica->space;
        return true;
    }
    if (PyLong_Check(nearby)) {
        return cw_space_from_python(self->runtime, nearby, space);
    }
    const cw_binding *binding = &self->runtime->binding;
    cw_mailbox mailbox;
    if (Py_IS_TYPE(nearby, binding->state->mailbox_type) &&
        cw_mailbox_from_python(binding, nearby, &mailbox) &&
        !(nearby = binding->access->find(binding->context, mailbox.id))) {
        PyErr_Format(PyExc_ValueError, "entity %u has no cell part to be near", mailbox.id);
        return false;
    }
    cw_self other;
    if (!cw_resolve_argument(self->runtime, nearby, "nearbyEntity", &other)) {
        return false;
    }
    *space = other.entity->replica->space;
    return cw_require_space(self->runtime, *space);
}

/* A new reference to the entity that it is or names, if that is out of reach. Otherwise NULL. */
static PyObject *distant_entity(cw_runtime *runtime, PyObject *nearby) {
    cw_mailbox mailbox;
    if (!runtime->troupe || !cw_mailbox_from_python(&runtime->binding, nearby, &mailbox) ||
        cw_runtime_find(runtime, mailbox.id) || cw_troupe_has_ended(runtime->troupe, mailbox.id) ||
        !runtime->classes[mailbox.type].object) {
        return NULL;
    }
    const cw_entity_type *type = &runtime->schema->types[mailbox.type];
    return (PyObject *)cw_troupe_need_object(runtime, mailbox.id, type);
}

static PyObject *teleport(PyObject *object, PyObject *arguments, PyObject *keywords) {
    char *names[] = {"nearbyEntity", "position", "direction", NULL};
    PyObject *nearby = NULL;
    PyObject *position_object = NULL;
    PyObject *direction_object = Py_None;
    cw_self self;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "OO|O:teleport", names, &nearby,
                                     &position_object, &direction_object)) {
        return NULL;
    }
    if (cw_is_elsewhere(object)) {
        return cw_forward(object, "teleport", arguments, keywords);
    }
    if (!cw_resolve(object, &self)) {
        return NULL;
    }
    PyObject *distant = distant_entity(self.runtime, nearby);
    if (distant) {
        return cw_call_borders(self.runtime, "teleport_near", "(NOOO)", distant, object,
                               position_object, direction_object);
    }
    cw_vec3 position;
    cw_direction direction = self.entity->pose.direction;
    uint32_t space = 0;
    if (!cw_position_from_python(self.interpreter, position_object, &position) ||
        (direction_object != Py_None &&
         !cw_direction_from_python(self.interpreter, direction_object, "direction", &direction)) ||
        !cw_resolve(object, &self) || !read_destination(&self, nearby, &space)) {
        return NULL;
    }
    cw_note_change(self.runtime->troupe);
    bool changes_space = space != self.entity->replica->space;
    cw_entity_teleport(self.cell, self.entity, space, position, direction);
    if (changes_space) {
        cw_gameplay_index(self.runtime, object);
    }
    Py_RETURN_NONE;
}

static PyObject *entities_in_range(PyObject *object, PyObject *arguments, PyObject *keywords) {
    char *names[] = {"radius", "type", "position", NULL};
    PyObject *radius_object = NULL;
    PyObject *type_name = Py_None;
    PyObject *position_object = Py_None;
    cw_self self;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "O|OO:entitiesInRange", names,
                                     &radius_object, &type_name, &position_object) ||
        !cw_resolve(object, &self)) {
        return NULL;
    }
    double radius = 0;
    cw_vec3 centre = self.entity->pose.position;
    const char *kind = NULL;
    if (!cw_number_from_python(self.interpreter, radius_object, "radius", 0, INFINITY, &radius) ||
        (type_name != Py_None && !(kind = cw_kind_from_python(self.runtime, type_name))) ||
        (position_object != Py_None &&
         !cw_position_from_python(self.interpreter, position_object, &centre)) ||
        !cw_resolve(object, &self)) {
        return NULL;
    }
    return cw_list_nearby(self.runtime, self.entity->replica->space, centre, radius, self.entity,
                          kind);
}

static PyObject *get_vehicle(PyObject *object, void *closure) {
    (void)closure;
    cw_self self;
    if (!cw_resolve(object, &self)) {
        return NULL;
    }
    const cw_entity *vehicle = cw_entity_vehicle(self.entity);
    return Py_NewRef(vehicle ? vehicle->script : Py_None);
}

static PyObject *board_vehicle(PyObject *object, PyObject *vehicle_object) {
    cw_self self;
    cw_self vehicle;
    cw_error error;
    if (cw_is_elsewhere(object)) {
        return cw_forward_with(object, "boardVehicle", vehicle_object);
    }
    if (!cw_resolve_real(object, &self) ||
        !cw_resolve_argument(self.runtime, vehicle_object, "the vehicle", &vehicle)) {
        return NULL;
    }
    /* The test may have only just made it, on another cell. Another space's is refused below. */
    if (vehicle.entity->replica->space == self.entity->replica->space &&
        !(vehicle.entity = cw_cell_find(self.cell, vehicle.entity->id))) {
        return cw_call_borders(self.runtime, "introduce", "(OOs)", vehicle_object, object,
                               "boardVehicle");
    }
    if (!cw_entity_board(self.cell, self.entity, vehicle.entity, &error)) {
        return PyErr_Format(PyExc_ValueError, "%s", error.message);
    }
    Py_RETURN_NONE;
}

static PyObject *alight_vehicle(PyObject *object, PyObject *unused) {
    (void)unused;
    if (cw_is_elsewhere(object)) {
        return cw_forward(object, "alightVehicle", NULL, NULL);
    }
    cw_self self;
    if (!cw_resolve_real(object, &self)) {
        return NULL;
    }
    cw_entity_alight(self.cell, self.entity);
    Py_RETURN_NONE;
}

#define VECTOR_ATTRIBUTE(name, index)                                                              \
    { name, get_vector, set_vector, NULL, (void *)&vector_attributes[index] }
#define ANGLE_ATTRIBUTE(angle)                                                                     \
    { #angle, get_angle, set_angle, NULL, (void *)offsetof(cw_direction, angle) }

static const PyGetSetDef attributes[] = {
    VECTOR_ATTRIBUTE("position", 0),
    VECTOR_ATTRIBUTE("localPosition", 1),
    VECTOR_ATTRIBUTE("direction", 2),
    VECTOR_ATTRIBUTE("velocity", 3),
    VECTOR_ATTRIBUTE("acceleration", 4),
    VECTOR_ATTRIBUTE("angularVelocity", 5),
    ANGLE_ATTRIBUTE(roll),
    ANGLE_ATTRIBUTE(pitch),
    ANGLE_ATTRIBUTE(yaw),
    {"topSpeed", get_top_speed, set_top_speed, NULL, NULL},
    {"topSpeedY", get_top_speed, set_top_speed, NULL, (void *)"topSpeedY"},
    {"vehicle", get_vehicle, NULL, NULL, NULL},
    {0},
};

static const PyMethodDef methods[] = {
    {"moveToPoint", CW_PY_FUNCTION(move_to_point), METH_VARARGS | METH_KEYWORDS, NULL},
    {"moveToEntity", CW_PY_FUNCTION(move_to_entity), METH_VARARGS | METH_KEYWORDS, NULL},
    {"teleport", CW_PY_FUNCTION(teleport), METH_VARARGS | METH_KEYWORDS, NULL},
    {"entitiesInRange", CW_PY_FUNCTION(entities_in_range), METH_VARARGS | METH_KEYWORDS, NULL},
    {"boardVehicle", board_vehicle, METH_O, NULL},
    {"alightVehicle", alight_vehicle, METH_NOARGS, NULL},
    {0},
};

const cw_members cw_motion_members = {attributes, methods};
