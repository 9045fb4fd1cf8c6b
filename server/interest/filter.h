/* Rules out, in single precision, the bodies that certainly did not cross a watcher's ring. It may
 * let through one that did not, so it affects the speed and never the answer. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#include "server/interest/interest.h"

/* Tracks are tested in batches, and reported in spans. */
#define CW_BATCH_SIZE 8U
#define CW_SPAN_SIZE 64U
/* A coordinate that is outside every ring, and whose square a float can hold. */
#define CW_NOWHERE 1e15F

/* Positions are measured from the corner of a region, where floats are precise enough. */
typedef struct cw_tracks {
    float *previous_x, *previous_z, *x, *z; /* readable for a batch beyond the last track */
} cw_tracks;

/* A squared distance below `inside` is certainly within the radius, and one above `outside` is
 * certainly not. */
typedef struct cw_ring {
    float x, z, inside, outside;
} cw_ring;

/* Everything is outside it. */
#define CW_NO_RING ((cw_ring){0, 0, -1, -1})

typedef struct cw_probe {
    cw_ring before, now;
} cw_probe;

/* Tracks `first + i`, for each bit i of `lanes`. */
typedef struct cw_suspects {
    uint64_t lanes;
    uint32_t first;
} cw_suspects;

typedef struct cw_filter {
    const char *name;
    /* Tests the tracks of `chunks`, where chunk c has those from starts[c] up to starts[c + 1].
     * Returns how many suspects it wrote, in order. It needs room for one per span. */
    uint32_t (*run)(const cw_tracks *tracks, const uint32_t *starts, uint64_t chunks,
                    const cw_probe *probe, cw_suspects *suspects);
} cw_filter;

cw_filter cw_filter_choose(cw_interest_path path);

static inline cw_ring cw_ring_make(double x, double z, double radius) {
    /* Near the ring, rounding moves a distance by less than 4e-7 of the magnitudes involved. */
    double slack = 2e-6 * (fabs(x) + fabs(z) + radius + 1);
    double inner = radius - slack;
    double outer = radius + slack;
    return (cw_ring){(float)x, (float)z, (float)(inner * fabs(inner)), (float)(outer * outer)};
}

typedef struct cw_bounds {
    float low_x, high_x, low_z, high_z;
} cw_bounds;

/* Whether the filter would rule out every track that goes from within `before` to within `now`. */
bool cw_probe_rules_out(const cw_probe *probe, cw_bounds before, cw_bounds now);
