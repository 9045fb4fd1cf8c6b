/* Runs a world's client scripts on any number of clients. The GIL must be held whenever one of
 * those clients is called, but any interpreter may be entered: events enter the right one. */
#pragma once

#include "common/script/host.h"

#include "client/include/cellwright/client.h"
#include "common/script/convert.h"

/* The scripts of one world in one interpreter. */
typedef struct cw_client_scripts cw_client_scripts;
/* One client's share of them: its entity objects and timers. */
typedef struct cw_scripted_client cw_scripted_client;

/* `_cellwright_client`, for cw_host_config.modules. */
PyObject *cw_client_module_init(void);

/* Imports the scripts. Adds every problem that it finds, and returns NULL if it added an error. */
cw_client_scripts *cw_client_scripts_load(cw_interpreter *interpreter, const cw_schema *schema,
                                          cw_problems *problems);
/* Detach its clients first, and free the schema afterwards. Accepts NULL. */
void cw_client_scripts_free(cw_client_scripts *scripts);

/* As cw_interpreter.on_exception. It runs in the scripts' interpreter. */
typedef void cw_exception_listener(void *context, PyObject *exception, const char *where);

/* Call it before the client connects. It adds a listener, so one that was added earlier hears each
 * event before the scripts do. Without `on_exception`, the interpreter's own applies. The first
 * attachment runs each module's `preload`. */
cw_scripted_client *cw_scripted_client_attach(cw_client_scripts *scripts, cw_client *client,
                                              cw_exception_listener *on_exception, void *context);
/* Call it before destroying the client, and not from a script. It runs no callback: disconnect
 * first for onLeaveWorld and onDisconnected. Accepts NULL. */
void cw_scripted_client_detach(cw_scripted_client *scripted);

/* Runs the timers that are due at cw_client_now, then `onFrame`. */
void cw_scripted_client_frame(cw_scripted_client *scripted);

/* Raises RuntimeError if it returns false. */
bool cw_client_scripts_require_thread(const cw_client_scripts *scripts);
/* Turns values into the objects that these scripts would see. */
cw_converter *cw_client_scripts_converter(cw_client_scripts *scripts);
/* A new reference to the object of an entity on any list, which it makes if need be, or to None. */
PyObject *cw_entity_object(cw_scripted_client *scripted, int32_t id);

/* What cw_scripted_client_leave restores. */
typedef struct cw_script_scope {
    cw_client_scripts *scripts;
    cw_scripted_client *client;
    cw_interpreter *interpreter;
    cw_exception_listener *on_exception;
    void *exception_context;
} cw_script_scope;

/* Enters the scripts' interpreter, and makes `cellwright.player()` and the other module-level names
 * refer to this client. Nests. */
cw_script_scope cw_scripted_client_enter(cw_scripted_client *scripted);
void cw_scripted_client_leave(cw_script_scope scope);
