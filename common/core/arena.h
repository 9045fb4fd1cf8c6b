/* Many allocations that are freed together. A zeroed arena is empty and has no limit. */
#pragma once

#include <stddef.h>

#include "common/core/buffer.h"

typedef struct cw_arena {
    struct cw_arena_block *blocks;
    size_t used;
    size_t limit; /* of `used`; 0 for none */
} cw_arena;

/* Zero-filled and aligned for any type. NULL only beyond the limit. */
void *cw_arena_alloc(cw_arena *arena, size_t size);
char *cw_arena_copy_string(cw_arena *arena, const char *string);
/* The copy has a NUL after its bytes. */
cw_bytes cw_arena_copy_bytes(cw_arena *arena, cw_bytes bytes);
/* Forgets every allocation, and keeps one block so that steady use allocates nothing. */
void cw_arena_reset(cw_arena *arena);
void cw_arena_free(cw_arena *arena);
