#include "server/admin/data_files.h"

#include <errno.h>
#include <sodium.h>
#include <stdio.h>
#include <unistd.h>

#include "common/source/files.h"
#include "server/gateway/secret_file.h"

#define TOKEN_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~+="
#define BLANKS " \t\r\n"

enum {
    RANDOM_SIZE = 32,
    SHORT_RANDOM_SIZE = 16,
    MIN_TOKEN_LENGTH = 16,
};

static const cw_secret_file token_file = {"admin.token", "the admin token"};

bool cw_admin_token_load(const char *data, cw_admin_token *token, cw_error *error) {
    cw_secret_text file;
    if (!cw_secret_file_read(data, token_file, &file, error)) {
        return false;
    }
    const char *start = file.text + strspn(file.text, BLANKS);
    size_t length = strspn(start, TOKEN_CHARACTERS);
    bool is_sound = length >= MIN_TOKEN_LENGTH && length < sizeof token->text &&
                    !start[length + strspn(start + length, BLANKS)];
    *token = (cw_admin_token){0};
    memcpy(token->text, start, is_sound ? length : 0);
    sodium_memzero(&file, sizeof file);
    return is_sound ||
           cw_fail(error,
                   "%s/%s: the admin token must be one word of %d to %zu letters, digits and "
                   "-._~+= in ASCII; delete the file, and the server will make a new one",
                   data, token_file.name, MIN_TOKEN_LENGTH, sizeof token->text - 1);
}

static void make_token(cw_secret_text *file) {
    uint8_t bytes[RANDOM_SIZE];
    randombytes_buf(bytes, sizeof bytes);
    sodium_bin2hex(file->text, sizeof file->text, bytes, sizeof bytes);
    sodium_memzero(bytes, sizeof bytes);
}

cw_admin_token cw_admin_token_generate(void) {
    uint8_t bytes[SHORT_RANDOM_SIZE];
    cw_admin_token token = {0};
    randombytes_buf(bytes, sizeof bytes);
    sodium_bin2base64(token.text, sizeof token.text, bytes, sizeof bytes,
                      sodium_base64_VARIANT_URLSAFE_NO_PADDING);
    return token;
}

bool cw_admin_token_load_or_create(const char *data, cw_admin_token *token, cw_error *error) {
    return cw_secret_file_ensure(data, token_file, make_token, error) &&
           cw_admin_token_load(data, token, error);
}

static char *address_path(const char *data) {
    return cw_format("%s/admin.address", data);
}

bool cw_admin_note_address(const char *data, cw_address address, cw_error *error) {
    /* A listener on every address is reached by loopback. */
    if (sodium_is_zero(address.host, sizeof address.host)) {
        address = (cw_address){.host = {127, 0, 0, 1}, .port = address.port, .version = 4};
    }
    cw_address_text shown = cw_address_format(&address);
    char *path = address_path(data);
    FILE *file = fopen(path, "we");
    bool is_written = file && fprintf(file, "%s\n", shown.text) > 0;
    is_written = (file && fclose(file) == 0 && is_written) ||
                 cw_fail(error, "%s: cannot write it: %s", path, strerror(errno));
    free(path);
    return is_written;
}

void cw_admin_forget_address(const char *data) {
    char *path = address_path(data);
    unlink(path);
    free(path);
}

bool cw_admin_read_address(const char *data, cw_address *address, cw_error *error) {
    char *path = address_path(data);
    cw_buffer file = {0};
    bool is_read =
        cw_read_regular_file(path, sizeof(cw_address_text), &file, NULL) ||
        cw_fail(error, "no server is running on the data folder '%s'; give --data or --admin",
                data);
    cw_write_u8(&file, 0);
    char *text = (char *)file.data;
    text[strcspn(text, BLANKS)] = 0;
    is_read = is_read && cw_address_resolve(text, address, error);
    cw_buffer_free(&file);
    free(path);
    return is_read;
}
