/* The list of watchers. A watcher's fringe follows it from squad to squad. */
#include <assert.h>

#include "server/interest/state.h"

/* Over twice as many bodies as a watcher in a town has in its fringe. */
#define USUAL_FRINGE 16

void cw_interest_free_watchers(cw_interest *interest) {
    for (uint32_t i = 0; i < interest->watchers.count; i++) {
        cw_array_free(&interest->watchers.items[i].inherited);
    }
    for (uint32_t i = 0; i < interest->squads.count; i++) {
        cw_array_free(&interest->squads.items[i].fringe);
    }
    cw_array_free(&interest->watchers);
    cw_array_free(&interest->squads);
    cw_id_map_free(&interest->watchers_by_body);
    cw_array_free(&interest->ranks);
}

/* So that an update need not. */
static void make_room_for_watchers(cw_interest *interest) {
    if (cw_squad_count(interest) > interest->squads.count) {
        cw_squad squad = {0};
        cw_array_reserve(&squad.fringe, CW_SQUAD_SIZE * USUAL_FRINGE);
        cw_array_push(&interest->squads, squad);
    }
    cw_array_reserve(&interest->ranks, interest->watchers.count);
    cw_array_reserve(&interest->joining, interest->watchers.count * USUAL_FRINGE / 2);
}

void cw_interest_watch(cw_interest *interest, uint32_t body, double radius, double margin) {
    assert(cw_grid_has(&interest->grid, body));
    assert(radius >= 0 && radius <= CW_MAX_INTEREST_RADIUS);
    assert(margin >= 0 && margin <= CW_MAX_INTEREST_RADIUS);
    uint32_t index = cw_id_map_get(&interest->watchers_by_body, body + 1);
    if (index == CW_NOT_FOUND) {
        index = interest->watchers.count;
        cw_id_map_set(&interest->watchers_by_body, body + 1, index);
        cw_array_push(&interest->watchers, (cw_watcher){.body = body});
        make_room_for_watchers(interest);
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

static cw_glimpses *fringe_of(const cw_interest *interest, uint32_t watcher) {
    return &interest->squads.items[watcher / CW_SQUAD_SIZE].fringe;
}

/* Moves a watcher's fringe to `joining`, under a new index, or drops it for CW_NOT_FOUND. */
static void take_fringe(cw_interest *interest, uint32_t watcher, uint32_t new_index) {
    cw_glimpses *fringe = fringe_of(interest, watcher);
    for (uint32_t i = fringe->count; i--;) {
        if (fringe->items[i].watcher == watcher) {
            if (new_index != CW_NOT_FOUND) {
                cw_array_push(&interest->joining, (cw_glimpse){new_index, fringe->items[i].body});
            }
            fringe->items[i] = cw_array_pop(fringe);
        }
    }
}

static void join_fringes(cw_interest *interest) {
    while (interest->joining.count) {
        cw_glimpse glimpse = cw_array_pop(&interest->joining);
        cw_glimpses *fringe = fringe_of(interest, glimpse.watcher);
        cw_array_push(fringe, glimpse);
    }
}

void cw_interest_unwatch(cw_interest *interest, uint32_t body) {
    uint32_t index = cw_id_map_get(&interest->watchers_by_body, body + 1);
    if (index == CW_NOT_FOUND) {
        return;
    }
    take_fringe(interest, index, CW_NOT_FOUND);
    take_fringe(interest, interest->watchers.count - 1, index);
    join_fringes(interest);
    cw_watcher *watcher = &interest->watchers.items[index];
    cw_array_free(&watcher->inherited);
    *watcher = cw_array_pop(&interest->watchers);
    cw_id_map_set(&interest->watchers_by_body, watcher->body + 1, index);
    cw_id_map_remove(&interest->watchers_by_body, body + 1);
    interest->have_watchers_changed = true;
}

/* A Shell sort, since qsort allocates, and orders equal ranks as its C library pleases. */
static void sort_ranks(cw_watcher_rank *ranks, uint32_t count) {
    for (uint32_t gap = count; gap > 1;) {
        gap = gap / 3 + 1;
        for (uint32_t i = gap; i < count; i++) {
            cw_watcher_rank moving = ranks[i];
            uint32_t at = i;
            for (; at >= gap && ranks[at - gap].rank > moving.rank; at -= gap) {
                ranks[at] = ranks[at - gap];
            }
            ranks[at] = moving;
        }
    }
}

/* By space, then region by region along rows, as the layout is filled. Lines take 20 bits. */
static uint64_t rank_of(const cw_grid *grid, uint32_t body) {
    const cw_region *region = &grid->regions.items[grid->bodies.items[body].region];
    uint64_t place = (uint64_t)region->row << 20 | region->column;
    return (uint64_t)region->space << 43 | place << 3 | grid->markers.items[body].chunk;
}

static void choose_new_indexes(cw_interest *interest) {
    cw_watcher *watchers = interest->watchers.items;
    uint32_t count = interest->watchers.count;
    cw_watcher_rank *ranks = cw_array_reserve(&interest->ranks, count);
    for (uint32_t i = 0; i < count; i++) {
        ranks[i] = (cw_watcher_rank){rank_of(&interest->grid, watchers[i].body), i};
    }
    sort_ranks(ranks, count);
    for (uint32_t i = 0; i < count; i++) {
        watchers[ranks[i].index].new_index = i;
    }
}

/* Neighbours read the same memory, so it pays to update them one after another. */
void cw_interest_sort_watchers(cw_interest *interest) {
    choose_new_indexes(interest);
    cw_watcher *watchers = interest->watchers.items;
    for (uint32_t i = 0; i < interest->squads.count; i++) {
        for (cw_glimpses *fringe = &interest->squads.items[i].fringe; fringe->count;) {
            cw_glimpse glimpse = cw_array_pop(fringe);
            glimpse.watcher = watchers[glimpse.watcher].new_index;
            cw_array_push(&interest->joining, glimpse);
        }
    }
    join_fringes(interest);
    for (uint32_t i = 0; i < interest->watchers.count; i++) {
        while (watchers[i].new_index != i) {
            cw_watcher displaced = watchers[watchers[i].new_index];
            watchers[watchers[i].new_index] = watchers[i];
            watchers[i] = displaced;
        }
        cw_id_map_set(&interest->watchers_by_body, watchers[i].body + 1, i);
    }
}
