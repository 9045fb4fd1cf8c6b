#include <sodium.h>
#include <zlib.h>
#include <zstd.h>

#include "tests/unit/level/probe.h"

#define MAP(attributes, body)                                                                      \
    "<map width='2' height='2' tilewidth='32' tileheight='32' " attributes ">\n" body "</map>"
#define LAYER(attributes, data)                                                                    \
    "<layer name='Collision' width='2' height='2'><data " attributes ">" data "</data></layer>"
#define WALLS(objects) "<objectgroup name='collision'>" objects "</objectgroup>"
#define CSV "encoding='csv'"

static bool blocks(const cw_level *level, double x, double y) {
    return level && contents_at(level, x, y, 0) == SOLID;
}

static void test_tiles_and_shapes_make_walls_on_a_floor(void) {
    folder here = open_folder();
    const cw_level *level = load_path(&here, FIXTURES "town.tmx");
    REQUIRE(level && !here.problems.warnings);
    CU_ASSERT(is_near(level->brushes[0].bounds.maxs, (cw_vec3){2, 64, 2}, 0)); /* four tiles */
    CU_ASSERT(!blocks(level, 80, 16) && blocks(level, 112, 16));
    CU_ASSERT(blocks(level, 132, 16) && !blocks(level, 156, 16));
    CU_ASSERT(!blocks(level, 164, 24) && blocks(level, 188, 24)); /* the same tile, flipped */
    CU_ASSERT(blocks(level, 200, 8) && blocks(level, 250, 60) && !blocks(level, 230, 24));
    CU_ASSERT(contents_at(level, 80, 80, -25) == SOLID && !contents_at(level, 80, 80, -23));
    CU_ASSERT(contents_at(level, -8, 80, 0) == CLIP);
    close_folder(&here);
}

static void test_objects_become_entities(void) {
    folder here = open_folder();
    const cw_level *level = load_path(&here, FIXTURES "town.tmx");
    REQUIRE(level && level->written_count == 4 && level->entity_count == 4);
    const cw_level_entity *door = &level->entities[1], *relay = door + 1, *coin = door + 2;
    CU_ASSERT(has_key(level->entities, "message", "Caf\xc3\xa9"));
    CU_ASSERT(is_near(door->origin, quake(128, 48, 0), 0) && door->line == 17);
    CU_ASSERT(is_near(level->models[door->model].bounds.mins, (cw_vec3){-1, -0.75, -0.5}, 0));
    CU_ASSERT(has_key(door, "targetname", "1") && !cw_level_value(relay, "targetname"));
    CU_ASSERT(relay->model == CW_LEVEL_NO_MODEL && relay->direction.yaw == 0);
    CU_ASSERT(has_key(relay, "note", "two\nlines") && has_key(relay, "stats.pace", "1.5"));
    CU_ASSERT(has_key(relay, "tags.0", "a") && has_key(relay, "tags.1", "true"));
    CU_ASSERT(!strcmp(coin->classname, "item_coin") && is_near(coin->origin, quake(208, 80, 0), 0));
    CU_ASSERT(has_key(coin, "worth", "5") && has_key(coin, "metal", "gold") &&
              has_key(coin, "shape", "round"));

    cw_level *json = cw_level_load(FIXTURES "town.tmj", NULL, &here.problems);
    CU_ASSERT(is_same_level(level, json));
    cw_level_free(json);
    close_folder(&here);
}

static size_t pack(const char *compression, cw_bytes cells, uint8_t *out, size_t room) {
    if (!*compression) {
        memcpy(out, cells.data, cells.size);
        return cells.size;
    }
    if (!strcmp(compression, "zstd")) {
        return ZSTD_compress(out, room, cells.data, cells.size, 1);
    }
    z_stream stream = {.next_in = (Bytef *)cells.data,
                       .avail_in = (uInt)cells.size,
                       .next_out = out,
                       .avail_out = (uInt)room};
    deflateInit2(&stream, 6, Z_DEFLATED, *compression == 'g' ? 31 : 15, 8, Z_DEFAULT_STRATEGY);
    deflate(&stream, Z_FINISH);
    deflateEnd(&stream);
    return stream.total_out;
}

static const cw_level *load_packed(folder *here, const char *compression, cw_bytes cells,
                                   size_t lost, bool is_json) {
    uint8_t packed[1 << 15];
    char text[1 << 16];
    sodium_bin2base64(text, sizeof text, packed,
                      pack(compression, cells, packed, sizeof packed) - lost,
                      sodium_base64_VARIANT_ORIGINAL);
    char *map =
        cw_format(is_json ? "{\"tilewidth\": 32, \"tileheight\": 32, \"layers\": [{\"type\": "
                            "\"tilelayer\", \"name\": \"collision\", \"width\": 2, \"height\": 2, "
                            "\"encoding\": \"base64\", \"compression\": \"%s\", \"data\": \"%s\"}]}"
                          : MAP("", LAYER("encoding='base64' compression='%s'", "\n %s\n")),
                  compression, text);
    load_text(here, is_json ? "a.json" : "a.tmx", map);
    free(map);
    return here->level;
}

