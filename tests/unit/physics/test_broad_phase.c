#include "common/core/random.h"
#include "server/physics/body.h"
#include "tests/unit/support/suite.h"

enum {
    BODIES = 600
};

static cw_bounds random_box(cw_random *random) {
    const double sizes[] = {0, 0.5, 0.5, 0.5, 2, 7, 30, 5000};
    /* The far crowd shares its cells' keys with the near one. */
    double offset = cw_random_below(random, 4) ? 0 : 4.0 * (1 << 15);
    cw_vec3 centre = {offset + cw_random_between(random, -60, 60), cw_random_between(random, -3, 3),
                      cw_random_between(random, -60, 60)};
    double size = sizes[cw_random_below(random, CW_COUNT_OF(sizes))];
    return cw_box_around(centre, (cw_vec3){size, 1, size * cw_random_between(random, 0, 1)});
}

static void test_a_search_finds_each_body_that_it_meets_once(void) {
    cw_random random = {5};
    cw_body *bodies = cw_alloc(BODIES, sizeof *bodies);
    cw_broad grid = {0};
    cw_broad_finds finds = {0};
    unsigned wrong = 0, found = 0;
    for (unsigned round = 0; round < 8000; round++) {
        cw_body *body = &bodies[cw_random_below(&random, BODIES)];
        body->bounds = random_box(&random);
        if (round % 5) {
            cw_broad_put(&grid, &body->link, body, body->bounds);
        } else {
            cw_broad_remove(&body->link);
        }
        cw_bounds box = random_box(&random);
        finds.count = 0;
        cw_broad_find(&grid, &box, &finds);
        unsigned times[BODIES] = {0};
        for (uint32_t i = 0; i < finds.count; i++) {
            times[finds.items[i] - bodies]++;
        }
        for (unsigned i = 0; i < BODIES; i++) {
            wrong += times[i] != (bodies[i].link.grid && cw_boxes_meet(&bodies[i].bounds, &box));
        }
        found += finds.count;
    }
    CU_ASSERT_EQUAL(wrong, 0);
    CU_ASSERT(found > 10000);
    cw_broad_free(&grid);
    cw_array_free(&finds);
    free(bodies);
}

CW_TEST_MAIN(CW_TEST(test_a_search_finds_each_body_that_it_meets_once))
