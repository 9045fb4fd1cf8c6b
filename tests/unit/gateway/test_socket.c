/* The parts that touch the system: loopback sockets and the key file. */
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "server/gateway/key_file.h"
#include "server/gateway/udp.h"
#include "tests/unit/gateway/rig.h"

enum {
    UPDATE_COUNT = 150 /* more than one batch */
};

static void send_on_socket(void *socket, cw_bytes datagram) {
    CU_ASSERT_EQUAL(send(*(int *)socket, datagram.data, datagram.size, 0), (ssize_t)datagram.size);
}

static int connect_to(cw_address address) {
    struct sockaddr_storage remote;
    unsigned size = cw_address_to_socket(&address, &remote);
    int made = socket(remote.ss_family, SOCK_DGRAM, 0);
    CU_ASSERT_EQUAL(connect(made, (struct sockaddr *)&remote, size), 0);
    return made;
}

/* It never calls cw_udp_drain, so the loop must notice the datagrams by itself. */
static void turn(rig *r, uv_loop_t *loop, cw_udp *udp, int socket) {
    rig_client *client = r->clients.items[0];
    uint8_t datagram[CW_MAX_DATAGRAM_SIZE];
    for (ssize_t size; (size = recv(socket, datagram, sizeof datagram, MSG_DONTWAIT)) > 0;) {
        rig_accept(r, client, (cw_bytes){datagram, (size_t)size}, cw_udp_now());
    }
    cw_connection_flush(client->connection, cw_udp_now());
    uv_run(loop, UV_RUN_NOWAIT);
    cw_gateway_update(r->gateway, cw_udp_now());
    rig_read_link(r);
    while (r->logins && r->updates.count - r->stats->updates_lost < UPDATE_COUNT) {
        rig_send(r, CW_LINK_UPDATE, 100);
    }
    cw_gateway_flush(r->gateway, cw_udp_now());
    cw_udp_send(udp);
    uv_sleep(1);
}

/* However slow the machine, a round trip ends when the client answers, and not when that is read.
 */
static void read_an_answer_late(rig *r, cw_udp *udp, int socket) {
    rig_client *client = r->clients.items[0];
    uint32_t ticket = r->updates.count;
    cw_time sent = cw_udp_now();
    rig_send(r, CW_LINK_UPDATE, 100);
    cw_gateway_flush(r->gateway, sent);
    cw_udp_send(udp);
    uint8_t datagram[CW_MAX_DATAGRAM_SIZE];
    for (int i = 0; i < 20000 && !r->updates.items[ticket].accepted; i++) {
        ssize_t size = recv(socket, datagram, sizeof datagram, MSG_DONTWAIT);
        if (size > 0) {
            rig_accept(r, client, (cw_bytes){datagram, (size_t)size}, cw_udp_now());
        }
        uv_sleep(1);
    }
    uv_sleep(RIG_TICK / CW_MILLISECOND);
    cw_connection_flush(client->connection, cw_udp_now());
    uv_sleep(300);
    cw_time read = cw_udp_now();
    CU_ASSERT(cw_udp_drain(udp) >= read);
    rig_read_link(r);
    CU_ASSERT_EQUAL(r->updates.items[ticket].delivered, 1);
    CU_ASSERT(r->updates.items[ticket].round_trip < read - sent - 250 * CW_MILLISECOND);
}

static void converse(rig *r, uv_loop_t *loop, cw_udp *udp) {
    int socket = connect_to(cw_udp_address(udp));
    cw_connection_config config = rig_client_config(r, "ann");
    config.send = send_on_socket;
    config.context = &socket;
    r->now = cw_udp_now();
    rig_client *client = rig_add_client(r, config);
    for (int i = 0; i < 20000 && r->stats->updates_delivered < UPDATE_COUNT; i++) {
        turn(r, loop, udp, socket);
    }
    CU_ASSERT_EQUAL(r->stats->updates_delivered, UPDATE_COUNT);
    read_an_answer_late(r, udp, socket);

    uint8_t oversized[2000] = {CW_DATAGRAM_SHORT};
    send_on_socket(&socket, (cw_bytes){oversized, sizeof oversized});
    for (int i = 0; i < 20000 && !r->stats->malformed; i++) {
        cw_udp_drain(udp);
        uv_sleep(1);
    }
    CU_ASSERT_EQUAL(r->stats->malformed, 1);

    /* The system refuses port 0, which must not hold up the close behind it. */
    cw_address nowhere = cw_udp_address(udp);
    nowhere.port = 0;
    cw_outbox_add_plain(cw_gateway_outbox(r->gateway), &nowhere, (cw_bytes){oversized, 1});
    cw_gateway_shut_down(r->gateway, "closing time", cw_udp_now());
    for (int i = 0; i < 20000 && !cw_gateway_is_idle(r->gateway); i++) {
        turn(r, loop, udp, socket);
    }
    CU_ASSERT(rig_was_told(client, "closing time") && cw_udp_get_stats(udp).unsent == 1);
    close(socket);
}

