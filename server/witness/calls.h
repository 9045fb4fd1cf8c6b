/* Calls of client methods, on their way to clients. Private to this folder. */
#pragma once

#include "server/witness/replica.h"

/* One encoded cw_call, shared by the pairs that still owe it. */
typedef struct cw_shared_call {
    uint32_t references, method, size;
    uint8_t bytes[];
} cw_shared_call;

/* A call, and who is to hear it. */
typedef struct cw_issued_call {
    cw_shared_call *call;
    const cw_method *method;
    uint32_t number;
    unsigned audience;
    uint32_t only; /* the id of the one player that hears it, or 0 */
    uint64_t tick;
} cw_issued_call;
typedef CW_ARRAY(cw_issued_call) cw_recent_calls;

typedef struct cw_owed_call {
    cw_shared_call *call;
    uint32_t from_serial;
} cw_owed_call;
typedef CW_ARRAY(cw_owed_call) cw_owed_calls;

/* The caller holds its one reference. */
cw_shared_call *cw_shared_call_create(uint32_t wire_index, cw_bytes encoded);
void cw_shared_call_release(cw_shared_call *call);
/* Takes the caller's reference. */
void cw_replica_issue(cw_replica *replica, cw_issued_call call);
/* A member that has come from another cell is owed the calls that it missed on the way. */
void cw_replica_reissue(cw_replica *replica, cw_witness *witness, uint32_t last_heard);
