/* Requests that change entity rows. */
#include <inttypes.h>

#include "server/store/commit.h"

static void will_change(cw_commit *commit, cw_row *row) {
    if (commit->may_be_undone) {
        cw_array_push(&commit->rows_before, cw_row_copy(row));
    }
    row->is_changed = true;
}

static void note_key(cw_commit *commit, cw_row_key key, bool was_added) {
    if (commit->may_be_undone) {
        key.value = cw_arena_copy_bytes(&commit->scratch, key.value);
        cw_array_push(&commit->key_changes, (cw_key_change){key, was_added});
    }
}

static cw_store_status change_key(cw_commit *commit, const cw_row *row, const cw_property *property,
                                  cw_bytes before, cw_bytes after) {
    if (cw_same_bytes(before, after)) {
        return CW_STORE_OK;
    }
    cw_row_key key = {row->type, property, after, row->id};
    if (!cw_key_add(commit->sql, &key)) {
        commit->clashing_property = property ? property->index : CW_STORE_BY_NAME;
        return cw_refuse(commit, CW_STORE_DUPLICATE, "another %s has the same %s", row->type->name,
                         property ? property->name : "name");
    }
    note_key(commit, key, true);
    key.value = before;
    cw_key_remove(commit->sql, &key);
    note_key(commit, key, false);
    return CW_STORE_OK;
}

static cw_store_status refuse_damaged(cw_commit *commit, const cw_row *row) {
    return cw_refuse(commit, CW_STORE_INVALID, "the stored %s %" PRId64 " is damaged",
                     row->type->name, row->id);
}

static cw_store_status write_parts(cw_commit *commit, cw_row *row,
                                   const cw_store_message *request) {
    const cw_entity_type *type = row->type;
    cw_slices before = cw_slices_create(type, &commit->scratch);
    cw_slices after = cw_slices_create(type, &commit->scratch);
    CW_EACH_PART(role) {
        if (request->parts[role].size &&
            !cw_slices_read(&before, role, cw_buffer_bytes(&row->parts[role]), false)) {
            return refuse_damaged(commit, row);
        }
        after.states[role] = before.states[role];
    }
    memcpy(after.values, before.values, type->property_count * sizeof *after.values);
    CW_EACH_PART(role) {
        if (!cw_slices_read(&after, role, request->parts[role], request->is_patch)) {
            return cw_refuse(commit, CW_STORE_INVALID, "a part of %s is malformed", type->name);
        }
        if (request->parts[role].size) {
            cw_slices_complete(&after, role, &commit->scratch);
        }
    }
    cw_store_status status = CW_STORE_OK;
    for (uint32_t i = 0; i < type->property_count; i++) {
        const cw_property *property = &type->properties[i];
        if (cw_has_index(property) &&
            change_key(commit, row, property, before.values[i], after.values[i]) != CW_STORE_OK) {
            status = CW_STORE_DUPLICATE;
            after.values[i] = before.values[i];
            cw_slices_complete(&after, cw_home_of(property), &commit->scratch);
        }
    }
    CW_EACH_PART(role) {
        if (request->parts[role].size) {
            cw_buffer part = {0};
            cw_slices_write(&after, role, false, &part);
            cw_buffer_free(&row->parts[role]);
            row->parts[role] = part;
        }
    }
    if (request->auto_load != CW_AUTO_LOAD_UNCHANGED) {
        row->loads_at_start = request->auto_load == CW_AUTO_LOAD_ON;
    }
    return status;
}

static cw_store_status create_row(cw_commit *commit, const cw_store_message *request) {
    cw_row *row = cw_rows_get(&commit->rows, request->id);
    if (request->id <= 0 || row->is_stored) {
        return cw_refuse(commit, CW_STORE_INVALID, "the database id %" PRId64 " is not new",
                         request->id);
    }
    will_change(commit, row);
    row->is_stored = true;
    row->type = &commit->schema->types[request->type];
    row->name = request->name;
    row->epoch = CW_STORE_FIRST_EPOCH;
    row->owner = commit->run;
    cw_store_status status = change_key(commit, row, NULL, (cw_bytes){0}, row->name);
    return status == CW_STORE_OK ? write_parts(commit, row, request) : status;
}

cw_store_status cw_check_holder(cw_commit *commit, const cw_row *row, int64_t epoch) {
    if (!row->type) {
        return cw_refuse(commit, CW_STORE_NOT_FOUND, "no entity has the database id %" PRId64,
                         row->id);
    }
    if (!cw_is_held(commit, row) || row->epoch != epoch) {
        return cw_refuse(commit, CW_STORE_STALE,
                         "the stored %s %" PRId64 " is no longer held by this entity",
                         row->type->name, row->id);
    }
    return CW_STORE_OK;
}

static cw_store_status write_row(cw_commit *commit, const cw_store_message *request) {
    cw_row *row = cw_rows_get(&commit->rows, request->id);
    cw_store_status status = cw_check_holder(commit, row, request->epoch);
    if (status != CW_STORE_OK) {
        return status;
    }
    will_change(commit, row);
    if (request->kind == CW_STORE_RELEASE) {
        row->owner = 0;
    }
    return write_parts(commit, row, request);
}

