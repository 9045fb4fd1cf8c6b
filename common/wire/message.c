#include "common/wire/message.h"

#include <assert.h>

void cw_message_pack(cw_buffer *buffer, const ProtobufCMessage *message) {
    size_t size = protobuf_c_message_get_packed_size(message);
    protobuf_c_message_pack(message, cw_buffer_extend(buffer, size));
}

static void *take_from_arena(void *arena, size_t size) {
    return cw_arena_alloc(arena, size);
}

static void leave_in_arena(void *arena, void *memory) {
    (void)arena;
    (void)memory;
}

void *cw_message_unpack(const ProtobufCMessageDescriptor *descriptor, cw_bytes bytes,
                        cw_arena *arena) {
    assert(arena->limit);
    ProtobufCAllocator allocator = {take_from_arena, leave_in_arena, arena};
    return protobuf_c_message_unpack(descriptor, &allocator, bytes.size, bytes.data);
}
