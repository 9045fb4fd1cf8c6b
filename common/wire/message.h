/* Packing and unpacking protobuf-c messages. */
#pragma once

#include <protobuf-c/protobuf-c.h>

#include "common/core/arena.h"
#include "common/core/buffer.h"

/* Appends the message, as in cw_message_pack(&buffer, &update.base). */
void cw_message_pack(cw_buffer *buffer, const ProtobufCMessage *message);

/* Reads untrusted bytes into `arena`, which must have a limit, as in
 *
 *     Cw__Update *update = cw_message_unpack(&cw__update__descriptor, bytes, &arena);
 *
 * NULL if they are malformed or outgrow the limit. The message does not point into `bytes`, and
 * lasts until the arena is reset. Allow the size of `bytes`, plus 256 bytes for each field. */
void *cw_message_unpack(const ProtobufCMessageDescriptor *descriptor, cw_bytes bytes,
                        cw_arena *arena);

static inline cw_bytes cw_bytes_of_field(ProtobufCBinaryData field) {
    return (cw_bytes){field.data, field.len};
}

/* Packing only reads the field. */
static inline ProtobufCBinaryData cw_field_of_bytes(cw_bytes bytes) {
    return (ProtobufCBinaryData){bytes.size, (uint8_t *)bytes.data};
}
