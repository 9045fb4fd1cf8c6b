/* `_cellwright_cell`: the names that `cellwright` offers to cell scripts. */
#include "server/script/physics.h"

#include "server/script/borders.h"

cw_runtime *cw_running(const cw_module_state *state) {
    return cw_binding_running(&state->shared) ? state->runtime : NULL;
}

bool cw_require_space(const cw_runtime *runtime, long long space) {
    if (space > 0 && space <= INT32_MAX && cw_cell_has_space(runtime->cell, (uint32_t)space)) {
        return true;
    }
    PyErr_Format(PyExc_ValueError, "there is no space %lld", space);
    return false;
}

bool cw_space_from_python(const cw_runtime *runtime, PyObject *object, uint32_t *space) {
    if (!PyLong_Check(object)) {
        PyErr_Format(PyExc_TypeError, "a space is named by its id, not by a %s",
                     Py_TYPE(object)->tp_name);
        return false;
    }
    int overflow = 0;
    long long id = PyLong_AsLongLongAndOverflow(object, &overflow);
    *space = (uint32_t)id;
    return cw_require_space(runtime, id);
}

bool cw_read_spawn(const cw_runtime *runtime, const char *format, PyObject *arguments,
                   PyObject *attributes, cw_spawn_request *request) {
    char *names[] = {"type", "position", "direction", "space", NULL};
    PyObject *own = PyDict_New();
    /* A property may be called `type`, so a name that has its place already is not taken. */
    for (Py_ssize_t i = PyTuple_GET_SIZE(arguments); own && i < 4; i++) {
        PyObject *value = PyDict_GetItemString(attributes, names[i]);
        if (value && (PyDict_SetItemString(own, names[i], value) < 0 ||
                      PyDict_DelItemString(attributes, names[i]) < 0)) {
            Py_CLEAR(own);
        }
    }
    PyObject *type = NULL;
    PyObject *position = NULL;
    PyObject *direction = Py_None;
    PyObject *space = Py_None;
    const cw_interpreter *interpreter = runtime->interpreter;
    *request = (cw_spawn_request){.space = CW_DEFAULT_SPACE};
    bool is_ok =
        own &&
        PyArg_ParseTupleAndKeywords(arguments, own, format, names, &type, &position, &direction,
                                    &space) &&
        (request->type = cw_type_from_python(runtime, type)) &&
        cw_position_from_python(interpreter, position, &request->position) &&
        (direction == Py_None ||
         cw_direction_from_python(interpreter, direction, "direction", &request->direction)) &&
        (space == Py_None || cw_space_from_python(runtime, space, &request->space));
    request->name = type;
    Py_XDECREF(own);
    return is_ok;
}

PyObject *cw_create_entity(cw_runtime *runtime, const cw_spawn_request *request,
                           PyObject *attributes) {
    PyObject *spawn_error = runtime->interpreter->core->spawn_error;
    if (!runtime->classes[request->type->index].object) {
        return PyErr_Format(spawn_error, "%s %s", request->type->name,
                            cw_is_client_only(request->type)
                                ? "is client-only, since it has a client script and no cell script"
                                : "has no cell part");
    }
    runtime = cw_runtime_at(runtime, request->space, request->position);
    cw_error error;
    cw_entity *entity = cw_cell_spawn(runtime->cell, request->type, request->space,
                                      request->position, request->direction, &error);
    if (!entity) {
        return PyErr_Format(spawn_error, "cannot spawn %s: %s", request->type->name, error.message);
    }
    cw_handle handle = cw_handle_of(entity);
    PyObject *object = cw_entity_object_create(runtime, entity, attributes);
    if (!object && cw_cell_resolve(runtime->cell, handle)) {
        cw_entity_discard(runtime->cell, entity);
    }
    return object;
}

/* One class may serve several classnames, so an entity learns which it was spawned by. */
static bool note_classname(const cw_spawn_request *request, PyObject *attributes) {
    bool is_classname = PyUnicode_Check(request->name) &&
                        PyUnicode_CompareWithASCIIString(request->name, request->type->name) != 0;
    return !is_classname || cw_find_property(request->type, "classname") ||
           PyDict_GetItemString(attributes, "classname") ||
           PyDict_SetItemString(attributes, "classname", request->name) == 0;
}

