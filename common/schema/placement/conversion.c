/* From the text of a key to a value of a property's type. */
#include "common/schema/placement/placement.h"

#include <float.h>

#include "common/schema/codec.h"
#include "common/schema/load/literal.h"

#define SEPARATORS " \t\r\n,"

static bool is_number(const cw_type *type) {
    return type->kind == CW_TYPE_INT || type->kind == CW_TYPE_UINT || type->kind == CW_TYPE_FLOAT;
}

static bool is_text(const cw_type *type) {
    return type->kind == CW_TYPE_STRING || type->kind == CW_TYPE_UNICODE ||
           type->kind == CW_TYPE_BLOB;
}

bool cw_is_placeable(const cw_type *type) {
    if (cw_is_sequence(type)) {
        return is_number(type->element) || is_text(type->element);
    }
    return is_number(type) || is_text(type) || cw_is_python(type) || type->kind == CW_TYPE_VECTOR;
}

char *cw_placed_text(const cw_level *level, const char *raw) {
    char *text = cw_copy_string(raw);
    if (level->format == CW_LEVEL_TMX || level->format == CW_LEVEL_TMJ) {
        return text;
    }
    char *out = text;
    for (; *raw; raw++) {
        bool is_escape = raw[0] == '\\' && raw[1] == 'n';
        *out++ = (char)(is_escape ? '\n' : *raw);
        raw += is_escape;
    }
    *out = '\0';
    return text;
}

/* Like atof and atoi, this ignores what follows the number, and an integer drops its fraction. */
static bool read_number(const cw_type *type, const char *text, cw_value *value, cw_error *error) {
    bool is_true = cw_same_letters(text, "true");
    if (is_true || cw_same_letters(text, "false")) {
        *value = (cw_value){.kind = CW_VALUE_INT, .integer = is_true};
    } else if (!cw_parse_number(text + strspn(text, " \t"), value)) {
        return cw_fail(error, "it is not a number");
    }
    double real = cw_number_as_real(value);
    bool is_single = type->size == sizeof(float);
    if (type->kind == CW_TYPE_FLOAT && (!is_single || fabs(real) <= FLT_MAX)) {
        *value = (cw_value){.kind = CW_VALUE_FLOAT, .real = is_single ? (float)real : real};
    } else if (type->kind == CW_TYPE_FLOAT || fabs(real) >= 0x1p63) {
        return value->kind != CW_VALUE_FLOAT || cw_fail(error, "it does not fit %s", type->name);
    } else if (value->kind == CW_VALUE_FLOAT) {
        *value = (cw_value){.kind = CW_VALUE_INT, .integer = (int64_t)real};
    }
    return true;
}

static bool read_scalar(const cw_type *type, const char *text, cw_value *value, cw_error *error) {
    if (is_number(type)) {
        return read_number(type, text, value, error);
    }
    *value = cw_value_of_bytes(type->kind == CW_TYPE_BLOB ? CW_VALUE_BYTES : CW_VALUE_TEXT, text,
                               strlen(text));
    return true;
}

/* Tiled's #RRGGBB or #AARRGGBB, as red, green, blue and alpha from 0 to 1. */
static bool read_colour(const char *text, cw_value *value) {
    size_t digits = *text == '#' ? strspn(text + 1, "0123456789abcdefABCDEF") : 0;
    if ((digits != 6 && digits != 8) || text[1 + digits] || value->count < 3) {
        return false;
    }
    static const unsigned shifts[] = {16, 8, 0, 24};
    unsigned long bits = strtoul(text + 1, NULL, 16) | (digits == 6 ? 0xFF000000UL : 0);
    for (uint32_t i = 0; i < value->count; i++) {
        value->vector[i] = (float)(bits >> shifts[i] & 0xFF) / 255;
    }
    return true;
}

static bool read_vector(const cw_type *type, const char *text, cw_value *value, cw_error *error) {
    *value = (cw_value){.kind = CW_VALUE_VECTOR, .count = type->size};
    if (read_colour(text, value)) {
        return true;
    }
    for (uint32_t i = 0; i < type->size; i++) {
        cw_value number;
        text = cw_parse_number(text + strspn(text, SEPARATORS), &number);
        if (!text || fabs(cw_number_as_real(&number)) > FLT_MAX) {
            return cw_fail(error, "it is not %u numbers", type->size);
        }
        value->vector[i] = (float)cw_number_as_real(&number);
    }
    return true;
}

static bool read_list(const cw_type *type, char *text, cw_value *value, cw_error *error) {
    CW_ARRAY(const char *) words = {0};
    char *rest = NULL;
    for (char *word = strtok_r(text, SEPARATORS, &rest); word;
         word = strtok_r(NULL, SEPARATORS, &rest)) {
        cw_array_push(&words, word);
    }
    *value = cw_value_of_items(type->kind == CW_TYPE_ARRAY ? CW_VALUE_LIST : CW_VALUE_TUPLE,
                               words.count);
    bool is_read = true;
    for (uint32_t i = 0; is_read && i < words.count; i++) {
        is_read = read_scalar(type->element, words.items[i], &value->items[i], NULL) ||
                  cw_fail(error, "its item '%.40s' is no %s", words.items[i], type->element->name);
    }
    cw_array_free(&words);
    return is_read;
}

static bool read_value(const cw_type *type, char *text, cw_value *value, cw_error *error) {
    if (!cw_is_placeable(type)) {
        return cw_fail(error, "a level cannot give a %s", type->name);
    }
    if (type->kind == CW_TYPE_VECTOR) {
        return read_vector(type, text, value, error);
    }
    if (cw_is_sequence(type)) {
        return read_list(type, text, value, error);
    }
    return (cw_is_python(type) && cw_parse_literal(text, value)) ||
           read_scalar(type, text, value, error);
}

bool cw_placed_property(const cw_level *level, const cw_level_entity *entity,
                        const cw_property *property, cw_value *value, cw_error *error) {
    const cw_type *type = property->type;
    const char *raw = cw_level_value(entity, property->name);
    *value = (cw_value){0};
    if (error) {
        error->message[0] = '\0';
    }
    if (!raw || (!is_text(type) && !raw[strspn(raw, " \t")])) {
        return false;
    }
    char *text = is_text(type) ? cw_placed_text(level, raw) : cw_copy_string(raw);
    bool is_read = read_value(type, text, value, error) && cw_value_check(type, value, error);
    free(text);
    if (!is_read) {
        cw_value_free(value);
    }
    return is_read;
}
