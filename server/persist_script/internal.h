/* What the files of this folder share. */
#pragma once

#include "server/persist_script/storage.h"

#include "common/script/core.h"
#include "common/script/handler.h"
#include "common/script/helper.h"
#include "common/script/report.h"
#include "server/store/part.h"

/* An entity in the open transaction, with its properties as they were. */
typedef struct cw_undo {
    PyObject *object;
    cw_value values; /* a list, by property index */
} cw_undo;

/* The entities that watching.c must look at. Each member is NULL while it is empty. */
typedef struct cw_watch {
    PyObject *read, *held; /* dicts: for this tick, and for the next round */
    PyObject *due;         /* a list: the rest of this round */
    uint32_t ticks_left;
} cw_watch;

struct cw_storage {
    cw_storage_config config;
    cw_interpreter *interpreter;
    cw_keeper *keeper;
    PyObject *native; /* a cw_native_storage */
    PyObject *host;   /* cellwright.storage.host */
    cw_handler answer, tend, fetch_player;
    CW_ARRAY(cw_undo) undos;
    cw_watch watch;
    bool has_persistent_types, stores_players;
    bool has_flushed;   /* on this tick */
    bool needs_tending; /* at the end of this tick */
};

/* What `cellwright.storage` calls. */
typedef struct cw_native_storage {
    PyObject_HEAD
    cw_storage *storage; /* NULL once the world has ended */
} cw_native_storage;

/* Raises RuntimeError if the world has ended. */
cw_storage *cw_storage_of(PyObject *native);

static inline cw_replica *cw_storage_resolve(const cw_storage *storage, PyObject *object) {
    return storage->config.hooks.resolve(storage->config.keeper.context, object);
}

/* Both of those. NULL if either raised. */
static inline cw_replica *cw_native_resolve(PyObject *native, PyObject *object,
                                            cw_storage **storage) {
    *storage = cw_storage_of(native);
    return *storage ? cw_storage_resolve(*storage, object) : NULL;
}

/* The same, once the entity's properties have what was changed in place. */
cw_replica *cw_native_resolve_afresh(PyObject *native, PyObject *object, cw_storage **storage);

/* Raises for an index that is out of range. */
const cw_entity_type *cw_storage_type(const cw_storage *storage, unsigned index);

extern const PyMethodDef cw_storage_entity_methods[], cw_storage_request_methods[];
extern const PyMethodDef cw_storage_undo_methods[];
void cw_storage_drop_undos(cw_storage *storage);
/* Assigns each of those values that differs, and leaves them the caller's. */
void cw_storage_put_back(const cw_storage *storage, cw_undo undo);

/* watching.c. The first two may run scripts, and raise nothing. */
/* Before an entity's properties are read as a whole. */
void cw_storage_take_in(cw_storage *storage, PyObject *object);
/* Before the keeper's flush. */
void cw_storage_look(cw_storage *storage, bool is_last);
void cw_storage_stop_watching(cw_storage *storage);
