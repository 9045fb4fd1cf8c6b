/* Runs a server's node as one member of a cluster: in phase with the others, only while its lease
 * is certain, and until it has given away what it had. */
#pragma once

#include "server/cli/server.h"

typedef struct cw_cluster_loop cw_cluster_loop;

/* Connects to NATS, opens the server's store as a member, and fills in `membership`. */
cw_cluster_loop *cw_cluster_loop_open(cw_server *server, cw_membership_config *membership,
                                      cw_error *error);
/* After the node is destroyed. It leaves the cluster if it is still in it, and closes the store.
 * The event loop must run once more. Accepts NULL. */
void cw_cluster_loop_close(cw_cluster_loop *loop);

/* Until it has left, or has been dismissed; false for that, or if its last changes were lost. */
bool cw_cluster_loop_run(cw_cluster_loop *loop);
/* It leaves once it is empty. A second call stops waiting for that. */
void cw_cluster_loop_drain(cw_cluster_loop *loop);

/* Why it is not ready, or NULL. */
const char *cw_cluster_loop_obstacle(const cw_cluster_loop *loop);
/* Appends its own. */
void cw_cluster_loop_count(const cw_cluster_loop *loop, cw_counters *counters);
