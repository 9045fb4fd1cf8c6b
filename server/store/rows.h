/* The entity rows that one commit touches. They are read together, changed in memory any number of
 * times, and written together, so that a commit costs a few round trips whatever its size. */
#pragma once

#include "server/store/slices.h"
#include "server/store/sql.h"

typedef struct cw_row {
    int64_t id;
    const cw_entity_type *type; /* NULL if there is no such row, or its type is not defined */
    cw_bytes name;
    int64_t epoch;
    int64_t owner; /* the run that holds it, or 0 */
    bool loads_at_start;
    cw_buffer parts[CW_ROLE_COUNT];
    bool is_stored, is_changed;
} cw_row;

/* Set `sql`, `schema` and `locks`, and zero the rest. */
typedef struct cw_rows {
    cw_sql *sql;
    const cw_schema *schema;
    bool locks; /* what it reads, since others write too */
    cw_arena arena;
    cw_name_map indices; /* by the id as text */
    CW_ARRAY(cw_row *) all;
    uint32_t fetched; /* how many of them */
} cw_rows;

/* Adds a row to the next fetch. */
cw_row *cw_rows_want(cw_rows *rows, int64_t id);
/* Fetches it, if need be, along with all that are wanted. */
cw_row *cw_rows_get(cw_rows *rows, int64_t id);
/* Writes or deletes those that have changed, and returns how many. */
uint32_t cw_rows_flush(cw_rows *rows);
void cw_rows_free(cw_rows *rows);

cw_row cw_row_copy(const cw_row *row);
void cw_row_free_parts(cw_row *row);
