/* The life of a pair: unknown, shown, cached, and forgotten again. */
#include "server/witness/internal.h"

/* What a queued call costs beyond its bytes, so that the backlog bounds memory. */
enum {
    CALL_OVERHEAD = 32
};

uint32_t cw_pair_create(cw_witness *witness, cw_replica *replica) {
    uint32_t index = cw_pair_take(witness, replica, replica->id);
    cw_audience_join(witness, index);
    return index;
}

static void release_calls(cw_witness *witness, cw_pair *pair, uint32_t first, uint32_t count) {
    cw_owed_calls *calls = pair->calls;
    for (uint32_t i = first; i < first + count; i++) {
        cw_shared_call *call = calls->items[i].call;
        witness->call_backlog -= call->size + CALL_OVERHEAD;
        cw_shared_call_release(call);
    }
    calls->count -= count;
    memmove(calls->items + first, calls->items + first + count,
            (calls->count - first) * sizeof *calls->items);
    if (!calls->count) {
        cw_array_free(calls);
        free(calls);
        pair->calls = NULL;
    }
}

static void release_all_calls(cw_witness *witness, cw_pair *pair) {
    if (pair->calls) {
        release_calls(witness, pair, 0, pair->calls->count);
    }
}

void cw_pair_owe_call(cw_witness *witness, uint32_t index, cw_shared_call *call, bool replaces) {
    cw_pair *pair = &witness->pairs.items[index];
    for (uint32_t i = replaces && pair->calls ? pair->calls->count : 0; i-- > 0;) {
        if (pair->calls->items[i].call->method == call->method) {
            release_calls(witness, pair, i, 1);
            break;
        }
    }
    if (witness->call_backlog + call->size + CALL_OVERHEAD > CW_MAX_CALL_BACKLOG) {
        cw_witness_fail(witness, "more than 3 MiB of calls were waiting for this client");
    }
    if (witness->failure) {
        return;
    }
    if (!pair->calls) {
        pair->calls = cw_alloc(1, sizeof *pair->calls);
    }
    cw_array_push(pair->calls, (cw_owed_call){call, pair->serial + 1});
    call->references++;
    witness->call_backlog += call->size + CALL_OVERHEAD;
    cw_pair_queue(witness, index);
}

void cw_pair_set_moving(cw_witness *witness, cw_pair *pair, bool is_moving) {
    witness->moving_count += (uint32_t)is_moving - (uint32_t)pair->is_moving;
    pair->is_moving = is_moving;
}

static void release_alias(cw_witness *witness, cw_pair *pair) {
    if (pair->alias != CW_NONE) {
        cw_alias_release(&witness->aliases, pair->alias);
        pair->alias = CW_NONE;
    }
}

void cw_pair_point_to(cw_witness *witness, cw_pair *pair, cw_replica *replica) {
    pair->replica = replica;
    pair->is_unfindable = false;
    if (pair->alias != CW_NONE) {
        witness->aliases.slots.items[pair->alias].replica = replica;
    }
    if (pair->state == CW_PAIR_CACHED) {
        witness->replicator->cache_entries.items[pair->entry].replica = replica;
    }
}

/* Riders are sent relative to a vehicle exactly while the client is known to have it. A rider's
 * pair rests only until the motion that says that it boarded. */
static void resend_riders(cw_witness *witness, const cw_replica *vehicle) {
    for (uint32_t i = 0; vehicle->riders && i < vehicle->riders->count; i++) {
        uint32_t index = cw_id_map_get(&witness->pair_of_id, vehicle->riders->items[i]);
        if (index == CW_NOT_FOUND || witness->pairs.items[index].state != CW_PAIR_SHOWN) {
            continue;
        }
        cw_pair_owe_motion(witness, index);
        /* The position that the client holds for itself is now in the wrong frame. */
        if (witness->pairs.items[index].replica == witness->player) {
            cw_witness_correct(witness);
        }
    }
}

