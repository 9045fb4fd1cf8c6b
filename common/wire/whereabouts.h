/* What a client is told of where its player is: how far it sees, and its space's level. */
#pragma once

#include "common/core/buffer.h"
#include "common/level/level.h"

enum {
    CW_MAX_LEVEL_NAME_SIZE = 4096
};

typedef struct cw_whereabouts {
    double radius, margin; /* of the area of interest; they travel as centimetres */

    cw_bytes level; /* its name; empty for none, and the rest is then not sent */
    uint8_t digest[CW_LEVEL_DIGEST_SIZE];
    cw_level_options options;
    uint32_t skill;
    bool is_deathmatch;
    bool has_client_only; /* whether the level has entities for the client to create */
} cw_whereabouts;

void cw_whereabouts_write(cw_buffer *out, const cw_whereabouts *whereabouts);
/* False on bad input. The name points into `bytes`, and may be anything. */
bool cw_whereabouts_read(cw_bytes bytes, cw_whereabouts *whereabouts);
