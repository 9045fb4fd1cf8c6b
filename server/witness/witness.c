#include "server/witness/internal.h"

/* Every entity in view is checked about this often, and at least a few each second. */
#define CHECKSUM_ROUND_SECONDS 30.0
enum {
    LEAST_CHECKSUMS = 4,
    CHECKSUM_BYTES_PER_SECOND = 32 << 10,
};
/* The gateway times out a client that says nothing. This is for one that talks, but never
 * acknowledges. */
#define UNANSWERED_GRACE_SECONDS 10.0

static double now_of(const cw_replicator *replicator) {
    return (double)replicator->tick * replicator->seconds_per_tick;
}

static void start_session(cw_witness *witness, cw_client_identity client) {
    const cw_replicator *replicator = witness->replicator;
    witness->session = client.session;
    witness->is_modern = client.is_modern;
    witness->table.is_open = false;
    witness->wire_types = cw_realloc(witness->wire_types, client.type_count, sizeof(uint32_t));
    witness->type_count = client.type_count;
    memcpy(witness->wire_types, client.wire_types, client.type_count * sizeof(uint32_t));
    witness->budget = cw_budget_create(replicator->config.bytes_per_second, now_of(replicator));
    witness->next_ticket = replicator->config.first_number;
    witness->knows_player = false;
    witness->failure = NULL;
    witness->flights.count = witness->flights_read = witness->sent.count = 0;
    witness->parcel_records.count = 0;
    cw_parcel_sender_free(&witness->parcels);
    witness->parcels = (cw_parcel_sender){0};
    cw_temporaries_clear(witness);
    if (replicator->config.is_clustered) {
        cw_epoch_start(witness);
        witness->overdue_before = witness->next_ticket;
    }
}

/* The player's records carry its space while they carry a motion. Returns the first serial. */
static uint32_t owe_own_motion(cw_witness *witness) {
    uint32_t index = cw_id_map_get(&witness->pair_of_id, witness->player->id);
    cw_pair_owe_motion(witness, index);
    return witness->pairs.items[index].motion_from;
}

void cw_witness_owe_whereabouts(cw_witness *witness) {
    witness->owes_whereabouts = true;
    witness->whereabouts_from = owe_own_motion(witness);
}

void cw_witness_set_whereabouts(cw_witness *witness, const cw_whereabouts *whereabouts) {
    cw_buffer old = witness->whereabouts;
    witness->whereabouts = (cw_buffer){0};
    cw_whereabouts_write(&witness->whereabouts, whereabouts);
    if (old.size != witness->whereabouts.size ||
        memcmp(old.data, witness->whereabouts.data, old.size) != 0) {
        cw_witness_owe_whereabouts(witness);
    }
    cw_buffer_free(&old);
}

void cw_witness_change_space(cw_witness *witness) {
    cw_temporaries_clear(witness);
    witness->owes_space = true;
    witness->space_from = owe_own_motion(witness);
}

static uint32_t take_number(cw_replicator *replicator) {
    if (replicator->free_numbers.count) {
        return cw_array_pop(&replicator->free_numbers);
    }
    cw_array_push(&replicator->numbered, NULL);
    return replicator->numbered.count - 1;
}

cw_witness *cw_witness_create_blank(cw_replica *player) {
    cw_replicator *replicator = player->replicator;
    cw_witness *witness = cw_alloc(1, sizeof *witness);
    witness->replicator = replicator;
    witness->player = player;
    witness->layers = 1;
    witness->correction = replicator->config.first_number;
    witness->temporaries.next_number = replicator->config.first_number;
    witness->next_checksum_tick = replicator->tick + (uint64_t)replicator->config.tick_rate;
    witness->place = replicator->witnesses.count;
    cw_array_push(&replicator->witnesses, witness);
    witness->number = take_number(replicator);
    replicator->numbered.items[witness->number] = witness;
    cw_workspace_open(witness);
    cw_cache_open(witness);
    return witness;
}

cw_witness *cw_witness_create(cw_replica *player, cw_client_identity client, bool announces) {
    cw_witness *witness = cw_witness_create_blank(player);
    witness->announces = announces;
    start_session(witness, client);
    cw_witness_set_reason(witness, player, CW_SEEN_AS_PLAYER, true);
    return witness;
}

void cw_witness_hand_to(cw_witness *witness, cw_client_identity client) {
    start_session(witness, client);
    cw_wake_all(witness);
    for (uint32_t i = 0; i < witness->pairs.count; i++) {
        if (witness->pairs.items[i].replica) {
            cw_pair_reset(witness, i);
        }
    }
    cw_witness_correct(witness);
    cw_witness_owe_whereabouts(witness);
}

