/* Keeping up other cells' ghosts of the entities that are real here. */
#include "server/cluster/frontier_state.h"

static cw_ghost_reader *find_reader(const cw_share *share, uint32_t cell) {
    for (uint32_t i = 0; share && i < share->readers.count; i++) {
        if (share->readers.items[i].cell == cell) {
            return &share->readers.items[i];
        }
    }
    return NULL;
}

cw_ghost_reader *cw_reader_of_cell(cw_frontier *frontier, cw_entity *real, uint32_t cell) {
    cw_share *share = cw_share_of(frontier, real);
    if (!find_reader(share, cell)) {
        if (!share->readers.count) {
            frontier->stats.shared++;
            cw_replica_set_shared(real->replica, true);
            share->told = cw_twin_mark_of(real->replica);
            share->likeness.size = 0;
        }
        cw_array_push(&share->readers, (cw_ghost_reader){.cell = cell, .needs_whole = true});
    }
    return find_reader(share, cell);
}

void cw_share_count_witnesses(cw_frontier *frontier, cw_entity *real) {
    const cw_share *share = cw_share_of(frontier, real);
    bool is_witnessed = false;
    for (uint32_t i = 0; i < share->readers.count; i++) {
        is_witnessed |= share->readers.items[i].has_witness;
    }
    cw_entity_set_witnessed_afar(frontier->cell, real, is_witnessed);
}

void cw_sharing_forget_cell(cw_frontier *frontier, cw_entity *real, uint32_t cell) {
    cw_share *share = cw_share_find(frontier, real);
    cw_ghost_reader *reader = find_reader(share, cell);
    if (!reader) {
        return;
    }
    *reader = cw_array_pop(&share->readers);
    cw_share_count_witnesses(frontier, real);
    if (!share->readers.count) {
        frontier->stats.shared--;
        cw_replica_set_shared(real->replica, false);
    }
}

static bool is_wanted(const cw_neighbour *neighbour, const cw_entity *real, const cw_share *share,
                      double reach) {
    return real->replica->space == CW_DEFAULT_SPACE &&
           ((share && share->is_pinned) || isinf(reach) ||
            cw_area_holds(&neighbour->want, cw_point_of(real->pose.position), reach));
}

static void send_record(cw_frontier *frontier, uint32_t to) {
    frontier->stats.ghost_records++;
    frontier->stats.ghost_bytes += frontier->message.size;
    cw_send_message(frontier, to, CW_MESSAGE_GHOST);
}

static bool is_lost(const cw_frontier *frontier, const cw_ghost_reader *reader) {
    const cw_neighbour *neighbour =
        frontier->has_lost_one ? cw_neighbour_of(frontier, reader->cell) : NULL;
    return neighbour && neighbour->is_lost;
}

static void tell_readers(cw_frontier *frontier, cw_entity *real, cw_share *share) {
    bool has_news = cw_ghost_write_news(frontier, real, cw_start_message(frontier));
    bool owes_whole = false;
    for (uint32_t i = 0; i < share->readers.count; i++) {
        cw_ghost_reader *reader = &share->readers.items[i];
        if (is_lost(frontier, reader)) {
            reader->needs_whole |= has_news;
        } else if (reader->needs_whole) {
            owes_whole = true;
        } else if (has_news) {
            send_record(frontier, reader->cell);
        }
    }
    if (owes_whole) {
        cw_ghost_write_whole(frontier, real, true, cw_start_message(frontier));
    }
    for (uint32_t i = 0; owes_whole && i < share->readers.count; i++) {
        cw_ghost_reader *reader = &share->readers.items[i];
        if (reader->needs_whole && !is_lost(frontier, reader)) {
            reader->needs_whole = false;
            send_record(frontier, reader->cell);
        }
    }
}

static void start_notice(cw_frontier *frontier, const cw_entity *real, const cw_share *share) {
    cw_buffer *message = cw_start_message(frontier);
    cw_write_varint(message, real->id);
    cw_write_varint(message, share ? share->hops : cw_least_hops(frontier, real->id));
    cw_write_u8(message, real->has_base); /* which may make it again, under the same id */
}

/* Returns whether one is kept only for the time being. */
static bool drop_unwanted(cw_frontier *frontier, cw_entity *real, cw_share *share, double reach) {
    bool is_kept = false;
    for (uint32_t i = share->readers.count; i-- > 0;) {
        cw_ghost_reader reader = share->readers.items[i];
        const cw_neighbour *neighbour = cw_neighbour_of(frontier, reader.cell);
        if (neighbour && is_wanted(neighbour, real, share, reach + CW_DROPPING_SLACK)) {
            continue;
        }
        if (neighbour && reader.kept_until > cw_frontier_tick(frontier)) {
            is_kept = true;
            continue;
        }
        start_notice(frontier, real, share);
        cw_send_message(frontier, reader.cell, CW_MESSAGE_UNGHOST);
        cw_sharing_forget_cell(frontier, real, reader.cell);
    }
    return is_kept;
}

