/* Dead reckoning: the motion that clients extrapolate, and when it has become too wrong. */
#pragma once

#include "common/core/array.h"
#include "common/wire/motion.h"

/* What made a new motion necessary. */
enum {
    CW_PART_POSITION = 1 << 0,
    CW_PART_YAW = 1 << 1,
    CW_PART_PITCH = 1 << 2,
    CW_PART_ROLL = 1 << 3,
    CW_PART_REST = 1 << 4,   /* it stands in a new place */
    CW_PART_FORCED = 1 << 5, /* every client must hear, however far */
    CW_ALL_PARTS = (1 << 6) - 1,
};

typedef struct cw_tolerance {
    double seconds_per_tick;
    double distance, angle;
    bool is_fleeting; /* the next tick will replace this motion, so it need not be rounded yet */
} cw_tolerance;

typedef struct cw_reckoning {
    cw_motion sent; /* as clients read it, for `tick` */
    uint64_t tick;
    cw_direction direction; /* before it was rounded */
    uint32_t packing;       /* its place among the packings, if it is there */

    /* An entity that is moved by assignment has no velocity, but its steps may show one. */
    cw_vec3 last_position, last_step;
    uint64_t last_tick;
} cw_reckoning;

/* The motions that one tick sends, each packed once. Empty it as each tick begins. */
typedef struct cw_packing {
    const cw_reckoning *source;
    cw_packed_motion motion;
} cw_packing;
typedef CW_ARRAY(cw_packing) cw_packings;

/* Call it on every tick on which the pose may have changed, or the reckoning is moving. Returns the
 * parts that clients now lack, or 0. */
unsigned cw_reckoning_update(cw_reckoning *reckoning, const cw_motion *pose, uint64_t tick,
                             bool is_forced, const cw_tolerance *limits);
/* Ends `is_fleeting`. */
void cw_reckoning_round(cw_reckoning *reckoning);
/* After an update: for how many more ticks it would find nothing, if the pose went straight on. */
uint8_t cw_reckoning_sure_steps(const cw_reckoning *reckoning, const cw_motion *pose, uint64_t tick,
                                const cw_tolerance *limits);
cw_motion cw_reckoning_at(const cw_reckoning *reckoning, uint64_t tick, double seconds_per_tick);
/* Returns its place among the packings. It must not change again on this tick. */
uint32_t cw_reckoning_pack(cw_reckoning *reckoning, cw_packings *packings, uint64_t tick,
                           double seconds_per_tick);

static inline bool cw_reckoning_is_moving(const cw_reckoning *reckoning) {
    const cw_motion *sent = &reckoning->sent;
    return !cw_vec3_is_zero(sent->velocity) || cw_motion_accelerates(sent) || cw_motion_spins(sent);
}
