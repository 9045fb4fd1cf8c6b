#include "client/api/arguments.h"

#include <float.h>
#include <math.h>

#include "common/core/text.h"
#include "common/schema/codec.h"

struct cw_arguments {
    /* The outermost list, and the containers that have begun and not ended. */
    cw_value open[CW_MAX_VALUE_DEPTH + 1];
    uint32_t depth;
    const char *mistake;
};

cw_arguments *cw_arguments_create(void) {
    cw_arguments *arguments = cw_alloc(1, sizeof *arguments);
    arguments->open[0].kind = CW_VALUE_LIST;
    return arguments;
}

void cw_arguments_free(cw_arguments *arguments) {
    for (uint32_t i = 0; arguments && i <= arguments->depth; i++) {
        cw_value_free(&arguments->open[i]);
    }
    free(arguments);
}

static void add(cw_arguments *arguments, cw_value value) {
    cw_value *list = &arguments->open[arguments->depth];
    list->items = cw_array_grow(list->items, &list->capacity, list->count + 1, sizeof value);
    list->items[list->count++] = value;
}

void cw_arguments_add_none(cw_arguments *arguments) {
    add(arguments, (cw_value){0});
}

void cw_arguments_add_bool(cw_arguments *arguments, bool value) {
    add(arguments, (cw_value){.kind = CW_VALUE_BOOL, .integer = value});
}

void cw_arguments_add_int(cw_arguments *arguments, int64_t value) {
    add(arguments, (cw_value){.kind = CW_VALUE_INT, .integer = value});
}

void cw_arguments_add_uint(cw_arguments *arguments, uint64_t value) {
    cw_value_kind kind = value > INT64_MAX ? CW_VALUE_UINT : CW_VALUE_INT;
    add(arguments, (cw_value){.kind = kind, .unsigned_integer = value});
}

void cw_arguments_add_float(cw_arguments *arguments, double value) {
    add(arguments, (cw_value){.kind = CW_VALUE_FLOAT, .real = value});
}

static void add_sized(cw_arguments *arguments, cw_value_kind kind, const void *bytes, size_t size) {
    if (size > CW_MAX_VALUE_SIZE) {
        arguments->mistake = "text or bytes are over 1 MiB";
    } else {
        add(arguments, cw_value_of_bytes(kind, size ? bytes : "", size));
    }
}

void cw_arguments_add_text(cw_arguments *arguments, const char *text) {
    add_sized(arguments, CW_VALUE_TEXT, text, strlen(text));
}

void cw_arguments_add_bytes(cw_arguments *arguments, const void *bytes, size_t size) {
    add_sized(arguments, CW_VALUE_BYTES, bytes, size);
}

void cw_arguments_add_vector(cw_arguments *arguments, const float *components, uint32_t count) {
    cw_value vector = {.kind = CW_VALUE_VECTOR, .count = count};
    if (count < 2 || count > CW_COUNT_OF(vector.vector)) {
        arguments->mistake = "a vector has 2, 3 or 4 components";
    } else {
        memcpy(vector.vector, components, count * sizeof *components);
        add(arguments, vector);
    }
}

void cw_arguments_add_data(cw_arguments *arguments, cw_data data) {
    if (data.value) {
        add(arguments, cw_value_copy(data.value));
    } else {
        arguments->mistake = "a missing value was added";
    }
}

static void begin(cw_arguments *arguments, cw_value_kind kind) {
    if (arguments->depth == CW_MAX_VALUE_DEPTH) {
        arguments->mistake = "containers are nested too deeply";
    } else {
        arguments->open[++arguments->depth] = (cw_value){.kind = kind};
    }
}

void cw_arguments_begin_list(cw_arguments *arguments) {
    begin(arguments, CW_VALUE_LIST);
}

void cw_arguments_begin_dict(cw_arguments *arguments) {
    begin(arguments, CW_VALUE_DICT);
}

void cw_arguments_end(cw_arguments *arguments) {
    if (arguments->depth) {
        cw_value ended = arguments->open[arguments->depth--];
        add(arguments, ended);
    } else if (!arguments->mistake) {
        arguments->mistake = "an end has no beginning";
    }
}

const cw_value *cw_arguments_list(const cw_arguments *arguments, cw_error *error) {
    static const cw_value nothing = {.kind = CW_VALUE_LIST};
    if (arguments && (arguments->mistake || arguments->depth)) {
        cw_fail(error, "%s", arguments->mistake ? arguments->mistake : "a container has no end");
        return NULL;
    }
    return arguments ? &arguments->open[0] : &nothing;
}

