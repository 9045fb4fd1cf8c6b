/* Coarse positions in whole numbers, which settle all but the closest cases. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

/* A unit is 1/2048 of a chunk's side. */
#define CW_UNIT_BITS 11
#define CW_CHUNK_UNITS (1 << CW_UNIT_BITS)
/* Rounding to units moves a distance by less than the diagonal of one. */
#define CW_ROUNDING_SLACK 1.5

/* A position in units, rounded down: x, then z. Both are positive. */
typedef int32_t cw_point __attribute__((vector_size(8)));

/* The low 16 bits of a point's x, and above them those of its z. It repeats every 32 chunks, so it
 * tells a position only to someone who knows roughly where that is. */
typedef uint32_t cw_spot;

static inline int64_t cw_units_squared(cw_point a, cw_point b) {
    int64_t dx = a[0] - b[0];
    int64_t dz = a[1] - b[1];
    return dx * dx + dz * dz;
}

/* Points whose cw_units_squared is below this stand for positions that are within the radius. */
static inline int64_t cw_surely_within(double radius) {
    double inner = radius - CW_ROUNDING_SLACK;
    return inner < 0 ? 0 : (int64_t)(inner * inner) + 1;
}

/* And above this, for positions that are not. */
static inline int64_t cw_surely_beyond(double radius) {
    double outer = radius + CW_ROUNDING_SLACK;
    return (int64_t)(outer * outer);
}

/* At most a chunk's side on each axis. */
static inline bool cw_is_short_step(cw_point from, cw_point to) {
    return abs(to[0] - from[0]) <= CW_CHUNK_UNITS && abs(to[1] - from[1]) <= CW_CHUNK_UNITS;
}

static inline cw_spot cw_spot_of(cw_point point) {
    return ((uint32_t)point[0] & 0xffff) | (uint32_t)point[1] << 16;
}

/* The point with this spot in the same chunk as `neighbour`. */
static inline cw_point cw_point_beside(cw_point neighbour, cw_spot spot) {
    cw_point within = {(int32_t)(spot % CW_CHUNK_UNITS), (int32_t)((spot >> 16) % CW_CHUNK_UNITS)};
    return (neighbour & -CW_CHUNK_UNITS) | within;
}

/* Stands for the other end of a track that begins or ends far away, or nowhere. It lies 16 chunks
 * off along x, so no filter takes both for being within a ring. */
static inline cw_spot cw_spot_far_from(cw_spot spot) {
    return spot ^ 0x8000;
}
