/* What the steps of an update share. Private to this folder.
 *
 * No view is stored. A watcher sees the visible bodies in its core, where points alone show that
 * they are within the radius, and those of its fringe, which are listed. So an update has only to
 * review the fringe, and to find the bodies that crossed the edge of the core or are close to it.
 */
#pragma once

#include "server/interest/filter.h"
#include "server/interest/grid.h"
#include "server/interest/interest.h"
#include "server/interest/layout.h"

/* The most regions that a usual watcher reaches. */
#define CW_REMEMBERED_REGIONS 4
/* As many as a body's `doubters` has bits. */
#define CW_SQUAD_SIZE 32U

/* The chunks that a watcher reaches, which are the same for many updates on end. */
typedef struct cw_reach {
    /* They hold while the watcher is between these points and in this region, and the grid is of
     * this edition. */
    cw_point low, high;
    uint64_t edition;
    uint32_t home; /* CW_NOT_FOUND if nothing is remembered */
    uint32_t count;
    struct cw_reached {
        uint64_t chunks;
        uint32_t region;
        bool is_joined; /* as in a visit */
    } parts[CW_REMEMBERED_REGIONS];
} cw_reach;

typedef struct cw_watcher {
    uint32_t body;
    bool has_past;   /* it has been watching since the last update */
    bool is_resized; /* since the last update */
    double x, z;     /* as the last survey found it */
    double radius, margin;
    double limits[2]; /* of the squared distance: to enter, and to stay */
    /* This many values of cw_units_squared above the ring's `beyond` are surely in the margin. */
    uint64_t margin_width;
    cw_sweep sweep;
    cw_reach reach;
    uint32_t new_index;     /* while the watchers are sorted */
    cw_u32_array inherited; /* for its first update: see cw_interest_inherit */
} cw_watcher;

typedef struct cw_glimpse {
    uint32_t watcher; /* its index */
    uint32_t body;
} cw_glimpse;

typedef CW_ARRAY(cw_glimpse) cw_glimpses;

/* Watchers that are next to each other in the list are updated together, each step in one loop over
 * all of them. Loops over one watcher's few items would mostly wait on mispredicted branches. */
typedef struct cw_squad {
    cw_glimpses fringe;
    /* The survey sets the rest. */
    uint32_t first_visit, end_visit;
    uint32_t page_count; /* it needs no later page */
    bool is_disturbed;   /* a watcher, or something near one, changed */
    bool has_heirs;      /* a watcher has `inherited` bodies */
} cw_squad;

typedef struct cw_watcher_rank {
    uint64_t rank;
    uint32_t index;
} cw_watcher_rank;

struct cw_interest {
    cw_grid grid;
    cw_layout layout;
    bool uses_avx2;
    CW_ARRAY(cw_watcher) watchers;
    CW_ARRAY(cw_squad) squads;  /* may go on beyond the watchers */
    cw_id_map watchers_by_body; /* by the body's number plus 1 */
    bool have_watchers_changed;
    uint32_t updates_until_sort;
    CW_ARRAY(cw_watcher_rank) ranks;
    CW_ARRAY(cw_visit) visits; /* watcher after watcher */
    /* Of the squad that is being updated. */
    cw_cases cases;
    cw_glimpses doubts;  /* taken from its fringe, to be decided again */
    cw_glimpses joining; /* about to be added to a fringe */
    cw_u32_array reached_regions, awake_regions;
    CW_ARRAY(const cw_region *) queried;
    cw_interest_changes changes;
};

static inline uint32_t cw_squad_count(const cw_interest *interest) {
    return (interest->watchers.count + CW_SQUAD_SIZE - 1) / CW_SQUAD_SIZE;
}

/* The index after the squad's last watcher. */
static inline uint32_t cw_squad_end(const cw_interest *interest, uint32_t squad) {
    uint32_t end = (squad + 1) * CW_SQUAD_SIZE;
    return end < interest->watchers.count ? end : interest->watchers.count;
}

void cw_interest_free_watchers(cw_interest *interest);

/* The steps, in order. The first is needed only now and then. */
void cw_interest_sort_watchers(cw_interest *interest);
void cw_interest_survey(cw_interest *interest);
void cw_interest_find_sightings(cw_interest *interest);
void cw_interest_wake_and_sleep(cw_interest *interest);

/* For cw_interest_find_sightings: turns a squad's doubts and cases into changes. */
void cw_interest_decide(cw_interest *interest, uint32_t squad);
