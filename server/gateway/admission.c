#include "server/gateway/admission.h"

#include <sodium.h>

#include "common/core/text.h"
#include "server/link/account_message.h"

#define DIFFER "the entity definitions differ: "

enum {
    LOGIN_ARENA_LIMIT = 16 * CW_MAX_REQUESTS_SIZE,
    MAX_SHOWN_NAME_SIZE = 100,
    REFUSALS_LOGGED_PER_SECOND = 20,
};

typedef struct client_type {
    cw_bytes name;
    uint32_t index; /* in the Login */
    bool is_matched;
} client_type;

static int compare_names(const void *left, const void *right) {
    cw_bytes a = ((const client_type *)left)->name;
    cw_bytes b = ((const client_type *)right)->name;
    if (a.size != b.size) {
        return a.size < b.size ? -1 : 1;
    }
    return a.size ? memcmp(a.data, b.data, a.size) : 0;
}

static char *shown_name(cw_bytes name) {
    return cw_printable(name.size ? (const void *)name.data : "",
                        name.size < MAX_SHOWN_NAME_SIZE ? name.size : MAX_SHOWN_NAME_SIZE);
}

static bool match_type(const cw_entity_type *type, const Cw__Login *login, client_type *sorted,
                       uint32_t *wire_type, cw_error *error) {
    client_type wanted = {.name = {(const uint8_t *)type->name, strlen(type->name)}};
    client_type *found = bsearch(&wanted, sorted, login->n_types, sizeof wanted, compare_names);
    if (!found) {
        return cw_fail(error, DIFFER "the client lacks the server's type %s", type->name);
    }
    ProtobufCBinaryData digest = login->types[found->index]->digest;
    if (digest.len != CW_DIGEST_SIZE || memcmp(digest.data, type->digest, CW_DIGEST_SIZE) != 0) {
        return cw_fail(error, DIFFER "type %s is not the same on the client and the server",
                       type->name);
    }
    found->is_matched = true;
    *wire_type = found->index;
    return true;
}

static bool check_no_extra_type(const Cw__Login *login, const client_type *sorted,
                                cw_error *error) {
    for (size_t i = 0; i < login->n_types; i++) {
        if (!sorted[i].is_matched && login->types[sorted[i].index]->is_replicated) {
            char *name = shown_name(sorted[i].name);
            cw_fail(error, DIFFER "the server lacks the client's type %s", name);
            free(name);
            return false;
        }
    }
    return true;
}

static bool match_types(const cw_schema *schema, const Cw__Login *login, uint32_t *wire_types,
                        cw_error *error) {
    client_type *sorted = cw_alloc(login->n_types + 1, sizeof *sorted);
    for (uint32_t i = 0; i < login->n_types; i++) {
        sorted[i] = (client_type){.name = cw_bytes_of_field(login->types[i]->name), .index = i};
    }
    qsort(sorted, login->n_types, sizeof *sorted, compare_names);
    bool is_same = true;
    for (uint32_t i = 0; is_same && i < schema->type_count; i++) {
        const cw_entity_type *type = &schema->types[i];
        wire_types[i] = CW_NOT_ON_WIRE;
        /* A server-only type need not match. If it does, it can be the client's own player. */
        is_same = match_type(type->client_type, login, sorted, &wire_types[i], error) ||
                  !type->has_part[CW_ROLE_CLIENT];
    }
    is_same = is_same && check_no_extra_type(login, sorted, error);
    free(sorted);
    return is_same;
}

static bool check_login(const cw_gateway *gateway, const Cw__Login *login, cw_error *error) {
    cw_bytes name = cw_bytes_of_field(login->name);
    if (name.size ? name.size > CW_MAX_NAME_SIZE || !cw_is_printable(name.data, name.size)
                  : !login->token.len && !login->resume_count) {
        return cw_fail(error, "a name must be 1 to %d bytes of printable UTF-8", CW_MAX_NAME_SIZE);
    }
    if (login->data.len > CW_MAX_LOGIN_DATA_SIZE) {
        return cw_fail(error, "the login data is over %d bytes", CW_MAX_LOGIN_DATA_SIZE);
    }
    if (login->resume_count) {
        return (gateway->config.offers_resuming &&
                login->resume_secret.len == CW_RESUME_SECRET_SIZE) ||
               cw_fail(error, "the session has ended, and cannot be resumed");
    }
    if (login->password.len > CW_MAX_PASSWORD_SIZE || login->token.len > CW_MAX_TOKEN_SIZE) {
        return cw_fail(error, "a password may be %d bytes, and a token %d", CW_MAX_PASSWORD_SIZE,
                       CW_MAX_TOKEN_SIZE);
    }
    if (login->password.len ? login->token.len > 0 : login->registers) {
        return cw_fail(error, "a login takes a password or a token, and registers with a password");
    }
    if (login->password.len || login->token.len) {
        return gateway->config.to_accounts || cw_fail(error, "this server has no accounts");
    }
    return gateway->config.allows_guests ||
           cw_fail(error, "this server does not allow guest logins");
}

