/* Settings: world.toml, a KBEngine project's kbengine.xml, and --set. CPython parses the TOML and
 * the XML. Ours is all that comes before and after, and the search for `extends`. */
#include "tests/fuzz/scripted.h"

#include "common/script/settings_loader.h"
#include "tests/fuzz/fixtures.h"
#include "tests/fuzz/modes.h"
#include "tests/fuzz/scratch.h"

static void put_file(const char *world, const char *name, cw_bytes bytes) {
    char *path = cw_format("%s/%s", world, name);
    fuzz_write_file(path, bytes);
    free(path);
}

static bool load(const cw_schema *schema, cw_overrides overrides) {
    static cw_settings settings;
    cw_problems problems = {0};
    fuzz_python();
    fuzz_count_lines(true);
    bool is_taken = cw_settings_load(&settings, schema, overrides, &problems);
    fuzz_count_lines(false);
    FUZZ_REQUIRE(is_taken == !problems.errors);
    for (uint32_t i = 0; i < problems.list.count; i++) {
        const cw_problem *problem = &problems.list.items[i];
        char *text = cw_problem_text(problem);
        /* An exception that escapes is put down to the world's folder, and names no file. */
        if (!strcmp(problem->file, schema->root)) {
            fuzz_fail(text, __FILE__, __LINE__);
        }
        free(text);
    }
    FUZZ_REQUIRE(settings.tick_rate >= 1 && settings.max_clients <= settings.max_entities);
    cw_problems_free(&problems);
    return is_taken;
}

static bool load_world(const char *world) {
    cw_problems problems = {0};
    cw_schema *schema = cw_schema_load(world, &problems);
    FUZZ_REQUIRE(schema || problems.errors);
    bool is_taken = schema && load(schema, (cw_overrides){0});
    if (schema) {
        cw_schema_free(schema);
    }
    cw_problems_free(&problems);
    return is_taken;
}

static bool run_toml(const fuzz_input *input) {
    static char *world;
    if (!world) {
        world = fuzz_scratch_path("world");
        put_file(world, "defs/entities.xml", cw_bytes_of_text("<root/>"));
    }
    put_file(world, "world.toml", input->items[0]);
    return load_world(world);
}

static void seed_text(const char *text) {
    fuzz_seed_piece(cw_bytes_of_text(text));
    fuzz_seed_end();
}

static void make_toml_seeds(void) {
    seed_text("extends = \"stock\" # with a comment\nplayer = 'Player'\n");
    seed_text("tick_rate = 2e1\nmax_entities = 1_000\nmax_clients = 0x10\ndormancy = false\n"
              "game = \"quake\"\nassets = 'a\\b'\nlevel = \"\"\"\nlevels\\thall.map\"\"\"\n"
              "interest = { radius = 50, margin = 0.5 }\nlog.level = \"error\"\n");
    seed_text("\xef\xbb\xbf[net]\r\npage = \"\\u00e9\"\r\n\"origins\" = '''*'''\r\n[ cluster ]\r\n"
              "name = \"a-b\"\r\nnats_certificate = \"c.pem\"\r\nnats_key = \"k.pem\"\r\n");
    fuzz_seed_piece((cw_bytes){(const uint8_t *)"\xff\xfes\0k\0i\0l\0l\0=\0002\0\n", 18});
    fuzz_seed_end();
}

static bool run_kbengine(const fuzz_input *input) {
    static char *world;
    if (!world) {
        world = fuzz_scratch_path("project");
        put_file(world, "scripts/entities.xml", cw_bytes_of_text("<root/>"));
        put_file(world, "scripts/entity_defs/types.xml", cw_bytes_of_text("<root/>"));
    }
    put_file(world, "res/server/kbengine.xml", input->items[0]);
    return load_world(world);
}

static void make_kbengine_seeds(void) {
    seed_text("<?xml version='1.0' encoding='gb2312'?>\n<root><!-- \xc4\xe3 -->"
              "<gameUpdateHertz> 20 </gameUpdateHertz><publish><state>0</state></publish>"
              "<cellapp><defaultViewRadius><radius>80.0</radius><hysteresisArea>5</hysteresisArea>"
              "</defaultViewRadius></cellapp><dbmgr><account_system><accountEntityScriptType>"
              "</accountEntityScriptType></account_system></dbmgr></root>");
}

/* Each piece is one. */
static bool run_assignments(const fuzz_input *input) {
    char **texts = cw_alloc(input->count, sizeof *texts);
    for (uint32_t i = 0; i < input->count; i++) {
        texts[i] = cw_copy_bytes(input->items[i].data, input->items[i].size);
    }
    bool is_taken =
        load(fuzz_schema(), (cw_overrides){(const char *const *)texts, input->count, NULL});
    for (uint32_t i = 0; i < input->count; i++) {
        free(texts[i]);
    }
    free(texts);
    return is_taken;
}

static void make_assignment_seeds(void) {
    static const char *const texts[] = {"interest.radius = 1e2", "dormancy=True",
                                        "player='Thing'",        "max_clients=3",
                                        "net.page=a\\b",         "log.format=json"};
    for (size_t i = 0; i < CW_COUNT_OF(texts); i++) {
        fuzz_seed_piece(cw_bytes_of_text(texts[i]));
    }
    fuzz_seed_end();
}

const fuzz_mode fuzz_toml = {"world.toml", run_toml, make_toml_seeds};
const fuzz_mode fuzz_kbengine = {"kbengine.xml", run_kbengine, make_kbengine_seeds};
const fuzz_mode fuzz_assignments = {"--set", run_assignments, make_assignment_seeds};
