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
    FEW_RECORDS = 16,
};

void cw_look_ahead_of_replica(const cw_replicator *replicator, uint32_t at) {
    cw_replica *const *replicas = replicator->changed.items + at;
    uint32_t left = replicator->changed.count - at;
    if (left > 2 * REPLICA_STRIDE) {
        cw_prefetch(replicas[2 * REPLICA_STRIDE], sizeof(cw_replica));
    }
    if (left > REPLICA_STRIDE && replicas[REPLICA_STRIDE]->pose) {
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

CW_PREFETCHER expect_members(const cw_members *members, bool needs_all) {
    if (members->items && !members->index) {
        uint32_t count = needs_all ? members->count : members->shown;
        cw_prefetch(members->items, (count + 1) * sizeof(cw_member));
    }
}

CW_PREFETCHER expect_free_pair(const cw_witness *witness) {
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
            __builtin_prefetch(&news->audience->encoded);
            expect_free_pair(witness);
        }
    }
}

void cw_look_ahead_of_witness(const cw_replicator *replicator, uint32_t at) {
    cw_witness *const *witnesses = replicator->witnesses.items + at;
    uint32_t left = replicator->witnesses.count - at;
    if (left > 5) {
        cw_prefetch(witnesses[5], offsetof(cw_witness, backlog.ranked_tick));
    }
    if (left > 4) {
        const cw_witness *witness = witnesses[4];
        __builtin_prefetch(witness->queue.items);
        __builtin_prefetch(witness->flights.items + witness->flights.count);
        __builtin_prefetch(witness->sent.items + witness->sent.count);
        __builtin_prefetch(witness->wire_types);
        if (witness->table.count) {
            cw_prefetch(witness->table.rows.items, TABLE_START);
        }
        if (witness->player) {
            __builtin_prefetch(&witness->player->pose);
        }
        if (cw_cache_may_evict(witness)) {
            __builtin_prefetch(cw_cache_oldest(witness));
        }
    }
    for (uint32_t i = 0; left > 3 && i < queued_count(witnesses[3]); i++) {
        cw_prefetch(queued_pair(witnesses[3], i), sizeof(cw_pair));
    }
    if (left > 2) {
        expect_news(witnesses[2]);
    }
    if (left > 2 && cw_cache_may_evict(witnesses[2])) {
        __builtin_prefetch(&cw_cache_oldest(witnesses[2])->replica->audience);
    }
    if (left > 1 && cw_cache_may_evict(witnesses[1])) {
        __builtin_prefetch(&cw_cache_oldest(witnesses[1])->replica->audience->members);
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

/* Lists the pairs of the oldest records in flight. */
static uint32_t list_sent_pairs(const cw_witness *witness, const cw_pair **pairs) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < witness->sent.count && i < FEW_RECORDS; i++) {
        if (witness->sent.items[i].pair < CW_RESTING) {
            pairs[count++] = &witness->pairs.items[witness->sent.items[i].pair];
        }
    }
    return count;
}

/* A pair whose drop is acknowledged leaves its audience. */
CW_PREFETCHER expect_drops(const cw_pair **pairs, uint32_t count) {
    uint32_t drops = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (pairs[i]->state == CW_PAIR_FORGETTING) {
            __builtin_prefetch(&pairs[i]->replica->audience);
            pairs[drops++] = pairs[i];
        }
    }
    for (uint32_t i = 0; i < drops; i++) {
        __builtin_prefetch(&pairs[i]->replica->audience->members);
    }
    for (uint32_t i = 0; i < drops; i++) {
        expect_members(&pairs[i]->replica->audience->members, true);
    }
}

void cw_expect_fates(const cw_witness *const *witnesses, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        cw_prefetch(witnesses[i], offsetof(cw_witness, queue));
    }
    for (uint32_t i = 0; i < count; i++) {
        __builtin_prefetch(witnesses[i]->flights.items);
        cw_prefetch(witnesses[i]->sent.items, FEW_RECORDS * sizeof(cw_sent_record) / 2);
    }
    const cw_pair *pairs[CW_MOST_EXPECTED * FEW_RECORDS];
    uint32_t listed = 0;
    for (uint32_t i = 0; i < count; i++) {
        const cw_id_map *map = &witnesses[i]->pair_of_id;
        cw_prefetch(map->entries, FEW_RECORDS * 2 * sizeof *map->entries);
        listed += list_sent_pairs(witnesses[i], pairs + listed);
    }
    for (uint32_t i = 0; i < listed; i++) {
        cw_prefetch(pairs[i], sizeof(cw_pair));
    }
    expect_drops(pairs, listed);
}

/* In an indexed list: the witness's member, and the index of the one that may trade places with it.
 */
CW_PREFETCHER expect_displaced(const cw_members *members, const cw_witness *witness, bool holds) {
    __builtin_prefetch(cw_members_find(members, witness));
    uint32_t place = members->shown - !holds;
    if (place < members->count) {
        cw_id_map_expect(members->index, members->items[place].witness);
    }
}

void cw_expect_encounters(const cw_encounter *encounters, uint32_t count, bool holds) {
    for (uint32_t i = 0; i < count; i++) {
        const cw_witness *witness = encounters[i].witness;
        cw_prefetch(witness, offsetof(cw_witness, flights));
        __builtin_prefetch(&witness->queue);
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
        if (audience && audience->members.index) {
            cw_id_map_expect(audience->members.index, encounters[i].witness->number);
            __builtin_prefetch(&audience->members.items[audience->members.shown]);
        } else if (audience) {
            expect_members(&audience->members, holds);
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        const cw_audience *audience = encounters[i].replica->audience;
        if (audience && audience->members.index) {
            expect_displaced(&audience->members, encounters[i].witness, holds);
        }
    }
}
