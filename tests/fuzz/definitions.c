/* A world's definitions, in each dialect. Each piece is a line with a file's path, and the file. */
#include <stdio.h>

#include "common/schema/codec.h"
#include "common/schema/compare.h"
#include "server/output/c_header.h"
#include "server/output/definitions_json.h"
#include "server/output/typescript.h"
#include "tests/fuzz/modes.h"
#include "tests/fuzz/scratch.h"

#define PATH_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./"

static void put_file(const char *world, cw_bytes piece) {
    char *name = cw_copy_bytes(piece.data, piece.size);
    size_t length = strspn(name, PATH_LETTERS);
    bool has_path = name[length] == '\n';
    name[length] = '\0';
    char *path = cw_format("%s/%s", world, name);
    if (has_path && !strstr(path + strlen(world), "/.")) {
        fuzz_write_file(path, (cw_bytes){piece.data + length + 1, piece.size - length - 1});
    }
    free(path);
    free(name);
}

static void use_schema(const cw_schema *schema, cw_problems *problems) {
    static FILE *sink;
    sink = sink ? sink : fopen("/dev/null", "w");
    for (uint32_t i = 0; i < schema->type_count; i++) {
        const cw_entity_type *type = &schema->types[i];
        FUZZ_REQUIRE(cw_find_type(schema, type->name) == type);
        for (uint32_t j = 0; j < type->property_count; j++) {
            const cw_property *property = &type->properties[j];
            FUZZ_REQUIRE(cw_find_property(type, property->name) == property);
            FUZZ_REQUIRE(cw_value_check(property->type, &property->default_value, NULL));
        }
    }
    FUZZ_REQUIRE(cw_schemas_agree(schema, schema, "", problems));
    free(cw_definitions_json(schema));
    cw_c_header_write(sink, schema);
    cw_typescript_write(sink, schema);
}

static bool run(const fuzz_input *input) {
    char *world = fuzz_scratch_path("world");
    for (uint32_t i = 0; i < input->count; i++) {
        put_file(world, input->items[i]);
    }
    cw_problems problems = {0};
    cw_schema_options options = {.tolerates_errors = input->items[0].size % 2};
    fuzz_confine_reading(true);
    cw_schema *schema = cw_schema_load_with(world, options, &problems);
    fuzz_confine_reading(false);
    FUZZ_REQUIRE(schema || problems.errors);
    for (uint32_t i = 0; i < problems.list.count; i++) {
        free(cw_problem_text(&problems.list.items[i]));
    }
    bool is_taken = !problems.errors;
    if (is_taken) {
        use_schema(schema, &problems);
    }
    if (schema) {
        cw_schema_free(schema);
    }
    cw_problems_free(&problems);
    fuzz_remove_tree(world);
    free(world);
    return is_taken;
}

/* Of a script, only its being there matters. */
static void seed_tree(cw_arena *arena, const char *world, const char *name) {
    const char *path = cw_join_path(arena, world, name);
    const char *suffix = strrchr(name, '.') ? strrchr(name, '.') : "";
    bool is_script = !strcmp(suffix, ".py");
    if (is_script || !strcmp(suffix, ".def") || !strcmp(suffix, ".xml")) {
        cw_buffer piece = {0};
        cw_write_bytes(&piece, name, strlen(name));
        cw_write_u8(&piece, '\n');
        FUZZ_REQUIRE(is_script || cw_read_regular_file(path, 1 << 20, &piece, NULL));
        fuzz_seed_buffer(&piece);
    } else if (!*suffix && strcmp(name, "tests") != 0) {
        cw_file_names names = fuzz_list_folder(arena, path);
        for (uint32_t i = 0; i < names.count; i++) {
            seed_tree(arena, world, cw_join_path(arena, name, names.items[i]));
        }
        cw_array_free(&names);
    }
}

/* What none of the tests' worlds has. */
static void seed_rarities(void) {
    static const char *const files[] = {
        "scripts/entities.xml\n<root><A/><B/></root>",
        "scripts/components.xml\n<root><Group><Dock/></Group></root>",
        "scripts/component_defs/Dock.def\n<root><ofEntity><A/></ofEntity></root>",
        "scripts/entity_defs/alias.xml\n<root><KEY>BLOB<Default>AAE=</Default></KEY></root>",
        ("scripts/entity_defs/A.def\n<root><LoDLevels><level>9<label>N</label></level></LoDLevels>"
         "<Properties><a><Type>ARRAY<of>KEY</of></Type><Flags>ALL_CLIENTS</Flags><DetailLevel>N"
         "</DetailLevel><Default><item>AAI=</item></Default></a></Properties></root>"),
        "scripts/entity_defs/B.def\n<root><Parent>A</Parent><ClientName>A</ClientName></root>",
    };
    for (size_t i = 0; i < CW_COUNT_OF(files); i++) {
        fuzz_seed_piece(cw_bytes_of_text(files[i]));
    }
    fuzz_seed_end();
}

static void make_seeds(void) {
    static const char *const worlds[] = {"fuzz/world",  "world/fair",  "world/parts",
                                         "world/glade", "world/manor", "unit/store/world"};
    cw_arena arena = {0};
    for (size_t i = 0; i < CW_COUNT_OF(worlds); i++) {
        seed_tree(&arena, cw_join_path(&arena, CW_SOURCE_FOLDER "/tests", worlds[i]), "");
        fuzz_seed_end();
    }
    cw_arena_free(&arena);
    seed_rarities();
    fuzz_seed_piece(cw_bytes_of_text("world.toml\nextends = \"stock\"\n"));
    fuzz_seed_piece(cw_bytes_of_text("defs/entities.xml\n<root><Gate/><Door/></root>"));
    fuzz_seed_piece(cw_bytes_of_text("defs/Gate.def\n<root><Parent>Door</Parent>"
                                     "<Classnames>func_gate</Classnames></root>"));
    fuzz_seed_end();
}

const fuzz_mode fuzz_definitions = {"definitions", run, make_seeds};
