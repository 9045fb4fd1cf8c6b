/* Asks memory for what the replicator's loops will soon need. Each object is reached through
 * the one before it, so each link of a chain is fetched a few turns after the last. Nothing here
 * changes a result. */
#include "server/witness/internal.h"

#include "common/core/prefetch.h"

enum {
    REPLICA_STRIDE = 6, /* replicas are quickly done, so their links are this many turns apart */
    MOST_QUEUED = 128,
    MOST_NOTICES = 24,
    TABLE_START = 6 * CW_CACHE_LINE, /* the processor finds the rest by itself */
    FEW_RECORDS = 4,                 /* more for every witness would not stay in the cache */
};

void cw_look_ahead_of_replica(const cw_replicator *replicator, uint32_t at) {
    cw_replica *const *replicas = replicator->changed.items + at;
    uint32_t left = replicator->changed.count - at;
    if (left > 2 * REPLICA_STRIDE) {
        cw_prefetch(replicas[2 * REPLICA_STRIDE], sizeof(cw_replica));
    }
    if (left > REPLICA_STRIDE && replicas[REPLICA_STRIDE]->pose &&
        !cw_is_as_expected(replicas[REPLICA_STRIDE])) {
        cw_prefetch(replicas[REPLICA_STRIDE]->pose, sizeof(cw_motion));
        cw_prefetch(replicas[REPLICA_STRIDE]->audience, offsetof(cw_audience, encoded));
    }
}

void cw_look_ahead_of_flight(const cw_witness *witness, const cw_flight *flight) {
    for (uint32_t i = 0; i < flight->record_count; i++) {
        uint32_t index = witness->sent.items[flight->first_record + i].pair;
        if (index < CW_RESTING) {
            cw_prefetch(&witness->pairs.items[index], sizeof(cw_pair));
        }
    }
}

static uint32_t queued_count(const cw_witness *witness) {
    return witness->queue.count < MOST_QUEUED ? witness->queue.count : MOST_QUEUED;
}

static const cw_pair *queued_pair(const cw_witness *witness, uint32_t i) {
    return &witness->pairs.items[witness->queue.items[i]];
}

static void expect_free_pair(const cw_witness *witness) {
    uint32_t next =
        witness->first_free_pair == CW_NONE ? witness->pairs.count : witness->first_free_pair;
    cw_prefetch(&witness->pairs.items[next], sizeof(cw_pair));
}

static void expect_news(const cw_witness *witness) {
    const cw_replicator *replicator = witness->replicator;
    uint32_t first = replicator->notice_ends.items[witness->number - 1];
    uint32_t end = replicator->notice_ends.items[witness->number];
    for (uint32_t i = first; i < end && i < first + MOST_NOTICES; i++) {
        const cw_news *news = &replicator->news.items[replicator->notices.items[i].news];
        cw_id_map_expect(&witness->pair_of_id, news->id);
        if (news->changed_for) {
            cw_prefetch(news->replica, sizeof(cw_replica) + sizeof(cw_stored_value));
            expect_free_pair(witness);
        }
    }
}

void cw_look_ahead_of_witness(const cw_replicator *replicator, uint32_t at) {
    cw_witness *const *witnesses = replicator->witnesses.items + at;
    uint32_t left = replicator->witnesses.count - at;
    if (left > 5) {
        cw_prefetch(witnesses[5], sizeof(cw_witness));
    }
    if (left > 4) {
        const cw_witness *witness = witnesses[4];
        __builtin_prefetch(witness->queue.items);
        __builtin_prefetch(witness->flights.items);
        __builtin_prefetch(witness->sent.items);
        __builtin_prefetch(witness->wire_types);
        if (witness->table.count) {
            cw_prefetch(witness->table.rows.items, TABLE_START);
        }
        if (witness->player) {
            __builtin_prefetch(&witness->player->pose);
        }
        if (cw_cache_may_evict(witness)) {
            __builtin_prefetch(&replicator->cache_entries.items[witness->cache.oldest]);
        }
    }
    for (uint32_t i = 0; left > 3 && i < queued_count(witnesses[3]); i++) {
        cw_prefetch(queued_pair(witnesses[3], i), sizeof(cw_pair));
    }
    if (left > 2) {
        expect_news(witnesses[2]);
    }
    if (left > 2 && witnesses[2]->player) {
        __builtin_prefetch(witnesses[2]->player->pose);
    }
    for (uint32_t i = 0; left > 2 && i < queued_count(witnesses[2]); i++) {
        cw_prefetch(queued_pair(witnesses[2], i)->replica, sizeof(cw_replica));
    }
    for (uint32_t i = 0; left > 1 && i < queued_count(witnesses[1]); i++) {
        const cw_replica *replica = queued_pair(witnesses[1], i)->replica;
        __builtin_prefetch(replica->pose);
        cw_prefetch(replica->audience, sizeof(cw_audience));
    }
}

void cw_replicator_expect_fates(const cw_replicator *replicator) {
    for (uint32_t at = 0; at < replicator->witnesses.count; at++) {
        cw_witness *const *witnesses = replicator->witnesses.items + at;
        uint32_t left = replicator->witnesses.count - at;
        if (left > 8) {
            cw_prefetch(witnesses[8], sizeof(cw_witness));
        }
        if (left > 4 && witnesses[4]->sent.count) {
            __builtin_prefetch(witnesses[4]->flights.items);
            __builtin_prefetch(witnesses[4]->sent.items);
        }
        const cw_witness *witness = witnesses[0];
        for (uint32_t i = 0; i < witness->sent.count && i < FEW_RECORDS; i++) {
            if (witness->sent.items[i].pair < CW_RESTING) {
                cw_prefetch(&witness->pairs.items[witness->sent.items[i].pair], sizeof(cw_pair));
            }
        }
    }
}

void cw_expect_encounters(const cw_encounter *encounters, uint32_t count, bool holds) {
    for (uint32_t i = 0; i < count; i++) {
        const cw_witness *witness = encounters[i].witness;
        __builtin_prefetch(witness);
        cw_prefetch(&witness->pairs, offsetof(cw_witness, postponed) - offsetof(cw_witness, pairs));
        cw_prefetch(encounters[i].replica, sizeof(cw_replica));
    }
    for (uint32_t i = 0; i < count; i++) {
        const cw_witness *witness = encounters[i].witness;
        cw_id_map_expect(&witness->pair_of_id, encounters[i].replica->id);
        expect_free_pair(witness);
        __builtin_prefetch(witness->queue.items);
        if (witness->player) {
            __builtin_prefetch(&witness->player->space);
        }
        if (!holds && witness->cache.count) {
            __builtin_prefetch(&witness->replicator->cache_entries.items[witness->cache.newest]);
        }
        if (encounters[i].replica->audience) {
            cw_prefetch(encounters[i].replica->audience, offsetof(cw_audience, reckoning));
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        const cw_audience *audience = encounters[i].replica->audience;
        if (audience && audience->members.count && !audience->members.index) {
            const cw_members *members = &audience->members;
            cw_prefetch(members->items,
                        (holds ? members->count + 1 : members->shown + 1) * sizeof(cw_member));
        }
    }
}
