/* A bounding-volume tree over each model's brushes. For this folder alone. */
#pragma once

#include "common/core/array.h"
#include "common/physics/collision.h"

enum {
    CW_MAX_TREE_DEPTH = 80
};

typedef struct cw_tree_node {
    cw_bounds bounds;
    uint32_t contents; /* of every brush below it; 0 if there are none */
    /* A leaf has `count` of the collision's brushes from `first`. Any other node has a count of 0,
     * and two children from `first`, of which the first is the lower on `axis`. */
    uint32_t first, count, axis;
} cw_tree_node;

struct cw_collision {
    const cw_level *level;
    CW_ARRAY(cw_tree_node) nodes; /* the first are the models' roots */
    CW_ARRAY(cw_brush) brushes;   /* copies, in the order of the leaves */
};

static inline double cw_component(cw_vec3 vector, unsigned axis) {
    return axis == 0 ? vector.x : axis == 1 ? vector.y : vector.z;
}
