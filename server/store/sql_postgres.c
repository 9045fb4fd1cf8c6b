/* Statements go through libpq's asynchronous calls, so that no wait is endless. Values are binary.
 */
#include <errno.h>
#include <libpq-fe.h>
#include <poll.h>
#include <stdio.h>

#include "server/store/sql.h"

#define SERVER_LOCK "7161124099823265138"
#define DEADLOCK_DETECTED "40P01"

enum {
    POLL_MILLISECONDS = 100,
    SILENT_POLLS = 600, /* after which the connection is given up */
    LOCK_POLLS = 20,    /* the session of a server that was just killed takes a moment to end */
    BULK_ROWS = 5000,
    BULK_BYTES = 1 << 24,
};

static const struct {
    Oid single, array;
} oids[] = {[CW_SQL_INTEGER] = {20, 1016}, [CW_SQL_TEXT] = {25, 1009}, [CW_SQL_BLOB] = {17, 1001}};

typedef struct connection {
    cw_sql sql;
    char *url;
    PGconn *link; /* NULL after it broke */
    CW_ARRAY(const char *) statements;
    int64_t session_process, session_start; /* of the last session that held the lock */
    int64_t longest_wait;                   /* in milliseconds; 0 for no limit */
    cw_buffer encoded[CW_SQL_MAX_COLUMNS];
    Oid types[CW_SQL_MAX_COLUMNS];
} connection;

static void disconnect(connection *self) {
    PQfinish(self->link);
    self->link = NULL;
    self->statements.count = 0;
}

static bool fail(connection *self, const char *message) {
    return cw_sql_fail(&self->sql, "%.*s", (int)strcspn(message, "\n"), message);
}

static bool break_off(connection *self, const char *message) {
    fail(self, message);
    disconnect(self);
    return false;
}

/* Until the next result can be taken without blocking. */
static bool await_result(connection *self) {
    for (int silent = 0;;) {
        int unsent = PQflush(self->link);
        if (!unsent && !PQisBusy(self->link)) {
            return true;
        }
        if (unsent < 0) {
            return break_off(self, PQerrorMessage(self->link));
        }
        if (silent == SILENT_POLLS || self->sql.is_abandoned) {
            return break_off(self, "the database does not answer");
        }
        struct pollfd socket = {PQsocket(self->link), POLLIN | (unsent ? POLLOUT : 0), 0};
        silent = poll(&socket, 1, POLL_MILLISECONDS) > 0 ? 0 : silent + 1;
        if (!PQconsumeInput(self->link)) {
            return break_off(self, PQerrorMessage(self->link));
        }
    }
}

static void give_row(const PGresult *result, cw_sql_sink sink) {
    cw_sql_value row[CW_SQL_MAX_COLUMNS];
    int count = PQnfields(result);
    for (int i = 0; i < count; i++) {
        cw_bytes bytes = {(const uint8_t *)PQgetvalue(result, 0, i),
                          (size_t)PQgetlength(result, 0, i)};
        if (PQftype(result, i) == oids[CW_SQL_INTEGER].single) {
            uint64_t integer = 0;
            for (size_t place = 0; place < bytes.size; place++) {
                integer = integer << 8 | bytes.data[place];
            }
            row[i] = cw_sql_integer((int64_t)integer);
        } else {
            bool is_text = PQftype(result, i) == oids[CW_SQL_TEXT].single;
            row[i] = is_text ? cw_sql_text(bytes) : cw_sql_blob(bytes);
        }
    }
    sink.take(sink.context, (cw_sql_values){row, (size_t)count});
}

static bool take_results(connection *self, bool was_sent, cw_sql_sink sink) {
    if (!was_sent) {
        return break_off(self, PQerrorMessage(self->link));
    }
    for (PGresult *result; await_result(self) && (result = PQgetResult(self->link));) {
        ExecStatusType status = PQresultStatus(result);
        if (status == PGRES_FATAL_ERROR) {
            const char *primary = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
            const char *state = PQresultErrorField(result, PG_DIAG_SQLSTATE);
            self->sql.has_deadlocked |= state && !strcmp(state, DEADLOCK_DETECTED);
            fail(self, primary ? primary : PQresultErrorMessage(result));
        } else if (status == PGRES_SINGLE_TUPLE && sink.take && !self->sql.failed) {
            give_row(result, sink);
        }
        PQclear(result);
    }
    return !self->sql.failed;
}

/* With the first `count` of `encoded` and `types` as its parameters. */
static void execute(connection *self, const char *text, int count, cw_sql_sink sink) {
    uint32_t index = 0;
    while (index < self->statements.count && self->statements.items[index] != text) {
        index++;
    }
    char name[16];
    snprintf(name, sizeof name, "cw%u", index);
    if (index == self->statements.count) {
        if (!take_results(self, PQsendPrepare(self->link, name, text, count, self->types),
                          (cw_sql_sink){0})) {
            return;
        }
        cw_array_push(&self->statements, text);
    }
    const char *values[CW_SQL_MAX_COLUMNS];
    int sizes[CW_SQL_MAX_COLUMNS], formats[CW_SQL_MAX_COLUMNS];
    for (int i = 0; i < count; i++) {
        values[i] = self->encoded[i].size ? (const char *)self->encoded[i].data : "";
        sizes[i] = (int)self->encoded[i].size;
        formats[i] = 1;
    }
    bool was_sent = PQsendQueryPrepared(self->link, name, count, values, sizes, formats, 1) &&
                    PQsetSingleRowMode(self->link);
    take_results(self, was_sent, sink);
}

