#include "common/core/random.h"
#include "common/schema/codec.h"
#include "common/schema/edit.h"
#include "tests/unit/schema/world.h"
#include "tests/unit/support/suite.h"

#define OF(name, type) PROPERTY(name, type, "ALL_CLIENTS", "")
#define ITEMS                                                                                      \
    "ARRAY<of>FIXED_DICT" PROPERTIES(                                                              \
        "<count><Type>UINT8</Type></count><tag><Type>STRING</Type></tag>") "</of>"

static cw_schema *load_types(void) {
    cw_problems problems = {0};
    return LOAD(
        &problems, ONLY_A, "defs/A.def",
        ROOT(PROPERTIES(
            OF("a", ITEMS) OF("b", "PYTHON") OF("c", "INT16") OF("d", "PY_DICT")
                OF("e", "ARRAY<of>ARRAY<of>INT8</of></of><size>2</size>") OF("f", "UINT64")
                    OF("g", "TUPLE<of>PY_LIST</of><AllowNone>true</AllowNone>") OF("h", "FLOAT")
                        OF("i", "ARRAY<of>MAILBOX</of>") OF("j", "UNICODE") OF("k", "VECTOR2"))));
}

/* Mostly small bytes, so that many inputs are valid. */
static cw_reader garbage(cw_random *random, uint8_t *bytes, size_t size) {
    static const uint32_t bounds[] = {2, 3, 5, 15, 15, 256};
    for (size_t i = 0; i < size; i++) {
        bytes[i] = (uint8_t)cw_random_below(random, bounds[cw_random_below(random, 6)]);
    }
    return cw_reader_of((cw_bytes){bytes, size});
}

static bool round_trips(const cw_type *type, const cw_value *value) {
    cw_buffer out = {0};
    cw_value_encode(type, value, &out);
    cw_reader reader = cw_reader_of(cw_buffer_bytes(&out));
    cw_value again = cw_value_decode(type, &reader);
    bool is_same = cw_value_check(type, value, NULL) && !reader.failed && !reader.left &&
                   out.size == cw_value_encoded_size(type, value) && cw_value_equals(value, &again);
    cw_value_free(&again);
    cw_buffer_free(&out);
    return is_same;
}

static void check_edit(cw_edit *edit, const cw_type *type, cw_value *value) {
    cw_value before = cw_value_copy(value);
    int64_t size = (int64_t)cw_value_encoded_size(type, value) + cw_edit_growth(edit, type, value);
    cw_buffer out = {0};
    cw_edit_encode(edit, type, value, &out);
    cw_edit_apply(edit, value);
    CU_ASSERT(round_trips(type, value));
    CU_ASSERT_EQUAL((int64_t)cw_value_encoded_size(type, value), size);
    cw_value after = cw_value_copy(value);
    cw_edit_apply(edit, value);
    CU_ASSERT(cw_value_equals(value, &before));

    cw_edit sent;
    cw_reader reader = cw_reader_of(cw_buffer_bytes(&out));
    CU_ASSERT_FATAL(cw_edit_decode(&sent, type, &reader) && !reader.left);
    cw_edit_apply(&sent, value);
    CU_ASSERT(cw_value_equals(value, &after));
    cw_value_free(&sent.items);
    cw_value_free(&before);
    cw_value_free(&after);
    cw_buffer_free(&out);
}

static void test_garbage_is_refused_or_round_trips_and_edits_undo(void) {
    cw_schema *schema = load_types();
    cw_random random = {1};
    unsigned values = 0, edits = 0;
    for (unsigned round = 0; round < 20000; round++) {
        const cw_type *type = schema->types->properties[round % schema->types->property_count].type;
        uint8_t bytes[32];
        cw_reader reader = garbage(&random, bytes, sizeof bytes);
        cw_value value = cw_value_decode(type, &reader);
        CU_ASSERT(reader.failed ? value.kind == CW_VALUE_NONE : round_trips(type, &value));
        values += !reader.failed;
        for (unsigned i = 0; i < 20 && cw_value_has_items(&value); i++) {
            cw_edit edit;
            reader = garbage(&random, bytes, sizeof bytes);
            if (cw_edit_decode(&edit, type, &reader) && cw_edit_check(&edit, type, &value, NULL)) {
                check_edit(&edit, type, &value);
                edits++;
            }
            cw_value_free(&edit.items);
        }
        cw_value_free(&value);
    }
    CU_ASSERT(values > 5000 && edits > 1000);
    cw_schema_free(schema);
}

static void test_known_bytes_and_a_range_message(void) {
    cw_schema *schema = load_types();
    const cw_type *type = schema->types->properties[0].type;
    const uint8_t bytes[] = {1, 200, 2, 'h', 'i'};
    cw_reader reader = cw_reader_of((cw_bytes){bytes, sizeof bytes});
    cw_value value = cw_value_decode(type, &reader);
    CU_ASSERT_EQUAL(value.items[0].items[0].integer, 200);
    CU_ASSERT_STRING_EQUAL(value.items[0].items[1].bytes, "hi");
    value.items[0].items[0].integer = 300;
    cw_error error;
    CU_ASSERT(!cw_value_check(type, &value, &error));
    CU_ASSERT_STRING_EQUAL(error.message, "[0].count: 300 is outside UINT8's range, 0 to 255");
    cw_value_free(&value);
    cw_schema_free(schema);
}

static void test_nesting_stops_at_its_limit(void) {
    const cw_type python = {.kind = CW_TYPE_PYTHON, .name = "PYTHON"};
    for (size_t depth = CW_MAX_VALUE_DEPTH; depth <= CW_MAX_VALUE_DEPTH + 1; depth++) {
        uint8_t bytes[2 * CW_MAX_VALUE_DEPTH + 3] = {0};
        for (size_t i = 0; i < depth; i++) {
            bytes[2 * i] = 11; /* a list of one item */
            bytes[2 * i + 1] = 1;
        }
        cw_reader reader = cw_reader_of((cw_bytes){bytes, sizeof bytes});
        cw_value value = cw_value_decode(&python, &reader);
        CU_ASSERT_EQUAL(reader.failed, depth > CW_MAX_VALUE_DEPTH);
        CU_ASSERT(cw_value_check(&python, &value, NULL));
        cw_value_free(&value);
    }
}

CW_TEST_MAIN(CW_TEST(test_garbage_is_refused_or_round_trips_and_edits_undo),
             CW_TEST(test_known_bytes_and_a_range_message),
             CW_TEST(test_nesting_stops_at_its_limit))
