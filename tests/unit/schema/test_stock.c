#include "common/schema/placement/placement.h"
#include "tests/unit/schema/world.h"

#define SMALL_STOCK                                                                                \
    "world.toml", "extends = \"stock\"", "defs/stock/entities.xml", ROOT("<Door/><Hatch/>"),       \
        "defs/stock/Door.def",                                                                     \
        ROOT("<Classnames> func_door func_gate </Classnames>" PROPERTIES(                          \
            PROPERTY("speed", "FLOAT32", "ALL_CLIENTS", ""))),                                     \
        "defs/stock/Hatch.def", ROOT("<Parent> Door </Parent>")

static void test_a_replacement_takes_classnames_but_not_children(void) {
    cw_schema *schema = LOAD_CLEAN(SMALL_STOCK, "defs/entities.xml", ROOT("<Door/><func_gate/>"),
                                   "defs/Door.def", ROOT(""));
    REQUIRE(schema && schema->type_count == 3);
    const cw_entity_type *door = cw_find_type(schema, "Door");
    const cw_entity_type *gate = cw_find_class(schema, "func_gate");
    CU_ASSERT(!door->is_stock && !cw_find_property(door, "speed"));
    CU_ASSERT(cw_find_class(schema, "FUNC_door") == door && door->classname_count == 1);
    CU_ASSERT(gate != door && cw_find_property(gate, "speed"));
    CU_ASSERT(cw_find_property(cw_find_type(schema, "Hatch"), "speed") != NULL);
    CU_ASSERT(!cw_find_class(schema, "hatch") && !cw_find_class(schema, ""));
    cw_schema_free(schema);
}

static void test_only_a_top_level_extends_counts(void) {
    const char *const texts[] = {"# extends = \"stock\"", "[other]\nextends = \"stock\"",
                                 "extends = ''", "extends_more = \"stock\""};
    for (size_t i = 0; i < CW_COUNT_OF(texts); i++) {
        cw_schema *schema = LOAD_CLEAN("world.toml", texts[i], "defs/entities.xml", "<root/>");
        CU_ASSERT(schema && !schema->stock_scripts);
        cw_schema_free(schema);
    }
}

static void test_a_program_without_python_finds_the_installed_stock(void) {
    cw_schema *schema = LOAD_CLEAN("world.toml", "player = 'Player'\rextends\t= \"stock\" # \r");
    REQUIRE(schema);
    const cw_entity_type *door = cw_find_class(schema, "func_door");
    CU_ASSERT(door && door->is_stock && door->script[CW_ROLE_CELL]);
    cw_schema_free(schema);
}

/* The value of a key, in a property of that type; None if it does not convert. */
static cw_value converted(const char *type, const char *text) {
    char *definition = cw_format(ROOT(PROPERTIES(PROPERTY("p", "%s", "ALL_CLIENTS", ""))), type);
    cw_schema *schema =
        LOAD_CLEAN("defs/entities.xml", "<root><A/></root>", "defs/A.def", definition);
    cw_level level = {0};
    cw_level_entity entity = {.keys = &(cw_level_key){"P", text}, .key_count = 1};
    cw_value value = {0};
    cw_error error;
    bool is_read = cw_placed_property(&level, &entity, schema->types[0].properties, &value, &error);
    CU_ASSERT(is_read == !*error.message);
    cw_schema_free(schema);
    free(definition);
    return value;
}

static void test_keys_at_the_edges_of_their_types(void) {
    CU_ASSERT(converted("UINT64", "18446744073709551615").unsigned_integer == UINT64_MAX);
    CU_ASSERT(converted("INT64", "-9223372036854775808").integer == INT64_MIN);
    CU_ASSERT(converted("INT8", "-2.9").integer == -2);
    CU_ASSERT(converted("FLOAT32", "0.1").real == 0.1F);
    CU_ASSERT(converted("FLOAT64", "1e300").real == 1e300);
    CU_ASSERT(converted("VECTOR4", "#80ff0000").vector[3] == 128.0F / 255);
    CU_ASSERT(converted("VECTOR2", "1, 2").vector[1] == 2);
    cw_value text = converted("PYTHON", "not a literal");
    cw_value list = converted("PY_LIST", "[1, 'a']");
    CU_ASSERT(text.kind == CW_VALUE_TEXT && list.kind == CW_VALUE_LIST && list.count == 2);
    cw_value_free(&text);
    cw_value_free(&list);

    const char *const refused[][2] = {
        {"INT64", "1e19"},       {"INT64", "9223372036854775808"},
        {"FLOAT32", "1e39"},     {"FLOAT32", "nan"},
        {"VECTOR3", "1 1e39 1"}, {"VECTOR2", "#ffffff"},
        {"MAILBOX", "7"},        {"ARRAY <of> INT8 </of>", "1 x"},
        {"PY_DICT", "[]"},       {"ARRAY <of> INT8 </of> <size> 2 </size>", "1"},
    };
    for (size_t i = 0; i < CW_COUNT_OF(refused); i++) {
        CU_ASSERT(converted(refused[i][0], refused[i][1]).kind == CW_VALUE_NONE);
    }
}

CW_TEST_MAIN(CW_TEST(test_a_replacement_takes_classnames_but_not_children),
             CW_TEST(test_only_a_top_level_extends_counts),
             CW_TEST(test_a_program_without_python_finds_the_installed_stock),
             CW_TEST(test_keys_at_the_edges_of_their_types))
