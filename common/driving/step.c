#include "common/driving/step.h"

#include "common/wire/motion.h"

cw_walk_input cw_step_input(cw_input input, const cw_build *build) {
    return (cw_walk_input){cw_input_wish(input, build->top_speed),
                           input.jumps ? build->jump_speed : 0};
}

cw_vec3 cw_step_velocity(cw_vec3 before, cw_vec3 after, const cw_walk_input *input,
                         const cw_build *build) {
    after = cw_vec3_clamped(after, CW_MAX_SPEED);
    /* Steering sideways in the air adds speed, which a client could pile up jump after jump. */
    double speed = cw_vec3_length(cw_vec3_flat(after));
    double most = cw_most(cw_vec3_length(cw_vec3_flat(before)), build->top_speed);
    if (build->top_speed > 0 && speed > most && !cw_vec3_is_zero(input->wish_velocity)) {
        after.x *= most / speed;
        after.z *= most / speed;
    }
    /* Rounded like this, the exact velocity takes half the bytes. */
    return (cw_vec3){(float)after.x, (float)after.y, (float)after.z};
}
