#include "tests/fuzz/fixtures.h"

const cw_schema *fuzz_schema(void) {
    static const cw_schema *schema;
    if (!schema) {
        cw_problems problems = {0};
        schema = cw_schema_load(FUZZ_WORLD, &problems);
        FUZZ_REQUIRE(schema && !problems.warnings && schema->type_count <= FUZZ_MOST_TYPES);
    }
    return schema;
}

const cw_entity_type *fuzz_thing(void) {
    return cw_find_type(fuzz_schema(), "Thing");
}

const cw_level *fuzz_level(void) {
    static const cw_level *level;
    if (!level) {
        cw_problems problems = {0};
        level = cw_level_load(FUZZ_WORLD "/" FUZZ_LEVEL, NULL, &problems);
        FUZZ_REQUIRE(level && !problems.warnings);
    }
    return level;
}

const cw_definitions *fuzz_client_definitions(void) {
    static const cw_definitions *definitions;
    return definitions = definitions ? definitions : cw_definitions_of_schema(fuzz_schema(), NULL);
}

const cw_key_pair *fuzz_server_key(void) {
    static cw_key_pair key;
    static cw_random random;
    if (!random.state) {
        key = cw_key_pair_generate(cw_entropy_seeded(&random));
    }
    return &key;
}
