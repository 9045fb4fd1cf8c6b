/* The store: requests in, replies out on a later tick. All that is sent during one tick is a batch.
 * Batches commit whole and in order, and each request sees what those before it did. A reply leaves
 * only once its commit is durable. Call these functions from one thread. */
#pragma once

#include "common/core/clock.h"
#include "common/core/log.h"
#include "server/store/membership.h"
#include "server/store/message.h"

typedef struct cw_store cw_store;

/* What the pointers point to must outlive the store. */
typedef struct cw_store_config {
    const cw_schema *schema;
    const cw_log *log;
    /* The data folder, which is made and locked. With none the store is simulated: it lies in
     * memory, opens on first use, and works inside cw_store_poll instead of on a thread. */
    const char *folder;
    const char *url;      /* of PostgreSQL; NULL or empty for SQLite in the folder */
    size_t backlog_limit; /* in bytes; 0 for 64 MiB */

    /* A member joins as it opens. It needs a `url` and no folder; or else `shared`, a simulated
     * store that outlives it, whose database, delay and failures it then has too. */
    cw_membership membership;
    cw_store *shared;
    /* Optional. Called on any thread when a poll would bring something new. */
    void (*wake)(void *context);
    void *context;
} cw_store_config;

/* Migrates what is stored to the schema, and frees every row that an earlier run held. In a cluster
 * only the member that begins it does so. */
cw_store *cw_store_open(const cw_store_config *config, cw_error *error);
/* Gives up whatever has not been committed: drain first. Accepts NULL. */
void cw_store_close(cw_store *store);

/* Above 0 and never used twice, if it is a cluster's member; otherwise 0. */
uint32_t cw_store_member(const cw_store *store);
/* The same in all members, and another in each new cluster. */
int64_t cw_store_cluster(const cw_store *store);
/* A member's line to the list of members, for its registry. */
struct cw_roster *cw_store_roster(cw_store *store);

/* A database id that no stored row has or had, from 1 up. For a member, see cw_roster_take_ids. */
int64_t cw_store_new_id(cw_store *store);
/* Copies the request. Failed commits are retried for ever, so a reply may take long. Beyond the
 * backlog's limit a request is answered UNAVAILABLE at once. It is then dropped, except for a WRITE
 * or RELEASE, or a holder's DELETE: those stay queued, and only their confirmation is given up. */
void cw_store_send(cw_store *store, const cw_store_message *request);
/* False when the port has no reply. Its bytes last until the next cw_store_poll or drain. */
bool cw_store_receive(cw_store *store, cw_store_port port, cw_store_message *reply);

/* The node calls these before and after each tick. A member may call them at any time. */
void cw_store_poll(cw_store *store, cw_time now);
void cw_store_submit(cw_store *store, cw_time now);
/* Submits, waits until all is committed, and polls; for start-up and shutdown. Fails after
 * `patience` of real time without a commit. A simulated store skips its delay, and never waits. */
bool cw_store_drain(cw_store *store, cw_time patience, cw_error *error);

typedef struct cw_store_stats {
    uint64_t requests, refusals, commits, rows_written;
    uint64_t failures; /* attempts to commit */
    uint64_t backlog;  /* bytes that are not yet committed */
    cw_time lag;       /* the age of the oldest such batch, at the last poll */
    bool is_failing;
    bool is_shut_out; /* no commit of this process will ever work again */
} cw_store_stats;

cw_store_stats cw_store_get_stats(const cw_store *store);

/* The rest is for a simulated store. */

/* How long a batch waits before it commits. */
void cw_store_set_delay(cw_store *store, cw_time delay);
/* Every commit fails with this cause, until it is NULL again. */
void cw_store_set_failure(cw_store *store, const char *cause);
/* While it is out of reach, its commits fail and its lease is not renewed. */
void cw_store_set_reachable(cw_store *store, bool is_reachable);
/* As if the process had died and started again with `schema`: uncommitted requests and unread
 * replies are gone, and every row is free. If it fails, the store keeps its old schema. It ends
 * the cluster that shared it, and is not for a member. */
bool cw_store_restart(cw_store *store, const cw_schema *schema, cw_error *error);
