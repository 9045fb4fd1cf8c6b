#include "common/core/text.h"
#include "common/source/encoding.h"
#include "common/source/xml.h"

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

/* XML forbids these. */
static void blank_controls(cw_buffer *text) {
    for (size_t at = 0; at < text->size; at++) {
        uint8_t byte = text->data[at];
        text->data[at] = byte < ' ' && byte != '\n' && byte != '\t' ? ' ' : byte;
    }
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

uint32_t cw_xml_clean(cw_bytes bytes, cw_buffer *out) {
    cw_buffer text = {0};
    cw_decode_text(bytes, &text);
    blank_controls(&text);
    clean_markup(cw_buffer_bytes(&text), out);
    /* The comments are gone by now, so their encoding does not matter. */
    uint32_t line = cw_is_utf8(out->data, out->size) ? 0 : cw_convert_latin1(out);
    if (declares_latin1(cw_buffer_bytes(&text))) {
        line = 0;
    }
    cw_buffer_free(&text);
    return line;
}
