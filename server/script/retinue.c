/* CW_RETINUE_SCRIPT: entities' objects as they become ghosts, reals, and ghosts again. Where cells
 * share an interpreter all is packed and sent as in production, but the one object needs it only
 * when it is restored. */
#include "server/script/borders.h"

#include <sodium.h>

#include "common/core/prefetch.h"
#include "common/script/tasks.h"
#include "common/script/watchdog.h"
#include "server/binding/in_place.h"
#include "server/cell/bodies.h"
#include "server/cluster/frontier.h"
#include "server/script/luggage.h"

/* For how long an entity that should leave waits for its tasks to end. */
#define LONGEST_HOLD_SECONDS 2.0

enum {
    /* Each tick's search for changes that no assignment made. */
    SLOTS_SEARCHED = 512,
    OBJECTS_SEARCHED = 16,
};

/* A ghost's bytes are these flags, a login name, its scalars, and then its other attributes if they
 * have changed. Most changes are to scalars, and most bytes are in the others. */
enum {
    HAS_CLIENT = 1 << 0,
    IS_WORLD = 1 << 1,
    HAS_GROUPS = 1 << 2,
};

static uint64_t digest_of(uint64_t seed, const cw_buffer *bytes, size_t from) {
    uint64_t key[2] = {seed};
    uint64_t digest = 0;
    crypto_shorthash((uint8_t *)&digest, bytes->data + from, bytes->size - from, (uint8_t *)key);
    return digest;
}

static void settle(const cw_runtime *runtime, const cw_entity_object *object, const char *what) {
    if (PyErr_Occurred()) {
        cw_report_exception(runtime->interpreter, "%s %u: %s", object->type->name, object->id,
                            what);
    }
}

/* Borrowed. NULL if it has none. */
static PyObject *dict_of(cw_entity_object *object) {
    PyObject **place = _PyObject_GetDictPtr((PyObject *)object);
    return place ? *place : NULL;
}

static bool has_groups(const cw_runtime *runtime, cw_entity_object *object) {
    PyObject *dict = dict_of(object);
    return dict && PyDict_GetItem(dict, runtime->troupe->python.groups_key);
}

static bool has_tasks(const cw_runtime *runtime, cw_entity_object *object) {
    return cw_tasks_exist_of(runtime->interpreter, (PyObject *)object);
}

static void tell_python(const cw_runtime *runtime, const char *function, cw_entity_object *object) {
    cw_watchdog_arm(runtime->interpreter->watchdog);
    Py_XDECREF(cw_call_borders(runtime, function, "(O)", object));
    cw_watchdog_disarm(runtime->interpreter->watchdog);
    settle(runtime, object, "crossing a border");
}

static void put_all(cw_luggage *luggage, PyObject *dict) {
    PyObject *key = NULL;
    PyObject *value = NULL;
    for (Py_ssize_t at = 0; dict && PyDict_Next(dict, &at, &key, &value);) {
        cw_luggage_put(luggage, key, value);
    }
}

static void close_luggage(cw_luggage *luggage, cw_entity_object *object) {
    cw_luggage_close(luggage);
    settle(luggage->runtime, object, "packing for another cell");
}

/* Makes its attributes those with names in `items`, and gives it the thinker and calls there. */
static void take_items(const cw_runtime *runtime, cw_entity_object *object, PyObject *items) {
    Py_CLEAR(object->thinker);
    Py_CLEAR(object->travel->calls);
    PyObject *old = dict_of(object);
    PyObject *fresh = PyDict_New();
    PyObject *components_key = runtime->troupe->python.components_key;
    PyObject *components = old ? PyDict_GetItem(old, components_key) : NULL;
    bool is_ok = fresh && (!components || PyDict_SetItem(fresh, components_key, components) == 0);
    PyObject *key = NULL;
    PyObject *value = NULL;
    for (Py_ssize_t at = 0; is_ok && PyDict_Next(items, &at, &key, &value);) {
        if (key == Py_None) {
            object->thinker = value == Py_None ? NULL : Py_NewRef(value);
        } else if (PyLong_Check(key)) {
            is_ok = (object->travel->calls || (object->travel->calls = PyDict_New())) &&
                    PyDict_SetItem(object->travel->calls, key, value) == 0;
        } else {
            is_ok = PyDict_SetItem(fresh, key, value) == 0;
        }
    }
    if (is_ok && (old || PyDict_GET_SIZE(fresh))) {
        PyObject_GenericSetDict((PyObject *)object, fresh, NULL);
    }
    Py_XDECREF(fresh);
}