static void serve_on(const char *text) {
    rig *r = rig_create(1);
    uv_loop_t loop;
    uv_loop_init(&loop);
    cw_address address;
    cw_error error;
    CU_ASSERT_FATAL(cw_address_parse(text, &address, NULL));
    cw_udp *udp = cw_udp_open(&loop, &address, r->gateway, &error);
    if (udp) {
        address = cw_udp_address(udp);
        CU_ASSERT_PTR_NULL(cw_udp_open(&loop, &address, r->gateway, &error));
        CU_ASSERT_PTR_NOT_NULL(strstr(error.message, "already in use"));
        converse(r, &loop, udp);
        cw_udp_close(udp);
    } else {
        CU_ASSERT_EQUAL(address.version, 6);
        printf("skipped, since this machine has no IPv6: %s\n", error.message);
    }
    uv_run(&loop, UV_RUN_NOWAIT);
    CU_ASSERT_EQUAL(uv_loop_close(&loop), 0);
    rig_free(r);
}

static void test_a_session_over_ipv4(void) {
    serve_on("127.0.0.1:0");
}

static void test_a_session_over_ipv6(void) {
    serve_on("[::1]:0");
}

/* A server whose every tick outlasts a rest of the socket, and is due again at once. */
typedef struct late_server {
    uv_timer_t timer;
    uv_check_t after_poll;
    int client;
    unsigned ticks, ticks_since_poll;
} late_server;

static void tick_late(uv_timer_t *timer) {
    late_server *server = timer->data;
    CU_ASSERT_EQUAL(server->ticks_since_poll++, 0);
    send_on_socket(&server->client, cw_bytes_of_text("junk"));
    uv_sleep(25);
    uv_update_time(timer->loop);
    if (++server->ticks < 6) {
        uv_timer_start(timer, tick_late, 1, 0);
    } else {
        uv_stop(timer->loop);
    }
}

static void note_poll(uv_check_t *check) {
    ((late_server *)check->data)->ticks_since_poll = 0;
}

static void drain_slowly(void *context, cw_outbox *outbox) {
    (void)context, (void)outbox;
    uv_sleep(2);
}

static void test_a_busy_socket_lets_a_late_server_poll_between_ticks(void) {
    rig *r = rig_create(1);
    uv_loop_t loop;
    uv_loop_init(&loop);
    cw_address address;
    CU_ASSERT_FATAL(cw_address_parse("127.0.0.1:0", &address, NULL));
    cw_udp *udp = cw_udp_open(&loop, &address, r->gateway, NULL);
    cw_udp_divert(udp, drain_slowly, NULL);
    late_server server = {.client = connect_to(cw_udp_address(udp))};
    uv_timer_init(&loop, &server.timer);
    uv_check_init(&loop, &server.after_poll);
    server.timer.data = server.after_poll.data = &server;
    uv_timer_start(&server.timer, tick_late, 1, 0);
    uv_check_start(&server.after_poll, note_poll);
    uv_run(&loop, UV_RUN_DEFAULT);
    CU_ASSERT(r->stats->malformed > 0);
    close(server.client);
    cw_udp_close(udp);
    uv_close((uv_handle_t *)&server.timer, NULL);
    uv_close((uv_handle_t *)&server.after_poll, NULL);
    uv_run(&loop, UV_RUN_NOWAIT);
    CU_ASSERT_EQUAL(uv_loop_close(&loop), 0);
    rig_free(r);
}

static void test_the_key_persists_and_a_damaged_one_is_kept(void) {
    char root[] = "/tmp/cellwright-key-XXXXXX";
    CU_ASSERT_PTR_NOT_NULL_FATAL(mkdtemp(root));
    char *folder = cw_format("%s/data", root);
    char *path = cw_format("%s/server.key", folder);
    cw_key_pair first;
    cw_key_pair again;
    cw_error error;
    struct stat status;
    CU_ASSERT(cw_key_file_load_or_create(folder, &first, &error));
    CU_ASSERT(stat(folder, &status) == 0 && (status.st_mode & 0777) == 0700);
    CU_ASSERT(stat(path, &status) == 0 && (status.st_mode & 0777) == 0600);
    CU_ASSERT(cw_key_file_load_or_create(folder, &again, &error));
    CU_ASSERT(memcmp(&first, &again, sizeof first) == 0);

    chmod(path, 0644);
    CU_ASSERT(!cw_key_file_load_or_create(folder, &again, &error) && strstr(error.message, "600"));
    chmod(path, 0600);
    CU_ASSERT_EQUAL(truncate(path, 100), 0);
    CU_ASSERT_FALSE(cw_key_file_load_or_create(folder, &again, &error));
    CU_ASSERT(strstr(error.message, path) && strstr(error.message, "damaged"));
    CU_ASSERT(stat(path, &status) == 0 && status.st_size == 100);
    CU_ASSERT(unlink(path) == 0 && rmdir(folder) == 0 && rmdir(root) == 0);
    free(path);
    free(folder);
}

CW_TEST_MAIN(CW_TEST(test_a_session_over_ipv4), CW_TEST(test_a_session_over_ipv6),
             CW_TEST(test_a_busy_socket_lets_a_late_server_poll_between_ticks),
             CW_TEST(test_the_key_persists_and_a_damaged_one_is_kept))
