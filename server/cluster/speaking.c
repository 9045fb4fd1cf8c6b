/* A cell's turn on each tick: it looks at what has stirred, tells its neighbours, and waits for
 * theirs. */
#include "server/cluster/frontier_state.h"

#include "common/core/prefetch.h"

/* News for a neighbour's ghosts piles up for no longer than this while it is out of reach. */
#define LOST_SECONDS 30.0

enum {
    /* Ticks between a cell's words to one that it has no border with. */
    DISTANT_INTERVAL = 5,
    /* A neighbour that is this many ticks late is neither waited for nor given entities. */
    SILENT_TICKS = 3,
    EXPECTED_AT_ONCE = 16,
    MOST_EXPECTED_GHOSTS = 1024, /* more would push the first out of the cache */
    SCRIPT_HEAD_SIZE = 96,
};

bool cw_neighbour_is_silent(const cw_frontier *frontier, const cw_neighbour *neighbour) {
    uint64_t patience = SILENT_TICKS + (neighbour->is_adjacent ? 0 : DISTANT_INTERVAL);
    return neighbour->heard_tick + patience < cw_frontier_tick(frontier);
}

static void look_at(cw_frontier *frontier, cw_entity *real, uint32_t *allowance) {
    cw_share_out(frontier, real);
    cw_consider_handover(frontier, real, allowance);
}

static cw_entity *find_real(const cw_frontier *frontier, uint32_t id) {
    cw_entity *entity = cw_cell_find(frontier->cell, id);
    return entity && !entity->is_ghost ? entity : NULL;
}

