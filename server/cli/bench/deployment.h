/* One run of a world on `serve` processes, alone or as a cluster, measured from outside. The
 * clients are in this process. */
#pragma once

#include "common/core/error.h"
#include "server/cli/options.h"

enum {
    CW_MOST_DEPLOYED_CELLS = 4
};

typedef struct cw_deployment {
    const char *title;
    const char *world;       /* under share/cellwright/bench */
    uint32_t cells;          /* beside a gateway; 0 for a single server */
    uint32_t npcs, clients;  /* that it must have */
    const char *settings[4]; /* KEY=VALUE */
    double warm_up_share;    /* of the usual time */
} cw_deployment;

typedef struct cw_deployment_options {
    const char *share;
    const cw_words *assignments;
    double warm_up, seconds;
} cw_deployment_options;

/* Sums over the members, for each second. */
typedef enum cw_rate {
    CW_RATE_MESH_BYTES,
    CW_RATE_RELAYED_BYTES,
    CW_RATE_HANDOVERS,
    CW_RATE_HANDOVER_BYTES,
    CW_RATE_JOURNAL_BYTES,
    CW_RATE_CHECKPOINTED,
    CW_RATE_COMMITS,
    CW_RATE_COUNT,
} cw_rate;

typedef struct cw_measurement {
    /* Milliseconds of CPU for each tick. `front` is the gateway, or the single server. */
    double front, cells[CW_MOST_DEPLOYED_CELLS], nats, postgres;
    double rates[CW_RATE_COUNT];
    double ghosts, plan_changes;
    double tick_rate; /* of the slowest member, or of the clients if that is less */
    double visible, bytes_per_entity;
    cw_error void_because; /* empty for a valid run */
} cw_measurement;

/* Returns an exit status. A run that is void is still CW_EXIT_OK. */
int cw_deployment_measure(const cw_deployment *deployment, const cw_deployment_options *options,
                          cw_measurement *measured);

/* All but PostgreSQL's. */
double cw_cpu_with_nats(const cw_measurement *measured);
