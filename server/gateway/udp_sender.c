#include "server/gateway/udp_sender.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/socket.h>
#include <uv.h>

enum {
    BATCH_SIZE = 64,
    /* While this much waits, the network is too slow, and newer datagrams are dropped. */
    MAX_WAITING_BYTES = 32 * 1024 * 1024,
    /* How long a full socket may stay so before the rest of an outbox is dropped. */
    MAX_STALL_MILLISECONDS = 200,
};

struct cw_udp_sender {
    int socket;
    pthread_t thread;
    atomic_uint_least64_t unsent, busy_nanoseconds;

    pthread_mutex_t lock; /* guards the next three */
    pthread_cond_t has_work;
    cw_outbox waiting;
    bool is_stopping;

    /* The thread's own. */
    cw_outbox sending;
    struct mmsghdr messages[BATCH_SIZE];
    struct iovec vectors[BATCH_SIZE];
    struct sockaddr_storage addresses[BATCH_SIZE];
};

static void seal_batch(cw_udp_sender *sender, uint32_t first, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        cw_bytes datagram = cw_outbox_seal(&sender->sending, first + i);
        const cw_address *to = &sender->sending.datagrams.items[first + i].to;
        sender->vectors[i] = (struct iovec){(void *)datagram.data, datagram.size};
        sender->messages[i].msg_hdr =
            (struct msghdr){.msg_name = &sender->addresses[i],
                            .msg_namelen = cw_address_to_socket(to, &sender->addresses[i]),
                            .msg_iov = &sender->vectors[i],
                            .msg_iovlen = 1};
    }
}

static bool wait_for_room(int socket) {
    struct pollfd wanted = {.fd = socket, .events = POLLOUT};
    return poll(&wanted, 1, MAX_STALL_MILLISECONDS) > 0;
}

/* Returns how many datagrams are dealt with, which is fewer than `count` if the socket stalls. */
static uint32_t send_batch(cw_udp_sender *sender, uint32_t count) {
    uint32_t done = 0;
    while (done < count) {
        int sent = sendmmsg(sender->socket, sender->messages + done, count - done, 0);
        if (sent > 0) {
            done += (uint32_t)sent;
        } else if (errno != EAGAIN) {
            /* The first destination is at fault, and must not hold up the others. */
            sender->unsent++;
            done++;
        } else if (!wait_for_room(sender->socket)) {
            break;
        }
    }
    return done;
}

static void send_outbox(cw_udp_sender *sender) {
    uint32_t total = sender->sending.datagrams.count;
    for (uint32_t first = 0; first < total; first += BATCH_SIZE) {
        uint32_t count = total - first < BATCH_SIZE ? total - first : BATCH_SIZE;
        seal_batch(sender, first, count);
        uint32_t done = send_batch(sender, count);
        if (done < count) {
            sender->unsent += total - first - done;
            break;
        }
    }
    cw_outbox_clear(&sender->sending);
}

/* False once the sender is stopping and has nothing left. */
static bool wait_for_work(cw_udp_sender *sender) {
    pthread_mutex_lock(&sender->lock);
    while (sender->waiting.datagrams.count == 0 && !sender->is_stopping) {
        pthread_cond_wait(&sender->has_work, &sender->lock);
    }
    cw_outbox_move(&sender->waiting, &sender->sending);
    pthread_mutex_unlock(&sender->lock);
    return sender->sending.datagrams.count > 0;
}

static void *run(void *context) {
    cw_udp_sender *sender = context;
    while (wait_for_work(sender)) {
        uint64_t start = uv_hrtime();
        send_outbox(sender);
        sender->busy_nanoseconds += uv_hrtime() - start;
    }
    return NULL;
}

static void free_sender(cw_udp_sender *sender) {
    pthread_cond_destroy(&sender->has_work);
    pthread_mutex_destroy(&sender->lock);
    cw_outbox_free(&sender->waiting);
    cw_outbox_free(&sender->sending);
    free(sender);
}

cw_udp_sender *cw_udp_sender_start(int socket, cw_error *error) {
    cw_udp_sender *sender = cw_alloc(1, sizeof *sender);
    sender->socket = socket;
    pthread_mutex_init(&sender->lock, NULL);
    pthread_cond_init(&sender->has_work, NULL);

    /* The thread inherits a full mask, so no signal interrupts its calls. */
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int status = pthread_create(&sender->thread, NULL, run, sender);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (status != 0) {
        cw_fail(error, "cannot start the sending thread: %s", strerror(status));
        free_sender(sender);
        return NULL;
    }
    return sender;
}

void cw_udp_sender_stop(cw_udp_sender *sender) {
    pthread_mutex_lock(&sender->lock);
    sender->is_stopping = true;
    pthread_mutex_unlock(&sender->lock);
    pthread_cond_signal(&sender->has_work);
    pthread_join(sender->thread, NULL);
    free_sender(sender);
}

void cw_udp_sender_take(cw_udp_sender *sender, cw_outbox *outbox) {
    if (outbox->datagrams.count == 0) {
        return;
    }
    pthread_mutex_lock(&sender->lock);
    if (sender->waiting.bytes.size < MAX_WAITING_BYTES) {
        cw_outbox_move(outbox, &sender->waiting);
    } else {
        sender->unsent += outbox->datagrams.count;
        cw_outbox_clear(outbox);
    }
    pthread_mutex_unlock(&sender->lock);
    pthread_cond_signal(&sender->has_work);
}

uint64_t cw_udp_sender_unsent(const cw_udp_sender *sender) {
    return sender->unsent;
}

cw_time cw_udp_sender_busy_time(const cw_udp_sender *sender) {
    return (cw_time)(sender->busy_nanoseconds / 1000);
}
