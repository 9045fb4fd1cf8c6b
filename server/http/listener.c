/* The listening socket, and the table of its connections. */
#include "server/http/internal.h"

#define MAX_ID UINT32_C(0x7fffffff)

enum {
    BACKLOG = 1024,
    SWEEP_MILLISECONDS = 1000,
};

void cw_http_release(cw_http *http) {
    if (--http->holders == 0) {
        cw_peers_free(&http->peers);
        cw_array_free(&http->connections);
        cw_array_free(&http->unflushed);
        cw_id_map_free(&http->indices);
        free(http);
    }
}

cw_http_connection *cw_http_find(const cw_http *http, uint32_t id, cw_http_state state) {
    uint32_t index = id ? cw_id_map_get(&http->indices, id) : CW_NOT_FOUND;
    cw_http_connection *found = index == CW_NOT_FOUND ? NULL : http->connections.items[index];
    return found && found->state == state ? found : NULL;
}

static void number(cw_http *http, uint32_t index) {
    do {
        http->last_id = http->last_id % MAX_ID + 1;
    } while (cw_id_map_get(&http->indices, http->last_id) != CW_NOT_FOUND);
    http->connections.items[index]->id = http->last_id;
    cw_id_map_set(&http->indices, http->last_id, index);
}

void cw_http_renumber(cw_http_connection *connection) {
    cw_http *http = connection->http;
    uint32_t index = cw_id_map_get(&http->indices, connection->id);
    cw_id_map_remove(&http->indices, connection->id);
    number(http, index);
}

static void free_connection(uv_handle_t *handle) {
    cw_http_connection *connection = handle->data;
    cw_websocket_free(connection);
    cw_http_parser_free(connection->parser);
    cw_buffer_free(&connection->unread);
    cw_buffer_free(&connection->queued);
    cw_buffer_free(&connection->writing);
    cw_http_release(connection->http);
    free(connection);
}

void cw_http_drop(cw_http_connection *connection) {
    if (connection->state == CW_HTTP_CLOSED) {
        return;
    }
    cw_http *http = connection->http;
    connection->state = CW_HTTP_CLOSED;
    uint32_t index = cw_id_map_get(&http->indices, connection->id);
    cw_http_connection *last = cw_array_pop(&http->connections);
    http->connections.items[index] = last;
    cw_id_map_set(&http->indices, last->id, index);
    cw_id_map_remove(&http->indices, connection->id);
    cw_peers_leave(&http->peers, connection->peer_ticket);
    if (connection->file) {
        cw_http_file_abandon(connection->file);
    }
    uv_close((uv_handle_t *)&connection->tcp, free_connection);
}

/* Time is counted in sweeps, so that a stalled server does not blame its peers for the silence. */
static void sweep(uv_timer_t *timer) {
    cw_http *http = timer->data;
    for (uint32_t i = http->connections.count; i--;) {
        cw_http_connection *connection = http->connections.items[i];
        size_t unwritten = uv_stream_get_write_queue_size((uv_stream_t *)&connection->tcp);
        if (connection->state == CW_HTTP_WRITING && unwritten != connection->unwritten) {
            connection->unwritten = unwritten;
            connection->seconds_left = http->config.request_seconds;
        } else if (connection->seconds_left-- == 0) {
            cw_http_drop(connection);
        } else if (connection->state == CW_HTTP_WEBSOCKET) {
            cw_websocket_renew_allowance(connection);
        }
    }
    if (http->connections.count == 0) {
        uv_timer_stop(timer);
    }
}

static bool admit(cw_http *http, cw_http_connection *connection) {
    struct sockaddr_storage remote;
    int size = sizeof remote;
    if (uv_accept((uv_stream_t *)&http->tcp, (uv_stream_t *)&connection->tcp) != 0 ||
        uv_tcp_getpeername(&connection->tcp, (struct sockaddr *)&remote, &size) != 0) {
        return false;
    }
    connection->direct = cw_peers_unmapped(cw_address_from_socket((struct sockaddr *)&remote));
    return http->connections.count <= http->config.max_connections &&
           cw_peers_enter(&http->peers, &connection->direct, http->config.max_per_address,
                          &connection->peer_ticket);
}

static void on_connection(uv_stream_t *listener, int status) {
    cw_http *http = listener->data;
    if (status != 0) {
        http->stats.refused++;
        return;
    }
    cw_http_connection *connection = cw_alloc(1, sizeof *connection);
    connection->http = http;
    uv_tcp_init(listener->loop, &connection->tcp);
    connection->tcp.data = connection;
    http->holders++;
    cw_array_push(&http->connections, connection);
    number(http, http->connections.count - 1);
    if (!admit(http, connection)) {
        http->stats.refused++;
        cw_http_drop(connection);
        return;
    }
    uv_tcp_nodelay(&connection->tcp, 1);
    cw_http_await_request(connection);
    if (!uv_is_active((uv_handle_t *)&http->sweep)) {
        uv_timer_start(&http->sweep, sweep, SWEEP_MILLISECONDS, SWEEP_MILLISECONDS);
    }
}

static int start_listening(cw_http *http) {
    struct sockaddr_storage local;
    int size = sizeof local;
    cw_address_to_socket(&http->config.address, &local);
    int status = uv_tcp_bind(&http->tcp, (struct sockaddr *)&local, 0);
    status = status ? status : uv_listen((uv_stream_t *)&http->tcp, BACKLOG, on_connection);
    status = status ? status : uv_tcp_getsockname(&http->tcp, (struct sockaddr *)&local, &size);
    if (status == 0) {
        http->address = cw_address_from_socket((struct sockaddr *)&local);
    }
    return status;
}

cw_http *cw_http_open(uv_loop_t *loop, const cw_http_config *config, bool *is_port_taken,
                      cw_error *error) {
    cw_http *http = cw_alloc(1, sizeof *http);
    http->config = *config;
    uv_tcp_init(loop, &http->tcp);
    uv_timer_init(loop, &http->sweep);
    http->tcp.data = http->sweep.data = http;
    http->holders = 2;
    const char *proxies = config->trusted_proxies ? config->trusted_proxies : "";
    if (cw_peers_init(&http->peers, proxies, error)) {
        int status = start_listening(http);
        if (status == 0) {
            return http;
        }
        if (is_port_taken) {
            *is_port_taken = status == UV_EADDRINUSE;
        }
        cw_address_text shown = cw_address_format(&config->address);
        cw_fail(error, "cannot listen on %s (TCP): %s", shown.text, uv_strerror(status));
    }
    cw_http_close(http);
    return NULL;
}

static void on_closed(uv_handle_t *handle) {
    cw_http_release(handle->data);
}

void cw_http_close(cw_http *http) {
    if (!http) {
        return;
    }
    while (http->connections.count) {
        cw_http_drop(http->connections.items[0]);
    }
    uv_close((uv_handle_t *)&http->tcp, on_closed);
    uv_close((uv_handle_t *)&http->sweep, on_closed);
}

cw_address cw_http_address(const cw_http *http) {
    return http->address;
}

cw_http_stats cw_http_get_stats(const cw_http *http) {
    cw_http_stats stats = http->stats;
    stats.connections = http->connections.count;
    return stats;
}
