/* Rules out the tracks that stayed in a watcher's core, and those that were not in it and end
 * beyond the radius. It may let others through, so it affects the speed and never the answer. This
 * filter is for any processor and any radius. */
#pragma once

#include "server/interest/layout.h"

/* A watcher's circle, in units. */
typedef struct cw_ring {
    cw_point centre;
    int64_t core, beyond; /* cw_surely_within and cw_surely_beyond the radius */
    float radius;
    uint32_t space;
} cw_ring;

/* A watcher's ring at the last update and at this one. A zeroed ring has nothing in its core. */
typedef struct cw_sweep {
    cw_ring before, now;
} cw_sweep;

static inline void cw_sweep_step(cw_sweep *sweep, cw_point centre) {
    sweep->before = sweep->now;
    sweep->now.centre = centre;
}

static inline void cw_sweep_resize(cw_sweep *sweep, double radius) {
    sweep->now.radius = (float)radius;
    sweep->now.core = cw_surely_within(radius);
    sweep->now.beyond = cw_surely_beyond(radius);
}

typedef enum __attribute__((packed)) cw_crossing {
    CW_INWARD = 1,
    CW_OUTWARD = 2,
    CW_EITHER_WAY = CW_INWARD | CW_OUTWARD,
} cw_crossing;

/* Chunks of one page in which a watcher has to look for crossings. */
typedef struct cw_visit {
    uint64_t chunks;
    const cw_sweep *sweep;
    uint32_t watcher; /* its index */
    uint32_t page;
    cw_crossing crossings;
    bool is_compact; /* see cw_is_compact */
    bool is_joined;  /* each of its rows runs on into the next visit: see cw_can_join */
} cw_visit;

/* A track that a filter let through. */
typedef struct cw_case {
    uint32_t track, watcher;
    cw_crossing crossings;
} cw_case;

typedef CW_ARRAY(cw_case) cw_cases;

/* Takes the runs of a visit, or of two that are joined. */
static inline cw_runs cw_take_visit(const cw_layout *layout, const cw_visit **visit) {
    const cw_visit *west = *visit;
    const cw_visit *east = west + west->is_joined;
    *visit = east + 1;
    return cw_runs_across(&layout->pages.items[west->page], west->chunks,
                          &layout->pages.items[east->page], east->chunks);
}

/* Takes from the visit the chunks that are outside both rings, and those inside both where no body
 * came or went. */
void cw_filter_chunks(const cw_region *region, cw_visit *visit);
/* Takes from the visit the crowded chunks that their bounds rule out. False if there were none. */
bool cw_filter_crowds(const cw_layout *layout, cw_visit *visit);
/* Appends the visit's cases, run by run. Returns the next visit that is still to be paid. */
const cw_visit *cw_filter_tracks(const cw_layout *layout, const cw_visit *visit, cw_cases *cases);
/* The same code, in wider vectors. Only where cw_has_avx2. */
const cw_visit *cw_filter_tracks_with_avx2(const cw_layout *layout, const cw_visit *visit,
                                           cw_cases *cases);
