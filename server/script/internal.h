/* What the files of this folder share. */
#pragma once

#include "server/script/runtime.h"

#include "common/core/id_map.h"
#include "common/script/convert.h"
#include "common/script/core.h"
#include "common/script/handler.h"
#include "common/script/loader.h"
#include "common/script/mirror.h"
#include "common/script/report.h"
#include "common/script/vector.h"
#include "server/binding/property.h"
#include "server/cell/player.h"

#define CW_SCHEMA_CAPSULE "cw_schema"
#define CW_LEVEL_CAPSULE "cw_level"

enum {
    CW_VECTOR_ATTRIBUTE_COUNT = 6
};

typedef struct cw_troupe cw_troupe;

typedef struct cw_module_state {
    cw_binding_state shared;
    cw_interpreter *interpreter;
    cw_runtime *runtime; /* NULL unless a world is running */
    PyObject *ghost_error;
    PyTypeObject *entity_type, *remote_type;
    PyTypeObject *physics_type, *trace_type, *contact_type;
} cw_module_state;

/* An entity type's class, with all that can be looked up once. */
typedef struct cw_class {
    PyObject *object; /* NULL for a type without a cell part */
    cw_handler hooks[CW_HOOK_COUNT];
    cw_handler init, on_set_up, on_spawn, on_entered_cell, on_restore;
    bool has_slots;           /* known only in a cluster */
    bool keeps_attributes;    /* one of its entities has started with some of its own */
    bool has_user_objects;    /* in its properties */
    bool is_named_from_birth; /* its entities may have a `targetname` that nobody assigned */
    cw_handler *methods;      /* by cell method index */
    PyObject *defaults; /* a dict of what the class's body gave engine attributes and properties */
} cw_class;

typedef struct cw_gameplay {
    PyObject *module;
    cw_handler ring, index;
    double alarm; /* when the first delayed call is due */
} cw_gameplay;

typedef enum cw_border_errand_kind {
    CW_ERRAND_GREET,
    CW_ERRAND_GREET_RESTORED,
    CW_ERRAND_END_TASKS,
} cw_border_errand_kind;

/* Script code that crossing a border calls for, which waits for the next tick. */
typedef struct cw_border_errand {
    uint32_t id;
    cw_border_errand_kind kind;
} cw_border_errand;

struct cw_runtime {
    cw_gameplay gameplay;
    cw_runtime_config config;
    cw_interpreter *interpreter;
    cw_module_state *module;
    const cw_schema *schema;
    cw_cell *cell;
    cw_storage *storage;
    cw_scripts scripts;
    cw_class *classes; /* by type index */
    uint32_t *handled;
    cw_handler on_start, on_cell_start, on_login, on_stop;
    bool has_started;
    cw_binding binding;
    cw_converter converter;
    bool has_unsent_saves;
    struct cw_cell_code *staged; /* during a reload */
    PyObject *levels;            /* levels.py's Library; NULL until a level is needed */
    PyObject *tick_seconds;      /* onTick's argument */
    PyObject *vector_names[CW_VECTOR_ATTRIBUTE_COUNT];

    /* The rest is zero outside a cluster. */
    cw_troupe *troupe;
    struct cw_frontier *frontier;
    uint32_t member;
    bool is_ending, has_world_entity;
    PyObject *set_aside; /* its Python state, while a sibling's is in place */
    double task_alarm;   /* the same */
    PyObject *running;   /* the entity whose code the engine has called, or NULL; borrowed */
    CW_ARRAY(cw_border_errand) errands;
    uint32_t searched_slot;
    CW_ARRAY(struct cw_ghost_mirrors *) ghost_mirrors;
    cw_id_map place_of_mirrors;
};

/* What an entity's object needs only in a cluster. */
typedef struct cw_travel {
    bool is_native;   /* it has been real in this interpreter */
    bool is_touched;  /* its attributes may have changed since its ghosts were told */
    bool has_mutable; /* as they were last packed */
    bool had_client, is_world, is_overdue;
    uint64_t told_scalars, told_others, searched; /* digests of what was packed */
    double held_until;                            /* for its tasks, or 0 */
    PyObject *calls;  /* its delayed calls' times, functions and arguments by id, or NULL */
    char *login_name; /* a ghost's, if it has a client */
} cw_travel;

typedef struct cw_entity_object {
    PyObject_HEAD
    /* NULL once the cell has released it. Among siblings, the one where it was last real. */
    cw_runtime *runtime;
    cw_troupe *troupe; /* NULL outside a cluster */
    cw_handle handle;
    uint32_t id;
    cw_mirror **mirrors; /* by property index; NULL until one is needed */
    const cw_entity_type *type;
    PyObject *thinker; /* what setThink gave it, or NULL */
    cw_travel *travel; /* NULL if it was never in a cluster */
} cw_entity_object;

