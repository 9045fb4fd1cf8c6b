#include "client/resource/asset.h"

#include <sys/stat.h>
#include <uv.h>

#include "common/core/alloc.h"
#include "common/core/text.h"

enum {
    READ_SIZE = 1 << 24
};

static bool climbs(const char *name) {
    for (const char *part = name; *part; part += *part == '/') {
        size_t length = strcspn(part, "/");
        if (length == 2 && strncmp(part, "..", 2) == 0) {
            return true;
        }
        part += length;
    }
    return false;
}

bool cw_name_check(const char *name, size_t size, const char *folder_label, cw_error *error) {
    if (!size || size > CW_MAX_ASSET_NAME_SIZE) {
        return cw_fail(error, "a name has from 1 to %d bytes", CW_MAX_ASSET_NAME_SIZE);
    }
    if (!cw_is_printable(name, size)) {
        return cw_fail(error, "the name has a control character, or is not UTF-8");
    }
    if (strchr(name, '\\')) {
        return cw_fail(error, "the name has a backslash; separate folders with /");
    }
    if (name[0] == '/' || name[1] == ':' || climbs(name)) {
        return cw_fail(error, "the name escapes %s", folder_label);
    }
    return true;
}

bool cw_asset_name_check(const char *name, size_t size, cw_error *error) {
    return cw_name_check(name, size, "the assets folder", error);
}

/* The caller frees it. */
static char *real_path(const char *path, cw_error *error) {
    uv_fs_t request;
    int status = uv_fs_realpath(NULL, &request, path, NULL);
    char *real = status < 0 ? NULL : cw_copy_string(request.ptr);
    uv_fs_req_cleanup(&request);
    if (!real) {
        cw_fail(error, "%s: %s", path, uv_strerror(status));
    }
    return real;
}

static bool is_separator(char c) {
#ifdef _WIN32
    return c == '\\';
#else
    return c == '/';
#endif
}

static bool is_inside(const char *path, const char *folder) {
    size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 &&
           (!path[length] || is_separator(path[length]) || is_separator(folder[length - 1]));
}

static bool read_all(uv_file file, size_t max_size, cw_buffer *out, cw_error *error) {
    uv_fs_t request;
    int status = uv_fs_fstat(NULL, &request, file, NULL);
    uv_stat_t facts = request.statbuf;
    uv_fs_req_cleanup(&request);
    if (status < 0 || !S_ISREG(facts.st_mode)) {
        return cw_fail(error, "it is not an ordinary file");
    }
    if (facts.st_size > max_size) {
        return cw_fail(error, "it is larger than the limit of %zu bytes", max_size);
    }
    size_t size = (size_t)facts.st_size;
    *out = (cw_buffer){.data = cw_alloc(size + 1, 1), .capacity = size + 1};
    while (out->size < size) {
        size_t left = size - out->size;
        uv_buf_t room =
            uv_buf_init((char *)out->data + out->size, left < READ_SIZE ? left : READ_SIZE);
        status = uv_fs_read(NULL, &request, file, &room, 1, -1, NULL);
        uv_fs_req_cleanup(&request);
        if (status <= 0) {
            cw_buffer_free(out);
            return cw_fail(error, "%s", status ? uv_strerror(status) : "it shrank while read");
        }
        out->size += (size_t)status;
    }
    return true;
}

static bool read_path(const char *path, size_t max_size, cw_buffer *out, cw_error *error) {
    uv_fs_t request;
    /* Opening a FIFO would otherwise wait for a writer. */
    uv_file file = uv_fs_open(NULL, &request, path, UV_FS_O_RDONLY | UV_FS_O_NONBLOCK, 0, NULL);
    uv_fs_req_cleanup(&request);
    if (file < 0) {
        return cw_fail(error, "%s: %s", path, uv_strerror(file));
    }
    bool is_read = read_all(file, max_size, out, error);
    uv_fs_close(NULL, &request, file, NULL);
    uv_fs_req_cleanup(&request);
    return is_read;
}

char *cw_path_inside(const char *folder, const char *name, const char *folder_label,
                     cw_error *error) {
    char *joined = cw_format("%s/%s", folder, name);
    char *path = real_path(joined, error);
    char *root = path ? real_path(folder, error) : NULL;
    if (!root || !(is_inside(path, root) || cw_fail(error, "a link escapes %s", folder_label))) {
        free(path);
        path = NULL;
    }
    free(root);
    free(joined);
    return path;
}

bool cw_asset_read(const char *folder, const char *name, size_t max_size, cw_buffer *out,
                   cw_error *error) {
    char *path = cw_path_inside(folder, name, "the assets folder", error);
    bool is_read = path && read_path(path, max_size, out, error);
    free(path);
    return is_read;
}
