/* Which entity has which row. */
#include "server/persist/internal.h"

/* A move waits for the rest of one round, and at most all of the next. */
#define SECONDS_BETWEEN_MOVES 0.4
/* An entity that is written on every tick has always some reply to wait for. */
#define LONGEST_HOLD_SECONDS 2.0

cw_keeper *cw_keeper_create(const cw_keeper_config *config) {
    cw_keeper *keeper = cw_alloc(1, sizeof *keeper);
    keeper->config = *config;
    keeper->ticks_between_moves = (uint32_t)(config->tick_rate * SECONDS_BETWEEN_MOVES);
    cw_array_push(&keeper->rows, (cw_row){0});
    return keeper;
}

void cw_keeper_destroy(cw_keeper *keeper) {
    if (!keeper) {
        return;
    }
    for (uint32_t i = 0; i < keeper->members.count; i++) {
        cw_parts_free(&keeper->members.items[i].first);
        cw_parts_free(&keeper->members.items[i].last);
    }
    for (uint32_t i = 0; i < keeper->rows.count; i++) {
        if (keeper->rows.items[i].replica) {
            cw_keeper_let_go(keeper, keeper->rows.items[i].replica);
        }
    }
    cw_array_free(&keeper->members);
    cw_array_free(&keeper->rows);
    cw_id_map_free(&keeper->row_of_entity);
    cw_id_map_free(&keeper->row_of_key);
    cw_id_map_free(&keeper->awaited);
    cw_id_map_free(&keeper->ticks_held);
    cw_array_free(&keeper->answered);
    cw_buffer_free(&keeper->patch);
    cw_buffer_free(&keeper->scratch);
    free(keeper);
}

void cw_keeper_set_others(cw_keeper *keeper, cw_other_keepers others) {
    keeper->others = others;
}

cw_store_port cw_keeper_port(const cw_keeper *keeper) {
    return keeper->config.role == CW_ROLE_BASE ? CW_STORE_BASE : CW_STORE_CELL;
}

/* Database ids are wider than a map's keys. */
static uint32_t key_of(int64_t database_id) {
    return (uint32_t)((uint64_t)database_id % UINT32_MAX) + 1;
}

static uint32_t first_with_key(const cw_keeper *keeper, int64_t database_id) {
    uint32_t index = cw_id_map_get(&keeper->row_of_key, key_of(database_id));
    return index == CW_NOT_FOUND ? CW_NO_ROW : index;
}

static void on_destroying(void *keeper, cw_replica *replica) {
    cw_keeper_release(keeper, replica);
}

void cw_keeper_adopt(cw_keeper *keeper, cw_replica *replica, cw_claim claim) {
    if (!keeper->ledger) {
        keeper->ledger = cw_replicator_ledger(replica->replicator);
        keeper->ledger->on_destroying = on_destroying;
        keeper->ledger->context = keeper;
    }
    uint32_t index = keeper->first_free;
    if (index == CW_NO_ROW) {
        index = keeper->rows.count;
        cw_array_push(&keeper->rows, (cw_row){0});
    }
    keeper->first_free = keeper->rows.items[index].next;
    keeper->rows.items[index] =
        (cw_row){.replica = replica, .claim = claim, .next = first_with_key(keeper, claim.id)};
    cw_id_map_set(&keeper->row_of_key, key_of(claim.id), index);
    cw_id_map_set(&keeper->row_of_entity, replica->id, index);
    replica->row = index;
    cw_replica_stir(replica);
    cw_mark_saved(replica);
    cw_tell_other_keepers(keeper, replica, true);
}

static void unlink_key(cw_keeper *keeper, uint32_t index) {
    cw_row *rows = keeper->rows.items;
    int64_t id = rows[index].claim.id;
    uint32_t first = first_with_key(keeper, id);
    uint32_t *link = &first;
    while (*link != index) {
        link = &rows[*link].next;
    }
    *link = rows[index].next;
    if (first == CW_NO_ROW) {
        cw_id_map_remove(&keeper->row_of_key, key_of(id));
    } else {
        cw_id_map_set(&keeper->row_of_key, key_of(id), first);
    }
}

void cw_keeper_forget(cw_keeper *keeper, cw_replica *replica) {
    if (replica->row != CW_NO_ROW) {
        cw_tell_other_keepers(keeper, replica, false);
    }
    cw_keeper_let_go(keeper, replica);
}

void cw_keeper_let_go(cw_keeper *keeper, cw_replica *replica) {
    uint32_t index = replica->row;
    if (index == CW_NO_ROW) {
        return;
    }
    unlink_key(keeper, index);
    cw_id_map_remove(&keeper->row_of_entity, replica->id);
    keeper->rows.items[index] = (cw_row){.next = keeper->first_free};
    keeper->first_free = index;
    replica->row = CW_NO_ROW;
    cw_replica_stir(replica);
    replica->is_place_saved = false;
}

cw_claim cw_keeper_claim_of(const cw_keeper *keeper, const cw_replica *replica) {
    return cw_row_of(keeper, replica)->claim;
}

cw_claim cw_keeper_lend(cw_keeper *keeper, const cw_replica *replica) {
    cw_row_of(keeper, replica)->cell_digest = 0;
    return cw_keeper_claim_of(keeper, replica);
}

cw_replica *cw_keeper_find(const cw_keeper *keeper, int64_t database_id) {
    uint32_t index = first_with_key(keeper, database_id);
    while (index != CW_NO_ROW && keeper->rows.items[index].claim.id != database_id) {
        index = keeper->rows.items[index].next;
    }
    return keeper->rows.items[index].replica;
}

void cw_keeper_skip_last_write(cw_keeper *keeper, const cw_replica *replica) {
    if (replica->row != CW_NO_ROW) {
        cw_row_of(keeper, replica)->skips_last_write = true;
    }
}

static uint32_t count_in(const cw_id_map *counts, uint32_t entity) {
    uint32_t count = cw_id_map_get(counts, entity);
    return count == CW_NOT_FOUND ? 0 : count;
}

void cw_keeper_await(cw_keeper *keeper, uint32_t entity, bool is_awaited) {
    uint32_t count = count_in(&keeper->awaited, entity);
    if (is_awaited || count > 1) {
        cw_id_map_set(&keeper->awaited, entity, is_awaited ? count + 1 : count - 1);
    } else {
        cw_id_map_remove(&keeper->awaited, entity);
        if (count_in(&keeper->ticks_held, entity)) {
            cw_array_push(&keeper->answered, entity);
        }
    }
}

/* Not as the reply comes: one that is written again on the same tick has had no chance to go. */
void cw_keeper_end_holds(cw_keeper *keeper) {
    while (keeper->answered.count) {
        uint32_t entity = cw_array_pop(&keeper->answered);
        if (!count_in(&keeper->awaited, entity)) {
            cw_id_map_remove(&keeper->ticks_held, entity);
        }
    }
}

bool cw_keeper_holds_back(cw_keeper *keeper, uint32_t entity) {
    if (!count_in(&keeper->awaited, entity)) {
        return false;
    }
    /* While the store is behind, it could not leave anyway. */
    bool is_behind = cw_store_get_stats(keeper->config.store).lag > CW_SECOND / 2;
    uint32_t ticks = count_in(&keeper->ticks_held, entity) + !is_behind;
    cw_id_map_set(&keeper->ticks_held, entity, ticks);
    return ticks <= LONGEST_HOLD_SECONDS * keeper->config.tick_rate;
}
