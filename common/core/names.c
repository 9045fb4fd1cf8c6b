#include "common/core/names.h"

#include <string.h>

enum {
    MAX_COMPARED_SIZE = 64
};

static struct cw_name_entry *entry_for(const cw_name_map *map, const char *name) {
    uint32_t hash = 2166136261U; /* FNV-1a */
    for (const char *next = name; *next; next++) {
        hash = (hash ^ (uint8_t)*next) * 16777619U;
    }
    for (hash ^= hash >> 16;; hash++) {
        struct cw_name_entry *entry = &map->entries[hash & (map->capacity - 1)];
        if (!entry->name || !strcmp(entry->name, name)) {
            return entry;
        }
    }
}

uint32_t cw_name_map_get(const cw_name_map *map, const char *name) {
    const struct cw_name_entry *entry = map->count ? entry_for(map, name) : NULL;
    return entry && entry->name ? entry->value : CW_NOT_FOUND;
}

static void grow(cw_name_map *map, cw_arena *arena) {
    cw_name_map grown = {.count = map->count, .capacity = map->capacity ? map->capacity * 2 : 8};
    grown.entries = cw_arena_alloc(arena, grown.capacity * sizeof *grown.entries);
    for (uint32_t i = 0; i < map->capacity; i++) {
        if (map->entries[i].name) {
            *entry_for(&grown, map->entries[i].name) = map->entries[i];
        }
    }
    *map = grown;
}

uint32_t cw_name_map_add(cw_name_map *map, cw_arena *arena, const char *name, uint32_t value) {
    if (map->count >= map->capacity / 4 * 3) {
        grow(map, arena);
    }
    struct cw_name_entry *entry = entry_for(map, name);
    if (!entry->name) {
        *entry = (struct cw_name_entry){name, value};
        map->count++;
    }
    return entry->value;
}

static int lower(char letter) {
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

bool cw_same_letters(const char *a, const char *b) {
    while (*a && lower(*a) == lower(*b)) {
        a++;
        b++;
    }
    return *a == *b;
}

static uint32_t least(uint32_t a, uint32_t b) {
    return a < b ? a : b;
}

/* Insertions, deletions, replacements and swaps of neighbours. Case is free. */
static uint32_t edit_distance(const char *a, size_t a_size, const char *b, size_t b_size) {
    uint8_t cost[MAX_COMPARED_SIZE + 1][MAX_COMPARED_SIZE + 1];
    for (size_t i = 0; i <= a_size; i++) {
        for (size_t j = 0; j <= b_size; j++) {
            uint32_t best = (uint32_t)(i + j);
            if (i && j) {
                best = least(least(cost[i - 1][j], cost[i][j - 1]) + 1,
                             cost[i - 1][j - 1] + (lower(a[i - 1]) != lower(b[j - 1])));
            }
            if (i > 1 && j > 1 && lower(a[i - 1]) == lower(b[j - 2]) &&
                lower(a[i - 2]) == lower(b[j - 1])) {
                best = least(best, cost[i - 2][j - 2] + 1);
            }
            cost[i][j] = (uint8_t)best;
        }
    }
    return cost[a_size][b_size];
}

void cw_nearest_name_offer(cw_nearest_name *nearest, const char *candidate) {
    size_t wanted_size = strlen(nearest->wanted);
    size_t size = strlen(candidate);
    size_t allowed = least(3, (uint32_t)(wanted_size + 3) / 4);
    if (size > MAX_COMPARED_SIZE || wanted_size > MAX_COMPARED_SIZE ||
        size > wanted_size + allowed || wanted_size > size + allowed) {
        return;
    }
    uint32_t distance = edit_distance(nearest->wanted, wanted_size, candidate, size);
    if (distance <= allowed && (!nearest->best || distance < nearest->distance)) {
        nearest->best = candidate;
        nearest->distance = distance;
    }
}

char *cw_fold_case(char *name) {
    for (char *next = name; *next; next++) {
        *next = (char)(*next >= 'A' && *next <= 'Z' ? *next - 'A' + 'a' : *next);
    }
    return name;
}
