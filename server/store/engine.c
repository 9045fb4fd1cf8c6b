#include "server/store/engine.h"

#include <poll.h>
#include <stdarg.h>
#include <stdio.h>

#include "common/core/text.h"
#include "server/store/backlog.h"
#include "server/store/commit.h"
#include "server/store/members.h"

enum {
    DEADLOCK_RETRIES = 5,
    PULSE_CHECKS = 10, /* in two leases */
};

cw_store_status cw_refuse(cw_commit *commit, cw_store_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(commit->reason.message, sizeof commit->reason.message, format, arguments);
    va_end(arguments);
    return status;
}

cw_store_status cw_check_request(cw_commit *commit, const cw_store_message *request) {
    cw_bytes name = request->name;
    bool is_text = name.size && !cw_store_is_for_members(request->kind);
    if (name.size > CW_STORE_MAX_NAME ||
        (is_text && (memchr(name.data, 0, name.size) || !cw_is_utf8(name.data, name.size)))) {
        return cw_refuse(commit, CW_STORE_INVALID,
                         "a name is at most %d bytes of UTF-8, without NUL", CW_STORE_MAX_NAME);
    }
    if (request->data.size + request->text.size + request->parts[CW_ROLE_CELL].size +
            request->parts[CW_ROLE_BASE].size >
        CW_STORE_MAX_DATA) {
        return cw_refuse(commit, CW_STORE_INVALID, "at most %d MiB can be stored at once",
                         CW_STORE_MAX_DATA >> 20);
    }
    if (request->kind < CW_STORE_AUTO_LOAD && request->type >= commit->schema->type_count) {
        return cw_refuse(commit, CW_STORE_INVALID, "there is no such type");
    }
    return CW_STORE_OK;
}

static void apply_all(cw_commit *commit, cw_bytes requests) {
    cw_store_message request;
    for (cw_reader reader = cw_reader_of(requests); cw_store_message_read(&reader, &request);) {
        bool is_about_row = request.kind <= CW_STORE_PEEK || request.kind == CW_STORE_ASSIGN ||
                            request.kind == CW_STORE_RECLAIM;
        if (is_about_row && request.id) {
            cw_rows_want(&commit->rows, request.id);
        }
    }
    for (cw_reader reader = cw_reader_of(requests); reader.left && !commit->sql->failed;) {
        uint32_t count;
        cw_bytes run = cw_store_read_run(&reader, &count);
        cw_reader first = cw_reader_of(run);
        cw_store_message_read(&first, &request);
        if (cw_store_changes_entity(request.kind)) {
            cw_apply_changes(commit, run, count);
        } else if (request.kind <= CW_STORE_AUTO_LOAD) {
            cw_apply_query(commit, &request);
        } else if (cw_store_is_for_members(request.kind)) {
            cw_apply_for_member(commit, &request);
        } else {
            cw_apply_record(commit, &request);
        }
        cw_arena_reset(&commit->scratch);
    }
    commit->rows_written += cw_rows_flush(&commit->rows);
    cw_journal_flush(commit);
}

static void attempt_backlog(cw_engine *engine) {
    cw_commit commit = {
        .sql = engine->sql,
        .schema = engine->schema,
        .run = engine->head.run,
        .is_member = engine->is_member,
        .rows = {.sql = engine->sql, .schema = engine->schema, .locks = engine->is_member},
        .replies = &engine->attempt.replies};
    engine->attempt.replies.size = 0;
    apply_all(&commit, cw_buffer_bytes(&engine->backlog));
    engine->attempt.size = engine->backlog.size;
    engine->attempt.last_batch = engine->last_batch;
    engine->attempt.rows_written = commit.rows_written;
    cw_rows_free(&commit.rows);
    cw_array_free(&commit.journal);
    cw_arena_free(&commit.scratch);
    cw_array_free(&commit.rows_before);
    cw_array_free(&commit.key_changes);
}

static void confirm_attempt(cw_engine *engine) {
    cw_store_report *report = &engine->report;
    cw_buffer rest = {0};
    if (engine->backlog.size > engine->attempt.size) {
        cw_write_bytes(&rest, engine->backlog.data + engine->attempt.size,
                       engine->backlog.size - engine->attempt.size);
    }
    cw_buffer_free(&engine->backlog);
    engine->backlog = rest;
    engine->merged_size = 0;
    engine->head.commits += engine->is_member || engine->attempt.rows_written > 0;
    cw_write_bytes(&report->replies, engine->attempt.replies.data, engine->attempt.replies.size);
    cw_buffer_free(&engine->attempt.replies);
    report->commits++;
    report->rows_written += engine->attempt.rows_written;
    report->last_batch = engine->attempt.last_batch;
    report->backlog = rest.size;
    report->is_failing = false;
}

static cw_store_head read_head(cw_engine *engine) {
    if (!engine->is_member) {
        return cw_head_read(engine->sql);
    }
    int64_t commits = cw_members_fence(engine->sql, (uint32_t)engine->head.run);
    return (cw_store_head){.run = commits < 0 ? 0 : engine->head.run, .commits = commits};
}

