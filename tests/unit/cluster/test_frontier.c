/* Ghosts and hand-over, around the corner at the origin where four regions meet. */
#include "server/cell/bodies.h"
#include "tests/unit/cluster/realm.h"
#include "tests/unit/support/suite.h"

static void set_velocity(realm *all, uint32_t id, double x, double z) {
    cw_entity_set_velocity(realm_owner(all, id)->cell, realm_real(all, id), (cw_vec3){x, 0, z});
}

static void place(realm *all, uint32_t id, double x, double z) {
    cw_entity_set_position(realm_owner(all, id)->cell, realm_real(all, id), (cw_vec3){x, 0, z});
}

static void set_integer(cw_entity *entity, const char *name, int64_t number) {
    cw_value value = {.kind = CW_VALUE_INT, .integer = number};
    cw_replica_set(entity->replica, cw_find_property(entity->replica->type, name)->index, &value,
                   NULL);
}

static void append_tile(cw_entity *entity, int64_t number) {
    uint32_t index = cw_find_property(entity->replica->type, "tiles")->index;
    uint32_t count = entity->replica->properties[index].value.count;
    cw_edit edit = {.start = count, .end = count, .is_slice = true};
    edit.items = cw_value_of_items(CW_VALUE_LIST, 1);
    edit.items.items[0] = (cw_value){.kind = CW_VALUE_INT, .integer = number};
    CU_ASSERT(cw_replica_edit(entity->replica, index, &edit, NULL));
    cw_value_free(&edit.items);
}

static bool sees(realm *all, uint32_t player, uint32_t id) {
    return cw_witness_sees(realm_real(all, player)->seat->witness, id);
}

static double distance_between(const cw_entity *a, const cw_entity *b) {
    return cw_vec3_length(cw_vec3_subtract(a->pose.position, b->pose.position));
}

/* Returns how many there are. */
static unsigned expect_true_ghosts(realm *all, uint32_t id) {
    const cw_entity *real = realm_real(all, id);
    unsigned count = 0;
    for (province *each = all->provinces; each < all->provinces + CELLS; each++) {
        const cw_entity *ghost = cw_cell_find(each->cell, id);
        if (!ghost || ghost == real) {
            continue;
        }
        count++;
        CU_ASSERT_PTR_NOT_NULL_FATAL(real);
        CU_ASSERT(distance_between(ghost, real) < 1e-4);
        CU_ASSERT_EQUAL(ghost->replica->version, real->replica->version);
        for (uint32_t i = 0; i < real->replica->type->property_count; i++) {
            CU_ASSERT(cw_value_equals(&ghost->replica->properties[i].value,
                                      &real->replica->properties[i].value));
        }
    }
    return count;
}

static void test_a_player_sees_across_borders_and_the_corner(void) {
    realm *all = realm_create(0);
    uint32_t player = realm_join(all, "ann", -10, -10);
    uint32_t near[] = {realm_spawn(all, "Probe", 10, -10), realm_spawn(all, "Probe", -10, 10),
                       realm_spawn(all, "Probe", 10, 10)};
    uint32_t far = realm_spawn(all, "Probe", 500, 500);
    realm_run(all, 1);
    for (size_t i = 0; i < CW_COUNT_OF(near); i++) {
        CU_ASSERT(realm_owner(all, near[i]) != realm_owner(all, player));
        CU_ASSERT(sees(all, player, near[i]));
        CU_ASSERT_EQUAL(expect_true_ghosts(all, near[i]), CELLS - 1);
    }
    CU_ASSERT_EQUAL(expect_true_ghosts(all, far), 0);
    realm_run(all, 2);
    CU_ASSERT(realm_real(all, near[2])->is_witnessed && realm_real(all, near[2])->is_running);
    realm_destroy(all);
}

