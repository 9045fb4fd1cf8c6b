#include "common/core/random.h"
#include "tests/unit/physics/scenery.h"
#include "tests/unit/support/suite.h"

enum {
    BLOCKS = 150
};

static const cw_vec3 upright[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};

static cw_vec3 random_vector(cw_random *random, double limit) {
    return (cw_vec3){cw_random_between(random, -limit, limit),
                     cw_random_between(random, -limit, limit),
                     cw_random_between(random, -limit, limit)};
}

/* The oracle: separating axes, from the block's edges alone. It shares no planes with the level. */
static double first_overlap(const block *shape, const cw_sweep *sweep, double margin) {
    cw_vec3 axes[15];
    for (unsigned i = 0; i < 3; i++) {
        axes[i] = upright[i];
        axes[3 + i] = cross(shape->edges[i], shape->edges[(i + 1) % 3]);
        for (unsigned j = 0; j < 3; j++) {
            axes[6 + 3 * i + j] = cross(shape->edges[i], upright[j]);
        }
    }
    cw_vec3 half = cw_box_half(cw_box_grown(sweep->box, margin));
    double enter = 0;
    double leave = 1;
    for (unsigned i = 0; i < 15 && enter <= leave; i++) {
        cw_vec3 start = cw_vec3_add(sweep->start, cw_box_centre(sweep->box));
        double low = cw_vec3_dot(axes[i], cw_vec3_subtract(shape->corner, start));
        double high = low;
        for (unsigned j = 0; j < 3; j++) {
            low += fmin(0, cw_vec3_dot(axes[i], shape->edges[j]));
            high += fmax(0, cw_vec3_dot(axes[i], shape->edges[j]));
        }
        low -= cw_reach_along(half, axes[i]);
        high += cw_reach_along(half, axes[i]);
        double speed = cw_vec3_dot(axes[i], cw_vec3_subtract(sweep->end, sweep->start));
        if (speed != 0) {
            enter = fmax(enter, fmin(low / speed, high / speed));
            leave = fmin(leave, fmax(low / speed, high / speed));
        } else if (low > 0 || high < 0) {
            return INFINITY;
        }
    }
    return enter <= leave ? enter : INFINITY;
}

static double oracle(const block *blocks, const cw_sweep *sweep, double margin) {
    double first = INFINITY;
    for (unsigned i = 0; i < BLOCKS; i++) {
        first = fmin(first, first_overlap(&blocks[i], sweep, margin));
    }
    return first;
}

static void scatter(scenery *scene, block *blocks, cw_random *random) {
    for (unsigned i = 0; i < BLOCKS; i++) {
        blocks[i].corner = random_vector(random, 20);
        for (unsigned j = 0; j < 3; j++) {
            double length = cw_random_between(random, 0.1, i % 10 ? 4 : 15);
            cw_vec3 way = cw_vec3_add(upright[j], random_vector(random, i % 3 ? 0.4 : 0));
            blocks[i].edges[j] = cw_vec3_scale(way, length);
        }
        scenery_add(scene, blocks[i], "stone");
    }
    scenery_build(scene);
}

static cw_sweep random_sweep(cw_random *random, unsigned number) {
    cw_sweep sweep = {.start = random_vector(random, 25), .mask = CW_MASK_SOLID};
    cw_vec3 way = random_vector(random, number % 2 ? 60 : 5);
    way.y = number % 7 ? way.y : 0;
    sweep.end = cw_vec3_add(sweep.start, way);
    if (number % 3) {
        cw_vec3 corner = random_vector(random, 1);
        cw_vec3 other = random_vector(random, 1);
        sweep.box = (cw_bounds){cw_vec3_least(corner, other), cw_vec3_most(corner, other)};
    }
    return sweep;
}

/* Never after the true overlap, and never before a box that is larger by `slack` would overlap. */
static bool agrees(const block *blocks, const cw_sweep *sweep, const cw_trace *trace,
                   double slack) {
    double fraction = trace->has_hit ? trace->fraction : INFINITY;
    return fraction <= oracle(blocks, sweep, -1e-5) && fraction >= oracle(blocks, sweep, slack);
}

static void test_traces_agree_with_a_brute_force_oracle(void) {
    cw_random random = {1};
    scenery scene = {0};
    block blocks[BLOCKS];
    scatter(&scene, blocks, &random);
    unsigned wrong = 0, hits = 0, insides = 0;
    for (unsigned i = 0; i < 6000; i++) {
        cw_sweep sweep = random_sweep(&random, i);
        cw_trace trace = scenery_trace(&scene, &sweep);
        wrong += !agrees(blocks, &sweep, &trace, 3 * CW_SKIN);
        hits += trace.has_hit;
        insides += trace.start_contents != 0;
        /* Where it stops is free, and it can go back the way that it came. */
        cw_sweep back = {trace.position, sweep.start, sweep.box, sweep.mask, false};
        wrong += !trace.start_contents && scenery_trace(&scene, &back).start_contents;
    }
    CU_ASSERT_EQUAL(wrong, 0);
    CU_ASSERT(hits > 1000 && hits < 5000 && insides > 100);
    scenery_free(&scene);
}

