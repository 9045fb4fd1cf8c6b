/* Decides, from how busy each tick was, how far a server is overloaded. */
#pragma once

#include <stdint.h>

enum {
    CW_MAX_OVERLOAD = 3
};

/* Set `most_level`, and zero the rest. */
typedef struct cw_strain {
    unsigned level, most_level;
    double load;    /* smoothed */
    uint32_t ticks; /* since the level changed */
    double easy_seconds;
    double trial_seconds; /* left, for a lower level to prove enough */
    unsigned failed_tries;
} cw_strain;

/* `busy_seconds` is how long the busiest thread worked for this tick. Returns the level. */
unsigned cw_strain_update(cw_strain *strain, double busy_seconds, double tick_rate);
