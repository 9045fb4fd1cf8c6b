/* A growable array of any type. A zeroed one is empty. The macros evaluate `array` repeatedly. */
#pragma once

#include <stdint.h>
#include <string.h>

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

/* To a new block, since one that shrank in place would leave a hole too small for its like. */
static inline void *cw_array_move(void *items, uint32_t *capacity, uint32_t count, uint32_t room,
                                  size_t size) {
    room = room > count ? room : count;
    if (items && room == *capacity) {
        return items;
    }
    void *moved = cw_realloc(NULL, room, size);
    if (items) {
        memcpy(moved, items, count * size);
    }
    free(items);
    *capacity = room;
    return moved;
}

#define cw_array_reserve(array, needed)                                                            \
    ((array)->items =                                                                              \
         cw_array_grow((array)->items, &(array)->capacity, (needed), sizeof *(array)->items))

/* Makes its capacity exactly `room`, or its count if that is more. */
#define cw_array_fit(array, room)                                                                  \
    ((array)->items = cw_array_move((array)->items, &(array)->capacity, (array)->count, (room),    \
                                    sizeof *(array)->items))

#define cw_array_push(array, ...)                                                                  \
    (cw_array_reserve((array), (array)->count + 1),                                                \
     (array)->items[(array)->count] = (__VA_ARGS__), (void)(array)->count++)

#define cw_array_pop(array) ((array)->items[--(array)->count])

#define cw_array_free(array)                                                                       \
    (free((array)->items), (array)->items = NULL, (void)((array)->count = (array)->capacity = 0))
