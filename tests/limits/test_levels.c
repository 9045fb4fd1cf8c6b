/* A total that is costly to reach is tested on a builder that has almost reached it. */
#include "common/level/tiled.h"
#include "tests/limits/page.h"
#include "tests/unit/level/probe.h"

#define MAP "<map width='1' height='1' tilewidth='32' tileheight='32'>"
#define OBJECT MAP "<objectgroup><object type='thing' x='0' y='0'>"

static const cw_bounds cube = {{0, 0, 0}, {1, 1, 1}};

/* Frees the text. */
static void check_load(const char *name, char *text, bool is_within, const char *refusal) {
    folder here = open_folder();
    const cw_level *level = load_text(&here, name, text);
    CU_ASSERT(is_within ? level != NULL : !level && says(&here, refusal));
    close_folder(&here);
    free(text);
}

/* Each piece is given its number, from 1, and the number before. */
static char *numbered(const char *before, const char *piece, uint32_t count, const char *after) {
    cw_buffer text = {0};
    cw_write_bytes(&text, before, strlen(before));
    for (uint32_t i = 1; i <= count; i++) {
        char *line = cw_format(piece, i, i - 1);
        cw_write_bytes(&text, line, strlen(line));
        free(line);
    }
    cw_write_bytes(&text, after, strlen(after) + 1);
    return (char *)text.data;
}

static cw_level_builder new_builder(void) {
    cw_level_builder builder = {
        .level.units_per_metre = 32, .file = "a.map", .problems = cw_alloc(1, sizeof(cw_problems))};
    crypto_generichash_init(&builder.digest, NULL, 0, CW_LEVEL_DIGEST_SIZE);
    return builder;
}

/* Frees the builder. */
static void check_builder(cw_level_builder *builder, bool is_within, const char *refusal) {
    folder here = {.problems = *builder->problems};
    CU_ASSERT(is_within ? !builder->has_failed : builder->has_failed && says(&here, refusal));
    builder->has_failed = true; /* so that nothing visits the items that were never written */
    cw_level_finish(builder);
    cw_problems_free(builder->problems);
    free(builder->problems);
}

/* Gives an array that many items, which cost no memory while they are left alone. */
#define FILL(array, size)                                                                          \
    ((array).items = cw_alloc((size) + 64, sizeof *(array).items), (array).count = (size),         \
     (array).capacity = (size) + 64)

static void read_fixture(cw_level_builder *builder) {
    cw_buffer bytes = {0};
    cw_error error;
    if (!cw_level_read_file(builder, FIXTURES "arch.map", &bytes, &error)) {
        cw_level_fail(builder, 0, "%s", error.message);
    }
    cw_buffer_free(&bytes);
}

static void test_files(void) {
    BOTH_SIDES(count, is_within, "A level's files") {
        cw_level_builder builder = new_builder();
        FILL(builder.files, count - 1);
        read_fixture(&builder);
        check_builder(&builder, is_within, "files");
    }
    cw_buffer fixture = read_file(FIXTURES "arch.map");
    BOTH_SIDES(size, is_within, "A level's files together") {
        cw_level_builder builder = new_builder();
        builder.files_size = size - fixture.size;
        read_fixture(&builder);
        check_builder(&builder, is_within, "MiB together");
    }
    cw_buffer_free(&fixture);
}

static void test_tiled(void) {
    BOTH_SIDES(size, is_within, "One Tiled file") {
        char *text = cw_alloc(size, 1);
        memcpy(text, MAP "</map>", sizeof MAP "</map>");
        cw_level_builder builder = new_builder();
        cw_tiled_parse(&(cw_tiled){.builder = &builder}, (cw_bytes){(uint8_t *)text, size}, "map");
        check_builder(&builder, is_within, "larger than");
        free(text);
    }
    BOTH_SIDES(count, is_within, "Objects and arrays in a JSON file") {
        /* They are counted before parsing, so those in a string do. */
        char *text = repeated("{\"note\": \"", "[", count - 1, "\"}");
        cw_level_builder builder = new_builder();
        cw_tiled_parse_json(&builder, text_bytes(text), "map");
        check_builder(&builder, is_within, "objects and arrays");
        free(text);
    }
    BOTH_SIDES(depth, is_within, "Nesting of a JSON map") {
        char *ends = repeated("{}", "]}", depth - 1, "");
        char *text = repeated("", "{\"layers\": [", depth - 1, ends);
        cw_level_builder builder = new_builder();
        cw_tiled_parse_json(&builder, text_bytes(text), "map");
        check_builder(&builder, is_within, "nested more than");
        free(text);
        free(ends);
    }
    BOTH_SIDES(count, is_within, "Tiles in all layers") {
        cw_level_builder builder = new_builder();
        cw_tiled map = {.builder = &builder, .tile_count = count - 1};
        const char *layer = "<layer width='1' height='1'><data encoding='csv'>0</data></layer>";
        cw_tiled_add_tiles(&map, cw_tiled_parse(&map, text_bytes(layer), "layer"),
                           (cw_tiled_layer){0});
        check_builder(&builder, is_within, "over the limit");
    }
    BOTH_SIDES(count, is_within, "Points of a polygon") {
        check_load("a.tmx",
                   numbered(OBJECT "<polyline points='", "%u,%u ", count,
                            "'/></object></objectgroup></map>"),
                   is_within, "pairs of numbers, up to");
    }
}

