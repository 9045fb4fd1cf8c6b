/* Sorting items, which the caller knows by number, by a rank. */
#pragma once

#include "common/core/array.h"

typedef struct cw_ranked {
    uint32_t rank, item;
} cw_ranked;

typedef CW_ARRAY(cw_ranked) cw_ranking;

static inline void cw_ranking_add(cw_ranking *ranking, uint32_t rank, uint32_t item) {
    cw_array_push(ranking, (cw_ranked){rank, item});
}

static inline int cw_compare_ranked(const void *left, const void *right) {
    const cw_ranked *a = left;
    const cw_ranked *b = right;
    if (a->rank != b->rank) {
        return a->rank < b->rank ? -1 : 1;
    }
    return (a->item > b->item) - (a->item < b->item);
}

/* Lowest first. Equal ranks go by their items' numbers. */
static inline void cw_ranking_sort(cw_ranking *ranking) {
    if (ranking->count > 1) {
        qsort(ranking->items, ranking->count, sizeof *ranking->items, cw_compare_ranked);
    }
}
