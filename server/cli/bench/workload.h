/* The workloads of docs/performance.md. Each is the world of its name under share/cellwright/bench.
 * The numbers here are what a run must show, so a world that does less is void. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define CW_BENCH_TICK_RATE 10
#define CW_BENCH_RADIUS 100.0
#define CW_BENCH_MARGIN 5.0
#define CW_BENCH_SLEEPER_TYPE "Stone"

typedef struct cw_workload {
    const char *name;
    uint32_t movers; /* players included */
    uint32_t players, sleepers;
    uint32_t check_period; /* each client is checked once in this many ticks */
    uint32_t most_in_view;
    double warm_up, least_warm_up; /* seconds */
    bool has_floor, has_plain_grid, has_colyseus, has_town, has_reentries;
    bool is_stored; /* store.c runs it */
    /* These come and go, so they are counted, and no view is checked. */
    uint32_t rockets, monsters;
} cw_workload;

/* NULL if there is none. */
const cw_workload *cw_workload_named(const char *name);
