/* The rule in small examples, and the extremes that the model test is too small for. */
#include "common/core/random.h"
#include "common/core/vector.h"
#include "server/interest/interest.h"
#include "tests/unit/support/suite.h"

static unsigned allocations;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names */
void *__real_cw_alloc(size_t count, size_t size);
void *__real_cw_realloc(void *memory, size_t count, size_t size);
void *__wrap_cw_alloc(size_t count, size_t size);
void *__wrap_cw_realloc(void *memory, size_t count, size_t size);

void *__wrap_cw_alloc(size_t count, size_t size) {
    allocations++;
    return __real_cw_alloc(count, size);
}

void *__wrap_cw_realloc(void *memory, size_t count, size_t size) {
    allocations++;
    return __real_cw_realloc(memory, count, size);
}
/* NOLINTEND(bugprone-reserved-identifier) */

#define ASSERT_UPDATE(interest, entries, leaves)                                                   \
    do {                                                                                           \
        const cw_interest_changes *found = cw_interest_update(interest);                           \
        CU_ASSERT_EQUAL(found->entered.count, entries);                                            \
        CU_ASSERT_EQUAL(found->left.count, leaves);                                                \
    } while (0)

/* Body 0 watches from the origin of space 1. */
static cw_interest *with_watcher(double radius, double margin) {
    cw_interest *interest = cw_interest_create(100, CW_INTEREST_FASTEST);
    cw_interest_add(interest, 0, 1, 0, 0, true);
    cw_interest_watch(interest, 0, radius, margin);
    return interest;
}

static void test_a_body_enters_on_the_radius_and_leaves_beyond_the_margin(void) {
    static const struct {
        double x;
        uint32_t entries, leaves;
    } steps[] = {{100.001, 0, 0}, {100, 1, 0},     {105, 0, 0}, {99, 0, 0},
                 {104, 0, 0},     {105.001, 0, 1}, {101, 0, 0}, {0, 1, 0}};
    cw_interest *interest = with_watcher(100, 5);
    cw_interest_add(interest, 1, 1, 500, 0, true);
    for (size_t i = 0; i < CW_COUNT_OF(steps); i++) {
        cw_interest_move(interest, 1, steps[i].x, 0);
        ASSERT_UPDATE(interest, steps[i].entries, steps[i].leaves);
    }
    cw_interest_destroy(interest);
}

static void test_F1_each_gets_one_leave_in_every_direction(void) {
    static const double directions[][2] = {{1, 0}, {-1, 0}, {0, 1}, {0, -1}};
    cw_interest *interest = with_watcher(100, 5);
    cw_interest_add(interest, 1, 1, 0, 0, true);
    cw_interest_watch(interest, 1, 100, 5);
    for (size_t i = 0; i < CW_COUNT_OF(directions); i++) {
        cw_interest_move(interest, 0, 0, 0);
        ASSERT_UPDATE(interest, 2, 0);
        uint32_t leaves[2] = {0};
        for (int metres = 1; metres < 300; metres++) {
            cw_interest_move(interest, 0, directions[i][0] * metres, directions[i][1] * metres);
            const cw_interest_changes *changes = cw_interest_update(interest);
            CU_ASSERT_EQUAL(changes->entered.count, 0);
            for (uint32_t j = 0; j < changes->left.count; j++) {
                cw_sighting ended = changes->left.items[j];
                CU_ASSERT(metres == 106 && ended.body == 1 - ended.watcher);
                leaves[ended.watcher]++;
            }
        }
        CU_ASSERT(leaves[0] == 1 && leaves[1] == 1);
    }
    cw_interest_destroy(interest);
}

/* The body is a hair beyond the radius, and just across the place where chunk numbers change. Its
 * distance rounds to the radius, so by the formula it is within. */
static void test_rounding_at_a_chunk_border_hides_nobody(void) {
    double border = -0x1p-29;
    cw_interest *interest = with_watcher(100, 0);
    cw_interest_move(interest, 0, border + 100, 0);
    cw_interest_add(interest, 1, 1, nextafter(border, -1), 0, true);
    ASSERT_UPDATE(interest, 1, 0);
    cw_u32_array bodies = {0};
    cw_interest_query(interest, 1, border + 100, 0, 100, &bodies);
    CU_ASSERT_EQUAL(bodies.count, 2);
    cw_array_free(&bodies);
    cw_interest_destroy(interest);
}

