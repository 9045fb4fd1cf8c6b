/* Importing a world's scripts for one role. */
#pragma once

#include "common/script/host.h"

typedef struct cw_scripts {
    cw_interpreter *interpreter;
    uint32_t type_count;
    /* By type index; NULL for a type that lacks this role's part. A type without a script gets an
     * empty subclass of its nearest ancestor's class, or else of the role's Entity. */
    PyObject **classes;
    PyObject **modules; /* by type index; NULL without a script */
    PyObject *main;     /* main.py (kbemain.py in a KBEngine folder), or NULL */
} cw_scripts;

/* Prepares the entered interpreter for the role, sets sys.path, and imports and checks the scripts
 * under the watchdog. Adds every problem that it finds, and returns false if it added an error.
 * Call cw_scripts_free either way. An interpreter holds one world's scripts at a time. */
bool cw_scripts_load(cw_scripts *scripts, cw_interpreter *interpreter, const cw_schema *schema,
                     cw_role role, cw_problems *problems);
/* Also forgets the world's modules and restores sys.path, so that the next load imports them anew.
 * Accepts a zeroed value. */
void cw_scripts_free(cw_scripts *scripts);

/* The same, but the modules stay imported. */
void cw_scripts_release(cw_scripts *scripts);

/* Puts the role's folders on sys.path until the next load. False with an exception set. */
bool cw_scripts_make_importable(cw_interpreter *interpreter, const cw_schema *schema, cw_role role);

/* Compiles the role's scripts without running them. Returns how many there are. */
uint32_t cw_scripts_compile(cw_interpreter *interpreter, const cw_schema *schema, cw_role role,
                            cw_problems *problems);
/* Compiles them, loads them and forgets them again. A BigWorld or KBEngine script that needs a name
 * or module which is not here gives only a warning. Returns how many scripts there are. */
uint32_t cw_scripts_check(cw_interpreter *interpreter, const cw_schema *schema, cw_role role,
                          cw_problems *problems);
