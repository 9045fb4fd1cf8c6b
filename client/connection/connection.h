/* A client's end of the transport. It does no I/O: feed it the server's datagrams, then flush it,
 * and flush it again by its deadline. */
#pragma once

#include "common/core/buffer.h"
#include "common/core/clock.h"
#include "common/schema/schema.h"
#include "common/wire/keys.h"
#include "common/wire/world.pb-c.h"

typedef struct cw_connection cw_connection;

typedef enum cw_connection_state {
    CW_CONNECTION_CONNECTING,
    CW_CONNECTION_OPEN,    /* there is a session; the first Update shows that the login passed */
    CW_CONNECTION_CLOSING, /* cw_connection_close was called, and the server has yet to answer */
    CW_CONNECTION_CLOSED,
} cw_connection_state;

/* Nothing here is used after cw_connection_create returns, but for the functions and their
 * contexts. */
typedef struct cw_connection_config {
    /* The login lists all its types in order, so records name a type by its `index` here. */
    const cw_schema *schema;
    const char *name;
    const char *password, *token; /* at most one; with a token, `name` may be empty */
    bool registers;
    cw_bytes data; /* for the server's onLogin */
    /* The server's public key. NULL accepts any server, which is safe on loopback alone. */
    const cw_key *server_key;
    cw_entropy entropy;

    /* Called only from cw_connection_flush. It must not call back into the connection. */
    void (*send)(void *context, cw_bytes datagram);
    /* In its place, where there are several ways to the server: a cluster's gateways. */
    void (*send_by_route)(void *context, uint32_t route, cw_bytes datagram);
    uint32_t route_count;
    void *context;

    cw_time connect_timeout;   /* 10 s for each step of the handshake */
    uint32_t max_backlog;      /* 1 MiB of requests that wait to be sent */
    uint16_t protocol_version; /* CW_PROTOCOL_VERSION; only tests claim another */
} cw_connection_config;

typedef struct cw_connection_stats {
    uint64_t datagrams_received, bytes_received;
    uint64_t datagrams_sent, bytes_sent;
    uint64_t malformed, forged, replayed; /* datagrams that were dropped */
    uint64_t requests;                    /* calls and refreshes that it has taken */
    uint64_t moves, moves_delivered;      /* a move that arrives delivers those that it replaced */
    cw_time round_trip;                   /* smoothed; 0 until it is known */
} cw_connection_stats;

/* An Update message from the server, not yet unpacked. */
typedef struct cw_delivery {
    uint64_t sequence;     /* never 0, never wraps, and never repeats; may come out of order */
    cw_bytes payload;      /* lasts until the next cw_connection_receive */
    bool follows_resuming; /* it is the first from another gateway, whose sequences start anew */
} cw_delivery;

cw_connection_config cw_connection_defaults(void);
/* Starts to connect, at the first flush. NULL if the name, data or definitions are beyond limits.
 */
cw_connection *cw_connection_create(const cw_connection_config *config, cw_time now,
                                    cw_error *error);
void cw_connection_free(cw_connection *connection);

/* Takes any bytes. True if they held an Update: apply it, and then call cw_connection_acknowledge
 * before the next datagram, or the server takes it for lost. */
bool cw_connection_receive(cw_connection *connection, cw_bytes datagram, cw_time now,
                           cw_delivery *delivery);
/* Says that the latest delivery was accepted. */
void cw_connection_acknowledge(cw_connection *connection);

/* Each request reaches the cell once, and calls keep their order. False if the connection is
 * closing or closed, the backlog is full, or the arguments are over CW_MAX_CALL_SIZE. */
bool cw_connection_call(cw_connection *connection, uint32_t entity, uint32_t method,
                        cw_bytes arguments, cw_error *error);
/* What later calls say of when they were made, as in Requests.Call. */
void cw_connection_date_calls(cw_connection *connection, uint32_t shown, uint32_t input);
bool cw_connection_refresh(cw_connection *connection, uint32_t entity, cw_error *error);
/* Says whether an entity's prerequisites are holding it up, so that the server can explain that. */
void cw_connection_report_loading(cw_connection *connection, int32_t entity, bool is_loading);
/* Replaces the move to send. A position goes about once a tick at most, and inputs about 25 times a
 * second. Either goes again until it has arrived. */
void cw_connection_move(cw_connection *connection, const Cw__Move *move);
/* Logs out, after up to 2 s for requests that are still on their way. Go on receiving and flushing
 * until the state is CLOSED, which takes a round trip, or 3 s more if the server is silent. */
void cw_connection_close(cw_connection *connection, const char *reason, cw_time now);

/* Sends what is due, and notices time-outs. Once CLOSED, it only answers the server's close. */
void cw_connection_flush(cw_connection *connection, cw_time now);
/* When to flush next, which may be in the past; INT64_MAX for never. Any other call may move it. */
cw_time cw_connection_deadline(const cw_connection *connection);

/* Whether the server has acknowledged every request, and the newest move. */
bool cw_connection_is_idle(const cw_connection *connection);
cw_connection_state cw_connection_get_state(const cw_connection *connection);
/* Why it is closing or closed, as one printable line; NULL before that. */
const char *cw_connection_close_reason(const cw_connection *connection);
/* The server's ticks per second; 0 until the state has been OPEN. */
double cw_connection_tick_rate(const cw_connection *connection);
cw_connection_stats cw_connection_get_stats(const cw_connection *connection);
