/* Finding what scripts changed in objects that report nothing: `cellData`, and `implementedBy`'s.
 *
 * An entity is looked at when the tick in which a script read such an object ends. For as long as
 * a script keeps a reference into it, it is also looked at once a round. */
#include "server/persist_script/internal.h"

#include "common/script/watchdog.h"

/* A change waits for the rest of one round, and at most all of the next. */
#define ROUND_SECONDS 0.4

/* By address, since a script may give its entities a hash of their own. */
static void add_to(PyObject **entities, PyObject *entity) {
    *entities = *entities ? *entities : PyDict_New();
    PyObject *address = *entities ? PyLong_FromVoidPtr(entity) : NULL;
    if (!address || PyDict_SetItem(*entities, address, entity) < 0) {
        abort(); /* out of memory, as in cw_alloc */
    }
    Py_DECREF(address);
}

/* Empties them into a list, or gives NULL if there are none. */
static PyObject *take_all(PyObject **entities) {
    PyObject *list = *entities ? PyDict_Values(*entities) : NULL;
    Py_CLEAR(*entities);
    return list;
}

void cw_storage_watch(cw_storage *storage, PyObject *object) {
    add_to(&storage->watch.read, object);
}

void cw_storage_take_in(cw_storage *storage, PyObject *object) {
    if (storage->config.hooks.take_in(storage->config.keeper.context, object)) {
        add_to(&storage->watch.held, object);
    }
}

cw_replica *cw_native_resolve_afresh(PyObject *native, PyObject *object, cw_storage **storage) {
    if (!cw_native_resolve(native, object, storage)) {
        return NULL;
    }
    cw_storage_take_in(*storage, object);
    return cw_storage_resolve(*storage, object);
}

static cw_replica *stored_replica(const cw_storage *storage, PyObject *object) {
    cw_replica *replica = cw_storage_resolve(storage, object);
    PyErr_Clear();
    return replica && replica->row ? replica : NULL;
}

static void look_at(cw_storage *storage, PyObject *object) {
    cw_watchdog_arm(storage->interpreter->watchdog);
    bool is_held = stored_replica(storage, object) &&
                   storage->config.hooks.take_in(storage->config.keeper.context, object);
    cw_replica *replica = stored_replica(storage, object);
    if (replica && cw_keeper_refresh_cell_part(storage->keeper, replica) && is_held) {
        add_to(&storage->watch.held, object);
    }
    cw_watchdog_disarm(storage->interpreter->watchdog);
}

/* Looks at one in `shares` of the list, from its end, and removes those. */
static void look_at_share(cw_storage *storage, PyObject **list, uint32_t shares) {
    if (!*list) {
        return;
    }
    Py_ssize_t count = PyList_GET_SIZE(*list), rest = count - count / shares;
    for (Py_ssize_t i = rest; i < count; i++) {
        look_at(storage, PyList_GET_ITEM(*list, i));
    }
    PyList_SetSlice(*list, rest, count, NULL);
    if (!rest) {
        Py_CLEAR(*list);
    }
}

static void look_at_all(cw_storage *storage, PyObject **entities) {
    PyObject *list = take_all(entities);
    look_at_share(storage, &list, 1);
}

void cw_storage_look(cw_storage *storage, bool is_last) {
    cw_watch *watch = &storage->watch;
    if (is_last) {
        look_at_share(storage, &watch->due, 1);
        look_at_all(storage, &watch->held);
    } else if (cw_keeper_is_paused(storage->keeper)) {
        return;
    } else if (!watch->due) {
        watch->due = take_all(&watch->held);
        watch->ticks_left = (uint32_t)fmax(1, storage->config.settings->tick_rate * ROUND_SECONDS);
    }
    look_at_share(storage, &watch->due, watch->ticks_left--);
    look_at_all(storage, &watch->read);
}

void cw_storage_stop_watching(cw_storage *storage) {
    Py_CLEAR(storage->watch.read);
    Py_CLEAR(storage->watch.held);
    Py_CLEAR(storage->watch.due);
}
