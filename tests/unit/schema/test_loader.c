#include <stdio.h>
#include <unistd.h>

#include "common/schema/codec.h"
#include "tests/unit/schema/world.h"
#include "tests/unit/support/suite.h"

#define HP PROPERTY("hp", "INT8", "ALL_CLIENTS", "")
#define DICT ("FIXED_DICT" PROPERTIES("<a><Type>UINT8</Type></a><b><Type>UINT8</Type></b>"))

static void test_defaults_and_quirks(void) {
    static const char *const cases[][3] = {
        {"\xc2\xa0 INT8\xc2\xa0", "5\xc2\xa0", "\x05"},
        {" BOOL\t", "True", "\x01"},
        {"INT16", "-300", "\xd7\x04"},
        {"BLOB", "aGk=", "\x02hi"},
        {"STRING", "x & y < z", "\tx & y < z"},
        {"UNICODE", "\xe9", "\x02\xc3\xa9"},
        {"ARRAY<of>INT8</of>", "[4, 9]", "\x02\x04\x09"},
        {"ARRAY<of>INT8</of>", "<item>4</item><item>9</item>", "\x02\x04\x09"},
        {DICT, "{'b': 2, 'a': 1}", "\x01\x02"},
        {DICT, "<b>2</b><a>1</a>", "\x01\x02"},
        {"VECTOR2", "0.1 0.1", "\xcd\xcc\xcc\x3d\xcd\xcc\xcc\x3d"},
        {"VECTOR2", "(0.1, 1e-1)", "\xcd\xcc\xcc\x3d\xcd\xcc\xcc\x3d"},
        {"VECTOR2", "( 0.1 0.1 )", "\xcd\xcc\xcc\x3d\xcd\xcc\xcc\x3d"},
        {"ARRAY<of>BOOL</of>", "[true, True]", "\x02\x01\x01"},
        {"PYTHON", "{'k': (True,)}", "\x0d\x01\x06\x01k\x0c\x01\x02"},
        {"UINT8<Default>7</Default>", "300", "\x07"}};
    cw_problems problems = {0};
    for (size_t i = 0; i < CW_COUNT_OF(cases); i++) {
        char *text = cw_format("\xef\xbb\xbf<?xml version='1.0'?>\r\n<A.def><!-- \xc4\xe3 -- -->"
                               "<x:y/>+ &gt;" PROPERTIES(PROPERTY(
                                   "p", "%s", "cell", "<Default>%s</Default>")) "</A.def>junk",
                               cases[i][0], cases[i][1]);
        /* NOLINTNEXTLINE(bugprone-suspicious-missing-comma): ROOT joins literals */
        cw_schema *schema = LOAD(&problems, ONLY_A, "defs/A.def", text);
        free(text);
        REQUIRE(schema);
        const cw_property *property = cw_find_property(schema->types, "p");
        cw_buffer out = {0};
        cw_value_encode(property->type, &property->default_value, &out);
        cw_write_u8(&out, 0);
        CU_ASSERT_STRING_EQUAL(out.data, cases[i][2]);
        cw_buffer_free(&out);
        cw_schema_free(schema);
    }
    CU_ASSERT(has_problem(&problems, "A.def:2: warning: the default '300' is ignored"));
    cw_problems_free(&problems);
}

static void test_every_problem_is_listed(void) {
    cw_problems problems = {0};
    CU_ASSERT_PTR_NULL(
        LOAD(&problems, "defs/entities.xml", ROOT("<A/><B/><C/><D/><E/><F/>"), "defs/A.def",
             ROOT("<Parent>A</Parent><!--\r\r--><cellMethods/>" PROPERTIES(
                 PROPERTY("a", "UNIT8", "ALL_CLEINTS", "") PROPERTY("id", "INT8", "BASE", "")
                     PROPERTY("b", "ARRAY<of>INT8</of><size>99999999</size>", "BASE", ""))),
             "defs/b.def", ROOT(""), "defs/C.def", NULL, "defs/D.def", "<!DOCTYPE a><a/>",
             "defs/E.def", ROOT("<Properties>"), "defs/F.def/x", ""));
    static const char *const expected[] = {
        "A.def:1: error: this makes a cycle",
        "A.def:3: warning: <cellMethods> is ignored; did you mean <CellMethods>?",
        "A.def:3: error: unknown type UNIT8; did you mean",
        "did you mean ALL_CLIENTS?",
        "built-in id",
        "more than 1048576 parts",
        "b.def differs only in case",
        "a pipe",
        "DOCTYPE",
        "expected </Properties>",
        "a folder, not a file"};
    for (size_t i = 0; i < CW_COUNT_OF(expected); i++) {
        CU_ASSERT(has_problem(&problems, expected[i]));
    }
    cw_problems_free(&problems);
}

