/* The price of talking to the clients at all. Per client and tick, the server receives and opens
 * one acknowledgement, and seals and sends one datagram. Prints one line of JSON. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "common/core/alloc.h"
#include "common/core/clock.h"
#include "tests/bench/floor_peer.h"

#define TICK (100 * CW_MILLISECOND)
#define WARM_UP_TICKS 3
#define BATCH 64
#define MAX_CLIENTS 20000
#define MAX_SECONDS 3600
/* Linux's smallest usual receive buffer holds 256 small datagrams. */
#define CLIENTS_PER_SOCKET 128

typedef struct options {
    uint32_t clients, size, ticks;
} options;

typedef struct server {
    options options;
    floor_session *sessions;
    int *sockets;
    uint32_t sequence;
    uint64_t acknowledgements;
    uint8_t *outgoing; /* room for a batch */
} server;

/* The value that follows `name`, or NaN. */
static double option(int argc, char **argv, const char *name) {
    for (int i = 1; i + 1 < argc; i += 2) {
        if (strcmp(argv[i], name) == 0) {
            char *end = NULL;
            double value = strtod(argv[i + 1], &end);
            return *end ? NAN : value;
        }
    }
    return NAN;
}

static options read_options(int argc, char **argv) {
    double clients = option(argc, argv, "--clients");
    double size = option(argc, argv, "--size");
    double seconds = option(argc, argv, "--seconds");
    if (argc == 7 && clients >= 1 && clients <= MAX_CLIENTS && size >= 1 &&
        size <= FLOOR_MAX_SIZE && seconds >= 0.1 && seconds <= MAX_SECONDS) {
        return (options){(uint32_t)clients, (uint32_t)lround(fmax(size, FLOOR_OVERHEAD)),
                         (uint32_t)(cw_time_from_seconds(seconds) / TICK)};
    }
    fprintf(stderr, "usage: bench_floor --clients 1..%d --size 1..%d --seconds 0.1..%d\n",
            MAX_CLIENTS, FLOOR_MAX_SIZE, MAX_SECONDS);
    exit(2);
}

