#include "server/cluster/frontier_state.h"

cw_share *cw_share_of(cw_frontier *frontier, const cw_entity *entity) {
    while (frontier->shares.count <= entity->slot) {
        cw_array_push(&frontier->shares, NULL);
    }
    cw_share **share = &frontier->shares.items[entity->slot];
    if (!*share) {
        *share = cw_alloc(1, sizeof **share);
        (*share)->hops = cw_least_hops(frontier, entity->id);
    }
    return *share;
}

static void free_share(cw_share *share) {
    if (share) {
        cw_array_free(&share->readers);
        cw_buffer_free(&share->likeness);
        free(share);
    }
}

cw_neighbour *cw_neighbour_of(const cw_frontier *frontier, uint32_t id) {
    for (uint32_t i = 0; i < frontier->neighbours.count; i++) {
        if (frontier->neighbours.items[i]->id == id) {
            return frontier->neighbours.items[i];
        }
    }
    return NULL;
}

uint64_t cw_ticks_from_now(const cw_frontier *frontier, double seconds) {
    return cw_frontier_tick(frontier) + (uint64_t)ceil(seconds * cw_cell_tick_rate(frontier->cell));
}

cw_buffer *cw_start_message(cw_frontier *frontier) {
    frontier->message.size = 0;
    return &frontier->message;
}

void cw_send_message(cw_frontier *frontier, uint32_t to, cw_message_kind kind) {
    cw_mesh_send(frontier->cluster->mesh, to, kind, cw_buffer_bytes(&frontier->message));
}

uint32_t cw_frontier_home_of(const cw_frontier *frontier, uint32_t space, cw_vec3 position) {
    uint32_t home = 0;
    if (space == CW_DEFAULT_SPACE) {
        home = cw_partition_owner(&frontier->cluster->plan.partition, cw_point_of(position));
    } else if (frontier->config.host_of) {
        home = frontier->config.host_of(frontier->config.context, space);
    }
    return home ? home : frontier->cluster->self;
}

uint32_t cw_frontier_owner_of(const cw_frontier *frontier, const cw_entity *entity) {
    return entity->is_ghost ? cw_share_find(frontier, entity)->owner : frontier->cluster->self;
}

bool cw_frontier_is_orphan(const cw_frontier *frontier, const cw_entity *ghost) {
    return cw_share_find(frontier, ghost)->expires != 0;
}

void cw_frontier_pin(cw_frontier *frontier, cw_entity *real) {
    cw_share_of(frontier, real)->is_pinned = true;
    cw_replica_stir(real->replica);
}

void cw_frontier_review(cw_frontier *frontier) {
    frontier->needs_review = true;
}

/* ---- Letters ---- */

static bool is_real_here(void *context, uint32_t id) {
    const cw_entity *entity = cw_cell_find(((const cw_frontier *)context)->cell, id);
    return entity && !entity->is_ghost;
}

static void deliver(void *context, uint32_t id, uint32_t origin, cw_bytes body) {
    cw_frontier *frontier = context;
    cw_reader reader = cw_reader_of(body);
    const cw_retinue *retinue = &frontier->retinues[cw_read_bounded(&reader, CW_RETINUE_COUNT - 1)];
    if (!reader.failed && retinue->on_letter) {
        retinue->on_letter(retinue->context, cw_cell_find(frontier->cell, id), origin,
                           (cw_bytes){reader.next, reader.left});
    }
}

void cw_frontier_send(cw_frontier *frontier, uint32_t id, cw_retinue_kind kind, cw_bytes body) {
    const cw_entity *entity = cw_cell_find(frontier->cell, id);
    cw_buffer letter = {0}; /* its delivery may send others */
    cw_write_u8(&letter, kind);
    cw_write_bytes(&letter, body.data, body.size);
    cw_courier_send(frontier->courier, id, entity ? cw_frontier_owner_of(frontier, entity) : 0,
                    cw_buffer_bytes(&letter));
    cw_buffer_free(&letter);
}

cw_courier *cw_frontier_courier(cw_frontier *frontier) {
    return frontier->courier;
}

