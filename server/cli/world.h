/* What every subcommand that takes a world starts with. */
#pragma once

#include "common/script/host.h"

#include "common/script/settings.h"
#include "server/cli/options.h"

typedef struct cw_world {
    cw_schema *schema;
    cw_settings settings;
    cw_host *host; /* its main interpreter is entered, and has no role yet */
} cw_world;

/* Loads the definitions, starts Python, reads the settings with the --set `assignments` (or NULL),
 * sets the watchdog's limit, and prints any problems. Returns an exit status; unless that is
 * CW_EXIT_OK, there is nothing to close. */
int cw_world_open(cw_world *world, const char *path, const cw_words *assignments);
void cw_world_close(cw_world *world);

/* Starts Python with every native module of this program, which modules.c lists. */
cw_host *cw_start_python(cw_error *error);
/* To standard error, one per line. */
void cw_print_problems(const cw_problems *problems);
/* The same, unless the log has a `write` of its own. It may be NULL. */
void cw_log_problems(const cw_log *log, const cw_problems *problems);

/* The parts of cw_world_open, for `check`, which goes on after errors. The second needs the schema,
 * and leaves `host` NULL if Python cannot start. */
cw_schema *cw_world_read_schema(const char *path, const cw_words *assignments,
                                bool tolerates_errors, cw_problems *problems);
void cw_world_configure(cw_world *world, const cw_words *assignments, cw_problems *problems);
int cw_status_of_problems(const cw_problems *problems);
/* Takes over what a Python helper returned: None, a text that says why it failed, or NULL with an
 * exception set. Reports any failure as cw_logged_error does, and returns an exit status. */
int cw_status_of_refusal(const cw_log *log, const char *command, PyObject *refusal);
