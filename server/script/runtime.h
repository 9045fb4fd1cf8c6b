/* A cell with a world's Python scripts behind its hooks. */
#pragma once

#include "common/script/host.h"

#include "server/cell/entity.h"
#include "server/persist_script/storage.h"

typedef struct cw_runtime cw_runtime;
struct cw_frontier;

typedef struct cw_runtime_config {
    cw_interpreter *interpreter; /* entered whenever the cell is called */
    cw_cell_config cell;         /* its hooks are ignored */
    cw_store *store;
    cw_era era;
    /* On the simulator: a living runtime of the same clustered world, with the same schema, whose
     * modules and classes this one shares. Either may be destroyed first. */
    cw_runtime *sibling;
    /* Optional. Runs before a new player's script starts, and again afterwards. */
    void (*place_player)(void *context, cw_cell *cell, cw_entity *player);
    void *context;
} cw_runtime_config;

/* `_cellwright_cell`, for cw_host_config.modules. */
PyObject *cw_cell_module_init(void);

/* Imports the scripts, and reads the level. Adds every problem that it finds, and returns NULL if
 * it added an error. An interpreter has one runtime at a time, and its siblings. */
cw_runtime *cw_runtime_create(const cw_runtime_config *config, cw_problems *problems);
/* Accepts NULL. */
void cw_runtime_destroy(cw_runtime *runtime);

cw_cell *cw_runtime_cell(const cw_runtime *runtime);
cw_storage *cw_runtime_storage(const cw_runtime *runtime);
/* Makes it the cell whose view scripts have, and returns the one that was. Wrap all that a
 * clustered cell does in this. NULL stands for the test, which sees every entity where it is real.
 * It does nothing outside a cluster. */
cw_runtime *cw_runtime_enter(cw_runtime *runtime);
/* Whether the test has spawned or changed an entity on any sibling since this was last asked.
 * If so the cells may speak before their next tick, and keep players and bases' parts until then.
 */
bool cw_runtime_take_test_changes(cw_runtime *runtime);
/* Installs CW_RETINUE_SCRIPT. Destroy the frontier just before the runtime. */
void cw_runtime_join(cw_runtime *runtime, struct cw_frontier *frontier);

/* Runs main.py's onCellStart, unless it has. Every cell does so before its first tick. */
void cw_runtime_start_cell(cw_runtime *runtime);
/* Does that, spawns the level and the entities that load at start, and runs main.py's onStart. It
 * fails only if the store does. */
bool cw_runtime_start(cw_runtime *runtime, cw_error *error);
/* Runs onStop. An exception is reported like any other, and gives false. */
bool cw_runtime_stop(cw_runtime *runtime);

/* After each tick: makes the saves that it asked for, and loads those that have come. */
void cw_runtime_tend_saves(cw_runtime *runtime);

/* The steps of a reload, as in common/script/reload.h, for its siblings too. `schema` says where
 * the scripts now are. */
void cw_runtime_stage(cw_runtime *runtime, const cw_schema *schema, cw_problems *problems);
void cw_runtime_settle(cw_runtime *runtime, bool adopts, cw_problems *problems);
void cw_runtime_announce(cw_runtime *runtime, const char *refusal);

/* Adds the problems of the `level` setting's file, and spawns nothing. Call it after checking the
 * cell's scripts in this interpreter. Returns a line about the level, or NULL; the caller frees it.
 */
char *cw_check_level(const cw_schema *schema, const cw_settings *settings, cw_problems *problems);
