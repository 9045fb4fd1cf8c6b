#include "server/script/troupe.h"

#include "server/script/commons.h"

void cw_runtime_join_commons(cw_runtime *runtime, cw_commons_access commons) {
    cw_runtime *visited_from = cw_troupe_visit(runtime);
    cw_binding_join(&runtime->binding, commons);
    cw_troupe_return(visited_from);
}

void cw_runtime_take_global(cw_runtime *runtime, cw_bytes key, const cw_bytes *value) {
    cw_binding_take_global(&runtime->binding, key, value);
}

/* Cells that share an interpreter have heard already. */
void cw_runtime_note_made_again(cw_runtime *runtime, uint32_t id) {
    if (!runtime->troupe->is_shared) {
        cw_troupe_set_ended(runtime->troupe, id, false);
    }
}

bool cw_runtime_has_delayed_targets(cw_runtime *runtime) {
    cw_runtime *visited_from = cw_troupe_visit(runtime);
    PyObject *result = cw_call_borders(runtime, "has_delayed_targets", "()");
    bool has_any = result == Py_True;
    if (!result) {
        cw_report_exception(runtime->interpreter, "draining");
    }
    Py_XDECREF(result);
    cw_troupe_return(visited_from);
    return has_any;
}

void cw_runtime_tell_siblings(cw_runtime *runtime, void (*tell)(void *context, cw_bytes news),
                              cw_bytes news) {
    const cw_troupe *troupe = runtime->troupe;
    if (!cw_is_test_acting(troupe)) {
        return;
    }
    cw_runtime *in_place = troupe->module->runtime;
    for (uint32_t i = 0; i < troupe->members.count; i++) {
        cw_runtime *sibling = troupe->members.items[i];
        if (sibling != runtime && sibling->binding.commons.context) {
            cw_runtime_enter(sibling);
            tell(sibling->binding.commons.context, news);
        }
    }
    cw_runtime_enter(NULL);
    cw_troupe_switch(in_place);
}

bool cw_runtime_reloads_for(const cw_runtime *runtime, uint32_t starter) {
    const cw_troupe *troupe = runtime->troupe;
    for (uint32_t i = 0; i < troupe->members.count; i++) {
        if (troupe->members.items[i]->member == starter) {
            return false;
        }
    }
    return troupe->members.items[0] == runtime;
}
