/* What this folder's files share. */
#pragma once

#include "server/http/http.h"
#include "server/http/parser.h"
#include "server/http/peers.h"

typedef enum cw_http_state {
    CW_HTTP_READING,   /* a request */
    CW_HTTP_ANSWERING, /* the handler has it */
    CW_HTTP_WRITING,   /* the response */
    CW_HTTP_WEBSOCKET,
    CW_HTTP_ENDING, /* the last bytes go out, and what comes in is thrown away */
    CW_HTTP_CLOSED,
} cw_http_state;

typedef struct cw_http_file cw_http_file;

typedef struct cw_http_connection {
    uv_tcp_t tcp;
    cw_http *http;
    cw_http_state state;
    uint32_t id; /* of its present request */
    uint32_t seconds_left;
    cw_address direct, peer;
    uint32_t peer_ticket;

    cw_http_parser *parser;
    cw_buffer unread; /* what came after the request that is being answered */
    bool keeps_alive, omits_body;
    cw_http_file *file; /* while the response has more to come from one */

    uv_write_t write;
    uv_shutdown_t shutdown;
    cw_buffer queued, writing;
    size_t unwritten; /* of `writing`, at the last sweep */

    struct wslay_event_context *websocket;
    cw_bytes frames;      /* what wslay has yet to take of the read at hand */
    uint32_t frame_count; /* since the last sweep */
} cw_http_connection;

struct cw_http {
    cw_http_config config;
    cw_http_stats stats;
    cw_address address;
    cw_peers peers;

    uv_tcp_t tcp;
    uv_timer_t sweep;
    uint32_t holders; /* handles and jobs; the last to end frees it */

    CW_ARRAY(cw_http_connection *) connections;
    cw_id_map indices;
    uint32_t last_id;
    cw_u32_array unflushed;
    char input[16 * 1024];
};

/* listener.c */
void cw_http_release(cw_http *http);
/* NULL unless the connection is there and in that state. */
cw_http_connection *cw_http_find(const cw_http *http, uint32_t id, cw_http_state state);
/* Gives it a new id, so that a second answer to its last request goes nowhere. */
void cw_http_renumber(cw_http_connection *connection);
/* Ends it at once. Its memory lasts until the loop's next pass. */
void cw_http_drop(cw_http_connection *connection);

/* connection.c */
void cw_http_await_request(cw_http_connection *connection);
void cw_http_start_reading(cw_http_connection *connection);
/* Queues a response's head, for a body of `size` bytes. */
void cw_http_write_head(cw_http_connection *connection, const cw_http_response *response,
                        uint64_t size);
void cw_http_write_queued(cw_http_connection *connection);
/* Ends it once what is queued has gone. */
void cw_http_end(cw_http_connection *connection);

/* files.c */
void cw_http_file_continue(cw_http_file *file);
void cw_http_file_abandon(cw_http_file *file);

/* websocket.c */
void cw_websocket_receive(cw_http_connection *connection, cw_bytes input);
/* Once a second. */
void cw_websocket_renew_allowance(cw_http_connection *connection);
void cw_websocket_free(cw_http_connection *connection);
