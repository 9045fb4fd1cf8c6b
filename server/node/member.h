/* A node as one member of a cluster, with one role. All members tick together:
 *
 *     cw_node_begin_tick
 *     cw_node_talk         whenever frames or the store's replies have come, now and at any time
 *     cw_node_end_tick     once cw_node_has_heard_all, or when it can wait no longer
 *
 * A cell waits for its neighbours' ghosts, and a gateway for the cells' updates. After the last
 * two, send what is in a gateway's outbox. */
#pragma once

#include "server/cluster/porter.h"
#include "server/cluster/relay.h"

struct cw_node;

/* What the pointers point to must outlive the node. */
typedef struct cw_membership_config {
    cw_cluster *cluster; /* NULL for a node that is a whole server */
    cw_duty duty;
    cw_id_source ids;
    uint32_t (*take_session_id)(void *context); /* with the context of `ids` */
} cw_membership_config;

/* Each part is NULL unless the node has its role. */
typedef struct cw_node_member {
    cw_cluster *cluster;
    cw_relay *relay;
    cw_frontier *frontier;
    cw_porter *porter;
    uint64_t tick;
    bool is_ticking;
} cw_node_member;

/* For node.c. */
void cw_node_join(struct cw_node *node, const cw_membership_config *config);
void cw_node_part(struct cw_node *node);

/* `tick` is the cluster's, and later than the last. Timers that were due in between ring now. */
void cw_node_begin_tick(struct cw_node *node, uint64_t tick, cw_time now);
void cw_node_talk(struct cw_node *node, cw_time now);
bool cw_node_has_heard_all(const struct cw_node *node);
void cw_node_end_tick(struct cw_node *node, cw_time now);
