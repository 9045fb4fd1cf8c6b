#include <sys/stat.h>

#include "common/core/random.h"
#include "common/level/hull.h"
#include "tests/unit/level/probe.h"

#define WORLD(body) "{\n\"classname\" \"worldspawn\"\n" body "}\n"
#define SIDES(tail)                                                                                \
    "( 0 0 0 ) ( 0 1 0 ) ( 0 0 1 ) " tail "\n( 8 0 0 ) ( 8 0 1 ) ( 8 1 0 ) " tail "\n"             \
    "( 0 0 0 ) ( 0 0 1 ) ( 1 0 0 ) " tail "\n( 0 8 0 ) ( 1 8 0 ) ( 0 8 1 ) " tail "\n"             \
    "( 0 0 0 ) ( 1 0 0 ) ( 0 1 0 ) " tail "\n"
#define TOP(z, tail) "( 0 0 " z " ) ( 0 1 " z " ) ( 1 0 " z " ) " tail "\n"
#define PLAIN "a 0 0 0 1 1"
#define CUBE(tail) "{\n" SIDES(PLAIN) TOP("8", tail) "}\n"

static void test_textures_groups_and_layers_make_the_world(void) {
    folder here = open_folder();
    const cw_level *level = load_path(&here, FIXTURES "yard.map");
    REQUIRE(level && !here.problems.warnings);
    CU_ASSERT(level->written_count == 9 && level->written_brush_count == 12);
    static const uint32_t cubes[] = {
        CW_CONTENTS_WATER, CW_CONTENTS_LAVA, CW_CONTENTS_SLIME, CLIP, SOLID, 0, SOLID, 0, 0};
    for (uint32_t i = 0; i < CW_COUNT_OF(cubes); i++) {
        CU_ASSERT_EQUAL(contents_at(level, i * 64 + 16, 16, 16), cubes[i]);
    }
    CU_ASSERT(contents_at(level, 900, 200, -1) == SOLID && !contents_at(level, 900, 200, 1));
    CU_ASSERT(level->planes[level->brushes[5].first_plane].is_sky && !level->planes[0].is_sky);
    CU_ASSERT(has_key(level->entities, "MESSAGE", "Caf\xc3\xa9 {yard} // east"));
    CU_ASSERT(has_key(level->entities, "wad", "C:\\wads\\"));
    close_folder(&here);
}

static void test_entities_are_placed_in_our_axes(void) {
    folder here = open_folder();
    const cw_level *level = load_path(&here, FIXTURES "yard.map");
    REQUIRE(level && level->entity_count == 4);
    const cw_level_entity *start = &level->entities[1], *door = start + 1, *wheel = start + 2;
    CU_ASSERT(is_near(start->origin, (cw_vec3){1, 3, 2}, 0) && start->direction.yaw == 0);
    CU_ASSERT(start->model == CW_LEVEL_NO_MODEL);
    CU_ASSERT(is_near(door->origin, quake(528, 16, 16), 0));
    CU_ASSERT_DOUBLE_EQUAL(door->direction.pitch, -CW_PI / 2, 1e-6);
    CU_ASSERT(is_near(level->models[door->model].bounds.maxs, quake(16, 16, 16), 0));
    CU_ASSERT(contents_of(level, door, quake(543, 1, 1)) &&
              !contents_of(level, door, quake(545, 1, 1)));
    CU_ASSERT(is_near(wheel->origin, quake(576, 0, 0), 0));
    CU_ASSERT(level->models[wheel->model].brush_count == 1);

    cw_level_options options = {64, CW_GAME_QUAKE2};
    cw_level *small = cw_level_load(FIXTURES "yard.map", &options, &here.problems);
    REQUIRE(small);
    CU_ASSERT(is_near(small->entities[1].origin, (cw_vec3){0.5, 1.5, 1}, 0));
    CU_ASSERT(small->game == CW_GAME_QUAKE2 && !small->is_game_guessed);
    CU_ASSERT(!memcmp(small->digest, level->digest, sizeof small->digest));
    CU_ASSERT(memcmp(small->digest, load_path(&here, FIXTURES "arch.map")->digest,
                     sizeof small->digest) != 0);
    cw_level_free(small);
    close_folder(&here);
}

static void test_a_patch_is_a_surface_without_holes(void) {
    folder here = open_folder();
    const cw_level *level = load_path(&here, FIXTURES "arch.map");
    REQUIRE(level && level->game == CW_GAME_QUAKE3 && level->written_brush_count == 4);
    CU_ASSERT(contents_at(level, 16, 16, 16) == SOLID && !contents_at(level, 80, 16, 16));
    CU_ASSERT(contents_at(level, 144, 16, 16) == CW_CONTENTS_LAVA);
    CU_ASSERT(contents_of(level, &level->entities[1], quake(200, 16, 16)) == SOLID);
    for (int x = 1; x < 128; x++) {
        double curve = 2 * x * (1 - x / 128.0);
        uint32_t found = 0;
        for (int step = -25; step <= 2; step++) {
            found |= contents_at(level, x, 200, curve + step * 0.1);
        }
        CU_ASSERT(found == SOLID && !contents_at(level, x, 200, curve - 4));
    }
    close_folder(&here);
}

