/* In a cluster a witness may be new to a client that is not: its cell or its gateway was lost. So
 * each starts an epoch, and later tells its client to drop what it has not been sent since. */
#include "server/witness/internal.h"

/* For the ghosts and restored entities around a restored player to turn up. */
#define SETTLING_SECONDS 1.0

void cw_epoch_start(cw_witness *witness) {
    const cw_replicator *replicator = witness->replicator;
    witness->epoch = (cw_epoch){.stage = CW_EPOCH_UNHEARD, .tick = replicator->tick};
    /* Beyond any ticket of an earlier witness, whose updates' fates may yet be told. */
    witness->next_ticket += (uint32_t)(replicator->tick + 1) * CW_MOST_FLIGHTS;
}

void cw_epoch_advance(cw_witness *witness) {
    const cw_replicator *replicator = witness->replicator;
    cw_epoch *epoch = &witness->epoch;
    double age = (double)(replicator->tick - epoch->tick) * replicator->seconds_per_tick;
    if (epoch->stage != CW_EPOCH_FILLING || age < SETTLING_SECONDS || !witness->knows_player) {
        return;
    }
    for (; epoch->cursor < witness->pairs.count; epoch->cursor++) {
        const cw_pair *pair = &witness->pairs.items[epoch->cursor];
        if (pair->state == CW_PAIR_SHOWN && pair->owes_presence) {
            return;
        }
    }
    epoch->stage = CW_EPOCH_SWEEPING;
    epoch->sweep_from = witness->next_ticket;
}

void cw_epoch_delivered(cw_witness *witness, uint32_t ticket) {
    cw_epoch *epoch = &witness->epoch;
    if (epoch->stage == CW_EPOCH_UNHEARD) {
        epoch->stage = CW_EPOCH_FILLING;
    } else if (epoch->stage == CW_EPOCH_SWEEPING && !cw_is_after(epoch->sweep_from, ticket)) {
        epoch->stage = CW_EPOCH_SETTLED;
    }
}

bool cw_witness_is_in_line(const cw_witness *witness) {
    return witness->epoch.stage == CW_EPOCH_SETTLED;
}
