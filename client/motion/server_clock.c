#include "client/motion/server_clock.h"

#include <math.h>

enum {
    MEMORY = 32 /* packets that the means reach back over */
};

/* A clock catches up by running at most this much faster or slower. */
#define MAX_SLEW 0.1
/* Beyond this many seconds, an error is no longer jitter. */
#define LARGE_ERROR 1.0
/* One straggler counts for no more than this many seconds. */
#define MAX_SAMPLE_ERROR 0.25
#define JITTER_FACTOR 3.0
#define MIN_MARGIN 0.01
#define MAX_MARGIN 0.5
#define MAX_EXTRAPOLATION 0.25
/* Packets that stay very late for this long mean that the server itself has fallen behind. */
#define PATIENCE (3 * CW_SECOND)

static double clamped(double value, double limit) {
    return fmax(-limit, fmin(limit, value));
}

static void estimate(cw_server_clock *clock, double sample, cw_time now) {
    double error = sample - clock->offset;
    bool is_very_late = error < -LARGE_ERROR;
    if (is_very_late && now - clock->last_on_time < PATIENCE) {
        return;
    }
    clock->last_on_time = now;
    if (fabs(error) > LARGE_ERROR) {
        clock->offset = sample;
        return;
    }
    clock->samples += clock->samples < MEMORY;
    error = clamped(error, MAX_SAMPLE_ERROR);
    clock->offset += error / clock->samples;
    clock->jitter += (fabs(error) - clock->jitter) / clock->samples;
}

void cw_server_clock_observe(cw_server_clock *clock, uint32_t tick, double tick_rate, cw_time now) {
    if (!clock->samples) {
        double time = tick / tick_rate;
        double delay = 1 / tick_rate + MIN_MARGIN;
        *clock = (cw_server_clock){.tick_seconds = 1 / tick_rate,
                                   .newest_tick = tick,
                                   .time = time,
                                   .shown_time = time - delay,
                                   .delay = delay,
                                   .samples = 1,
                                   .offset = time - cw_time_to_seconds(now),
                                   .now = now,
                                   .last_on_time = now};
        return;
    }
    cw_server_clock_advance(clock, now);
    int64_t unwrapped = cw_server_clock_unwrap(clock, tick);
    if (unwrapped > clock->newest_tick) {
        clock->newest_tick = unwrapped;
    }
    estimate(clock, (double)unwrapped * clock->tick_seconds - cw_time_to_seconds(now), now);
    /* Blending into a motion starts a tick before it, so it must have arrived by then. */
    clock->delay =
        clock->tick_seconds + fmin(MAX_MARGIN, MIN_MARGIN + JITTER_FACTOR * clock->jitter);
}

static double follow(double time, double target, double elapsed) {
    double error = target - (time + elapsed);
    if (fabs(error) > LARGE_ERROR) {
        return fmax(time, target);
    }
    return time + elapsed + clamped(error, MAX_SLEW * elapsed);
}

void cw_server_clock_advance(cw_server_clock *clock, cw_time now) {
    if (!clock->samples || now <= clock->now) {
        return;
    }
    double elapsed = cw_time_to_seconds(now - clock->now);
    double target = cw_time_to_seconds(now) + clock->offset;
    clock->time = follow(clock->time, target, elapsed);
    clock->shown_time = follow(clock->shown_time, target - clock->delay, elapsed);
    clock->now = now;
}

int64_t cw_server_clock_unwrap(const cw_server_clock *clock, uint32_t tick) {
    uint32_t newest = (uint32_t)clock->newest_tick;
    return cw_is_after(tick, newest) ? clock->newest_tick + (tick - newest)
                                     : clock->newest_tick - (newest - tick);
}

double cw_server_clock_shown_tick(const cw_server_clock *clock) {
    if (!clock->samples) {
        return 0;
    }
    double reach = fmax(1, MAX_EXTRAPOLATION / clock->tick_seconds);
    return fmin(clock->shown_time / clock->tick_seconds, (double)clock->newest_tick + reach);
}
