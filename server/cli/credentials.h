/* The password or the tokens of `client` and `bots`: from an argument, a file or the environment.
 */
#pragma once

#include "client/include/cellwright/client.h"
#include "common/core/array.h"
#include "common/core/buffer.h"

typedef struct cw_credentials {
    /* From the command line. */
    const char *password, *password_file, *token, *token_file;
    bool registers;

    cw_credential kind;
    CW_ARRAY(const char *) secrets; /* one password, or a token for each client */
    cw_buffer text;
} cw_credentials;

#define CW_CREDENTIAL_OPTIONS(given)                                                               \
    {"--password", "TEXT", .text = &(given)->password,                                             \
     .help = "other users can see arguments: prefer the file, or CELLWRIGHT_PASSWORD"},            \
        {"--password-file", "FILE", .text = &(given)->password_file,                               \
         .help = "read the password from its first line"},                                         \
        {"--register", .flag = &(given)->registers,                                                \
         .help = "with a password: make the account if there is none"},                            \
        {"--token", "TOKEN", .text = &(given)->token,                                              \
         .help = "log in with a signed token, as does CELLWRIGHT_TOKEN"},                          \
    {                                                                                              \
        "--token-file", "FILE", .text = &(given)->token_file,                                      \
                                .help = "read tokens from it, one for each client"                 \
    }

/* Fills the last three fields for `count` clients. Returns an exit status, having said why. */
int cw_credentials_read(cw_credentials *credentials, const char *command, uint32_t count);
void cw_credentials_give(const cw_credentials *credentials, cw_client *client, uint32_t index);
void cw_credentials_free(cw_credentials *credentials);
