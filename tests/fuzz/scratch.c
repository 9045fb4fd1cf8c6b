#include "tests/fuzz/scratch.h"

#include <stdio.h>

#include "tests/fuzz/harness.h"

static char *root;
static bool is_reading_confined;

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

cw_file_names fuzz_list_folder(cw_arena *arena, const char *folder) {
    cw_file_names names = cw_list_folder(arena, folder);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < names.count; i++) {
        names.items[kept] = names.items[i];
        kept += names.items[i][0] != '.';
    }
    if ((names.count = kept)) {
        qsort(names.items, kept, sizeof *names.items, compare_names);
    }
    return names;
}

void fuzz_remove_tree(const char *path) {
    if (remove(path) == 0) {
        return;
    }
    cw_arena arena = {0};
    cw_file_names names = fuzz_list_folder(&arena, path);
    for (uint32_t i = 0; i < names.count; i++) {
        fuzz_remove_tree(cw_join_path(&arena, path, names.items[i]));
    }
    remove(path);
    cw_array_free(&names);
    cw_arena_free(&arena);
}

static void remove_root(void) {
    fuzz_remove_tree(root);
}

char *fuzz_scratch_path(const char *name) {
    if (!root) {
        const char *base = getenv("TMPDIR");
        root = cw_format("%s/cellwright-fuzz-XXXXXX", base ? base : "/tmp");
        FUZZ_REQUIRE(mkdtemp(root));
        atexit(remove_root);
    }
    return cw_format("%s/%s", root, name);
}

void fuzz_write_file(const char *path, cw_bytes bytes) {
    FILE *file = fopen(path, "wb");
    if (!file) {
        char *folder = cw_copy_bytes(path, (size_t)(strrchr(path, '/') - path));
        file = cw_make_folders(folder, NULL) ? fopen(path, "wb") : NULL;
        free(folder);
    }
    if (file) {
        FUZZ_REQUIRE(!bytes.size || fwrite(bytes.data, 1, bytes.size, file) == bytes.size);
        FUZZ_REQUIRE(fclose(file) == 0);
    }
}

void fuzz_confine_reading(bool is_confined) {
    is_reading_confined = is_confined;
}

static bool is_under(const char *path, const char *folder) {
    return !strncmp(path, folder, strlen(folder)) && !strstr(path + strlen(folder), "..");
}

/* The linker's --wrap gives these names. */
bool __real_cw_read_regular_file(const char *path, size_t limit, cw_buffer *out, cw_error *error);
bool __wrap_cw_read_regular_file(const char *path, size_t limit, cw_buffer *out, cw_error *error);

bool __wrap_cw_read_regular_file(const char *path, size_t limit, cw_buffer *out, cw_error *error) {
    if (is_reading_confined && !is_under(path, root) && !is_under(path, CW_REAL_SHARE_FOLDER)) {
        return cw_fail(error, "cannot read it: it is outside the fuzzer's folder");
    }
    return __real_cw_read_regular_file(path, limit, out, error);
}
