/* Who is in the cluster, and who owns what. The store holds the one true plan, and replaces it only
 * with the next version, so any member may propose one and none needs to be elected. */
#pragma once

#include "server/cluster/partition.h"

typedef enum cw_duty {
    CW_DUTY_GATEWAY = 1 << 0,
    CW_DUTY_BASE = 1 << 1,
    CW_DUTY_CELL = 1 << 2,
} cw_duty;

static inline const char *cw_duty_name(cw_duty duty) {
    return duty == CW_DUTY_GATEWAY ? "gateway" : duty == CW_DUTY_BASE ? "base" : "cell";
}

enum {
    CW_MAX_PEERS = 4096,
    CW_KEPT_DEPARTURES = 256,
};

typedef struct cw_peer {
    uint32_t id;
    unsigned duties; /* of cw_duty */
    bool is_draining;
    uint32_t
        load; /* in thousandths of a core, roughly: it is brought up to date only now and then */
} cw_peer;

/* A member that has left or lost its lease, and who takes on what it had. An heir is 0 until there
 * is a member with that duty. */
typedef struct cw_departure {
    uint32_t id;
    unsigned duties;
    uint32_t cell_heir, base_heir;
} cw_departure;

/* A zeroed plan is that of a cluster that nobody has joined. */
typedef struct cw_plan {
    uint64_t version;
    uint64_t balanced_tick;            /* when its borders were last looked at */
    CW_ARRAY(cw_peer) peers;           /* in the order in which they joined */
    CW_ARRAY(cw_departure) departures; /* the newest last */
    cw_partition partition;
} cw_plan;

/* Each is NULL if there is none. */
const cw_peer *cw_plan_peer(const cw_plan *plan, uint32_t id);
const cw_departure *cw_plan_departure(const cw_plan *plan, uint32_t id);
/* The member itself, unless it has departed; then whoever has its share of the duty now, or 0. */
uint32_t cw_plan_successor(const cw_plan *plan, uint32_t id, cw_duty duty);
/* Of those with the duty that are not draining, or 0. */
uint32_t cw_plan_least_loaded(const cw_plan *plan, cw_duty duty);

void cw_plan_write(const cw_plan *plan, cw_buffer *out);
/* Leaves `plan` as it was if the bytes are bad. */
bool cw_plan_read(cw_plan *plan, cw_bytes bytes);
void cw_plan_free(cw_plan *plan);
