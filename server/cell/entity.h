/* An entity in the cell's pool. A pointer to one stays valid, but its slot is used again at once,
 * so hold a handle across anything that can run a hook. */
#pragma once

#include "server/cell/cell.h"
#include "server/witness/temporary.h"

enum {
    CW_MAX_TIMERS = 10000, /* for each entity */
    CW_MAX_TRAPS = 64,     /* for each entity */
    CW_MAX_RIDE_DEPTH = 8,
    CW_MAX_TEMPORARIES_PER_TICK = 65536,
};

typedef struct cw_handle {
    uint32_t slot, generation;
} cw_handle;

typedef struct cw_goal {
    cw_vec3 point;
    double speed, stop_distance;
    cw_value user_data;
    uint32_t id; /* 0 while it has no goal */
    bool faces_it, climbs, is_reached;
    bool follows; /* `point` is moved with another entity, and the goal fails once that is gone */
} cw_goal;

/* Read any field, and write only `script`. What every tick needs comes first. */
struct cw_entity {
    cw_motion pose; /* in the world */
    cw_replica *replica;
    struct cw_extras *extras; /* what few entities have, or NULL */
    uint32_t slot;
    uint32_t id; /* 0 for a free slot */
    uint32_t generation;
    bool is_player : 1, is_always_active : 1, is_near_player : 1, is_witnessed : 1, is_running : 1;
    bool is_unplaced : 1;      /* it arrived since the last interest update */
    bool is_placed_nearby : 1; /* and a look has found a player near */
    bool has_looked : 1, owes_think : 1, was_witnessed : 1, is_dying : 1, is_spinning : 1;
    bool has_body : 1, is_simulated : 1; /* physics moves it */
    bool has_base : 1;
    bool is_ghost : 1;                       /* see ghost.h */
    bool is_seen_here : 1, is_seen_afar : 1; /* by a client of this cell, or of another */
    bool reaches_player : 1;                 /* it is large, and a part of it is near one */
    cw_goal goal;
    cw_vec3 acceleration;
    cw_direction angular_velocity;

    uint32_t mover_place, ticker_place;
    uint32_t first_timer, timer_count, think_timer;
    double next_think; /* NAN for none */
    void *script;
    struct cw_seat *seat; /* if it is a player, but for a proxy's cell part with no client */
};

static inline cw_handle cw_handle_of(const cw_entity *entity) {
    return (cw_handle){entity->slot, entity->generation};
}

/* Each gives NULL for an entity that is destroyed. */
cw_entity *cw_cell_resolve(const cw_cell *cell, cw_handle handle);
cw_entity *cw_cell_find(const cw_cell *cell, uint32_t id);
/* For going through all entities: the first at or after `*slot`, which it then moves past. */
cw_entity *cw_cell_next(const cw_cell *cell, uint32_t *slot);
/* Appends the entities within `radius` on the XZ plane, by slot. */
void cw_cell_query(cw_cell *cell, uint32_t space, cw_vec3 centre, double radius,
                   cw_u32_array *slots);
/* The same for players alone. It may add some that are further away. */
void cw_cell_query_players(cw_cell *cell, uint32_t space, cw_vec3 centre, double radius,
                           cw_u32_array *slots);
cw_entity *cw_cell_entity_in(const cw_cell *cell, uint32_t slot);

/* NULL if only the players' slots are left. The caller gives it its script. */
cw_entity *cw_cell_spawn(cw_cell *cell, const cw_entity_type *type, uint32_t space,
                         cw_vec3 position, cw_direction direction, cw_error *error);
/* Takes the temporary, even if it fails. It goes to the players in range as this tick ends. */
bool cw_cell_spawn_temporary(cw_cell *cell, cw_temporary *temporary, uint32_t space,
                             cw_vec3 position, uint32_t layers, cw_error *error);
