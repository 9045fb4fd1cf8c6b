/* Levels made of slanted boxes, written as a .map and read back as any other is. */
#pragma once

#include "common/core/buffer.h"
#include "common/physics/walk.h"

/* A corner, and the three edges that leave it. */
typedef struct block {
    cw_vec3 corner, edges[3];
} block;

/* A zeroed one is empty. */
typedef struct scenery {
    cw_buffer text;
    cw_level *level;
    cw_collision *collision;
} scenery;

void scenery_add(scenery *scene, block shape, const char *texture);
void scenery_add_box(scenery *scene, cw_vec3 mins, cw_vec3 maxs, const char *texture);
/* Each ends the program if the level does not load. */
void scenery_build(scenery *scene);
void scenery_load(scenery *scene, const char *path);
void scenery_free(scenery *scene);

/* For a player, under the usual gravity. */
cw_surroundings scenery_surroundings(scenery *scene);
cw_trace scenery_trace(void *scene, const cw_sweep *sweep);
bool scenery_is_inside(scenery *scene, cw_vec3 position);

cw_vec3 cross(cw_vec3 a, cw_vec3 b);
