/* Spaces and their levels. _cellwright_host/levels.py keeps the files, and says what to spawn. */
#include "server/script/internal.h"

#include "common/script/helper.h"
#include "server/script/commons.h"

const cw_entity_type *cw_type_of_classname(const cw_schema *schema, const char *classname) {
    PyObject *name = cw_call_helper("classnames", "find", "(y)", classname);
    const char *text = name && name != Py_None ? PyUnicode_AsUTF8(name) : NULL;
    const cw_entity_type *type = text ? cw_find_type(schema, text) : NULL;
    Py_XDECREF(name);
    PyErr_Clear();
    return type ? type : cw_find_class(schema, classname);
}

static PyObject *create_library(const cw_schema *schema, const cw_settings *settings) {
    return cw_call_helper(
        "levels", "Library", "(NNNsdIN)", PyCapsule_New((void *)schema, CW_SCHEMA_CAPSULE, NULL),
        PyUnicode_DecodeFSDefault(schema->root), PyUnicode_DecodeFSDefault(settings->level),
        settings->game, settings->units_per_metre, settings->skill,
        PyBool_FromLong(settings->deathmatch));
}

/* Made on first use, since most worlds have no level. Borrowed. */
static PyObject *library_of(cw_runtime *runtime) {
    if (!runtime->levels) {
        runtime->levels = create_library(runtime->schema, runtime->config.cell.settings);
    }
    return runtime->levels;
}

char *cw_check_level(const cw_schema *schema, const cw_settings *settings, cw_problems *problems) {
    PyObject *library = create_library(schema, settings);
    PyObject *result = library ? PyObject_CallMethod(library, "check", NULL) : NULL;
    PyObject *summary = NULL;
    PyObject *found = NULL;
    char *text = NULL;
    if (result && PyArg_ParseTuple(result, "UO!", &summary, &PyList_Type, &found)) {
        cw_add_problems(problems, found);
        text = cw_copy_text(summary);
    } else {
        cw_add_exception(problems, settings->level);
    }
    Py_XDECREF(result);
    Py_XDECREF(library);
    return text;
}

/* What the library has found out since it was last asked. */
static void log_news(const cw_runtime *runtime) {
    PyObject *news = PyObject_CallMethod(runtime->levels, "take_news", NULL);
    for (Py_ssize_t i = 0; news && i < PyList_GET_SIZE(news); i++) {
        PyObject *item = PyList_GET_ITEM(news, i);
        char *text = cw_copy_text(PyTuple_GET_ITEM(item, 1));
        cw_log_write(runtime->config.cell.log,
                     PyTuple_GET_ITEM(item, 0) == Py_True ? CW_LOG_WARNING : CW_LOG_INFO, "%s",
                     text);
        free(text);
    }
    Py_XDECREF(news);
    PyErr_Clear();
}

/* Gives a space that has no entities yet the geometry of a `Level`. */
static bool attach(cw_runtime *runtime, uint32_t space, PyObject *level) {
    PyObject *result = PyObject_CallMethod(runtime->levels, "attach", "IO", space, level);
    PyObject *capsule = NULL;
    const char *name = NULL;
    cw_vec3 start;
    cw_direction facing;
    bool is_ok =
        result && PyArg_ParseTuple(result, "Oy((ddd)(fff))", &capsule, &name, &start.x, &start.y,
                                   &start.z, &facing.roll, &facing.pitch, &facing.yaw);
    if (is_ok) {
        cw_cell_set_space_level(runtime->cell, space,
                                PyCapsule_GetPointer(capsule, CW_LEVEL_CAPSULE), name);
        if (space == CW_DEFAULT_SPACE) {
            cw_cell_set_start(runtime->cell, start, facing);
        }
        log_news(runtime);
    }
    Py_XDECREF(result);
    return is_ok;
}

/* Each step is a callback of its own, so that one which fails or hangs does not stop the rest. */
static bool populate(cw_runtime *runtime, uint32_t space) {
    PyObject *steps = PyObject_CallMethod(runtime->levels, "populate", "I", space);
    for (PyObject *step; steps && (step = PyIter_Next(steps)); Py_DECREF(step)) {
        cw_handler handler = {.function = PyTuple_GET_ITEM(step, 1)};
        PyObject *result = cw_handler_call(runtime->interpreter, &handler, NULL, NULL, 0);
        if (!result) {
            cw_report_exception(runtime->interpreter, "%s",
                                PyBytes_AS_STRING(PyTuple_GET_ITEM(step, 0)));
        }
        Py_XDECREF(result);
    }
    Py_XDECREF(steps);
    return !PyErr_Occurred();
}

bool cw_levels_open_default(cw_runtime *runtime, cw_problems *problems) {
    const char *name = runtime->config.cell.settings->level;
    if (!*name) {
        return true;
    }
    PyObject *library = library_of(runtime);
    PyObject *result = library ? PyObject_CallMethod(library, "open_default", NULL) : NULL;
    PyObject *level = NULL;
    PyObject *errors = NULL;
    bool is_ok = result && PyArg_ParseTuple(result, "OO!", &level, &PyList_Type, &errors) &&
                 !cw_add_problems(problems, errors) && attach(runtime, CW_DEFAULT_SPACE, level);
    Py_XDECREF(result);
    return PyErr_Occurred() ? cw_add_exception(problems, name) : is_ok;
}

