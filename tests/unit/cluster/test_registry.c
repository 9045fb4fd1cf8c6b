/* Registries on one simulated store. Their links carry nothing, so all news comes by the store. */
#include "server/cluster/registry.h"
#include "server/link/ids.h"
#include "tests/unit/store/rig.h"
#include "tests/unit/support/suite.h"

#define STEP (50 * CW_MILLISECOND)
#define LEASE (1200 * CW_MILLISECOND)

typedef struct member {
    uint32_t id;
    cw_store *store;
    cw_cluster *cluster;
    cw_registry *registry; /* NULL once it is dead */
    bool is_paused, hears;
    int foundings;
} member;

typedef struct scene {
    rig *rig;
    cw_time now;
    member members[8];
    uint32_t count;
} scene;

static void lose_frame(void *context, uint32_t to, cw_bytes frame) {
    (void)context;
    (void)to;
    (void)frame;
}

static member *join(scene *self, cw_duty duty) {
    member *new = &self->members[self->count++];
    new->store = cw_store_open(&(cw_store_config){.schema = self->rig->schema,
                                                  .log = &self->rig->log,
                                                  .shared = self->rig->store,
                                                  .membership = {duty, 1, 20, LEASE}},
                               &self->rig->error);
    CU_ASSERT_PTR_NOT_NULL_FATAL(new->store);
    new->id = cw_store_member(new->store);
    new->cluster = cw_cluster_create(
        &(cw_mesh_config){.self = new->id, .frame_size = 1024, .transmit = lose_frame},
        &self->rig->log);
    new->registry = cw_registry_create(&(cw_registry_config){
        .store = new->store, .cluster = new->cluster, .policy = {.balance_interval = 20}});
    return new;
}

static void kill_member(member *victim) {
    if (victim->registry) {
        cw_registry_destroy(victim->registry);
        cw_cluster_destroy(victim->cluster);
        cw_store_close(victim->store);
        victim->registry = NULL;
    }
}

static void run(scene *self, cw_time span) {
    for (cw_time end = self->now + span; self->now < end;) {
        self->now += STEP;
        for (uint32_t i = 0; i < self->count; i++) {
            member *each = &self->members[i];
            if (each->registry && !each->is_paused) {
                if (each->hears) {
                    const uint8_t empty_frame[] = {99, 0, 0, 0};
                    cw_mesh_take(each->cluster->mesh, (cw_bytes){empty_frame, sizeof empty_frame},
                                 self->now);
                }
                cw_registry_update(each->registry, self->now);
                if (cw_registry_take_founding(each->registry)) {
                    cw_registry_record_founding(each->registry);
                    each->foundings++;
                }
                cw_store_submit(each->store, self->now);
                cw_store_poll(each->store, self->now);
            }
        }
    }
}

static scene *start_cells(int count) {
    scene *self = cw_alloc(1, sizeof *self);
    self->rig = rig_create_simulated();
    for (int i = 0; i < count; i++) {
        join(self, CW_DUTY_CELL);
    }
    run(self, CW_SECOND);
    return self;
}

static void finish(scene *self) {
    for (uint32_t i = 0; i < self->count; i++) {
        kill_member(&self->members[i]);
    }
    rig_free(self->rig);
    free(self);
}

static bool may_act(const scene *self, const member *who) {
    return cw_registry_may_act(who->registry, self->now);
}

static bool has_departed(const member *observer, const member *who) {
    return cw_plan_departure(&observer->cluster->plan, who->id) != NULL;
}

static void test_members_are_admitted_and_each_duty_has_one_founder(void) {
    scene *self = start_cells(0);
    const cw_duty duties[] = {CW_DUTY_GATEWAY, CW_DUTY_CELL, CW_DUTY_BASE, CW_DUTY_CELL,
                              CW_DUTY_BASE};
    for (size_t i = 0; i < CW_COUNT_OF(duties); i++) {
        CU_ASSERT_FALSE(may_act(self, join(self, duties[i])));
    }
    run(self, CW_SECOND);
    for (uint32_t i = 0; i < self->count; i++) {
        member *each = &self->members[i];
        CU_ASSERT(may_act(self, each));
        CU_ASSERT_EQUAL(each->cluster->plan.peers.count, 5);
        CU_ASSERT_EQUAL(each->foundings, i == 1 || i == 2);
        CU_ASSERT_EQUAL(cw_registry_get_stats(each->registry).is_judge, i == 0);
        CU_ASSERT(cw_registry_is_founded(each->registry, CW_DUTY_BASE));
        CU_ASSERT_EQUAL(cw_registry_tick(each->registry, self->now), 40);
        CU_ASSERT_EQUAL(cw_registry_tick(each->registry, self->now - 1), 39);
        CU_ASSERT_EQUAL(cw_registry_time_of_tick(each->registry, 40), self->now);
    }
    finish(self);
}

