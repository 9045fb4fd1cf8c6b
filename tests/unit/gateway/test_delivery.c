#include "tests/unit/gateway/rig.h"

static void stream(rig *r, cw_link_kind kind, int ticks, int per_tick, size_t size) {
    for (int tick = 0; tick < ticks; tick++) {
        for (int i = 0; i < per_tick; i++) {
            rig_send(r, kind, size);
        }
        rig_run(r, RIG_TICK);
    }
}

/* Returns the share of updates that arrived, and yet were called lost. */
static double check_fates(rig *r) {
    rig_run(r, 7 * CW_SECOND);
    uint32_t needless = 0;
    for (uint32_t i = 0; i < r->updates.count; i++) {
        rig_update update = r->updates.items[i];
        CU_ASSERT_EQUAL(update.delivered + update.lost, 1);
        CU_ASSERT(update.delivered <= update.accepted && update.accepted <= 1);
        needless += update.lost && update.accepted;
    }
    return (double)needless / r->updates.count;
}

static void call(rig_client *client, uint32_t number, size_t size) {
    uint8_t *arguments = cw_alloc(size + 1, 1);
    CU_ASSERT(cw_connection_call(client->connection, number, 0, (cw_bytes){arguments, size}, NULL));
    free(arguments);
}

static void check_calls(const rig *r, uint32_t count) {
    CU_ASSERT_EQUAL(r->calls.count, count);
    for (uint32_t i = 0; i < r->calls.count; i++) {
        CU_ASSERT_EQUAL(r->calls.items[i], i);
    }
}

static uint64_t run_bursts(uint64_t seed, uint64_t first_sequence) {
    rig *r = rig_create(seed);
    r->config.first_sequence = first_sequence;
    r->config.first_session = UINT32_MAX;
    rig_start(r);
    rig_set_loss(r, 0.3);
    rig_join(r, "first");
    rig_client *client = rig_join(r, "ann");
    CU_ASSERT_EQUAL(r->session, 1);
    for (uint32_t i = 0; i < 60; i++) {
        call(client, i, i * 50);
        stream(r, CW_LINK_UPDATE, 1, 80, 20);
    }
    CU_ASSERT(check_fates(r) < 0.02);
    check_calls(r, 60);
    CU_ASSERT(client->newest_sequence > first_sequence + 4700);
    CU_ASSERT(r->stats->forged == 0 && r->stats->malformed == 0 && r->stats->replayed > 0);
    uint64_t digest = r->digest;
    rig_free(r);
    return digest;
}

static void test_F27_bursts_cross_every_wrap_under_loss(void) {
    const uint64_t starts[] = {1, 0x7ff0, 0xfff0, 0x7ffffff0, 0xfffffff0};
    for (size_t i = 0; i < CW_COUNT_OF(starts); i++) {
        run_bursts(i, starts[i]);
    }
}

static void test_one_seed_gives_one_run(void) {
    uint64_t digest = run_bursts(11, 1);
    CU_ASSERT_EQUAL(run_bursts(11, 1), digest);
    CU_ASSERT_NOT_EQUAL(run_bursts(12, 1), digest);
}

static void test_reordering_is_not_taken_for_loss(void) {
    rig *r = rig_create(1);
    rig_join(r, "ann");
    r->jitter = 250 * CW_MILLISECOND;
    stream(r, CW_LINK_UPDATE, 300, 5, 20);
    CU_ASSERT(check_fates(r) < 0.02);
    rig_free(r);
}

static void test_a_longer_round_trip_is_learnt_from_late_acks(void) {
    rig *r = rig_create(1);
    rig_join(r, "ann");
    stream(r, CW_LINK_UPDATE, 50, 1, 20);
    CU_ASSERT_EQUAL(r->updates.items[40].round_trip, 2 * r->latency);
    r->latency = CW_SECOND;
    /* So sparse that each is given up before anything is heard of it. */
    for (int i = 0; i < 20; i++) {
        rig_send(r, CW_LINK_UPDATE, 20);
        rig_run(r, 3 * CW_SECOND);
    }
    check_fates(r);
    CU_ASSERT(r->updates.items[50].lost);
    for (uint32_t i = 55; i < 70; i++) {
        CU_ASSERT(r->updates.items[i].delivered);
    }
    rig_free(r);
}

static void test_an_update_that_the_client_refuses_is_lost(void) {
    rig *r = rig_create(1);
    rig_client *client = rig_join(r, "ann");
    for (int i = 0; i < 20; i++) {
        client->refuses_updates = i % 2;
        stream(r, CW_LINK_UPDATE, 1, 1, 20);
    }
    CU_ASSERT_EQUAL(check_fates(r), 0);
    CU_ASSERT(r->stats->updates_lost >= 9 && r->stats->updates_delivered >= 9);
    rig_free(r);
}

