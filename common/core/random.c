#include "common/core/random.h"

uint64_t cw_random_next(cw_random *random) {
    uint64_t mixed = random->state += UINT64_C(0x9e3779b97f4a7c15);
    mixed = (mixed ^ (mixed >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    mixed = (mixed ^ (mixed >> 27)) * UINT64_C(0x94d049bb133111eb);
    return mixed ^ (mixed >> 31);
}

uint32_t cw_random_below(cw_random *random, uint32_t bound) {
    return (uint32_t)(((cw_random_next(random) >> 32) * bound) >> 32);
}

double cw_random_between(cw_random *random, double low, double high) {
    return low + (high - low) * ((double)(cw_random_next(random) >> 11) * 0x1p-53);
}
