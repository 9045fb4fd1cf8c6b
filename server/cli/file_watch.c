#include "server/cli/file_watch.h"

#include <dirent.h>
#include <string.h>
#include <sys/stat.h>

#include "common/core/random.h"

enum {
    MILLISECONDS_BETWEEN_LOOKS = 150,
    MOST_DEPTH = 16,
    MOST_ENTRIES = 100000,
};

struct cw_file_watch {
    const cw_schema *schema;
    const cw_log *log;
    uv_work_t work;
    bool is_looking, has_changed, has_warned;
    uint64_t next_look;
    uint64_t loaded, previous; /* fingerprints */
    /* The worker's, while it looks. */
    uint64_t found;
    uint32_t entries_left;
};

static uint64_t mix(uint64_t hash, uint64_t value) {
    return cw_random_next(&(cw_random){hash ^ value});
}

static bool is_source(const char *name) {
    const char *extension = strrchr(name, '.');
    return extension &&
           (!strcmp(extension, ".py") || !strcmp(extension, ".def") || !strcmp(extension, ".xml"));
}

static uint64_t fingerprint_of(const char *path, const struct stat *status) {
    uint64_t hash = mix(status->st_ino, 0);
    hash = mix(mix(hash, (uint64_t)status->st_size), (uint64_t)status->st_ctim.tv_sec);
    hash = mix(hash, (uint64_t)status->st_ctim.tv_nsec);
    for (; *path; path++) {
        hash = mix(hash, (uint8_t)*path);
    }
    return hash;
}

/* NOLINTNEXTLINE(misc-no-recursion): at most MOST_DEPTH deep */
static void look_in(cw_file_watch *watch, const char *folder, unsigned depth) {
    bool is_clients = !strcmp(folder, watch->schema->script_folder[CW_ROLE_CLIENT]);
    DIR *listing = depth < MOST_DEPTH && !is_clients ? opendir(folder) : NULL;
    if (!listing) {
        return;
    }
    for (const struct dirent *entry; watch->entries_left && (entry = readdir(listing));) {
        watch->entries_left--;
        char *path = cw_format("%s/%s", folder, entry->d_name);
        struct stat status;
        /* Editors keep their locks and drafts in dot files. */
        bool exists = entry->d_name[0] != '.' && stat(path, &status) == 0;
        if (exists && S_ISDIR(status.st_mode)) {
            look_in(watch, path, depth + 1);
        } else if (exists && is_source(entry->d_name)) {
            watch->found += fingerprint_of(path, &status);
        }
        free(path);
    }
    closedir(listing);
}

static void look(uv_work_t *work) {
    cw_file_watch *watch = work->data;
    const cw_schema *schema = watch->schema;
    watch->found = 0;
    watch->entries_left = MOST_ENTRIES;
    look_in(watch, schema->scripts, 0);
    if (schema->dialect == CW_DIALECT_CELLWRIGHT) {
        char *definitions = cw_format("%s/defs", schema->root);
        look_in(watch, definitions, 0);
        free(definitions);
    }
    if (schema->stock_scripts) {
        look_in(watch, schema->stock_scripts, 0);
    }
}

/* Two looks must agree, so that a file that is half written, or is being replaced, is not read. */
static void judge(uv_work_t *work, int status) {
    (void)status;
    cw_file_watch *watch = work->data;
    watch->is_looking = false;
    if (watch->found == watch->previous && watch->found != watch->loaded) {
        watch->loaded = watch->found;
        watch->has_changed = true;
    }
    watch->previous = watch->found;
    if (!watch->entries_left && !watch->has_warned) {
        watch->has_warned = true;
        cw_log_write(watch->log, CW_LOG_WARNING, "--watch looks at only the first %d files of %s",
                     MOST_ENTRIES, watch->schema->scripts);
    }
}

cw_file_watch *cw_file_watch_create(const cw_schema *schema, const cw_log *log) {
    cw_file_watch *watch = cw_alloc(1, sizeof *watch);
    watch->schema = schema;
    watch->log = log;
    watch->work.data = watch;
    look(&watch->work);
    watch->loaded = watch->previous = watch->found;
    return watch;
}

bool cw_file_watch_poll(cw_file_watch *watch, uv_loop_t *loop) {
    if (!watch->is_looking && uv_now(loop) >= watch->next_look) {
        watch->next_look = uv_now(loop) + MILLISECONDS_BETWEEN_LOOKS;
        watch->is_looking = uv_queue_work(loop, &watch->work, look, judge) == 0;
    }
    bool has_changed = watch->has_changed;
    watch->has_changed = false;
    return has_changed;
}

void cw_file_watch_free(cw_file_watch *watch) {
    free(watch);
}
