/* Scripts' questions about a space: traces, contents, gravity, and who is where. */
#include "server/script/physics.h"

#include "server/cell/rewind.h"
#include "server/script/borders.h"

#define MOST_GRAVITY 1e4

bool cw_whole_from_python(PyObject *object, const char *what, int32_t most, int32_t *out) {
    if (!PyLong_Check(object)) {
        PyErr_Format(PyExc_TypeError, "%s must be an int, not %s", what, Py_TYPE(object)->tp_name);
        return false;
    }
    int overflow = 0;
    long long value = PyLong_AsLongLongAndOverflow(object, &overflow);
    if (value < 0 || value > most) {
        PyErr_Format(PyExc_ValueError, "%s must be from 0 to %d, not %R", what, most, object);
        return false;
    }
    *out = (int32_t)value;
    return true;
}

/* Takes the items, of which any may be NULL with an exception set. */
static PyObject *record_of(PyTypeObject *type, PyObject **items, size_t count) {
    PyObject *record = PyErr_Occurred() ? NULL : PyStructSequence_New(type);
    for (size_t i = 0; i < count; i++) {
        if (record) {
            PyStructSequence_SET_ITEM(record, (Py_ssize_t)i, items[i]);
        } else {
            Py_XDECREF(items[i]);
        }
    }
    return record;
}

PyObject *cw_contact_to_python(const cw_runtime *runtime, const cw_contact *contact) {
    if (!contact) {
        Py_RETURN_NONE;
    }
    PyObject *items[] = {cw_vector3_new(runtime->interpreter, contact->point),
                         cw_vector3_new(runtime->interpreter, contact->normal),
                         PyBool_FromLong(contact->is_sky)};
    return record_of(runtime->module->contact_type, items, CW_COUNT_OF(items));
}

static PyObject *trace_to_python(const cw_runtime *runtime, const cw_trace *trace) {
    PyObject *entity = cw_entity_or_none(cw_cell_entity_hit(runtime->cell, trace->entity));
    PyObject *items[] = {PyBool_FromLong(trace->has_hit),
                         PyFloat_FromDouble(trace->fraction),
                         cw_vector3_new(runtime->interpreter, trace->position),
                         cw_vector3_new(runtime->interpreter, trace->normal),
                         entity,
                         PyBool_FromLong(trace->start_contents != 0),
                         PyBool_FromLong(trace->is_sky),
                         PyLong_FromUnsignedLong(trace->contents)};
    return record_of(runtime->module->trace_type, items, CW_COUNT_OF(items));
}

/* Leaves `space` as it is for None. */
static bool read_space(const cw_runtime *runtime, PyObject *object, uint32_t *space) {
    return object == Py_None || cw_space_from_python(runtime, object, space);
}

/* Leaves `out` as it is for NULL. */
static bool read_vector(const cw_runtime *runtime, PyObject *object, const char *what, double limit,
                        cw_vec3 *out) {
    return !object || cw_vec3_from_python_within(runtime->interpreter, object, what, limit, out);
}

static bool read_box(const cw_runtime *runtime, PyObject *mins, PyObject *maxs, double limit,
                     cw_bounds *box) {
    if (!read_vector(runtime, mins, "mins", limit, &box->mins) ||
        !read_vector(runtime, maxs, "maxs", limit, &box->maxs)) {
        return false;
    }
    if (!cw_vec3_is_same(cw_vec3_least(box->mins, box->maxs), box->mins)) {
        PyErr_SetString(PyExc_ValueError, "mins must not be above maxs on any axis");
        return false;
    }
    return true;
}

static bool read_ignored(const cw_runtime *runtime, PyObject *object, cw_ignored *ignored,
                         uint32_t *space) {
    cw_self self;
    if (object == Py_None) {
        return true;
    }
    if (!cw_resolve_argument(runtime, object, "ignore", &self)) {
        return false;
    }
    const cw_body *body = cw_entity_body(self.entity);
    *ignored = body ? cw_body_ignores(body) : (cw_ignored){.id = self.entity->id};
    *space = self.entity->replica->space;
    return true;
}

static cw_trace trace_on(const cw_runtime *runtime, uint32_t space, const cw_sweep *sweep,
                         cw_ignored ignored) {
    return cw_scene_trace_past(cw_cell_scene(runtime->cell, space), sweep, ignored,
                               *cw_cell_rewind(runtime->cell));
}

