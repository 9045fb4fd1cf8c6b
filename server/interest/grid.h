/* Where the bodies are. A space is cut into square chunks, and 8 by 8 chunks make a region, so a
 * set of a region's chunks is one 64-bit mask. Only regions that hold a body exist. */
#pragma once

#include <assert.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "common/core/array.h"
#include "common/core/id_map.h"
#include "server/interest/point.h"

#define CW_REGION_SIDE 8U
#define CW_REGION_CHUNKS 64U
/* The column and row of the chunk at the origin, which keeps all others positive. */
#define CW_ORIGIN_CHUNK 0x80000U

typedef struct cw_body {
    double x, z;
    uint32_t region;
    uint32_t slot;       /* in its chunk's list */
    uint32_t relocation; /* in the grid's list, while its marker says that it is relocated */
    uint32_t doubters;   /* during an update, a bit for each watcher of a squad */
} cw_body;

/* What an update reads of most bodies. It is kept apart, so that many fit in the cache. */
typedef struct cw_marker {
    cw_point point;
    cw_spot before; /* at the last update: see layout.h */
    uint8_t chunk;
    bool is_relocated; /* it was added, removed or moved to another chunk since the last update */
    bool has_past;     /* it has been present since the last update */
    bool is_present : 1, is_visible : 1, is_awake : 1;
} cw_marker;

/* If the body has a past, this is where it was at the last update. */
typedef struct cw_relocation {
    cw_point point;
    uint32_t region, body;
} cw_relocation;

typedef struct cw_region {
    uint32_t space, column, row; /* of its first chunk */
    uint32_t population;         /* 0 for a region that is unused, or about to be */
    uint64_t entered_or_left;    /* chunks where a body came or went since the last update */
    uint64_t occupied;
    uint64_t reached; /* chunks near a watcher now */
    uint64_t wanted;  /* chunks that this update lays out */
    uint64_t awake;   /* chunks near a watcher at the last update */
    uint32_t next_with_hash;
    uint32_t page;                           /* in the layout, from 1; 0 outside an update */
    CW_ARRAY(cw_u32_array) chunks;           /* the bodies in each */
    uint8_t chunk_numbers[CW_REGION_CHUNKS]; /* into `chunks`, from 1; 0 for one never used */
} cw_region;

/* For x and z together. */
typedef double cw_xz __attribute__((vector_size(16)));

typedef struct cw_grid {
    cw_xz scale, origin; /* from metres to units */
    CW_ARRAY(cw_body) bodies;
    CW_ARRAY(cw_marker) markers; /* one for each body */
    CW_ARRAY(cw_region) regions;
    cw_u32_array unused_regions;
    cw_id_map regions_by_hash;
    uint64_t edition; /* changes when a region is made or destroyed */
    /* Since the last update. The bodies may have been removed again. */
    CW_ARRAY(uint64_t) changed; /* of each region, the chunks where a body came, went or moved */
    cw_u32_array changed_regions;
    CW_ARRAY(cw_relocation) relocations;
} cw_grid;

/* A rectangle of chunks, both ends included. */
typedef struct cw_chunk_box {
    uint32_t first_column, first_row, last_column, last_row;
} cw_chunk_box;

void cw_grid_init(cw_grid *grid, double chunk_size);
void cw_grid_free(cw_grid *grid);

void cw_grid_add(cw_grid *grid, uint32_t number, uint32_t space, double x, double z,
                 bool is_visible);
void cw_grid_remove(cw_grid *grid, uint32_t number);
/* Takes a body out of its chunk, and puts it last in the one where it is now. */
void cw_grid_relocate(cw_grid *grid, uint32_t number, uint32_t space, double x, double z);
/* Ends an update: the present becomes the past. */
void cw_grid_settle(cw_grid *grid);

/* The region that holds a chunk, or CW_NOT_FOUND. */
uint32_t cw_grid_find_region(const cw_grid *grid, uint32_t space, uint32_t column, uint32_t row);

/* The one formula that decides every answer. */
static inline double cw_distance_squared(double dx, double dz) {
    return dx * dx + dz * dz;
}

/* It may round across a border, but never out of order. */
static inline cw_point cw_grid_point(const cw_grid *grid, double x, double z) {
    cw_xz units = (cw_xz){x, z} * grid->scale + grid->origin;
    return __builtin_convertvector(units, cw_point);
}

static inline double cw_grid_units(const cw_grid *grid, double metres) {
    return metres * grid->scale[0];
}

/* The column or row of a point's x or z. */
static inline uint32_t cw_line_of(int32_t units) {
    return (uint32_t)units >> CW_UNIT_BITS;
}

static inline uint32_t cw_grid_line(const cw_grid *grid, double coordinate) {
    return cw_line_of(cw_grid_point(grid, coordinate, coordinate)[0]);
}

