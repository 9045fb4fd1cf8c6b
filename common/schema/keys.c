/* Dict keys, compared as Python does: 1, 1.0 and True are one key, and NaN equals nothing. */
#include <math.h>
#include <string.h>

#include "common/core/alloc.h"
#include "common/schema/value.h"

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static bool is_number(const cw_value *key) {
    return key->kind >= CW_VALUE_BOOL && key->kind <= CW_VALUE_FLOAT;
}

static double rounded(const cw_value *number) {
    if (number->kind == CW_VALUE_FLOAT) {
        return number->real;
    }
    return number->kind == CW_VALUE_UINT ? (double)number->unsigned_integer
                                         : (double)number->integer;
}

static uint64_t integer_bits(const cw_value *whole) {
    if (whole->kind != CW_VALUE_FLOAT) {
        return whole->unsigned_integer;
    }
    return whole->real < 0 ? (uint64_t)(int64_t)whole->real : (uint64_t)whole->real;
}

static int compare_numbers(const cw_value *a, const cw_value *b) {
    bool a_is_float = a->kind == CW_VALUE_FLOAT, b_is_float = b->kind == CW_VALUE_FLOAT;
    double real = rounded(a);
    if (real != rounded(b) || (a_is_float && b_is_float)) {
        return ORDER(real, rounded(b));
    }
    /* Large integers round to the same double, and the largest round up to 2^64. */
    if (real == 0x1p64 && a_is_float != b_is_float) {
        return a_is_float ? 1 : -1;
    }
    return ORDER(integer_bits(a), integer_bits(b));
}

static int compare_keys(const void *left, const void *right) {
    const cw_value *a = left, *b = right;
    if (is_number(a) && is_number(b)) {
        return compare_numbers(a, b);
    }
    if (a->kind != b->kind || a->kind == CW_VALUE_NONE) {
        return ORDER(a->kind, b->kind);
    }
    int order = ORDER(a->count, b->count);
    if (!order && a->kind != CW_VALUE_TUPLE) {
        return memcmp(a->bytes, b->bytes, a->count);
    }
    for (uint32_t i = 0; !order && i < a->count; i++) {
        order = compare_keys(&a->items[i], &b->items[i]);
    }
    return order;
}

static bool holds_nan(const cw_value *key) {
    for (uint32_t i = 0; key->kind == CW_VALUE_TUPLE && i < key->count; i++) {
        if (holds_nan(&key->items[i])) {
            return true;
        }
    }
    return key->kind == CW_VALUE_FLOAT && isnan(key->real);
}

/* It sorts, since a sender could choose keys that collide in a hash table. */
bool cw_has_repeated_key(const cw_value *pairs) {
    if (pairs->count < 4) {
        return false;
    }
    cw_value *keys = cw_alloc(pairs->count / 2, sizeof *keys); /* borrowed */
    uint32_t count = 0;
    for (uint32_t i = 0; i + 1 < pairs->count; i += 2) {
        if (!holds_nan(&pairs->items[i])) {
            keys[count++] = pairs->items[i];
        }
    }
    qsort(keys, count, sizeof *keys, compare_keys);
    bool is_repeated = false;
    for (uint32_t i = 1; i < count && !is_repeated; i++) {
        is_repeated = !compare_keys(&keys[i - 1], &keys[i]);
    }
    free(keys);
    return is_repeated;
}
