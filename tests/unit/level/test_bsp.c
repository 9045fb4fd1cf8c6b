#include "tests/unit/level/probe.h"

static const cw_level *load_compiled(folder *here, const char *format) {
    cw_buffer file = compile_bsp(format);
    load_bytes(here, "a.bsp", cw_buffer_bytes(&file));
    cw_buffer_free(&file);
    return here->level;
}

static void test_every_format_gives_the_same_level(void) {
    static const cw_game games[] = {CW_GAME_QUAKE, CW_GAME_QUAKE, CW_GAME_QUAKE, CW_GAME_QUAKE2,
                                    CW_GAME_QUAKE3};
    folder here = open_folder();
    for (size_t i = 0; i < CW_COUNT_OF(bsp_formats); i++) {
        const cw_level *level = load_compiled(&here, bsp_formats[i]);
        REQUIRE(level && level->entity_count == 2 && !here.problems.warnings);
        CU_ASSERT(!strcmp(level->dialect, bsp_formats[i]) && level->game == games[i]);
        CU_ASSERT(contents_at(level, 0, 0, -1) == SOLID && !contents_at(level, 0, 0, 0.1));
        CU_ASSERT(contents_at(level, 65, 0, 48) == CLIP && !contents_at(level, 63, 0, 48));
        CU_ASSERT(contents_at(level, -50, 10, 48) == (games[i] == CW_GAME_QUAKE3 ? SOLID : 0));
        CU_ASSERT(level->models[0].brush_count == (games[i] == CW_GAME_QUAKE2 ? 2 : 3));
        CU_ASSERT(level->planes[0].is_sky == (games[i] == CW_GAME_QUAKE));
        const cw_level_entity *door = &level->entities[1];
        CU_ASSERT(door->model == 1 && is_near(door->origin, quake(16, 16, 16), 0));
        CU_ASSERT(is_near(level->models[1].bounds.mins, quake(-16, -16, -16), 0));
        CU_ASSERT(contents_of(level, door, quake(31, 31, 31)) == SOLID);
    }
    close_folder(&here);
}

static void test_an_ent_file_replaces_the_entities(void) {
    folder here = open_folder();
    put(&here, "a.ent",
        text_bytes("{\"classname\" \"func_rotating\" \"model\" \"*1\" \"origin\" \"64 0 0\"}"));
    const cw_level *level = load_compiled(&here, "IBSP38");
    REQUIRE(level && level->written_count == 1 && level->entity_count == 2);
    CU_ASSERT(is_near(level->entities[1].origin, quake(64, 0, 0), 0));
    CU_ASSERT(contents_of(level, &level->entities[1], quake(95, 1, 1)) == SOLID);

    put(&here, "a.ent", text_bytes("{\"classname\" \"func_detail\" \"model\" \"*1\"}"));
    level = load_compiled(&here, "IBSP38");
    CU_ASSERT(level && level->entity_count == 1 && contents_at(level, 16, 16, 16) == SOLID);

    put(&here, "a.ent", text_bytes("\n{\"model\" \"*2\"}"));
    CU_ASSERT(!load_compiled(&here, "BSP29") && says(&here, "a.ent:2: error: \"model\" is \"*2\""));

    put(&here, "a@3a07.ent", text_bytes("{\"classname\" \"light\"}"));
    level = load_compiled(&here, "BSP29");
    CU_ASSERT(level && !strcmp(level->written[0].classname, "light"));
    close_folder(&here);
}

static void test_each_fault_gets_its_offset(void) {
    static const struct {
        const char *format;
        int lump; /* -1 for the header */
        uint32_t offset, value;
        const char *message;
    } cases[] = {
        {"BSP29", -1, 0, 30, "at offset 0, this is BSP version 30"},
        {"IBSP46", -1, 4, 47, "this is IBSP version 47"},
        {"BSP29", -1, 8, 0x7fffffff, "at offset 4, lump 0 is said to have"},
        {"BSP29", -1, 120, 65, "not a multiple of 64"},
        {"BSP29", -1, 120, 0, "there are 0 models"},
        {"BSP2", 5, 4, 0, "the nodes are not a tree"},
        {"BSP2", 9, 4, 0, "the clip nodes are not a tree"},
        {"IBSP38", 4, 4, 0, "the nodes are not a tree"},
        {"BSP2", 5, 0, 99, "number 99 of the planes, but the file has 5"},
        {"BSP29", 1, 0, 0x7fc00000, "not a number"},
        {"IBSP38", 14, 4, 0x7fffffff, "a brush has 2147483647 sides"},
        {"IBSP46", 7, 36, 0xffffffff, "number 3 of the brushes"},
        {"IBSP46", 13, 96, 0x7fffffff, "a patch has 2147483647 by 3"},
        {"IBSP46", 0, 2, 0x78787878, "(entities at offset 144):2: error: expected a key"},
    };
    folder here = open_folder();
    for (size_t i = 0; i < CW_COUNT_OF(cases); i++) {
        cw_buffer file = compile_bsp(cases[i].format);
        uint8_t *at = cases[i].lump < 0 ? file.data : bsp_lump(&file, (size_t)cases[i].lump);
        for (uint32_t byte = 0; byte < 4; byte++) {
            at[cases[i].offset + byte] = (uint8_t)(cases[i].value >> 8 * byte);
        }
        CU_ASSERT(!load_bytes(&here, "a.bsp", cw_buffer_bytes(&file)) &&
                  says(&here, cases[i].message));
        cw_buffer_free(&file);
    }
    close_folder(&here);
}

CW_TEST_MAIN(CW_TEST(test_every_format_gives_the_same_level),
             CW_TEST(test_an_ent_file_replaces_the_entities),
             CW_TEST(test_each_fault_gets_its_offset))
