/* Where the bytes of records go, by type and by member. Nothing is counted unless someone asks. */
#pragma once

#include "server/witness/replica.h"

typedef struct cw_tally {
    uint64_t count, bytes;
} cw_tally;

typedef struct cw_type_traffic {
    cw_tally records; /* whole, so with all of the rest */
    cw_tally motions, temporaries;
    cw_tally *properties, *methods; /* by index; the methods are the client's */
    uint32_t *property_of_wire, *method_of_wire;
} cw_type_traffic;

typedef struct cw_traffic {
    const cw_schema *schema;
    cw_type_traffic *types; /* by index */
} cw_traffic;

cw_traffic *cw_traffic_create(const cw_schema *schema);
/* Accepts NULL. */
void cw_traffic_destroy(cw_traffic *traffic);
/* It stays the caller's. NULL ends the counting. */
void cw_replicator_count_traffic(cw_replicator *replicator, cw_traffic *traffic);