static void set_shown(cw_witness *witness, uint32_t index, bool is_shown) {
    cw_pair *pair = &witness->pairs.items[index];
    cw_audience_set_shown(witness, index, is_shown);
    if (witness->announces && !pair->is_sighted && pair->replica != witness->player) {
        pair->is_sighted = true;
        cw_array_push(&witness->sightings, index);
        witness->replicator->has_had_sightings = true;
    }
    if (!is_shown) {
        cw_pair_set_moving(witness, pair, false);
        pair->owes_motion = pair->owes_checksum = pair->is_relative = pair->is_loading = false;
        resend_riders(witness, pair->replica);
    }
}

static void set_state(cw_witness *witness, uint32_t index, cw_pair_state state) {
    cw_pair *pair = &witness->pairs.items[index];
    cw_pair_state old = pair->state;
    pair->state = state;
    pair->is_large = false;
    if (old == CW_PAIR_CACHED) {
        cw_cache_remove(witness, pair->entry);
    }
    if (state == CW_PAIR_CACHED) {
        pair->entry = cw_cache_add(witness, pair->replica, (uint32_t)witness->replicator->tick);
    }
    if ((old == CW_PAIR_SHOWN) != (state == CW_PAIR_SHOWN)) {
        set_shown(witness, index, state == CW_PAIR_SHOWN);
    }
    if (state == CW_PAIR_UNKNOWN) {
        release_all_calls(witness, pair);
        release_alias(witness, pair);
        pair->owes_presence = pair->has_baseline = pair->is_untold = false;
        pair->acked_serial = pair->serial;
        witness->former = witness->former == pair->replica ? NULL : witness->former;
    } else {
        pair->owes_presence = true;
        pair->presence_from = pair->serial + 1;
        cw_pair_queue(witness, index);
    }
}

void cw_pair_show(cw_witness *witness, uint32_t index) {
    cw_pair *pair = &witness->pairs.items[index];
    if (pair->state == CW_PAIR_FORGETTING) {
        /* The client may have run these, and then forgotten that it did. */
        release_all_calls(witness, pair);
        cw_pair_lose_baseline(witness, index);
    }
    pair->is_untold = pair->state == CW_PAIR_UNKNOWN;
    pair->level = pair->replica->type->detail_level_count;
    pair->detail_from = pair->serial + 1;
    set_state(witness, index, CW_PAIR_SHOWN);
    cw_pair_owe_motion(witness, index);
}

void cw_pair_cache(cw_witness *witness, uint32_t index) {
    bool is_untold = witness->pairs.items[index].is_untold;
    set_state(witness, index, is_untold ? CW_PAIR_UNKNOWN : CW_PAIR_CACHED);
}

/* Whatever is in flight may yet be acknowledged, but must no longer count. */
static void write_off(cw_pair *pair) {
    pair->has_baseline = false;
    pair->acked_serial = pair->serial;
    pair->has_written_off = true;
}

void cw_pair_forget(cw_witness *witness, uint32_t index) {
    cw_pair *pair = &witness->pairs.items[index];
    /* Only a client that saw it to the end is owed a destroyed entity's last values. */
    if (pair->state != CW_PAIR_SHOWN) {
        write_off(pair);
    }
    pair->owes_last_state = pair->state == CW_PAIR_SHOWN && !pair->replica->pose;
    /* The drop must not wait behind values that the client may no longer see. */
    if (pair->in_parcel && !pair->owes_last_state) {
        cw_flights_withdraw_parcel(witness, index);
    }
    set_state(witness, index, pair->is_untold ? CW_PAIR_UNKNOWN : CW_PAIR_FORGETTING);
}

void cw_pair_lose_baseline(cw_witness *witness, uint32_t index) {
    cw_pair *pair = &witness->pairs.items[index];
    write_off(pair);
    if (pair->state == CW_PAIR_SHOWN) {
        set_state(witness, index, CW_PAIR_SHOWN);
        cw_pair_owe_motion(witness, index);
    } else if (pair->owes_presence) {
        cw_pair_queue(witness, index);
    }
}

