#include "server/interest/interest.h"

#include <assert.h>
#include <math.h>

#include "server/interest/avx2.h"
#include "server/interest/state.h"

#define MIN_CHUNK_SIZE 64.0
#define UPDATES_PER_SORT 256

cw_interest *cw_interest_create(double usual_radius, cw_interest_path path) {
    cw_interest *interest = cw_alloc(1, sizeof *interest);
    double half_radius = fmin(usual_radius, CW_MAX_INTEREST_RADIUS) / 2;
    cw_grid_init(&interest->grid, fmax(half_radius, MIN_CHUNK_SIZE));
    interest->uses_avx2 = path == CW_INTEREST_FASTEST && cw_has_avx2();
    return interest;
}

void cw_interest_destroy(cw_interest *interest) {
    if (!interest) {
        return;
    }
    cw_interest_free_watchers(interest);
    cw_grid_free(&interest->grid);
    cw_layout_free(&interest->layout);
    cw_array_free(&interest->visits);
    cw_array_free(&interest->cases);
    cw_array_free(&interest->doubts);
    cw_array_free(&interest->joining);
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
    return interest->uses_avx2 ? "avx2" : "portable";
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
    __builtin_prefetch(&interest->grid.markers.items[body]);
}

void cw_interest_move_to_space(cw_interest *interest, uint32_t body, uint32_t space, double x,
                               double z) {
    cw_grid *grid = &interest->grid;
    assert(cw_grid_has(grid, body));
    if (space == cw_grid_space_of(grid, &grid->bodies.items[body])) {
        cw_grid_move(grid, body, x, z);
    } else {
        cw_grid_relocate(grid, body, space, x, z);
    }
}

const cw_interest_changes *cw_interest_update(cw_interest *interest) {
    cw_interest_changes *changes = &interest->changes;
    changes->entered.count = changes->left.count = 0;
    changes->woke.count = changes->fell_asleep.count = 0;
    if (interest->grid.changed_regions.count || interest->have_watchers_changed) {
        if (interest->watchers.count && interest->updates_until_sort-- == 0) {
            cw_interest_sort_watchers(interest);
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