void cw_witness_retire(cw_witness *witness) {
    witness->announces = false;
    cw_wake_all(witness);
    for (uint32_t i = 0; i < witness->pairs.count; i++) {
        cw_pair *pair = &witness->pairs.items[i];
        if (pair->replica && pair->replica != witness->player) {
            pair->reasons = 0;
            pair->is_announced = false;
            cw_sight_review(witness, i);
        }
    }
}

bool cw_witness_is_finished(const cw_witness *witness) {
    return !witness->player;
}

/* Frees the pair with each replica that `at` gives for the places below `count`. Those that rest
 * are woken one at a time, so that they take one place between them. */
static void free_each(cw_witness *witness, cw_replica *(*at)(const cw_witness *, uint32_t),
                      uint32_t count) {
    for (uint32_t place = 0; place < count;) {
        cw_encounter batch[CW_MOST_ENCOUNTERS];
        uint32_t size = 0;
        for (; place < count && size < CW_MOST_ENCOUNTERS; place++) {
            batch[size] = (cw_encounter){witness, at(witness, place)};
            size += batch[size].replica != NULL;
        }
        cw_expect_encounters(batch, size, false);
        for (uint32_t i = 0; i < size; i++) {
            cw_pair_free(witness, cw_pair_wake(witness, batch[i].replica));
        }
    }
}

static cw_replica *awake_at(const cw_witness *witness, uint32_t index) {
    return witness->pairs.items[index].replica;
}

static cw_replica *aliased_at(const cw_witness *witness, uint32_t alias) {
    return cw_aliased(&witness->aliases, alias);
}

static void free_pairs(cw_witness *witness) {
    free_each(witness, awake_at, witness->pairs.count);
    free_each(witness, aliased_at, witness->aliases.slots.count);
    while (witness->cache.count) {
        cw_pair_free(witness, cw_pair_wake(witness, cw_cache_oldest(witness)->replica));
    }
}

void cw_witness_destroy(cw_witness *witness) {
    free_pairs(witness);
    cw_replicator *replicator = witness->replicator;
    cw_witness *last = cw_array_pop(&replicator->witnesses);
    replicator->witnesses.items[witness->place] = last;
    last->place = witness->place;
    replicator->numbered.items[witness->number] = NULL;
    cw_array_push(&replicator->free_numbers, witness->number);

    free(witness->wire_types);
    cw_buffer_free(&witness->whereabouts);
    cw_temporaries_clear(witness);
    cw_buffer_free(&witness->walk);
    cw_array_free(&witness->pairs);
    cw_id_map_free(&witness->pair_of_id);
    cw_array_free(&witness->aliases.slots);
    cw_array_free(&witness->queue);
    cw_array_free(&witness->postponed);
    cw_array_free(&witness->table.rows);
    cw_array_free(&witness->backlog.small);
    cw_array_free(&witness->backlog.large);
    cw_array_free(&witness->waiting);
    cw_array_free(&witness->sightings);
    cw_array_free(&witness->flights);
    cw_array_free(&witness->sent);
    cw_array_free(&witness->parcel_records);
    cw_parcel_sender_free(&witness->parcels);
    free(witness);
}

/* False if its client does not hold it in view. */
static bool owe_checksum(cw_witness *witness, cw_replica *replica) {
    uint32_t index = cw_pair_wake(witness, replica);
    cw_pair *pair = &witness->pairs.items[index];
    bool is_held = pair->state == CW_PAIR_SHOWN && !pair->owes_presence;
    if (is_held) {
        pair->owes_checksum = true;
        cw_pair_queue(witness, index);
    }
    return is_held;
}

/* The next few entities in turn get a checksum on their next record. */
static void roll_checksums(cw_witness *witness) {
    const cw_replicator *replicator = witness->replicator;
    uint32_t aliases = witness->aliases.slots.count;
    uint32_t wanted = (uint32_t)(aliases / CHECKSUM_ROUND_SECONDS);
    wanted = wanted < LEAST_CHECKSUMS ? LEAST_CHECKSUMS : wanted;
    size_t bytes = 0;
    for (uint32_t tried = 0; wanted && tried < aliases && bytes < CHECKSUM_BYTES_PER_SECOND;
         tried++) {
        cw_replica *replica = cw_aliased(&witness->aliases, witness->checksum_cursor++ % aliases);
        /* One with no values takes its turn too, or a view of those would be searched whole. */
        if (replica && (!replica->visible_size || owe_checksum(witness, replica))) {
            wanted--;
            bytes += replica->visible_size;
        }
    }
    double seconds = fmax(1, (double)bytes / CHECKSUM_BYTES_PER_SECOND);
    witness->next_checksum_tick =
        replicator->tick + (uint64_t)ceil(seconds * replicator->config.tick_rate);
}

