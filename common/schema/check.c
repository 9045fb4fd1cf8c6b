/* Whether a value is of its type, and if not, a message for the script's author. */
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "common/core/text.h"
#include "common/schema/nested.h"

enum {
    MAX_SHOWN_KEY_SIZE = 40
};

cw_place cw_place_in(const cw_place *outer, const cw_type *container_type,
                     const cw_value *container, uint32_t index) {
    bool has_key = container->kind == CW_VALUE_DICT && index % 2 && index < container->count;
    return (cw_place){.outer = outer,
                      .container_type = container_type,
                      .container = container,
                      .index = index,
                      .depth = outer ? outer->depth + 1 : 1,
                      .key = has_key ? &container->items[index - 1] : NULL};
}

static void prepend_step(cw_error *error, const cw_place *place) {
    const cw_value *key = place->key;
    if (place->container->kind == CW_VALUE_RECORD) {
        cw_fail(error, ".%s%s", place->container_type->fields[place->index].name, error->message);
    } else if (place->container->kind != CW_VALUE_DICT) {
        cw_fail(error, "[%u]%s", place->index, error->message);
    } else if (key && key->kind == CW_VALUE_INT) {
        cw_fail(error, "[%" PRId64 "]%s", key->integer, error->message);
    } else if (key && key->kind == CW_VALUE_TEXT && key->count <= MAX_SHOWN_KEY_SIZE &&
               cw_is_printable(key->bytes, key->count)) {
        cw_fail(error, "['%s']%s", key->bytes, error->message);
    } else {
        cw_fail(error, "[...]%s", error->message);
    }
}

bool cw_fail_at(cw_error *error, const cw_place *place, const char *format, ...) {
    if (!error) {
        return false;
    }
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    if (place) {
        cw_fail(error, ": %s", error->message);
    }
    for (; place; place = place->outer) {
        prepend_step(error, place);
    }
    return false;
}

static const char *describe(const cw_value *value) {
    static const char *const names[] = {
        [CW_VALUE_NONE] = "None",        [CW_VALUE_BOOL] = "a bool",
        [CW_VALUE_INT] = "an integer",   [CW_VALUE_UINT] = "an integer",
        [CW_VALUE_FLOAT] = "a float",    [CW_VALUE_TEXT] = "text",
        [CW_VALUE_BYTES] = "bytes",      [CW_VALUE_VECTOR] = "a vector",
        [CW_VALUE_LIST] = "a list",      [CW_VALUE_TUPLE] = "a tuple",
        [CW_VALUE_DICT] = "a dict",      [CW_VALUE_RECORD] = "a FIXED_DICT",
        [CW_VALUE_ENTITY] = "an entity",
    };
    return names[value->kind];
}

static bool kind_fits(const cw_type *type, cw_value_kind kind) {
    switch (type->kind) {
    case CW_TYPE_INT:
    case CW_TYPE_UINT:
        return kind == CW_VALUE_INT || kind == CW_VALUE_UINT;
    case CW_TYPE_FLOAT:
        return kind == CW_VALUE_FLOAT;
    case CW_TYPE_STRING:
        return kind == CW_VALUE_TEXT || kind == CW_VALUE_BYTES;
    case CW_TYPE_UNICODE:
        return kind == CW_VALUE_TEXT;
    case CW_TYPE_BLOB:
    case CW_TYPE_USER:
    case CW_TYPE_UDO_REF:
        return kind == CW_VALUE_BYTES;
    case CW_TYPE_VECTOR:
        return kind == CW_VALUE_VECTOR;
    case CW_TYPE_PYTHON:
        return kind != CW_VALUE_RECORD;
    case CW_TYPE_PY_DICT:
        return kind == CW_VALUE_DICT;
    case CW_TYPE_MAILBOX:
        return kind == CW_VALUE_ENTITY || kind == CW_VALUE_NONE;
    case CW_TYPE_PY_LIST:
    case CW_TYPE_ARRAY:
        return kind == CW_VALUE_LIST;
    case CW_TYPE_PY_TUPLE:
    case CW_TYPE_TUPLE:
        return kind == CW_VALUE_TUPLE;
    case CW_TYPE_FIXED_DICT:
        return kind == CW_VALUE_RECORD;
    }
    return false;
}