/* `_create`: the first half of `spawn`, which runs none of the entity's callbacks. */
static PyObject *create(PyObject *module, PyObject *arguments, PyObject *keywords) {
    cw_runtime *runtime = cw_running(PyModule_GetState(module));
    PyObject *attributes = !runtime ? NULL : keywords ? PyDict_Copy(keywords) : PyDict_New();
    cw_spawn_request request;
    bool is_read = attributes &&
                   cw_read_spawn(runtime, "OO|OO:spawn", arguments, attributes, &request) &&
                   note_classname(&request, attributes);
    PyObject *object = is_read ? cw_create_entity(runtime, &request, attributes) : NULL;
    Py_XDECREF(attributes);
    return object;
}

/* `_start`: the second half. */
static PyObject *start(PyObject *module, PyObject *object) {
    cw_runtime *runtime = cw_running(PyModule_GetState(module));
    cw_self self;
    if (!runtime || !cw_resolve_argument(runtime, object, "entity", &self)) {
        return NULL;
    }
    cw_entity_object_start(runtime, object);
    Py_RETURN_NONE;
}

static PyObject *spawn(PyObject *module, PyObject *arguments, PyObject *keywords) {
    PyObject *object = create(module, arguments, keywords);
    if (object) {
        cw_entity_object_start(cw_running(PyModule_GetState(module)), object);
    }
    return object;
}

/* The names that the engine or the definition knows go to `declared`, and the rest to `others`. */
static bool sort_parameters(const cw_runtime *runtime, const cw_entity_type *type, PyObject *given,
                            PyObject *declared, PyObject *others) {
    PyObject *name = NULL;
    PyObject *value = NULL;
    for (Py_ssize_t at = 0; PyDict_Next(given, &at, &name, &value);) {
        const char *text = NULL;
        if (!PyArg_Parse(name, "s;a parameter's name must be a str", &text)) {
            return false;
        }
        bool is_declared = cw_find_property(type, text) || cw_find_component(type, text) ||
                           PyObject_HasAttr((PyObject *)runtime->module->entity_type, name);
        if (PyDict_SetItem(is_declared ? declared : others, name, value) < 0) {
            return false;
        }
    }
    return true;
}

/* BigWorld's and KBEngine's form of spawn. */
static PyObject *create_in_space(PyObject *module, PyObject *arguments, PyObject *keywords) {
    char *names[] = {"type", "spaceID", "position", "direction", "params", NULL};
    cw_runtime *runtime = cw_running(PyModule_GetState(module));
    PyObject *type, *space, *position, *direction, *parameters = Py_None;
    if (!runtime ||
        !PyArg_ParseTupleAndKeywords(arguments, keywords, "OOOO|O:createEntity", names, &type,
                                     &space, &position, &direction, &parameters)) {
        return NULL;
    }
    PyObject *place = PyTuple_Pack(4, type, position, direction, space);
    PyObject *given = PyDict_New(), *declared = PyDict_New(), *others = PyDict_New();
    cw_spawn_request request;
    bool is_ok = place && given && declared && others &&
                 (parameters == Py_None || PyDict_Update(given, parameters) == 0) &&
                 cw_read_spawn(runtime, "OOOO", place, given, &request) &&
                 sort_parameters(runtime, request.type, given, declared, others) &&
                 note_classname(&request, declared);
    PyObject *object = is_ok ? cw_create_entity(runtime, &request, declared) : NULL;
    PyObject *dict = object ? PyObject_GenericGetDict(object, NULL) : NULL;
    if (dict && PyDict_Update(dict, others) == 0) {
        cw_entity_object_start(runtime, object);
    } else {
        Py_CLEAR(object);
    }
    Py_XDECREF(dict);
    Py_XDECREF(place);
    Py_XDECREF(given);
    Py_XDECREF(declared);
    Py_XDECREF(others);
    return object;
}

/* Whether its level gave it this key, with this text. */
static int has_raw_key(PyObject *entity, PyObject *name, PyObject *wanted) {
    PyObject *keys = PyUnicode_Check(wanted) ? PyObject_GetAttrString(entity, "keys") : NULL;
    bool has_keys = keys && PyDict_Check(keys) && PyDict_GET_SIZE(keys);
    PyObject *lower = has_keys ? PyObject_CallMethod(name, "lower", NULL) : NULL;
    PyObject *text = lower ? PyDict_GetItemWithError(keys, lower) : NULL;
    int is_match = text && PyUnicode_Check(text) && PyUnicode_Compare(text, wanted) == 0;
    Py_XDECREF(lower);
    Py_XDECREF(keys);
    if (PyErr_Occurred() && !PyErr_ExceptionMatches(PyExc_Exception)) {
        return -1;
    }
    PyErr_Clear();
    return is_match;
}

