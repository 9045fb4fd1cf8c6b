/* Whose turn it is. */
#include "server/script/borders.h"

#include "server/cell/handling.h"
#include "server/cluster/frontier.h"

/* Leaves the attribute's value with one runtime, and gives it the other's. */
static bool swap_attribute(PyObject *entry, Py_ssize_t index, cw_runtime *from, cw_runtime *to) {
    PyObject *owner = PyTuple_GET_ITEM(entry, 0);
    PyObject *name = PyTuple_GET_ITEM(entry, 1);
    PyObject *key = PyLong_FromSsize_t(index);
    PyObject *old = key ? PyObject_GetAttr(owner, name) : NULL;
    PyObject *new = NULL;
    if (old && PyDict_SetItem(from->set_aside, key, old) == 0) {
        new = Py_XNewRef(PyDict_GetItem(to->set_aside, key));
        new = new ? new : PyObject_CallNoArgs(PyTuple_GET_ITEM(entry, 2));
    }
    bool is_ok = new &&PyObject_SetAttr(owner, name, new) == 0;
    Py_XDECREF(new);
    Py_XDECREF(old);
    Py_XDECREF(key);
    return is_ok;
}

cw_runtime *cw_troupe_switch(cw_runtime *runtime) {
    cw_troupe *troupe = runtime->troupe;
    cw_runtime *from = troupe->module->runtime;
    if (from == runtime) {
        return from;
    }
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    for (Py_ssize_t i = 0; i < PyList_GET_SIZE(troupe->kept); i++) {
        if (!swap_attribute(PyList_GET_ITEM(troupe->kept, i), i, from, runtime)) {
            cw_report_exception(runtime->interpreter, "changing from cell to cell");
        }
    }
    PyDict_Clear(runtime->set_aside);
    PyErr_Restore(type, value, traceback);

    cw_core_state *core = runtime->interpreter->core;
    from->task_alarm = core->task_alarm;
    core->task_alarm = runtime->task_alarm;
    troupe->module->runtime = runtime;
    troupe->module->shared.running = &runtime->binding;
    troupe->converter = runtime->converter;
    return from;
}

cw_turn cw_turn_begin(cw_runtime *runtime, PyObject *object) {
    cw_turn turn = {cw_troupe_visit(runtime), runtime->running};
    runtime->running = object;
    if (object) {
        cw_touch(object);
    }
    return turn;
}

void cw_turn_end(cw_runtime *runtime, cw_turn turn) {
    runtime->running = turn.was_running;
    cw_troupe_return(turn.visited_from);
}

PyObject *cw_call_borders(const cw_runtime *runtime, const char *function, const char *format,
                          ...) {
    va_list values;
    va_start(values, format);
    PyObject *arguments = Py_VaBuildValue(format, values);
    va_end(values);
    PyObject *callable =
        arguments ? PyObject_GetAttrString(runtime->troupe->python.host, function) : NULL;
    PyObject *result = callable ? PyObject_CallObject(callable, arguments) : NULL;
    Py_XDECREF(callable);
    Py_XDECREF(arguments);
    return result;
}

static cw_runtime *owner_of_place(const cw_troupe *troupe, const cw_runtime *asked, uint32_t space,
                                  cw_vec3 position) {
    uint32_t home = asked->frontier ? cw_frontier_home_of(asked->frontier, space, position) : 0;
    for (uint32_t i = 0; home && i < troupe->members.count; i++) {
        if (troupe->members.items[i]->member == home) {
            return troupe->members.items[i];
        }
    }
    return (cw_runtime *)asked;
}

cw_runtime *cw_runtime_at(const cw_runtime *runtime, uint32_t space, cw_vec3 position) {
    const cw_troupe *troupe = runtime->troupe;
    return cw_is_test_acting(troupe) ? owner_of_place(troupe, runtime, space, position)
                                     : (cw_runtime *)runtime;
}

static cw_troupe *troupe_of_interpreter(void) {
    PyObject *module = PyDict_GetItemString(PyImport_GetModuleDict(), "_cellwright_cell");
    const cw_module_state *state = module ? PyModule_GetState(module) : NULL;
    return state && state->runtime ? state->runtime->troupe : NULL;
}

