/* The upgrade handshake of RFC 6455. wslay does the frames. */
#include <sodium.h>
#include <strings.h>
#include <wslay/wslay.h>

#include "server/http/internal.h"
#include "server/http/sha1.h"

#define HANDSHAKE_SUFFIX "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"

enum {
    KEY_TEXT_SIZE = 24
};

static ssize_t give_input(wslay_event_context_ptr websocket, uint8_t *out, size_t size, int flags,
                          void *context) {
    (void)flags;
    cw_bytes *frames = &((cw_http_connection *)context)->frames;
    size = size < frames->size ? size : frames->size;
    if (size == 0) {
        wslay_event_set_error(websocket, WSLAY_ERR_WOULDBLOCK);
        return -1;
    }
    memcpy(out, frames->data, size);
    *frames = (cw_bytes){frames->data + size, frames->size - size};
    return (ssize_t)size;
}

static ssize_t take_output(wslay_event_context_ptr websocket, const uint8_t *bytes, size_t size,
                           int flags, void *context) {
    (void)websocket;
    (void)flags;
    cw_write_bytes(&((cw_http_connection *)context)->queued, bytes, size);
    return (ssize_t)size;
}

static void count_frame(wslay_event_context_ptr websocket,
                        const struct wslay_event_on_frame_recv_start_arg *frame, void *context) {
    (void)websocket;
    (void)frame;
    cw_http_connection *connection = context;
    if (++connection->frame_count == connection->http->config.frames_per_second) {
        uv_read_stop((uv_stream_t *)&connection->tcp);
    }
}

void cw_websocket_renew_allowance(cw_http_connection *connection) {
    bool was_paused = connection->frame_count >= connection->http->config.frames_per_second;
    connection->frame_count = 0;
    if (was_paused) {
        cw_http_start_reading(connection);
    }
}

static void on_message(wslay_event_context_ptr websocket,
                       const struct wslay_event_on_msg_recv_arg *message, void *context) {
    cw_http_connection *connection = context;
    const cw_http_config *config = &connection->http->config;
    if (message->opcode == WSLAY_TEXT_FRAME) {
        wslay_event_queue_close(websocket, WSLAY_CODE_UNSUPPORTED_DATA, NULL, 0);
        wslay_event_shutdown_read(websocket);
    } else if (message->opcode == WSLAY_BINARY_FRAME && connection->state == CW_HTTP_WEBSOCKET) {
        connection->seconds_left = config->idle_seconds;
        config->on_message(config->context, connection->id, &connection->peer,
                           (cw_bytes){message->msg, message->msg_length});
    }
}

static size_t backlog_of(const cw_http_connection *connection) {
    return connection->queued.size + connection->writing.size;
}

void cw_websocket_receive(cw_http_connection *connection, cw_bytes input) {
    connection->frames = input;
    bool is_sound = wslay_event_recv(connection->websocket) == 0 &&
                    wslay_event_send(connection->websocket) == 0;
    if (connection->state != CW_HTTP_WEBSOCKET) {
        return;
    }
    /* Only the answers to pings can take the queue this far. */
    if (!is_sound || backlog_of(connection) > 2 * connection->http->config.max_queued_size) {
        cw_http_drop(connection);
    } else if (wslay_event_want_read(connection->websocket)) {
        cw_http_write_queued(connection);
    } else {
        cw_http_end(connection);
    }
}

void cw_http_send_message(cw_http *http, uint32_t id, cw_bytes message) {
    cw_http_connection *connection = cw_http_find(http, id, CW_HTTP_WEBSOCKET);
    if (!connection) {
        return;
    }
    if (backlog_of(connection) + message.size > http->config.max_queued_size) {
        http->stats.dropped++;
        return;
    }
    if (connection->queued.size == 0) {
        cw_array_push(&http->unflushed, id);
    }
    struct wslay_event_msg framed = {WSLAY_BINARY_FRAME, message.data, message.size};
    if (wslay_event_queue_msg(connection->websocket, &framed) == 0) {
        wslay_event_send(connection->websocket);
    }
}

void cw_http_flush_messages(cw_http *http) {
    while (http->unflushed.count) {
        cw_http_connection *connection =
            cw_http_find(http, cw_array_pop(&http->unflushed), CW_HTTP_WEBSOCKET);
        if (connection) {
            cw_http_write_queued(connection);
        }
    }
}

static bool has_header(const cw_http_request *request, const char *name, const char *value) {
    const char *found = cw_http_header(request, name);
    return found && strcasecmp(found, value) == 0;
}

static void write_acceptance(cw_buffer *out, const char *key) {
    char *joined = cw_format("%s" HANDSHAKE_SUFFIX, key);
    cw_sha1_digest digest = cw_sha1(cw_bytes_of_text(joined));
    free(joined);
    char proof[sodium_base64_ENCODED_LEN(sizeof digest, sodium_base64_VARIANT_ORIGINAL)];
    sodium_bin2base64(proof, sizeof proof, digest.bytes, sizeof digest,
                      sodium_base64_VARIANT_ORIGINAL);
    char *head = cw_format("HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\n"
                           "Connection: Upgrade\r\nSec-WebSocket-Accept: %s\r\n\r\n",
                           proof);
    cw_write_bytes(out, head, strlen(head));
    free(head);
}

bool cw_http_upgrade(cw_http *http, const cw_http_request *request) {
    static const struct wslay_event_callbacks callbacks = {.recv_callback = give_input,
                                                           .send_callback = take_output,
                                                           .on_frame_recv_start_callback =
                                                               count_frame,
                                                           .on_msg_recv_callback = on_message};
    const char *key = cw_http_header(request, "Sec-WebSocket-Key");
    if (!request->wants_upgrade || strcmp(request->method, "GET") != 0 ||
        !has_header(request, "Upgrade", "websocket") ||
        !has_header(request, "Sec-WebSocket-Version", "13") || !key ||
        strlen(key) != KEY_TEXT_SIZE) {
        cw_http_respond(http, request->id,
                        (cw_http_response){426, CW_HTTP_TEXT,
                                           cw_bytes_of_text("this path takes a WebSocket\n"),
                                           "Upgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"});
        return false;
    }
    cw_http_connection *connection = cw_http_find(http, request->id, CW_HTTP_ANSWERING);
    if (!connection ||
        wslay_event_context_server_init(&connection->websocket, &callbacks, connection) != 0) {
        return false;
    }
    wslay_event_config_set_max_recv_msg_length(connection->websocket,
                                               http->config.max_message_size);
    http->stats.websockets++;
    /* Left to itself, the system would queue megabytes of stale messages for a slow peer. */
    int buffer_size = (int)http->config.max_queued_size;
    uv_send_buffer_size((uv_handle_t *)&connection->tcp, &buffer_size);
    connection->state = CW_HTTP_WEBSOCKET;
    connection->seconds_left = http->config.request_seconds;
    write_acceptance(&connection->queued, key);
    cw_http_write_queued(connection);
    if (connection->state == CW_HTTP_WEBSOCKET) {
        cw_http_start_reading(connection);
    }
    return true;
}

void cw_websocket_free(cw_http_connection *connection) {
    if (connection->websocket) {
        wslay_event_context_free(connection->websocket);
        connection->http->stats.websockets--;
    }
}
