/* Requests about accounts, used tokens and blobs. */
#include "server/store/commit.h"

/* For a statement that returns a row if it changed one. */
static cw_store_status change(cw_commit *commit, const char *statement, cw_sql_values parameters,
                              cw_store_status otherwise, const char *reason) {
    if (!cw_sql_run(commit->sql, statement, parameters)) {
        return cw_refuse(commit, otherwise, "%s", reason);
    }
    commit->rows_written++;
    return CW_STORE_OK;
}

static cw_store_status delete_account(cw_commit *commit, const cw_store_message *request,
                                      const char *missing) {
    cw_store_status status =
        change(commit, "DELETE FROM cw_accounts WHERE name = $1 RETURNING 1",
               CW_SQL(cw_sql_text(request->name)), CW_STORE_NOT_FOUND, missing);
    if (status == CW_STORE_OK) {
        cw_delete_player_row(commit, request);
    }
    return status;
}

static cw_store_status apply_to_account(cw_commit *commit, const cw_store_message *request,
                                        cw_store_message *reply) {
    static const char missing[] = "no account has that name";
    cw_sql_value name = cw_sql_text(request->name), hash = cw_sql_blob(request->data);
    cw_sql_value until = cw_sql_integer(request->time), reason = cw_sql_blob(request->text);
    switch (request->kind) {
    case CW_STORE_ACCOUNT_CREATE:
        return change(commit,
                      "INSERT INTO cw_accounts VALUES ($1, $2, $3, $4) "
                      "ON CONFLICT DO NOTHING RETURNING 1",
                      CW_SQL(name, hash, until, reason), CW_STORE_DUPLICATE,
                      "an account already has that name");
    case CW_STORE_ACCOUNT_SET_HASH:
        return change(commit, "UPDATE cw_accounts SET hash = $2 WHERE name = $1 RETURNING 1",
                      CW_SQL(name, hash), CW_STORE_NOT_FOUND, missing);
    case CW_STORE_ACCOUNT_SET_BAN:
        return change(commit,
                      "UPDATE cw_accounts SET banned_until = $2, ban_reason = $3 WHERE name = $1 "
                      "RETURNING 1",
                      CW_SQL(name, until, reason), CW_STORE_NOT_FOUND, missing);
    case CW_STORE_ACCOUNT_DELETE:
        return delete_account(commit, request, missing);
    default:
        break;
    }
    const cw_sql_value *row = cw_sql_run(
        commit->sql, "SELECT hash, banned_until, ban_reason FROM cw_accounts WHERE name = $1",
        CW_SQL(name));
    if (!row) {
        return cw_refuse(commit, CW_STORE_NOT_FOUND, missing);
    }
    reply->data = row[0].bytes;
    reply->time = row[1].integer;
    reply->text = row[2].bytes;
    return CW_STORE_OK;
}

static cw_store_status use_token(cw_commit *commit, const cw_store_message *request) {
    cw_sql_run(commit->sql, "DELETE FROM cw_tokens WHERE expires < $1",
               CW_SQL(cw_sql_integer(request->now)));
    return change(commit,
                  "INSERT INTO cw_tokens VALUES ($1, $2) ON CONFLICT DO NOTHING RETURNING 1",
                  CW_SQL(cw_sql_text(request->name), cw_sql_integer(request->time)),
                  CW_STORE_DUPLICATE, "the token has been used");
}

static void append_name(void *names, cw_sql_values row) {
    cw_write_sized(names, row.items[0].bytes);
}

static cw_bytes list_blobs(cw_commit *commit) {
    cw_buffer names = {0};
    cw_sql_each(commit->sql,
                commit->sql->back_end->is_postgres
                    ? "SELECT name FROM cw_blobs ORDER BY name COLLATE \"C\""
                    : "SELECT name FROM cw_blobs ORDER BY name",
                CW_SQL_NONE, (cw_sql_sink){append_name, &names});
    cw_bytes copy = cw_arena_copy_bytes(&commit->scratch, cw_buffer_bytes(&names));
    cw_buffer_free(&names);
    return copy;
}

static cw_store_status apply_to_blob(cw_commit *commit, const cw_store_message *request,
                                     cw_store_message *reply) {
    static const char missing[] = "nothing is saved under that name";
    cw_sql_value name = cw_sql_text(request->name);
    switch (request->kind) {
    case CW_STORE_BLOB_PUT:
        return change(commit,
                      "INSERT INTO cw_blobs VALUES ($1, $2) "
                      "ON CONFLICT (name) DO UPDATE SET data = excluded.data RETURNING 1",
                      CW_SQL(name, cw_sql_blob(request->data)), CW_STORE_INVALID, missing);
    case CW_STORE_BLOB_DELETE:
        return change(commit, "DELETE FROM cw_blobs WHERE name = $1 RETURNING 1", CW_SQL(name),
                      CW_STORE_NOT_FOUND, missing);
    case CW_STORE_BLOB_LIST:
        reply->data = list_blobs(commit);
        return CW_STORE_OK;
    default:
        break;
    }
    const cw_sql_value *row =
        cw_sql_run(commit->sql, "SELECT data FROM cw_blobs WHERE name = $1", CW_SQL(name));
    if (!row) {
        return cw_refuse(commit, CW_STORE_NOT_FOUND, missing);
    }
    reply->data = row->bytes;
    return CW_STORE_OK;
}

void cw_apply_record(cw_commit *commit, const cw_store_message *request) {
    cw_store_message reply = *request;
    reply.name = reply.data = reply.text = (cw_bytes){0};
    cw_store_status status = cw_check_request(commit, request);
    if (status == CW_STORE_OK && request->kind <= CW_STORE_BLOB_LIST) {
        status = request->kind < CW_STORE_TOKEN_USE    ? apply_to_account(commit, request, &reply)
                 : request->kind == CW_STORE_TOKEN_USE ? use_token(commit, request)
                                                       : apply_to_blob(commit, request, &reply);
    }
    if (status != CW_STORE_OK) {
        cw_store_answer(commit->replies, request, status, commit->reason.message);
    } else if (request->ticket) {
        cw_store_message_write(commit->replies, &reply);
    }
}
