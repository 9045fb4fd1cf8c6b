/* How the default space is divided among cells: a tree of borders, each of which cuts its parent's
 * area in two. Every point is in exactly one cell's region. */
#pragma once

#include "common/core/array.h"
#include "common/core/buffer.h"
#include "server/cluster/area.h"

enum {
    CW_MAX_CELLS = 1024
};

/* The parts lie in prefix order: a border, then all that is below it, then all that is above. */
typedef struct cw_partition_part {
    uint32_t cell; /* 0 for a border */
    uint32_t size; /* how many parts it spans, itself included */
    cw_axis axis;
    double at;
    cw_area area; /* follows from the rest: see cw_partition_refresh */
} cw_partition_part;

/* A zeroed one has no cell. */
typedef CW_ARRAY(cw_partition_part) cw_partition;

static inline uint32_t cw_partition_below(uint32_t border) {
    return border + 1;
}

static inline uint32_t cw_partition_above(const cw_partition *partition, uint32_t border) {
    return border + 1 + partition->items[border + 1].size;
}

/* 0 if there is no cell. */
uint32_t cw_partition_owner(const cw_partition *partition, cw_point point);
/* CW_NO_AREA for a cell that has none. */
cw_area cw_partition_region(const cw_partition *partition, uint32_t cell);
bool cw_partition_has(const cw_partition *partition, uint32_t cell);

/* Gives `cell` what is above a new border through the region at `place`, or everything if it is the
 * first. */
void cw_partition_split(cw_partition *partition, uint32_t place, cw_axis axis, double at,
                        uint32_t cell);
/* Its region goes to those across its nearest border. Returns one of them, or 0 if none is left. */
uint32_t cw_partition_remove(cw_partition *partition, uint32_t cell);
/* Works out each part's area, after a border has been moved. */
void cw_partition_refresh(cw_partition *partition);

void cw_partition_write(const cw_partition *partition, cw_buffer *out);
/* Fails the reader on bad input. */
void cw_partition_read(cw_partition *partition, cw_reader *reader);
