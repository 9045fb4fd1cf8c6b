/* Requests that only the members of a cluster make: the journal, and claims that change hands. */
#include <inttypes.h>

#include "server/store/commit.h"
#include "server/store/members.h"

#define OR_REPLACE                                                                                 \
    " ON CONFLICT (address, name) DO UPDATE SET holder = excluded.holder, data = excluded.data"

static const cw_sql_bulk put_rows = {
    "INSERT INTO cw_journal VALUES ($1, $2, $1, $3)" OR_REPLACE,
    "INSERT INTO cw_journal SELECT a, n, a, d FROM unnest($1, $2, $3) AS given(a, n, d)" OR_REPLACE,
    3,
};
static const cw_sql_bulk delete_rows = {
    "DELETE FROM cw_journal WHERE address = $1 AND name = $2",
    "DELETE FROM cw_journal USING unnest($1, $2) AS given(a, n) WHERE address = a AND name = n",
    2,
};

static int compare_places(const cw_journal_change *a, const cw_journal_change *b) {
    if (a->address != b->address) {
        return a->address < b->address ? -1 : 1;
    }
    if (a->name.size != b->name.size) {
        return a->name.size < b->name.size ? -1 : 1;
    }
    return a->name.size ? memcmp(a->name.data, b->name.data, a->name.size) : 0;
}

static int compare_changes(const void *left, const void *right) {
    const cw_journal_change *a = left;
    const cw_journal_change *b = right;
    int order = compare_places(a, b);
    return order ? order : (a->number > b->number) - (a->number < b->number);
}

void cw_journal_flush(cw_commit *commit) {
    cw_journal_change *changes = commit->journal.items;
    uint32_t count = commit->journal.count;
    if (!count) {
        return;
    }
    qsort(changes, count, sizeof *changes, compare_changes);
    CW_ARRAY(cw_sql_value) puts = {0}, deletions = {0};
    for (uint32_t i = 0; i < count; i++) {
        const cw_journal_change *change = &changes[i];
        if (i + 1 < count && !compare_places(change, change + 1)) {
            continue;
        }
        if (change->is_deletion) {
            cw_array_push(&deletions, cw_sql_integer(change->address));
            cw_array_push(&deletions, cw_sql_blob(change->name));
        } else {
            cw_array_push(&puts, cw_sql_integer(change->address));
            cw_array_push(&puts, cw_sql_blob(change->name));
            cw_array_push(&puts, cw_sql_blob(change->data));
        }
    }
    cw_sql_run_bulk(commit->sql, &put_rows, (cw_sql_values){puts.items, puts.count},
                    (cw_sql_sink){0});
    cw_sql_run_bulk(commit->sql, &delete_rows, (cw_sql_values){deletions.items, deletions.count},
                    (cw_sql_sink){0});
    cw_array_free(&puts);
    cw_array_free(&deletions);
    commit->journal.count = 0;
}

typedef struct listing {
    cw_buffer *replies;
    cw_store_message reply;
} listing;

static void give_entry(void *context, cw_sql_values row) {
    listing *self = context;
    self->reply.holder = (uint32_t)row.items[0].integer;
    self->reply.name = row.items[1].bytes;
    self->reply.data = row.items[2].bytes;
    cw_store_message_write(self->replies, &self->reply);
}

static void list(cw_commit *commit, const cw_store_message *request, int64_t holder,
                 cw_bytes prefix) {
    listing self = {
        commit->replies,
        {.kind = CW_STORE_JOURNAL_PUT, .port = request->port, .ticket = request->ticket}};
    cw_sql_each(commit->sql,
                "SELECT address, name, data FROM cw_journal WHERE holder = $1 AND (length($2) = 0 "
                "OR substr(name, 1, length($2)) = $2) ORDER BY address, name",
                CW_SQL(cw_sql_integer(holder), cw_sql_blob(prefix)),
                (cw_sql_sink){give_entry, &self});
}

/* The owner of an entity row that an heir has inherited, and has not yet claimed or freed. */
static cw_sql_value inherited(int64_t heir, uint32_t from) {
    return cw_sql_integer(-(heir << 32 | from));
}

/* The statement goes round the rows in memory, so they are written first, and changed alike. */
static void change_owners(cw_commit *commit, cw_sql_value low, cw_sql_value high,
                          cw_sql_value owner) {
    commit->rows_written += cw_rows_flush(&commit->rows);
    cw_sql_run(commit->sql, "UPDATE cw_entities SET owner = $3 WHERE owner BETWEEN $1 AND $2",
               CW_SQL(low, high, owner));
    for (uint32_t i = 0; i < commit->rows.all.count; i++) {
        cw_row *row = commit->rows.all.items[i];
        if (row->owner >= low.integer && row->owner <= high.integer) {
            row->owner = owner.integer;
        }
    }
}

