/* An entity that changes course on every tick gains nothing from dead reckoning. While it is so
 * restless it has a row, and a client that sees several is sent a table of them on every tick. The
 * next table repairs a loss, so a row is never owed or acknowledged, and costs its pair no work. */
#include "server/witness/internal.h"

enum {
    /* It is restless after this many new motions in as many ticks, and until this many without. */
    RESTLESS_TICKS = 4,
    CALM_TICKS = 3,
    /* A table's header is repaid from about the first of these. */
    ROWS_TO_OPEN = 8,
    ROWS_TO_STAY_OPEN = 4,
    LARGE_ROW_SIZE = 8,
};

/* A table has no order of urgency, so it must fit in the budget and leave some. */
#define MOST_BUDGET_SHARE 0.75
#define STEPS_PER_TOLERANCE 0.6
#define MOST_STEP 25.0

uint8_t cw_table_step_for(double tolerance) {
    return (uint8_t)fmin(fmax(round(100 * tolerance * STEPS_PER_TOLERANCE), 1), MOST_STEP);
}

void cw_table_remove(cw_witness *witness, cw_pair *pair) {
    if (pair->is_tabled) {
        pair->is_tabled = false;
        pair->replica->audience->tabled_count--;
        witness->table.rows.items[pair->alias] = 0;
        witness->table.count--;
    }
}

static void return_to_motions(cw_witness *witness, cw_replica *replica) {
    uint32_t index = cw_pair_wake(witness, replica);
    cw_pair *pair = &witness->pairs.items[index];
    if (pair->is_tabled) {
        cw_table_remove(witness, pair);
        cw_pair_owe_motion(witness, index);
    }
    cw_pair_tidy(witness, index);
}

void cw_table_close(cw_witness *witness) {
    witness->table.is_open = false;
    for (uint32_t alias = 0; witness->table.count; alias++) {
        if (witness->table.rows.items[alias]) {
            return_to_motions(witness, cw_aliased(&witness->aliases, alias));
        }
    }
}

bool cw_table_offer(cw_witness *witness, cw_pair *pair) {
    cw_client_table *table = &witness->table;
    /* Until its entry is acknowledged, its alias may stand for another entity. */
    if (pair->owes_presence || pair->replica == witness->player) {
        return false;
    }
    if (!table->is_open) {
        table->declined++;
        return false;
    }
    cw_array_reserve(&table->rows, witness->aliases.slots.capacity);
    while (table->rows.count <= pair->alias) {
        cw_array_push(&table->rows, 0);
    }
    table->rows.items[pair->alias] = pair->replica->audience->row;
    table->count++;
    pair->replica->audience->tabled_count++;
    pair->is_tabled = true;
    return true;
}

void cw_table_review(cw_witness *witness) {
    cw_client_table *table = &witness->table;
    uint32_t wanted = table->count + table->declined;
    double allowance = witness->budget.rate * witness->replicator->seconds_per_tick;
    table->declined = 0;
    if (witness->is_modern && witness->knows_player && !cw_budget_is_silent(&witness->budget) &&
        wanted >= (table->is_open ? ROWS_TO_STAY_OPEN : ROWS_TO_OPEN) &&
        (double)wanted * LARGE_ROW_SIZE <= allowance * MOST_BUDGET_SHARE) {
        table->is_open = true;
    } else {
        cw_table_close(witness);
    }
}

static bool is_near(const cw_row *row, const cw_row *centre, int64_t reach) {
    int64_t x = (int64_t)row->of[CW_COLUMN_X] - centre->of[CW_COLUMN_X];
    int64_t z = (int64_t)row->of[CW_COLUMN_Z] - centre->of[CW_COLUMN_Z];
    return x * x + z * z <= reach * reach;
}

static void keep_near(const cw_witness *witness, cw_table_entries *entries) {
    cw_replicator *replicator = witness->replicator;
    cw_row centre = cw_row_of(witness->player->pose, replicator->row_step);
    int64_t reach = (int64_t)(100 * replicator->config.near_distance / replicator->row_step);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < entries->count; i++) {
        entries->items[kept] = entries->items[i];
        kept += is_near(entries->items[i].row, &centre, reach);
    }
    replicator->stats.postponed += entries->count - kept;
    entries->count = kept;
}

const cw_table_entries *cw_table_list(const cw_witness *witness) {
    cw_replicator *replicator = witness->replicator;
    const cw_u32_array *rows = &witness->table.rows;
    cw_table_entries *entries = &replicator->entries;
    cw_array_reserve(entries, witness->table.count + 1);
    uint32_t count = 0;
    for (uint32_t alias = 0; alias < rows->count; alias++) {
        entries->items[count] =
            (cw_table_entry){&replicator->rows.items[rows->items[alias]], alias};
        __builtin_prefetch(entries->items[count].row);
        count += rows->items[alias] != 0;
    }
    entries->count = count;
    if (cw_hears_only_near(witness)) {
        keep_near(witness, entries);
    }
    return entries;
}

/* ---- A replica's row ---- */

static uint32_t take_row(cw_replicator *replicator) {
    if (replicator->free_rows.count) {
        return cw_array_pop(&replicator->free_rows);
    }
    /* The first is never used, so that 0 can stand for none. */
    do {
        cw_array_push(&replicator->rows, (cw_row){0});
    } while (replicator->rows.count < 2);
    return replicator->rows.count - 1;
}

void cw_row_release(cw_replica *replica) {
    cw_audience *audience = replica->audience;
    for (uint32_t i = 0; audience->tabled_count; i++) {
        return_to_motions(cw_witness_at(replica, i), replica);
    }
    if (audience->row) {
        cw_array_push(&replica->replicator->free_rows, audience->row);
        cw_reckoning_round(&audience->reckoning);
    }
    audience->row = audience->unrest = 0;
}

static bool is_restless(const cw_audience *audience) {
    unsigned recent = (1U << (audience->row ? CALM_TICKS : RESTLESS_TICKS)) - 1;
    return audience->row ? audience->unrest & recent : (audience->unrest & recent) == recent;
}

/* A vehicle's riders would magnify its rounding. */
static bool may_have_row(const cw_replica *replica) {
    return !replica->ride && !replica->riders && cw_motion_fits_row(replica->pose) &&
           cw_detail_streams_everywhere(replica->type);
}

void cw_row_update(cw_replica *replica, unsigned parts) {
    cw_audience *audience = replica->audience;
    const cw_reckoning *reckoning = &audience->reckoning;
    audience->unrest = (uint8_t)(audience->unrest << 1 | (parts != 0));
    bool is_still = !cw_reckoning_is_moving(reckoning) && !parts;
    if (is_still || !is_restless(audience) || !may_have_row(replica)) {
        if (audience->row || is_still) {
            cw_row_release(replica);
        }
        return;
    }
    cw_replicator *replicator = replica->replicator;
    audience->row = audience->row ? audience->row : take_row(replicator);
    cw_motion motion = *replica->pose;
    motion.velocity = reckoning->sent.velocity;
    replicator->rows.items[audience->row] = cw_row_of(&motion, replicator->row_step);
}
