/* What each client has cached. Private to this folder. */
#pragma once

#include "server/witness/replicator.h"

typedef struct cw_cache_entry {
    cw_replica *replica;
    uint32_t version; /* that the client has, while its pair rests */
    uint32_t tick;
    uint32_t older, newer; /* or `newer` in the list of free entries */
} cw_cache_entry;

typedef struct cw_cache {
    uint32_t oldest, newest, count;
    uint32_t oldest_tick; /* no later than the oldest entry's */
} cw_cache;

void cw_cache_open(cw_witness *witness);
/* Returns the entry, which is the newest. */
uint32_t cw_cache_add(cw_witness *witness, cw_replica *replica, uint32_t tick);
void cw_cache_remove(cw_witness *witness, uint32_t entry);
bool cw_cache_may_evict(const cw_witness *witness);
/* Drops what is too old, or too much. */
void cw_cache_evict(cw_witness *witness);