/* ---- Ghosts ---- */

static void on_ghost(void *context, cw_entity *ghost) {
    cw_runtime *runtime = context;
    cw_entity_object *object = cw_troupe_need_object(runtime, ghost->id, ghost->replica->type);
    if (!object) {
        abort(); /* out of memory, as in cw_alloc */
    }
    ghost->script = object;
    if (!runtime->troupe->is_shared) {
        cw_troupe_set_ended(runtime->troupe, ghost->id, false);
    }
    if (!runtime->troupe->is_shared || !object->runtime) {
        object->runtime = runtime;
        object->handle = cw_handle_of(ghost);
    }
}

static void remember_login(cw_entity_object *object, const char *name) {
    free(object->travel->login_name);
    object->travel->login_name = name ? cw_copy_string(name) : NULL;
}

static void write_head(const cw_runtime *runtime, const cw_entity *entity, cw_buffer *out) {
    cw_entity_object *object = entity->script;
    const char *login = cw_login_name_of(entity);
    cw_write_u8(out, (login ? HAS_CLIENT : 0) | (object->travel->is_world ? IS_WORLD : 0) |
                         (has_groups(runtime, object) ? HAS_GROUPS : 0));
    if (login) {
        cw_write_sized(out, (cw_bytes){(const uint8_t *)login, strlen(login) + 1});
    }
}

void cw_note_world_entity(cw_runtime *runtime, const cw_entity *entity) {
    bool is_world = ((cw_entity_object *)entity->script)->travel->is_world;
    cw_scene *scene = cw_cell_scene(runtime->cell, entity->replica->space);
    if (is_world || scene->world_entity == entity->id) {
        scene->world_entity = is_world ? entity->id : 0;
    }
    runtime->has_world_entity = true;
}

static unsigned read_head(cw_runtime *runtime, const cw_entity *entity, cw_reader *reader) {
    cw_entity_object *object = entity->script;
    unsigned flags = cw_read_u8(reader);
    cw_bytes login = flags & HAS_CLIENT ? cw_read_sized(reader) : (cw_bytes){0};
    remember_login(object, login.size && !login.data[login.size - 1] ? (char *)login.data : NULL);
    if (!runtime->troupe->is_shared || !object->travel->is_native) {
        object->travel->is_world = flags & IS_WORLD;
    }
    if (flags & IS_WORLD || runtime->has_world_entity) {
        cw_note_world_entity(runtime, entity);
    }
    return flags;
}

/* Returns a digest of their names. */
static uint64_t write_attributes(cw_runtime *runtime, cw_entity_object *object, bool are_scalars,
                                 cw_buffer *out) {
    cw_luggage luggage = {runtime, are_scalars ? NULL : (PyObject *)object, CW_JOURNEY_GHOST,
                          .out = out};
    PyObject *dict = dict_of(object);
    PyObject *key = NULL;
    PyObject *value = NULL;
    uint64_t names = 0;
    for (Py_ssize_t at = 0; dict && PyDict_Next(dict, &at, &key, &value);) {
        if (PyUnicode_CheckExact(key) && cw_is_scalar(value) == are_scalars) {
            names += (uint64_t)PyObject_Hash(key);
            cw_luggage_put(&luggage, key, value);
        }
    }
    close_luggage(&luggage, object);
    object->travel->has_mutable |= luggage.has_mutable;
    return names;
}

