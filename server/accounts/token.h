/* Login tokens: JSON Web Tokens, signed with HS256 or with EdDSA. See docs/accounts.md. */
#pragma once

#include "common/core/buffer.h"
#include "common/core/error.h"
#include "common/wire/keys.h"

enum {
    CW_MAX_TOKEN_KEYS = 8,
    CW_MIN_TOKEN_SECRET_SIZE = 32,
    CW_MAX_TOKEN_SECRET_SIZE = 512,
    CW_TOKEN_ID_SIZE = 32,
    /* How far the backend's clock may be from the server's. */
    CW_TOKEN_LEEWAY_SECONDS = 30,
};

typedef struct cw_token_key {
    bool is_public; /* an Ed25519 key, and else a shared secret */
    size_t size;
    uint8_t bytes[CW_MAX_TOKEN_SECRET_SIZE + 1];
} cw_token_key;

typedef struct cw_token_keys {
    cw_token_key items[CW_MAX_TOKEN_KEYS];
    uint32_t count;
} cw_token_keys;

typedef struct cw_token_rules {
    const cw_token_keys *keys;
    const char *audience;     /* or empty */
    uint32_t longest_seconds; /* until it expires */
} cw_token_rules;

typedef struct cw_token {
    char name[CW_MAX_NAME_SIZE + 1];
    uint8_t id[CW_TOKEN_ID_SIZE]; /* a hash of what was signed */
    int64_t expires_at;
    char *claims; /* JSON; the caller frees it */
} cw_token;

/* Dates are seconds since 1970. The error is for the client, and quotes nothing of the token. */
bool cw_token_verify(const cw_token_rules *rules, cw_bytes text, int64_t date, cw_token *token,
                     cw_error *error);

typedef struct cw_token_order {
    const char *name, *audience; /* the audience may be empty */
    const char *claims;          /* a JSON object of further claims, or NULL */
    int64_t expires_at;
    cw_entropy entropy;
} cw_token_order;

/* Signs with a shared secret. NULL for a bad name or claims. The caller frees the token. */
char *cw_token_sign(const cw_token_key *secret, const cw_token_order *order, cw_error *error);

/* The secret of a server that is given no keys: 64 hexadecimal digits, used as text. */
cw_token_keys cw_token_keys_derive(const cw_key_pair *server_key);
/* Reads a file's text: Ed25519 public keys in PEM, and shared secrets, one on each line. */
bool cw_token_keys_parse(const char *file, const char *text, cw_token_keys *keys, cw_error *error);
bool cw_token_keys_load(const char *path, cw_token_keys *keys, cw_error *error);
