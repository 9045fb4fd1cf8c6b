#include "common/core/arena.h"

#include <stdalign.h>
#include <stdint.h>
#include <string.h>

#include "common/core/alloc.h"

/* ASan sees only whole blocks, so it is told of each allocation, and a gap is left after it. */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#define GAP alignof(max_align_t)
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)0)
#define GAP 0
#endif

enum {
    BLOCK_SIZE = 4096
};

typedef struct cw_arena_block {
    struct cw_arena_block *next;
    size_t used, size;
    alignas(max_align_t) unsigned char bytes[];
} block;

void *cw_arena_alloc(cw_arena *arena, size_t size) {
    size_t limit = arena->limit ? arena->limit : SIZE_MAX / 2;
    if (arena->used > limit || size > limit - arena->used) {
        return NULL;
    }
    size_t aligned =
        (size + alignof(max_align_t) - 1) / alignof(max_align_t) * alignof(max_align_t);
    size_t span = aligned + GAP;
    block *current = arena->blocks;
    if (!current || span > current->size - current->used) {
        size_t capacity = span > BLOCK_SIZE ? span : BLOCK_SIZE;
        current = cw_realloc(NULL, 1, sizeof(block) + capacity);
        *current = (block){.next = arena->blocks, .size = capacity};
        arena->blocks = current;
        ASAN_POISON_MEMORY_REGION(current->bytes, capacity);
    }
    void *memory = current->bytes + current->used;
    current->used += span;
    arena->used += aligned;
    ASAN_UNPOISON_MEMORY_REGION(memory, size);
    return memset(memory, 0, size);
}

char *cw_arena_copy_string(cw_arena *arena, const char *string) {
    size_t size = strlen(string) + 1;
    char *copy = cw_arena_alloc(arena, size);
    return copy ? memcpy(copy, string, size) : NULL;
}

cw_bytes cw_arena_copy_bytes(cw_arena *arena, cw_bytes bytes) {
    uint8_t *copy = cw_arena_alloc(arena, bytes.size + 1);
    if (copy && bytes.size) {
        memcpy(copy, bytes.data, bytes.size);
    }
    return (cw_bytes){copy, copy ? bytes.size : 0};
}

void cw_arena_reset(cw_arena *arena) {
    while (arena->blocks && (arena->blocks->next || arena->blocks->size > BLOCK_SIZE)) {
        block *next = arena->blocks->next;
        free(arena->blocks);
        arena->blocks = next;
    }
    if (arena->blocks) {
        arena->blocks->used = 0;
        ASAN_POISON_MEMORY_REGION(arena->blocks->bytes, arena->blocks->size);
    }
    arena->used = 0;
}

void cw_arena_free(cw_arena *arena) {
    cw_arena_reset(arena);
    free(arena->blocks);
    arena->blocks = NULL;
}
