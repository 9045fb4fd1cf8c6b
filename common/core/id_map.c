#include "common/core/id_map.h"

#include <assert.h>

#include "common/core/alloc.h"

enum {
    LEAST_CAPACITY = 16
};

static uint32_t home_of(const cw_id_map *map, uint32_t id) {
    return (uint32_t)((id * UINT64_C(0x9e3779b97f4a7c15)) >> 32) & (map->capacity - 1);
}

/* The entry that holds `id`, or the free one where it belongs. */
static uint32_t probe(const cw_id_map *map, uint32_t id) {
    uint32_t at = home_of(map, id);
    while (map->entries[at].id && map->entries[at].id != id) {
        at = (at + 1) & (map->capacity - 1);
    }
    return at;
}

static bool holds(uint32_t capacity, uint32_t count) {
    return count <= capacity / 4 * 3;
}

static void resize(cw_id_map *map, uint32_t capacity) {
    cw_id_map old = *map;
    map->capacity = capacity;
    map->entries = cw_alloc(map->capacity, sizeof *map->entries);
    for (uint32_t i = 0; i < old.capacity; i++) {
        if (old.entries[i].id) {
            map->entries[probe(map, old.entries[i].id)] = old.entries[i];
        }
    }
    free(old.entries);
}

uint32_t cw_id_map_get(const cw_id_map *map, uint32_t id) {
    if (!map->count) {
        return CW_NOT_FOUND;
    }
    const struct cw_id_map_entry *entry = &map->entries[probe(map, id)];
    return entry->id ? entry->value : CW_NOT_FOUND;
}

void cw_id_map_expect(const cw_id_map *map, uint32_t id) {
    if (map->capacity) {
        __builtin_prefetch(&map->entries[home_of(map, id)]);
    }
}

void cw_id_map_fit(cw_id_map *map, uint32_t room) {
    uint32_t capacity = LEAST_CAPACITY;
    while (!holds(capacity, room > map->count ? room : map->count)) {
        capacity *= 2;
    }
    if (capacity != map->capacity) {
        resize(map, capacity);
    }
}

void cw_id_map_set(cw_id_map *map, uint32_t id, uint32_t value) {
    assert(id);
    if (!holds(map->capacity, map->count + 1)) {
        cw_id_map_fit(map, map->count + 1);
    }
    struct cw_id_map_entry *entry = &map->entries[probe(map, id)];
    map->count += !entry->id;
    *entry = (struct cw_id_map_entry){id, value};
}

void cw_id_map_remove(cw_id_map *map, uint32_t id) {
    if (!map->count) {
        return;
    }
    uint32_t mask = map->capacity - 1;
    uint32_t hole = probe(map, id);
    if (!map->entries[hole].id) {
        return;
    }
    /* Later entries move back into the hole, so that the table needs no tombstones. */
    for (uint32_t at = (hole + 1) & mask; map->entries[at].id; at = (at + 1) & mask) {
        uint32_t home = home_of(map, map->entries[at].id);
        if (((at - home) & mask) >= ((at - hole) & mask)) {
            map->entries[hole] = map->entries[at];
            hole = at;
        }
    }
    map->entries[hole].id = 0;
    map->count--;
}

void cw_id_map_free(cw_id_map *map) {
    free(map->entries);
    *map = (cw_id_map){0};
}
