/* The keys that tokens are checked against. */
#include <sodium.h>

#include "common/source/encoding.h"
#include "common/source/files.h"
#include "server/accounts/token.h"

#define PEM_START "-----BEGIN PUBLIC KEY-----"
#define PEM_END "-----END PUBLIC KEY-----"
#define BLANKS " \t\r\n"

enum {
    MAX_FILE_SIZE = 1024 * 1024
};

/* RFC 8410: what comes before the 32 bytes of an Ed25519 key. */
static const uint8_t ed25519_prefix[] = {0x30, 0x2a, 0x30, 0x05, 0x06, 0x03,
                                         0x2b, 0x65, 0x70, 0x03, 0x21, 0x00};

cw_token_keys cw_token_keys_derive(const cw_key_pair *server_key) {
    uint8_t secret[32];
    crypto_kdf_derive_from_key(secret, sizeof secret, 1, "cwtokens", server_key->secret_key.bytes);
    cw_token_keys keys = {.items = {{.size = 2 * sizeof secret}}, .count = 1};
    sodium_bin2hex((char *)keys.items[0].bytes, sizeof keys.items[0].bytes, secret, sizeof secret);
    sodium_memzero(secret, sizeof secret);
    return keys;
}

static bool starts_with(const char *text, const char *start) {
    return !strncmp(text, start, strlen(start));
}

/* Each returns where the key ends, or NULL. */
static const char *read_public_key(const char *text, cw_token_key *key, cw_error *error) {
    const char *start = text + strlen(PEM_START);
    const char *end = strstr(start, PEM_END);
    uint8_t bytes[sizeof ed25519_prefix + crypto_sign_PUBLICKEYBYTES];
    size_t size = 0;
    if (!end ||
        sodium_base642bin(bytes, sizeof bytes, start, (size_t)(end - start), BLANKS, &size, NULL,
                          sodium_base64_VARIANT_ORIGINAL) != 0 ||
        size != sizeof bytes || memcmp(bytes, ed25519_prefix, sizeof ed25519_prefix) != 0) {
        cw_fail(error, "this public key is damaged, or is not an Ed25519 key");
        return NULL;
    }
    *key = (cw_token_key){.is_public = true, .size = crypto_sign_PUBLICKEYBYTES};
    memcpy(key->bytes, bytes + sizeof ed25519_prefix, key->size);
    return end + strlen(PEM_END);
}

static const char *read_secret(const char *text, cw_token_key *key, cw_error *error) {
    size_t size = strcspn(text, "\r\n");
    while (strchr(BLANKS, text[size - 1])) {
        size--;
    }
    /* Anyone could sign with a public key in another form, if it were taken for a secret. */
    if (starts_with(text, "-----") || starts_with(text, "ssh-") || *text == '{') {
        cw_fail(error, "of keys, only a PEM `PUBLIC KEY` will do; see `openssl pkey -pubout`");
        return NULL;
    }
    if (size < CW_MIN_TOKEN_SECRET_SIZE || size > CW_MAX_TOKEN_SECRET_SIZE) {
        cw_fail(error, "a shared secret must be %d to %d bytes", CW_MIN_TOKEN_SECRET_SIZE,
                CW_MAX_TOKEN_SECRET_SIZE);
        return NULL;
    }
    *key = (cw_token_key){.size = size};
    memcpy(key->bytes, text, size);
    return text + size;
}

static uint32_t line_of(const char *text, const char *place) {
    uint32_t line = 1;
    for (; text < place; text++) {
        line += *text == '\n';
    }
    return line;
}

bool cw_token_keys_parse(const char *file, const char *text, cw_token_keys *keys, cw_error *error) {
    keys->count = 0;
    for (const char *next = text + strspn(text, BLANKS); *next; next += strspn(next, BLANKS)) {
        cw_error cause;
        const char *end = NULL;
        if (*next == '#') {
            end = next + strcspn(next, "\r\n");
        } else if (keys->count == CW_MAX_TOKEN_KEYS) {
            cw_fail(&cause, "there may be %d keys at most", CW_MAX_TOKEN_KEYS);
        } else if (starts_with(next, PEM_START)) {
            end = read_public_key(next, &keys->items[keys->count++], &cause);
        } else {
            end = read_secret(next, &keys->items[keys->count++], &cause);
        }
        if (!end) {
            return cw_fail(error, "%s:%u: %s", file, line_of(text, next), cause.message);
        }
        next = end;
    }
    return keys->count || cw_fail(error, "%s: there is no key in it", file);
}

bool cw_token_keys_load(const char *path, cw_token_keys *keys, cw_error *error) {
    cw_buffer raw = {0};
    cw_buffer text = {0};
    cw_error cause;
    bool is_loaded = cw_read_regular_file(path, MAX_FILE_SIZE, &raw, &cause) ||
                     cw_fail(error, "%s: %s", path, cause.message);
    if (is_loaded) {
        cw_decode_text(cw_buffer_bytes(&raw), &text);
        cw_write_u8(&text, 0);
        is_loaded = strlen((const char *)text.data) + 1 == text.size
                        ? cw_token_keys_parse(path, (const char *)text.data, keys, error)
                        : cw_fail(error, "%s: it must be text, and is binary", path);
    }
    cw_buffer_free(&raw);
    cw_buffer_free(&text);
    return is_loaded;
}