/* The test may have spawned or moved what other cells have not heard of, so it asks them too. */
static PyObject *trace_for_test(const cw_runtime *runtime, uint32_t space, const cw_sweep *sweep,
                                cw_ignored ignored) {
    const cw_troupe *troupe = runtime->troupe;
    const cw_runtime *best = cw_runtime_at(runtime, space, sweep->start);
    cw_trace nearest = trace_on(best, space, sweep, ignored);
    for (uint32_t i = 0; space == CW_DEFAULT_SPACE && i < troupe->members.count; i++) {
        const cw_runtime *other = troupe->members.items[i];
        cw_trace found = trace_on(other, space, sweep, ignored);
        const cw_entity *hit = cw_cell_entity_hit(other->cell, found.entity);
        if (found.has_hit && hit && !hit->is_ghost && !cw_cell_find(best->cell, hit->id) &&
            (!nearest.has_hit || found.fraction < nearest.fraction)) {
            nearest = found;
            best = other;
        }
    }
    return trace_to_python(best, &nearest);
}

static PyObject *trace(PyObject *module, PyObject *arguments, PyObject *keywords) {
    char *names[] = {"start", "end", "mins", "maxs", "ignore", "mask", "space", NULL};
    const cw_runtime *runtime = cw_running(PyModule_GetState(module));
    PyObject *given[] = {NULL, NULL, NULL, NULL, Py_None, NULL, Py_None};
    cw_sweep sweep = {0};
    cw_ignored ignored = {0};
    int32_t mask = CW_MASK_SOLID;
    uint32_t space = CW_DEFAULT_SPACE;
    if (!runtime ||
        !PyArg_ParseTupleAndKeywords(arguments, keywords, "OO|OOOOO:trace", names, &given[0],
                                     &given[1], &given[2], &given[3], &given[4], &given[5],
                                     &given[6]) ||
        !read_vector(runtime, given[0], "start", CW_MAX_COORDINATE, &sweep.start) ||
        !read_vector(runtime, given[1], "end", CW_MAX_COORDINATE, &sweep.end) ||
        !read_box(runtime, given[2], given[3], CW_MAX_BODY_REACH, &sweep.box) ||
        (given[5] && !cw_whole_from_python(given[5], "mask", CW_MASK_ALL, &mask)) ||
        !read_ignored(runtime, given[4], &ignored, &space) ||
        !read_space(runtime, given[6], &space)) {
        return NULL;
    }
    sweep.mask = (uint32_t)mask;
    if (cw_is_test_acting(runtime->troupe)) {
        return trace_for_test(runtime, space, &sweep, ignored);
    }
    cw_trace result = trace_on(runtime, space, &sweep, ignored);
    return trace_to_python(runtime, &result);
}

static PyObject *point_contents(PyObject *module, PyObject *arguments, PyObject *keywords) {
    char *names[] = {"point", "space", NULL};
    const cw_runtime *runtime = cw_running(PyModule_GetState(module));
    PyObject *given[] = {NULL, Py_None};
    cw_vec3 point = {0};
    uint32_t space = CW_DEFAULT_SPACE;
    if (!runtime ||
        !PyArg_ParseTupleAndKeywords(arguments, keywords, "O|O:pointContents", names, &given[0],
                                     &given[1]) ||
        !read_vector(runtime, given[0], "point", CW_MAX_COORDINATE, &point) ||
        !read_space(runtime, given[1], &space)) {
        return NULL;
    }
    runtime = cw_runtime_at(runtime, space, point);
    return PyLong_FromUnsignedLong(
        cw_scene_contents(cw_cell_scene(runtime->cell, space), point, CW_MASK_ALL));
}

typedef struct box_query {
    uint32_t space;
    cw_bounds box;
} box_query;

static void query_box(cw_cell *cell, const void *question, cw_u32_array *slots) {
    const box_query *asked = question;
    cw_cell_query_box(cell, asked->space, asked->box, slots);
}

static PyObject *entities_in_box(PyObject *module, PyObject *arguments, PyObject *keywords) {
    char *names[] = {"mins", "maxs", "space", NULL};
    const cw_runtime *runtime = cw_running(PyModule_GetState(module));
    PyObject *given[] = {NULL, NULL, Py_None};
    cw_bounds box = {0};
    uint32_t space = CW_DEFAULT_SPACE;
    if (!runtime ||
        !PyArg_ParseTupleAndKeywords(arguments, keywords, "OO|O:entitiesInBox", names, &given[0],
                                     &given[1], &given[2]) ||
        !read_box(runtime, given[0], given[1], CW_MAX_COORDINATE, &box) ||
        !read_space(runtime, given[2], &space)) {
        return NULL;
    }
    return cw_list_found(runtime, query_box, &(box_query){space, box}, NULL, NULL);
}

