/* What cell scripts and base scripts have in common: `entities`, mailboxes, calls, channels and the
 * notes behind `globalData`. */
#pragma once

#include "common/script/convert.h"
#include "common/script/handler.h"
#include "server/binding/commons.h"

#define CW_HELPER_TYPE_FLAGS (Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION)

typedef struct cw_binding cw_binding;

/* A role's module state starts with this. */
typedef struct cw_binding_state {
    cw_binding *running; /* NULL unless a world is */
    PyTypeObject *property_type, *view_type, *mailbox_type, *channel_type;
} cw_binding_state;

/* How the shared code reaches one role. Each function takes the binding's context. */
typedef struct cw_role_access {
    cw_role role;
    /* An entity's object, borrowed, or NULL. */
    PyObject *(*find)(void *context, uint32_t id);
    /* The first object at or after `*slot`, which it then moves past. */
    PyObject *(*next)(void *context, uint32_t *slot, uint32_t *id);
    uint32_t (*count)(void *context);
    /* False unless the object is one of this role's entities, which may be destroyed. */
    bool (*identify)(void *context, PyObject *object, cw_mailbox *mailbox);
    /* Its id is 0 if nobody is logged in under that name. */
    cw_mailbox (*find_player)(void *context, const char *name);

    /* The cell's alone, since it holds the clients. It takes mail about them at once. */
    void (*take)(void *context, const cw_mail *mail);
    void (*list_channel)(void *context, const char *name, cw_mailbox_array *members);
    /* In a cluster: a new reference to what stands for a cell part that is out of reach, or None.
     */
    PyObject *(*find_afar)(void *context, cw_mailbox mailbox);
} cw_role_access;

/* A role fills in the first eight fields. */
struct cw_binding {
    const cw_role_access *access;
    void *context;
    cw_interpreter *interpreter;
    const cw_schema *schema;
    const cw_entity_type *player_type; /* or NULL */
    cw_post_office *post;              /* NULL in a world without a base */
    double call_timeout;
    bool is_clustered;

    cw_commons_access commons;
    cw_binding_state *state;
    cw_converter converter;
};

/* ---- binding.c ---- */

/* Adds the shared names to a module, and to its `__all__`. */
bool cw_binding_add_names(PyObject *module, PyObject *all);
int cw_binding_traverse(const cw_binding_state *state, visitproc visit, void *arg);
void cw_binding_clear(cw_binding_state *state);

/* Before the world's scripts are imported. */
void cw_binding_prepare(cw_binding *binding, PyObject *module);
/* Once there is a cell or base behind it. `main` is the role's main.py, or NULL. */
void cw_binding_start(cw_binding *binding, PyObject *main);
/* Accepts one that never started. */
void cw_binding_stop(cw_binding *binding);
/* Raises RuntimeError if no world is running. */
cw_binding *cw_binding_running(const cw_binding_state *state);
/* Raises RangeError if too much is waiting. */
bool cw_binding_post(const cw_binding *binding, cw_mail mail);
void cw_binding_take_note(cw_binding *binding, const cw_mail *note); /* or a reply */
/* Also shares what scripts have put in globalData so far. */
void cw_binding_join(cw_binding *binding, cw_commons_access commons);
/* What another member has given to `commons.share`. */
void cw_binding_take_global(cw_binding *binding, cw_bytes key, const cw_bytes *value);

/* Reads a number from `least` to `most`, or raises. */
bool cw_number_from_python(const cw_interpreter *interpreter, PyObject *object, const char *what,
                           double least, double most, double *out);

/* ---- calls.c ---- */

/* Checks a script's arguments, and appends them in the form that the method's role takes. */
bool cw_encode_arguments(const cw_converter *converter, const cw_method *method,
                         PyObject *arguments, PyObject *keywords, cw_buffer *out);
/* Runs a CW_MAIL_CALL on this role's entity. */
void cw_binding_run_call(cw_binding *binding, const cw_handler *handler, const cw_mail *call);
/* Calls one of main.py's hooks, if it exists, with the time that start-up may take. */
bool cw_call_main(cw_interpreter *interpreter, const cw_handler *handler, const char *name,
                  PyObject *const *arguments, size_t count);
/* Asks main.py's onLogin, if it exists. */
bool cw_ask_on_login(cw_interpreter *interpreter, const cw_handler *handler, const char *name,
                     cw_bytes data, cw_error *refusal);

/* ---- mailbox.c, channel.c, entities_view.c ---- */

PyTypeObject *cw_make_mailbox_type(PyObject *module);
PyObject *cw_mailbox_new(const cw_binding *binding, cw_mailbox mailbox);
/* The entity itself, if this role has that part. */
PyObject *cw_mailbox_to_python(const cw_binding *binding, cw_mailbox mailbox);
/* False, with no exception, unless the object is an entity or a mailbox. */
bool cw_mailbox_from_python(const cw_binding *binding, PyObject *object, cw_mailbox *mailbox);

PyTypeObject *cw_make_channel_type(PyObject *module);
PyObject *cw_get_channel(PyObject *module, PyObject *name);
PyTypeObject *cw_make_view_type(PyObject *module);

/* For a heap type whose objects hold nothing else. */
static inline void cw_free_object(PyObject *object) {
    PyTypeObject *type = Py_TYPE(object);
    type->tp_free(object);
    Py_DECREF(type);
}
