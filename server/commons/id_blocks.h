/* A member's blocks of entity ids. The cluster's count of ids goes round and round the 2^31 that
 * there are, and passes over the blocks that are still in use from an earlier lap. */
#pragma once

#include "server/cluster/registry.h"
#include "server/commons/almanac.h"

/* Fill in the first two fields. */
typedef struct cw_id_blocks {
    cw_registry *registry;
    cw_almanac *almanac;

    uint32_t current;        /* the first id of the last block that it took */
    uint64_t surveyed_count; /* the cluster's, when this member last showed its ids */
} cw_id_blocks;

/* As a cw_id_source gives it. */
uint32_t cw_id_blocks_take(cw_id_blocks *blocks);
/* Once a tick. True when every id that this member has must be shown to cw_id_blocks_keep. */
bool cw_id_blocks_begin_survey(cw_id_blocks *blocks);
void cw_id_blocks_keep(cw_id_blocks *blocks, uint32_t id);
