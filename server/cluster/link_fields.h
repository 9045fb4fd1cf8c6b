/* A message of the link between a gateway and a cell, as it crosses the mesh. */
#pragma once

#include "server/cluster/fields.h"
#include "server/link/link.h"

/* Without its session. Its body runs to the end. */
static inline void cw_write_link_message(cw_buffer *out, const cw_link_message *message) {
    cw_write_u8(out, (uint8_t)message->kind);
    cw_write_varint(out, message->ticket);
    cw_write_varint(out,
                    message->kind == CW_LINK_UPDATE ? message->is_unhurried : message->round_trip);
    cw_write_bytes(out, message->body.data, message->body.size);
}

static inline cw_link_message cw_read_link_message(cw_reader *reader, uint32_t session) {
    cw_link_message message = {.kind = cw_read_bounded(reader, CW_LINK_CLOSE), .session = session};
    message.ticket = cw_read_id(reader);
    if (message.kind == CW_LINK_UPDATE) {
        message.is_unhurried = cw_read_bounded(reader, 1);
    } else {
        message.round_trip = cw_read_id(reader);
    }
    message.body = cw_read_bytes(reader, reader->left);
    return message;
}
