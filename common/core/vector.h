/* Positions and directions, in metres and radians. Y is up, and yaw 0 faces +Z. */
#pragma once

#include <math.h>
#include <stdbool.h>

#define CW_PI 3.14159265358979323846
/* No coordinate is further than this from the origin. */
#define CW_MAX_COORDINATE 1e7

typedef struct cw_vec3 {
    double x, y, z;
} cw_vec3;

typedef struct cw_direction {
    float roll, pitch, yaw;
} cw_direction;

static inline cw_vec3 cw_vec3_add(cw_vec3 a, cw_vec3 b) {
    return (cw_vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline cw_vec3 cw_vec3_subtract(cw_vec3 a, cw_vec3 b) {
    return (cw_vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline cw_vec3 cw_vec3_scale(cw_vec3 a, double factor) {
    return (cw_vec3){a.x * factor, a.y * factor, a.z * factor};
}

static inline double cw_vec3_dot(cw_vec3 a, cw_vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline double cw_vec3_length(cw_vec3 a) {
    return sqrt(cw_vec3_dot(a, a));
}

static inline bool cw_vec3_is_zero(cw_vec3 a) {
    return a.x == 0 && a.y == 0 && a.z == 0;
}

/* False for NaN too. */
static inline bool cw_vec3_is_within(cw_vec3 a, double limit) {
    return fabs(a.x) <= limit && fabs(a.y) <= limit && fabs(a.z) <= limit;
}

/* The same angle, from -pi to pi. */
static inline double cw_wrap_angle(double angle) {
    return fabs(angle) <= CW_PI ? angle : remainder(angle, 2 * CW_PI);
}

/* Each angle, after it has changed at its own rate. */
static inline cw_direction cw_direction_turned(cw_direction direction, cw_direction rates,
                                               double seconds) {
    return (cw_direction){(float)cw_wrap_angle(direction.roll + rates.roll * seconds),
                          (float)cw_wrap_angle(direction.pitch + rates.pitch * seconds),
                          (float)cw_wrap_angle(direction.yaw + rates.yaw * seconds)};
}