static void test_entities_and_keys(void) {
    BOTH_SIDES(count, is_within, "A level's entities") {
        cw_level_builder builder = new_builder();
        FILL(builder.written, count - 1);
        cw_level_add_written(&builder, (cw_level_entity){0});
        check_builder(&builder, is_within, "entities");
    }
    BOTH_SIDES(count, is_within, "An entity's keys") {
        check_load("a.map", numbered("{", "\"%u\" \"%u\"\n", count, "}"), is_within, "keys");
    }
    BOTH_SIDES(size, is_within, "A key's name or value") {
        check_load("a.map", repeated("{\"a\" \"", "x", size, "\"}"), is_within, "longer than");
    }
    BOTH_SIDES(count, is_within, "A level's keys") {
        cw_level_builder builder = new_builder();
        builder.key_count = count - 1;
        cw_level_set_key(&builder, 1, "a", "b");
        check_builder(&builder, is_within, "keys");
    }
    BOTH_SIDES(size, is_within, "A level's keys together") {
        cw_level_builder builder = new_builder();
        builder.keys_size = size - 2;
        cw_level_set_key(&builder, 1, "a", "b");
        check_builder(&builder, is_within, "MiB");
    }
    BOTH_SIDES(depth, is_within, "Nesting of groups") {
        check_load(
            "a.map",
            numbered("{\"_tb_id\" \"0\"}", "{\"_tb_id\" \"%u\" \"_tb_group\" \"%u\"}", depth, ""),
            is_within, "nested more than");
    }
    BOTH_SIDES(distance, is_within, "Distance from a level's origin") {
        check_load("a.map", cw_format("{\"origin\" \"0 -%u 0\"}", distance), is_within, "away");
    }
}

static void test_geometry(void) {
    BOTH_SIDES(count, is_within, "Brushes") {
        cw_level_builder builder = new_builder();
        cw_level_begin_model(&builder);
        FILL(builder.brushes, count - 1);
        cw_level_add_box(&builder, cube, SOLID);
        check_builder(&builder, is_within, "brushes");
    }
    BOTH_SIDES(count, is_within, "Planes") {
        cw_level_builder builder = new_builder();
        cw_level_begin_model(&builder);
        FILL(builder.planes, count - 6);
        cw_level_add_box(&builder, cube, SOLID);
        check_builder(&builder, is_within, "planes");
    }
    BOTH_SIDES(count, is_within, "A brush's faces") {
        const char *face = "(0 0 0) (1 0 0) (0 1 0) stone 0 0 0 1 1\n";
        check_load("a.map", repeated("{{", face, count, "}}"), is_within, "faces");
    }
    BOTH_SIDES(side, is_within, "Points on a patch's side") {
        uint32_t odd = side | 1;
        char *head = cw_format("{{patchDef2 {stone (%u 3 0 0 0) (", odd);
        check_load("a.map", repeated(head, "((0 0 0 0 0) (0 0 0 0 0) (0 0 0 0 0))", odd, ")}}}"),
                   is_within, "each side must be odd");
        free(head);
    }
    BOTH_SIDES(steps, is_within, "Steps of geometry") {
        cw_level_builder builder = new_builder();
        builder.steps = steps;
        cw_level_can_go_on(&builder, 1);
        check_builder(&builder, is_within, "too intricate");
    }
}

/* A Quake 2 file whose world is a chain of that many nodes. */
static cw_buffer chain_of_nodes(uint32_t count) {
    enum {
        NODES_ENTRY = 8 + 8 * 4,
        NODE_SIZE = 28
    };
    cw_buffer file = compile_bsp("IBSP38"), entry = {0};
    cw_write_fixed(&entry, file.size, 4);
    cw_write_fixed(&entry, (uint64_t)count * NODE_SIZE, 4);
    memcpy(file.data + NODES_ENTRY, entry.data, entry.size);
    for (uint32_t i = 1; i <= count; i++) {
        const uint32_t node[NODE_SIZE / 4] = {5, i < count ? i : UINT32_MAX, UINT32_MAX};
        for (size_t j = 0; j < CW_COUNT_OF(node); j++) {
            cw_write_fixed(&file, node[j], 4);
        }
    }
    cw_buffer_free(&entry);
    return file;
}

static void test_trees_and_warnings(void) {
    folder here = open_folder();
    BOTH_SIDES(depth, is_within, "Depth of a BSP tree") {
        cw_buffer file = chain_of_nodes(1 + depth);
        const cw_level *level = load_bytes(&here, "a.bsp", cw_buffer_bytes(&file));
        CU_ASSERT(is_within ? level != NULL : !level && says(&here, "the tree is more than"));
        cw_buffer_free(&file);
    }
    BOTH_SIDES(count, is_within, "Warnings from reading a level") {
        char *text = repeated("", "{\"a\" \"1\" \"a\" \"2\"}\n", count, "");
        load_text(&here, "a.map", text);
        REQUIRE(here.problems.list.count == count);
        CU_ASSERT(strstr(here.problems.list.items[count - 1].message,
                         is_within ? "given twice" : "not shown") != NULL);
        free(text);
    }
    close_folder(&here);
}

CW_TEST_MAIN(CW_TEST(test_files), CW_TEST(test_tiled), CW_TEST(test_entities_and_keys),
             CW_TEST(test_geometry), CW_TEST(test_trees_and_warnings))
