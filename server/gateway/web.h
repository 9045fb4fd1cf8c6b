/* The game's TCP listener. At /play it carries the gateway's datagrams over WebSockets, one in each
 * binary message, and elsewhere it serves the game's page. Its clock is cw_udp_now.
 *
 * The gateway sees a WebSocket as an address: the peer's real one, with the connection's number as
 * its scope. */
#pragma once

#include "server/gateway/udp.h"
#include "server/http/http.h"

typedef struct cw_web cw_web;

/* A file that is served from memory. */
typedef struct cw_web_document {
    const char *path, *type;
    cw_bytes body;
} cw_web_document;

/* What the pointers point to must outlive the listener. Text may be empty, but not NULL. */
typedef struct cw_web_config {
    cw_gateway *gateway;
    cw_udp *udp; /* whose address it shares, and from whose outgoing datagrams it takes its own */
    const cw_log *log;
    cw_key public_key;
    const char *origins, *trusted_proxies;
    uint32_t max_clients, max_per_address;
    cw_time timeout;
    bool trusts_loopback; /* guests are let in only because every peer is taken to be local */

    const char *page; /* a folder */
    const cw_web_document *documents;
    size_t document_count;
} cw_web_config;

/* NULL on failure. */
cw_web *cw_web_open(uv_loop_t *loop, const cw_web_config *config, bool *is_port_taken,
                    cw_error *error);
/* Call it after the last cw_udp_send. The loop must run once more. Accepts NULL. */
void cw_web_close(cw_web *web);
cw_http_stats cw_web_get_stats(const cw_web *web);
