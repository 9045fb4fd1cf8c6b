#include "server/cluster/checkpoints.h"

#include "server/cell/seat_moves.h"
#include "server/cluster/claims.h"
#include "server/cluster/frontier_state.h"

struct cw_checkpoints {
    cw_checkpoints_config config;
    cw_claims claims;
    cw_id_map ties_of_id; /* for those that have any, as the journal has them */
};

typedef CW_ARRAY(cw_journal_entry) entry_array;

static cw_entity *find_real(const cw_checkpoints *checkpoints, uint32_t id) {
    cw_entity *entity = cw_cell_find(checkpoints->config.frontier->cell, id);
    return entity && !entity->is_ghost ? entity : NULL;
}

/* ---- Checkpoints ---- */

/* Stands for its client, its base and its row. Those outlive this cell, so the journal must not
 * lag behind them. */
static uint32_t ties_of(const cw_entity *real) {
    if (!real->seat && !real->has_base && !real->replica->row) {
        return CW_NOT_FOUND;
    }
    uint32_t session = real->seat ? real->seat->session : 0;
    return (session << 2 | (uint32_t)real->has_base << 1 | (real->replica->row != 0)) & INT32_MAX;
}

/* Returns whether they are news. */
static bool note_ties(cw_checkpoints *checkpoints, const cw_entity *real) {
    uint32_t ties = ties_of(real);
    if (ties == cw_id_map_get(&checkpoints->ties_of_id, real->id)) {
        return false;
    }
    if (ties == CW_NOT_FOUND) {
        cw_id_map_remove(&checkpoints->ties_of_id, real->id);
    } else {
        cw_id_map_set(&checkpoints->ties_of_id, real->id, ties);
    }
    return true;
}

static void on_stirred(void *context, cw_entity *real) {
    cw_checkpoints *checkpoints = context;
    if (note_ties(checkpoints, real)) {
        cw_journal_hurry(checkpoints->config.journal, CW_BOOK_ENTITIES, real->id);
    } else {
        cw_journal_stir(checkpoints->config.journal, CW_BOOK_ENTITIES, real->id);
    }
}

/* The frontier tells of those that have stirred only once a tick. */
void cw_checkpoints_end_batch(cw_checkpoints *checkpoints) {
    const cw_u32_array *stirred = cw_cell_stirred(checkpoints->config.frontier->cell);
    for (uint32_t i = 0; i < stirred->count; i++) {
        const cw_entity *real = find_real(checkpoints, stirred->items[i]);
        if (real && note_ties(checkpoints, real)) {
            cw_journal_hurry(checkpoints->config.journal, CW_BOOK_ENTITIES, real->id);
        }
    }
}

static void on_gone(void *context, cw_entity *entity) {
    cw_checkpoints *checkpoints = context;
    cw_id_map_remove(&checkpoints->ties_of_id, entity->id);
}

static void on_removing(void *context, cw_entity *real) {
    cw_checkpoints *checkpoints = context;
    on_gone(checkpoints, real);
    cw_journal_strike(checkpoints->config.journal, CW_BOOK_ENTITIES, real->id);
}

static void on_arrived(void *context, cw_entity *real, cw_bytes bytes, bool is_restored) {
    (void)bytes, (void)is_restored;
    note_ties(context, real);
}

static bool write_entity(void *context, uint32_t id, uint32_t *hops, cw_buffer *out) {
    cw_checkpoints *checkpoints = context;
    cw_entity *real = find_real(checkpoints, id);
    if (real) {
        cw_dossier_prepare(checkpoints->config.frontier, real);
        real = find_real(checkpoints, id);
    }
    if (real) {
        cw_dossier_write_copy(checkpoints->config.frontier, real, out);
        *hops = cw_dossier_label_of(cw_buffer_bytes(out)).hops;
    }
    return real != NULL;
}

static void expect(void *context, const cw_u32_array *ids) {
    cw_frontier_expect(((cw_checkpoints *)context)->config.frontier, ids, 0);
}

/* ---- Transfers ---- */

static entry_array entries_of(cw_bytes dossiers) {
    entry_array entries = {0};
    for (cw_reader reader = cw_reader_of(dossiers); reader.left;) {
        cw_bytes dossier = cw_read_sized(&reader);
        cw_dossier_label label = cw_dossier_label_of(dossier);
        if (label.id) {
            cw_array_push(&entries, (cw_journal_entry){label.id, label.hops, dossier, NULL});
        }
    }
    return entries;
}

void cw_checkpoints_secure(cw_checkpoints *checkpoints, const cw_transfer *transfer) {
    entry_array entries = entries_of(transfer->dossiers);
    cw_journal_give(checkpoints->config.journal, CW_BOOK_ENTITIES, transfer->to, transfer->number,
                    (cw_journal_entries){.items = entries.items, .count = entries.count});
    cw_array_free(&entries);
}

