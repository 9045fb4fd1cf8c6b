/* A client's player changing: to another entity, or to another replica of the same one. */
#include "server/witness/internal.h"

void cw_pair_rebind(cw_witness *witness, uint32_t index, cw_replica *replica) {
    cw_pair *pair = &witness->pairs.items[index];
    cw_replica *old = pair->replica;
    bool is_shown = pair->state == CW_PAIR_SHOWN;
    /* The client may still hold the entity, and skips calls that are not after the last. */
    if (cw_is_after(old->last_call, replica->last_call)) {
        replica->last_call = old->last_call;
    }
    if (is_shown) {
        cw_audience_set_shown(witness, index, false);
    }
    witness->player = witness->player == old ? replica : witness->player;
    witness->former = witness->former == old ? replica : witness->former;
    cw_audience_quit(witness, index);
    cw_pair_point_to(witness, pair, replica);
    pair->owes_last_state = false;
    cw_audience_join(witness, index);
    if (is_shown) {
        cw_audience_set_shown(witness, index, true);
    }
    cw_pair_lose_baseline(witness, index);
}

/* What it saw, and why, was the old player's. */
static void look_away(cw_witness *witness) {
    cw_witness_retire(witness);
    witness->layers = 1;
}

static void start_afresh(cw_witness *witness, bool announces) {
    witness->announces = announces;
    cw_witness_change_space(witness);
    cw_witness_owe_whereabouts(witness);
    cw_witness_correct(witness);
}

void cw_witness_succeed(cw_witness *witness, cw_replica *replica, bool announces) {
    look_away(witness);
    cw_pair_rebind(witness, cw_id_map_get(&witness->pair_of_id, replica->id), replica);
    start_afresh(witness, announces);
}

static void part_with_player(cw_witness *witness) {
    uint32_t index = cw_id_map_get(&witness->pair_of_id, witness->player->id);
    cw_pair *pair = &witness->pairs.items[index];
    pair->reasons = 0;
    if (pair->state == CW_PAIR_SHOWN) {
        cw_pair_forget(witness, index);
    }
    /* While an earlier one is outstanding, the client has not heard that this one was its own. */
    if (!witness->former && pair->state == CW_PAIR_FORGETTING) {
        witness->former = pair->replica;
    } else if (pair->state == CW_PAIR_FORGETTING) {
        pair->owes_last_state = false;
    }
    cw_pair_tidy(witness, index);
}

void cw_witness_change_player(cw_witness *witness, cw_replica *player, bool announces) {
    look_away(witness);
    if (witness->player) {
        part_with_player(witness);
    }
    /* If the client holds it as another's, it needs it whole. */
    uint32_t index = cw_pair_wake_by_id(witness, player->id);
    if (index != CW_NOT_FOUND) {
        cw_pair *pair = &witness->pairs.items[index];
        witness->former = witness->former == pair->replica ? NULL : witness->former;
        cw_pair_lose_baseline(witness, index);
    }
    witness->player = player;
    witness->knows_player = witness->player_took_all = false;
    witness->backlog.taken = UINT32_MAX; /* so that it is ranked afresh */
    cw_witness_set_reason(witness, player, CW_SEEN_AS_PLAYER, true);
    start_afresh(witness, announces);
}

bool cw_witness_knows_player(const cw_witness *witness) {
    return witness->knows_player;
}
