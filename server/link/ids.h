/* Both parts of an entity have one id, so roles take their ids in blocks from one source. */
#pragma once

#include "common/schema/schema.h"

enum {
    CW_ID_BLOCK_SIZE = 1024
};

/* A zeroed one is for a role that is alone, and simply counts. */
typedef struct cw_id_source {
    /* The first id of a block, which is a multiple of its size. No other role gets that block
     * while it is in use, but this one may again when ids wrap. */
    uint32_t (*take_block)(void *context, cw_role role);
    void *context;
} cw_id_source;

/* The id to try after `last`, which is 0 at first. The caller skips those that are still in use. */
static inline uint32_t cw_id_after(const cw_id_source *source, cw_role role, uint32_t last) {
    if (!source->take_block || (last && (last + 1) % CW_ID_BLOCK_SIZE)) {
        return last % INT32_MAX + 1;
    }
    uint32_t first = source->take_block(source->context, role);
    return first ? first : 1;
}
