#include "tests/fuzz/caller.h"

#include <unistd.h>

enum {
    /* Accepting, reading and writing each take one. */
    QUIET_TURNS = 3
};

cw_address fuzz_any_port(void) {
    return (cw_address){.host = {127, 0, 0, 1}, .version = 4};
}

fuzz_caller fuzz_call(uv_loop_t *loop, cw_address listener) {
    FUZZ_REQUIRE(cw_address_is_loopback(&listener));
    fuzz_caller caller = {.loop = loop, .socket = socket(AF_INET, SOCK_STREAM, 0)};
    FUZZ_REQUIRE(caller.socket >= 0);
    /* Closing then resets it, or a long run would use up the ports. */
    struct linger none = {.l_onoff = 1};
    setsockopt(caller.socket, SOL_SOCKET, SO_LINGER, &none, sizeof none);
    setsockopt(caller.socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    struct sockaddr_storage address;
    unsigned size = cw_address_to_socket(&listener, &address);
    FUZZ_REQUIRE(connect(caller.socket, (struct sockaddr *)&address, size) == 0);
    return caller;
}

static bool listen_once(fuzz_caller *caller) {
    /* The listener puts off reading if the loop's turn has taken long, as on a busy machine. */
    uint64_t start = uv_hrtime();
    uv_run(caller->loop, UV_RUN_NOWAIT);
    bool was_slow = uv_hrtime() - start > 10 * 1000 * 1000;
    uint8_t bytes[1 << 14];
    ssize_t size = recv(caller->socket, bytes, sizeof bytes, MSG_DONTWAIT);
    cw_write_bytes(&caller->heard, bytes, size > 0 ? (size_t)size : 0);
    return size > 0 || was_slow;
}

void fuzz_caller_say(fuzz_caller *caller, cw_bytes bytes) {
    send(caller->socket, bytes.data, bytes.size, MSG_DONTWAIT | MSG_NOSIGNAL);
    for (int quiet = 0; quiet < QUIET_TURNS;) {
        quiet = listen_once(caller) ? 0 : quiet + 1;
    }
}

int fuzz_caller_status(const fuzz_caller *caller) {
    static const char start[] = "HTTP/1.1 ";
    if (!caller->heard.size) {
        return 0;
    }
    const char *text = (const char *)caller->heard.data;
    FUZZ_REQUIRE(caller->heard.size > sizeof "HTTP/1.1 200" && !memcmp(text, start, strlen(start)));
    char digits[4] = {0};
    return (int)strtol(memcpy(digits, text + strlen(start), 3), NULL, 10);
}

void fuzz_caller_hang_up(fuzz_caller *caller) {
    close(caller->socket);
    cw_buffer_free(&caller->heard);
    for (int turn = 0; turn < QUIET_TURNS; turn++) {
        uv_run(caller->loop, UV_RUN_NOWAIT);
    }
}
