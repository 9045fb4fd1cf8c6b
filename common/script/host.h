/* The embedded CPython and its interpreters. Everything in this folder runs on the thread that
 * started the host, with the GIL held and the interpreter in question entered. */
#pragma once

#include "common/script/python.h"

#include "common/core/error.h"
#include "common/core/log.h"
#include "common/schema/schema.h"

typedef struct cw_host cw_host;

/* `init` returns PyModuleDef_Init(...): every interpreter gets a module and state of its own. */
typedef struct cw_native_module {
    const char *name;
    PyObject *(*init)(void);
} cw_native_module;

typedef struct cw_host_config {
    const cw_native_module *modules; /* `_cellwright_core` is always there */
    size_t module_count;
    /* Holds `python/`. NULL finds it from the executable; unit tests pass CW_SHARE_FOLDER. */
    const char *share_folder;
} cw_host_config;

typedef struct cw_interpreter {
    cw_host *host;
    struct cw_watchdog *watchdog; /* the host's */
    struct cw_core_state *core;   /* the types of its `_cellwright_core` */
    PyThreadState *thread;
    bool is_guest; /* of a program that started Python itself */
    bool is_reporting;
    uint64_t exception_count; /* of those reported */

    /* Where cw_report_exception sends things. Callers may change these three at any time. */
    const cw_log *log;
    /* Hears of every exception, even one that the log leaves out. It must leave none set. */
    void (*on_exception)(void *context, PyObject *exception, const char *where);
    void *exception_context;
} cw_interpreter;

/* Once per process. Returns with the main interpreter entered. Scripts' print() goes to standard
 * error, and SIGPIPE is ignored from now on. */
cw_host *cw_host_start(const cw_host_config *config, cw_error *error);
/* Makes the running interpreter, which is another program's, a host for the rest of its life. It
 * leaves that program's signals, streams and sys.path alone. The caller then imports
 * `_cellwright_core`. Returns NULL with an exception set. */
cw_host *cw_host_join(void);
/* Also destroys the sub-interpreters that are left. Accepts NULL. */
void cw_host_stop(cw_host *host);
cw_interpreter *cw_host_main(cw_host *host);

/* Interpreters that are made from now on start with the entered one's sys.path. */
void cw_host_share_paths(cw_host *host);

/* From now on, in each interpreter that is given a role, scripts' `logging` goes to its log. With
 * `takes_prints`, so does what they print. */
void cw_host_route_output(cw_host *host, bool takes_prints);
/* The exceptions reported in the interpreters that exist. */
uint64_t cw_host_count_exceptions(const cw_host *host);

/* share/cellwright of this build tree or installation, or NULL. The caller frees it. */
char *cw_find_share_folder(cw_error *error);

/* Makes a sub-interpreter without entering it. It starts with the main interpreter's log. */
cw_interpreter *cw_interpreter_create(cw_host *host, cw_error *error);
/* Call it from another interpreter, after releasing this one's objects. Threads that its scripts
 * left running are told to exit; if one will not, the interpreter is abandoned instead. */
void cw_interpreter_destroy(cw_interpreter *interpreter);

/* Returns the interpreter that was entered before, to pass to cw_interpreter_leave. Nests. */
cw_interpreter *cw_interpreter_enter(cw_interpreter *interpreter);
void cw_interpreter_leave(cw_interpreter *previous);
/* For a native module's exec function, which should keep the answer in its state. */
cw_interpreter *cw_interpreter_current(void);

/* Imports the role's native module, `_cellwright_cell` or `_cellwright_client`, and makes
 * `cellwright` offer the names in its `__all__`, which must include `Entity`. `check` does this
 * with no cell or client behind the module. Returns the module (borrowed), or NULL. An interpreter
 * has one role for life; asking for it again is harmless. */
PyObject *cw_interpreter_prepare(cw_interpreter *interpreter, cw_role role, cw_error *error);

/* Put these around the event loop's wait, so that scripts' threads run. Touch nothing of Python's
 * in between. Both are harmless when repeated. */
void cw_host_release_gil(cw_host *host);
void cw_host_acquire_gil(cw_host *host);
