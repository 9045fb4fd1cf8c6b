/* The player and its surroundings as the server will have them after some more inputs. */
#pragma once

#include "common/driving/step.h"

typedef struct cw_forecast {
    const cw_collision *collision; /* NULL in a space with no level */
    cw_vicinity vicinity;
    cw_placement placements[CW_MAX_OBSTACLES];
    cw_walker walker; /* its `ground` is an obstacle's id, or 0 */
    double tick_seconds;
    double into_tick; /* seconds of input since the obstacles last moved */
} cw_forecast;

/* Starts from the server's state on `tick`. Every model of the vicinity must be in the collision.
 */
void cw_forecast_start(cw_forecast *forecast, const cw_collision *collision,
                       const cw_vicinity *vicinity, uint32_t tick, double tick_seconds,
                       cw_vec3 position, cw_vec3 velocity);
/* Returns how far the input itself moved the player, which leaves out being carried. */
cw_vec3 cw_forecast_step(cw_forecast *forecast, cw_input input);
