#include <sodium.h>

#include "server/accounts/token.h"
#include "tests/unit/support/suite.h"

#define SECRET "a secret of thirty-two bytes or more"
#define HS256 "{\"alg\":\"HS256\"}"
#define DATE 1000

static void append_base64(cw_buffer *out, cw_bytes bytes) {
    char text[1024];
    sodium_bin2base64(text, sizeof text, bytes.data, bytes.size,
                      sodium_base64_VARIANT_URLSAFE_NO_PADDING);
    cw_write_bytes(out, text, strlen(text));
}

static cw_buffer sign(const char *header, const char *claims, cw_bytes secret) {
    cw_buffer token = {0};
    append_base64(&token, cw_bytes_of_text(header));
    cw_write_u8(&token, '.');
    append_base64(&token, cw_bytes_of_text(claims));
    uint8_t code[crypto_auth_hmacsha256_BYTES];
    crypto_auth_hmacsha256_state state;
    crypto_auth_hmacsha256_init(&state, secret.data, secret.size);
    crypto_auth_hmacsha256_update(&state, token.data, token.size);
    crypto_auth_hmacsha256_final(&state, code);
    cw_write_u8(&token, '.');
    append_base64(&token, (cw_bytes){code, sizeof code});
    return token;
}

/* The error's message is empty for a good token. */
static cw_error verify(const cw_token_keys *keys, const char *audience, cw_bytes text) {
    cw_error error = {""};
    cw_token token;
    if (cw_token_verify(&(cw_token_rules){keys, audience, 300}, text, DATE, &token, &error)) {
        CU_ASSERT_STRING_EQUAL(token.name, "ann");
        free(token.claims);
    }
    return error;
}

static cw_token_keys keys_of(const char *text) {
    cw_token_keys keys;
    CU_ASSERT_FATAL(cw_token_keys_parse("keys", text, &keys, NULL));
    return keys;
}

static void test_each_rule_names_its_cause(void) {
    const char *const cases[][4] = {
        {HS256, "{\"sub\":\"ann\",\"exp\":971}", "", ""},
        {HS256, "{\"sub\":\"ann\",\"exp\":970}", "", "expired"},
        {HS256, "{\"sub\":\"ann\",\"exp\":1330.0}", "", ""},
        {HS256, "{\"sub\":\"ann\",\"exp\":1331}", "", "lasts longer"},
        {HS256, "{\"sub\":\"ann\",\"exp\":1e300}", "", "lasts longer"},
        {HS256, "{\"sub\":\"ann\",\"exp\":\"1100\"}", "", "needs `exp`"},
        {HS256, "{\"sub\":\"ann\"}", "", "needs `exp`"},
        {HS256, "{\"sub\":\"ann\",\"exp\":1100,\"nbf\":1031}", "", "not valid yet"},
        {HS256, "{\"sub\":7,\"exp\":1100}", "", "`sub`"},
        {HS256, "{\"sub\":\"a\\nb\",\"exp\":1100}", "", "`sub`"},
        {HS256, "{\"sub\":\"ann\\u0000b\",\"exp\":1100}", "", "well-formed"},
        {HS256, "{\"sub\":\"bob\",\"sub\":\"ann\",\"exp\":1100}", "", "well-formed"},
        {HS256, "[]", "", "well-formed"},
        {HS256, "{\"sub\":\"ann\",\"exp\":1100,\"aud\":\"eu\"}", "eu", ""},
        {HS256, "{\"sub\":\"ann\",\"exp\":1100,\"aud\":[\"us\",\"eu\"]}", "eu", ""},
        {HS256, "{\"sub\":\"ann\",\"exp\":1100,\"aud\":\"us\"}", "eu", "`aud`"},
        {HS256, "{\"sub\":\"ann\",\"exp\":1100,\"aud\":\"us\"}", "", "`aud`"},
        {HS256, "{\"sub\":\"ann\",\"exp\":1100}", "eu", "`aud`"},
        {"{\"alg\":\"none\"}", "{\"sub\":\"ann\",\"exp\":1100}", "", "HS256 or EdDSA"},
        {"{\"alg\":\"EdDSA\"}", "{\"sub\":\"ann\",\"exp\":1100}", "", "signature"},
        {"{\"alg\":\"HS256\",\"crit\":[]}", "{\"sub\":\"ann\",\"exp\":1100}", "", "`crit`"},
    };
    cw_token_keys keys =
        keys_of("# old\r\nanother secret, which is long enough\r\n  " SECRET " \n");
    for (size_t i = 0; i < CW_COUNT_OF(cases); i++) {
        cw_buffer token = sign(cases[i][0], cases[i][1], cw_bytes_of_text(SECRET));
        cw_error error = verify(&keys, cases[i][2], cw_buffer_bytes(&token));
        CU_ASSERT(*cases[i][3] ? strstr(error.message, cases[i][3]) != NULL : !*error.message);
        cw_buffer_free(&token);
    }
}

static void test_no_cut_or_changed_token_passes(void) {
    cw_token_keys keys = keys_of(SECRET);
    cw_token_order order = {.name = "ann", .audience = "", .expires_at = DATE + 1};
    char *token = cw_token_sign(&keys.items[0], &order, NULL);
    cw_bytes whole = cw_bytes_of_text(token);
    CU_ASSERT_STRING_EQUAL(verify(&keys, "", whole).message, "");
    for (size_t i = 0; i < whole.size; i++) {
        CU_ASSERT(*verify(&keys, "", (cw_bytes){whole.data, i}).message);
        for (int bit = 0; bit < 7; bit++) {
            token[i] = (char)(token[i] ^ 1 << bit);
            CU_ASSERT(*verify(&keys, "", whole).message);
            token[i] = (char)(token[i] ^ 1 << bit);
        }
    }
    free(token);
}

static void test_a_public_key_is_never_a_shared_secret(void) {
    cw_token_keys keys = {.items = {{.is_public = true, .size = 32, .bytes = SECRET}}, .count = 1};
    cw_buffer token =
        sign(HS256, "{\"sub\":\"ann\",\"exp\":1100}", (cw_bytes){keys.items[0].bytes, 32});
    CU_ASSERT(strstr(verify(&keys, "", cw_buffer_bytes(&token)).message, "signature") != NULL);
    cw_buffer_free(&token);
}

static void test_a_bad_file_of_keys_names_its_line(void) {
    const char *const cases[][2] = {
        {"\n# nothing\n", "keys: there is no key"},
        {SECRET "\nshort\n", "keys:2: a shared secret must be"},
        {"\n\n-----BEGIN PRIVATE KEY----------------------\n", "keys:3: of keys, only"},
        {"ssh-ed25519 " SECRET, "keys:1: of keys, only"},
        {"-----BEGIN PUBLIC KEY-----\nAAAA\n-----END PUBLIC KEY-----", "not an Ed25519 key"},
        {"-----BEGIN PUBLIC KEY-----\nAAAA", "damaged"},
    };
    for (size_t i = 0; i < CW_COUNT_OF(cases); i++) {
        cw_token_keys keys;
        cw_error error = {""};
        CU_ASSERT_FALSE(cw_token_keys_parse("keys", cases[i][0], &keys, &error));
        CU_ASSERT_PTR_NOT_NULL(strstr(error.message, cases[i][1]));
    }
}

CW_TEST_MAIN(CW_TEST(test_each_rule_names_its_cause), CW_TEST(test_no_cut_or_changed_token_passes),
             CW_TEST(test_a_public_key_is_never_a_shared_secret),
             CW_TEST(test_a_bad_file_of_keys_names_its_line))