static void refuse(cw_session *session, cw_bytes name, const char *reason, cw_time now) {
    cw_gateway *gateway = session->gateway;
    gateway->stats.refusals++;
    if (cw_rate_take(&gateway->log_rate, 1, REFUSALS_LOGGED_PER_SECOND, now)) {
        char *shown = shown_name(name);
        cw_address_text address = cw_address_format(&session->path.address);
        cw_log_write(gateway->config.log, CW_LOG_WARNING, "refused the login of '%s' from %s: %s",
                     shown, address.text, reason);
        free(shown);
    }
    cw_session_drop(session, reason, now);
}

/* A second login replaces the first, so it needs none. */
static bool has_room_for(const cw_gateway *gateway, cw_bytes name) {
    const cw_other_gateways *others = &gateway->config.others;
    uint32_t elsewhere = others->context ? others->count_clients(others->context) : 0;
    return gateway->stats.clients + elsewhere < gateway->config.max_clients ||
           cw_session_table_has_name(&gateway->sessions, name) ||
           (elsewhere && others->has_name(others->context, name));
}

/* The name is known only now, since a token may give it. Protobuf merges messages that are joined
 * end to end. */
static bool let_in(cw_session *session, cw_bytes name, cw_time now) {
    cw_gateway *gateway = session->gateway;
    if (gateway->refuses_logins) {
        refuse(session, name, "the server is shutting down", now);
        return false;
    }
    if (!has_room_for(gateway, name)) {
        refuse(session, name, "the server is full", now);
        return false;
    }
    Cw__Admission named = CW__ADMISSION__INIT;
    named.name = cw_field_of_bytes(name);
    cw_message_pack(&session->admission, &named.base);
    cw_session_activate(session, name);
    cw_session_tell_cell(session, CW_LINK_LOGIN, cw_buffer_bytes(&session->admission));
    cw_buffer_free(&session->admission);
    session->is_being_checked = false;
    return true;
}

static void ask_accounts(cw_session *session, const Cw__Login *login) {
    cw_account_message request = {
        .kind = login->token.len      ? CW_ACCOUNT_TOKEN
                : login->registers    ? CW_ACCOUNT_REGISTER
                : login->password.len ? CW_ACCOUNT_PASSWORD
                                      : CW_ACCOUNT_GUEST,
        .id = session->ids[CW_ID_ON_LINK],
        .address = session->path.proven, /* any other could be forged, to dodge the throttle */
        .name = cw_bytes_of_field(login->name),
        .secret = cw_bytes_of_field(login->token.len ? login->token : login->password),
    };
    cw_account_send(session->gateway->config.to_accounts, request);
    session->is_being_checked = true;
}

static bool prepare_admission(cw_session *session, const Cw__Login *login, cw_error *error) {
    const cw_schema *schema = session->gateway->config.schema;
    Cw__Admission admission = CW__ADMISSION__INIT;
    admission.data = login->data;
    admission.is_modern = login->is_modern;
    admission.n_wire_types = schema->type_count;
    admission.wire_types = cw_alloc(schema->type_count + 1, sizeof *admission.wire_types);
    bool is_sound = check_login(session->gateway, login, error) &&
                    match_types(schema, login, admission.wire_types, error);
    uint8_t digest[CW_SECRET_DIGEST_SIZE];
    if (is_sound && session->gateway->config.offers_resuming) {
        const uint8_t *secret =
            login->resume_count ? login->resume_secret.data : session->resume_secret;
        crypto_generichash(digest, sizeof digest, secret, CW_RESUME_SECRET_SIZE, NULL, 0);
        admission.secret_digest = cw_field_of_bytes((cw_bytes){digest, sizeof digest});
        admission.resume_count = login->resume_count;
    }
    if (is_sound) {
        cw_message_pack(&session->admission, &admission.base);
    }
    free(admission.wire_types);
    return is_sound;
}

