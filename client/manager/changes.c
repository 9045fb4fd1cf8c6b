/* A record's values: decoded first, then applied all together, and only then announced. */
#include "client/manager/internal.h"
#include "common/schema/codec.h"

/* An edit, and what it meant when it was applied: later ones may move what its indices point at. */
typedef struct described_edit {
    cw_edit edit;
    const cw_type *container;
    bool is_in_dict;
    bool is_entry; /* a slice that adds or removes one entry of a dict */
    uint32_t path_length;
    cw_path_step *path;
    cw_value *keys; /* one for each step */
} described_edit;

/* Applying one swaps: it then holds what it replaced. */
typedef struct cw_decoded_change {
    uint32_t slot, version;
    bool is_applied;
    cw_value value;
    described_edit *edit; /* or NULL, for a whole value */
} change;

static void add_defaults(cw_changes *changes, const cw_entity_type *type) {
    bool *is_given = cw_alloc(type->client_property_count + 1, sizeof(bool));
    for (uint32_t i = 0; i < changes->list.count; i++) {
        is_given[changes->list.items[i].slot] = true;
    }
    for (uint32_t slot = 0; slot < type->client_property_count; slot++) {
        if (!is_given[slot]) {
            cw_value value = cw_value_copy(&type->client_properties[slot]->default_value);
            cw_array_push(&changes->list, (change){.slot = slot, .value = value});
        }
    }
    free(is_given);
}

bool cw_changes_decode(cw_changes *changes, const cw_entity_type *type, const cw_record *record) {
    bool is_whole = record->kind == CW_RECORD_ENTER;
    cw_reader reader = cw_reader_of(record->changes);
    while (reader.left) {
        cw_change head = cw_change_read(&reader);
        if (head.property >= type->client_property_count || (is_whole && head.is_edit)) {
            return false;
        }
        const cw_type *value_type = type->client_properties[head.property]->type;
        change decoded = {.slot = head.property, .version = record->version - head.age};
        if (head.is_edit) {
            decoded.edit = cw_alloc(1, sizeof *decoded.edit);
            cw_edit_decode(&decoded.edit->edit, value_type, &reader);
        } else {
            decoded.value = cw_value_decode(value_type, &reader);
        }
        cw_array_push(&changes->list, decoded);
    }
    if (is_whole) {
        add_defaults(changes, type);
    }
    return !reader.failed;
}

static void add_step(described_edit *described, const cw_type *type, const cw_value *container,
                     uint32_t index) {
    cw_path_step *step = &described->path[described->path_length];
    cw_value *key = &described->keys[described->path_length++];
    step->index = index;
    if (container->kind == CW_VALUE_RECORD) {
        step->name = type->fields[index].name;
    } else if (container->kind == CW_VALUE_DICT) {
        bool is_added = described->is_entry && described->path_length > described->edit.depth &&
                        described->edit.items.count;
        *key = cw_value_copy(is_added ? &described->edit.items.items[0]
                                      : &container->items[index - index % 2]);
        step->index = index / 2;
        step->key = (cw_data){key, cw_item_type(type, index)};
    }
}

/* For an edit that fits `value` and is yet to be applied. */
static void describe(described_edit *described, const cw_type *type, const cw_value *value) {
    const cw_edit *edit = &described->edit;
    described->path = cw_alloc(edit->depth + 1, sizeof *described->path);
    described->keys = cw_alloc(edit->depth + 1, sizeof *described->keys);
    for (uint32_t i = 0; i < edit->depth; i++) {
        add_step(described, type, value, edit->path[i]);
        type = cw_item_type(type, edit->path[i]);
        value = &value->items[edit->path[i]];
    }
    described->container = type;
    described->is_in_dict = value->kind == CW_VALUE_DICT;
    described->is_entry =
        described->is_in_dict && edit->is_slice && edit->end - edit->start + edit->items.count == 2;
    if (!edit->is_slice || described->is_entry) {
        add_step(described, type, value, edit->start);
    }
}

static void swap(change *each, cw_value *held) {
    if (each->edit) {
        cw_edit_apply(&each->edit->edit, held);
    } else {
        cw_value old = *held;
        *held = each->value;
        each->value = old;
    }
}

static bool apply(change *each, cw_replica *replica) {
    cw_slot *slot = &replica->slots[each->slot];
    const cw_type *type = replica->type->client_properties[each->slot]->type;
    if (!each->edit) {
        each->is_applied = !cw_value_equals(&each->value, &slot->value);
    } else if (!replica->has_version || cw_is_after(each->version, replica->version)) {
        if (!cw_edit_check(&each->edit->edit, type, &slot->value, NULL)) {
            return false;
        }
        describe(each->edit, type, &slot->value);
        each->is_applied = true;
    }
    if (each->is_applied) {
        swap(each, &slot->value);
        slot->changes++;
    }
    return true;
}

