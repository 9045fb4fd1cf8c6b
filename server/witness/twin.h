/* Keeping a replica in step with its twin on another cell. Both have the same versions and call
 * numbers, so a witness can move from one to the other and go on from what its client has. */
#pragma once

#include "server/witness/replica.h"

/* How far a twin has been brought. */
typedef struct cw_twin_mark {
    uint32_t version, last_call;
} cw_twin_mark;

static inline cw_twin_mark cw_twin_mark_of(const cw_replica *replica) {
    return (cw_twin_mark){replica->version, replica->last_call};
}

/* A shared replica logs its edits and its recent calls, whether or not a client here sees it. */
void cw_replica_set_shared(cw_replica *replica, bool is_shared);

/* What has changed since the mark, or everything if that is NULL. */
void cw_twin_write(const cw_replica *replica, const cw_twin_mark *since, cw_buffer *out);
/* Applies what the replica lacks, and skips the rest. One that `is_new` takes everything. False if
 * the bytes are bad, or start from further on than it has come. */
bool cw_twin_read(cw_replica *replica, cw_reader *reader, bool is_new);

/* A new replica takes over the clients that cached its entity before it departed. */
void cw_replica_return(cw_replica *replica);
/* A departed entity has been destroyed. Does nothing if no client here has it. */
void cw_replicator_end_departed(cw_replicator *replicator, uint32_t id);

/* It is back from a checkpoint, so its versions and call numbers may have been used already. This
 * takes them past any that were, and counts every property as changed. */
void cw_replica_raise_epoch(cw_replica *replica);