/* A live entity, with all that a binding needs. */
typedef struct cw_self {
    cw_entity *entity;
    cw_cell *cell;
    cw_runtime *runtime;
    cw_interpreter *interpreter;
} cw_self;

typedef struct cw_spawn_request {
    const cw_entity_type *type;
    PyObject *name; /* what named the type; borrowed */
    cw_vec3 position;
    cw_direction direction;
    uint32_t space;
} cw_spawn_request;

/* runtime.c */
void cw_find_main_hooks(cw_runtime *runtime);

/* temporary.c */
PyObject *cw_py_spawn_temporary(PyObject *module, PyObject *arguments, PyObject *keywords);

/* module.c */
/* Moves spawn's own keywords out of `attributes`, and reads them with the positional arguments. */
bool cw_read_spawn(const cw_runtime *runtime, const char *format, PyObject *arguments,
                   PyObject *attributes, cw_spawn_request *request);
/* Makes an entity, and runs none of its callbacks. `attributes` is a dict, or NULL. */
PyObject *cw_create_entity(cw_runtime *runtime, const cw_spawn_request *request,
                           PyObject *attributes);
cw_module_state *cw_state_of_type(PyTypeObject *type);
/* Raises RuntimeError if no world is running. */
cw_runtime *cw_running(const cw_module_state *state);
/* Each raises unless the space exists. */
bool cw_require_space(const cw_runtime *runtime, long long space);
bool cw_space_from_python(const cw_runtime *runtime, PyObject *object, uint32_t *space);

/* entity.c */
PyTypeObject *cw_make_entity_type(PyObject *module);
/* NULL if it is destroyed, or out of reach. */
cw_entity *cw_entity_of(PyObject *object);
/* Raises DestroyedError, or GhostError if it is out of reach. Converting a script's object can run
 * that script, and so destroy the entity: resolve again before using it. */
bool cw_resolve(PyObject *object, cw_self *self);
/* The same before a change, which raises GhostError unless it is real. */
bool cw_resolve_real(PyObject *object, cw_self *self);
/* As cw_resolve for an argument, which raises TypeError if it is no entity. */
bool cw_resolve_argument(const cw_runtime *runtime, PyObject *object, const char *what,
                         cw_self *out);
/* The same, and raises RuntimeError unless it has a client. */
bool cw_resolve_player(PyObject *object, const char *what, cw_self *self);
/* The same for a setter, which raises if the attribute is being deleted. */
bool cw_resolve_to_set(PyObject *object, PyObject *value, cw_self *self);
/* Gives a new entity its object, with its class's defaults and then `attributes` (a dict, or NULL).
 * Returns a new reference. If that raises, the caller discards the entity. */
PyObject *cw_entity_object_create(cw_runtime *runtime, cw_entity *entity, PyObject *attributes);
/* Runs __init__, onSetUp and onSpawn. */
void cw_entity_object_start(cw_runtime *runtime, PyObject *object);
/* Drops what only a real entity's object holds. */
void cw_entity_object_clear(cw_entity_object *object);
/* The cell has finished with a real's or a ghost's object. */
void cw_entity_object_release(cw_runtime *runtime, PyObject *object);
/* A list of the objects of the entities in `slots`, but for `except` and those not of `kind`. */
PyObject *cw_list_entities(const cw_cell *cell, const cw_u32_array *slots, const cw_entity *except,
                           const char *kind);
const cw_entity_type *cw_type_from_python(const cw_runtime *runtime, PyObject *name);
/* The name of a type, or of a parent that entities.xml need not list. */
const char *cw_kind_from_python(const cw_runtime *runtime, PyObject *name);

/* Each subject's share of Entity's attributes and methods. */
typedef struct cw_members {
    const PyGetSetDef *attributes;
    const PyMethodDef *methods;
} cw_members;
extern const cw_members cw_motion_members, cw_sight_members, cw_timer_members, cw_remote_members;
extern const cw_members cw_physics_members;

/* entity_motion.c */
bool cw_position_from_python(const cw_interpreter *interpreter, PyObject *object, cw_vec3 *out);
bool cw_direction_from_python(const cw_interpreter *interpreter, PyObject *object, const char *what,
                              cw_direction *out);

/* entity_timers.c */
/* Any plain data; NULL gives 0. */
bool cw_user_data_from_python(const cw_runtime *runtime, PyObject *object, cw_value *out);
PyObject *cw_user_data_to_python(const cw_runtime *runtime, const cw_value *value);

