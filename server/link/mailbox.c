#include "server/link/mailbox.h"

#include "common/schema/codec.h"

static void write_addresses(cw_buffer *out, const cw_value *value) {
    if (value->kind == CW_VALUE_ENTITY) {
        cw_write_varint(out, value->count);
    }
    for (uint32_t i = 0; cw_value_has_items(value) && i < value->count; i++) {
        write_addresses(out, &value->items[i]);
    }
}

static void read_addresses(cw_reader *reader, cw_value *value) {
    if (value->kind == CW_VALUE_ENTITY) {
        value->count = cw_read_bounded(reader, UINT32_MAX);
    }
    for (uint32_t i = 0; cw_value_has_items(value) && i < value->count; i++) {
        read_addresses(reader, &value->items[i]);
    }
}

void cw_write_carried(cw_buffer *out, const cw_type *type, const cw_value *value) {
    cw_value_encode(type, value, out);
    write_addresses(out, value);
}

cw_value cw_read_carried(cw_reader *reader, const cw_type *type) {
    cw_value value = cw_value_decode(type, reader);
    read_addresses(reader, &value);
    return value;
}
