#include "server/store/slices.h"

cw_slices cw_slices_create(const cw_entity_type *type, cw_arena *arena) {
    return (cw_slices){.type = type,
                       .values =
                           cw_arena_alloc(arena, (type->property_count + 1) * sizeof(cw_bytes))};
}

/* A NULL type stands for the state. */
static cw_bytes read_slice(const cw_type *type, cw_reader *reader) {
    cw_reader start = *reader;
    if (type) {
        cw_value value = cw_value_decode(type, reader);
        cw_value_free(&value);
    } else {
        cw_read_sized(reader);
    }
    return (cw_bytes){start.next, start.left - reader->left};
}

static bool read_patch(cw_slices *slices, cw_role role, cw_reader *reader) {
    while (reader->left) {
        uint32_t slot = cw_read_bounded(reader, slices->type->property_count);
        if (!slot) {
            slices->states[role] = read_slice(NULL, reader);
            continue;
        }
        const cw_property *property = &slices->type->properties[slot - 1];
        if (!cw_part_holds(role, property)) {
            return false;
        }
        slices->values[slot - 1] = read_slice(property->type, reader);
    }
    return !reader->failed;
}

bool cw_slices_read(cw_slices *slices, cw_role role, cw_bytes part, bool is_patch) {
    cw_reader reader = cw_reader_of(part);
    if (is_patch || !part.size) {
        return read_patch(slices, role, &reader);
    }
    slices->states[role] = read_slice(NULL, &reader);
    for (uint32_t i = 0; i < slices->type->property_count; i++) {
        if (cw_part_holds(role, &slices->type->properties[i])) {
            slices->values[i] = read_slice(slices->type->properties[i].type, &reader);
        }
    }
    return !reader.failed && !reader.left;
}

cw_bytes cw_encode_in_arena(const cw_type *type, const cw_value *value, cw_arena *arena) {
    cw_buffer encoded = {0};
    cw_value_encode(type, value, &encoded);
    cw_bytes copy = cw_arena_copy_bytes(arena, cw_buffer_bytes(&encoded));
    cw_buffer_free(&encoded);
    return copy;
}

void cw_slices_complete(cw_slices *slices, cw_role role, cw_arena *arena) {
    if (!slices->states[role].size) {
        slices->states[role] = (cw_bytes){(const uint8_t *)"", 1};
    }
    for (uint32_t i = 0; i < slices->type->property_count; i++) {
        const cw_property *property = &slices->type->properties[i];
        if (cw_part_holds(role, property) && !slices->values[i].size) {
            slices->values[i] = cw_encode_in_arena(property->type, &property->default_value, arena);
        }
    }
}

static void write_slice(cw_buffer *out, cw_bytes slice, uint32_t slot, bool as_patch) {
    if (as_patch && slice.size) {
        cw_write_varint(out, slot);
    }
    cw_write_bytes(out, slice.data, slice.size);
}

void cw_slices_write(const cw_slices *slices, cw_role role, bool as_patch, cw_buffer *out) {
    write_slice(out, slices->states[role], 0, as_patch);
    for (uint32_t i = 0; i < slices->type->property_count; i++) {
        if (cw_part_holds(role, &slices->type->properties[i])) {
            write_slice(out, slices->values[i], i + 1, as_patch);
        }
    }
}
