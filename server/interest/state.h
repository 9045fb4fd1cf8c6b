/* What the steps of an update share. Private to this folder.
 *
 * No view is stored. A watcher saw a body at the last update if the body was then within its
 * radius, which the previous positions tell, or if it is in the watcher's `lingering` list. */
#pragma once

#include "server/interest/grid.h"
#include "server/interest/interest.h"
#include "server/interest/layout.h"

typedef struct cw_circle {
    double x, z, radius;
    uint32_t space;
} cw_circle;

typedef struct cw_watcher {
    uint32_t body;
    bool has_past;     /* it has been watching since the last update */
    bool is_resized;   /* since the last update */
    bool is_disturbed; /* it, or something near it, changed: set by the survey */
    double radius, margin;
    cw_circle before, now;
    uint32_t visit_count;
    uint64_t rank;          /* while the watchers are sorted */
    cw_u32_array lingering; /* seen, but beyond the radius */
    cw_u32_array inherited; /* for its first update: see cw_interest_inherit */
} cw_watcher;

typedef enum cw_crossing {
    CW_INWARD = 1,
    CW_OUTWARD = 2,
    CW_EITHER_WAY = CW_INWARD | CW_OUTWARD,
} cw_crossing;

/* Chunks of one region in which a watcher has to look for crossings. */
typedef struct cw_visit {
    uint64_t chunks;
    uint32_t region;
    cw_crossing crossings;
    cw_probe probe;
} cw_visit;

/* A track that the filter let through. */
typedef struct cw_case {
    uint32_t owner;
    cw_crossing crossings;
} cw_case;

struct cw_interest {
    cw_grid grid;
    cw_layout layout;
    CW_ARRAY(cw_watcher) watchers;
    cw_id_map watchers_by_body; /* by the body's number plus 1 */
    bool have_watchers_changed;
    uint32_t updates_until_sort;
    CW_ARRAY(cw_visit) visits; /* watcher after watcher */
    CW_ARRAY(cw_case) cases;   /* of the watcher that is being updated */
    cw_u32_array reached_regions, awake_regions;
    CW_ARRAY(const cw_region *) queried;
    cw_interest_changes changes;
};

/* The steps, in order. */
void cw_interest_survey(cw_interest *interest);
void cw_interest_find_sightings(cw_interest *interest);
void cw_interest_wake_and_sleep(cw_interest *interest);
