/* What a browser reaches: origins, proxies' headers, files and WebSockets. Each piece is a write.
 * Messages are only echoed, since the gateway takes them as it does datagrams. */
#include "common/wire/protocol.h"
#include "server/http/http.h"
#include "server/http/origin.h"
#include "tests/fuzz/caller.h"
#include "tests/fuzz/modes.h"

#define UPGRADE                                                                                    \
    "GET /play HTTP/1.1\r\nHost: localhost:80\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"    \
    "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n"

static cw_http *listener;
static unsigned long deliveries;

static void on_request(void *context, cw_http *http, const cw_http_request *request) {
    (void)context;
    FUZZ_REQUIRE(request->path[0] == '/');
    if (!cw_http_is_listed_origin(request, "https://game.example") &&
        !(cw_http_is_same_origin(request) && cw_http_has_literal_host(request))) {
        cw_http_say(http, request->id, 403, "no");
    } else if (!strcmp(request->path, "/play")) {
        cw_http_upgrade(http, request);
    } else {
        deliveries++;
        cw_http_send_file(http, request, FUZZ_WORLD "/assets", request->path);
    }
}

static void on_message(void *context, uint32_t id, const cw_address *peer, cw_bytes message) {
    (void)context, (void)peer;
    FUZZ_REQUIRE(message.size <= CW_MAX_DATAGRAM_SIZE);
    deliveries++;
    cw_http_send_message(listener, id, message);
    cw_http_flush_messages(listener);
}

static void open_listener(uv_loop_t *loop) {
    cw_http_config config = {.address = fuzz_any_port(),
                             .trusted_proxies = "127.0.0.1",
                             .max_connections = 64,
                             .max_per_address = 64,
                             .request_seconds = 10,
                             .answer_seconds = 10,
                             .on_request = on_request,
                             .max_message_size = CW_MAX_DATAGRAM_SIZE,
                             .max_queued_size = 4096,
                             .frames_per_second = 1000,
                             .idle_seconds = 10,
                             .on_message = on_message};
    FUZZ_REQUIRE(uv_loop_init(loop) == 0);
    listener = cw_http_open(loop, &config, NULL, NULL);
    FUZZ_REQUIRE(listener);
}

static bool run(const fuzz_input *input) {
    static uv_loop_t loop;
    if (!listener) {
        open_listener(&loop);
    }
    deliveries = 0;
    fuzz_caller caller = fuzz_call(&loop, cw_http_address(listener));
    for (uint32_t i = 0; i < input->count; i++) {
        fuzz_caller_say(&caller, input->items[i]);
    }
    FUZZ_REQUIRE(fuzz_caller_status(&caller) != 500);
    fuzz_caller_hang_up(&caller);
    return deliveries > 0;
}

static void make_seeds(void) {
    /* A message in two frames around a ping, a whole one, and a close. All are masked. */
    static const char frames[] = "\x02\x82mask\x01\x02"
                                 "\x89\x81mask\x03"
                                 "\x80\x81mask\x04"
                                 "\x82\x83maskabc"
                                 "\x88\x82mask\x6e\x89";
    fuzz_seed_piece(cw_bytes_of_text(UPGRADE
                                     "Origin: https://game.example\r\n"
                                     "X-Forwarded-For: 192.0.2.1, [2001:db8::1]:5\r\n\r\n"));
    fuzz_seed_piece(cw_bytes_of_text(frames));
    fuzz_seed_end();
    fuzz_seed_piece(cw_bytes_of_text("GET /%6fak?a=b HTTP/1.1\r\nHost: [::1]:80\r\nOrigin: http:"));
    fuzz_seed_piece(cw_bytes_of_text("//[::1]:80\r\n\r\nHEAD / HTTP/1.0\r\n\r\n"));
    fuzz_seed_end();
}

const fuzz_mode fuzz_web = {"web", run, make_seeds};
