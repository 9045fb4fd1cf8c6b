/* What the files of this folder share. */
#pragma once

#include "server/physics/body.h"

/* In the order in which they move. */
typedef enum cw_phase {
    CW_PHASE_PUSHERS,
    CW_PHASE_ACTORS,
    CW_PHASE_MISSILES,
    CW_PHASE_COUNT,
} cw_phase;

typedef struct cw_shared_level {
    const cw_level *level;
    cw_collision *collision;
} cw_shared_level;

/* Where a body was before a team's move, which may have to be undone. */
typedef struct cw_saved_pose {
    cw_body *body;
    cw_vec3 position;
    cw_direction direction;
} cw_saved_pose;

/* A pusher's move on this tick. */
typedef struct cw_part {
    cw_body *body;
    cw_vec3 start, end;
    cw_direction start_direction;
    bool arrives;
    cw_placement before; /* the latest stride */
} cw_part;

struct cw_physics {
    uint64_t tick; /* from 1 */
    uint64_t pushes;
    uint64_t open_tick; /* the cell's, for history */
    uint32_t history_depth;
    cw_body_array by_number;
    CW_ARRAY(cw_scene *) scenes;
    cw_id_map scene_of_space;
    CW_ARRAY(cw_shared_level) levels;

    cw_body_array awake[CW_PHASE_COUNT], moved, probing;
    cw_contact_array contacts;

    /* Scratch space. */
    cw_broad_finds in_trace, nearby;
    CW_ARRAY(cw_saved_pose) saved;
    CW_ARRAY(cw_part) parts;
};

/* body.c */
/* Moves it to a list, or with NULL takes it off. The last of the old list takes its place. */
void cw_body_list_in(cw_body *body, cw_body_list kind, cw_body_array *list);
void cw_body_wake(cw_body *body);
void cw_body_wake_riders(cw_body *body);
/* Brings its bounds and its place in the grid up to date with its pose, and nothing else. */
void cw_body_relink(cw_body *body);
/* It has been moved from here. */
void cw_body_note_move(cw_body *body);
void cw_body_set_ground(cw_body *body, bool is_on_ground, uint32_t number);
/* How far it has come on this tick. */
cw_vec3 cw_body_travel(const cw_body *body);
void cw_body_show_acceleration(cw_body *body, cw_vec3 acceleration);

/* history.c */
/* Its pose is about to replace its `position` and `direction`. */
void cw_history_note(cw_body *body);
void cw_history_forget(cw_body *body);

/* scene.c */
void cw_scene_free_if_done(cw_scene *scene);

/* query.c */
bool cw_body_is_ignored(const cw_body *body, cw_ignored ignored);
/* Whether its model's brushes are its shape, rather than its box. */
bool cw_body_has_brushes(const cw_body *body);
/* Against one body, whatever its solid type. */
bool cw_trace_body(cw_trace *trace, const cw_sweep *sweep, const cw_body *body);
/* Against bodies as they moved during this tick, for a sweep that takes the whole of it. */
cw_trace cw_scene_trace_moving(const cw_scene *scene, const cw_sweep *sweep, cw_ignored ignored);
cw_surroundings cw_surroundings_of(cw_body *body);
/* Notes that it ran into something, unless that is already known or nobody listens. */
void cw_report_hit(cw_body *body, const cw_trace *trace);

/* Each of these steps one body, and says whether it is now at rest. */
bool cw_step_flier(cw_body *body, double seconds);
bool cw_step_missile(cw_body *body, double seconds);
bool cw_step_walker(cw_body *body, double seconds);
bool cw_step_pusher(cw_body *body, double seconds);

/* triggers.c */
/* The body's way from `start` to where it is, against one trigger. */
cw_trace cw_trace_trigger(const cw_body *body, cw_vec3 start, const cw_body *trigger);
/* Has the body look for triggers after the next step or, if it is one, the bodies in it. */
void cw_triggers_notice(cw_body *body);
void cw_triggers_probe(cw_physics *physics);
