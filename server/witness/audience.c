/* From a replica to the pairs that concern it. */
#include "server/witness/internal.h"

/* Radians. A vehicle's error grows with its riders' distance from its centre. */
#define ANGLE_TOLERANCE 0.02
#define VEHICLE_ANGLE_TOLERANCE 0.001

cw_audience *cw_audience_of(cw_replica *replica) {
    if (!replica->audience) {
        replica->audience = cw_alloc(1, sizeof *replica->audience);
    }
    return replica->audience;
}

const cw_history *cw_history_of(const cw_replica *replica) {
    static const cw_history empty;
    return replica->audience && replica->audience->history ? replica->audience->history : &empty;
}

cw_history *cw_history_to_write(cw_replica *replica) {
    cw_audience *audience = replica->audience;
    if (!audience->history) {
        audience->history = cw_alloc(1, sizeof *audience->history);
    }
    return audience->history;
}

void cw_audience_join(cw_witness *witness, uint32_t index) {
    cw_pair *pair = &witness->pairs.items[index];
    pair->member = (cw_member){0};
    cw_members_add(&cw_audience_of(pair->replica)->members, witness);
}

void cw_audience_move_members(cw_replica *from, cw_replica *to) {
    cw_members *members = &from->audience->members;
    for (uint32_t i = 0; i < members->count; i++) {
        cw_witness *witness = cw_witness_at(from, i);
        uint32_t index = cw_pair_wake(witness, from);
        cw_pair_point_to(witness, &witness->pairs.items[index], to);
        cw_audience_join(witness, index);
        cw_pair_tidy(witness, index);
    }
    cw_members_free(members);
}

void cw_audience_quit(cw_witness *witness, uint32_t index) {
    cw_replica *replica = witness->pairs.items[index].replica;
    cw_members_remove(&replica->audience->members, witness);
    cw_audience_tidy(replica);
}

void cw_audience_set_shown(cw_witness *witness, uint32_t index, bool is_shown) {
    cw_pair *pair = &witness->pairs.items[index];
    cw_replica *replica = pair->replica;
    cw_audience *audience = replica->audience;
    cw_table_remove(witness, pair);
    cw_members_set_shown(&audience->members, witness, is_shown);
    pair->member = (cw_member){0};
    witness->shown_count += is_shown ? 1 : -1U;
    if (is_shown && audience->members.shown == 1) {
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
    if (!audience || !audience->members.shown) {
        return false;
    }
    if (!audience->is_listed) {
        audience->is_listed = true;
        cw_array_push(&replica->replicator->changed, replica);
    }
    return true;
}

void cw_audience_note_change(cw_replica *replica, unsigned changed_for) {
    if (cw_audience_list(replica)) {
        cw_audience *audience = replica->audience;
        audience->changed_for |= changed_for;
        if (!audience->has_changed) {
            audience->has_changed = true;
            audience->spread_version = replica->version;
        }
    }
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

static uint8_t count_sure_steps(const cw_replica *replica) {
    const cw_audience *audience = replica->audience;
    if (!replica->has_stepped || audience->unrest || replica->ride || replica->riders) {
        return 0;
    }
    cw_tolerance limits = tolerance_of(replica);
    return cw_reckoning_sure_steps(&audience->reckoning, replica->pose, replica->replicator->tick,
                                   &limits);
}

bool cw_audience_spread(cw_replica *replica) {
    cw_audience *audience = replica->audience;
    bool is_moving = false;
    if (audience->members.shown) {
        unsigned world_parts = 0;
        unsigned ride_parts = 0;
        if (replica->has_moved || audience->must_resend_motion) {
            world_parts = update_reckoning(replica, &audience->reckoning, replica->pose);
            ride_parts = update_ride_reckoning(replica);
        }
        if (world_parts || audience->unrest) {
            cw_row_update(replica, world_parts);
        }
        bool are_all_tabled = audience->tabled_count == audience->members.shown;
        if (((world_parts || ride_parts) && !are_all_tabled) || audience->changed_for) {
            cw_news_add(replica, world_parts, ride_parts);
        }
        /* Clients go on extrapolating, so standing still is a change too. */
        is_moving = cw_reckoning_is_moving(&audience->reckoning) || audience->unrest & 1 ||
                    (audience->ride_reckoning && cw_reckoning_is_moving(audience->ride_reckoning));
    } else {
        cw_row_release(replica);
    }
    replica->sure_steps = is_moving ? count_sure_steps(replica) : 0;
    bool stays_listed = is_moving && !replica->sure_steps;
    replica->has_stepped = false;
    audience->changed_for = 0;
    audience->must_resend_motion = audience->has_changed = false;
    replica->has_moved = audience->is_listed = stays_listed;
    if (!is_moving) {
        cw_audience_tidy(replica);
    }
    return stays_listed;
}

static void free_history(cw_history *history) {
    if (history) {
        cw_array_free(&history->edits);
        cw_buffer_free(&history->edit_bytes);
        cw_recent_calls_free(&history->recent_calls);
        free(history);
    }
}

static void free_audience(cw_replica *replica) {
    cw_audience *audience = replica->audience;
    if (audience) {
        cw_members_free(&audience->members);
        free_history(audience->history);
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
        const cw_history *history = cw_history_of(replica);
        for (uint32_t i = 0; i < history->edits.count; i++) {
            cw_stored_value *stored = &replica->properties[history->edits.items[i].property];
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
