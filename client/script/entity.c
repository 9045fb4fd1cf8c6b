/* `Entity`: a script's face of an entity whose state the manager owns. */
#include "client/script/internal.h"

#include "common/script/core.h"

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

bool cw_client_entity_is_player(const cw_client_entity *entity) {
    return entity->owner && entity->id == cw_client_player(entity->owner->client);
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

/* ---- Its type ---- */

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
GETTER(get_is_player, PyBool_FromLong(cw_client_entity_is_player(self)))
GETTER(get_is_interpolated, PyBool_FromLong(!self->shows_latest_pose))
GETTER(get_is_predicted, PyBool_FromLong(cw_client_entity_is_player(self) &&
                                         cw_client_is_predicting(self->owner->client)))
GETTER(get_on_ground, PyBool_FromLong(cw_client_entity_is_player(self) &&
                                      cw_client_is_on_ground(self->owner->client)))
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
    bool is_there = self->id > 0 && replica->type->has_part[role] &&
                    (role == CW_ROLE_CELL ? !cw_client_entity_is_player(self) ||
                                                self->owner->client->manager.player.space
                                          : cw_client_entity_is_player(self));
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

#define POSE_ATTRIBUTE(name, part, doc)                                                            \
    { name, cw_pose_get_attribute, cw_pose_set_attribute, doc, (void *)&cw_pose_parts[part] }
#define VISUAL_ATTRIBUTE(name, part)                                                               \
    { name, cw_visual_get_attribute, cw_visual_set_attribute, NULL, (void *)&cw_visual_parts[part] }

static const PyGetSetDef attributes[] = {
    {"id", get_id, NULL, NULL, NULL},
    {"className", get_class_name, NULL, NULL, NULL},
    POSE_ATTRIBUTE("position", CW_POSE_POSITION, "Where to draw it now."),
    POSE_ATTRIBUTE("direction", CW_POSE_DIRECTION, "(roll, pitch, yaw)"),
    POSE_ATTRIBUTE("roll", CW_POSE_ROLL, NULL),
    POSE_ATTRIBUTE("pitch", CW_POSE_PITCH, NULL),
    POSE_ATTRIBUTE("yaw", CW_POSE_YAW, NULL),
    VISUAL_ATTRIBUTE("velocity", 0),
    VISUAL_ATTRIBUTE("acceleration", 1),
    VISUAL_ATTRIBUTE("angularVelocity", 2),
    VISUAL_ATTRIBUTE("lifetime", 3),
    {"vehicle", cw_pose_get_attribute, NULL, "The entity that it rides, or None.",
     (void *)&cw_pose_parts[CW_POSE_VEHICLE]},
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
    {Py_tp_getattro, (void *)cw_client_entity_get_attribute},
    {Py_tp_setattro, (void *)cw_client_entity_set_attribute},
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
