/* What the subcommands share. tests/live covers the subcommands themselves. */
#include <math.h>
#include <string.h>

#include "server/cli/commands.h"
#include "server/cli/options.h"
#include "server/output/json.h"
#include "tests/unit/support/suite.h"

typedef struct parsed {
    const char *world;
    cw_words files;
    double seconds;
    uint64_t seed;
    bool has_seed;
    int status;
} parsed;

static parsed parse(char **words) {
    parsed result = {.seconds = 5};
    const cw_option options[] = {
        {"WORLD", .text = &result.world},
        {"[FILE...]", .words = &result.files},
        {"--seconds", "N", .number = &result.seconds, .minimum = 0.5, .maximum = 10},
        {"--seed", "N", .integer = &result.seed, .is_given = &result.has_seed},
    };
    int count = 0;
    while (words[count]) {
        count++;
    }
    cw_parse_options(count, words, "", options, CW_COUNT_OF(options), &result.status);
    return result;
}

#define PARSE(...) parse((char *[]){"test", __VA_ARGS__, NULL})

static void test_options_and_operands_mix(void) {
    parsed result = PARSE("--seed=18446744073709551615", "w", "a", "--seconds", "1.5", "--", "-b");
    CU_ASSERT_FATAL(result.status == CW_EXIT_OK && result.files.count == 2);
    CU_ASSERT(!strcmp(result.world, "w") && !strcmp(result.files.items[1], "-b"));
    CU_ASSERT(result.seconds == 1.5 && result.seed == UINT64_MAX && result.has_seed);
    result = PARSE("w");
    CU_ASSERT(result.status == CW_EXIT_OK && result.seconds == 5 && !result.has_seed);
}

static void test_bad_numbers_are_wrong_calls(void) {
    char *const wrong[] = {
        "--seconds=",   "--seconds=1s", "--seconds=nan", "--seconds=0.4",
        "--seconds=11", "--seed=-1",    "--seed=1.5",    "--seed=18446744073709551616"};
    for (size_t i = 0; i < CW_COUNT_OF(wrong); i++) {
        CU_ASSERT(PARSE("w", wrong[i]).status == CW_EXIT_USAGE);
    }
}

static void test_json_is_valid_whatever_the_value(void) {
    char text[256] = "";
    FILE *out = fmemopen(text, sizeof text, "w");
    const char bytes[] = "\"\\\n\0\xc3\xa9\xff\xc3";
    cw_json_write_text(out, bytes, sizeof bytes - 1);
    const double numbers[] = {0.1, 0.1 + 0.2, NAN};
    for (size_t i = 0; i < CW_COUNT_OF(numbers); i++) {
        putc(' ', out);
        cw_json_write_number(out, numbers[i]);
    }
    fclose(out);
    CU_ASSERT_STRING_EQUAL(
        text, "\"\\\"\\\\\\u000a\\u0000\xc3\xa9\\ufffd\\ufffd\" 0.1 0.30000000000000004 null");
}

CW_TEST_MAIN(CW_TEST(test_options_and_operands_mix), CW_TEST(test_bad_numbers_are_wrong_calls),
             CW_TEST(test_json_is_valid_whatever_the_value))
