/* Update.walk: the exact state of a driven player, for its own client. docs/replication.md gives
 * the format. */
#pragma once

#include "common/core/buffer.h"
#include "common/driving/vicinity.h"

typedef struct cw_walk_state {
    uint32_t last_input; /* the number of the last that was run or dropped */
    /* Unless inputs move it, the rest is not sent, and its client follows its motions. */
    bool is_steered;
    uint32_t space;
    uint8_t teleports; /* as in cw_motion.jumps */
    cw_vec3 position, velocity;

    /* After a teleport, until the client shows that it knows of it. */
    bool has_direction;
    cw_direction direction;
    /* Until the client shows that it holds it. */
    bool has_vicinity;
} cw_walk_state;

void cw_walk_state_write(cw_buffer *out, const cw_walk_state *state, const cw_vicinity *vicinity);
/* False if the bytes are malformed, or a number is beyond its limit. */
bool cw_walk_state_read(cw_bytes bytes, cw_walk_state *state, cw_vicinity *vicinity);
