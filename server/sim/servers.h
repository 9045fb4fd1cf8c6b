/* A simulation's server processes: one node with every role, or the members of a cluster. */
#pragma once

#include "server/node/node.h"
#include "server/sim/network.h"

struct cw_sim;

typedef struct cw_sim_server {
    struct cw_sim *sim;
    cw_node *node; /* NULL once it has been killed, or has left */
    cw_store *store;
    uint32_t id;     /* 0 unless it is a cluster's member */
    unsigned duties; /* of cw_duty */
    cw_time paused_until, cut_until;
    bool is_acting; /* on this tick */
    bool is_draining;
    cw_counters last_counters; /* as they were when it ended */
} cw_sim_server;

/* The processes to start with. One cell makes no cluster. */
typedef struct cw_sim_layout {
    uint32_t cells, bases, gateways;
} cw_sim_layout;

typedef struct cw_sim_servers {
    CW_ARRAY(cw_sim_server *) all; /* in the order in which they started */
    cw_network carrier; /* between members: a frame's `client` is the one that it is for */
    cw_route route;
    uint64_t checked_changes;
    char *violation; /* of the rule that an entity has one owner, or NULL */
} cw_sim_servers;

/* Adds problems if it fails. onStart has yet to run. */
bool cw_servers_create(struct cw_sim *sim, cw_problems *problems);
bool cw_servers_start(struct cw_sim *sim, cw_error *error);
/* Runs onStop, and hands every change to the store. */
void cw_servers_stop(struct cw_sim *sim);
void cw_servers_destroy(struct cw_sim *sim);
void cw_servers_reload(struct cw_sim *sim);

/* NULL if it added a problem. */
cw_sim_server *cw_servers_add(struct cw_sim *sim, cw_duty duty, cw_problems *problems);
void cw_server_kill(cw_sim_server *server);

/* The nth of those that live and have the duty, counting round and round; or NULL. */
cw_sim_server *cw_servers_find(const struct cw_sim *sim, cw_duty duty, uint32_t nth);
/* Whether it runs, and has not been replaced. */
bool cw_server_counts(const cw_sim_server *server);
/* The cell on which the entity is real, or NULL. */
cw_sim_server *cw_servers_owner_of(const struct cw_sim *sim, uint32_t id);
cw_counters cw_servers_counters(const struct cw_sim *sim);

/* cluster_tick.c */
void cw_servers_transmit(void *context, uint32_t to, cw_bytes frame);
/* Lets the members join, and talk until they have no more to say. */
void cw_servers_convene(struct cw_sim *sim);
void cw_servers_talk(struct cw_sim *sim);
/* Between two ticks: brings ghosts and owners up to date. */
void cw_servers_catch_up(struct cw_sim *sim);
void cw_servers_tick(struct cw_sim *sim);

/* ownership.c */
/* Notes a violation if an entity is real twice. It looks only when that may have changed. */
void cw_servers_watch_owners(struct cw_sim *sim);
/* Steps until the members have heard all that they have said so far. False if they never do. */
bool cw_servers_settle(struct cw_sim *sim, cw_error *error);
/* Settles, and checks that each entity has exactly one owner. */
bool cw_servers_check_owners(struct cw_sim *sim, cw_error *error);
