#include "server/gateway/udp.h"

#include <errno.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#include "server/gateway/udp_sender.h"

enum {
    BATCH_SIZE = 64,
    /* A flood must not keep the loop from its tick. */
    MAX_DRAIN_TIME = 25 * CW_MILLISECOND,
    WANTED_BUFFER_SIZE = 16 * 1024 * 1024,
    /* After a drain the socket rests, since a wake-up costs more than a datagram does. A rest lasts
     * a millisecond, and one more for each such share of the buffer, which some 500 datagrams fill.
     */
    BUFFER_PER_MILLISECOND = 512 * 1024,
    MAX_REST_MILLISECONDS = 20,
    /* It is no longer than this while handshakes are being answered. */
    BRIEF_REST_MILLISECONDS = 5,
    /* A wall clock that has shifted by more than this was set, which spoils the stamps so far. */
    MAX_CLOCK_SHIFT = 20 * CW_MILLISECOND,
};

struct cw_udp {
    int socket;
    cw_address address;
    cw_gateway *gateway;
    cw_udp_sender *sender;
    void (*divert)(void *context, cw_outbox *outbox);
    void *divert_context;
    size_t receive_buffer_size;
    cw_time read_until;  /* all that arrived before this has been read */
    bool has_replied;    /* in the last drain */
    cw_time wall_offset; /* the wall clock less ours, when the socket was last empty */

    uv_poll_t poll;
    uv_timer_t rest;
    uv_prepare_t before_poll;
    int open_handles;

    struct mmsghdr messages[BATCH_SIZE];
    struct iovec vectors[BATCH_SIZE];
    struct sockaddr_in6 addresses[BATCH_SIZE];
    _Alignas(struct cmsghdr) uint8_t stamps[BATCH_SIZE][CMSG_SPACE(sizeof(struct timespec))];
    /* With a byte to spare, so that the gateway sees an oversized datagram for what it is. */
    uint8_t datagrams[BATCH_SIZE][CW_MAX_DATAGRAM_SIZE + 1];
};

static void prepare_message(cw_udp *udp, int i) {
    udp->vectors[i] = (struct iovec){udp->datagrams[i], sizeof udp->datagrams[i]};
    udp->messages[i].msg_hdr = (struct msghdr){.msg_name = &udp->addresses[i],
                                               .msg_namelen = sizeof udp->addresses[i],
                                               .msg_iov = &udp->vectors[i],
                                               .msg_iovlen = 1,
                                               .msg_control = udp->stamps[i],
                                               .msg_controllen = sizeof udp->stamps[i]};
}

static cw_time time_of(struct timespec wall) {
    return (cw_time)wall.tv_sec * CW_SECOND + wall.tv_nsec / 1000;
}

static cw_time wall_offset_at(cw_time now) {
    struct timespec wall;
    clock_gettime(CLOCK_REALTIME, &wall);
    return time_of(wall) - now;
}

/* When the system took the datagram in. The time that it then waited for a busy server must not
 * count as the link's, or clients' budgets would back off. */
static cw_time arrival_of(const cw_udp *udp, struct msghdr *header, cw_time offset, cw_time now) {
    const struct cmsghdr *control = CMSG_FIRSTHDR(header);
    if (!control || control->cmsg_level != SOL_SOCKET || control->cmsg_type != SCM_TIMESTAMPNS ||
        llabs(offset - udp->wall_offset) > MAX_CLOCK_SHIFT) {
        return now;
    }
    struct timespec stamp;
    memcpy(&stamp, CMSG_DATA(control), sizeof stamp);
    cw_time arrival = time_of(stamp) - offset;
    arrival = arrival < now ? arrival : now;
    return arrival > udp->read_until ? arrival : udp->read_until;
}

/* Returns whether anything had arrived. */
static bool drain(cw_udp *udp) {
    cw_time start = cw_udp_now();
    cw_time offset = wall_offset_at(start);
    cw_time now = start;
    bool has_received = false;
    int count = BATCH_SIZE;
    while (count == BATCH_SIZE && now - start < MAX_DRAIN_TIME) {
        count = recvmmsg(udp->socket, udp->messages, BATCH_SIZE, 0, NULL);
        now = cw_udp_now();
        for (int i = 0; i < count; i++) {
            cw_address from = cw_address_from_socket((struct sockaddr *)&udp->addresses[i]);
            cw_bytes datagram = {udp->datagrams[i], udp->messages[i].msg_len};
            udp->read_until = arrival_of(udp, &udp->messages[i].msg_hdr, offset, now);
            cw_gateway_receive(udp->gateway, &from, datagram, udp->read_until);
            prepare_message(udp, i);
            has_received = true;
        }
    }
    if (count < BATCH_SIZE) {
        udp->read_until = now;
        udp->wall_offset = offset;
    }
    /* Handshakes need not wait for the tick. */
    udp->has_replied = cw_gateway_outbox(udp->gateway)->datagrams.count > 0;
    cw_udp_send(udp);
    return has_received;
}

cw_time cw_udp_drain(cw_udp *udp) {
    drain(udp);
    return udp->read_until;
}

void cw_udp_send(cw_udp *udp) {
    cw_outbox *outbox = cw_gateway_outbox(udp->gateway);
    if (udp->divert) {
        udp->divert(udp->divert_context, outbox);
    }
    cw_udp_sender_take(udp->sender, outbox);
}

void cw_udp_divert(cw_udp *udp, void (*take)(void *context, cw_outbox *outbox), void *context) {
    udp->divert = take;
    udp->divert_context = context;
}

