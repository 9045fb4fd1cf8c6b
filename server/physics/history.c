#include "server/physics/history.h"

#include "server/physics/internal.h"

/* Where a body was at the end of `tick`, and of every tick back to its previous sample's. */
typedef struct sample {
    uint64_t tick;
    cw_vec3 position;
    cw_direction direction;
    uint8_t jumps;
} sample;

struct cw_history {
    uint32_t newest, count;
    sample ring[]; /* of the physics' `history_depth` */
};

/* The furthest that any part of a scene's bodies went during `tick`. */
struct cw_stride {
    uint64_t tick;
    double length;
};

void cw_physics_open_tick(cw_physics *physics, uint64_t tick, uint32_t depth) {
    physics->open_tick = tick;
    physics->history_depth = depth;
}

void cw_history_forget(cw_body *body) {
    free(body->history);
    body->history = NULL;
}

static double turn_between(cw_direction a, cw_direction b) {
    return fabs(cw_wrap_angle((double)a.roll - b.roll)) +
           fabs(cw_wrap_angle((double)a.pitch - b.pitch)) +
           fabs(cw_wrap_angle((double)a.yaw - b.yaw));
}

static void note_stride(const cw_body *body, const sample *start) {
    cw_scene *scene = body->scene;
    const cw_physics *physics = scene->physics;
    double length = cw_vec3_length(cw_vec3_subtract(body->pose->position, start->position));
    if (body->traits.model != CW_LEVEL_NO_MODEL) {
        cw_bounds box = body->traits.box;
        double radius = cw_vec3_length(cw_vec3_most(cw_vec3_scale(box.mins, -1), box.maxs));
        length += radius * turn_between(body->pose->direction, start->direction);
    }
    if (!scene->strides) {
        scene->strides = cw_alloc(physics->history_depth, sizeof *scene->strides);
    }
    struct cw_stride *stride = &scene->strides[physics->open_tick % physics->history_depth];
    if (stride->tick != physics->open_tick || length > stride->length) {
        *stride = (struct cw_stride){physics->open_tick, length};
    }
}

void cw_history_note(cw_body *body) {
    const cw_physics *physics = body->scene->physics;
    uint32_t depth = physics->history_depth;
    if (!depth || body->link.grid != &body->scene->grids[CW_LAYER_SOLID]) {
        return;
    }
    struct cw_history *history = body->history;
    if (!history) {
        history = body->history = cw_alloc(1, sizeof *history + depth * sizeof(sample));
    }
    if (!history->count || history->ring[history->newest].tick != physics->open_tick - 1) {
        history->newest = history->newest + 1 < depth ? history->newest + 1 : 0;
        history->count += history->count < depth;
        history->ring[history->newest] =
            (sample){physics->open_tick - 1, body->position, body->direction, body->pose->jumps};
    }
    note_stride(body, &history->ring[history->newest]);
}

static sample sample_at(const cw_body *body, uint64_t tick) {
    uint32_t depth = body->scene->physics->history_depth;
    const struct cw_history *history = body->history;
    sample found = {tick, body->position, body->direction, body->pose->jumps};
    for (uint32_t age = 0; age < history->count; age++) {
        const sample *earlier = &history->ring[(history->newest + depth - age) % depth];
        if (earlier->tick < tick || earlier->jumps != found.jumps) {
            break;
        }
        found = *earlier;
    }
    return found;
}

static float angle_between(float from, float to, double fraction) {
    return (float)(from + cw_wrap_angle((double)to - from) * fraction);
}

/* A copy that is fit only to be traced against. */
static cw_body body_at(const cw_body *body, double tick) {
    sample from = sample_at(body, (uint64_t)tick);
    sample to = sample_at(body, (uint64_t)tick + 1);
    double fraction = tick - floor(tick);
    cw_vec3 position =
        cw_vec3_along(from.position, cw_vec3_subtract(to.position, from.position), fraction);
    cw_body past = *body;
    past.bounds = cw_box_moved(body->traits.box, position);
    if (cw_body_has_brushes(body)) {
        cw_direction direction = {angle_between(from.direction.roll, to.direction.roll, fraction),
                                  angle_between(from.direction.pitch, to.direction.pitch, fraction),
                                  angle_between(from.direction.yaw, to.direction.yaw, fraction)};
        past.placement = cw_place_model((uint32_t)body->traits.model, position, direction);
    }
    return past;
}

/* No body is further than this from where it was. */
static double reach_since(const cw_scene *scene, double tick) {
    double reach = 0;
    for (uint32_t i = 0; scene->strides && i < scene->physics->history_depth; i++) {
        reach += (double)scene->strides[i].tick > tick ? scene->strides[i].length : 0;
    }
    return reach;
}

cw_trace cw_scene_trace_past(const cw_scene *scene, const cw_sweep *sweep, cw_ignored ignored,
                             cw_rewind rewind) {
    if (!rewind.viewer) {
        return cw_scene_trace(scene, sweep, ignored);
    }
    cw_trace trace = cw_trace_clear(sweep);
    if (scene->collision) {
        cw_trace_model(&trace, sweep, scene->collision, &(cw_placement){0});
    }
    cw_sweep shortened = *sweep;
    shortened.end = trace.position;
    cw_bounds bounds = cw_box_grown(cw_sweep_bounds(&shortened), reach_since(scene, rewind.tick));
    cw_broad_finds *finds = &scene->physics->in_trace;
    finds->count = 0;
    cw_broad_find(&scene->grids[CW_LAYER_SOLID], &bounds, finds);
    for (uint32_t i = 0; i < finds->count; i++) {
        const cw_body *body = finds->items[i];
        if (cw_body_is_ignored(body, ignored)) {
            continue;
        }
        if (!body->history || body->id == rewind.viewer || body->id == rewind.ground) {
            cw_trace_body(&trace, sweep, body);
        } else {
            cw_body past = body_at(body, rewind.tick);
            cw_trace_body(&trace, sweep, &past);
        }
    }
    return trace;
}
