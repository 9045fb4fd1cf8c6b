#include "server/gateway/key_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sodium.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/source/files.h"

/* The file is one line: this label, the secret key, and the public key, which reveals damage. */
#define LABEL "cellwright-secret-key"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum {
    MAX_FILE_SIZE = 512
};

static bool fail_with_errno(cw_error *error, const char *action, const char *path) {
    return cw_fail(error, "%s: cannot %s: %s", path, action, strerror(errno));
}

static bool parse(const char *text, cw_key_pair *key) {
    cw_key_text secret;
    cw_key_pair written;
    int end = 0;
    text += strncmp(text, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0;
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

static bool read_key(int file, const char *path, cw_key_pair *key, cw_error *error) {
    struct stat status;
    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode)) {
        return cw_fail(error, "%s: the server's key is not a regular file", path);
    }
    if (status.st_mode & (S_IRWXG | S_IRWXO)) {
        return cw_fail(error, "%s: other users can reach the server's key; chmod it to 600", path);
    }
    char text[MAX_FILE_SIZE + 1] = "";
    if (read(file, text, MAX_FILE_SIZE) < 0) {
        return fail_with_errno(error, "read the server's key", path);
    }
    bool is_sound = (off_t)strlen(text) == status.st_size && parse(text, key);
    sodium_memzero(text, sizeof text);
    return is_sound || cw_fail(error,
                               "%s: the server's key is damaged; restore it from a backup, or "
                               "delete it to get a new one, which every client must then be given",
                               path);
}

static bool load(const char *path, cw_key_pair *key, cw_error *error) {
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0) {
        return fail_with_errno(error, "read the server's key", path);
    }
    bool is_loaded = read_key(file, path, key, error);
    close(file);
    return is_loaded;
}

static bool write_new_key(int file) {
    struct {
        cw_key_pair pair;
        cw_key_text secret_key, public_key;
    } made = {.pair = cw_key_pair_generate((cw_entropy){0})};
    made.secret_key = cw_key_format(&made.pair.secret_key);
    made.public_key = cw_key_format(&made.pair.public_key);
    bool is_written =
        dprintf(file, LABEL " %s %s\n", made.secret_key.text, made.public_key.text) > 0;
    sodium_memzero(&made, sizeof made);
    return is_written && fsync(file) == 0;
}

/* Unlike a rename, a link never replaces the key of a process that got there first. File systems
 * without links get the next best thing. */
static bool publish(const char *draft, const char *path) {
    if (link(draft, path) == 0 || errno == EEXIST) {
        return true;
    }
    return renameat2(AT_FDCWD, draft, AT_FDCWD, path, RENAME_NOREPLACE) == 0 || errno == EEXIST;
}

static void sync_folder(const char *folder) {
    int file = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (file >= 0) {
        fsync(file);
        close(file);
    }
}

static bool create(const char *folder, const char *path, cw_error *error) {
    char *draft = cw_format("%s.XXXXXX", path);
    int file = mkostemp(draft, O_CLOEXEC);
    bool is_created = (file >= 0 && write_new_key(file) && publish(draft, path)) ||
                      fail_with_errno(error, "write the server's key", path);
    if (file >= 0) {
        close(file);
        unlink(draft);
        sync_folder(folder);
    }
    free(draft);
    return is_created;
}

bool cw_key_file_load_or_create(const char *data_folder, cw_key_pair *key, cw_error *error) {
    if (!*data_folder) {
        return cw_fail(error, "the data folder's name is empty");
    }
    char *path = cw_format("%s/server.key", data_folder);
    struct stat status;
    bool exists = lstat(path, &status) == 0 || errno != ENOENT;
    bool is_loaded = (exists || (cw_make_private_folders(data_folder, error) &&
                                 create(data_folder, path, error))) &&
                     load(path, key, error);
    free(path);
    return is_loaded;
}