static void test_parts_and_client_names(void) {
    cw_problems problems = {0};
    cw_schema *schema = LOAD(
        &problems, "defs/entities.xml", ROOT("<A/><B/><C/><D/><E/>"), "defs/A.def", ROOT(""),
        "defs/B.def", ROOT(""), "entities/client/B.py", "", "defs/C.def",
        ROOT("<Parent>P</Parent>"), "entities/client/C.py", "", "defs/P.def", ROOT(""),
        "entities/cell/P.py", "", "defs/D.def", ROOT(PROPERTIES(HP)), "defs/E.def",
        ROOT("<ClientName>D</ClientName>" PROPERTIES(PROPERTY("x", "INT8", "ALL_CLIENTS", "") HP)));
    REQUIRE(schema);
    const cw_entity_type *types = schema->types;
    CU_ASSERT(!types[0].has_part[CW_ROLE_CLIENT] && types[0].has_part[CW_ROLE_CELL]);
    CU_ASSERT(cw_is_client_only(&types[1]) && !cw_is_client_only(&types[2]));
    CU_ASSERT(types[3].has_part[CW_ROLE_CLIENT] && types[3].has_part[CW_ROLE_CELL]);
    CU_ASSERT_PTR_EQUAL(types[4].client_type, &types[3]);
    CU_ASSERT_EQUAL(cw_find_property(&types[4], "hp")->wire_index, 0);
    CU_ASSERT_EQUAL(cw_find_property(&types[4], "x")->wire_index, CW_NOT_ON_WIRE);
    cw_schema_free(schema);
    cw_problems_free(&problems);
}

static void test_F36_the_digest_covers_only_what_clients_see(void) {
    cw_problems problems = {0};
    cw_schema *plain = LOAD(&problems, ONLY_A, "defs/A.def", ROOT(PROPERTIES(HP)));
    cw_schema *same = LOAD(&problems, ONLY_A, "entities/client/A.py", "", "defs/A.def",
                           ROOT(PROPERTIES(PROPERTY("s", "INT8", "BASE", "") PROPERTY(
                               "hp", "INT8", "ALL_CLIENTS", "<Default>3</Default>"))));
    cw_schema *other = LOAD(&problems, ONLY_A, "defs/A.def",
                            ROOT(PROPERTIES(PROPERTY("hp", "INT16", "ALL_CLIENTS", ""))));
    CU_ASSERT(!memcmp(plain->types->digest, same->types->digest, CW_DIGEST_SIZE));
    CU_ASSERT(memcmp(plain->types->digest, other->types->digest, CW_DIGEST_SIZE) != 0);
    cw_schema_free(plain);
    cw_schema_free(same);
    cw_schema_free(other);
}

static void test_each_engine_keeps_its_order_parts_and_levels(void) {
    const char *parent = ROOT("<Volatile><pitch>20</pitch></Volatile>" PROPERTIES(HP));
    const char *child = ROOT("<Parent>P</Parent><LoDLevels><level>90</level><level>35<label>CLOSE</"
                             "label></level></LoDLevels>" PROPERTIES(PROPERTY(
                                 "own", "INT8", "BASE", "<DetailLevel>CLOSE</DetailLevel>")));
    for (int is_kbengine = 0; is_kbengine < 2; is_kbengine++) {
        cw_problems problems = {0};
        cw_schema *schema = LOAD(&problems, "scripts/entities.xml",
                                 is_kbengine ? ROOT("<A hasClient='true'/>") : ROOT("<A/>"),
                                 "scripts/entity_defs/A.def", child, "scripts/entity_defs/P.def",
                                 parent, "scripts/base/A.py", "");
        REQUIRE(schema);
        const cw_entity_type *type = schema->types;
        CU_ASSERT_STRING_EQUAL(type->properties[0].name, is_kbengine ? "own" : "hp");
        CU_ASSERT(type->has_part[CW_ROLE_CLIENT] == is_kbengine && !type->has_part[CW_ROLE_CELL]);
        CU_ASSERT(is_kbengine ? type->volatile_info.pitch > 1e30 : type->volatile_info.pitch == 20);
        CU_ASSERT(type->detail_levels[0].distance == 35 && type->detail_levels[0].hysteresis == 10);
        CU_ASSERT_EQUAL(cw_find_property(type, "own")->detail_level, 0);
        cw_schema_free(schema);
        cw_problems_free(&problems);
    }
}

static void check_real_set(const char *path, cw_dialect dialect, uint32_t types,
                           uint32_t properties, uint32_t methods) {
    if (!path || access(path, R_OK) != 0) {
        printf("skipped: the set is absent ... ");
        return;
    }
    cw_problems problems = {0};
    cw_schema *schema = cw_schema_load(path, &problems);
    REQUIRE(schema);
    for (uint32_t i = 0; i < schema->type_count; i++) {
        properties -= schema->types[i].property_count;
        for (int role = 0; role < CW_ROLE_COUNT; role++) {
            methods -= schema->types[i].method_count[role];
        }
    }
    CU_ASSERT(schema->dialect == dialect && schema->type_count == types && !properties && !methods);
    cw_schema_free(schema);
    cw_problems_free(&problems);
}

static void test_the_bigworld_sample(void) {
    check_real_set("../shared/samples/defs/bigworld-simple", CW_DIALECT_BIGWORLD, 5, 15, 5);
}

static void test_the_kbengine_demo(void) {
    check_real_set(getenv("CELLWRIGHT_KBENGINE_DEMO"), CW_DIALECT_KBENGINE, 9, 114, 66);
}

CW_TEST_MAIN(CW_TEST(test_defaults_and_quirks), CW_TEST(test_every_problem_is_listed),
             CW_TEST(test_parts_and_client_names),
             CW_TEST(test_F36_the_digest_covers_only_what_clients_see),
             CW_TEST(test_each_engine_keeps_its_order_parts_and_levels),
             CW_TEST(test_the_bigworld_sample), CW_TEST(test_the_kbengine_demo))
