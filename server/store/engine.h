/* Commits requests to a database, exactly once. It blocks, and belongs to one thread at a time. */
#pragma once

#include "common/core/log.h"
#include "common/schema/schema.h"
#include "server/store/membership.h"
#include "server/store/tables.h"

/* What has come of the requests so far. */
typedef struct cw_store_report {
    cw_buffer replies;
    uint64_t commits, rows_written, failures;
    uint64_t last_batch; /* that is committed */
    size_t backlog;
    bool is_failing, is_shut_out;
    cw_error cause;
} cw_store_report;

typedef struct cw_engine {
    cw_sql *sql;
    const cw_schema *schema;
    cw_store_head head;
    bool is_member; /* and then the head's run is its id, and the commits are its own */
    int64_t cluster;
    size_t merge_size; /* a backlog is merged from this size up */

    /* The caller appends whole batches, and keeps the two numbers up to date. */
    cw_buffer backlog;
    uint64_t last_batch;
    int64_t next_id;
    size_t merged_size;

    /* The latest attempt. It is in doubt if COMMIT was sent and failed. */
    struct {
        size_t size; /* of the backlog's front */
        uint64_t last_batch, rows_written;
        cw_buffer replies;
        bool is_in_doubt;
    } attempt;
    cw_store_report report;
} cw_engine;

/* Makes or migrates the tables, and starts a run in which no row is held. `sql` must be set. */
bool cw_engine_start(cw_engine *engine, const cw_schema *schema, const cw_log *log,
                     cw_error *error);
/* Instead of starting. On PostgreSQL it may wait for two leases, to see whether the members of a
 * cluster that it does not fit are dead. */
bool cw_engine_join(cw_engine *engine, const cw_membership *membership, const cw_log *log,
                    cw_error *error);
/* Tries once to commit the whole backlog. */
bool cw_engine_commit(cw_engine *engine);
/* Counts a failed attempt, and keeps the backlog small. */
void cw_engine_note_failure(cw_engine *engine, const char *cause);
/* Closes `sql` too. */
void cw_engine_free(cw_engine *engine);
/* Moves the engine's replies to the end of the report's, and copies the rest. */
void cw_report_take(cw_store_report *to, cw_store_report *from);
