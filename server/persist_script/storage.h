/* A role's stored entities as its scripts see them: a keeper, under `cellwright.storage`. */
#pragma once

#include "common/script/convert.h"

#include "common/script/settings.h"
#include "server/persist/keeper.h"
#include "server/persist/place.h"

typedef struct cw_storage cw_storage;

/* What differs between the roles. Each gets the keeper's context. Those that can fail raise. */
typedef struct cw_storage_hooks {
    /* NULL for what is no entity of this role, or is destroyed. */
    cw_replica *(*resolve)(void *context, PyObject *object);
    PyObject *(*object_of)(void *context, const cw_replica *replica); /* borrowed */
    /* The two halves of making an entity. The first runs none of its callbacks. */
    PyObject *(*create)(void *context, const cw_entity_type *type);
    void (*start)(void *context, PyObject *object);
    void (*discard)(void *context, PyObject *object); /* one that has not started */
    void (*destroy)(void *context, PyObject *object); /* with its cell part, if it is a base */
    bool (*has_other_part)(void *context, const cw_replica *replica);
    /* Takes in what a cell part has beside this role's properties. */
    bool (*read_cell_part)(void *context, PyObject *object, cw_bytes part);
    /* Swaps in a property's earlier value, as an assignment would. */
    bool (*restore)(void *context, PyObject *object, uint32_t property, cw_value *value);
    /* Takes in what scripts changed inside `implementedBy` objects, and raises nothing. Returns
     * whether a script still holds a way into one of those, or into `cellData`. */
    bool (*take_in)(void *context, PyObject *object);
} cw_storage_hooks;

/* What the pointers point to must outlive the storage. */
typedef struct cw_storage_config {
    cw_keeper_config keeper;
    cw_storage_hooks hooks;
    const cw_converter *converter; /* its interpreter is entered for every call */
    const cw_schema *schema;
    const cw_settings *settings;
    const cw_log *log;
    PyObject *const *main; /* where the role keeps its main.py, or NULL */
    bool world_has_base;
} cw_storage_config;

/* NULL if it added an error. */
cw_storage *cw_storage_create(const cw_storage_config *config, cw_problems *problems);
/* Before the role's entities are freed. Accepts NULL. */
void cw_storage_destroy(cw_storage *storage);
cw_keeper *cw_storage_keeper(const cw_storage *storage);

/* Makes the entities that load at start, and waits for the store to do so. */
bool cw_storage_load_at_start(cw_storage *storage, cw_error *error);
/* At the start of a tick: runs the callbacks of what the store has answered. */
void cw_storage_receive(cw_storage *storage);
/* At the end of a tick, and with `is_last` after onStop. */
void cw_storage_flush(cw_storage *storage, bool is_last);

/* For a stored entity that is restored from a checkpoint: `row` answers a RECLAIM or a PEEK. */
void cw_storage_catch_up(cw_storage *storage, cw_replica *replica, const cw_store_message *row);

/* A script has been given an object of this stored entity that reports no changes. */
void cw_storage_watch(cw_storage *storage, PyObject *object);

/* Acts on the arguments of a base's `destroy`, before that. False if it raised. */
bool cw_storage_before_destroy(cw_storage *storage, PyObject *object, PyObject *deletes,
                               PyObject *writes);

typedef enum cw_fetch_status {
    CW_FETCH_READY,
    CW_FETCH_WAITING, /* ask again on each tick; a login that is not asked about is given up */
    CW_FETCH_REFUSED,
} cw_fetch_status;

/* Loads the stored player of a login. Ready at once if the player's type is not stored. */
cw_fetch_status cw_storage_fetch_player(cw_storage *storage, const char *name, cw_error *refusal);
/* Once that is ready: gives a new entity, before it starts, what was stored. False if it raised. */
bool cw_storage_bind_player(cw_storage *storage, PyObject *object, const char *name);
