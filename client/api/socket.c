#include "client/api/socket.h"

#include <uv.h>

#include "common/core/alloc.h"
#include "common/wire/protocol.h"

enum {
    /* A pass of the loop reads up to 32 datagrams. */
    MAX_PASSES = 64,
    RECEIVE_BUFFER_SIZE = 1 << 20,
};

struct cw_socket {
    uv_loop_t loop;
    uv_udp_t udp;
    cw_buffer *datagrams; /* while draining */
    char incoming[CW_MAX_DATAGRAM_SIZE + 1];
};

static void lend_buffer(uv_handle_t *handle, size_t suggested_size, uv_buf_t *buffer) {
    (void)suggested_size;
    cw_socket *socket = handle->data;
    *buffer = uv_buf_init(socket->incoming, sizeof socket->incoming);
}

/* Errors such as "connection refused" are left to the connection's time-outs. */
static void on_datagram(uv_udp_t *udp, ssize_t size, const uv_buf_t *buffer,
                        const struct sockaddr *from, unsigned flags) {
    (void)from, (void)flags;
    cw_socket *socket = udp->data;
    if (size > 0) {
        cw_write_sized(socket->datagrams, (cw_bytes){(const uint8_t *)buffer->base, (size_t)size});
    }
}

cw_socket *cw_socket_open(const cw_address *server, cw_error *error) {
    cw_socket *socket = cw_alloc(1, sizeof *socket);
    int status = uv_loop_init(&socket->loop);
    if (status < 0) {
        free(socket);
        cw_fail(error, "cannot open a socket: %s", uv_strerror(status));
        return NULL;
    }
    struct sockaddr_storage address;
    cw_address_to_socket(server, &address);
    uv_udp_init(&socket->loop, &socket->udp);
    socket->udp.data = socket;
    status = uv_udp_connect(&socket->udp, (const struct sockaddr *)&address);
    status = status < 0 ? status : uv_udp_recv_start(&socket->udp, lend_buffer, on_datagram);
    if (status < 0) {
        cw_socket_close(socket);
        cw_fail(error, "cannot reach %s: %s", cw_address_format(server).text, uv_strerror(status));
        return NULL;
    }
    uv_recv_buffer_size((uv_handle_t *)&socket->udp, &(int){RECEIVE_BUFFER_SIZE});
    return socket;
}

void cw_socket_close(cw_socket *socket) {
    if (socket) {
        uv_close((uv_handle_t *)&socket->udp, NULL);
        uv_run(&socket->loop, UV_RUN_DEFAULT);
        uv_loop_close(&socket->loop);
        free(socket);
    }
}

void cw_socket_send(cw_socket *socket, const void *datagram, size_t size) {
    uv_buf_t buffer = uv_buf_init((char *)datagram, (unsigned)size);
    uv_udp_try_send(&socket->udp, &buffer, 1, NULL);
}

void cw_socket_drain(cw_socket *socket, cw_buffer *datagrams) {
    socket->datagrams = datagrams;
    for (int pass = 0; pass < MAX_PASSES; pass++) {
        size_t before = datagrams->size;
        uv_run(&socket->loop, UV_RUN_NOWAIT);
        if (datagrams->size == before) {
            break;
        }
    }
    socket->datagrams = NULL;
}
