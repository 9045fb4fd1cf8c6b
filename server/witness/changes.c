/* Encoding what has changed since the version that a client acknowledged. */
#include "server/witness/internal.h"

#include "common/schema/codec.h"

/* A client that is further behind than this gets whole values. The log grows to twice these, and is
 * then cut back, so that trimming costs a constant per edit. */
enum {
    KEPT_EDITS = 256,
    KEPT_EDIT_BYTES = 16 << 10,
};

enum {
    MOST_SHARED_BYTES = 4 << 20
};

static void trim_log(cw_replica *replica, cw_history *history) {
    uint32_t dropped = 0;
    size_t dropped_bytes = 0;
    while (history->edits.count - dropped > KEPT_EDITS ||
           history->edit_bytes.size - dropped_bytes > KEPT_EDIT_BYTES) {
        const cw_logged_edit *edit = &history->edits.items[dropped++];
        cw_stored_value *stored = &replica->properties[edit->property];
        if (replica->version - edit->version < replica->version - stored->replaced) {
            stored->replaced = edit->version;
        }
        dropped_bytes += edit->size;
    }
    history->edits.count -= dropped;
    history->edit_bytes.size -= dropped_bytes;
    memmove(history->edits.items, history->edits.items + dropped,
            history->edits.count * sizeof *history->edits.items);
    memmove(history->edit_bytes.data, history->edit_bytes.data + dropped_bytes,
            history->edit_bytes.size);
}

void cw_changes_log_edit(cw_replica *replica, const cw_property *property, const cw_edit *edit) {
    cw_stored_value *stored = &replica->properties[property->index];
    if (!replica->audience) {
        stored->replaced = replica->version;
        return;
    }
    cw_history *history = cw_history_to_write(replica);
    size_t start = history->edit_bytes.size;
    cw_edit_encode(edit, property->type, &stored->value, &history->edit_bytes);
    uint32_t size = (uint32_t)(history->edit_bytes.size - start);
    cw_array_push(&history->edits, (cw_logged_edit){replica->version, property->index, size});
    if (history->edits.count > 2 * KEPT_EDITS ||
        history->edit_bytes.size > 2 * (size_t)KEPT_EDIT_BYTES) {
        trim_log(replica, history);
    }
}

/* Asks whether the stamp lies in the span since the baseline, rather than after it, so that a very
 * old stamp does not pass for a new one when versions wrap. */
static bool is_new(const cw_replica *replica, cw_view view, uint32_t stamp) {
    return stamp - view.acked_version - 1 < replica->version - view.acked_version;
}

static bool may_see(cw_view view, const cw_property *property) {
    return property->flags & view.audience && property->wire_index != CW_NOT_ON_WIRE;
}

static bool is_included(cw_view view, const cw_property *property) {
    return may_see(view, property) && property->detail_level >= view.level;
}

static bool goes_whole(const cw_replica *replica, cw_view view, const cw_property *property) {
    return !view.has_baseline || property->detail_level < view.stale_levels ||
           is_new(replica, view, replica->properties[property->index].replaced);
}

static uint8_t write_values(const cw_replica *replica, cw_view view, cw_buffer *out) {
    uint8_t withheld_levels = 0;
    for (uint32_t i = 0; i < replica->type->property_count; i++) {
        const cw_property *property = &replica->type->properties[i];
        const cw_stored_value *stored = &replica->properties[i];
        if (is_included(view, property)) {
            if (goes_whole(replica, view, property)) {
                cw_change_write(out, (cw_change){.property = property->wire_index});
                cw_value_encode(property->type, &stored->value, out);
            }
        } else if (may_see(view, property) && property->detail_level >= withheld_levels &&
                   (!view.has_baseline || is_new(replica, view, stored->changed))) {
            withheld_levels = property->detail_level + 1;
        }
    }
    return withheld_levels;
}

static void write_edits(const cw_replica *replica, cw_view view, cw_buffer *out) {
    const cw_history *history = cw_history_of(replica);
    uint32_t first = history->edits.count;
    size_t offset = history->edit_bytes.size;
    while (first && is_new(replica, view, history->edits.items[first - 1].version)) {
        offset -= history->edits.items[--first].size;
    }
    for (uint32_t i = first; i < history->edits.count; i++) {
        const cw_logged_edit *edit = &history->edits.items[i];
        const cw_property *property = &replica->type->properties[edit->property];
        if (is_included(view, property) && !goes_whole(replica, view, property)) {
            uint32_t age = replica->version - edit->version;
            cw_change_write(out, (cw_change){property->wire_index, true, age});
            cw_write_bytes(out, history->edit_bytes.data + offset, edit->size);
        }
        offset += edit->size;
    }
}

static bool are_alike(cw_view a, cw_view b) {
    bool share_baseline =
        !a.has_baseline || (a.acked_version == b.acked_version && a.stale_levels == b.stale_levels);
    return a.has_baseline == b.has_baseline && a.audience == b.audience && a.level == b.level &&
           share_baseline;
}

void cw_changes_start_round(cw_replicator *replicator) {
    replicator->encoding_round++;
    replicator->changes.size = 0;
}

cw_changes cw_changes_encode(cw_replica *replica, cw_view view) {
    if (view.has_baseline && view.acked_version == replica->version &&
        view.stale_levels <= view.level) {
        return (cw_changes){0};
    }
    cw_audience *audience = replica->audience;
    cw_replicator *replicator = replica->replicator;
    cw_buffer *out = &replicator->changes;
    if (audience->encoded.round != replicator->encoding_round ||
        !are_alike(audience->encoded.view, view)) {
        if (out->size > MOST_SHARED_BYTES) {
            cw_changes_start_round(replicator);
        }
        audience->encoded.round = replicator->encoding_round;
        audience->encoded.view = view;
        audience->encoded.offset = (uint32_t)out->size;
        audience->encoded.withheld_levels = write_values(replica, view, out);
        if (view.has_baseline) {
            write_edits(replica, view, out);
        }
        audience->encoded.size = (uint32_t)out->size - audience->encoded.offset;
    }
    size_t size = audience->encoded.size;
    return (cw_changes){{size ? out->data + audience->encoded.offset : NULL, size},
                        audience->encoded.withheld_levels};
}

void cw_changes_checksum(const cw_replica *replica, cw_view view, cw_record *record) {
    cw_buffer *checked = &replica->replicator->checked;
    cw_buffer *encoded = &replica->replicator->value;
    checked->size = 0;
    for (uint32_t i = 0; i < replica->type->property_count; i++) {
        const cw_property *property = &replica->type->properties[i];
        if (!is_included(view, property)) {
            continue;
        }
        while (checked->size <= property->wire_index / 8) {
            cw_write_u8(checked, 0);
        }
        checked->data[property->wire_index / 8] |= 1U << property->wire_index % 8;
        encoded->size = 0;
        cw_value_encode(property->type, &replica->properties[i].value, encoded);
        record->checksum += cw_value_checksum(property->wire_index, cw_buffer_bytes(encoded));
    }
    record->has_checksum = checked->size > 0;
    record->checked = cw_buffer_bytes(checked);
}
