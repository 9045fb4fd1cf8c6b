#include "common/core/text.h"
#include "common/schema/load/literal.h"
#include "common/schema/load/xml.h"

static bool starts_with(cw_bytes bytes, size_t at, const char *prefix) {
    size_t size = strlen(prefix);
    return bytes.size - at >= size && !memcmp(bytes.data + at, prefix, size);
}

/* Where the next `marker` ends, or 0 if there is none. */
static size_t end_of(cw_bytes bytes, size_t at, const char *marker) {
    for (; at < bytes.size; at++) {
        if (starts_with(bytes, at, marker)) {
            return at + strlen(marker);
        }
    }
    return 0;
}

static void write_string(cw_buffer *out, const char *string) {
    cw_write_bytes(out, string, strlen(string));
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

/* Every line ends in LF, and the control characters that XML forbids become spaces. */
static void normalise_controls(cw_buffer *text) {
    size_t size = 0;
    for (size_t at = 0; at < text->size; at++) {
        uint8_t byte = text->data[at];
        if (byte == '\r' && at + 1 < text->size && text->data[at + 1] == '\n') {
            continue;
        }
        bool is_forbidden = byte < ' ' && byte != '\n' && byte != '\t';
        text->data[size++] = byte == '\r' ? '\n' : is_forbidden ? ' ' : byte;
    }
    text->size = size;
}

static bool starts_reference(cw_bytes text, size_t at) {
    static const char *const names[] = {"&lt;", "&gt;", "&amp;", "&quot;", "&apos;", "&#"};
    for (size_t i = 0; i < CW_COUNT_OF(names); i++) {
        if (starts_with(text, at, names[i])) {
            return true;
        }
    }
    return false;
}

static bool starts_markup(cw_bytes text, size_t at) {
    uint8_t next = at + 1 < text.size ? text.data[at + 1] : ' ';
    bool is_letter = (next | 0x20) >= 'a' && (next | 0x20) <= 'z';
    return text.data[at] == '<' && (is_letter || next >= 0x80 || strchr("/!?_:", next));
}

/* Drops a comment or declaration but for its line ends, and copies CDATA. Returns where it ends,
 * or `at` if none starts there. */
static size_t clean_section(cw_bytes text, size_t at, cw_buffer *out) {
    static const char *const markers[][2] = {{"<![CDATA[", "]]>"}, {"<!--", "-->"}, {"<?", "?>"}};
    for (size_t i = 0; i < CW_COUNT_OF(markers); i++) {
        if (!starts_with(text, at, markers[i][0])) {
            continue;
        }
        size_t end = end_of(text, at + 2, markers[i][1]);
        if (!end) {
            write_string(out, "<!--"); /* expat reports it, unless the root has ended */
            return text.size;
        }
        for (; at < end; at++) {
            if (i == 0 || text.data[at] == '\n') {
                cw_write_u8(out, text.data[at]);
            }
        }
        break;
    }
    return at;
}

static void clean_markup(cw_bytes text, cw_buffer *out) {
    bool has_begun = false;
    for (size_t at = 0; at < text.size;) {
        uint8_t byte = text.data[at];
        size_t end = byte == '<' ? clean_section(text, at, out) : at;
        if (end > at) {
            at = end;
            continue;
        }
        bool is_markup = starts_markup(text, at);
        has_begun |= is_markup;
        if (!has_begun && byte != '\n') {
            cw_write_u8(out, ' '); /* a BOM, or stray text before the root */
        } else if (byte == '<' && !is_markup) {
            write_string(out, "&lt;");
        } else if (byte == '&' && !starts_reference(text, at)) {
            write_string(out, "&amp;");
        } else if (byte == '>' && at >= 2 && starts_with(text, at - 2, "]]")) {
            write_string(out, "&gt;");
        } else {
            cw_write_u8(out, byte);
        }
        at++;
    }
}

static bool declares_latin1(cw_bytes text) {
    static const char *const names[] = {"8859-1\"", "8859-1'", "1252", "atin1", "atin-1"};
    cw_bytes declaration = {text.data, starts_with(text, 0, "<?xml") ? end_of(text, 0, "?>") : 0};
    for (size_t i = 0; i < CW_COUNT_OF(names); i++) {
        if (end_of(declaration, 0, names[i])) {
            return true;
        }
    }
    return false;
}

/* Windows-1252, the superset of Latin-1 that editors really write. Returns the first line that is
 * not ASCII. */
static uint32_t convert_latin1(cw_buffer *text) {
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

uint32_t cw_xml_clean(cw_bytes bytes, cw_buffer *out) {
    cw_buffer text = {0};
    if (!convert_wide(bytes, &text)) {
        cw_write_bytes(&text, bytes.data, bytes.size);
    }
    normalise_controls(&text);
    clean_markup(cw_buffer_bytes(&text), out);
    /* The comments are gone by now, so their encoding does not matter. */
    uint32_t line = cw_is_utf8(out->data, out->size) ? 0 : convert_latin1(out);
    if (declares_latin1(cw_buffer_bytes(&text))) {
        line = 0;
    }
    cw_buffer_free(&text);
    return line;
}
