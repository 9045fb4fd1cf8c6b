#include "common/core/buffer.h"

#include "common/core/alloc.h"

void cw_buffer_grow(cw_buffer *buffer, size_t extra) {
    size_t needed = buffer->size + extra;
    size_t grown = buffer->capacity * 2 + 16;
    buffer->capacity = grown > needed ? grown : needed;
    buffer->data = cw_realloc(buffer->data, buffer->capacity, 1);
}

void cw_buffer_free(cw_buffer *buffer) {
    free(buffer->data);
    *buffer = (cw_buffer){0};
}

uint64_t cw_read_varint(cw_reader *reader) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && reader->left; shift += 7) {
        uint8_t byte = *reader->next++;
        reader->left--;
        if (shift == 63 && byte > 1) {
            break;
        }
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) {
            return value;
        }
    }
    cw_reader_fail(reader);
    return 0;
}

uint32_t cw_read_bounded(cw_reader *reader, uint32_t maximum) {
    uint64_t value = cw_read_varint(reader);
    if (value > maximum) {
        cw_reader_fail(reader);
        return 0;
    }
    return (uint32_t)value;
}

int64_t cw_read_signed(cw_reader *reader) {
    uint64_t zigzag = cw_read_varint(reader);
    int64_t magnitude = (int64_t)(zigzag >> 1);
    return zigzag & 1 ? -magnitude - 1 : magnitude;
}

cw_bytes cw_read_sized(cw_reader *reader) {
    return cw_read_bytes(reader, cw_read_varint(reader));
}
