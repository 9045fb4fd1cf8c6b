/* An overloaded server tells each client of distant entities only on its turn, which comes every
 * 2, 4 or 8 ticks. Their records wait together, so that most ticks need no datagram at all. */
#include "server/witness/internal.h"

void cw_replicator_set_overload(cw_replicator *replicator, unsigned level) {
    replicator->stats.overload = level;
}

static bool can_wait(const cw_witness *witness, const cw_pair *pair) {
    if (pair->calls || pair->replica == witness->player) {
        return false;
    }
    return pair->state == CW_PAIR_CACHED ||
           (pair->state == CW_PAIR_SHOWN &&
            cw_distance_to(witness, pair->replica) > witness->replicator->config.near_distance);
}

void cw_postpone_distant(cw_witness *witness) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < witness->queue.count; i++) {
        uint32_t index = witness->queue.items[i];
        if (can_wait(witness, &witness->pairs.items[index])) {
            cw_array_push(&witness->postponed, index);
            witness->replicator->stats.postponed++;
        } else {
            witness->queue.items[kept++] = index;
        }
    }
    witness->queue.count = kept;
}

static void resume_distant(cw_witness *witness) {
    for (uint32_t i = 0; i < witness->postponed.count; i++) {
        cw_array_push(&witness->queue, witness->postponed.items[i]);
    }
    witness->postponed.count = 0;
}

void cw_give_turns(cw_replicator *replicator) {
    for (uint32_t i = 0; replicator->has_postponed && i < replicator->witnesses.count; i++) {
        cw_witness *witness = replicator->witnesses.items[i];
        if (witness->postponed.count && !cw_hears_only_near(witness)) {
            resume_distant(witness);
        }
    }
    replicator->has_postponed = replicator->stats.overload > 0;
}
