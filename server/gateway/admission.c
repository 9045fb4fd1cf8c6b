#include "server/gateway/admission.h"

#include "common/core/text.h"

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
    if (name.size == 0 || name.size > CW_MAX_NAME_SIZE || !cw_is_printable(name.data, name.size)) {
        return cw_fail(error, "a name must be 1 to %d bytes of printable UTF-8", CW_MAX_NAME_SIZE);
    }
    if (login->data.len > CW_MAX_LOGIN_DATA_SIZE) {
        return cw_fail(error, "the login data is over %d bytes", CW_MAX_LOGIN_DATA_SIZE);
    }
    if (!gateway->config.allows_guests) {
        return cw_fail(error, "this server does not allow guest logins");
    }
    if (gateway->stats.clients >= gateway->config.max_clients &&
        !cw_session_table_has_name(&gateway->sessions, name)) {
        return cw_fail(error, "the server is full");
    }
    return true;
}

static bool try_login(cw_session *session, const Cw__Login *login, cw_error *error) {
    cw_gateway *gateway = session->gateway;
    const cw_schema *schema = gateway->config.schema;
    Cw__Admission admission = CW__ADMISSION__INIT;
    admission.name = login->name;
    admission.data = login->data;
    admission.n_wire_types = schema->type_count;
    admission.wire_types = cw_alloc(schema->type_count + 1, sizeof *admission.wire_types);
    bool is_admitted = check_login(gateway, login, error) &&
                       match_types(schema, login, admission.wire_types, error);
    if (is_admitted) {
        gateway->scratch.size = 0;
        cw_message_pack(&gateway->scratch, &admission.base);
        cw_session_log_in(session, cw_bytes_of_field(login->name),
                          cw_buffer_bytes(&gateway->scratch));
    }
    free(admission.wire_types);
    return is_admitted;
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

void cw_admit(cw_session *session, cw_bytes parcel, cw_time now) {
    cw_arena arena = {.limit = LOGIN_ARENA_LIMIT};
    const Cw__Login *login = cw_message_unpack(&cw__login__descriptor, parcel, &arena);
    cw_error error;
    if (!login) {
        session->gateway->stats.malformed++;
        refuse(session, (cw_bytes){0}, "the login is malformed", now);
    } else if (!try_login(session, login, &error)) {
        refuse(session, cw_bytes_of_field(login->name), error.message, now);
    }
    cw_arena_free(&arena);
}