static void start_rest(cw_udp *udp);

static void on_readable(uv_poll_t *poll, int status, int events) {
    (void)status; /* reading clears the socket's error, and the rest ends in a new poll */
    (void)events;
    uv_poll_stop(poll);
    drain(poll->data);
    start_rest(poll->data);
}

static void rest_again(uv_prepare_t *prepare) {
    uv_prepare_stop(prepare);
    start_rest(prepare->data);
}

/* libuv runs timers for as long as one is due. If this one moved the loop's clock, it and a late
 * tick would make each other due for ever, and no other socket or signal would be heard. */
static void on_rested(uv_timer_t *timer) {
    cw_udp *udp = timer->data;
    if (drain(udp)) {
        uv_prepare_start(&udp->before_poll, rest_again);
    } else {
        uv_poll_start(&udp->poll, UV_READABLE, on_readable);
    }
}

static void start_rest(cw_udp *udp) {
    size_t length = 1 + udp->receive_buffer_size / BUFFER_PER_MILLISECOND;
    size_t most = udp->has_replied ? BRIEF_REST_MILLISECONDS : MAX_REST_MILLISECONDS;
    uv_update_time(udp->rest.loop);
    uv_timer_start(&udp->rest, on_rested, length < most ? length : most, 0);
}

/* The system grants what it can, so none of these is an error. */
static void tune_socket(cw_udp *udp, const cw_address *address) {
    int size = WANTED_BUFFER_SIZE;
    setsockopt(udp->socket, SOL_SOCKET, SO_RCVBUF, &size, sizeof size);
    setsockopt(udp->socket, SOL_SOCKET, SO_SNDBUF, &size, sizeof size);
    int is_stamped = 1;
    setsockopt(udp->socket, SOL_SOCKET, SO_TIMESTAMPNS, &is_stamped, sizeof is_stamped);
    socklen_t length = sizeof size;
    if (getsockopt(udp->socket, SOL_SOCKET, SO_RCVBUF, &size, &length) == 0) {
        udp->receive_buffer_size = (size_t)size;
    }
    if (address->version == 6) {
        int is_ipv6_only = 0;
        setsockopt(udp->socket, IPPROTO_IPV6, IPV6_V6ONLY, &is_ipv6_only, sizeof is_ipv6_only);
    }
}

static const char *explain(int code) {
    switch (code) {
    case EADDRINUSE:
        return "the port is already in use";
    case EADDRNOTAVAIL:
        return "this machine has no such address";
    default:
        return strerror(code);
    }
}

static bool bind_socket(cw_udp *udp, const cw_address *address, cw_error *error) {
    struct sockaddr_storage local;
    socklen_t size = cw_address_to_socket(address, &local);
    udp->socket = socket(local.ss_family, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (udp->socket >= 0) {
        tune_socket(udp, address);
    }
    if (udp->socket < 0 || bind(udp->socket, (struct sockaddr *)&local, size) != 0 ||
        getsockname(udp->socket, (struct sockaddr *)&local, &size) != 0) {
        const char *cause = explain(errno);
        cw_address_text shown = cw_address_format(address);
        return cw_fail(error, "cannot listen on %s: %s", shown.text, cause);
    }
    udp->address = cw_address_from_socket((struct sockaddr *)&local);
    return true;
}

static bool start(cw_udp *udp, uv_loop_t *loop, cw_error *error) {
    udp->sender = cw_udp_sender_start(udp->socket, error);
    if (!udp->sender) {
        return false;
    }
    int status = uv_poll_init_socket(loop, &udp->poll, udp->socket);
    if (status != 0) {
        cw_udp_sender_stop(udp->sender);
        return cw_fail(error, "cannot watch the socket: %s", uv_strerror(status));
    }
    for (int i = 0; i < BATCH_SIZE; i++) {
        prepare_message(udp, i);
    }
    uv_timer_init(loop, &udp->rest);
    uv_prepare_init(loop, &udp->before_poll);
    udp->poll.data = udp->rest.data = udp->before_poll.data = udp;
    udp->open_handles = 3;
    uv_poll_start(&udp->poll, UV_READABLE, on_readable);
    return true;
}

cw_udp *cw_udp_open(uv_loop_t *loop, const cw_address *address, cw_gateway *gateway,
                    cw_error *error) {
    cw_udp *udp = cw_alloc(1, sizeof *udp);
    udp->gateway = gateway;
    udp->read_until = cw_udp_now();
    udp->wall_offset = wall_offset_at(udp->read_until);
    if (bind_socket(udp, address, error) && start(udp, loop, error)) {
        return udp;
    }
    if (udp->socket >= 0) {
        close(udp->socket);
    }
    free(udp);
    return NULL;
}

static void on_closed(uv_handle_t *handle) {
    cw_udp *udp = handle->data;
    if (--udp->open_handles == 0) {
        free(udp);
    }
}

void cw_udp_close(cw_udp *udp) {
    cw_udp_sender_stop(udp->sender);
    uv_close((uv_handle_t *)&udp->rest, on_closed);
    uv_close((uv_handle_t *)&udp->before_poll, on_closed);
    uv_close((uv_handle_t *)&udp->poll, on_closed);
    close(udp->socket);
}

cw_address cw_udp_address(const cw_udp *udp) {
    return udp->address;
}

cw_udp_stats cw_udp_get_stats(const cw_udp *udp) {
    return (cw_udp_stats){cw_udp_sender_unsent(udp->sender), udp->receive_buffer_size,
                          cw_udp_sender_busy_time(udp->sender)};
}
