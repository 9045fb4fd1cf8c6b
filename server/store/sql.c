#include "server/store/sql.h"

#include <stdarg.h>
#include <stdio.h>

void cw_sql_close(cw_sql *sql) {
    if (sql) {
        sql->back_end->close(sql);
        cw_buffer_free(&sql->first_bytes);
        free(sql->name);
        free(sql);
    }
}

bool cw_sql_fail(cw_sql *sql, const char *format, ...) {
    if (sql->failed) {
        return false;
    }
    cw_error cause;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause.message, sizeof cause.message, format, arguments);
    va_end(arguments);
    sql->failed = true;
    return cw_fail(&sql->error, "%s: %s", sql->name, cause.message);
}

void cw_sql_begin(cw_sql *sql) {
    sql->failed = sql->has_deadlocked = false;
    sql->back_end->begin(sql);
}

bool cw_sql_commit(cw_sql *sql) {
    cw_sql_run(sql, "COMMIT", CW_SQL_NONE);
    if (sql->failed) {
        sql->back_end->roll_back(sql);
    }
    return !sql->failed;
}

static void keep_first(void *context, cw_sql_values row) {
    cw_sql *sql = context;
    if (sql->has_first) {
        return;
    }
    sql->has_first = true;
    sql->first_bytes.size = 0;
    cw_buffer_extend(&sql->first_bytes, 0);
    for (size_t i = 0; i < row.count; i++) {
        cw_write_bytes(&sql->first_bytes, row.items[i].bytes.data, row.items[i].bytes.size);
    }
    for (size_t i = 0, offset = 0; i < row.count; offset += row.items[i++].bytes.size) {
        sql->first[i] = row.items[i];
        sql->first[i].bytes.data = sql->first_bytes.data + offset;
    }
}

const cw_sql_value *cw_sql_run(cw_sql *sql, const char *statement, cw_sql_values parameters) {
    sql->has_first = false;
    cw_sql_each(sql, statement, parameters, (cw_sql_sink){keep_first, sql});
    return sql->has_first && !sql->failed ? sql->first : NULL;
}

void cw_sql_each(cw_sql *sql, const char *statement, cw_sql_values parameters, cw_sql_sink sink) {
    if (!sql->failed) {
        sql->back_end->run(sql, statement, parameters, sink);
    }
}

void cw_sql_run_bulk(cw_sql *sql, const cw_sql_bulk *bulk, cw_sql_values rows, cw_sql_sink sink) {
    if (!sql->failed && rows.count) {
        sql->back_end->run_bulk(sql, bulk, rows, sink);
    }
}
