/* From what a pair owes to the record that pays it. */
#include "server/witness/internal.h"

static cw_view view_of(const cw_witness *witness, const cw_pair *pair, uint8_t level) {
    bool is_own = pair->replica == witness->player || pair->replica == witness->former;
    return (cw_view){
        .acked_version = pair->acked_version,
        .has_baseline = pair->has_baseline,
        .audience = is_own ? CW_TO_OWN_CLIENT : CW_TO_OTHER_CLIENTS,
        .level = level,
        .stale_levels = pair->stale_levels,
    };
}

static bool take_alias(cw_witness *witness, cw_pair *pair) {
    if (pair->alias != CW_NONE) {
        return true;
    }
    if (witness->aliases.first_free || witness->aliases.slots.count <= CW_MAX_ALIAS) {
        pair->alias = cw_alias_take(&witness->aliases, pair->replica);
    } else {
        cw_witness_fail(witness, "more than 1,048,576 entities were in this client's view");
    }
    return pair->alias != CW_NONE;
}

static void add_values(cw_witness *witness, uint32_t index, cw_record *record) {
    cw_pair *pair = &witness->pairs.items[index];
    uint8_t level = cw_detail_level_of(witness, pair);
    if (!pair->has_baseline) {
        /* Any record in flight may be the one that becomes the baseline. */
        pair->stale_levels = pair->replica->type->detail_level_count;
    }
    cw_view view = view_of(witness, pair, level);
    cw_changes changes = cw_changes_encode(pair->replica, view);
    record->changes = changes.bytes;
    record->has_values = changes.bytes.size > 0 || !pair->has_baseline;

    /* The client may ignore a nearer record in favour of this one. */
    if (level > pair->level) {
        pair->detail_from = pair->serial + 1;
    }
    if (changes.withheld_levels > pair->stale_levels) {
        pair->stale_levels = changes.withheld_levels;
    }
    pair->level = level;
    if (pair->stale_levels) {
        cw_detail_wait(witness, index);
    }
    if (pair->owes_checksum) {
        cw_changes_checksum(pair->replica, view, record);
    }
}

static bool has_vehicle(const cw_witness *witness, const cw_replica *rider) {
    cw_pair vehicle = cw_pair_peek(witness, rider->ride->vehicle);
    return vehicle.state == CW_PAIR_SHOWN && !vehicle.owes_presence;
}

static const cw_packed_motion *packed(cw_replicator *replicator, cw_reckoning *reckoning) {
    uint32_t packing = cw_pack_now(replicator, reckoning);
    return &replicator->packings.items[packing].motion;
}

static void add_motion(cw_witness *witness, uint32_t index, cw_record *record) {
    cw_replicator *replicator = witness->replicator;
    cw_pair *pair = &witness->pairs.items[index];
    cw_audience *audience = pair->replica->audience;
    pair->is_rider = pair->replica->ride != NULL;
    pair->is_relative = pair->replica->ride && has_vehicle(witness, pair->replica);
    cw_reckoning *reckoning = pair->is_relative ? audience->ride_reckoning : &audience->reckoning;

    bool is_moving = cw_reckoning_is_moving(reckoning);
    pair->withheld_parts = 0;
    record->has_motion = true;
    if (is_moving && !cw_detail_streams_everywhere(pair->replica->type) &&
        !(cw_detail_parts(witness, pair) & CW_PART_POSITION)) {
        cw_motion frozen =
            cw_reckoning_at(reckoning, replicator->tick, replicator->seconds_per_tick);
        cw_motion_halt(&frozen);
        replicator->frozen_motion = cw_motion_pack(&frozen);
        record->packed_motion = &replicator->frozen_motion;
        is_moving = false;
        pair->withheld_parts = CW_PART_POSITION;
        cw_detail_wait(witness, index);
    } else {
        record->packed_motion = packed(replicator, reckoning);
    }
    cw_pair_set_moving(witness, pair, is_moving);
    if (pair->replica == witness->player) {
        record->has_owner = true;
        record->space = pair->replica->space;
        record->correction = witness->correction;
        if (witness->owes_whereabouts) {
            record->whereabouts = cw_buffer_bytes(&witness->whereabouts);
        }
    }
}

static bool compose_shown(cw_witness *witness, uint32_t index, cw_record *record) {
    cw_pair *pair = &witness->pairs.items[index];
    if (!take_alias(witness, pair)) {
        return false;
    }
    record->alias = pair->alias;
    if (pair->owes_presence) {
        record->kind = pair->has_baseline ? CW_RECORD_RETURN : CW_RECORD_ENTER;
        record->wire_type = witness->wire_types[pair->replica->type->index];
    }
    add_values(witness, index, record);
    if (pair->owes_motion || pair->owes_presence) {
        add_motion(witness, index, record);
    }
    return record->has_motion || record->has_values || record->has_checksum || pair->calls;
}

static void add_last_state(cw_witness *witness, cw_pair *pair, cw_record *record) {
    cw_replicator *replicator = witness->replicator;
    if (pair->has_baseline || pair->calls) {
        cw_view view = view_of(witness, pair, pair->level);
        record->changes = cw_changes_encode(pair->replica, view).bytes;
        record->has_values = record->changes.size > 0;
    }
    if (pair->calls) {
        record->has_motion = true;
        record->packed_motion = packed(replicator, &pair->replica->audience->reckoning);
    }
}

static bool compose_gone(cw_witness *witness, cw_pair *pair, cw_record *record) {
    if (pair->state == CW_PAIR_CACHED) {
        record->kind = CW_RECORD_LEAVE;
    } else if (pair->owes_last_state) {
        record->kind = CW_RECORD_DESTROY;
        add_last_state(witness, pair, record);
    } else {
        record->kind = CW_RECORD_DROP;
    }
    return pair->owes_presence;
}

bool cw_compose(cw_witness *witness, uint32_t index, cw_record *record, cw_sent_record *sent) {
    cw_pair *pair = &witness->pairs.items[index];
    bool is_shown = pair->state == CW_PAIR_SHOWN;
    *record = (cw_record){.id = pair->replica->id, .version = pair->replica->version};
    if (!(is_shown ? compose_shown(witness, index, record) : compose_gone(witness, pair, record))) {
        return false;
    }
    if (pair->calls) {
        cw_buffer *calls = &witness->replicator->calls;
        calls->size = 0;
        for (uint32_t i = 0; i < pair->calls->count; i++) {
            const cw_shared_call *call = pair->calls->items[i].call;
            cw_write_bytes(calls, call->bytes, call->size);
        }
        record->calls = cw_buffer_bytes(calls);
    }
    *sent = (cw_sent_record){index, pair->serial + 1, record->version, pair->level, is_shown};
    return true;
}
