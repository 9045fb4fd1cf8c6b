/* The exact decisions: who entered and who left. */
#include "server/interest/state.h"

static bool is_within(const cw_grid *grid, const cw_body *body, const cw_circle *circle,
                      double radius) {
    return cw_grid_space_of(grid, body) == circle->space &&
           cw_distance_squared(body->x - circle->x, body->z - circle->z) <= radius * radius;
}

static bool was_within(const cw_body *body, const cw_circle *circle) {
    return body->has_past && body->previous_space == circle->space &&
           cw_distance_squared(body->previous_x - circle->x, body->previous_z - circle->z) <=
               circle->radius * circle->radius;
}

static void review_lingering(cw_interest *interest, cw_watcher *watcher) {
    const cw_grid *grid = &interest->grid;
    const cw_circle *now = &watcher->now;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < watcher->lingering.count; i++) {
        uint32_t number = watcher->lingering.items[i];
        cw_body *body = &grid->bodies.items[number];
        if (!body->has_past) {
            continue; /* removed, and perhaps replaced */
        }
        if (!is_within(grid, body, now, now->radius + watcher->margin)) {
            cw_array_push(&interest->changes.left, (cw_sighting){watcher->body, number});
        } else if (is_within(grid, body, now, now->radius)) {
            body->is_returning = true; /* until its crossing is found, which is then no entry */
        } else {
            watcher->lingering.items[kept++] = number;
        }
    }
    watcher->lingering.count = kept;
}

static void take_inherited(cw_interest *interest, cw_watcher *watcher) {
    const cw_grid *grid = &interest->grid;
    const cw_circle *now = &watcher->now;
    for (uint32_t i = 0; i < watcher->inherited.count; i++) {
        uint32_t number = watcher->inherited.items[i];
        const cw_body *body = &grid->bodies.items[number];
        if (is_within(grid, body, now, now->radius + watcher->margin) &&
            !is_within(grid, body, now, now->radius)) {
            cw_array_push(&watcher->lingering, number);
            cw_array_push(&interest->changes.entered, (cw_sighting){watcher->body, number});
        }
    }
    cw_array_free(&watcher->inherited);
}

static void cross_inward(cw_interest *interest, const cw_watcher *watcher, uint32_t number) {
    cw_body *body = &interest->grid.bodies.items[number];
    if (body->is_returning) {
        body->is_returning = false;
    } else {
        cw_array_push(&interest->changes.entered, (cw_sighting){watcher->body, number});
    }
}

static void cross_outward(cw_interest *interest, cw_watcher *watcher, uint32_t number) {
    const cw_body *body = &interest->grid.bodies.items[number];
    if (is_within(&interest->grid, body, &watcher->now, watcher->now.radius + watcher->margin)) {
        cw_array_push(&watcher->lingering, number);
    } else {
        cw_array_push(&interest->changes.left, (cw_sighting){watcher->body, number});
    }
}

/* Each crossing counts once: an inward one on the track in the body's present chunk, and an
 * outward one on the track in its previous chunk. */
static void judge(cw_interest *interest, cw_watcher *watcher, uint32_t owner,
                  cw_crossing crossings) {
    uint32_t number = owner & ~CW_DEPARTURE;
    bool is_departure = owner & CW_DEPARTURE;
    const cw_body *body = &interest->grid.bodies.items[number];
    bool was_in = watcher->has_past && was_within(body, &watcher->before);
    bool is_in = is_within(&interest->grid, body, &watcher->now, watcher->now.radius);
    if (was_in == is_in || number == watcher->body) {
        return;
    }
    if (is_in && crossings & CW_INWARD && !is_departure) {
        cross_inward(interest, watcher, number);
    } else if (was_in && crossings & CW_OUTWARD && is_departure == body->is_relocated) {
        cross_outward(interest, watcher, number);
    }
}

static void pay_visit(cw_interest *interest, const cw_visit *visit) {
    cw_layout *layout = &interest->layout;
    cw_layout_filter(layout, &interest->grid.regions.items[visit->region], visit->chunks,
                     &visit->probe);
    for (uint32_t i = 0; i < layout->suspects.count; i++) {
        cw_suspects suspects = layout->suspects.items[i];
        for (uint64_t lanes = suspects.lanes; lanes; lanes &= lanes - 1) {
            uint32_t track = suspects.first + (uint32_t)__builtin_ctzll(lanes);
            uint32_t owner = layout->owners.items[track];
            cw_prefetch_body(&interest->grid.bodies.items[owner & ~CW_DEPARTURE]);
            cw_array_push(&interest->cases, (cw_case){owner, visit->crossings});
        }
    }
}

/* The bodies are fetched from memory while the filter runs, and read only after it. */
static void update_watcher(cw_interest *interest, cw_watcher *watcher, uint32_t first_visit) {
    for (uint32_t i = 0; i < watcher->lingering.count; i++) {
        cw_prefetch_body(&interest->grid.bodies.items[watcher->lingering.items[i]]);
    }
    interest->cases.count = 0;
    for (uint32_t i = 0; i < watcher->visit_count; i++) {
        pay_visit(interest, &interest->visits.items[first_visit + i]);
    }
    review_lingering(interest, watcher);
    for (uint32_t i = 0; i < interest->cases.count; i++) {
        judge(interest, watcher, interest->cases.items[i].owner,
              interest->cases.items[i].crossings);
    }
    if (!watcher->has_past) {
        take_inherited(interest, watcher);
    }
    watcher->has_past = true;
    watcher->is_resized = false;
}

void cw_interest_find_sightings(cw_interest *interest) {
    cw_layout_build(&interest->layout, &interest->grid);
    uint32_t first_visit = 0;
    for (uint32_t i = 0; i < interest->watchers.count; i++) {
        cw_watcher *watcher = &interest->watchers.items[i];
        if (i + 1 < interest->watchers.count) {
            __builtin_prefetch(watcher[1].lingering.items);
        }
        if (watcher->is_disturbed) {
            update_watcher(interest, watcher, first_visit);
            first_visit += watcher->visit_count;
        }
    }
    cw_layout_clear(&interest->layout, &interest->grid);
}