static void test_crossing_shows_no_leave_no_enter_and_no_resend(void) {
    realm *all = realm_create(0);
    uint32_t player = realm_join(all, "ann", -8, -30);
    uint32_t watcher = realm_join(all, "bob", -20, -30);
    for (int i = 0; i < 20; i++) {
        realm_spawn(all, "Probe", i - 10, -20);
    }
    /* In view, but only by the margin once the player has crossed. */
    uint32_t behind = realm_spawn(all, "Probe", -46, -30);
    realm_run(all, 15);
    set_velocity(all, player, 5, 0);
    realm_run(all, 24);
    const province *first = realm_owner(all, player);
    cw_replicator_stats before = realm_replication(all);
    realm_run(all, 4);
    cw_replicator_stats after = realm_replication(all);
    CU_ASSERT(realm_owner(all, player) != first);
    CU_ASSERT_DOUBLE_EQUAL(realm_real(all, player)->pose.position.x, -8 + 28 * 0.5, 1e-9);
    CU_ASSERT(sees(all, player, behind) && sees(all, watcher, player));
    CU_ASSERT(after.enters == before.enters && after.leaves == before.leaves &&
              after.returns == before.returns && after.drops == before.drops);
    CU_ASSERT_EQUAL(after.records - after.checksums, before.records - before.checksums);
    realm_run(all, 10);
    CU_ASSERT_FALSE(sees(all, player, behind));
    realm_destroy(all);
}

static void test_the_margin_stops_flapping(void) {
    realm *all = realm_create(0);
    uint32_t id = realm_spawn(all, "Probe", -1, -100);
    for (int i = 0; i < 20; i++) {
        place(all, id, i % 2 ? MARGIN - 1 : 1 - MARGIN, -100);
        realm_run(all, 1);
    }
    CU_ASSERT_EQUAL(realm_handovers(all), 0);
    place(all, id, MARGIN + 1, -100);
    realm_run(all, 1);
    CU_ASSERT_EQUAL(realm_handovers(all), 1);
    realm_destroy(all);
}

/* The two walk the same way, and only the second is looked at on every tick. */
static void test_coasting_delays_no_ghost_and_no_hand_over(void) {
    for (int speed = 3; speed < 60; speed += 7) {
        realm *all = realm_create(0);
        uint32_t coaster = realm_join(all, "ann", -130, -150);
        uint32_t stirred = realm_join(all, "bob", -130, -150);
        realm_run(all, 2);
        set_velocity(all, coaster, speed, speed * 0.9);
        set_velocity(all, stirred, speed, speed * 0.9);
        int ticks = 3300 / speed, coasted = 0;
        for (int tick = 0; tick < ticks; tick++) {
            cw_replica_stir(realm_real(all, stirred)->replica);
            coasted += realm_real(all, coaster)->replica->coasts > 0;
            realm_run(all, 1);
            CU_ASSERT_PTR_EQUAL(realm_owner(all, coaster), realm_owner(all, stirred));
            CU_ASSERT_EQUAL(expect_true_ghosts(all, coaster), expect_true_ghosts(all, stirred));
        }
        CU_ASSERT(realm_handovers(all) >= 2 && coasted > ticks / 2);
        realm_destroy(all);
    }
}

static void test_a_ghost_stops_when_its_coasting_real_falls_asleep(void) {
    realm *all = realm_create(0);
    uint32_t player = realm_join(all, "ann", -20, -500);
    uint32_t walker = realm_spawn(all, "Probe", -20, -460);
    const cw_entity *real = realm_real(all, walker);
    double bed = 0;
    set_velocity(all, walker, 0, -9);
    for (int tick = 0; tick < 420; tick++) {
        if (tick == 400) {
            CU_ASSERT(!real->is_running && real->pose.position.z < -550);
            bed = real->pose.position.z;
            place(all, player, -20, bed);
        }
        realm_run(all, 1);
        CU_ASSERT_EQUAL(expect_true_ghosts(all, walker), 1);
    }
    CU_ASSERT(real->pose.position.z < bed - 15);
    realm_destroy(all);
}

