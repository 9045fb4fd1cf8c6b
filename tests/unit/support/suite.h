/* A unit test program is a table of functions:
 *
 *     CW_TEST_MAIN(CW_TEST(test_one), CW_TEST(test_two))
 */
#pragma once

#include <CUnit/CUnit.h>

#include "common/core/alloc.h"

typedef struct cw_test {
    const char *name;
    void (*run)(void);
} cw_test;

/* Runs the tests whose names contain `filter` (all for NULL), and returns the exit status. */
int cw_run_tests(const char *suite_name, const cw_test *tests, size_t count, const char *filter);

/* Fails the test and returns, where going on would crash. */
#define REQUIRE(condition)                                                                         \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            CU_FAIL(#condition);                                                                   \
            return;                                                                                \
        }                                                                                          \
    } while (0)

#define CW_TEST(function) ((cw_test){#function, function})

#define CW_TEST_MAIN(...)                                                                          \
    int main(int argc, char **argv) {                                                              \
        const cw_test tests[] = {__VA_ARGS__};                                                     \
        return cw_run_tests(__FILE__, tests, CW_COUNT_OF(tests), argc > 1 ? argv[1] : NULL);       \
    }
