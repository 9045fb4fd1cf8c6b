/* The index, from a row's name or an indexed property's value to the row's id. */
#pragma once

#include "common/schema/schema.h"
#include "server/store/sql.h"

typedef struct cw_row_key {
    const cw_entity_type *type;
    const cw_property *property; /* NULL for the row's name */
    cw_bytes value;              /* the name, or the encoded value; empty for none */
    int64_t id;
} cw_row_key;

static inline bool cw_has_index(const cw_property *property) {
    return property->is_persistent && property->is_indexed;
}

/* False if it must be unique and another row has it. */
bool cw_key_add(cw_sql *sql, const cw_row_key *key);
void cw_key_remove(cw_sql *sql, const cw_row_key *key);
/* Appends the ids of up to `limit` rows as varints, in order. Ignores `key->id`. */
void cw_key_find(cw_sql *sql, const cw_row_key *key, int64_t limit, cw_buffer *ids);
