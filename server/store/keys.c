#include "server/store/keys.h"

#include <sodium.h>

enum {
    LONGEST_PLAIN_KEY = 256 /* PostgreSQL's indexes refuse long entries */
};

typedef struct columns {
    cw_sql_value items[5]; /* type, property, value, tie, id */
    uint8_t hash[crypto_generichash_BYTES];
} columns;

static bool is_unique(const cw_row_key *key) {
    return !key->property || key->property->is_unique;
}

/* Any number of rows may leave a unique text empty, as it is by default. */
static bool is_blank(const cw_row_key *key) {
    if (!key->value.size || !key->property) {
        return !key->value.size;
    }
    cw_type_kind kind = key->property->type->kind;
    bool is_text = kind == CW_TYPE_STRING || kind == CW_TYPE_UNICODE || kind == CW_TYPE_BLOB;
    return is_unique(key) && is_text && key->value.size == 1;
}

static void fill(columns *out, const cw_row_key *key) {
    cw_bytes value = key->value;
    if (value.size > LONGEST_PLAIN_KEY) {
        crypto_generichash(out->hash, sizeof out->hash, value.data, value.size, NULL, 0);
        value = (cw_bytes){out->hash, sizeof out->hash};
    }
    out->items[0] = cw_sql_string(key->type->name);
    out->items[1] = cw_sql_string(key->property ? key->property->name : "");
    out->items[2] = cw_sql_blob(value);
    out->items[3] = cw_sql_integer(is_unique(key) ? 0 : key->id);
    out->items[4] = cw_sql_integer(key->id);
}

static bool run_with(cw_sql *sql, const char *statement, const cw_row_key *key) {
    columns row;
    fill(&row, key);
    return cw_sql_run(sql, statement, (cw_sql_values){row.items, CW_COUNT_OF(row.items)}) != NULL;
}

bool cw_key_add(cw_sql *sql, const cw_row_key *key) {
    return is_blank(key) || run_with(sql,
                                     "INSERT INTO cw_keys VALUES ($1, $2, $3, $4, $5) "
                                     "ON CONFLICT DO NOTHING RETURNING id",
                                     key);
}

void cw_key_remove(cw_sql *sql, const cw_row_key *key) {
    if (!is_blank(key)) {
        run_with(sql,
                 "DELETE FROM cw_keys WHERE type = $1 AND property = $2 AND value = $3 "
                 "AND tie = $4 AND id = $5",
                 key);
    }
}

static void append_id(void *ids, cw_sql_values row) {
    cw_write_varint(ids, (uint64_t)row.items[0].integer);
}

void cw_key_find(cw_sql *sql, const cw_row_key *key, int64_t limit, cw_buffer *ids) {
    columns row;
    fill(&row, key);
    cw_sql_each(sql,
                "SELECT id FROM cw_keys WHERE type = $1 AND property = $2 AND value = $3 "
                "ORDER BY tie LIMIT $4",
                CW_SQL(row.items[0], row.items[1], row.items[2], cw_sql_integer(limit)),
                (cw_sql_sink){append_id, ids});
}
