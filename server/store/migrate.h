/* Bringing stored entities into line with changed definitions. */
#pragma once

#include "common/schema/schema.h"
#include "server/store/sql.h"

/* Hears how far a long job has come. */
typedef struct cw_store_observer {
    void (*advance)(void *context, const char *step, uint64_t done, uint64_t total);
    void *context;
} cw_store_observer;

typedef struct cw_migration {
    const cw_schema *schema;
    cw_store_observer observer; /* optional */

    CW_ARRAY(char *) changes; /* a line for each, in the types that have rows */
    uint64_t rows;            /* that were rewritten */
} cw_migration;

/* Runs inside the caller's transaction. If anything would be lost it fails the connection, so that
 * the transaction is rolled back. */
void cw_migrate(cw_sql *sql, cw_migration *migration);
void cw_migration_free(cw_migration *migration);
