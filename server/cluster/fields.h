/* Fields that several of the cluster's messages have. */
#pragma once

#include "server/witness/tape.h"

/* A member's, an entity's or a session's. */
static inline uint32_t cw_read_id(cw_reader *reader) {
    return cw_read_bounded(reader, UINT32_MAX);
}

static inline void cw_write_double(cw_buffer *out, double value) {
    cw_tape_double((cw_tape){.out = out}, &value);
}

static inline double cw_read_double(cw_reader *reader) {
    double value = 0;
    cw_tape_double((cw_tape){.in = reader}, &value);
    return value;
}
