/* Who sees whom, and which parts of the world are awake. This is geometry alone, on the XZ plane.
 *
 * The answers are exact. With d2 = dx * dx + dz * dz in doubles, a visible body in a watcher's
 * space enters at an update where d2 <= radius^2, and leaves at one where
 * d2 > (radius + margin)^2. Only the state at each update counts, not the steps in between.
 * A watcher never sees itself. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "common/core/array.h"

#define CW_MAX_INTEREST_RADIUS 10000.0

typedef struct cw_interest cw_interest;

typedef enum cw_interest_path {
    CW_INTEREST_FASTEST, /* that this processor has */
    CW_INTEREST_PORTABLE,
} cw_interest_path;

/* A body is named by a small dense number that the caller chooses: its entity's slot. */
typedef struct cw_sighting {
    uint32_t watcher, body;
} cw_sighting;

/* What one update found, in an order that is the same on every path and in every run. */
typedef struct cw_interest_changes {
    CW_ARRAY(cw_sighting) entered, left;
    cw_u32_array woke, fell_asleep; /* bodies */
} cw_interest_changes;

/* `usual_radius` only tunes the speed. */
cw_interest *cw_interest_create(double usual_radius, cw_interest_path path);
void cw_interest_destroy(cw_interest *interest);
/* "avx2" or "portable". */
const char *cw_interest_path_name(const cw_interest *interest);

/* A body that is not visible enters no view, but queries find it and it wakes and sleeps. It
 * starts asleep. Coordinates are within CW_MAX_COORDINATE. */
void cw_interest_add(cw_interest *interest, uint32_t body, uint32_t space, double x, double z,
                     bool is_visible);
/* Its sightings, as a watcher and as a body, end without being reported. The number may be added
 * again at once, and is then a new body. */
void cw_interest_remove(cw_interest *interest, uint32_t body);
/* Any distance. Called for every moving entity on every tick. */
void cw_interest_move(cw_interest *interest, uint32_t body, double x, double z);
/* A hint that the body will soon be moved, which fetches it from memory meanwhile. */
void cw_interest_expect_move(const cw_interest *interest, uint32_t body);
void cw_interest_move_to_space(cw_interest *interest, uint32_t body, uint32_t space, double x,
                               double z);

/* Its place among the bodies of its chunk. One that is added comes last. */
uint32_t cw_interest_place(const cw_interest *interest, uint32_t body);

/* Makes a body a watcher, or changes its circle. Both distances are from 0 to
 * CW_MAX_INTEREST_RADIUS. */
void cw_interest_watch(cw_interest *interest, uint32_t body, double radius, double margin);
/* Call it just before a new watcher's first update. This body then enters from as far as one that
 * was in view would stay, if it is present and visible. */
void cw_interest_inherit(cw_interest *interest, uint32_t watcher, uint32_t body);
/* Its sightings as a watcher end without being reported. If it watches again, it starts afresh. */
void cw_interest_unwatch(cw_interest *interest, uint32_t body);

/* The result lasts until the next update. A body is awake while its chunk is near enough to some
 * watcher that part of the chunk may lie within radius + margin. Chunks that nobody is near cost
 * nothing here. */
const cw_interest_changes *cw_interest_update(cw_interest *interest);

/* Whether the body would be found awake, for a newcomer that cannot wait for the update. It may
 * have to look at every watcher. */
bool cw_interest_is_near_watcher(const cw_interest *interest, uint32_t body);

/* Appends the bodies with d2 <= radius^2, visible or not, by where they are now rather than at the
 * last update. Any radius; the order follows from their positions and cw_interest_place. */
void cw_interest_query(cw_interest *interest, uint32_t space, double x, double z, double radius,
                       cw_u32_array *bodies);
/* The same, without the bodies whose bits are set in the words of `skipped`, which may be NULL. */
void cw_interest_query_except(cw_interest *interest, uint32_t space, double x, double z,
                              double radius, const cw_u32_array *skipped, cw_u32_array *bodies);
/* False only if that query's answer is certainly what it was at the last update. Cheap. */
bool cw_interest_may_have_changed(const cw_interest *interest, uint32_t space, double x, double z,
                                  double radius);
