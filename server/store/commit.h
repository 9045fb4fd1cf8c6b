/* One attempt to apply requests, inside a transaction. */
#pragma once

#include "server/store/keys.h"
#include "server/store/message.h"
#include "server/store/rows.h"

typedef struct cw_key_change {
    cw_row_key key;
    bool was_added;
} cw_key_change;

typedef struct cw_journal_change {
    uint32_t address, number;
    cw_bytes name, data;
    bool is_deletion;
} cw_journal_change;

typedef struct cw_commit {
    cw_sql *sql;
    const cw_schema *schema;
    int64_t run;
    bool is_member; /* and then the run is its id */
    cw_rows rows;
    CW_ARRAY(cw_journal_change) journal; /* not yet written */
    cw_buffer *replies;
    uint64_t rows_written;

    /* These last for one request, or one run of joined ones. */
    cw_arena scratch;
    cw_error reason;            /* for a refusal */
    uint32_t clashing_property; /* for DUPLICATE */
    bool may_be_undone;
    CW_ARRAY(cw_row) rows_before;
    CW_ARRAY(cw_key_change) key_changes;
} cw_commit;

/* Sets the reason, and returns the status. */
cw_store_status cw_refuse(cw_commit *commit, cw_store_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* OK, or INVALID for a name or a size that no database would take. */
cw_store_status cw_check_request(cw_commit *commit, const cw_store_message *request);

/* Each of these answers what it is given. */
void cw_apply_changes(cw_commit *commit, cw_bytes run, uint32_t count);  /* CREATE to DELETE */
void cw_apply_query(cw_commit *commit, const cw_store_message *request); /* LOAD to AUTO_LOAD */
void cw_apply_for_member(cw_commit *commit, const cw_store_message *request); /* to FOUND */
void cw_apply_record(cw_commit *commit, const cw_store_message *request);     /* all others */

/* For an ACCOUNT_DELETE. */
void cw_delete_player_row(cw_commit *commit, const cw_store_message *request);
void cw_journal_flush(cw_commit *commit);

/* A cluster frees every row as it begins; a single server knows its own run. */
static inline bool cw_is_held(const cw_commit *commit, const cw_row *row) {
    return commit->is_member ? row->owner != 0 : row->owner == commit->run;
}

cw_store_status cw_check_holder(cw_commit *commit, const cw_row *row, int64_t epoch);
/* Answers with the row, which it claims unless this is a PEEK. */
void cw_give_row(cw_commit *commit, cw_store_message reply, cw_row *row);
/* The row that a request names by id or by key. */
cw_store_status cw_find_row(cw_commit *commit, const cw_store_message *request, cw_row **row);
