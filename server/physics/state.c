#include "server/physics/state.h"

#include "common/core/ranking.h"
#include "server/physics/internal.h"

cw_body_state cw_body_get_state(const cw_body *body) {
    cw_body_state state = {
        .traits = body->traits,
        .is_at_rest = body->is_at_rest,
        .is_on_ground = body->is_on_ground,
        .is_newly_placed = body->is_newly_placed,
        .has_target = body->has_target,
        .probed_from = body->probed_from,
        .input = body->input,
        .drive = body->drive,
        .target = body->target,
        .speed = body->speed,
        .ground_id = body->ground ? body->ground->id : 0,
        .leader_id = body->leader != body ? body->leader->id : 0,
    };
    for (cw_body_list kind = 0; kind < CW_BODY_LIST_COUNT; kind++) {
        bool is_listed = body->lists[kind].list && kind != CW_LIST_MOVED;
        state.places[kind] = is_listed ? body->lists[kind].place + 1 : 0;
    }
    if (body->link.grid) {
        const cw_broad_tier *tier = &body->link.grid->tiers[body->link.tier];
        const cw_broad_entry *entry = &tier->entries.items[body->link.place];
        state.grid_place = body->link.place + 1;
        state.grid_age = tier->arrivals - entry->arrival;
        state.grid_bounds = entry->bounds;
    }
    return state;
}

static bool is_neighbour(const cw_body *body, const cw_body *other) {
    return other && other != body && other->scene == body->scene;
}

static void restore_fields(const cw_restored_body *restored) {
    cw_body *body = restored->body;
    const cw_body_state *state = restored->state;
    if (is_neighbour(body, restored->leader) && !body->members.count) {
        cw_body_set_team(body, restored->leader);
    }
    cw_body_relink(body);
    cw_history_forget(body);
    body->is_newly_placed = state->is_newly_placed;
    body->has_target = state->has_target && body->traits.move_type == CW_MOVE_PUSH;
    body->probed_from = state->probed_from;
    body->input = state->input;
    body->drive = state->drive;
    body->target = state->target;
    body->speed = state->speed;

    bool has_ground = is_neighbour(body, restored->ground) && cw_body_is_solid(restored->ground);
    bool has_lost_ground = state->ground_id && !has_ground;
    cw_body_set_ground(body, state->is_on_ground && !has_lost_ground,
                       has_ground ? restored->ground->number : 0);
    cw_body_wake(body);
    if (state->is_at_rest && !has_lost_ground) {
        body->is_at_rest = true;
        cw_body_list_in(body, CW_LIST_AWAKE, NULL);
    }
    cw_body_list_in(body, CW_LIST_PROBING,
                    state->places[CW_LIST_PROBING] ? &body->scene->physics->probing : NULL);
}

static void restore_list_order(const cw_restored_body *bodies, uint32_t count, cw_body_list kind) {
    cw_body_array **lists = (cw_body_array **)cw_alloc(count + 1, sizeof(cw_body_array *));
    cw_ranking ranking = {0};
    for (uint32_t i = 0; i < count; i++) {
        if ((lists[i] = bodies[i].body->lists[kind].list)) {
            cw_ranking_add(&ranking, bodies[i].state->places[kind], i);
            cw_body_list_in(bodies[i].body, kind, NULL);
        }
    }
    cw_ranking_sort(&ranking);
    for (uint32_t i = 0; i < ranking.count; i++) {
        uint32_t item = ranking.items[i].item;
        cw_body_list_in(bodies[item].body, kind, lists[item]);
    }
    cw_array_free(&ranking);
    free((void *)lists);
}

/* A search goes through a grid's entries in order, or else through each cell's, newest first. */
static void restore_grid_order(const cw_restored_body *bodies, uint32_t count) {
    cw_broad **grids = (cw_broad **)cw_alloc(count + 1, sizeof(cw_broad *));
    cw_ranking by_place = {0};
    cw_ranking oldest_first = {0};
    for (uint32_t i = 0; i < count; i++) {
        if ((grids[i] = bodies[i].body->link.grid)) {
            cw_ranking_add(&by_place, bodies[i].state->grid_place, i);
            cw_ranking_add(&oldest_first, UINT32_MAX - bodies[i].state->grid_age, i);
            cw_broad_remove(&bodies[i].body->link);
        }
    }
    cw_ranking_sort(&by_place);
    cw_ranking_sort(&oldest_first);
    for (uint32_t i = 0; i < by_place.count; i++) {
        const cw_restored_body *restored = &bodies[by_place.items[i].item];
        cw_body *body = restored->body;
        cw_bounds bounds = restored->state->grid_place
                               ? cw_box_union(body->bounds, restored->state->grid_bounds)
                               : body->bounds;
        cw_broad_put(grids[by_place.items[i].item], &body->link, body, bounds);
    }
    for (uint32_t i = 0; i < oldest_first.count; i++) {
        cw_broad_renew(&bodies[oldest_first.items[i].item].body->link);
    }
    cw_array_free(&by_place);
    cw_array_free(&oldest_first);
    free((void *)grids);
}

void cw_bodies_restore(const cw_restored_body *bodies, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        restore_fields(&bodies[i]);
    }
    for (cw_body_list kind = 0; kind < CW_BODY_LIST_COUNT; kind++) {
        restore_list_order(bodies, count, kind);
    }
    restore_grid_order(bodies, count);
}
