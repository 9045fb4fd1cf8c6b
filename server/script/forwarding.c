/* Telling reals from ghosts, and keeping ghosts read-only. cellwright/borders is the other half. */
#include "server/script/borders.h"

#include "server/cluster/claims.h"

/* Real, a ghost, or out of reach. */
static bool lives_in_cluster(const cw_entity_object *object) {
    return object->troupe &&
           (cw_entity_of((PyObject *)object) || !cw_troupe_has_ended(object->troupe, object->id));
}

static bool is_ghost(PyObject *object) {
    const cw_entity *entity = cw_entity_of(object);
    return entity ? entity->is_ghost : lives_in_cluster((cw_entity_object *)object);
}

bool cw_needs_letter(PyObject *object) {
    const cw_entity_object *self = (cw_entity_object *)object;
    cw_runtime *runtime = NULL;
    const cw_entity *entity = cw_troupe_locate(self, &runtime);
    if (!entity || entity->is_ghost) {
        return entity || !cw_troupe_has_ended(self->troupe, self->id);
    }
    return runtime->running != object && runtime->frontier && !cw_is_test_acting(self->troupe) &&
           cw_courier_is_behind(cw_frontier_courier(runtime->frontier), self->id);
}

void cw_touch(PyObject *object) {
    cw_entity_object *self = (cw_entity_object *)object;
    cw_entity *entity = self->troupe ? cw_entity_of(object) : NULL;
    if (entity && !entity->is_ghost) {
        self->travel->is_touched = true;
        cw_replica_stir(entity->replica);
        cw_note_change(self->troupe);
    }
}

PyObject *cw_forward(PyObject *object, const char *path, PyObject *arguments, PyObject *keywords) {
    return cw_call_borders(((cw_entity_object *)object)->troupe->members.items[0], "forward_action",
                           "(OsOO)", object, path, arguments ? arguments : Py_None,
                           keywords ? keywords : Py_None);
}

PyObject *cw_forward_with(PyObject *object, const char *path, PyObject *argument) {
    PyObject *arguments = PyTuple_Pack(1, argument);
    PyObject *result = arguments ? cw_forward(object, path, arguments, NULL) : NULL;
    Py_XDECREF(arguments);
    return result;
}

bool cw_resolve_beside(cw_runtime *runtime, PyObject *object, const char *what, cw_self *out) {
    if (!cw_resolve_argument(runtime, object, what, out)) {
        return false;
    }
    if (out->runtime == runtime) {
        return true;
    }
    uint32_t id = out->entity->id;
    *out = (cw_self){cw_cell_find(runtime->cell, id), runtime->cell, runtime, out->interpreter};
    if (!out->entity) {
        PyErr_Format(runtime->module->ghost_error, "%s %u is out of reach, on another cell",
                     Py_TYPE(object)->tp_name, id);
    }
    return out->entity != NULL;
}

/* ---- Attributes ---- */

static PyObject *change_attribute(PyObject *object, PyObject *arguments, Py_ssize_t count) {
    PyObject *name = NULL;
    PyObject *value = NULL;
    const char *action = count == 2 ? "__setattr__" : "__delattr__";
    if (!PyArg_UnpackTuple(arguments, action, count, count, &name, &value)) {
        return NULL;
    }
    const cw_troupe *troupe = ((cw_entity_object *)object)->troupe;
    if (troupe && is_ghost(object)) {
        if (cw_is_test_acting(troupe)) {
            return cw_forward(object, action, arguments, NULL); /* it is on its way */
        }
        cw_resolve_real(object, &(cw_self){0}); /* which raises */
        return NULL;
    }
    cw_touch(object);
    return PyObject_GenericSetAttr(object, name, value) < 0 ? NULL : Py_NewRef(Py_None);
}

static PyObject *set_attribute(PyObject *object, PyObject *arguments) {
    return change_attribute(object, arguments, 2);
}

static PyObject *delete_attribute(PyObject *object, PyObject *arguments) {
    return change_attribute(object, arguments, 1);
}

