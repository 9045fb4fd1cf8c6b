/* Finds the chunks that each watcher keeps awake, and those where its ring may be crossed. */
#include "common/core/prefetch.h"
#include "server/interest/compact_filter.h"
#include "server/interest/state.h"

#define PREFETCH_DISTANCE 8

static uint32_t lesser(uint32_t a, uint32_t b) {
    return a < b ? a : b;
}

static uint32_t greater(uint32_t a, uint32_t b) {
    return a > b ? a : b;
}

static cw_chunk_box box_around(cw_chunk_box a, cw_chunk_box b) {
    return (cw_chunk_box){lesser(a.first_column, b.first_column), lesser(a.first_row, b.first_row),
                          greater(a.last_column, b.last_column), greater(a.last_row, b.last_row)};
}

static cw_chunk_box box_of_core(const cw_ring *ring) {
    int32_t radius = (int32_t)ring->radius;
    return cw_box_between(ring->centre - radius, ring->centre + radius);
}

/* Returns the region's page. */
static inline uint32_t want(cw_interest *interest, uint32_t index, uint64_t chunks) {
    cw_region *region = &interest->grid.regions.items[index];
    if (__builtin_expect(!region->page, 0)) {
        cw_layout_add_page(&interest->layout, &interest->grid, index);
    }
    region->wanted |= chunks;
    return region->page - 1;
}

static inline void keep_awake(cw_interest *interest, uint32_t index, uint64_t chunks) {
    cw_region *region = &interest->grid.regions.items[index];
    if (__builtin_expect(!region->reached, 0)) {
        cw_array_push(&interest->reached_regions, index);
    }
    region->reached |= chunks;
}

static void plan_visit(cw_interest *interest, uint32_t watcher, uint32_t index, cw_visit visit) {
    const cw_region *region = &interest->grid.regions.items[index];
    visit.watcher = watcher;
    visit.sweep = &interest->watchers.items[watcher].sweep;
    if (visit.chunks && !visit.is_compact) {
        cw_filter_chunks(region, &visit);
    }
    if (visit.chunks) {
        visit.page = want(interest, index, visit.chunks);
        cw_array_push(&interest->visits, visit);
    }
}

static void survey_old_place(cw_interest *interest, uint32_t watcher) {
    const cw_grid *grid = &interest->grid;
    const cw_ring *before = &interest->watchers.items[watcher].sweep.before;
    cw_chunk_box box = box_of_core(before);
    cw_region_walk walk = cw_grid_walk(grid, before->space, box);
    for (uint32_t index; (index = cw_region_walk_next(&walk)) != CW_NOT_FOUND;) {
        uint64_t chunks = cw_region_chunks_in(&grid->regions.items[index], box);
        plan_visit(interest, watcher, index, (cw_visit){.chunks = chunks, .crossings = CW_OUTWARD});
    }
}

/* The reach holds until a side of its box is two units, for rounding, from a chunk's border. */
static void start_reach(const cw_grid *grid, cw_watcher *watcher) {
    double radius = watcher->radius + watcher->margin;
    cw_point first = cw_grid_point(grid, watcher->x - radius, watcher->z - radius);
    cw_point last = cw_grid_point(grid, watcher->x + radius, watcher->z + radius);
    cw_reach *reach = &watcher->reach;
    for (int axis = 0; axis < 2; axis++) {
        uint32_t first_depth = (uint32_t)first[axis] % CW_CHUNK_UNITS;
        uint32_t last_depth = (uint32_t)last[axis] % CW_CHUNK_UNITS;
        int32_t room_below = (int32_t)lesser(first_depth, last_depth);
        int32_t room_above = CW_CHUNK_UNITS - 1 - (int32_t)greater(first_depth, last_depth);
        reach->low[axis] = watcher->sweep.now.centre[axis] - room_below + 2;
        reach->high[axis] = watcher->sweep.now.centre[axis] + room_above - 2;
    }
    reach->edition = grid->edition;
    reach->home = grid->bodies.items[watcher->body].region;
    reach->count = 0;
}

static void extend_reach(const cw_grid *grid, cw_reach *reach, uint32_t index, uint64_t chunks) {
    if (reach->count == CW_REMEMBERED_REGIONS) {
        reach->home = CW_NOT_FOUND;
        return;
    }
    if (reach->count) {
        struct cw_reached *last = &reach->parts[reach->count - 1];
        last->is_joined =
            cw_can_join(&grid->regions.items[last->region], &grid->regions.items[index]);
    }
    reach->parts[reach->count++] = (struct cw_reached){.chunks = chunks, .region = index};
}

/* With CW_EITHER_WAY, this takes in the old place too. Returns whether anything in reach changed.
 */
static bool survey_new_place(cw_interest *interest, uint32_t number, cw_crossing crossings,
                             bool is_still) {
    cw_grid *grid = &interest->grid;
    cw_watcher *watcher = &interest->watchers.items[number];
    cw_chunk_box reach =
        cw_grid_box(grid, watcher->x, watcher->z, watcher->radius + watcher->margin);
    cw_chunk_box box = reach;
    cw_visit visit = {.crossings = crossings};
    if (crossings == CW_EITHER_WAY) {
        box = box_around(reach, box_of_core(&watcher->sweep.before));
        visit.is_compact = cw_is_compact(&watcher->sweep, box);
    }
    start_reach(grid, watcher);
    if (!visit.is_compact) {
        watcher->reach.home = CW_NOT_FOUND;
    }
    bool has_changed = false;
    cw_region_walk walk = cw_grid_walk(grid, watcher->sweep.now.space, box);
    for (uint32_t index; (index = cw_region_walk_next(&walk)) != CW_NOT_FOUND;) {
        const cw_region *region = &grid->regions.items[index];
        uint64_t reached = cw_region_chunks_in(region, reach);
        if (reached) {
            keep_awake(interest, index, reached);
            extend_reach(grid, &watcher->reach, index, reached);
        }
        uint64_t changed = reached & grid->changed.items[index];
        has_changed |= changed != 0;
        visit.chunks = is_still ? changed : cw_region_chunks_in(region, box);
        plan_visit(interest, number, index, visit);
    }
    return has_changed;
}

