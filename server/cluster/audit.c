/* A cell knows a ghost's owner only by who last spoke of it. If that one has given the entity to a
 * cell that then departs before it has spoken, nobody may ever speak of it again. So after each
 * departure, cells ask each other which of their ghosts are still kept up. */
#include "server/cluster/frontier_state.h"

static void ask_owners(void *context, const cw_departure *departure) {
    cw_frontier *frontier = context;
    for (uint32_t i = 0; departure->duties & CW_DUTY_CELL && i < frontier->neighbours.count; i++) {
        uint32_t owner = frontier->neighbours.items[i]->id;
        cw_buffer *message = cw_start_message(frontier);
        const cw_entity *entity = NULL;
        for (uint32_t slot = 0; (entity = cw_cell_next(frontier->cell, &slot));) {
            if (entity->is_ghost && cw_frontier_owner_of(frontier, entity) == owner) {
                cw_write_varint(message, entity->id);
            }
        }
        cw_send_message(frontier, owner, CW_MESSAGE_AUDIT);
    }
}

static bool is_kept_for(const cw_frontier *frontier, uint32_t id, uint32_t cell) {
    const cw_entity *entity = cw_cell_find(frontier->cell, id);
    const cw_share *share = entity && !entity->is_ghost ? cw_share_find(frontier, entity) : NULL;
    for (uint32_t i = 0; share && i < share->readers.count; i++) {
        if (share->readers.items[i].cell == cell) {
            return true;
        }
    }
    return false;
}

static bool take_audit(void *context, const cw_mesh_message *message) {
    cw_frontier *frontier = context;
    cw_reader reader = cw_reader_of(message->body);
    cw_buffer *answer = cw_start_message(frontier);
    for (uint32_t id = 0; reader.left && (id = cw_read_id(&reader));) {
        if (!is_kept_for(frontier, id, message->from)) {
            cw_write_varint(answer, id);
        }
    }
    cw_send_message(frontier, message->from, CW_MESSAGE_DISOWN);
    return !reader.failed;
}

/* An entity that is only on its way loses nothing by this: its next owner's first word ends it. */
static bool take_disowning(void *context, const cw_mesh_message *message) {
    cw_frontier *frontier = context;
    cw_reader reader = cw_reader_of(message->body);
    for (uint32_t id = 0; reader.left && (id = cw_read_id(&reader));) {
        cw_entity *entity = cw_cell_find(frontier->cell, id);
        if (entity && entity->is_ghost && cw_frontier_owner_of(frontier, entity) == message->from) {
            cw_ghost_orphan(frontier, entity);
        }
    }
    return !reader.failed;
}

void cw_audit_listen(cw_frontier *frontier) {
    cw_cluster_add_part(frontier->cluster, (cw_cluster_part){frontier, .on_departure = ask_owners});
    cw_cluster_listen(frontier->cluster, CW_MESSAGE_AUDIT, take_audit, frontier);
    cw_cluster_listen(frontier->cluster, CW_MESSAGE_DISOWN, take_disowning, frontier);
}
