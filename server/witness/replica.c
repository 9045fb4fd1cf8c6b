#include "server/witness/internal.h"

#include "common/schema/codec.h"

static bool is_on_wire(const cw_property *property) {
    return property->wire_index != CW_NOT_ON_WIRE && property->flags & CW_TO_ANY_CLIENT;
}

cw_replica *cw_replica_create(cw_replicator *replicator, const cw_entity_type *type, uint32_t id,
                              uint32_t space, const cw_motion *pose) {
    cw_replica *replica =
        cw_alloc(1, sizeof *replica + type->property_count * sizeof *replica->properties);
    uint32_t first = replicator->config.first_number;
    *replica = (cw_replica){.replicator = replicator,
                            .type = type,
                            .pose = pose,
                            .id = id,
                            .space = space,
                            .layers = 1,
                            .version = first,
                            .last_call = first};
    for (uint32_t i = 0; i < type->property_count; i++) {
        const cw_property *property = &type->properties[i];
        uint32_t size = (uint32_t)cw_value_encoded_size(property->type, &property->default_value);
        replica->properties[i] =
            (cw_stored_value){cw_value_copy(&property->default_value), size, first, first, false};
        replica->visible_size += is_on_wire(property) ? size : 0;
    }
    return replica;
}

void cw_replica_destroy(cw_replica *replica) {
    if (replica->row) {
        const cw_ledger *ledger = &replica->replicator->ledger;
        ledger->on_destroying(ledger->context, replica);
    }
    cw_audience *audience = replica->audience;
    if (audience) {
        cw_id_map_set(&replica->replicator->lingering_ids, replica->id, 0);
        /* Its last calls may need to know where it ended. */
        audience->reckoning = (cw_reckoning){.sent = *replica->pose, .packed_tick = UINT64_MAX};
        cw_motion_halt(&audience->reckoning.sent);
    }
    replica->pose = replica->ride = NULL;
    cw_sight_review_replica(replica);
}

void cw_replica_release(cw_replica *replica) {
    replica->owner = NULL;
    replica->is_released = true;
    cw_audience_tidy(replica);
}

static bool resize(cw_replica *replica, const cw_property *property, int64_t growth,
                   cw_error *error) {
    cw_stored_value *stored = &replica->properties[property->index];
    if (growth > 0 && stored->size + growth > CW_MAX_VALUE_SIZE) {
        return cw_fail(error, "%s would take %lld bytes, and the limit for one value is %d",
                       property->name, (long long)stored->size + growth, CW_MAX_VALUE_SIZE);
    }
    if (is_on_wire(property)) {
        if (growth > 0 && replica->visible_size + growth > CW_MAX_VISIBLE_SIZE) {
            return cw_fail(error,
                           "%s would take this entity's client-visible properties to %lld bytes, "
                           "and the limit is %d",
                           property->name, (long long)replica->visible_size + growth,
                           CW_MAX_VISIBLE_SIZE);
        }
        replica->visible_size = (uint32_t)(replica->visible_size + growth);
    }
    stored->size = (uint32_t)(stored->size + growth);
    return true;
}

static void stamp(cw_replica *replica, const cw_property *property) {
    replica->properties[property->index].changed = ++replica->version;
    if (cw_audience_list(replica)) {
        replica->audience->changed_for |= property->flags & CW_TO_ANY_CLIENT;
    }
}

static void note_unsaved(cw_replica *replica, const cw_property *property) {
    cw_stored_value *stored = &replica->properties[property->index];
    if (replica->row && property->is_persistent && !stored->is_unsaved) {
        stored->is_unsaved = true;
        cw_array_push(&replica->replicator->ledger.changes,
                      (cw_unsaved){replica->row, property->index});
    }
}

bool cw_replica_set(cw_replica *replica, uint32_t index, cw_value *value, cw_error *error) {
    const cw_property *property = &replica->type->properties[index];
    cw_stored_value *stored = &replica->properties[index];
    if (cw_value_equals(&stored->value, value)) {
        return true;
    }
    int64_t growth = (int64_t)cw_value_encoded_size(property->type, value) - stored->size;
    if (!resize(replica, property, growth, error)) {
        return false;
    }
    cw_value old = stored->value;
    stored->value = *value;
    *value = old;
    note_unsaved(replica, property);
    if (is_on_wire(property)) {
        stamp(replica, property);
        stored->replaced = replica->version;
    }
    return true;
}

bool cw_replica_edit(cw_replica *replica, uint32_t index, cw_edit *edit, cw_error *error) {
    const cw_property *property = &replica->type->properties[index];
    cw_value *value = &replica->properties[index].value;
    if (!cw_edit_check(edit, property->type, value, error) ||
        !resize(replica, property, cw_edit_growth(edit, property->type, value), error)) {
        return false;
    }
    if (is_on_wire(property)) {
        stamp(replica, property);
        cw_changes_log_edit(replica, property, edit);
    }
    cw_edit_apply(edit, value);
    note_unsaved(replica, property);
    return true;
}

void cw_replica_moved(cw_replica *replica) {
    replica->has_moved = replica->has_moved || cw_audience_list(replica);
    if (replica->is_place_saved) {
        replica->is_place_saved = false;
        cw_array_push(&replica->replicator->ledger.moved_rows, replica->row);
    }
}

void cw_replica_resend_motion(cw_replica *replica) {
    if (cw_audience_list(replica)) {
        replica->audience->must_resend_motion = true;
    }
}

void cw_replica_set_ride(cw_replica *replica, const cw_motion *ride) {
    replica->ride = ride;
    cw_replica_resend_motion(replica);
}

static bool hears_call(cw_member member, const cw_replica *replica, const cw_method *method,
                       unsigned audience) {
    if (member.witness->player == replica) {
        return audience & CW_TO_OWN_CLIENT;
    }
    return audience & CW_TO_OTHER_CLIENTS &&
           (isinf(method->detail_distance) ||
            cw_distance_to(member.witness, replica) <= method->detail_distance);
}

static cw_shared_call *share_call(cw_replica *replica, const cw_method *method,
                                  cw_bytes arguments) {
    cw_buffer *encoded = &replica->replicator->calls;
    encoded->size = 0;
    cw_call_write(encoded, (cw_call){++replica->last_call, method->wire_index, arguments});
    cw_shared_call *call = cw_alloc(1, sizeof *call + encoded->size);
    call->method = method->wire_index;
    call->size = (uint32_t)encoded->size;
    memcpy(call->bytes, encoded->data, encoded->size);
    return call;
}

void cw_replica_call(cw_replica *replica, const cw_method *method, cw_bytes arguments,
                     unsigned audience, const cw_witness *only) {
    if (!replica->audience || method->wire_index == CW_NOT_ON_WIRE) {
        return;
    }
    cw_shared_call *call = share_call(replica, method, arguments);
    for (uint32_t i = 0; i < replica->audience->shown_count; i++) {
        cw_member member = replica->audience->members.items[i];
        if ((!only || member.witness == only) && hears_call(member, replica, method, audience)) {
            cw_pair_owe_call(member.witness, member.pair, call, method->sends_latest_only);
        }
    }
    if (!call->references) {
        free(call);
    }
}
