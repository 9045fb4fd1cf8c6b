/* `entity.physics`: a view of an entity's body. Reading it never makes one. */
#include "server/script/physics.h"

#include "server/script/borders.h"

#define MOST_FACTOR 1000.0

typedef struct physics_view {
    PyObject_HEAD
    PyObject *entity;
} physics_view;

typedef enum field {
    SOLID,
    MOVE_TYPE,
    MINS,
    MAXS,
    BRUSH_MODEL,
    CONTENTS,
    CLIP_MASK,
    GRAVITY,
    BOUNCE,
    OWNER,
    LINKED,
    AVOIDS_LEDGES,
    WISH_VELOCITY,
    LAUNCH_VELOCITY,
    TEAM,
    ABS_MINS,
    ABS_MAXS,
    ON_GROUND,
    GROUND_ENTITY,
    WATER_LEVEL,
    WATER_CONTENTS,
    IS_MOVING,
    IS_DRIVEN,
    WORLD,
} field;

static const char *const solid_names[] = {"none", "trigger", "box", "brush", NULL};
static const char *const move_type_names[] = {"noclip", "none", "fly",  "missile", "toss",
                                              "bounce", "walk", "push", NULL};

static PyObject *entity_of(PyObject *view) {
    return ((physics_view *)view)->entity;
}

static PyObject *bound_vector(const cw_self *self, PyObject *view, const char *name,
                              cw_vec3 value) {
    PyObject *key = PyUnicode_InternFromString(name);
    PyObject *vector = key ? cw_vector3_bound(self->interpreter, value, view, key) : NULL;
    Py_XDECREF(key);
    return vector;
}

static PyObject *get_surveyed(cw_body *body, field which) {
    if (which == ON_GROUND) {
        return PyBool_FromLong(body->is_on_ground);
    }
    if (which == GROUND_ENTITY) {
        return cw_entity_or_none(body->ground ? body->ground->entity : NULL);
    }
    cw_walker walker = cw_body_survey(body);
    return PyLong_FromUnsignedLong(which == WATER_LEVEL ? walker.water_level
                                                        : walker.water_contents);
}

static PyObject *read_field(const cw_self *self, PyObject *view, cw_body *body, field which) {
    const cw_body_traits *traits = &body->traits;
    switch (which) {
    case SOLID:
        return PyUnicode_FromString(solid_names[traits->solid]);
    case MOVE_TYPE:
        return PyUnicode_FromString(move_type_names[traits->move_type]);
    case MINS:
        return bound_vector(self, view, "mins", traits->box.mins);
    case MAXS:
        return bound_vector(self, view, "maxs", traits->box.maxs);
    case BRUSH_MODEL:
        return traits->model < 0 ? Py_NewRef(Py_None) : PyLong_FromLong(traits->model);
    case CONTENTS:
        return PyLong_FromUnsignedLong(cw_body_contents(body));
    case CLIP_MASK:
        return PyLong_FromUnsignedLong(cw_body_clip_mask(body));
    case GRAVITY:
        return PyFloat_FromDouble(traits->gravity);
    case BOUNCE:
        return PyFloat_FromDouble(traits->bounce);
    case OWNER:
        return cw_entity_or_none(traits->owner_id ? cw_cell_find(self->cell, traits->owner_id)
                                                  : NULL);
    case LINKED:
        return PyBool_FromLong(traits->is_linked);
    case AVOIDS_LEDGES:
        return PyBool_FromLong(traits->avoids_ledges);
    case WISH_VELOCITY:
        return bound_vector(self, view, "wishVelocity", body->input.wish_velocity);
    case LAUNCH_VELOCITY:
        return bound_vector(self, view, "launchVelocity", traits->launch);
    case IS_DRIVEN:
        return PyBool_FromLong(body->pilot == CW_PILOT_INPUTS);
    case TEAM:
        return cw_entity_or_none(body->leader != body || body->members.count ? body->leader->entity
                                                                             : NULL);
    case ABS_MINS:
        return cw_vector3_new(self->interpreter, body->bounds.mins);
    case ABS_MAXS:
        return cw_vector3_new(self->interpreter, body->bounds.maxs);
    case IS_MOVING:
        return PyBool_FromLong(traits->move_type == CW_MOVE_PUSH
                                   ? body->has_target || !cw_vec3_is_zero(body->drive)
                                   : !cw_vec3_is_zero(body->pose->velocity));
    case WORLD:
        return cw_entity_or_none(cw_entity_world(self->cell, self->entity));
    default:
        return get_surveyed(body, which);
    }
}

