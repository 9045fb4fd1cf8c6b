/* The server's temporary entities. Each becomes a visual entity, once, however often it arrives. */
#include "client/manager/internal.h"
#include "common/schema/codec.h"

static void mark(cw_temporaries_seen *seen, uint32_t number, bool is_seen) {
    uint8_t *byte = &seen->bits[number % CW_TEMPORARY_WINDOW / 8];
    *byte = (uint8_t)((*byte & ~(1U << number % 8)) | (unsigned)is_seen << number % 8);
}

/* The server has given up any that is a whole window behind one that it has sent. */
static bool is_first_arrival(cw_temporaries_seen *seen, uint32_t number) {
    if (!seen->bits) {
        *seen = (cw_temporaries_seen){cw_alloc(CW_TEMPORARY_WINDOW / 8, 1), number};
    }
    if (cw_is_after(number, seen->newest)) {
        for (uint32_t i = 0; i < number - seen->newest && i < CW_TEMPORARY_WINDOW; i++) {
            mark(seen, number - i, false);
        }
        seen->newest = number;
    }
    if (seen->newest - number >= CW_TEMPORARY_WINDOW ||
        seen->bits[number % CW_TEMPORARY_WINDOW / 8] >> number % 8 & 1) {
        return false;
    }
    mark(seen, number, true);
    return true;
}

static bool decode_values(const cw_entity_type *type, cw_bytes changes, cw_value *values) {
    for (uint32_t i = 0; i < cw_slot_count(type); i++) {
        values[i] = cw_value_copy(&cw_slot_property(type, i)->default_value);
    }
    cw_reader reader = cw_reader_of(changes);
    while (reader.left) {
        cw_change head = cw_change_read(&reader);
        if (head.property >= type->client_property_count || head.is_edit) {
            return false;
        }
        const cw_property *property = type->client_properties[head.property];
        cw_value *value = &values[cw_is_client_only(type) ? property->index : head.property];
        cw_value_free(value);
        *value = cw_value_decode(property->type, &reader);
    }
    return !reader.failed;
}

bool cw_temporary_take(cw_manager *manager, const cw_incoming *arrival) {
    const cw_record *record = &arrival->record;
    const cw_schema *schema = manager->schema;
    if (record->wire_type >= schema->type_count ||
        !schema->types[record->wire_type].has_part[CW_ROLE_CLIENT] || !record->has_motion ||
        record->motion.vehicle) {
        return false;
    }
    if (arrival->sequence < manager->player.space_sequence ||
        !is_first_arrival(&manager->temporaries, record->number)) {
        return true;
    }
    const cw_entity_type *type = &schema->types[record->wire_type];
    cw_value values = cw_value_of_items(CW_VALUE_LIST, cw_slot_count(type));
    bool is_sound = decode_values(type, record->changes, values.items);
    if (is_sound) {
        cw_error error;
        cw_replica *replica = cw_local_add(manager, type, &record->motion, values.items, &error);
        values.count = 0;
        if (replica) {
            cw_visual_start(manager, replica)->is_temporary = true;
            cw_visual_set_lifetime(manager, replica, CW_TEMPORARY_LIFETIME);
            cw_replica_arrive(manager, replica, (cw_entry){.bytes = arrival->bytes}, arrival->tick);
        } else {
            cw_manager_report(manager, NULL, "a temporary %s was lost: %s", type->name,
                              error.message);
        }
    }
    cw_value_free(&values);
    return is_sound;
}
