#include <errno.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <sys/stat.h>
#include <unistd.h>

#include "server/store/sql.h"

#define BUSY_MILLISECONDS 2000

typedef struct prepared {
    const char *text;
    sqlite3_stmt *statement;
} prepared;

typedef struct connection {
    cw_sql sql;
    sqlite3 *db;
    CW_ARRAY(prepared) statements;
} connection;

static void fail(connection *self) {
    int code = sqlite3_errcode(self->db);
    int cause =
        code == SQLITE_IOERR || code == SQLITE_CANTOPEN ? sqlite3_system_errno(self->db) : 0;
    cw_sql_fail(&self->sql, "%s%s%s", sqlite3_errmsg(self->db), cause ? ": " : "",
                cause ? strerror(cause) : "");
}

/* To SQLite $2 is a name, which it numbers by where it first appears; ?2 is a number. */
static sqlite3_stmt *prepare(connection *self, const char *text) {
    for (uint32_t i = 0; i < self->statements.count; i++) {
        if (self->statements.items[i].text == text) {
            return self->statements.items[i].statement;
        }
    }
    char *numbered = cw_copy_string(text);
    for (char *mark = numbered; (mark = strchr(mark, '$'));) {
        *mark = '?';
    }
    sqlite3_stmt *statement = NULL;
    if (sqlite3_prepare_v2(self->db, numbered, -1, &statement, NULL) == SQLITE_OK) {
        cw_array_push(&self->statements, (prepared){text, statement});
    }
    free(numbered);
    return statement;
}

/* A NULL pointer would bind NULL. */
static int bind_value(sqlite3_stmt *statement, int place, const cw_sql_value *value) {
    const char *bytes = value->bytes.size ? (const char *)value->bytes.data : "";
    switch (value->kind) {
    case CW_SQL_INTEGER:
        return sqlite3_bind_int64(statement, place, value->integer);
    case CW_SQL_TEXT:
        return sqlite3_bind_text64(statement, place, bytes, value->bytes.size, SQLITE_STATIC,
                                   SQLITE_UTF8);
    default:
        return sqlite3_bind_blob64(statement, place, bytes, value->bytes.size, SQLITE_STATIC);
    }
}

static void give_row(sqlite3_stmt *statement, cw_sql_sink sink) {
    cw_sql_value row[CW_SQL_MAX_COLUMNS];
    int count = sqlite3_column_count(statement);
    for (int i = 0; i < count; i++) {
        int kind = sqlite3_column_type(statement, i);
        if (kind == SQLITE_INTEGER) {
            row[i] = cw_sql_integer(sqlite3_column_int64(statement, i));
        } else {
            cw_bytes bytes = {.data = sqlite3_column_blob(statement, i)};
            bytes.size = (size_t)sqlite3_column_bytes(statement, i);
            row[i] = kind == SQLITE_TEXT ? cw_sql_text(bytes) : cw_sql_blob(bytes);
        }
    }
    sink.take(sink.context, (cw_sql_values){row, (size_t)count});
}

static void run(cw_sql *sql, const char *text, cw_sql_values parameters, cw_sql_sink sink) {
    connection *self = (connection *)sql;
    sqlite3_stmt *statement = prepare(self, text);
    int status = statement ? SQLITE_OK : SQLITE_ERROR;
    for (size_t i = 0; status == SQLITE_OK && i < parameters.count; i++) {
        status = bind_value(statement, (int)i + 1, &parameters.items[i]);
    }
    while ((status == SQLITE_OK || status == SQLITE_ROW) && !sql->failed &&
           (status = sqlite3_step(statement)) == SQLITE_ROW) {
        give_row(statement, sink);
    }
    if (status != SQLITE_DONE) {
        fail(self);
    }
    sqlite3_reset(statement);
}

static void run_bulk(cw_sql *sql, const cw_sql_bulk *bulk, cw_sql_values rows, cw_sql_sink sink) {
    for (size_t i = 0; i < rows.count && !sql->failed; i += bulk->width) {
        run(sql, bulk->each, (cw_sql_values){rows.items + i, bulk->width}, sink);
    }
}

static void roll_back(cw_sql *sql) {
    sqlite3 *db = ((connection *)sql)->db;
    if (!sqlite3_get_autocommit(db)) {
        sqlite3_exec(db, "ROLLBACK", NULL, NULL, NULL);
    }
}

static void begin(cw_sql *sql) {
    roll_back(sql);
    cw_sql_run(sql, sql->access == CW_SQL_WRITE ? "BEGIN IMMEDIATE" : "BEGIN", CW_SQL_NONE);
}

static void close_connection(cw_sql *sql) {
    connection *self = (connection *)sql;
    for (uint32_t i = 0; i < self->statements.count; i++) {
        sqlite3_finalize(self->statements.items[i].statement);
    }
    cw_array_free(&self->statements);
    sqlite3_close(self->db);
}

static const cw_sql_back_end back_end = {
    .begin = begin,
    .roll_back = roll_back,
    .run = run,
    .run_bulk = run_bulk,
    .close = close_connection,
};

/* It holds password hashes, and SQLite would let everyone read it. */
static void create_private(const char *path) {
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file >= 0) {
        close(file);
    }
}

cw_sql *cw_sqlite_open(const char *path, cw_sql_access access, cw_error *error) {
    bool is_file = *path && strcmp(path, ":memory:") != 0;
    connection *self = cw_alloc(1, sizeof *self);
    cw_sql *sql = &self->sql;
    sql->back_end = &back_end;
    sql->access = access;
    sql->name = cw_copy_string(is_file ? path : "the store");
    if (is_file && access == CW_SQL_WRITE) {
        create_private(path);
    }
    /* Even a reader may have to recover the log after a crash, so it does not ask for read-only. */
    if (sqlite3_open_v2(path, &self->db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL)) {
        fail(self);
    } else {
        sqlite3_busy_timeout(self->db, BUSY_MILLISECONDS);
    }
    if (is_file && access == CW_SQL_WRITE) {
        cw_sql_run(sql, "PRAGMA journal_mode = WAL", CW_SQL_NONE);
        cw_sql_run(sql, "PRAGMA synchronous = FULL", CW_SQL_NONE);
        cw_sql_run(sql, "PRAGMA cache_size = -32768", CW_SQL_NONE);
        cw_sql_run(sql, "PRAGMA journal_size_limit = 67108864", CW_SQL_NONE);
    }
    if (sql->failed) {
        cw_fail(error, "%s", sql->error.message);
        cw_sql_close(sql);
        return NULL;
    }
    return sql;
}
