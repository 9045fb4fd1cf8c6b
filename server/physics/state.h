/* A body's state between two ticks, as plain data, and putting it back. */
#pragma once

#include "server/physics/body.h"

typedef struct cw_body_state {
    cw_body_traits traits;
    bool is_at_rest, is_on_ground, is_newly_placed, has_target;
    cw_vec3 probed_from;
    cw_walk_input input;
    cw_vec3 drive, target;
    double speed;
    uint32_t ground_id, leader_id; /* 0 for none */

    /* Its places decide which of two bodies moves, or is found, first. */
    uint32_t places[CW_BODY_LIST_COUNT]; /* from 1; 0 where it is on no list */
    uint32_t grid_place, grid_age;       /* the first is from 1 too */
    cw_bounds grid_bounds;
} cw_body_state;

cw_body_state cw_body_get_state(const cw_body *body);

typedef struct cw_restored_body {
    cw_body *body; /* new, and with its pose, traits, rates and activity already set */
    const cw_body_state *state;
    cw_body *ground, *leader; /* NULL where those ids name nothing */
} cw_restored_body;

/* Puts back the rest, and the order of these bodies among themselves. */
void cw_bodies_restore(const cw_restored_body *bodies, uint32_t count);