void cw_witness_tick(cw_witness *witness) {
    cw_replicator *replicator = witness->replicator;
    replicator->stats.backoffs += cw_budget_advance(&witness->budget, now_of(replicator));
    double patience = replicator->config.timeout_seconds + UNANSWERED_GRACE_SECONDS;
    if (cw_budget_silence(&witness->budget) > patience) {
        cw_witness_fail(witness, "this client acknowledged nothing for too long");
    }
    cw_news_take(witness);
    if (replicator->config.is_clustered) {
        cw_flights_give_up_overdue(witness);
    }
    bool hears_all = !cw_hears_only_near(witness);
    if (hears_all) {
        cw_cache_evict(witness);
    }
    cw_temporaries_expire(witness);
    if (witness->table.declined || witness->table.is_open) {
        cw_table_review(witness);
    }
    if (witness->failure || !witness->player || witness->budget.credit <= 0) {
        return;
    }
    if (replicator->tick >= witness->next_checksum_tick && hears_all) {
        roll_checksums(witness);
    }
    cw_detail_catch_up(witness);
    if (witness->epoch.stage != CW_EPOCH_SETTLED) {
        cw_epoch_advance(witness);
    }
    if (!hears_all) {
        cw_postpone_distant(witness);
    }
    cw_send(witness);
}

void cw_witness_refresh(cw_witness *witness, uint32_t id) {
    uint32_t index = cw_pair_wake_by_id(witness, id);
    if (index != CW_NOT_FOUND && witness->pairs.items[index].has_baseline &&
        witness->pairs.items[index].state != CW_PAIR_FORGETTING) {
        witness->replicator->stats.repairs++;
        cw_pair_lose_baseline(witness, index);
    }
}

void cw_witness_set_loading(cw_witness *witness, uint32_t id, bool is_loading) {
    uint32_t index = cw_pair_wake_by_id(witness, id);
    if (index != CW_NOT_FOUND) {
        cw_pair *pair = &witness->pairs.items[index];
        pair->is_loading = is_loading && pair->state == CW_PAIR_SHOWN;
        cw_pair_tidy(witness, index);
    }
}

const char *cw_witness_failure(const cw_witness *witness) {
    return witness->failure;
}

void cw_witness_correct(cw_witness *witness) {
    witness->correction++;
    witness->player->is_client_driven = false;
    cw_replica_resend_motion(witness->player);
}

uint32_t cw_witness_correction(const cw_witness *witness) {
    return witness->correction;
}

cw_buffer *cw_witness_walk(cw_witness *witness) {
    witness->walk.size = 0;
    witness->walk_tick = witness->replicator->tick + 1;
    return &witness->walk;
}

void cw_witness_note_debt(cw_witness *witness, cw_debt *debt) {
    cw_flights_owe_quiet_motions(witness);
    debt->count = 0;
    cw_array_push(debt, (cw_debt_item){CW_NONE, witness->temporaries.next_number});
    for (uint32_t i = 0; i < witness->pairs.count; i++) {
        const cw_pair *pair = &witness->pairs.items[i];
        bool has_more = pair->is_queued || pair->in_parcel;
        if (pair->replica && (has_more || pair->acked_serial != pair->serial)) {
            cw_array_push(debt, (cw_debt_item){i, pair->serial + has_more});
        }
    }
}

bool cw_witness_has_paid(const cw_witness *witness, const cw_debt *debt) {
    for (uint32_t i = 0; i < debt->count; i++) {
        if (debt->items[i].pair == CW_NONE) {
            if (!cw_temporaries_are_settled(witness, debt->items[i].serial)) {
                return false;
            }
            continue;
        }
        if (debt->items[i].pair >= witness->pairs.count) {
            continue;
        }
        const cw_pair *pair = &witness->pairs.items[debt->items[i].pair];
        bool is_clear = !pair->is_queued && !pair->in_parcel &&
                        (pair->said_nothing || pair->acked_serial == pair->serial);
        bool is_owed =
            pair->has_written_off || cw_is_after(debt->items[i].serial, pair->acked_serial);
        if (pair->replica && !is_clear && is_owed) {
            return false;
        }
    }
    return true;
}
