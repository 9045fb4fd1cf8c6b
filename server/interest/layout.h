/* The tracks (previous and current spots) of the chunks that one update has to test, laid out
 * densely for the filters. A row of chunks runs on from each region into the next. Its memory
 * serves every update.
 *
 * A body that changed chunk has two tracks: one in its new chunk, and a departure in its old one.
 * So whoever saw it finds it nearby, however far it went. Both ends of a track are within a chunk's
 * side of the chunk that holds it, or else one is cw_spot_far_from the other.
 *
 * Laying a body out is also what brings its marker's `before` up to date. A chunk that changed is
 * left out only while it is wholly on one side of every ring, where any spot in it does as well. */
#pragma once

#include "server/interest/grid.h"

/* A filter may read this many tracks beyond the last. */
#define CW_TRACK_PADDING 16U

/* Set in the owner of a departure. */
#define CW_DEPARTURE 0x80000000U

/* Some tracks that follow each other. */
typedef struct cw_run {
    uint32_t first, end;
} cw_run;

/* One region's part of the layout. */
typedef struct cw_page {
    uint32_t region;
    uint32_t first_crowd;
    cw_point origin;
    bool is_filled;
    uint64_t crowded;  /* chunks with so many tracks that they have a crowd, in order */
    uint64_t departed; /* chunks with a departure */
    cw_run chunks[CW_REGION_CHUNKS];
    uint32_t last_departures[CW_REGION_CHUNKS];
} cw_page;

/* In units from a page's origin. */
typedef struct cw_bounds {
    uint16_t low_x, high_x, low_z, high_z;
} cw_bounds;

/* The bounds of one chunk's tracks. */
typedef struct cw_crowd {
    cw_bounds before, now;
} cw_crowd;

typedef struct cw_departure {
    cw_spot before, now;
    uint32_t body;
    uint32_t earlier; /* from the same chunk, or CW_NOT_FOUND */
} cw_departure;

typedef struct cw_layout {
    cw_u32_array owners;   /* each track's body */
    cw_spot *before, *now; /* with the same capacity */
    CW_ARRAY(cw_page) pages;
    uint32_t filled_pages; /* the first so many are, and perhaps others */
    CW_ARRAY(cw_crowd) crowds;
    CW_ARRAY(cw_departure) departures;
    cw_u32_array band; /* the pages that are being filled, from west to east */
} cw_layout;

void cw_layout_free(cw_layout *layout);

/* An update adds a page for each region with `wanted` chunks, and splits the tracks of relocated
 * bodies. It fills each page just before filtering it, while both are in the cache. Then it clears.
 */
void cw_layout_add_page(cw_layout *layout, cw_grid *grid, uint32_t region);
void cw_layout_split_tracks(cw_layout *layout, cw_grid *grid);
/* At least the first `page_count`. */
void cw_layout_fill(cw_layout *layout, cw_grid *grid, uint32_t page_count);
void cw_layout_clear(cw_layout *layout, cw_grid *grid);

/* A chunk's side before the region's corner. Measured from here, a position in its tracks is below
 * 0x8000, and a far one is not. */
static inline cw_point cw_page_origin(const cw_region *region) {
    return (cw_point){(int32_t)region->column - 1, (int32_t)region->row - 1} * CW_CHUNK_UNITS;
}

static inline uint16_t cw_spot_x(cw_spot spot, cw_point origin) {
    return (uint16_t)(spot - (uint32_t)origin[0]);
}

static inline uint16_t cw_spot_z(cw_spot spot, cw_point origin) {
    return (uint16_t)((spot >> 16) - (uint32_t)origin[1]);
}

/* Whether the rows of a box run on from one region into the other. */
static inline bool cw_can_join(const cw_region *west, const cw_region *east) {
    return east->row == west->row && east->column == west->column + CW_REGION_SIDE;
}

/* Goes through the tracks of some chunks. Neighbours in a row make one run. */
typedef struct cw_runs {
    uint64_t first_chunks, last_chunks;
    const cw_page *west, *east;
} cw_runs;

/* Either the same chunks of the same page twice, or the parts of a box that cw_can_join. */
static inline cw_runs cw_runs_across(const cw_page *west, uint64_t west_chunks, const cw_page *east,
                                     uint64_t east_chunks) {
    return (cw_runs){west_chunks & ~(west_chunks << 1 & UINT64_C(0xfefefefefefefefe)),
                     east_chunks & ~(east_chunks >> 1 & UINT64_C(0x7f7f7f7f7f7f7f7f)), west, east};
}

/* While there are `first_chunks`. */
static inline cw_run cw_take_run(cw_runs *runs) {
    size_t first = cw_take_chunk(&runs->first_chunks);
    size_t last = cw_take_chunk(&runs->last_chunks);
    return (cw_run){runs->west->chunks[first].first, runs->east->chunks[last].end};
}
