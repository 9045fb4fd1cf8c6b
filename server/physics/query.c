/* Traces and contents in a scene: its level, and then its bodies. */
#include "server/physics/internal.h"

bool cw_body_has_brushes(const cw_body *body) {
    const cw_body_traits *traits = &body->traits;
    if (traits->model == CW_LEVEL_NO_MODEL || traits->solid == CW_SOLID_BOX) {
        return false;
    }
    return traits->solid == CW_SOLID_BRUSH || body->scene->level->models[traits->model].brush_count;
}

bool cw_trace_body(cw_trace *trace, const cw_sweep *sweep, const cw_body *body) {
    uint32_t contents = cw_body_contents(body);
    bool has_hit = false;
    if (!cw_body_has_brushes(body)) {
        has_hit = cw_trace_box(trace, sweep, body->bounds, contents);
    } else if (body->traits.contents < 0) {
        has_hit = cw_trace_model(trace, sweep, body->scene->collision, &body->placement);
    } else if (contents) {
        cw_placement placement = body->placement;
        placement.contents = contents;
        has_hit = cw_trace_model(trace, sweep, body->scene->collision, &placement);
    }
    trace->entity = has_hit ? body->number : trace->entity;
    return has_hit;
}

bool cw_body_is_ignored(const cw_body *body, cw_ignored ignored) {
    return body->id == ignored.id || body->id == ignored.owner_id || body->leader == ignored.team ||
           (ignored.id && body->traits.owner_id == ignored.id);
}

/* Traces the level, and finds the bodies that may be in the way before that. */
static cw_trace trace_level(const cw_scene *scene, const cw_sweep *sweep, cw_broad_finds *finds) {
    static const cw_placement world;
    cw_trace trace = cw_trace_clear(sweep);
    if (scene->collision) {
        cw_trace_model(&trace, sweep, scene->collision, &world);
    }
    cw_sweep shortened = *sweep;
    shortened.end = trace.position;
    cw_bounds bounds = cw_sweep_bounds(&shortened);
    finds->count = 0;
    cw_broad_find(&scene->grids[CW_LAYER_SOLID], &bounds, finds);
    return trace;
}

cw_trace cw_scene_trace(const cw_scene *scene, const cw_sweep *sweep, cw_ignored ignored) {
    cw_broad_finds *finds = &scene->physics->in_trace;
    cw_trace trace = trace_level(scene, sweep, finds);
    for (uint32_t i = 0; i < finds->count; i++) {
        if (!cw_body_is_ignored(finds->items[i], ignored)) {
            cw_trace_body(&trace, sweep, finds->items[i]);
        }
    }
    return trace;
}

cw_trace cw_scene_trace_moving(const cw_scene *scene, const cw_sweep *sweep, cw_ignored ignored) {
    cw_broad_finds *finds = &scene->physics->in_trace;
    cw_trace trace = trace_level(scene, sweep, finds);
    for (uint32_t i = 0; i < finds->count; i++) {
        const cw_body *body = finds->items[i];
        /* As the body sees it, with the body where it is now. */
        cw_sweep relative = *sweep;
        relative.start = cw_vec3_add(sweep->start, cw_body_travel(body));
        if (!cw_body_is_ignored(body, ignored) && cw_trace_body(&trace, &relative, body)) {
            cw_vec3 way = cw_vec3_subtract(sweep->end, sweep->start);
            trace.position = cw_vec3_along(sweep->start, way, trace.fraction);
        }
    }
    return trace;
}

uint32_t cw_scene_contents(const cw_scene *scene, cw_vec3 point, uint32_t mask) {
    cw_sweep sweep = {.start = point, .end = point, .mask = mask};
    return cw_scene_trace(scene, &sweep, (cw_ignored){0}).start_contents & mask;
}

void cw_report_hit(cw_body *body, const cw_trace *trace) {
    cw_contact_array *contacts = &body->scene->physics->contacts;
    const cw_body *other = cw_physics_body(body->scene->physics, trace->entity);
    bool is_heard = body->hears_touch || (other && other->hears_touch);
    if (!is_heard && body->traits.move_type != CW_MOVE_MISSILE) {
        return;
    }
    uint32_t other_id = other ? other->id : 0;
    for (uint32_t i = contacts->count; i-- > 0 && contacts->items[i].id == body->id;) {
        if (contacts->items[i].kind == CW_CONTACT_HIT && contacts->items[i].other_id == other_id) {
            return;
        }
    }
    cw_vec3 centre = cw_vec3_add(trace->position, cw_box_centre(body->traits.box));
    double reach = cw_reach_along(cw_box_half(body->traits.box), trace->normal);
    cw_array_push(contacts,
                  (cw_contact){CW_CONTACT_HIT, body->id, other_id, body->pose->jumps, trace->is_sky,
                               cw_vec3_along(centre, trace->normal, -reach), trace->normal,
                               body->pose->velocity});
}

static cw_trace trace_for(void *context, const cw_sweep *sweep) {
    const cw_body *body = context;
    return cw_scene_trace(body->scene, sweep, cw_body_ignores(body));
}

static uint32_t liquid_for(void *context, cw_vec3 point) {
    return cw_scene_contents(((const cw_body *)context)->scene, point, CW_MASK_WATER);
}

static void touch_for(void *context, const cw_trace *trace) {
    cw_report_hit(context, trace);
}

cw_surroundings cw_surroundings_of(cw_body *body) {
    return (cw_surroundings){
        .box = body->traits.box,
        .mask = cw_body_clip_mask(body),
        .gravity = body->scene->gravity * body->traits.gravity,
        .avoids_ledges = body->traits.avoids_ledges,
        .context = body,
        .trace = trace_for,
        .liquid_at = liquid_for,
        .touch = touch_for,
    };
}
