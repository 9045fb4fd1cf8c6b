/* From a replica to the pairs that concern it. */
#include "server/witness/internal.h"

/* Radians. A vehicle's error grows with its riders' distance from its centre. */
#define ANGLE_TOLERANCE 0.02
#define VEHICLE_ANGLE_TOLERANCE 0.001

static cw_pair *pair_of(cw_member member) {
    return &member.witness->pairs.items[member.pair];
}

static void swap_members(cw_audience *audience, uint32_t a, uint32_t b) {
    cw_member *members = audience->members.items;
    cw_member first = members[a];
    members[a] = members[b];
    members[b] = first;
    pair_of(members[a])->place = a;
    pair_of(members[b])->place = b;
}

cw_audience *cw_audience_of(cw_replica *replica) {
    if (!replica->audience) {
        replica->audience = cw_alloc(1, sizeof *replica->audience);
    }
    return replica->audience;
}

void cw_audience_join(cw_witness *witness, uint32_t index) {
    cw_pair *pair = &witness->pairs.items[index];
    cw_audience *audience = cw_audience_of(pair->replica);
    pair->place = audience->members.count;
    cw_array_push(&audience->members, (cw_member){witness, index});
}

void cw_audience_move_members(cw_replica *from, cw_replica *to) {
    for (uint32_t i = 0; i < from->audience->members.count; i++) {
        cw_member member = from->audience->members.items[i];
        pair_of(member)->replica = to;
        cw_audience_join(member.witness, member.pair);
    }
    from->audience->members.count = 0;
}

void cw_audience_quit(cw_witness *witness, uint32_t index) {
    cw_pair *pair = &witness->pairs.items[index];
    cw_audience *audience = pair->replica->audience;
    swap_members(audience, pair->place, audience->members.count - 1);
    audience->members.count--;
    cw_audience_tidy(pair->replica);
}

void cw_audience_set_shown(cw_witness *witness, uint32_t index, bool is_shown) {
    cw_pair *pair = &witness->pairs.items[index];
    cw_replica *replica = pair->replica;
    cw_audience *audience = replica->audience;
    cw_table_remove(witness, pair);
    swap_members(audience, pair->place,
                 is_shown ? audience->shown_count++ : --audience->shown_count);
    if (is_shown && audience->shown_count == 1) {
        /* Nobody kept its reckoning while nobody saw it. */
        cw_replica_resend_motion(replica);
    }
    if (witness->player == replica) {
        return;
    }
    bool was_witnessed = audience->observer_count > 0;
    audience->observer_count += is_shown ? 1 : -1U;
    const cw_replicator_config *config = &replica->replicator->config;
    if (was_witnessed != (audience->observer_count > 0) && replica->pose) {
        config->on_witnessed(config->context, replica, !was_witnessed);
    }
}

bool cw_audience_list(cw_replica *replica) {
    cw_audience *audience = replica->audience;
    replica->sure_steps = 0;
    if (!audience || !audience->shown_count) {
        return false;
    }
    if (!audience->is_listed) {
        audience->is_listed = true;
        cw_array_push(&replica->replicator->changed, replica);
    }
    return true;
}

static cw_tolerance tolerance_of(const cw_replica *replica) {
    const cw_replicator *replicator = replica->replicator;
    return (cw_tolerance){replicator->seconds_per_tick, replicator->config.tolerance,
                          replica->riders ? VEHICLE_ANGLE_TOLERANCE : ANGLE_TOLERANCE,
                          .is_fleeting = replica->audience->row != 0};
}

static unsigned update_reckoning(cw_replica *replica, cw_reckoning *reckoning,
                                 const cw_motion *pose) {
    cw_tolerance limits = tolerance_of(replica);
    return cw_reckoning_update(reckoning, pose, replica->replicator->tick,
                               replica->audience->must_resend_motion, &limits);
}

static unsigned update_ride_reckoning(cw_replica *replica) {
    cw_audience *audience = replica->audience;
    if (!replica->ride) {
        free(audience->ride_reckoning);
        audience->ride_reckoning = NULL;
        return audience->must_resend_motion ? CW_ALL_PARTS : 0;
    }
    if (!audience->ride_reckoning) {
        audience->ride_reckoning = cw_alloc(1, sizeof *audience->ride_reckoning);
    }
    return update_reckoning(replica, audience->ride_reckoning, replica->ride);
}

