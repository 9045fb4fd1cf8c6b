/* One process's place in a cluster: its links, and the plan as it knows it. The parts that do the
 * work of each duty plug into it. It does no I/O and reads no clock. */
#pragma once

#include "common/core/log.h"
#include "server/cluster/mesh.h"
#include "server/cluster/messages.h"
#include "server/cluster/plan.h"

/* Returns false if the message is malformed. */
typedef bool cw_message_handler(void *context, const cw_mesh_message *message);

/* Each function may be NULL. */
typedef struct cw_cluster_part {
    void *context;
    /* Once for each member that has departed, as soon as the plan says so. */
    void (*on_departure)(void *context, const cw_departure *departure);
    /* After those, for every new plan. */
    void (*on_plan)(void *context);
    /* After messages have been handled, and before what they caused is sent. */
    void (*work)(void *context, cw_time now);
} cw_cluster_part;

/* Read any field. */
typedef struct cw_cluster {
    uint32_t self;
    const cw_log *log;
    cw_mesh *mesh;
    cw_plan plan;
    uint64_t bad_messages;

    CW_ARRAY(cw_cluster_part) parts;
    struct {
        cw_message_handler *run;
        void *context;
    } handlers[CW_MESSAGE_KIND_COUNT];
} cw_cluster;

/* The log must outlive it, and it must outlive its parts. */
cw_cluster *cw_cluster_create(const cw_mesh_config *mesh, const cw_log *log);
void cw_cluster_destroy(cw_cluster *cluster);
void cw_cluster_add_part(cw_cluster *cluster, cw_cluster_part part);
void cw_cluster_listen(cw_cluster *cluster, cw_message_kind kind, cw_message_handler *handler,
                       void *context);

/* A plan that the store has committed. An older one is ignored. False if it is malformed. */
bool cw_cluster_adopt(cw_cluster *cluster, cw_bytes plan);
/* Whether the plan has gone on without this member, which must then stop. */
bool cw_cluster_is_dismissed(const cw_cluster *cluster);

/* To each other member that has one of these duties. */
void cw_cluster_broadcast(cw_cluster *cluster, unsigned duties, cw_message_kind kind,
                          cw_bytes body);
/* Handles what cw_mesh_take has brought, and transmits what is due. It may run scripts, so call it
 * between the phases of a tick, and never from within one. */
void cw_cluster_work(cw_cluster *cluster, cw_time now);
