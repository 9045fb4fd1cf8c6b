/* The arrays that hold a witness's awake pairs and their records. A login or a teleport swells
 * them to the size of the whole view, and they are cut back once it is over. */
#include "server/witness/internal.h"

enum {
    USUAL_PAIRS = 24,
    USUAL_FLIGHTS = 16,
    USUAL_ALIASES = 176,
};

#define TRIM_SECONDS 2.0

uint32_t cw_pair_take(cw_witness *witness, cw_replica *replica, uint32_t id) {
    uint32_t index = witness->first_free_pair;
    if (index == CW_NONE) {
        index = witness->pairs.count;
        cw_array_push(&witness->pairs, (cw_pair){.serial = witness->trimmed_serial});
    } else {
        witness->first_free_pair = witness->pairs.items[index].next_free;
    }
    /* Serials go on from the last occupant's, so that its acknowledgements mean nothing here. */
    cw_pair *pair = &witness->pairs.items[index];
    uint32_t serial = pair->serial;
    *pair = (cw_pair){.replica = replica,
                      .id = id,
                      .alias = CW_NONE,
                      .serial = serial,
                      .acked_serial = serial,
                      .presence_from = serial,
                      .detail_from = serial};
    cw_id_map_set(&witness->pair_of_id, id, index);
    uint32_t awake = witness->pair_of_id.count;
    witness->most_awake = awake > witness->most_awake ? awake : witness->most_awake;
    return index;
}

void cw_pair_give_back(cw_witness *witness, uint32_t index) {
    cw_pair *pair = &witness->pairs.items[index];
    cw_id_map_remove(&witness->pair_of_id, pair->id);
    pair->replica = NULL;
    pair->state = CW_PAIR_UNKNOWN;
    pair->next_free = witness->first_free_pair;
    witness->first_free_pair = index;
}

static void make_room_for(cw_witness *witness, uint32_t pairs) {
    cw_array_fit(&witness->pairs, pairs);
    cw_array_fit(&witness->queue, pairs);
    cw_array_fit(&witness->backlog.small, pairs);
    cw_array_fit(&witness->sent, 2 * pairs);
    cw_id_map_fit(&witness->pair_of_id, pairs);
}

void cw_workspace_open(cw_witness *witness) {
    witness->first_free_pair = CW_NONE;
    witness->trimmed_serial = witness->replicator->config.first_number;
    make_room_for(witness, USUAL_PAIRS);
    cw_array_reserve(&witness->flights, USUAL_FLIGHTS);
    cw_array_reserve(&witness->aliases.slots, USUAL_ALIASES);
}

/* Drops the free places at the end that no record in flight names. The rest are then used lowest
 * first, so that more come free for the next time. */
static void drop_free_places(cw_witness *witness) {
    uint32_t named = 0;
    for (uint32_t i = 0; i < witness->sent.count; i++) {
        uint32_t index = witness->sent.items[i].pair;
        named = index < CW_RESTING && index >= named ? index + 1 : named;
    }
    cw_pair *pairs = witness->pairs.items;
    while (witness->pairs.count > named && !pairs[witness->pairs.count - 1].replica) {
        uint32_t serial = cw_array_pop(&witness->pairs).serial;
        if (cw_is_after(serial, witness->trimmed_serial)) {
            witness->trimmed_serial = serial;
        }
    }
    witness->first_free_pair = CW_NONE;
    for (uint32_t i = witness->pairs.count; i-- > 0;) {
        if (!pairs[i].replica) {
            pairs[i].next_free = witness->first_free_pair;
            witness->first_free_pair = i;
        }
    }
}

void cw_workspace_trim(cw_witness *witness) {
    const cw_replicator *replicator = witness->replicator;
    uint32_t room = witness->pairs.capacity;
    if (room <= 2 * USUAL_PAIRS || replicator->tick < witness->trim_tick ||
        witness->pair_of_id.count > room / 4) {
        return;
    }
    /* What a login took says nothing of what will be needed. */
    bool is_first = !witness->trim_tick;
    uint32_t needed = is_first ? 0 : 2 * witness->most_awake;
    witness->trim_tick = replicator->tick + (uint64_t)(TRIM_SECONDS * replicator->config.tick_rate);
    witness->most_awake = 0;
    if (needed <= room / 3) {
        drop_free_places(witness);
        make_room_for(witness, needed > USUAL_PAIRS ? needed : USUAL_PAIRS);
    }
}