static void write_ghost(void *context, cw_entity *real, bool is_whole, cw_buffer *out) {
    cw_runtime *runtime = context;
    cw_entity_object *object = real->script;
    if (!object) {
        return; /* its script failed to start */
    }
    cw_travel *travel = object->travel;
    bool has_client = real->seat != NULL;
    if (!is_whole && !travel->is_touched && travel->had_client == has_client) {
        return;
    }
    size_t start = out->size;
    write_head(runtime, real, out);
    uint64_t names = write_attributes(runtime, object, true, out);
    size_t middle = out->size;
    uint64_t scalars = digest_of(0, out, start);
    write_attributes(runtime, object, false, out);
    if (is_whole) {
        return;
    }
    uint64_t others = digest_of(names + out->data[start], out, middle);
    if (others == travel->told_others) {
        out->size = scalars == travel->told_scalars ? start : middle;
    }
    travel->told_scalars = scalars;
    travel->told_others = others;
    travel->had_client = has_client;
    /* Its own code may be part of the way through, if that has just sent a letter. */
    travel->is_touched = runtime->running == (PyObject *)object;
}

static void read_attributes(cw_runtime *runtime, cw_entity_object *object, cw_reader *reader) {
    PyObject *items = PyDict_New();
    if (items && cw_luggage_open(runtime, reader, Py_None, Py_None, items)) {
        if (!reader->left) {
            PyObject *dict = dict_of(object);
            if (dict) {
                PyDict_Update(dict, items);
            }
        } else if (cw_luggage_open(runtime, reader, (PyObject *)object, Py_None, items)) {
            take_items(runtime, object, items);
        }
    }
    Py_XDECREF(items);
}

static void read_ghost(void *context, cw_entity *ghost, cw_bytes bytes) {
    cw_runtime *runtime = context;
    cw_entity_object *object = ghost->script;
    cw_reader reader = cw_reader_of(bytes);
    unsigned flags = read_head(runtime, ghost, &reader);
    if (!runtime->troupe->is_shared || !object->travel->is_native) {
        cw_watchdog_arm(runtime->interpreter->watchdog);
        read_attributes(runtime, object, &reader);
        cw_watchdog_disarm(runtime->interpreter->watchdog);
        settle(runtime, object, "updating its ghost");
    }
    if (flags & HAS_GROUPS) {
        tell_python(runtime, "regroup", object);
    }
}

/* ---- Reals ---- */

static void write_state(cw_runtime *runtime, cw_entity_object *object, cw_journey journey,
                        cw_buffer *out) {
    cw_luggage luggage = {runtime, (PyObject *)object, journey, .out = out};
    put_all(&luggage, dict_of(object));
    if (object->thinker) {
        cw_luggage_put(&luggage, Py_None, object->thinker);
    }
    put_all(&luggage, object->travel->calls);
    close_luggage(&luggage, object);
    object->travel->has_mutable = luggage.has_mutable;
}

/* Properties travel as C values, which lack what was changed inside an `implementedBy` object. */
static void on_packing(void *context, cw_entity *real) {
    const cw_runtime *runtime = context;
    if (!runtime->classes[real->replica->type->index].has_user_objects || !real->script) {
        return;
    }
    /* Asking whether it may change would stir it, and so put it in every checkpoint. */
    cw_property_access access = cw_cell_property_access;
    access.allows_change = NULL;
    PyObject *object = Py_NewRef(real->script);
    cw_take_in_place_changes(&access, object);
    Py_DECREF(object);
}

static void write_real(void *context, cw_entity *real, uint32_t to, cw_buffer *out) {
    cw_runtime *runtime = context;
    cw_entity_object *object = real->script;
    if (!object) {
        return;
    }
    write_head(runtime, real, out);
    size_t start = out->size;
    write_state(runtime, object, CW_JOURNEY_REAL, out);
    if (object->travel->has_mutable) {
        object->travel->searched = digest_of(0, out, start);
    }
    if (to) {
        remember_login(object, cw_login_name_of(real));
    }
}

static void expect(void *context, const cw_entity *real) {
    (void)context;
    cw_entity_object *object = real->script;
    if (object) {
        __builtin_prefetch(object->travel);
        /* Python keeps the pointer to an object's attributes in front of it. */
        __builtin_prefetch((const char *)object - CW_CACHE_LINE / 2);
    }
}

