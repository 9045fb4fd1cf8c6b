/* Walkers: stepped by the tick or by inputs, or following a client's positions. */
#include "server/physics/internal.h"

/* A client that rides a pusher sees it late, and so may claim to be this far above or below it. */
#define RIDING_SLACK 4.0

static cw_walker walker_of(const cw_body *body) {
    return (cw_walker){.position = body->pose->position, .velocity = body->pose->velocity};
}

/* Returns whether another step with the same wish would leave it as it is. */
static bool walk(cw_body *body, const cw_walk_input *input, double seconds) {
    cw_motion *pose = body->pose;
    cw_surroundings around = cw_surroundings_of(body);
    cw_walker walker = walker_of(body);
    cw_walk(&walker, input, seconds, &around);
    pose->position = walker.position;
    pose->velocity = cw_vec3_clamped(walker.velocity, CW_MAX_SPEED);
    cw_body_set_ground(body, walker.is_on_ground, walker.ground);

    bool is_held = walker.is_on_ground || walker.is_trapped || around.gravity == 0 ||
                   fabs(walker.position.y) == CW_MAX_COORDINATE;
    bool is_falling = !is_held && walker.water_level < 2;
    cw_body_show_acceleration(body, (cw_vec3){0, is_falling ? -around.gravity : 0, 0});
    pose->spin = body->spin;
    pose->direction = cw_direction_turned(pose->direction, body->spin, seconds);
    cw_body_note_move(body);
    bool is_content = walker.is_trapped || cw_vec3_is_zero(input->wish_velocity);
    return is_held && is_content && cw_vec3_is_zero(walker.velocity) &&
           cw_direction_is_zero(body->spin);
}

bool cw_step_walker(cw_body *body, double seconds) {
    bool is_still = walk(body, &body->input, seconds);
    body->input.jump_speed = 0;
    return is_still;
}

void cw_body_walk(cw_body *body, const cw_walk_input *input, double seconds) {
    if (body->traits.is_linked) {
        walk(body, input, seconds);
        cw_body_wake(body);
    }
}

void cw_body_set_input(cw_body *body, cw_walk_input input) {
    body->input = input;
    cw_body_wake(body);
}

cw_walker cw_body_survey(cw_body *body) {
    cw_surroundings around = cw_surroundings_of(body);
    cw_walker walker = walker_of(body);
    cw_walk_survey(&walker, &around);
    return walker;
}

/* Puts a rider back on top of the lift that has risen or sunk since its client saw it. */
static cw_vec3 onto_lift(const cw_body *body, const cw_surroundings *around, cw_vec3 claim) {
    cw_vec3 start = {claim.x, body->position.y + CW_STEP_HEIGHT, claim.z};
    cw_vec3 end = {claim.x, body->position.y - CW_STEP_HEIGHT, claim.z};
    cw_trace below = cw_sweep_between(around, start, end);
    bool is_late = claim.y < below.position.y || body->ground->pose->velocity.y < 0;
    bool is_over_it = below.has_hit && below.entity == body->ground->number && below.fraction > 0;
    return is_over_it && is_late && fabs(claim.y - below.position.y) < RIDING_SLACK ? below.position
                                                                                    : claim;
}

/* The part of a walker that no step, and no corner that it cuts between two moves, touches. */
static cw_bounds core_of(cw_bounds box) {
    cw_vec3 centre = cw_box_centre(box);
    cw_vec3 half = cw_box_half(box);
    centre.y += 0.3 * half.y;
    return cw_box_around(centre, (cw_vec3){half.x / 4, half.y / 2, half.z / 4});
}

bool cw_body_follow(cw_body *body, cw_vec3 position) {
    cw_motion *pose = body->pose;
    cw_surroundings around = cw_surroundings_of(body);
    if (body->traits.is_linked) {
        if (body->ground && body->ground->traits.move_type == CW_MOVE_PUSH) {
            position = onto_lift(body, &around, position);
        }
        cw_trace bump = cw_sweep_between(&around, pose->position, position);
        if (bump.has_hit && bump.entity) {
            cw_report_hit(body, &bump);
        }
        around.box = core_of(around.box);
        around.mask &= ~(uint32_t)CW_MASK_ACTORS;
        if (cw_sweep_between(&around, pose->position, position).has_hit) {
            return false;
        }
    }
    pose->position = position;
    cw_motion_halt(pose);
    body->input = (cw_walk_input){0};
    cw_walker walker = cw_body_survey(body);
    cw_body_set_ground(body, walker.is_on_ground && body->traits.is_linked, walker.ground);
    cw_body_travelled(body);
    return true;
}