static void on_given(void *context, uint32_t to, uint64_t number) {
    cw_frontier_release(((cw_checkpoints *)context)->config.frontier, to, number);
}

void cw_checkpoints_admit(cw_checkpoints *checkpoints, uint32_t from, const cw_transfer *transfer) {
    entry_array entries = entries_of(transfer->dossiers);
    cw_journal_take(checkpoints->config.journal, CW_BOOK_ENTITIES, from, transfer->number,
                    (cw_journal_entries){.items = entries.items, .count = entries.count});
    cw_array_free(&entries);
}

static void report_damage(const cw_checkpoints *checkpoints) {
    cw_log_write(checkpoints->config.frontier->cluster->log, CW_LOG_ERROR,
                 "some of a departed cell's entities could not be restored: their records are "
                 "damaged, or this cell has no room for them (max_entities)");
}

static void on_found(void *context, uint32_t from, uint64_t number, cw_journal_entries entries) {
    cw_checkpoints *checkpoints = context;
    cw_frontier *frontier = checkpoints->config.frontier;
    if (number <= cw_frontier_last_arrival(frontier, from)) {
        return;
    }
    cw_buffer dossiers = {0};
    for (uint32_t i = 0; i < entries.count; i++) {
        cw_write_sized(&dossiers, entries.items[i].bytes);
    }
    cw_transfer transfer = {frontier->cluster->self, number, cw_buffer_bytes(&dossiers)};
    if (!cw_frontier_admit(frontier, from, &transfer)) {
        report_damage(checkpoints);
    }
    cw_buffer_free(&dossiers);
    /* The ghosts that should have come first did not, so a client may know more than this cell. */
    for (uint32_t i = 0; i < entries.count; i++) {
        const cw_entity *real = find_real(checkpoints, entries.items[i].id);
        if (real && real->seat) {
            cw_seat_restart(frontier->cell, real->seat);
        }
    }
}

/* ---- Restoring ---- */

static bool ask(void *context, const cw_journal_entry *entry, cw_store_message *request) {
    (void)context;
    return cw_claims_ask(entry->bytes, request);
}

static void restore(void *context, cw_journal_entries entries) {
    cw_checkpoints *checkpoints = context;
    cw_keeper *keeper = checkpoints->config.keeper;
    entry_array kept = {0};
    cw_buffer dossiers = {0};
    for (const cw_journal_entry *each = entries.items; each < entries.items + entries.count;
         each++) {
        if (!find_real(checkpoints, each->id) &&
            (!each->row || cw_claims_still_hold(keeper, each->bytes, each->row))) {
            cw_array_push(&kept, *each);
            cw_write_sized(&dossiers, each->bytes);
        }
    }
    if (!cw_dossiers_restore(checkpoints->config.frontier, cw_buffer_bytes(&dossiers),
                             entries.attempt)) {
        report_damage(checkpoints);
    }
    /* Only now, since rows may refer to each other. */
    for (uint32_t i = 0; i < kept.count; i++) {
        cw_entity *real = kept.items[i].row ? find_real(checkpoints, kept.items[i].id) : NULL;
        if (real && real->replica->row) {
            checkpoints->config.catch_up(checkpoints->config.context, real->replica,
                                         kept.items[i].row);
        }
    }
    cw_array_free(&kept);
    cw_buffer_free(&dossiers);
}

static void on_recovering(void *context, bool is_recovering) {
    cw_checkpoints *checkpoints = context;
    cw_porter_set_recovering(checkpoints->config.porter, is_recovering);
    cw_courier_set_recovering(checkpoints->config.frontier->courier, is_recovering);
}

cw_checkpoints *cw_checkpoints_create(const cw_checkpoints_config *config) {
    cw_checkpoints *checkpoints = cw_alloc(1, sizeof *checkpoints);
    checkpoints->config = *config;
    checkpoints->claims = (cw_claims){config->frontier, config->keeper};
    cw_claims_join(&checkpoints->claims);
    cw_frontier_set_retinue(config->frontier, CW_RETINUE_CHECKPOINT,
                            (cw_retinue){checkpoints, .on_demoted = on_gone,
                                         .read_real = on_arrived, .on_stirred = on_stirred,
                                         .on_removing = on_removing});
    cw_journal_set_book(config->journal, CW_BOOK_ENTITIES,
                        (cw_book){checkpoints, write_entity, ask, restore, on_recovering, on_given,
                                  on_found, expect});
    return checkpoints;
}

void cw_checkpoints_destroy(cw_checkpoints *checkpoints) {
    cw_id_map_free(&checkpoints->ties_of_id);
    free(checkpoints);
}
