#include "server/store/tables.h"

#include "server/store/members.h"

#define TABLES(ID, BYTES, SPARE_ROOM, CLUSTERED)                                                   \
    "CREATE TABLE cw_store (format BIGINT NOT NULL, run BIGINT NOT NULL, "                         \
    "commits BIGINT NOT NULL, next_id BIGINT NOT NULL)",                                           \
        "CREATE TABLE cw_layouts (type TEXT PRIMARY KEY, layout " BYTES " NOT NULL)",              \
        "CREATE TABLE cw_entities (id " ID " PRIMARY KEY, type TEXT NOT NULL, "                    \
        "name TEXT NOT NULL, epoch BIGINT NOT NULL, owner BIGINT NOT NULL, "                       \
        "auto_load BIGINT NOT NULL, cell " BYTES " NOT NULL, base " BYTES " NOT NULL, "            \
        "kept " BYTES " NOT NULL)" SPARE_ROOM,                                                     \
        "CREATE INDEX cw_auto_load ON cw_entities (id) WHERE auto_load = 1",                       \
        "CREATE TABLE cw_keys (type TEXT, property TEXT, value " BYTES ", tie BIGINT, "            \
        "id BIGINT NOT NULL, PRIMARY KEY (type, property, value, tie))" CLUSTERED,                 \
        "CREATE TABLE cw_accounts (name TEXT PRIMARY KEY, hash " BYTES " NOT NULL, "               \
        "banned_until BIGINT NOT NULL, ban_reason " BYTES " NOT NULL)",                            \
        "CREATE TABLE cw_tokens (id TEXT PRIMARY KEY, expires BIGINT NOT NULL)",                   \
        "CREATE INDEX cw_expiry ON cw_tokens (expires)",                                           \
        "CREATE TABLE cw_blobs (name TEXT PRIMARY KEY, data " BYTES " NOT NULL)"

/* NOLINTBEGIN(bugprone-suspicious-missing-comma): each statement is several strings */
static const char *const sqlite_tables[] = {TABLES("INTEGER", "BLOB", "", " WITHOUT ROWID")};
/* With room on its page, a changed row needs no new index entry. */
static const char *const postgres_tables[] = {
    TABLES("BIGINT", "BYTEA", " WITH (fillfactor = 50)", "")};
/* NOLINTEND(bugprone-suspicious-missing-comma) */

#define TABLE(name, columns, parameters, width)                                                    \
    {                                                                                              \
        "SELECT count(*) FROM " name, "SELECT " columns " FROM " name, "DELETE FROM " name, {      \
            "INSERT INTO " name " (" columns ") VALUES (" parameters ")",                          \
                "INSERT INTO " name " (" columns ") SELECT * FROM unnest(" parameters ")", width   \
        }                                                                                          \
    }

const cw_table cw_tables[] = {
    [CW_TABLE_ENTITIES] =
        TABLE("cw_entities", "id, type, name, epoch, owner, auto_load, cell, base, kept",
              "$1, $2, $3, $4, $5, $6, $7, $8, $9", 9),
    [CW_TABLE_ACCOUNTS] =
        TABLE("cw_accounts", "name, hash, banned_until, ban_reason", "$1, $2, $3, $4", 4),
    [CW_TABLE_BLOBS] = TABLE("cw_blobs", "name, data", "$1, $2", 2),
    TABLE("cw_keys", "type, property, value, tie, id", "$1, $2, $3, $4, $5", 5),
    TABLE("cw_tokens", "id, expires", "$1, $2", 2),
    TABLE("cw_layouts", "type, layout", "$1, $2", 2),
    {0},
};

bool cw_tables_exist(cw_sql *sql) {
    if (!cw_sql_run(sql,
                    sql->back_end->is_postgres
                        ? "SELECT 1 WHERE to_regclass('cw_store') IS NOT NULL"
                        : "SELECT 1 FROM sqlite_master WHERE name = 'cw_store'",
                    CW_SQL_NONE)) {
        return false;
    }
    const cw_sql_value *row = cw_sql_run(sql, "SELECT format FROM cw_store", CW_SQL_NONE);
    if (!row || row->integer < 1) {
        return cw_sql_fail(sql, "the store is damaged: it does not say which format it has");
    }
    return row->integer <= CW_STORE_FORMAT ||
           cw_sql_fail(sql,
                       "the store has format %lld, which is newer than this version's %d; "
                       "use a newer Cellwright",
                       (long long)row->integer, CW_STORE_FORMAT);
}

void cw_tables_create(cw_sql *sql) {
    if (cw_tables_exist(sql)) {
        return;
    }
    const char *const *statements = sql->back_end->is_postgres ? postgres_tables : sqlite_tables;
    for (size_t i = 0; i < CW_COUNT_OF(sqlite_tables); i++) {
        cw_sql_run(sql, statements[i], CW_SQL_NONE);
    }
    cw_sql_run(sql, "INSERT INTO cw_store VALUES ($1, 0, 0, 1)",
               CW_SQL(cw_sql_integer(CW_STORE_FORMAT)));
}

cw_store_head cw_head_read(cw_sql *sql) {
    const cw_sql_value *row =
        cw_sql_run(sql, "SELECT run, commits, next_id FROM cw_store", CW_SQL_NONE);
    if (!row) {
        cw_sql_fail(sql, "the store is damaged: the table cw_store is empty");
        return (cw_store_head){0};
    }
    return (cw_store_head){row[0].integer, row[1].integer, row[2].integer};
}

void cw_head_write(cw_sql *sql, cw_store_head head) {
    cw_sql_run(sql,
               "UPDATE cw_store SET run = $1, commits = $2, "
               "next_id = CASE WHEN next_id > $3 THEN next_id ELSE $3 END",
               CW_SQL(cw_sql_integer(head.run), cw_sql_integer(head.commits),
                      cw_sql_integer(head.next_id)));
}

cw_store_head cw_head_start_run(cw_sql *sql) {
    cw_members_end_cluster(sql);
    cw_store_head head = cw_head_read(sql);
    head.run++;
    cw_head_write(sql, head);
    return head;
}