cw_cluster *cw_frontier_cluster(cw_frontier *frontier) {
    return frontier->cluster;
}

static bool take_letter(void *context, const cw_mesh_message *message) {
    return cw_courier_take(((cw_frontier *)context)->courier, message);
}

static void work(void *context, cw_time now) {
    cw_frontier *frontier = context;
    frontier->now = now;
    cw_courier_work(frontier->courier, now);
    if (frontier->must_wake_a_real) {
        frontier->must_wake_a_real = false;
        cw_ghosts_report_witnesses(frontier);
    }
}

/* ---- The plan ---- */

static void free_neighbour(cw_neighbour *neighbour) {
    for (uint32_t i = 0; i < neighbour->held.count; i++) {
        cw_buffer_free(&neighbour->held.items[i].dossiers);
        cw_array_free(&neighbour->held.items[i].ids);
    }
    cw_array_free(&neighbour->held);
    cw_array_free(&neighbour->leaving);
    free(neighbour);
}

static void on_departure(void *context, const cw_departure *departure) {
    cw_frontier *frontier = context;
    cw_neighbour *gone = cw_neighbour_of(frontier, departure->id);
    if (!gone) {
        return;
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < frontier->neighbours.count; i++) {
        if (frontier->neighbours.items[i] != gone) {
            frontier->neighbours.items[kept++] = frontier->neighbours.items[i];
        }
    }
    frontier->neighbours.count = kept;
    cw_entity *entity = NULL;
    for (uint32_t slot = 0; (entity = cw_cell_next(frontier->cell, &slot));) {
        if (!entity->is_ghost) {
            cw_sharing_forget_cell(frontier, entity, gone->id);
        } else if (cw_frontier_owner_of(frontier, entity) == gone->id) {
            cw_ghost_orphan(frontier, entity);
        }
    }
    cw_array_push(&frontier->mourned, gone);
}

static void on_plan(void *context) {
    cw_frontier *frontier = context;
    const cw_cluster *cluster = frontier->cluster;
    cw_area region = cw_partition_region(&cluster->plan.partition, cluster->self);
    frontier->needs_review |= !cw_areas_are_equal(&region, &frontier->region);
    frontier->region = region;
    cw_want_update(frontier);
    for (uint32_t i = 0; i < cluster->plan.peers.count; i++) {
        const cw_peer *peer = &cluster->plan.peers.items[i];
        if (peer->duties & CW_DUTY_CELL && peer->id != cluster->self &&
            !cw_neighbour_of(frontier, peer->id)) {
            cw_neighbour *neighbour = cw_alloc(1, sizeof *neighbour);
            *neighbour = (cw_neighbour){.id = peer->id, .want = CW_NO_AREA};
            cw_array_push(&frontier->neighbours, neighbour);
            cw_want_tell(frontier, neighbour);
        }
    }
    /* Only now, when every part knows who has gone: an heir must be holding letters by then. */
    if (frontier->mourned.count) {
        while (frontier->mourned.count) {
            cw_neighbour *gone = cw_array_pop(&frontier->mourned);
            cw_neighbour_drop_transfers(frontier, gone);
            free_neighbour(gone);
        }
        cw_courier_resend(frontier->courier);
    }
}

/* ---- What the cell tells it ---- */

static void on_removing(void *context, cw_entity *entity) {
    cw_frontier *frontier = context;
    cw_share *share = cw_share_find(frontier, entity);
    if (!entity->is_ghost) {
        cw_share_end(frontier, entity);
        for (size_t kind = 0; kind < CW_RETINUE_COUNT; kind++) {
            const cw_retinue *retinue = &frontier->retinues[kind];
            if (retinue->on_removing) {
                retinue->on_removing(retinue->context, entity);
            }
        }
        if (share || entity->has_base) {
            share = cw_share_of(frontier, entity);
            cw_id_map_set(&frontier->tombs[0], entity->id, share->hops + 1);
        }
    }
    if (share) {
        free_share(share);
        frontier->shares.items[entity->slot] = NULL;
    }
}

