/* Which boxes are in which triggers. Only those that moved, or were in one last time, look. */
#include "server/physics/internal.h"

/* Just over the gap that a move leaves between a walker and a wall. */
#define PLACING_MARGIN 0.002

static bool sets_off_triggers(const cw_body *body) {
    return body->traits.solid == CW_SOLID_BOX && body->traits.is_linked && body->is_running;
}

void cw_triggers_notice(cw_body *body) {
    cw_physics *physics = body->scene->physics;
    if (sets_off_triggers(body)) {
        cw_body_list_in(body, CW_LIST_PROBING, &physics->probing);
    } else {
        body->probed_from = body->position;
        body->is_newly_placed = true;
    }
    if (body->traits.solid != CW_SOLID_TRIGGER || !body->traits.is_linked || !body->hears_touch) {
        return;
    }
    cw_broad_finds *finds = &physics->in_trace;
    finds->count = 0;
    cw_broad_find(&body->scene->grids[CW_LAYER_SOLID], &body->bounds, finds);
    for (uint32_t i = 0; i < finds->count; i++) {
        if (sets_off_triggers(finds->items[i])) {
            cw_body_list_in(finds->items[i], CW_LIST_PROBING, &physics->probing);
        }
    }
}

cw_trace cw_trace_trigger(const cw_body *body, cw_vec3 start, const cw_body *trigger) {
    cw_sweep sweep = {start, body->position, body->traits.box, CW_MASK_ALL, false};
    cw_trace trace = cw_trace_clear(&sweep);
    if (cw_body_has_brushes(trigger)) {
        cw_trace_model(&trace, &sweep, body->scene->collision, &trigger->placement);
    } else {
        cw_trace_box(&trace, &sweep, trigger->bounds, CW_CONTENTS_SOLID);
    }
    return trace;
}

/* Returns whether it is still in one. */
static bool probe(cw_body *body) {
    cw_physics *physics = body->scene->physics;
    cw_sweep sweep = {.start = body->probed_from, .end = body->position, .box = body->traits.box};
    cw_bounds bounds = cw_sweep_bounds(&sweep);
    cw_broad_finds *finds = &physics->nearby;
    finds->count = 0;
    cw_broad_find(&body->scene->grids[CW_LAYER_TRIGGER], &bounds, finds);
    bool is_in_any = false;
    for (uint32_t i = 0; i < finds->count; i++) {
        const cw_body *trigger = finds->items[i];
        if (!trigger->hears_touch) {
            continue;
        }
        bool is_in = cw_trace_trigger(body, body->position, trigger).has_hit;
        bool has_crossed = false;
        if (!is_in) {
            /* If it started inside, that was reported on the tick when it came there. */
            cw_trace path = cw_trace_trigger(body, body->probed_from, trigger);
            has_crossed = path.has_hit && (!path.start_contents || body->is_newly_placed);
        }
        if (is_in || has_crossed) {
            cw_array_push(&physics->contacts,
                          (cw_contact){CW_CONTACT_TRIGGER, body->id, trigger->id,
                                       .jumps = body->pose->jumps});
        }
        is_in_any |= is_in;
    }
    return is_in_any;
}

/* A box that is put into or against a solid touches it, as one that walks there does. */
static void touch_where_placed(cw_body *body) {
    cw_sweep sweep = {body->probed_from, body->probed_from, body->traits.box,
                      cw_body_clip_mask(body) | CW_CONTENTS_SOLID, false};
    cw_vec3 margin = {PLACING_MARGIN, 0, PLACING_MARGIN};
    sweep.box =
        cw_box_around(cw_box_centre(sweep.box), cw_vec3_add(cw_box_half(sweep.box), margin));
    cw_bounds bounds = cw_sweep_bounds(&sweep);
    cw_broad_finds *finds = &body->scene->physics->nearby;
    finds->count = 0;
    cw_broad_find(&body->scene->grids[CW_LAYER_SOLID], &bounds, finds);
    for (uint32_t i = 0; i < finds->count; i++) {
        const cw_body *solid = finds->items[i];
        cw_trace trace = cw_trace_clear(&sweep);
        if (solid->hears_touch && !cw_body_is_ignored(solid, cw_body_ignores(body)) &&
            cw_trace_body(&trace, &sweep, solid)) {
            cw_report_hit(body, &trace);
        }
    }
}

void cw_triggers_probe(cw_physics *physics) {
    for (uint32_t i = 0; i < physics->probing.count;) {
        cw_body *body = physics->probing.items[i];
        bool is_actor =
            body->traits.move_type == CW_MOVE_WALK || body->traits.move_type == CW_MOVE_NOCLIP;
        if (is_actor && body->is_newly_placed && sets_off_triggers(body)) {
            touch_where_placed(body);
        }
        if (sets_off_triggers(body) && probe(body)) {
            i++;
        } else {
            cw_body_list_in(body, CW_LIST_PROBING, NULL);
        }
        body->probed_from = body->position;
        body->is_newly_placed = false;
    }
}
