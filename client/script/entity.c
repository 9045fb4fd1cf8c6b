/* `Entity`: a script's face of an entity whose state the manager owns. */
#include "client/script/internal.h"

#include <float.h>

#include "common/script/core.h"
#include "common/script/vector.h"

/* The closure of a getter or setter says which part of the pose it is for. */
typedef enum part {
    POSITION,
    DIRECTION,
    ROLL,
    PITCH,
    YAW,
    VEHICLE,
} part;

static const part parts[] = {POSITION, DIRECTION, ROLL, PITCH, YAW, VEHICLE};
static const cw_role roles[] = {CW_ROLE_CELL, CW_ROLE_BASE};

cw_client_entity *cw_client_entity_new(cw_scripted_client *owner, const cw_replica *replica) {
    const cw_entity_type *type = replica->type;
    int32_t id = replica->id;
    const cw_client_class *class = &owner->scripts->classes[type->index];
    PyTypeObject *python_type = (PyTypeObject *)class->object;
    cw_client_entity *self = (cw_client_entity *)python_type->tp_alloc(python_type, 0);
    if (!self) {
        return NULL;
    }
    self->module = owner->scripts->module;
    self->class = class;
    self->id = id;
    self->slots = Py_NewRef(class->slots);
    self->seen = cw_alloc(cw_slot_count(type) + 1, sizeof *self->seen);
    self->slot_count = cw_slot_count(type);
    self->type_name = PyUnicode_InternFromString(type->name);
    if (!self->type_name) {
        Py_DECREF(self);
        return NULL;
    }
    self->owner = owner;
    return self;
}

static cw_replica *find_replica(const cw_client_entity *self) {
    return self->owner ? cw_manager_find(&self->owner->client->manager, self->id) : NULL;
}

cw_replica *cw_client_entity_replica(const cw_client_entity *entity) {
    if (!cw_is_on_script_thread(entity->module)) {
        return NULL;
    }
    cw_replica *replica = find_replica(entity);
    if (!replica) {
        PyErr_Format(entity->module->interpreter->core->destroyed_error,
                     "%U %d is no longer on this client", entity->type_name, entity->id);
    }
    return replica;
}

void cw_client_entity_release_resources(cw_client_entity *entity) {
    for (Py_ssize_t i = 0; entity->resources && i < PyList_GET_SIZE(entity->resources); i++) {
        cw_model_release((cw_model_object *)PyList_GET_ITEM(entity->resources, i));
    }
    Py_CLEAR(entity->resources);
    if (!entity->model || !Py_IS_TYPE(entity->model, entity->module->model_type)) {
        return;
    }
    if (cw_model_is_spent((cw_model_object *)entity->model)) {
        Py_CLEAR(entity->model);
    } else if (Py_REFCNT(entity->model) == 1) {
        cw_model_release((cw_model_object *)entity->model);
    }
}

/* ---- Declared properties ---- */

/* CW_NOT_ON_WIRE unless it names a property. */
static uint32_t slot_named(const cw_client_entity *self, PyObject *name) {
    PyObject *slot = PyDict_GetItem(self->slots, name);
    return slot ? (uint32_t)PyLong_AsUnsignedLong(slot) : CW_NOT_ON_WIRE;
}

static void remember(cw_client_entity *self, uint32_t slot, PyObject *object, uint32_t changes) {
    self->seen[slot].changes = changes;
    Py_XSETREF(self->seen[slot].object, Py_XNewRef(object));
}

static PyObject *get_property(cw_client_entity *self, uint32_t slot) {
    const cw_replica *replica = cw_client_entity_replica(self);
    if (!replica) {
        return NULL;
    }
    uint32_t changes = replica->slots[slot].changes;
    if (self->seen[slot].object && self->seen[slot].changes == changes) {
        return Py_NewRef(self->seen[slot].object);
    }
    /* Making objects can run scripts, which may change or destroy a client-only entity. */
    cw_value copy = self->id < 0 ? cw_value_copy(&replica->slots[slot].value) : (cw_value){0};
    PyObject *object = cw_value_to_python(&self->owner->scripts->converter,
                                          cw_slot_property(replica->type, slot)->type,
                                          self->id < 0 ? &copy : &replica->slots[slot].value);
    cw_value_free(&copy);
    remember(self, slot, object, changes);
    return object;
}

