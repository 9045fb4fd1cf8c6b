/* Whether a client sees an entity: its reasons to, and the filters that overrule them. */
#include "server/witness/internal.h"
#include "server/witness/relocation.h"

static bool is_filtered(const cw_witness *witness, const cw_pair *pair) {
    return pair->reasons & CW_HIDDEN || pair->replica->is_unlinked ||
           pair->replica == witness->former || !(pair->replica->layers & witness->layers);
}

void cw_sight_review(cw_witness *witness, uint32_t index) {
    cw_pair *pair = &witness->pairs.items[index];
    const cw_replica *replica = pair->replica;
    if (replica->has_departed) {
        pair->reasons &= CW_SEEN_BY_HAND | CW_HIDDEN;
        if (pair->state == CW_PAIR_SHOWN) {
            cw_pair_cache(witness, index);
        }
        cw_pair_tidy(witness, index);
        return;
    }
    if (!replica->pose) {
        pair->reasons = 0;
    }
    bool is_own = pair->reasons & CW_SEEN_AS_PLAYER;
    /* What a client may not see, it does not cache either: even the news of its end would tell. */
    if (!replica->pose || (!is_own && is_filtered(witness, pair))) {
        if (pair->state == CW_PAIR_SHOWN || pair->state == CW_PAIR_CACHED) {
            cw_pair_forget(witness, index);
        }
    } else if (pair->reasons && replica->space == witness->player->space) {
        if (pair->state != CW_PAIR_SHOWN) {
            cw_pair_show(witness, index);
        }
    } else if (pair->state == CW_PAIR_SHOWN) {
        cw_pair_cache(witness, index);
    }
    cw_pair_tidy(witness, index);
}

static void expect_reviews(cw_replica *replica, const cw_u32_array *numbers, uint32_t first) {
    cw_encounter batch[CW_MOST_ENCOUNTERS];
    uint32_t size = 0;
    for (; size < CW_MOST_ENCOUNTERS && first + size < numbers->count; size++) {
        cw_witness *witness = replica->replicator->numbered.items[numbers->items[first + size]];
        batch[size] = (cw_encounter){witness, replica};
    }
    cw_expect_encounters(batch, size, false);
}

/* Reviewing reorders the members and frees some, so this works on a copy. */
static void review_members(cw_replica *replica, unsigned cleared_reasons) {
    if (!replica->audience || !replica->audience->members.count) {
        return;
    }
    const cw_members *members = &replica->audience->members;
    cw_replicator *replicator = replica->replicator;
    cw_u32_array *numbers = &replicator->reviewed;
    numbers->count = 0;
    for (uint32_t i = 0; i < members->count; i++) {
        cw_array_push(numbers, members->items[i].witness);
    }
    for (uint32_t i = 0; i < numbers->count; i++) {
        if (i % CW_MOST_ENCOUNTERS == 0) {
            expect_reviews(replica, numbers, i);
        }
        cw_witness *witness = replicator->numbered.items[numbers->items[i]];
        uint32_t index = cw_pair_wake(witness, replica);
        witness->pairs.items[index].reasons &= ~cleared_reasons;
        cw_sight_review(witness, index);
    }
}

void cw_sight_review_replica(cw_replica *replica) {
    review_members(replica, 0);
}

void cw_replica_clear_reason(cw_replica *replica, cw_reason reason) {
    review_members(replica, reason);
}

void cw_witness_review(cw_witness *witness) {
    cw_wake_all(witness);
    for (uint32_t i = 0; i < witness->pairs.count; i++) {
        if (witness->pairs.items[i].replica) {
            cw_sight_review(witness, i);
        }
    }
}

void cw_witness_set_reason(cw_witness *witness, cw_replica *replica, cw_reason reason, bool holds) {
    if (reason != CW_SEEN_AS_PLAYER && !replica->type->has_part[CW_ROLE_CLIENT]) {
        return;
    }
    uint32_t index = cw_pair_wake(witness, replica);
    if (index == CW_NOT_FOUND && holds && cw_remains_find(witness->replicator, replica->id)) {
        index = cw_pair_wake_by_id(witness, replica->id);
    }
    if (index == CW_NOT_FOUND) {
        if (!holds) {
            return;
        }
        index = cw_pair_create(witness, replica);
    } else if (witness->pairs.items[index].replica != replica) {
        /* A base entity's cell part has been made again, before the end of the last was told. */
        if (!holds) {
            return;
        }
        cw_pair_rebind(witness, index, replica);
    }
    cw_pair *pair = &witness->pairs.items[index];
    pair->reasons = holds ? pair->reasons | reason : pair->reasons & ~(unsigned)reason;
    cw_sight_review(witness, index);
}

