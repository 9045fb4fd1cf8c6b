/* Seeded random numbers (SplitMix64) for simulations and tests. Never for secrets. */
#pragma once

#include <stdint.h>

typedef struct cw_random {
    uint64_t state; /* any value is a good seed */
} cw_random;

uint64_t cw_random_next(cw_random *random);
/* From 0 to `bound` - 1. */
uint32_t cw_random_below(cw_random *random, uint32_t bound);
/* At least `low`, and below `high`. */
double cw_random_between(cw_random *random, double low, double high);