static bool holds_back(void *context, cw_entity *real) {
    cw_runtime *runtime = context;
    cw_entity_object *object = real->script;
    /* Their clients' requests and their mail may be waiting here for the next tick. */
    if (runtime->troupe->is_catching_up && (real->seat || real->has_base)) {
        return true;
    }
    if (!object || !has_tasks(runtime, object)) {
        return false;
    }
    double now = cw_cell_time(runtime->cell);
    cw_travel *travel = object->travel;
    /* An earlier hold ended when it turned back. */
    if (!travel->held_until || now > travel->held_until + LONGEST_HOLD_SECONDS) {
        travel->held_until = now + LONGEST_HOLD_SECONDS;
        travel->is_overdue = false;
    }
    /* They end while it is real, so that what their `finally` blocks do goes with it. */
    if (now >= travel->held_until && !travel->is_overdue) {
        travel->is_overdue = true;
        cw_array_push(&runtime->errands, (cw_border_errand){real->id, CW_ERRAND_END_TASKS});
        return true;
    }
    return !travel->is_overdue;
}

static void on_demoted(void *context, cw_entity *ghost) {
    cw_runtime *runtime = context;
    cw_entity_object *object = ghost->script;
    PyObject *calls = object ? object->travel->calls : NULL;
    if (object && ((calls && PyDict_GET_SIZE(calls)) || has_tasks(runtime, object))) {
        tell_python(runtime, "depart", object);
    }
    if (object && !runtime->troupe->is_shared) {
        cw_entity_object_clear(object);
    }
}

/* What a sibling left in the object, under the keys of its luggage. */
static PyObject *list_state(cw_entity_object *object) {
    PyObject *items = dict_of(object) ? PyDict_Copy(dict_of(object)) : PyDict_New();
    if (items && ((object->thinker && PyDict_SetItem(items, Py_None, object->thinker) < 0) ||
                  (object->travel->calls && PyDict_Update(items, object->travel->calls) < 0))) {
        Py_CLEAR(items);
    }
    return items;
}

static void read_state(cw_runtime *runtime, cw_entity_object *object, cw_reader *reader,
                       bool is_restored) {
    bool is_at_hand = runtime->troupe->is_shared && object->travel->is_native;
    bool is_needed = is_restored || !is_at_hand;
    PyObject *by_reference = is_at_hand && is_needed ? list_state(object) : Py_NewRef(Py_None);
    PyObject *items = by_reference ? PyDict_New() : NULL;
    if (items) {
        /* If it fails part of the way, some of its state is better than none. */
        cw_luggage_open(runtime, reader, is_needed ? (PyObject *)object : Py_None, by_reference,
                        items);
        settle(runtime, object, "unpacking its state");
    }
    if (items && is_needed) {
        cw_entity_object_clear(object);
        take_items(runtime, object, items);
    }
    Py_XDECREF(items);
    Py_XDECREF(by_reference);
}

static void read_real(void *context, cw_entity *real, cw_bytes bytes, bool is_restored) {
    cw_runtime *runtime = context;
    cw_entity_object *object = real->script;
    cw_travel *travel = object->travel;
    object->runtime = runtime;
    object->handle = cw_handle_of(real);
    cw_troupe_set_ended(runtime->troupe, real->id, false);
    cw_drop_ghost_mirrors(runtime);
    if (!bytes.size) {
        return;
    }
    cw_reader reader = cw_reader_of(bytes);
    unsigned flags = read_head(runtime, real, &reader);
    cw_watchdog_arm(runtime->interpreter->watchdog);
    read_state(runtime, object, &reader, is_restored);
    cw_watchdog_disarm(runtime->interpreter->watchdog);
    settle(runtime, object, "unpacking its state");
    travel->is_native = travel->is_touched = true;
    travel->told_others = 0;
    travel->held_until = 0;
    if (flags & (HAS_GROUPS | HAS_CLIENT) || (travel->calls && PyDict_GET_SIZE(travel->calls))) {
        tell_python(runtime, "arrive", object);
    }
    const cw_class *class = &runtime->classes[object->type->index];
    if (cw_handler_exists(is_restored ? &class->on_restore : &class->on_entered_cell)) {
        cw_border_errand_kind kind = is_restored ? CW_ERRAND_GREET_RESTORED : CW_ERRAND_GREET;
        cw_array_push(&runtime->errands, (cw_border_errand){real->id, kind});
    }
}

