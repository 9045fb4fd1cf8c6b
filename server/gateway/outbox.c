#include "server/gateway/outbox.h"

#include <sodium.h>

#include "common/wire/channel.h"

cw_bytes cw_outbox_seal(cw_outbox *outbox, uint32_t index) {
    cw_outgoing *outgoing = &outbox->datagrams.items[index];
    uint8_t *datagram = outbox->bytes.data + outgoing->offset;
    if (outgoing->sequence) {
        cw_seal(datagram, outgoing->size, cw_header_size(datagram[0], CW_SIDE_SERVER),
                &outgoing->key, outgoing->sequence);
        sodium_memzero(&outgoing->key, sizeof outgoing->key);
        outgoing->sequence = 0;
    }
    return (cw_bytes){datagram, outgoing->size};
}

void cw_outbox_add_plain(cw_outbox *outbox, const cw_address *to, cw_bytes datagram) {
    cw_outgoing outgoing = {
        .to = *to, .offset = outbox->bytes.size, .size = (uint32_t)datagram.size};
    cw_array_push(&outbox->datagrams, outgoing);
    cw_write_bytes(&outbox->bytes, datagram.data, datagram.size);
}

void cw_outbox_move(cw_outbox *from, cw_outbox *to) {
    if (to->datagrams.count == 0) {
        cw_outbox empty = *to;
        *to = *from;
        *from = empty;
        return;
    }
    for (uint32_t i = 0; i < from->datagrams.count; i++) {
        cw_outgoing moved = from->datagrams.items[i];
        moved.offset += to->bytes.size;
        cw_array_push(&to->datagrams, moved);
    }
    cw_write_bytes(&to->bytes, from->bytes.data, from->bytes.size);
    cw_outbox_clear(from);
}

void cw_outbox_clear(cw_outbox *outbox) {
    outbox->datagrams.count = 0;
    outbox->bytes.size = 0;
}

void cw_outbox_free(cw_outbox *outbox) {
    cw_array_free(&outbox->datagrams);
    cw_buffer_free(&outbox->bytes);
}
