#include "server/cli/world.h"

#include "common/core/text.h"
#include "common/script/loader.h"
#include "server/base_script/runtime.h"
#include "server/cli/commands.h"
#include "server/cli/generate_stubs.h"
#include "server/cli/progress.h"
#include "server/output/json.h"
#include "server/script/runtime.h"

static const char *plural(uint32_t count) {
    return count == 1 ? "" : "s";
}

/* Roles share module names, so each gets an interpreter of its own, as when it runs. */
static uint32_t check_apart(const cw_world *world, cw_role role, cw_problems *problems) {
    const cw_schema *schema = world->schema;
    cw_error error;
    cw_interpreter *interpreter = cw_interpreter_create(world->host, &error);
    if (!interpreter) {
        cw_problems_add(problems, CW_SEVERITY_ERROR, schema->root, 0, "%s", error.message);
        return 0;
    }
    cw_interpreter *previous = cw_interpreter_enter(interpreter);
    uint32_t count = role == CW_ROLE_BASE
                         ? cw_base_scripts_check(interpreter, schema, &world->settings, problems)
                         : cw_scripts_check(interpreter, schema, role, problems);
    if (role == CW_ROLE_CLIENT && cw_schema_use_bots(world->schema)) {
        count += cw_scripts_check(interpreter, schema, role, problems);
    }
    cw_interpreter_leave(previous);
    cw_interpreter_destroy(interpreter);
    return count;
}

static uint32_t check_scripts(const cw_world *world, cw_problems *problems) {
    cw_interpreter *cell = cw_host_main(world->host);
    uint32_t count = cw_scripts_check(cell, world->schema, CW_ROLE_CELL, problems);
    count += check_apart(world, CW_ROLE_CLIENT, problems);
    return count + (cw_has_base_scripts(world->schema)
                        ? check_apart(world, CW_ROLE_BASE, problems)
                        : cw_scripts_compile(cell, world->schema, CW_ROLE_BASE, problems));
}

/* What is reported leaves out the components' members, which come last. */
static uint32_t count_own_properties(const cw_entity_type *type) {
    uint32_t count = type->property_count;
    while (count && type->properties[count - 1].is_of_component) {
        count--;
    }
    return count;
}

static uint32_t count_own_methods(const cw_entity_type *type, cw_role role) {
    uint32_t count = type->method_count[role];
    while (count && type->methods[role][count - 1].is_of_component) {
        count--;
    }
    return count;
}

static void print_methods(const cw_entity_type *type, cw_role role, const char *prefix) {
    fputs(prefix, stdout);
    for (uint32_t i = 0, count = count_own_methods(type, role); i < count; i++) {
        fputs(i ? ", " : "", stdout);
        cw_json_write_string(stdout, type->methods[role][i].name);
    }
}

static void print_type(const cw_entity_type *type) {
    fputs("{\"name\": ", stdout);
    cw_json_write_string(stdout, type->name);
    fputs(", \"properties\": [", stdout);
    for (uint32_t i = 0, count = count_own_properties(type); i < count; i++) {
        fputs(i ? ", " : "", stdout);
        cw_json_write_string(stdout, type->properties[i].name);
    }
    print_methods(type, CW_ROLE_CLIENT, "], \"methods\": {\"client\": [");
    print_methods(type, CW_ROLE_CELL, "], \"cell\": [");
    print_methods(type, CW_ROLE_BASE, "], \"base\": [");
    fputs("]}}", stdout);
}

static void print_json(const cw_schema *schema) {
    fputs("{\"types\": [", stdout);
    for (uint32_t i = 0; i < schema->type_count; i++) {
        fputs(i ? ", " : "", stdout);
        print_type(&schema->types[i]);
    }
    puts("]}");
}

static void print_summary(const cw_schema *schema, bool defs_only, uint32_t scripts) {
    uint32_t properties = 0, methods = 0;
    for (uint32_t i = 0; i < schema->type_count; i++) {
        properties += count_own_properties(&schema->types[i]);
        for (cw_role role = 0; role < CW_ROLE_COUNT; role++) {
            methods += count_own_methods(&schema->types[i], role);
        }
    }
    printf("No errors in %u type%s (%u propert%s, %u method%s)", schema->type_count,
           plural(schema->type_count), properties, properties == 1 ? "y" : "ies", methods,
           plural(methods));
    if (defs_only) {
        puts("; scripts were not checked.");
    } else {
        printf(" and %u script%s.\n", scripts, plural(scripts));
    }
}

int cw_command_check(int argc, char **argv) {
    const char *path = NULL;
    bool defs_only = false, types = false, json = false;
    cw_words assignments = {0};
    const cw_option options[] = {
        {"WORLD", .text = &path, .help = "the world's folder"},
        {"--defs-only", .flag = &defs_only, .help = "skip the scripts and the level"},
        {"--types", .flag = &types, .help = "also refresh the world's .stubs, and run mypy"},
        CW_OPTION_SET(&assignments),
        CW_OPTION_JSON(&json),
    };
    int status;
    if (!cw_parse_options(
            argc, argv,
            "Lists every problem in a world's definitions, settings, scripts and level.\n"
            "It imports the scripts, so their top-level code runs.",
            options, CW_COUNT_OF(options), &status)) {
        return status;
    }

    cw_problems problems = {0};
    cw_progress progress = {0};
    cw_progress_begin_step(&progress, "reading the definitions");
    cw_world world = {.schema = cw_world_read_schema(path, &assignments, true, &problems)};
    if (world.schema) {
        cw_world_configure(&world, &assignments, &problems);
    }
    cw_progress_begin_step(&progress, "checking the scripts");
    uint32_t scripts = world.host && !defs_only ? check_scripts(&world, &problems) : 0;
    cw_progress_begin_step(&progress, "checking the level");
    char *level = world.host && !defs_only && *world.settings.level
                      ? cw_check_level(world.schema, &world.settings, &problems)
                      : NULL;
    cw_progress_end(&progress);
    cw_print_problems(&problems);
    if (level && *level) {
        char *line = cw_printable(level, strlen(level));
        fprintf(stderr, "%s\n", line);
        free(line);
    }
    free(level);
    status = cw_status_of_problems(&problems);
    if (status != CW_EXIT_OK || !world.schema) {
        fprintf(stderr, "%u error%s, %u warning%s.\n", problems.errors, plural(problems.errors),
                problems.warnings, plural(problems.warnings));
    } else if (types && cw_check_types(&world, argv[0]) != CW_EXIT_OK) {
        status = CW_EXIT_FAILED;
    } else if (json) {
        print_json(world.schema);
    } else {
        print_summary(world.schema, defs_only, scripts);
    }
    cw_problems_free(&problems);
    cw_world_close(&world);
    return status;
}
