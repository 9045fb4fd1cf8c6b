#include "server/witness/holdings.h"

#include "server/witness/internal.h"

cw_holdings cw_witness_holdings(const cw_witness *witness) {
    return (cw_holdings){witness->shown_count, witness->cache.count};
}

void cw_witness_list_known(const cw_witness *witness, uint32_t most, cw_u32_array *ids) {
    cw_pair pair;
    for (uint32_t cursor = 0; most && cw_pair_peek_next(witness, &cursor, &pair);) {
        if (pair.state == CW_PAIR_SHOWN) {
            cw_array_push(ids, pair.id);
            most--;
        }
    }
    const cw_cache_entry *entries = witness->replicator->cache_entries.items;
    for (uint32_t at = witness->cache.newest; most && at != CW_NONE; at = entries[at].older) {
        cw_array_push(ids, entries[at].replica->id);
        most--;
    }
}
