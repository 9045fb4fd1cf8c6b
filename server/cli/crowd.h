/* Real clients, each with a socket of its own, on one event loop. */
#pragma once

#include "client/script/scripts.h"

#include <uv.h>

#include "common/wire/address.h"
#include "server/cli/credentials.h"

typedef struct cw_crowd cw_crowd;

/* What the pointers point to must outlive the crowd. */
typedef struct cw_crowd_config {
    uv_loop_t *loop;
    const cw_schema *schema;
    const char *assets;
    const char *level; /* the world's own setting, or NULL */
    /* Both are NULL for clients that only listen. The loop's owner may release the GIL. */
    cw_client_scripts *scripts;
    cw_host *host;

    cw_address server;
    cw_address_list gateways;  /* in its place: clients start on each in turn, and resume on any */
    const uint8_t *server_key; /* or NULL */
    uint32_t count;
    const char *name;                  /* NULL if tokens give the names */
    const cw_credentials *credentials; /* or NULL */
    bool is_numbered;                  /* NAME0, NAME1 and so on */
    double frames_per_second;          /* 0 for 20 */
    uint32_t logins_per_second;        /* 0 for 500 */

    /* Optional. The first runs for each client before its scripts are attached: add listeners
     * there. The second runs once, when every client has been refused, dropped or logged out. */
    void (*on_client)(void *context, cw_client *client, uint32_t index);
    void (*on_finished)(void *context);
    /* Optional. Runs when a client has applied a datagram. */
    void (*on_datagram)(void *context, cw_client *client, uint32_t index, size_t size);
    void *context;
} cw_crowd_config;

/* Raises the limit on open files, and opens the sockets. Logins start when the loop runs. After a
 * failure, as after cw_crowd_free, the loop must run again to close the sockets. */
cw_crowd *cw_crowd_start(const cw_crowd_config *config, cw_error *error);
cw_client *cw_crowd_client(const cw_crowd *crowd, uint32_t index);
/* Logs every client out; `on_finished` follows. */
void cw_crowd_stop(cw_crowd *crowd);
/* Not from a client's listener. Accepts NULL. */
void cw_crowd_free(cw_crowd *crowd);
