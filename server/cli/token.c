/* `cellwright token`: signs login tokens, as a game's backend would. */
#include <stdio.h>
#include <time.h>

#include "server/accounts/token.h"
#include "server/cli/commands.h"
#include "server/cli/options.h"
#include "server/gateway/key_file.h"

static bool find_secret(const char *data, const char *file, cw_token_key *secret, cw_error *error) {
    cw_token_keys keys;
    cw_key_pair server_key;
    if (file ? !cw_token_keys_load(file, &keys, error)
             : !cw_key_file_load_or_create(data, &server_key, error)) {
        return false;
    }
    if (!file) {
        keys = cw_token_keys_derive(&server_key);
    }
    for (uint32_t i = 0; i < keys.count; i++) {
        if (!keys.items[i].is_public) {
            *secret = keys.items[i];
            return true;
        }
    }
    return cw_fail(error, "%s: it has only public keys, which cannot sign", file);
}

static int print_tokens(const char *command, const cw_token_key *secret, cw_token_order order,
                        uint64_t count) {
    const char *stem = order.name;
    for (uint64_t i = 0; i < (count ? count : 1); i++) {
        char *name = count ? cw_format("%s%u", stem, (unsigned)i) : cw_copy_string(stem);
        order.name = name;
        cw_error error;
        char *token = cw_token_sign(secret, &order, &error);
        free(name);
        if (!token) {
            return cw_usage_error(command, "%s", error.message);
        }
        puts(token);
        free(token);
    }
    return CW_EXIT_OK;
}

int cw_command_token(int argc, char **argv) {
    const char *data = "data";
    const char *keys = NULL;
    cw_token_order order = {.audience = ""};
    uint64_t seconds = 60;
    uint64_t count = 0;
    bool prints_secret = false;
    const cw_option options[] = {
        {"[NAME]", .text = &order.name, .help = "who may log in with it"},
        {"--data", "DIR", .text = &data, .help = "the server's data folder (default: data)"},
        {"--keys", "FILE", .text = &keys,
         .help = "sign with the first shared secret of accounts.token_keys instead"},
        {"--seconds", "N", .integer = &seconds, .minimum = 1, .maximum = 86400,
         .help = "how long it lasts (default 60)"},
        {"--audience", "TEXT", .text = &order.audience, .help = "for accounts.token_audience"},
        {"--claims", "JSON", .text = &order.claims, .help = "an object that scripts can read"},
        {"--count", "N", .integer = &count, .minimum = 1, .maximum = 1e6,
         .help = "one for each of NAME0, NAME1 and so on, for `bots`"},
        {"--secret", .flag = &prints_secret,
         .help = "print the HS256 secret, for a backend to sign with"},
    };
    int status;
    if (!cw_parse_options(argc, argv, "Prints a signed token that logs a client in once.", options,
                          CW_COUNT_OF(options), &status)) {
        return status;
    }
    if (prints_secret == (order.name != NULL)) {
        return cw_usage_error(argv[0], "give either a NAME or --secret");
    }
    cw_token_key secret = {0};
    cw_error error;
    if (!find_secret(data, keys, &secret, &error)) {
        return cw_command_error(argv[0], "%s", error.message);
    }
    if (prints_secret) {
        printf("%.*s\n", (int)secret.size, (const char *)secret.bytes);
        return CW_EXIT_OK;
    }
    order.expires_at = (int64_t)time(NULL) + (int64_t)seconds;
    return print_tokens(argv[0], &secret, order, count);
}