cw_runtime *cw_runtime_enter(cw_runtime *runtime) {
    cw_troupe *troupe = runtime ? runtime->troupe : troupe_of_interpreter();
    if (!troupe) {
        return NULL;
    }
    cw_runtime *previous = troupe->acting;
    troupe->acting = runtime;
    cw_troupe_switch(
        runtime ? runtime
                : owner_of_place(troupe, troupe->members.items[0], CW_DEFAULT_SPACE, (cw_vec3){0}));
    return previous;
}

bool cw_runtime_take_test_changes(cw_runtime *runtime) {
    cw_troupe *troupe = runtime->troupe;
    troupe->is_catching_up = troupe->has_test_changed;
    troupe->has_test_changed = false;
    return troupe->is_catching_up;
}

static void take_code(cw_runtime *runtime, const cw_runtime *from) {
    runtime->scripts = from->scripts;
    runtime->classes = from->classes;
    runtime->handled = from->handled;
    runtime->on_start = from->on_start;
    runtime->on_cell_start = from->on_cell_start;
    runtime->on_login = from->on_login;
    runtime->on_stop = from->on_stop;
}

void cw_troupe_share_code(const cw_runtime *runtime) {
    for (uint32_t i = 0; runtime->troupe && i < runtime->troupe->members.count; i++) {
        cw_runtime *member = runtime->troupe->members.items[i];
        if (member != runtime) {
            take_code(member, runtime);
            cw_cell_change_handled(member->cell, member->handled);
        }
    }
}

static void free_troupe(cw_troupe *troupe) {
    Py_XDECREF(troupe->kept);
    Py_XDECREF(troupe->python.host);
    Py_XDECREF(troupe->python.call_id_type);
    Py_XDECREF(troupe->python.groups_key);
    Py_XDECREF(troupe->python.components_key);
    cw_array_free(&troupe->members);
    free(troupe);
}

static cw_troupe *create_troupe(cw_module_state *module) {
    cw_troupe *troupe = cw_alloc(1, sizeof *troupe);
    troupe->module = module;
    PyObject *host = troupe->python.host = PyImport_ImportModule("cellwright.borders.host");
    if (host && (troupe->python.call_id_type = PyObject_GetAttrString(host, "CallId")) &&
        (troupe->python.groups_key = PyObject_GetAttrString(host, "GROUPS")) &&
        (troupe->python.components_key = PyObject_GetAttrString(host, "COMPONENTS")) &&
        (troupe->kept = PyObject_CallMethod(host, "start", NULL)) &&
        cw_guard_attributes(module, true)) {
        return troupe;
    }
    free_troupe(troupe);
    return NULL;
}

static void end_troupe(cw_troupe *troupe) {
    cw_troupe_free_objects(troupe);
    PyObject *result = PyObject_CallMethod(troupe->python.host, "stop", NULL);
    if (!result || !cw_guard_attributes(troupe->module, false)) {
        cw_report_exception(troupe->module->interpreter, "ending the cluster's scripts");
    }
    Py_XDECREF(result);
    free_troupe(troupe);
}

bool cw_troupe_admit(cw_runtime *runtime) {
    const cw_runtime *sibling = runtime->config.sibling;
    runtime->task_alarm = INFINITY;
    if (!(runtime->set_aside = PyDict_New()) ||
        !(runtime->troupe = sibling ? sibling->troupe : create_troupe(runtime->module))) {
        return false;
    }
    cw_array_push(&runtime->troupe->members, runtime);
    if (sibling) {
        runtime->troupe->is_shared = true;
        take_code(runtime, sibling);
        cw_troupe_switch(runtime);
    }
    return true;
}

bool cw_troupe_dismiss(cw_runtime *runtime) {
    cw_troupe *troupe = runtime->troupe;
    cw_drop_ghost_mirrors(runtime);
    cw_array_free(&runtime->ghost_mirrors);
    cw_array_free(&runtime->errands);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < troupe->members.count; i++) {
        if (troupe->members.items[i] != runtime) {
            troupe->members.items[kept++] = troupe->members.items[i];
        }
    }
    troupe->members.count = kept;
    if (kept) {
        troupe->module->runtime = runtime;
        cw_runtime_enter(troupe->acting == runtime ? NULL : troupe->acting);
    } else {
        end_troupe(troupe);
    }
    runtime->troupe = NULL;
    return !kept;
}
