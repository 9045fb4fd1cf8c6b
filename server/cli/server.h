/* A node on a real socket and a real clock. `serve`, `demo` and `bench` run one. */
#pragma once

#include "server/cli/world.h"

#include "server/admin/admin.h"
#include "server/witness/strain.h"

/* A server that is further behind than this gives up the ticks in between. */
#define CW_LONGEST_CATCH_UP CW_SECOND

typedef struct cw_server cw_server;

typedef struct cw_server_config {
    cw_world *world;
    cw_duty duty; /* its one role in a cluster; 0 for a whole server */
    cw_address address;
    const char *data; /* the data folder; without one, the store lies in memory */
    cw_key_pair key;
    const char *key_file; /* where that came from, if not from the data folder */
    const cw_log *log;
    bool watches; /* reloads the scripts whenever one is saved */
    /* Optional. Where the admin listener goes, and that address as written. */
    const cw_address *admin;
    const char *admin_name;
    /* Optional. A folder to serve in place of net.page, and files to serve before the folder's. */
    const char *page;
    const cw_web_document *documents;
    size_t document_count;
    /* Optional. Runs after each tick, with the GIL held. */
    void (*on_tick)(void *context, cw_server *server);
    /* Optional. Runs after onStop: the last chance to read the node, and to close other handles
     * that were put on the loop. */
    void (*on_closing)(void *context, cw_server *server);
    void *context;
} cw_server_config;

typedef struct cw_rush {
    uint32_t players, size, calm_ticks;
} cw_rush;

struct cw_server {
    cw_server_config config;
    cw_store *store;
    cw_node *node;
    struct cw_cluster_loop *member; /* NULL for a whole server */
    cw_udp *udp;                    /* NULL without a gateway */
    cw_web *web;                    /* NULL if net.websocket is false */
    cw_admin *admin;                /* NULL unless asked for */
    uint64_t late_ticks;            /* that were given up because the server had fallen behind */
    cw_time busy_time;              /* spent in ticks so far, without `on_tick` */

    struct cw_file_watch *watch; /* NULL unless asked for */
    uv_loop_t loop;
    uv_timer_t timer;
    uv_signal_t signals[2];
    cw_time origin; /* tick `ticks` is due `ticks` periods after this */
    uint64_t ticks;
    cw_time last_complaint;
    cw_strain strain;
    cw_rush rush;
    cw_time busy_before, sending_before; /* at the end of the last tick */
    bool is_stopping;
};

/* Whether only this machine reaches it: it is on loopback, and not behind a proxy. */
bool cw_server_is_private(const cw_server_config *config);
/* Imports the scripts, binds the socket and runs onStart. If that fails it says why, as `command`,
 * and returns NULL. */
cw_server *cw_server_open(const cw_server_config *config, const char *command);
/* Ticks until cw_server_stop, SIGINT or SIGTERM, and until the clients have been told. Then runs
 * onStop, frees the server, and returns the exit status. */
int cw_server_run(cw_server *server);
/* Drops every client, or drains a member. A second call stops waiting for either. */
void cw_server_stop(cw_server *server);
cw_counters cw_server_counters(const cw_server *server);

/* For a cluster's loop. All need the GIL. */
void cw_server_finish_tick(cw_server *server);
void cw_server_note_skip(cw_server *server, uint64_t ticks, cw_time now);
/* Once the world has started. */
void cw_server_freeze_objects(cw_server *server);
bool cw_server_drain_store(cw_server *server);