static void test_a_cached_entity_returns_after_both_have_changed_cell(void) {
    realm *all = realm_create(0);
    uint32_t player = realm_join(all, "ann", -900, -900);
    uint32_t door = realm_spawn(all, "Probe", -890, -900);
    uint32_t doomed = realm_spawn(all, "Probe", -890, -890);
    realm_run(all, 3);
    place(all, player, 900, 900);
    realm_run(all, 80);
    cw_entity_destroy(realm_owner(all, doomed)->cell, realm_real(all, doomed));
    place(all, door, 910, 900);
    realm_run(all, 3);
    cw_replicator_stats stats = realm_replication(all);
    CU_ASSERT(sees(all, player, door));
    CU_ASSERT(stats.enters == 3 && stats.leaves == 2 && stats.returns == 1 && stats.drops == 1);
    realm_destroy(all);
}

static void test_timers_traps_and_riders_travel(void) {
    realm *all = realm_create(0);
    uint32_t boat = realm_spawn(all, "Probe", -1, -100);
    uint32_t rider = realm_spawn(all, "Probe", -2, -100);
    cw_cell *cell = realm_owner(all, boat)->cell;
    cw_entity_set_always_active(cell, realm_real(all, boat), true);
    cw_entity_add_timer(cell, realm_real(all, boat), 0.1, 0.1, (cw_value){0});
    cw_entity_add_trap(cell, realm_real(all, boat), 3, 0, (cw_value){0});
    cw_entity_board(cell, realm_real(all, rider), realm_real(all, boat), NULL);
    set_velocity(all, boat, 10, 0);
    for (int tick = 0; tick < 20; tick++) {
        realm_run(all, 1);
        CU_ASSERT(realm_owner(all, rider) == realm_owner(all, boat));
    }
    CU_ASSERT(realm_owner(all, boat)->cell != cell);
    CU_ASSERT(cw_entity_vehicle(realm_real(all, rider)) == realm_real(all, boat));
    CU_ASSERT_DOUBLE_EQUAL(realm_real(all, rider)->pose.position.x, 18, 1e-6);
    set_velocity(all, boat, -20, 0);
    realm_run(all, 20);
    CU_ASSERT(realm_owner(all, boat)->cell == cell);
    CU_ASSERT_EQUAL(all->hooks_run[CW_HOOK_TIMER], 40);
    CU_ASSERT(all->hooks_run[CW_HOOK_ENTER_TRAP] == 1 && !all->hooks_run[CW_HOOK_LEAVE_TRAP]);
    realm_destroy(all);
}

static void give_body(realm *all, uint32_t id, cw_solid solid) {
    cw_cell *cell = realm_owner(all, id)->cell;
    cw_body_traits traits = cw_entity_need_body(cell, realm_real(all, id))->traits;
    traits.solid = solid;
    traits.box = cw_box_around((cw_vec3){0}, (cw_vec3){0.5, 0.5, 0.5});
    cw_entity_set_always_active(cell, realm_real(all, id), true);
    cw_entity_set_traits(cell, realm_real(all, id), &traits);
}

static void test_a_trigger_across_the_border_is_touched_once(void) {
    realm *all = realm_create(0);
    uint32_t trigger = realm_spawn(all, "Probe", 2, -100);
    uint32_t walker = realm_spawn(all, "Probe", -4, -100);
    give_body(all, trigger, CW_SOLID_TRIGGER);
    give_body(all, walker, CW_SOLID_BOX);
    realm_run(all, 2);
    place(all, walker, 2, -100);
    realm_run(all, 1);
    CU_ASSERT_EQUAL(realm_handovers(all), 0);
    CU_ASSERT_EQUAL(all->hooks_run[CW_HOOK_TOUCH], 1);
    realm_destroy(all);
}

enum {
    CROWD = 40,
    PLAYERS = 6,
};

