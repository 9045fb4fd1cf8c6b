#include "common/wire/keys.h"

#include <sodium.h>
#include <string.h>

#define WHITE_SPACE " \t\r\n"

cw_key_pair cw_key_pair_of_secret(const cw_key *secret_key) {
    cw_key_pair pair = {.secret_key = *secret_key};
    crypto_scalarmult_base(pair.public_key.bytes, secret_key->bytes);
    return pair;
}

cw_key_pair cw_key_pair_generate(cw_entropy entropy) {
    cw_key secret_key;
    cw_entropy_fill(entropy, &secret_key, sizeof secret_key);
    cw_key_pair pair = cw_key_pair_of_secret(&secret_key);
    sodium_memzero(&secret_key, sizeof secret_key);
    return pair;
}

cw_key_text cw_key_format(const cw_key *key) {
    cw_key_text out;
    sodium_bin2hex(out.text, sizeof out.text, key->bytes, sizeof key->bytes);
    return out;
}

bool cw_key_parse(const char *text, cw_key *key, cw_error *error) {
    text += strspn(text, WHITE_SPACE);
    size_t digits = strcspn(text, WHITE_SPACE);
    const char *rest = text + digits + strspn(text + digits, WHITE_SPACE);
    if (digits != 2 * sizeof key->bytes || *rest ||
        sodium_hex2bin(key->bytes, sizeof key->bytes, text, digits, NULL, NULL, NULL) != 0) {
        return cw_fail(error, "a key is %zu hexadecimal digits", 2 * sizeof key->bytes);
    }
    return true;
}

static void mix_key(cw_key *mixed, const cw_key *lasting, const cw_key *ephemeral) {
    crypto_generichash(mixed->bytes, CW_KEY_SIZE, ephemeral->bytes, CW_KEY_SIZE, lasting->bytes,
                       CW_KEY_SIZE);
}

static void mix_and_wipe(cw_session_keys *keys, cw_session_keys halves[2]) {
    mix_key(&keys->sending, &halves[0].sending, &halves[1].sending);
    mix_key(&keys->receiving, &halves[0].receiving, &halves[1].receiving);
    sodium_memzero(halves, 2 * sizeof *halves);
}

static bool exchange_as_client(const cw_key_pair *own, const cw_key *peer, cw_session_keys *keys) {
    return crypto_kx_client_session_keys(keys->receiving.bytes, keys->sending.bytes,
                                         own->public_key.bytes, own->secret_key.bytes,
                                         peer->bytes) == 0;
}

static bool exchange_as_server(const cw_key_pair *own, const cw_key *peer, cw_session_keys *keys) {
    return crypto_kx_server_session_keys(keys->receiving.bytes, keys->sending.bytes,
                                         own->public_key.bytes, own->secret_key.bytes,
                                         peer->bytes) == 0;
}

bool cw_derive_client_keys(const cw_key_pair *client, const cw_key *server,
                           const cw_key *server_ephemeral, cw_session_keys *keys) {
    cw_session_keys halves[2] = {0};
    bool is_sound = exchange_as_client(client, server, &halves[0]) &&
                    exchange_as_client(client, server_ephemeral, &halves[1]);
    mix_and_wipe(keys, halves);
    return is_sound;
}

bool cw_derive_server_keys(const cw_key_pair *server, const cw_key_pair *server_ephemeral,
                           const cw_key *client, cw_session_keys *keys) {
    cw_session_keys halves[2] = {0};
    bool is_sound = exchange_as_server(server, client, &halves[0]) &&
                    exchange_as_server(server_ephemeral, client, &halves[1]);
    mix_and_wipe(keys, halves);
    return is_sound;
}