/* As methods, and not as the type's slot, so that `object.__setattr__` still accepts entities. */
bool cw_guard_attributes(const cw_module_state *module, bool is_guarded) {
    static const PyMethodDef guards[] = {
        {"__setattr__", set_attribute, METH_VARARGS, NULL},
        {"__delattr__", delete_attribute, METH_VARARGS, NULL},
    };
    PyTypeObject *type = module->entity_type;
    bool is_ok = true;
    for (size_t i = 0; is_ok && i < CW_COUNT_OF(guards); i++) {
        PyObject *guard = is_guarded ? PyDescr_NewMethod(type, (PyMethodDef *)&guards[i]) : NULL;
        is_ok = (guard || !is_guarded) &&
                PyObject_SetAttrString((PyObject *)type, guards[i].ml_name, guard) == 0;
        Py_XDECREF(guard);
    }
    return is_ok;
}

/* ---- Entity's members ---- */

static PyObject *get_is_ghost(PyObject *object, void *closure) {
    (void)closure;
    return PyBool_FromLong(is_ghost(object));
}

static PyObject *get_is_in_reach(PyObject *object, void *closure) {
    (void)closure;
    return PyBool_FromLong(cw_entity_of(object) != NULL);
}

static PyObject *is_real(PyObject *object, PyObject *unused) {
    (void)unused;
    return PyBool_FromLong(!is_ghost(object));
}

static const PyGetSetDef attributes[] = {
    {"isGhost", get_is_ghost, NULL, NULL, NULL},
    {"isInReach", get_is_in_reach, NULL, NULL, NULL},
    {0},
};

static const PyMethodDef methods[] = {
    {"isReal", is_real, METH_NOARGS, NULL},
    {0},
};

const cw_members cw_border_members = {attributes, methods};

/* ---- The module's functions ---- */

static cw_entity_object *as_member(PyObject *module, PyObject *object) {
    const cw_module_state *state = PyModule_GetState(module);
    cw_entity_object *entity = (cw_entity_object *)object;
    return PyObject_TypeCheck(object, state->entity_type) && entity->troupe ? entity : NULL;
}

/* The runtime on which it is real, to whoever acts. */
static cw_runtime *owner_of(const cw_entity_object *object) {
    cw_runtime *runtime = NULL;
    const cw_entity *entity = object ? cw_troupe_locate(object, &runtime) : NULL;
    return entity && !entity->is_ghost ? runtime : NULL;
}

/* Whether a function that changes it must be forwarded. If not, that change is expected. */
static PyObject *is_elsewhere(PyObject *module, PyObject *object) {
    const cw_entity_object *entity = as_member(module, object);
    if (!entity) {
        Py_RETURN_FALSE;
    }
    const cw_runtime *owner = owner_of(entity);
    if (cw_needs_letter(object) || (owner && owner != owner->module->runtime)) {
        Py_RETURN_TRUE;
    }
    cw_touch(object);
    Py_RETURN_FALSE;
}

static cw_runtime *member_named(const cw_module_state *state, PyObject *id) {
    const cw_troupe *troupe = state->runtime && PyLong_Check(id) ? state->runtime->troupe : NULL;
    for (uint32_t i = 0; troupe && i < troupe->members.count; i++) {
        if (troupe->members.items[i]->member == PyLong_AsUnsignedLongMask(id)) {
            return troupe->members.items[i];
        }
    }
    return NULL;
}

/* (an entity or a cell's id, function, *arguments): calls it with that cell's Python state in
 * place, and as that entity's own code. Anything else stands for the cell that is in place. */
static PyObject *visit(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    if (count < 2) {
        return PyErr_Format(PyExc_TypeError, "_visit needs a place and a function");
    }
    cw_runtime *owner = owner_of(as_member(module, arguments[0]));
    cw_runtime *runtime = owner ? owner : member_named(PyModule_GetState(module), arguments[0]);
    if (!runtime) {
        return PyObject_Vectorcall(arguments[1], arguments + 2, (size_t)count - 2, NULL);
    }
    cw_turn turn = cw_turn_begin(runtime, owner ? arguments[0] : runtime->running);
    PyObject *result = PyObject_Vectorcall(arguments[1], arguments + 2, (size_t)count - 2, NULL);
    cw_turn_end(runtime, turn);
    return result;
}