static void test_faces_say_what_a_brush_is_and_which_game(void) {
    static const struct {
        const char *text;
        uint32_t contents;
        cw_game game;
    } cases[] = {
        {WORLD(CUBE("\"a b\" nan -1.#IND 0 1 1")), SOLID, CW_GAME_QUAKE},
        {WORLD(CUBE(PLAIN " 32 0 0")), CW_CONTENTS_WATER, CW_GAME_QUAKE2},
        {WORLD(CUBE(PLAIN " 65536 0 0")), CW_CONTENTS_PLAYER_CLIP, CW_GAME_QUAKE2},
        {WORLD(CUBE(PLAIN " 134217728 0 0")), SOLID, CW_GAME_QUAKE2},
        {WORLD(CUBE(PLAIN " 0 256 0")), 0, CW_GAME_QUAKE2},
        {WORLD(CUBE("common/clip 0 0 0 1 1 0 0 0")) "{\"classname\" \"item_regen\"}", CLIP,
         CW_GAME_QUAKE3},
        {"// Game: Quake 2\n; QuArK\n" WORLD(CUBE(PLAIN)), SOLID, CW_GAME_QUAKE2},
        {WORLD(CUBE(PLAIN)) "{\"classname\" \"monster_tank\"}", SOLID, CW_GAME_QUAKE2},
        {WORLD("\"_tb_layer_omit_from_export\" \"1\"\n" CUBE(PLAIN)), 0, CW_GAME_QUAKE},
    };
    folder here = open_folder();
    for (size_t i = 0; i < CW_COUNT_OF(cases); i++) {
        const cw_level *level = load_text(&here, "a.MAP", cases[i].text);
        REQUIRE(level);
        CU_ASSERT(contents_at(level, 4, 4, 4) == cases[i].contents && level->game == cases[i].game);
    }
    close_folder(&here);
}

static void test_quotes_and_repeated_keys(void) {
    folder here = open_folder();
    const cw_level *level = load_text(&here, "a.ent",
                                      "{\"say\" \"a \\\"b\\\" c\" \"path\" \"d\\\" \"n \" "
                                      "\"1\"\n\"N\" \"2\" \"origin\" \"32 x\"}");
    REQUIRE(level && level->entity_count == 2 && level->format == CW_LEVEL_ENT);
    const cw_level_entity *entity = &level->entities[1];
    CU_ASSERT(has_key(entity, "say", "a \"b\" c") && has_key(entity, "path", "d\\"));
    CU_ASSERT(has_key(entity, "n", "2") &&
              says(&here, ":2: warning: the key \"N\" is given twice"));
    CU_ASSERT(entity->origin.x == 1 && says(&here, "read as 0"));
    close_folder(&here);
}

static void test_each_fault_gets_its_line(void) {
    static const char *const cases[][2] = {
        {"", ":1: error: there are no entities"},
        {"<classes/>", ":1: error: this is XML"},
        {"{\n\"a\" \"b\"\n", ":2: error: the text ends inside the entity that starts on line 1"},
        {"{\n\"a\" \"b\n\"c\" \"d\"\n}", ":2: error: a closing quote seems to be missing"},
        {"{\n\"a\" \"b\"\n{\n\"c\" \"d\"\n}", ":3: error: an entity starts here"},
        {WORLD("{\n( 0 0 x )"), ":4: error: expected a number, but found 'x'"},
        {WORLD("{\npatchDef2 { a ( 4 3 0 0 0 )"), ":4: error: a patch of 4 by 3"},
        {WORLD("") "}", ":4: error: expected '{' to start an entity"},
        {"{\"origin\" \"1e99 0 0\"}", ":1: error: the origin is more than"},
        {"{\"_tb_id\" \"1\" \"_tb_group\" \"1\"}", ":1: error: groups contain each other"},
        {WORLD("{\n" SIDES(PLAIN) "}\n"), ":3: warning: this brush is skipped: it is open"},
        {WORLD("{\n" SIDES(PLAIN) TOP("0", PLAIN) "}\n"),
         ":3: warning: this brush is skipped: it has no volume"},
        {WORLD("{\n(0 0 0)(1 1 1)(2 2 2) " PLAIN "\n}\n"), ":4: warning: this face is skipped"},
    };
    folder here = open_folder();
    for (size_t i = 0; i < CW_COUNT_OF(cases); i++) {
        load_text(&here, "a.map", cases[i][0]);
        CU_ASSERT(says(&here, cases[i][1]));
    }
    CU_ASSERT(!load_text(&here, "a.txt", WORLD("")) && says(&here, "must end in .map"));
    static const char torn[] = "{}\n\0{}";
    CU_ASSERT(!load_bytes(&here, "a.map", (cw_bytes){(const uint8_t *)torn, sizeof torn}));
    CU_ASSERT(says(&here, ":2: error: there is a NUL byte"));
    char *pipe = cw_format("%s/pipe.map", here.path);
    CU_ASSERT(!mkfifo(pipe, 0600) && !load_path(&here, pipe) && says(&here, "a pipe"));
    free(pipe);
    close_folder(&here);
}

