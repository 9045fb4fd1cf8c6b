#include "common/core/text.h"

#include <stdint.h>
#include <stdio.h>

#include "common/core/buffer.h"

/* Returns the size of the character that starts `bytes`, or 0 if it is not UTF-8. */
static size_t decode(const uint8_t *bytes, size_t size, uint32_t *code) {
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    if (bytes[0] < 0x80) {
        *code = bytes[0];
        return 1;
    }
    size_t length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4 || length > size) {
        return 0;
    }
    *code = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80) {
            return 0;
        }
        *code = *code << 6 | (bytes[i] & 0x3fU);
    }
    bool is_surrogate = *code >= 0xd800 && *code <= 0xdfff;
    return *code < smallest[length] || *code > 0x10ffff || is_surrogate ? 0 : length;
}

static bool is_control(uint32_t code) {
    return code < 0x20 || (code >= 0x7f && code <= 0x9f) || code == 0x2028 || code == 0x2029;
}

static bool is_text(const uint8_t *bytes, size_t size, bool allow_controls) {
    for (size_t at = 0; at < size;) {
        uint32_t code = 0;
        size_t length = decode(bytes + at, size - at, &code);
        if (!length || (!allow_controls && is_control(code))) {
            return false;
        }
        at += length;
    }
    return true;
}

bool cw_is_utf8(const void *bytes, size_t size) {
    return is_text(bytes, size, true);
}

bool cw_is_printable(const void *bytes, size_t size) {
    return is_text(bytes, size, false);
}

char *cw_printable(const void *bytes, size_t size) {
    const uint8_t *in = bytes;
    cw_buffer out = {0};
    for (size_t at = 0; at < size;) {
        uint32_t code = 0;
        size_t length = decode(in + at, size - at, &code);
        if (length && !is_control(code)) {
            cw_write_bytes(&out, in + at, length);
            at += length;
        } else {
            char escape[5];
            snprintf(escape, sizeof escape, "\\x%02x", in[at++]);
            cw_write_bytes(&out, escape, 4);
        }
    }
    cw_write_u8(&out, 0);
    return (char *)out.data;
}
