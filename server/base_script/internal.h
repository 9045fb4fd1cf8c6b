/* What the files of this folder share. */
#pragma once

#include "server/base_script/runtime.h"

#include "common/script/core.h"
#include "common/script/loader.h"
#include "common/script/report.h"
#include "common/script/tasks.h"
#include "common/script/watchdog.h"
#include "server/binding/in_place.h"

typedef struct cw_base_module {
    cw_binding_state shared;
    cw_interpreter *interpreter;
    cw_base_runtime *runtime; /* NULL unless a world is running */
    PyTypeObject *entity_type, *proxy_type;
} cw_base_module;

/* An entity type's class, with all that can be looked up once. */
typedef struct cw_base_class {
    PyObject *object; /* NULL for a type without a base part */
    bool is_proxy;
    cw_handler hooks[CW_BASE_HOOK_COUNT];
    cw_handler init, on_client_get_cell, on_log_on_attempt, on_restore;
    cw_handler *methods; /* by base method index */
    PyObject *defaults;  /* a dict of what the class's body gave properties */
} cw_base_class;

struct cw_base_runtime {
    cw_base_runtime_config config;
    cw_interpreter *interpreter;
    cw_base_module *module;
    const cw_schema *schema;
    cw_binding binding;
    cw_base *base;
    cw_storage *storage;
    cw_scripts scripts;
    cw_base_class *classes; /* by type index */
    cw_handler on_start, on_login, on_stop;
    cw_base_runtime *staged; /* during a reload */
};

typedef struct cw_base_object {
    PyObject_HEAD
    cw_base_runtime *runtime;
    cw_base_entity *entity; /* NULL once it is destroyed */
    const cw_entity_type *type;
    uint32_t id;
    cw_mirror **mirrors;
    PyObject *cell_data;               /* NULL while it has a cell part, or if it never can */
    PyObject *login_name, *login_data; /* a proxy's, or NULL */
    bool has_had_cell;        /* until then, the cell class's defaults overrule the definition's */
    bool is_cell_data_loaded; /* so they still do, for what is not persistent */
} cw_base_object;

static inline bool cw_is_own_dialect(const cw_base_runtime *runtime) {
    return runtime->schema->dialect == CW_DIALECT_CELLWRIGHT;
}

/* Raises RuntimeError with that message, and returns NULL. */
static inline PyObject *cw_raise_error(const cw_error *error) {
    PyErr_SetString(PyExc_RuntimeError, error->message);
    return NULL;
}

/* module.c */
cw_base_module *cw_base_module_of(PyTypeObject *type);

/* classes.c: everything that is looked up in the runtime's `scripts`. */
void cw_base_classes_prepare(cw_base_runtime *runtime, cw_problems *problems);
void cw_base_classes_free(cw_base_runtime *runtime);
const char *cw_base_callback_name(cw_base_hook hook);

/* entity.c */
PyTypeObject *cw_make_base_entity_type(PyObject *module);
extern const cw_property_access cw_base_property_access;
/* Raises DestroyedError. Converting a script's object can run that script, and so destroy the
 * entity: resolve again before using it. */
cw_base_entity *cw_base_resolve(PyObject *object);
/* Makes an entity with `parameters` (a dict, or NULL), and runs none of its callbacks. */
PyObject *cw_base_object_create(cw_base_runtime *runtime, const cw_entity_type *type,
                                PyObject *parameters);
/* Runs __init__. */
void cw_base_object_start(PyObject *object);
void cw_base_object_release(PyObject *object);

/* proxy.c */
PyTypeObject *cw_make_proxy_type(PyObject *module, PyTypeObject *entity_type);
void cw_proxy_set_login(PyObject *object, const cw_login *login);

/* cell_data.c. Those that can fail raise. */
/* Gives it a new `cellData`: the defaults, and then `state` unless that is NULL. */
bool cw_cell_data_fill(cw_base_object *self, const cw_cell_state *state);
/* Whether a creation parameter of this name belongs in `cellData`. */
bool cw_is_cell_data(const cw_entity_type *type, const char *name);
bool cw_cell_data_set(cw_base_object *self, const char *name, PyObject *value);
/* Adds what its `cellData` says to `state`. */
bool cw_cell_data_read(cw_base_object *self, cw_cell_state *state);
/* Asks for a cell part, in the space that `state` names. Frees the state. */
bool cw_create_cell_part(PyObject *object, cw_cell_state state);

/* stored.c */
bool cw_base_stored_create(cw_base_runtime *runtime, cw_problems *problems);
/* Lets the cell part that is about to be made write to its base's row. */
void cw_base_lend_row(const cw_base_object *self, cw_cell_state *state);

/* hooks.c */
cw_base_hooks cw_base_hooks_of(cw_base_runtime *runtime);
/* Calls a handler if it exists, and reports its exception under the entity's name. Takes the
 * arguments, and returns the result or NULL. */
PyObject *cw_call_base_entity(PyObject *object, const cw_handler *handler, const char *name,
                              PyObject **arguments, size_t count);
