#include "server/gateway/web.h"

#include <sys/resource.h>

#include "common/wire/protocol.h"
#include "common/wire/rate.h"
#include "server/http/origin.h"

enum {
    /* Beyond the clients' own, for pages, handshakes and reconnections. */
    SPARE_CONNECTIONS = 1024,
    /* For the store, scripts and the admin listener. */
    RESERVED_DESCRIPTORS = 256,
    MAX_QUEUED_SIZE = 128 * 1024,
    /* Well above the gateway's own limit on a client's packets. */
    FRAMES_PER_SECOND = 4000,
    REQUEST_SECONDS = 10,
};

struct cw_web {
    cw_web_config config;
    cw_http *http;
    cw_rate log_rate;
};

static void take_own_datagrams(void *context, cw_outbox *outbox) {
    cw_web *web = context;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < outbox->datagrams.count; i++) {
        uint32_t scope = outbox->datagrams.items[i].to.scope;
        if (scope & CW_SCOPE_CONNECTION) {
            cw_http_send_message(web->http, scope & ~CW_SCOPE_CONNECTION,
                                 cw_outbox_seal(outbox, i));
        } else {
            outbox->datagrams.items[kept++] = outbox->datagrams.items[i];
        }
    }
    outbox->datagrams.count = kept;
    if (kept == 0) {
        cw_outbox_clear(outbox);
    }
    cw_http_flush_messages(web->http);
}

static void on_message(void *context, uint32_t id, const cw_address *peer, cw_bytes message) {
    cw_web *web = context;
    cw_address from = *peer;
    from.scope = CW_SCOPE_CONNECTION | id;
    cw_gateway_receive(web->config.gateway, &from, message, cw_udp_now());
    /* Handshakes need not wait for the tick. */
    if (cw_gateway_outbox(web->config.gateway)->datagrams.count) {
        cw_udp_send(web->config.udp);
    }
}

/* A server on loopback trusts whoever reaches it, so there the name must not be a stranger's. */
static bool has_own_name(const cw_web *web, const cw_http_request *request) {
    cw_address address = cw_http_address(web->http);
    return request->is_proxied || !cw_address_is_loopback(&address) ||
           cw_http_has_literal_host(request);
}

static bool shows_a_proxy(const cw_http_request *request) {
    static const char *const signs[] = {"Forwarded",         "X-Forwarded-For", "X-Forwarded-Host",
                                        "X-Forwarded-Proto", "X-Real-IP",       "Via"};
    for (size_t i = 0; i < CW_COUNT_OF(signs); i++) {
        if (cw_http_header(request, signs[i])) {
            return true;
        }
    }
    return false;
}

static void refuse_proxy(cw_web *web, const cw_http_request *request) {
    if (cw_rate_take(&web->log_rate, 1, 1, cw_udp_now())) {
        cw_log_write(web->config.log, CW_LOG_WARNING,
                     "refused a WebSocket that came through a proxy, since it would pass for a "
                     "local guest: set net.trusted_proxies, or net.allow_guests");
    }
    cw_http_say(web->http, request->id, 403, "this server does not expect a proxy");
}

static void open_websocket(cw_web *web, const cw_http_request *request) {
    if (web->config.trusts_loopback && shows_a_proxy(request)) {
        refuse_proxy(web, request);
        return;
    }
    const char *origin = cw_http_header(request, "Origin");
    if (!origin || cw_http_is_listed_origin(request, web->config.origins) ||
        (cw_http_is_same_origin(request) && has_own_name(web, request))) {
        /* Until now no datagram could be ours, so none had to be looked at. */
        cw_udp_divert(web->config.udp, take_own_datagrams, web);
        cw_http_upgrade(web->http, request);
        return;
    }
    if (cw_rate_take(&web->log_rate, 1, 1, cw_udp_now())) {
        cw_address_text peer = cw_address_format(&request->peer);
        cw_log_write(
            web->config.log, CW_LOG_WARNING,
            "refused a WebSocket from %s: its page is at %.200s, which is not in net.origins",
            peer.text, origin);
    }
    cw_http_say(web->http, request->id, 403, "pages of this origin may not connect");
}

