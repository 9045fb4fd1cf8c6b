#include "client/connection/dialer.h"
#include "common/wire/channel.h"
#include "tests/unit/gateway/rig.h"

static void stream(rig *r, int ticks) {
    for (int tick = 0; tick < ticks; tick++) {
        rig_send(r, CW_LINK_UPDATE, 1000);
        rig_run(r, RIG_TICK);
    }
}

static void test_F30_a_session_follows_fresh_packets_alone(void) {
    rig *r = rig_create(1);
    rig_client *client = rig_join(r, "ann");
    stream(r, 10);
    rig_datagram seen = client->last_sent;
    r->loss_up = 1;
    stream(r, 2);
    rig_datagram overtaken = client->last_sent;
    r->loss_up = 0;
    stream(r, 5);
    cw_address elsewhere = rig_address(999);
    rig_inject(r, &elsewhere, seen.data, seen.size);
    rig_inject(r, &elsewhere, overtaken.data, overtaken.size);
    stream(r, 5);
    CU_ASSERT(r->stats->replayed == 1 && r->stats->address_changes == 0 && r->stray_bytes == 0);

    rig_set_loss(r, 0.3);
    client->address = rig_address(500);
    stream(r, 100);
    rig_set_loss(r, 0);
    uint64_t stray_bytes = r->stray_bytes;
    stream(r, 10);
    CU_ASSERT(r->updates.items[r->updates.count - 5].delivered);
    CU_ASSERT(r->stats->address_changes == 1 && r->stray_bytes == stray_bytes && !r->logouts);
    rig_free(r);
}

static void test_an_unproven_address_gets_no_more_than_it_sent(void) {
    rig *r = rig_create(1);
    rig_client *client = rig_join(r, "ann");
    r->loss_up = 1;
    stream(r, 5);
    cw_address elsewhere = rig_address(999);
    size_t size = client->last_sent.size;
    rig_inject(r, &elsewhere, client->last_sent.data, size);
    stream(r, 50);
    CU_ASSERT(r->stray_bytes > 0 && r->stray_bytes <= size);
    r->loss_up = 0;
    stream(r, 15);
    CU_ASSERT(r->updates.items[r->updates.count - 4].delivered);
    rig_free(r);
}

static void cut_with_forgeries(rig *r, const rig_client *client, int seconds) {
    cw_address elsewhere = rig_address(999);
    r->loss_up = r->loss_down = 1;
    for (int second = 0; second < seconds; second++) {
        stream(r, 10);
        rig_datagram forged = client->last_sent;
        forged.data[forged.size - 1] ^= 1;
        rig_inject(r, &elsewhere, forged.data, forged.size);
    }
    r->loss_up = r->loss_down = 0;
}

static void test_F38_only_the_right_key_resumes_a_cut_session(void) {
    rig *r = rig_create(1);
    rig_client *client = rig_join(r, "ann");
    rig_run(r, 100 * CW_SECOND);
    cut_with_forgeries(r, client, 15);
    CU_ASSERT(cw_connection_call(client->connection, 7, 0, (cw_bytes){0}, NULL));
    cut_with_forgeries(r, client, 15);
    CU_ASSERT(r->stats->forged == 30 && r->stats->address_changes == 0);
    client->address = rig_address(500);
    rig_run(r, 10 * CW_SECOND);
    CU_ASSERT(rig_is_open(client) && r->logouts == 0 && r->calls.count == 1);

    cut_with_forgeries(r, client, 36);
    CU_ASSERT(r->logouts == 1 && strstr(r->logout_reason, "timed out"));
    CU_ASSERT(rig_was_told(client, "timed out"));
    rig_free(r);
}

static void test_F37_a_close_carries_its_reason_through_half_loss(void) {
    for (uint64_t seed = 0; seed < 20; seed++) {
        rig *r = rig_create(seed);
        rig_client *staying = rig_join(r, "ann");
        rig_client *leaving = rig_join(r, "bob");
        rig_client *kicked = rig_join(r, "cy");
        rig_set_loss(r, 0.5);
        cw_bytes reason = {(const uint8_t *)"go\naway", 7};
        cw_link_send(
            &r->from_cell,
            (cw_link_message){.kind = CW_LINK_CLOSE, .session = r->session, .body = reason});
        cw_connection_close(leaving->connection, "bed time", r->now);
        rig_run(r, 6 * CW_SECOND);
        CU_ASSERT(rig_was_told(kicked, "go\\x0aaway") && rig_was_told(leaving, "bed time"));
        CU_ASSERT(r->logouts == 1 && strcmp(r->logout_reason, "bed time") == 0);

        cw_gateway_shut_down(r->gateway, "closing time", r->now);
        CU_ASSERT_FALSE(cw_gateway_is_idle(r->gateway));
        rig_run(r, CW_CLOSE_TIME + RIG_TICK);
        CU_ASSERT(cw_gateway_is_idle(r->gateway) && rig_was_told(staying, "closing time"));
        CU_ASSERT(r->logouts == 2 && r->stats->clients == 0);
        rig_free(r);
    }
}