static PyObject *get_field(PyObject *view, void *closure) {
    cw_self self;
    if (!cw_resolve(entity_of(view), &self)) {
        return NULL;
    }
    field which = (field)(size_t)closure;
    if (self.entity->has_body) {
        return read_field(&self, view, cw_entity_body(self.entity), which);
    }
    bool needs_scene = which == WATER_LEVEL || which == WATER_CONTENTS;
    cw_body plain;
    cw_body_init(&plain, needs_scene ? cw_cell_scene(self.cell, self.entity->replica->space) : NULL,
                 &self.entity->pose);
    return read_field(&self, view, &plain, which);
}

/* A value of any field, read before the entity is touched, since reading can run a script. */
typedef struct setting {
    cw_vec3 vector;
    double number;
    int32_t integer;
    uint32_t id;
} setting;

static bool read_choice(PyObject *value, const char *const *names, const char *what,
                        const char *choices, int32_t *out) {
    for (*out = 0; PyUnicode_Check(value) && names[*out]; ++*out) {
        if (!PyUnicode_CompareWithASCIIString(value, names[*out])) {
            return true;
        }
    }
    PyErr_Format(PyUnicode_Check(value) ? PyExc_ValueError : PyExc_TypeError,
                 "%s must be %s, not %R", what, choices, value);
    return false;
}

static bool read_model(PyObject *value, int32_t *out) {
    *out = CW_LEVEL_NO_MODEL;
    return value == Py_None || cw_whole_from_python(value, "brushModel", INT32_MAX, out);
}

static bool read_other(const cw_self *self, PyObject *value, const char *what, uint32_t *id) {
    if (value == Py_None) {
        return true;
    }
    if (!PyObject_TypeCheck(value, self->runtime->module->entity_type)) {
        PyErr_Format(PyExc_TypeError, "%s must be an entity or None, not %s", what,
                     Py_TYPE(value)->tp_name);
        return false;
    }
    *id = ((cw_entity_object *)value)->id;
    return true;
}

static bool read_setting(const cw_self *self, field which, PyObject *value, setting *out) {
    const cw_interpreter *interpreter = self->interpreter;
    switch (which) {
    case SOLID:
        return read_choice(value, solid_names, "solid", "'none', 'trigger', 'box' or 'brush'",
                           &out->integer);
    case MOVE_TYPE:
        return read_choice(value, move_type_names, "moveType",
                           "'noclip', 'none', 'fly', 'missile', 'toss', 'bounce', 'walk' or 'push'",
                           &out->integer);
    case MINS:
    case MAXS:
        return cw_vec3_from_python_within(interpreter, value, which == MINS ? "mins" : "maxs",
                                          CW_MAX_BODY_REACH, &out->vector);
    case WISH_VELOCITY:
        return cw_vec3_from_python_within(interpreter, value, "wishVelocity", CW_MAX_SPEED,
                                          &out->vector);
    case LAUNCH_VELOCITY:
        return cw_vec3_from_python_within(interpreter, value, "launchVelocity", CW_MAX_SPEED,
                                          &out->vector);
    case BRUSH_MODEL:
        return read_model(value, &out->integer);
    case CONTENTS:
    case CLIP_MASK:
        return cw_whole_from_python(value, which == CONTENTS ? "contents" : "clipMask", CW_MASK_ALL,
                                    &out->integer);
    case GRAVITY:
        return cw_number_from_python(interpreter, value, "gravity", -MOST_FACTOR, MOST_FACTOR,
                                     &out->number);
    case BOUNCE:
        return cw_number_from_python(interpreter, value, "bounce", 1, 2, &out->number);
    case OWNER:
    case TEAM:
        return read_other(self, value, which == OWNER ? "owner" : "team", &out->id);
    default:
        return (out->integer = PyObject_IsTrue(value)) >= 0;
    }
}

static bool set_model(const cw_self *self, cw_body_traits *traits, int32_t model) {
    const cw_level *level = cw_cell_space_level(self->cell, self->entity->replica->space);
    if (model != CW_LEVEL_NO_MODEL) {
        if (!level || (uint32_t)model >= level->model_count) {
            PyErr_Format(PyExc_ValueError, "there is no brush model %d: this space %s", model,
                         level ? "has a level with fewer" : "has no level");
            return false;
        }
        traits->box = level->models[model].bounds;
    }
    traits->model = model;
    return true;
}

static bool set_team(const cw_self *self, uint32_t id) {
    cw_entity *leader = id ? cw_cell_find(self->cell, id) : NULL;
    if (id && (!leader || leader->replica->space != self->entity->replica->space)) {
        PyErr_SetString(PyExc_ValueError, "a team's leader must be alive, and in the same space");
        return false;
    }
    cw_body_set_team(cw_entity_need_body(self->cell, self->entity),
                     leader ? cw_entity_need_body(self->cell, leader) : NULL);
    return true;
}