/* The head counts commits, so it shows whether one that seemed to fail took effect. */
static void check_head(cw_engine *engine) {
    cw_store_head found = read_head(engine);
    if (engine->sql->failed) {
        return;
    }
    if (found.run != engine->head.run && engine->is_member) {
        cw_sql_fail(engine->sql, "the cluster has gone on without this member");
    } else if (found.run != engine->head.run) {
        cw_sql_fail(engine->sql, "another server or a restore has taken the store over, so this "
                                 "server can no longer write to it; restart it");
    } else if (engine->attempt.is_in_doubt && found.commits == engine->head.commits + 1) {
        confirm_attempt(engine);
    } else if (found.commits != engine->head.commits) {
        cw_sql_fail(engine->sql, "the database has gone back to an earlier state, which this "
                                 "server's changes do not fit; restart it");
    }
    engine->report.is_shut_out = engine->sql->failed;
    engine->attempt.is_in_doubt = false;
}

static bool try_commit(cw_engine *engine) {
    cw_sql *sql = engine->sql;
    cw_sql_begin(sql);
    check_head(engine);
    if (!sql->failed) {
        attempt_backlog(engine);
        if (engine->attempt.rows_written && !engine->is_member) {
            cw_head_write(
                sql, (cw_store_head){engine->head.run, engine->head.commits + 1, engine->next_id});
        }
        engine->attempt.is_in_doubt =
            !sql->failed && (engine->attempt.rows_written || engine->is_member);
    }
    return cw_sql_commit(sql);
}

bool cw_engine_commit(cw_engine *engine) {
    for (int retries = 0; !try_commit(engine); retries++) {
        if (!engine->sql->has_deadlocked || retries == DEADLOCK_RETRIES) {
            cw_engine_note_failure(engine, engine->sql->error.message);
            return false;
        }
    }
    engine->attempt.is_in_doubt = false;
    confirm_attempt(engine);
    return true;
}

void cw_engine_note_failure(cw_engine *engine, const char *cause) {
    size_t size = engine->backlog.size;
    if (size >= engine->merge_size && size >= 2 * engine->merged_size) {
        cw_store_backlog_merge(&engine->backlog,
                               engine->attempt.is_in_doubt ? engine->attempt.size : 0,
                               engine->schema);
        engine->merged_size = engine->backlog.size;
    }
    engine->report.failures++;
    engine->report.backlog = engine->backlog.size;
    engine->report.is_failing = true;
    cw_fail(&engine->report.cause, "%s", cause);
}

static void log_migration(const cw_log *log, const cw_migration *migration) {
    for (uint32_t i = 0; i < migration->changes.count; i++) {
        cw_log_write(log, CW_LOG_INFO, "migrated %s", migration->changes.items[i]);
    }
}

bool cw_engine_start(cw_engine *engine, const cw_schema *schema, const cw_log *log,
                     cw_error *error) {
    cw_sql *sql = engine->sql;
    cw_migration migration = {.schema = schema};
    cw_sql_begin(sql);
    cw_tables_create(sql);
    cw_migrate(sql, &migration);
    cw_store_head head = cw_head_start_run(sql);
    bool is_started = cw_sql_commit(sql) || cw_fail(error, "%s", sql->error.message);
    if (is_started) {
        engine->schema = schema;
        engine->head = head;
        engine->next_id = engine->next_id > head.next_id ? engine->next_id : head.next_id;
        log_migration(log, &migration);
    }
    cw_migration_free(&migration);
    return is_started;
}

static bool try_joining(cw_sql *sql, cw_joining *joining, int64_t dead_pulse) {
    joining->pulse = dead_pulse;
    cw_sql_begin(sql);
    cw_members_join(sql, joining);
    return cw_sql_commit(sql);
}

bool cw_engine_join(cw_engine *engine, const cw_membership *membership, const cw_log *log,
                    cw_error *error) {
    cw_sql *sql = engine->sql;
    cw_joining joining = {.membership = membership, .migration = {.schema = engine->schema}};
    bool has_joined = try_joining(sql, &joining, -1);
    int64_t pulse = joining.pulse;
    for (int i = 1; sql->back_end->is_postgres && joining.is_misfit && joining.pulse == pulse &&
                    i <= PULSE_CHECKS;
         i++) {
        poll(NULL, 0, (int)(2 * membership->lease / PULSE_CHECKS / CW_MILLISECOND));
        has_joined = try_joining(sql, &joining, i == PULSE_CHECKS ? pulse : -1);
    }
    if (has_joined) {
        engine->is_member = true;
        engine->cluster = joining.cluster;
        engine->head = (cw_store_head){.run = joining.member};
        log_migration(log, &joining.migration);
    }
    if (has_joined && joining.has_discarded) {
        cw_log_write(log, CW_LOG_WARNING,
                     "the last cluster on this database died, and its checkpoints do not fit this "
                     "one; the world starts again from its stored entities");
    }
    cw_migration_free(&joining.migration);
    return has_joined || cw_fail(error, "%s", sql->error.message);
}

void cw_engine_free(cw_engine *engine) {
    cw_sql_close(engine->sql);
    cw_buffer_free(&engine->backlog);
    cw_buffer_free(&engine->attempt.replies);
    cw_buffer_free(&engine->report.replies);
}

void cw_report_take(cw_store_report *to, cw_store_report *from) {
    cw_buffer replies = to->replies;
    if (replies.size) {
        cw_write_bytes(&replies, from->replies.data, from->replies.size);
        cw_buffer_free(&from->replies);
    } else {
        cw_buffer_free(&replies);
        replies = from->replies;
        from->replies = (cw_buffer){0};
    }
    *to = *from;
    to->replies = replies;
}
