/* A cluster on this machine, for `demo` and `bench`: NATS, PostgreSQL, and members that are
 * `serve` processes. Nothing of it outlasts this process. Use it from the main thread. */
#pragma once

#include "server/cli/world.h"

#include "common/wire/address.h"
#include "server/cli/child.h"
#include "server/cluster/plan.h"

/* For a single server beside the cluster, which uses neither service. */
#define CW_NO_DUTY ((cw_duty)0)

typedef struct cw_local_member {
    cw_duty duty;
    pid_t process; /* 0 once it has been waited for; end it with cw_child_end */
    char *data;    /* its data folder */

    /* These are known once it is ready. Only a gateway has the last two. */
    uint32_t id;
    cw_address admin, game;
    char key[65];
} cw_local_member;

/* Read any field. */
typedef struct cw_local_cluster {
    const char *world;
    const cw_words *assignments;
    cw_nursery nursery;
    pid_t nats, postgres;
    char *nats_url, *store_url;
    CW_ARRAY(cw_local_member *) members;
    size_t log_read;
} cw_local_cluster;

/* Starts the services, and waits for them. The arguments must outlive the cluster; `assignments`
 * are each member's --set, and may be NULL. */
cw_local_cluster *cw_local_cluster_open(const char *world, const cw_words *assignments,
                                        cw_error *error);
/* The same without the services, for members that have CW_NO_DUTY. */
cw_local_cluster *cw_local_cluster_open_bare(const char *world, const cw_words *assignments,
                                             cw_error *error);
/* Kills what is left, and removes the folder. Accepts NULL. */
void cw_local_cluster_close(cw_local_cluster *cluster);
/* For a member that runs in this process. */
void cw_local_cluster_configure(const cw_local_cluster *cluster, cw_settings *settings);
/* Appends the whole lines that members have logged since the last call. */
void cw_local_cluster_read_log(cw_local_cluster *cluster, cw_buffer *out);

/* Does not wait for it. Gateways share one key. NULL on failure. */
cw_local_member *cw_local_cluster_add(cw_local_cluster *cluster, cw_duty duty, cw_error *error);
/* Whether it has had its first tick, within `patience`. If it has ended, its process is 0. */
bool cw_local_member_await(cw_local_member *member, cw_time patience);
/* The text of /metrics, which the caller frees, or NULL. It blocks, and suits any thread. */
char *cw_fetch_metrics(const cw_address *admin);
/* By its name without `cellwright_`; 0 if the text lacks it, or is NULL. */
double cw_metric_value(const char *metrics, const char *name);