static PyObject *gravity(PyObject *module, PyObject *arguments, PyObject *keywords) {
    char *names[] = {"space", NULL};
    const cw_runtime *runtime = cw_running(PyModule_GetState(module));
    PyObject *given = Py_None;
    uint32_t space = CW_DEFAULT_SPACE;
    if (!runtime ||
        !PyArg_ParseTupleAndKeywords(arguments, keywords, "|O:gravity", names, &given) ||
        !read_space(runtime, given, &space)) {
        return NULL;
    }
    return PyFloat_FromDouble(cw_cell_scene(runtime->cell, space)->gravity);
}

static PyObject *set_gravity(PyObject *module, PyObject *arguments) {
    const cw_runtime *runtime = cw_running(PyModule_GetState(module));
    PyObject *given[2];
    double value = 0;
    uint32_t space = CW_DEFAULT_SPACE;
    if (!runtime || !PyArg_UnpackTuple(arguments, "setGravity", 2, 2, &given[0], &given[1]) ||
        !cw_number_from_python(runtime->interpreter, given[1], "gravity", -MOST_GRAVITY,
                               MOST_GRAVITY, &value) ||
        !read_space(runtime, given[0], &space)) {
        return NULL;
    }
    cw_cell_set_gravity(runtime->cell, space, value);
    Py_RETURN_NONE;
}

static PyObject *set_world_entity(PyObject *module, PyObject *arguments) {
    const cw_runtime *runtime = cw_running(PyModule_GetState(module));
    PyObject *given[2];
    cw_self world = {0};
    uint32_t space = CW_DEFAULT_SPACE;
    if (!runtime || !PyArg_UnpackTuple(arguments, "setWorldEntity", 2, 2, &given[0], &given[1]) ||
        !read_space(runtime, given[0], &space) ||
        (given[1] != Py_None && !cw_resolve_argument(runtime, given[1], "the world", &world))) {
        return NULL;
    }
    runtime = world.entity ? world.runtime : cw_runtime_at(runtime, space, (cw_vec3){0});
    cw_scene *scene = cw_cell_scene(runtime->cell, space);
    const cw_entity *former =
        scene->world_entity ? cw_runtime_find(runtime, scene->world_entity) : NULL;
    scene->world_entity = world.entity ? world.entity->id : 0;
    if (!runtime->troupe) {
        Py_RETURN_NONE;
    }
    /* Other cells hear of it through its ghosts. */
    return cw_call_borders(runtime, "change_world", "(NO)", cw_entity_or_none(former), given[1]);
}

typedef struct candidate {
    double distance;
    cw_handle handle;
} candidate;

typedef CW_ARRAY(candidate) candidates;

static void find_players(const cw_self *self, double radius, candidates *found) {
    cw_u32_array slots = {0};
    cw_cell_query_players(self->cell, self->entity->replica->space, self->entity->pose.position,
                          radius, &slots);
    for (uint32_t i = 0; i < slots.count; i++) {
        const cw_entity *player = cw_cell_entity_in(self->cell, slots.items[i]);
        double distance =
            cw_vec3_length(cw_vec3_subtract(player->pose.position, self->entity->pose.position));
        if (player != self->entity && !player->replica->is_unlinked && distance <= radius) {
            cw_array_push(found, (candidate){distance, cw_handle_of(player)});
        }
    }
    cw_array_free(&slots);
}

static int compare_candidates(const void *left, const void *right) {
    const candidate *a = left;
    const candidate *b = right;
    if (a->distance != b->distance) {
        return a->distance < b->distance ? -1 : 1;
    }
    return (a->handle.slot > b->handle.slot) - (a->handle.slot < b->handle.slot);
}

static PyObject *first_that_suits(const cw_cell *cell, const candidates *found, PyObject *where) {
    for (uint32_t i = 0; i < found->count; i++) {
        const cw_entity *player = cw_cell_resolve(cell, found->items[i].handle);
        if (!player || !player->script) {
            continue;
        }
        PyObject *object = Py_NewRef(player->script);
        PyObject *verdict =
            where == Py_None ? Py_NewRef(Py_True) : PyObject_CallOneArg(where, object);
        int suits = verdict ? PyObject_IsTrue(verdict) : -1;
        Py_XDECREF(verdict);
        if (suits == 1) {
            return object;
        }
        Py_DECREF(object);
        if (suits < 0) {
            return NULL;
        }
    }
    Py_RETURN_NONE;
}

