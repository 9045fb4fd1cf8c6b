/* Finding things by name, exactly or nearly. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "common/core/arena.h"
#include "common/core/id_map.h"

/* A hash table that lives in an arena and borrows its names. A zeroed one is empty. */
typedef struct cw_name_map {
    struct cw_name_entry {
        const char *name; /* NULL marks a free entry */
        uint32_t value;
    } * entries;
    uint32_t count, capacity;
} cw_name_map;

/* The value, or CW_NOT_FOUND. */
uint32_t cw_name_map_get(const cw_name_map *map, const char *name);
/* Adds a name that is new. Either way, returns the value that the name now has. */
uint32_t cw_name_map_add(cw_name_map *map, cw_arena *arena, const char *name, uint32_t value);

/* Ignores the case of ASCII letters, in any locale. */
bool cw_same_letters(const char *a, const char *b);
/* Lowers ASCII letters in place, and returns `name`. */
char *cw_fold_case(char *name);

/* Looks for what `wanted` is a misspelling of. Set `wanted`, offer each candidate, read `best`. */
typedef struct cw_nearest_name {
    const char *wanted;
    const char *best; /* NULL if nothing is near */
    uint32_t distance;
} cw_nearest_name;

void cw_nearest_name_offer(cw_nearest_name *nearest, const char *candidate);
