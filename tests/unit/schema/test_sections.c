/* What each section of a .def file becomes in the schema. */
#include "tests/unit/schema/world.h"

#define HP PROPERTY("hp", "INT8", "ALL_CLIENTS", "")
#define FIELD(name, type) "<" name "><Type>" type "</Type></" name ">"
#define LEVEL(name, radius) "<" name "><radius>" radius "</radius><hyst>2</hyst></" name ">"

static bool has_parts(const cw_entity_type *type, bool client, bool cell, bool base) {
    return type->has_part[CW_ROLE_CLIENT] == client && type->has_part[CW_ROLE_CELL] == cell &&
           type->has_part[CW_ROLE_BASE] == base;
}

static void test_kbengine_components_have_their_own_members(void) {
    cw_schema *schema =
        LOAD_CLEAN("scripts/entities.xml", ROOT("<A/>"), "scripts/entity_defs/A.def",
                   ROOT("<Components><left><Type>Light</Type></left><right><Type>Light</Type>"
                        "<Persistent>false</Persistent></right></Components>" PROPERTIES(HP)),
                   "scripts/entity_defs/components/Light.def", ROOT("<Parent>Lamp</Parent>"),
                   "scripts/entity_defs/components/Lamp.def",
                   ROOT(PROPERTIES(PROPERTY("hp", "INT16", "CELL", ""))),
                   "scripts/base/components/Light.py", "");
    REQUIRE(schema && schema->types->component_count == 2);
    const cw_component *slots = schema->types->components;
    CU_ASSERT(schema->dialect == CW_DIALECT_KBENGINE && schema->types->property_count == 3);
    CU_ASSERT(!cw_find_property(schema->types, "hp")->is_of_component &&
              cw_find_property(schema->types, "right.hp")->is_of_component);
    CU_ASSERT_STRING_EQUAL(slots[1].name, "right");
    CU_ASSERT(slots[0].is_persistent && !slots[1].is_persistent && slots[0].type == slots[1].type);
    CU_ASSERT_EQUAL(cw_find_property(slots[0].type, "hp")->type->size, 2);
    CU_ASSERT(has_parts(slots[0].type, false, true, true));
    cw_schema_free(schema);
}

static void test_bigworld_components_are_named_or_listed(void) {
    cw_problems problems = {0};
    cw_schema *schema =
        LOAD(&problems, "scripts/entities.xml", ROOT("<A/><B/>"), "scripts/entity_defs/A.def",
             ROOT("<Components><Sail/></Components>"), "scripts/entity_defs/B.def", ROOT(""),
             "scripts/components.xml", ROOT("<Dock/><Lost/>"), "scripts/component_defs/Sail.def",
             ROOT(""), "scripts/component_defs/Dock.def",
             ROOT(PROPERTIES(HP) "<ofEntity><B/></ofEntity>"));
    REQUIRE(schema && schema->types[0].component_count == 1 &&
            schema->types[1].component_count == 1);
    CU_ASSERT_STRING_EQUAL(schema->types[0].components->name, "Sail");
    CU_ASSERT_PTR_NOT_NULL(cw_find_property(schema->types[1].components->type, "hp"));
    CU_ASSERT(has_problem(&problems, "components.xml:1: warning: the component Lost has no file"));
    cw_schema_free(schema);
    cw_problems_free(&problems);
}

static void test_distribution_overrides_scripts_and_is_inherited(void) {
    cw_schema *schema = LOAD_CLEAN(
        "scripts/entities.xml", ROOT("<A/><ServerOnlyEntities><B/></ServerOnlyEntities>"),
        "scripts/entity_defs/A.def",
        ROOT("<Distribution><Client>true</Client><Cell>false</Cell><Base>True</Base></"
             "Distribution>"),
        "scripts/entity_defs/B.def", ROOT("<Parent>A</Parent>"), "scripts/cell/A.py", "");
    REQUIRE(schema);
    CU_ASSERT(has_parts(&schema->types[0], true, false, true));
    CU_ASSERT(has_parts(&schema->types[1], false, false, true));
    cw_schema_free(schema);
}

static void test_detail_levels_add_up(void) {
    cw_schema *schema =
        LOAD_CLEAN("scripts/entities.xml", ROOT("<A hasCell='true'/>"), "scripts/entity_defs/A.def",
                   ROOT("<DetailLevels>" LEVEL("NEAR", "10") LEVEL("MEDIUM", "20")
                            LEVEL("FAR", "30") "</DetailLevels>" PROPERTIES(HP PROPERTY(
                                "b", "INT8", "CELL", "<DetailLevel>MEDIUM</DetailLevel>"))));
    REQUIRE(schema);
    const cw_detail_level *levels = schema->types->detail_levels;
    CU_ASSERT(levels[0].distance == 10 && levels[1].distance == 32 && levels[2].distance == 64);
    CU_ASSERT_EQUAL(schema->types->properties[0].detail_level, 2);
    CU_ASSERT_EQUAL(schema->types->properties[1].detail_level, 1);
    cw_schema_free(schema);
}

