#include "server/cli/credentials.h"

#include <errno.h>
#include <sodium.h>
#include <stdio.h>

#include "common/source/encoding.h"
#include "common/wire/protocol.h"
#include "server/cli/commands.h"
#include "server/cli/options.h"

#define BLANKS " \t\r\n"

enum {
    MAX_FILE_SIZE = 64 * 1024 * 1024
};

/* It may be a pipe, since that is how a secret stays off the disk. */
static int read_file(const char *command, const char *path, cw_buffer *text) {
    FILE *file = fopen(path, "rb");
    if (!file) {
        return cw_command_error(command, "%s: cannot read it: %s", path, strerror(errno));
    }
    cw_buffer raw = {0};
    char block[4096];
    while (!feof(file) && !ferror(file) && raw.size <= MAX_FILE_SIZE) {
        cw_write_bytes(&raw, block, fread(block, 1, sizeof block, file));
    }
    int status = CW_EXIT_OK;
    if (ferror(file)) {
        status = cw_command_error(command, "%s: cannot read it: %s", path, strerror(errno));
    } else if (raw.size > MAX_FILE_SIZE) {
        status = cw_command_error(command, "%s: it is over %d bytes", path, MAX_FILE_SIZE);
    } else {
        cw_decode_text(cw_buffer_bytes(&raw), text);
    }
    fclose(file);
    cw_buffer_free(&raw);
    return status;
}

static const char *from_environment(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static int split_tokens(cw_credentials *self, const char *command, uint32_t count) {
    char *rest = NULL;
    for (char *token = strtok_r((char *)self->text.data, BLANKS, &rest); token;
         token = strtok_r(NULL, BLANKS, &rest)) {
        cw_array_push(&self->secrets, token);
    }
    if (self->secrets.count < count) {
        return cw_usage_error(command, "each client needs a token of its own: %u needed, %u given",
                              count, self->secrets.count);
    }
    return CW_EXIT_OK;
}

static int take_password(cw_credentials *self, const char *command) {
    char *password = (char *)self->text.data;
    password[strcspn(password, "\r\n")] = '\0';
    cw_array_push(&self->secrets, password);
    if (!*password || strlen(password) > CW_MAX_PASSWORD_SIZE) {
        return cw_usage_error(command, "a password must be 1 to %d bytes", CW_MAX_PASSWORD_SIZE);
    }
    return CW_EXIT_OK;
}

int cw_credentials_read(cw_credentials *self, const char *command, uint32_t count) {
    if (!self->password && !self->password_file && !self->token && !self->token_file) {
        self->password = from_environment("CELLWRIGHT_PASSWORD");
        self->token = from_environment("CELLWRIGHT_TOKEN");
    }
    int passwords = (self->password != NULL) + (self->password_file != NULL);
    int tokens = (self->token != NULL) + (self->token_file != NULL);
    if (passwords + tokens > 1) {
        return cw_usage_error(command, "give one password or one source of tokens, not several");
    }
    if (self->registers && !passwords) {
        return cw_usage_error(command, "--register needs a password");
    }
    if (passwords + tokens == 0) {
        return CW_EXIT_OK;
    }
    const char *text = tokens ? self->token : self->password;
    int status = CW_EXIT_OK;
    if (text) {
        cw_write_bytes(&self->text, text, strlen(text));
    } else {
        status = read_file(command, tokens ? self->token_file : self->password_file, &self->text);
    }
    if (status != CW_EXIT_OK) {
        return status;
    }
    cw_write_u8(&self->text, 0);
    self->kind = tokens            ? CW_CREDENTIAL_TOKEN
                 : self->registers ? CW_CREDENTIAL_NEW_PASSWORD
                                   : CW_CREDENTIAL_PASSWORD;
    return tokens ? split_tokens(self, command, count) : take_password(self, command);
}

void cw_credentials_give(const cw_credentials *self, cw_client *client, uint32_t index) {
    if (self->kind != CW_CREDENTIAL_NONE) {
        cw_client_set_credential(
            client, self->kind, self->secrets.items[self->kind == CW_CREDENTIAL_TOKEN ? index : 0]);
    }
}

void cw_credentials_free(cw_credentials *self) {
    if (self->text.data) {
        sodium_memzero(self->text.data, self->text.size);
    }
    cw_buffer_free(&self->text);
    cw_array_free(&self->secrets);
}
