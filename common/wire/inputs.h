/* The numbered commands by which a client drives its player. Both sides move by these rounded
 * numbers alone, so they agree exactly. docs/replication.md gives the format. */
#pragma once

#include "common/core/buffer.h"
#include "common/core/vector.h"

enum {
    CW_INPUTS_PER_SECOND = 50,
    CW_MAX_BATCH_INPUTS = 48,
    CW_MAX_BATCH_SIZE = 16 + 16 * CW_MAX_BATCH_INPUTS,
};

#define CW_INPUT_SECONDS (1.0 / CW_INPUTS_PER_SECOND)
/* Metres a second. A faster wish is cut to this. */
#define CW_MAX_WISH_SPEED 255.0

typedef struct cw_input {
    int16_t wish_x, wish_y, wish_z; /* 1/128 m/s */
    int16_t yaw, pitch;             /* 65,536 to a turn */
    bool jumps;
} cw_input;

/* Every number must be finite. */
cw_input cw_input_of(cw_vec3 wish, double yaw, double pitch, bool jumps);
/* No longer than `top_speed`, unless that is 0. */
cw_vec3 cw_input_wish(cw_input input, double top_speed);
cw_direction cw_input_direction(cw_input input);

/* A moment of server time in few bytes: the low bits of a tick, and a fraction. Never 0. */
uint32_t cw_moment_of(double tick);
/* How many ticks a moment lies before `tick`; negative if it lies after. */
double cw_ticks_since(uint32_t moment, uint32_t tick);

/* Consecutive inputs, with what their client knew when it sent them. */
typedef struct cw_input_batch {
    uint32_t newest;   /* the last input's number */
    uint32_t shown;    /* the moment that the client was showing when it made that input */
    uint32_t vicinity; /* the number of the vicinity that it holds, or 0 */
    uint8_t teleports; /* its player's, as in cw_motion.jumps */
    uint32_t count;    /* at least 1 */
    cw_input inputs[CW_MAX_BATCH_INPUTS];
} cw_input_batch;

void cw_input_batch_write(cw_buffer *out, const cw_input_batch *batch);
/* False if the bytes are malformed. */
bool cw_input_batch_read(cw_bytes bytes, cw_input_batch *batch);