static void test_calls_before_a_close_still_arrive(void) {
    rig *r = rig_create(1);
    rig_client *client = rig_join(r, "ann");
    CU_ASSERT(cw_connection_call(client->connection, 7, 0, (cw_bytes){0}, NULL));
    cw_connection_close(client->connection, NULL, r->now);
    CU_ASSERT_FALSE(cw_connection_call(client->connection, 8, 0, (cw_bytes){0}, NULL));
    rig_run(r, CW_SECOND);
    CU_ASSERT(r->calls.count == 1 && r->logouts == 1 && rig_was_told(client, "logged out"));
    rig_free(r);
}

static void test_garbage_is_dropped_and_counted(void) {
    rig *r = rig_create(1);
    rig_client *client = rig_join(r, "ann");
    for (int i = 0; i < 5000; i++) {
        uint8_t garbage[1300];
        size_t size = cw_random_below(&r->random, i % 2 ? 64 : sizeof garbage);
        cw_entropy_fill(r->config.entropy, garbage, sizeof garbage);
        memcpy(garbage, client->last_sent.data, 5);
        garbage[0] = (uint8_t)(i % 9);
        rig_inject(r, &client->address, garbage, size);
        rig_accept(r, client, (cw_bytes){garbage, size}, r->now);
    }
    cw_connection_stats stats = cw_connection_get_stats(client->connection);
    CU_ASSERT(r->stats->malformed + r->stats->forged == 5000 && r->stats->forged > 0);
    CU_ASSERT(stats.malformed + stats.forged == 5000 && stats.forged > 0);
    stream(r, 5);
    CU_ASSERT(r->updates.items[0].delivered);
    rig_free(r);
}

/* A client with a real session, whose packets the test writes. */
static cw_channel dial(rig *r, const cw_address *address) {
    cw_connection_config config = rig_client_config(r, "");
    cw_dialer dialer;
    cw_dial_answer answer;
    cw_dialer_init(&dialer, &config, r->now);
    cw_outbox *outbox = cw_gateway_outbox(r->gateway);
    for (int round = 0; round < 2; round++) {
        rig_inject(r, address, &dialer.greeting, sizeof dialer.greeting);
        cw_dialer_receive(&dialer, cw_outbox_seal(outbox, 0), r->now, &answer);
        cw_outbox_clear(outbox);
    }
    cw_channel channel;
    cw_channel_init(&channel, CW_SIDE_CLIENT, &answer.keys, &answer.welcome, (cw_fates){0}, r->now);
    return channel;
}

static void send_raw(rig *r, const cw_address *from, cw_channel *channel, Cw__Packet *packet) {
    cw_buffer out = {0};
    uint64_t sequence = cw_channel_write(channel, packet, CW_MAX_DATAGRAM_SIZE, &out, r->now);
    cw_seal(out.data, out.size, cw_header_size(out.data[0], CW_SIDE_CLIENT), &channel->keys.sending,
            sequence);
    rig_inject(r, from, out.data, out.size);
    cw_buffer_free(&out);
}

static void test_sealed_nonsense_and_floods_are_dropped(void) {
    rig *r = rig_create(1);
    cw_address address = rig_address(999);
    cw_channel channel = dial(r, &address);
    Cw__Packet packet = CW__PACKET__INIT;
    packet.ack = 50;
    send_raw(r, &address, &channel, &packet);
    packet.ack = 0;
    packet.payload = (ProtobufCBinaryData){2, (uint8_t[]){0x12, 0x7f}};
    send_raw(r, &address, &channel, &packet);
    CU_ASSERT_EQUAL(r->stats->malformed, 2);

    /* One fragment, which holds a whole Login with the name "\n". */
    packet.payload = (ProtobufCBinaryData){11, (uint8_t[]){0x12, 9, 8, 1, 16, 3, 34, 3, 10, 1, 10}};
    send_raw(r, &address, &channel, &packet);
    CU_ASSERT(r->stats->refusals == 1 && strstr(r->logged, "printable"));

    for (int i = 0; i < 1000; i++) {
        send_raw(r, &address, &channel, &packet);
    }
    CU_ASSERT(r->stats->throttled >= 750 && r->stats->logins == 0);
    cw_channel_free(&channel);
    rig_free(r);
}

CW_TEST_MAIN(CW_TEST(test_F30_a_session_follows_fresh_packets_alone),
             CW_TEST(test_an_unproven_address_gets_no_more_than_it_sent),
             CW_TEST(test_F38_only_the_right_key_resumes_a_cut_session),
             CW_TEST(test_F37_a_close_carries_its_reason_through_half_loss),
             CW_TEST(test_calls_before_a_close_still_arrive),
             CW_TEST(test_garbage_is_dropped_and_counted),
             CW_TEST(test_sealed_nonsense_and_floods_are_dropped))
