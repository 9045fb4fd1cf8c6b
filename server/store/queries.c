/* Requests that find and claim entity rows. */
#include <inttypes.h>

#include "server/store/commit.h"

static cw_store_status find_ids(cw_commit *commit, const cw_store_message *request, int64_t limit,
                                cw_buffer *ids) {
    cw_row_key key = {.type = &commit->schema->types[request->type], .value = request->name};
    if (request->property != CW_STORE_BY_NAME) {
        if (request->property >= key.type->property_count ||
            !cw_has_index(&key.type->properties[request->property])) {
            return cw_refuse(commit, CW_STORE_INVALID, "%s has no index on that property",
                             key.type->name);
        }
        key.property = &key.type->properties[request->property];
        key.value = request->data;
    }
    cw_key_find(commit->sql, &key, limit, ids);
    return CW_STORE_OK;
}

cw_store_status cw_find_row(cw_commit *commit, const cw_store_message *request, cw_row **row) {
    const cw_entity_type *type = &commit->schema->types[request->type];
    int64_t id = request->id;
    if (!id) {
        cw_buffer ids = {0};
        cw_store_status status = find_ids(commit, request, 1, &ids);
        cw_reader reader = cw_reader_of(cw_buffer_bytes(&ids));
        id = (int64_t)cw_read_varint(&reader);
        cw_buffer_free(&ids);
        if (status != CW_STORE_OK) {
            return status;
        }
    }
    *row = id ? cw_rows_get(&commit->rows, id) : NULL;
    if (!*row || (*row)->type != type) {
        cw_refuse(commit, CW_STORE_NOT_FOUND, "no such %s is stored", type->name);
        return CW_STORE_NOT_FOUND;
    }
    return CW_STORE_OK;
}

void cw_give_row(cw_commit *commit, cw_store_message reply, cw_row *row) {
    if (reply.kind != CW_STORE_PEEK) {
        row->owner = commit->run;
        row->epoch++;
        row->is_changed = true;
    }
    reply.id = row->id;
    reply.type = row->type->index;
    reply.epoch = cw_is_held(commit, row) ? row->epoch : 0;
    reply.name = row->name;
    reply.data = reply.text = (cw_bytes){0};
    reply.auto_load = row->loads_at_start ? CW_AUTO_LOAD_ON : CW_AUTO_LOAD_OFF;
    CW_EACH_PART(role) {
        reply.parts[role] = cw_buffer_bytes(&row->parts[role]);
    }
    cw_store_message_write(commit->replies, &reply);
}

static cw_store_status load(cw_commit *commit, cw_store_message *request) {
    cw_row *row = NULL;
    cw_store_status status = cw_find_row(commit, request, &row);
    if (status != CW_STORE_OK) {
        return status;
    }
    request->id = row->id;
    if (request->kind == CW_STORE_LOAD && cw_is_held(commit, row)) {
        return cw_refuse(commit, CW_STORE_BUSY, "the %s %" PRId64 " is already live",
                         row->type->name, row->id);
    }
    cw_give_row(commit, *request, row);
    return CW_STORE_OK;
}

static cw_store_status look_up(cw_commit *commit, const cw_store_message *request) {
    cw_buffer ids = {0};
    cw_store_status status = find_ids(commit, request, CW_STORE_MAX_FOUND, &ids);
    if (status == CW_STORE_OK) {
        cw_store_message reply = *request;
        reply.name = (cw_bytes){0};
        reply.data = cw_buffer_bytes(&ids);
        cw_store_message_write(commit->replies, &reply);
    }
    cw_buffer_free(&ids);
    return status;
}

typedef struct marked_rows {
    cw_rows *rows;
    CW_ARRAY(int64_t) ids;
} marked_rows;

static void want_marked(void *context, cw_sql_values row) {
    marked_rows *marked = context;
    cw_rows_want(marked->rows, row.items[0].integer);
    cw_array_push(&marked->ids, row.items[0].integer);
}

static cw_store_status auto_load(cw_commit *commit, const cw_store_message *request) {
    marked_rows marked = {.rows = &commit->rows};
    commit->rows_written += cw_rows_flush(&commit->rows);
    cw_sql_each(commit->sql, "SELECT id FROM cw_entities WHERE auto_load = 1 ORDER BY id",
                CW_SQL_NONE, (cw_sql_sink){want_marked, &marked});
    cw_store_message reply = *request;
    reply.kind = CW_STORE_LOAD;
    for (uint32_t i = 0; i < marked.ids.count; i++) {
        cw_row *row = cw_rows_get(&commit->rows, marked.ids.items[i]);
        if (row->type && !cw_is_held(commit, row) &&
            row->type->has_part[CW_ROLE_BASE] == (request->port == CW_STORE_BASE)) {
            cw_give_row(commit, reply, row);
        }
    }
    cw_array_free(&marked.ids);
    cw_store_answer(commit->replies, request, CW_STORE_OK, "");
    return CW_STORE_OK;
}

void cw_apply_query(cw_commit *commit, const cw_store_message *request) {
    cw_store_message asked = *request;
    cw_store_status status = cw_check_request(commit, request);
    if (status == CW_STORE_OK) {
        status = request->kind == CW_STORE_AUTO_LOAD ? auto_load(commit, request)
                 : request->kind == CW_STORE_LOOK_UP ? look_up(commit, request)
                                                     : load(commit, &asked);
    }
    if (status != CW_STORE_OK) {
        cw_store_answer(commit->replies, &asked, status, commit->reason.message);
    }
}
