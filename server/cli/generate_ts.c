#include "server/cli/generate_ts.h"

#include "server/cli/commands.h"
#include "server/cli/generated_file.h"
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

int cw_generate_ts(const cw_world *world, const char *folder) {
    cw_problems problems = {0};
    char *level = cw_world_level_json(world, &problems);
    cw_print_problems(&problems);
    int status = cw_status_of_problems(&problems);
    cw_problems_free(&problems);
    if (status == CW_EXIT_OK) {
        status = cw_write_generated(folder, "world.ts", write_world, world->schema);
    }
    if (status == CW_EXIT_OK && level) {
        status = cw_write_generated(folder, "level.json", write_text, level);
    }
    free(level);
    return status;
}
