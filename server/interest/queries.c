/* Questions about where the bodies are now, between updates. */
#include <math.h>

#include "common/core/vector.h"
#include "server/interest/state.h"

static uint32_t clamped_line(const cw_grid *grid, double coordinate) {
    coordinate = coordinate > -CW_MAX_COORDINATE ? coordinate : -CW_MAX_COORDINATE; /* NaN too */
    return cw_grid_line(grid, coordinate < CW_MAX_COORDINATE ? coordinate : CW_MAX_COORDINATE);
}

/* As cw_grid_box, for any numbers at all. */
static cw_chunk_box query_box(const cw_grid *grid, double x, double z, double radius) {
    double reach = fabs(radius) * (1 + 1e-12) + 1e-6;
    return (cw_chunk_box){clamped_line(grid, x - reach), clamped_line(grid, z - reach),
                          clamped_line(grid, x + reach), clamped_line(grid, z + reach)};
}

/* Copies those whose bits are not set, and returns how many. */
static uint32_t copy_unmarked(const cw_u32_array *chunk, cw_u32_array marks, uint32_t *out) {
    uint32_t count = 0;
    for (const uint32_t *at = chunk->items, *end = at + chunk->count; at < end; at++) {
        uint32_t body = out[count] = *at;
        count += body / 32 >= marks.count || !(marks.items[body / 32] >> body % 32 & 1);
    }
    return count;
}

static void query_chunk(const cw_grid *grid, const cw_u32_array *chunk, double x, double z,
                        double radius, const cw_u32_array *skipped, cw_u32_array *bodies) {
    cw_array_reserve(bodies, bodies->count + chunk->count);
    uint32_t count = bodies->count;
    const uint32_t *candidates = chunk->items;
    uint32_t candidate_count = chunk->count;
    if (skipped) {
        candidates = bodies->items + count;
        candidate_count = copy_unmarked(chunk, *skipped, bodies->items + count);
    }
    for (uint32_t i = 0; i < candidate_count; i++) {
        const cw_body *body = &grid->bodies.items[candidates[i]];
        bodies->items[count] = candidates[i];
        count += cw_distance_squared(body->x - x, body->z - z) <= radius * radius;
    }
    bodies->count = count;
}

void cw_interest_query(cw_interest *interest, uint32_t space, double x, double z, double radius,
                       cw_u32_array *bodies) {
    cw_interest_query_except(interest, space, x, z, radius, NULL, bodies);
}

uint32_t cw_interest_place(const cw_interest *interest, uint32_t body) {
    return interest->grid.bodies.items[body].slot;
}

static int compare_regions(const void *left, const void *right) {
    const cw_region *a = *(const cw_region *const *)left;
    const cw_region *b = *(const cw_region *const *)right;
    if (a->row != b->row) {
        return a->row < b->row ? -1 : 1;
    }
    return (a->column > b->column) - (a->column < b->column);
}

/* Row by row, and not in the order in which they were made, which a loaded space does not share. */
static void list_regions(cw_interest *interest, uint32_t space, cw_chunk_box box) {
    cw_region_walk walk = cw_grid_walk(&interest->grid, space, box);
    interest->queried.count = 0;
    for (uint32_t index; (index = cw_region_walk_next(&walk)) != CW_NOT_FOUND;) {
        cw_array_push(&interest->queried, &interest->grid.regions.items[index]);
    }
    if (!walk.looks_up && interest->queried.count > 1) {
        qsort((void *)interest->queried.items, interest->queried.count, sizeof(cw_region *),
              compare_regions);
    }
}

void cw_interest_query_except(cw_interest *interest, uint32_t space, double x, double z,
                              double radius, const cw_u32_array *skipped, cw_u32_array *bodies) {
    const cw_grid *grid = &interest->grid;
    cw_chunk_box box = query_box(grid, x, z, radius);
    list_regions(interest, space, box);
    for (uint32_t i = 0; i < interest->queried.count; i++) {
        const cw_region *region = interest->queried.items[i];
        for (uint64_t chunks = cw_region_chunks_in(region, box) & region->occupied; chunks;) {
            query_chunk(grid, cw_region_bodies(region, cw_take_chunk(&chunks)), x, z, radius,
                        skipped, bodies);
        }
    }
}

bool cw_interest_may_have_changed(const cw_interest *interest, uint32_t space, double x, double z,
                                  double radius) {
    const cw_grid *grid = &interest->grid;
    if (!grid->changed_regions.count) {
        return false;
    }
    cw_chunk_box box = query_box(grid, x, z, radius);
    cw_region_walk walk = cw_grid_walk(grid, space, box);
    for (uint32_t index; (index = cw_region_walk_next(&walk)) != CW_NOT_FOUND;) {
        const cw_region *region = &grid->regions.items[index];
        if (cw_region_chunks_in(region, box) & grid->changed.items[index]) {
            return true;
        }
    }
    return false;
}
