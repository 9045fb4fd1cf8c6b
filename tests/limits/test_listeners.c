/* The two TCP listeners, on loopback. The test counts their seconds, and says who their peer is. */
#include "server/admin/admin.h"

#include <unistd.h>

#include "server/gateway/web.h"
#include "server/http/internal.h"
#include "tests/limits/page.h"

#define ANY_PORT ((cw_address){.host = {127, 0, 0, 1}, .version = 4})
/* The cap on processor time ends a wait that never would. */
#define RUN_UNTIL(condition)                                                                       \
    while (!(condition)) {                                                                         \
        uv_run(uv_default_loop(), UV_RUN_NOWAIT);                                                  \
    }

static cw_http *listener; /* the last that was opened */
static uv_timer_cb pass_second;

/* The linker's --wrap gives these names. */
__typeof__(cw_http_open) __real_cw_http_open, __wrap_cw_http_open;
__typeof__(cw_udp_address) __wrap_cw_udp_address;
__typeof__(cw_udp_divert) __wrap_cw_udp_divert;
__typeof__(uv_timer_start) __wrap_uv_timer_start;
__typeof__(uv_tcp_getpeername) __wrap_uv_tcp_getpeername;

cw_http *__wrap_cw_http_open(uv_loop_t *loop, const cw_http_config *config, bool *is_port_taken,
                             cw_error *error) {
    return listener = __real_cw_http_open(loop, config, is_port_taken, error);
}

cw_address __wrap_cw_udp_address(const cw_udp *udp) {
    (void)udp;
    return ANY_PORT;
}

void __wrap_cw_udp_divert(cw_udp *udp, void (*take)(void *, cw_outbox *), void *context) {
    (void)udp, (void)take, (void)context;
}

int __wrap_uv_timer_start(uv_timer_t *timer, uv_timer_cb run, uint64_t first, uint64_t repeat) {
    CU_ASSERT(timer == &listener->sweep && first == 1000 && repeat == 1000);
    pass_second = run;
    return 0;
}

int __wrap_uv_tcp_getpeername(const uv_tcp_t *tcp, struct sockaddr *name, int *size) {
    (void)tcp;
    cw_address stranger = {.host = {192, 0, 2, 9}, .port = 1, .version = 4};
    *size = (int)cw_address_to_socket(&stranger, (struct sockaddr_storage *)name);
    return 0;
}

static cw_admin *open_admin(void) {
    static cw_node node;
    cw_admin_config config = {.address = ANY_PORT, .node = &node, .hosts = ""};
    return cw_admin_open(uv_default_loop(), &config, NULL);
}

static cw_web *open_web(void) {
    cw_web_config config = {
        .origins = "", .max_clients = 1, .max_per_address = 1, .timeout = 30 * CW_SECOND};
    return cw_web_open(uv_default_loop(), &config, NULL, NULL);
}

static uint64_t callers_seen(void) {
    return listener->connections.count + listener->stats.refused;
}

static int call(void) {
    uint64_t before = callers_seen();
    struct sockaddr_storage address;
    unsigned size = cw_address_to_socket(&listener->address, &address);
    int caller = socket(AF_INET, SOCK_STREAM, 0);
    CU_ASSERT_FATAL(connect(caller, (struct sockaddr *)&address, size) == 0);
    setsockopt(caller, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    RUN_UNTIL(callers_seen() > before);
    return caller;
}

static void say(int caller, const char *text) {
    CU_ASSERT_EQUAL(write(caller, text, strlen(text)), (ssize_t)strlen(text));
}

static void test_admin_connections_from_one_address(void) {
    cw_admin *admin = open_admin();
    uint32_t most = limit("Admin connections from one address");
    cw_u32_array callers = {0};
    while (callers.count <= most) {
        int caller = call();
        cw_array_push(&callers, (uint32_t)caller);
        CU_ASSERT_EQUAL(listener->stats.refused, callers.count > most);
    }
    while (callers.count) {
        close((int)cw_array_pop(&callers));
    }
    cw_array_free(&callers);
    cw_admin_close(admin, true);
    uv_run(uv_default_loop(), UV_RUN_DEFAULT);
}

/* The first second is only a part of one. */
static void check_time_for_a_request(void) {
    int caller = call();
    say(caller, "GET / HTTP/1.1\r\n");
    for (uint32_t left = limit("Time to send a request") + 1; left; left--) {
        say(caller, "a: b\r\n");
        uv_run(uv_default_loop(), UV_RUN_NOWAIT);
        CU_ASSERT_EQUAL(listener->connections.count, 1);
        pass_second(&listener->sweep);
    }
    CU_ASSERT_EQUAL(listener->connections.count, 0);
    close(caller);
}

static void test_time_for_a_request(void) {
    cw_admin *admin = open_admin();
    check_time_for_a_request();
    cw_admin_close(admin, true);
    cw_web *web = open_web();
    check_time_for_a_request();
    cw_web_close(web);
    uv_run(uv_default_loop(), UV_RUN_DEFAULT);
}

static void check_frames(int caller, const cw_http_connection *connection) {
    static const char ping[] = "\x89\x80mask";
    uint32_t most = limit("Frames from a WebSocket");
    char *pings = repeated("", ping, most - 1, "");
    say(caller, pings);
    free(pings);
    RUN_UNTIL(connection->frame_count == most - 1);
    CU_ASSERT_FATAL(uv_is_active((const uv_handle_t *)&connection->tcp));
    say(caller, ping);
    RUN_UNTIL(connection->frame_count == most);
    say(caller, ping);
    for (int turn = 0; turn < 100; turn++) {
        uv_run(uv_default_loop(), UV_RUN_NOWAIT);
    }
    CU_ASSERT_EQUAL_FATAL(connection->frame_count, most);
    pass_second(&listener->sweep);
    RUN_UNTIL(connection->frame_count == 1);
}

/* Nothing is flushed, as if the socket took nothing. */
static void check_queue(const cw_http_connection *connection) {
    static const uint8_t datagram[1020]; /* and four bytes of its frame */
    RUN_UNTIL(!connection->queued.size && !connection->writing.size);
    uint32_t most = limit("Queued for a WebSocket") / 1024;
    for (uint32_t count = 1; count <= most + 1; count++) {
        cw_http_send_message(listener, connection->id, (cw_bytes){datagram, sizeof datagram});
        CU_ASSERT_EQUAL(listener->stats.dropped, count > most);
    }
}

static void test_a_websocket(void) {
    cw_web *web = open_web();
    int caller = call();
    say(caller, "GET /play HTTP/1.1\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
                "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n\r\n");
    RUN_UNTIL(listener->stats.websockets);
    check_frames(caller, listener->connections.items[0]);
    check_queue(listener->connections.items[0]);
    close(caller);
    cw_web_close(web);
    uv_run(uv_default_loop(), UV_RUN_DEFAULT);
}

CW_TEST_MAIN(CW_TEST(test_admin_connections_from_one_address), CW_TEST(test_time_for_a_request),
             CW_TEST(test_a_websocket))
