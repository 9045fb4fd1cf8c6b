#include "server/witness/reckoning.h"

/* Rounding to centimetres moves a point by up to 0.87 cm. */
#define RESTING_DISTANCE 0.009
#define RESTING_ANGLE 1e-4
/* A slower velocity is sent as none. */
#define LEAST_SPEED (0.5 / 256)
/* More than the velocity of one that goes straight on changes in 255 steps. */
#define SPEED_SLACK 1e-4

/* Radians. What spins is often large, and its angle drifts slowly, so this costs little. */
#define SPINNING_ANGLE 0.002
/* Seconds. A client that hears of an acceleration late gets a velocity that was rounded again, and
 * strays by up to 2 mm a second more than the others. */
#define LONGEST_CURVE 5.0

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
    if (!cw_vec3_is_zero(pose->velocity) || cw_motion_accelerates(pose)) {
        return pose->velocity;
    }
    return is_steady ? cw_vec3_scale(step, 1 / limits->seconds_per_tick) : (cw_vec3){0};
}

static unsigned turned_parts(cw_direction now, cw_direction expected, double limit) {
    return if_turned(now.yaw, expected.yaw, limit, CW_PART_YAW) |
           if_turned(now.pitch, expected.pitch, limit, CW_PART_PITCH) |
           if_turned(now.roll, expected.roll, limit, CW_PART_ROLL);
}

static bool is_curved(const cw_motion *motion) {
    return cw_motion_accelerates(motion) || cw_motion_spins(motion);
}

/* For a motion that accelerates or spins, or that clients think does. */
static unsigned stale_curve(const cw_reckoning *reckoning, const cw_motion *now, uint64_t tick,
                            const cw_tolerance *limits) {
    const cw_motion *sent = &reckoning->sent;
    cw_motion fresh = cw_motion_rounded(now);
    double age = (double)(tick - reckoning->tick) * limits->seconds_per_tick;
    bool is_resting = cw_vec3_is_zero(fresh.velocity) && !cw_motion_accelerates(&fresh);
    bool was_resting = cw_vec3_is_zero(sent->velocity) && !cw_motion_accelerates(sent);
    bool has_same_rates = fresh.acceleration.x == sent->acceleration.x &&
                          fresh.acceleration.y == sent->acceleration.y &&
                          fresh.acceleration.z == sent->acceleration.z &&
                          fresh.spin.roll == sent->spin.roll &&
                          fresh.spin.pitch == sent->spin.pitch && fresh.spin.yaw == sent->spin.yaw;
    double distance = is_resting ? RESTING_DISTANCE : fmax(limits->distance, RESTING_DISTANCE);

    unsigned parts = 0;
    if (!has_same_rates || is_resting != was_resting ||
        (cw_motion_accelerates(sent) && age > LONGEST_CURVE) ||
        are_apart(cw_motion_advanced(sent, age).position, now->position, distance)) {
        parts |= CW_PART_POSITION | (is_resting ? CW_PART_REST : 0);
    }
    double angle = cw_motion_spins(sent) ? fmin(limits->angle, SPINNING_ANGLE) : limits->angle;
    return parts | turned_parts(now->direction,
                                cw_direction_turned(reckoning->direction, sent->spin, age), angle);
}

static unsigned stale_parts(const cw_reckoning *reckoning, const cw_motion *now, uint64_t tick,
                            const cw_tolerance *limits) {
    if (is_curved(now) || is_curved(&reckoning->sent)) {
        return stale_curve(reckoning, now, tick, limits);
    }
    bool is_resting = cw_vec3_is_within(now->velocity, LEAST_SPEED);
    cw_vec3 expected = cw_reckoning_at(reckoning, tick, limits->seconds_per_tick).position;
    double distance = is_resting ? RESTING_DISTANCE : fmax(limits->distance, RESTING_DISTANCE);
    double angle = is_resting ? RESTING_ANGLE : limits->angle;

    unsigned parts = 0;
    if (is_resting == cw_reckoning_is_moving(reckoning) ||
        are_apart(expected, now->position, distance)) {
        parts |= CW_PART_POSITION | (is_resting ? CW_PART_REST : 0);
    }
    return parts | turned_parts(now->direction, reckoning->direction, angle);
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
        bool is_rough = limits->is_fleeting && !is_curved(&now) &&
                        !cw_vec3_is_within(now.velocity, 2 * LEAST_SPEED) &&
                        cw_vec3_is_within(now.velocity, CW_MAX_SPEED);
        reckoning->sent = is_rough ? now : cw_motion_rounded(&now);
        reckoning->direction = now.direction;
        reckoning->tick = tick;
    }
    return parts;
}

void cw_reckoning_round(cw_reckoning *reckoning) {
    reckoning->sent = cw_motion_rounded(&reckoning->sent);
}

uint8_t cw_reckoning_sure_steps(const cw_reckoning *reckoning, const cw_motion *pose, uint64_t tick,
                                const cw_tolerance *limits) {
    if (is_curved(pose) || is_curved(&reckoning->sent) || cw_vec3_is_zero(pose->velocity)) {
        return 0;
    }
    double seconds = limits->seconds_per_tick;
    cw_vec3 expected = cw_reckoning_at(reckoning, tick, seconds).position;
    double room = limits->distance - cw_vec3_length(cw_vec3_subtract(expected, pose->position));
    cw_vec3 parting = cw_vec3_subtract(reckoning->sent.velocity, pose->velocity);
    double drift = (cw_vec3_length(parting) + SPEED_SLACK) * seconds;
    return room <= 0 ? 0 : room >= drift * UINT8_MAX ? UINT8_MAX : (uint8_t)(room / drift);
}

cw_motion cw_reckoning_at(const cw_reckoning *reckoning, uint64_t tick, double seconds_per_tick) {
    return cw_motion_advanced(&reckoning->sent,
                              (double)(tick - reckoning->tick) * seconds_per_tick);
}

uint32_t cw_reckoning_pack(cw_reckoning *reckoning, cw_packings *packings, uint64_t tick,
                           double seconds_per_tick) {
    if (reckoning->packing >= packings->count ||
        packings->items[reckoning->packing].source != reckoning) {
        cw_motion now = cw_reckoning_at(reckoning, tick, seconds_per_tick);
        reckoning->packing = packings->count;
        cw_array_push(packings, (cw_packing){reckoning, cw_motion_pack(&now)});
    }
    return reckoning->packing;
}