bool cw_changes_apply(cw_changes *changes, cw_replica *replica, const cw_record *record) {
    for (uint32_t i = 0; i < changes->list.count; i++) {
        if (apply(&changes->list.items[i], replica)) {
            continue;
        }
        while (i--) {
            change *undone = &changes->list.items[i];
            if (undone->is_applied) {
                swap(undone, &replica->slots[undone->slot].value);
            }
        }
        return false;
    }
    changes->replica = replica;
    replica->version = record->version;
    replica->has_version = record->has_values;
    return true;
}

/* `replaced` is room for a view of the old items. */
static void describe_event(cw_event *event, const described_edit *described, cw_value *replaced) {
    const cw_edit *edit = &described->edit;
    event->path = described->path;
    event->path_length = described->path_length;
    if (edit->is_slice && !described->is_entry) {
        uint32_t width = described->is_in_dict ? 2 : 1;
        *replaced = edit->items;
        replaced->kind = described->is_in_dict ? CW_VALUE_DICT : CW_VALUE_LIST;
        event->kind = CW_EVENT_SET_SLICE;
        event->old = (cw_data){replaced, described->container};
        event->start = edit->start / width;
        event->end = edit->end / width;
        return;
    }
    event->kind = CW_EVENT_SET_NESTED;
    event->old = (cw_data){edit->items.count ? &edit->items.items[edit->items.count - 1] : NULL,
                           cw_item_type(described->container, edit->start)};
}

void cw_changes_announce(cw_changes *changes, cw_manager *manager, int64_t tick) {
    const cw_replica *replica = changes->replica;
    manager->announcing = changes;
    for (changes->current = 0; changes->current < changes->list.count; changes->current++) {
        const change *each = &changes->list.items[changes->current];
        if (!each->is_applied) {
            continue;
        }
        const cw_property *property = replica->type->client_properties[each->slot];
        cw_event event = cw_event_about(manager, replica, CW_EVENT_SET);
        event.tick = (uint32_t)tick;
        event.name = property->name;
        event.member = each->slot;
        event.value = (cw_data){&replica->slots[each->slot].value, property->type};
        event.old = (cw_data){&each->value, property->type};
        cw_value replaced;
        if (each->edit) {
            describe_event(&event, each->edit, &replaced);
        }
        cw_manager_emit(manager, &event);
    }
    manager->announcing = NULL;
}

cw_value cw_manager_value_before_edit(const cw_manager *manager) {
    const cw_changes *changes = manager->announcing;
    uint32_t slot = changes->list.items[changes->current].slot;
    const cw_type *type = changes->replica->type->client_properties[slot]->type;
    cw_value value = cw_value_copy(&changes->replica->slots[slot].value);
    for (uint32_t i = changes->list.count; i-- > changes->current;) {
        const change *later = &changes->list.items[i];
        if (later->slot != slot || !later->is_applied) {
            continue;
        }
        if (!later->edit) {
            cw_value_free(&value);
            value = cw_value_copy(&later->value);
        } else if (cw_edit_check(&later->edit->edit, type, &value, NULL)) {
            cw_edit undo = later->edit->edit;
            undo.items = cw_value_copy(&undo.items);
            cw_edit_apply(&undo, &value);
            cw_value_free(&undo.items);
        }
    }
    return value;
}

static void free_edit(described_edit *described) {
    for (uint32_t i = 0; i < described->path_length; i++) {
        cw_value_free(&described->keys[i]);
    }
    cw_value_free(&described->edit.items);
    free(described->keys);
    free(described->path);
    free(described);
}

void cw_changes_free(cw_changes *changes) {
    for (uint32_t i = 0; i < changes->list.count; i++) {
        cw_value_free(&changes->list.items[i].value);
        if (changes->list.items[i].edit) {
            free_edit(changes->list.items[i].edit);
        }
    }
    cw_array_free(&changes->list);
}

bool cw_checksum_matches(const cw_replica *replica, const cw_record *record) {
    const cw_entity_type *type = replica->type;
    cw_buffer encoded = {0};
    uint32_t sum = 0;
    for (uint32_t i = 0; i < type->client_property_count && i / 8 < record->checked.size; i++) {
        if (record->checked.data[i / 8] >> i % 8 & 1) {
            encoded.size = 0;
            cw_value_encode(type->client_properties[i]->type, &replica->slots[i].value, &encoded);
            sum += cw_value_checksum(i, cw_buffer_bytes(&encoded));
        }
    }
    cw_buffer_free(&encoded);
    return sum == record->checksum;
}
