/* A node as one member of a cluster, with one role. All members tick together:
 *
 *     cw_node_may_act      and none of the rest while it may not
 *     cw_node_begin_tick
 *     cw_node_talk         whenever frames or the store's replies have come, now and at any time
 *     cw_node_end_tick     once cw_node_has_heard_all, or when it can wait no longer
 *
 * A cell waits for its neighbours' ghosts, and a gateway for the cells' updates. After the last
 * two, send what is in a gateway's outbox. */
#pragma once

#include "server/cluster/checkpoints.h"
#include "server/cluster/registry.h"
#include "server/cluster/relay.h"
#include "server/node/commons.h"

struct cw_node;

typedef struct cw_membership_config {
    cw_duty duty; /* 0 for a node that is a whole server */
    size_t frame_size;
    void (*transmit)(void *context, uint32_t to, cw_bytes frame);
    void *context;
} cw_membership_config;

/* What a member's store must be opened with. */
cw_membership cw_membership_of(const cw_settings *settings, cw_duty duty);

/* Each part is NULL unless the node has its role. */
typedef struct cw_node_member {
    cw_cluster *cluster;
    cw_registry *registry;
    cw_relay *relay;
    cw_frontier *frontier;
    cw_porter *porter;
    cw_journal *journal; /* a cell's or a base's */
    cw_checkpoints *checkpoints;
    cw_commons commons;
    uint64_t tick;
    uint64_t founds_from; /* a tick */
    bool is_founding;     /* and the store has yet to be told */
    bool is_ticking;
    bool is_empty; /* when cw_node_may_leave last looked */
    double load;   /* the caller's to write: the share of a core that it uses */
} cw_node_member;

/* For node.c. */
/* The first comes before its role is made, and the second after. */
cw_id_source cw_node_enrol(struct cw_node *node, const cw_membership_config *config);
void cw_node_join(struct cw_node *node);
/* The first comes before its role is destroyed, and the second after. */
void cw_node_part(struct cw_node *node);
void cw_node_withdraw(struct cw_node *node);

/* True once, for the member that must now start its role's part of the world. */
bool cw_node_take_founding(struct cw_node *node);

/* Renews its lease when that is due. */
bool cw_node_may_act(struct cw_node *node, cw_time now);
/* Takes any bytes from the carrier, at any time. */
void cw_node_take_frame(struct cw_node *node, cw_bytes frame, cw_time now);

/* `tick` is the cluster's, and later than the last. Timers that were due in between ring now. */
void cw_node_begin_tick(struct cw_node *node, uint64_t tick, cw_time now);
/* Between two ticks: a cell tells the others of what has changed since its last. */
void cw_node_speak(struct cw_node *node, cw_time now);
void cw_node_talk(struct cw_node *node, cw_time now);
bool cw_node_has_heard_all(const struct cw_node *node);
void cw_node_end_tick(struct cw_node *node, cw_time now);

/* Whether it is in the middle of handing something over, or of taking on a departed member's. */
bool cw_node_is_unsettled(const struct cw_node *node);
/* Whether a draining member has given away all that it had, and its last words are heard. */
bool cw_node_may_leave(struct cw_node *node);
