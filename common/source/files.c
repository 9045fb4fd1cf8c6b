#include "common/source/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/core/names.h"

char *cw_join_path(cw_arena *arena, const char *folder, const char *name) {
    size_t folder_size = strlen(folder);
    size_t size = folder_size + strlen(name) + 2;
    char *path = cw_arena_alloc(arena, size);
    bool needs_slash = folder_size && folder[folder_size - 1] != '/';
    snprintf(path, size, "%s%s%s", folder, needs_slash ? "/" : "", name);
    return path;
}

bool cw_path_exists(const char *path) {
    struct stat status;
    return stat(path, &status) == 0;
}

bool cw_path_is_file(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool cw_path_is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool cw_read_regular_file(const char *path, size_t limit, cw_buffer *out, cw_error *error) {
    struct stat status;
    if (stat(path, &status) != 0) {
        int cause = errno;
        cw_arena arena = {0};
        cw_fail(error, "cannot read it: %s%s", strerror(cause),
                error && cause == ENOENT ? cw_misnaming_hint(&arena, path) : "");
        cw_arena_free(&arena);
        return false;
    }
    if (!S_ISREG(status.st_mode)) {
        return cw_fail(error, "this is %s, not a file",
                       S_ISDIR(status.st_mode) ? "a folder" : "a pipe, socket or device");
    }
    if ((uint64_t)status.st_size > limit) {
        return cw_fail(error, "the file is larger than the limit of %zu MiB", limit >> 20);
    }
    FILE *file = fopen(path, "rb");
    if (!file) {
        return cw_fail(error, "cannot read it: %s", strerror(errno));
    }
    size_t size = (size_t)status.st_size;
    size_t read = fread(cw_buffer_extend(out, size), 1, size, file);
    out->size -= size - read;
    bool is_read = !ferror(file) || cw_fail(error, "cannot read it: %s", strerror(errno));
    fclose(file);
    return is_read;
}

cw_file_names cw_list_folder(cw_arena *arena, const char *folder) {
    cw_file_names names = {0};
    DIR *listing = opendir(folder);
    if (listing) {
        for (const struct dirent *entry; (entry = readdir(listing));) {
            cw_array_push(&names, cw_arena_copy_string(arena, entry->d_name));
        }
        closedir(listing);
    }
    return names;
}

static const char *find_other_case(cw_arena *arena, const char *path) {
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    char *folder = slash ? cw_copy_bytes(path, (size_t)(name - path)) : cw_copy_string(".");
    cw_arena listing = {0};
    cw_file_names names = cw_list_folder(&listing, folder);
    const char *found = NULL;
    for (uint32_t i = 0; i < names.count && !found; i++) {
        if (cw_same_letters(names.items[i], name) && strcmp(names.items[i], name) != 0) {
            found = cw_arena_copy_string(arena, names.items[i]);
        }
    }
    cw_array_free(&names);
    cw_arena_free(&listing);
    free(folder);
    return found;
}

/* Cuts a path that does not exist after its first missing part. */
static void cut_after_missing_part(char *path) {
    for (char *slash = strchr(path + (*path == '/'), '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (!cw_path_exists(path)) {
            return;
        }
        *slash = '/';
    }
}

const char *cw_misnaming_hint(cw_arena *arena, const char *path) {
    char *missing = cw_arena_copy_string(arena, path);
    cut_after_missing_part(missing);
    const char *other = find_other_case(arena, missing);
    char *as_text = cw_format("%s.txt", path);
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    cw_error hint = {""};
    if (other) {
        cw_fail(&hint, "; %s differs only in case, and case matters", other);
    } else if (strchr(name, '.') && cw_path_is_file(as_text)) {
        cw_fail(&hint, "; %s.txt has .txt added to its name", name);
    }
    free(as_text);
    return cw_arena_copy_string(arena, hint.message);
}

static bool make_folders(const char *folder, mode_t mode, const char *what, cw_error *error) {
    char *path = cw_format("%s/", folder);
    bool is_made = true;
    for (char *slash = strchr(path + 1, '/'); is_made && slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        is_made = mkdir(path, mode) == 0 || errno == EEXIST ||
                  cw_fail(error, "%s: cannot create %s: %s", path, what, strerror(errno));
        *slash = '/';
    }
    free(path);
    return is_made;
}

bool cw_make_folders(const char *folder, cw_error *error) {
    return make_folders(folder, 0777, "the folder", error);
}

bool cw_make_private_folders(const char *folder, cw_error *error) {
    return make_folders(folder, 0700, "the data folder", error);
}

void cw_sync_folder(const char *folder) {
    int file = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (file >= 0) {
        fsync(file);
        close(file);
    }
}
