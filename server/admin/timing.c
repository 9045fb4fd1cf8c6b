#include "server/admin/timing.h"

#include <stddef.h>

const cw_time cw_duration_bounds[CW_DURATION_BOUND_COUNT] = {
    100, 250, 500, 1000, 2500, 5000, 10000, 25000, 50000, 100000, 250000, 1000000};

static void add(cw_durations *durations, cw_time duration) {
    size_t bucket = 0;
    while (bucket < CW_DURATION_BOUND_COUNT && duration > cw_duration_bounds[bucket]) {
        bucket++;
    }
    durations->counts[bucket]++;
    durations->sum += duration;
}

void cw_tick_times_begin(cw_tick_times *times, cw_time now) {
    times->phase = CW_PHASE_RECEIVE;
    times->tick_start = times->phase_start = now;
}

void cw_tick_times_begin_phase(cw_tick_times *times, cw_phase phase, cw_time now) {
    add(&times->phases[times->phase], now - times->phase_start);
    times->phase = phase;
    times->phase_start = now;
}

void cw_tick_times_end(cw_tick_times *times, cw_time now) {
    add(&times->phases[times->phase], now - times->phase_start);
    add(&times->ticks, now - times->tick_start);
}