static cw_store_status take_over(cw_commit *commit, const cw_store_message *request,
                                 uint32_t holder) {
    static const char move[] = "UPDATE cw_journal SET holder = $2 WHERE holder = $1";
    if (cw_members_include(commit->sql, holder)) {
        return cw_refuse(commit, CW_STORE_BUSY, "member %u has not departed", holder);
    }
    /* By way of a holder of their own, so that those listed are exactly those that moved. */
    cw_sql_value departed = cw_sql_integer(holder), moving = cw_sql_integer(-commit->run);
    cw_sql_run(commit->sql, move, CW_SQL(departed, moving));
    list(commit, request, moving.integer, (cw_bytes){0});
    cw_sql_run(commit->sql, move, CW_SQL(moving, cw_sql_integer(commit->run)));
    cw_sql_value heir = inherited(commit->run, holder);
    change_owners(commit, departed, departed, heir);
    change_owners(commit, inherited(holder, UINT32_MAX), inherited(holder, 0), heir);
    return CW_STORE_OK;
}

static cw_store_status assign(cw_commit *commit, const cw_store_message *request, uint32_t holder) {
    cw_row *row = cw_rows_get(&commit->rows, request->id);
    cw_store_status status = cw_check_holder(commit, row, request->epoch);
    if (status == CW_STORE_OK && row->owner != holder) {
        row->owner = holder;
        row->is_changed = true;
    }
    return status;
}

static cw_store_status reclaim(cw_commit *commit, const cw_store_message *request) {
    cw_row *row = cw_rows_get(&commit->rows, request->id);
    cw_store_status status = cw_check_holder(commit, row, row->epoch);
    if (status != CW_STORE_OK) {
        return status;
    }
    if (row->owner != commit->run && row->owner > 0 &&
        cw_members_include(commit->sql, row->owner)) {
        return cw_refuse(commit, CW_STORE_BUSY, "member %" PRId64 " holds the %s %" PRId64,
                         row->owner, row->type->name, row->id);
    }
    cw_give_row(commit, *request, row);
    return CW_STORE_OK;
}

static cw_store_status apply(cw_commit *commit, const cw_store_message *request) {
    uint32_t holder = request->holder ? request->holder : (uint32_t)commit->run;
    cw_sql_value self = cw_sql_integer(commit->run);
    switch (request->kind) {
    case CW_STORE_JOURNAL_PUT:
    case CW_STORE_JOURNAL_DELETE:
        cw_array_push(&commit->journal,
                      (cw_journal_change){holder, commit->journal.count, request->name,
                                          request->data, request->kind == CW_STORE_JOURNAL_DELETE});
        return CW_STORE_OK;
    case CW_STORE_JOURNAL_CLEAR:
        cw_journal_flush(commit);
        cw_sql_run(commit->sql, "DELETE FROM cw_journal WHERE holder = $1 AND address = $2",
                   CW_SQL(self, cw_sql_integer(holder)));
        return CW_STORE_OK;
    case CW_STORE_JOURNAL_LIST:
        cw_journal_flush(commit);
        list(commit, request, commit->run, request->name);
        return CW_STORE_OK;
    case CW_STORE_TAKE_OVER:
        cw_journal_flush(commit);
        return take_over(commit, request, holder);
    case CW_STORE_FREE_CLAIMS:
        change_owners(commit, inherited(commit->run, holder), inherited(commit->run, holder),
                      cw_sql_integer(0));
        return CW_STORE_OK;
    case CW_STORE_ASSIGN:
        return assign(commit, request, holder);
    case CW_STORE_RECLAIM:
        return reclaim(commit, request);
    default:
        cw_sql_run(commit->sql,
                   "INSERT INTO cw_founded SELECT duties FROM cw_members WHERE id = $1 "
                   "ON CONFLICT DO NOTHING",
                   CW_SQL(self));
        return CW_STORE_OK;
    }
}

void cw_apply_for_member(cw_commit *commit, const cw_store_message *request) {
    cw_store_status status = commit->is_member
                                 ? cw_check_request(commit, request)
                                 : cw_refuse(commit, CW_STORE_INVALID, "there is no cluster");
    if (status == CW_STORE_OK) {
        status = apply(commit, request);
    }
    if (status != CW_STORE_OK || request->kind != CW_STORE_RECLAIM) {
        cw_store_answer(commit->replies, request, status,
                        status == CW_STORE_OK ? "" : commit->reason.message);
    }
}
