#include "server/gateway/key_file.h"

#include <sodium.h>
#include <stdio.h>
#include <string.h>

#include "common/core/alloc.h"
#include "server/gateway/secret_file.h"

/* The file is one line: this label, the secret key, and the public key, which reveals damage. */
#define LABEL "cellwright-secret-key"

static const cw_secret_file key_file = {"server.key", "the server's key"};

static bool parse(const char *text, cw_key_pair *key) {
    cw_key_text secret;
    cw_key_pair written;
    int end = 0;
    bool is_sound = sscanf(text, " " LABEL " %64s%n", secret.text, &end) == 1 &&
                    cw_key_parse(secret.text, &written.secret_key, NULL) &&
                    cw_key_parse(text + end, &written.public_key, NULL);
    if (is_sound) {
        *key = cw_key_pair_of_secret(&written.secret_key);
        is_sound = memcmp(&key->public_key, &written.public_key, sizeof(cw_key)) == 0;
    }
    sodium_memzero(&secret, sizeof secret);
    sodium_memzero(&written, sizeof written);
    return is_sound;
}

static void make_key(cw_secret_text *line) {
    struct {
        cw_key_pair pair;
        cw_key_text secret_key, public_key;
    } made = {.pair = cw_key_pair_generate((cw_entropy){0})};
    made.secret_key = cw_key_format(&made.pair.secret_key);
    made.public_key = cw_key_format(&made.pair.public_key);
    snprintf(line->text, sizeof line->text, LABEL " %s %s", made.secret_key.text,
             made.public_key.text);
    sodium_memzero(&made, sizeof made);
}

static bool load(const char *folder, cw_secret_file which, cw_key_pair *key, cw_error *error) {
    cw_secret_text file;
    if (!cw_secret_file_read(folder, which, &file, error)) {
        return false;
    }
    bool is_sound = parse(file.text, key);
    sodium_memzero(&file, sizeof file);
    return is_sound || cw_fail(error,
                               "%s/%s: the server's key is damaged; restore it from a backup, or "
                               "delete it to get a new one, which every client must then be given",
                               folder, which.name);
}

bool cw_key_file_load_or_create(const char *data_folder, cw_key_pair *key, cw_error *error) {
    return cw_secret_file_ensure(data_folder, key_file, make_key, error) &&
           load(data_folder, key_file, key, error);
}

bool cw_key_file_load(const char *path, cw_key_pair *key, cw_error *error) {
    const char *slash = strrchr(path, '/');
    char *folder = slash ? cw_copy_bytes(path, (size_t)(slash - path)) : cw_copy_string(".");
    cw_secret_file which = {slash ? slash + 1 : path, key_file.description};
    bool is_loaded = load(folder, which, key, error);
    free(folder);
    return is_loaded;
}
