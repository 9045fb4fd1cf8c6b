/* What each client has cached, oldest first, and when that is dropped. All the witnesses draw their
 * entries from one pool, whose total varies far less than any one's share. */
#include "server/witness/internal.h"

enum {
    /* With so many clients, the pool takes room for a full server's entries, so that no tick has to
     * move it. The system commits its memory as it is used. */
    MANY_CLIENTS = 64,
    MOST_RESERVED = 8 << 20,
};

static cw_cache_entry *entries_of(const cw_witness *witness) {
    return witness->replicator->cache_entries.items;
}

void cw_cache_open(cw_witness *witness) {
    cw_replicator *replicator = witness->replicator;
    witness->cache = (cw_cache){.oldest = CW_NONE, .newest = CW_NONE};
    if (replicator->witnesses.count >= MANY_CLIENTS) {
        const cw_replicator_config *config = &replicator->config;
        uint64_t needed = (uint64_t)config->max_clients * config->cache_entities;
        cw_array_reserve(&replicator->cache_entries,
                         needed < MOST_RESERVED ? (uint32_t)needed : MOST_RESERVED);
    }
}

static uint32_t take_entry(cw_replicator *replicator) {
    uint32_t entry = replicator->first_free_entry;
    if (entry == CW_NONE) {
        cw_array_push(&replicator->cache_entries, (cw_cache_entry){0});
        return replicator->cache_entries.count - 1;
    }
    replicator->first_free_entry = replicator->cache_entries.items[entry].newer;
    return entry;
}

uint32_t cw_cache_add(cw_witness *witness, cw_replica *replica, uint32_t tick) {
    uint32_t entry = take_entry(witness->replicator);
    cw_cache_entry *entries = entries_of(witness);
    cw_cache *cache = &witness->cache;
    entries[entry] = (cw_cache_entry){replica, .tick = tick, .older = cache->newest, CW_NONE};
    *(cache->count ? &entries[cache->newest].newer : &cache->oldest) = entry;
    cache->oldest_tick = cache->count++ ? cache->oldest_tick : tick;
    cache->newest = entry;
    return entry;
}

void cw_cache_remove(cw_witness *witness, uint32_t entry) {
    cw_cache_entry *entries = entries_of(witness);
    cw_cache *cache = &witness->cache;
    uint32_t older = entries[entry].older;
    uint32_t newer = entries[entry].newer;
    *(older == CW_NONE ? &cache->oldest : &entries[older].newer) = newer;
    *(newer == CW_NONE ? &cache->newest : &entries[newer].older) = older;
    cache->count--;
    entries[entry].newer = witness->replicator->first_free_entry;
    witness->replicator->first_free_entry = entry;
}

bool cw_cache_may_evict(const cw_witness *witness) {
    const cw_replicator *replicator = witness->replicator;
    const cw_cache *cache = &witness->cache;
    double age = ((uint32_t)replicator->tick - cache->oldest_tick) * replicator->seconds_per_tick;
    return cache->count > replicator->config.cache_entities ||
           (cache->count && age > replicator->config.cache_seconds);
}

void cw_cache_evict(cw_witness *witness) {
    while (cw_cache_may_evict(witness)) {
        const cw_cache_entry *oldest = cw_cache_oldest(witness);
        if (oldest->tick == witness->cache.oldest_tick) {
            cw_pair_forget(witness, cw_pair_wake(witness, oldest->replica));
        } else {
            witness->cache.oldest_tick = oldest->tick;
        }
    }
}
