/* They have an epoll of their own, because libuv wakes for each datagram and then reads its socket
 * twice, which costs more than a client does. */
#include "server/cli/crowd_sockets.h"

#include <errno.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/core/alloc.h"
#include "common/wire/protocol.h"

enum {
    SPARE_FILES = 256,
    RECEIVE_BUFFER_SIZE = 1 << 20,
    BATCH_SIZE = 256,
    SAMPLE_PERIOD = 8,
    /* The loop's timers get their turn after this many. */
    MOST_BATCHES = 8,
    /* So many sockets are read on a timer, so that the batches are full. */
    MANY_SOCKETS = 64,
    REST_MILLISECONDS = 2,
};

struct cw_crowd_sockets {
    cw_crowd_sockets_config config;
    struct sockaddr_storage addresses[CW_MAX_LISTED_ADDRESSES];
    socklen_t address_size;
    int epoll;
    uv_poll_t poll;
    uv_timer_t rest;
    int open_handles;
    uint32_t opened;
    int files[];
};

static bool is_connected(const cw_crowd_sockets *self) {
    return self->config.servers->count == 1;
}

/* Returns how many datagrams it had, up to `most`. */
static int read_socket(const cw_crowd_sockets *self, uint32_t socket, int most) {
    int count = 0;
    for (; count < most; count++) {
        uint8_t datagram[CW_MAX_DATAGRAM_SIZE + 1];
        ssize_t size = recv(self->files[socket], datagram, sizeof datagram, 0);
        if (size <= 0) {
            break;
        }
        self->config.on_datagram(self->config.context, socket, (cw_bytes){datagram, (size_t)size});
    }
    return count;
}

/* Returns how many sockets had anything. Most have one datagram, and a second read would be wasted.
 * But clients that have fallen behind catch up only by reading all, and answering once. */
static int read_batch(const cw_crowd_sockets *self) {
    struct epoll_event events[BATCH_SIZE];
    int count = epoll_wait(self->epoll, events, BATCH_SIZE, 0);
    bool is_behind = false;
    for (int i = 0; i < count; i++) {
        bool reads_all = is_behind || i % SAMPLE_PERIOD == 0;
        is_behind = read_socket(self, events[i].data.u32, reads_all ? BATCH_SIZE : 1) > 1;
    }
    return count;
}

static void drain(const cw_crowd_sockets *self) {
    int batches = 0;
    while (batches < MOST_BATCHES && read_batch(self) > 0) {
        batches++;
    }
}

static void on_readable(uv_poll_t *poll, int status, int events) {
    (void)status, (void)events;
    drain(poll->data);
}

static void on_rested(uv_timer_t *timer) {
    drain(timer->data);
}

void cw_crowd_sockets_send(const cw_crowd_sockets *self, uint32_t socket, uint32_t server,
                           cw_bytes datagram) {
    const struct sockaddr *to = (const struct sockaddr *)&self->addresses[server];
    sendto(self->files[socket], datagram.data, datagram.size, 0, is_connected(self) ? NULL : to,
           is_connected(self) ? 0 : self->address_size);
}

static void raise_file_limit(uint32_t sockets) {
    struct rlimit limit;
    rlim_t needed = (rlim_t)sockets + SPARE_FILES;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur < needed) {
        limit.rlim_cur = needed < limit.rlim_max ? needed : limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

static bool open_next(cw_crowd_sockets *self) {
    int file = socket(self->addresses[0].ss_family, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (file < 0) {
        return false;
    }
    struct epoll_event wanted = {.events = EPOLLIN, .data.u32 = self->opened};
    self->files[self->opened++] = file;
    setsockopt(file, SOL_SOCKET, SO_RCVBUF, &(int){RECEIVE_BUFFER_SIZE}, sizeof(int));
    return (!is_connected(self) ||
            connect(file, (struct sockaddr *)self->addresses, self->address_size) == 0) &&
           epoll_ctl(self->epoll, EPOLL_CTL_ADD, file, &wanted) == 0;
}

cw_crowd_sockets *cw_crowd_sockets_open(const cw_crowd_sockets_config *config, cw_error *error) {
    cw_crowd_sockets *self = cw_alloc(1, sizeof *self + config->count * sizeof *self->files);
    self->config = *config;
    for (uint32_t i = 0; i < config->servers->count; i++) {
        self->address_size = cw_address_to_socket(&config->servers->items[i], &self->addresses[i]);
    }
    raise_file_limit(config->count);
    self->epoll = epoll_create1(EPOLL_CLOEXEC);
    int status = self->epoll < 0 ? -errno : uv_poll_init(config->loop, &self->poll, self->epoll);
    if (status < 0) {
        cw_fail(error, "cannot watch the sockets: %s", uv_strerror(status));
        close(self->epoll);
        free(self);
        return NULL;
    }
    uv_timer_init(config->loop, &self->rest);
    self->poll.data = self->rest.data = self;
    self->open_handles = 2;
    for (uint32_t i = 0; i < config->count; i++) {
        if (!open_next(self)) {
            status = -errno;
            cw_fail(error, "cannot open socket %u of %u to %s: %s%s", i + 1, config->count,
                    cw_address_format(config->servers->items).text, uv_strerror(status),
                    status == UV_EMFILE ? " (see `ulimit -Hn`)" : "");
            cw_crowd_sockets_close(self);
            return NULL;
        }
    }
    if (config->count >= MANY_SOCKETS) {
        uv_timer_start(&self->rest, on_rested, REST_MILLISECONDS, REST_MILLISECONDS);
    } else {
        uv_poll_start(&self->poll, UV_READABLE, on_readable);
    }
    return self;
}

static void on_closed(uv_handle_t *handle) {
    cw_crowd_sockets *self = handle->data;
    if (!--self->open_handles) {
        free(self);
    }
}

void cw_crowd_sockets_close(cw_crowd_sockets *self) {
    if (!self) {
        return;
    }
    uv_close((uv_handle_t *)&self->poll, on_closed);
    uv_close((uv_handle_t *)&self->rest, on_closed);
    close(self->epoll);
    for (uint32_t i = 0; i < self->opened; i++) {
        close(self->files[i]);
    }
}
