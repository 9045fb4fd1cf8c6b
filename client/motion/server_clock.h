/* The server's time as a client sees it, from the ticks of its packets and when they arrive. */
#pragma once

#include "common/core/clock.h"

/* Times are seconds of server time. A zeroed clock has seen no packet. */
typedef struct cw_server_clock {
    double tick_seconds;
    int64_t newest_tick; /* does not wrap */
    double time;         /* smooth, and never runs backwards */
    double shown_time;   /* likewise; it trails `time` by about `delay` */
    double delay;

    uint32_t samples;
    double offset, jitter; /* the mean and the mean deviation of server time minus local time */
    cw_time now, last_on_time;
} cw_server_clock;

/* Takes the tick of a packet that arrived at `now`. */
void cw_server_clock_observe(cw_server_clock *clock, uint32_t tick, double tick_rate, cw_time now);
void cw_server_clock_advance(cw_server_clock *clock, cw_time now);

/* The tick nearest to the newest that ends in these 32 bits. */
int64_t cw_server_clock_unwrap(const cw_server_clock *clock, uint32_t tick);
/* The tick to draw, with its fraction. It stops a little past the newest when packets do. */
double cw_server_clock_shown_tick(const cw_server_clock *clock);