/* Its secret stands for its credentials, which may have been good for one use. Even a gateway that
 * refuses logins takes it, since it has given up its old session by now. */
static void seek_seat(cw_session *session) {
    session->is_being_checked = session->is_resuming = true;
    cw_session_tell_cell(session, CW_LINK_LOGIN, cw_buffer_bytes(&session->admission));
    cw_buffer_free(&session->admission);
}

void cw_admit_resumed(cw_session *session, cw_bytes name, cw_time now) {
    cw_session_activate(session, name);
    session->is_being_checked = session->is_resuming = false;
    if (session->gateway->config.to_accounts) {
        cw_account_send(session->gateway->config.to_accounts,
                        (cw_account_message){.kind = CW_ACCOUNT_RESUME,
                                             .id = session->ids[CW_ID_ON_LINK],
                                             .address = session->path.proven,
                                             .name = name});
    }
    cw_session_pass_parcels(session, now);
}

void cw_admit(cw_session *session, cw_bytes parcel, cw_time now) {
    cw_arena arena = {.limit = LOGIN_ARENA_LIMIT};
    const Cw__Login *login = cw_message_unpack(&cw__login__descriptor, parcel, &arena);
    cw_error error;
    if (!login) {
        session->gateway->stats.malformed++;
        refuse(session, (cw_bytes){0}, "the login is malformed", now);
    } else if (!prepare_admission(session, login, &error)) {
        refuse(session, cw_bytes_of_field(login->name), error.message, now);
    } else if (login->resume_count) {
        seek_seat(session);
    } else if (session->gateway->config.to_accounts) {
        ask_accounts(session, login);
    } else {
        let_in(session, cw_bytes_of_field(login->name), now);
    }
    cw_arena_free(&arena);
}

void cw_tell_accounts_of_leaving(cw_gateway *gateway, uint32_t session) {
    if (gateway->config.to_accounts) {
        cw_account_send(gateway->config.to_accounts,
                        (cw_account_message){.kind = CW_ACCOUNT_LEFT, .id = session});
    }
}

static void take_verdict(cw_gateway *gateway, const cw_account_message *verdict, cw_time now) {
    cw_session *session = cw_session_table_find(&gateway->sessions, CW_ID_ON_LINK, verdict->id);
    bool is_waiting = session && session->state == CW_SESSION_LOGGING_IN;
    bool has_resumed = session && session->state == CW_SESSION_ACTIVE;
    if (verdict->kind == CW_ACCOUNT_DONE && has_resumed) {
        return;
    }
    if (verdict->kind == CW_ACCOUNT_DONE && is_waiting && let_in(session, verdict->name, now)) {
        cw_session_pass_parcels(session, now);
    } else if (verdict->kind == CW_ACCOUNT_DONE) {
        cw_tell_accounts_of_leaving(gateway, verdict->id);
    } else if (is_waiting || has_resumed) {
        char *reason = cw_copy_bytes(verdict->text.data, verdict->text.size);
        refuse(session, verdict->name, reason, now);
        free(reason);
    }
}

static void evict(cw_gateway *gateway, cw_bytes name, cw_bytes why, cw_time now) {
    if (!cw_session_table_has_name(&gateway->sessions, name)) {
        return;
    }
    char *reason = cw_copy_bytes(why.data, why.size);
    for (uint32_t i = 0; i < gateway->sessions.all.count; i++) {
        cw_session *session = gateway->sessions.all.items[i];
        if (session->name_size == name.size && !memcmp(session->name, name.data, name.size)) {
            cw_session_drop(session, reason, now);
        }
    }
    free(reason);
}

void cw_obey_accounts(cw_gateway *gateway, cw_time now) {
    cw_link *link = gateway->config.from_accounts;
    for (cw_account_message message; link && cw_account_receive(link, &message);) {
        if (message.kind == CW_ACCOUNT_EVICT) {
            evict(gateway, message.name, message.text, now);
        } else {
            take_verdict(gateway, &message, now);
        }
    }
}
