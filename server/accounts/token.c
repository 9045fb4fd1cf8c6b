#include "server/accounts/token.h"

#include <jansson.h>
#include <sodium.h>

#include "common/core/text.h"

#define BASE64 sodium_base64_VARIANT_URLSAFE_NO_PADDING
#define HS256_HEADER "{\"alg\":\"HS256\",\"typ\":\"JWT\"}"
#define MALFORMED "the token is not a well-formed JSON Web Token"

typedef struct token_parts {
    cw_bytes header, claims, signature;
    cw_bytes signed_text;
} token_parts;

static bool split(cw_bytes text, token_parts *parts) {
    const uint8_t *end = text.data + text.size;
    const uint8_t *first = memchr(text.data, '.', text.size);
    const uint8_t *second = first ? memchr(first + 1, '.', (size_t)(end - first - 1)) : NULL;
    if (second) {
        *parts = (token_parts){.header = {text.data, (size_t)(first - text.data)},
                               .claims = {first + 1, (size_t)(second - first - 1)},
                               .signature = {second + 1, (size_t)(end - second - 1)},
                               .signed_text = {text.data, (size_t)(second - text.data)}};
    }
    return second != NULL;
}

static bool decode(cw_bytes text, uint8_t *out, size_t capacity, size_t *size) {
    return sodium_base642bin(out, capacity, (const char *)text.data, text.size, NULL, size, NULL,
                             BASE64) == 0;
}

static json_t *decode_object(cw_bytes text) {
    uint8_t bytes[CW_MAX_TOKEN_SIZE];
    size_t size = 0;
    json_t *object = decode(text, bytes, sizeof bytes, &size)
                         ? json_loadb((const char *)bytes, size, JSON_REJECT_DUPLICATES, NULL)
                         : NULL;
    if (!json_is_object(object)) {
        json_decref(object);
        return NULL;
    }
    return object;
}

static void authenticate(const cw_token_key *secret, cw_bytes text,
                         uint8_t code[crypto_auth_hmacsha256_BYTES]) {
    crypto_auth_hmacsha256_state state;
    crypto_auth_hmacsha256_init(&state, secret->bytes, secret->size);
    crypto_auth_hmacsha256_update(&state, text.data, text.size);
    crypto_auth_hmacsha256_final(&state, code);
}

static bool is_signed_by(const cw_token_key *key, cw_bytes text, cw_bytes signature) {
    if (key->is_public) {
        return signature.size == crypto_sign_BYTES &&
               crypto_sign_verify_detached(signature.data, text.data, text.size, key->bytes) == 0;
    }
    uint8_t code[crypto_auth_hmacsha256_BYTES];
    authenticate(key, text, code);
    return signature.size == sizeof code && crypto_verify_32(code, signature.data) == 0;
}

static bool is_text(const json_t *value, const char *wanted) {
    return json_is_string(value) && !strcmp(json_string_value(value), wanted);
}

/* A key serves one algorithm, so that a public key can never pass for a shared secret. */
static bool check_signature(const cw_token_keys *keys, const token_parts *parts, cw_error *error) {
    json_t *header = decode_object(parts->header);
    if (!header) {
        return cw_fail(error, MALFORMED);
    }
    const json_t *algorithm = json_object_get(header, "alg");
    bool is_public = is_text(algorithm, "EdDSA") || is_text(algorithm, "Ed25519");
    bool is_known = (is_public || is_text(algorithm, "HS256")) && !json_object_get(header, "crit");
    json_decref(header);
    if (!is_known) {
        return cw_fail(error, "a token must be signed with HS256 or EdDSA, and have no `crit`");
    }
    uint8_t bytes[crypto_sign_BYTES];
    cw_bytes signature = {bytes, 0};
    if (decode(parts->signature, bytes, sizeof bytes, &signature.size)) {
        for (uint32_t i = 0; i < keys->count; i++) {
            const cw_token_key *key = &keys->items[i];
            if (key->is_public == is_public && is_signed_by(key, parts->signed_text, signature)) {
                return true;
            }
        }
    }
    return cw_fail(error, "the token's signature is wrong");
}

static bool check_dates(const cw_token_rules *rules, const json_t *claims, int64_t date,
                        cw_token *token, cw_error *error) {
    const json_t *expiry = json_object_get(claims, "exp");
    const json_t *start = json_object_get(claims, "nbf");
    if (!json_is_number(expiry) || (start && !json_is_number(start))) {
        return cw_fail(error, "a token needs `exp`, and its dates must be numbers");
    }
    double seconds_left = json_number_value(expiry) - (double)date;
    if (seconds_left <= -CW_TOKEN_LEEWAY_SECONDS) {
        return cw_fail(error, "the token has expired");
    }
    if (seconds_left > (double)rules->longest_seconds + CW_TOKEN_LEEWAY_SECONDS) {
        return cw_fail(error, "the token lasts longer than the %u s of accounts.token_seconds",
                       rules->longest_seconds);
    }
    if (start && json_number_value(start) > (double)(date + CW_TOKEN_LEEWAY_SECONDS)) {
        return cw_fail(error, "the token is not valid yet");
    }
    token->expires_at = (int64_t)json_number_value(expiry);
    return true;
}

