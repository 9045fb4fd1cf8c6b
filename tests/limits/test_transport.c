#include "common/wire/inputs.h"
#include "common/wire/parcel.h"
#include "common/wire/table.h"
#include "server/gateway/session.h"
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

/* Nothing that the server sends arrives once they have their cookies, so none logs in. */
static void knock(rig *r, uint8_t host, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        rig_add_client(r, rig_client_config(r, "ann"))->address.host[3] = host;
    }
    r->loss_down = 0;
    rig_run(r, 40 * CW_MILLISECOND);
    r->loss_down = 1;
    rig_run(r, 100 * CW_MILLISECOND);
}

static void test_a_host_among_floods(void) {
    BOTH_SIDES(count, is_within, "Such sessions of one host, once three quarters are taken") {
        rig *r = rig_create(1);
        r->config.max_half_open = 100;
        rig_start(r);
        knock(r, 2, 76);
        CU_ASSERT_EQUAL(r->stats->half_open, 75);
        knock(r, 3, count);
        CU_ASSERT_EQUAL(r->stats->half_open, 75 + count - !is_within);
        rig_free(r);
    }
}

/* The count starts from almost there, as if others were logging in. */
static bool holds_up_login(size_t size, size_t others) {
    rig *r = rig_create(1);
    rig_start(r);
    r->gateway->login_bytes = others;
    char *name = repeated("", "x", size, "");
    cw_connection_config config = rig_client_config(r, "ann");
    config.schema = &(cw_schema){.types = &(cw_entity_type){.name = name}, .type_count = 1};
    const rig_client *client = rig_add_client(r, config);
    rig_run(r, 2 * CW_SECOND);
    bool is_held_up = r->stats->throttled > 0;
    CU_ASSERT_EQUAL(rig_was_told(client, "Door"), !is_held_up); /* which its definitions lack */
    rig_free(r);
    free(name);
    return is_held_up;
}

static void test_unfinished_logins(void) {
    size_t most = limit("Unfinished logins together"), large = 24 << 10, margin = 2 << 10;
    CU_ASSERT(!holds_up_login(large, most - large - margin));
    CU_ASSERT(holds_up_login(large, most - large + margin));
    CU_ASSERT(!holds_up_login(large / 2, most + 1));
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

static void test_a_table(void) {
    BOTH_SIDES(count, is_within, "Rows in a table of motions") {
        cw_row row = cw_row_of(&(cw_motion){0}, 1);
        cw_table_entry *entries = cw_alloc(count, sizeof *entries);
        for (uint32_t i = 0; i < count; i++) {
            entries[i] = (cw_table_entry){&row, i};
        }
        cw_buffer out = {0};
        uint32_t taken = cw_table_write(&out, 1, entries, count, CW_MAX_PAYLOAD_SIZE);
        CU_ASSERT_EQUAL(taken, count - !is_within);
        CU_ASSERT_EQUAL(cw_table_open(cw_buffer_bytes(&out)).rows_left, taken);
        cw_buffer_free(&out);
        free(entries);
    }
}

static void test_a_batch_of_inputs(void) {
    BOTH_SIDES(count, is_within, "Inputs in a packet") {
        cw_input_batch batch = {.count = 1};
        cw_buffer out = {0};
        cw_input_batch_write(&out, &batch);
        cw_buffer_extend(&out, count - 1); /* each zero is one more that is like the last */
        memset(out.data + out.size - (count - 1), 0, count - 1);
        CU_ASSERT_EQUAL(cw_input_batch_read(cw_buffer_bytes(&out), &batch), is_within);
        CU_ASSERT_EQUAL(batch.count, count - !is_within);
        cw_buffer_free(&out);
    }
}

static void test_a_wish(void) {
    double most = limit("A driving client's wish");
    for (int more = -1; more <= 1; more++) {
        cw_input input = cw_input_of((cw_vec3){most + more, 0, 0}, 0, 0, false);
        CU_ASSERT_DOUBLE_EQUAL(cw_input_wish(input, 0).x, fmin(most + more, most), 0.01);
    }
}

CW_TEST_MAIN(CW_TEST(test_handshakes), CW_TEST(test_a_host_among_floods),
             CW_TEST(test_unfinished_logins), CW_TEST(test_a_login_with_many_types),
             CW_TEST(test_datagrams), CW_TEST(test_parcels), CW_TEST(test_rates),
             CW_TEST(test_what_waits_in_a_client), CW_TEST(test_a_table),
             CW_TEST(test_a_batch_of_inputs), CW_TEST(test_a_wish))
