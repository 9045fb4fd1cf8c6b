/* A roll call: one member renews its lease, may replace the plan, and learns who else is there. */
#pragma once

#include "common/core/array.h"
#include "server/store/membership.h"
#include "server/store/sql.h"

typedef struct cw_roll_entry {
    uint32_t id;
    unsigned duties;
    int64_t renewals;
    bool has_report;  /* which it lacks while it starts up */
    cw_buffer report; /* if reports were asked for */
} cw_roll_entry;

typedef CW_ARRAY(cw_roll_entry) cw_roll_entries;

typedef struct cw_roll_request {
    cw_buffer report;
    bool wants_reports;
    uint64_t known_version; /* of the plan */

    /* A verdict. None of it takes effect if the plan is no longer the known one, or if one of the
     * dismissed has renewed since. */
    cw_roll_entries dismissed;
    cw_buffer next_plan; /* empty for none */

    int64_t next_origin; /* 0 to keep it */
    bool leaves, ends_world;
} cw_roll_request;

typedef struct cw_roll {
    enum {
        CW_ROLL_FAILED,
        CW_ROLL_PRESENT,
        CW_ROLL_DEPARTED,
    } outcome;
    cw_error cause; /* of a failure */
    bool has_passed_verdict;

    cw_time asked_at, answered_at;
    /* The cluster's clock is this far ahead of the member's, give or take the doubt. */
    cw_time offset, doubt;
    int64_t origin; /* of the cluster's clock, on the database's */

    uint64_t version;
    cw_buffer plan;          /* empty unless it is newer than the known one */
    cw_roll_entries members; /* oldest first; read after the plan */
    bool has_reports;
    unsigned founded;     /* duties; read after the members */
    cw_u32_array orphans; /* departed members that hold journal rows */
} cw_roll;

/* The member's clock. */
typedef struct cw_roll_clock {
    cw_time (*read)(void *context);
    void *context;
} cw_roll_clock;

/* Each of these blocks, and makes its own transactions. */

/* Replaces `roll`. A NULL request does no more than renew. */
void cw_roll_call(cw_sql *sql, uint32_t member, const cw_roll_request *request, cw_roll_clock clock,
                  cw_roll *roll);
/* The first of `count` ids that are now the caller's, or -1. */
int64_t cw_roll_draw_ids(cw_sql *sql, cw_id_kind kind, int64_t count);

void cw_roll_request_free(cw_roll_request *request);
void cw_roll_free(cw_roll *roll);
