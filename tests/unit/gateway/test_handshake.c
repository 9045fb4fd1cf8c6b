#include "common/wire/handshake.h"
#include "tests/unit/gateway/rig.h"

static void test_a_thousand_clients_log_in_at_once_through_half_loss(void) {
    rig *r = rig_create(1);
    rig_set_loss(r, 0.5);
    for (int i = 0; i < 1000; i++) {
        rig_add_client(r, rig_client_config(r, "ann"));
    }
    for (int second = 0; second < 30 && r->logins < 1000; second++) {
        rig_run(r, CW_SECOND);
    }
    CU_ASSERT(r->logins == 1000 && r->stats->handshakes == 1000 && r->stats->half_open == 0);
    rig_free(r);
}

/* Opens as many sessions as it is let, and says no more. */
static void flood_from(rig *r, cw_address address, int connects) {
    cw_outbox *outbox = cw_gateway_outbox(r->gateway);
    for (int i = 0; i < connects; i++) {
        cw_key key = {{0}};
        uint64_t noise = cw_random_next(&r->random);
        memcpy(key.bytes, &noise, sizeof noise);
        cw_greeting greeting = cw_hello_of(CW_PROTOCOL_VERSION, &key);
        rig_inject(r, &address, &greeting, sizeof greeting);
        cw_challenge challenge;
        memcpy(&challenge, cw_outbox_seal(outbox, outbox->datagrams.count - 1).data,
               sizeof challenge);
        greeting.kind = CW_DATAGRAM_CONNECT;
        greeting.cookie = challenge.cookie;
        rig_inject(r, &address, &greeting, sizeof greeting);
    }
}

static void test_a_host_that_floods_leaves_room_for_others(void) {
    rig *r = rig_create(1);
    r->config.max_half_open = 100;
    rig_start(r);
    for (uint8_t i = 0; i < 120; i++) {
        flood_from(r, (cw_address){.host = {0x20, 1, 0xd, 0xb8, [15] = i}, .version = 6}, 1);
    }
    CU_ASSERT_EQUAL(r->stats->half_open, 75);
    flood_from(r, (cw_address){.host = {192, 0, 2, 1}, .version = 4}, 40);
    flood_from(r, (cw_address){.host = {[10] = 0xff, 0xff, 192, 0, 2, 1}, .version = 6}, 40);
    CU_ASSERT_EQUAL(r->stats->half_open, 75 + 16);
    rig_add_client(r, rig_client_config(r, "ann"));
    rig_run(r, CW_SECOND);
    CU_ASSERT_EQUAL(r->logins, 1);
    rig_run(r, 20 * CW_SECOND);
    flood_from(r, (cw_address){.host = {192, 0, 2, 1}, .version = 4}, 100);
    CU_ASSERT_EQUAL(r->stats->half_open, 75);
    rig_free(r);
}

static void test_a_host_that_floods_leaves_key_exchanges_for_others(void) {
    rig *r = rig_create(1);
    r->config.handshakes_per_second = 200;
    rig_start(r);
    for (uint8_t other = 2; other < 12; other++) {
        flood_from(r, (cw_address){.host = {192, 0, 2, 1}, .version = 4}, 60);
        uint64_t before = r->stats->handshakes;
        flood_from(r, (cw_address){.host = {192, 0, 2, other}, .version = 4}, 5);
        CU_ASSERT_EQUAL(r->stats->handshakes, before + 5);
        rig_run(r, RIG_TICK);
    }
    CU_ASSERT(r->stats->handshakes > 200 && r->stats->handshakes <= 251);
    rig_free(r);
}

