#include "server/store/part.h"

void cw_part_write(const cw_entity_type *type, cw_role role, cw_bytes state, const cw_value *values,
                   cw_buffer *out) {
    cw_write_sized(out, state);
    for (uint32_t i = 0; i < type->property_count; i++) {
        if (cw_part_holds(role, &type->properties[i])) {
            cw_value_encode(type->properties[i].type, &values[i], out);
        }
    }
}

static void reset_transient_fields(const cw_type *type, cw_value *value) {
    for (uint32_t i = 0; !cw_is_python(type) && cw_value_has_items(value) && i < value->count;
         i++) {
        if (value->kind == CW_VALUE_RECORD && !type->fields[i].is_persistent) {
            cw_value_free(&value->items[i]);
            value->items[i] = cw_value_default(type->fields[i].type);
        } else {
            reset_transient_fields(cw_item_type(type, i), &value->items[i]);
        }
    }
}

bool cw_part_read(const cw_entity_type *type, cw_role role, cw_bytes part, cw_bytes *state,
                  cw_value *values) {
    *state = (cw_bytes){0};
    if (!part.size) {
        return true;
    }
    cw_reader reader = cw_reader_of(part);
    *state = cw_read_sized(&reader);
    for (uint32_t i = 0; i < type->property_count; i++) {
        if (!cw_part_holds(role, &type->properties[i])) {
            continue;
        }
        cw_value value = cw_value_decode(type->properties[i].type, &reader);
        if (reader.failed) {
            return false;
        }
        reset_transient_fields(type->properties[i].type, &value);
        cw_value_free(&values[i]);
        values[i] = value;
    }
    return !reader.failed && !reader.left;
}
