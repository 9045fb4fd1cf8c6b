/* What the files of this folder share. Functions that return an object give a new reference, or
 * NULL with an exception set, unless they say otherwise. */
#pragma once

#include "client/script/scripts.h"

#include "client/api/client.h"
#include "common/script/handler.h"
#include "common/script/loader.h"

/* The state of `_cellwright_client` in one interpreter. */
typedef struct cw_client_module {
    cw_interpreter *interpreter;
    PyTypeObject *entity_type, *model_type, *remote_type, *map_type;
    cw_scripted_client *current; /* whose code is running, or NULL */
} cw_client_module;

typedef enum cw_hook {
    CW_HOOK_INIT,
    CW_HOOK_BECOME_PLAYER,
    CW_HOOK_BECOME_NON_PLAYER,
    CW_HOOK_PREREQUISITES,
    CW_HOOK_ENTER_WORLD,
    CW_HOOK_LEAVE_WORLD,
    CW_HOOK_ENTER_SPACE,
    CW_HOOK_LEAVE_SPACE,
    CW_HOOK_UPDATE,
    CW_HOOK_FORGET,
    CW_HOOK_COUNT,
} cw_hook;

typedef struct cw_property_handlers {
    cw_handler set, set_nested, set_slice;
} cw_property_handlers;

/* A script's class for one entity type, and its callbacks. */
typedef struct cw_client_class {
    PyObject *object; /* NULL if there is none */
    PyObject *slots;  /* a property's name to its slot */
    cw_handler hooks[CW_HOOK_COUNT];
    cw_property_handlers *properties; /* by slot */
    cw_handler *methods;              /* by wire index */
} cw_client_class;

struct cw_client_scripts {
    cw_interpreter *interpreter;
    cw_client_module *module;
    const cw_schema *schema;
    cw_scripts loaded;
    cw_converter converter;
    cw_client_class *classes, *player_classes; /* by type index */
    cw_handler on_connected, on_disconnected, on_frame, on_level_changed;
    PyObject *preloads; /* the list, once the modules have filled it */
};

typedef struct cw_script_timer {
    cw_time due;
    int64_t id;
} cw_script_timer;

struct cw_scripted_client {
    cw_client_scripts *scripts;
    cw_client *client;
    cw_exception_listener *on_exception;
    void *exception_context;

    PyObject *entities;             /* id to object, for every list */
    PyObject *new_attributes;       /* borrowed: for the client-only entity that is being created */
    struct cw_model_object *models; /* those that hold a resource */
    bool has_loading_models;

    CW_ARRAY(cw_script_timer) timers; /* a heap, in which cancelled ones linger */
    PyObject *timer_functions;        /* by id */
    int64_t last_timer_id;
    bool has_started;
    cw_time started_at, last_frame_at;
};

/* A property as scripts last saw it. */
typedef struct cw_seen_value {
    PyObject *object;
    uint32_t changes;
} cw_seen_value;

typedef struct cw_client_entity {
    PyObject_HEAD
    cw_client_module *module;
    cw_scripted_client *owner; /* NULL once it is destroyed; `class` is then not to be used */
    const cw_client_class *class;
    int32_t id;
    bool is_player;
    bool
        is_spaceless; /* it last entered as a player with no cell part, and so not into the world */
    bool shows_latest_pose;
    PyObject *type_name, *slots, *model;
    PyObject *resources; /* a list of the Models that onEnterWorld was given */
    uint32_t slot_count;
    cw_seen_value *seen;
} cw_client_entity;

/* ---- module.c ---- */

cw_client_module *cw_client_module_of(PyTypeObject *type);
/* Each raises RuntimeError if it returns false or NULL. */
bool cw_is_on_script_thread(const cw_client_module *module);
cw_scripted_client *cw_current_client(const cw_client_module *module);

/* ---- classes.c ---- */

const char *cw_client_hook_name(cw_hook hook);
bool cw_client_classes_load(cw_client_scripts *scripts, cw_problems *problems);
void cw_client_classes_free(cw_client_scripts *scripts);

/* ---- entity.c ---- */

extern const PyType_Spec cw_client_entity_spec;
/* An object that has yet to run `__init__`. */
cw_client_entity *cw_client_entity_new(cw_scripted_client *owner, const cw_replica *replica);
/* Raises DestroyedError if it returns NULL. Any script may free what it returns. */
cw_replica *cw_client_entity_replica(const cw_client_entity *entity);
/* Frees what a cached entity should not keep. */
void cw_client_entity_release_resources(cw_client_entity *entity);
/* Unlike the field `is_player`, it asks the client, which may be ahead of the scripts. */
bool cw_client_entity_is_player(const cw_client_entity *entity);

/* ---- entity_properties.c ---- */

