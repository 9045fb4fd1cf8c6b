/* What a cell needs to be one of many. A ghost is a read-only copy of an entity that is real on
 * another cell: queries, traces, traps and clients find it, but no hook runs on it, and only these
 * functions change it. The cell knows nothing of the others; server/cluster does. */
#pragma once

#include "server/cell/pack.h"

/* How the cell tells of what others may need to know. */
typedef struct cw_border {
    void *context;
    /* A real or a ghost is about to be removed, and is still whole. */
    void (*on_removing)(void *context, cw_entity *entity);
    /* The first client here has come to see a ghost, or the last has ceased to. */
    void (*on_ghost_witnessed)(void *context, cw_entity *ghost);
    /* `contact` is NULL in a trigger. */
    void (*on_ghost_touched)(void *context, cw_entity *ghost, cw_entity *other,
                             const cw_contact *contact);
} cw_border;

/* For a cell whose config says that it is clustered. A zeroed border removes it. */
void cw_cell_set_border(cw_cell *cell, cw_border border);
uint64_t cw_cell_tick_number(const cw_cell *cell);
/* Moves its clock on without ticking. What was due meanwhile happens on the next tick. */
void cw_cell_skip_to(cw_cell *cell, uint64_t tick);
double cw_cell_tick_rate(const cw_cell *cell);
/* The ids of the entities that may have changed since their replicas were last calmed. */
cw_u32_array *cw_cell_stirred(cw_cell *cell);

/* ---- Ghosts ---- */

/* All that a ghost copies but its pose and its properties. */
typedef struct cw_likeness {
    uint32_t space, layers;
    double appeal_radius;
    double radius, margin; /* of its area of interest, which keeps what is in it awake */
    bool is_player, is_watcher, is_always_relevant, has_base, has_body, is_on_ground;
    cw_body_traits traits;
} cw_likeness;

void cw_likeness_write(const cw_entity *entity, cw_buffer *out);
void cw_likeness_read(cw_likeness *likeness, cw_reader *reader);

bool cw_cell_is_full_of_ghosts(const cw_cell *cell);
/* NULL if no slot at all is left. It has default values, and no script. */
cw_entity *cw_ghost_create(cw_cell *cell, uint32_t id, const cw_entity_type *type, uint32_t space,
                           const cw_motion *pose);
void cw_ghost_resemble(cw_cell *cell, cw_entity *ghost, const cw_likeness *likeness);
/* `ride->vehicle` is 0 unless it rides. */
void cw_ghost_move(cw_cell *cell, cw_entity *ghost, const cw_motion *pose, const cw_motion *ride);
/* Runs the hooks of the traps that held it. Clients are told that it is destroyed if it
 * `has_ended`, even if its ghost went earlier; otherwise they cache it. */
void cw_ghost_remove(cw_cell *cell, uint32_t id, bool has_ended);

/* ---- Reals ---- */

/* How much further away than usual it matters: INFINITY if everywhere in its space. */
double cw_entity_reach(const cw_cell *cell, const cw_entity *entity);
/* How far the entities here can see, or feel. */
double cw_cell_reach(const cw_cell *cell);
void cw_entity_set_witnessed_afar(cw_cell *cell, cw_entity *real, bool is_witnessed);
/* Runs its hook, or passes the touch on if it is a ghost. `other` may be NULL, for the level. */
void cw_entity_touch(cw_cell *cell, cw_entity *entity, cw_entity *other, const cw_contact *contact);
/* What its players and running entities cost, counted in entities that move. */
uint64_t cw_cell_busyness(const cw_cell *cell);
/* Picks evenly among the entities that cost time, players by their greater cost. */
uint32_t cw_cell_sample_busy(const cw_cell *cell, const cw_entity **samples, uint32_t most);

/* What moves it, and so must be on the same cell: its vehicle, the pusher that it stands on, or its
 * team's leader. NULL if there is none. */
const cw_entity *cw_entity_anchor(const cw_entity *entity);
/* Appends the slots of those whose anchor it is. */
void cw_entity_list_followers(const cw_entity *entity, cw_u32_array *slots);
/* False while it or its client is in the middle of ending. */
bool cw_entity_may_leave(const cw_entity *real);

/* Appends the ids of those that are inside its traps, and of the one that it follows. */
void cw_entity_list_heeded(const cw_cell *cell, const cw_entity *real, cw_u32_array *ids);
void cw_traps_list_inside(const cw_cell *cell, const cw_entity *real, cw_u32_array *ids);
/* So that its traps, once restored on another cell, hear the leaving of those that it lacks. */
void cw_traps_write_members(const cw_cell *cell, const cw_entity *real, cw_buffer *out);
void cw_traps_read_members(cw_cell *cell, cw_entity *real, cw_bytes bytes);

/* Makes it a ghost where it stands, without its timers, traps, goal and seat. No hook runs. */
void cw_entity_demote(cw_cell *cell, cw_entity *real);
/* In place of cw_entity_unpack, for a ghost whose properties are up to date. */
void cw_ghost_promote(cw_cell *cell, cw_entity *ghost, cw_packed_entity *packed);

/* ---- Temporary entities ---- */

typedef struct cw_new_temporary {
    cw_temporary *temporary;
    double x, z;
    uint32_t space, layers;
    uint32_t order; /* its index in the cell's `temporaries` */
    bool is_foreign;
} cw_new_temporary;

/* Gives each that was spawned here, once. */
bool cw_cell_next_own_temporary(cw_cell *cell, cw_new_temporary *next);
/* Takes one that was spawned on another cell. */
void cw_cell_show_foreign_temporary(cw_cell *cell, cw_temporary *temporary, uint32_t space,
                                    cw_vec3 position, uint32_t layers);
