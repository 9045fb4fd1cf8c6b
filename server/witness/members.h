/* The list of the witnesses that have a pair with one replica. Private to this folder. */
#pragma once

#include "server/witness/replicator.h"

/* A witness in a replica's audience. While their pair rests, this is all there is of it (rest.c).
 * Otherwise only `witness` means anything. */
typedef struct cw_member {
    uint32_t witness : 22; /* its number */
    uint32_t reasons : 4;  /* of cw_reason, divided by CW_SEEN_IN_RANGE */
    uint32_t level : 3;    /* or the stale levels of one that is cached */
    uint32_t is_moving : 1, is_announced : 1, is_tabled : 1;
    union {
        uint32_t alias; /* of one that is shown */
        uint32_t entry; /* of one that is cached, in the replicator's `cache_entries` */
    };
} cw_member;

typedef struct cw_members {
    cw_member *items; /* those that are shown it come first */
    uint32_t count, capacity, shown;
    cw_id_map *index; /* from a witness's number to its place, or NULL while they are few */
} cw_members;

/* NULL if it is not among them. */
cw_member *cw_members_find(const cw_members *members, const cw_witness *witness);
/* One is added, and removed, as not shown. */
void cw_members_add(cw_members *members, const cw_witness *witness);
void cw_members_remove(cw_members *members, const cw_witness *witness);
void cw_members_set_shown(cw_members *members, const cw_witness *witness, bool is_shown);
void cw_members_free(cw_members *members);