static void test_F28_reliable_messages_survive_a_flood_of_heartbeats(void) {
    for (int is_cut = 0; is_cut < 2; is_cut++) {
        rig *r = rig_create(1);
        rig_client *client = rig_join(r, "ann");
        call(client, 0, 1);
        stream(r, CW_LINK_UPDATE, 1, 1, 20);
        r->loss_down = is_cut;
        stream(r, CW_LINK_HEARTBEAT, 100, 700, 4);
        r->loss_down = 0;
        call(client, 1, 1);
        stream(r, CW_LINK_UPDATE, 1, 1, 20);
        rig_run(r, 2 * RIG_TICK);
        CU_ASSERT(r->updates.items[1].delivered);
        CU_ASSERT(client->newest_sequence > 70000);
        check_calls(r, 2);
        rig_free(r);
    }
}

/* The rig fails on any datagram over the limit. */
static void test_F29_the_largest_messages_fit_in_small_datagrams(void) {
    rig *r = rig_create(1);
    rig_client *client = rig_join(r, "ann");
    rig_set_loss(r, 0.3);
    call(client, 0, CW_MAX_CALL_SIZE);
    call(client, 1, 0);
    stream(r, CW_LINK_UPDATE, 100, 3, CW_MAX_PAYLOAD_SIZE);
    check_fates(r);
    check_calls(r, 2);
    CU_ASSERT_EQUAL(r->argument_bytes, CW_MAX_CALL_SIZE);
    CU_ASSERT(r->stats->updates_delivered > 150);
    rig_free(r);
}

static void test_quiet_traffic_costs_little(void) {
    rig *r = rig_create(1);
    rig_join(r, "ann");
    rig_run(r, CW_SECOND);
    cw_gateway_stats before = *r->stats;
    stream(r, CW_LINK_HEARTBEAT, 100, 1, 50);
    CU_ASSERT(r->stats->datagrams_received - before.datagrams_received <= 11);
    stream(r, CW_LINK_UPDATE, 100, 1, 50);
    CU_ASSERT(r->stats->datagrams_received - before.datagrams_received <= 111);
    CU_ASSERT_EQUAL(r->stats->bytes_sent - before.bytes_sent, 200 * (50 + CW_DATAGRAM_OVERHEAD));
    rig_free(r);
}

static void test_a_client_over_its_allowance_is_slowed_and_loses_nothing(void) {
    rig *r = rig_create(1);
    r->config.request_bytes_per_second = 20000;
    rig_start(r);
    rig_client *client = rig_join(r, "ann");
    for (uint32_t i = 0; i < 2000; i++) {
        call(client, i, 100);
        CU_ASSERT(cw_connection_refresh(client->connection, i, NULL));
    }
    rig_run(r, 5 * CW_SECOND);
    CU_ASSERT(r->calls.count < 1100 && r->stats->throttled > 0);
    rig_run(r, 30 * CW_SECOND);
    check_calls(r, 2000);
    CU_ASSERT_EQUAL(r->refreshes, 2000);
    rig_free(r);
}

static void test_the_backlog_is_bounded(void) {
    rig *r = rig_create(1);
    rig_client *client = rig_add_client(r, rig_client_config(r, "ann"));
    cw_error error;
    CU_ASSERT_FALSE(cw_connection_call(client->connection, 0, 0,
                                       (cw_bytes){NULL, CW_MAX_CALL_SIZE + 1}, &error));
    for (uint32_t i = 0; i < 5; i++) {
        call(client, i, CW_MAX_CALL_SIZE);
    }
    CU_ASSERT_FALSE(cw_connection_refresh(client->connection, 1, &error));
    CU_ASSERT_PTR_NOT_NULL(strstr(error.message, "waiting"));
    rig_run(r, 30 * CW_SECOND);
    check_calls(r, 5);
    rig_free(r);
}

static void test_the_newest_move_arrives_under_loss(void) {
    for (uint64_t seed = 0; seed < 20; seed++) {
        rig *r = rig_create(seed);
        rig_client *client = rig_join(r, "ann");
        rig_set_loss(r, 0.5);
        Cw__Move move = CW__MOVE__INIT;
        for (int frame = 1; frame <= 200; frame++) {
            move.x = frame;
            cw_connection_move(client->connection, &move);
            rig_run(r, RIG_STEP);
        }
        CU_ASSERT(r->moves <= 20 &&
                  cw_connection_get_stats(client->connection).datagrams_sent < 35);
        rig_run(r, 10 * CW_SECOND);
        CU_ASSERT_EQUAL(r->x, 200);
        rig_free(r);
    }
}

CW_TEST_MAIN(CW_TEST(test_F27_bursts_cross_every_wrap_under_loss),
             CW_TEST(test_one_seed_gives_one_run), CW_TEST(test_reordering_is_not_taken_for_loss),
             CW_TEST(test_a_longer_round_trip_is_learnt_from_late_acks),
             CW_TEST(test_an_update_that_the_client_refuses_is_lost),
             CW_TEST(test_F28_reliable_messages_survive_a_flood_of_heartbeats),
             CW_TEST(test_F29_the_largest_messages_fit_in_small_datagrams),
             CW_TEST(test_quiet_traffic_costs_little),
             CW_TEST(test_a_client_over_its_allowance_is_slowed_and_loses_nothing),
             CW_TEST(test_the_backlog_is_bounded), CW_TEST(test_the_newest_move_arrives_under_loss))
