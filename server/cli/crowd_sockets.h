/* Thousands of UDP sockets, read in batches from one event loop. */
#pragma once

#include <uv.h>

#include "common/core/buffer.h"
#include "common/core/error.h"
#include "common/wire/address.h"

typedef struct cw_crowd_sockets cw_crowd_sockets;

typedef struct cw_crowd_sockets_config {
    uv_loop_t *loop;
    uint32_t count;
    const cw_address_list *servers; /* all of one IP version */
    void (*on_datagram)(void *context, uint32_t socket, cw_bytes datagram);
    void *context;
} cw_crowd_sockets_config;

/* Raises the limit on open files. After a failure, as after closing, the loop must run again. */
cw_crowd_sockets *cw_crowd_sockets_open(const cw_crowd_sockets_config *config, cw_error *error);
/* A datagram for which there is no room is lost. */
void cw_crowd_sockets_send(const cw_crowd_sockets *sockets, uint32_t socket, uint32_t server,
                           cw_bytes datagram);
/* Not from `on_datagram`. Accepts NULL. */
void cw_crowd_sockets_close(cw_crowd_sockets *sockets);
