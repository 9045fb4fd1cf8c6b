/* X25519 key pairs, and the keys of a session. */
#pragma once

#include "common/core/error.h"
#include "common/wire/entropy.h"
#include "common/wire/protocol.h"

typedef struct cw_key {
    uint8_t bytes[CW_KEY_SIZE];
} cw_key;

typedef struct cw_key_pair {
    cw_key public_key, secret_key;
} cw_key_pair;

typedef struct cw_key_text {
    char text[2 * CW_KEY_SIZE + 1];
} cw_key_text;

typedef struct cw_session_keys {
    cw_key sending, receiving;
} cw_session_keys;

cw_key_pair cw_key_pair_generate(cw_entropy entropy);
cw_key_pair cw_key_pair_of_secret(const cw_key *secret_key);

/* 64 hexadecimal digits. */
cw_key_text cw_key_format(const cw_key *key);
/* Takes either case, with white space around it. */
bool cw_key_parse(const char *text, cw_key *key, cw_error *error);

/* Each mixes two exchanges: one with the server's lasting key, which proves who it is, and one with
 * its ephemeral key, which makes the result fresh. False if the peer's key is a weak one. */
bool cw_derive_client_keys(const cw_key_pair *client, const cw_key *server,
                           const cw_key *server_ephemeral, cw_session_keys *keys);
bool cw_derive_server_keys(const cw_key_pair *server, const cw_key_pair *server_ephemeral,
                           const cw_key *client, cw_session_keys *keys);
