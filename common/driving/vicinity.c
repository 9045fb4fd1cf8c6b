#include "common/driving/vicinity.h"

bool cw_builds_are_same(const cw_build *a, const cw_build *b) {
    return cw_vec3_is_same(a->box.mins, b->box.mins) && cw_vec3_is_same(a->box.maxs, b->box.maxs) &&
           a->mask == b->mask && a->avoids_ledges == b->avoids_ledges && a->gravity == b->gravity &&
           a->top_speed == b->top_speed && a->jump_speed == b->jump_speed;
}

const cw_obstacle *cw_vicinity_find(const cw_vicinity *vicinity, uint32_t id) {
    for (uint32_t i = 0; i < vicinity->count; i++) {
        if (vicinity->obstacles[i].id == id) {
            return &vicinity->obstacles[i];
        }
    }
    return NULL;
}

cw_obstacle cw_obstacle_advanced(const cw_obstacle *obstacle, double seconds) {
    cw_obstacle later = *obstacle;
    later.position =
        cw_vec3_along(obstacle->position, obstacle->velocity, cw_least(seconds, obstacle->seconds));
    later.angles = cw_vec3_along(obstacle->angles, obstacle->spin, seconds);
    later.angles = (cw_vec3){cw_wrap_angle(later.angles.x), cw_wrap_angle(later.angles.y),
                             cw_wrap_angle(later.angles.z)};
    later.seconds = obstacle->seconds - seconds;
    if (later.seconds < 1e-9) {
        later.velocity = (cw_vec3){0};
        later.seconds = INFINITY;
    }
    return later;
}

cw_vec3 cw_obstacle_carry(const cw_obstacle *from, const cw_obstacle *to, cw_vec3 point) {
    if (cw_vec3_is_same(from->angles, to->angles)) {
        return cw_vec3_add(point, cw_vec3_subtract(to->position, from->position));
    }
    cw_axes before = cw_axes_of(cw_direction_of(from->angles));
    cw_axes after = cw_axes_of(cw_direction_of(to->angles));
    cw_vec3 local = cw_axes_to_model(&before, cw_vec3_subtract(point, from->position));
    return cw_vec3_add(to->position, cw_axes_to_world(&after, local));
}
