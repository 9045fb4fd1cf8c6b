/* Whose turn it is. */
#include "server/script/troupe.h"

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

static cw_troupe *create_troupe(cw_module_state *module) {
    PyObject *per_cell = PyImport_ImportModule("_cellwright_host.per_cell");
    PyObject *kept = per_cell ? PyObject_GetAttrString(per_cell, "kept") : NULL;
    Py_XDECREF(per_cell);
    if (!kept) {
        return NULL;
    }
    cw_troupe *troupe = cw_alloc(1, sizeof *troupe);
    troupe->module = module;
    troupe->kept = kept;
    return troupe;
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
        cw_troupe_free_objects(troupe);
        Py_DECREF(troupe->kept);
        cw_array_free(&troupe->members);
        free(troupe);
    }
    runtime->troupe = NULL;
    return !kept;
}
