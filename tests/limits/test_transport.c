#include "common/wire/inputs.h"
#include "common/wire/parcel.h"
#include "tests/limits/page.h"
#include "tests/unit/gateway/rig.h"

static void test_handshakes(void) {
    rig *r = rig_create(1);
    CU_ASSERT_EQUAL(r->config.handshakes_per_second, limit("Key exchanges"));
    CU_ASSERT_EQUAL(r->config.max_half_open, limit("Sessions that are logging in or closing"));
    r->config.max_half_open = 8;
    r->config.handshakes_per_second = 20;
    rig_start(r);
    for (int i = 0; i < 20; i++) {
        rig_add_client(r, rig_client_config(r, "ann"));
    }
    rig_run(r, 40 * CW_MILLISECOND);
    CU_ASSERT(r->stats->datagrams_sent == 20 && r->stats->half_open == 0);
    r->loss_down = 1;
    rig_run(r, 100 * CW_MILLISECOND);
    CU_ASSERT_EQUAL(r->stats->handshakes, 20 / 4 + 1);
    rig_run(r, limit("Time to log in") * CW_SECOND - 2 * (cw_time)RIG_TICK);
    CU_ASSERT_EQUAL(r->stats->half_open, 8);
    rig_run(r, 5 * (cw_time)RIG_TICK);
    CU_ASSERT(r->stats->half_open <= 2);
    rig_run(r, 5 * CW_SECOND);
    CU_ASSERT(r->stats->half_open == 0 && rig_was_told(r->clients.items[0], "timed out"));
    rig_free(r);
}

static void test_a_login_with_many_types(void) {
    rig *r = rig_create(1);
    cw_entity_type padding = {0};
    cw_connection_config config = rig_client_config(r, "ann");
    config.schema = &(cw_schema){.types = &padding, .type_count = 1};
    BOTH_SIDES(size, is_within, "A login") {
        enum {
            OTHER_BYTES = 33 /* of the Login message, and of its one type */
        };
        char *name = repeated("", "x", size - OTHER_BYTES, "");
        padding.name = name;
        cw_error error = {""};
        cw_connection *connection = cw_connection_create(&config, 0, &error);
        CU_ASSERT(is_within ? connection != NULL : strstr(error.message, "entity types") != NULL);
        cw_connection_free(connection);
        free(name);
    }
    rig_free(r);
}

static void test_datagrams(void) {
    rig *r = rig_create(1);
    rig_client *client = rig_join(r, "ann");
    BOTH_SIDES(size, is_within, "A datagram") {
        uint8_t *padded = cw_alloc(size, 1);
        memcpy(padded, client->last_sent.data, client->last_sent.size);
        rig_inject(r, &client->address, padded, size);
        CU_ASSERT_EQUAL(r->stats->malformed, !is_within);
        free(padded);
    }
    uint32_t most = limit("Unacknowledged updates to a client");
    r->loss_down = 1;
    for (uint32_t i = 0; i <= most; i++) {
        rig_send(r, CW_LINK_UPDATE, 8);
    }
    rig_run(r, 2 * (cw_time)RIG_TICK);
    CU_ASSERT(!r->updates.items[most - 1].lost && r->updates.items[most].lost);
    rig_free(r);
}

static bool takes_fragment(cw_parcel_mode mode, uint32_t id, uint32_t parcel_size) {
    uint8_t data[CW_FRAGMENT_UNIT] = {0};
    Cw__Fragment fragment = CW__FRAGMENT__INIT;
    fragment.parcel = id;
    fragment.parcel_size = parcel_size;
    fragment.data = (ProtobufCBinaryData){sizeof data, data};
    cw_parcel_receiver receiver = {.mode = mode};
    bool is_taken = cw_parcel_receiver_accept(&receiver, &fragment);
    cw_parcel_receiver_free(&receiver);
    return is_taken;
}

static void test_parcels(void) {
    BOTH_SIDES(size, is_within, "A parcel from the server") {
        CU_ASSERT_EQUAL(takes_fragment(CW_PARCELS_UNORDERED, 0, size), is_within);
    }
    BOTH_SIDES(size, is_within, "A parcel from a client") {
        CU_ASSERT_EQUAL(takes_fragment(CW_PARCELS_ORDERED, 0, size), is_within);
    }
    BOTH_SIDES(count, is_within, "Parcels under way in each direction") {
        CU_ASSERT_EQUAL(takes_fragment(CW_PARCELS_ORDERED, count - 1, 100), is_within);
    }
}

/* The rig's clients send one packet in each step, at most. */
static bool throttles_a_call_each_step(uint32_t packets_per_second) {
    rig *r = rig_create(1);
    CU_ASSERT_EQUAL(r->config.packets_per_second, limit("Packets from a client"));
    r->config.packets_per_second = packets_per_second;
    rig_start(r);
    rig_client *client = rig_join(r, "ann");
    for (uint32_t step = 0; step < 1000; step++) {
        cw_connection_call(client->connection, step, 0, (cw_bytes){0}, NULL);
        rig_run(r, RIG_STEP);
    }
    bool is_throttled = r->stats->throttled > 0;
    rig_free(r);
    return is_throttled;
}

static bool throttles_requests(uint32_t bytes_per_second) {
    rig *r = rig_create(1);
    rig_client *client = rig_join(r, "ann");
    cw_bytes arguments = {cw_alloc(bytes_per_second, 1), bytes_per_second / 10};
    for (uint32_t tick = 0; tick < 50; tick++) {
        CU_ASSERT(cw_connection_call(client->connection, tick, 0, arguments, NULL));
        rig_run(r, RIG_TICK);
    }
    rig_run(r, 10 * CW_SECOND);
    CU_ASSERT_EQUAL(r->calls.count, 50);
    bool is_throttled = r->stats->throttled > 0;
    free((void *)arguments.data);
    rig_free(r);
    return is_throttled;
}

static void test_rates(void) {
    uint32_t steps = CW_SECOND / RIG_STEP, bytes = limit("Requests from a client");
    CU_ASSERT(!throttles_a_call_each_step(steps));
    CU_ASSERT(throttles_a_call_each_step(steps - 5));
    CU_ASSERT(!throttles_requests(bytes - bytes / 10) && throttles_requests(bytes + bytes / 10));
}

static void test_what_waits_in_a_client(void) {
    static const uint8_t arguments[4000];
    rig *r = rig_create(1);
    rig_client *client = rig_add_client(r, rig_client_config(r, "ann"));
    uint32_t most = limit("Calls waiting in a client") / sizeof arguments, count = 0;
    cw_error error = {""};
    while (count < 2 * most &&
           cw_connection_call(client->connection, count, 0, (cw_bytes){arguments, sizeof arguments},
                              &error)) {
        count++;
    }
    CU_ASSERT(count == most && strstr(error.message, "waiting"));
    rig_free(r);
}

static void test_a_wish(void) {
    double most = limit("A driving client's wish");
    for (int more = -1; more <= 1; more++) {
        cw_input input = cw_input_of((cw_vec3){most + more, 0, 0}, 0, 0, false);
        CU_ASSERT_DOUBLE_EQUAL(cw_input_wish(input, 0).x, fmin(most + more, most), 0.01);
    }
}

CW_TEST_MAIN(CW_TEST(test_handshakes), CW_TEST(test_a_login_with_many_types),
             CW_TEST(test_datagrams), CW_TEST(test_parcels), CW_TEST(test_rates),
             CW_TEST(test_what_waits_in_a_client), CW_TEST(test_a_wish))
