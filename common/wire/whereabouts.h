/* What a client is told of where its player is: how far it sees, and its space's level and data. */
#pragma once

#include "common/core/buffer.h"
#include "common/level/level.h"

enum {
    CW_MAX_LEVEL_NAME_SIZE = 4096,
    CW_MAX_SPACE_DATA_SIZE = 16384,
};

typedef struct cw_whereabouts {
    double radius, margin; /* of the area of interest; they travel as centimetres */

    cw_bytes level; /* its name; empty for none, and the rest is then not sent */
    uint8_t digest[CW_LEVEL_DIGEST_SIZE];
    cw_level_options options;
    uint32_t skill;
    bool is_deathmatch;
    bool has_client_only; /* whether the level has entities for the client to create */

    cw_bytes space_data; /* for cw_space_data_next */
} cw_whereabouts;

void cw_whereabouts_write(cw_buffer *out, const cw_whereabouts *whereabouts);
/* False on bad input. The name and the data point into `bytes`, and may be anything. */
bool cw_whereabouts_read(cw_bytes bytes, cw_whereabouts *whereabouts);

/* Reads the next of a space's keys and values. False at their end. */
static inline bool cw_space_data_next(cw_reader *reader, cw_bytes *key, cw_bytes *value) {
    if (!reader->left) {
        return false;
    }
    *key = cw_read_sized(reader);
    *value = cw_read_sized(reader);
    return !reader->failed;
}
