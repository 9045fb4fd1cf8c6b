/* What has happened to stored entities since their keeper (server/persist) last looked. */
#pragma once

#include "common/core/array.h"
#include "server/witness/replicator.h"

typedef struct cw_unsaved {
    uint32_t row, property;
} cw_unsaved;

/* Each property and each move is listed once, until the keeper clears its flag in the replica. */
typedef struct cw_ledger {
    CW_ARRAY(cw_unsaved) changes;
    cw_u32_array moved_rows;
    /* While its pose and properties can still be read. */
    void (*on_destroying)(void *context, cw_replica *replica);
    void *context;
} cw_ledger;

cw_ledger *cw_replicator_ledger(cw_replicator *replicator);
