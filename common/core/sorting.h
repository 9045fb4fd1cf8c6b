/* Long lists of entities are kept roughly in order of id. That is mostly their order in memory too,
 * where the processor fetches ahead by itself. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* `descents` counts the items whose id is below that of the one before. */
static inline bool cw_is_worth_sorting(uint32_t count, uint32_t descents) {
    return count >= 4096 && descents > count / 8;
}

/* Each item points to an object that has its 32-bit id at `id_offset`. Takes linear time. */
void cw_sort_by_id(void **items, uint32_t count, size_t id_offset);