static void write_big_endian(cw_buffer *out, uint64_t value, unsigned width) {
    uint8_t *bytes = cw_buffer_extend(out, width);
    for (unsigned i = 0; i < width; i++) {
        bytes[i] = (uint8_t)(value >> (8 * (width - 1 - i)));
    }
}

static size_t size_of(const cw_sql_value *value) {
    return value->kind == CW_SQL_INTEGER ? sizeof(int64_t) : value->bytes.size;
}

static void write_value(cw_buffer *out, const cw_sql_value *value) {
    if (value->kind == CW_SQL_INTEGER) {
        write_big_endian(out, (uint64_t)value->integer, sizeof(int64_t));
    } else {
        cw_write_bytes(out, value->bytes.data, value->bytes.size);
    }
}

static void run(cw_sql *sql, const char *text, cw_sql_values parameters, cw_sql_sink sink) {
    connection *self = (connection *)sql;
    for (size_t i = 0; i < parameters.count; i++) {
        self->encoded[i].size = 0;
        self->types[i] = oids[parameters.items[i].kind].single;
        write_value(&self->encoded[i], &parameters.items[i]);
    }
    execute(self, text, (int)parameters.count, sink);
}

static void write_array(cw_buffer *out, const cw_sql_value *first, size_t count, size_t stride) {
    /* Dimensions, whether it has NULLs, the items' type, their count, and the first index. */
    const uint64_t head[] = {1, 0, oids[first->kind].single, count, 1};
    out->size = 0;
    for (size_t i = 0; i < CW_COUNT_OF(head); i++) {
        write_big_endian(out, head[i], sizeof(uint32_t));
    }
    for (size_t i = 0; i < count; i++) {
        write_big_endian(out, size_of(&first[i * stride]), sizeof(uint32_t));
        write_value(out, &first[i * stride]);
    }
}

static void run_bulk(cw_sql *sql, const cw_sql_bulk *bulk, cw_sql_values rows, cw_sql_sink sink) {
    connection *self = (connection *)sql;
    for (size_t next = 0; next < rows.count && !sql->failed;) {
        const cw_sql_value *first = &rows.items[next];
        size_t count = 0;
        for (size_t size = 0; next < rows.count && count < BULK_ROWS && size < BULK_BYTES;
             count++) {
            for (size_t i = 0; i < bulk->width; i++) {
                size += size_of(&rows.items[next++]);
            }
        }
        for (size_t i = 0; i < bulk->width; i++) {
            self->types[i] = oids[first[i].kind].array;
            write_array(&self->encoded[i], &first[i], count, bulk->width);
        }
        execute(self, bulk->all, (int)bulk->width, sink);
    }
}

/* Our own last session may linger behind a broken network, in the middle of a commit. Once the lock
 * is ours that session has ended, so its outcome is settled. */
static void take_lock(connection *self) {
#define STARTED "(extract(epoch FROM backend_start) * 1000000)::bigint"
    cw_sql *sql = &self->sql;
    cw_sql_run(sql,
               "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE pid = $1 AND " STARTED
               " = $2",
               CW_SQL(cw_sql_integer(self->session_process), cw_sql_integer(self->session_start)));
    for (int i = 0; i < LOCK_POLLS && !sql->failed && !sql->is_abandoned; i++) {
        if (cw_sql_run(sql,
                       sql->access == CW_SQL_SHARE
                           ? "SELECT 1 WHERE pg_try_advisory_lock_shared(" SERVER_LOCK ")"
                           : "SELECT 1 WHERE pg_try_advisory_lock(" SERVER_LOCK ")",
                       CW_SQL_NONE)) {
            const cw_sql_value *session =
                cw_sql_run(sql,
                           "SELECT pid::bigint, " STARTED " FROM pg_stat_activity "
                           "WHERE pid = pg_backend_pid()",
                           CW_SQL_NONE);
            self->session_process = session ? session[0].integer : 0;
            self->session_start = session ? session[1].integer : 0;
            return;
        }
        poll(NULL, 0, POLL_MILLISECONDS);
    }
    cw_sql_fail(sql, sql->access == CW_SQL_SHARE
                         ? "a server that is not part of a cluster is using this database"
                         : "another server is using this database");
}

void cw_postgres_limit_waits(cw_sql *sql, int64_t milliseconds) {
    ((connection *)sql)->longest_wait = milliseconds;
    cw_sql_run(sql,
               "SELECT set_config('idle_in_transaction_session_timeout', $1::text, false), "
               "set_config('lock_timeout', $1::text, false)",
               CW_SQL(cw_sql_integer(milliseconds)));
}