static const cw_level *load_cylinder(folder *here, int sides) {
    cw_buffer text = {0};
    const char *start = "{{\n" TOP("8", PLAIN) "( 0 0 0 ) ( 1 0 0 ) ( 0 1 0 ) " PLAIN "\n";
    cw_write_bytes(&text, start, strlen(start));
    for (int i = 0; i < sides; i++) {
        double x = 4096 * cos(2 * CW_PI * i / sides), y = 4096 * sin(2 * CW_PI * i / sides);
        char *face =
            cw_format("(%f %f 0) (%f %f 1) (%f %f 0) " PLAIN "\n", x, y, x, y, x - y, y + x);
        cw_write_bytes(&text, face, strlen(face));
        free(face);
    }
    cw_write_bytes(&text, "}}", 2);
    load_bytes(here, "a.map", cw_buffer_bytes(&text));
    cw_buffer_free(&text);
    return here->level;
}

static void test_the_limit_on_faces(void) {
    folder here = open_folder();
    const cw_level *level = load_cylinder(&here, 1022);
    CU_ASSERT(level && level->brush_count == 1 && level->brushes[0].plane_count >= 1024);
    CU_ASSERT(!load_cylinder(&here, 5000) &&
              says(&here, ":1: error: this brush has more than 1024"));
    close_folder(&here);
}

static cw_vec3 random_point(cw_random *random, double reach) {
    cw_vec3 point;
    point.x = cw_random_between(random, -reach, reach);
    point.y = cw_random_between(random, -reach, reach);
    point.z = cw_random_between(random, -reach, reach);
    return point;
}

/* Cutting the box by the faces tells the truth without any bevel. */
static void test_the_planes_moved_out_by_a_box_are_exactly_where_it_overlaps(void) {
    cw_random random = {1};
    cw_hull solid = {0}, box = {0}, spare = {0};
    cw_planes planes = {0};
    uint64_t steps = 0;
    uint32_t overlaps = 0, wrong = 0;
    for (int round = 0; round < 100; round++) {
        cw_hull_set_box(&solid, cw_bounds_widened((cw_bounds){0}, 200));
        for (int i = 0; i < 9; i++) {
            cw_plane plane;
            cw_plane_through((cw_vec3){0}, random_point(&random, 1), &plane);
            plane.distance = 20;
            cw_hull_cut(&solid, plane, &spare, &steps);
        }
        planes.count = 0;
        cw_hull_planes(&solid, &planes, &steps);
        for (int i = 0; i < 200; i++) {
            cw_vec3 at = random_point(&random, 100);
            double gap = -INFINITY;
            cw_hull_set_box(&box, cw_bounds_widened((cw_bounds){at, at}, 30));
            for (uint32_t j = 0; j < planes.count; j++) {
                cw_plane plane = planes.items[j];
                double reach = fabs(plane.normal.x) + fabs(plane.normal.y) + fabs(plane.normal.z);
                gap = fmax(gap, cw_plane_height(plane, at) - 30 * reach);
                if (!plane.is_bevel) {
                    cw_hull_cut(&box, plane, &spare, &steps);
                }
            }
            overlaps += gap < 0;
            wrong += fabs(gap) > 0.1 && (gap < 0) != (box.faces.count > 0);
        }
    }
    CU_ASSERT(overlaps > 2000 && overlaps < 18000 && !wrong);
    cw_hull_free(&solid);
    cw_hull_free(&box);
    cw_hull_free(&spare);
    cw_array_free(&planes);
}

CW_TEST_MAIN(CW_TEST(test_textures_groups_and_layers_make_the_world),
             CW_TEST(test_entities_are_placed_in_our_axes),
             CW_TEST(test_a_patch_is_a_surface_without_holes),
             CW_TEST(test_faces_say_what_a_brush_is_and_which_game),
             CW_TEST(test_quotes_and_repeated_keys), CW_TEST(test_each_fault_gets_its_line),
             CW_TEST(test_the_limit_on_faces),
             CW_TEST(test_the_planes_moved_out_by_a_box_are_exactly_where_it_overlaps))
