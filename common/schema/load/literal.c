#include "common/schema/load/literal.h"

#include <errno.h>
#include <math.h>

#include "common/core/array.h"
#include "common/source/encoding.h"

#define DIGITS "0123456789"

typedef struct parser {
    const char *next;
    uint32_t depth;
} parser;

static bool parse_value(parser *self, cw_value *value);

double cw_number_as_real(const cw_value *number) {
    if (number->kind == CW_VALUE_FLOAT) {
        return number->real;
    }
    return number->kind == CW_VALUE_UINT ? (double)number->unsigned_integer
                                         : (double)number->integer;
}

static const char *parse_integer(const char *digits, int base, bool is_negative, cw_value *value) {
    char *end = NULL;
    errno = 0;
    uint64_t magnitude = strtoull(digits, &end, base);
    if (errno || (is_negative && magnitude > (uint64_t)INT64_MAX + 1)) {
        return NULL;
    }
    *value =
        (cw_value){.kind = magnitude > INT64_MAX && !is_negative ? CW_VALUE_UINT : CW_VALUE_INT,
                   .unsigned_integer = is_negative ? 0 - magnitude : magnitude};
    return end;
}

const char *cw_parse_number(const char *text, cw_value *value) {
    *value = (cw_value){0};
    bool is_negative = *text == '-';
    const char *whole = text + (is_negative || *text == '+');
    size_t whole_size = strspn(whole, DIGITS);
    const char *fraction = whole + whole_size + (whole[whole_size] == '.');
    size_t fraction_size = strspn(fraction, DIGITS);
    if (!whole_size && !fraction_size) {
        return NULL;
    }
    const char *end = fraction + fraction_size;
    double exponent = 0;
    if ((*end | 0x20) == 'e' && strspn(end + 1 + (end[1] == '-' || end[1] == '+'), DIGITS)) {
        char *exponent_end = NULL;
        exponent = (double)strtol(end + 1, &exponent_end, 10);
        end = exponent_end;
    }
    if (end == whole + whole_size && parse_integer(whole, 10, is_negative, value)) {
        return end;
    }
    /* strtod wants the locale's decimal point, so it gets a number that needs none. */
    char *plain = cw_format("%.*s%.*se%.0f", (int)whole_size, whole, (int)fraction_size, fraction,
                            exponent - (double)fraction_size);
    double real = strtod(plain, NULL);
    free(plain);
    if (!isfinite(real)) {
        return NULL;
    }
    *value = (cw_value){.kind = CW_VALUE_FLOAT, .real = is_negative ? -real : real};
    return end;
}

static bool take(parser *self, const char *token) {
    self->next += strspn(self->next, " \t\n");
    size_t size = strlen(token);
    bool is_there = !strncmp(self->next, token, size);
    self->next += is_there ? size : 0;
    return is_there;
}

/* Reads up to `limit` digits, and returns how many there were. */
static unsigned take_digits(parser *self, unsigned base, unsigned limit, uint32_t *code) {
    static const char digits[] = DIGITS "abcdef";
    unsigned count = 0;
    for (; count < limit && *self->next >= '0'; count++, self->next++) {
        const char *digit = memchr(digits, *self->next | 0x20, base);
        if (!digit) {
            break;
        }
        *code = *code * base + (uint32_t)(digit - digits);
    }
    return count;
}

static bool parse_escape(parser *self, bool is_bytes, cw_buffer *out) {
    static const char letters[] = "\\'\"abfnrtv";
    static const char meanings[] = "\\'\"\a\b\f\n\r\t\v";
    char letter = *self->next;
    const char *simple = letter ? strchr(letters, letter) : NULL;
    unsigned width = letter == 'x' ? 2 : is_bytes ? 0 : letter == 'u' ? 4 : letter == 'U' ? 8 : 0;
    uint32_t code = 0;
    self->next += simple || width;
    if (simple) {
        code = (uint8_t)meanings[simple - letters];
    } else if (width && take_digits(self, 16, width, &code) != width) {
        return false;
    } else if (!width && !take_digits(self, 8, 3, &code)) {
        code = '\\';
    }
    if (is_bytes) {
        cw_write_u8(out, (uint8_t)code);
    } else {
        cw_write_code_point(out, code);
    }
    return true;
}