void cw_share_out(cw_frontier *frontier, cw_entity *real) {
    double reach = cw_entity_reach(frontier->cell, real);
    cw_share *share = cw_share_find(frontier, real);
    real->replica->coasts = cw_coasting_steps(frontier, real, reach);
    for (uint32_t i = 0; i < frontier->neighbours.count; i++) {
        const cw_neighbour *neighbour = frontier->neighbours.items[i];
        if (is_wanted(neighbour, real, share, reach)) {
            cw_reader_of_cell(frontier, real, neighbour->id);
            share = cw_share_find(frontier, real);
        }
    }
    if (!share || !share->readers.count) {
        return;
    }
    /* One that is dropped first hears where the entity went, for its traps' sake. */
    tell_readers(frontier, real, share);
    /* A body may be held up without stirring. */
    if (drop_unwanted(frontier, real, share, reach) || (share->fix.glides && real->is_simulated)) {
        cw_array_push(&frontier->due, real->id);
    }
}

void cw_frontier_introduce(cw_frontier *frontier, cw_entity *entity, uint32_t cell) {
    const cw_neighbour *neighbour = cw_neighbour_of(frontier, cell);
    if (!neighbour || entity->replica->space != CW_DEFAULT_SPACE) {
        return;
    }
    if (!entity->is_ghost) {
        cw_reader_of_cell(frontier, entity, cell)->kept_until =
            cw_ticks_from_now(frontier, CW_GRACE_SECONDS);
        cw_share_out(frontier, entity);
    } else if (cw_frontier_owner_of(frontier, entity) != cell &&
               !is_wanted(neighbour, entity, cw_share_find(frontier, entity), 0)) {
        cw_ghost_write_whole(frontier, entity, true, cw_start_message(frontier));
        send_record(frontier, cell);
    }
}

/* Every cell hears, since any may have a client that has it cached, or a script that holds it. */
void cw_share_end(cw_frontier *frontier, cw_entity *real) {
    cw_share *share = cw_share_find(frontier, real);
    if (share && share->readers.count) {
        tell_readers(frontier, real, share);
        frontier->stats.shared--;
    }
    start_notice(frontier, real, share);
    cw_cluster_broadcast(frontier->cluster, CW_DUTY_CELL, CW_MESSAGE_END,
                         cw_buffer_bytes(&frontier->message));
}

/* ---- Temporary entities ---- */

void cw_share_temporaries(cw_frontier *frontier) {
    cw_new_temporary each;
    while (cw_cell_next_own_temporary(frontier->cell, &each)) {
        cw_vec3 position = {.x = each.x, .z = each.z};
        cw_buffer *message = cw_start_message(frontier);
        cw_write_varint(message, each.space);
        cw_write_varint(message, each.layers);
        cw_tape_vec3((cw_tape){.out = message}, &position, CW_MAX_COORDINATE);
        cw_temporary_write(each.temporary, message);
        uint32_t home = cw_frontier_home_of(frontier, each.space, position);
        for (uint32_t i = 0; i < frontier->neighbours.count; i++) {
            const cw_neighbour *neighbour = frontier->neighbours.items[i];
            if (each.space == CW_DEFAULT_SPACE
                    ? cw_area_holds(&neighbour->want, cw_point_of(position), 0)
                    : neighbour->id == home) {
                cw_send_message(frontier, neighbour->id, CW_MESSAGE_TEMPORARY);
            }
        }
    }
}

static bool take_temporary(void *context, const cw_mesh_message *message) {
    cw_frontier *frontier = context;
    cw_reader reader = cw_reader_of(message->body);
    uint32_t space = cw_read_id(&reader);
    uint32_t layers = cw_read_id(&reader);
    cw_vec3 position;
    cw_tape_vec3((cw_tape){.in = &reader}, &position, CW_MAX_COORDINATE);
    cw_temporary *temporary = cw_temporary_read(frontier->config.schema, &reader);
    if (temporary) {
        cw_cell_show_foreign_temporary(frontier->cell, temporary, space, position, layers);
    }
    return temporary != NULL;
}

/* ---- What readers say. One that tells a former owner will tell the next one too. ---- */

static cw_entity *read_real(const cw_frontier *frontier, cw_reader *reader) {
    uint32_t id = cw_read_id(reader);
    cw_entity *entity = id ? cw_cell_find(frontier->cell, id) : NULL;
    return entity && !entity->is_ghost ? entity : NULL;
}

static bool take_ask(void *context, const cw_mesh_message *message) {
    cw_frontier *frontier = context;
    cw_reader reader = cw_reader_of(message->body);
    cw_entity *real = read_real(frontier, &reader);
    if (real) {
        cw_reader_of_cell(frontier, real, message->from)->needs_whole = true;
        cw_array_push(&frontier->due, real->id);
    }
    return !reader.failed;
}

static bool take_witnessed(void *context, const cw_mesh_message *message) {
    cw_frontier *frontier = context;
    cw_reader reader = cw_reader_of(message->body);
    cw_entity *real = read_real(frontier, &reader);
    bool has_witness = cw_read_u8(&reader);
    cw_ghost_reader *from = real ? find_reader(cw_share_find(frontier, real), message->from) : NULL;
    if (from) {
        from->has_witness = has_witness;
        cw_share_count_witnesses(frontier, real);
    }
    return !reader.failed;
}

void cw_sharing_listen(cw_frontier *frontier) {
    cw_cluster_listen(frontier->cluster, CW_MESSAGE_TEMPORARY, take_temporary, frontier);
    cw_cluster_listen(frontier->cluster, CW_MESSAGE_ASK, take_ask, frontier);
    cw_cluster_listen(frontier->cluster, CW_MESSAGE_WITNESSED, take_witnessed, frontier);
}
