#include "server/witness/reckoning.h"

/* Rounding to centimetres moves a point by up to 0.87 cm. */
#define RESTING_DISTANCE 0.009
#define RESTING_ANGLE 1e-4
/* A slower velocity is sent as none. */
#define LEAST_SPEED (0.5 / 256)

static bool are_apart(cw_vec3 a, cw_vec3 b, double distance) {
    cw_vec3 offset = cw_vec3_subtract(a, b);
    return cw_vec3_dot(offset, offset) > distance * distance;
}

static unsigned if_turned(float a, float b, double limit, unsigned part) {
    return a != b && fabs(cw_wrap_angle((double)a - b)) > limit ? part : 0;
}

/* Two like steps in a row are taken for a velocity; one alone is just a new position. */
static cw_vec3 apparent_velocity(cw_reckoning *reckoning, const cw_motion *pose, uint64_t tick,
                                 const cw_tolerance *limits) {
    bool follows_on = tick == reckoning->last_tick + 1 && pose->jumps == reckoning->sent.jumps &&
                      pose->vehicle == reckoning->sent.vehicle;
    cw_vec3 step = cw_vec3_subtract(pose->position, reckoning->last_position);
    bool is_steady = follows_on && !cw_vec3_is_zero(reckoning->last_step) &&
                     !are_apart(step, reckoning->last_step, limits->distance);
    reckoning->last_position = pose->position;
    reckoning->last_tick = tick;
    reckoning->last_step = cw_vec3_is_zero(pose->velocity) ? step : (cw_vec3){0};
    if (!cw_vec3_is_zero(pose->velocity)) {
        return pose->velocity;
    }
    return is_steady ? cw_vec3_scale(step, 1 / limits->seconds_per_tick) : (cw_vec3){0};
}

static unsigned stale_parts(const cw_reckoning *reckoning, const cw_motion *now, uint64_t tick,
                            const cw_tolerance *limits) {
    bool is_resting = cw_vec3_is_within(now->velocity, LEAST_SPEED);
    cw_vec3 expected = cw_reckoning_at(reckoning, tick, limits->seconds_per_tick).position;
    double distance = is_resting ? RESTING_DISTANCE : fmax(limits->distance, RESTING_DISTANCE);
    double angle = is_resting ? RESTING_ANGLE : limits->angle;

    unsigned parts = 0;
    if (is_resting == cw_reckoning_is_moving(reckoning) ||
        are_apart(expected, now->position, distance)) {
        parts |= CW_PART_POSITION | (is_resting ? CW_PART_REST : 0);
    }
    parts |= if_turned(now->direction.yaw, reckoning->direction.yaw, angle, CW_PART_YAW);
    parts |= if_turned(now->direction.pitch, reckoning->direction.pitch, angle, CW_PART_PITCH);
    parts |= if_turned(now->direction.roll, reckoning->direction.roll, angle, CW_PART_ROLL);
    return parts;
}

unsigned cw_reckoning_update(cw_reckoning *reckoning, const cw_motion *pose, uint64_t tick,
                             bool is_forced, const cw_tolerance *limits) {
    cw_motion now = *pose;
    now.velocity = apparent_velocity(reckoning, pose, tick, limits);
    if (is_forced || now.jumps != reckoning->sent.jumps) {
        now.velocity = pose->velocity;
        reckoning->last_step = (cw_vec3){0};
        is_forced = true;
    }
    unsigned parts = is_forced ? CW_ALL_PARTS : stale_parts(reckoning, &now, tick, limits);
    if (parts) {
        reckoning->sent = cw_motion_rounded(&now);
        reckoning->direction = now.direction;
        reckoning->tick = tick;
        reckoning->packed_tick = UINT64_MAX;
    }
    return parts;
}

cw_motion cw_reckoning_at(const cw_reckoning *reckoning, uint64_t tick, double seconds_per_tick) {
    return cw_motion_advanced(&reckoning->sent,
                              (double)(tick - reckoning->tick) * seconds_per_tick);
}

const cw_packed_motion *cw_reckoning_packed(cw_reckoning *reckoning, uint64_t tick,
                                            double seconds_per_tick) {
    if (reckoning->packed_tick != tick) {
        cw_motion now = cw_reckoning_at(reckoning, tick, seconds_per_tick);
        reckoning->packed = cw_motion_pack(&now);
        reckoning->packed_tick = tick;
    }
    return &reckoning->packed;
}