/* While the test acts, the ids of all the cells. Otherwise it is empty. */
static PyObject *cells_in_view(PyObject *module, PyObject *unused) {
    (void)unused;
    const cw_runtime *runtime = ((cw_module_state *)PyModule_GetState(module))->runtime;
    const cw_troupe *troupe = runtime ? runtime->troupe : NULL;
    PyObject *ids = PyList_New(0);
    for (uint32_t i = 0; ids && cw_is_test_acting(troupe) && i < troupe->members.count; i++) {
        cw_list_take(&ids, PyLong_FromUnsignedLong(troupe->members.items[i]->member));
    }
    return ids;
}

static PyObject *pin(PyObject *module, PyObject *object) {
    const cw_runtime *owner = owner_of(as_member(module, object));
    if (owner && owner->frontier) {
        cw_touch(object);
        cw_frontier_pin(owner->frontier, cw_entity_of(object));
    }
    Py_RETURN_NONE;
}

/* (real entity, the id of the cell that it is to go to) */
static PyObject *summon(PyObject *module, PyObject *arguments) {
    PyObject *object = NULL;
    unsigned cell = 0;
    if (!PyArg_ParseTuple(arguments, "OI", &object, &cell)) {
        return NULL;
    }
    const cw_runtime *owner = owner_of(as_member(module, object));
    if (owner && owner->frontier) {
        cw_frontier_summon(owner->frontier, cw_entity_of(object), cell);
    }
    Py_RETURN_NONE;
}

/* (ghost) -> what the storage's `claim_of` gives for a real */
static PyObject *claim_of_ghost(PyObject *module, PyObject *object) {
    cw_self self;
    if (!as_member(module, object)) {
        return PyErr_Format(PyExc_TypeError, "%R is not a ghost", object);
    }
    if (!cw_resolve(object, &self)) {
        return NULL;
    }
    cw_claim claim = self.entity->is_ghost ? cw_claim_of_ghost(self.runtime->frontier, self.entity)
                                           : (cw_claim){0};
    return Py_BuildValue("(LiON)", (long long)claim.id, 0, Py_False,
                         PyBool_FromLong(claim.was_loaded));
}

/* (entity, whether it is its space's world entity) */
static PyObject *mark_world(PyObject *module, PyObject *arguments) {
    PyObject *object = NULL;
    int is_world = 0;
    if (!PyArg_ParseTuple(arguments, "Op", &object, &is_world)) {
        return NULL;
    }
    const cw_entity_object *entity = as_member(module, object);
    cw_runtime *owner = owner_of(entity);
    if (owner) {
        entity->travel->is_world = is_world;
        cw_note_world_entity(owner, cw_entity_of(object));
    }
    return pin(module, object);
}

/* The dict of its delayed calls, which is expected to change. */
static PyObject *calls_of(PyObject *module, PyObject *object) {
    cw_entity_object *entity = as_member(module, object);
    if (!entity || cw_troupe_has_ended(entity->troupe, entity->id)) {
        return PyDict_New();
    }
    cw_touch(object);
    if (!entity->travel->calls) {
        entity->travel->calls = PyDict_New();
    }
    return Py_XNewRef(entity->travel->calls);
}

static const PyMethodDef functions[] = {
    {"_isElsewhere", is_elsewhere, METH_O, NULL},
    {"_visit", CW_PY_FUNCTION(visit), METH_FASTCALL, NULL},
    {"_cellsInView", cells_in_view, METH_NOARGS, NULL},
    {"_pin", pin, METH_O, NULL},
    {"_summon", summon, METH_VARARGS, NULL},
    {"_claimOfGhost", claim_of_ghost, METH_O, NULL},
    {"_markWorld", mark_world, METH_VARARGS, NULL},
    {"_callsOf", calls_of, METH_O, NULL},
    {"_post", cw_py_post, METH_VARARGS, NULL},
    {"_reply", cw_py_reply, METH_VARARGS, NULL},
    {"_runExposed", cw_py_run_exposed, METH_VARARGS, NULL},
    {"_callClients", cw_py_call_clients, METH_VARARGS, NULL},
    {"_setReason", cw_py_set_reason, METH_VARARGS, NULL},
    {0},
};

int cw_borders_add_functions(PyObject *module) {
    PyObject *reasons = Py_BuildValue("(ii)", CW_HIDDEN, CW_SEEN_BY_HAND);
    int status = PyModule_AddObjectRef(module, "_SIGHT_REASONS", reasons);
    Py_XDECREF(reasons);
    return status < 0 ? status : PyModule_AddFunctions(module, (PyMethodDef *)functions);
}
