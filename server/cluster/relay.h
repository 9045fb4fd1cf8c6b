/* A gateway's end of its links to the cells. To the gateway it is one cell, which never moves. */
#pragma once

#include "server/cluster/cluster.h"
#include "server/cluster/courier.h"
#include "server/link/link.h"

typedef struct cw_relay cw_relay;

/* What the pointers point to must outlive the relay. */
typedef struct cw_relay_config {
    cw_cluster *cluster;
    cw_link *from_gateway, *to_gateway;

    void *context;
    /* A number above 0 that no other session in the cluster has. */
    uint32_t (*take_session_id)(void *context);
} cw_relay_config;

typedef struct cw_relay_stats {
    uint64_t bytes_to_cells, bytes_to_clients;
    uint64_t resumed, logged_in_again;
} cw_relay_stats;

cw_relay *cw_relay_create(const cw_relay_config *config);
void cw_relay_destroy(cw_relay *relay);
/* Empties the link from the gateway into the mesh. The other link fills in cw_cluster_work. */
void cw_relay_forward(cw_relay *relay);
/* Whether every cell has sent its updates for this tick, but for those that have fallen silent. */
bool cw_relay_has_heard_all(const cw_relay *relay, uint64_t tick);
cw_relay_stats cw_relay_get_stats(const cw_relay *relay);