static void test_a_wrong_key_or_version_is_named(void) {
    rig *r = rig_create(1);
    cw_connection_config config = rig_client_config(r, "ann");
    config.server_key = &(cw_key){{9}};
    rig_client *wrong_key = rig_add_client(r, config);
    config.server_key = NULL;
    rig_client *unpinned = rig_add_client(r, config);
    config.protocol_version = 300;
    rig_client *wrong_version = rig_add_client(r, config);
    rig_run(r, CW_SECOND);
    cw_key_text offered = cw_key_format(&r->config.key.public_key);
    CU_ASSERT(rig_was_told(wrong_key, "key differs") && rig_was_told(wrong_key, offered.text));
    CU_ASSERT(rig_was_told(wrong_version, "version 1, and the client 300"));
    CU_ASSERT(rig_is_open(unpinned) && r->logins == 1);
    rig_free(r);
}

static void test_a_server_without_the_secret_key_is_not_believed(void) {
    rig *r = rig_create(1);
    r->config.key.secret_key.bytes[5] ^= 1;
    rig_start(r);
    rig_client *client = rig_add_client(r, rig_client_config(r, "ann"));
    rig_run(r, 11 * CW_SECOND);
    CU_ASSERT(r->logins == 0 && cw_connection_tick_rate(client->connection) == 0);
    CU_ASSERT(cw_connection_get_stats(client->connection).forged > 0);
    rig_free(r);
}

static void check_refusal(rig *r, const rig_world *world, const char *reason) {
    cw_connection_config config = rig_client_config(r, "bob");
    config.schema = &world->schema;
    uint32_t logins = r->logins;
    rig_client *client = rig_add_client(r, config);
    rig_run(r, 20 * CW_SECOND);
    CU_ASSERT(rig_was_told(client, reason) && strstr(r->logged, reason) && r->logins == logins);
}

static void test_F36_both_sides_name_the_type_that_differs(void) {
    rig *r = rig_create(1);
    rig_set_loss(r, 0.5);
    rig_world other;
    rig_world_init(&other);
    other.types[3].digest[15] = 1;
    check_refusal(r, &other, "definitions differ: type Avatar");
    other.schema.type_count = 3;
    check_refusal(r, &other, "the client lacks the server's type Avatar");
    rig_world_init(&other);
    r->world.schema.type_count = 3;
    check_refusal(r, &other, "the server lacks the client's type Avatar");
    rig_free(r);
}

static void test_types_match_by_name_in_any_order(void) {
    rig *r = rig_create(1);
    cw_entity_type types[] = {r->world.types[3], r->world.types[3], r->world.types[0]};
    types[0].name = "Prop";
    types[0].has_part[CW_ROLE_CELL] = false;
    for (size_t i = 0; i < CW_COUNT_OF(types); i++) {
        types[i].client_type = &types[i];
    }
    cw_connection_config config = rig_client_config(r, "ann");
    config.schema = &(cw_schema){.types = types, .type_count = CW_COUNT_OF(types)};
    rig_add_client(r, config);
    rig_run(r, CW_SECOND);
    const uint32_t expected[] = {2, CW_NOT_ON_WIRE, 2, 1};
    CU_ASSERT(memcmp(r->wire_types, expected, sizeof expected) == 0);
    rig_free(r);
}

static void test_a_full_server_takes_only_a_name_in_use(void) {
    rig *r = rig_create(1);
    r->config.max_clients = 1;
    rig_start(r);
    rig_join(r, "ann");
    check_refusal(r, &r->world, "the server is full");
    rig_join(r, "ann");
    r->config.allows_guests = false;
    rig_start(r);
    check_refusal(r, &r->world, "guest");
    rig_free(r);
}