static void test_regions_that_touch_only_at_a_corner_are_both_watched(void) {
    cw_interest *interest = cw_interest_create(100, CW_INTEREST_FASTEST);
    cw_interest_add(interest, 0, 1, -10, -10, true);
    cw_interest_watch(interest, 0, 100, 0);
    cw_interest_add(interest, 1, 1, 62, 62, true);
    cw_interest_add(interest, 2, 1, -82, -82, true);
    ASSERT_UPDATE(interest, 0, 0);
    cw_interest_move(interest, 0, -8, -8);
    ASSERT_UPDATE(interest, 1, 0);
    cw_interest_move(interest, 0, -12, -12);
    ASSERT_UPDATE(interest, 1, 1);
    cw_interest_move(interest, 0, -8, -8);
    ASSERT_UPDATE(interest, 1, 1);
    cw_interest_destroy(interest);
}

static void test_a_reused_number_is_a_new_body(void) {
    cw_interest *interest = with_watcher(100, 5);
    cw_interest_add(interest, 1, 1, 50, 0, true);
    ASSERT_UPDATE(interest, 1, 0);
    cw_interest_remove(interest, 1);
    cw_interest_add(interest, 1, 1, 50, 0, true);
    ASSERT_UPDATE(interest, 1, 0);
    cw_interest_move(interest, 1, 103, 0);
    ASSERT_UPDATE(interest, 0, 0);
    cw_interest_remove(interest, 1);
    cw_interest_add(interest, 1, 1, 103, 0, true);
    ASSERT_UPDATE(interest, 0, 0);
    cw_interest_move(interest, 1, 200, 0);
    ASSERT_UPDATE(interest, 0, 0);
    cw_interest_destroy(interest);
}

static void test_an_inherited_body_enters_from_the_margin(void) {
    static const double distances[] = {50, 100, 103, 106};
    cw_interest *interest = with_watcher(100, 5);
    for (uint32_t i = 0; i < CW_COUNT_OF(distances); i++) {
        cw_interest_add(interest, i + 1, 1, distances[i], 0, true);
        cw_interest_inherit(interest, 0, i + 1);
    }
    cw_interest_add(interest, 5, 1, 103, 0, true);
    ASSERT_UPDATE(interest, 3, 0);
    cw_interest_move(interest, 0, -100, 0);
    ASSERT_UPDATE(interest, 0, 3);
    cw_interest_destroy(interest);
}

static void test_an_invisible_or_absent_body_is_not_inherited(void) {
    cw_interest *interest = with_watcher(100, 5);
    cw_interest_add(interest, 1, 1, 103, 0, false);
    cw_interest_add(interest, 2, 1, 103, 0, true);
    cw_interest_inherit(interest, 0, 1);
    cw_interest_inherit(interest, 0, 2);
    cw_interest_inherit(interest, 0, 1000);
    cw_interest_remove(interest, 2);
    ASSERT_UPDATE(interest, 0, 0);
    cw_interest_destroy(interest);
}

static void test_bodies_sleep_when_their_watcher_stops(void) {
    cw_interest *interest = with_watcher(100, 5);
    cw_interest_add(interest, 1, 1, 105, 0, false);
    cw_interest_add(interest, 2, 1, 170, 0, true);
    CU_ASSERT_EQUAL(cw_interest_update(interest)->woke.count, 2);
    cw_interest_unwatch(interest, 0);
    CU_ASSERT_EQUAL(cw_interest_update(interest)->fell_asleep.count, 2);
    cw_interest_destroy(interest);
}

static void test_only_a_nearby_change_may_change_a_query(void) {
    cw_interest *interest = with_watcher(100, 5);
    cw_interest_add(interest, 1, 1, 300, 0, true);
    cw_interest_update(interest);
    cw_interest_move(interest, 0, 0, 0);
    cw_interest_move(interest, 1, 301, 0);
    CU_ASSERT_TRUE(cw_interest_may_have_changed(interest, 1, 310, 0, 9));
    CU_ASSERT_FALSE(cw_interest_may_have_changed(interest, 2, 310, 0, 9));
    CU_ASSERT_FALSE(cw_interest_may_have_changed(interest, 1, 0, 0, 100));
    cw_interest_update(interest);
    CU_ASSERT_FALSE(cw_interest_may_have_changed(interest, 1, 310, 0, 9));
    cw_interest_destroy(interest);
}

static void test_a_query_appends_and_takes_any_numbers(void) {
    static const struct {
        double x, radius;
        uint32_t found;
    } queries[] = {{0, 0, 1},     {0, INFINITY, 2}, {0, 1e300, 2},    {0, NAN, 0},
                   {NAN, 100, 0}, {1e12, 100, 0},   {INFINITY, 1, 0}, {1e12, 1e12 - 1, 1}};
    cw_interest *interest = with_watcher(100, 5);
    cw_interest_add(interest, 1, 1, CW_MAX_COORDINATE, 0, false);
    cw_u32_array bodies = {0};
    for (size_t i = 0; i < CW_COUNT_OF(queries); i++) {
        uint32_t before = bodies.count;
        cw_interest_query(interest, 1, queries[i].x, 0, queries[i].radius, &bodies);
        CU_ASSERT_EQUAL(bodies.count - before, queries[i].found);
    }
    cw_array_free(&bodies);
    cw_interest_destroy(interest);
}

