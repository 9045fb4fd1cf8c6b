#include "server/cli/world.h"

#include <inttypes.h>

#include "server/cli/commands.h"
#include "server/cli/progress.h"
#include "server/store/transfer.h"

static const char description[] =
    "Looks after a world's store: SQLite in the data folder, or PostgreSQL at store.url.\n"
    "\n"
    "  backup WORLD FILE   write it to a new file; the server may be running\n"
    "  restore WORLD FILE  replace it with a backup\n"
    "  migrate WORLD       fit it to the definitions, as `serve` does when it starts\n"
    "  copy WORLD          copy the data folder's SQLite store to store.url";

typedef struct store_options {
    const char *action, *world, *file, *data;
    cw_words assignments;
    bool is_dry, may_replace;
} store_options;

static bool is_action(const store_options *options, const char *name) {
    return !strcmp(options->action, name);
}

static const char *find_misuse(const store_options *options) {
    bool takes_file = is_action(options, "backup") || is_action(options, "restore");
    if (!takes_file && !is_action(options, "migrate") && !is_action(options, "copy")) {
        return "ACTION is backup, restore, migrate or copy";
    }
    if (takes_file != (options->file && *options->file)) {
        return takes_file ? "FILE is missing" : "only backup and restore take a FILE";
    }
    if (options->is_dry && !is_action(options, "migrate")) {
        return "only migrate takes --dry-run";
    }
    if (options->may_replace && !is_action(options, "restore") && !is_action(options, "copy")) {
        return "only restore and copy take --force";
    }
    return *options->data ? NULL : "the data folder's name is empty";
}

static void show_progress(void *progress, const char *step, uint64_t done, uint64_t total) {
    cw_progress_show(progress, step, done, total);
}

static bool migrate(const store_options *options, const cw_world *world, cw_error *error) {
    cw_progress progress = {0};
    cw_migration migration = {.schema = world->schema, .observer = {show_progress, &progress}};
    bool is_done = cw_store_migrate((cw_store_place){options->data, world->settings.store.url},
                                    &migration, options->is_dry, error);
    cw_progress_end(&progress);
    for (uint32_t i = 0; is_done && i < migration.changes.count; i++) {
        puts(migration.changes.items[i]);
    }
    if (is_done) {
        printf("%s %" PRIu64 " %s\n", options->is_dry ? "Would migrate" : "Migrated",
               migration.rows, migration.rows == 1 ? "entity" : "entities");
    }
    cw_migration_free(&migration);
    return is_done;
}

static bool transfer(const store_options *options, const cw_world *world, cw_error *error) {
    cw_progress progress = {0};
    cw_transfer job = {.place = {options->data, world->settings.store.url},
                       .may_replace = options->may_replace,
                       .observer = {show_progress, &progress}};
    bool is_done;
    if (is_action(options, "backup")) {
        is_done = cw_store_back_up(&job, options->file, error);
    } else if (is_action(options, "restore")) {
        is_done = cw_store_restore(&job, options->file, error);
    } else {
        is_done = *job.place.url ? cw_store_copy_to_postgres(&job, error)
                                 : cw_fail(error, "set store.url to the database to copy to");
    }
    cw_progress_end(&progress);
    if (is_done) {
        printf("Copied entities: %" PRIu64 ", accounts: %" PRIu64 ", saved spaces: %" PRIu64 "\n",
               job.entities, job.accounts, job.saves);
    }
    return is_done;
}

int cw_command_store(int argc, char **argv) {
    store_options given = {.data = "data"};
    const cw_option options[] = {
        {"ACTION", .text = &given.action, .help = "backup, restore, migrate or copy"},
        {"WORLD", .text = &given.world, .help = "the world's folder"},
        {"[FILE]", .text = &given.file, .help = "the backup"},
        {"--data", "DIR", .text = &given.data, .help = "the server's data folder"},
        {"--dry-run", .flag = &given.is_dry,
         .help = "only say what a migration would do; the server may be running"},
        {"--force", .flag = &given.may_replace, .help = "replace a store that holds data"},
        CW_OPTION_SET(&given.assignments),
    };
    int status = CW_EXIT_OK;
    if (!cw_parse_options(argc, argv, description, options, CW_COUNT_OF(options), &status)) {
        return status;
    }
    const char *misuse = find_misuse(&given);
    if (misuse) {
        return cw_usage_error(argv[0], "%s", misuse);
    }
    cw_world world;
    status = cw_world_open(&world, given.world, &given.assignments);
    if (status != CW_EXIT_OK) {
        return status;
    }
    cw_error error;
    bool is_done = is_action(&given, "migrate") ? migrate(&given, &world, &error)
                                                : transfer(&given, &world, &error);
    cw_world_close(&world);
    return is_done ? CW_EXIT_OK : cw_command_error(argv[0], "%s", error.message);
}