static inline unsigned cw_chunk_at(uint32_t column, uint32_t row) {
    return row % CW_REGION_SIDE * CW_REGION_SIDE + column % CW_REGION_SIDE;
}

static inline uint64_t cw_chunk_bit(unsigned chunk) {
    return UINT64_C(1) << chunk;
}

/* Removes the lowest chunk from a mask that is not empty, and returns it. */
static inline unsigned cw_take_chunk(uint64_t *chunks) {
    unsigned chunk = (unsigned)__builtin_ctzll(*chunks);
    *chunks &= *chunks - 1;
    return chunk;
}

/* The chunk must have been occupied at some time. */
static inline cw_u32_array *cw_region_bodies(const cw_region *region, unsigned chunk) {
    return &region->chunks.items[region->chunk_numbers[chunk] - 1];
}

/* A body may straddle two cache lines. */
static inline void cw_prefetch_body(const cw_body *body) {
    __builtin_prefetch(body);
    __builtin_prefetch((const char *)(body + 1) - 1);
}

static inline bool cw_grid_has(const cw_grid *grid, uint32_t number) {
    return number < grid->markers.count && grid->markers.items[number].is_present;
}

static inline uint32_t cw_grid_space_of(const cw_grid *grid, const cw_body *body) {
    return grid->regions.items[body->region].space;
}

/* The list has room for every region. */
static inline void cw_grid_note_change(cw_grid *grid, uint32_t index, unsigned chunk) {
    uint64_t *changed = &grid->changed.items[index];
    if (__builtin_expect(!*changed, 0)) {
        grid->changed_regions.items[grid->changed_regions.count++] = index;
    }
    *changed |= cw_chunk_bit(chunk);
}

/* To another chunk of the same space, or too little to show in the body's point. */
void cw_grid_move_unusually(cw_grid *grid, uint32_t number, cw_xz to);

static inline void cw_grid_move(cw_grid *grid, uint32_t number, double x, double z) {
    assert(number < grid->markers.count);
    cw_marker *marker = &grid->markers.items[number];
    cw_point to = cw_grid_point(grid, x, z);
    uint64_t flipped = (uint64_t)to ^ (uint64_t)marker->point;
    uint64_t chunk_bits = (uint64_t)(cw_point){-CW_CHUNK_UNITS, -CW_CHUNK_UNITS};
    if (__builtin_expect(!flipped || flipped & chunk_bits, 0)) {
        cw_grid_move_unusually(grid, number, (cw_xz){x, z});
        return;
    }
    cw_body *body = &grid->bodies.items[number];
    memcpy(&body->x, &(cw_xz){x, z}, sizeof(cw_xz)); /* and z, in one store */
    marker->point = to;
    cw_grid_note_change(grid, body->region, marker->chunk);
}

static inline cw_chunk_box cw_box_between(cw_point low, cw_point high) {
    return (cw_chunk_box){cw_line_of(low[0]), cw_line_of(low[1]), cw_line_of(high[0]),
                          cw_line_of(high[1])};
}

/* Holds every point that the formula puts within `radius`, however it rounds. The circle must lie
 * within twice CW_MAX_COORDINATE. */
static inline cw_chunk_box cw_grid_box(const cw_grid *grid, double x, double z, double radius) {
    double reach = radius + 1e-6;
    return cw_box_between(cw_grid_point(grid, x - reach, z - reach),
                          cw_grid_point(grid, x + reach, z + reach));
}

/* How many of the 8 lines from `start` come before `line`. */
static inline unsigned cw_lines_before(uint32_t line, uint32_t start) {
    int count = (int)line - (int)start;
    count = count < 0 ? 0 : count;
    return (unsigned)(count > (int)CW_REGION_SIDE ? (int)CW_REGION_SIDE : count);
}

static inline uint64_t cw_region_chunks_in(const cw_region *region, cw_chunk_box box) {
    uint64_t columns = (1U << cw_lines_before(box.last_column + 1, region->column)) -
                       (1U << cw_lines_before(box.first_column, region->column));
    /* Shifted in two halves, since one shift by 64 is undefined. */
    unsigned low = 4 * cw_lines_before(box.first_row, region->row);
    unsigned high = 4 * cw_lines_before(box.last_row + 1, region->row);
    uint64_t rows = (UINT64_C(1) << high << high) - (UINT64_C(1) << low << low);
    return columns * UINT64_C(0x0101010101010101) & rows;
}

/* Goes through the regions that a box touches: by looking each place up, or by going through all
 * regions when they are fewer. */
typedef struct cw_region_walk {
    const cw_grid *grid;
    uint32_t space;
    cw_chunk_box box;
    bool looks_up;
    uint32_t column, row, next_region;
} cw_region_walk;

cw_region_walk cw_grid_walk(const cw_grid *grid, uint32_t space, cw_chunk_box box);
/* The next region, or CW_NOT_FOUND. */
uint32_t cw_region_walk_next(cw_region_walk *walk);