static bool check_audience(const char *wanted, const json_t *audience, cw_error *error) {
    bool is_ours = audience ? is_text(audience, wanted) : !*wanted;
    for (size_t i = 0; i < json_array_size(audience); i++) {
        is_ours = is_ours || is_text(json_array_get(audience, i), wanted);
    }
    return is_ours || cw_fail(error, "the token's `aud` is not this server's");
}

static bool is_name(const char *name) {
    size_t size = name ? strlen(name) : 0;
    return size > 0 && size <= CW_MAX_NAME_SIZE && cw_is_printable(name, size);
}

static bool read_name(const json_t *claims, cw_token *token, cw_error *error) {
    const char *name = json_string_value(json_object_get(claims, "sub"));
    if (!is_name(name)) {
        return cw_fail(error, "the token's `sub` must be a name: 1 to %d bytes of printable text",
                       CW_MAX_NAME_SIZE);
    }
    memcpy(token->name, name, strlen(name) + 1);
    return true;
}

bool cw_token_verify(const cw_token_rules *rules, cw_bytes text, int64_t date, cw_token *token,
                     cw_error *error) {
    token_parts parts;
    if (!split(text, &parts)) {
        return cw_fail(error, MALFORMED);
    }
    if (!check_signature(rules->keys, &parts, error)) {
        return false;
    }
    json_t *claims = decode_object(parts.claims);
    if (!claims) {
        return cw_fail(error, MALFORMED);
    }
    bool is_valid = check_dates(rules, claims, date, token, error) &&
                    check_audience(rules->audience, json_object_get(claims, "aud"), error) &&
                    read_name(claims, token, error);
    if (is_valid) {
        crypto_generichash(token->id, sizeof token->id, parts.signed_text.data,
                           parts.signed_text.size, NULL, 0);
        token->claims = json_dumps(claims, JSON_COMPACT);
    }
    json_decref(claims);
    return is_valid;
}

static void write_base64(cw_buffer *out, cw_bytes bytes) {
    size_t capacity = sodium_base64_encoded_len(bytes.size, BASE64);
    char *text = (char *)cw_buffer_extend(out, capacity);
    sodium_bin2base64(text, capacity, bytes.data, bytes.size, BASE64);
    out->size -= capacity - strlen(text);
}

static char *write_claims(const cw_token_order *order, cw_error *error) {
    json_t *claims = json_loads(order->claims ? order->claims : "{}", 0, NULL);
    if (!json_is_object(claims)) {
        json_decref(claims);
        cw_fail(error, "the claims must be a JSON object");
        return NULL;
    }
    uint8_t nonce[16];
    char id[2 * sizeof nonce + 1];
    cw_entropy_fill(order->entropy, nonce, sizeof nonce);
    json_object_set_new(claims, "sub", json_string(order->name));
    json_object_set_new(claims, "exp", json_integer(order->expires_at));
    json_object_set_new(claims, "jti",
                        json_string(sodium_bin2hex(id, sizeof id, nonce, sizeof nonce)));
    if (*order->audience) {
        json_object_set_new(claims, "aud", json_string(order->audience));
    }
    char *text = json_dumps(claims, JSON_COMPACT);
    json_decref(claims);
    return text;
}

char *cw_token_sign(const cw_token_key *secret, const cw_token_order *order, cw_error *error) {
    if (!is_name(order->name)) {
        cw_fail(error, "a name must be 1 to %d bytes of printable UTF-8", CW_MAX_NAME_SIZE);
        return NULL;
    }
    char *claims = write_claims(order, error);
    if (!claims) {
        return NULL;
    }
    cw_buffer token = {0};
    write_base64(&token, cw_bytes_of_text(HS256_HEADER));
    cw_write_u8(&token, '.');
    write_base64(&token, cw_bytes_of_text(claims));
    free(claims);
    uint8_t code[crypto_auth_hmacsha256_BYTES];
    authenticate(secret, cw_buffer_bytes(&token), code);
    cw_write_u8(&token, '.');
    write_base64(&token, (cw_bytes){code, sizeof code});
    if (token.size > CW_MAX_TOKEN_SIZE) {
        cw_fail(error, "the token is %zu bytes, and the limit is %d", token.size,
                CW_MAX_TOKEN_SIZE);
        cw_buffer_free(&token);
    }
    return (char *)token.data; /* the encoder ended it with a NUL */
}
