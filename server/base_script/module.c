/* `_cellwright_base`: the names that `cellwright` offers to base scripts. */
#include "server/base_script/internal.h"

static cw_base_runtime *running(PyObject *module) {
    const cw_base_module *state = PyModule_GetState(module);
    return cw_binding_running(&state->shared) ? state->runtime : NULL;
}

static const cw_entity_type *type_from_python(const cw_base_runtime *runtime, PyObject *name) {
    for (uint32_t i = 0; PyType_Check(name) && i < runtime->schema->type_count; i++) {
        if (runtime->classes[i].object == name) {
            return &runtime->schema->types[i];
        }
    }
    const char *text = "";
    if (!PyType_Check(name) && !PyArg_Parse(name, "s;an entity type is a name or a class", &text)) {
        return NULL;
    }
    const cw_entity_type *type = cw_find_type(runtime->schema, text);
    if (!type) {
        PyErr_Format(PyExc_ValueError, "entities.xml lists no type %R", name);
    }
    return type;
}

static PyObject *create_entity(PyObject *module, PyObject *arguments, PyObject *keywords) {
    cw_base_runtime *runtime = running(module);
    PyObject *name = NULL;
    PyObject *given = Py_None;
    if (!runtime || !PyArg_UnpackTuple(arguments, "createEntity", 1, 2, &name, &given)) {
        return NULL;
    }
    const cw_entity_type *type = type_from_python(runtime, name);
    PyObject *parameters = type ? PyDict_New() : NULL;
    bool is_read = parameters && (given == Py_None || PyDict_Update(parameters, given) == 0) &&
                   (!keywords || PyDict_Update(parameters, keywords) == 0);
    PyObject *object = is_read ? cw_base_object_create(runtime, type, parameters) : NULL;
    if (object) {
        cw_base_object_start(object);
    }
    Py_XDECREF(parameters);
    return object;
}

static PyObject *get_time(PyObject *module, PyObject *unused) {
    (void)unused;
    const cw_base_module *state = PyModule_GetState(module);
    return PyFloat_FromDouble(state->runtime ? cw_base_time(state->runtime->base) : 0);
}

static PyObject *hold_logins(PyObject *module, PyObject *value) {
    const cw_base_runtime *runtime = running(module);
    int is_held = runtime ? PyObject_IsTrue(value) : -1;
    if (is_held < 0) {
        return NULL;
    }
    cw_base_hold_logins(runtime->base, is_held);
    Py_RETURN_NONE;
}

static PyObject *end_player(PyObject *module, PyObject *value) {
    const cw_base_runtime *runtime = running(module);
    const char *name = runtime ? PyUnicode_AsUTF8(value) : NULL;
    if (!name) {
        return NULL;
    }
    cw_base_end_player(runtime->base, name);
    Py_RETURN_NONE;
}

static const PyMethodDef functions[] = {
    {"createEntity", CW_PY_FUNCTION(create_entity), METH_VARARGS | METH_KEYWORDS, NULL},
    {"time", get_time, METH_NOARGS, NULL},
    {"_holdLogins", hold_logins, METH_O, NULL},
    {"_endPlayer", end_player, METH_O, NULL},
    {0},
};

static int execute(PyObject *module) {
    cw_base_module *state = PyModule_GetState(module);
    state->interpreter = cw_interpreter_current();
    PyObject *names = Py_BuildValue("[ssssssss]", "Entity", "Base", "Proxy", "createEntity", "time",
                                    "LOG_ON_REJECT", "LOG_ON_ACCEPT", "LOG_ON_WAIT_FOR_DESTROY");
    bool is_ok = names && cw_binding_add_names(module, names) &&
                 (state->entity_type = cw_make_base_entity_type(module)) &&
                 (state->proxy_type = cw_make_proxy_type(module, state->entity_type)) &&
                 PyModule_AddObjectRef(module, "__all__", names) == 0 &&
                 PyModule_AddObjectRef(module, "Entity", (PyObject *)state->entity_type) == 0 &&
                 PyModule_AddObjectRef(module, "Base", (PyObject *)state->entity_type) == 0 &&
                 PyModule_AddObjectRef(module, "Proxy", (PyObject *)state->proxy_type) == 0 &&
                 PyModule_AddIntConstant(module, "LOG_ON_REJECT", CW_LOGIN_REJECT) == 0 &&
                 PyModule_AddIntConstant(module, "LOG_ON_ACCEPT", CW_LOGIN_ACCEPT) == 0 &&
                 PyModule_AddIntConstant(module, "LOG_ON_WAIT_FOR_DESTROY", CW_LOGIN_WAIT) == 0;
    Py_XDECREF(names);
    return is_ok ? 0 : -1;
}

static int traverse(PyObject *module, visitproc visit, void *arg) {
    const cw_base_module *state = PyModule_GetState(module);
    Py_VISIT(state->entity_type);
    Py_VISIT(state->proxy_type);
    return cw_binding_traverse(&state->shared, visit, arg);
}

static int clear(PyObject *module) {
    cw_base_module *state = PyModule_GetState(module);
    Py_CLEAR(state->entity_type);
    Py_CLEAR(state->proxy_type);
    cw_binding_clear(&state->shared);
    return 0;
}

static const PyModuleDef_Slot slots[] = {{Py_mod_exec, execute}, {0, NULL}};

/* CPython writes its own bookkeeping into a module's definition. */
static PyModuleDef definition = {
    PyModuleDef_HEAD_INIT,
    .m_name = "_cellwright_base",
    .m_size = sizeof(cw_base_module),
    .m_methods = (PyMethodDef *)functions,
    .m_slots = (PyModuleDef_Slot *)slots,
    .m_traverse = traverse,
    .m_clear = clear,
};

PyObject *cw_base_module_init(void) {
    return PyModuleDef_Init(&definition);
}

cw_base_module *cw_base_module_of(PyTypeObject *type) {
    return PyModule_GetState(PyType_GetModuleByDef(type, &definition));
}
