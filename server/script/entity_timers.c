/* Entity's timers, thinks and proximity traps. */
#include "server/script/internal.h"

#define MOST_SECONDS 1e12

bool cw_user_data_from_python(const cw_runtime *runtime, PyObject *object, cw_value *out) {
    *out = (cw_value){.kind = CW_VALUE_INT};
    return !object ||
           cw_value_from_python(&runtime->converter, &cw_any_python, object, "userData", out);
}

PyObject *cw_user_data_to_python(const cw_runtime *runtime, const cw_value *value) {
    return cw_value_to_python(&runtime->converter, &cw_any_python, value);
}

/* What addTimer and addProximity share: two numbers and user data, for an id. */
typedef struct controller {
    const char *format;
    char *names[4];
    double least_first, most;
    uint32_t (*add)(cw_cell *, cw_entity *, double, double, cw_value);
    int limit;
    const char *plural;
} controller;

static PyObject *add_controller(controller kind, PyObject *object, PyObject *arguments,
                                PyObject *keywords) {
    PyObject *first_object = NULL;
    PyObject *second_object = NULL;
    PyObject *user_object = NULL;
    cw_self self;
    double first = 0;
    double second = 0;
    cw_value user_data = {0};
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, kind.format, kind.names, &first_object,
                                     &second_object, &user_object) ||
        !cw_resolve(object, &self) ||
        !cw_number_from_python(self.interpreter, first_object, kind.names[0], kind.least_first,
                               kind.most, &first) ||
        (second_object && !cw_number_from_python(self.interpreter, second_object, kind.names[1], 0,
                                                 kind.most, &second)) ||
        !cw_user_data_from_python(self.runtime, user_object, &user_data) ||
        !cw_resolve_real(object, &self)) {
        cw_value_free(&user_data);
        return NULL;
    }
    uint32_t id = kind.add(self.cell, self.entity, first, second, user_data);
    if (!id) {
        return PyErr_Format(PyExc_RuntimeError, "an entity may have at most %d %s", kind.limit,
                            kind.plural);
    }
    return PyLong_FromUnsignedLong(id);
}

static PyObject *add_timer(PyObject *object, PyObject *arguments, PyObject *keywords) {
    controller timer = {"O|OO:addTimer",
                        {"start", "repeat", "userData", NULL},
                        -MOST_SECONDS,
                        MOST_SECONDS,
                        cw_entity_add_timer,
                        CW_MAX_TIMERS,
                        "timers"};
    return add_controller(timer, object, arguments, keywords);
}

static PyObject *add_proximity(PyObject *object, PyObject *arguments, PyObject *keywords) {
    controller trap = {"O|OO:addProximity",
                       {"range", "height", "userData", NULL},
                       0,
                       CW_MAX_COORDINATE,
                       cw_entity_add_trap,
                       CW_MAX_TRAPS,
                       "traps"};
    return add_controller(trap, object, arguments, keywords);
}

/* An id that was never given out reads as 0, which nothing has. */
static bool read_id(PyObject *object, uint32_t *id) {
    int overflow = 0;
    long long number = PyLong_AsLongLongAndOverflow(object, &overflow);
    *id = number > 0 && number <= INT32_MAX ? (uint32_t)number : 0;
    return !PyErr_Occurred();
}

static PyObject *del_timer(PyObject *object, PyObject *id_object) {
    cw_self self;
    uint32_t id = 0;
    if (!read_id(id_object, &id) || !cw_resolve_real(object, &self)) {
        return NULL;
    }
    return PyBool_FromLong(cw_entity_remove_timer(self.cell, self.entity, id));
}

static PyObject *cancel(PyObject *object, PyObject *which) {
    bool is_movement =
        PyUnicode_Check(which) && !PyUnicode_CompareWithASCIIString(which, "Movement");
    cw_self self;
    uint32_t id = 0;
    if ((!is_movement && !read_id(which, &id)) || !cw_resolve_real(object, &self)) {
        return NULL;
    }
    if (self.entity->goal.id && (is_movement || id == self.entity->goal.id)) {
        cw_entity_cancel_move(self.cell, self.entity);
        Py_RETURN_TRUE;
    }
    return PyBool_FromLong(cw_entity_remove_trap(self.cell, self.entity, id) ||
                           cw_entity_remove_timer(self.cell, self.entity, id));
}

static PyObject *get_next_think(PyObject *object, void *closure) {
    (void)closure;
    cw_self self;
    if (!cw_resolve(object, &self)) {
        return NULL;
    }
    double time = self.entity->next_think;
    return isnan(time) ? Py_NewRef(Py_None) : PyFloat_FromDouble(time);
}

static int set_next_think(PyObject *object, PyObject *value, void *closure) {
    (void)closure;
    cw_self self;
    double time = NAN;
    if (!cw_resolve_to_set(object, value, &self) ||
        (value != Py_None && !cw_number_from_python(self.interpreter, value, "nextThink", -INFINITY,
                                                    INFINITY, &time)) ||
        !cw_resolve(object, &self)) {
        return -1;
    }
    cw_entity_set_next_think(self.cell, self.entity, time);
    const cw_class *class = &self.runtime->classes[self.entity->replica->type->index];
    if (cw_handler_exists(&class->hooks[CW_HOOK_THINK])) {
        Py_CLEAR(((cw_entity_object *)object)->thinker);
    }
    return 0;
}

static const PyGetSetDef attributes[] = {
    {"nextThink", get_next_think, set_next_think, NULL, NULL},
    {0},
};

static const PyMethodDef methods[] = {
    {"addTimer", CW_PY_FUNCTION(add_timer), METH_VARARGS | METH_KEYWORDS, NULL},
    {"delTimer", del_timer, METH_O, NULL},
    {"addProximity", CW_PY_FUNCTION(add_proximity), METH_VARARGS | METH_KEYWORDS, NULL},
    {"cancel", cancel, METH_O, NULL},
    {"cancelController", cancel, METH_O, NULL},
    {0},
};

const cw_members cw_timer_members = {attributes, methods};
