/* The broad phase: loose grids on the XZ plane, each four times as coarse as the last. A body is in
 * one cell of the finest grid that fits it, so a large one costs no more to move than a small one.
 */
#pragma once

#include "common/core/array.h"
#include "common/core/id_map.h"
#include "common/physics/geometry.h"

typedef struct cw_body cw_body;

enum {
    CW_BROAD_TIERS = 5
};

typedef struct cw_broad_entry {
    cw_bounds bounds;
    cw_body *body;
    uint32_t *place; /* the body's record of where this entry is */
    uint32_t key, previous, next;
    uint32_t arrival; /* its tier's count of those, when it came to its cell */
} cw_broad_entry;

typedef struct cw_broad_tier {
    CW_ARRAY(cw_broad_entry) entries;
    cw_id_map first_of_key;
    uint32_t arrivals;
    double reach; /* the greatest half width since it was last empty */
} cw_broad_tier;

/* A zeroed one is empty. */
typedef struct cw_broad {
    cw_broad_tier tiers[CW_BROAD_TIERS];
    uint32_t count;
} cw_broad;

/* A zeroed one is in no grid. It must not move while it is in one. */
typedef struct cw_broad_link {
    cw_broad *grid;
    uint32_t tier, place;
} cw_broad_link;

typedef CW_ARRAY(cw_body *) cw_broad_finds;

/* Adds the body, or moves it from wherever it was. */
void cw_broad_put(cw_broad *grid, cw_broad_link *link, cw_body *body, cw_bounds bounds);
void cw_broad_remove(cw_broad_link *link);
/* Makes it the newest in its cell. */
void cw_broad_renew(const cw_broad_link *link);
/* Appends the bodies whose bounds meet the box, in an order that is the same in every run. */
void cw_broad_find(const cw_broad *grid, const cw_bounds *box, cw_broad_finds *finds);
void cw_broad_free(cw_broad *grid);
