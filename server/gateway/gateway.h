/* The server's end of the transport: handshakes, logins and sessions. It does no I/O. A tick is
 *
 *     cw_gateway_receive   for each datagram (these may come at any time)
 *     cw_gateway_update    completes the link to the cell
 *     ...                  the cell reads one link, and writes the other
 *     cw_gateway_flush     turns the link from the cell into datagrams
 *
 * and after receiving or flushing, the caller sends what is in the outbox, and clears it. */
#pragma once

#include "common/core/clock.h"
#include "common/core/log.h"
#include "common/schema/schema.h"
#include "server/gateway/outbox.h"
#include "server/link/link.h"

typedef struct cw_gateway cw_gateway;

/* What the pointers point to must outlive the gateway. */
/* The clients of a cluster's other gateways, which count towards `max_clients`. */
typedef struct cw_other_gateways {
    void *context;
    uint32_t (*count_clients)(void *context);
    bool (*has_name)(void *context, cw_bytes name);
} cw_other_gateways;

typedef struct cw_gateway_config {
    const cw_schema *schema;
    cw_link *to_cell, *from_cell;
    cw_link *to_accounts, *from_accounts; /* without them, only guests can log in */
    cw_key_pair key;
    cw_entropy entropy;
    const cw_log *log; /* hears of refused logins, at a bounded rate */

    double tick_rate;     /* 10; clients are told it */
    cw_time timeout;      /* 30 s: the longest cut that a session survives */
    uint32_t max_clients; /* 10,000 */
    bool allows_guests;   /* false. A login with only a name is a guest, so set it to admit any. */
    bool offers_resuming; /* false. Set it in a cluster, where a seat outlives its gateway. */
    cw_other_gateways others; /* zeroed for one that is alone */

    uint32_t max_half_open;            /* 4,096 sessions that are not, or no longer, logged in */
    uint32_t handshakes_per_second;    /* 1,000 key exchanges */
    uint32_t packets_per_second;       /* 1,000 from each client */
    uint32_t request_bytes_per_second; /* 128 KiB from each client */

    /* Where counters start, so that tests can start them just below a wrap. */
    uint64_t first_sequence; /* 1; below 2^63. Its low 32 bits number a client's first parcel. */
    uint32_t first_session;  /* 1 */
} cw_gateway_config;

typedef struct cw_gateway_stats {
    uint32_t clients;   /* logged in now */
    uint32_t half_open; /* not yet logged in, or closing */

    uint64_t datagrams_received, bytes_received;
    uint64_t datagrams_sent, bytes_sent;
    uint64_t updates_delivered, updates_lost;
    uint64_t handshakes, logins, refusals, timeouts, address_changes;

    /* Datagrams that were dropped. */
    uint64_t malformed; /* not of this protocol, or sealed properly around nonsense */
    uint64_t forged;    /* a wrong seal, cookie or session id */
    uint64_t replayed;  /* seen before, or older than the replay window */
    uint64_t throttled; /* over a rate or a limit; an honest client sends it again */
} cw_gateway_stats;

cw_gateway_config cw_gateway_defaults(void);
cw_gateway *cw_gateway_create(const cw_gateway_config *config);
void cw_gateway_free(cw_gateway *gateway);

/* Takes any bytes from anyone. */
void cw_gateway_receive(cw_gateway *gateway, const cw_address *from, cw_bytes datagram,
                        cw_time now);
/* Tells the cell of each client's newest move, of lost updates and of time-outs. */
void cw_gateway_update(cw_gateway *gateway, cw_time now);
/* Empties the link from the cell into the outbox, with the acknowledgements, keep-alives and closes
 * that are due. An Update may be up to CW_MAX_PAYLOAD_SIZE bytes. */
void cw_gateway_flush(cw_gateway *gateway, cw_time now);
cw_outbox *cw_gateway_outbox(cw_gateway *gateway);

/* For good. Clients are told that the server is shutting down; those that are in stay. */
void cw_gateway_refuse_logins(cw_gateway *gateway);
/* Closes every session, with a LOGOUT for each player, and takes no more. Go on receiving, updating
 * and flushing until cw_gateway_is_idle, which takes a round trip, or 3 s if a client is silent. */
void cw_gateway_shut_down(cw_gateway *gateway, const char *reason, cw_time now);
/* Takes no more sessions, and tells its clients to resume on another gateway. It serves them
 * meanwhile, and logs nobody out. */
void cw_gateway_refer_clients(cw_gateway *gateway);
/* Whether no client is connected or still to be told why it was closed. While it refers them:
 * whether all have gone, or none has for a while. */
bool cw_gateway_is_idle(const cw_gateway *gateway);

const cw_gateway_stats *cw_gateway_get_stats(const cw_gateway *gateway);
