#include "server/store/rows.h"

#include <inttypes.h>
#include <stdio.h>

#define COLUMNS "id, type, name, epoch, owner, auto_load, cell, base"
#define PARAMETERS "$1, $2, $3, $4, $5, $6, $7, $8"
#define OR_UPDATE                                                                                  \
    " ON CONFLICT (id) DO UPDATE SET epoch = excluded.epoch, owner = excluded.owner, "             \
    "auto_load = excluded.auto_load, cell = excluded.cell, base = excluded.base"

static const cw_sql_bulk select_rows = {
    "SELECT " COLUMNS " FROM cw_entities WHERE id = $1",
    "SELECT " COLUMNS " FROM cw_entities WHERE id = ANY($1)",
    1,
};
static const cw_sql_bulk lock_rows = {
    "SELECT " COLUMNS " FROM cw_entities WHERE id = $1",
    "SELECT " COLUMNS " FROM cw_entities WHERE id = ANY($1) ORDER BY id FOR UPDATE",
    1,
};
static const cw_sql_bulk write_rows = {
    "INSERT INTO cw_entities VALUES (" PARAMETERS ", x'')" OR_UPDATE,
    "INSERT INTO cw_entities SELECT *, ''::bytea FROM unnest(" PARAMETERS ")" OR_UPDATE,
    8,
};
static const cw_sql_bulk delete_rows = {
    "DELETE FROM cw_entities WHERE id = $1",
    "DELETE FROM cw_entities WHERE id = ANY($1)",
    1,
};

typedef CW_ARRAY(cw_sql_value) value_list;

static void run_and_free(cw_rows *rows, const cw_sql_bulk *bulk, value_list *values,
                         cw_sql_sink sink) {
    cw_sql_run_bulk(rows->sql, bulk, (cw_sql_values){values->items, values->count}, sink);
    cw_array_free(values);
}

cw_row *cw_rows_want(cw_rows *rows, int64_t id) {
    char key[24];
    snprintf(key, sizeof key, "%" PRIx64, (uint64_t)id);
    uint32_t index = cw_name_map_get(&rows->indices, key);
    if (index != CW_NOT_FOUND) {
        return rows->all.items[index];
    }
    cw_row *row = cw_arena_alloc(&rows->arena, sizeof *row);
    row->id = id;
    cw_name_map_add(&rows->indices, &rows->arena, cw_arena_copy_string(&rows->arena, key),
                    rows->all.count);
    cw_array_push(&rows->all, row);
    return row;
}

static void take_row(void *context, cw_sql_values values) {
    cw_rows *rows = context;
    const cw_sql_value *columns = values.items;
    cw_row *row = cw_rows_want(rows, columns[0].integer);
    row->is_stored = true;
    row->type = cw_find_type(
        rows->schema, (const char *)cw_arena_copy_bytes(&rows->arena, columns[1].bytes).data);
    row->name = cw_arena_copy_bytes(&rows->arena, columns[2].bytes);
    row->epoch = columns[3].integer;
    row->owner = columns[4].integer;
    row->loads_at_start = columns[5].integer;
    cw_write_bytes(&row->parts[CW_ROLE_CELL], columns[6].bytes.data, columns[6].bytes.size);
    cw_write_bytes(&row->parts[CW_ROLE_BASE], columns[7].bytes.data, columns[7].bytes.size);
}

cw_row *cw_rows_get(cw_rows *rows, int64_t id) {
    cw_row *row = cw_rows_want(rows, id);
    value_list ids = {0};
    for (; rows->fetched < rows->all.count; rows->fetched++) {
        cw_array_push(&ids, cw_sql_integer(rows->all.items[rows->fetched]->id));
    }
    run_and_free(rows, rows->locks ? &lock_rows : &select_rows, &ids,
                 (cw_sql_sink){take_row, rows});
    return row;
}

static void list_columns(value_list *out, const cw_row *row) {
    cw_array_push(out, cw_sql_integer(row->id));
    cw_array_push(out, cw_sql_string(row->type->name));
    cw_array_push(out, cw_sql_text(row->name));
    cw_array_push(out, cw_sql_integer(row->epoch));
    cw_array_push(out, cw_sql_integer(row->owner));
    cw_array_push(out, cw_sql_integer(row->loads_at_start));
    CW_EACH_PART(role) {
        cw_array_push(out, cw_sql_blob(cw_buffer_bytes(&row->parts[role])));
    }
}

uint32_t cw_rows_flush(cw_rows *rows) {
    value_list written = {0}, deleted = {0};
    uint32_t count = 0;
    for (uint32_t i = 0; i < rows->all.count; i++) {
        cw_row *row = rows->all.items[i];
        if (row->is_changed && row->type) {
            list_columns(&written, row);
        } else if (row->is_changed) {
            cw_array_push(&deleted, cw_sql_integer(row->id));
        }
        count += row->is_changed;
        row->is_changed = false;
    }
    run_and_free(rows, &write_rows, &written, (cw_sql_sink){0});
    run_and_free(rows, &delete_rows, &deleted, (cw_sql_sink){0});
    return count;
}

void cw_rows_free(cw_rows *rows) {
    for (uint32_t i = 0; i < rows->all.count; i++) {
        cw_row_free_parts(rows->all.items[i]);
    }
    cw_array_free(&rows->all);
    cw_arena_free(&rows->arena);
}

cw_row cw_row_copy(const cw_row *row) {
    cw_row copy = *row;
    CW_EACH_PART(role) {
        copy.parts[role] = (cw_buffer){0};
        cw_write_bytes(&copy.parts[role], row->parts[role].data, row->parts[role].size);
    }
    return copy;
}

void cw_row_free_parts(cw_row *row) {
    CW_EACH_PART(role) {
        cw_buffer_free(&row->parts[role]);
    }
}
