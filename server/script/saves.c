/* The native footing of saves, which are the Python package `cellwright.saves`. Its functions trust
 * that package, and the save's bytes not at all. */
#include "server/script/troupe.h"

#include "common/script/helper.h"
#include "server/cell/saves.h"
#include "server/store/store.h"

#define SAVE_CAPSULE "cw_saved_space"

static cw_runtime *runtime_of(PyObject *module) {
    return cw_running(PyModule_GetState(module));
}

static bool resolve(PyObject *module, PyObject *object, cw_self *self) {
    const cw_runtime *runtime = runtime_of(module);
    return runtime && cw_resolve_argument(runtime, object, "entity", self);
}

static PyObject *raise_save_error(const cw_error *error) {
    PyObject *package = PyImport_ImportModule("cellwright.saves");
    PyObject *class = package ? PyObject_GetAttrString(package, "SaveError") : NULL;
    if (class) {
        PyErr_Format(class, "%s", error->message);
    }
    Py_XDECREF(class);
    Py_XDECREF(package);
    return NULL;
}

/* ---- Saving ---- */

static int compare_slots(const void *left, const void *right) {
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

static PyObject *entities_in(PyObject *module, PyObject *space_object) {
    const cw_runtime *runtime = runtime_of(module);
    uint32_t space = 0;
    if (!runtime || !cw_space_from_python(runtime, space_object, &space)) {
        return NULL;
    }
    cw_u32_array slots = {0};
    cw_cell_query(runtime->cell, space, (cw_vec3){0}, 2 * CW_MAX_COORDINATE, &slots);
    if (slots.count) {
        qsort(slots.items, slots.count, sizeof *slots.items, compare_slots);
    }
    PyObject *list = cw_list_entities(runtime->cell, &slots, NULL, NULL);
    cw_array_free(&slots);
    return list;
}

static PyObject *is_kept_elsewhere(PyObject *module, PyObject *object) {
    cw_self self;
    if (!resolve(module, object, &self)) {
        return NULL;
    }
    return PyBool_FromLong(self.entity->is_player || self.entity->has_base);
}

static PyObject *login_name(PyObject *module, PyObject *object) {
    cw_self self;
    if (!resolve(module, object, &self)) {
        return NULL;
    }
    return self.entity->seat ? PyUnicode_FromString(self.entity->seat->name) : Py_NewRef(Py_None);
}

static PyObject *thinker_of(PyObject *module, PyObject *object) {
    cw_self self;
    if (!resolve(module, object, &self)) {
        return NULL;
    }
    PyObject *thinker = ((cw_entity_object *)object)->thinker;
    return Py_NewRef(thinker ? thinker : Py_None);
}

/* (space, entities) */
static PyObject *pack_space(PyObject *module, PyObject *arguments) {
    const cw_runtime *runtime = runtime_of(module);
    unsigned space = 0;
    PyObject *list = NULL;
    if (!runtime || !PyArg_ParseTuple(arguments, "IO!", &space, &PyList_Type, &list)) {
        return NULL;
    }
    CW_ARRAY(const cw_entity *) entities = {0};
    cw_self self;
    while (entities.count < PyList_GET_SIZE(list) &&
           resolve(module, PyList_GET_ITEM(list, entities.count), &self)) {
        cw_array_push(&entities, self.entity);
    }
    PyObject *bytes = NULL;
    if (!PyErr_Occurred()) {
        cw_buffer out = {0};
        cw_space_save(runtime->cell, space, entities.items, entities.count, &out);
        bytes = PyBytes_FromStringAndSize((const char *)out.data, (Py_ssize_t)out.size);
        cw_buffer_free(&out);
    }
    free((void *)entities.items);
    return bytes;
}

/* ---- Loading ---- */

static void free_save(PyObject *capsule) {
    cw_saved_space *saved = PyCapsule_GetPointer(capsule, SAVE_CAPSULE);
    cw_saved_space_free(saved);
    free(saved);
}

/* (bytes, the level's capsule or None): the save, its space and time, and each entity's id and
 * type.
 */
static PyObject *read_space(PyObject *module, PyObject *arguments) {
    const cw_runtime *runtime = runtime_of(module);
    const char *data = NULL;
    Py_ssize_t size = 0;
    PyObject *level = NULL;
    if (!runtime || !PyArg_ParseTuple(arguments, "y#O", &data, &size, &level)) {
        return NULL;
    }
    cw_saved_space *saved = cw_alloc(1, sizeof *saved);
    PyObject *capsule = PyCapsule_New(saved, SAVE_CAPSULE, free_save);
    cw_error error;
    if (!capsule) {
        free(saved);
        return NULL;
    }
    if (!cw_saved_space_read(runtime->cell, (cw_bytes){(const uint8_t *)data, (size_t)size},
                             level == Py_None ? NULL
                                              : PyCapsule_GetPointer(level, CW_LEVEL_CAPSULE),
                             saved, &error)) {
        Py_DECREF(capsule);
        return raise_save_error(&error);
    }
    PyObject *listed = PyList_New(0);
    for (uint32_t i = 0; listed && i < saved->entities.count; i++) {
        const cw_packed_entity *packed = &saved->entities.items[i];
        cw_list_take(&listed, Py_BuildValue("Is", packed->id, packed->type->name));
    }
    return Py_BuildValue("NIdN", capsule, saved->space, saved->time, listed);
}

static PyObject *room(PyObject *module, PyObject *unused) {
    (void)unused;
    const cw_runtime *runtime = runtime_of(module);
    return runtime ? PyLong_FromUnsignedLong(cw_cell_room(runtime->cell)) : NULL;
}

static PyObject *is_empty_but_for(PyObject *module, PyObject *arguments) {
    const cw_runtime *runtime = runtime_of(module);
    unsigned count = 0;
    if (!runtime || !PyArg_ParseTuple(arguments, "I", &count)) {
        return NULL;
    }
    return PyBool_FromLong(cw_cell_is_empty_but_for(runtime->cell, count));
}

/* (type name, id or 0): an object with no entity, which counts as destroyed. It gets a new id
 * unless that one may be kept. */
static PyObject *stand_in(PyObject *module, PyObject *arguments) {
    const cw_runtime *runtime = runtime_of(module);
    const char *name = NULL;
    int id = 0;
    if (!runtime || !PyArg_ParseTuple(arguments, "si", &name, &id)) {
        return NULL;
    }
    const cw_entity_type *type = cw_find_type(runtime->schema, name);
    PyObject *class = type ? runtime->classes[type->index].object : NULL;
    PyTypeObject *kind = class ? (PyTypeObject *)class : runtime->module->entity_type;
    cw_entity_object *object = (cw_entity_object *)kind->tp_alloc(kind, 0);
    if (object) {
        object->id = cw_cell_claim_id(runtime->cell, id > 0 ? (uint32_t)id : 0);
        object->type = type;
    }
    return (PyObject *)object;
}

static PyObject *clear(PyObject *module, PyObject *list) {
    const cw_runtime *runtime = runtime_of(module);
    cw_u32_array ids = {0};
    cw_self self;
    while (runtime && ids.count < PyList_Size(list) &&
           resolve(module, PyList_GET_ITEM(list, ids.count), &self)) {
        cw_array_push(&ids, self.entity->id);
    }
    bool is_ok = runtime && !PyErr_Occurred();
    if (is_ok) {
        cw_cell_clear(runtime->cell, &ids);
    }
    cw_array_free(&ids);
    return is_ok ? Py_NewRef(Py_None) : NULL;
}

static PyObject *resume_from(PyObject *module, PyObject *capsule) {
    const cw_runtime *runtime = runtime_of(module);
    const cw_saved_space *saved = runtime ? PyCapsule_GetPointer(capsule, SAVE_CAPSULE) : NULL;
    if (!saved) {
        return NULL;
    }
    cw_cell_resume_from(runtime->cell, saved);
    Py_RETURN_NONE;
}

static bool read_ids(PyObject *pairs, cw_id_map *ids) {
    for (Py_ssize_t i = 0; i < PyList_GET_SIZE(pairs); i++) {
        unsigned packed = 0;
        unsigned here = 0;
        if (!PyArg_ParseTuple(PyList_GET_ITEM(pairs, i), "II", &packed, &here)) {
            return false;
        }
        if (packed) {
            cw_id_map_set(ids, packed, here);
        }
    }
    return true;
}

static void give_scripts(cw_runtime *runtime, const cw_saved_space *saved, PyObject *objects) {
    for (uint32_t i = 0; i < saved->entities.count; i++) {
        cw_entity *entity = saved->entities.items[i].entity;
        cw_entity_object *object = (cw_entity_object *)PyList_GET_ITEM(objects, i);
        object->runtime = runtime;
        object->handle = cw_handle_of(entity);
        entity->script = Py_NewRef(object);
        if (runtime->troupe) {
            cw_troupe_enrol(runtime->troupe, object);
        }
    }
}

/* For each entity that was in a trap and is not here: the trap's owner, that entity's packed id,
 * and the rest of onLeaveTrap's arguments. */
static PyObject *list_departures(const cw_runtime *runtime, const cw_saved_space *saved) {
    PyObject *list = PyList_New(0);
    for (uint32_t i = 0; i < saved->entities.count; i++) {
        const cw_packed_entity *packed = &saved->entities.items[i];
        for (uint32_t j = 0; j < packed->traps.count; j++) {
            const cw_packed_trap *trap = &packed->traps.items[j];
            for (uint32_t k = 0; list && k < trap->inside.count; k++) {
                PyObject *user_data = cw_user_data_to_python(runtime, &trap->user_data);
                cw_list_take(&list,
                             Py_BuildValue("OIddIN", packed->entity->script, trap->inside.items[k],
                                           trap->range, trap->height, trap->id, user_data));
            }
        }
    }
    return list;
}

/* (save, space, its entities' stand-ins, pairs of ids, shift, whether other ids still hold) */
static PyObject *restore_space(PyObject *module, PyObject *arguments) {
    cw_runtime *runtime = runtime_of(module);
    PyObject *capsule, *objects, *pairs;
    cw_id_map ids = {0};
    cw_unpacking terms = {.ids = &ids};
    int keeps_other_ids = 0;
    cw_saved_space *saved = NULL;
    bool is_ok = runtime &&
                 PyArg_ParseTuple(arguments, "OIO!O!dp", &capsule, &terms.space, &PyList_Type,
                                  &objects, &PyList_Type, &pairs, &terms.shift, &keeps_other_ids) &&
                 (saved = PyCapsule_GetPointer(capsule, SAVE_CAPSULE)) &&
                 cw_require_space(runtime, terms.space) && read_ids(pairs, &ids);
    terms.keeps_other_ids = keeps_other_ids;
    cw_error error;
    if (is_ok && !cw_space_restore(runtime->cell, saved, &terms, &error)) {
        is_ok = raise_save_error(&error) != NULL;
    }
    cw_id_map_free(&ids);
    if (!is_ok) {
        return NULL;
    }
    give_scripts(runtime, saved, objects);
    return list_departures(runtime, saved);
}

/* ---- The store ---- */

static PyObject *check_space(PyObject *module, PyObject *space_object) {
    const cw_runtime *runtime = runtime_of(module);
    uint32_t space = 0;
    return runtime && cw_space_from_python(runtime, space_object, &space)
               ? PyLong_FromUnsignedLong(space)
               : NULL;
}

/* Whether a request has to wait for the tick to end, as it then will. */
static PyObject *wait_for_tick(PyObject *module, PyObject *unused) {
    (void)unused;
    cw_runtime *runtime = runtime_of(module);
    if (!runtime) {
        return NULL;
    }
    bool is_ticking = cw_cell_is_ticking(runtime->cell);
    runtime->has_unsent_saves |= is_ticking;
    return PyBool_FromLong(is_ticking);
}

/* (one of requests.py's kinds, ticket, name, data) */
static PyObject *ask(PyObject *module, PyObject *arguments) {
    static const cw_store_kind kinds[] = {CW_STORE_BLOB_PUT, CW_STORE_BLOB_GET,
                                          CW_STORE_BLOB_DELETE, CW_STORE_BLOB_LIST};
    const cw_runtime *runtime = runtime_of(module);
    unsigned kind = 0;
    unsigned long long ticket = 0;
    const char *name, *data;
    Py_ssize_t size = 0;
    if (!runtime || !PyArg_ParseTuple(arguments, "IKsy#", &kind, &ticket, &name, &data, &size)) {
        return NULL;
    }
    cw_store_send(runtime->config.store,
                  &(cw_store_message){.kind = kinds[kind % CW_COUNT_OF(kinds)],
                                      .port = CW_STORE_SAVES,
                                      .ticket = ticket,
                                      .name = cw_bytes_of_text(name),
                                      .data = {(const uint8_t *)data, (size_t)size}});
    Py_RETURN_NONE;
}

static PyObject *text_of(cw_bytes bytes) {
    return PyUnicode_DecodeUTF8((const char *)bytes.data, (Py_ssize_t)bytes.size, "replace");
}

static PyObject *data_of(const cw_store_message *reply) {
    if (reply->kind != CW_STORE_BLOB_LIST) {
        return PyBytes_FromStringAndSize((const char *)reply->data.data,
                                         (Py_ssize_t)reply->data.size);
    }
    PyObject *names = PyList_New(0);
    for (cw_reader reader = cw_reader_of(reply->data); names && reader.left;) {
        cw_list_take(&names, text_of(cw_read_sized(&reader)));
    }
    return names;
}

/* Takes the arguments. The watchdog is not armed, since a large space may rightly take long, and
 * one that was half loaded would be worse. The package guards each script that it calls. */
static void call_requests(const cw_runtime *runtime, const char *name, PyObject *arguments) {
    PyObject *module = arguments ? PyImport_ImportModule("cellwright.saves.requests") : NULL;
    PyObject *function = module ? PyObject_GetAttrString(module, name) : NULL;
    PyObject *result = function ? PyObject_Call(function, arguments, NULL) : NULL;
    if (!result) {
        cw_report_exception(runtime->interpreter, "a save or a load");
    }
    Py_XDECREF(result);
    Py_XDECREF(function);
    Py_XDECREF(module);
    Py_XDECREF(arguments);
}

void cw_runtime_tend_saves(cw_runtime *runtime) {
    if (runtime->has_unsent_saves) {
        runtime->has_unsent_saves = false;
        call_requests(runtime, "send_waiting", PyTuple_New(0));
    }
    cw_store_message reply;
    while (cw_store_receive(runtime->config.store, CW_STORE_SAVES, &reply)) {
        PyObject *refusal = reply.status == CW_STORE_OK ? Py_NewRef(Py_None) : text_of(reply.text);
        call_requests(
            runtime, "answer",
            Py_BuildValue("KNN", (unsigned long long)reply.ticket, refusal, data_of(&reply)));
    }
}

static const PyMethodDef functions[] = {
    {"_entitiesIn", entities_in, METH_O, NULL},
    {"_isKeptElsewhere", is_kept_elsewhere, METH_O, NULL},
    {"_loginName", login_name, METH_O, NULL},
    {"_thinkerOf", thinker_of, METH_O, NULL},
    {"_packSpace", pack_space, METH_VARARGS, NULL},
    {"_readSpace", read_space, METH_VARARGS, NULL},
    {"_room", room, METH_NOARGS, NULL},
    {"_isEmptyButFor", is_empty_but_for, METH_VARARGS, NULL},
    {"_standIn", stand_in, METH_VARARGS, NULL},
    {"_clear", clear, METH_O, NULL},
    {"_openLevel", cw_open_level, METH_O, NULL},
    {"_setLevel", cw_set_level, METH_VARARGS, NULL},
    {"_resumeFrom", resume_from, METH_O, NULL},
    {"_restoreSpace", restore_space, METH_VARARGS, NULL},
    {"_checkSpace", check_space, METH_O, NULL},
    {"_waitForTick", wait_for_tick, METH_NOARGS, NULL},
    {"_askForSave", ask, METH_VARARGS, NULL},
    {0},
};

int cw_saves_add_functions(PyObject *module) {
    return PyModule_AddFunctions(module, (PyMethodDef *)functions);
}
