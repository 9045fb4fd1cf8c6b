#include "server/physics/obstacles.h"

#include "server/physics/internal.h"

static bool is_wandering(const cw_body *body) {
    bool has_travelled = body->travel_tick + 1 >= body->scene->physics->tick &&
                         !cw_vec3_is_same(body->tick_start, body->position);
    return body->traits.move_type != CW_MOVE_PUSH && !cw_body_has_brushes(body) &&
           (has_travelled || !cw_vec3_is_zero(body->pose->velocity));
}

static bool launches(const cw_body *body, const cw_body *walker) {
    return body->traits.solid == CW_SOLID_TRIGGER && !cw_vec3_is_zero(body->traits.launch) &&
           walker->traits.solid == CW_SOLID_BOX;
}

bool cw_find_launch(const cw_body *walker, cw_vec3 *velocity) {
    cw_broad_finds *finds = &walker->scene->physics->nearby;
    finds->count = 0;
    cw_broad_find(&walker->scene->grids[CW_LAYER_TRIGGER], &walker->bounds, finds);
    const cw_body *oldest = NULL;
    for (uint32_t i = 0; i < finds->count; i++) {
        const cw_body *body = finds->items[i];
        if (launches(body, walker) && (!oldest || body->id < oldest->id) &&
            cw_trace_trigger(walker, walker->position, body).has_hit) {
            oldest = body;
            *velocity = body->traits.launch;
        }
    }
    return oldest != NULL;
}

static bool is_obstacle(const cw_body *body, const cw_body *walker) {
    if (body->traits.solid == CW_SOLID_TRIGGER) {
        return launches(body, walker);
    }
    return !cw_body_is_ignored(body, cw_body_ignores(walker)) &&
           cw_body_contents(body) & (cw_body_clip_mask(walker) | CW_MASK_WATER) &&
           !is_wandering(body);
}

static double distance_between(cw_bounds a, cw_bounds b) {
    cw_vec3 gaps = cw_vec3_most(cw_vec3_subtract(a.mins, b.maxs), cw_vec3_subtract(b.mins, a.maxs));
    return cw_vec3_length(cw_vec3_most(gaps, (cw_vec3){0}));
}

static cw_obstacle obstacle_of(const cw_body *body) {
    cw_obstacle obstacle = {.id = body->id,
                            .contents = cw_body_contents(body),
                            .position = body->position,
                            .seconds = INFINITY};
    bool is_trigger = body->traits.solid == CW_SOLID_TRIGGER;
    bool pushes = body->traits.move_type == CW_MOVE_PUSH && !is_trigger;
    if (cw_body_has_brushes(body)) {
        obstacle.has_model = true;
        obstacle.model = (uint32_t)body->traits.model;
        obstacle.contents = body->traits.contents < 0 ? 0 : obstacle.contents;
        obstacle.angles = cw_angles_of(body->direction);
        obstacle.spin = pushes ? cw_angles_of(body->spin) : (cw_vec3){0};
    } else {
        obstacle.box = body->traits.box;
    }
    obstacle.velocity = pushes ? body->pose->velocity : (cw_vec3){0};
    if (body->has_target && !cw_vec3_is_zero(obstacle.velocity)) {
        obstacle.seconds = cw_vec3_length(cw_vec3_subtract(body->target, body->position)) /
                           cw_vec3_length(obstacle.velocity);
    }
    if (is_trigger) {
        obstacle.contents = obstacle.has_model ? 0 : CW_CONTENTS_SOLID;
        obstacle.launch = body->traits.launch;
    }
    return obstacle;
}

uint32_t cw_find_obstacles(const cw_body *walker, double reach,
                           cw_obstacle obstacles[CW_MAX_OBSTACLES],
                           double distances[CW_MAX_OBSTACLES]) {
    cw_broad_finds *finds = &walker->scene->physics->nearby;
    cw_bounds around = cw_box_grown(walker->bounds, reach);
    finds->count = 0;
    cw_broad_find(&walker->scene->grids[CW_LAYER_SOLID], &around, finds);
    cw_broad_find(&walker->scene->grids[CW_LAYER_TRIGGER], &around, finds);

    const cw_body *nearest[CW_MAX_OBSTACLES];
    uint32_t count = 0;
    for (uint32_t i = 0; i < finds->count; i++) {
        const cw_body *body = finds->items[i];
        double distance = distance_between(body->bounds, walker->bounds);
        double limit = count < CW_MAX_OBSTACLES ? reach : distances[count - 1];
        if (distance >= limit || !is_obstacle(body, walker)) {
            continue;
        }
        count += count < CW_MAX_OBSTACLES;
        uint32_t at = count - 1;
        for (; at && distances[at - 1] > distance; at--) {
            nearest[at] = nearest[at - 1];
            distances[at] = distances[at - 1];
        }
        nearest[at] = body;
        distances[at] = distance;
    }
    for (uint32_t i = 0; i < count; i++) {
        obstacles[i] = obstacle_of(nearest[i]);
    }
    return count;
}
