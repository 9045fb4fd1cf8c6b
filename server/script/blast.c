/* The geometry of `radiusDamage`, which a battle asks for thousands of times a tick. */
#include "server/script/physics.h"

#include "server/script/borders.h"

typedef struct blast {
    cw_runtime *runtime;
    uint32_t space;
    cw_vec3 origin;
    double radius;
} blast;

static cw_bounds bounds_of(const cw_entity *entity) {
    const cw_body *body = cw_entity_body(entity);
    return body ? body->bounds : cw_box_around(entity->pose.position, (cw_vec3){0});
}

static cw_vec3 nearest_point(cw_bounds bounds, cw_vec3 point) {
    return cw_vec3_most(bounds.mins, cw_vec3_least(bounds.maxs, point));
}

static bool is_in_reach(const blast *from, const cw_entity *entity) {
    cw_vec3 way = cw_vec3_subtract(nearest_point(bounds_of(entity), from->origin), from->origin);
    return cw_vec3_dot(way, way) < from->radius * from->radius;
}

static bool is_in_the_open(const blast *from, const cw_entity *victim, cw_vec3 point) {
    cw_sweep sweep = {.start = from->origin, .end = point, .mask = CW_MASK_SOLID};
    cw_scene *scene = cw_cell_scene(from->runtime->cell, from->space);
    return !cw_scene_trace(scene, &sweep, (cw_ignored){.id = victim->id}).has_hit;
}

/* Adds nothing if it is sheltered. */
static bool add_victim(const blast *from, const cw_entity *victim, PyObject *list) {
    cw_bounds bounds = bounds_of(victim);
    cw_vec3 nearest = nearest_point(bounds, from->origin);
    cw_vec3 middle = cw_box_centre(bounds);
    /* The nearest point itself may lie in the floor that the victim stands on. */
    cw_vec3 just_inside = cw_vec3_along(nearest, cw_vec3_subtract(middle, nearest), 0.1);
    if (!is_in_the_open(from, victim, just_inside) && !is_in_the_open(from, victim, middle)) {
        return true;
    }
    const cw_interpreter *interpreter = from->runtime->interpreter;
    PyObject *entry = Py_BuildValue(
        "OdNN", victim->script, cw_vec3_length(cw_vec3_subtract(nearest, from->origin)),
        cw_vector3_new(interpreter, nearest),
        cw_vector3_new(interpreter, cw_vec3_subtract(middle, from->origin)));
    bool is_ok = entry && PyList_Append(list, entry) == 0;
    Py_XDECREF(entry);
    return is_ok;
}

static void query_reach(cw_cell *cell, const void *question, cw_u32_array *slots) {
    const blast *from = question;
    cw_vec3 reach = {from->radius, from->radius, from->radius};
    cw_cell_query_blast(cell, from->space, cw_box_around(from->origin, reach), slots);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < slots->count; i++) {
        if (is_in_reach(from, cw_cell_entity_in(cell, slots->items[i]))) {
            slots->items[kept++] = slots->items[i];
        }
    }
    slots->count = kept;
}

PyObject *cw_find_blast_victims(PyObject *module, PyObject *arguments) {
    blast from = {.runtime = cw_running(PyModule_GetState(module))};
    PyObject *given[4];
    if (!from.runtime ||
        !PyArg_ParseTuple(arguments, "UOOO", &given[0], &given[1], &given[2], &given[3]) ||
        !cw_position_from_python(from.runtime->interpreter, given[2], &from.origin) ||
        !cw_number_from_python(from.runtime->interpreter, given[3], "radius", 0, CW_MAX_COORDINATE,
                               &from.radius) ||
        !cw_space_from_python(from.runtime, given[1], &from.space)) {
        return NULL;
    }
    from.runtime = cw_runtime_at(from.runtime, from.space, from.origin);
    PyObject *candidates =
        cw_keep_those_with(cw_list_found(from.runtime, query_reach, &from, NULL, NULL), given[0]);
    PyObject *victims = candidates ? PyList_New(0) : NULL;
    for (Py_ssize_t i = 0; victims && i < PyList_GET_SIZE(candidates); i++) {
        const cw_entity *victim = cw_entity_of(PyList_GET_ITEM(candidates, i));
        if (victim && victim->replica->space == from.space && !add_victim(&from, victim, victims)) {
            Py_CLEAR(victims);
        }
    }
    Py_XDECREF(candidates);
    return victims;
}

PyObject *cw_knock_back(PyObject *module, PyObject *arguments) {
    const cw_runtime *runtime = cw_running(PyModule_GetState(module));
    PyObject *given[3];
    cw_vec3 direction;
    double speed = 0;
    cw_self self;
    if (!runtime || !PyArg_ParseTuple(arguments, "OOO", &given[0], &given[1], &given[2]) ||
        !cw_vec3_from_python_within(runtime->interpreter, given[1], "direction",
                                    2 * CW_MAX_COORDINATE, &direction) ||
        !cw_number_from_python(runtime->interpreter, given[2], "a kick", 0, INFINITY, &speed) ||
        !cw_resolve_argument(runtime, given[0], "the victim", &self)) {
        return NULL;
    }
    const cw_body *body = cw_entity_body(self.entity);
    cw_move_type type = body ? body->traits.move_type : CW_MOVE_NOCLIP;
    double length = cw_vec3_length(direction);
    if (length > 1e-9 && (type == CW_MOVE_WALK || type == CW_MOVE_TOSS || type == CW_MOVE_BOUNCE)) {
        cw_vec3 velocity = cw_vec3_along(cw_entity_velocity(self.entity), direction,
                                         fmin(speed, CW_MAX_SPEED) / length);
        cw_entity_set_velocity(self.cell, self.entity, cw_vec3_clamped(velocity, CW_MAX_SPEED));
    }
    Py_RETURN_NONE;
}