static void spread_to_members(cw_replica *replica, unsigned world_parts, unsigned ride_parts) {
    cw_audience *audience = replica->audience;
    cw_look_ahead_of_members(audience);
    for (uint32_t i = 0; i < audience->shown_count; i++) {
        cw_member member = audience->members.items[i];
        bool is_own = member.witness->player == replica;
        if (audience->changed_for & (is_own ? CW_TO_OWN_CLIENT : CW_TO_OTHER_CLIENTS)) {
            cw_pair_queue(member.witness, member.pair);
        }
        cw_pair *pair = pair_of(member);
        unsigned parts = pair->is_relative ? ride_parts : world_parts;
        if (!parts || pair->is_tabled || (is_own && replica->is_client_driven)) {
            continue;
        }
        if (!audience->row || !cw_table_offer(member.witness, pair)) {
            cw_detail_moved(member.witness, member.pair, parts);
        }
    }
}

static uint8_t count_sure_steps(const cw_replica *replica) {
    const cw_audience *audience = replica->audience;
    if (audience->unrest || replica->ride || replica->riders) {
        return 0;
    }
    cw_tolerance limits = tolerance_of(replica);
    return cw_reckoning_sure_steps(&audience->reckoning, replica->pose, replica->replicator->tick,
                                   &limits);
}

bool cw_audience_spread(cw_replica *replica) {
    cw_audience *audience = replica->audience;
    bool is_moving = false;
    if (audience->shown_count) {
        unsigned world_parts = 0;
        unsigned ride_parts = 0;
        if (replica->has_moved || audience->must_resend_motion) {
            world_parts = update_reckoning(replica, &audience->reckoning, replica->pose);
            ride_parts = update_ride_reckoning(replica);
        }
        if (world_parts || audience->unrest) {
            cw_row_update(replica, world_parts);
        }
        bool are_all_tabled = audience->tabled_count == audience->shown_count;
        if (((world_parts || ride_parts) && !are_all_tabled) || audience->changed_for) {
            spread_to_members(replica, world_parts, ride_parts);
        }
        /* Clients go on extrapolating, so standing still is a change too. */
        is_moving = cw_reckoning_is_moving(&audience->reckoning) || audience->unrest & 1 ||
                    (audience->ride_reckoning && cw_reckoning_is_moving(audience->ride_reckoning));
    } else {
        cw_row_release(replica);
    }
    replica->sure_steps = is_moving ? count_sure_steps(replica) : 0;
    replica->has_stepped = false;
    audience->changed_for = 0;
    audience->must_resend_motion = false;
    replica->has_moved = audience->is_listed = is_moving;
    if (!is_moving) {
        cw_audience_tidy(replica);
    }
    return is_moving;
}

static void free_audience(cw_replica *replica) {
    cw_audience *audience = replica->audience;
    if (audience) {
        cw_array_free(&audience->members);
        cw_array_free(&audience->edits);
        cw_buffer_free(&audience->edit_bytes);
        cw_recent_calls_free(&audience->recent_calls);
        free(audience->ride_reckoning);
        free(audience);
        replica->audience = NULL;
    }
}

void cw_audience_tidy(cw_replica *replica) {
    const cw_audience *audience = replica->audience;
    if (audience && (audience->members.count || audience->is_listed || audience->is_shared)) {
        return;
    }
    if (replica->is_released) {
        cw_replica_free(replica);
    } else {
        /* A client that holds an older version may yet come from another cell. */
        for (uint32_t i = 0; audience && i < audience->edits.count; i++) {
            cw_stored_value *stored = &replica->properties[audience->edits.items[i].property];
            stored->replaced = stored->changed;
        }
        free_audience(replica);
    }
}

void cw_replica_free(cw_replica *replica) {
    cw_id_map_remove(&replica->replicator->lingering_ids, replica->id);
    cw_remains_remove(replica);
    free_audience(replica);
    for (uint32_t i = 0; i < replica->type->property_count; i++) {
        cw_value_free(&replica->properties[i].value);
    }
    free(replica);
}
