#include "server/store/roll.h"

#include "server/store/members.h"

static bool renew(cw_sql *sql, uint32_t member, const cw_roll_request *request) {
#define RENEW                                                                                      \
    "UPDATE cw_members SET renewals = renewals + 1, report = CASE length($2) WHEN 0 THEN report "  \
    "ELSE $2 END WHERE id = $1 RETURNING id"
    /* It need not wait for the disk: after a crash, every judge waits for a whole lease anew. */
    return cw_sql_run(
        sql,
        sql->back_end->is_postgres ? RENEW ", set_config('synchronous_commit', 'off', true)"
                                   : RENEW,
        CW_SQL(cw_sql_integer(member),
               cw_sql_blob(request ? cw_buffer_bytes(&request->report) : (cw_bytes){0})));
}

static void read_plan(cw_sql *sql, const cw_roll_request *request, cw_roll_clock clock,
                      cw_roll *roll) {
#define READ_PLAN(now)                                                                             \
    "SELECT " now " - origin, origin, version, CASE WHEN version > $1 THEN plan ELSE $2 END "      \
    "FROM cw_cluster"
    bool has_clock = sql->back_end->is_postgres;
    cw_time before = clock.read(clock.context);
    const cw_sql_value *row = cw_sql_run(
        sql, has_clock ? READ_PLAN(CW_DATABASE_CLOCK) : READ_PLAN("0"),
        CW_SQL(cw_sql_integer((int64_t)request->known_version), cw_sql_blob((cw_bytes){0})));
    if (!row) {
        cw_sql_fail(sql, "the store is damaged: the table cw_cluster is empty");
        return;
    }
    roll->doubt = (clock.read(clock.context) - before) / 2;
    roll->offset = has_clock ? row[0].integer - (before + roll->doubt) : 0;
    roll->origin = row[1].integer;
    roll->version = (uint64_t)row[2].integer;
    cw_write_bytes(&roll->plan, row[3].bytes.data, row[3].bytes.size);
}

static void take_member(void *context, cw_sql_values row) {
    cw_roll *roll = context;
    cw_roll_entry entry = {.id = (uint32_t)row.items[0].integer,
                           .duties = (unsigned)row.items[1].integer,
                           .renewals = row.items[2].integer,
                           .has_report = row.items[3].integer > 0};
    cw_write_bytes(&entry.report, row.items[4].bytes.data, row.items[4].bytes.size);
    cw_array_push(&roll->members, entry);
}

static void take_founded_or_orphan(void *context, cw_sql_values row) {
    cw_roll *roll = context;
    roll->founded |= (unsigned)row.items[0].integer;
    if (row.items[1].integer) {
        cw_array_push(&roll->orphans, (uint32_t)row.items[1].integer);
    }
}

static void read_members(cw_sql *sql, const cw_roll_request *request, cw_roll *roll) {
    roll->has_reports = request->wants_reports;
    cw_sql_each(sql,
                "SELECT id, duties, renewals, CAST(length(report) AS BIGINT), "
                "CASE $1 WHEN 1 THEN report ELSE $2 END FROM cw_members ORDER BY id",
                CW_SQL(cw_sql_integer(request->wants_reports), cw_sql_blob((cw_bytes){0})),
                (cw_sql_sink){take_member, roll});
    /* The recursion steps from one holder to the next in the index, and so reads few rows. */
    cw_sql_each(sql,
                "WITH RECURSIVE holders(id) AS (SELECT min(holder) FROM cw_journal UNION ALL "
                "SELECT (SELECT min(holder) FROM cw_journal WHERE holder > id) FROM holders "
                "WHERE id IS NOT NULL) SELECT duty, 0 FROM cw_founded UNION ALL SELECT 0, id "
                "FROM holders WHERE id IS NOT NULL AND id NOT IN (SELECT id FROM cw_writers)",
                CW_SQL_NONE, (cw_sql_sink){take_founded_or_orphan, roll});
}