static void test_a_killed_member_is_out_within_1600_ms_but_not_within_its_lease(void) {
    for (int trial = 0; trial < 12; trial++) {
        scene *self = start_cells(3);
        run(self, trial / 2 * STEP);
        member *victim = &self->members[trial % 2 ? 2 : 0];
        member *judge = &self->members[trial % 2 ? 0 : 1];
        victim->is_paused = true;
        cw_time start = self->now;
        while (!has_departed(judge, victim) && self->now - start < 5 * CW_SECOND) {
            run(self, STEP);
        }
        CU_ASSERT(self->now - start <= 1600 * CW_MILLISECOND);
        CU_ASSERT_FALSE(may_act(self, victim));
        CU_ASSERT_EQUAL(judge->cluster->plan.peers.count, 2);

        victim->is_paused = false;
        run(self, STEP);
        CU_ASSERT_FALSE(may_act(self, victim));
        CU_ASSERT_PTR_NOT_NULL(cw_registry_dismissal(victim->registry));
        finish(self);
    }
}

static void check_all_act(const scene *self, bool expected) {
    for (uint32_t i = 0; i < self->count; i++) {
        CU_ASSERT_EQUAL(may_act(self, &self->members[i]), expected);
    }
}

static void test_an_outage_or_a_pause_of_everybody_dismisses_nobody(void) {
    for (int is_outage = 0; is_outage <= 1; is_outage++) {
        scene *self = start_cells(3);
        /* The judge has seen this one's last renewal, and is back before it. */
        self->members[2].is_paused = true;
        run(self, 6 * STEP);
        if (is_outage) {
            cw_store_set_reachable(self->rig->store, false);
            run(self, 10 * CW_SECOND);
            cw_store_set_reachable(self->rig->store, true);
        } else {
            self->now += 10 * CW_SECOND;
        }
        check_all_act(self, false);
        run(self, 900 * CW_MILLISECOND);
        self->members[2].is_paused = false;
        run(self, 2 * CW_SECOND);
        check_all_act(self, true);
        finish(self);
    }
}

static void test_slow_or_failing_commits_cost_no_lease(void) {
    scene *self = start_cells(2);
    cw_store_set_delay(self->rig->store, 3 * CW_SECOND);
    cw_store_set_failure(self->rig->store, "disk full");
    cw_store_send(self->members[1].store, &(cw_store_message){.kind = CW_STORE_SYNC});
    run(self, 5 * CW_SECOND);
    CU_ASSERT(cw_store_get_stats(self->members[1].store).is_failing);
    check_all_act(self, true);
    finish(self);
}

static void test_a_judge_that_is_cut_off_is_dismissed_and_dismisses_nobody(void) {
    scene *self = start_cells(3);
    cw_store_set_reachable(self->members[0].store, false);
    run(self, 3 * CW_SECOND);
    cw_store_set_reachable(self->members[0].store, true);
    run(self, CW_SECOND);
    CU_ASSERT_PTR_NOT_NULL(cw_registry_dismissal(self->members[0].registry));
    CU_ASSERT(may_act(self, &self->members[1]) && may_act(self, &self->members[2]));
    finish(self);
}

static void test_a_deaf_cell_gives_up_only_once_another_has_long_been_hearing(void) {
    scene *self = start_cells(2);
    member *deaf = &self->members[0], *other = &self->members[1];
    member *gateway = join(self, CW_DUTY_GATEWAY);
    gateway->hears = true;
    run(self, 10 * CW_SECOND);
    /* The carrier comes back, to one a second before the other. */
    other->hears = true;
    run(self, CW_SECOND);
    deaf->hears = true;
    gateway->hears = false;
    run(self, 5 * CW_SECOND);
    deaf->hears = false;
    run(self, 2 * LEASE - STEP);
    CU_ASSERT(may_act(self, deaf));
    run(self, CW_SECOND / 2);
    CU_ASSERT_PTR_NOT_NULL(cw_registry_dismissal(deaf->registry));
    run(self, 2 * LEASE);
    CU_ASSERT(has_departed(other, deaf) && may_act(self, other) && may_act(self, gateway));
    finish(self);
}