void cw_levels_populate_default(cw_runtime *runtime) {
    if (*runtime->config.cell.settings->level && !populate(runtime, CW_DEFAULT_SPACE)) {
        cw_report_exception(runtime->interpreter, "spawning the level");
    }
}

/* The level stays until the space's entities have gone, since their onDestroy may ask for it. */
static void end_space(cw_runtime *runtime, uint32_t space) {
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    if (cw_cell_has_space(runtime->cell, space)) {
        cw_cell_destroy_space(runtime->cell, space);
    }
    if (runtime->levels) {
        Py_XDECREF(PyObject_CallMethod(runtime->levels, "detach", "I", space));
    }
    PyErr_Restore(type, value, traceback);
}

void cw_runtime_end_space(cw_runtime *runtime, uint32_t space) {
    cw_cell_destroy_space(runtime->cell, space);
    end_space(runtime, space);
}

void cw_runtime_set_level(cw_runtime *runtime, uint32_t space, const char *name) {
    PyObject *result = NULL;
    if (!name) {
        cw_cell_set_space_level(runtime->cell, space, NULL, NULL);
    }
    if (library_of(runtime)) {
        result = name ? PyObject_CallMethod(runtime->levels, "open", "(N)",
                                            PyUnicode_DecodeFSDefault(name))
                      : PyObject_CallMethod(runtime->levels, "detach", "I", space);
    }
    if (!result || (name && !attach(runtime, space, result))) {
        cw_report_exception(runtime->interpreter, "giving space %u the level that it has elsewhere",
                            space);
    }
    Py_XDECREF(result);
}

PyObject *cw_create_space(PyObject *module, PyObject *arguments, PyObject *keywords) {
    char *names[] = {"level", NULL};
    cw_runtime *runtime = cw_running(PyModule_GetState(module));
    PyObject *name = Py_None;
    if (!runtime ||
        !PyArg_ParseTupleAndKeywords(arguments, keywords, "|O:createSpace", names, &name)) {
        return NULL;
    }
    PyObject *level = NULL;
    if (name != Py_None && (!library_of(runtime) ||
                            !(level = PyObject_CallMethod(runtime->levels, "open", "(O)", name)))) {
        return NULL;
    }
    uint32_t space = cw_cell_create_space(runtime->cell);
    if (!space) {
        PyErr_Format(PyExc_RuntimeError, "a world may have at most %d spaces", CW_MAX_SPACES);
    } else if (level && !(attach(runtime, space, level) && populate(runtime, space))) {
        end_space(runtime, space);
        space = 0;
    }
    Py_XDECREF(level);
    return space ? PyLong_FromUnsignedLong(space) : NULL;
}

PyObject *cw_destroy_space(PyObject *module, PyObject *space_object) {
    cw_runtime *runtime = cw_running(PyModule_GetState(module));
    uint32_t space = 0;
    if (!runtime || !cw_space_from_python(runtime, space_object, &space)) {
        return NULL;
    }
    if (space == CW_DEFAULT_SPACE) {
        return PyErr_Format(PyExc_ValueError, "the default space cannot be destroyed");
    }
    end_space(runtime, space);
    Py_RETURN_NONE;
}

PyObject *cw_level_of(PyObject *module, PyObject *arguments, PyObject *keywords) {
    char *names[] = {"space", NULL};
    const cw_runtime *runtime = cw_running(PyModule_GetState(module));
    PyObject *object = Py_None;
    if (!runtime ||
        !PyArg_ParseTupleAndKeywords(arguments, keywords, "|O:levelOf", names, &object)) {
        return NULL;
    }
    if (object != Py_None && !PyLong_Check(object)) {
        return PyErr_Format(PyExc_TypeError, "a space is named by its id, not by a %s",
                            Py_TYPE(object)->tp_name);
    }
    return runtime->levels ? PyObject_CallMethod(runtime->levels, "level_of", "(O)", object)
                           : Py_NewRef(Py_None);
}

PyObject *cw_open_level(PyObject *module, PyObject *name) {
    cw_runtime *runtime = cw_running(PyModule_GetState(module));
    PyObject *library = runtime ? library_of(runtime) : NULL;
    return library ? PyObject_CallMethod(library, "open", "(O)", name) : NULL;
}

PyObject *cw_set_level(PyObject *module, PyObject *arguments) {
    cw_runtime *runtime = cw_running(PyModule_GetState(module));
    unsigned space = 0;
    PyObject *level = NULL;
    if (!runtime || !PyArg_ParseTuple(arguments, "IO", &space, &level) ||
        !cw_require_space(runtime, space) || !library_of(runtime)) {
        return NULL;
    }
    if (level != Py_None) {
        return attach(runtime, space, level) ? Py_NewRef(Py_None) : NULL;
    }
    cw_cell_set_space_level(runtime->cell, space, NULL, NULL);
    return PyObject_CallMethod(runtime->levels, "detach", "I", space);
}
