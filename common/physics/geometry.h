/* Boxes and rotations. */
#pragma once

#include "common/level/level.h"

/* Where a model's X, Y and Z axes point in the world. */
typedef struct cw_axes {
    cw_vec3 x, y, z;
} cw_axes;

/* Unlike fmin and fmax, these compile to one instruction. */
static inline double cw_least(double a, double b) {
    return a < b ? a : b;
}

static inline double cw_most(double a, double b) {
    return a > b ? a : b;
}

static inline cw_vec3 cw_vec3_least(cw_vec3 a, cw_vec3 b) {
    return (cw_vec3){cw_least(a.x, b.x), cw_least(a.y, b.y), cw_least(a.z, b.z)};
}

static inline cw_vec3 cw_vec3_most(cw_vec3 a, cw_vec3 b) {
    return (cw_vec3){cw_most(a.x, b.x), cw_most(a.y, b.y), cw_most(a.z, b.z)};
}

static inline cw_vec3 cw_vec3_clamped(cw_vec3 a, double limit) {
    return cw_vec3_least(cw_vec3_most(a, (cw_vec3){-limit, -limit, -limit}),
                         (cw_vec3){limit, limit, limit});
}

static inline cw_vec3 cw_vec3_along(cw_vec3 start, cw_vec3 way, double amount) {
    return cw_vec3_add(start, cw_vec3_scale(way, amount));
}

static inline cw_vec3 cw_vec3_flat(cw_vec3 a) {
    return (cw_vec3){a.x, 0, a.z};
}

static inline bool cw_vec3_is_same(cw_vec3 a, cw_vec3 b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

/* How far a box with these half sizes reaches along a direction. */
static inline double cw_reach_along(cw_vec3 half, cw_vec3 direction) {
    return half.x * fabs(direction.x) + half.y * fabs(direction.y) + half.z * fabs(direction.z);
}

static inline cw_vec3 cw_box_centre(cw_bounds box) {
    return cw_vec3_scale(cw_vec3_add(box.mins, box.maxs), 0.5);
}

static inline cw_vec3 cw_box_half(cw_bounds box) {
    return cw_vec3_scale(cw_vec3_subtract(box.maxs, box.mins), 0.5);
}

static inline cw_bounds cw_box_around(cw_vec3 centre, cw_vec3 half) {
    return (cw_bounds){cw_vec3_subtract(centre, half), cw_vec3_add(centre, half)};
}

static inline cw_bounds cw_box_moved(cw_bounds box, cw_vec3 offset) {
    return (cw_bounds){cw_vec3_add(box.mins, offset), cw_vec3_add(box.maxs, offset)};
}

static inline cw_bounds cw_box_grown(cw_bounds box, double margin) {
    cw_vec3 all = {margin, margin, margin};
    return (cw_bounds){cw_vec3_subtract(box.mins, all), cw_vec3_add(box.maxs, all)};
}

static inline cw_bounds cw_box_union(cw_bounds a, cw_bounds b) {
    return (cw_bounds){cw_vec3_least(a.mins, b.mins), cw_vec3_most(a.maxs, b.maxs)};
}

/* Touching counts. */
static inline bool cw_boxes_meet(const cw_bounds *a, const cw_bounds *b) {
    return a->mins.x <= b->maxs.x && b->mins.x <= a->maxs.x && a->mins.z <= b->maxs.z &&
           b->mins.z <= a->maxs.z && a->mins.y <= b->maxs.y && b->mins.y <= a->maxs.y;
}

static inline bool cw_direction_is_zero(cw_direction direction) {
    return direction.roll == 0 && direction.pitch == 0 && direction.yaw == 0;
}

/* Rolls about Z, then pitches about X, then yaws about Y, as a vehicle does. */
static inline cw_axes cw_axes_of(cw_direction direction) {
    double sr = sin((double)direction.roll), cr = cos((double)direction.roll);
    double sp = sin((double)direction.pitch), cp = cos((double)direction.pitch);
    double sy = sin((double)direction.yaw), cy = cos((double)direction.yaw);
    return (cw_axes){
        {sr * sp * sy + cr * cy, sr * cp, sr * sp * cy - cr * sy},
        {cr * sp * sy - sr * cy, cr * cp, cr * sp * cy + sr * sy},
        {cp * sy, -sp, cp * cy},
    };
}

static inline cw_vec3 cw_axes_to_model(const cw_axes *axes, cw_vec3 a) {
    return (cw_vec3){cw_vec3_dot(axes->x, a), cw_vec3_dot(axes->y, a), cw_vec3_dot(axes->z, a)};
}

static inline cw_vec3 cw_axes_to_world(const cw_axes *axes, cw_vec3 a) {
    return cw_vec3_along(cw_vec3_along(cw_vec3_scale(axes->x, a.x), axes->y, a.y), axes->z, a.z);
}

/* The smallest upright box around a turned one. */
static inline cw_bounds cw_box_turned(cw_bounds box, const cw_axes *axes) {
    cw_vec3 half = cw_box_half(box);
    cw_vec3 reach = {cw_reach_along(half, (cw_vec3){axes->x.x, axes->y.x, axes->z.x}),
                     cw_reach_along(half, (cw_vec3){axes->x.y, axes->y.y, axes->z.y}),
                     cw_reach_along(half, (cw_vec3){axes->x.z, axes->y.z, axes->z.z})};
    return cw_box_around(cw_axes_to_world(axes, cw_box_centre(box)), reach);
}