/* 1, 0, or -1 with an exception set. An entity that lacks a key does not match. */
static int matches(const cw_runtime *runtime, PyObject *entity, PyObject *keys) {
    PyObject *name = NULL;
    PyObject *wanted = NULL;
    int is_match = 1;
    for (Py_ssize_t at = 0; is_match == 1 && keys && PyDict_Next(keys, &at, &name, &wanted);) {
        const cw_entity_type *type = ((cw_entity_object *)entity)->type;
        bool names_type =
            !PyUnicode_CompareWithASCIIString(name, "type") && !cw_find_property(type, "type");
        PyObject *value =
            names_type ? PyUnicode_FromString(type->name) : PyObject_GetAttr(entity, name);
        if (value) {
            is_match = PyObject_RichCompareBool(value, wanted, Py_EQ);
            Py_DECREF(value);
        } else if (PyErr_ExceptionMatches(PyExc_AttributeError) ||
                   PyErr_ExceptionMatches(runtime->interpreter->core->destroyed_error)) {
            PyErr_Clear();
            is_match = has_raw_key(entity, name, wanted);
        } else {
            is_match = -1;
        }
    }
    return is_match;
}

static PyObject *find(PyObject *module, PyObject *arguments, PyObject *keys) {
    const cw_runtime *runtime = cw_running(PyModule_GetState(module));
    if (!runtime || !PyArg_UnpackTuple(arguments, "find", 0, 0)) {
        return NULL;
    }
    PyObject *found = PyList_New(0);
    const cw_entity *entity = NULL;
    for (uint32_t slot = 0; found && (entity = cw_runtime_next(runtime, &slot));) {
        PyObject *object = entity->script;
        int is_match = object ? matches(runtime, object, keys) : 0;
        if (is_match < 0 || (is_match && PyList_Append(found, object) < 0)) {
            Py_CLEAR(found);
        }
    }
    return found;
}

static PyObject *get_time(PyObject *module, PyObject *unused) {
    (void)unused;
    const cw_module_state *state = PyModule_GetState(module);
    return PyFloat_FromDouble(state->runtime ? cw_cell_time(state->runtime->cell) : 0);
}

/* An entity or its id. */
static bool read_entity(const cw_runtime *runtime, PyObject *object, const char *what,
                        const cw_entity **entity, long long *id) {
    if (PyObject_TypeCheck(object, runtime->module->entity_type)) {
        *id = ((cw_entity_object *)object)->id;
    } else if (PyLong_Check(object)) {
        int overflow = 0;
        *id = PyLong_AsLongLongAndOverflow(object, &overflow);
    } else {
        PyErr_Format(PyExc_TypeError, "%s must be an entity or an id, not %s", what,
                     Py_TYPE(object)->tp_name);
        return false;
    }
    *entity = *id > 0 && *id <= INT32_MAX ? cw_runtime_find(runtime, (uint32_t)*id) : NULL;
    return true;
}

static PyObject *why(PyObject *module, PyObject *arguments, PyObject *keywords) {
    char *names[] = {"watcher", "entity", NULL};
    const cw_runtime *runtime = cw_running(PyModule_GetState(module));
    PyObject *objects[2];
    const cw_entity *entities[2];
    if (!runtime || !PyArg_ParseTupleAndKeywords(arguments, keywords, "OO:why", names, &objects[0],
                                                 &objects[1])) {
        return NULL;
    }
    for (int i = 0; i < 2; i++) {
        long long id = 0;
        if (!read_entity(runtime, objects[i], names[i], &entities[i], &id)) {
            return NULL;
        }
        if (!entities[i]) {
            return PyUnicode_FromFormat("Entity %lld has been destroyed, or never existed.", id);
        }
    }
    char *sentence = cw_cell_why(entities[0], entities[1]);
    PyObject *text = PyUnicode_FromString(sentence);
    free(sentence);
    return text;
}