/* The two corners are set one at a time, so each pushes the other along if it must. */
static bool set_trait(const cw_self *self, field which, const setting *value) {
    cw_body_traits traits = cw_entity_need_body(self->cell, self->entity)->traits;
    if (which == MINS) {
        traits.box = (cw_bounds){value->vector, cw_vec3_most(traits.box.maxs, value->vector)};
    } else if (which == MAXS) {
        traits.box = (cw_bounds){cw_vec3_least(traits.box.mins, value->vector), value->vector};
    } else if (which == BRUSH_MODEL && !set_model(self, &traits, value->integer)) {
        return false;
    }
    traits.solid = which == SOLID ? (cw_solid)value->integer : traits.solid;
    traits.move_type = which == MOVE_TYPE ? (cw_move_type)value->integer : traits.move_type;
    traits.contents = which == CONTENTS ? value->integer : traits.contents;
    traits.clip_mask = which == CLIP_MASK ? value->integer : traits.clip_mask;
    traits.gravity = which == GRAVITY ? value->number : traits.gravity;
    traits.bounce = which == BOUNCE ? value->number : traits.bounce;
    traits.launch = which == LAUNCH_VELOCITY ? value->vector : traits.launch;
    traits.owner_id = which == OWNER ? value->id : traits.owner_id;
    traits.is_linked = which == LINKED ? value->integer : traits.is_linked;
    traits.avoids_ledges = which == AVOIDS_LEDGES ? value->integer : traits.avoids_ledges;
    cw_entity_set_traits(self->cell, self->entity, &traits);
    return true;
}

static int set_field(PyObject *view, PyObject *value, void *closure) {
    field which = (field)(size_t)closure;
    cw_self self;
    setting read = {0};
    if (!cw_resolve_to_set(entity_of(view), value, &self) ||
        !read_setting(&self, which, value, &read) || !cw_resolve(entity_of(view), &self)) {
        return -1;
    }
    if (which == WISH_VELOCITY) {
        cw_entity_set_wish(self.cell, self.entity, read.vector);
        return 0;
    }
    return (which == TEAM ? set_team(&self, read.id) : set_trait(&self, which, &read)) ? 0 : -1;
}

static PyObject *get_angular_velocity(PyObject *view, void *closure) {
    (void)closure;
    return PyObject_GetAttrString(entity_of(view), "angularVelocity");
}

static int set_angular_velocity(PyObject *view, PyObject *value, void *closure) {
    (void)closure;
    return PyObject_SetAttrString(entity_of(view), "angularVelocity", value);
}

static bool resolve_as(PyObject *view, cw_move_type type, const char *what, cw_self *self) {
    if (!cw_resolve_real(entity_of(view), self)) {
        return false;
    }
    const cw_body *body = cw_entity_body(self->entity);
    cw_move_type actual = body ? body->traits.move_type : CW_MOVE_NOCLIP;
    if (actual != type) {
        PyErr_Format(PyExc_RuntimeError, "%s needs moveType '%s', and this entity's is '%s'", what,
                     move_type_names[type], move_type_names[actual]);
    }
    return actual == type;
}

static PyObject *jump(PyObject *view, PyObject *arguments, PyObject *keywords) {
    char *names[] = {"speed", NULL};
    if (cw_is_elsewhere(entity_of(view))) {
        return cw_forward(entity_of(view), "physics.jump", arguments, keywords);
    }
    PyObject *speed_object = NULL;
    cw_self self;
    double speed = 0;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "O:jump", names, &speed_object) ||
        !cw_resolve(entity_of(view), &self) ||
        !cw_number_from_python(self.interpreter, speed_object, "speed", 0, CW_MAX_SPEED, &speed) ||
        !resolve_as(view, CW_MOVE_WALK, "jump", &self)) {
        return NULL;
    }
    cw_entity_jump(self.cell, self.entity, speed);
    Py_RETURN_NONE;
}

static PyObject *move_to(PyObject *view, PyObject *arguments, PyObject *keywords) {
    char *names[] = {"point", "speed", NULL};
    if (cw_is_elsewhere(entity_of(view))) {
        return cw_forward(entity_of(view), "physics.moveTo", arguments, keywords);
    }
    PyObject *objects[2];
    cw_self self;
    cw_vec3 point;
    double speed = 0;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "OO:moveTo", names, &objects[0],
                                     &objects[1]) ||
        !cw_resolve(entity_of(view), &self) ||
        !cw_vec3_from_python_within(self.interpreter, objects[0], "point", CW_MAX_COORDINATE,
                                    &point) ||
        !cw_number_from_python(self.interpreter, objects[1], "speed", 1e-6, CW_MAX_SPEED, &speed) ||
        !resolve_as(view, CW_MOVE_PUSH, "moveTo", &self)) {
        return NULL;
    }
    cw_entity_push_to(self.cell, self.entity, point, speed);
    Py_RETURN_NONE;
}

