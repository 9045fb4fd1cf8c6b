/* A token bucket, kept as the time at which it will be full again. */
#pragma once

#include "common/core/clock.h"

typedef struct cw_rate {
    cw_time full_at;
} cw_rate;

static inline cw_rate cw_rate_full(cw_time now) {
    return (cw_rate){now};
}

/* When it next allows something. The bucket holds a quarter of a second's worth. */
static inline cw_time cw_rate_ready_at(const cw_rate *rate) {
    return rate->full_at - CW_SECOND / 4;
}

/* Takes `amount` unless the bucket is empty. It may overdraw, so no amount is refused for ever. */
static inline bool cw_rate_take(cw_rate *rate, uint32_t amount, uint32_t per_second, cw_time now) {
    if (now < cw_rate_ready_at(rate)) {
        return false;
    }
    rate->full_at = (rate->full_at > now ? rate->full_at : now) + amount * CW_SECOND / per_second;
    return true;
}
