/* `_cellwright_client`, whose names a client's scripts find in `cellwright`. */
#include "client/script/internal.h"

#include "common/script/space_data.h"

static const PyModuleDef *definition(void);

cw_client_module *cw_client_module_of(PyTypeObject *type) {
    return PyModule_GetState(PyType_GetModuleByDef(type, (PyModuleDef *)definition()));
}

bool cw_is_on_script_thread(const cw_client_module *module) {
    if (PyThreadState_Get() != module->interpreter->thread) {
        PyErr_SetString(PyExc_RuntimeError, "only the client's own thread may use the client");
        return false;
    }
    return true;
}

cw_scripted_client *cw_current_client(const cw_client_module *module) {
    if (!cw_is_on_script_thread(module)) {
        return NULL;
    }
    if (!module->current) {
        PyErr_SetString(PyExc_RuntimeError,
                        "no client is running: do this in a callback, such as onConnected");
    }
    return module->current;
}

static PyObject *get_player(PyObject *module, PyObject *unused) {
    (void)unused;
    cw_scripted_client *scripted = cw_current_client(PyModule_GetState(module));
    return scripted ? cw_entity_object(scripted, cw_client_player(scripted->client)) : NULL;
}

static PyObject *get_entity(PyObject *module, PyObject *arguments, PyObject *keywords) {
    char *names[] = {"id", "lookInCache", NULL};
    long long id;
    int looks_in_cache = 0;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "L|p:entity", names, &id,
                                     &looks_in_cache)) {
        return NULL;
    }
    cw_scripted_client *scripted = cw_current_client(PyModule_GetState(module));
    if (!scripted) {
        return NULL;
    }
    cw_entity_info info;
    if (id < INT32_MIN || id > INT32_MAX ||
        !cw_client_entity_info(scripted->client, (int32_t)id, &info) ||
        (info.list != CW_LIST_ACTIVE && !looks_in_cache)) {
        Py_RETURN_NONE;
    }
    return cw_entity_object(scripted, (int32_t)id);
}

static PyObject *get_time(PyObject *module, PyObject *unused) {
    (void)unused;
    cw_scripted_client *scripted = ((cw_client_module *)PyModule_GetState(module))->current;
    return PyFloat_FromDouble(scripted ? cw_time_to_seconds(cw_script_time(scripted)) : 0);
}

static PyObject *get_server_time(PyObject *module, PyObject *unused) {
    (void)unused;
    cw_scripted_client *scripted = cw_current_client(PyModule_GetState(module));
    return scripted ? PyFloat_FromDouble(cw_client_server_time(scripted->client)) : NULL;
}

static PyObject *get_login_name(PyObject *module, PyObject *unused) {
    (void)unused;
    cw_scripted_client *scripted = cw_current_client(PyModule_GetState(module));
    return scripted ? PyUnicode_FromString(scripted->client->login.name) : NULL;
}

static PyObject *get_level(PyObject *module, PyObject *unused) {
    (void)unused;
    cw_scripted_client *scripted = cw_current_client(PyModule_GetState(module));
    return scripted ? Py_BuildValue("z", cw_client_level(scripted->client)) : NULL;
}

static PyObject *get_space_data(PyObject *module, PyObject *unused) {
    (void)unused;
    cw_scripted_client *scripted = cw_current_client(PyModule_GetState(module));
    return scripted
               ? cw_space_data_to_python(cw_buffer_bytes(&scripted->client->manager.space_data))
               : NULL;
}

static PyObject *disconnect(PyObject *module, PyObject *unused) {
    (void)unused;
    cw_scripted_client *scripted = cw_current_client(PyModule_GetState(module));
    if (!scripted) {
        return NULL;
    }
    cw_client_disconnect(scripted->client);
    Py_RETURN_NONE;
}

static const PyMethodDef functions[] = {
    {"player", get_player, METH_NOARGS, "The client's own entity, or None."},
    {"entity", CW_PY_FUNCTION(get_entity), METH_VARARGS | METH_KEYWORDS,
     "entity(id, lookInCache=False): the entity, or None."},
    {"time", get_time, METH_NOARGS, "Seconds since this client started."},
    {"serverTime", get_server_time, METH_NOARGS, "The cell's time(), as its packets show it."},
    {"loginName", get_login_name, METH_NOARGS, "The name that this client logs in with."},
    {"level", get_level, METH_NOARGS, "The name of the level that the player is in, or None."},
    {"spaceData", get_space_data, METH_NOARGS,
     "A dict of what the cell set for the player's space."},
    {"disconnect", disconnect, METH_NOARGS, "Logs out, once the running callback has returned."},
    {"callback", cw_py_callback, METH_VARARGS,
     "callback(seconds, function): calls it once, and returns an id."},
    {"cancelCallback", cw_py_cancel_callback, METH_O, "Cancels a callback that has not run."},
    {"createEntity", CW_PY_FUNCTION(cw_py_create_entity), METH_VARARGS | METH_KEYWORDS,
     "Makes a client-only entity, and returns its id."},
    {"spawn", CW_PY_FUNCTION(cw_py_spawn_client_only), METH_VARARGS | METH_KEYWORDS,
     "spawn(type, position, direction=(0, 0, 0), **properties): a new client-only entity."},
    {"destroyEntity", cw_py_destroy_entity, METH_O, "Destroys a client-only entity, or its id."},
    {0},
};