static void ignore_notice(void *context, const char *message) {
    (void)context;
    (void)message;
}

static void set_up_session(connection *self) {
    /* Every query has an index, but its plan may date from when its table was empty. The keepalives
     * free the lock of a server whose machine has gone. */
    static const char settings[] =
        "SET enable_seqscan = off; SET jit = off; SET tcp_keepalives_idle = 5; "
        "SET tcp_keepalives_interval = 2; SET tcp_keepalives_count = 3; "
        "SELECT set_config('synchronous_commit', 'on', false) "
        "WHERE current_setting('synchronous_commit') = 'off'";
    const char *encoding = PQparameterStatus(self->link, "server_encoding");
    if (encoding && strcmp(encoding, "UTF8") != 0 && strcmp(encoding, "SQL_ASCII") != 0) {
        cw_sql_fail(&self->sql, "the database's encoding is %s, and must be UTF8", encoding);
        return;
    }
    PQsetNoticeProcessor(self->link, ignore_notice, NULL);
    PQsetnonblocking(self->link, 1);
    take_results(self, PQsendQuery(self->link, settings), (cw_sql_sink){0});
    if (self->sql.access == CW_SQL_WRITE || self->sql.access == CW_SQL_SHARE) {
        take_lock(self);
    }
    if (self->longest_wait) {
        cw_postgres_limit_waits(&self->sql, self->longest_wait);
    }
}

static void connect_link(connection *self) {
    /* The URL overrides what stands before it. */
    const char *const keys[] = {
        "connect_timeout",  "keepalives_idle", "keepalives_interval", "tcp_user_timeout",
        "application_name", "dbname",          "client_encoding",     NULL};
    const char *const values[] = {"5", "5", "2", "15000", "cellwright", self->url, "UTF8", NULL};
    self->link = PQconnectdbParams(keys, values, 1);
    if (PQstatus(self->link) == CONNECTION_OK) {
        set_up_session(self);
    } else {
        fail(self, PQerrorMessage(self->link));
    }
    if (self->sql.failed) {
        disconnect(self);
    }
}

static void roll_back(cw_sql *sql) {
    connection *self = (connection *)sql;
    if (self->link && PQstatus(self->link) != CONNECTION_OK) {
        disconnect(self);
    } else if (self->link && PQtransactionStatus(self->link) != PQTRANS_IDLE) {
        take_results(self, PQsendQuery(self->link, "ROLLBACK"), (cw_sql_sink){0});
    }
}

static void begin(cw_sql *sql) {
    connection *self = (connection *)sql;
    roll_back(sql);
    if (!self->link && !sql->failed) {
        connect_link(self);
    }
    cw_sql_run(sql,
               sql->access != CW_SQL_READ ? "BEGIN ISOLATION LEVEL READ COMMITTED"
                                          : "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
               CW_SQL_NONE);
}

static void close_connection(cw_sql *sql) {
    connection *self = (connection *)sql;
    disconnect(self);
    cw_array_free(&self->statements);
    for (size_t i = 0; i < CW_SQL_MAX_COLUMNS; i++) {
        cw_buffer_free(&self->encoded[i]);
    }
    free(self->url);
}

static const cw_sql_back_end back_end = {
    .is_postgres = true,
    .begin = begin,
    .roll_back = roll_back,
    .run = run,
    .run_bulk = run_bulk,
    .close = close_connection,
};

/* libpq's own complaints quote the URL. And a password with a bare @ or / spills into the host, the
 * port or the database's name, which later errors quote. */
static bool is_sound_url(const char *url) {
    bool is_url = !strncmp(url, "postgresql://", strlen("postgresql://")) ||
                  !strncmp(url, "postgres://", strlen("postgres://"));
    PQconninfoOption *options = is_url ? PQconninfoParse(url, NULL) : NULL;
    bool is_sound = options != NULL;
    for (const PQconninfoOption *option = options; is_sound && option->keyword; option++) {
        if (option->val && !strcmp(option->keyword, "port")) {
            is_sound = !option->val[strspn(option->val, "0123456789,")];
        } else if (option->val &&
                   (!strcmp(option->keyword, "host") || !strcmp(option->keyword, "dbname"))) {
            is_sound = !strchr(option->val, '@');
        }
    }
    PQconninfoFree(options);
    return is_sound;
}

cw_sql *cw_postgres_open(const char *url, cw_sql_access access, cw_error *error) {
    if (!is_sound_url(url)) {
        cw_fail(error,
                "the store's URL is not of the form postgresql://USER:PASSWORD@HOST:PORT/NAME"
                "?OPTION=VALUE; in a password, write @ as %%40, / as %%2F and %% as %%25");
        return NULL;
    }
    connection *self = cw_alloc(1, sizeof *self);
    self->sql.back_end = &back_end;
    self->sql.access = access;
    self->sql.name = cw_copy_string("PostgreSQL");
    self->url = cw_copy_string(url);
    connect_link(self);
    if (self->sql.failed) {
        cw_fail(error, "%s", self->sql.error.message);
        cw_sql_close(&self->sql);
        return NULL;
    }
    return &self->sql;
}
