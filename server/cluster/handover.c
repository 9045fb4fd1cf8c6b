/* Giving entities to the cells where they belong. The giver keeps a ghost from the moment that it
 * writes a dossier, and the taker makes its ghost real when that arrives, so there are never two.
 */
#include "server/cluster/frontier_state.h"

enum {
    /* With this many of its transfers unsecured, the store is behind, and entities stay put. */
    MOST_HELD_TRANSFERS = 3,
    /* Bytes of dossiers at which a tick's transfer is split, if the entities allow it. */
    LARGE_TRANSFER_SIZE = 16 << 20,
};

/* ---- Choosing ---- */

/* Appends it and, recursively, the reals that are tied to it. */
static void gather(cw_frontier *frontier, cw_entity *leader, cw_u32_array *slots) {
    uint32_t next = slots->count;
    cw_share_of(frontier, leader)->is_leaving = true;
    cw_array_push(slots, leader->slot);
    for (; next < slots->count; next++) {
        uint32_t kept = slots->count;
        cw_entity_list_followers(cw_cell_entity_in(frontier->cell, slots->items[next]), slots);
        for (uint32_t i = kept; i < slots->count; i++) {
            cw_entity *follower = cw_cell_entity_in(frontier->cell, slots->items[i]);
            if (!follower->is_ghost && !cw_share_of(frontier, follower)->is_leaving) {
                cw_share_of(frontier, follower)->is_leaving = true;
                slots->items[kept++] = follower->slot;
            }
        }
        slots->count = kept;
    }
}

/* A script's patience starts only once the store has answered what it was waiting for. */
static bool is_held_back(const cw_frontier *frontier, cw_entity *real) {
    bool is_held = !cw_entity_may_leave(real);
    for (size_t kind = 0; kind < CW_RETINUE_COUNT; kind++) {
        const cw_retinue *retinue = &frontier->retinues[kind];
        is_held = is_held || (retinue->holds_back && retinue->holds_back(retinue->context, real));
    }
    return is_held;
}

static bool may_all_leave(const cw_frontier *frontier, const cw_u32_array *slots, uint32_t first) {
    /* Each is asked, so that their waits run side by side. */
    bool may_leave = true;
    for (uint32_t i = first; i < slots->count; i++) {
        may_leave &= !is_held_back(frontier, cw_cell_entity_in(frontier->cell, slots->items[i]));
    }
    return may_leave;
}

static bool enlist(cw_frontier *frontier, cw_entity *leader, cw_neighbour *to) {
    uint32_t first = to->leaving.count;
    gather(frontier, leader, &to->leaving);
    if (may_all_leave(frontier, &to->leaving, first)) {
        return true;
    }
    while (to->leaving.count > first) {
        frontier->shares.items[cw_array_pop(&to->leaving)]->is_leaving = false;
    }
    return false;
}

/* One that is tied to a real goes when that does, and one that is tied to a ghost joins it. */
static uint32_t destination_of(const cw_frontier *frontier, const cw_entity *real) {
    const cw_share *share = cw_share_find(frontier, real);
    if (share && share->summoned_until > cw_frontier_tick(frontier)) {
        return share->summoned_to;
    }
    const cw_entity *anchor = cw_entity_anchor(real);
    if (anchor) {
        return anchor->is_ghost ? cw_frontier_owner_of(frontier, anchor) : 0;
    }
    uint32_t space = real->replica->space;
    bool stays =
        space == CW_DEFAULT_SPACE &&
        cw_area_holds(&frontier->region, cw_point_of(real->pose.position), frontier->config.margin);
    return stays ? 0 : cw_frontier_home_of(frontier, space, real->pose.position);
}

void cw_consider_handover(cw_frontier *frontier, cw_entity *real, uint32_t *allowance) {
    uint32_t destination = destination_of(frontier, real);
    const cw_share *share = cw_share_find(frontier, real);
    if (!destination || destination == frontier->cluster->self || (share && share->is_leaving)) {
        return;
    }
    /* An instance has no ghosts, so it moves whole. */
    bool is_metered = real->replica->space == CW_DEFAULT_SPACE;
    cw_neighbour *to = cw_neighbour_of(frontier, destination);
    if (to && (*allowance || !is_metered) && to->held.count < MOST_HELD_TRANSFERS &&
        !cw_neighbour_is_silent(frontier, to) && enlist(frontier, real, to)) {
        *allowance -= is_metered;
        return;
    }
    frontier->stats.strays++;
    cw_array_push(&frontier->due, real->id);
    if (is_metered) {
        frontier->stray_area = cw_area_joined(frontier->stray_area,
                                              cw_area_around(cw_point_of(real->pose.position), 0));
    }
}

/* ---- Giving ---- */

