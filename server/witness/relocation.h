/* Moving a witness to another cell, so that its client notices nothing. */
#pragma once

#include "server/witness/witness.h"

/* False while its client is between two players, or can no longer be served. */
bool cw_witness_may_move(const cw_witness *witness);
void cw_witness_write(cw_witness *witness, cw_buffer *out);

typedef struct cw_witness_arrival {
    const cw_schema *schema;
    cw_replica *player;
    /* The replica of an entity that is on this cell, or NULL. It must be no older than on the cell
     * that the witness left, if the client sees it. */
    cw_replica *(*find)(void *context, uint32_t id);
    void *context;
} cw_witness_arrival;

/* NULL if the bytes are bad. Its client goes on seeing what it saw until cw_witness_review. */
cw_witness *cw_witness_read(const cw_witness_arrival *arrival, cw_reader *reader);
/* Takes these reasons away for now, to no effect. Appends the ids that were in range. */
void cw_witness_suspend(cw_witness *witness, unsigned reasons, cw_u32_array *in_range);
/* Shows, caches or drops each entity to suit the reasons that it has by now. */
void cw_witness_review(cw_witness *witness);

/* For a checkpoint: only what scripts have chosen, and have been told. Restart one that is read. */
void cw_witness_write_outline(const cw_witness *witness, cw_buffer *out);
cw_witness *cw_witness_read_outline(const cw_witness_arrival *arrival, cw_reader *reader);
/* What its client knows is in doubt, so a new epoch sends it all again. */
void cw_witness_restart(cw_witness *witness);
