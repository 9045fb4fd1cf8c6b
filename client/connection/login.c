#include "client/connection/login.h"

#include "common/core/text.h"
#include "common/wire/message.h"

static ProtobufCBinaryData field_of_text(const char *text) {
    return cw_field_of_bytes(cw_bytes_of_text(text ? text : ""));
}

bool cw_is_replicated(const cw_entity_type *type) {
    bool has_visible_member = type->client_property_count || type->exposed_method_count ||
                              type->method_count[CW_ROLE_CLIENT];
    return has_visible_member && type->has_part[CW_ROLE_CLIENT] && !cw_is_client_only(type) &&
           type->client_type == type;
}

static void pack(const cw_connection_config *config, cw_buffer *out) {
    const cw_schema *schema = config->schema;
    Cw__Login__Type *types = cw_alloc(schema->type_count + 1, sizeof *types);
    Cw__Login login = CW__LOGIN__INIT;
    login.name = field_of_text(config->name);
    login.password = field_of_text(config->password);
    login.token = field_of_text(config->token);
    login.registers = config->registers;
    login.is_modern = true;
    login.data = cw_field_of_bytes(config->data);
    login.n_types = schema->type_count;
    login.types = cw_alloc(schema->type_count + 1, sizeof(Cw__Login__Type *));
    for (uint32_t i = 0; i < schema->type_count; i++) {
        const cw_entity_type *type = &schema->types[i];
        cw__login__type__init(&types[i]);
        types[i].name = field_of_text(type->name);
        types[i].digest = cw_field_of_bytes((cw_bytes){type->digest, CW_DIGEST_SIZE});
        types[i].is_replicated = cw_is_replicated(type);
        login.types[i] = &types[i];
    }
    cw_message_pack(out, &login.base);
    free(login.types);
    free(types);
}

static bool check_secret(const char *secret, const char *what, size_t limit, cw_error *error) {
    return !secret || (*secret && strlen(secret) <= limit) ||
           cw_fail(error, "a %s must be 1 to %zu bytes", what, limit);
}

bool cw_write_login(const cw_connection_config *config, cw_buffer *out, cw_error *error) {
    size_t size = config->name ? strlen(config->name) : 0;
    if ((size == 0 && !config->token) || size > CW_MAX_NAME_SIZE ||
        !cw_is_printable(config->name, size)) {
        return cw_fail(error, "a name must be 1 to %d bytes of printable UTF-8", CW_MAX_NAME_SIZE);
    }
    if (!check_secret(config->password, "password", CW_MAX_PASSWORD_SIZE, error) ||
        !check_secret(config->token, "token", CW_MAX_TOKEN_SIZE, error)) {
        return false;
    }
    if (config->data.size > CW_MAX_LOGIN_DATA_SIZE) {
        return cw_fail(error, "the login data is %zu bytes, and the limit is %d", config->data.size,
                       CW_MAX_LOGIN_DATA_SIZE);
    }
    pack(config, out);
    if (out->size > CW_MAX_REQUESTS_SIZE) {
        return cw_fail(error, "a login with %u entity types is %zu bytes, and the limit is %d",
                       config->schema->type_count, out->size, CW_MAX_REQUESTS_SIZE);
    }
    return true;
}

void cw_write_bare_login(const cw_connection_config *config, cw_buffer *out) {
    pack(&(cw_connection_config){.schema = config->schema, .data = config->data}, out);
}
