/* Most pairs have nothing owed and nothing in flight. Such a pair rests: it gives up its place in
 * the witness's `pairs`, and all that is left of it is a member of the replica's audience, with an
 * alias or a cache entry that leads there. Whatever concerns it wakes it first. */
#include "server/witness/internal.h"

_Static_assert(CW_MAX_DETAIL_LEVELS + 1 < 1 << 3, "a member has three bits for its level");

/* A pair that a script has chosen stays awake, where a checkpoint finds it quickly. */
#define RESTING_REASONS (CW_SEEN_IN_RANGE | CW_SEEN_FROM_AFAR | CW_SEEN_ALWAYS)

static bool has_no_debt(const cw_pair *pair) {
    return pair->acked_serial == pair->serial && pair->has_baseline && !pair->owes_presence &&
           !pair->owes_motion && !pair->calls;
}

bool cw_pair_may_rest(const cw_witness *witness, const cw_pair *pair) {
    if (!has_no_debt(pair) || pair->is_unfindable || pair->replica == witness->player) {
        return false;
    }
    if (pair->state == CW_PAIR_CACHED) {
        return !pair->reasons && !pair->is_announced;
    }
    return pair->state == CW_PAIR_SHOWN && !(pair->reasons & ~RESTING_REASONS) &&
           !pair->stale_levels && !pair->withheld_parts && !pair->is_rider && !pair->is_loading;
}

static cw_member member_for(const cw_witness *witness, const cw_pair *pair) {
    if (pair->state == CW_PAIR_CACHED) {
        return (cw_member){witness->number, .level = pair->stale_levels, .entry = pair->entry};
    }
    return (cw_member){witness->number,
                       .reasons = pair->reasons / CW_SEEN_IN_RANGE,
                       .level = pair->level,
                       .is_moving = pair->is_moving,
                       .is_announced = pair->is_announced,
                       .is_tabled = pair->is_tabled,
                       .alias = pair->alias};
}

void cw_pair_prepare_rest(const cw_witness *witness, cw_pair *pair) {
    cw_member member = member_for(witness, pair);
    if (memcmp(&member, &pair->member, sizeof member) != 0) {
        pair->member = *cw_members_find(&pair->replica->audience->members, witness) = member;
    }
}

void cw_pair_rest(cw_witness *witness, uint32_t index) {
    cw_pair *pair = &witness->pairs.items[index];
    cw_pair_prepare_rest(witness, pair);
    if (pair->state == CW_PAIR_CACHED) {
        witness->replicator->cache_entries.items[pair->entry].version = pair->acked_version;
    }
    cw_pair_give_back(witness, index);
}

static void fill_shown(cw_pair *pair, cw_member member, uint32_t version) {
    pair->member = member;
    pair->state = CW_PAIR_SHOWN;
    pair->has_baseline = true;
    pair->acked_version = version;
    pair->alias = member.alias;
    pair->reasons = (uint8_t)(member.reasons * CW_SEEN_IN_RANGE);
    pair->level = member.level;
    pair->is_moving = member.is_moving;
    pair->is_announced = member.is_announced;
    pair->is_tabled = member.is_tabled;
}

static void fill(cw_pair *pair, const cw_member *member) {
    const cw_replica *replica = pair->replica;
    const cw_members *members = &replica->audience->members;
    if (member < members->items + members->shown) {
        fill_shown(pair, *member, cw_spread_version(replica));
        return;
    }
    pair->member = *member;
    pair->state = CW_PAIR_CACHED;
    pair->has_baseline = true;
    pair->acked_version = replica->replicator->cache_entries.items[member->entry].version;
    pair->entry = member->entry;
    pair->stale_levels = member->level;
}

static const cw_member *member_of(const cw_witness *witness, const cw_replica *replica) {
    return replica && replica->audience ? cw_members_find(&replica->audience->members, witness)
                                        : NULL;
}

static uint32_t wake(cw_witness *witness, cw_replica *replica, const cw_member *member) {
    uint32_t index = cw_pair_take(witness, replica, replica->id);
    fill(&witness->pairs.items[index], member);
    return index;
}

uint32_t cw_pair_wake(cw_witness *witness, cw_replica *replica) {
    uint32_t index = cw_id_map_get(&witness->pair_of_id, replica->id);
    const cw_member *member = index == CW_NOT_FOUND ? member_of(witness, replica) : NULL;
    return member ? wake(witness, replica, member) : index;
}

uint32_t cw_pair_wake_for(cw_witness *witness, const cw_news *news, cw_member member) {
    uint32_t index = cw_pair_take(witness, news->replica, news->id);
    fill_shown(&witness->pairs.items[index], member, news->since);
    return index;
}

/* The witness's member in the audience of a replica with this id, which it also gives; or NULL. */
static const cw_member *member_by_id(const cw_witness *witness, uint32_t id, cw_replica **replica) {
    const cw_replicator_config *config = &witness->replicator->config;
    *replica = config->find(config->context, id);
    const cw_member *member = member_of(witness, *replica);
    if (!member) {
        *replica = cw_remains_find(witness->replicator, id);
        member = member_of(witness, *replica);
    }
    return member;
}

uint32_t cw_pair_wake_by_id(cw_witness *witness, uint32_t id) {
    uint32_t index = cw_id_map_get(&witness->pair_of_id, id);
    cw_replica *replica = NULL;
    const cw_member *member = index == CW_NOT_FOUND ? member_by_id(witness, id, &replica) : NULL;
    return member ? wake(witness, replica, member) : index;
}

cw_pair cw_pair_peek(const cw_witness *witness, uint32_t id) {
    uint32_t index = cw_id_map_get(&witness->pair_of_id, id);
    if (index != CW_NOT_FOUND) {
        return witness->pairs.items[index];
    }
    cw_replica *replica = NULL;
    const cw_member *member = member_by_id(witness, id, &replica);
    cw_pair pair = {.id = id};
    if (member) {
        pair.replica = replica;
        fill(&pair, member);
    }
    return pair;
}

bool cw_pair_peek_next(const cw_witness *witness, uint32_t *cursor, cw_pair *pair) {
    uint32_t awake = witness->pairs.count;
    while (*cursor < awake) {
        *pair = witness->pairs.items[(*cursor)++];
        if (pair->replica) {
            return true;
        }
    }
    while (*cursor - awake < witness->aliases.slots.count) {
        cw_replica *replica = cw_aliased(&witness->aliases, (*cursor)++ - awake);
        if (replica && cw_id_map_get(&witness->pair_of_id, replica->id) == CW_NOT_FOUND) {
            *pair = (cw_pair){.replica = replica, .id = replica->id};
            fill(pair, member_of(witness, replica));
            return true;
        }
    }
    return false;
}

void cw_wake_all(cw_witness *witness) {
    for (uint32_t alias = 0; alias < witness->aliases.slots.count; alias++) {
        cw_replica *replica = cw_aliased(&witness->aliases, alias);
        if (replica) {
            cw_pair_wake(witness, replica);
        }
    }
    const cw_cache_entry *entries = witness->replicator->cache_entries.items;
    for (uint32_t entry = witness->cache.oldest; entry != CW_NONE; entry = entries[entry].newer) {
        cw_pair_wake(witness, entries[entry].replica);
    }
}
