/* The ghosts on this cell. After a hand-over, what the new owner says may overtake what the old one
 * did: hops order the two, and versions order the properties. */
#include "server/cluster/frontier_state.h"

/* For how long a ghost glides on while its owner is silent. */
#define LONGEST_GLIDE_SECONDS 1.0
#define TOMB_SECONDS 60.0

static cw_entity *find_ghost(const cw_frontier *frontier, uint32_t id) {
    cw_entity *entity = cw_cell_find(frontier->cell, id);
    return entity && entity->is_ghost ? entity : NULL;
}

uint32_t cw_least_hops(const cw_frontier *frontier, uint32_t id) {
    uint32_t least = cw_id_map_get(&frontier->tombs[0], id);
    least = least == CW_NOT_FOUND ? cw_id_map_get(&frontier->tombs[1], id) : least;
    return least == CW_NOT_FOUND ? 0 : least;
}

void cw_ghost_follow_fix(cw_frontier *frontier, cw_entity *ghost) {
    cw_share *share = cw_share_of(frontier, ghost);
    cw_motion pose = cw_fix_at(frontier, &share->fix, cw_frontier_tick(frontier));
    cw_ghost_move(frontier->cell, ghost, &pose, &share->fix.ride);
    if (share->fix.glides && !share->is_listed_gliding) {
        share->is_listed_gliding = true;
        cw_array_push(&frontier->gliding, ghost->id);
    }
}

void cw_ghost_orphan(cw_frontier *frontier, cw_entity *ghost) {
    cw_share *share = cw_share_of(frontier, ghost);
    share->expires = cw_ticks_from_now(frontier, CW_GRACE_SECONDS);
    if (!share->is_listed_expiring) {
        share->is_listed_expiring = true;
        cw_array_push(&frontier->expiring, ghost->id);
    }
}

static bool read_retinues(cw_frontier *frontier, cw_entity *ghost, cw_bytes bytes) {
    cw_reader reader = cw_reader_of(bytes);
    while (reader.left) {
        const cw_retinue *retinue =
            &frontier->retinues[cw_read_bounded(&reader, CW_RETINUE_COUNT - 1)];
        cw_bytes part = cw_read_sized(&reader);
        if (!reader.failed && retinue->read_ghost) {
            retinue->read_ghost(retinue->context, ghost, part);
        }
    }
    return !reader.failed;
}

static bool read_changes(cw_entity *ghost, const cw_ghost_record *record, bool starts_anew) {
    cw_reader reader = cw_reader_of(record->changes);
    return !(record->sections & CW_GHOST_HAS_CHANGES) ||
           cw_twin_read(ghost->replica, &reader, starts_anew);
}

cw_entity *cw_ghost_apply(cw_frontier *frontier, const cw_ghost_record *record, bool starts_anew) {
    cw_entity *ghost = find_ghost(frontier, record->id);
    bool is_new = !ghost;
    if (is_new) {
        ghost = cw_ghost_create(frontier->cell, record->id, record->type, record->likeness.space,
                                &record->fix.pose);
    }
    if (!ghost) {
        frontier->stats.ghosts_refused++;
        return NULL;
    }
    cw_share *share = cw_share_of(frontier, ghost);
    share->hops = record->hops;
    share->is_pinned = record->sections & CW_GHOST_IS_PINNED;
    bool is_sound = read_changes(ghost, record, is_new || starts_anew);
    if (record->sections & CW_GHOST_HAS_LIKENESS) {
        cw_ghost_resemble(frontier->cell, ghost, &record->likeness);
    }
    if (record->sections & CW_GHOST_HAS_FIX) {
        share->fix = record->fix;
        cw_ghost_follow_fix(frontier, ghost);
    }
    for (size_t kind = 0; is_new && kind < CW_RETINUE_COUNT; kind++) {
        const cw_retinue *retinue = &frontier->retinues[kind];
        if (retinue->on_ghost) {
            retinue->on_ghost(retinue->context, ghost);
        }
    }
    return read_retinues(frontier, ghost, record->retinue) && is_sound ? ghost : NULL;
}

static void ask_for_whole(cw_frontier *frontier, uint32_t id, uint32_t owner) {
    cw_write_varint(cw_start_message(frontier), id);
    cw_send_message(frontier, owner, CW_MESSAGE_ASK);
}

static void set_owner(cw_frontier *frontier, cw_entity *ghost, uint32_t owner) {
    cw_share *share = cw_share_of(frontier, ghost);
    if (share->owner && share->owner != owner) {
        cw_array_push(&frontier->witnessed, ghost->id);
    }
    share->owner = owner;
}

/* A record from a cell that is not the owner introduces an entity that an arriving client sees. */
static bool take_ghost(void *context, const cw_mesh_message *message) {
    cw_frontier *frontier = context;
    cw_ghost_record record;
    if (!cw_ghost_record_read(frontier, message->body, &record)) {
        return false;
    }
    bool is_whole = record.sections & CW_GHOST_IS_WHOLE;
    uint32_t owner = is_whole ? record.owner : message->from;
    cw_entity *entity = cw_cell_find(frontier->cell, record.id);
    if (entity ? !entity->is_ghost : record.hops < cw_least_hops(frontier, record.id)) {
        return true;
    }
    uint32_t hops = entity ? cw_share_of(frontier, entity)->hops : 0;
    if (entity && (record.hops < hops || (record.hops == hops && owner != message->from))) {
        read_changes(entity, &record, false);
        return true;
    }
    if (!entity && cw_cell_is_full_of_ghosts(frontier->cell)) {
        frontier->stats.ghosts_refused++;
        return true;
    }
    if ((!entity && !is_whole) || !cw_ghost_apply(frontier, &record, false)) {
        ask_for_whole(frontier, record.id, owner);
    }
    if ((entity = find_ghost(frontier, record.id))) {
        set_owner(frontier, entity, owner);
        cw_share_of(frontier, entity)->expires = 0;
        if (owner != message->from) {
            cw_ghost_orphan(frontier, entity);
            ask_for_whole(frontier, record.id, owner);
        }
    }
    return true;
}

