/* Free flight under constant acceleration. It is evaluated from its start, never integrated, so
 * where it is does not depend on when or how often anyone looks. */
#pragma once

#include "common/wire/motion.h"

typedef struct cw_free_flight {
    cw_vec3 acceleration;
    cw_vec3 angular_velocity; /* of roll, pitch and yaw */
} cw_free_flight;

static inline cw_motion cw_motion_in_flight(cw_motion motion, const cw_free_flight *flight,
                                            double seconds) {
    cw_vec3 gained = cw_vec3_scale(flight->acceleration, seconds);
    cw_vec3 mean_velocity = cw_vec3_add(motion.velocity, cw_vec3_scale(gained, 0.5));
    cw_vec3 turned = cw_vec3_scale(flight->angular_velocity, seconds);
    motion.position = cw_vec3_add(motion.position, cw_vec3_scale(mean_velocity, seconds));
    motion.velocity = cw_vec3_add(motion.velocity, gained);
    motion.direction = (cw_direction){(float)cw_wrap_angle(motion.direction.roll + turned.x),
                                      (float)cw_wrap_angle(motion.direction.pitch + turned.y),
                                      (float)cw_wrap_angle(motion.direction.yaw + turned.z)};
    return motion;
}
