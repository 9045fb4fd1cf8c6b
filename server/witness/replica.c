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
    if (replicator->config.is_clustered && pose) {
        cw_replica_list_stirred(replica);
    }
    return replica;
}

void cw_replica_list_stirred(cw_replica *replica) {
    replica->is_calm = false;
    cw_array_push(&replica->replicator->stirred, replica->id);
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
        audience->reckoning = (cw_reckoning){.sent = *replica->pose};
        cw_motion_halt(&audience->reckoning.sent);
        cw_remains_keep(replica);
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

static bool has_versions(const cw_replica *replica, const cw_property *property) {
    return is_on_wire(property) || replica->replicator->config.is_clustered;
}

static void stamp(cw_replica *replica, const cw_property *property, uint32_t version) {
    cw_audience_note_change(replica, property->flags & CW_TO_ANY_CLIENT);
    replica->properties[property->index].changed = replica->version = version;
    cw_replica_stir(replica);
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
    if (has_versions(replica, property)) {
        stamp(replica, property, replica->version + 1);
        stored->replaced = replica->version;
    }
    return true;
}

void cw_replica_copy_value(cw_replica *replica, const cw_property *property, cw_value *value,
                           uint32_t version) {
    cw_stored_value *stored = &replica->properties[property->index];
    uint32_t size = (uint32_t)cw_value_encoded_size(property->type, value);
    replica->visible_size += is_on_wire(property) ? size - stored->size : 0;
    cw_value old = stored->value;
    stored->value = *value;
    *value = old;
    stored->size = size;
    stored->replaced = version;
    stamp(replica, property, version);
}

/* NOLINTNEXTLINE(misc-no-recursion): at most CW_MAX_VALUE_DEPTH deep */
static bool holds_mailbox(const cw_value *value) {
    for (uint32_t i = 0; cw_value_has_items(value) && i < value->count; i++) {
        if (holds_mailbox(&value->items[i])) {
            return true;
        }
    }
    return value->kind == CW_VALUE_ENTITY && value->count;
}

static bool edit_as(cw_replica *replica, const cw_property *property, cw_edit *edit,
                    uint32_t version, cw_error *error) {
    cw_stored_value *stored = &replica->properties[property->index];
    if (!cw_edit_check(edit, property->type, &stored->value, error) ||
        !resize(replica, property, cw_edit_growth(edit, property->type, &stored->value), error)) {
        return false;
    }
    if (has_versions(replica, property)) {
        stamp(replica, property, version);
        cw_changes_log_edit(replica, property, edit);
        /* An encoded edit keeps only a mailbox's id, and a twin needs the rest. */
        if (replica->replicator->config.is_clustered && holds_mailbox(&edit->items)) {
            stored->replaced = version;
        }
    }
    cw_edit_apply(edit, &stored->value);
    note_unsaved(replica, property);
    return true;
}

bool cw_replica_edit(cw_replica *replica, uint32_t index, cw_edit *edit, cw_error *error) {
    return edit_as(replica, &replica->type->properties[index], edit, replica->version + 1, error);
}

bool cw_replica_copy_edit(cw_replica *replica, const cw_property *property, cw_edit *edit,
                          uint32_t version) {
    return edit_as(replica, property, edit, version, NULL);
}

static void note_new_place(cw_replica *replica) {
    if (replica->is_place_saved) {
        replica->is_place_saved = false;
        cw_array_push(&replica->replicator->ledger.moved_rows, replica->row);
    }
}

static void review_motion(cw_replica *replica, bool has_stepped) {
    replica->has_stepped = has_stepped;
    replica->has_moved = replica->has_moved || cw_audience_list(replica);
}

void cw_replica_moved(cw_replica *replica) {
    cw_replica_stir(replica);
    review_motion(replica, false);
    note_new_place(replica);
}

static void coast(cw_replica *replica) {
    if (replica->coasts) {
        replica->coasts--;
    } else {
        cw_replica_stir(replica);
    }
}

void cw_replica_coasted(cw_replica *replica) {
    coast(replica);
    review_motion(replica, false);
    note_new_place(replica);
}

void cw_replica_stepped(cw_replica *replica) {
    coast(replica);
    if (replica->sure_steps) {
        replica->sure_steps--;
    } else {
        review_motion(replica, true);
    }
    note_new_place(replica);
}

void cw_replica_stop_stepping(cw_replica *replica) {
    review_motion(replica, false);
}

void cw_replica_resend_motion(cw_replica *replica) {
    if (cw_audience_list(replica)) {
        replica->audience->must_resend_motion = true;
    }
}

void cw_replica_set_ride(cw_replica *replica, const cw_motion *ride) {
    replica->ride = ride;
    replica->replicator->has_had_riders = true;
    cw_replica_resend_motion(replica);
}
