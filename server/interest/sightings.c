/* Narrows all the pairs of a watcher and a body down to those that have to be decided. */
#include "common/core/prefetch.h"
#include "server/interest/compact_filter.h"
#include "server/interest/state.h"

static void drop_crowds(const cw_layout *layout, cw_visit *first, cw_visit *end) {
    for (cw_visit *visit = first; visit < end; visit++) {
        if (layout->pages.items[visit->page].crowded & visit->chunks &&
            cw_filter_crowds(layout, visit)) {
            visit->is_joined = false;
            visit[visit > first ? -1 : 0].is_joined = false;
        }
    }
}

static void gather_cases(cw_interest *interest, const cw_visit *visit, const cw_visit *end) {
    const cw_layout *layout = &interest->layout;
    cw_cases *cases = &interest->cases;
    cases->count = 0;
    while (visit < end) {
        if (!interest->uses_avx2) {
            visit = cw_filter_tracks(layout, visit, cases);
        } else if (visit->is_compact) {
            visit = cw_filter_compactly(layout, visit, end, cases);
        } else {
            visit = cw_filter_tracks_with_avx2(layout, visit, cases);
        }
    }
}

/* Whether points fail to show that the body is still between the two circles. */
static inline bool is_in_doubt(const cw_watcher *watcher, const cw_marker *marker) {
    const cw_ring *ring = &watcher->sweep.now;
    uint64_t excess = (uint64_t)(cw_units_squared(marker->point, ring->centre) - ring->beyond - 1);
    return watcher->margin_width <= (excess | -(uint64_t)marker->is_relocated);
}

/* Works backwards, 64 at a time, so that no branch depends on one body. Out of line, it keeps its
 * variables in registers. */
static __attribute__((noinline)) void gather_doubts(cw_interest *interest, cw_glimpses *fringe) {
    const cw_marker *markers = interest->grid.markers.items;
    const cw_watcher *watchers = interest->watchers.items;
    cw_glimpse *doubts = cw_array_reserve(&interest->doubts, fringe->count);
    cw_glimpse *items = fringe->items;
    size_t kept = fringe->count;
    for (size_t end = kept, first; end; end = first) {
        first = end > 64 ? end - 64 : 0;
        uint64_t doubtful = 0;
        for (const cw_glimpse *one = items + first; one < items + end; one++) {
            doubtful = doubtful * 2 + is_in_doubt(&watchers[one->watcher], &markers[one->body]);
        }
        for (; doubtful; doubtful &= doubtful - 1) {
            cw_glimpse *one = &items[end - 1 - (size_t)__builtin_ctzll(doubtful)];
            cw_prefetch_body(&interest->grid.bodies.items[one->body]);
            *doubts++ = *one;
            *one = items[--kept];
        }
    }
    interest->doubts.count = fringe->count - (uint32_t)kept;
    fringe->count = (uint32_t)kept;
}

CW_PREFETCHER expect_cases(const cw_interest *interest) {
    for (uint32_t i = 0; i < interest->cases.count; i++) {
        uint32_t owner = interest->layout.owners.items[interest->cases.items[i].track];
        cw_prefetch_body(&interest->grid.bodies.items[owner & ~CW_DEPARTURE]);
    }
}

static void update_squad(cw_interest *interest, uint32_t number) {
    cw_squad *squad = &interest->squads.items[number];
    cw_visit *visits = cw_array_reserve(&interest->visits, 0);
    cw_layout_fill(&interest->layout, &interest->grid, squad->page_count);
    if (interest->layout.crowds.count) {
        drop_crowds(&interest->layout, visits + squad->first_visit, visits + squad->end_visit);
    }
    if (squad->fringe.count) {
        cw_prefetch(squad->fringe.items, squad->fringe.count * sizeof(cw_glimpse));
    }
    gather_cases(interest, visits + squad->first_visit, visits + squad->end_visit);
    expect_cases(interest);
    gather_doubts(interest, &squad->fringe);
    cw_interest_decide(interest, number);
}

void cw_interest_find_sightings(cw_interest *interest) {
    cw_layout_split_tracks(&interest->layout, &interest->grid);
    for (uint32_t i = 0; i < cw_squad_count(interest); i++) {
        if (interest->squads.items[i].is_disturbed) {
            update_squad(interest, i);
        }
    }
    cw_layout_clear(&interest->layout, &interest->grid);
}
