/* The cell's side of a reload. */
#include "server/script/troupe.h"

#include "common/script/reload.h"
#include "server/cell/handling.h"

/* All that is looked up in one import of the scripts. */
typedef struct cw_cell_code {
    cw_scripts scripts;
    cw_class *classes;
    uint32_t *handled;
} cw_cell_code;

static void swap_classes(cw_runtime *runtime, cw_cell_code *code) {
    cw_cell_code running = {code->scripts, runtime->classes, runtime->handled};
    runtime->classes = code->classes;
    runtime->handled = code->handled;
    *code = running;
}

void cw_runtime_stage(cw_runtime *runtime, const cw_schema *schema, cw_problems *problems) {
    cw_cell_code *staged = runtime->staged = cw_alloc(1, sizeof *staged);
    /* As at a start, a script cannot spawn while it is imported. That could not be undone. */
    runtime->module->shared.running = NULL;
    if (cw_scripts_stage(&staged->scripts, runtime->interpreter, schema, CW_ROLE_CELL, problems)) {
        cw_runtime fitting = *runtime;
        fitting.scripts = staged->scripts;
        cw_classes_prepare(&fitting, problems);
        staged->classes = fitting.classes;
        staged->handled = fitting.handled;
    }
    runtime->module->shared.running = &runtime->module->runtime->binding;
}

static void free_classes(const cw_runtime *runtime, const cw_cell_code *code) {
    cw_runtime loser = {
        .schema = runtime->schema, .classes = code->classes, .handled = code->handled};
    cw_classes_free(&loser);
}

void cw_runtime_settle(cw_runtime *runtime, bool adopts, cw_problems *problems) {
    cw_cell_code *code = runtime->staged;
    runtime->staged = NULL;
    if (adopts) {
        swap_classes(runtime, code);
        cw_cell_change_handled(runtime->cell, runtime->handled);
        cw_troupe_share_code(runtime);
        Py_XDECREF(PyObject_CallMethod(runtime->gameplay.module, "forget_classes", NULL));
        PyErr_Clear();
    }
    free_classes(runtime, code);
    cw_scripts_settle(&runtime->scripts, &code->scripts, adopts, problems);
    free(code);
    if (runtime->troupe) {
        Py_XDECREF(cw_call_borders(runtime, "forget_classes", "()"));
        PyErr_Clear();
    }
    if (adopts) {
        cw_find_main_hooks(runtime);
        cw_troupe_share_code(runtime);
    }
}

void cw_runtime_announce(cw_runtime *runtime, const char *refusal) {
    cw_scripts_announce(&runtime->scripts, refusal);
}
