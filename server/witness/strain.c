#include "server/witness/strain.h"

#include <math.h>
#include <stdbool.h>

/* Shares of a tick. */
#define HEAVY_LOAD 0.9
#define EASY_LOAD 0.75
/* One long tick, such as a save's, counts for no more than this. */
#define MOST_LOAD 1.25
#define SMOOTHING 0.25
/* What a level saves is known only by giving it up. If that fails, the next try waits longer. */
#define EASY_SECONDS 2.0
#define MOST_FAILED_TRIES 5

enum {
    /* For the smoothed load to show what a new level has saved. */
    TICKS_PER_RISE = 8,
    /* A level at which a tick still takes more than MOST_LOAD has shown enough. */
    HURRIED_TICKS_PER_RISE = 2,
};

unsigned cw_strain_update(cw_strain *strain, double busy_seconds, double tick_rate) {
    strain->load += (fmin(busy_seconds * tick_rate, MOST_LOAD) - strain->load) * SMOOTHING;
    strain->easy_seconds = strain->load < EASY_LOAD ? strain->easy_seconds + 1 / tick_rate : 0;
    strain->ticks += strain->ticks < TICKS_PER_RISE;
    if (strain->trial_seconds > 0 && (strain->trial_seconds -= 1 / tick_rate) <= 0) {
        strain->failed_tries = 0;
    }
    bool is_hurried = strain->level && busy_seconds * tick_rate > MOST_LOAD;
    if (strain->load > HEAVY_LOAD &&
        strain->ticks >= (is_hurried ? HURRIED_TICKS_PER_RISE : TICKS_PER_RISE) &&
        strain->level < strain->most_level) {
        strain->level++;
        strain->ticks = 0;
        strain->failed_tries +=
            strain->trial_seconds > 0 && strain->failed_tries < MOST_FAILED_TRIES;
        strain->trial_seconds = 0;
    } else if (strain->level &&
               strain->easy_seconds >= EASY_SECONDS * (1U << strain->failed_tries)) {
        strain->level--;
        strain->easy_seconds = 0;
        strain->trial_seconds = EASY_SECONDS;
    }
    return strain->level;
}
