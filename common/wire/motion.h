/* Where an entity is and how it moves, in a form that stands alone: one encoding serves every
 * watcher, and a client extrapolates it until the next one comes. */
#pragma once

#include "common/core/buffer.h"
#include "common/core/vector.h"

/* Metres a second, on each axis. */
#define CW_MAX_SPEED 1e5
/* A greater acceleration or spin is sent as this. */
#define CW_MAX_SENT_ACCELERATION 1e5
#define CW_MAX_SENT_SPIN 1e3

/* Metres a second squared. */
typedef struct cw_acceleration {
    float x, y, z;
} cw_acceleration;

typedef struct cw_motion {
    cw_vec3 position, velocity;
    cw_direction direction;
    uint32_t vehicle; /* the id of the entity that the rest is relative to, or 0 for the world */
    uint8_t jumps;    /* counts teleports, modulo 4: a client does not glide across a change */
    cw_acceleration acceleration;
    cw_direction spin; /* radians a second */
} cw_motion;

/* A coarse position near the watcher. X and Z travel modulo a window that is centred on it. */
typedef struct cw_anchor {
    int32_t x, z;
} cw_anchor;

/* All of a motion's encoding but the width of X and Z, which depends on the anchor. */
typedef struct cw_packed_motion {
    int32_t x, z;
    uint8_t flags, tail_size;
    uint8_t tail[56];
} cw_packed_motion;

enum {
    CW_MAX_MOTION_SIZE = 9 + sizeof((cw_packed_motion *)0)->tail
};

static inline bool cw_motion_accelerates(const cw_motion *motion) {
    return motion->acceleration.x != 0 || motion->acceleration.y != 0 ||
           motion->acceleration.z != 0;
}

static inline bool cw_motion_spins(const cw_motion *motion) {
    return motion->spin.roll != 0 || motion->spin.pitch != 0 || motion->spin.yaw != 0;
}

/* Leaves it where it is, with nothing to extrapolate. */
static inline void cw_motion_halt(cw_motion *motion) {
    motion->velocity = (cw_vec3){0};
    motion->acceleration = (cw_acceleration){0};
    motion->spin = (cw_direction){0};
}

cw_anchor cw_anchor_near(cw_vec3 position);

/* What a client reads when this motion is sent. */
cw_motion cw_motion_rounded(const cw_motion *motion);
/* Dead reckoning: the same motion, `seconds` later. */
cw_motion cw_motion_advanced(const cw_motion *motion, double seconds);
/* A rider's motion in the world. Angles add, which is exact while the vehicle only yaws. */
cw_motion cw_motion_on_vehicle(const cw_motion *rider, const cw_motion *vehicle);
/* The inverse, for a position. */
cw_vec3 cw_position_on_vehicle(cw_vec3 world_position, const cw_motion *vehicle);

cw_packed_motion cw_motion_pack(const cw_motion *motion);
void cw_motion_write(cw_buffer *out, const cw_packed_motion *motion, cw_anchor anchor);
/* Fails the reader on bad input. */
cw_motion cw_motion_read(cw_reader *reader, cw_anchor anchor);
