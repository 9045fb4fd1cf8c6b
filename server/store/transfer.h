/* What operators do to a whole store. Each either finishes or changes nothing. */
#pragma once

#include "server/store/migrate.h"
#include "server/store/place.h"

typedef struct cw_transfer {
    cw_store_place place;
    bool may_replace;           /* a store that holds data */
    cw_store_observer observer; /* optional */

    uint64_t entities, accounts, saves; /* that were copied */
} cw_transfer;

/* Writes the store, as it is at one moment, to a new SQLite file. A server may be running. */
bool cw_store_back_up(cw_transfer *transfer, const char *file, cw_error *error);
bool cw_store_restore(cw_transfer *transfer, const char *file, cw_error *error);
/* From the place's folder to its URL. */
bool cw_store_copy_to_postgres(cw_transfer *transfer, cw_error *error);
/* A dry run migrates a temporary copy, so a server may be running. */
bool cw_store_migrate(cw_store_place place, cw_migration *migration, bool is_dry, cw_error *error);
