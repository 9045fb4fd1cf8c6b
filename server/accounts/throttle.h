/* A token bucket for each of any number of keys. Only buckets that are not full take memory. */
#pragma once

#include "common/core/clock.h"
#include "common/core/id_map.h"

/* Set the first two, and leave the rest zero. A key is a hash, and never 0. */
typedef struct cw_throttle {
    uint32_t burst;
    cw_time refill; /* the time in which it regains one */

    cw_id_map debts; /* by key: how many it lacks, as of `refilled_at` */
    cw_id_map holds; /* by key: how many attempts are under way */
    cw_time refilled_at;
} cw_throttle;

/* Call it before the others, whenever time has passed. */
void cw_throttle_update(cw_throttle *throttle, cw_time now);
bool cw_throttle_is_spent(const cw_throttle *throttle, uint32_t key);
/* Whether one more attempt could fail, were all that are under way to fail too. */
bool cw_throttle_has_room(const cw_throttle *throttle, uint32_t key);
/* These two go around an attempt. */
void cw_throttle_hold(cw_throttle *throttle, uint32_t key);
void cw_throttle_release(cw_throttle *throttle, uint32_t key, bool is_charged);
void cw_throttle_forgive(cw_throttle *throttle, uint32_t key);
void cw_throttle_free(cw_throttle *throttle);
