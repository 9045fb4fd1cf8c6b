/* Time and counters. The core reads no clock: its callers pass the time in. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Microseconds on a steady clock with any origin. */
typedef int64_t cw_time;

#define CW_MILLISECOND INT64_C(1000)
#define CW_SECOND INT64_C(1000000)

static inline cw_time cw_time_from_seconds(double seconds) {
    return (cw_time)(seconds * (double)CW_SECOND + 0.5);
}

static inline double cw_time_to_seconds(cw_time time) {
    return (double)time / (double)CW_SECOND;
}

/* Orders 32-bit counters that wrap, given that they are less than 2^31 apart. */
static inline bool cw_is_after(uint32_t a, uint32_t b) {
    return a != b && a - b < UINT32_C(0x80000000);
}
