/* An HTTP/1.1 and WebSocket server on a libuv loop. A reverse proxy supplies TLS.
 *
 * Requests and WebSockets are named by ids, which are below 2^31 and never 0. A call with the id of
 * one that has gone does nothing, so an answer may come at any later time. */
#pragma once

#include <uv.h>

#include "server/http/request.h"

#define CW_HTTP_TEXT "text/plain; charset=utf-8"
#define CW_HTTP_JSON "application/json"

typedef struct cw_http cw_http;

typedef struct cw_http_config {
    cw_address address;          /* port 0 picks one */
    const char *trusted_proxies; /* as in peers.h, or NULL */
    const char *headers;         /* lines that every response has, each ending in CRLF, or NULL */

    uint32_t max_connections, max_per_address;
    size_t max_body_size;
    uint32_t request_seconds; /* for a request to arrive whole, or a response to make progress */
    uint32_t answer_seconds;  /* for the handler to answer */

    void (*on_request)(void *context, cw_http *http, const cw_http_request *request);

    /* For WebSockets. */
    size_t max_message_size;
    size_t max_queued_size;     /* beyond it, messages to a peer that does not read are dropped */
    uint32_t frames_per_second; /* beyond it, the rest wait in the socket */
    uint32_t idle_seconds;      /* for the next message to arrive */
    void (*on_message)(void *context, uint32_t id, const cw_address *peer, cw_bytes message);

    void *context;
} cw_http_config;

typedef struct cw_http_response {
    int status;
    const char *type;
    cw_bytes body;
    const char *headers; /* further lines, or NULL */
} cw_http_response;

typedef struct cw_http_stats {
    uint32_t connections, websockets; /* open now; the first includes the second */
    uint64_t refused;                 /* connections over a limit */
    uint64_t dropped;                 /* messages to a WebSocket whose queue was full */
} cw_http_stats;

/* NULL on failure. `is_port_taken` may be NULL. */
cw_http *cw_http_open(uv_loop_t *loop, const cw_http_config *config, bool *is_port_taken,
                      cw_error *error);
/* Ends every connection, and calls back no more. The loop must run again, to free the memory.
 * Accepts NULL. */
void cw_http_close(cw_http *http);
cw_address cw_http_address(const cw_http *http);
cw_http_stats cw_http_get_stats(const cw_http *http);

/* Each request gets one of these four. */
void cw_http_respond(cw_http *http, uint32_t id, cw_http_response response);
/* Answers with one line of plain text. */
void cw_http_say(cw_http *http, uint32_t id, int status, const char *text);
/* Sends the file at `path` under `folder`, or a folder's index.html, reading it off the loop's
 * thread. Names that start with a dot, and links that lead out of the folder, are not found. */
void cw_http_send_file(cw_http *http, const cw_http_request *request, const char *folder,
                       const char *path);
/* Makes the connection a WebSocket with the request's id, or answers with what is wrong. It takes
 * binary messages only. The origin is the caller's to check. */
bool cw_http_upgrade(cw_http *http, const cw_http_request *request);

/* Queues a binary message. */
void cw_http_send_message(cw_http *http, uint32_t id, cw_bytes message);
/* Writes the queued messages, with one system call for each WebSocket. */
void cw_http_flush_messages(cw_http *http);
