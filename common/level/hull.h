/* Convex solids that know their corners, made by cutting a box with planes. In a file's units. */
#pragma once

#include "common/level/level.h"

/* A point this near to a plane lies in it. */
#define CW_HULL_EPSILON 0.005

typedef CW_ARRAY(cw_vec3) cw_points;
typedef CW_ARRAY(cw_plane) cw_planes;

typedef struct cw_hull_face {
    cw_plane plane;
    uint32_t first_point, point_count;
} cw_hull_face;

/* A zeroed hull is empty. */
typedef struct cw_hull {
    CW_ARRAY(cw_hull_face) faces;
    cw_points points; /* each face's outline in turn */
} cw_hull;

typedef enum cw_hull_side {
    CW_HULL_INSIDE,
    CW_HULL_OUTSIDE,
    CW_HULL_ACROSS,
} cw_hull_side;

void cw_hull_set_box(cw_hull *hull, cw_bounds box);
void cw_hull_copy(cw_hull *copy, const cw_hull *hull);
void cw_hull_free(cw_hull *hull);
cw_bounds cw_hull_bounds(const cw_hull *hull);

/* These add the work that they do to `steps`. An empty hull is outside every plane. */
cw_hull_side cw_hull_side_of(const cw_hull *hull, cw_plane plane, uint64_t *steps);
/* Keeps what is inside the plane. `spare` is working space. */
void cw_hull_cut(cw_hull *hull, cw_plane plane, cw_hull *spare, uint64_t *steps);
/* Appends the faces' planes, then the bevels that a swept box needs. */
void cw_hull_planes(const cw_hull *hull, cw_planes *planes, uint64_t *steps);

/* False if the normal is too short to have a direction. */
bool cw_plane_through(cw_vec3 point, cw_vec3 normal, cw_plane *plane);

static inline cw_plane cw_plane_flipped(cw_plane plane) {
    plane.normal = cw_vec3_subtract((cw_vec3){0, 0, 0}, plane.normal);
    plane.distance = -plane.distance;
    return plane;
}

static inline double cw_plane_height(cw_plane plane, cw_vec3 point) {
    return cw_vec3_dot(plane.normal, point) - plane.distance;
}

static inline cw_vec3 cw_level_cross(cw_vec3 a, cw_vec3 b) {
    return (cw_vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/* Quake has Z up. */
static inline cw_vec3 cw_from_quake_axes(cw_vec3 a) {
    return (cw_vec3){a.x, a.z, a.y};
}

static inline cw_bounds cw_bounds_with(cw_bounds bounds, cw_vec3 point) {
    cw_vec3 low = bounds.mins, high = bounds.maxs;
    return (cw_bounds){{fmin(low.x, point.x), fmin(low.y, point.y), fmin(low.z, point.z)},
                       {fmax(high.x, point.x), fmax(high.y, point.y), fmax(high.z, point.z)}};
}

static inline cw_bounds cw_bounds_widened(cw_bounds bounds, double margin) {
    cw_vec3 by = {margin, margin, margin};
    return (cw_bounds){cw_vec3_subtract(bounds.mins, by), cw_vec3_add(bounds.maxs, by)};
}

static inline cw_vec3 cw_bounds_middle(cw_bounds bounds) {
    return cw_vec3_scale(cw_vec3_add(bounds.mins, bounds.maxs), 0.5);
}
