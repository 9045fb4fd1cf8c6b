/* Bodies wake and sleep with their chunk. */
#include "server/interest/state.h"

static bool is_in_awake_chunk(const cw_grid *grid, uint32_t number) {
    const cw_region *region = &grid->regions.items[grid->bodies.items[number].region];
    return region->awake & cw_chunk_bit(grid->markers.items[number].chunk);
}

static void follow_chunk(cw_interest *interest, uint32_t number) {
    cw_grid *grid = &interest->grid;
    cw_marker *marker = &grid->markers.items[number];
    bool is_awake = is_in_awake_chunk(grid, number);
    if (marker->is_present && marker->is_awake != is_awake) {
        marker->is_awake = is_awake;
        cw_u32_array *list = is_awake ? &interest->changes.woke : &interest->changes.fell_asleep;
        cw_array_push(list, number);
    }
}

static void follow_watchers(cw_interest *interest, const cw_u32_array *regions) {
    for (uint32_t i = 0; i < regions->count; i++) {
        cw_region *region = &interest->grid.regions.items[regions->items[i]];
        uint64_t flipped = (region->awake ^ region->reached) & region->occupied;
        region->awake = region->reached;
        while (flipped) {
            const cw_u32_array *bodies = cw_region_bodies(region, cw_take_chunk(&flipped));
            for (uint32_t j = 0; j < bodies->count; j++) {
                follow_chunk(interest, bodies->items[j]);
            }
        }
    }
}

void cw_interest_wake_and_sleep(cw_interest *interest) {
    cw_grid *grid = &interest->grid;
    follow_watchers(interest, &interest->awake_regions);
    follow_watchers(interest, &interest->reached_regions);
    for (uint32_t i = 0; i < grid->relocations.count; i++) {
        follow_chunk(interest, grid->relocations.items[i].body);
    }

    cw_u32_array reached = interest->reached_regions;
    for (uint32_t i = 0; i < reached.count; i++) {
        grid->regions.items[reached.items[i]].reached = 0;
    }
    interest->reached_regions = interest->awake_regions;
    interest->reached_regions.count = 0;
    interest->awake_regions = reached;
}

bool cw_interest_is_near_watcher(const cw_interest *interest, uint32_t number) {
    const cw_grid *grid = &interest->grid;
    const cw_body *body = &grid->bodies.items[number];
    if (is_in_awake_chunk(grid, number)) {
        return true;
    }
    for (uint32_t i = 0; i < interest->watchers.count; i++) {
        const cw_watcher *watcher = &interest->watchers.items[i];
        const cw_body *centre = &grid->bodies.items[watcher->body];
        double reach = watcher->radius + watcher->margin;
        if (cw_distance_squared(body->x - centre->x, body->z - centre->z) <= reach * reach &&
            cw_grid_space_of(grid, body) == cw_grid_space_of(grid, centre)) {
            return true;
        }
    }
    return false;
}
