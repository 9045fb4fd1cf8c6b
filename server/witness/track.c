#include "server/witness/track.h"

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
static cw_vec3 apparent_velocity(cw_track *track, const cw_motion *pose, uint64_t tick,
                                 const cw_track_limits *limits) {
    bool follows_on = tick == track->last_tick + 1 && pose->jumps == track->sent.jumps &&
                      pose->vehicle == track->sent.vehicle;
    cw_vec3 step = cw_vec3_subtract(pose->position, track->last_position);
    bool is_steady = follows_on && !cw_vec3_is_zero(track->last_step) &&
                     !are_apart(step, track->last_step, limits->distance);
    track->last_position = pose->position;
    track->last_tick = tick;
    track->last_step = cw_vec3_is_zero(pose->velocity) ? step : (cw_vec3){0};
    if (!cw_vec3_is_zero(pose->velocity)) {
        return pose->velocity;
    }
    return is_steady ? cw_vec3_scale(step, 1 / limits->seconds_per_tick) : (cw_vec3){0};
}

static unsigned stale_parts(const cw_track *track, const cw_motion *now, uint64_t tick,
                            const cw_track_limits *limits) {
    bool is_resting = cw_vec3_is_within(now->velocity, LEAST_SPEED);
    cw_vec3 expected = cw_track_at(track, tick, limits->seconds_per_tick).position;
    double distance = is_resting ? RESTING_DISTANCE : fmax(limits->distance, RESTING_DISTANCE);
    double angle = is_resting ? RESTING_ANGLE : limits->angle;

    unsigned parts = 0;
    if (is_resting == cw_track_is_moving(track) || are_apart(expected, now->position, distance)) {
        parts |= CW_PART_POSITION | (is_resting ? CW_PART_REST : 0);
    }
    parts |= if_turned(now->direction.yaw, track->direction.yaw, angle, CW_PART_YAW);
    parts |= if_turned(now->direction.pitch, track->direction.pitch, angle, CW_PART_PITCH);
    parts |= if_turned(now->direction.roll, track->direction.roll, angle, CW_PART_ROLL);
    return parts;
}

unsigned cw_track_update(cw_track *track, const cw_motion *pose, uint64_t tick, bool is_forced,
                         const cw_track_limits *limits) {
    cw_motion now = *pose;
    now.velocity = apparent_velocity(track, pose, tick, limits);
    if (is_forced || now.jumps != track->sent.jumps) {
        now.velocity = pose->velocity;
        track->last_step = (cw_vec3){0};
        is_forced = true;
    }
    unsigned parts = is_forced ? CW_ALL_PARTS : stale_parts(track, &now, tick, limits);
    if (parts) {
        track->sent = cw_motion_rounded(&now);
        track->direction = now.direction;
        track->tick = tick;
        track->packed_tick = UINT64_MAX;
    }
    return parts;
}

cw_motion cw_track_at(const cw_track *track, uint64_t tick, double seconds_per_tick) {
    return cw_motion_advanced(&track->sent, (double)(tick - track->tick) * seconds_per_tick);
}

const cw_packed_motion *cw_track_packed(cw_track *track, uint64_t tick, double seconds_per_tick) {
    if (track->packed_tick != tick) {
        cw_motion now = cw_track_at(track, tick, seconds_per_tick);
        track->packed = cw_motion_pack(&now);
        track->packed_tick = tick;
    }
    return &track->packed;
}
