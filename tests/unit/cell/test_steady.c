/* What a tick leaves undone while entities only walk. */
#include "common/core/alloc_count.h"
#include "common/core/random.h"
#include "server/cell/ghost.h"
#include "tests/unit/cell/fixture.h"
#include "tests/unit/support/suite.h"

enum {
    PLAYERS = 70,
    WALKERS = 700,
    HALF_SIDE = 235, /* metres: about a hundred are in each view */
};

static cw_entity *spawn_rock(fixture *world, cw_vec3 position) {
    return cw_cell_spawn(world->cell, cw_find_type(world->schema, "Rock"), 1, position,
                         (cw_direction){0}, NULL);
}

static uint64_t records_in(fixture *world, unsigned ticks) {
    uint64_t before = cw_cell_get_stats(world->cell).replication.records;
    for (unsigned i = 0; i < ticks; i++) {
        tick(world);
    }
    return cw_cell_get_stats(world->cell).replication.records - before;
}

/* Its client has long been extrapolating a rock, and needs to hear nothing. */
static cw_entity *open_with_walker(fixture *world) {
    open_world(world);
    cw_entity *rock = spawn_rock(world, (cw_vec3){0});
    cw_entity_set_velocity(world->cell, rock, (cw_vec3){2, 0, 0});
    records_in(world, 12);
    CU_ASSERT_EQUAL(records_in(world, 3), 0);
    return rock;
}

static void test_a_walker_is_corrected_after_ticks_that_were_skipped(void) {
    fixture world;
    open_with_walker(&world);
    cw_cell_skip_to(world.cell, cw_cell_tick_number(world.cell) + 2);
    CU_ASSERT_EQUAL(records_in(&world, 1), 1);
    close_world(&world);
}

static void test_a_walker_that_becomes_a_ghost_and_stands_is_corrected(void) {
    fixture world;
    cw_entity *rock = open_with_walker(&world);
    cw_entity_demote(world.cell, rock);
    CU_ASSERT(records_in(&world, 2) > 0);
    close_world(&world);
}

static cw_vec3 anywhere(cw_random *random) {
    return (cw_vec3){cw_random_between(random, -HALF_SIDE, HALF_SIDE), 0,
                     cw_random_between(random, -HALF_SIDE, HALF_SIDE)};
}

static double near(cw_random *random, double coordinate) {
    return fmax(-HALF_SIDE, fmin(HALF_SIDE, coordinate + cw_random_between(random, -100, 100)));
}

static void stroll(fixture *world, cw_random *random, unsigned ticks) {
    for (unsigned i = 0; i < ticks; i++) {
        cw_entity *entity = NULL;
        for (uint32_t slot = 0; (entity = cw_cell_next(world->cell, &slot));) {
            if (!entity->goal.id) {
                cw_vec3 from = entity->pose.position;
                cw_vec3 to = {near(random, from.x), 0, near(random, from.z)};
                cw_entity_move_to(world->cell, entity, (cw_goal){to, .speed = 5, .faces_it = true});
            }
        }
        tick(world);
    }
}

static void test_a_steady_town_allocates_nothing(void) {
    fixture world;
    cw_random random = {1};
    open_world(&world);
    for (uint32_t i = 1; i < PLAYERS; i++) {
        log_in(&world, SESSION + i);
        cw_entity_set_position(world.cell, world.player, anywhere(&random));
    }
    for (uint32_t i = PLAYERS; i < WALKERS; i++) {
        spawn_rock(&world, anywhere(&random));
    }
    stroll(&world, &random, 2400);
    cw_replicator_stats before = cw_cell_get_stats(world.cell).replication;
    uint64_t allocations = cw_allocation_count();
    stroll(&world, &random, 100);
    CU_ASSERT_EQUAL(cw_allocation_count(), allocations);
    cw_replicator_stats after = cw_cell_get_stats(world.cell).replication;
    CU_ASSERT(after.enters > before.enters + 1000 && after.drops > before.drops + 1000);
    close_world(&world);
}

CW_TEST_MAIN(CW_TEST(test_a_walker_is_corrected_after_ticks_that_were_skipped),
             CW_TEST(test_a_walker_that_becomes_a_ghost_and_stands_is_corrected),
             CW_TEST(test_a_steady_town_allocates_nothing))
