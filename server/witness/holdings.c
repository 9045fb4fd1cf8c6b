#include "server/witness/holdings.h"

#include "server/witness/internal.h"

cw_holdings cw_witness_holdings(const cw_witness *witness) {
    cw_holdings holdings = {.cached = witness->cached_count};
    for (uint32_t i = 0; i < witness->pairs.count; i++) {
        const cw_pair *pair = &witness->pairs.items[i];
        holdings.shown += pair->replica && pair->state == CW_PAIR_SHOWN;
    }
    return holdings;
}

void cw_witness_list_known(const cw_witness *witness, uint32_t most, cw_u32_array *ids) {
    for (uint32_t i = 0; most && i < witness->pairs.count; i++) {
        const cw_pair *pair = &witness->pairs.items[i];
        if (pair->replica && (pair->state == CW_PAIR_SHOWN || pair->state == CW_PAIR_CACHED)) {
            cw_array_push(ids, pair->replica->id);
            most--;
        }
    }
}