/* The client has nothing of it. A former player may now be seen as any other entity is. */
static void end_knowledge(cw_witness *witness, uint32_t index) {
    bool was_player = witness->pairs.items[index].replica == witness->former;
    set_state(witness, index, CW_PAIR_UNKNOWN);
    if (was_player) {
        cw_sight_review(witness, index);
    } else {
        cw_pair_tidy(witness, index);
    }
}

void cw_pair_reset(cw_witness *witness, uint32_t index) {
    cw_pair *pair = &witness->pairs.items[index];
    pair->in_parcel = pair->is_loading = false;
    if (pair->state == CW_PAIR_SHOWN) {
        cw_table_remove(witness, pair);
        release_all_calls(witness, pair);
        cw_pair_lose_baseline(witness, index);
        pair->is_untold = true;
    } else {
        end_knowledge(witness, index);
    }
}

void cw_pair_free(cw_witness *witness, uint32_t index) {
    set_state(witness, index, CW_PAIR_UNKNOWN);
    cw_pair *pair = &witness->pairs.items[index];
    if (pair->replica == witness->player) {
        witness->player = NULL;
    }
    cw_audience_quit(witness, index);
    cw_pair_give_back(witness, index);
}

void cw_pair_tidy(cw_witness *witness, uint32_t index) {
    const cw_pair *pair = &witness->pairs.items[index];
    if (pair->is_queued || pair->is_waiting || pair->is_sighted || pair->in_parcel) {
        return;
    }
    if (pair->state == CW_PAIR_UNKNOWN && !pair->reasons) {
        cw_pair_free(witness, index);
    } else if (cw_pair_may_rest(witness, pair)) {
        cw_pair_rest(witness, index);
    }
}

static bool covers(const cw_sent_record *record, uint32_t from_serial) {
    return !cw_is_after(from_serial, record->serial);
}

static void acknowledge_presence(cw_witness *witness, uint32_t index) {
    cw_pair *pair = &witness->pairs.items[index];
    pair->owes_presence = false;
    if (pair->state == CW_PAIR_SHOWN) {
        witness->knows_player |= pair->replica == witness->player;
        if (witness->replicator->has_had_riders) {
            resend_riders(witness, pair->replica);
        }
    } else if (pair->state == CW_PAIR_CACHED) {
        release_alias(witness, pair);
    } else {
        end_knowledge(witness, index);
    }
}

void cw_pair_acknowledge(cw_witness *witness, const cw_sent_record *record) {
    cw_pair *pair = &witness->pairs.items[record->pair];
    /* An older record may have been ignored, as when it came after its alias was bound again. */
    if (!pair->replica || !cw_is_after(record->serial, pair->acked_serial)) {
        return;
    }
    pair->acked_serial = record->serial;
    pair->has_written_off = false;
    if (record->brings_state) {
        pair->has_baseline = true;
        pair->acked_version = record->version;
        if (record->level < pair->stale_levels && covers(record, pair->detail_from)) {
            pair->stale_levels = record->level;
        }
    }
    if (pair->replica == witness->player) {
        witness->owes_whereabouts &= !covers(record, witness->whereabouts_from);
        witness->owes_space &= !covers(record, witness->space_from);
    }
    if (pair->owes_motion && covers(record, pair->motion_from)) {
        pair->owes_motion = false;
    }
    if (pair->calls) {
        uint32_t count = 0;
        while (count < pair->calls->count &&
               covers(record, pair->calls->items[count].from_serial)) {
            count++;
        }
        release_calls(witness, pair, 0, count);
    }
    if (pair->owes_presence && covers(record, pair->presence_from)) {
        acknowledge_presence(witness, record->pair);
    }
    if (pair->replica) {
        cw_pair_tidy(witness, record->pair);
    }
}
