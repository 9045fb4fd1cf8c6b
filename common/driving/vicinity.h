/* All that a client needs, beside its level, to move its player as the server will: the player's
 * build, and the solid entities and launchers near it. */
#pragma once

#include "common/physics/walk.h"

enum {
    CW_MAX_OBSTACLES = 8 /* so that a state with them all fits a packet */
};

typedef struct cw_build {
    cw_bounds box;
    uint32_t mask;
    bool avoids_ledges;
    double gravity;
    double top_speed; /* 0 for no limit */
    double jump_speed;
} cw_build;

typedef struct cw_obstacle {
    uint32_t id;
    uint32_t contents; /* 0 for those of its model's brushes */
    bool has_model;
    uint32_t model; /* one of the level's */
    cw_bounds box;  /* if it has none; relative to `position` */
    cw_vec3 position, velocity;
    cw_vec3 angles, spin; /* roll, pitch and yaw, and their rates */
    double seconds;       /* until its velocity ends; INFINITY for never */
    cw_vec3 launch; /* unless zero, it stands still, blocks nothing, and throws a player in it */
} cw_obstacle;

typedef struct cw_vicinity {
    uint32_t number; /* never 0 */
    uint32_t tick;   /* the one that the obstacles' places are for */
    cw_build build;
    uint32_t count;
    cw_obstacle obstacles[CW_MAX_OBSTACLES];
} cw_vicinity;

bool cw_builds_are_same(const cw_build *a, const cw_build *b);
/* NULL if the vicinity lacks it. */
const cw_obstacle *cw_vicinity_find(const cw_vicinity *vicinity, uint32_t id);

cw_obstacle cw_obstacle_advanced(const cw_obstacle *obstacle, double seconds);
/* Where a point that is fixed to an obstacle goes when that moves. */
cw_vec3 cw_obstacle_carry(const cw_obstacle *from, const cw_obstacle *to, cw_vec3 point);

static inline cw_vec3 cw_angles_of(cw_direction direction) {
    return (cw_vec3){direction.roll, direction.pitch, direction.yaw};
}

static inline cw_direction cw_direction_of(cw_vec3 angles) {
    return (cw_direction){(float)angles.x, (float)angles.y, (float)angles.z};
}