static void allow_many_sockets(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

static server server_create(options chosen) {
    server made = {.options = chosen,
                   .sessions = cw_alloc(chosen.clients, sizeof(floor_session)),
                   .sockets = cw_alloc(chosen.clients / CLIENTS_PER_SOCKET + 1, sizeof(int)),
                   .outgoing = cw_alloc(BATCH, chosen.size)};
    struct sockaddr_in address;
    for (uint32_t i = 0; i < chosen.clients; i++) {
        if (i % CLIENTS_PER_SOCKET == 0) {
            made.sockets[i / CLIENTS_PER_SOCKET] = floor_bind(&address);
        }
        floor_session *session = &made.sessions[i];
        crypto_aead_chacha20poly1305_ietf_keygen(session->down_key);
        crypto_aead_chacha20poly1305_ietf_keygen(session->up_key);
        session->socket = floor_bind(&session->address);
        if (connect(session->socket, (struct sockaddr *)&address, sizeof address) != 0) {
            floor_fail("connect a client");
        }
    }
    return made;
}

static void receive_acknowledgements(server *self, int socket) {
    uint8_t datagrams[BATCH][FLOOR_ACK_SIZE];
    struct iovec parts[BATCH];
    struct mmsghdr messages[BATCH];
    for (int i = 0; i < BATCH; i++) {
        parts[i] = (struct iovec){datagrams[i], FLOOR_ACK_SIZE};
        messages[i] = (struct mmsghdr){.msg_hdr = {.msg_iov = &parts[i], .msg_iovlen = 1}};
    }
    for (int count = BATCH; count == BATCH;) {
        count = recvmmsg(socket, messages, BATCH, MSG_DONTWAIT, NULL);
        for (int i = 0; i < count; i++) {
            uint32_t client = floor_client_of(datagrams[i]);
            self->acknowledgements +=
                client < self->options.clients &&
                floor_open(datagrams[i], messages[i].msg_len, self->sessions[client].up_key);
        }
    }
}

static void send_batch(server *self, uint32_t first) {
    uint32_t size = self->options.size;
    struct iovec parts[BATCH];
    struct mmsghdr messages[BATCH];
    uint32_t count = 0;
    for (; count < BATCH && first + count < self->options.clients; count++) {
        floor_session *session = &self->sessions[first + count];
        parts[count] = (struct iovec){self->outgoing + (size_t)count * size, size};
        floor_seal(parts[count].iov_base, size, session->down_key, first + count, self->sequence);
        messages[count] = (struct mmsghdr){.msg_hdr = {.msg_name = &session->address,
                                                       .msg_namelen = sizeof session->address,
                                                       .msg_iov = &parts[count],
                                                       .msg_iovlen = 1}};
    }
    for (uint32_t done = 0; done < count;) {
        int sent =
            sendmmsg(self->sockets[first / CLIENTS_PER_SOCKET], messages + done, count - done, 0);
        if (sent < 0) {
            floor_fail("send");
        }
        done += (uint32_t)sent;
    }
}

static void run_tick(server *self) {
    for (uint32_t first = 0; first < self->options.clients; first += CLIENTS_PER_SOCKET) {
        receive_acknowledgements(self, self->sockets[first / CLIENTS_PER_SOCKET]);
    }
    self->sequence++;
    for (uint32_t first = 0; first < self->options.clients; first += BATCH) {
        send_batch(self, first);
    }
}

static cw_time read_clock(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * CW_SECOND + now.tv_nsec / 1000;
}

static void run_ticks(server *self, uint32_t count) {
    cw_time deadline = read_clock(CLOCK_MONOTONIC);
    for (uint32_t i = 0; i < count; i++) {
        run_tick(self);
        deadline += TICK;
        struct timespec until = {deadline / CW_SECOND, deadline % CW_SECOND * 1000};
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
    }
}

/* False if so many acknowledgements were missing that the figure is too low. */
static bool measure(server *self) {
    options chosen = self->options;
    run_ticks(self, WARM_UP_TICKS);
    self->acknowledgements = 0;
    cw_time start = read_clock(CLOCK_MONOTONIC);
    cw_time cpu_start = read_clock(CLOCK_PROCESS_CPUTIME_ID);
    run_ticks(self, chosen.ticks);
    double cpu = cw_time_to_seconds(read_clock(CLOCK_PROCESS_CPUTIME_ID) - cpu_start);
    double elapsed = cw_time_to_seconds(read_clock(CLOCK_MONOTONIC) - start);

    uint64_t sent = (uint64_t)chosen.clients * chosen.ticks;
    printf("{\"clients\": %u, \"size\": %u, \"ticks\": %u, \"cpu_ms_per_tick\": %.4f, "
           "\"ticks_per_second\": %.2f, \"sent\": %" PRIu64 ", \"acknowledged\": %" PRIu64 "}\n",
           chosen.clients, chosen.size, chosen.ticks, cpu * 1000 / chosen.ticks,
           chosen.ticks / elapsed, sent, self->acknowledgements);
    /* On a busy machine, the last tick's may be late. */
    return self->acknowledgements + chosen.clients >= sent - sent / 20;
}

int main(int argc, char **argv) {
    options chosen = read_options(argc, argv);
    int lifeline[2];
    if (sodium_init() < 0 || pipe(lifeline) != 0) {
        floor_fail("start");
    }
    allow_many_sockets();
    server self = server_create(chosen);
    pid_t clients = fork();
    if (clients < 0) {
        floor_fail("start the clients");
    }
    if (clients == 0) {
        close(lifeline[1]);
        floor_run_clients(self.sessions, chosen.clients, lifeline[0]);
        _exit(0);
    }

    bool is_valid = measure(&self);
    close(lifeline[1]);
    waitpid(clients, NULL, 0);
    if (!is_valid) {
        fputs("bench_floor: the run is void, since over 5% of datagrams got no answer\n", stderr);
    }
    free(self.sessions);
    free(self.sockets);
    free(self.outgoing);
    return is_valid ? 0 : 1;
}
