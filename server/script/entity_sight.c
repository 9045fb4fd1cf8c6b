/* Entity's say in who sees what. */
#include "server/script/borders.h"

#include "server/interest/interest.h"

static bool read_radius(const cw_self *self, PyObject *object, const char *what, double *out) {
    return cw_number_from_python(self->interpreter, object, what, 0, CW_MAX_INTEREST_RADIUS, out);
}

static PyObject *set_aoi_radius(PyObject *object, PyObject *arguments, PyObject *keywords) {
    char *names[] = {"radius", "margin", NULL};
    PyObject *radius_object = NULL;
    PyObject *margin_object = Py_None;
    if (cw_is_elsewhere(object)) {
        return cw_forward(object, "setAoIRadius", arguments, keywords);
    }
    cw_self self;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "O|O:setAoIRadius", names, &radius_object,
                                     &margin_object) ||
        !cw_resolve_player(object, "setAoIRadius", &self)) {
        return NULL;
    }
    double radius = 0;
    double margin = self.entity->seat->margin;
    if (!read_radius(&self, radius_object, "radius", &radius) ||
        (margin_object != Py_None && !read_radius(&self, margin_object, "margin", &margin)) ||
        !cw_resolve_player(object, "setAoIRadius", &self)) {
        return NULL;
    }
    cw_player_set_aoi(self.cell, self.entity, radius, margin);
    Py_RETURN_NONE;
}

static PyObject *get_aoi_radius(PyObject *object, PyObject *unused) {
    (void)unused;
    cw_self self;
    if (!cw_resolve_player(object, "getAoIRadius", &self)) {
        return NULL;
    }
    return PyFloat_FromDouble(self.entity->seat->radius);
}

static PyObject *entities_in_aoi(PyObject *object, PyObject *unused) {
    (void)unused;
    cw_self self;
    if (!cw_resolve_player(object, "entitiesInAoI", &self)) {
        return NULL;
    }
    cw_u32_array seen = {0};
    cw_witness_list_seen(self.entity->seat->witness, &seen);
    for (uint32_t i = 0; i < seen.count; i++) {
        seen.items[i] = cw_cell_find(self.cell, seen.items[i])->slot;
    }
    PyObject *list = cw_list_entities(self.cell, &seen, NULL, NULL);
    cw_array_free(&seen);
    return list;
}

PyObject *cw_py_set_reason(PyObject *module, PyObject *arguments) {
    const cw_module_state *state = PyModule_GetState(module);
    PyObject *watcher_object = NULL;
    cw_entity_object *seen_object = NULL;
    int reason = 0;
    int holds = 0;
    if (!PyArg_ParseTuple(arguments, "O!O!ip", state->entity_type, &watcher_object,
                          state->entity_type, &seen_object, &reason, &holds)) {
        return NULL;
    }
    cw_self watcher;
    if (!cw_resolve_real(watcher_object, &watcher)) {
        return NULL;
    }
    /* Either may have gone while the letter was on its way. */
    const cw_entity *seen = cw_cell_find(watcher.cell, seen_object->id);
    if (seen && watcher.entity->seat) {
        cw_witness_set_reason(watcher.entity->seat->witness, seen->replica,
                              reason == CW_HIDDEN ? CW_HIDDEN : CW_SEEN_BY_HAND, holds);
    }
    return PyBool_FromLong(seen && watcher.entity->seat);
}

/* Raises unless it is an entity that lives, here or on another cell. */
static bool require_living(const cw_runtime *runtime, PyObject *object) {
    bool is_entity = PyObject_TypeCheck(object, runtime->module->entity_type);
    return (is_entity && cw_is_elsewhere(object)) ||
           cw_resolve_argument(runtime, object, "the argument", &(cw_self){0});
}

static PyObject *set_reason(PyObject *object, PyObject *other_object, const char *what,
                            cw_reason reason, bool holds) {
    /* An entity hides itself, and a watcher keeps its own list. */
    bool is_hiding = reason == CW_HIDDEN;
    PyObject *watcher_object = is_hiding ? other_object : object;
    PyObject *seen_object = is_hiding ? object : other_object;
    const cw_troupe *troupe = ((cw_entity_object *)object)->troupe;
    cw_self self = {.runtime = troupe ? troupe->members.items[0] : NULL};
    cw_self watcher = {0};
    if ((!cw_is_elsewhere(object) && !cw_resolve(object, &self)) ||
        !require_living(self.runtime, other_object) ||
        (!cw_is_elsewhere(watcher_object) && !cw_resolve_player(watcher_object, what, &watcher))) {
        return NULL;
    }
    if (troupe || !watcher.entity) {
        return cw_call_borders(self.runtime, "set_sight", "(OOiN)", watcher_object, seen_object,
                               (int)reason, PyBool_FromLong(holds));
    }
    cw_witness_set_reason(watcher.entity->seat->witness, cw_entity_of(seen_object)->replica, reason,
                          holds);
    Py_RETURN_NONE;
}

static PyObject *add_to_manual_aoi(PyObject *object, PyObject *other) {
    return set_reason(object, other, "addToManualAoI", CW_SEEN_BY_HAND, true);
}

