#include "server/cli/secrets.h"

cw_file_names cw_secret_files(cw_arena *arena, const cw_world *world) {
    const cw_settings *settings = &world->settings;
    const char *keys = settings->accounts.token_keys;
    /* A certificate's file may hold its key too. */
    const char *const paths[] = {
        !*keys || *keys == '/' ? keys : cw_join_path(arena, world->schema->root, keys),
        settings->cluster.nats_credentials, settings->cluster.nats_certificate,
        settings->cluster.nats_key};
    cw_file_names files = {0};
    for (size_t i = 0; i < CW_COUNT_OF(paths); i++) {
        if (*paths[i]) {
            cw_array_push(&files, paths[i]);
        }
    }
    return files;
}

static bool holds(const char *folder, const char *path) {
    char *outer = realpath(folder, NULL), *inner = path ? realpath(path, NULL) : NULL;
    size_t size = outer ? strlen(outer) : 0;
    bool is_inside = outer && inner && strncmp(inner, outer, size) == 0 &&
                     (size == 1 || !inner[size] || inner[size] == '/');
    free(inner);
    free(outer);
    return is_inside;
}

bool cw_check_page_folder(const char *page, const cw_world *world, const char *data,
                          const char *key_file, cw_error *error) {
    cw_arena arena = {0};
    cw_file_names hidden = cw_secret_files(&arena, world);
    const char *const others[] = {data, key_file, world->schema->root, world->schema->scripts};
    for (size_t i = 0; i < CW_COUNT_OF(others); i++) {
        cw_array_push(&hidden, others[i]);
    }
    bool is_safe = true;
    for (uint32_t i = 0; is_safe && i < hidden.count; i++) {
        is_safe = !holds(page, hidden.items[i]) ||
                  cw_fail(error,
                          "net.page: serving %s would let anyone download %s; give the page a "
                          "folder of its own",
                          page, hidden.items[i]);
    }
    cw_array_free(&hidden);
    cw_arena_free(&arena);
    return is_safe;
}
