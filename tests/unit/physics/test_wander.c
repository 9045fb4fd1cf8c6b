/* Players run, jump and are thrown about real levels. */
#include <stdio.h>
#include <unistd.h>

#include "common/core/random.h"
#include "tests/unit/physics/scenery.h"
#include "tests/unit/support/suite.h"

enum {
    WALKERS = 16,
    TICKS = 600,
};

static const char *const samples[] = {
    "quake/lq_e0m4.map",
    "quake/lq_e0m9.map",
    "quake/lq_greenwood.map",
    "quake2/q2rtxp_dev_func_buttons.map",
    "quake3/am_underworks.map",
    "quake3/q3dm6ish.map",
    "quake/LQ_greenwood.bsp",
    "quake2/lq_e0m4-quake2.bsp",
    "quake3/q3dm6ish.bsp",
    "tiled/tmw/maps/011-1.tmx",
    "tiled/workadventure/office.tmj",
};

typedef struct tally {
    unsigned inside, through_floor, hanging;
    double distance;
} tally;

/* The next player start, or else the middle of the level. */
static cw_vec3 next_start(const cw_level *level, uint32_t *index) {
    for (uint32_t i = 0; i < level->entity_count; i++) {
        const cw_level_entity *entity = &level->entities[++*index % level->entity_count];
        if (!strncmp(entity->classname, "info_player_", 12) &&
            strcmp(entity->classname, "info_player_intermission") != 0) {
            return entity->origin;
        }
    }
    return cw_vec3_flat(cw_box_centre(level->models[0].bounds));
}

/* Whether a floor lies between the two heights both where it was and where it is. */
static bool has_passed_floor(scenery *scene, cw_vec3 from, cw_vec3 to) {
    cw_sweep before = {from, {from.x, to.y, from.z}, .mask = CW_MASK_PLAYER};
    cw_sweep after = {{to.x, from.y, to.z}, to, .mask = CW_MASK_PLAYER};
    cw_sweep direct = {from, to, .mask = CW_MASK_PLAYER};
    return to.y < from.y && scenery_trace(scene, &before).has_hit &&
           scenery_trace(scene, &after).has_hit && scenery_trace(scene, &direct).has_hit;
}

static void wander(scenery *scene, cw_vec3 start, cw_random *random, tally *count) {
    cw_surroundings around = scenery_surroundings(scene);
    cw_walker walker = {.position = start};
    cw_walk_input input = {0};
    cw_walk(&walker, &input, 0.1, &around);
    unsigned hung_ticks = 0;
    for (unsigned tick = 0; tick < TICKS && !walker.is_trapped; tick++) {
        if (!cw_random_below(random, 8)) {
            double yaw = cw_random_between(random, -CW_PI, CW_PI);
            input.wish_velocity = (cw_vec3){10 * sin(yaw), 0, 10 * cos(yaw)};
        }
        input.jump_speed = cw_random_below(random, 12) ? 0 : 8.4;
        if (!cw_random_below(random, 100)) {
            walker.velocity = (cw_vec3){cw_random_between(random, -30, 30), 15, 20};
        }
        cw_vec3 from = walker.position;
        cw_walk(&walker, &input, 0.1, &around);
        double distance = cw_vec3_length(cw_vec3_subtract(walker.position, from));
        bool hangs = !walker.is_on_ground && walker.water_level < 2 && distance < CW_SKIN;
        hung_ticks = hangs ? hung_ticks + 1 : 0;
        count->hanging += hung_ticks == 20;
        count->inside += scenery_is_inside(scene, walker.position);
        count->through_floor += has_passed_floor(scene, from, walker.position);
        count->distance += walker.is_on_ground ? distance : 0;
    }
}

static void test_nobody_falls_through_a_floor_of_a_sample_level(void) {
    cw_random random = {4};
    for (unsigned i = 0; i < CW_COUNT_OF(samples); i++) {
        char *path = cw_format("../shared/samples/levels/%s", samples[i]);
        if (access(path, R_OK) != 0) {
            printf("skipped: %s is absent\n", path);
            free(path);
            continue;
        }
        scenery scene = {0};
        scenery_load(&scene, path);
        tally count = {0};
        for (uint32_t walker = 0, index = 0; walker < WALKERS; walker++) {
            wander(&scene, next_start(scene.level, &index), &random, &count);
        }
        printf("%s: %.0f m walked; %u inside, %u through a floor, %u hanging\n", samples[i],
               count.distance, count.inside, count.through_floor, count.hanging);
        CU_ASSERT(count.distance > 100);
        CU_ASSERT_EQUAL(count.inside + count.through_floor + count.hanging, 0);
        scenery_free(&scene);
        free(path);
    }
}

CW_TEST_MAIN(CW_TEST(test_nobody_falls_through_a_floor_of_a_sample_level))
