/* Walking, falling and swimming. The server and a predicting client run this same code: the same
 * position, velocity, input, time and surroundings give the same result. */
#pragma once

#include "common/physics/collision.h"

/* Metres: 18 Quake units. */
#define CW_STEP_HEIGHT 0.5625
/* A surface whose normal has a smaller Y is too steep to stand on. */
#define CW_LEAST_FLOOR_NORMAL 0.7
/* Metres a second squared. */
#define CW_WALK_ACCELERATION 60.0
#define CW_WALK_FRICTION 40.0

/* A box, and how it finds out what is around it. */
typedef struct cw_surroundings {
    cw_bounds box;
    uint32_t mask;
    double gravity; /* downwards. With none, a walker glides level as if it were on a floor. */
    bool avoids_ledges;

    void *context;
    /* Against everything but the walker itself. */
    cw_trace (*trace)(void *context, const cw_sweep *sweep);
    /* Those of CW_MASK_WATER at a point. May be NULL. */
    uint32_t (*liquid_at)(void *context, cw_vec3 point);
    /* It has run into something or landed on it, perhaps not for the first time. May be NULL. */
    void (*touch)(void *context, const cw_trace *trace);
} cw_surroundings;

typedef struct cw_walker {
    cw_vec3 position, velocity; /* all the state that there is. On the ground, velocity.y is 0. */

    /* Results. */
    bool is_on_ground;
    bool is_trapped; /* inside a solid, with no room near: it stays where it is */
    uint32_t ground; /* the trace's `entity` */
    uint32_t water_level, water_contents; /* 1 to the feet, 2 to the waist, 3 over the eyes */
} cw_walker;

typedef struct cw_walk_input {
    cw_vec3 wish_velocity; /* Y counts only while it swims */
    double jump_speed;     /* 0 for none. It jumps at the start if it stands, or else swims up. */
} cw_walk_input;

void cw_walk(cw_walker *walker, const cw_walk_input *input, double seconds,
             const cw_surroundings *around);
/* Sets the ground and water results without moving it. */
void cw_walk_survey(cw_walker *walker, const cw_surroundings *around);

/* Sweeps the box, which may slip out of what it starts in. */
cw_trace cw_sweep_between(const cw_surroundings *around, cw_vec3 start, cw_vec3 end);
/* Moves a box that is inside a solid other than an actor to a free place nearby, if there is one.
 */
bool cw_find_room(const cw_surroundings *around, cw_vec3 *position);
