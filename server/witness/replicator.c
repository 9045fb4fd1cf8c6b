#include "server/witness/internal.h"

#include <assert.h>

#include "common/core/sorting.h"

enum {
    KEPT_SCRATCH_SIZE = 1 << 20, /* more is not kept from one tick to the next */
    SPARE_ROOM = 2,
};

cw_replicator *cw_replicator_create(const cw_replicator_config *config) {
    cw_replicator *replicator = cw_alloc(1, sizeof *replicator);
    replicator->config = *config;
    replicator->seconds_per_tick = 1 / config->tick_rate;
    replicator->row_step = cw_table_step_for(config->tolerance);
    replicator->first_free_entry = CW_NONE;
    cw_array_push(&replicator->numbered, NULL);
    return replicator;
}

static void free_scratch_beyond(cw_replicator *replicator, size_t size) {
    cw_buffer *buffers[] = {&replicator->changes, &replicator->calls,  &replicator->checked,
                            &replicator->value,   &replicator->record, &replicator->records,
                            &replicator->motions, &replicator->table,  &replicator->message};
    for (size_t i = 0; i < CW_COUNT_OF(buffers); i++) {
        if (buffers[i]->capacity > size) {
            cw_buffer_free(buffers[i]);
        }
    }
    if (replicator->notices.capacity > size) {
        cw_array_free(&replicator->notices);
    }
}

void cw_replicator_destroy(cw_replicator *replicator) {
    assert(!replicator->witnesses.count);
    cw_remains_expire(replicator, true);
    for (uint32_t i = 0; i < replicator->changed.count; i++) {
        cw_replica_free(replicator->changed.items[i]);
    }
    cw_array_free(&replicator->changed);
    cw_array_free(&replicator->witnesses);
    cw_array_free(&replicator->numbered);
    cw_array_free(&replicator->free_numbers);
    cw_array_free(&replicator->cache_entries);
    cw_array_free(&replicator->packings);
    cw_array_free(&replicator->news);
    cw_array_free(&replicator->notice_ends);
    cw_array_free(&replicator->reviewed);
    cw_array_free(&replicator->quiet_motions);
    cw_id_map_free(&replicator->lingering_ids);
    cw_array_free(&replicator->stirred);
    cw_array_free(&replicator->remains);
    cw_id_map_free(&replicator->place_of_remains);
    cw_array_free(&replicator->ended);
    cw_array_free(&replicator->rows);
    cw_array_free(&replicator->free_rows);
    cw_array_free(&replicator->entries);
    cw_array_free(&replicator->ledger.changes);
    cw_array_free(&replicator->ledger.moved_rows);
    free_scratch_beyond(replicator, 0);
    free(replicator);
}

static void spread_changes(cw_replicator *replicator) {
    uint32_t kept = 0;
    uint32_t descents = 0;
    uint32_t last_id = 0;
    for (uint32_t i = 0; i < replicator->changed.count; i++) {
        cw_replica *replica = replicator->changed.items[i];
        cw_look_ahead_of_replica(replicator, i);
        if (!cw_audience_spread(replica)) {
            continue;
        }
        replicator->changed.items[kept++] = replica;
        descents += replica->id < last_id;
        last_id = replica->id;
    }
    replicator->changed.count = kept;
    if (cw_is_worth_sorting(kept, descents)) {
        cw_sort_by_id((void **)replicator->changed.items, kept, offsetof(cw_replica, id));
    }
}

void cw_replicate(cw_replicator *replicator, uint64_t tick) {
    replicator->tick = tick;
    cw_changes_start_round(replicator);
    cw_remains_expire(replicator, false);
    replicator->news.count = replicator->packings.count = 0;
    spread_changes(replicator);
    cw_news_deal(replicator);
    cw_give_turns(replicator);
    for (uint32_t i = 0; i < replicator->witnesses.count; i++) {
        cw_look_ahead_of_witness(replicator, i);
        cw_witness_tick(replicator->witnesses.items[i]);
    }
    free_scratch_beyond(replicator, KEPT_SCRATCH_SIZE);
}

void cw_replicator_trim(cw_replicator *replicator) {
    uint32_t room = SPARE_ROOM * (replicator->packings.count + replicator->news.count);
    if (room < replicator->packings.capacity) {
        cw_array_fit(&replicator->packings, room);
    }
    if (room < replicator->news.capacity) {
        cw_array_fit(&replicator->news, room);
    }
}

void cw_replicator_skip_to(cw_replicator *replicator, uint64_t tick) {
    replicator->tick = tick;
    for (uint32_t i = 0; i < replicator->witnesses.count; i++) {
        replicator->witnesses.items[i]->budget.unanswered_since = -1;
    }
}

bool cw_replicator_take_failures(cw_replicator *replicator) {
    bool has_failures = replicator->has_failures;
    replicator->has_failures = false;
    return has_failures;
}

bool cw_replicator_has_had_sightings(const cw_replicator *replicator) {
    return replicator->has_had_sightings;
}

cw_u32_array *cw_replicator_stirred(cw_replicator *replicator) {
    return &replicator->stirred;
}

const cw_id_map *cw_replicator_lingering_ids(const cw_replicator *replicator) {
    return &replicator->lingering_ids;
}

cw_ledger *cw_replicator_ledger(cw_replicator *replicator) {
    return &replicator->ledger;
}

const cw_replicator_stats *cw_replicator_get_stats(const cw_replicator *replicator) {
    return &replicator->stats;
}