static void test_F31_a_replayed_handshake_logs_nobody_in(void) {
    rig *r = rig_create(1);
    rig_client *client = rig_add_client(r, rig_client_config(r, "ann"));
    rig_run(r, 50 * CW_MILLISECOND);
    rig_datagram connect = client->last_sent;
    rig_run(r, 50 * CW_MILLISECOND);
    rig_datagram login = client->last_sent;
    CU_ASSERT(connect.data[0] == CW_DATAGRAM_CONNECT && login.data[0] == CW_DATAGRAM_SHORT);
    cw_connection_close(client->connection, NULL, r->now);
    rig_run(r, 5 * CW_SECOND);
    CU_ASSERT(r->logins == 1 && r->stats->half_open == 0);

    /* The cookie is still good, but it opens a new session, to which the login does not belong. */
    rig_inject(r, &client->address, connect.data, connect.size);
    rig_inject(r, &client->address, login.data, login.size);
    CU_ASSERT(r->stats->handshakes == 2 && r->stats->forged == 1);
    rig_start(r);
    rig_inject(r, &client->address, connect.data, connect.size);
    rig_inject(r, &client->address, login.data, login.size);
    rig_run(r, CW_SECOND);
    CU_ASSERT(r->logins == 1 && r->stats->handshakes == 0 && r->stats->forged == 2);
    rig_free(r);
}

static void test_F31_keys_are_fresh_for_each_session_and_direction(void) {
    cw_key_pair server = cw_key_pair_generate((cw_entropy){0});
    cw_key_pair client = cw_key_pair_generate((cw_entropy){0});
    cw_session_keys keys[2];
    for (int i = 0; i < 2; i++) {
        cw_key_pair ephemeral = cw_key_pair_generate((cw_entropy){0});
        CU_ASSERT(cw_derive_server_keys(&server, &ephemeral, &client.public_key, &keys[i]));
    }
    CU_ASSERT(memcmp(&keys[0].sending, &keys[0].receiving, CW_KEY_SIZE) != 0);
    CU_ASSERT(memcmp(&keys[0].sending, &keys[1].sending, CW_KEY_SIZE) != 0);
    CU_ASSERT(memcmp(&keys[0].receiving, &keys[1].receiving, CW_KEY_SIZE) != 0);
    CU_ASSERT_FALSE(cw_derive_server_keys(&server, &server, &(cw_key){{0}}, keys));
}

static void test_no_reply_to_a_stranger_is_larger_than_its_request(void) {
    rig *r = rig_create(1);
    rig_client *client = rig_add_client(r, rig_client_config(r, "ann"));
    rig_run(r, 50 * CW_MILLISECOND);
    cw_greeting greetings[] = {
        cw_hello_of(CW_PROTOCOL_VERSION, &(cw_key){{1}}), cw_hello_of(2, &(cw_key){{1}}), {0}};
    memcpy(&greetings[2], client->last_sent.data, sizeof *greetings);
    cw_address stranger = rig_address(999);
    for (size_t i = 0; i < CW_COUNT_OF(greetings); i++) {
        for (size_t size = 0; size <= sizeof *greetings; size++) {
            uint64_t before = r->stats->bytes_sent;
            rig_inject(r, &stranger, &greetings[i], size);
            CU_ASSERT(r->stats->bytes_sent - before <= size);
        }
    }
    CU_ASSERT(r->stats->half_open == 0 && r->stats->forged == 1);
    rig_free(r);
}

CW_TEST_MAIN(CW_TEST(test_a_thousand_clients_log_in_at_once_through_half_loss),
             CW_TEST(test_a_host_that_floods_leaves_room_for_others),
             CW_TEST(test_a_host_that_floods_leaves_key_exchanges_for_others),
             CW_TEST(test_a_wrong_key_or_version_is_named),
             CW_TEST(test_a_server_without_the_secret_key_is_not_believed),
             CW_TEST(test_F36_both_sides_name_the_type_that_differs),
             CW_TEST(test_types_match_by_name_in_any_order),
             CW_TEST(test_a_full_server_takes_only_a_name_in_use),
             CW_TEST(test_F31_a_replayed_handshake_logs_nobody_in),
             CW_TEST(test_F31_keys_are_fresh_for_each_session_and_direction),
             CW_TEST(test_no_reply_to_a_stranger_is_larger_than_its_request))
