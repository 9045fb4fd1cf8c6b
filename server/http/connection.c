/* One connection's requests and responses, one at a time. */
#include <http_parser.h>

#include "server/http/internal.h"

enum {
    /* Closing with input unread resets the connection, which may destroy the last response. */
    LINGER_SECONDS = 2,
    /* A flood must not keep the loop from its tick. */
    MAX_READ_MILLISECONDS = 25,
};

static void write_text(cw_http_connection *connection, const char *text) {
    if (text) {
        cw_write_bytes(&connection->queued, text, strlen(text));
    }
}

void cw_http_write_head(cw_http_connection *connection, const cw_http_response *response,
                        uint64_t size) {
    char *head =
        cw_format("HTTP/1.1 %d %s\r\nContent-Type: %s\r\nContent-Length: %llu\r\n"
                  "X-Content-Type-Options: nosniff\r\nConnection: %s\r\n",
                  response->status, http_status_str(response->status), response->type,
                  (unsigned long long)size, connection->keeps_alive ? "keep-alive" : "close");
    write_text(connection, head);
    free(head);
    write_text(connection, connection->http->config.headers);
    write_text(connection, response->headers);
    write_text(connection, "\r\n");
    connection->state = CW_HTTP_WRITING;
    connection->seconds_left = connection->http->config.request_seconds;
}

void cw_http_respond(cw_http *http, uint32_t id, cw_http_response response) {
    cw_http_connection *connection = cw_http_find(http, id, CW_HTTP_ANSWERING);
    if (connection) {
        cw_http_write_head(connection, &response, response.body.size);
        if (!connection->omits_body) {
            cw_write_bytes(&connection->queued, response.body.data, response.body.size);
        }
        cw_http_write_queued(connection);
    }
}

void cw_http_say(cw_http *http, uint32_t id, int status, const char *text) {
    char *line = cw_format("%s\n", text);
    cw_http_respond(http, id,
                    (cw_http_response){status, CW_HTTP_TEXT, cw_bytes_of_text(line), NULL});
    free(line);
}

/* A proxy's connection counts against whoever its present request is for. */
static bool identify_peer(cw_http_connection *connection, cw_http_request *request) {
    cw_http *http = connection->http;
    request->is_proxied = cw_peers_is_proxy(&http->peers, &connection->direct);
    connection->peer = request->peer = cw_peers_resolve(&http->peers, &connection->direct, request);
    cw_peers_leave(&http->peers, connection->peer_ticket);
    return cw_peers_enter(&http->peers, &connection->peer, http->config.max_per_address,
                          &connection->peer_ticket);
}

static void refuse(cw_http_connection *connection, int status) {
    connection->keeps_alive = false;
    cw_http_say(connection->http, connection->id, status, http_status_str(status));
}

static void read_request(cw_http_connection *connection, cw_bytes input) {
    cw_http *http = connection->http;
    if (!connection->parser) {
        connection->parser = cw_http_parser_create(http->config.max_body_size);
    }
    cw_http_parsed parsed = cw_http_parser_feed(connection->parser, input);
    cw_http_request *request = parsed.request;
    if (!request && !parsed.refusal) {
        return;
    }
    uv_read_stop((uv_stream_t *)&connection->tcp);
    connection->state = CW_HTTP_ANSWERING;
    connection->seconds_left = http->config.answer_seconds;
    connection->omits_body = request && strcmp(request->method, "HEAD") == 0;
    if (!request) {
        refuse(connection, parsed.refusal);
    } else if (!identify_peer(connection, request)) {
        http->stats.refused++;
        refuse(connection, 429);
    } else {
        cw_write_bytes(&connection->unread, input.data + parsed.used, input.size - parsed.used);
        connection->keeps_alive = request->keeps_alive;
        request->id = connection->id;
        http->config.on_request(http->config.context, http, request);
    }
    cw_http_parser_free(connection->parser);
    connection->parser = NULL;
}

static void receive(cw_http_connection *connection, cw_bytes input) {
    if (connection->state == CW_HTTP_READING) {
        read_request(connection, input);
    } else if (connection->state == CW_HTTP_WEBSOCKET) {
        cw_websocket_receive(connection, input);
    }
}

/* With an empty buffer, libuv leaves the input for the loop's next pass. */
static void lend_buffer(uv_handle_t *handle, size_t suggested_size, uv_buf_t *buffer) {
    (void)suggested_size;
    cw_http *http = ((cw_http_connection *)handle->data)->http;
    bool is_late = uv_hrtime() / 1000000 > uv_now(handle->loop) + MAX_READ_MILLISECONDS;
    *buffer = uv_buf_init(http->input, is_late ? 0 : sizeof http->input);
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
    if (size < 0 && size != UV_ENOBUFS) {
        cw_http_drop(stream->data);
    } else if (size > 0) {
        receive(stream->data, (cw_bytes){(const uint8_t *)buffer->base, (size_t)size});
    }
}

void cw_http_start_reading(cw_http_connection *connection) {
    uv_read_start((uv_stream_t *)&connection->tcp, lend_buffer, on_read);
    cw_buffer unread = connection->unread;
    connection->unread = (cw_buffer){0};
    if (unread.size) {
        receive(connection, cw_buffer_bytes(&unread));
    }
    cw_buffer_free(&unread);
}

void cw_http_await_request(cw_http_connection *connection) {
    cw_http_renumber(connection);
    connection->state = CW_HTTP_READING;
    connection->seconds_left = connection->http->config.request_seconds;
    cw_http_start_reading(connection);
}

static void on_shut_down(uv_shutdown_t *shutdown, int status) {
    if (status != 0) {
        cw_http_drop(shutdown->handle->data);
    }
}

void cw_http_end(cw_http_connection *connection) {
    connection->state = CW_HTTP_ENDING;
    connection->seconds_left = LINGER_SECONDS;
    cw_http_write_queued(connection);
    if (connection->state == CW_HTTP_ENDING && connection->writing.size == 0) {
        uv_shutdown(&connection->shutdown, (uv_stream_t *)&connection->tcp, on_shut_down);
        cw_http_start_reading(connection);
    }
}

static void on_written(uv_write_t *write, int status) {
    cw_http_connection *connection = write->handle->data;
    cw_buffer_free(&connection->writing);
    if (status != 0 || connection->state == CW_HTTP_CLOSED) {
        cw_http_drop(connection);
    } else if (connection->state == CW_HTTP_WEBSOCKET) {
        cw_http_write_queued(connection);
    } else if (connection->file) {
        connection->seconds_left = connection->http->config.request_seconds;
        cw_http_file_continue(connection->file);
    } else if (connection->state == CW_HTTP_WRITING && connection->keeps_alive) {
        cw_http_await_request(connection);
    } else {
        cw_http_end(connection);
    }
}

void cw_http_write_queued(cw_http_connection *connection) {
    if (connection->writing.size || connection->queued.size == 0) {
        return;
    }
    uv_stream_t *stream = (uv_stream_t *)&connection->tcp;
    uv_buf_t rest = {.base = (char *)connection->queued.data, .len = connection->queued.size};
    /* A response always waits for its callback, so that the next request starts on a new stack. */
    int written = connection->state == CW_HTTP_WEBSOCKET ? uv_try_write(stream, &rest, 1) : 0;
    if (written > 0) {
        rest.base += written;
        rest.len -= (size_t)written;
    }
    if (rest.len == 0) {
        connection->queued.size = 0;
        return;
    }
    connection->writing = connection->queued;
    connection->queued = (cw_buffer){0};
    if (uv_write(&connection->write, stream, &rest, 1, on_written) != 0) {
        cw_http_drop(connection);
    }
}
