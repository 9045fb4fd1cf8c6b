/* The filter for the usual case: a watcher that took a short step, and whose ring is small enough
 * for 16-bit arithmetic on the spots as they are. */
#pragma once

#include "server/interest/filter.h"

/* In chunks. No position in the tracks of such a box is 16 chunks from a centre, where a difference
 * would wrap round. A spot in one ring has the spot far from it outside the other. And the ring's
 * `core` and `beyond` are less than 2^16 apart. */
#define CW_COMPACT_SIDE 10U

/* Whether a short step, whose rings are both in this box, suits the filter. */
static inline bool cw_is_compact(const cw_sweep *sweep, cw_chunk_box box) {
    return sweep->before.core == sweep->now.core && sweep->before.beyond == sweep->now.beyond &&
           box.last_column - box.first_column < CW_COMPACT_SIDE &&
           box.last_row - box.first_row < CW_COMPACT_SIDE;
}

/* As cw_filter_tracks, and then the same for the next visits, while they are compact. Only where
 * cw_has_avx2. */
const cw_visit *cw_filter_compactly(const cw_layout *layout, const cw_visit *visit,
                                    const cw_visit *end, cw_cases *cases);