static bool parse_string(parser *self, size_t prefix_size, cw_value *value) {
    bool is_bytes = strcspn(self->next, "bB'\"") < prefix_size;
    bool is_raw = strcspn(self->next, "rR'\"") < prefix_size;
    char quote = self->next[prefix_size];
    self->next += prefix_size + 1;
    cw_buffer bytes = {0};
    bool is_good = true;
    while (is_good && *self->next && *self->next != quote) {
        char byte = *self->next++;
        if (byte == '\\' && !is_raw) {
            is_good = parse_escape(self, is_bytes, &bytes);
        } else {
            cw_write_u8(&bytes, (uint8_t)byte);
        }
    }
    is_good = is_good && *self->next == quote;
    if (is_good) {
        self->next++;
        *value =
            cw_value_of_bytes(is_bytes ? CW_VALUE_BYTES : CW_VALUE_TEXT, bytes.data, bytes.size);
    }
    cw_buffer_free(&bytes);
    return is_good;
}

static bool take_closer(parser *self, const char *closer) {
    return take(self, closer) && (*closer || !*self->next);
}

/* Reads up to `closer`, which is "" for the end of the text. */
static bool parse_items(parser *self, cw_value_kind kind, const char *closer, cw_value *value) {
    cw_value list = cw_value_of_items(kind, 0);
    bool is_good = self->depth++ <= CW_MAX_VALUE_DEPTH;
    bool has_comma = true;
    while (is_good && !take_closer(self, closer)) {
        cw_value item = {0};
        is_good = has_comma && parse_value(self, &item);
        cw_array_push(&list, item);
        if (kind == CW_VALUE_DICT && list.count % 2) {
            is_good = is_good && take(self, ":") && !take_closer(self, closer);
        } else {
            has_comma = take(self, ",");
        }
    }
    self->depth--;
    if (!is_good) {
        cw_value_free(&list);
    }
    *value = list;
    if (is_good && kind == CW_VALUE_TUPLE && list.count == 1 && !has_comma) {
        *value = list.items[0]; /* brackets alone make no tuple */
        free(list.items);
    }
    return is_good;
}

static bool parse_numeric(parser *self, cw_value *value) {
    bool is_negative = take(self, "-0x");
    bool is_hex = is_negative || take(self, "0x");
    const char *end = NULL;
    if (!is_hex) {
        end = cw_parse_number(self->next, value);
    } else if (strspn(self->next, DIGITS "abcdefABCDEF")) {
        end = parse_integer(self->next, 16, is_negative, value);
    }
    if (end) {
        self->next = end + (*end == 'L'); /* Python 2's long */
    }
    return end != NULL;
}

static bool parse_value(parser *self, cw_value *value) {
    if (take(self, "None")) {
        return true;
    }
    bool is_true = take(self, "True") || take(self, "true");
    if (is_true || take(self, "False") || take(self, "false")) {
        *value = (cw_value){.kind = CW_VALUE_BOOL, .integer = is_true};
        return true;
    }
    if (take(self, "[")) {
        return parse_items(self, CW_VALUE_LIST, "]", value);
    }
    if (take(self, "(")) {
        return parse_items(self, CW_VALUE_TUPLE, ")", value);
    }
    if (take(self, "{")) {
        return parse_items(self, CW_VALUE_DICT, "}", value);
    }
    size_t prefix_size = strspn(self->next, "bBrRuU");
    if (prefix_size <= 2 && (self->next[prefix_size] == '\'' || self->next[prefix_size] == '"')) {
        return parse_string(self, prefix_size, value);
    }
    return parse_numeric(self, value);
}

bool cw_parse_literal(const char *text, cw_value *value) {
    parser self = {.next = text};
    return parse_items(&self, CW_VALUE_TUPLE, "", value);
}
