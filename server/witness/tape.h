/* Writing and reading a format with one description of it. Each function writes the field, or else
 * reads it and fails the reader unless it is within its limit. */
#pragma once

#include <assert.h>

#include "common/physics/geometry.h"
#include "common/schema/codec.h"
#include "common/wire/motion.h"
#include "server/link/mailbox.h"

/* Beyond what a script can set, since a rider's are sums of those of its vehicles. */
#define CW_MOST_TAPED_SPEED (100 * CW_MAX_SPEED)
#define CW_MOST_TAPED_ANGLE 1e8
#define CW_MOST_TAPED_ACCELERATION 1e9

typedef struct cw_tape {
    cw_buffer *out; /* NULL while reading */
    cw_reader *in;
} cw_tape;

static inline bool cw_tape_writes(cw_tape tape) {
    assert(tape.out || tape.in);
    return tape.out != NULL;
}

static inline void cw_tape_require(cw_tape tape, bool holds) {
    if (!cw_tape_writes(tape) && !holds) {
        cw_reader_fail(tape.in);
    }
}

static inline void cw_tape_u32(cw_tape tape, uint32_t *field, uint32_t most) {
    if (cw_tape_writes(tape)) {
        cw_write_varint(tape.out, *field);
    } else {
        *field = cw_read_bounded(tape.in, most);
    }
}

static inline void cw_tape_number(cw_tape tape, uint32_t *field) {
    cw_tape_u32(tape, field, UINT32_MAX);
}

/* For a field that is narrow, or has no address. */
#define CW_TAPE_SMALL(tape, field, most)                                                           \
    do {                                                                                           \
        uint32_t wide = (field);                                                                   \
        cw_tape_u32((tape), &wide, (most));                                                        \
        (field) = wide;                                                                            \
    } while (0)

static inline void cw_tape_u64(cw_tape tape, uint64_t *field) {
    if (cw_tape_writes(tape)) {
        cw_write_varint(tape.out, *field);
    } else {
        *field = cw_read_varint(tape.in);
    }
}

static inline void cw_tape_id(cw_tape tape, uint32_t *field) {
    cw_tape_u32(tape, field, INT32_MAX);
}

/* From -1 up. */
static inline void cw_tape_optional(cw_tape tape, int32_t *field) {
    uint32_t number = (uint32_t)*field + 1;
    cw_tape_u32(tape, &number, (uint32_t)INT32_MAX + 1);
    *field = (int32_t)(number - 1);
}

/* At most 32. */
static inline void cw_tape_flags(cw_tape tape, bool *const *fields, size_t count) {
    uint32_t bits = 0;
    for (size_t i = 0; i < count; i++) {
        bits |= (uint32_t)*fields[i] << i;
    }
    cw_tape_u32(tape, &bits, (uint32_t)((UINT64_C(1) << count) - 1));
    for (size_t i = 0; i < count; i++) {
        *fields[i] = bits >> i & 1;
    }
}

/* Most are 0, and most others end in zero bytes, so only the leading bytes are written. */
static inline void cw_tape_real(cw_tape tape, double *field, double least, double most) {
    uint64_t bits = 0;
    if (cw_tape_writes(tape)) {
        memcpy(&bits, field, sizeof bits);
        unsigned width = bits ? 8 - (unsigned)__builtin_ctzll(bits) / 8 : 0;
        cw_write_u8(tape.out, (uint8_t)width);
        cw_write_fixed(tape.out, width ? bits >> 8 * (8 - width) : 0, width);
        return;
    }
    unsigned width = cw_read_bounded(tape.in, 8);
    bits = width ? cw_read_fixed(tape.in, width) << 8 * (8 - width) : 0;
    memcpy(field, &bits, sizeof bits);
    if (!(*field >= least && *field <= most)) {
        *field = 0;
        cw_reader_fail(tape.in);
    }
}

/* Anything but NaN. */
static inline void cw_tape_double(cw_tape tape, double *field) {
    cw_tape_real(tape, field, -INFINITY, INFINITY);
}

static inline void cw_tape_float(cw_tape tape, float *field, double least, double most) {
    double real = *field;
    cw_tape_real(tape, &real, least, most);
    *field = (float)real;
}

static inline void cw_tape_vec3(cw_tape tape, cw_vec3 *field, double limit) {
    cw_tape_real(tape, &field->x, -limit, limit);
    cw_tape_real(tape, &field->y, -limit, limit);
    cw_tape_real(tape, &field->z, -limit, limit);
}

static inline void cw_tape_direction(cw_tape tape, cw_direction *field, double limit) {
    cw_tape_float(tape, &field->roll, -limit, limit);
    cw_tape_float(tape, &field->pitch, -limit, limit);
    cw_tape_float(tape, &field->yaw, -limit, limit);
}

static inline void cw_tape_bounds(cw_tape tape, cw_bounds *field, double limit) {
    cw_tape_vec3(tape, &field->mins, limit);
    cw_tape_vec3(tape, &field->maxs, limit);
    cw_tape_require(tape, field->mins.x <= field->maxs.x && field->mins.y <= field->maxs.y &&
                              field->mins.z <= field->maxs.z);
}

/* But for its vehicle. */
static inline void cw_tape_motion(cw_tape tape, cw_motion *motion) {
    cw_tape_vec3(tape, &motion->position, CW_MAX_COORDINATE);
    cw_tape_vec3(tape, &motion->velocity, CW_MOST_TAPED_SPEED);
    cw_tape_direction(tape, &motion->direction, CW_MOST_TAPED_ANGLE);
    cw_tape_direction(tape, &motion->spin, CW_MOST_TAPED_ANGLE);
    cw_tape_float(tape, &motion->acceleration.x, -CW_MOST_TAPED_ACCELERATION,
                  CW_MOST_TAPED_ACCELERATION);
    cw_tape_float(tape, &motion->acceleration.y, -CW_MOST_TAPED_ACCELERATION,
                  CW_MOST_TAPED_ACCELERATION);
    cw_tape_float(tape, &motion->acceleration.z, -CW_MOST_TAPED_ACCELERATION,
                  CW_MOST_TAPED_ACCELERATION);
    uint32_t jumps = motion->jumps;
    cw_tape_u32(tape, &jumps, 3);
    motion->jumps = (uint8_t)jumps;
}

/* Any plain data. */
static inline void cw_tape_value(cw_tape tape, cw_value *field) {
    if (cw_tape_writes(tape)) {
        cw_write_carried(tape.out, &cw_any_python, field);
    } else {
        *field = cw_read_carried(tape.in, &cw_any_python);
    }
}

/* An array's count. While reading, it makes room for that many zeroed items. */
#define cw_tape_array(tape, array, most)                                                           \
    do {                                                                                           \
        cw_tape_u32((tape), &(array)->count, (most));                                              \
        if (!(tape).out && (array)->count > (tape).in->left) {                                     \
            cw_reader_fail((tape).in);                                                             \
            (array)->count = 0;                                                                    \
        }                                                                                          \
        if (!(tape).out && (array)->count) {                                                       \
            free((array)->items);                                                                  \
            (array)->items = cw_alloc((array)->count, sizeof *(array)->items);                     \
            (array)->capacity = (array)->count;                                                    \
        }                                                                                          \
    } while (0)
