/* What a cluster asks of the real entities, to decide who needs them and where they belong. */
#include "server/cell/internal.h"

#include "server/witness/relocation.h"

/* A client costs about as much as this many moving entities. */
enum {
    PLAYER_WEIGHT = 16
};

double cw_entity_reach(const cw_cell *cell, const cw_entity *entity) {
    double reach = 0;
    if (entity->seat) {
        const double usual = cell->settings->interest.radius + cell->settings->interest.margin;
        reach = fmax(0, entity->seat->radius + entity->seat->margin - usual);
    }
    if (!entity->extras) {
        return reach;
    }
    if (entity->has_body && entity->extras->body->lists[CW_LIST_LARGE].list) {
        const cw_bounds *box = &entity->extras->body->traits.box;
        reach += cw_vec3_length(cw_vec3_most(cw_vec3_scale(box->mins, -1), box->maxs));
    }
    return cw_entity_is_always_relevant(entity) ? INFINITY
                                                : fmax(reach, entity->extras->appeal_radius);
}

double cw_cell_reach(const cw_cell *cell) {
    double reach = cell->settings->interest.radius + cell->settings->interest.margin;
    for (uint32_t i = 0; i < cell->seats.count; i++) {
        const cw_seat *seat = cell->seats.items[i];
        if (seat->player && seat->player->replica->space == CW_DEFAULT_SPACE) {
            reach = fmax(reach, seat->radius + seat->margin);
        }
    }
    return fmax(reach, cw_traps_longest_range(cell, CW_DEFAULT_SPACE));
}

uint64_t cw_cell_busyness(const cw_cell *cell) {
    return (uint64_t)cell->seats.count * PLAYER_WEIGHT + cell->movers.count + cell->tickers.count;
}

uint32_t cw_cell_sample_busy(const cw_cell *cell, const cw_entity **samples, uint32_t most) {
    uint64_t players = (uint64_t)cell->seats.count * PLAYER_WEIGHT;
    uint64_t total = cw_cell_busyness(cell);
    uint32_t count = 0;
    for (uint32_t i = 0; total && i < most; i++) {
        uint64_t at = (2 * i + 1) * total / (2 * most);
        const cw_entity *entity = NULL;
        if (at < players) {
            entity = cell->seats.items[at / PLAYER_WEIGHT]->player;
        } else if ((at -= players) < cell->movers.count) {
            entity = cell->movers.items[at];
        } else {
            entity = cell->tickers.items[at - cell->movers.count];
        }
        if (entity) {
            samples[count++] = entity;
        }
    }
    return count;
}

const cw_entity *cw_entity_anchor(const cw_entity *entity) {
    const cw_body *body = cw_entity_body(entity);
    if (cw_entity_vehicle(entity) || !body) {
        return cw_entity_vehicle(entity);
    }
    if (body->ground && body->ground->traits.move_type == CW_MOVE_PUSH) {
        return body->ground->entity;
    }
    return body->leader != body ? body->leader->entity : NULL;
}

static void list_anchored(const cw_entity *anchor, const cw_body_array *bodies,
                          cw_u32_array *slots) {
    for (uint32_t i = 0; i < bodies->count; i++) {
        const cw_entity *entity = bodies->items[i]->entity;
        if (cw_entity_anchor(entity) == anchor) {
            cw_array_push(slots, entity->slot);
        }
    }
}

void cw_entity_list_followers(const cw_entity *entity, cw_u32_array *slots) {
    for (uint32_t i = 0; entity->extras && i < entity->extras->riders.count; i++) {
        cw_array_push(slots, entity->extras->riders.items[i]->slot);
    }
    const cw_body *body = cw_entity_body(entity);
    if (body) {
        list_anchored(entity, &body->riders, slots);
        list_anchored(entity, &body->members, slots);
    }
}

void cw_entity_list_heeded(const cw_cell *cell, const cw_entity *real, cw_u32_array *ids) {
    cw_traps_list_inside(cell, real, ids);
    if (real->goal.follows && real->extras->quarry) {
        cw_array_push(ids, real->extras->quarry);
    }
}

bool cw_entity_may_leave(const cw_entity *real) {
    const cw_seat *seat = real->seat;
    return !real->is_dying &&
           (!seat || (!seat->closing_reason && cw_witness_may_move(seat->witness)));
}
