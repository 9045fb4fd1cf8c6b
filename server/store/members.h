/* The tables of a cluster, and how a member gets into them. A member's id is a run of the store. */
#pragma once

#include "common/core/log.h"
#include "server/store/membership.h"
#include "server/store/migrate.h"

/* Microseconds since 1970, in PostgreSQL. */
#define CW_DATABASE_CLOCK "(extract(epoch FROM clock_timestamp()) * 1000000)::bigint"

typedef struct cw_joining {
    const cw_membership *membership;
    cw_migration migration; /* done only if it begins the cluster */
    /* A cluster that it does not fit is replaced if this is still its pulse. Start with -1. */
    int64_t pulse;

    uint32_t member;
    int64_t cluster;
    bool is_misfit, has_begun, has_discarded;
} cw_joining;

/* Each of these runs inside the caller's transaction. */

/* Fails the connection for a misfit, and gives the cluster's pulse, which any renewal changes. */
void cw_members_join(cw_sql *sql, cw_joining *joining);
/* Shuts every member out, and forgets the journal. */
void cw_members_end_cluster(cw_sql *sql);
/* Counts a commit, and keeps the member from departing until it is over. Gives the count before it,
 * or -1 for a member that has departed. */
int64_t cw_members_fence(cw_sql *sql, uint32_t member);
/* Once this has committed, none of the member's transactions can. */
void cw_members_shut_out(cw_sql *sql, uint32_t member);
bool cw_members_include(cw_sql *sql, int64_t member);