static bool add_type(PyObject *module, const PyType_Spec *spec, PyTypeObject **type) {
    *type = (PyTypeObject *)PyType_FromModuleAndSpec(module, (PyType_Spec *)spec, NULL);
    return *type && PyModule_AddType(module, *type) == 0;
}

/* Takes `object`, which may be NULL. */
static bool add_object(PyObject *module, const char *name, PyObject *object) {
    bool is_added = PyModule_AddObjectRef(module, name, object) == 0;
    Py_XDECREF(object);
    return is_added;
}

static bool register_as_mapping(PyTypeObject *type) {
    PyObject *abc = PyImport_ImportModule("_collections_abc");
    PyObject *mapping = abc ? PyObject_GetAttrString(abc, "Mapping") : NULL;
    PyObject *result = mapping ? PyObject_CallMethod(mapping, "register", "O", type) : NULL;
    Py_XDECREF(mapping);
    Py_XDECREF(abc);
    Py_XDECREF(result);
    return result != NULL;
}

static PyObject *exported_names(void) {
    PyObject *names =
        Py_BuildValue("[sssss]", "Entity", "Model", "entities", "cachedEntities", "allEntities");
    for (const PyMethodDef *each = functions; names && each->ml_name; each++) {
        PyObject *name = PyUnicode_FromString(each->ml_name);
        if (!name || PyList_Append(names, name) < 0) {
            Py_CLEAR(names);
        }
        Py_XDECREF(name);
    }
    return names;
}

static int execute(PyObject *module) {
    cw_client_module *state = PyModule_GetState(module);
    state->interpreter = cw_interpreter_current();
    bool ok =
        add_type(module, &cw_client_entity_spec, &state->entity_type) &&
        add_type(module, &cw_model_spec, &state->model_type) &&
        add_type(module, &cw_remote_spec, &state->remote_type) &&
        add_type(module, &cw_entity_map_spec, &state->map_type) &&
        register_as_mapping(state->map_type) &&
        add_object(module, "entities", cw_entity_map_new(state, 1U << CW_LIST_ACTIVE)) &&
        add_object(module, "cachedEntities", cw_entity_map_new(state, 1U << CW_LIST_CACHED)) &&
        add_object(module, "allEntities", cw_entity_map_new(state, (1U << CW_LIST_COUNT) - 1)) &&
        add_object(module, "__all__", exported_names());
    return ok ? 0 : -1;
}

static int traverse(PyObject *module, visitproc visit, void *arg) {
    cw_client_module *state = PyModule_GetState(module);
    Py_VISIT(state->entity_type);
    Py_VISIT(state->model_type);
    Py_VISIT(state->remote_type);
    Py_VISIT(state->map_type);
    return 0;
}

static int clear(PyObject *module) {
    cw_client_module *state = PyModule_GetState(module);
    Py_CLEAR(state->entity_type);
    Py_CLEAR(state->model_type);
    Py_CLEAR(state->remote_type);
    Py_CLEAR(state->map_type);
    return 0;
}

static void free_module(void *module) {
    clear(module);
}

static const PyModuleDef *definition(void) {
    static const PyModuleDef_Slot slots[] = {{Py_mod_exec, (void *)execute}, {0}};
    /* CPython writes to a module's definition, so it cannot be constant. */
    static PyModuleDef module = {
        PyModuleDef_HEAD_INIT,
        .m_name = "_cellwright_client",
        .m_size = sizeof(cw_client_module),
        .m_methods = (PyMethodDef *)functions,
        .m_slots = (PyModuleDef_Slot *)slots,
        .m_traverse = traverse,
        .m_clear = clear,
        .m_free = free_module,
    };
    return &module;
}

PyObject *cw_client_module_init(void) {
    return PyModuleDef_Init((PyModuleDef *)definition());
}
