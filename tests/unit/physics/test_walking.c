#include "common/core/random.h"
#include "tests/unit/physics/scenery.h"
#include "tests/unit/support/suite.h"

#define STANDING 0.75
#define CLOSE 0.005

static const cw_walk_input still;
static const cw_walk_input eastwards = {.wish_velocity = {10, 0, 0}};

static scenery with_floor(void) {
    scenery scene = {0};
    scenery_add_box(&scene, (cw_vec3){-100, -0.05, -100}, (cw_vec3){100, 0, 100}, "stone");
    return scene;
}

/* At 10 Hz. Returns how many ticks it ended in the air. */
static unsigned walk(scenery *scene, cw_walker *walker, cw_walk_input input, unsigned ticks) {
    cw_surroundings around = scenery_surroundings(scene);
    unsigned airborne = 0;
    for (unsigned i = 0; i < ticks; i++) {
        cw_walk(walker, &input, 0.1, &around);
        airborne += !walker->is_on_ground;
    }
    return airborne;
}

static void test_running_and_stopping_are_the_same_at_any_rate(void) {
    scenery scene = with_floor();
    scenery_build(&scene);
    cw_surroundings around = scenery_surroundings(&scene);
    for (unsigned rate = 10; rate <= 160; rate *= 4) {
        cw_walker walker = {.position = {0, STANDING, 0}};
        for (unsigned i = 0; i < 2 * rate; i++) {
            cw_walk(&walker, i < rate ? &eastwards : &still, 1.0 / rate, &around);
        }
        double expected = 10 - 100 / (2 * CW_WALK_ACCELERATION) + 100 / (2 * CW_WALK_FRICTION);
        CU_ASSERT_DOUBLE_EQUAL(walker.position.x, expected, 1e-9);
        CU_ASSERT(walker.is_on_ground && cw_vec3_is_zero(walker.velocity));
    }
    scenery_free(&scene);
}

static void test_a_jump_follows_the_parabola_and_no_fall_passes_a_thin_floor(void) {
    scenery scene = with_floor();
    scenery_build(&scene);
    cw_walker walker = {.position = {0, STANDING, 0}};
    walk(&scene, &walker, (cw_walk_input){.jump_speed = 10}, 4);
    CU_ASSERT_DOUBLE_EQUAL(walker.position.y, STANDING + 2, 1e-9);
    CU_ASSERT_EQUAL(walk(&scene, &walker, still, 5), 3);

    walker = (cw_walker){.position = {0, 500, 0}, .velocity = {0, -9e4, 0}};
    walk(&scene, &walker, still, 1);
    CU_ASSERT(walker.is_on_ground);
    CU_ASSERT_DOUBLE_EQUAL(walker.position.y, STANDING, CLOSE);
    scenery_free(&scene);
}

static void test_it_climbs_a_step_of_18_units_but_not_19(void) {
    for (unsigned units = 18; units <= 19; units++) {
        scenery scene = with_floor();
        scenery_add_box(&scene, (cw_vec3){2, 0, -50}, (cw_vec3){50, units / 32.0, 50}, "stone");
        scenery_build(&scene);
        cw_walker walker = {.position = {0, STANDING, 0}};
        CU_ASSERT_EQUAL(walk(&scene, &walker, (cw_walk_input){{5, 0, 5}, 0}, 10), 0);
        CU_ASSERT_DOUBLE_EQUAL(walker.position.y, STANDING + (units == 18) * 0.5625, CLOSE);
        /* Either way, it loses nothing along the step. */
        CU_ASSERT(walker.position.z > 4.6 && (walker.position.x < 1.5) == (units == 19));
        scenery_free(&scene);
    }
}

static void go_up_and_down(scenery *scene, double height) {
    scenery_build(scene);
    cw_walker walker = {.position = {0, STANDING, 0}, .velocity = {10, 0, 0}};
    CU_ASSERT_EQUAL(walk(scene, &walker, eastwards, 12), 0);
    CU_ASSERT_DOUBLE_EQUAL(walker.position.x, 12, CLOSE);
    CU_ASSERT_DOUBLE_EQUAL(walker.position.y, STANDING + height, CLOSE);
    CU_ASSERT_EQUAL(walk(scene, &walker, (cw_walk_input){{-10, 0, 0}, 0}, 20), 0);
    CU_ASSERT_DOUBLE_EQUAL(walker.position.y, STANDING, CLOSE);
    scenery_free(scene);
}

