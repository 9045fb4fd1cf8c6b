/* Between ticks the processor's caches go cold, so a loop over many objects spends its time waiting
 * for memory unless it asks for them ahead. */
#pragma once

#include <stddef.h>

#define CW_CACHE_LINE 64

/* GCC drops calls to a function that does nothing but prefetch, unless it is inlined first. */
#define CW_PREFETCHER static inline __attribute__((always_inline)) void

/* A hint, which never faults. `size` is not 0. */
CW_PREFETCHER cw_prefetch(const void *start, size_t size) {
    for (size_t offset = 0; offset < size - 1; offset += CW_CACHE_LINE) {
        __builtin_prefetch((const char *)start + offset);
    }
    __builtin_prefetch((const char *)start + size - 1);
}
