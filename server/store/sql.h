/* One SQL connection, to either back end. After a failure `failed` stays set and statements do
 * nothing, until the next cw_sql_begin; so callers check once, at the end. A statement is a string
 * constant, since it is prepared once and found again by its address. */
#pragma once

#include <stdatomic.h>

#include "common/core/buffer.h"
#include "common/core/error.h"

enum {
    CW_SQL_MAX_COLUMNS = 10
};

/* No column is ever NULL. */
typedef struct cw_sql_value {
    enum {
        CW_SQL_INTEGER,
        CW_SQL_TEXT,
        CW_SQL_BLOB
    } kind;
    int64_t integer;
    cw_bytes bytes;
} cw_sql_value;

typedef struct cw_sql_values {
    const cw_sql_value *items;
    size_t count;
} cw_sql_values;

#define CW_SQL_NONE ((cw_sql_values){0})
#define CW_SQL(...)                                                                                \
    ((cw_sql_values){(const cw_sql_value[]){__VA_ARGS__},                                          \
                     sizeof((const cw_sql_value[]){__VA_ARGS__}) / sizeof(cw_sql_value)})

static inline cw_sql_value cw_sql_integer(int64_t integer) {
    return (cw_sql_value){.kind = CW_SQL_INTEGER, .integer = integer};
}

static inline cw_sql_value cw_sql_text(cw_bytes text) {
    return (cw_sql_value){.kind = CW_SQL_TEXT, .bytes = text};
}

static inline cw_sql_value cw_sql_string(const char *string) {
    return cw_sql_text(cw_bytes_of_text(string));
}

static inline cw_sql_value cw_sql_blob(cw_bytes bytes) {
    return (cw_sql_value){.kind = CW_SQL_BLOB, .bytes = bytes};
}

/* Takes each row of a result. It must not use the same connection. */
typedef struct cw_sql_sink {
    void (*take)(void *context, cw_sql_values row);
    void *context;
} cw_sql_sink;

/* A statement for many rows of parameters. */
typedef struct cw_sql_bulk {
    const char *each; /* for SQLite, which runs it once for each row */
    const char *all;  /* for PostgreSQL, where each parameter is an array */
    size_t width;
} cw_sql_bulk;

typedef enum cw_sql_access {
    CW_SQL_READ, /* a steady view, beside a running server */
    CW_SQL_WRITE,
    CW_SQL_SHARE, /* writes beside the other members of a cluster */
    CW_SQL_LEASE, /* likewise, and keeps nobody out */
} cw_sql_access;

typedef struct cw_sql cw_sql;

typedef struct cw_sql_back_end {
    bool is_postgres;
    /* Ends any open transaction, connects again if need be, and begins another. */
    void (*begin)(cw_sql *sql);
    void (*roll_back)(cw_sql *sql);
    void (*run)(cw_sql *sql, const char *statement, cw_sql_values parameters, cw_sql_sink sink);
    void (*run_bulk)(cw_sql *sql, const cw_sql_bulk *bulk, cw_sql_values rows, cw_sql_sink sink);
    void (*close)(cw_sql *sql);
} cw_sql_back_end;

struct cw_sql {
    const cw_sql_back_end *back_end;
    cw_sql_access access;
    char *name; /* for messages; never holds a password */
    bool failed;
    bool has_deadlocked; /* so the same transaction may well work at once */
    cw_error error;
    atomic_bool is_abandoned; /* any thread may set it, to end a wait */

    cw_sql_value first[CW_SQL_MAX_COLUMNS];
    cw_buffer first_bytes;
    bool has_first;
};

/* A path of ":memory:" or "" makes a temporary database. */
cw_sql *cw_sqlite_open(const char *path, cw_sql_access access, cw_error *error);
/* To write, it takes a lock on the database that lasts as long as the connection. */
cw_sql *cw_postgres_open(const char *url, cw_sql_access access, cw_error *error);
/* The database then ends any transaction in which this connection is idle, or waits for a lock, for
 * so long. Call it outside a transaction. */
void cw_postgres_limit_waits(cw_sql *sql, int64_t milliseconds);
/* Accepts NULL. */
void cw_sql_close(cw_sql *sql);

void cw_sql_begin(cw_sql *sql);
/* Rolls back instead if anything has failed. If the commit itself fails, it may still have taken.
 */
bool cw_sql_commit(cw_sql *sql);
/* Keeps the first cause, and returns false. */
bool cw_sql_fail(cw_sql *sql, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* The first row of the result, which lasts until the next statement; or NULL. */
const cw_sql_value *cw_sql_run(cw_sql *sql, const char *statement, cw_sql_values parameters);
void cw_sql_each(cw_sql *sql, const char *statement, cw_sql_values parameters, cw_sql_sink sink);
void cw_sql_run_bulk(cw_sql *sql, const cw_sql_bulk *bulk, cw_sql_values rows, cw_sql_sink sink);
