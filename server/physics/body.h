/* One entity's part in physics. */
#pragma once

#include "common/wire/motion.h"
#include "server/physics/physics.h"

/* Metres from its origin, on each axis. */
#define CW_MAX_BODY_REACH 1e5

typedef enum cw_solid {
    CW_SOLID_NONE,
    CW_SOLID_TRIGGER,
    CW_SOLID_BOX,
    CW_SOLID_BRUSH,
    CW_SOLID_COUNT,
} cw_solid;

typedef enum cw_move_type {
    CW_MOVE_NOCLIP, /* the caller moves it */
    CW_MOVE_NONE,
    CW_MOVE_FLY,
    CW_MOVE_MISSILE,
    CW_MOVE_TOSS,
    CW_MOVE_BOUNCE,
    CW_MOVE_WALK,
    CW_MOVE_PUSH,
    CW_MOVE_TYPE_COUNT,
} cw_move_type;

/* What moves a walker. A pusher does so in any case. */
typedef enum cw_pilot {
    CW_PILOT_TICK,
    CW_PILOT_POSITIONS, /* cw_body_follow */
    CW_PILOT_INPUTS,    /* cw_body_walk */
} cw_pilot;

/* Its places in the lists that it may be on. */
typedef enum cw_body_list {
    CW_LIST_AWAKE,
    CW_LIST_MOVED,
    CW_LIST_PROBING, /* may be in a trigger */
    CW_LIST_SCENE,
    CW_LIST_LARGE,
    CW_LIST_RIDERS,
    CW_LIST_TEAM,
    CW_BODY_LIST_COUNT,
} cw_body_list;

/* Write any of these, and then call cw_body_refresh. */
typedef struct cw_body_traits {
    cw_solid solid;
    cw_move_type move_type;
    cw_bounds box;
    int32_t model;               /* or CW_LEVEL_NO_MODEL */
    int32_t contents, clip_mask; /* negative for what suits its solid type and move type */
    uint32_t owner_id;
    double gravity, bounce;
    cw_vec3 launch; /* the velocity that a trigger gives driven players, or zero */
    bool is_linked, avoids_ledges;
} cw_body_traits;

/* Read any field. */
struct cw_body {
    cw_motion *pose; /* the caller's, who calls cw_body_placed or cw_body_travelled on a change */
    cw_scene *scene;
    void *entity;
    uint32_t id, number;
    cw_body_traits traits;
    bool is_player, hears_touch; /* the caller's to write */
    bool is_running;             /* it is not dormant */
    bool is_carried;             /* the caller moves it, whatever its move type */
    bool is_at_rest, is_on_ground;
    bool is_newly_placed; /* it did not travel to `probed_from` */
    bool has_target;
    cw_pilot pilot;

    cw_vec3 position; /* the pose when it was last looked at */
    cw_direction direction;
    cw_vec3 tick_start; /* where it was before it travelled on `travel_tick` */
    uint64_t travel_tick;
    cw_vec3 probed_from;
    cw_vec3 acceleration; /* beside gravity */
    cw_direction spin;
    struct {
        cw_body_array *list;
        uint32_t place;
    } lists[CW_BODY_LIST_COUNT];

    cw_bounds bounds; /* in the world */
    cw_broad_link link;
    struct cw_history *history; /* or NULL */
    cw_placement placement;     /* of its model, if it has one */
    cw_body *ground;            /* NULL on the world and in the air */
    cw_body_array riders;       /* those whose ground it is */

    cw_walk_input input; /* a walker's */

    cw_vec3 drive, target; /* a pusher's velocity while it is not blocked, and where it stops */
    double speed;
    cw_body *leader;       /* itself, unless it is in another's team */
    cw_body_array members; /* a leader's, without itself */
    uint64_t pushed_tick;  /* when its team last moved */
    uint64_t saved_push, carried_push;
};

/* What a new body is like, to be read and then dropped. It is on no list, and the scene may be
 * NULL.
 */
void cw_body_init(cw_body *body, cw_scene *scene, cw_motion *pose);
/* `number` is above 0, small, and no other body's. It starts as a point that nothing can touch. */
cw_body *cw_body_create(cw_scene *scene, cw_motion *pose, void *entity, uint32_t id,
                        uint32_t number);
void cw_body_destroy(cw_body *body);

void cw_body_refresh(cw_body *body);
/* It keeps its model only if the level is the same. */
void cw_body_set_scene(cw_body *body, cw_scene *scene);
void cw_body_set_activity(cw_body *body, bool is_running, bool is_carried);
void cw_body_set_pilot(cw_body *body, cw_pilot pilot);
/* Its pose may have been set: it passed through nothing on the way. */
void cw_body_placed(cw_body *body);
/* It went there in a straight line, during this tick. */
void cw_body_travelled(cw_body *body);

/* Ends a pusher's journey. */
void cw_body_set_velocity(cw_body *body, cw_vec3 velocity);
void cw_body_set_rates(cw_body *body, cw_vec3 acceleration, cw_direction spin);
void cw_body_set_input(cw_body *body, cw_walk_input input);
void cw_body_move_to(cw_body *body, cw_vec3 target, double speed);
/* NULL leaves its team. A leader brings its own team along. */
void cw_body_set_team(cw_body *body, cw_body *leader);
/* Stops a missile once everyone has heard of its hit, unless they have turned it. */
void cw_body_settle_hit(cw_body *body, const cw_contact *hit);

/* Steps one walker now, whatever its pilot. */
void cw_body_walk(cw_body *body, const cw_walk_input *input, double seconds);
/* Takes a walker to where its client says that it is, unless a solid is in the way. */
bool cw_body_follow(cw_body *body, cw_vec3 position);
/* Its ground and water level, as they are now. */
cw_walker cw_body_survey(cw_body *body);

uint32_t cw_body_contents(const cw_body *body);
uint32_t cw_body_clip_mask(const cw_body *body);

static inline bool cw_body_is_simulated(const cw_body *body) {
    return body->traits.move_type != CW_MOVE_NOCLIP && !body->is_carried;
}

static inline bool cw_body_is_solid(const cw_body *body) {
    return body->traits.is_linked && body->traits.solid >= CW_SOLID_BOX;
}

static inline cw_ignored cw_body_ignores(const cw_body *body) {
    return (cw_ignored){body->id, body->traits.owner_id, NULL};
}