static void test_it_keeps_its_speed_and_its_feet_on_stairs_and_slopes(void) {
    for (unsigned count = 10; count <= 20; count += 10) {
        scenery stairs = with_floor();
        double size = 5.0 / count;
        for (unsigned i = 0; i < count; i++) {
            scenery_add_box(&stairs, (cw_vec3){2 + i * size, i * size, -5},
                            (cw_vec3){50, (i + 1) * size, 5}, "stone");
        }
        go_up_and_down(&stairs, 5);
    }
    scenery ramp = with_floor();
    scenery_add(&ramp, (block){{2, 0, -5}, {{5, 5, 0}, {40, 0, 0}, {0, 0, 10}}}, "stone");
    go_up_and_down(&ramp, 5);
}

static void test_it_cannot_climb_a_steep_slope_and_slides_down_one(void) {
    scenery scene = with_floor();
    scenery_add(&scene, (block){{2, 0, -5}, {{5, 7, 0}, {40, 0, 0}, {0, 0, 10}}}, "stone");
    scenery_build(&scene);
    cw_walker walker = {.position = {0, STANDING, 0}};
    CU_ASSERT_EQUAL(walk(&scene, &walker, eastwards, 20), 0);
    CU_ASSERT_DOUBLE_EQUAL(walker.position.y, STANDING, CLOSE);
    walker = (cw_walker){.position = {5, 8, 0}};
    walk(&scene, &walker, still, 30);
    CU_ASSERT_DOUBLE_EQUAL(walker.position.y, STANDING, CLOSE);
    scenery_free(&scene);
}

static void test_it_can_jump_out_of_a_steep_crevice(void) {
    scenery scene = {0};
    scenery_add(&scene, (block){{0, 0, -5}, {{1, 2, 0}, {40, 0, 0}, {0, 0, 10}}}, "stone");
    scenery_add(&scene, (block){{0, 0, -5}, {{-1, 2, 0}, {-40, 0, 0}, {0, 0, 10}}}, "stone");
    scenery_build(&scene);
    cw_walker walker = {.position = {0.1, 4, 0}};
    walk(&scene, &walker, still, 20);
    CU_ASSERT(walker.is_on_ground && walker.position.y < 2);
    walk(&scene, &walker, (cw_walk_input){{5, 0, 0}, 8.4}, 1);
    walk(&scene, &walker, (cw_walk_input){{5, 0, 0}, 0}, 15);
    CU_ASSERT(walker.position.x > 3);
    scenery_free(&scene);
}

static void test_it_gets_out_of_a_solid_on_the_right_side(void) {
    scenery scene = with_floor();
    scenery_add_box(&scene, (cw_vec3){2, 0, -50}, (cw_vec3){4, 50, 50}, "stone");
    scenery_add_box(&scene, (cw_vec3){-90, 0, -90}, (cw_vec3){-50, 50, -50}, "stone");
    scenery_build(&scene);
    const cw_vec3 starts[] = {{0, 0.5, 0}, {0, 0, 0}, {1.7, 0.2, 0}, {2.6, 0.75, 0}};
    for (unsigned i = 0; i < CW_COUNT_OF(starts); i++) {
        cw_walker walker = {.position = starts[i]};
        walk(&scene, &walker, still, 10);
        CU_ASSERT(walker.is_on_ground && walker.position.x <= 1.5);
        CU_ASSERT_DOUBLE_EQUAL(walker.position.y, STANDING, CLOSE);
    }
    cw_walker buried = {.position = {-70, 5, -70}};
    walk(&scene, &buried, eastwards, 3);
    CU_ASSERT(buried.is_trapped && buried.position.x == -70 && buried.position.y == 5);
    scenery_free(&scene);
}

