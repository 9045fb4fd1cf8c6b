/* The solids and launchers near a walker, as its client needs them to predict it. */
#pragma once

#include "common/driving/vicinity.h"
#include "server/physics/body.h"

/* Finds the nearest within `reach` of its box, nearest first, with their distances. Boxes that are
 * moving by themselves are left out, since nobody can tell where they will be. */
uint32_t cw_find_obstacles(const cw_body *walker, double reach,
                           cw_obstacle obstacles[CW_MAX_OBSTACLES],
                           double distances[CW_MAX_OBSTACLES]);
/* The velocity that it is given by the oldest launcher that it is in. False if it is in none. */
bool cw_find_launch(const cw_body *walker, cw_vec3 *velocity);
