/* What a run's two processes write down, in memory that they share with the one that started them.
 * It is judged after both have ended, so that judging takes nothing from them. */
#pragma once

#include <stdatomic.h>
#include <time.h>

#include "common/core/clock.h"
#include "common/wire/address.h"
#include "common/wire/keys.h"
#include "server/cli/bench/census.h"
#include "server/cli/bench/workload.h"
#include "server/cli/options.h"

/* Below the gateway's limit on handshakes. */
#define CW_BENCH_LOGINS_PER_SECOND 800

/* A large world leaves the machine little time for key exchanges. */
static inline uint32_t cw_logins_per_second(const cw_workload *workload) {
    return CW_BENCH_LOGINS_PER_SECOND / (workload->players > 5000 ? 2 : 1);
}

typedef struct cw_bench_plan {
    const cw_workload *workload;
    const char *folder;
    const char *level; /* in place of the world's own, or NULL */
    const cw_words *assignments;
    uint32_t warm_up_ticks, ticks;
    double radius, tick_rate;
} cw_bench_plan;

/* Then the workload's baselines and targets do not apply. */
static inline bool cw_plan_is_varied(const cw_bench_plan *plan) {
    return plan->radius != CW_BENCH_RADIUS || plan->tick_rate != CW_BENCH_TICK_RATE;
}

/* Every workload that has movers is flat: Y is 0. */
typedef struct cw_spot {
    double x, z;
} cw_spot;

typedef struct cw_mover {
    uint32_t id;
    uint32_t first_tick;
} cw_mover;

typedef struct cw_held_entity {
    uint32_t id;
    float x, y, z;
} cw_held_entity;

/* A client's active entities, after the last datagram of a tick. */
typedef struct cw_observation {
    uint32_t tick; /* 0 if it was never made */
    uint32_t player;
    uint32_t count; /* may be above the logbook's `most_in_view`, which is all that is kept */
    cw_held_entity held[];
} cw_observation;

typedef struct cw_entry_costs {
    uint64_t count;
    double record_bytes, datagram_bytes;
} cw_entry_costs;

typedef struct cw_logbook {
    cw_bench_plan plan;
    cw_key_pair key;
    uint32_t last_login_tick; /* the run is given up if clients are still missing then */
    uint32_t check_period, checks_per_client, most_in_view;
    uint32_t tail; /* ticks after the measured ones, for clients that got no datagram on the last */

    /* The server writes these. */
    cw_address address;
    atomic_bool is_listening;
    atomic_uint first_tick; /* of the measured ones; 0 until every client has logged in */
    uint32_t mover_count, sleeper_count;
    double sleepers_begin; /* none is nearer the origin than this on both axes */
    cw_time elapsed, recording_cpu;
    double resident_bytes, resident_before_logins;
    uint64_t allocations; /* by the ticking thread, in the measured ticks */
    uint64_t postponed;   /* updates that an overload put off, in them */
    uint64_t deferred;    /* records that a budget put off, in the measured ticks */
    cw_census census;     /* summed over the measured ticks */
    uint64_t explosions;  /* in the measured ticks */
    uint64_t script_errors;
    cw_mover *movers;
    cw_spot *spots;    /* by tick, then by mover */
    cw_time *tick_cpu; /* by measured tick */

    /* The clients write these. Those before the entries are over the measured ticks. */
    uint64_t bytes, datagrams, entity_ticks;
    cw_time clients_cpu; /* their process's, with all that the kernel does for them */
    cw_time frames_cpu;  /* for `frames` of one client, each with a pose for all that it sees */
    uint32_t frames;
    cw_entry_costs first_entries, reentries;
    uint64_t bad_records; /* that did not decode, or failed a checksum */
    uint32_t dropped;
    cw_error first_drop;
    char *observations;

    size_t size;
} cw_logbook;

static inline cw_time cw_read_clock(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * CW_SECOND + now.tv_nsec / 1000;
}

/* The most memory that a run may fill. */
size_t cw_logbook_size(const cw_bench_plan *plan);
cw_logbook *cw_logbook_create(const cw_bench_plan *plan, cw_error *error);
/* So that the server meets no new page when it records a tick. */
void cw_logbook_touch_spots(const cw_logbook *journal);
void cw_logbook_free(cw_logbook *journal);

cw_spot *cw_logbook_spots(const cw_logbook *journal, uint32_t tick);
cw_observation *cw_logbook_observation(const cw_logbook *journal, uint32_t client, uint32_t number);

/* The two processes. Each takes the journal, and returns its exit status. */
int cw_bench_run_server(void *journal);
int cw_bench_run_clients(void *journal);
