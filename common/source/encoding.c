#include "common/source/encoding.h"

void cw_write_code_point(cw_buffer *out, uint32_t code) {
    static const uint8_t leads[] = {0, 0xc0, 0xe0, 0xf0};
    if (code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff)) {
        code = 0xfffd;
    }
    unsigned extra = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    cw_write_u8(out, (uint8_t)(leads[extra] | code >> (6 * extra)));
    while (extra--) {
        cw_write_u8(out, (uint8_t)(0x80 | (code >> (6 * extra) & 0x3f)));
    }
}

static uint32_t unit_at(cw_bytes bytes, size_t at, size_t width, bool is_big_endian) {
    uint32_t unit = 0;
    for (size_t i = 0; i < width && at + width <= bytes.size; i++) {
        unit = unit << 8 | bytes.data[at + (is_big_endian ? i : width - 1 - i)];
    }
    return unit;
}

/* Converts UTF-16 or UTF-32, known by a BOM or by the zeros of a first character in ASCII. */
static bool convert_wide(cw_bytes bytes, cw_buffer *out) {
    for (unsigned form = 0; form < 4; form++) {
        size_t width = form < 2 ? 4 : 2;
        bool is_big_endian = form % 2;
        uint32_t first = unit_at(bytes, 0, width, is_big_endian);
        if (first != 0xfeff && (first == 0 || first > 0x7f)) {
            continue;
        }
        for (size_t at = 0; at + width <= bytes.size; at += width) {
            uint32_t code = unit_at(bytes, at, width, is_big_endian);
            uint32_t low = unit_at(bytes, at + width, width, is_big_endian);
            if (code >> 10 == 0xd800 >> 10 && low >> 10 == 0xdc00 >> 10) {
                code = 0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff));
                at += width;
            }
            cw_write_code_point(out, code);
        }
        return true;
    }
    return false;
}

void cw_decode_text(cw_bytes bytes, cw_buffer *text) {
    if (!convert_wide(bytes, text)) {
        cw_write_bytes(text, bytes.data, bytes.size);
    }
    size_t size = 0;
    bool has_bom = text->size >= 3 && !memcmp(text->data, "\xef\xbb\xbf", 3);
    for (size_t at = has_bom ? 3 : 0; at < text->size; at++) {
        uint8_t byte = text->data[at];
        if (byte != '\r' || at + 1 == text->size || text->data[at + 1] != '\n') {
            text->data[size++] = byte == '\r' ? '\n' : byte;
        }
    }
    text->size = size;
}

uint32_t cw_convert_latin1(cw_buffer *text) {
    static const uint16_t from_0x80[32] = {
        0x20ac, 0x81,   0x201a, 0x192,  0x201e, 0x2026, 0x2020, 0x2021, 0x2c6,  0x2030, 0x160,
        0x2039, 0x152,  0x8d,   0x17d,  0x8f,   0x90,   0x2018, 0x2019, 0x201c, 0x201d, 0x2022,
        0x2013, 0x2014, 0x2dc,  0x2122, 0x161,  0x203a, 0x153,  0x9d,   0x17e,  0x178};
    cw_buffer converted = {0};
    uint32_t line = 1;
    bool is_ascii = true;
    for (size_t at = 0; at < text->size; at++) {
        uint8_t byte = text->data[at];
        is_ascii &= byte < 0x80;
        line += is_ascii && byte == '\n';
        cw_write_code_point(&converted,
                            byte >= 0x80 && byte < 0xa0 ? from_0x80[byte - 0x80] : byte);
    }
    cw_buffer_free(text);
    *text = converted;
    return line;
}
