/* A cell's entities in its journal: their checkpoints, their transfers, and restoring those of a
 * cell that has departed. */
#pragma once

#include "server/cluster/journal.h"
#include "server/cluster/porter.h"
#include "server/persist/keeper.h"

typedef struct cw_checkpoints cw_checkpoints;

/* What the pointers point to must outlive the checkpoints, and the cell must not have ticked. */
typedef struct cw_checkpoints_config {
    cw_journal *journal;
    cw_frontier *frontier;
    cw_porter *porter;
    cw_keeper *keeper;

    void *context;
    /* Gives a restored entity its row's epoch and newer values. */
    void (*catch_up)(void *context, cw_replica *replica, const cw_store_message *row);
} cw_checkpoints_config;

cw_checkpoints *cw_checkpoints_create(const cw_checkpoints_config *config);
void cw_checkpoints_destroy(cw_checkpoints *checkpoints);
/* Call it before cw_journal_end_batch or cw_journal_tick. */
void cw_checkpoints_end_batch(cw_checkpoints *checkpoints);
/* For the frontier's `secure` and `on_admitting`. */
void cw_checkpoints_secure(cw_checkpoints *checkpoints, const cw_transfer *transfer);
void cw_checkpoints_admit(cw_checkpoints *checkpoints, uint32_t from, const cw_transfer *transfer);