static void test_it_sinks_swims_and_leaps_onto_a_bank(void) {
    scenery scene = with_floor();
    scenery_add_box(&scene, (cw_vec3){-50, 0, -50}, (cw_vec3){3, 6, 50}, "*water");
    scenery_add_box(&scene, (cw_vec3){3, 0, -50}, (cw_vec3){90, 6.5, 50}, "stone");
    scenery_build(&scene);
    cw_walker walker = {.position = {0, 4, 0}};
    walk(&scene, &walker, still, 5);
    CU_ASSERT(walker.water_level == 3 && walker.water_contents == CW_CONTENTS_WATER);
    CU_ASSERT(walker.velocity.y < 0 && walker.velocity.y > -2);
    walk(&scene, &walker, (cw_walk_input){{4, 0, 0}, 8.4}, 30);
    walk(&scene, &walker, still, 10);
    CU_ASSERT(walker.is_on_ground && walker.water_level == 0 && walker.position.y > 7);
    scenery_free(&scene);
}

static void test_one_that_avoids_ledges_can_still_be_knocked_off(void) {
    scenery scene = with_floor();
    scenery_add_box(&scene, (cw_vec3){-3, 0, -3}, (cw_vec3){3, 4, 3}, "stone");
    scenery_build(&scene);
    cw_surroundings around = scenery_surroundings(&scene);
    around.avoids_ledges = true;
    cw_walker walker = {.position = {0, 4 + STANDING, 0}};
    for (unsigned i = 0; i < 30; i++) {
        cw_walk(&walker, &eastwards, 0.1, &around);
    }
    CU_ASSERT(walker.is_on_ground && walker.position.x > 2.5 && walker.position.x < 3.2);
    walker.velocity.x = 12;
    cw_walk(&walker, &still, 1, &around);
    CU_ASSERT_DOUBLE_EQUAL(walker.position.y, STANDING, CLOSE);
    scenery_free(&scene);
}

static void add_rubble(scenery *scene, cw_random *random) {
    for (unsigned i = 0; i < 120; i++) {
        block shape = {{cw_random_between(random, -16, 14), cw_random_between(random, -1.5, 1),
                        cw_random_between(random, -16, 14)},
                       {{2, 0, 0}, {0, 1, 0}, {0, 0, 2}}};
        for (unsigned j = 0; j < 3; j++) {
            cw_vec3 skew = {cw_random_between(random, -0.6, 0.6),
                            cw_random_between(random, -0.5, 0.5),
                            cw_random_between(random, -0.6, 0.6)};
            shape.edges[j] = cw_vec3_add(shape.edges[j], skew);
        }
        scenery_add(scene, shape, "stone");
    }
    scenery_build(scene);
}

static void test_in_rubble_it_is_never_inside_and_never_hangs_in_the_air(void) {
    cw_random random = {3};
    scenery scene = with_floor();
    add_rubble(&scene, &random);
    unsigned wrong = 0;
    for (unsigned i = 0; i < 300; i++) {
        cw_walker walker = {.position = {cw_random_between(&random, -15, 15), 6,
                                         cw_random_between(&random, -15, 15)}};
        cw_walk_input input = {0};
        for (unsigned tick = 0; tick < 40; tick++) {
            if (tick % 4 == 0) {
                input.wish_velocity = (cw_vec3){cw_random_between(&random, -9, 9), 0,
                                                cw_random_between(&random, -9, 9)};
            }
            input.jump_speed = cw_random_below(&random, 8) ? 0 : 8.4;
            walk(&scene, &walker, input, 1);
            wrong += scenery_is_inside(&scene, walker.position) || walker.position.y < 0.74;
        }
        walk(&scene, &walker, still, 30);
        wrong += !walker.is_on_ground || !cw_vec3_is_zero(walker.velocity);
    }
    CU_ASSERT_EQUAL(wrong, 0);
    scenery_free(&scene);
}

CW_TEST_MAIN(CW_TEST(test_running_and_stopping_are_the_same_at_any_rate),
             CW_TEST(test_a_jump_follows_the_parabola_and_no_fall_passes_a_thin_floor),
             CW_TEST(test_it_climbs_a_step_of_18_units_but_not_19),
             CW_TEST(test_it_keeps_its_speed_and_its_feet_on_stairs_and_slopes),
             CW_TEST(test_it_cannot_climb_a_steep_slope_and_slides_down_one),
             CW_TEST(test_it_can_jump_out_of_a_steep_crevice),
             CW_TEST(test_it_gets_out_of_a_solid_on_the_right_side),
             CW_TEST(test_it_sinks_swims_and_leaps_onto_a_bank),
             CW_TEST(test_one_that_avoids_ledges_can_still_be_knocked_off),
             CW_TEST(test_in_rubble_it_is_never_inside_and_never_hangs_in_the_air))
