/* Where a store lies, and keeping others out of it. */
#pragma once

#include "server/store/sql.h"

typedef struct cw_store_place {
    const char *folder; /* the data folder, or NULL beside a URL */
    const char *url;    /* NULL or empty for SQLite in the folder */
} cw_store_place;

/* Makes the folder if need be. Returns a file that holds the lock until it is closed, or -1. */
int cw_lock_data_folder(const char *folder, cw_error *error);
/* To write, lock the folder first. */
cw_sql *cw_place_connect(cw_store_place place, cw_sql_access access, cw_error *error);