static void test_a_turned_model_is_where_its_turned_blocks_are(void) {
    cw_random random = {2};
    scenery scene = {0};
    block blocks[BLOCKS], turned[BLOCKS];
    scatter(&scene, blocks, &random);
    unsigned wrong = 0, hits = 0;
    for (unsigned i = 0; i < 2000; i++) {
        cw_vec3 angles = random_vector(&random, 3);
        cw_direction direction = {(float)angles.x, (float)angles.y, (float)angles.z};
        cw_placement placement = cw_place_model(0, random_vector(&random, 5), direction);
        for (unsigned j = 0; j < BLOCKS; j++) {
            turned[j].corner =
                cw_vec3_add(placement.origin, cw_axes_to_world(&placement.axes, blocks[j].corner));
            for (unsigned k = 0; k < 3; k++) {
                turned[j].edges[k] = cw_axes_to_world(&placement.axes, blocks[j].edges[k]);
            }
        }
        cw_sweep sweep = random_sweep(&random, i);
        cw_trace trace = cw_trace_clear(&sweep);
        hits += cw_trace_model(&trace, &sweep, scene.collision, &placement);
        /* Near the edges of a turned brush, a box may stop early by up to its own size. */
        double slack = 3 * CW_SKIN + 2 * cw_vec3_length(cw_box_half(sweep.box));
        wrong += !agrees(turned, &sweep, &trace, slack);
    }
    CU_ASSERT_EQUAL(wrong, 0);
    CU_ASSERT(hits > 300);
    scenery_free(&scene);
}

static void test_axes_turn_as_directions_do(void) {
    cw_axes east = cw_axes_of((cw_direction){.yaw = (float)(CW_PI / 2)});
    cw_axes down = cw_axes_of((cw_direction){.pitch = (float)(CW_PI / 2)});
    cw_axes rolled = cw_axes_of((cw_direction){.roll = (float)(CW_PI / 2)});
    CU_ASSERT(east.z.x > 0.999 && down.z.y < -0.999 && rolled.x.y > 0.999);
}

static void test_a_point_finds_no_crack_between_brushes(void) {
    scenery scene = {0};
    scenery_add_box(&scene, (cw_vec3){-4, -1, -4}, (cw_vec3){0, 0, 4}, "stone");
    scenery_add_box(&scene, (cw_vec3){0, -1, -4}, (cw_vec3){4, 0, 4}, "stone");
    scenery_build(&scene);
    cw_sweep sweep = {.start = {0, 5, 0}, .end = {0, -5, 0}, .mask = CW_MASK_SOLID};
    cw_trace trace = scenery_trace(&scene, &sweep);
    CU_ASSERT(trace.has_hit && trace.normal.y == 1);
    CU_ASSERT_DOUBLE_EQUAL(trace.position.y, CW_SKIN, 1e-9);

    /* Nor does a box that rests exactly on them catch on the join. */
    sweep = (cw_sweep){{-2, 1, 0}, {2, 1, 0}, {{-1, -1, -1}, {1, 1, 1}}, CW_MASK_SOLID, false};
    trace = scenery_trace(&scene, &sweep);
    CU_ASSERT(!trace.has_hit && !trace.start_contents);
    scenery_free(&scene);
}

static void test_masks_contents_and_sky(void) {
    scenery scene = {0};
    scenery_add_box(&scene, (cw_vec3){-1, 1, -1}, (cw_vec3){1, 2, 1}, "*water");
    scenery_add_box(&scene, (cw_vec3){-1, 3, -1}, (cw_vec3){1, 4, 1}, "clip");
    scenery_add_box(&scene, (cw_vec3){-1, 5, -1}, (cw_vec3){1, 6, 1}, "sky1");
    scenery_build(&scene);
    const uint32_t masks[] = {CW_MASK_WATER, CW_MASK_PLAYER, CW_MASK_SHOT};
    for (unsigned i = 0; i < 3; i++) {
        cw_trace trace = scenery_trace(&scene, &(cw_sweep){.end = {0, 9, 0}, .mask = masks[i]});
        CU_ASSERT_DOUBLE_EQUAL(trace.position.y, 1 + 2 * i, 2 * CW_SKIN);
        CU_ASSERT_EQUAL(trace.is_sky, i == 2);
    }
    const cw_placement world = {0};
    CU_ASSERT_EQUAL(cw_model_contents(scene.collision, &world, (cw_vec3){0, 1.5, 0}, CW_MASK_ALL),
                    CW_CONTENTS_WATER);
    CU_ASSERT_EQUAL(cw_model_contents(scene.collision, &world, (cw_vec3){0, 2.5, 0}, CW_MASK_ALL),
                    0);
    scenery_free(&scene);
}

static void test_a_box_slips_out_of_a_solid_but_never_deeper(void) {
    cw_bounds solid = {{-1, -1, -1}, {1, 1, 1}};
    for (int side = -1; side <= 1; side += 2) {
        cw_sweep sweep = {{0.8, 0, 0}, {0.8 + side, 0, 0}, .mask = CW_MASK_ALL, .slips_out = true};
        cw_trace trace = cw_trace_clear(&sweep);
        CU_ASSERT_EQUAL(cw_trace_box(&trace, &sweep, solid, CW_CONTENTS_BODY), side < 0);
        CU_ASSERT_EQUAL(trace.start_contents, CW_CONTENTS_BODY);
    }
}

CW_TEST_MAIN(CW_TEST(test_traces_agree_with_a_brute_force_oracle),
             CW_TEST(test_a_turned_model_is_where_its_turned_blocks_are),
             CW_TEST(test_axes_turn_as_directions_do),
             CW_TEST(test_a_point_finds_no_crack_between_brushes),
             CW_TEST(test_masks_contents_and_sky),
             CW_TEST(test_a_box_slips_out_of_a_solid_but_never_deeper))
