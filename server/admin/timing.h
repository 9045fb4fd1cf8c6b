/* Histograms of how long ticks and their phases take. The caller reads the clock. */
#pragma once

#include "common/core/clock.h"
#include "server/cell/phase.h"

enum {
    CW_DURATION_BOUND_COUNT = 12
};

extern const cw_time cw_duration_bounds[CW_DURATION_BOUND_COUNT];

typedef struct cw_durations {
    uint64_t counts[CW_DURATION_BOUND_COUNT + 1]; /* up to each bound, and beyond the last */
    cw_time sum;
} cw_durations;

/* A zeroed one is empty. */
typedef struct cw_tick_times {
    cw_durations ticks, phases[CW_PHASE_COUNT];
    cw_phase phase;
    cw_time tick_start, phase_start;
} cw_tick_times;

void cw_tick_times_begin(cw_tick_times *times, cw_time now);
void cw_tick_times_begin_phase(cw_tick_times *times, cw_phase phase, cw_time now);
void cw_tick_times_end(cw_tick_times *times, cw_time now);