/* space_data.c */
PyObject *cw_py_space_data(PyObject *module, PyObject *space_object);
PyObject *cw_py_set_space_data(PyObject *module, PyObject *arguments);

/* saves.c */
int cw_saves_add_functions(PyObject *module);

/* stored.c */
bool cw_stored_create(cw_runtime *runtime, cw_problems *problems);
/* A new cell part writes to its base's row, if that has one. */
void cw_stored_borrow(cw_runtime *runtime, cw_entity *entity, const cw_cell_state *state);

/* rewound.c */
bool cw_add_rewound(PyObject *module);

/* classes.c */
void cw_classes_prepare(cw_runtime *runtime, cw_problems *problems);
void cw_classes_free(cw_runtime *runtime);
const char *cw_callback_name(cw_hook hook);

/* gameplay.c */
int cw_gameplay_add_functions(PyObject *module);
bool cw_gameplay_start(cw_runtime *runtime, cw_problems *problems);
bool cw_gameplay_fit_class(cw_runtime *runtime, cw_class *class, cw_problems *problems);
void cw_gameplay_stop(cw_runtime *runtime);
/* Files an entity under its `targetname`, in the space where it now is. */
void cw_gameplay_index(cw_runtime *runtime, PyObject *object);
/* Runs the delayed calls that are due. */
void cw_gameplay_ring(void *context);
/* Runs what setThink gave it. False if there is none. */
bool cw_gameplay_think(cw_runtime *runtime, PyObject *object, bool has_on_think);

/* levels.c, level_reader.c */
PyObject *cw_create_space(PyObject *module, PyObject *arguments, PyObject *keywords);
PyObject *cw_destroy_space(PyObject *module, PyObject *space_object);
PyObject *cw_level_of(PyObject *module, PyObject *arguments, PyObject *keywords);
/* For saves: a `Level` by its name, and (space, level or None) to give a space one, unspawned. */
PyObject *cw_open_level(PyObject *module, PyObject *name);
PyObject *cw_set_level(PyObject *module, PyObject *arguments);
/* The `level` setting's file is read when the runtime is created, and spawned when it starts. */
bool cw_levels_open_default(cw_runtime *runtime, cw_problems *problems);
void cw_levels_populate_default(cw_runtime *runtime);
/* Like cw_find_class, but it also knows the classnames that the loaded classes declare. */
const cw_entity_type *cw_type_of_classname(const cw_schema *schema, const char *classname);
int cw_level_reader_add_functions(PyObject *module);

/* Takes a list of entities, or NULL, and gives those whose attribute `name` is true. Reading that
 * can run a script, which is why it works on objects and not on slots. */
PyObject *cw_keep_those_with(PyObject *list, PyObject *name);

/* blast.c */
/* (attribute, space, origin, radius): each entity with that attribute that a blast reaches, with
 * its distance, its nearest point, and the way to its middle. */
PyObject *cw_find_blast_victims(PyObject *module, PyObject *arguments);
/* (entity, direction, speed) */
PyObject *cw_knock_back(PyObject *module, PyObject *arguments);

/* hooks.c */
cw_cell_hooks cw_hooks_of(cw_runtime *runtime);
void cw_run_exposed(void *context, cw_entity *entity, const cw_method *method, uint32_t caller,
                    const cw_value *values);
/* Lets the simulator choose where a player with a client starts. */
void cw_place_player(const cw_runtime *runtime, cw_handle handle);
void cw_embody_player(cw_runtime *runtime, PyObject *player);
/* Calls a handler if it exists, and reports its exception under the entity's name. */
void cw_call_entity(cw_runtime *runtime, PyObject *object, const cw_handler *handler,
                    const char *name, PyObject *const *arguments, size_t count);

/* parts.c */
void cw_prepare_binding(cw_runtime *runtime, PyObject *module);
void cw_add_part_hooks(cw_cell_hooks *hooks);

/* property.c, remote.c */
extern const cw_property_access cw_cell_property_access;
PyObject *cw_property_descriptor(const cw_runtime *runtime, const cw_entity_type *type,
                                 const cw_property *property);
PyTypeObject *cw_make_remote_type(PyObject *module);
/* NULL unless a real or a ghost has a client. */
const char *cw_login_name_of(const cw_entity *entity);
/* (entity, method's index, encoded arguments, audience, the one player's id or 0) */
PyObject *cw_py_call_clients(PyObject *module, PyObject *arguments);

/* entity_sight.c */
/* (watcher, the entity seen, reason, whether it holds): whether both are here. */
PyObject *cw_py_set_reason(PyObject *module, PyObject *arguments);