void cw_frontier_expect(const cw_frontier *frontier, const cw_u32_array *ids, uint32_t first) {
    if (first % EXPECTED_AT_ONCE) {
        return;
    }
    const cw_entity *entities[EXPECTED_AT_ONCE];
    uint32_t count = 0;
    for (uint32_t i = first; i < ids->count && i < first + EXPECTED_AT_ONCE; i++) {
        if ((entities[count] = cw_cell_find(frontier->cell, ids->items[i]))) {
            cw_prefetch(entities[count++], sizeof(cw_entity));
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        const cw_share *share = cw_share_find(frontier, entities[i]);
        cw_prefetch(entities[i]->replica, sizeof(cw_replica));
        if (share) {
            cw_prefetch(share, sizeof *share);
        }
        if (!entities[i]->is_ghost && entities[i]->script) {
            cw_prefetch(entities[i]->script, SCRIPT_HEAD_SIZE);
        }
    }
    const cw_retinue *script = &frontier->retinues[CW_RETINUE_SCRIPT];
    for (uint32_t i = 0; i < count; i++) {
        if (entities[i]->is_ghost) {
            __builtin_prefetch(entities[i]->replica->audience);
        } else if (script->expect) {
            script->expect(script->context, entities[i]);
        }
    }
}

static void look_at_stirred(cw_frontier *frontier, const cw_u32_array *ids, uint32_t *allowance) {
    for (uint32_t i = 0; i < ids->count; i++) {
        cw_frontier_expect(frontier, ids, i);
        cw_entity *real = find_real(frontier, ids->items[i]);
        if (!real || real->replica->is_calm) {
            continue;
        }
        for (size_t kind = 0; kind < CW_RETINUE_COUNT; kind++) {
            const cw_retinue *retinue = &frontier->retinues[kind];
            if (retinue->on_stirred) {
                retinue->on_stirred(retinue->context, real);
            }
        }
        if (!frontier->needs_review) {
            look_at(frontier, real, allowance);
        }
        real->replica->is_calm = true;
    }
}

static void look_at_due(cw_frontier *frontier, const cw_u32_array *ids, uint32_t *allowance) {
    for (uint32_t i = 0; !frontier->needs_review && i < ids->count; i++) {
        cw_entity *real = find_real(frontier, ids->items[i]);
        if (real && real->replica->is_calm &&
            cw_share_of(frontier, real)->looked_tick != cw_frontier_tick(frontier)) {
            cw_share_of(frontier, real)->looked_tick = cw_frontier_tick(frontier);
            look_at(frontier, real, allowance);
        }
    }
}

static void look_around(cw_frontier *frontier) {
    uint32_t allowance = frontier->config.handovers_per_tick;
    frontier->stats.strays = 0;
    frontier->stray_area = CW_NO_AREA;
    cw_u32_array due = frontier->due;
    frontier->due = frontier->spare;
    frontier->due.count = 0;
    look_at_due(frontier, &due, &allowance);
    frontier->spare = due;

    cw_u32_array *stirred = cw_cell_stirred(frontier->cell);
    look_at_stirred(frontier, stirred, &allowance);
    stirred->count = 0;

    cw_entity *entity = NULL;
    for (uint32_t slot = 0;
         frontier->needs_review && (entity = cw_cell_next(frontier->cell, &slot));) {
        if (!entity->is_ghost) {
            look_at(frontier, entity, &allowance);
        }
    }
    frontier->needs_review = false;
}

static void note_silences(cw_frontier *frontier) {
    double patience = LOST_SECONDS * cw_cell_tick_rate(frontier->cell);
    frontier->has_lost_one = false;
    for (uint32_t i = 0; i < frontier->neighbours.count; i++) {
        cw_neighbour *neighbour = frontier->neighbours.items[i];
        bool is_lost = (double)neighbour->unheard_ticks++ > patience + DISTANT_INTERVAL;
        frontier->needs_review |= neighbour->is_lost && !is_lost;
        frontier->has_lost_one |= is_lost;
        neighbour->is_lost = is_lost;
    }
}

void cw_frontier_speak(cw_frontier *frontier) {
    uint64_t tick = cw_frontier_tick(frontier);
    /* Ghosts have glided on through any ticks that this cell has skipped. */
    frontier->needs_review |= tick != frontier->spoken_tick + 1;
    frontier->spoken_tick = tick;
    note_silences(frontier);
    for (uint32_t i = 0; i < frontier->gliding.count && i < MOST_EXPECTED_GHOSTS; i++) {
        cw_frontier_expect(frontier, &frontier->gliding, i);
    }
    cw_ghosts_advance(frontier);
    cw_ghosts_report_witnesses(frontier);
    look_around(frontier);
    cw_share_temporaries(frontier);
    cw_want_update(frontier);
    for (uint32_t i = 0; i < frontier->neighbours.count; i++) {
        cw_neighbour *neighbour = frontier->neighbours.items[i];
        bool has_transfer = neighbour->leaving.count > 0;
        cw_hand_over(frontier, neighbour);
        if (neighbour->is_adjacent || has_transfer ||
            tick >= neighbour->told_tick + DISTANT_INTERVAL) {
            neighbour->told_tick = tick;
            cw_buffer *message = cw_start_message(frontier);
            cw_write_varint(message, tick);
            cw_write_varint(message, neighbour->last_sent);
            cw_send_message(frontier, neighbour->id, CW_MESSAGE_TICK);
        }
    }
}

static bool take_tick(void *context, const cw_mesh_message *message) {
    cw_neighbour *neighbour = cw_neighbour_of(context, message->from);
    cw_reader reader = cw_reader_of(message->body);
    if (neighbour) {
        neighbour->unheard_ticks = 0;
        neighbour->heard_tick = cw_read_varint(&reader);
        neighbour->last_announced = cw_read_varint(&reader);
    }
    return !reader.failed;
}

bool cw_frontier_has_heard_all(const cw_frontier *frontier) {
    for (uint32_t i = 0; i < frontier->neighbours.count; i++) {
        const cw_neighbour *neighbour = frontier->neighbours.items[i];
        bool is_late = neighbour->is_adjacent && neighbour->heard_tick < cw_frontier_tick(frontier);
        bool owes_transfer =
            cw_frontier_last_arrival(frontier, neighbour->id) < neighbour->last_announced;
        if ((is_late || owes_transfer) && !cw_neighbour_is_silent(frontier, neighbour)) {
            return false;
        }
    }
    return true;
}

void cw_speaking_listen(cw_frontier *frontier) {
    cw_cluster_listen(frontier->cluster, CW_MESSAGE_TICK, take_tick, frontier);
}