/* On the server's entity, only scripts see the value, and only until the server changes it. */
static bool set_property(cw_client_entity *self, uint32_t slot, PyObject *object) {
    cw_replica *replica = cw_client_entity_replica(self);
    if (!replica) {
        return false;
    }
    const cw_converter *converter = &self->owner->scripts->converter;
    const cw_property *property = cw_slot_property(replica->type, slot);
    /* A replicated model is a name, and a script puts what it has loaded in its place. */
    if (property->type->kind == CW_TYPE_STRING && !strcmp(property->name, "model") &&
        !PyUnicode_Check(object)) {
        remember(self, slot, object, replica->slots[slot].changes);
        return true;
    }
    cw_value value;
    if (!cw_value_from_python(converter, property->type, object, property->name, &value)) {
        return false;
    }
    PyObject *seen = cw_value_to_python(converter, property->type, &value);
    replica = seen ? cw_client_entity_replica(self) : NULL;
    if (replica && self->id < 0) {
        cw_replica_store(replica, slot, value);
    } else {
        cw_value_free(&value);
    }
    if (replica) {
        remember(self, slot, seen, replica->slots[slot].changes);
    }
    Py_XDECREF(seen);
    return replica != NULL;
}

static PyObject *get_attribute(PyObject *self, PyObject *name) {
    uint32_t slot = slot_named((cw_client_entity *)self, name);
    return slot == CW_NOT_ON_WIRE ? PyObject_GenericGetAttr(self, name)
                                  : get_property((cw_client_entity *)self, slot);
}

static int set_attribute(PyObject *self, PyObject *name, PyObject *value) {
    uint32_t slot = slot_named((cw_client_entity *)self, name);
    if (slot == CW_NOT_ON_WIRE) {
        return PyObject_GenericSetAttr(self, name, value);
    }
    if (!value) {
        PyErr_Format(PyExc_AttributeError, "the property %U cannot be deleted", name);
        return -1;
    }
    return set_property((cw_client_entity *)self, slot, value) ? 0 : -1;
}

/* ---- The pose ---- */

static bool is_player(const cw_client_entity *self) {
    return self->owner && self->id == cw_client_player(self->owner->client);
}

static bool read_pose(const cw_client_entity *self, cw_pose *pose) {
    bool is_latest = self->shows_latest_pose && self->id > 0 && !is_player(self);
    return cw_client_entity_replica(self) && (is_latest ? cw_client_latest_pose : cw_client_pose)(
                                                 self->owner->client, self->id, pose);
}

