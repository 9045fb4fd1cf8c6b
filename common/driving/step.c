#include "common/driving/step.h"

#include "common/wire/motion.h"

cw_surroundings cw_surroundings_for(const cw_build *build, cw_surroundings callbacks) {
    callbacks.box = build->box;
    callbacks.mask = build->mask;
    callbacks.gravity = build->gravity;
    callbacks.avoids_ledges = false;
    return callbacks;
}

/* Steering sideways in the air adds speed, which a client could pile up jump after jump. */
static void limit_gain(cw_vec3 *velocity, double most) {
    double speed = cw_vec3_length(cw_vec3_flat(*velocity));
    if (speed > most) {
        velocity->x *= most / speed;
        velocity->z *= most / speed;
    }
}

void cw_drive_step(cw_walker *walker, cw_input input, const cw_build *build,
                   cw_surroundings around) {
    around = cw_surroundings_for(build, around);
    cw_walk_input wanted = {cw_input_wish(input, build->top_speed),
                            input.jumps ? build->jump_speed : 0};
    double speed_before = cw_vec3_length(cw_vec3_flat(walker->velocity));
    cw_walk(walker, &wanted, CW_INPUT_SECONDS, &around);
    if (build->top_speed > 0 && !cw_vec3_is_zero(wanted.wish_velocity)) {
        limit_gain(&walker->velocity, cw_most(speed_before, build->top_speed));
    }
    /* Rounded like this, the exact velocity takes half the bytes. */
    cw_vec3 velocity = cw_vec3_clamped(walker->velocity, CW_MAX_SPEED);
    walker->velocity = (cw_vec3){(float)velocity.x, (float)velocity.y, (float)velocity.z};
}
