#include "server/witness/strain.h"

#include <math.h>

/* Shares of a tick. A level can halve the work, so the two lie nearly that far apart. */
#define HEAVY_LOAD 0.85
#define EASY_LOAD 0.5
/* One long tick, such as a save's, counts for no more than this. */
#define MOST_LOAD 1.25
#define SMOOTHING 0.25
#define EASY_SECONDS 3.0

enum {
    /* For the smoothed load to show what a new level has saved. */
    TICKS_PER_RISE = 8
};

unsigned cw_strain_update(cw_strain *strain, double busy_seconds, double tick_rate) {
    strain->load += (fmin(busy_seconds * tick_rate, MOST_LOAD) - strain->load) * SMOOTHING;
    strain->easy_seconds = strain->load < EASY_LOAD ? strain->easy_seconds + 1 / tick_rate : 0;
    strain->ticks += strain->ticks < TICKS_PER_RISE;
    if (strain->load > HEAVY_LOAD && strain->ticks == TICKS_PER_RISE &&
        strain->level < strain->most_level) {
        strain->level++;
        strain->ticks = 0;
    } else if (strain->easy_seconds >= EASY_SECONDS && strain->level) {
        strain->level--;
        strain->easy_seconds = 0;
    }
    return strain->level;
}
