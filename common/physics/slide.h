/* Sliding along the planes that a move has run into. */
#pragma once

#include "common/physics/walk.h"

enum {
    CW_MAX_SLIDE_PLANES = 6
};

/* A zeroed one has none. */
typedef struct cw_slide {
    cw_vec3 normals[CW_MAX_SLIDE_PLANES];
    unsigned count;
} cw_slide;

/* False if it is full. */
bool cw_slide_add(cw_slide *slide, cw_vec3 normal);
/* What is left of a vector that may go into none of the planes: along one, along the crease of two,
 * or nothing. */
cw_vec3 cw_slide_clip(const cw_slide *slide, cw_vec3 vector);
