#include "server/cli/generate_ts.h"

#include <errno.h>

#include "common/source/files.h"
#include "server/cli/commands.h"
#include "server/output/definitions_json.h"
#include "server/output/typescript.h"

char *cw_world_level_json(const cw_world *world, cw_problems *problems) {
    const cw_settings *settings = &world->settings;
    if (!settings->level[0]) {
        return NULL;
    }
    char *path = settings->level[0] == '/'
                     ? cw_copy_string(settings->level)
                     : cw_format("%s/%s", world->schema->root, settings->level);
    cw_level_options options = {settings->units_per_metre, cw_game_from_name(settings->game)};
    cw_level *level = cw_level_load(path, &options, problems);
    char *json = level ? cw_level_json(level) : NULL;
    cw_level_free(level);
    free(path);
    return json;
}

static void write_world(FILE *out, const void *schema) {
    cw_typescript_write(out, schema);
}

static void write_text(FILE *out, const void *text) {
    fprintf(out, "%s\n", (const char *)text);
}

static int write_file(const char *folder, const char *name, void (*write)(FILE *, const void *),
                      const void *content) {
    char *path = cw_format("%s/%s", folder, name);
    FILE *out = fopen(path, "w");
    bool is_written = out != NULL;
    if (out) {
        write(out, content);
        is_written = !ferror(out);
        is_written = fclose(out) == 0 && is_written;
    }
    int status = is_written
                     ? CW_EXIT_OK
                     : cw_command_error("generate", "cannot write %s: %s", path, strerror(errno));
    if (is_written) {
        puts(path);
    }
    free(path);
    return status;
}

int cw_generate_ts(const cw_world *world, const char *folder) {
    cw_problems problems = {0};
    char *level = cw_world_level_json(world, &problems);
    cw_print_problems(&problems);
    int status = cw_status_of_problems(&problems);
    cw_problems_free(&problems);
    cw_error error;
    if (status == CW_EXIT_OK && !cw_make_folders(folder, &error)) {
        status = cw_command_error("generate", "%s", error.message);
    }
    if (status == CW_EXIT_OK) {
        status = write_file(folder, "world.ts", write_world, world->schema);
    }
    if (status == CW_EXIT_OK && level) {
        status = write_file(folder, "level.json", write_text, level);
    }
    free(level);
    return status;
}
