#include "server/cli/world.h"

#include "common/core/text.h"
#include "common/level/level.h"
#include "server/cli/commands.h"
#include "server/output/json.h"

static void print_entity(const cw_level_entity *entity) {
    fputs("{\"classname\": ", stdout);
    cw_json_write_string(stdout, entity->classname);
    fputs(", \"keys\": {", stdout);
    const char *separator = "";
    for (uint32_t i = 0; i < entity->key_count; i++) {
        if (entity->keys[i].value != entity->classname) {
            fputs(separator, stdout);
            cw_json_write_string(stdout, entity->keys[i].name);
            fputs(": ", stdout);
            cw_json_write_string(stdout, entity->keys[i].value);
            separator = ", ";
        }
    }
    fputs("}}", stdout);
}

static void print_json(const cw_level *level) {
    printf("{\"format\": \"%s\", \"brushes\": %u, \"entities\": [",
           cw_level_format_name(level->format), level->written_brush_count);
    for (uint32_t i = 0; i < level->written_count; i++) {
        fputs(i ? ", " : "", stdout);
        print_entity(&level->written[i]);
    }
    puts("]}");
}

static void print_safely(const char *text) {
    char *shown = cw_printable(text, strlen(text));
    fputs(shown, stdout);
    free(shown);
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void print_classnames(const cw_level *level) {
    uint32_t count = level->written_count, distinct = 0;
    const char **names = cw_alloc(count + 1, sizeof *names);
    for (uint32_t i = 0; i < count; i++) {
        names[i] = level->written[i].classname;
    }
    qsort(names, count, sizeof *names, compare_names);
    for (uint32_t i = 0; i < count; i++) {
        distinct += *names[i] && (!i || strcmp(names[i], names[i - 1]) != 0);
    }
    printf("classnames  %u\n", distinct);
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        while (end < count && !strcmp(names[first], names[end])) {
            end++;
        }
        printf("%10u  ", end - first);
        print_safely(*names[first] ? names[first] : "(none)");
        putchar('\n');
    }
    free(names);
}

static void print_summary(const cw_level *level) {
    cw_vec3 size = cw_vec3_subtract(level->models[0].bounds.maxs, level->models[0].bounds.mins);
    printf("format      %s (%s)\n", cw_level_format_name(level->format), level->dialect);
    printf("game        %s, since ", cw_game_name(level->game));
    print_safely(level->game_reason);
    printf("\nsize        %.1f by %.1f m, and %.1f m high, at %g units per metre\n", size.x, size.z,
           size.y, level->units_per_metre);
    printf("entities    %u written, %u placed\n", level->written_count, level->entity_count);
    printf("brushes     %u written, %u for collision\n", level->written_brush_count,
           level->brush_count);
    print_classnames(level);
}

int cw_command_level(int argc, char **argv) {
    const char *path = NULL;
    bool json = false;
    const cw_option options[] = {
        {"FILE", .text = &path, .help = "a .map, .ent, .bsp, .tmx or .tmj file"},
        CW_OPTION_JSON(&json),
    };
    int status;
    if (!cw_parse_options(argc, argv,
                          "Describes a level. With --json, lists every entity as it is written.",
                          options, CW_COUNT_OF(options), &status)) {
        return status;
    }
    cw_problems problems = {0};
    cw_level *level = cw_level_load(path, NULL, &problems);
    cw_print_problems(&problems);
    cw_problems_free(&problems);
    if (!level) {
        return CW_EXIT_FAILED;
    }
    (json ? print_json : print_summary)(level);
    cw_level_free(level);
    return CW_EXIT_OK;
}