static PyObject *remove_from_manual_aoi(PyObject *object, PyObject *other) {
    return set_reason(object, other, "removeFromManualAoI", CW_SEEN_BY_HAND, false);
}

static PyObject *hide_from(PyObject *object, PyObject *watcher) {
    return set_reason(object, watcher, "hideFrom", CW_HIDDEN, true);
}

static PyObject *reveal_to(PyObject *object, PyObject *watcher) {
    return set_reason(object, watcher, "revealTo", CW_HIDDEN, false);
}

static PyObject *get_is_witnessed(PyObject *object, void *closure) {
    (void)closure;
    cw_self self;
    return cw_resolve(object, &self) ? PyBool_FromLong(self.entity->is_witnessed) : NULL;
}

static PyObject *get_appeal_radius(PyObject *object, void *closure) {
    (void)closure;
    cw_self self;
    return cw_resolve(object, &self) ? PyFloat_FromDouble(cw_entity_appeal_radius(self.entity))
                                     : NULL;
}

static int set_appeal_radius(PyObject *object, PyObject *value, void *closure) {
    (void)closure;
    cw_self self;
    double radius = 0;
    if (!cw_resolve_to_set(object, value, &self) ||
        !read_radius(&self, value, "appealRadius", &radius) || !cw_resolve(object, &self)) {
        return -1;
    }
    cw_entity_set_appeal_radius(self.cell, self.entity, radius);
    return 0;
}

static PyObject *get_always_relevant(PyObject *object, void *closure) {
    (void)closure;
    cw_self self;
    return cw_resolve(object, &self) ? PyBool_FromLong(cw_entity_is_always_relevant(self.entity))
                                     : NULL;
}

static int set_always_relevant(PyObject *object, PyObject *value, void *closure) {
    (void)closure;
    cw_self self;
    int is_relevant = value ? PyObject_IsTrue(value) : 0;
    if (is_relevant < 0 || !cw_resolve_to_set(object, value, &self)) {
        return -1;
    }
    cw_entity_set_always_relevant(self.cell, self.entity, is_relevant);
    return 0;
}

static bool read_layers(PyObject *object, PyObject *value, const char *what, uint32_t *layers) {
    static const cw_type mask = {.kind = CW_TYPE_UINT, .name = "UINT32", .size = 4};
    cw_self self;
    cw_value number;
    if (!cw_resolve_to_set(object, value, &self) ||
        !cw_value_from_python(&self.runtime->converter, &mask, value, what, &number)) {
        return false;
    }
    *layers = (uint32_t)number.integer;
    return true;
}

static PyObject *get_layers(PyObject *object, void *closure) {
    (void)closure;
    cw_self self;
    return cw_resolve(object, &self) ? PyLong_FromUnsignedLong(self.entity->replica->layers) : NULL;
}

static int set_layers(PyObject *object, PyObject *value, void *closure) {
    (void)closure;
    cw_self self;
    uint32_t layers = 0;
    if (!read_layers(object, value, "layers", &layers) || !cw_resolve(object, &self)) {
        return -1;
    }
    cw_replica_set_layers(self.entity->replica, layers);
    return 0;
}

static PyObject *get_visible_layers(PyObject *object, void *closure) {
    (void)closure;
    cw_self self;
    if (!cw_resolve(object, &self)) {
        return NULL;
    }
    const cw_seat *seat = self.entity->seat;
    return PyLong_FromUnsignedLong(seat ? cw_witness_layers(seat->witness) : 0);
}

static int set_visible_layers(PyObject *object, PyObject *value, void *closure) {
    (void)closure;
    cw_self self;
    uint32_t layers = 0;
    if (!read_layers(object, value, "visibleLayers", &layers) ||
        !cw_resolve_player(object, "visibleLayers", &self)) {
        return -1;
    }
    cw_witness_set_layers(self.entity->seat->witness, layers);
    return 0;
}

static const PyGetSetDef attributes[] = {
    {"isWitnessed", get_is_witnessed, NULL, NULL, NULL},
    {"appealRadius", get_appeal_radius, set_appeal_radius, NULL, NULL},
    {"alwaysRelevant", get_always_relevant, set_always_relevant, NULL, NULL},
    {"layers", get_layers, set_layers, NULL, NULL},
    {"visibleLayers", get_visible_layers, set_visible_layers, NULL, NULL},
    {0},
};

static const PyMethodDef methods[] = {
    {"setAoIRadius", CW_PY_FUNCTION(set_aoi_radius), METH_VARARGS | METH_KEYWORDS, NULL},
    {"getAoIRadius", get_aoi_radius, METH_NOARGS, NULL},
    {"entitiesInAoI", entities_in_aoi, METH_NOARGS, NULL},
    {"addToManualAoI", add_to_manual_aoi, METH_O, NULL},
    {"removeFromManualAoI", remove_from_manual_aoi, METH_O, NULL},
    {"hideFrom", hide_from, METH_O, NULL},
    {"revealTo", reveal_to, METH_O, NULL},
    {0},
};

const cw_members cw_sight_members = {attributes, methods};