void cw_replica_set_space(cw_replica *replica, uint32_t space) {
    replica->space = space;
    cw_replica_stir(replica);
    cw_sight_review_replica(replica);
    /* A player is always shown to its own witness, which is how that one is found. */
    for (uint32_t i = 0; replica->audience && i < replica->audience->members.shown; i++) {
        cw_witness *witness = cw_witness_at(replica, i);
        if (witness->player == replica) {
            cw_witness_change_space(witness);
            cw_witness_review(witness);
            break;
        }
    }
}

void cw_replica_set_layers(cw_replica *replica, uint32_t layers) {
    if (replica->layers != layers) {
        replica->layers = layers;
        cw_replica_stir(replica);
        cw_sight_review_replica(replica);
    }
}

void cw_replica_set_linked(cw_replica *replica, bool is_linked) {
    replica->is_unlinked = !is_linked;
    cw_sight_review_replica(replica);
}

void cw_witness_set_layers(cw_witness *witness, uint32_t layers) {
    if (witness->layers != layers) {
        witness->layers = layers;
        cw_witness_review(witness);
    }
}

uint32_t cw_witness_layers(const cw_witness *witness) {
    return witness->layers;
}

bool cw_witness_sees(const cw_witness *witness, uint32_t id) {
    return cw_pair_peek(witness, id).state == CW_PAIR_SHOWN;
}

bool cw_witness_sees_movement(const cw_witness *witness) {
    return witness->moving_count || witness->table.count;
}

void cw_witness_list_seen(const cw_witness *witness, cw_u32_array *ids) {
    cw_pair pair;
    for (uint32_t cursor = 0; cw_pair_peek_next(witness, &cursor, &pair);) {
        if (pair.state == CW_PAIR_SHOWN && pair.replica != witness->player) {
            cw_array_push(ids, pair.id);
        }
    }
}

uint32_t cw_witness_sighting_count(const cw_witness *witness) {
    return witness->sightings.count - witness->sightings_read;
}

void cw_witness_start_announcing(cw_witness *witness) {
    if (witness->announces) {
        return;
    }
    witness->announces = true;
    cw_wake_all(witness);
    for (uint32_t i = 0; i < witness->pairs.count; i++) {
        cw_pair *pair = &witness->pairs.items[i];
        if (pair->replica) {
            pair->is_announced = pair->replica != witness->player && pair->state == CW_PAIR_SHOWN;
            cw_pair_tidy(witness, i);
        }
    }
}

bool cw_witness_next_sighting(cw_witness *witness, cw_sighting_event *event) {
    uint32_t index = witness->sightings.items[witness->sightings_read++];
    uint32_t left = cw_witness_sighting_count(witness);
    if (witness->sightings_read >= left) {
        memmove(witness->sightings.items, witness->sightings.items + witness->sightings_read,
                left * sizeof *witness->sightings.items);
        witness->sightings.count = left;
        witness->sightings_read = 0;
    }
    cw_pair *pair = &witness->pairs.items[index];
    *event = (cw_sighting_event){pair->replica, pair->state == CW_PAIR_SHOWN};
    bool is_news = event->has_entered != pair->is_announced && !pair->replica->is_released &&
                   pair->replica != witness->player;
    pair->is_announced = event->has_entered && pair->replica != witness->player;
    pair->is_sighted = false;
    cw_pair_tidy(witness, index);
    return is_news;
}

static cw_progress progress_of(const cw_pair *pair) {
    if (pair->state != CW_PAIR_SHOWN) {
        return pair->state == CW_PAIR_CACHED ? CW_PROGRESS_CACHED : CW_PROGRESS_NONE;
    }
    if (pair->owes_presence) {
        bool is_unsent = cw_is_after(pair->presence_from, pair->serial) && !pair->in_parcel;
        return is_unsent ? CW_PROGRESS_WAITING : CW_PROGRESS_SENT;
    }
    return pair->is_loading ? CW_PROGRESS_LOADING : CW_PROGRESS_DONE;
}

cw_sight cw_witness_sight_of(const cw_witness *witness, uint32_t id) {
    cw_pair pair = cw_pair_peek(witness, id);
    return (cw_sight){
        .reasons = pair.reasons,
        .progress = progress_of(&pair),
        .waiting = cw_queued_count(witness),
        .bytes_per_second = (uint32_t)witness->budget.rate,
        .is_silent = cw_budget_is_silent(&witness->budget),
    };
}
