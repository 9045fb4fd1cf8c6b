/* Getting a box out of a solid. */
#include "common/physics/walk.h"

/* Metres. */
#define LONGEST_NUDGE 0.6
#define NEAREST_TRY (1.0 / 16)
#define DEEPEST_FLOOR 64.0

enum {
    MOST_NUDGES = 4,
    RINGS = 15, /* each is wider by the root of 2, so the last is 8 m away */
};

static cw_trace probe(const cw_surroundings *around, cw_bounds box, cw_vec3 start, cw_vec3 end) {
    cw_sweep sweep = {start, end, box, around->mask & ~(uint32_t)CW_MASK_ACTORS, false};
    return around->trace(around->context, &sweep);
}

/* A place behind a wall or under a floor may be free too, but is outside the level. */
static bool is_reachable(const cw_surroundings *around, cw_vec3 from, cw_vec3 to,
                         bool may_cross_solid) {
    cw_vec3 centre = cw_box_centre(around->box);
    cw_bounds point = {centre, centre};
    if (!probe(around, point, from, to).has_hit) {
        return true;
    }
    cw_vec3 far_below = {to.x, to.y - DEEPEST_FLOOR, to.z};
    return may_cross_solid && to.y >= from.y && probe(around, around->box, to, far_below).has_hit;
}

/* Follows the shortest way out of each solid in turn. */
static bool nudge(const cw_surroundings *around, cw_vec3 *position) {
    cw_vec3 place = *position;
    for (unsigned i = 0; i <= MOST_NUDGES; i++) {
        cw_trace trace = probe(around, around->box, place, place);
        if (!trace.has_hit) {
            /* Going down could be the short way through a thin floor. */
            bool is_safe = place.y >= position->y || is_reachable(around, *position, place, false);
            *position = is_safe ? place : *position;
            return is_safe;
        }
        if (trace.depth > LONGEST_NUDGE) {
            return false;
        }
        place = cw_vec3_along(place, trace.normal, trace.depth + CW_SKIN);
    }
    return false;
}

static bool search(const cw_surroundings *around, cw_vec3 *position, bool may_cross_solid) {
    static const signed char sides[][2] = {{0, 0}, {1, 0},  {-1, 0}, {0, 1},  {0, -1},
                                           {1, 1}, {1, -1}, {-1, 1}, {-1, -1}};
    static const signed char rises[] = {1, 0, -1};
    for (unsigned ring = 0; ring < RINGS; ring++) {
        double distance = NEAREST_TRY * sqrt(1U << ring);
        for (unsigned i = 0; i < sizeof rises * 9; i++) {
            const signed char *side = sides[i % 9];
            unsigned rise = i / 9;
            cw_vec3 way = {side[0], rises[rise], side[1]};
            cw_vec3 place = cw_vec3_along(*position, way, distance);
            if (!probe(around, around->box, place, place).has_hit &&
                is_reachable(around, *position, place, may_cross_solid)) {
                *position = place;
                return true;
            }
        }
    }
    return false;
}

bool cw_find_room(const cw_surroundings *around, cw_vec3 *position) {
    return nudge(around, position) || search(around, position, false) ||
           search(around, position, true);
}