static void measure_rings(const cw_grid *grid, cw_watcher *watcher) {
    double reach = watcher->radius + watcher->margin;
    watcher->limits[0] = watcher->radius * watcher->radius;
    watcher->limits[1] = reach * reach;
    cw_sweep_resize(&watcher->sweep, cw_grid_units(grid, watcher->radius));
    int64_t kept = cw_surely_within(cw_grid_units(grid, reach));
    int64_t width = kept - watcher->sweep.now.beyond - 1;
    watcher->margin_width = width > 0 ? (uint64_t)width : 0;
}

/* Out of line, which keeps the short cut short. */
static __attribute__((noinline)) void survey_afresh(cw_interest *interest, cw_squad *squad,
                                                    uint32_t number, bool has_moved) {
    const cw_grid *grid = &interest->grid;
    cw_watcher *watcher = &interest->watchers.items[number];
    cw_sweep *sweep = &watcher->sweep;
    sweep->now.space = cw_grid_space_of(grid, &grid->bodies.items[watcher->body]);
    measure_rings(grid, watcher);
    bool has_stepped = watcher->has_past && sweep->before.space == sweep->now.space &&
                       cw_is_short_step(sweep->before.centre, sweep->now.centre);
    if (watcher->has_past && !has_stepped) {
        watcher->margin_width = 0; /* for this update, since points say nothing of spaces */
        survey_old_place(interest, number);
    }
    bool is_still = has_stepped && !has_moved && !watcher->is_resized;
    bool has_changed =
        survey_new_place(interest, number, has_stepped ? CW_EITHER_WAY : CW_INWARD, is_still);
    squad->is_disturbed |= has_changed || !is_still;
    squad->has_heirs |= watcher->inherited.count != 0;
    watcher->has_past = true;
    watcher->is_resized = false;
}

/* The short cut for a watcher whose rings both lie in the chunks that it reached last time. */
static inline void survey_same_place(cw_interest *interest, const cw_watcher *watcher,
                                     uint32_t number, bool has_moved) {
    cw_visit *visits =
        cw_array_reserve(&interest->visits, interest->visits.count + CW_REMEMBERED_REGIONS);
    uint32_t count = interest->visits.count;
    const struct cw_reached *parts = watcher->reach.parts;
    for (const struct cw_reached *part = parts, *end = parts + watcher->reach.count; part < end;
         part++) {
        uint64_t chunks = part->chunks;
        keep_awake(interest, part->region, chunks);
        if (has_moved || (chunks &= interest->grid.changed.items[part->region])) {
            visits[count++] = (cw_visit){.chunks = chunks,
                                         .sweep = &watcher->sweep,
                                         .watcher = number,
                                         .page = want(interest, part->region, chunks),
                                         .crossings = CW_EITHER_WAY,
                                         .is_compact = true,
                                         .is_joined = part->is_joined & has_moved};
        }
    }
    interest->visits.count = count;
}

static inline bool is_in_same_place(const cw_grid *grid, const cw_watcher *watcher,
                                    const cw_body *body) {
    const cw_reach *reach = &watcher->reach;
    cw_point centre = watcher->sweep.now.centre;
    return !watcher->is_resized && reach->edition == grid->edition && reach->home == body->region &&
           !(uint64_t)((centre < reach->low) | (centre > reach->high));
}

static inline void survey_watcher(cw_interest *interest, cw_squad *squad, uint32_t number) {
    const cw_grid *grid = &interest->grid;
    cw_watcher *watcher = &interest->watchers.items[number];
    const cw_body *body = &grid->bodies.items[watcher->body];
    bool has_moved = body->x != watcher->x || body->z != watcher->z;
    watcher->x = body->x;
    watcher->z = body->z;
    cw_sweep_step(&watcher->sweep, cw_grid_point(grid, watcher->x, watcher->z));
    if (__builtin_expect(is_in_same_place(grid, watcher, body), 1)) {
        survey_same_place(interest, watcher, number, has_moved);
    } else {
        survey_afresh(interest, squad, number, has_moved);
    }
}

void cw_interest_survey(cw_interest *interest) {
    const cw_watcher *watchers = interest->watchers.items;
    interest->visits.count = 0;
    for (uint32_t number = 0; number < cw_squad_count(interest); number++) {
        cw_squad *squad = &interest->squads.items[number];
        *squad = (cw_squad){.fringe = squad->fringe, .first_visit = interest->visits.count};
        for (uint32_t i = number * CW_SQUAD_SIZE, end = cw_squad_end(interest, number); i < end;
             i++) {
            if (i + 2 * PREFETCH_DISTANCE < interest->watchers.count) {
                cw_prefetch(&watchers[i + 2 * PREFETCH_DISTANCE], offsetof(cw_watcher, new_index));
                cw_prefetch_body(
                    &interest->grid.bodies.items[watchers[i + PREFETCH_DISTANCE].body]);
            }
            survey_watcher(interest, squad, i);
        }
        squad->page_count = interest->layout.pages.count;
        squad->end_visit = interest->visits.count;
        squad->is_disturbed |= squad->end_visit > squad->first_visit;
    }
}
