/* What waits between threads. The socket and the NATS server are stand-ins. */
#define _GNU_SOURCE /* NOLINT: for sendmmsg */
#include <nats/nats.h>
#include <sys/socket.h>
#include <uv.h>

#include "server/cli/carrier.h"
#include "server/gateway/udp_sender.h"
#include "tests/limits/page.h"

enum {
    MEBIBYTE = 1 << 20
};

static uv_sem_t is_sending, may_finish;
static size_t bytes_sent;
static natsMsgHandler subscriber;
static void *subscriber_context;

/* The linker's --wrap gives these names. */
__typeof__(sendmmsg) __wrap_sendmmsg;
__typeof__(natsConnection_Connect) __wrap_natsConnection_Connect;
__typeof__(natsConnection_GetMaxPayload) __wrap_natsConnection_GetMaxPayload;
__typeof__(natsConnection_Subscribe) __wrap_natsConnection_Subscribe;
__typeof__(natsConnection_FlushTimeout) __wrap_natsConnection_FlushTimeout;

/* The first call lasts until the test lets it end. */
int __wrap_sendmmsg(int socket, struct mmsghdr *messages, unsigned count, int flags) {
    (void)socket, (void)flags;
    if (!bytes_sent) {
        uv_sem_post(&is_sending);
        uv_sem_wait(&may_finish);
    }
    for (unsigned i = 0; i < count; i++) {
        bytes_sent += messages[i].msg_hdr.msg_iov->iov_len;
    }
    return (int)count;
}

natsStatus __wrap_natsConnection_Connect(natsConnection **connection, natsOptions *options) {
    (void)connection, (void)options;
    return NATS_OK;
}

int64_t __wrap_natsConnection_GetMaxPayload(natsConnection *connection) {
    (void)connection;
    return MEBIBYTE;
}

natsStatus __wrap_natsConnection_Subscribe(natsSubscription **subscription,
                                           natsConnection *connection, const char *subject,
                                           natsMsgHandler handler, void *context) {
    (void)subscription, (void)connection, (void)subject;
    subscriber = handler;
    subscriber_context = context;
    return NATS_OK;
}

natsStatus __wrap_natsConnection_FlushTimeout(natsConnection *connection, int64_t patience) {
    (void)connection, (void)patience;
    return NATS_OK;
}

static void give(cw_udp_sender *sender, size_t size) {
    static const uint8_t datagram[1024];
    cw_outbox outbox = {0};
    for (size_t part; (part = size < sizeof datagram ? size : sizeof datagram); size -= part) {
        cw_outbox_add_plain(&outbox, &(cw_address){.version = 4}, (cw_bytes){datagram, part});
    }
    cw_udp_sender_take(sender, &outbox);
    cw_outbox_free(&outbox);
}

static void test_datagrams(void) {
    size_t most = limit("Datagrams waiting to be sent");
    CU_ASSERT_FATAL(!uv_sem_init(&is_sending, 0) && !uv_sem_init(&may_finish, 0));
    cw_udp_sender *sender = cw_udp_sender_start(-1, NULL);
    give(sender, 1);
    uv_sem_wait(&is_sending);
    give(sender, most - 1);
    give(sender, 1);
    CU_ASSERT_EQUAL(cw_udp_sender_unsent(sender), 0);
    give(sender, 1);
    CU_ASSERT_EQUAL(cw_udp_sender_unsent(sender), 1);
    uv_sem_post(&may_finish);
    cw_udp_sender_stop(sender);
    CU_ASSERT_EQUAL(bytes_sent, 1 + most);
}

static void sleep_on(void *context) {
    (void)context;
}

static void count_frame(void *count, cw_bytes frame) {
    *(uint32_t *)count += frame.size == MEBIBYTE;
}

static uint32_t count_taken(cw_carrier *carrier, uint32_t sent) {
    char *frame = cw_alloc(MEBIBYTE, 1);
    for (; sent; sent--) {
        natsMsg *message = NULL;
        CU_ASSERT_FATAL(natsMsg_Create(&message, "a", NULL, frame, MEBIBYTE) == NATS_OK);
        subscriber(NULL, NULL, message, subscriber_context);
    }
    free(frame);
    uint32_t taken = 0;
    cw_carrier_take(carrier, count_frame, &taken);
    return taken;
}

static void test_frames_from_nats(void) {
    static const cw_settings settings = {.cluster.nats = "nats://127.0.0.1:1"};
    cw_carrier *carrier = cw_carrier_open(&(cw_carrier_config){&settings, .wake = sleep_on}, NULL);
    CU_ASSERT_FATAL(carrier && cw_carrier_listen(carrier, 1, 1, NULL));
    uint32_t most = limit("Frames from NATS that wait for a tick") / MEBIBYTE;
    CU_ASSERT_EQUAL(count_taken(carrier, most + 1), most);
    CU_ASSERT_EQUAL(count_taken(carrier, 1), 1);
    cw_carrier_close(carrier);
}

CW_TEST_MAIN(CW_TEST(test_datagrams), CW_TEST(test_frames_from_nats))
