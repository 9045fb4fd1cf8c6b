/* A member's line to the list of members. A real one has a thread and a connection of its own, so
 * that no batch of writes holds up the lease, and its times are those of CLOCK_MONOTONIC. A
 * simulated one answers as it is asked. */
#pragma once

#include "server/store/roll.h"

/* A real roster renews by itself for this long after the last request, so that a member outlives
 * its own start-up or a long tick, but not a hang. */
#define CW_LONGEST_ABSENCE (30 * CW_SECOND)

typedef struct cw_roster cw_roster;

typedef struct cw_roster_config {
    cw_sql *sql; /* a real roster closes it */
    uint32_t member;
    cw_membership membership;
    bool (*is_reachable)(void *context); /* given if it is simulated, and only then */
    void (*wake)(void *context);         /* optional */
    void *context;
} cw_roster_config;

/* How often a lease is renewed. */
static inline cw_time cw_renewal_interval(cw_time lease) {
    return lease / 5 < CW_SECOND / 4 ? lease / 5 : CW_SECOND / 4;
}

cw_roster *cw_roster_open(const cw_roster_config *config, cw_error *error);
/* Accepts NULL. */
void cw_roster_close(cw_roster *roster);
const cw_membership *cw_roster_membership(const cw_roster *roster);

/* Empties the request. One that has not yet been sent is replaced. */
void cw_roster_ask(cw_roster *roster, cw_roll_request *request, cw_time now);
/* Replaces `roll` with the newest answer, if there is one, or one comes within `patience`. */
bool cw_roster_take_answer(cw_roster *roster, cw_roll *roll, cw_time patience);
/* Gives up the lease, and waits for that; false if the store did not answer. See cw_registry_leave.
 */
bool cw_roster_leave(cw_roster *roster, bool ends_world);
/* When the last renewal that took was sent; far in the past before the first. */
cw_time cw_roster_renewed_at(cw_roster *roster);

/* The first of `count` ids, which is 1 or CW_ID_DRAW, and a multiple of it. It may wait for the
 * store. If that fails it gives -1, and from then on cw_roster_is_out_of_ids. */
int64_t cw_roster_take_ids(cw_roster *roster, cw_id_kind kind, int64_t count);
bool cw_roster_is_out_of_ids(const cw_roster *roster);

enum {
    CW_ID_DRAW = 1024
};