static void test_every_encoding_and_its_bomb(void) {
    static const char *const compressions[] = {"", "zlib", "gzip", "zstd"};
    static const uint8_t cells[16] = {[4] = 1};
    enum {
        BOMB_SIZE = 4 << 20
    };
    uint8_t *zeros = cw_alloc(BOMB_SIZE, 1);
    folder here = open_folder();
    for (size_t i = 0; i < 2 * CW_COUNT_OF(compressions); i++) {
        const char *name = compressions[i / 2];
        const cw_level *level = load_packed(&here, name, (cw_bytes){cells, 16}, 0, i % 2);
        CU_ASSERT(blocks(level, 48, 16) && !blocks(level, 16, 48));
        CU_ASSERT(!load_packed(&here, name, (cw_bytes){cells, 12}, 0, i % 2) &&
                  says(&here, "too little"));
        CU_ASSERT(!load_packed(&here, name, (cw_bytes){cells, 16}, 3, i % 2));
        CU_ASSERT(!load_packed(&here, name, (cw_bytes){zeros, *name ? BOMB_SIZE : 17}, 0, i % 2) &&
                  says(&here, "too much"));
    }
    free(zeros);
    close_folder(&here);
}

static void test_grids_and_shapes(void) {
    static const struct {
        const char *text;
        double wall[2], open[2];
    } cases[] = {
        {"<!DOCTYPE map SYSTEM 'map.dtd'>" MAP("",
                                               LAYER("", "<tile/><tile gid='1'/><tile/><tile/>")),
         {48, 16},
         {16, 16}},
        {MAP("infinite='1'", LAYER("encoding='base64'", "") LAYER(
                                 CSV, "<chunk x='-16' y='-2' width='2' height='1'>1,0</chunk>")),
         {-500, -50},
         {-470, -50}},
        {"{\"tilewidth\": 32, \"tileheight\": 32, \"infinite\": true, \"layers\": [{\"type\": "
         "\"tilelayer\", \"name\": \"collision\", \"chunks\": [{\"x\": -16, \"y\": -2, \"width\": "
         "2, \"height\": 1, \"data\": [1, 0]}]}]}",
         {-500, -50},
         {-470, -50}},
        {MAP("", "<tileset firstgid='1' name='collision' tilecount='2'/>" LAYER(CSV, "1,2,0,0")),
         {48, 16},
         {16, 16}},
        {MAP("", "<tileset firstgid='1' name='collision' tilewidth='32' tilecount='1'/>" LAYER(
                     CSV, "1,0,0,0")),
         {16, 16},
         {48, 16}},
        {"<map orientation='isometric' tilewidth='64' tileheight='32'>" LAYER(CSV,
                                                                              "0,1,0,0") "</map>",
         {40, 16},
         {24, 16}},
        {MAP("orientation='staggered' staggeraxis='y'", LAYER(CSV, "0,0,1,0")), {40, 30}, {8, 30}},
        {MAP("", WALLS("<object width='64' height='64'><ellipse/></object>")), {32, 2}, {4, 4}},
        {MAP("", WALLS("<object width='64' height='32'><capsule/></object>")), {17, 1}, {2, 2}},
        {MAP("", WALLS("<object x='32' width='64' height='8' rotation='90'/>")), {28, 60}, {40, 4}},
        {MAP("", WALLS("<object><polyline points='0,0 32,32 64,0'/></object>")), {48, 16}, {32, 8}},
        {MAP("", "<tileset firstgid='1' objectalignment='center'/>" WALLS(
                     "<object gid='1' x='32' y='32' width='16' height='16'/>")),
         {26, 38},
         {44, 20}},
    };
    folder here = open_folder();
    for (size_t i = 0; i < CW_COUNT_OF(cases); i++) {
        const cw_level *level =
            load_text(&here, *cases[i].text == '{' ? "a.tmj" : "a.tmx", cases[i].text);
        CU_ASSERT(blocks(level, cases[i].wall[0], cases[i].wall[1]));
        CU_ASSERT(!blocks(level, cases[i].open[0], cases[i].open[1]));
    }
    close_folder(&here);
}

static void test_each_fault_gets_its_line(void) {
    static const char *const cases[][2] = {
        {"", ":1: error: the file is empty"},
        {"<tileset/>", ":1: error: expected a Tiled <map>"},
        {"{\n\"layers\": [\n", ":2: error: bad JSON"},
        {"{\"name\": \"package\"}", "needs a tilewidth"},
        {"<!DOCTYPE map [<!ENTITY a 'b'>]><map/>", "DOCTYPE"},
        {MAP("", LAYER(CSV, "0,0,x,0")), ":2: error: the 2 by 2 tiles of layer \"Collision\" have "
                                         "something other than a tile's number in row 2, column 1"},
        {MAP("", LAYER(CSV, "0,0,0,0,0,0")), "too much data"},
        {MAP("", LAYER("encoding='base64'", "!!")), "not valid base64"},
        {MAP("", "<layer width='4000000000' height='4000000000'><data/></layer>"),
         "over the limit"},
        {MAP("", WALLS("<object id='7' x='far'/>")), ":2: error: the x of object 7 is \"far\""},
        {MAP("", WALLS("<object><polygon points='1,2 3'/></object>")), "needs pairs of numbers"},
        {MAP("", "<tileset firstgid='1' source='gone.tsx'/>"), "gone.tsx: cannot read it"},
        {MAP("", "<tileset firstgid='1' source='parts'/>"), "a folder"},
        {MAP("", WALLS("<object template='a.tmx'/>")), "expected a Tiled <template>"},
    };
    folder here = open_folder();
    for (size_t i = 0; i < CW_COUNT_OF(cases); i++) {
        CU_ASSERT(!load_text(&here, "a.tmx", cases[i][0]) && says(&here, cases[i][1]));
    }
    close_folder(&here);
}

CW_TEST_MAIN(CW_TEST(test_tiles_and_shapes_make_walls_on_a_floor),
             CW_TEST(test_objects_become_entities), CW_TEST(test_every_encoding_and_its_bomb),
             CW_TEST(test_grids_and_shapes), CW_TEST(test_each_fault_gets_its_line))
