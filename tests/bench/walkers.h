/* The movement of the benchmarks' workloads, without a server. colyseus/town.js mirrors it. */
#pragma once

#include <stdint.h>

#include "common/core/random.h"

#define WORKLOAD_RADIUS 100.0
#define WORKLOAD_MARGIN 5.0

typedef struct workload {
    const char *name;
    uint32_t entities, players; /* the players come first */
    double side;                /* of the square, which is centred on the origin */
} workload;

/* NULL for an unknown name. */
const workload *workload_named(const char *name);

typedef struct walker {
    double x, z, target_x, target_z;
} walker;

typedef struct walkers {
    const workload *workload;
    cw_random random;
    walker *items; /* the caller frees it */
} walkers;

/* The same start, and the same steps, every time. */
walkers walkers_create(const workload *load);
/* One tick. */
void walkers_step(walkers *all);