static void on_ghost_witnessed(void *context, cw_entity *ghost) {
    cw_frontier *frontier = context;
    cw_array_push(&frontier->witnessed, ghost->id);
    /* Other news of witnesses can ride in the next tick's frame, and so needs none of its own. */
    const cw_share *share = cw_share_find(frontier, ghost);
    frontier->must_wake_a_real |= ghost->is_witnessed && !(share && share->fix.glides);
}

cw_frontier *cw_frontier_create(const cw_frontier_config *config) {
    cw_frontier *frontier = cw_alloc(1, sizeof *frontier);
    cw_cluster *cluster = config->cluster;
    frontier->config = *config;
    frontier->cluster = cluster;
    frontier->cell = config->cell;
    frontier->region = frontier->want = frontier->stray_area = CW_NO_AREA;
    frontier->courier = cw_courier_create(
        &(cw_courier_config){cluster->self, CW_DUTY_CELL, cluster->mesh, CW_MESSAGE_ENTITY_LETTER,
                             &cluster->plan, frontier, is_real_here, deliver});
    frontier->retinues[CW_RETINUE_BODY] = (cw_retinue){frontier, .on_letter = cw_touches_take};
    cw_cell_set_border(config->cell,
                       (cw_border){frontier, on_removing, on_ghost_witnessed, cw_touches_forward});
    cw_cluster_add_part(cluster, (cw_cluster_part){frontier, on_departure, on_plan, work});
    cw_cluster_listen(cluster, CW_MESSAGE_ENTITY_LETTER, take_letter, frontier);
    cw_wants_listen(frontier);
    cw_speaking_listen(frontier);
    cw_sharing_listen(frontier);
    cw_haunting_listen(frontier);
    cw_handover_listen(frontier);
    cw_audit_listen(frontier);
    on_plan(frontier);
    return frontier;
}

void cw_frontier_set_retinue(cw_frontier *frontier, cw_retinue_kind kind, cw_retinue retinue) {
    frontier->retinues[kind] = retinue;
}

void cw_frontier_destroy(cw_frontier *frontier) {
    cw_cell_set_border(frontier->cell, (cw_border){0});
    cw_courier_destroy(frontier->courier);
    for (uint32_t i = 0; i < frontier->shares.count; i++) {
        free_share(frontier->shares.items[i]);
    }
    for (uint32_t i = 0; i < frontier->neighbours.count; i++) {
        free_neighbour(frontier->neighbours.items[i]);
    }
    void *arrays[] = {
        frontier->shares.items,        frontier->neighbours.items, frontier->mourned.items,
        frontier->last_arrivals.items, frontier->gliding.items,    frontier->expiring.items,
        frontier->witnessed.items,     frontier->due.items,        frontier->spare.items,
        frontier->message.data,        frontier->record.data,      frontier->part.data,
        frontier->section.data};
    for (size_t i = 0; i < CW_COUNT_OF(arrays); i++) {
        free(arrays[i]);
    }
    cw_id_map_free(&frontier->place_of_arrivals);
    cw_id_map_free(&frontier->tombs[0]);
    cw_id_map_free(&frontier->tombs[1]);
    free(frontier);
}

void cw_frontier_sample_load(const cw_frontier *frontier, cw_report *report) {
    const cw_entity *busy[CW_LOAD_SAMPLES];
    uint32_t count = cw_cell_sample_busy(frontier->cell, busy, CW_LOAD_SAMPLES);
    report->sample_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (busy[i]->replica->space == CW_DEFAULT_SPACE) {
            report->samples[report->sample_count++] = cw_point_of(busy[i]->pose.position);
        }
    }
    report->movable_load = count ? report->load * report->sample_count / count : 0;
}

cw_frontier_stats cw_frontier_get_stats(const cw_frontier *frontier) {
    cw_frontier_stats stats = frontier->stats;
    stats.ghosts = cw_cell_get_stats(frontier->cell).ghosts;
    stats.letters_dropped = cw_courier_get_stats(frontier->courier)->dropped;
    for (uint32_t i = 0; i < frontier->neighbours.count; i++) {
        stats.unreleased += frontier->neighbours.items[i]->held.count;
    }
    return stats;
}
