/* The native footing of the gameplay layer, which is the Python package `cellwright.gameplay`. */
#include "server/script/borders.h"

#include "common/script/tasks.h"
#include "common/script/watchdog.h"

/* Times are sums of floats, so one that is meant to fall on a tick may be just after it. */
#define ALARM_SLACK 1e-9

static PyObject *warn(PyObject *module, PyObject *text) {
    const cw_module_state *state = PyModule_GetState(module);
    const char *message = PyUnicode_AsUTF8(text);
    if (!message) {
        return NULL;
    }
    cw_log_write(state->interpreter->log, CW_LOG_WARNING, "%s", message);
    Py_RETURN_NONE;
}

static PyObject *set_alarm(PyObject *module, PyObject *time_object) {
    cw_runtime *runtime = cw_running(PyModule_GetState(module));
    double time = runtime ? PyFloat_AsDouble(time_object) : 0;
    if (!runtime || PyErr_Occurred()) {
        return NULL;
    }
    runtime->gameplay.alarm = time;
    Py_RETURN_NONE;
}

static PyObject *set_thinker(PyObject *module, PyObject *arguments) {
    const cw_runtime *runtime = cw_running(PyModule_GetState(module));
    PyObject *object = NULL;
    PyObject *thinker = NULL;
    cw_self self;
    if (!runtime || !PyArg_ParseTuple(arguments, "OO", &object, &thinker) ||
        !cw_resolve_argument(runtime, object, "the thinker", &self)) {
        return NULL;
    }
    Py_XSETREF(((cw_entity_object *)object)->thinker,
               thinker == Py_None ? NULL : Py_NewRef(thinker));
    Py_RETURN_NONE;
}

PyObject *cw_keep_those_with(PyObject *list, PyObject *name) {
    PyObject *kept = list ? PyList_New(0) : NULL;
    for (Py_ssize_t i = 0; kept && i < PyList_GET_SIZE(list); i++) {
        PyObject *value = PyObject_GetAttr(PyList_GET_ITEM(list, i), name);
        int is_kept = value ? PyObject_IsTrue(value) : -1;
        Py_XDECREF(value);
        if (is_kept < 0 || (is_kept && PyList_Append(kept, PyList_GET_ITEM(list, i)) < 0)) {
            Py_CLEAR(kept);
        }
    }
    Py_XDECREF(list);
    return kept;
}

static PyObject *nearby_with(PyObject *module, PyObject *arguments) {
    const cw_runtime *runtime = cw_running(PyModule_GetState(module));
    PyObject *name = NULL;
    PyObject *space_object = NULL;
    PyObject *centre_object = NULL;
    double radius = 0;
    uint32_t space = 0;
    cw_vec3 centre;
    if (!runtime ||
        !PyArg_ParseTuple(arguments, "UOOd", &name, &space_object, &centre_object, &radius) ||
        !cw_position_from_python(runtime->interpreter, centre_object, &centre) ||
        !cw_space_from_python(runtime, space_object, &space)) {
        return NULL;
    }
    return cw_keep_those_with(cw_list_nearby(runtime, space, centre, fmax(radius, 0), NULL, NULL),
                              name);
}

static const PyMethodDef functions[] = {
    {"_warn", warn, METH_O, NULL},
    {"_setAlarm", set_alarm, METH_O, NULL},
    {"_setThinker", set_thinker, METH_VARARGS, NULL},
    {"_nearbyWith", nearby_with, METH_VARARGS, NULL},
    {"_findBlastVictims", cw_find_blast_victims, METH_VARARGS, NULL},
    {"_knockBack", cw_knock_back, METH_VARARGS, NULL},
    {0},
};

static bool fail(const cw_runtime *runtime, cw_problems *problems) {
    cw_error error;
    cw_fail_with_exception(&error);
    cw_problems_add(problems, CW_SEVERITY_ERROR, runtime->schema->root, 0,
                    "cannot start the gameplay layer: %s", error.message);
    return false;
}

int cw_gameplay_add_functions(PyObject *module) {
    int status = PyModule_AddFunctions(module, (PyMethodDef *)functions);
    return status < 0 ? status : cw_saves_add_functions(module);
}

bool cw_gameplay_start(cw_runtime *runtime, cw_problems *problems) {
    cw_gameplay *gameplay = &runtime->gameplay;
    gameplay->alarm = INFINITY;
    gameplay->module = PyImport_ImportModule("cellwright.gameplay.host");
    if (!gameplay->module) {
        return fail(runtime, problems);
    }
    gameplay->ring = cw_handler_find(runtime->interpreter, gameplay->module, "ring");
    gameplay->index = cw_handler_find(runtime->interpreter, gameplay->module, "index");
    const cw_settings *settings = runtime->config.cell.settings;
    PyObject *result =
        PyObject_CallMethod(gameplay->module, "start", "dsii", settings->tick_rate, settings->game,
                            (int)settings->deathmatch, runtime->troupe != NULL);
    Py_XDECREF(result);
    return result || fail(runtime, problems);
}

bool cw_gameplay_fit_class(cw_runtime *runtime, cw_class *class, cw_problems *problems) {
    PyObject *result = PyObject_CallMethod(runtime->gameplay.module, "fit", "O", class->object);
    class->is_named_from_birth = result == Py_True;
    Py_XDECREF(result);
    return result || fail(runtime, problems);
}

void cw_gameplay_stop(cw_runtime *runtime) {
    cw_gameplay *gameplay = &runtime->gameplay;
    if (gameplay->module) {
        Py_XDECREF(PyObject_CallMethod(gameplay->module, "stop", NULL));
        PyErr_Clear();
    }
    cw_handler_free(&gameplay->ring);
    cw_handler_free(&gameplay->index);
    Py_CLEAR(gameplay->module);
}

static void call_layer(cw_runtime *runtime, const cw_handler *handler, PyObject *argument) {
    PyObject *result =
        cw_handler_call(runtime->interpreter, handler, NULL, &argument, argument ? 1 : 0);
    if (!result) {
        cw_report_exception(runtime->interpreter, "a delayed call");
    }
    Py_XDECREF(result);
}

void cw_gameplay_index(cw_runtime *runtime, PyObject *object) {
    call_layer(runtime, &runtime->gameplay.index, object);
}

/* One call for each, so that each has its own time limit. */
void cw_gameplay_ring(void *context) {
    cw_runtime *runtime = context;
    if (runtime->troupe) {
        cw_retinue_tick(runtime);
    }
    while (runtime->gameplay.alarm <= cw_cell_time(runtime->cell) + ALARM_SLACK) {
        runtime->gameplay.alarm = INFINITY;
        call_layer(runtime, &runtime->gameplay.ring, NULL);
    }
    cw_tasks_run(runtime->interpreter, cw_cell_time(runtime->cell));
}

bool cw_gameplay_think(cw_runtime *runtime, PyObject *object, bool has_on_think) {
    cw_entity_object *self = (cw_entity_object *)object;
    if (!self->thinker) {
        return false;
    }
    cw_handler handler = {.function = Py_NewRef(self->thinker)};
    if (has_on_think) {
        Py_CLEAR(self->thinker);
    }
    cw_call_entity(runtime, object, &handler, "its think", NULL, 0);
    cw_watchdog_release(runtime->interpreter->watchdog, handler.function);
    return true;
}
