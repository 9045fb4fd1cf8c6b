/* The admin listener: health, metrics, and the routes behind the token. docs/operations.md
 * describes it. Its requests are handled between ticks, and it does next to nothing without any. */
#pragma once

#include "server/node/node.h"

#include "server/gateway/web.h"

typedef struct cw_admin cw_admin;

/* What the pointers point to must outlive the listener. */
typedef struct cw_admin_config {
    cw_address address;
    const char *data;  /* the data folder; without one, the token lasts for this run */
    const char *hosts; /* the names, beyond localhost, by which it may be asked for; copied */
    const cw_log *log;
    cw_interpreter *interpreter; /* the cell's */

    cw_node *node;
    const cw_udp *udp; /* NULL if the node has no gateway */
    const cw_web *web; /* may be NULL */
    const uint64_t *late_ticks;
    const bool *is_stopping;
    void (*stop)(void *context);
    cw_counters (*count)(void *context);
    const char *(*find_obstacle)(void *context); /* to being ready, or NULL */
    void *context;
} cw_admin_config;

/* Makes the token if there is none, and notes the address in the data folder. NULL on failure. */
cw_admin *cw_admin_open(uv_loop_t *loop, const cw_admin_config *config, cw_error *error);
/* Lets go of the node, and of Python, whose GIL must be held. Accepts NULL. */
void cw_admin_detach(cw_admin *admin);
/* After detaching, and last of all, since it tells a waiting drain how the server ended. The loop
 * must run once more. Accepts NULL. */
void cw_admin_close(cw_admin *admin, bool is_clean);
cw_address cw_admin_address(const cw_admin *admin);
/* Why the inspector cannot be opened, or NULL. */
const char *cw_admin_inspector_absence(const cw_admin *admin);
/* It holds the token, so keep it out of logs. The caller frees it. */
char *cw_admin_inspector_address(const cw_admin *admin);

/* Around each tick. The second needs the GIL. Both accept NULL. */
void cw_admin_begin_tick(cw_admin *admin);
void cw_admin_end_tick(cw_admin *admin);
/* Leaves out of the tick's time a span in which it waited for other members. Accepts NULL. */
void cw_admin_discount(cw_admin *admin, cw_time span);