/* ---- Conversion. What does not fit is copied as it is, and cw_value_check says why. ---- */

static cw_value convert(const cw_type *type, const cw_value *given);

static bool is_number(const cw_value *value) {
    return value->kind >= CW_VALUE_BOOL && value->kind <= CW_VALUE_FLOAT;
}

static bool is_sequence(const cw_value *value) {
    return value->kind == CW_VALUE_LIST || value->kind == CW_VALUE_TUPLE;
}

static bool fits_float(double number) {
    return !isfinite(number) || fabs(number) <= FLT_MAX;
}

static cw_value to_float(const cw_type *type, const cw_value *given) {
    double number = cw_data_float((cw_data){given, NULL});
    bool is_rounded = type->size == sizeof(float) && fits_float(number);
    return (cw_value){.kind = CW_VALUE_FLOAT, .real = is_rounded ? (float)number : number};
}

static cw_value to_vector(const cw_value *given) {
    cw_value vector = {.kind = CW_VALUE_VECTOR, .count = given->count};
    for (uint32_t i = 0; i < given->count; i++) {
        double number = cw_data_float((cw_data){&given->items[i], NULL});
        if (i == CW_COUNT_OF(vector.vector) || !is_number(&given->items[i]) ||
            !fits_float(number)) {
            return cw_value_copy(given);
        }
        vector.vector[i] = (float)number;
    }
    return vector;
}

static cw_value to_sequence(const cw_type *type, const cw_value *given) {
    bool is_tuple = type->kind == CW_TYPE_TUPLE || type->kind == CW_TYPE_PY_TUPLE;
    cw_value sequence = cw_value_of_items(is_tuple ? CW_VALUE_TUPLE : CW_VALUE_LIST, given->count);
    for (uint32_t i = 0; i < given->count; i++) {
        sequence.items[i] = convert(cw_item_type(type, i), &given->items[i]);
    }
    return sequence;
}

/* A field that is not given stays None, which the check then names. */
static cw_value to_record(const cw_type *type, const cw_value *given) {
    if (given->count > 2 * type->field_count) {
        return cw_value_of_items(CW_VALUE_RECORD, (given->count + 1) / 2);
    }
    cw_value record = cw_value_of_items(CW_VALUE_RECORD, type->field_count);
    for (uint32_t field = 0; field < type->field_count; field++) {
        for (uint32_t i = 0; i + 1 < given->count; i += 2) {
            const cw_value *key = &given->items[i];
            if (key->kind == CW_VALUE_TEXT && strcmp(key->bytes, type->fields[field].name) == 0) {
                record.items[field] = convert(type->fields[field].type, key + 1);
                break;
            }
        }
    }
    return record;
}

static cw_value convert_scalar(const cw_type *type, const cw_value *given) {
    cw_value value = cw_value_copy(given);
    bool is_string = value.kind == CW_VALUE_TEXT || value.kind == CW_VALUE_BYTES;
    if (type->kind <= CW_TYPE_UINT && value.kind == CW_VALUE_BOOL) {
        value.kind = CW_VALUE_INT;
    } else if (type->kind == CW_TYPE_MAILBOX && value.kind == CW_VALUE_INT) {
        value.kind = CW_VALUE_ENTITY;
    } else if (type->kind == CW_TYPE_BLOB && is_string) {
        value.kind = CW_VALUE_BYTES;
    } else if (type->kind == CW_TYPE_STRING && is_string) {
        value.kind = cw_is_utf8(value.bytes, value.count) ? CW_VALUE_TEXT : CW_VALUE_BYTES;
    }
    return value;
}

static cw_value convert(const cw_type *type, const cw_value *given) {
    switch (type->kind) {
    case CW_TYPE_FLOAT:
        return is_number(given) ? to_float(type, given) : cw_value_copy(given);
    case CW_TYPE_VECTOR:
        return is_sequence(given) ? to_vector(given) : cw_value_copy(given);
    case CW_TYPE_ARRAY:
    case CW_TYPE_TUPLE:
    case CW_TYPE_PY_TUPLE:
        return is_sequence(given) ? to_sequence(type, given) : cw_value_copy(given);
    case CW_TYPE_FIXED_DICT:
        return given->kind == CW_VALUE_DICT ? to_record(type, given) : cw_value_copy(given);
    default:
        return convert_scalar(type, given);
    }
}

bool cw_argument_convert(const cw_type *type, const cw_value *given, cw_value *out,
                         cw_error *error) {
    *out = convert(type, given);
    if (!cw_value_check(type, out, error)) {
        cw_value_free(out);
        return false;
    }
    return true;
}