static cw_store_status check_deletion(cw_commit *commit, const cw_store_message *request,
                                      cw_row **row) {
    if (request->epoch && request->id) {
        *row = cw_rows_get(&commit->rows, request->id);
        return cw_check_holder(commit, *row, request->epoch);
    }
    cw_store_status status = cw_find_row(commit, request, row);
    if (status == CW_STORE_OK && cw_is_held(commit, *row)) {
        return cw_refuse(commit, CW_STORE_BUSY, "the %s %" PRId64 " is live", (*row)->type->name,
                         (*row)->id);
    }
    return status;
}

static cw_store_status erase_row(cw_commit *commit, cw_row *row) {
    cw_slices slices = cw_slices_create(row->type, &commit->scratch);
    CW_EACH_PART(role) {
        if (!cw_slices_read(&slices, role, cw_buffer_bytes(&row->parts[role]), false)) {
            return refuse_damaged(commit, row);
        }
    }
    will_change(commit, row);
    change_key(commit, row, NULL, row->name, (cw_bytes){0});
    for (uint32_t i = 0; i < row->type->property_count; i++) {
        if (cw_has_index(&row->type->properties[i])) {
            change_key(commit, row, &row->type->properties[i], slices.values[i], (cw_bytes){0});
        }
    }
    row->type = NULL;
    return CW_STORE_OK;
}

static cw_store_status delete_row(cw_commit *commit, const cw_store_message *request) {
    cw_row *row = NULL;
    cw_store_status status = check_deletion(commit, request, &row);
    return status == CW_STORE_OK ? erase_row(commit, row) : status;
}

void cw_delete_player_row(cw_commit *commit, const cw_store_message *request) {
    cw_row *row = NULL;
    commit->may_be_undone = false;
    if (request->property == CW_STORE_BY_NAME && request->type < commit->schema->type_count &&
        cw_find_row(commit, request, &row) == CW_STORE_OK) {
        erase_row(commit, row); /* one too damaged for this cannot be loaded either */
    }
}

static cw_store_status apply(cw_commit *commit, const cw_store_message *request) {
    cw_store_status status = cw_check_request(commit, request);
    if (status != CW_STORE_OK) {
        return status;
    }
    return request->kind == CW_STORE_CREATE   ? create_row(commit, request)
           : request->kind == CW_STORE_DELETE ? delete_row(commit, request)
                                              : write_row(commit, request);
}

static void end_run(cw_commit *commit, bool is_undone) {
    while (commit->key_changes.count) {
        cw_key_change change = cw_array_pop(&commit->key_changes);
        if (is_undone && change.was_added) {
            cw_key_remove(commit->sql, &change.key);
        } else if (is_undone) {
            cw_key_add(commit->sql, &change.key);
        }
    }
    while (commit->rows_before.count) {
        cw_row before = cw_array_pop(&commit->rows_before);
        if (is_undone) {
            cw_row *row = cw_rows_get(&commit->rows, before.id);
            cw_row_free_parts(row);
            *row = before;
        } else {
            cw_row_free_parts(&before);
        }
    }
}

static void answer(cw_commit *commit, cw_store_message request, cw_store_status status) {
    if (status == CW_STORE_DUPLICATE) {
        request.property = commit->clashing_property;
    }
    cw_store_answer(commit->replies, &request, status,
                    status == CW_STORE_OK ? "" : commit->reason.message);
}

/* The holders of a refused run have changes that the store lacks. If their later writes counted,
 * half of a trade could be stored. */
static void take_row_back(cw_commit *commit, const cw_store_message *request) {
    cw_row *row = request->id > 0 ? cw_rows_get(&commit->rows, request->id) : NULL;
    if (row && row->type && cw_is_held(commit, row) && row->epoch == request->epoch) {
        row->owner = 0;
        row->is_changed = true;
    }
}

void cw_apply_changes(cw_commit *commit, cw_bytes run, uint32_t count) {
    cw_store_message request;
    cw_store_status status = CW_STORE_OK;
    size_t earlier_replies = commit->replies->size;
    bool is_refused = false;
    uint32_t applied = 0;
    for (cw_reader reader = cw_reader_of(run);
         !is_refused && cw_store_message_read(&reader, &request); applied++) {
        bool creates = request.kind == CW_STORE_CREATE;
        commit->may_be_undone = count > 1 || creates;
        status = apply(commit, &request);
        is_refused = status != CW_STORE_OK && (creates || status != CW_STORE_DUPLICATE);
        answer(commit, request, status);
    }
    end_run(commit, is_refused);
    if (is_refused) {
        commit->replies->size = earlier_replies;
        cw_reader reader = cw_reader_of(run);
        for (uint32_t i = 1; cw_store_message_read(&reader, &request); i++) {
            if (count > 1) {
                take_row_back(commit, &request);
            }
            answer(commit, request, i == applied ? status : CW_STORE_ABORTED);
        }
    }
}