static const PyMethodDef functions[] = {
    {"spawn", CW_PY_FUNCTION(spawn), METH_VARARGS | METH_KEYWORDS, NULL},
    {"spawnTemporary", CW_PY_FUNCTION(cw_py_spawn_temporary), METH_VARARGS | METH_KEYWORDS, NULL},
    {"createEntity", CW_PY_FUNCTION(create_in_space), METH_VARARGS | METH_KEYWORDS, NULL},
    {"find", CW_PY_FUNCTION(find), METH_VARARGS | METH_KEYWORDS, NULL},
    {"time", get_time, METH_NOARGS, NULL},
    {"createSpace", CW_PY_FUNCTION(cw_create_space), METH_VARARGS | METH_KEYWORDS, NULL},
    {"destroySpace", cw_destroy_space, METH_O, NULL},
    {"spaceData", cw_py_space_data, METH_O, NULL},
    {"setSpaceData", cw_py_set_space_data, METH_VARARGS, NULL},
    {"levelOf", CW_PY_FUNCTION(cw_level_of), METH_VARARGS | METH_KEYWORDS, NULL},
    {"why", CW_PY_FUNCTION(why), METH_VARARGS | METH_KEYWORDS, NULL},
    {0},
};

static const PyMethodDef host_functions[] = {
    {"_create", CW_PY_FUNCTION(create), METH_VARARGS | METH_KEYWORDS, NULL},
    {"_start", start, METH_O, NULL},
    {0},
};

static int add_names(PyObject *module, const cw_module_state *state) {
    PyObject *names = Py_BuildValue("[sss]", "Entity", "GhostError", "rewound");
    for (const PyMethodDef *function = functions; names && function->ml_name; function++) {
        PyObject *name = PyUnicode_FromString(function->ml_name);
        if (!name || PyList_Append(names, name) < 0) {
            Py_CLEAR(names);
        }
        Py_XDECREF(name);
    }
    bool is_ok = names && cw_binding_add_names(module, names) && cw_add_rewound(module) &&
                 PyModule_AddFunctions(module, (PyMethodDef *)host_functions) == 0 &&
                 cw_level_reader_add_functions(module) == 0 &&
                 cw_borders_add_functions(module) == 0 &&
                 PyModule_AddObjectRef(module, "__all__", names) == 0 &&
                 PyModule_AddObjectRef(module, "GhostError", state->ghost_error) == 0 &&
                 PyModule_AddObjectRef(module, "Entity", (PyObject *)state->entity_type) == 0;
    Py_XDECREF(names);
    return is_ok && cw_add_physics(module, PyModule_GetState(module)) ? 0 : -1;
}

static int execute(PyObject *module) {
    cw_module_state *state = PyModule_GetState(module);
    state->interpreter = cw_interpreter_current();
    state->ghost_error = PyErr_NewExceptionWithDoc(
        "cellwright.GhostError", "The entity is real on another cell.", PyExc_RuntimeError, NULL);
    bool has_types = state->ghost_error && (state->entity_type = cw_make_entity_type(module)) &&
                     (state->remote_type = cw_make_remote_type(module));
    return has_types && cw_gameplay_add_functions(module) == 0 ? add_names(module, state) : -1;
}

static int traverse(PyObject *module, visitproc visit, void *arg) {
    const cw_module_state *state = PyModule_GetState(module);
    Py_VISIT(state->ghost_error);
    Py_VISIT(state->entity_type);
    Py_VISIT(state->remote_type);
    Py_VISIT(state->physics_type);
    Py_VISIT(state->trace_type);
    Py_VISIT(state->contact_type);
    return cw_binding_traverse(&state->shared, visit, arg);
}

static int clear(PyObject *module) {
    cw_module_state *state = PyModule_GetState(module);
    Py_CLEAR(state->ghost_error);
    Py_CLEAR(state->entity_type);
    Py_CLEAR(state->remote_type);
    Py_CLEAR(state->physics_type);
    Py_CLEAR(state->trace_type);
    Py_CLEAR(state->contact_type);
    cw_binding_clear(&state->shared);
    return 0;
}

static const PyModuleDef_Slot slots[] = {{Py_mod_exec, execute}, {0, NULL}};

/* CPython writes its own bookkeeping into a module's definition. */
static PyModuleDef definition = {
    PyModuleDef_HEAD_INIT,
    .m_name = "_cellwright_cell",
    .m_size = sizeof(cw_module_state),
    .m_methods = (PyMethodDef *)functions,
    .m_slots = (PyModuleDef_Slot *)slots,
    .m_traverse = traverse,
    .m_clear = clear,
};

PyObject *cw_cell_module_init(void) {
    return PyModuleDef_Init(&definition);
}

cw_module_state *cw_state_of_type(PyTypeObject *type) {
    return PyModule_GetState(PyType_GetModuleByDef(type, &definition));
}