static void test_a_world_is_founded_again_only_after_it_was_ended(void) {
    scene *self = start_cells(1);
    member *first = &self->members[0];
    cw_store_send(first->store, &(cw_store_message){.kind = CW_STORE_JOURNAL_PUT});
    run(self, STEP);
    kill_member(first);
    member *heir = join(self, CW_DUTY_CELL);
    run(self, 2 * CW_SECOND);
    CU_ASSERT(may_act(self, heir));
    CU_ASSERT_EQUAL(heir->foundings, 0);
    CU_ASSERT_EQUAL(cw_plan_successor(&heir->cluster->plan, first->id, CW_DUTY_CELL), heir->id);
    const cw_u32_array *orphans = cw_registry_orphans(heir->registry);
    CU_ASSERT(orphans->count == 1 && orphans->items[0] == first->id);

    CU_ASSERT(cw_registry_leave(heir->registry, true));
    CU_ASSERT_FALSE(may_act(self, heir));
    member *next = join(self, CW_DUTY_CELL);
    run(self, STEP);
    CU_ASSERT_EQUAL(next->foundings, 1);
    CU_ASSERT_EQUAL(next->cluster->plan.departures.count, 0);
    finish(self);
}

static void test_the_turn_passes_on_when_a_founder_dies_first(void) {
    scene *self = start_cells(0);
    kill_member(join(self, CW_DUTY_CELL));
    member *second = join(self, CW_DUTY_CELL);
    run(self, CW_SECOND);
    CU_ASSERT_EQUAL(second->foundings, 0);
    run(self, CW_SECOND);
    CU_ASSERT_EQUAL(second->foundings, 1);
    finish(self);
}

static void test_a_member_drains_and_leaves_without_waiting_for_its_lease(void) {
    scene *self = start_cells(2);
    member *judge = &self->members[0], *leaver = &self->members[1];
    CU_ASSERT(cw_partition_has(&judge->cluster->plan.partition, leaver->id));
    cw_registry_drain(leaver->registry);
    run(self, 6 * STEP);
    CU_ASSERT_FALSE(cw_partition_has(&judge->cluster->plan.partition, leaver->id));
    CU_ASSERT(cw_registry_leave(leaver->registry, false));
    run(self, 5 * STEP);
    CU_ASSERT(has_departed(judge, leaver));
    finish(self);
}

static void test_ids_are_unique_in_a_burst_and_last_through_an_outage(void) {
    scene *self = start_cells(2);
    cw_id_map blocks = {0}, spaces = {0}, rows = {0};
    for (uint32_t i = 0; i < 6000; i++) {
        member *each = &self->members[i % 2];
        uint32_t block = (uint32_t)cw_registry_draw_block(each->registry);
        uint32_t space = cw_registry_new_id(each->registry, CW_IDS_SPACE);
        int64_t row = cw_store_new_id(each->store);
        CU_ASSERT(block % CW_ID_BLOCK_SIZE == 0 && space > 1 && row > 0);
        cw_id_map_set(&blocks, block + 1, i);
        cw_id_map_set(&spaces, space, i);
        cw_id_map_set(&rows, (uint32_t)row, i);
    }
    CU_ASSERT(blocks.count == 6000 && spaces.count == 6000 && rows.count == 6000);
    run(self, CW_SECOND);
    cw_registry *registry = self->members[0].registry;
    cw_store_set_reachable(self->rig->store, false);
    int taken = 0;
    for (; !cw_registry_dismissal(registry) && taken < 100000; taken++) {
        cw_registry_draw_block(registry);
    }
    CU_ASSERT(taken > 8 && taken < 100000);
    cw_id_map_free(&blocks);
    cw_id_map_free(&spaces);
    cw_id_map_free(&rows);
    finish(self);
}

CW_TEST_MAIN(CW_TEST(test_members_are_admitted_and_each_duty_has_one_founder),
             CW_TEST(test_a_killed_member_is_out_within_1600_ms_but_not_within_its_lease),
             CW_TEST(test_an_outage_or_a_pause_of_everybody_dismisses_nobody),
             CW_TEST(test_slow_or_failing_commits_cost_no_lease),
             CW_TEST(test_a_judge_that_is_cut_off_is_dismissed_and_dismisses_nobody),
             CW_TEST(test_a_deaf_cell_gives_up_only_once_another_has_long_been_hearing),
             CW_TEST(test_a_world_is_founded_again_only_after_it_was_ended),
             CW_TEST(test_the_turn_passes_on_when_a_founder_dies_first),
             CW_TEST(test_a_member_drains_and_leaves_without_waiting_for_its_lease),
             CW_TEST(test_ids_are_unique_in_a_burst_and_last_through_an_outage))