/* `entity.position.x = 1` moves an entity that can be moved. */
PyObject *cw_client_entity_vector(cw_client_entity *self, cw_vec3 value, const char *name) {
    if (self->id > 0 && !is_player(self)) {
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

static PyObject *get_pose(PyObject *object, void *closure) {
    cw_client_entity *self = (cw_client_entity *)object;
    cw_pose pose;
    if (!read_pose(self, &pose)) {
        return NULL;
    }
    part wanted = *(const part *)closure;
    switch (wanted) {
    case POSITION:
        return cw_client_entity_vector(self, vec3_of(pose.position), "position");
    case DIRECTION:
        return cw_client_entity_vector(self, (cw_vec3){pose.roll, pose.pitch, pose.yaw},
                                       "direction");
    case VEHICLE:
        return cw_entity_object(self->owner, pose.vehicle);
    default:
        return PyFloat_FromDouble(wanted == ROLL    ? pose.roll
                                  : wanted == PITCH ? pose.pitch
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

static bool read_part(const cw_client_module *module, part wanted, PyObject *value, cw_pose *pose) {
    if (wanted == POSITION || wanted == DIRECTION) {
        return (wanted == POSITION ? cw_pose_read_position : cw_pose_read_direction)(module, value,
                                                                                     pose);
    }
    double angle = PyFloat_AsDouble(value);
    *(wanted == ROLL    ? &pose->roll
      : wanted == PITCH ? &pose->pitch
                        : &pose->yaw) = (float)cw_wrap_angle(angle);
    return !PyErr_Occurred();
}

static int set_pose(PyObject *object, PyObject *value, void *closure) {
    cw_client_entity *self = (cw_client_entity *)object;
    cw_pose pose;
    if (!read_pose(self, &pose)) {
        return -1;
    }
    if (!value || (self->id > 0 && !is_player(self))) {
        PyErr_SetString(PyExc_AttributeError,
                        value ? "only the player and client-only entities can be moved"
                              : "a position or direction cannot be deleted");
        return -1;
    }
    if (!read_part(self->module, *(const part *)closure, value, &pose) ||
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

/* ---- The rest ---- */

#define GETTER(name, expression)                                                                   \
    static PyObject *name(PyObject *object, void *closure) {                                       \
        (void)closure;                                                                             \
        cw_client_entity *self = (cw_client_entity *)object;                                       \
        return expression;                                                                         \
    }

static bool is_in_world(const cw_client_entity *self) {
    const cw_replica *replica = find_replica(self);
    return replica && replica->list == CW_LIST_ACTIVE && !self->is_spaceless;
}

GETTER(get_id, PyLong_FromLong(self->id))
GETTER(get_class_name, Py_NewRef(self->type_name))
GETTER(get_model, Py_NewRef(self->model ? self->model : Py_None))
GETTER(get_in_world, PyBool_FromLong(is_in_world(self)))
GETTER(get_is_destroyed, PyBool_FromLong(!self->owner))
GETTER(get_is_client_only, PyBool_FromLong(self->id < 0))
GETTER(get_is_player, PyBool_FromLong(is_player(self)))
GETTER(get_is_interpolated, PyBool_FromLong(!self->shows_latest_pose))
GETTER(get_is_predicted,
       PyBool_FromLong(is_player(self) && cw_client_is_predicting(self->owner->client)))
GETTER(get_on_ground,
       PyBool_FromLong(is_player(self) && cw_client_is_on_ground(self->owner->client)))
GETTER(get_space, cw_client_entity_replica(self)
                      ? PyLong_FromUnsignedLong(self->owner->client->manager.player.space)
                      : NULL)

static int set_is_interpolated(PyObject *object, PyObject *value, void *closure) {
    (void)closure;
    int is_interpolated = value ? PyObject_IsTrue(value) : 1;
    ((cw_client_entity *)object)->shows_latest_pose = is_interpolated == 0;
    return is_interpolated < 0 ? -1 : 0;
}

static int set_model(PyObject *object, PyObject *value, void *closure) {
    (void)closure;
    cw_client_entity *self = (cw_client_entity *)object;
    if (value && Py_IS_TYPE(value, self->module->model_type)) {
        cw_model_hold((cw_model_object *)value, self->owner);
    }
    Py_XSETREF(self->model, Py_XNewRef(value));
    return 0;
}

static PyObject *get_remote(PyObject *object, void *closure) {
    cw_client_entity *self = (cw_client_entity *)object;
    cw_role role = *(const cw_role *)closure;
    const cw_replica *replica = cw_client_entity_replica(self);
    if (!replica) {
        return NULL;
    }
    bool is_there =
        self->id > 0 && replica->type->has_part[role] &&
        (role == CW_ROLE_CELL ? !is_player(self) || self->owner->client->manager.player.space
                              : is_player(self));
    return is_there ? cw_remote_new(self, role) : Py_NewRef(Py_None);
}

static PyObject *destroy(PyObject *object, PyObject *unused) {
    (void)unused;
    cw_client_entity *self = (cw_client_entity *)object;
    return cw_client_entity_replica(self) ? cw_destroy_client_only(self->owner, self->id) : NULL;
}

static PyObject *represent(PyObject *object) {
    const cw_client_entity *self = (cw_client_entity *)object;
    return PyUnicode_FromFormat("<%U %d%s>", self->type_name, self->id,
                                self->owner ? "" : ", destroyed");
}

static PyObject *refuse_new(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    (void)arguments, (void)keywords;
    return PyErr_Format(PyExc_TypeError,
                        "%s cannot be called: use createEntity for a client-only entity",
                        type->tp_name);
}

static int traverse(PyObject *object, visitproc visit, void *arg) {
    cw_client_entity *self = (cw_client_entity *)object;
    Py_VISIT(Py_TYPE(object));
    Py_VISIT(self->model);
    for (uint32_t i = 0; i < self->slot_count; i++) {
        Py_VISIT(self->seen[i].object);
    }
    return 0;
}

static int clear(PyObject *object) {
    cw_client_entity *self = (cw_client_entity *)object;
    Py_CLEAR(self->model);
    for (uint32_t i = 0; i < self->slot_count; i++) {
        Py_CLEAR(self->seen[i].object);
    }
    return 0;
}

static void deallocate(PyObject *object) {
    cw_client_entity *self = (cw_client_entity *)object;
    PyTypeObject *type = Py_TYPE(object);
    PyObject_GC_UnTrack(object);
    clear(object);
    Py_XDECREF(self->resources);
    Py_XDECREF(self->slots);
    Py_XDECREF(self->type_name);
    free(self->seen);
    type->tp_free(object);
    Py_DECREF(type);
}

#define VISUAL_ATTRIBUTE(name, part)                                                               \
    { name, cw_visual_get_attribute, cw_visual_set_attribute, NULL, (void *)&cw_visual_parts[part] }

static const PyGetSetDef attributes[] = {
    {"id", get_id, NULL, NULL, NULL},
    {"className", get_class_name, NULL, NULL, NULL},
    {"position", get_pose, set_pose, "Where to draw it now.", (void *)&parts[POSITION]},
    {"direction", get_pose, set_pose, "(roll, pitch, yaw)", (void *)&parts[DIRECTION]},
    {"roll", get_pose, set_pose, NULL, (void *)&parts[ROLL]},
    {"pitch", get_pose, set_pose, NULL, (void *)&parts[PITCH]},
    {"yaw", get_pose, set_pose, NULL, (void *)&parts[YAW]},
    VISUAL_ATTRIBUTE("velocity", 0),
    VISUAL_ATTRIBUTE("acceleration", 1),
    VISUAL_ATTRIBUTE("angularVelocity", 2),
    VISUAL_ATTRIBUTE("lifetime", 3),
    {"vehicle", get_pose, NULL, "The entity that it rides, or None.", (void *)&parts[VEHICLE]},
    {"model", get_model, set_model, NULL, NULL},
    {"spaceID", get_space, NULL, NULL, NULL},
    {"inWorld", get_in_world, NULL, NULL, NULL},
    {"isDestroyed", get_is_destroyed, NULL, NULL, NULL},
    {"isClientOnly", get_is_client_only, NULL, NULL, NULL},
    {"isPlayer", get_is_player, NULL, NULL, NULL},
    {"isInterpolated", get_is_interpolated, set_is_interpolated,
     "If not, its pose is that of the newest tick received.", NULL},
    {"isPredicted", get_is_predicted, NULL, NULL, NULL},
    {"onGround", get_on_ground, NULL, "False unless it is predicted.", NULL},
    {"cell", get_remote, NULL, "Its exposed cell methods.", (void *)&roles[0]},
    {"base", get_remote, NULL, "The player's exposed base methods.", (void *)&roles[1]},
    {0},
};

static const PyMethodDef methods[] = {
    {"drive", CW_PY_FUNCTION(cw_client_entity_drive), METH_VARARGS | METH_KEYWORDS,
     "Moves the player by inputs."},
    {"destroy", destroy, METH_NOARGS, "Destroys a client-only entity."},
    {0},
};

static const PyType_Slot slots[] = {
    {Py_tp_doc, "The base of every entity class on the client."},
    {Py_tp_new, (void *)refuse_new},
    {Py_tp_dealloc, (void *)deallocate},
    {Py_tp_traverse, (void *)traverse},
    {Py_tp_clear, (void *)clear},
    {Py_tp_repr, (void *)represent},
    {Py_tp_getattro, (void *)get_attribute},
    {Py_tp_setattro, (void *)set_attribute},
    {Py_tp_getset, (void *)attributes},
    {Py_tp_methods, (void *)methods},
    {0},
};

const PyType_Spec cw_client_entity_spec = {
    .name = "cellwright.Entity",
    .basicsize = sizeof(cw_client_entity),
    .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_HAVE_GC,
    .slots = (PyType_Slot *)slots,
};
