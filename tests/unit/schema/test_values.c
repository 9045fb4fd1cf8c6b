#include <math.h>

#include "common/core/random.h"
#include "common/schema/codec.h"
#include "common/schema/edit.h"
#include "common/schema/load/literal.h"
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

static void check_keys(const cw_value *dict, bool is_repeated) {
    const cw_type python = {.kind = CW_TYPE_PYTHON, .name = "PYTHON"};
    CU_ASSERT_EQUAL(cw_value_check(&python, dict, NULL), !is_repeated);
    cw_buffer out = {0};
    cw_value_encode(&python, dict, &out);
    cw_reader reader = cw_reader_of(cw_buffer_bytes(&out));
    cw_value decoded = cw_value_decode(&python, &reader);
    CU_ASSERT_EQUAL(reader.failed, is_repeated);
    cw_value_free(&decoded);
    cw_buffer_free(&out);

    const cw_value empty = cw_value_of_items(CW_VALUE_DICT, 0);
    cw_edit edit = {.is_slice = true, .items = *dict};
    edit.items.kind = CW_VALUE_LIST;
    CU_ASSERT_EQUAL(cw_edit_check(&edit, &python, &empty, NULL), !is_repeated);
}

static void test_keys_that_python_calls_equal_are_refused(void) {
    static const struct {
        const char *a, *b;
        bool are_equal;
    } cases[] = {{"'a'", "'a'", true},
                 {"'a'", "b'a'", false},
                 {"'a'", "'b'", false},
                 {"None", "None", true},
                 {"None", "0", false},
                 {"1", "True", true},
                 {"0", "-0.0", true},
                 {"-3", "-3.0", true},
                 {"1.5", "1.25", false},
                 {"(1, ('x',))", "(1.0, ('x',))", true},
                 {"(1, 2)", "(1, 3)", false},
                 {"9007199254740993", "9007199254740992.0", false},
                 {"9223372036854775808", "9223372036854775808.0", true},
                 {"18446744073709551615", "18446744073709551616.0", false},
                 {"18446744073709551615", "-1", false}};
    for (size_t i = 0; i < CW_COUNT_OF(cases); i++) {
        char *text = cw_format("{%s: 1, 7: 1, 'z': 1, (): 1, %s: 1}", cases[i].a, cases[i].b);
        cw_value dict;
        CU_ASSERT(cw_parse_literal(text, &dict));
        check_keys(&dict, cases[i].are_equal);
        cw_value_free(&dict);
        free(text);
    }
}

static void test_a_large_dict_with_nan_keys(void) {
    cw_value dict = cw_value_of_items(CW_VALUE_DICT, 200000);
    for (uint32_t i = 0; i < dict.count; i += 2) {
        dict.items[i] = (cw_value){.kind = CW_VALUE_FLOAT, .real = i % 10 ? -(double)i : NAN};
    }
    check_keys(&dict, false);
    dict.items[dict.count - 2] = dict.items[2];
    check_keys(&dict, true);
    cw_value_free(&dict);
}

/* A script would get a larger one as a negative id, which it could not assign again. */
static void test_entity_ids_stop_at_31_bits(void) {
    const cw_type mailbox = {.kind = CW_TYPE_MAILBOX, .name = "MAILBOX"};
    const cw_type *types[] = {&mailbox, &cw_any_python};
    for (size_t i = 0; i < CW_COUNT_OF(types); i++) {
        for (int64_t id = INT32_MAX; id <= (int64_t)INT32_MAX + 1; id++) {
            cw_value value = {.kind = CW_VALUE_ENTITY, .integer = id};
            CU_ASSERT_EQUAL(cw_value_check(types[i], &value, NULL), id == INT32_MAX);
            cw_buffer bytes = {0};
            cw_value_encode(types[i], &value, &bytes);
            cw_reader reader = cw_reader_of(cw_buffer_bytes(&bytes));
            CU_ASSERT_EQUAL(cw_value_decode(types[i], &reader).integer, id == INT32_MAX ? id : 0);
            CU_ASSERT_EQUAL(reader.failed, id != INT32_MAX);
            cw_buffer_free(&bytes);
        }
    }
}

CW_TEST_MAIN(CW_TEST(test_entity_ids_stop_at_31_bits),
             CW_TEST(test_keys_that_python_calls_equal_are_refused),
             CW_TEST(test_a_large_dict_with_nan_keys),
             CW_TEST(test_garbage_is_refused_or_round_trips_and_edits_undo),
             CW_TEST(test_known_bytes_and_a_range_message),
             CW_TEST(test_nesting_stops_at_its_limit))
