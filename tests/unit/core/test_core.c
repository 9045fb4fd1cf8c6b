#include "common/core/arena.h"
#include "common/core/buffer.h"
#include "common/core/clock.h"
#include "common/core/error.h"
#include "common/core/id_map.h"
#include "common/core/log.h"
#include "common/core/random.h"
#include "common/core/text.h"
#include "tests/unit/support/suite.h"

static void test_integers_round_trip(void) {
    const int64_t samples[] = {0, 1, -1, 63, -64, 64, 300, INT64_MAX, INT64_MIN};
    cw_buffer buffer = {0};
    for (size_t i = 0; i < CW_COUNT_OF(samples); i++) {
        cw_write_signed(&buffer, samples[i]);
    }
    cw_write_fixed(&buffer, 0x11223344, 3);
    cw_reader reader = cw_reader_of(cw_buffer_bytes(&buffer));
    for (size_t i = 0; i < CW_COUNT_OF(samples); i++) {
        CU_ASSERT_EQUAL(cw_read_signed(&reader), samples[i]);
    }
    CU_ASSERT_EQUAL(cw_read_fixed(&reader, 3), 0x223344);
    CU_ASSERT(!reader.failed && !reader.left);
    cw_buffer_free(&buffer);
}

static void test_a_reader_fails_on_short_or_overlong_input(void) {
    const uint8_t short_string[] = {5, 'a'};
    cw_reader reader = cw_reader_of((cw_bytes){short_string, sizeof short_string});
    CU_ASSERT_EQUAL(cw_read_sized(&reader).size, 0);
    CU_ASSERT(reader.failed);

    const uint8_t overlong[] = {255, 255, 255, 255, 255, 255, 255, 255, 255, 2};
    reader = cw_reader_of((cw_bytes){overlong, sizeof overlong});
    cw_read_varint(&reader);
    CU_ASSERT(reader.failed);
}

static void test_an_id_map_matches_a_plain_array(void) {
    enum {
        IDS = 300
    };
    uint32_t expected[IDS];
    memset(expected, 0xff, sizeof expected);
    cw_id_map map = {0};
    cw_random random = {1};
    unsigned wrong = 0;
    for (uint32_t step = 0; step < 50000; step++) {
        uint32_t id = 1 + cw_random_below(&random, IDS - 1);
        wrong += cw_id_map_get(&map, id) != expected[id];
        if (cw_random_below(&random, 3)) {
            cw_id_map_set(&map, id, step);
            expected[id] = step;
        } else {
            cw_id_map_remove(&map, id);
            expected[id] = CW_NOT_FOUND;
        }
    }
    CU_ASSERT_EQUAL(wrong, 0);
    CU_ASSERT_EQUAL(cw_id_map_get(&map, 0), CW_NOT_FOUND);
    cw_id_map_free(&map);
}

static void test_an_arena_stops_at_its_limit(void) {
    cw_arena arena = {.limit = 10000};
    CU_ASSERT_PTR_NOT_NULL(cw_arena_alloc(&arena, 6000));
    CU_ASSERT_PTR_NULL(cw_arena_alloc(&arena, 6000));
    cw_arena_reset(&arena);
    CU_ASSERT_PTR_NOT_NULL(cw_arena_alloc(&arena, 6000));
    cw_arena_free(&arena);
}

static void test_counters_are_ordered_across_their_wrap(void) {
    CU_ASSERT(cw_is_after(2, UINT32_MAX - 2));
    CU_ASSERT_FALSE(cw_is_after(UINT32_MAX - 2, 2));
    CU_ASSERT_FALSE(cw_is_after(7, 7));
}

static void test_only_strict_utf8_is_text(void) {
    CU_ASSERT(cw_is_utf8("h\xc3\xa9\xf0\x9f\x98\x80", 7));
    CU_ASSERT_FALSE(cw_is_utf8("\xc0\x80", 2));
    CU_ASSERT_FALSE(cw_is_utf8("\xed\xa0\x80", 3));
    CU_ASSERT_FALSE(cw_is_utf8("\xe2\x82", 2));
    CU_ASSERT_FALSE(cw_is_printable("a\nb", 3));
}

static void keep_message(void *context, cw_log_level level, const char *message) {
    (void)level;
    *(char **)context = cw_copy_string(message);
}

static void test_logged_text_cannot_forge_an_entry(void) {
    char *message = NULL;
    cw_log log = {.write = keep_message, .context = &message};
    cw_log_write(&log, CW_LOG_INFO, "%s joined\n", "\x1b[2J\nerror: \xff");
    CU_ASSERT_STRING_EQUAL(message, "\\x1b[2J\n    error: \\xff joined");
    free(message);
}

static void test_a_problem_is_listed_once(void) {
    cw_problems problems = {0};
    for (int i = 0; i < 2; i++) {
        cw_problems_add(&problems, CW_SEVERITY_ERROR, "Door.def", 4, "unknown type %s", "INT7");
    }
    CU_ASSERT_EQUAL(problems.errors, 1);
    char *text = cw_problem_text(&problems.list.items[0]);
    CU_ASSERT_STRING_EQUAL(text, "Door.def:4: error: unknown type INT7");
    free(text);
    cw_problems_free(&problems);
}

CW_TEST_MAIN(
    CW_TEST(test_integers_round_trip), CW_TEST(test_a_reader_fails_on_short_or_overlong_input),
    CW_TEST(test_an_id_map_matches_a_plain_array), CW_TEST(test_an_arena_stops_at_its_limit),
    CW_TEST(test_counters_are_ordered_across_their_wrap), CW_TEST(test_only_strict_utf8_is_text),
    CW_TEST(test_logged_text_cannot_forge_an_entry), CW_TEST(test_a_problem_is_listed_once))
