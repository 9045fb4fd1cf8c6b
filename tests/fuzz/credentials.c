/* Login tokens, and the text of keys and addresses. */
#include <sodium.h>

#include "common/wire/address.h"
#include "server/accounts/token.h"
#include "tests/fuzz/fixtures.h"
#include "tests/fuzz/modes.h"

#define BASE64 sodium_base64_VARIANT_URLSAFE_NO_PADDING

enum {
    DATE = 1000000
};

static void write_base64(cw_buffer *out, cw_bytes bytes) {
    size_t room = sodium_base64_encoded_len(bytes.size, BASE64);
    sodium_bin2base64((char *)cw_buffer_extend(out, room), room, bytes.data, bytes.size, BASE64);
    out->size--;
}

static void sign(const cw_token_key *secret, cw_bytes header, cw_bytes claims, cw_buffer *out) {
    write_base64(out, header);
    cw_write_u8(out, '.');
    write_base64(out, claims);
    uint8_t code[crypto_auth_hmacsha256_BYTES];
    crypto_auth_hmacsha256_state state;
    crypto_auth_hmacsha256_init(&state, secret->bytes, secret->size);
    crypto_auth_hmacsha256_update(&state, out->data, out->size);
    crypto_auth_hmacsha256_final(&state, code);
    cw_write_u8(out, '.');
    write_base64(out, (cw_bytes){code, sizeof code});
}

/* One piece is a whole token. Two are a header and claims, which are signed properly. */
static bool run_token(const fuzz_input *input) {
    cw_token_keys keys = cw_token_keys_derive(fuzz_server_key());
    keys.items[keys.count++] = (cw_token_key){.is_public = true, .size = CW_KEY_SIZE};
    cw_buffer made = {0};
    if (input->count > 1) {
        sign(&keys.items[0], input->items[0], input->items[1], &made);
    }
    cw_token token;
    cw_error error;
    bool is_taken =
        cw_token_verify(&(cw_token_rules){&keys, "game", 600},
                        made.size ? cw_buffer_bytes(&made) : input->items[0], DATE, &token, &error);
    if (is_taken) {
        FUZZ_REQUIRE(*token.name && token.expires_at > DATE - CW_TOKEN_LEEWAY_SECONDS - 1);
        free(token.claims);
    }
    cw_buffer_free(&made);
    return is_taken;
}

static void make_token_seeds(void) {
    cw_bytes header = cw_bytes_of_text("{\"alg\":\"HS256\",\"typ\":\"JWT\"}");
    cw_bytes claims = cw_bytes_of_text(
        "{\"sub\":\"ann\",\"exp\":1000060,\"nbf\":9e5,\"aud\":[\"game\"],\"x\":{\"y\":[null]}}");
    fuzz_seed_piece(header);
    fuzz_seed_piece(claims);
    fuzz_seed_end();
    cw_token_keys keys = cw_token_keys_derive(fuzz_server_key());
    cw_buffer whole = {0};
    sign(&keys.items[0], header, claims, &whole);
    fuzz_seed_buffer(&whole);
    fuzz_seed_end();
}

/* None of these looks a name up. */
static bool run_key_text(const fuzz_input *input) {
    char *text = cw_copy_bytes(input->items[0].data, input->items[0].size);
    cw_error error;
    cw_token_keys keys;
    cw_key key;
    cw_address address, again;
    bool is_address = cw_address_parse(text, &address, &error);
    if (is_address && !address.scope) {
        FUZZ_REQUIRE(cw_address_parse(cw_address_format(&address).text, &again, &error));
        FUZZ_REQUIRE(cw_address_equals(&address, &again));
    }
    bool is_key = cw_key_parse(text, &key, &error);
    bool has_keys = cw_token_keys_parse("keys", text, &keys, &error);
    free(text);
    return is_address || is_key || has_keys;
}

static void make_key_text_seeds(void) {
    cw_key_text key = cw_key_format(&fuzz_server_key()->public_key);
    const char *const texts[] = {
        key.text, "127.0.0.1:4000", "[::1]:80",
        ("# two keys\n-----BEGIN PUBLIC KEY-----\n"
         "MCowBQYDK2VwAyEAWGZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmY=\n"
         "-----END PUBLIC KEY-----\r\na shared secret, which is long enough\n")};
    for (size_t i = 0; i < CW_COUNT_OF(texts); i++) {
        fuzz_seed_piece(cw_bytes_of_text(texts[i]));
        fuzz_seed_end();
    }
}

const fuzz_mode fuzz_token = {"token", run_token, make_token_seeds};
const fuzz_mode fuzz_key_text = {"key text", run_key_text, make_key_text_seeds};
