/* Finds the chunks that each watcher keeps awake, and those where its ring may be crossed. */
#include "server/interest/state.h"

#define PREFETCH_DISTANCE 4

static uint32_t lesser(uint32_t a, uint32_t b) {
    return a < b ? a : b;
}

static uint32_t greater(uint32_t a, uint32_t b) {
    return a > b ? a : b;
}

static cw_chunk_box box_around(cw_chunk_box a, cw_chunk_box b) {
    return (cw_chunk_box){lesser(a.first_column, b.first_column),
                          greater(a.last_column, b.last_column), lesser(a.first_row, b.first_row),
                          greater(a.last_row, b.last_row)};
}

static inline cw_ring ring_in(const cw_grid *grid, const cw_region *region,
                              const cw_circle *circle) {
    return cw_ring_make(circle->x - cw_grid_coordinate(grid, region->column),
                        circle->z - cw_grid_coordinate(grid, region->row), circle->radius);
}

/* Whether no body that stayed in the region crossed. Only a wide ring is worth testing. */
static bool misses_region(const cw_grid *grid, const cw_watcher *watcher, const cw_probe *probe) {
    double side = grid->chunk_size * CW_REGION_SIDE;
    cw_bounds bounds = {-1, (float)side + 1, -1, (float)side + 1};
    return watcher->now.radius > side && cw_probe_rules_out(probe, bounds, bounds);
}

static inline void plan_visit(cw_interest *interest, cw_watcher *watcher, uint32_t index,
                              uint64_t chunks, cw_crossing crossings) {
    cw_grid *grid = &interest->grid;
    const cw_region *region = &grid->regions.items[index];
    if (!chunks) {
        return;
    }
    cw_array_reserve(&interest->visits, interest->visits.count + 1);
    cw_visit *visit = &interest->visits.items[interest->visits.count];
    cw_probe *probe = &visit->probe;
    probe->before = crossings & CW_OUTWARD ? ring_in(grid, region, &watcher->before) : CW_NO_RING;
    probe->now = crossings & CW_INWARD ? ring_in(grid, region, &watcher->now) : CW_NO_RING;
    if (misses_region(grid, watcher, probe)) {
        chunks &= region->entered_or_left;
    }
    if (chunks) {
        visit->chunks = chunks;
        visit->region = index;
        visit->crossings = crossings;
        interest->visits.count++;
        watcher->visit_count++;
        cw_layout_want(&interest->layout, grid, index, chunks);
    }
}

static void survey_old_place(cw_interest *interest, cw_watcher *watcher) {
    const cw_grid *grid = &interest->grid;
    const cw_circle *before = &watcher->before;
    cw_chunk_box box = cw_grid_box(grid, before->x, before->z, before->radius);
    cw_region_walk walk = cw_grid_walk(grid, before->space, box);
    for (uint32_t index; (index = cw_region_walk_next(&walk)) != CW_NOT_FOUND;) {
        uint64_t chunks = cw_region_chunks_in(&grid->regions.items[index], box);
        plan_visit(interest, watcher, index, chunks, CW_OUTWARD);
    }
}

/* With CW_EITHER_WAY, this takes in the old place too. */
static void survey_new_place(cw_interest *interest, cw_watcher *watcher, cw_crossing crossings) {
    cw_grid *grid = &interest->grid;
    const cw_circle *before = &watcher->before;
    const cw_circle *now = &watcher->now;
    cw_chunk_box box = cw_grid_box(grid, now->x, now->z, now->radius + watcher->margin);
    cw_chunk_box reach = box;
    if (crossings == CW_EITHER_WAY) {
        box = box_around(box, cw_grid_box(grid, before->x, before->z, before->radius));
    }
    bool is_still = !watcher->is_disturbed;
    cw_region_walk walk = cw_grid_walk(grid, now->space, box);
    for (uint32_t index; (index = cw_region_walk_next(&walk)) != CW_NOT_FOUND;) {
        cw_region *region = &grid->regions.items[index];
        uint64_t reached = cw_region_chunks_in(region, reach);
        if (reached && !region->reached) {
            cw_array_push(&interest->reached_regions, index);
        }
        region->reached |= reached;
        watcher->is_disturbed |= (reached & region->changed) != 0;
        uint64_t chunks = is_still ? reached & region->changed : cw_region_chunks_in(region, box);
        plan_visit(interest, watcher, index, chunks, crossings);
    }
}

/* Whether one box can hold both circles without much waste. */
static bool is_short_step(const cw_grid *grid, const cw_circle *before, const cw_circle *now) {
    return before->space == now->space && fabs(now->x - before->x) <= grid->chunk_size &&
           fabs(now->z - before->z) <= grid->chunk_size;
}

static void survey_watcher(cw_interest *interest, cw_watcher *watcher) {
    const cw_grid *grid = &interest->grid;
    const cw_body *body = &grid->bodies.items[watcher->body];
    watcher->before = watcher->now;
    watcher->now = (cw_circle){body->x, body->z, watcher->radius, cw_grid_space_of(grid, body)};
    watcher->is_disturbed = body->is_changed || watcher->is_resized || !watcher->has_past;
    watcher->visit_count = 0;

    bool has_stepped = watcher->has_past && is_short_step(grid, &watcher->before, &watcher->now);
    if (watcher->has_past && !has_stepped) {
        survey_old_place(interest, watcher);
    }
    survey_new_place(interest, watcher, has_stepped ? CW_EITHER_WAY : CW_INWARD);
}

void cw_interest_survey(cw_interest *interest) {
    interest->visits.count = 0;
    for (uint32_t i = 0; i < interest->watchers.count; i++) {
        cw_watcher *watcher = &interest->watchers.items[i];
        if (i + PREFETCH_DISTANCE < interest->watchers.count) {
            cw_prefetch_body(&interest->grid.bodies.items[watcher[PREFETCH_DISTANCE].body]);
        }
        survey_watcher(interest, watcher);
    }
}
