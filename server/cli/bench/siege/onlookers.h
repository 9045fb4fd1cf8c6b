/* Honest clients that note when they get their player, and how evenly their updates come. */
#pragma once

#include "server/cli/crowd.h"

#include "common/core/clock.h"

typedef struct cw_onlooker {
    cw_time connected_at, login_time; /* the second is 0 until it has its player */
    cw_time updated_at;
    uint32_t tick;
    uint32_t updates; /* from different ticks */
} cw_onlooker;

typedef struct cw_onlookers {
    cw_crowd *crowd;
    cw_onlooker *members;
    uint32_t count;
    cw_time since, longest_gap;
} cw_onlookers;

/* What they have seen since the last cw_onlookers_reset. */
typedef struct cw_sightings {
    uint32_t playing, waiting; /* the rest were refused or dropped */
    double least_rate;         /* updates a second, of the one that had fewest */
    double longest_gap, longest_login;
} cw_sightings;

/* Adds its own callbacks to `config`. The group must not move. */
bool cw_onlookers_start(cw_onlookers *group, cw_crowd_config config, cw_error *error);
/* Accepts a zeroed one. */
void cw_onlookers_free(cw_onlookers *group);
void cw_onlookers_reset(cw_onlookers *group);
cw_sightings cw_onlookers_sightings(const cw_onlookers *group);
