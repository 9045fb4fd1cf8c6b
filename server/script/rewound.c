/* `with cellwright.rewound(player)`. */
#include "server/script/troupe.h"

#include "server/cell/rewind.h"

typedef struct rewound {
    PyObject_HEAD
    uint32_t player; /* an id */
    bool is_entered;
    uint64_t tick; /* on which it was */
    cw_rewind outer;
} rewound;

static uint64_t tick_of(const cw_runtime *runtime) {
    return cw_cell_get_stats(runtime->cell).ticks;
}

static PyObject *create(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    char *names[] = {"player", NULL};
    const cw_runtime *runtime = cw_running(cw_state_of_type(type));
    PyObject *object = NULL;
    cw_self player;
    if (!runtime ||
        !PyArg_ParseTupleAndKeywords(arguments, keywords, "O:rewound", names, &object) ||
        !cw_resolve_argument(runtime, object, "player", &player)) {
        return NULL;
    }
    uint32_t id = player.entity->id;
    rewound *self = (rewound *)type->tp_alloc(type, 0);
    if (self) {
        self->player = id;
    }
    return (PyObject *)self;
}

static PyObject *enter(PyObject *object, PyObject *unused) {
    (void)unused;
    rewound *self = (rewound *)object;
    const cw_runtime *runtime = cw_running(cw_state_of_type(Py_TYPE(object)));
    if (!runtime) {
        return NULL;
    }
    if (self->is_entered) {
        return PyErr_Format(PyExc_RuntimeError, "this rewound() is already in use");
    }
    const cw_entity *player = cw_cell_find(runtime->cell, self->player);
    cw_rewind *current = cw_cell_rewind(runtime->cell);
    self->is_entered = true;
    self->tick = tick_of(runtime);
    self->outer = *current;
    *current = player ? cw_player_rewind(runtime->cell, player) : (cw_rewind){0};
    return PyFloat_FromDouble(cw_rewind_seconds(runtime->cell, *current));
}

/* A generator may leave the block on a later tick, when there is nothing to put back. */
static PyObject *leave(PyObject *object, PyObject *arguments) {
    (void)arguments;
    rewound *self = (rewound *)object;
    const cw_runtime *runtime = cw_state_of_type(Py_TYPE(object))->runtime;
    if (runtime && self->is_entered && self->tick == tick_of(runtime)) {
        *cw_cell_rewind(runtime->cell) = self->outer;
    }
    self->is_entered = false;
    Py_RETURN_FALSE;
}

static const PyMethodDef methods[] = {
    {"__enter__", enter, METH_NOARGS, NULL},
    {"__exit__", leave, METH_VARARGS, NULL},
    {0},
};

static const PyType_Slot slots[] = {
    {Py_tp_doc, "Within it, `trace` finds entities where the player's client was showing them."},
    {Py_tp_new, (void *)create},
    {Py_tp_dealloc, (void *)cw_free_object},
    {Py_tp_methods, (void *)methods},
    {0},
};

bool cw_add_rewound(PyObject *module) {
    PyType_Spec spec = {.name = "cellwright.rewound",
                        .basicsize = sizeof(rewound),
                        .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_IMMUTABLETYPE,
                        .slots = (PyType_Slot *)slots};
    PyObject *type = PyType_FromModuleAndSpec(module, &spec, NULL);
    bool is_ok = type && PyModule_AddObjectRef(module, "rewound", type) == 0;
    Py_XDECREF(type);
    return is_ok;
}