/* Runs its hooks, and frees its slot. Its script is released at the end of a tick. */
void cw_entity_destroy(cw_cell *cell, cw_entity *entity);
/* The same without CW_HOOK_DESTROY, for an entity whose script never started. */
void cw_entity_discard(cw_cell *cell, cw_entity *entity);
void cw_entity_set_always_active(cw_cell *cell, cw_entity *entity, bool is_always_active);

/* ---- Movement. Every number is finite, and within its limit. ---- */

void cw_entity_set_position(cw_cell *cell, cw_entity *entity, cw_vec3 position);
void cw_entity_set_direction(cw_cell *cell, cw_entity *entity, cw_direction direction);
/* A rider's velocity, acceleration and goal are relative to its vehicle. */
cw_vec3 cw_entity_velocity(const cw_entity *entity);
/* Ends its goal, unless it is a walker. */
void cw_entity_set_velocity(cw_cell *cell, cw_entity *entity, cw_vec3 velocity);
void cw_entity_set_acceleration(cw_cell *cell, cw_entity *entity, cw_vec3 acceleration);
void cw_entity_set_angular_velocity(cw_cell *cell, cw_entity *entity, cw_direction rates);
/* Limits the moves that its client sends. 0 is no limit. */
/* Like cw_entity_move_to, for a point that keeps `offset` from `quarry`, in the quarry's frame. */
uint32_t cw_entity_follow(cw_cell *cell, cw_entity *entity, cw_goal goal, const cw_entity *quarry,
                          cw_vec3 offset);
/* 0 for no limit. The second is for the vertical part of a move alone. */
float cw_entity_top_speed(const cw_cell *cell, const cw_entity *entity);
float cw_entity_top_speed_y(const cw_entity *entity);
void cw_entity_set_top_speed(cw_entity *entity, double speed);
void cw_entity_set_top_speed_y(cw_entity *entity, double speed);
/* Takes the goal's user data, and returns its id. */
uint32_t cw_entity_move_to(cw_cell *cell, cw_entity *entity, cw_goal goal);
void cw_entity_cancel_move(cw_cell *cell, cw_entity *entity);
/* Ends its goal and its ride. Its own riders go with it. */
void cw_entity_teleport(cw_cell *cell, cw_entity *entity, uint32_t space, cw_vec3 position,
                        cw_direction direction);

/* It stays where it is, and from now on moves with the vehicle. */
bool cw_entity_board(cw_cell *cell, cw_entity *rider, cw_entity *vehicle, cw_error *error);
void cw_entity_alight(cw_cell *cell, cw_entity *rider);
cw_entity *cw_entity_vehicle(const cw_entity *rider);
/* Relative to its vehicle, or else to the world. */
const cw_motion *cw_entity_local_pose(const cw_entity *entity);
void cw_entity_set_local_position(cw_cell *cell, cw_entity *entity, cw_vec3 position);

/* ---- Timers and traps. Those that add one take the user data, and return 0 at the limit. ---- */

uint32_t cw_entity_add_timer(cw_cell *cell, cw_entity *entity, double start, double repeat,
                             cw_value user_data);
bool cw_entity_remove_timer(cw_cell *cell, cw_entity *entity, uint32_t id);
/* NAN cancels. */
void cw_entity_set_next_think(cw_cell *cell, cw_entity *entity, double time);
/* A `height` of 0 is no limit. */
uint32_t cw_entity_add_trap(cw_cell *cell, cw_entity *entity, double range, double height,
                            cw_value user_data);
bool cw_entity_remove_trap(cw_cell *cell, cw_entity *entity, uint32_t id);

/* ---- Who sees it ---- */

/* Players within this distance see it, whatever their own radius. 0 for none. */
void cw_entity_set_appeal_radius(cw_cell *cell, cw_entity *entity, double radius);
double cw_entity_appeal_radius(const cw_entity *entity);
void cw_entity_set_always_relevant(cw_cell *cell, cw_entity *entity, bool is_relevant);
bool cw_entity_is_always_relevant(const cw_entity *entity);
/* One sentence on why a client does or does not see it. The caller frees it. */
char *cw_cell_why(const cw_entity *watcher, const cw_entity *entity);
