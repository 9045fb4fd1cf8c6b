/* A value of any data type, as a tree that owns its parts. A zeroed value is None. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/schema/type.h"

enum {
    CW_MAX_VALUE_DEPTH = 32,
    CW_MAX_VALUE_SIZE = 1 << 20, /* encoded bytes */
};

typedef enum cw_value_kind {
    CW_VALUE_NONE,
    CW_VALUE_BOOL,   /* `integer`; only inside PYTHON */
    CW_VALUE_INT,    /* `integer`: every integer that fits it, whatever its type */
    CW_VALUE_UINT,   /* `unsigned_integer`: only above INT64_MAX */
    CW_VALUE_FLOAT,  /* `real`, already rounded to its type's precision */
    CW_VALUE_TEXT,   /* `count` `bytes` of UTF-8, then a NUL */
    CW_VALUE_BYTES,  /* `count` `bytes`, then a NUL */
    CW_VALUE_VECTOR, /* `count` floats of `vector` */
    CW_VALUE_LIST,   /* `count` `items` */
    CW_VALUE_TUPLE,  /* `count` `items` */
    CW_VALUE_DICT,   /* `count` `items`: key, value, key, value; only inside PYTHON */
    CW_VALUE_RECORD, /* `count` `items`: a FIXED_DICT's fields, in order */
    CW_VALUE_ENTITY, /* `integer`: the id that a MAILBOX refers to; `count`: which part, or 0 */
} cw_value_kind;

typedef struct cw_value {
    cw_value_kind kind;
    uint32_t count;
    union {
        int64_t integer;
        uint64_t unsigned_integer;
        double real;
        float vector[4];
        char *bytes;
        struct {
            struct cw_value *items;
            uint32_t capacity;
        };
    };
} cw_value;

static inline bool cw_value_has_items(const cw_value *value) {
    return value->kind >= CW_VALUE_LIST && value->kind <= CW_VALUE_RECORD;
}

/* Each of these returns a value that the caller frees. */
cw_value cw_value_of_bytes(cw_value_kind kind, const void *bytes, size_t size);
cw_value cw_value_of_items(cw_value_kind kind, uint32_t count); /* each item is None */
cw_value cw_value_default(const cw_type *type);
cw_value cw_value_copy(const cw_value *value);

/* Leaves None behind. */
void cw_value_free(cw_value *value);
/* Floats compare by their bits, so that NaN equals itself. */
bool cw_value_equals(const cw_value *a, const cw_value *b);
/* Whether two keys are equal in Python. The items are key, value, key, value, with valid keys. */
bool cw_has_repeated_key(const cw_value *pairs);
/* The type of item `index` in a container of this type. Inside PYTHON, that is PYTHON. */
const cw_type *cw_item_type(const cw_type *container, uint32_t index);