static bool take_notice(void *context, const cw_mesh_message *message) {
    cw_frontier *frontier = context;
    cw_reader reader = cw_reader_of(message->body);
    uint32_t id = cw_read_id(&reader);
    uint32_t hops = cw_read_bounded(&reader, UINT32_MAX - 2);
    bool may_return = cw_read_u8(&reader);
    if (reader.failed || !id) {
        return false;
    }
    cw_entity *entity = cw_cell_find(frontier->cell, id);
    if (entity && (!entity->is_ghost || hops < cw_share_of(frontier, entity)->hops)) {
        return true;
    }
    bool has_ended = message->kind == CW_MESSAGE_END;
    if (!entity && has_ended && may_return && hops < cw_least_hops(frontier, id)) {
        return true; /* it has been made again since */
    }
    if (hops + has_ended > cw_least_hops(frontier, id) && (entity || hops || may_return)) {
        cw_id_map_set(&frontier->tombs[0], id, hops + has_ended);
    }
    cw_ghost_remove(frontier->cell, id, has_ended);
    for (size_t kind = 0; has_ended && kind < CW_RETINUE_COUNT; kind++) {
        const cw_retinue *retinue = &frontier->retinues[kind];
        if (retinue->on_ended) {
            retinue->on_ended(retinue->context, id);
        }
    }
    return true;
}

static void glide(cw_frontier *frontier) {
    uint64_t tick = cw_frontier_tick(frontier);
    uint64_t patience = cw_ticks_from_now(frontier, LONGEST_GLIDE_SECONDS) - tick;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < frontier->gliding.count; i++) {
        cw_entity *entity = cw_cell_find(frontier->cell, frontier->gliding.items[i]);
        cw_share *share = entity ? cw_share_of(frontier, entity) : NULL;
        if (!share || !(share->is_listed_gliding = entity->is_ghost && share->fix.glides)) {
            continue;
        }
        frontier->gliding.items[kept++] = entity->id;
        const cw_neighbour *owner = cw_neighbour_of(frontier, share->owner);
        bool is_heard = tick <= share->fix.tick + patience ||
                        (owner && (!owner->is_adjacent || tick <= owner->heard_tick + patience));
        cw_motion pose = is_heard ? cw_fix_at(frontier, &share->fix, tick) : entity->pose;
        if (!is_heard) {
            cw_motion_halt(&pose);
        }
        cw_ghost_move(frontier->cell, entity, &pose, &share->fix.ride);
    }
    frontier->gliding.count = kept;
}

static void expire(cw_frontier *frontier) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < frontier->expiring.count; i++) {
        cw_entity *entity = cw_cell_find(frontier->cell, frontier->expiring.items[i]);
        cw_share *share = entity ? cw_share_of(frontier, entity) : NULL;
        if (!share || !(share->is_listed_expiring = entity->is_ghost && share->expires)) {
            continue;
        }
        if (share->expires > cw_frontier_tick(frontier)) {
            frontier->expiring.items[kept++] = entity->id;
        } else {
            cw_ghost_remove(frontier->cell, entity->id, false);
        }
    }
    frontier->expiring.count = kept;
}

void cw_ghosts_advance(cw_frontier *frontier) {
    glide(frontier);
    expire(frontier);
    if (cw_frontier_tick(frontier) >= frontier->tombs_tick) {
        frontier->tombs_tick = cw_ticks_from_now(frontier, TOMB_SECONDS);
        cw_id_map_free(&frontier->tombs[1]);
        frontier->tombs[1] = frontier->tombs[0];
        frontier->tombs[0] = (cw_id_map){0};
    }
}

void cw_ghosts_report_witnesses(cw_frontier *frontier) {
    for (uint32_t i = 0; i < frontier->witnessed.count; i++) {
        const cw_entity *ghost = find_ghost(frontier, frontier->witnessed.items[i]);
        if (ghost) {
            cw_buffer *message = cw_start_message(frontier);
            cw_write_varint(message, ghost->id);
            cw_write_u8(message, ghost->is_witnessed);
            cw_send_message(frontier, cw_frontier_owner_of(frontier, ghost), CW_MESSAGE_WITNESSED);
        }
    }
    frontier->witnessed.count = 0;
}

void cw_haunting_listen(cw_frontier *frontier) {
    cw_cluster_listen(frontier->cluster, CW_MESSAGE_GHOST, take_ghost, frontier);
    cw_cluster_listen(frontier->cluster, CW_MESSAGE_UNGHOST, take_notice, frontier);
    cw_cluster_listen(frontier->cluster, CW_MESSAGE_END, take_notice, frontier);
}