static void send_page(const cw_web *web, const cw_http_request *request) {
    const cw_web_config *config = &web->config;
    for (size_t i = 0; i < config->document_count; i++) {
        const cw_web_document *document = &config->documents[i];
        if (strcmp(document->path, request->path) == 0) {
            cw_http_respond(web->http, request->id,
                            (cw_http_response){200, document->type, document->body,
                                               "Cache-Control: no-cache\r\n"});
            return;
        }
    }
    if (strcmp(request->path, "/server.json") == 0) {
        cw_key_text key = cw_key_format(&config->public_key);
        char *body = cw_format("{\"key\": \"%s\"}\n", key.text);
        cw_http_respond(web->http, request->id,
                        (cw_http_response){200, CW_HTTP_JSON, cw_bytes_of_text(body),
                                           "Cache-Control: no-cache\r\n"});
        free(body);
    } else if (config->page[0]) {
        cw_http_send_file(web->http, request, config->page, request->path);
    } else {
        cw_http_say(web->http, request->id, 404, "this server has no page: net.page is not set");
    }
}

static void on_request(void *context, cw_http *http, const cw_http_request *request) {
    cw_web *web = context;
    if (strcmp(request->path, "/play") == 0) {
        open_websocket(web, request);
    } else if (!cw_http_is_read(request)) {
        cw_http_respond(http, request->id,
                        (cw_http_response){405, CW_HTTP_TEXT, {0}, "Allow: GET, HEAD\r\n"});
    } else if (!has_own_name(web, request)) {
        cw_http_say(http, request->id, 403,
                    "ask for localhost or an address, or set net.trusted_proxies");
    } else {
        send_page(web, request);
    }
}

/* Raises the limit on open files as far as it is allowed, and says how many connections fit. A
 * download holds a file as well as its socket. */
static uint32_t afford_connections(uint32_t wanted) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0) {
        return wanted;
    }
    rlim_t needed = 2 * (rlim_t)wanted + RESERVED_DESCRIPTORS;
    struct rlimit raised = {needed < limit.rlim_max ? needed : limit.rlim_max, limit.rlim_max};
    if (raised.rlim_cur > limit.rlim_cur && setrlimit(RLIMIT_NOFILE, &raised) == 0) {
        limit = raised;
    }
    if (limit.rlim_cur >= needed) {
        return wanted;
    }
    rlim_t spare =
        limit.rlim_cur > RESERVED_DESCRIPTORS ? limit.rlim_cur - RESERVED_DESCRIPTORS : 0;
    return (uint32_t)(spare / 2 + 1);
}

cw_web *cw_web_open(uv_loop_t *loop, const cw_web_config *config, bool *is_port_taken,
                    cw_error *error) {
    cw_error cause;
    if (!cw_http_check_origins(config->origins, &cause)) {
        cw_fail(error, "net.origins: %s", cause.message);
        return NULL;
    }
    cw_web *web = cw_alloc(1, sizeof *web);
    web->config = *config;
    web->log_rate = cw_rate_full(cw_udp_now());
    uint32_t timeout = (uint32_t)(config->timeout / CW_SECOND) + 1;
    cw_http_config http = {
        .address = cw_udp_address(config->udp),
        .trusted_proxies = config->trusted_proxies,
        .max_connections = afford_connections(config->max_clients + SPARE_CONNECTIONS),
        .max_per_address = config->max_per_address,
        .request_seconds = timeout < REQUEST_SECONDS ? timeout : REQUEST_SECONDS,
        .answer_seconds = REQUEST_SECONDS,
        .on_request = on_request,
        .max_message_size = CW_MAX_DATAGRAM_SIZE,
        .max_queued_size = MAX_QUEUED_SIZE,
        .frames_per_second = FRAMES_PER_SECOND,
        .idle_seconds = timeout,
        .on_message = on_message,
        .context = web,
    };
    web->http = cw_http_open(loop, &http, is_port_taken, error);
    if (!web->http) {
        free(web);
        return NULL;
    }
    return web;
}

void cw_web_close(cw_web *web) {
    if (web) {
        cw_http_close(web->http);
        free(web);
    }
}

cw_http_stats cw_web_get_stats(const cw_web *web) {
    return cw_http_get_stats(web->http);
}
