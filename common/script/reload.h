/* Replacing a role's scripts while its world runs, in two steps, so that several roles can agree.
 * _cellwright_host/reloading.py does the work. */
#pragma once

#include "common/script/loader.h"

/* Imports the scripts again, as cw_scripts_load would. No script of the running world may be called
 * until cw_scripts_settle, which must follow either way. */
bool cw_scripts_stage(cw_scripts *staged, cw_interpreter *interpreter, const cw_schema *schema,
                      cw_role role, cw_problems *problems);
/* With `adopts`, the staged scripts become the running ones, and every object moves to its new
 * class. Adds warnings alone. First free all that was looked up in the scripts that lose. */
void cw_scripts_settle(cw_scripts *running, cw_scripts *staged, bool adopts, cw_problems *problems);
/* Runs the onReload hooks unless there is a refusal, and answers those who asked. */
void cw_scripts_announce(const cw_scripts *running, const char *refusal);

/* Whether a script has called `cellwright.reload` since this was last asked. */
bool cw_take_reload_request(cw_interpreter *interpreter);

/* For `_cellwright_core`. */
bool cw_add_reload_functions(PyObject *module);
