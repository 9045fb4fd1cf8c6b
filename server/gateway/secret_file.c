#include "server/gateway/secret_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sodium.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/source/files.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static bool fail_with_errno(cw_error *error, const char *path, const char *action,
                            const char *what) {
    return cw_fail(error, "%s: cannot %s %s: %s", path, action, what, strerror(errno));
}

static bool read_text(int file, const char *path, const char *what, char *text, cw_error *error) {
    struct stat status;
    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode)) {
        return cw_fail(error, "%s: %s is not a regular file", path, what);
    }
    if (status.st_mode & (S_IRWXG | S_IRWXO)) {
        return cw_fail(error, "%s: other users can reach %s; chmod it to 600", path, what);
    }
    if (read(file, text, sizeof(cw_secret_text) - 1) < 0) {
        return fail_with_errno(error, path, "read", what);
    }
    size_t length = strlen(text);
    if ((off_t)length != status.st_size) {
        text[0] = 0;
    } else if (strncmp(text, BYTE_ORDER_MARK, 3) == 0) {
        memmove(text, text + 3, length - 2);
    }
    return true;
}

bool cw_secret_file_read(const char *folder, cw_secret_file file, cw_secret_text *out,
                         cw_error *error) {
    *out = (cw_secret_text){0};
    char *path = cw_format("%s/%s", folder, file.name);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    bool is_read = descriptor >= 0 ? read_text(descriptor, path, file.description, out->text, error)
                                   : fail_with_errno(error, path, "read", file.description);
    if (descriptor >= 0) {
        close(descriptor);
    }
    free(path);
    return is_read;
}

/* Unlike a rename, a link never replaces the file of a process that got there first. File systems
 * without links get the next best thing. */
static bool publish(const char *draft, const char *path) {
    if (link(draft, path) == 0 || errno == EEXIST) {
        return true;
    }
    return renameat2(AT_FDCWD, draft, AT_FDCWD, path, RENAME_NOREPLACE) == 0 || errno == EEXIST;
}

static bool create(const char *path, const cw_secret_text *line, const char *what,
                   cw_error *error) {
    char *draft = cw_format("%s.XXXXXX", path);
    int file = mkostemp(draft, O_CLOEXEC);
    bool is_created = (file >= 0 && dprintf(file, "%s\n", line->text) > 0 && fsync(file) == 0 &&
                       publish(draft, path)) ||
                      fail_with_errno(error, path, "write", what);
    if (file >= 0) {
        close(file);
        unlink(draft);
    }
    free(draft);
    return is_created;
}

bool cw_secret_file_ensure(const char *folder, cw_secret_file file,
                           void (*make)(cw_secret_text *line), cw_error *error) {
    if (!*folder) {
        return cw_fail(error, "the data folder's name is empty");
    }
    char *path = cw_format("%s/%s", folder, file.name);
    struct stat status;
    bool exists = lstat(path, &status) == 0 || errno != ENOENT;
    if (!exists && cw_make_private_folders(folder, error)) {
        cw_secret_text line;
        make(&line);
        exists = create(path, &line, file.description, error);
        sodium_memzero(&line, sizeof line);
        cw_sync_folder(folder);
    }
    free(path);
    return exists;
}
