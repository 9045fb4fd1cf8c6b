/* A growable array of any type. A zeroed one is empty. The macros evaluate `array` repeatedly. */
#pragma once

#include <stdint.h>

#include "common/core/alloc.h"

#define CW_ARRAY(type)                                                                             \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses): a type */                              \
        uint32_t count, capacity;                                                                  \
    }

typedef CW_ARRAY(uint32_t) cw_u32_array;

static inline void *cw_array_grow(void *items, uint32_t *capacity, uint32_t needed, size_t size) {
    if (items && needed <= *capacity) {
        return items;
    }
    uint32_t grown = *capacity + *capacity / 2 + 4;
    *capacity = grown > needed ? grown : needed;
    return cw_realloc(items, *capacity, size);
}

#define cw_array_reserve(array, needed)                                                            \
    ((array)->items =                                                                              \
         cw_array_grow((array)->items, &(array)->capacity, (needed), sizeof *(array)->items))

#define cw_array_push(array, ...)                                                                  \
    (cw_array_reserve((array), (array)->count + 1),                                                \
     (array)->items[(array)->count] = (__VA_ARGS__), (void)(array)->count++)

#define cw_array_pop(array) ((array)->items[--(array)->count])

#define cw_array_free(array)                                                                       \
    (free((array)->items), (array)->items = NULL, (void)((array)->count = (array)->capacity = 0))