static void on_removing(void *context, cw_entity *real) {
    cw_troupe_set_ended(((cw_runtime *)context)->troupe, real->id, true);
}

/* Cells that share an interpreter have heard already. */
static void on_ended(void *context, uint32_t id) {
    cw_troupe *troupe = ((cw_runtime *)context)->troupe;
    if (!troupe->is_shared) {
        cw_troupe_set_ended(troupe, id, true);
    }
}

/* ---- The tick ---- */

static void run_errand(cw_runtime *runtime, cw_border_errand_kind kind, PyObject *object) {
    const cw_class *class = &runtime->classes[((cw_entity_object *)object)->type->index];
    if (kind == CW_ERRAND_GREET) {
        cw_call_entity(runtime, object, &class->on_entered_cell, "onEnteredCell", NULL, 0);
    } else if (kind == CW_ERRAND_GREET_RESTORED) {
        cw_call_entity(runtime, object, &class->on_restore, "onRestore", NULL, 0);
    } else {
        tell_python(runtime, "end_tasks", (cw_entity_object *)object);
    }
}

static void run_errands(cw_runtime *runtime) {
    for (uint32_t i = 0; i < runtime->errands.count; i++) {
        const cw_entity *real = cw_cell_find(runtime->cell, runtime->errands.items[i].id);
        if (real && !real->is_ghost) {
            run_errand(runtime, runtime->errands.items[i].kind, real->script);
        }
    }
    runtime->errands.count = 0;
}

/* Such as another entity's `other.items.append(x)`. */
static void search_for_changes(cw_runtime *runtime) {
    cw_buffer bytes = {0};
    for (uint32_t slots = 0, objects = 0; slots < SLOTS_SEARCHED && objects < OBJECTS_SEARCHED;
         slots++) {
        const cw_entity *entity = cw_cell_next(runtime->cell, &runtime->searched_slot);
        if (!entity) {
            runtime->searched_slot = 0;
            break;
        }
        cw_entity_object *object = entity->is_ghost ? NULL : entity->script;
        if (object && object->travel->has_mutable) {
            objects++;
            bytes.size = 0;
            write_state(runtime, object, CW_JOURNEY_GHOST, &bytes);
            uint64_t digest = digest_of(0, &bytes, 0);
            if (digest != object->travel->searched) {
                object->travel->searched = digest;
                cw_touch((PyObject *)object);
            }
        }
    }
    cw_buffer_free(&bytes);
}

void cw_retinue_tick(cw_runtime *runtime) {
    runtime->troupe->is_catching_up = false;
    cw_drop_ghost_mirrors(runtime);
    run_errands(runtime);
    search_for_changes(runtime);
}

void cw_runtime_join(cw_runtime *runtime, cw_frontier *frontier) {
    runtime->frontier = frontier;
    runtime->member = cw_frontier_cluster(frontier)->self;
    cw_frontier_set_retinue(frontier, CW_RETINUE_SCRIPT,
                            (cw_retinue){
                                .context = runtime,
                                .on_ghost = on_ghost,
                                .write_ghost = write_ghost,
                                .read_ghost = read_ghost,
                                .holds_back = holds_back,
                                .expect = expect,
                                .on_packing = on_packing,
                                .write_real = write_real,
                                .on_demoted = on_demoted,
                                .read_real = read_real,
                                .on_removing = on_removing,
                                .on_ended = on_ended,
                                .on_letter = cw_letters_take,
                            });
    cw_letters_listen(runtime);
    cw_runtime *visited_from = cw_troupe_visit(runtime);
    PyObject *result =
        cw_call_borders(runtime, "join", "(Id)", runtime->member, runtime->binding.call_timeout);
    cw_troupe_return(visited_from);
    if (!result) {
        cw_report_exception(runtime->interpreter, "joining the cluster");
    }
    Py_XDECREF(result);
}