static void meddle(realm *all, uint32_t *id, bool is_player) {
    cw_random *random = &all->net.random;
    cw_entity *entity = realm_real(all, *id);
    double x = cw_random_between(random, -120, 120);
    double z = cw_random_between(random, -120, 120);
    switch (entity ? cw_random_below(random, 6) : UINT32_MAX) {
    case 0:
        place(all, *id, x, z);
        break;
    case 1:
        set_velocity(all, *id, x / 4, z / 4);
        break;
    case 2:
        set_integer(entity, "hp", (int)x);
        break;
    case 3:
        append_tile(entity, (int)z);
        break;
    case 4:
        cw_replica_call(entity->replica, &entity->replica->type->methods[CW_ROLE_CLIENT][0],
                        cw_bytes_of_text("1"), CW_TO_ANY_CLIENT, 0);
        break;
    case 5:
        if (!is_player && x > 60) {
            cw_entity_destroy(realm_owner(all, *id)->cell, entity);
            *id = realm_spawn(all, "Probe", z, x);
        }
        break;
    default:
        break;
    }
}

static void expect_true_views(realm *all, const uint32_t *ids) {
    for (int i = 0; i < PLAYERS; i++) {
        for (int k = 0; k < CROWD; k++) {
            double distance = distance_between(realm_real(all, ids[i]), realm_real(all, ids[k]));
            CU_ASSERT(sees(all, ids[i], ids[k]) ? distance <= RADIUS + 5 : distance > RADIUS);
        }
    }
}

static void test_all_agree_after_turmoil_on_bad_links(void) {
    for (uint64_t seed = 0; seed < 12; seed++) {
        realm *all = realm_create(seed);
        uint32_t ids[CROWD];
        for (int i = 0; i < CROWD; i++) {
            char name[] = {(char)('a' + i), 0};
            ids[i] = i < PLAYERS ? realm_join(all, name, 0, 0) : realm_spawn(all, "Probe", i, -i);
        }
        all->net.loss = seed % 2 ? 0.3 : 0;
        all->net.most_delay = (cw_time)(seed % 3) * 100 * CW_MILLISECOND;
        for (int tick = 0; tick < 200; tick++) {
            for (int i = 0; i < 8; i++) {
                uint32_t chosen = cw_random_below(&all->net.random, CROWD);
                meddle(all, &ids[chosen], chosen < PLAYERS);
            }
            realm_run(all, 1);
        }
        all->net.loss = 0;
        all->net.most_delay = 0;
        realm_run(all, 100);
        uint32_t reals = 0;
        uint32_t ghosts = 0;
        for (province *each = all->provinces; each < all->provinces + CELLS; each++) {
            reals += cw_cell_get_stats(each->cell).entities;
            ghosts += cw_cell_get_stats(each->cell).ghosts;
        }
        CU_ASSERT_EQUAL_FATAL(reals, CROWD);
        for (int i = 0; i < CROWD; i++) {
            ghosts -= expect_true_ghosts(all, ids[i]);
        }
        CU_ASSERT_EQUAL(ghosts, 0);
        CU_ASSERT(realm_handovers(all) > 100);
        expect_true_views(all, ids);
        realm_destroy(all);
    }
}

CW_TEST_MAIN(CW_TEST(test_a_player_sees_across_borders_and_the_corner),
             CW_TEST(test_crossing_shows_no_leave_no_enter_and_no_resend),
             CW_TEST(test_the_margin_stops_flapping),
             CW_TEST(test_coasting_delays_no_ghost_and_no_hand_over),
             CW_TEST(test_a_ghost_stops_when_its_coasting_real_falls_asleep),
             CW_TEST(test_a_cached_entity_returns_after_both_have_changed_cell),
             CW_TEST(test_timers_traps_and_riders_travel),
             CW_TEST(test_a_trigger_across_the_border_is_touched_once),
             CW_TEST(test_all_agree_after_turmoil_on_bad_links))
