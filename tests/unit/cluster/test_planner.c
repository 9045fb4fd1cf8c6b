#include "common/core/random.h"
#include "server/cluster/planner.h"
#include "tests/unit/support/suite.h"

enum {
    CELLS = 5,
    CROWD = 4000,
};

typedef struct world {
    cw_plan plan;
    cw_policy policy;
    cw_report reports[CELLS];
    uint32_t count;
    cw_point crowd[CROWD];
    uint32_t crowd_count;
} world;

static world *create_world(uint32_t cells) {
    world *each = cw_alloc(1, sizeof *each);
    each->policy = (cw_policy){0, 10, 0.02, 50, {{100, 200}}};
    for (; each->count < cells; each->count++) {
        each->reports[each->count] = (cw_report){.id = each->count + 1, .duties = CW_DUTY_CELL};
    }
    return each;
}

static void destroy_world(world *each) {
    cw_plan_free(&each->plan);
    free(each);
}

static void gather_crowd(world *each, double x, double z, double side) {
    cw_random random = {1};
    for (each->crowd_count = 0; each->crowd_count < CROWD; each->crowd_count++) {
        each->crowd[each->crowd_count] = (cw_point){
            {cw_random_between(&random, x, x + side), cw_random_between(&random, z, z + side)}};
    }
}

static bool revise(world *each) {
    for (uint32_t i = 0; i < each->count; i++) {
        cw_report *report = &each->reports[i];
        report->load = report->sample_count = 0;
        for (uint32_t k = 0; k < each->crowd_count; k++) {
            if (cw_partition_owner(&each->plan.partition, each->crowd[k]) == report->id) {
                report->load += 1.0 / CROWD;
                if (report->sample_count < CW_LOAD_SAMPLES) {
                    report->samples[report->sample_count++] = each->crowd[k];
                }
            }
        }
        report->movable_load = report->load;
    }
    each->policy.tick += each->policy.balance_interval;
    return cw_plan_revise(&each->plan, each->reports, each->count, &each->policy);
}

static int revisions_to_rest(world *each) {
    int count = 0;
    while (count < 200 && revise(each)) {
        count++;
    }
    return count;
}

static void expect_even_loads(const world *each) {
    for (uint32_t i = 0; i < each->count; i++) {
        CU_ASSERT_DOUBLE_EQUAL(each->reports[i].load * each->count, 1, 0.3);
    }
}

static uint32_t owner_at(const world *each, double x, double z) {
    return cw_partition_owner(&each->plan.partition, (cw_point){{x, z}});
}

static void test_four_idle_cells_meet_at_one_corner_and_stay(void) {
    world *each = create_world(4);
    CU_ASSERT_EQUAL(revisions_to_rest(each), 1);
    unsigned owners = 1U << owner_at(each, 99, 199) | 1U << owner_at(each, 100, 199) |
                      1U << owner_at(each, 99, 200) | 1U << owner_at(each, 100, 200);
    CU_ASSERT_EQUAL(owners, 0x1e);
    destroy_world(each);
}

static void test_borders_follow_a_crowd_and_come_to_rest(void) {
    world *each = create_world(4);
    revise(each);
    gather_crowd(each, 5000, -9000, 1000);
    CU_ASSERT(revisions_to_rest(each) < 60);
    expect_even_loads(each);
    destroy_world(each);
}

static void test_a_crowd_on_one_spot_is_not_passed_back_and_forth(void) {
    world *each = create_world(4);
    revise(each);
    gather_crowd(each, 500, 500, 0);
    CU_ASSERT(revisions_to_rest(each) < 10);
    destroy_world(each);
}

static void test_a_new_cell_takes_its_share(void) {
    world *each = create_world(4);
    gather_crowd(each, 0, 0, 2000);
    revisions_to_rest(each);
    each->reports[each->count++] = (cw_report){.id = 9, .duties = CW_DUTY_CELL};
    CU_ASSERT(revisions_to_rest(each) < 60);
    expect_even_loads(each);
    destroy_world(each);
}

static void test_a_draining_cell_loses_its_region_unless_it_is_the_last(void) {
    world *each = create_world(2);
    revise(each);
    each->reports[0].is_draining = each->reports[1].is_draining = true;
    revise(each);
    CU_ASSERT(!cw_partition_has(&each->plan.partition, 1) && cw_plan_peer(&each->plan, 1));
    CU_ASSERT_EQUAL(owner_at(each, 0, 0), 2);
    destroy_world(each);
}

static void test_heirs_are_followed_to_a_member_that_lives(void) {
    world *each = create_world(4);
    revise(each);
    each->reports[0] = each->reports[2];
    each->count = 1;
    revise(each);
    for (uint32_t id = 1; id <= 4; id++) {
        CU_ASSERT_EQUAL(cw_plan_successor(&each->plan, id, CW_DUTY_CELL), 3);
    }
    each->count = 0;
    revise(each);
    CU_ASSERT_EQUAL(cw_plan_successor(&each->plan, 1, CW_DUTY_CELL), 0);
    each->reports[each->count++] = (cw_report){.id = 7, .duties = CW_DUTY_CELL};
    revise(each);
    CU_ASSERT_EQUAL(cw_plan_successor(&each->plan, 1, CW_DUTY_CELL), 7);
    destroy_world(each);
}

static void test_a_departed_member_cannot_come_back(void) {
    world *each = create_world(2);
    revise(each);
    each->count = 1;
    revise(each);
    each->count = 2;
    CU_ASSERT_FALSE(revise(each));
    CU_ASSERT_PTR_NULL(cw_plan_peer(&each->plan, 2));
    destroy_world(each);
}

static void test_a_plan_is_read_whole_or_not_at_all(void) {
    world *each = create_world(5);
    revise(each);
    each->count--;
    revise(each);
    cw_buffer bytes = {0};
    cw_plan_write(&each->plan, &bytes);
    cw_plan copy = {0};
    for (size_t size = 0; size < bytes.size; size++) {
        CU_ASSERT(!cw_plan_read(&copy, (cw_bytes){bytes.data, size}) && !copy.version);
    }
    CU_ASSERT(cw_plan_read(&copy, cw_buffer_bytes(&bytes)) && copy.version == 2);
    CU_ASSERT_EQUAL(cw_partition_owner(&copy.partition, (cw_point){{500, 500}}),
                    owner_at(each, 500, 500));
    cw_plan_free(&copy);
    cw_buffer_free(&bytes);
    destroy_world(each);
}

CW_TEST_MAIN(CW_TEST(test_four_idle_cells_meet_at_one_corner_and_stay),
             CW_TEST(test_borders_follow_a_crowd_and_come_to_rest),
             CW_TEST(test_a_crowd_on_one_spot_is_not_passed_back_and_forth),
             CW_TEST(test_a_new_cell_takes_its_share),
             CW_TEST(test_a_draining_cell_loses_its_region_unless_it_is_the_last),
             CW_TEST(test_heirs_are_followed_to_a_member_that_lives),
             CW_TEST(test_a_departed_member_cannot_come_back),
             CW_TEST(test_a_plan_is_read_whole_or_not_at_all))
