#include "server/witness/strain.h"
#include "tests/unit/support/suite.h"

static unsigned run(cw_strain *strain, int ticks, double busy_seconds) {
    while (ticks--) {
        cw_strain_update(strain, busy_seconds, 10);
    }
    return strain->level;
}

static void test_the_level_rises_before_a_tick_overruns(void) {
    cw_strain strain = {.most_level = CW_MAX_OVERLOAD};
    CU_ASSERT_EQUAL(run(&strain, 1000, 0.08), 0);
    CU_ASSERT_EQUAL(run(&strain, 5, 0.095), 1);
    CU_ASSERT_EQUAL(run(&strain, 1000, 0.095), CW_MAX_OVERLOAD);
}

static void test_a_level_that_is_plainly_too_low_is_left_at_once(void) {
    cw_strain strain = {.most_level = CW_MAX_OVERLOAD};
    run(&strain, 100, 0.02);
    CU_ASSERT_EQUAL(run(&strain, 4, 0.5), 1);
    CU_ASSERT_EQUAL(run(&strain, 1, 0.5), 1);
    CU_ASSERT_EQUAL(run(&strain, 3, 0.5), CW_MAX_OVERLOAD);
}

static void test_one_long_tick_is_no_overload(void) {
    cw_strain strain = {.most_level = CW_MAX_OVERLOAD};
    run(&strain, 100, 0.05);
    CU_ASSERT_EQUAL(run(&strain, 1, 30), 0);
    CU_ASSERT_EQUAL(run(&strain, 5, 0.05), 0);
}

static void test_the_level_holds_while_it_is_needed_and_then_falls_by_steps(void) {
    cw_strain strain = {.most_level = CW_MAX_OVERLOAD};
    run(&strain, 100, 0.2);
    CU_ASSERT_EQUAL(run(&strain, 1000, 0.08), CW_MAX_OVERLOAD);
    CU_ASSERT_EQUAL(run(&strain, 30, 0.07), CW_MAX_OVERLOAD - 1);
    CU_ASSERT_EQUAL(run(&strain, 50, 0.07), 0);
}

static void test_a_level_that_is_needed_is_seldom_given_up(void) {
    cw_strain strain = {.most_level = CW_MAX_OVERLOAD};
    int late_ticks = 0;
    for (int tick = 0; tick < 6000; tick++) {
        late_ticks += !strain.level;
        run(&strain, 1, strain.level ? 0.06 : 0.11);
    }
    CU_ASSERT(late_ticks > 20 && late_ticks < 80);
    CU_ASSERT_EQUAL(run(&strain, 700, 0.06), 0);
}

CW_TEST_MAIN(CW_TEST(test_a_level_that_is_needed_is_seldom_given_up),
             CW_TEST(test_the_level_rises_before_a_tick_overruns),
             CW_TEST(test_a_level_that_is_plainly_too_low_is_left_at_once),
             CW_TEST(test_one_long_tick_is_no_overload),
             CW_TEST(test_the_level_holds_while_it_is_needed_and_then_falls_by_steps))
