/* The exact decisions: who entered and who left. Their outcomes cannot be predicted, so the loops
 * here compute with them instead of branching on them. */
#include <string.h>

#include "server/interest/state.h"

/* There must be room either way. */
#define PUSH_IF(condition, end, ...) (*(end) = (__VA_ARGS__), (end) += (condition))

/* Where the next of each kind is written. */
typedef struct verdicts {
    cw_sighting *entered, *left;
    cw_glimpse *joining;
} verdicts;

/* The rule itself, within one space. */
static inline bool is_near(const cw_body *body, const cw_watcher *watcher, bool was_seen) {
    return cw_distance_squared(body->x - watcher->x, body->z - watcher->z) <=
           watcher->limits[was_seen];
}

static inline bool is_within(const cw_grid *grid, const cw_body *body, const cw_watcher *watcher,
                             bool was_seen) {
    bool shares_space = cw_grid_space_of(grid, body) == watcher->sweep.now.space;
    return shares_space & is_near(body, watcher, was_seen);
}

static inline bool is_in_core(const cw_ring *ring, cw_point point) {
    return cw_units_squared(point, ring->centre) < ring->core;
}

static inline uint32_t bit_of(uint32_t watcher) {
    return 1U << watcher % CW_SQUAD_SIZE;
}

/* The body is marked, so that its crossing into the radius is not taken for an entry. */
static inline void settle_doubt(const cw_interest *interest, cw_glimpse doubt, verdicts *next) {
    const cw_grid *grid = &interest->grid;
    const cw_watcher *watcher = &interest->watchers.items[doubt.watcher];
    const cw_marker *marker = &grid->markers.items[doubt.body];
    cw_body *body = &grid->bodies.items[doubt.body];
    if (!marker->has_past) {
        return; /* removed, and perhaps replaced */
    }
    body->doubters |= bit_of(doubt.watcher);
    bool is_seen = is_within(grid, body, watcher, true);
    bool is_outside_core = !is_in_core(&watcher->sweep.now, marker->point);
    PUSH_IF(!is_seen, next->left, (cw_sighting){watcher->body, doubt.body});
    PUSH_IF(is_seen & is_outside_core, next->joining, doubt);
}

static bool was_in_core(const cw_interest *interest, const cw_ring *ring, uint32_t number,
                        uint32_t track) {
    const cw_grid *grid = &interest->grid;
    const cw_marker *marker = &grid->markers.items[number];
    const cw_body *body = &grid->bodies.items[number];
    cw_relocation past = {cw_point_beside(marker->point, interest->layout.before[track]),
                          body->region, number};
    if (marker->is_relocated) {
        past = grid->relocations.items[body->relocation];
    }
    return marker->has_past && grid->regions.items[past.region].space == ring->space &&
           is_in_core(ring, past.point);
}

/* Each crossing counts once: an inward one on the track in the body's present chunk, and an
 * outward one on the track in its previous chunk. */
static inline void hear_case(const cw_interest *interest, cw_case heard, verdicts *next) {
    const cw_grid *grid = &interest->grid;
    const cw_watcher *watcher = &interest->watchers.items[heard.watcher];
    uint32_t owner = interest->layout.owners.items[heard.track];
    uint32_t number = owner & ~CW_DEPARTURE;
    const cw_marker *marker = &grid->markers.items[number];
    const cw_body *body = &grid->bodies.items[number];
    if (!marker->is_visible || number == watcher->body) {
        return;
    }
    const cw_ring *before = &watcher->sweep.before;
    bool was_seen, is_in_range;
    if (__builtin_expect(heard.crossings == CW_EITHER_WAY && !marker->is_relocated, 1)) {
        was_seen = is_in_core(before,
                              cw_point_beside(marker->point, interest->layout.before[heard.track]));
        is_in_range = is_near(body, watcher, was_seen);
    } else {
        was_seen = was_in_core(interest, before, number, heard.track);
        is_in_range = is_within(grid, body, watcher, was_seen);
        bool is_departure = owner & CW_DEPARTURE;
        if (was_seen ? !(heard.crossings & CW_OUTWARD) || is_departure != marker->is_relocated
                     : !(heard.crossings & CW_INWARD) || is_departure) {
            return;
        }
    }
    bool is_settled = body->doubters & bit_of(heard.watcher);
    bool is_seen = is_in_range & !is_settled;
    bool is_outside_core = !is_in_core(&watcher->sweep.now, marker->point);
    cw_sighting sighting = {watcher->body, number};
    PUSH_IF(is_seen > was_seen, next->entered, sighting);
    PUSH_IF(is_seen < was_seen, next->left, sighting);
    PUSH_IF(is_seen & is_outside_core, next->joining, (cw_glimpse){heard.watcher, number});
}

static void take_inherited(cw_interest *interest, uint32_t index, cw_glimpses *fringe) {
    const cw_grid *grid = &interest->grid;
    cw_watcher *watcher = &interest->watchers.items[index];
    for (uint32_t i = 0; i < watcher->inherited.count; i++) {
        uint32_t number = watcher->inherited.items[i];
        if (!cw_grid_has(grid, number) || !grid->markers.items[number].is_visible) {
            continue;
        }
        const cw_body *body = &grid->bodies.items[number];
        if (is_within(grid, body, watcher, true) && !is_within(grid, body, watcher, false)) {
            cw_array_push(fringe, (cw_glimpse){index, number});
            cw_array_push(&interest->changes.entered, (cw_sighting){watcher->body, number});
        }
    }
    cw_array_free(&watcher->inherited);
}

static verdicts make_room(cw_interest *interest) {
    cw_interest_changes *changes = &interest->changes;
    uint32_t most = interest->doubts.count + interest->cases.count;
    cw_array_reserve(&changes->entered, changes->entered.count + most);
    cw_array_reserve(&changes->left, changes->left.count + most);
    cw_array_reserve(&interest->joining, most);
    return (verdicts){changes->entered.items + changes->entered.count,
                      changes->left.items + changes->left.count, interest->joining.items};
}

static void record(cw_interest *interest, verdicts ends, cw_glimpses *fringe) {
    cw_interest_changes *changes = &interest->changes;
    changes->entered.count = (uint32_t)(ends.entered - changes->entered.items);
    changes->left.count = (uint32_t)(ends.left - changes->left.items);
    uint32_t joining = (uint32_t)(ends.joining - interest->joining.items);
    cw_array_reserve(fringe, fringe->count + joining);
    memcpy(fringe->items + fringe->count, interest->joining.items, joining * sizeof(cw_glimpse));
    fringe->count += joining;
}

void cw_interest_decide(cw_interest *interest, uint32_t number) {
    cw_squad *squad = &interest->squads.items[number];
    cw_glimpses doubts = interest->doubts;
    cw_cases cases = interest->cases;
    verdicts next = make_room(interest);
    for (size_t i = 0; i < doubts.count; i++) {
        settle_doubt(interest, doubts.items[i], &next);
    }
    for (size_t i = 0; i < cases.count; i++) {
        hear_case(interest, cases.items[i], &next);
    }
    for (size_t i = 0; i < doubts.count; i++) {
        interest->grid.bodies.items[doubts.items[i].body].doubters = 0;
    }
    record(interest, next, &squad->fringe);
    if (squad->has_heirs) {
        for (uint32_t i = number * CW_SQUAD_SIZE; i < cw_squad_end(interest, number); i++) {
            take_inherited(interest, i, &squad->fringe);
        }
    }
}
