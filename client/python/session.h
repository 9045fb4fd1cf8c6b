/* `_cellwright_game.Session`: a world's scripts and one client, in a game's own interpreter.
 * common/python/cellwright/client.py is its public face. */
#pragma once

#include "client/script/scripts.h"

#include "client/api/client.h"

typedef struct cw_game_session {
    PyObject_HEAD
    cw_interpreter *interpreter; /* NULL once it is closed */
    cw_schema *schema;
    cw_definitions *definitions;
    cw_resources *resources;
    cw_client_scripts *scripts;
    cw_client *client;
    cw_scripted_client *scripted;

    cw_script_scope scope; /* which lasts as long as `scripted` */
    bool is_busy;          /* in a method, which may run scripts or let other threads run */
    cw_log log;
    PyObject *events, *lines; /* lists, which the Python half empties */
    PyObject *interrupt;      /* a KeyboardInterrupt or SystemExit that came while a script ran */
} cw_game_session;

extern const PyType_Spec cw_game_session_spec;

/* events.c: these fill `events`, `lines` and `interrupt`. The context is the session. */
void cw_game_hear(void *context, cw_client *client, const cw_event *event);
void cw_game_log(void *context, cw_log_level level, const char *message);
void cw_game_note_exception(void *context, PyObject *exception, const char *where);
