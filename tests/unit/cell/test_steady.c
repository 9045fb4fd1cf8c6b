/* What a tick leaves undone while entities only walk. */
#include "server/cell/ghost.h"
#include "tests/unit/cell/fixture.h"
#include "tests/unit/support/suite.h"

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

CW_TEST_MAIN(CW_TEST(test_a_walker_is_corrected_after_ticks_that_were_skipped),
             CW_TEST(test_a_walker_that_becomes_a_ghost_and_stands_is_corrected))
