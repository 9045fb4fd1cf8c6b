/* Keeps one member in its cluster: its lease, the plan, the clock and ids, all through the store.
 * The oldest live member is the judge, which revises the plan. It does no I/O and reads no clock.
 */
#pragma once

#include "server/cluster/cluster.h"
#include "server/cluster/planner.h"
#include "server/store/store.h"

typedef struct cw_registry cw_registry;

/* What the pointers point to must outlive the registry. */
typedef struct cw_registry_config {
    cw_store *store;     /* opened with a membership */
    cw_cluster *cluster; /* whose `self` is cw_store_member */
    cw_policy policy;    /* all but its tick */
    /* Optional. Fills in a report's loads and samples, a few times a second. */
    void (*measure)(void *context, cw_report *report);
    void *context;
} cw_registry_config;

typedef struct cw_registry_stats {
    uint64_t renewals, failures, dismissals;
    bool is_judge;
} cw_registry_stats;

cw_registry *cw_registry_create(const cw_registry_config *config);
/* Accepts NULL. Without cw_registry_leave, the others take it for a death. */
void cw_registry_destroy(cw_registry *registry);

/* Call it every tick, and thrice a lease, even while the member may not act. It gives new plans to
 * cw_cluster_adopt, so call it only where cw_cluster_work may be called. On a simulated store all
 * that it asks is answered within the call: one call each, oldest member first, admits them all. */
void cw_registry_update(cw_registry *registry, cw_time now);
/* When the next update is due, unless the store wakes its caller first. */
cw_time cw_registry_next_update(const cw_registry *registry);
/* The next update calls the roll, however recent the last one was. */
void cw_registry_hurry(cw_registry *registry);
/* Whether it is in the plan and its lease is certain. If not, it must neither tick nor send. */
bool cw_registry_may_act(const cw_registry *registry, cw_time now);
/* Why it will never act again, or NULL. */
const char *cw_registry_dismissal(const cw_registry *registry);

/* True once, for the oldest member of a duty whose part of the world has yet to start: it must now
 * run onStart and the like. Ask before each tick, since the turn passes on if a founder dies first.
 * A cluster whose members all died is not new: those that join it are their heirs. */
bool cw_registry_take_founding(cw_registry *registry);
/* In the store's present batch, which must also have all that the founder made. */
void cw_registry_record_founding(cw_registry *registry);
/* Whether a member of that duty has done so. */
bool cw_registry_is_founded(const cw_registry *registry, cw_duty duty);
/* The departed members that still hold journal rows, as of the last renewal. */
const cw_u32_array *cw_registry_orphans(const cw_registry *registry);

/* The cluster's tick at `now`, and when a tick starts. On a simulated store tick 0 starts at 0. */
uint64_t cw_registry_tick(const cw_registry *registry, cw_time now);
cw_time cw_registry_time_of_tick(const cw_registry *registry, uint64_t tick);

/* The first of CW_ID_BLOCK_SIZE entity ids, before they wrap. Ids are fetched ahead, but a burst
 * may have to wait for the store. If that fails the member is dismissed. */
uint64_t cw_registry_draw_block(cw_registry *registry);
/* One id at a time: never 0, nor 1, which is the default space's. */
uint32_t cw_registry_new_id(cw_registry *registry, cw_id_kind kind);

/* Its reports ask from now on that it be given nothing, and lose its region. */
void cw_registry_drain(cw_registry *registry);
/* Gives up the lease at once; drain the store first. With `ends_world` it has stopped its duty's
 * part of the world, so that the next member of that duty founds it anew. False if the store did
 * not answer in time. */
bool cw_registry_leave(cw_registry *registry, bool ends_world);

cw_registry_stats cw_registry_get_stats(const cw_registry *registry);
