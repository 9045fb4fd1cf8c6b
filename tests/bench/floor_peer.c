#include "tests/bench/floor_peer.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/socket.h>

#define EVENTS_PER_WAIT 256

_Noreturn void floor_fail(const char *action) {
    fprintf(stderr, "bench_floor: cannot %s: %s\n", action, strerror(errno));
    exit(1);
}

int floor_bind(struct sockaddr_in *address) {
    *address =
        (struct sockaddr_in){.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof *address;
    int bound = socket(AF_INET, SOCK_DGRAM, 0);
    if (bound < 0 || bind(bound, (struct sockaddr *)address, size) != 0 ||
        getsockname(bound, (struct sockaddr *)address, &size) != 0) {
        floor_fail("open a socket");
    }
    return bound;
}

void floor_seal(uint8_t *datagram, size_t size, const uint8_t *key, uint32_t client,
                uint32_t sequence) {
    static const uint8_t body[FLOOR_MAX_SIZE];
    uint8_t nonce[crypto_aead_chacha20poly1305_ietf_NPUBBYTES] = {0};
    memcpy(datagram, &client, sizeof client);
    memcpy(datagram + sizeof client, &sequence, sizeof sequence);
    memcpy(nonce, datagram, FLOOR_HEADER_SIZE);
    crypto_aead_chacha20poly1305_ietf_encrypt(datagram + FLOOR_HEADER_SIZE, NULL, body,
                                              size - FLOOR_OVERHEAD, datagram, FLOOR_HEADER_SIZE,
                                              NULL, nonce, key);
}

bool floor_open(uint8_t *datagram, size_t size, const uint8_t *key) {
    if (size < FLOOR_OVERHEAD) {
        return false;
    }
    uint8_t nonce[crypto_aead_chacha20poly1305_ietf_NPUBBYTES] = {0};
    memcpy(nonce, datagram, FLOOR_HEADER_SIZE);
    uint8_t *body = datagram + FLOOR_HEADER_SIZE;
    return crypto_aead_chacha20poly1305_ietf_decrypt(body, NULL, NULL, body,
                                                     size - FLOOR_HEADER_SIZE, datagram,
                                                     FLOOR_HEADER_SIZE, nonce, key) == 0;
}

uint32_t floor_client_of(const uint8_t *datagram) {
    uint32_t client = 0;
    memcpy(&client, datagram, sizeof client);
    return client;
}

static void acknowledge(const floor_session *session) {
    uint8_t datagram[FLOOR_MAX_SIZE];
    ssize_t size = recv(session->socket, datagram, sizeof datagram, MSG_DONTWAIT);
    if (size > 0 && floor_open(datagram, (size_t)size, session->down_key)) {
        uint32_t sequence = 0;
        memcpy(&sequence, datagram + sizeof(uint32_t), sizeof sequence);
        floor_seal(datagram, FLOOR_ACK_SIZE, session->up_key, floor_client_of(datagram), sequence);
        send(session->socket, datagram, FLOOR_ACK_SIZE, 0); /* the server counts what is missing */
    }
}

void floor_run_clients(const floor_session *sessions, uint32_t count, int lifeline) {
    int poller = epoll_create1(0);
    for (uint32_t i = 0; i <= count; i++) {
        struct epoll_event event = {.events = EPOLLIN, .data.u32 = i};
        int watched = i < count ? sessions[i].socket : lifeline;
        if (epoll_ctl(poller, EPOLL_CTL_ADD, watched, &event) != 0) {
            floor_fail("watch a socket");
        }
    }
    for (;;) {
        struct epoll_event events[EVENTS_PER_WAIT];
        int ready = epoll_wait(poller, events, EVENTS_PER_WAIT, -1);
        if (ready < 0 && errno != EINTR) {
            floor_fail("wait for datagrams");
        }
        for (int i = 0; i < ready; i++) {
            if (events[i].data.u32 == count) {
                return;
            }
            acknowledge(&sessions[events[i].data.u32]);
        }
    }
}