static void introduce(cw_frontier *frontier, cw_entity *entity, uint32_t to) {
    if (!entity->is_ghost) {
        cw_ghost_reader *reader = cw_reader_of_cell(frontier, entity, to);
        reader->kept_until = cw_ticks_from_now(frontier, CW_GRACE_SECONDS);
        reader->has_witness = true; /* or it would seem unseen until that cell says so */
        bool needs_whole = reader->needs_whole;
        cw_share_count_witnesses(frontier, entity);
        if (needs_whole) {
            cw_share_out(frontier, entity);
        }
    } else if (cw_frontier_owner_of(frontier, entity) != to) {
        cw_ghost_write_whole(frontier, entity, true, cw_start_message(frontier));
        cw_send_message(frontier, to, CW_MESSAGE_GHOST);
    }
}

/* What the leaving clients see must be there when they arrive, and no older than it is here. */
static void introduce_all_in_view(cw_frontier *frontier, const cw_neighbour *to) {
    cw_u32_array seen = {0};
    cw_id_map introduced = {0};
    for (uint32_t i = 0; i < to->leaving.count; i++) {
        const cw_seat *seat = cw_cell_entity_in(frontier->cell, to->leaving.items[i])->seat;
        seen.count = 0;
        if (seat) {
            cw_witness_list_seen(seat->witness, &seen);
        }
        for (uint32_t k = 0; k < seen.count; k++) {
            cw_entity *entity = cw_cell_find(frontier->cell, seen.items[k]);
            if (entity && cw_id_map_get(&introduced, entity->id) == CW_NOT_FOUND) {
                cw_id_map_set(&introduced, entity->id, 0);
                introduce(frontier, entity, to->id);
            }
        }
    }
    cw_array_free(&seen);
    cw_id_map_free(&introduced);
}

/* The taker may not reach as far as a trap or a pursuit does until it has heard of them. */
static void introduce_all_in_reach(cw_frontier *frontier, const cw_neighbour *to) {
    cw_u32_array ids = {0};
    for (uint32_t i = 0; i < to->leaving.count; i++) {
        const cw_entity *real = cw_cell_entity_in(frontier->cell, to->leaving.items[i]);
        cw_entity_list_heeded(frontier->cell, real, &ids);
    }
    for (uint32_t i = 0; i < ids.count; i++) {
        cw_entity *entity = cw_cell_find(frontier->cell, ids.items[i]);
        if (entity && !cw_area_holds(&to->want, cw_point_of(entity->pose.position), 0)) {
            cw_frontier_introduce(frontier, entity, to->id);
        }
    }
    cw_array_free(&ids);
}

static void demote(cw_frontier *frontier, cw_entity *entity, uint32_t to) {
    cw_share *share = cw_share_of(frontier, entity);
    frontier->stats.shared -= share->readers.count > 0;
    cw_array_free(&share->readers);
    cw_buffer_free(&share->likeness);
    share->is_leaving = false;
    share->summoned_until = 0;
    share->owner = to;
    share->expires = 0;
    share->fix = cw_fix_of(frontier, entity);
    cw_entity_demote(frontier->cell, entity);
    cw_ghost_follow_fix(frontier, entity);
    for (size_t kind = 0; kind < CW_RETINUE_COUNT; kind++) {
        const cw_retinue *retinue = &frontier->retinues[kind];
        if (retinue->on_demoted) {
            retinue->on_demoted(retinue->context, entity);
        }
    }
}

static void hold(cw_frontier *frontier, cw_neighbour *to, cw_held_transfer *transfer) {
    transfer->number = ++to->last_sent;
    frontier->stats.transfer_bytes += transfer->dossiers.size;
    cw_array_push(&to->held, *transfer);
    if (frontier->config.secure) {
        frontier->config.secure(
            frontier->config.context,
            &(cw_transfer){to->id, transfer->number, cw_buffer_bytes(&transfer->dossiers)});
    }
    *transfer = (cw_held_transfer){0};
}

static bool is_still_leaving(const cw_frontier *frontier, uint32_t slot) {
    return frontier->shares.items[slot] && frontier->shares.items[slot]->is_leaving;
}

static void prepare_leavers(cw_frontier *frontier, cw_u32_array *slots) {
    for (uint32_t i = 0; i < slots->count; i++) {
        if (is_still_leaving(frontier, slots->items[i])) {
            cw_dossier_prepare(frontier, cw_cell_entity_in(frontier->cell, slots->items[i]));
        }
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < slots->count; i++) {
        if (is_still_leaving(frontier, slots->items[i])) {
            slots->items[kept++] = slots->items[i];
        }
    }
    slots->count = kept;
}

