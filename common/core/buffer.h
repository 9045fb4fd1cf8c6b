/* Writing and reading bytes: little-endian integers, and protobuf's varints. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum {
    CW_MAX_VARINT_SIZE = 10
};

/* Bytes that someone else owns. */
typedef struct cw_bytes {
    const uint8_t *data;
    size_t size;
} cw_bytes;

/* Without its NUL. */
static inline cw_bytes cw_bytes_of_text(const char *text) {
    return (cw_bytes){(const uint8_t *)text, strlen(text)};
}

static inline bool cw_same_bytes(cw_bytes a, cw_bytes b) {
    return a.size == b.size && (!a.size || !memcmp(a.data, b.data, a.size));
}

/* A growable buffer. A zeroed one is empty; set `size` to 0 to use it again. */
typedef struct cw_buffer {
    uint8_t *data;
    size_t size, capacity;
} cw_buffer;

void cw_buffer_grow(cw_buffer *buffer, size_t extra);
void cw_buffer_free(cw_buffer *buffer);

static inline cw_bytes cw_buffer_bytes(const cw_buffer *buffer) {
    return (cw_bytes){buffer->data, buffer->size};
}

/* Appends `size` uninitialised bytes, and returns where they start. */
static inline uint8_t *cw_buffer_extend(cw_buffer *buffer, size_t size) {
    if (!buffer->data || size > buffer->capacity - buffer->size) {
        cw_buffer_grow(buffer, size);
    }
    buffer->size += size;
    return buffer->data + buffer->size - size;
}

static inline void cw_write_bytes(cw_buffer *buffer, const void *bytes, size_t size) {
    if (size) {
        memcpy(cw_buffer_extend(buffer, size), bytes, size);
    }
}

static inline void cw_write_u8(cw_buffer *buffer, uint8_t value) {
    *cw_buffer_extend(buffer, 1) = value;
}

/* Writes the low `width` bytes. */
static inline void cw_write_fixed(cw_buffer *buffer, uint64_t value, unsigned width) {
    uint8_t *out = cw_buffer_extend(buffer, width);
    for (unsigned i = 0; i < width; i++) {
        out[i] = (uint8_t)(value >> (8 * i));
    }
}

static inline void cw_write_varint(cw_buffer *buffer, uint64_t value) {
    for (; value >= 0x80; value >>= 7) {
        cw_write_u8(buffer, (uint8_t)(value | 0x80));
    }
    cw_write_u8(buffer, (uint8_t)value);
}

static inline size_t cw_varint_size(uint64_t value) {
    size_t size = 1;
    for (; value >= 0x80; value >>= 7) {
        size++;
    }
    return size;
}

static inline uint64_t cw_zigzag(int64_t value) {
    return value < 0 ? ~((uint64_t)value << 1) : (uint64_t)value << 1;
}

static inline void cw_write_signed(cw_buffer *buffer, int64_t value) {
    cw_write_varint(buffer, cw_zigzag(value));
}

/* Writes a varint length, then the bytes. */
static inline void cw_write_sized(cw_buffer *buffer, cw_bytes bytes) {
    cw_write_varint(buffer, bytes.size);
    cw_write_bytes(buffer, bytes.data, bytes.size);
}

/* Reads untrusted bytes. After a bad read `failed` stays set, nothing is left and every read gives
 * zero, so callers check once, at the end. */
typedef struct cw_reader {
    const uint8_t *next;
    size_t left;
    bool failed;
} cw_reader;

static inline cw_reader cw_reader_of(cw_bytes bytes) {
    return (cw_reader){.next = bytes.data, .left = bytes.size};
}

static inline void cw_reader_fail(cw_reader *reader) {
    reader->failed = true;
    reader->left = 0;
}

static inline cw_bytes cw_read_bytes(cw_reader *reader, uint64_t size) {
    if (size > reader->left) {
        cw_reader_fail(reader);
        size = 0;
    }
    cw_bytes bytes = {reader->next, (size_t)size};
    if (size) {
        reader->next += size;
        reader->left -= size;
    }
    return bytes;
}

static inline uint64_t cw_read_fixed(cw_reader *reader, unsigned width) {
    cw_bytes bytes = cw_read_bytes(reader, width);
    uint64_t value = 0;
    for (size_t i = 0; i < bytes.size; i++) {
        value |= (uint64_t)bytes.data[i] << (8 * i);
    }
    return value;
}

static inline uint8_t cw_read_u8(cw_reader *reader) {
    return (uint8_t)cw_read_fixed(reader, 1);
}

uint64_t cw_read_varint(cw_reader *reader);
/* A varint that fails above `maximum`. */
uint32_t cw_read_bounded(cw_reader *reader, uint32_t maximum);
int64_t cw_read_signed(cw_reader *reader);
cw_bytes cw_read_sized(cw_reader *reader);
