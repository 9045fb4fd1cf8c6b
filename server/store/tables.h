/* The tables of the present format, which docs/store.md describes. */
#pragma once

#include "server/store/sql.h"

enum {
    CW_STORE_FORMAT = 1
};

typedef struct cw_table {
    const char *count, *select, *clear;
    cw_sql_bulk insert; /* of what `select` gives */
} cw_table;

enum {
    CW_TABLE_ENTITIES,
    CW_TABLE_ACCOUNTS,
    CW_TABLE_BLOBS,
};

/* All but cw_store, whose one row is the head. A NULL `count` ends them. */
extern const cw_table cw_tables[];

typedef struct cw_store_head {
    int64_t run;     /* counts the servers and members that have opened it */
    int64_t commits; /* that changed anything */
    int64_t next_id;
} cw_store_head;

/* False if the database holds no store. Fails the connection if its format is unknown. */
bool cw_tables_exist(cw_sql *sql);
/* Unless they exist. */
void cw_tables_create(cw_sql *sql);
cw_store_head cw_head_read(cw_sql *sql);
/* It never lowers the next id. */
void cw_head_write(cw_sql *sql, cw_store_head head);
/* Frees every row, and shuts out any earlier server or cluster. Returns the new head. */
cw_store_head cw_head_start_run(cw_sql *sql);