void cw_hand_over(cw_frontier *frontier, cw_neighbour *to) {
    prepare_leavers(frontier, &to->leaving);
    if (!to->leaving.count) {
        return;
    }
    introduce_all_in_view(frontier, to);
    introduce_all_in_reach(frontier, to);
    cw_held_transfer transfer = {0};
    cw_buffer dossier = {0};
    for (uint32_t i = 0; i < to->leaving.count; i++) {
        cw_entity *real = cw_cell_entity_in(frontier->cell, to->leaving.items[i]);
        if (transfer.dossiers.size >= LARGE_TRANSFER_SIZE && !cw_entity_anchor(real)) {
            hold(frontier, to, &transfer);
        }
        dossier.size = 0;
        cw_dossier_write_leaving(frontier, real, to->id, &dossier);
        cw_write_sized(&transfer.dossiers, cw_buffer_bytes(&dossier));
        cw_array_push(&transfer.ids, real->id);
    }
    cw_buffer_free(&dossier);
    for (uint32_t i = 0; i < to->leaving.count; i++) {
        demote(frontier, cw_cell_entity_in(frontier->cell, to->leaving.items[i]), to->id);
    }
    frontier->stats.departures += to->leaving.count;
    to->leaving.count = 0;
    hold(frontier, to, &transfer);
    if (!frontier->config.secure) {
        cw_frontier_release(frontier, to->id, to->last_sent);
    }
}

static void let_go(cw_frontier *frontier, cw_neighbour *to) {
    cw_held_transfer transfer = to->held.items[0];
    memmove(to->held.items, to->held.items + 1, --to->held.count * sizeof transfer);
    cw_buffer *message = cw_start_message(frontier);
    cw_write_varint(message, transfer.number);
    cw_write_bytes(message, transfer.dossiers.data, transfer.dossiers.size);
    cw_send_message(frontier, to->id, CW_MESSAGE_TRANSFER);
    for (uint32_t i = 0; i < transfer.ids.count; i++) {
        cw_courier_follow(frontier->courier, transfer.ids.items[i]);
        /* Whatever was said of its witnesses until now found no real there. */
        cw_array_push(&frontier->witnessed, transfer.ids.items[i]);
    }
    for (size_t kind = 0; kind < CW_RETINUE_COUNT; kind++) {
        const cw_retinue *retinue = &frontier->retinues[kind];
        for (uint32_t i = 0; retinue->on_sent && i < transfer.ids.count; i++) {
            retinue->on_sent(retinue->context, transfer.ids.items[i]);
        }
    }
    cw_buffer_free(&transfer.dossiers);
    cw_array_free(&transfer.ids);
}

void cw_frontier_release(cw_frontier *frontier, uint32_t to, uint64_t number) {
    cw_neighbour *neighbour = cw_neighbour_of(frontier, to);
    while (neighbour && neighbour->held.count && neighbour->held.items[0].number <= number) {
        let_go(frontier, neighbour);
    }
}

void cw_neighbour_drop_transfers(cw_frontier *frontier, cw_neighbour *neighbour) {
    while (neighbour->held.count) {
        let_go(frontier, neighbour);
    }
}

/* ---- Taking ---- */

uint64_t cw_frontier_last_arrival(const cw_frontier *frontier, uint32_t from) {
    uint32_t place = cw_id_map_get(&frontier->place_of_arrivals, from);
    return place == CW_NOT_FOUND ? 0 : frontier->last_arrivals.items[place];
}

bool cw_frontier_admit(cw_frontier *frontier, uint32_t from, const cw_transfer *transfer) {
    if (transfer->number <= cw_frontier_last_arrival(frontier, from)) {
        return true;
    }
    if (cw_id_map_get(&frontier->place_of_arrivals, from) == CW_NOT_FOUND) {
        cw_id_map_set(&frontier->place_of_arrivals, from, frontier->last_arrivals.count);
        cw_array_push(&frontier->last_arrivals, 0);
    }
    frontier->last_arrivals.items[cw_id_map_get(&frontier->place_of_arrivals, from)] =
        transfer->number;
    if (frontier->config.on_admitting) {
        frontier->config.on_admitting(frontier->config.context, from, transfer);
    }
    return cw_dossiers_admit(frontier, transfer->dossiers);
}

static bool take_transfer(void *context, const cw_mesh_message *message) {
    cw_frontier *frontier = context;
    cw_reader reader = cw_reader_of(message->body);
    cw_transfer transfer = {frontier->cluster->self, cw_read_varint(&reader), {0}};
    transfer.dossiers = (cw_bytes){reader.next, reader.left};
    return !reader.failed && cw_frontier_admit(frontier, message->from, &transfer);
}

void cw_handover_listen(cw_frontier *frontier) {
    cw_cluster_listen(frontier->cluster, CW_MESSAGE_TRANSFER, take_transfer, frontier);
}