static PyObject *stop(PyObject *view, PyObject *unused) {
    (void)unused;
    if (cw_is_elsewhere(entity_of(view))) {
        return cw_forward(entity_of(view), "physics.stop", NULL, NULL);
    }
    cw_self self;
    if (!cw_resolve_real(entity_of(view), &self)) {
        return NULL;
    }
    if (self.entity->has_body) {
        cw_entity_set_wish(self.cell, self.entity, (cw_vec3){0});
    }
    cw_entity_set_velocity(self.cell, self.entity, (cw_vec3){0});
    Py_RETURN_NONE;
}

static int traverse(PyObject *view, visitproc visit, void *arg) {
    Py_VISIT(Py_TYPE(view));
    Py_VISIT(entity_of(view));
    return 0;
}

static void deallocate(PyObject *view) {
    PyObject_GC_UnTrack(view);
    Py_DECREF(entity_of(view));
    cw_free_object(view);
}

#define WRITABLE(name, which)                                                                      \
    { name, get_field, set_field, NULL, (void *)(size_t)(which) }
#define READ_ONLY(name, which)                                                                     \
    { name, get_field, NULL, NULL, (void *)(size_t)(which) }

static const PyGetSetDef view_attributes[] = {
    WRITABLE("solid", SOLID),
    WRITABLE("moveType", MOVE_TYPE),
    WRITABLE("mins", MINS),
    WRITABLE("maxs", MAXS),
    WRITABLE("brushModel", BRUSH_MODEL),
    WRITABLE("contents", CONTENTS),
    WRITABLE("clipMask", CLIP_MASK),
    WRITABLE("gravity", GRAVITY),
    WRITABLE("bounce", BOUNCE),
    WRITABLE("owner", OWNER),
    WRITABLE("linked", LINKED),
    WRITABLE("avoidsLedges", AVOIDS_LEDGES),
    WRITABLE("wishVelocity", WISH_VELOCITY),
    WRITABLE("launchVelocity", LAUNCH_VELOCITY),
    WRITABLE("team", TEAM),
    READ_ONLY("absMins", ABS_MINS),
    READ_ONLY("absMaxs", ABS_MAXS),
    READ_ONLY("onGround", ON_GROUND),
    READ_ONLY("groundEntity", GROUND_ENTITY),
    READ_ONLY("waterLevel", WATER_LEVEL),
    READ_ONLY("waterContents", WATER_CONTENTS),
    READ_ONLY("isMoving", IS_MOVING),
    READ_ONLY("isDriven", IS_DRIVEN),
    READ_ONLY("world", WORLD),
    {"angularVelocity", get_angular_velocity, set_angular_velocity, NULL, NULL},
    {0},
};

static const PyMethodDef view_methods[] = {
    {"jump", CW_PY_FUNCTION(jump), METH_VARARGS | METH_KEYWORDS, NULL},
    {"moveTo", CW_PY_FUNCTION(move_to), METH_VARARGS | METH_KEYWORDS, NULL},
    {"stop", stop, METH_NOARGS, NULL},
    {0},
};

PyTypeObject *cw_make_physics_type(PyObject *module) {
    PyType_Slot slots[] = {
        {Py_tp_doc, "How an entity collides and moves."},
        {Py_tp_getset, (void *)view_attributes},
        {Py_tp_methods, (void *)view_methods},
        {Py_tp_traverse, traverse},
        {Py_tp_dealloc, deallocate},
        {0, NULL},
    };
    PyType_Spec spec = {"cellwright.Physics", sizeof(physics_view), 0,
                        CW_HELPER_TYPE_FLAGS | Py_TPFLAGS_HAVE_GC, slots};
    return (PyTypeObject *)PyType_FromModuleAndSpec(module, &spec, NULL);
}

PyObject *cw_get_physics(PyObject *object, void *closure) {
    (void)closure;
    cw_self self;
    if (!cw_resolve(object, &self)) {
        return NULL;
    }
    physics_view *view = PyObject_GC_New(physics_view, self.runtime->module->physics_type);
    if (view) {
        view->entity = Py_NewRef(object);
        PyObject_GC_Track(view);
    }
    return (PyObject *)view;
}