static void test_lod_levels_are_overridden_and_sorted(void) {
    cw_schema *schema = LOAD_CLEAN(
        ONLY_A, "defs/P.def",
        ROOT("<LoDLevels><level>10<label>X</label></level><level>50<label>Y</label></level>"
             "</LoDLevels>" PROPERTIES(PROPERTY("x", "INT8", "CELL", "<DetailLevel>X</DetailLevel>")
                                           HP)),
        "defs/A.def",
        ROOT("<Parent>P</Parent><LoDLevels><level>90<hyst>3</hyst><label>X</label></level></"
             "LoDLevels>"));
    REQUIRE(schema);
    const cw_entity_type *type = schema->types;
    CU_ASSERT(type->detail_level_count == 2 && type->detail_levels[0].distance == 50);
    CU_ASSERT(type->detail_levels[1].distance == 90 && type->detail_levels[1].hysteresis == 3);
    CU_ASSERT(type->properties[0].detail_level == 1 && type->properties[1].detail_level == 2);
    cw_schema_free(schema);
}

static void test_exposed_methods_alone_give_a_client_part(void) {
    cw_schema *schema = LOAD_CLEAN(
        ONLY_A, "defs/A.def",
        ROOT("<BaseMethods><e><Exposed/></e></BaseMethods><CellMethods><a/><b><Exposed/></b>"
             "<c><Exposed>OWN_CLIENT</Exposed></c><d><Exposed>ALL_CLIENTS</Exposed></d></"
             "CellMethods>"));
    REQUIRE(schema && schema->types->exposed_method_count == 4);
    const cw_method *cell = schema->types->methods[CW_ROLE_CELL];
    CU_ASSERT(has_parts(schema->types, true, true, false));
    CU_ASSERT(cell[0].exposure == CW_NOT_EXPOSED && cell[0].wire_index == CW_NOT_ON_WIRE);
    CU_ASSERT(cell[1].exposure == CW_EXPOSED && cell[1].wire_index == 0);
    CU_ASSERT_EQUAL(cell[2].exposure, CW_EXPOSED_TO_OWN_CLIENT);
    CU_ASSERT_EQUAL(cell[3].exposure, CW_EXPOSED_TO_ALL_CLIENTS);
    CU_ASSERT_STRING_EQUAL(schema->types->exposed_methods[3]->name, "e");
    cw_schema_free(schema);
}

static void test_named_arguments(void) {
    cw_schema *schema = LOAD_CLEAN(
        ONLY_A, "defs/A.def",
        ROOT("<CellMethods><m><Args><count>UINT8</count><ids>ARRAY<of>INT32</of></ids></Args>"
             "<ReturnValues><ok>BOOL</ok></ReturnValues></m></CellMethods>"));
    REQUIRE(schema);
    const cw_method *method = schema->types->methods[CW_ROLE_CELL];
    REQUIRE(method->argument_count == 2 && method->result_count == 1);
    CU_ASSERT_STRING_EQUAL(method->arguments[0].name, "count");
    CU_ASSERT_STRING_EQUAL(method->arguments[1].type->name, "ARRAY of INT32");
    CU_ASSERT_STRING_EQUAL(method->results[0].name, "ok");
    cw_schema_free(schema);
}

static void test_a_types_own_member_wins_in_either_order(void) {
    for (int is_kbengine = 0; is_kbengine < 2; is_kbengine++) {
        cw_schema *schema = LOAD_CLEAN(
            "scripts/entities.xml", is_kbengine ? ROOT("<A hasCell='true'/>") : ROOT("<A/>"),
            "scripts/entity_defs/P.def",
            ROOT(PROPERTIES(HP PROPERTY("b", "INT8", "CELL",
                                        "")) "<CellMethods><m><Exposed/></m></CellMethods>"),
            "scripts/entity_defs/A.def",
            ROOT("<Parent>P</Parent><CellMethods><m/></CellMethods>" PROPERTIES(
                PROPERTY("hp", "INT64", "CELL", ""))));
        REQUIRE(schema);
        const cw_entity_type *type = schema->types;
        CU_ASSERT(type->property_count == 2 && type->properties[0].type->size == 8);
        CU_ASSERT(type->method_count[CW_ROLE_CELL] == 1 && type->exposed_method_count == 1);
        cw_schema_free(schema);
    }
}

static void test_a_fixed_dict_inherits_fields(void) {
    cw_schema *schema =
        LOAD_CLEAN(ONLY_A, "defs/types.xml",
                   ROOT("<P>FIXED_DICT" PROPERTIES(FIELD("a", "INT8") FIELD(
                       "b", "INT8")) "</P>"
                                     "<C>FIXED_DICT<Parent>P</Parent>" PROPERTIES(
                                         FIELD("c", "INT8") FIELD("a", "STRING")) "</C>"),
                   "defs/A.def", ROOT(PROPERTIES(PROPERTY("p", "C", "CELL", ""))));
    REQUIRE(schema && schema->types->properties->type->field_count == 3);
    const cw_field *fields = schema->types->properties->type->fields;
    CU_ASSERT(*fields[0].name == 'a' && *fields[1].name == 'b' && *fields[2].name == 'c');
    CU_ASSERT_EQUAL(fields[0].type->kind, CW_TYPE_STRING);
    cw_schema_free(schema);
}

CW_TEST_MAIN(CW_TEST(test_kbengine_components_have_their_own_members),
             CW_TEST(test_bigworld_components_are_named_or_listed),
             CW_TEST(test_distribution_overrides_scripts_and_is_inherited),
             CW_TEST(test_detail_levels_add_up), CW_TEST(test_lod_levels_are_overridden_and_sorted),
             CW_TEST(test_exposed_methods_alone_give_a_client_part), CW_TEST(test_named_arguments),
             CW_TEST(test_a_types_own_member_wins_in_either_order),
             CW_TEST(test_a_fixed_dict_inherits_fields))