static bool pass_verdict(cw_sql *sql, const cw_roll_request *request) {
    cw_sql_value known = cw_sql_integer((int64_t)request->known_version);
    cw_sql_begin(sql);
    bool stands =
        request->next_plan.size
            ? cw_sql_run(sql,
                         "UPDATE cw_cluster SET version = version + 1, plan = $2 "
                         "WHERE version = $1 RETURNING version",
                         CW_SQL(known, cw_sql_blob(cw_buffer_bytes(&request->next_plan))))
            : cw_sql_run(sql, "SELECT 1 FROM cw_cluster WHERE version = $1", CW_SQL(known));
    for (uint32_t i = 0; stands && i < request->dismissed.count; i++) {
        const cw_roll_entry *entry = &request->dismissed.items[i];
        stands =
            cw_sql_run(sql, "DELETE FROM cw_members WHERE id = $1 AND renewals = $2 RETURNING id",
                       CW_SQL(cw_sql_integer(entry->id), cw_sql_integer(entry->renewals)));
    }
    for (uint32_t i = 0; stands && i < request->dismissed.count; i++) {
        cw_members_shut_out(sql, request->dismissed.items[i].id);
    }
    if (!stands) {
        cw_sql_fail(sql, "the verdict is out of date");
    }
    return cw_sql_commit(sql);
}

static void leave(cw_sql *sql, uint32_t member, bool ends_world) {
    cw_sql_value id = cw_sql_integer(member);
    const cw_sql_value *row =
        cw_sql_run(sql, "DELETE FROM cw_members WHERE id = $1 RETURNING duties", CW_SQL(id));
    if (!row) {
        return;
    }
    cw_sql_value duties = cw_sql_integer(row->integer);
    cw_members_shut_out(sql, member);
    if (ends_world) {
        cw_sql_run(sql, "DELETE FROM cw_founded WHERE duty = $1", CW_SQL(duties));
        cw_sql_run(sql, "DELETE FROM cw_journal WHERE holder = $1", CW_SQL(id));
        cw_sql_run(sql, "UPDATE cw_entities SET owner = 0 WHERE owner = $1", CW_SQL(id));
    }
}

void cw_roll_call(cw_sql *sql, uint32_t member, const cw_roll_request *request, cw_roll_clock clock,
                  cw_roll *roll) {
    cw_roll_free(roll);
    if (request && (request->next_plan.size || request->dismissed.count)) {
        roll->has_passed_verdict = pass_verdict(sql, request);
    }
    roll->asked_at = clock.read(clock.context);
    cw_sql_begin(sql);
    bool is_present = false;
    if (request && request->leaves) {
        leave(sql, member, request->ends_world);
    } else {
        is_present = renew(sql, member, request);
    }
    if (is_present && request) {
        if (request->next_origin) {
            cw_sql_run(sql, "UPDATE cw_cluster SET origin = $1",
                       CW_SQL(cw_sql_integer(request->next_origin)));
        }
        read_plan(sql, request, clock, roll);
        read_members(sql, request, roll);
    }
    if (cw_sql_commit(sql)) {
        roll->outcome = is_present ? CW_ROLL_PRESENT : CW_ROLL_DEPARTED;
    } else {
        roll->cause = sql->error;
    }
    roll->answered_at = clock.read(clock.context);
}

int64_t cw_roll_draw_ids(cw_sql *sql, cw_id_kind kind, int64_t count) {
    cw_sql_begin(sql);
    const cw_sql_value *row =
        kind == CW_IDS_DATABASE
            ? cw_sql_run(sql, "UPDATE cw_store SET next_id = next_id + $1 RETURNING next_id",
                         CW_SQL(cw_sql_integer(count)))
            : cw_sql_run(sql,
                         "INSERT INTO cw_ids VALUES ($2, $1) ON CONFLICT (kind) DO UPDATE "
                         "SET taken = cw_ids.taken + $1 RETURNING taken",
                         CW_SQL(cw_sql_integer(count), cw_sql_integer(kind)));
    int64_t first = row ? row->integer - count : -1;
    return cw_sql_commit(sql) ? first : -1;
}

void cw_roll_request_free(cw_roll_request *request) {
    cw_buffer_free(&request->report);
    cw_array_free(&request->dismissed);
    cw_buffer_free(&request->next_plan);
    *request = (cw_roll_request){0};
}

void cw_roll_free(cw_roll *roll) {
    for (uint32_t i = 0; i < roll->members.count; i++) {
        cw_buffer_free(&roll->members.items[i].report);
    }
    cw_array_free(&roll->members);
    cw_array_free(&roll->orphans);
    cw_buffer_free(&roll->plan);
    *roll = (cw_roll){0};
}