static void test_100000_bodies_on_one_point(void) {
    enum {
        COUNT = 100000
    };
    cw_interest *interest = with_watcher(0, 1);
    for (uint32_t i = 1; i <= COUNT; i++) {
        cw_interest_add(interest, i, 1, 0, 0, true);
    }
    ASSERT_UPDATE(interest, COUNT, 0);
    cw_interest_move(interest, 0, 1, 0);
    ASSERT_UPDATE(interest, 0, 0);
    cw_interest_move(interest, 0, 0, 0);
    ASSERT_UPDATE(interest, 0, 0);
    for (uint32_t i = 1; i <= COUNT; i++) {
        cw_interest_move(interest, i, 5000, 5000);
    }
    ASSERT_UPDATE(interest, 0, COUNT);
    cw_interest_destroy(interest);
}

/* So many that some regions share a hash, and that adding them is a bulk load. */
static void test_bodies_scattered_over_the_whole_range_are_found_again(void) {
    enum {
        COUNT = 250000
    };
    cw_interest *interest = cw_interest_create(100, CW_INTEREST_FASTEST);
    cw_u32_array bodies = {0};
    uint32_t wrong = 0;
    for (uint32_t pass = 0; pass < 3; pass++) {
        cw_random random = {7};
        for (uint32_t i = 0; i < COUNT; i++) {
            double x = cw_random_between(&random, -CW_MAX_COORDINATE, CW_MAX_COORDINATE);
            double z = cw_random_between(&random, -CW_MAX_COORDINATE, CW_MAX_COORDINATE);
            uint32_t space = (uint32_t)cw_random_next(&random);
            if (pass == 0) {
                cw_interest_add(interest, i, space, x, z, true);
            } else if (pass == 1 && i % 2) {
                cw_interest_remove(interest, i);
            } else if (pass == 2) {
                bodies.count = 0;
                cw_interest_query(interest, space, x, z, 0, &bodies);
                wrong += i % 2 ? bodies.count != 0 : bodies.count != 1 || bodies.items[0] != i;
            }
        }
        cw_interest_update(interest);
    }
    CU_ASSERT_EQUAL(wrong, 0);
    cw_array_free(&bodies);
    cw_interest_destroy(interest);
}

static void test_a_steady_update_allocates_nothing(void) {
    enum {
        COUNT = 500,
        LAP = 50
    };
    cw_interest *interest = with_watcher(100, 5);
    for (uint32_t i = 1; i <= COUNT; i++) {
        cw_interest_add(interest, i, 1, 0, 0, true);
    }
    uint32_t entries = 0;
    for (int tick = 0; tick < 3 * LAP; tick++) {
        if (tick == 2 * LAP) {
            CU_ASSERT(allocations > 0);
            allocations = entries = 0;
        }
        for (uint32_t i = 1; i <= COUNT; i++) {
            double angle = 2 * CW_PI * (tick % LAP) / LAP + i;
            cw_interest_move(interest, i, i * 0.5 * cos(angle) + 70, i * 0.5 * sin(angle));
        }
        entries += cw_interest_update(interest)->entered.count;
    }
    CU_ASSERT(entries > 100);
    CU_ASSERT_EQUAL(allocations, 0);
    cw_interest_destroy(interest);
}

CW_TEST_MAIN(CW_TEST(test_a_body_enters_on_the_radius_and_leaves_beyond_the_margin),
             CW_TEST(test_F1_each_gets_one_leave_in_every_direction),
             CW_TEST(test_rounding_at_a_chunk_border_hides_nobody),
             CW_TEST(test_regions_that_touch_only_at_a_corner_are_both_watched),
             CW_TEST(test_a_reused_number_is_a_new_body),
             CW_TEST(test_an_inherited_body_enters_from_the_margin),
             CW_TEST(test_an_invisible_or_absent_body_is_not_inherited),
             CW_TEST(test_bodies_sleep_when_their_watcher_stops),
             CW_TEST(test_only_a_nearby_change_may_change_a_query),
             CW_TEST(test_a_query_appends_and_takes_any_numbers),
             CW_TEST(test_100000_bodies_on_one_point),
             CW_TEST(test_bodies_scattered_over_the_whole_range_are_found_again),
             CW_TEST(test_a_steady_update_allocates_nothing))