static bool check_integer(const cw_type *type, const cw_value *value, const cw_place *place,
                          cw_error *error) {
    bool is_large = value->kind == CW_VALUE_UINT;
    if (is_large && value->unsigned_integer <= INT64_MAX) {
        return cw_fail_at(error, place, "only an integer above INT64_MAX is held as unsigned");
    }
    if (cw_is_python(type)) {
        return true;
    }
    bool is_signed = type->kind == CW_TYPE_INT;
    uint64_t highest = UINT64_MAX >> (64 - 8 * type->size + is_signed);
    int64_t lowest = is_signed ? -(int64_t)highest - 1 : 0;
    bool is_negative = !is_large && value->integer < 0;
    if (is_negative ? value->integer >= lowest : value->unsigned_integer <= highest) {
        return true;
    }
    uint64_t magnitude = is_negative ? 0 - value->unsigned_integer : value->unsigned_integer;
    return cw_fail_at(error, place, "%s%" PRIu64 " is outside %s's range, %" PRId64 " to %" PRIu64,
                      is_negative ? "-" : "", magnitude, type->name, lowest, highest);
}

static bool check_items(const cw_type *type, const cw_value *value, const cw_place *place,
                        cw_error *error) {
    if (place && place->depth >= CW_MAX_VALUE_DEPTH) {
        return cw_fail_at(error, NULL, "containers are nested more than %d deep",
                          CW_MAX_VALUE_DEPTH);
    }
    bool is_record = value->kind == CW_VALUE_RECORD;
    uint32_t needed = is_record ? type->field_count : type->size;
    if ((is_record || needed) && value->count != needed) {
        return cw_fail_at(error, place, "%s needs %u %s, not %u", type->name, needed,
                          is_record ? "fields" : "items", value->count);
    }
    if (value->kind == CW_VALUE_DICT && value->count % 2) {
        return cw_fail_at(error, place, "a dict's last key has no value");
    }
    for (uint32_t i = 0; i < value->count; i++) {
        cw_place inner = cw_place_in(place, type, value, i);
        if (!cw_check_item(&inner, &value->items[i], error)) {
            return false;
        }
    }
    return value->kind != CW_VALUE_DICT || !cw_has_repeated_key(value) ||
           cw_fail_at(error, place, "a dict has the same key twice");
}

static bool check(const cw_type *type, const cw_value *value, const cw_place *place,
                  cw_error *error) {
    if (value->kind == CW_VALUE_NONE && type->allows_none) {
        return true;
    }
    if (!kind_fits(type, value->kind)) {
        return cw_fail_at(error, place, "expected %s, got %s", type->name, describe(value));
    }
    switch (value->kind) {
    case CW_VALUE_NONE:
    case CW_VALUE_BYTES:
        return true;
    case CW_VALUE_BOOL:
        return value->unsigned_integer <= 1 || cw_fail_at(error, place, "a bool is 0 or 1");
    case CW_VALUE_INT:
    case CW_VALUE_UINT:
        return check_integer(type, value, place, error);
    case CW_VALUE_FLOAT:
        return type->size != sizeof(float) || !isfinite(value->real) ||
               fabs(value->real) <= FLT_MAX ||
               cw_fail_at(error, place, "%g is outside %s's range", value->real, type->name);
    case CW_VALUE_TEXT:
        return cw_is_utf8(value->bytes, value->count) ||
               cw_fail_at(error, place, "the text is not UTF-8");
    case CW_VALUE_VECTOR:
        return (type->size ? value->count == type->size : value->count >= 2 && value->count <= 4) ||
               cw_fail_at(error, place, "expected %s, got a vector of %u numbers", type->name,
                          value->count);
    case CW_VALUE_ENTITY:
        return (value->integer > 0 && value->integer <= INT32_MAX) ||
               cw_fail_at(error, place, "%" PRId64 " is not an entity's id", value->integer);
    default:
        return check_items(type, value, place, error);
    }
}

bool cw_is_hashable(const cw_value *value) {
    if (value->kind != CW_VALUE_TUPLE) {
        return value->kind <= CW_VALUE_BYTES;
    }
    for (uint32_t i = 0; i < value->count; i++) {
        if (!cw_is_hashable(&value->items[i])) {
            return false;
        }
    }
    return true;
}

bool cw_check_item(const cw_place *place, const cw_value *item, cw_error *error) {
    if (!check(cw_item_type(place->container_type, place->index), item, place, error)) {
        return false;
    }
    bool is_key = place->container->kind == CW_VALUE_DICT && place->index % 2 == 0;
    return !is_key || cw_is_hashable(item) ||
           cw_fail_at(error, place->outer,
                      "a dict's key must be None, a number, text, bytes or a tuple of those");
}

bool cw_value_check(const cw_type *type, const cw_value *value, cw_error *error) {
    return check(type, value, NULL, error);
}
