/* Replicas whose entities are no longer on this cell, but which a witness may yet need: those that
 * departed while a client had them cached, and shared ones that were destroyed a moment ago. */
#include "server/witness/internal.h"
#include "server/witness/twin.h"

cw_replica *cw_remains_find(const cw_replicator *replicator, uint32_t id) {
    uint32_t place = cw_id_map_get(&replicator->place_of_remains, id);
    return place == CW_NOT_FOUND ? NULL : replicator->remains.items[place];
}

void cw_remains_remove(cw_replica *replica) {
    cw_replicator *replicator = replica->replicator;
    uint32_t place = cw_id_map_get(&replicator->place_of_remains, replica->id);
    if (place != CW_NOT_FOUND && replicator->remains.items[place] == replica) {
        cw_replica *last = cw_array_pop(&replicator->remains);
        replicator->remains.items[place] = last;
        cw_id_map_set(&replicator->place_of_remains, last->id, place);
        cw_id_map_remove(&replicator->place_of_remains, replica->id);
    }
}

/* Another replica has its id. A resting pair is found by that, so none of its own may rest. */
static void displace(cw_replica *replica) {
    cw_remains_remove(replica);
    for (uint32_t i = 0; replica->audience && i < replica->audience->members.count; i++) {
        cw_witness *witness = cw_witness_at(replica, i);
        uint32_t index = cw_pair_wake(witness, replica);
        witness->pairs.items[index].is_unfindable = true;
    }
}

static void add(cw_replica *replica) {
    cw_replicator *replicator = replica->replicator;
    cw_replica *older = cw_remains_find(replicator, replica->id);
    if (older) {
        displace(older);
    }
    cw_id_map_set(&replicator->place_of_remains, replica->id, replicator->remains.count);
    cw_array_push(&replicator->remains, replica);
}

void cw_remains_keep(cw_replica *replica) {
    if (replica->has_departed) {
        replica->audience->is_shared = false;
        add(replica);
    } else if (replica->audience->is_shared) {
        add(replica);
        cw_array_push(&replica->replicator->ended, (cw_ended){replica, replica->replicator->tick});
    }
}

void cw_remains_expire(cw_replicator *replicator, bool are_all_due) {
    uint32_t due = 0;
    for (; due < replicator->ended.count; due++) {
        cw_ended ended = replicator->ended.items[due];
        if (!are_all_due && cw_is_recent(replicator, ended.tick)) {
            break;
        }
        cw_remains_remove(ended.replica);
        cw_replica_set_shared(ended.replica, false);
    }
    if (due) {
        replicator->ended.count -= due;
        memmove(replicator->ended.items, replicator->ended.items + due,
                replicator->ended.count * sizeof *replicator->ended.items);
    }
}

cw_replica *cw_remains_make_departed(cw_replicator *replicator, const cw_entity_type *type,
                                     uint32_t id) {
    cw_replica *replica = cw_replica_create(replicator, type, id, 0, NULL);
    replica->has_departed = replica->is_released = true;
    add(replica);
    return replica;
}

void cw_replica_return(cw_replica *replica) {
    cw_replica *old = cw_remains_find(replica->replicator, replica->id);
    if (!old) {
        return;
    }
    if (old->has_departed && old->audience && old->type == replica->type) {
        cw_remains_remove(old);
        replica->version = old->version;
        cw_audience_move_members(old, replica);
        cw_audience_tidy(old);
    } else {
        displace(old);
    }
}

void cw_replicator_end_departed(cw_replicator *replicator, uint32_t id) {
    cw_replica *replica = cw_remains_find(replicator, id);
    if (replica && replica->has_departed) {
        cw_remains_remove(replica);
        replica->has_departed = false;
        cw_sight_review_replica(replica);
    }
}
