#include "server/interest/interest.h"

#include <assert.h>
#include <math.h>

#include "common/core/vector.h"
#include "server/interest/state.h"

#define MIN_CHUNK_SIZE 64.0
#define UPDATES_PER_SORT 256

cw_interest *cw_interest_create(double usual_radius, cw_interest_path path) {
    cw_interest *interest = cw_alloc(1, sizeof *interest);
    double half_radius = fmin(usual_radius, CW_MAX_INTEREST_RADIUS) / 2;
    cw_grid_init(&interest->grid, fmax(half_radius, MIN_CHUNK_SIZE));
    interest->layout.filter = cw_filter_choose(path);
    return interest;
}

void cw_interest_destroy(cw_interest *interest) {
    if (!interest) {
        return;
    }
    for (uint32_t i = 0; i < interest->watchers.count; i++) {
        cw_array_free(&interest->watchers.items[i].lingering);
    }
    cw_grid_free(&interest->grid);
    cw_layout_free(&interest->layout);
    cw_array_free(&interest->watchers);
    cw_id_map_free(&interest->watchers_by_body);
    cw_array_free(&interest->visits);
    cw_array_free(&interest->cases);
    cw_array_free(&interest->reached_regions);
    cw_array_free(&interest->awake_regions);
    cw_array_free(&interest->changes.entered);
    cw_array_free(&interest->changes.left);
    cw_array_free(&interest->changes.woke);
    cw_array_free(&interest->changes.fell_asleep);
    free((void *)interest->queried.items);
    free(interest);
}

const char *cw_interest_path_name(const cw_interest *interest) {
    return interest->layout.filter.name;
}

void cw_interest_add(cw_interest *interest, uint32_t body, uint32_t space, double x, double z,
                     bool is_visible) {
    cw_grid_add(&interest->grid, body, space, x, z, is_visible);
}

void cw_interest_remove(cw_interest *interest, uint32_t body) {
    cw_interest_unwatch(interest, body);
    cw_grid_remove(&interest->grid, body);
}

void cw_interest_move(cw_interest *interest, uint32_t body, double x, double z) {
    cw_grid_move(&interest->grid, body, x, z);
}

void cw_interest_expect_move(const cw_interest *interest, uint32_t body) {
    cw_prefetch_body(&interest->grid.bodies.items[body]);
}

void cw_interest_move_to_space(cw_interest *interest, uint32_t body, uint32_t space, double x,
                               double z) {
    cw_grid_move_to_space(&interest->grid, body, space, x, z);
}

void cw_interest_watch(cw_interest *interest, uint32_t body, double radius, double margin) {
    assert(body < interest->grid.bodies.count && interest->grid.bodies.items[body].is_present);
    assert(radius >= 0 && radius <= CW_MAX_INTEREST_RADIUS);
    assert(margin >= 0 && margin <= CW_MAX_INTEREST_RADIUS);
    uint32_t index = cw_id_map_get(&interest->watchers_by_body, body + 1);
    if (index == CW_NOT_FOUND) {
        index = interest->watchers.count;
        cw_id_map_set(&interest->watchers_by_body, body + 1, index);
        cw_array_push(&interest->watchers, (cw_watcher){.body = body});
    }
    cw_watcher *watcher = &interest->watchers.items[index];
    watcher->radius = radius;
    watcher->margin = margin;
    watcher->is_resized = true;
    interest->have_watchers_changed = true;
}

void cw_interest_inherit(cw_interest *interest, uint32_t watcher, uint32_t body) {
    uint32_t index = cw_id_map_get(&interest->watchers_by_body, watcher + 1);
    assert(index != CW_NOT_FOUND && !interest->watchers.items[index].has_past);
    cw_array_push(&interest->watchers.items[index].inherited, body);
}

void cw_interest_unwatch(cw_interest *interest, uint32_t body) {
    uint32_t index = cw_id_map_get(&interest->watchers_by_body, body + 1);
    if (index == CW_NOT_FOUND) {
        return;
    }
    cw_watcher *watcher = &interest->watchers.items[index];
    cw_array_free(&watcher->lingering);
    *watcher = cw_array_pop(&interest->watchers);
    cw_id_map_set(&interest->watchers_by_body, watcher->body + 1, index);
    cw_id_map_remove(&interest->watchers_by_body, body + 1);
    interest->have_watchers_changed = true;
}

/* A Shell sort, since qsort allocates, and orders equal ranks as its C library pleases. */
static void sort_by_rank(cw_watcher *watchers, uint32_t count) {
    for (uint32_t gap = count; gap > 1;) {
        gap = gap / 3 + 1;
        for (uint32_t i = gap; i < count; i++) {
            cw_watcher moving = watchers[i];
            uint32_t at = i;
            for (; at >= gap && watchers[at - gap].rank > moving.rank; at -= gap) {
                watchers[at] = watchers[at - gap];
            }
            watchers[at] = moving;
        }
    }
}

/* Neighbours read the same memory, so it pays to update them one after another. */
static void sort_watchers(cw_interest *interest) {
    cw_watcher *watchers = interest->watchers.items;
    for (uint32_t i = 0; i < interest->watchers.count; i++) {
        const cw_body *body = &interest->grid.bodies.items[watchers[i].body];
        watchers[i].rank = (uint64_t)body->region * CW_REGION_CHUNKS + body->chunk;
    }
    sort_by_rank(watchers, interest->watchers.count);
    for (uint32_t i = 0; i < interest->watchers.count; i++) {
        cw_id_map_set(&interest->watchers_by_body, watchers[i].body + 1, i);
    }
}

const cw_interest_changes *cw_interest_update(cw_interest *interest) {
    cw_interest_changes *changes = &interest->changes;
    changes->entered.count = changes->left.count = 0;
    changes->woke.count = changes->fell_asleep.count = 0;
    if (interest->grid.changed_bodies.count || interest->have_watchers_changed) {
        if (interest->watchers.count && interest->updates_until_sort-- == 0) {
            sort_watchers(interest);
            interest->updates_until_sort = UPDATES_PER_SORT;
        }
        cw_interest_survey(interest);
        cw_interest_find_sightings(interest);
        cw_interest_wake_and_sleep(interest);
        cw_grid_settle(&interest->grid);
        interest->have_watchers_changed = false;
    }
    return changes;
}

static uint32_t clamped_line(const cw_grid *grid, double coordinate) {
    coordinate = coordinate > -CW_MAX_COORDINATE ? coordinate : -CW_MAX_COORDINATE; /* NaN too */
    return cw_grid_line(grid, coordinate < CW_MAX_COORDINATE ? coordinate : CW_MAX_COORDINATE);
}

/* As cw_grid_box, for any numbers at all. */
static cw_chunk_box query_box(const cw_grid *grid, double x, double z, double radius) {
    double reach = fabs(radius) * (1 + 1e-12) + 1e-6;
    return (cw_chunk_box){clamped_line(grid, x - reach), clamped_line(grid, x + reach),
                          clamped_line(grid, z - reach), clamped_line(grid, z + reach)};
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
        if (cw_region_chunks_in(region, box) & region->changed) {
            return true;
        }
    }
    return false;
}