static PyObject *nearest_player(PyObject *object, PyObject *arguments, PyObject *keywords) {
    char *names[] = {"radius", "where", NULL};
    PyObject *radius_object = NULL;
    PyObject *where = Py_None;
    double radius = INFINITY;
    cw_self self;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "|OO:nearestPlayer", names,
                                     &radius_object, &where) ||
        !cw_resolve(object, &self) ||
        (radius_object &&
         !cw_number_from_python(self.interpreter, radius_object, "radius", 0, INFINITY, &radius)) ||
        !cw_resolve(object, &self)) {
        return NULL;
    }
    candidates found = {0};
    find_players(&self, radius, &found);
    if (found.count > 1) {
        qsort(found.items, found.count, sizeof *found.items, compare_candidates);
    }
    PyObject *player = first_that_suits(self.cell, &found, where);
    cw_array_free(&found);
    return player;
}

static const PyGetSetDef attributes[] = {
    {"physics", cw_get_physics, NULL, NULL, NULL},
    {0},
};

static const PyMethodDef methods[] = {
    {"nearestPlayer", CW_PY_FUNCTION(nearest_player), METH_VARARGS | METH_KEYWORDS, NULL},
    {0},
};

const cw_members cw_physics_members = {attributes, methods};

static const PyMethodDef functions[] = {
    {"trace", CW_PY_FUNCTION(trace), METH_VARARGS | METH_KEYWORDS, NULL},
    {"pointContents", CW_PY_FUNCTION(point_contents), METH_VARARGS | METH_KEYWORDS, NULL},
    {"entitiesInBox", CW_PY_FUNCTION(entities_in_box), METH_VARARGS | METH_KEYWORDS, NULL},
    {"gravity", CW_PY_FUNCTION(gravity), METH_VARARGS | METH_KEYWORDS, NULL},
    {"setGravity", set_gravity, METH_VARARGS, NULL},
    {"setWorldEntity", set_world_entity, METH_VARARGS, NULL},
    {0},
};

#define CONSTANT(name)                                                                             \
    { #name, CW_##name }

static const struct {
    const char *name;
    long value;
} constants[] = {
    CONSTANT(CONTENTS_SOLID), CONSTANT(CONTENTS_WATER),       CONSTANT(CONTENTS_SLIME),
    CONSTANT(CONTENTS_LAVA),  CONSTANT(CONTENTS_PLAYER_CLIP), CONSTANT(CONTENTS_MONSTER_CLIP),
    CONSTANT(CONTENTS_BODY),  CONSTANT(CONTENTS_CORPSE),      CONSTANT(MASK_SOLID),
    CONSTANT(MASK_PLAYER),    CONSTANT(MASK_MONSTER),         CONSTANT(MASK_SHOT),
    CONSTANT(MASK_WATER),
};

static bool make_record_types(cw_module_state *state) {
    PyStructSequence_Field trace_fields[] = {
        {"hit", NULL},    {"fraction", NULL}, {"position", NULL},
        {"normal", NULL}, {"entity", NULL},   {"startSolid", NULL},
        {"isSky", NULL},  {"contents", NULL}, {0}};
    PyStructSequence_Field contact_fields[] = {
        {"point", NULL}, {"normal", NULL}, {"isSky", NULL}, {0}};
    PyStructSequence_Desc traces = {"cellwright.Trace", NULL, trace_fields,
                                    CW_COUNT_OF(trace_fields) - 1};
    PyStructSequence_Desc contacts = {"cellwright.Contact", NULL, contact_fields,
                                      CW_COUNT_OF(contact_fields) - 1};
    return (state->trace_type = PyStructSequence_NewType(&traces)) &&
           (state->contact_type = PyStructSequence_NewType(&contacts));
}

static bool export(PyObject *module, const char *name) {
    PyObject *names = PyObject_GetAttrString(module, "__all__");
    PyObject *result = names ? PyObject_CallMethod(names, "append", "s", name) : NULL;
    Py_XDECREF(names);
    Py_XDECREF(result);
    return result != NULL;
}

bool cw_add_physics(PyObject *module, cw_module_state *state) {
    bool is_ok = (state->physics_type = cw_make_physics_type(module)) && make_record_types(state) &&
                 PyModule_AddFunctions(module, (PyMethodDef *)functions) == 0;
    PyTypeObject *types[] = {state->physics_type, state->trace_type, state->contact_type};
    for (size_t i = 0; is_ok && i < CW_COUNT_OF(types); i++) {
        is_ok = PyModule_AddType(module, types[i]) == 0 && export(module, _PyType_Name(types[i]));
    }
    for (size_t i = 0; is_ok && functions[i].ml_name; i++) {
        is_ok = export(module, functions[i].ml_name);
    }
    for (size_t i = 0; is_ok && i < CW_COUNT_OF(constants); i++) {
        is_ok = PyModule_AddIntConstant(module, constants[i].name, constants[i].value) == 0 &&
                export(module, constants[i].name);
    }
    return is_ok;
}
