/* A hash table from a non-zero id to a 32-bit value. A zeroed one is empty. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define CW_NOT_FOUND UINT32_MAX

typedef struct cw_id_map {
    struct cw_id_map_entry {
        uint32_t id, value; /* id 0 marks a free entry */
    } * entries;
    uint32_t count, capacity;
} cw_id_map;

/* The value, or CW_NOT_FOUND. */
uint32_t cw_id_map_get(const cw_id_map *map, uint32_t id);
/* Asks memory for the entry that a look-up will try first. */
void cw_id_map_expect(const cw_id_map *map, uint32_t id);
void cw_id_map_set(cw_id_map *map, uint32_t id, uint32_t value);
void cw_id_map_remove(cw_id_map *map, uint32_t id);
/* Makes it the smallest that holds `room` entries, or all that it has, without growing. */
void cw_id_map_fit(cw_id_map *map, uint32_t room);
void cw_id_map_free(cw_id_map *map);
