/* A base with a world's Python scripts behind its hooks, in an interpreter of their own. */
#pragma once

#include "common/script/host.h"

#include "server/base/base.h"
#include "server/persist_script/storage.h"

typedef struct cw_base_runtime cw_base_runtime;

typedef struct cw_base_runtime_config {
    cw_host *host;
    cw_base_config base; /* its hooks are ignored */
    cw_store *store;
    cw_era era;
    bool is_clustered;
    /* Optional. Runs in the new interpreter, before any script. */
    void (*prepare)(void *context, cw_interpreter *interpreter);
    void *context;
} cw_base_runtime_config;

/* `_cellwright_base`, for cw_host_config.modules. */
PyObject *cw_base_module_init(void);

bool cw_has_base_scripts(const cw_schema *schema);
/* As cw_scripts_check, in the entered interpreter. It also looks at what only the base requires. */
uint32_t cw_base_scripts_check(cw_interpreter *interpreter, const cw_schema *schema,
                               const cw_settings *settings, cw_problems *problems);

/* Each of these enters the base's interpreter, and leaves it again. */

/* Imports the scripts. Adds every problem that it finds, and returns NULL if it added an error. */
cw_base_runtime *cw_base_runtime_create(const cw_base_runtime_config *config,
                                        cw_problems *problems);
/* Accepts NULL. */
void cw_base_runtime_destroy(cw_base_runtime *runtime);
/* As cw_runtime_start and cw_runtime_stop. */
bool cw_base_runtime_start(cw_base_runtime *runtime, cw_error *error);
void cw_base_runtime_stop(cw_base_runtime *runtime);
void cw_base_runtime_tick(cw_base_runtime *runtime);
/* As cw_storage_flush. */
void cw_base_runtime_flush(cw_base_runtime *runtime, bool is_last);
void cw_base_runtime_take(cw_base_runtime *runtime, const cw_mail *mail);
/* The steps of a reload, as in common/script/reload.h. `schema` says where the scripts now are. */
void cw_base_runtime_stage(cw_base_runtime *runtime, const cw_schema *schema,
                           cw_problems *problems);
void cw_base_runtime_settle(cw_base_runtime *runtime, bool adopts, cw_problems *problems);
void cw_base_runtime_announce(cw_base_runtime *runtime, const char *refusal);

cw_base *cw_base_runtime_base(const cw_base_runtime *runtime);
cw_interpreter *cw_base_runtime_interpreter(const cw_base_runtime *runtime);
