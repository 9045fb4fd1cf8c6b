/* What besieges the server, on a thread of its own, so that it does not delay the bystanders. */
#pragma once

#include <stdatomic.h>
#include <uv.h>

#include "common/core/clock.h"
#include "common/schema/schema.h"
#include "common/wire/address.h"
#include "server/gateway/udp.h"

enum {
    CW_RUSH_SIZE = 1000
};

typedef struct cw_assault {
    const cw_schema *schema;
    cw_address server;
    uint64_t flood_rate;
    void (*run)(struct cw_assault *assault);

    uv_thread_t thread;
    cw_time started_at;
    atomic_bool is_called_off;
    atomic_bool needs_time; /* it has yet to do all that it set out to */
    atomic_bool has_ended;

    /* Its findings, which may be read once it has been joined. */
    uint64_t datagrams;
    uint32_t logins;
    double login_seconds; /* until the last of them had its player */
    cw_error error;
} cw_assault;

/* Each of these goes on until it is called off. */
/* CW_RUSH_SIZE real clients connect at once, and at the end log out at once. */
void cw_rush(cw_assault *assault);
/* One host sends junk, and opens sessions that never log in. */
void cw_flood(cw_assault *assault);
/* Clients log in, and each abuses the protocol in its own way. */
void cw_run_ruffians(cw_assault *assault);

bool cw_assault_start(cw_assault *assault, cw_error *error);
/* Calls it off, if need be. */
void cw_assault_join(cw_assault *assault);

/* A socket that does not block, from a loopback host other than the players' to the server. On
 * failure it is -1, and the assault has the error. */
int cw_assault_open_socket(cw_assault *assault);