/* They try the declared properties before any other attribute. */
PyObject *cw_client_entity_get_attribute(PyObject *self, PyObject *name);
int cw_client_entity_set_attribute(PyObject *self, PyObject *name, PyObject *value);

/* ---- entity_pose.c ---- */

typedef enum cw_pose_part {
    CW_POSE_POSITION,
    CW_POSE_DIRECTION,
    CW_POSE_ROLL,
    CW_POSE_PITCH,
    CW_POSE_YAW,
    CW_POSE_VEHICLE,
} cw_pose_part;

/* Each part at its own index: the closures of the next two. */
extern const cw_pose_part cw_pose_parts[];
PyObject *cw_pose_get_attribute(PyObject *object, void *closure);
int cw_pose_set_attribute(PyObject *object, PyObject *value, void *closure);
/* A vector that assigns the attribute `name` when it is changed, if the entity can be moved. */
PyObject *cw_client_entity_vector(cw_client_entity *self, cw_vec3 value, const char *name);
/* These two raise if they return false. */
bool cw_pose_read_position(const cw_client_module *module, PyObject *object, cw_pose *pose);
bool cw_pose_read_direction(const cw_client_module *module, PyObject *object, cw_pose *pose);

/* ---- driving.c ---- */

PyObject *cw_client_entity_drive(PyObject *object, PyObject *arguments, PyObject *keywords);

/* ---- events.c ---- */

void cw_scripted_client_hear(void *context, cw_client *client, const cw_event *event);
/* Gives each name in a script's list to the preloads, or with an `id` to that entity. */
bool cw_request_resources(cw_scripted_client *scripted, int32_t id, PyObject *names);
/* Calls one of main.py's hooks, if it is there. Takes `argument`, which may be NULL. */
void cw_call_main_hook(cw_scripted_client *scripted, const cw_handler *hook, const char *name,
                       PyObject *argument);

/* ---- entity_map.c ---- */

extern const PyType_Spec cw_entity_map_spec;
/* `lists` has a bit for each cw_entity_list. */
PyObject *cw_entity_map_new(const cw_client_module *module, unsigned lists);

/* ---- model.c ---- */

typedef struct cw_model_object cw_model_object;
extern const PyType_Spec cw_model_spec;
/* For a prerequisite, which cw_model_release ends for good. */
PyObject *cw_model_lent(cw_scripted_client *owner, const cw_resource *resource);
/* Gives up its resource. One that a script made loads it again when it is next used. */
void cw_model_release(cw_model_object *model);
/* Makes sure that one that a script made is loaded or loading. */
void cw_model_hold(cw_model_object *model, cw_scripted_client *owner);
bool cw_model_is_spent(const cw_model_object *model);
void cw_models_report_failures(cw_scripted_client *scripted);

/* ---- placed.c ---- */

/* Sets `classname`, `spawnflags` and `keys`. Raises if it returns false. */
bool cw_set_placed_attributes(cw_client_entity *entity, const cw_level_entity *placed);

/* ---- remote.c ---- */

extern const PyType_Spec cw_remote_spec;
PyObject *cw_remote_new(cw_client_entity *entity, cw_role role);

/* ---- visual.c ---- */

enum {
    CW_VISUAL_PART_COUNT = 4
};

typedef struct cw_visual_part {
    const char *name;
    size_t offset; /* in a cw_visual */
} cw_visual_part;

/* Velocity, acceleration, angular velocity and lifetime: the closures of the next two. */
extern const cw_visual_part cw_visual_parts[CW_VISUAL_PART_COUNT];
PyObject *cw_visual_get_attribute(PyObject *object, void *closure);
int cw_visual_set_attribute(PyObject *object, PyObject *value, void *closure);
/* Moves those four out of a dict. 1 if it had any, 0 if not, or -1 with an exception set. */
int cw_visual_take_keywords(cw_interpreter *interpreter, PyObject *given, cw_visual *visual);
/* If it is visual, and its class has `onVisualUpdate`. */
void cw_visual_ask_for_updates(const cw_client_entity *entity, cw_replica *replica);

/* ---- client_only.c and timers.c: the module's functions ---- */

PyObject *cw_py_create_entity(PyObject *module, PyObject *arguments, PyObject *keywords);
PyObject *cw_py_spawn_client_only(PyObject *module, PyObject *arguments, PyObject *keywords);
PyObject *cw_py_destroy_entity(PyObject *module, PyObject *entity);
PyObject *cw_destroy_client_only(cw_scripted_client *scripted, int32_t id);

PyObject *cw_py_callback(PyObject *module, PyObject *arguments);
PyObject *cw_py_cancel_callback(PyObject *module, PyObject *id);
/* Since the client's scripts first ran. */
cw_time cw_script_time(cw_scripted_client *scripted);
void cw_run_script_timers(cw_scripted_client *scripted);
