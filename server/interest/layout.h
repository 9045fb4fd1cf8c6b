/* The tracks (previous and current positions) of the chunks that one update has to test, laid out
 * densely for the filter, chunk after chunk. Its memory serves every update.
 *
 * A body that changed chunk has two tracks: one in its new chunk, and a departure in its old one.
 * So whoever saw it finds it nearby, however far it went. A position in another space, or of a body
 * that was absent or is not visible, is CW_NOWHERE. */
#pragma once

#include "server/interest/filter.h"
#include "server/interest/grid.h"

/* Set in the owner of a departure. */
#define CW_DEPARTURE 0x80000000U

/* One region's part of the layout. */
typedef struct cw_page {
    uint32_t region;
    uint32_t first_crowd;
    uint64_t wanted;
    uint64_t crowded;  /* chunks with so many tracks that they have a crowd, in order */
    uint64_t departed; /* chunks with a departure */
    uint32_t starts[CW_REGION_CHUNKS + 1];
    uint32_t last_departures[CW_REGION_CHUNKS];
} cw_page;

/* The bounds of one chunk's tracks. */
typedef struct cw_crowd {
    cw_bounds before, now;
} cw_crowd;

typedef struct cw_departure {
    uint32_t body;
    uint32_t earlier; /* from the same chunk, or CW_NOT_FOUND */
} cw_departure;

typedef struct cw_layout {
    cw_filter filter;
    cw_tracks tracks;
    cw_u32_array owners; /* each track's body; `tracks` has the same capacity */
    CW_ARRAY(cw_page) pages;
    CW_ARRAY(cw_crowd) crowds;
    CW_ARRAY(cw_departure) departures;
    CW_ARRAY(cw_suspects) suspects;
} cw_layout;

void cw_layout_free(cw_layout *layout);

/* An update asks for chunks, builds, filters, and clears. */
void cw_layout_want(cw_layout *layout, cw_grid *grid, uint32_t region, uint64_t chunks);
void cw_layout_build(cw_layout *layout, const cw_grid *grid);
/* Replaces `suspects` with the tracks in `chunks` that may cross the probe's ring. */
void cw_layout_filter(cw_layout *layout, const cw_region *region, uint64_t chunks,
                      const cw_probe *probe);
void cw_layout_clear(cw_layout *layout, cw_grid *grid);
