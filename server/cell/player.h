/* A player is an entity with a seat, which ties it to a client. */
#pragma once

#include "server/cell/entity.h"
#include "server/witness/witness.h"

/* Bytes of one client's calls that may wait for its rate limit. */
enum {
    CW_MAX_DELAYED_CALLS_SIZE = 1 << 20
};

typedef struct cw_subscription {
    struct cw_named_channel *channel;
    uint32_t place; /* among its seats */
} cw_subscription;

/* A broadcast in a cluster, or all up to it from that member. */
typedef struct cw_hearing {
    uint32_t origin;
    uint64_t number;
} cw_hearing;
typedef CW_ARRAY(cw_hearing) cw_hearings;

static inline bool cw_has_heard(const cw_hearings *heard, cw_hearing which) {
    for (uint32_t i = 0; i < heard->count; i++) {
        if (heard->items[i].origin == which.origin) {
            return heard->items[i].number >= which.number;
        }
    }
    return false;
}

typedef struct cw_seat {
    cw_entity *player; /* NULL with a shell, and while its client is told that it was destroyed */
    cw_witness *witness;
    char *name;
    uint32_t session;
    uint32_t place; /* in the cell's `seats` */
    double radius, margin;

    char *closing_reason; /* or NULL */
    uint64_t closing_tick;
    cw_debt last_debt;
    bool has_noted_debt;

    double allowance; /* metres that it may move */
    uint64_t allowance_tick;
    double climb; /* metres of vertical movement that time has yet to pay for */
    uint64_t climb_tick;
    cw_vec3 claimed_position;          /* by its client's latest move */
    uint64_t claim_tick, driving_tick; /* of that move, and of the first since it was overruled */
    struct cw_driver *driver;          /* NULL until this session sends inputs */
    double shown_tick; /* what its client showed at its current call or latest input, or NAN */
    double call_credit;
    uint64_t credit_tick;
    size_t argument_bytes; /* of the calls that ran in that tick */
    cw_buffer delayed;     /* calls and refreshes, from `delayed_read` on */
    size_t delayed_read;
    uint64_t requests_received, requests_done; /* in this session */
    uint32_t refusals;
    bool has_arrived; /* from another cell, since the last interest update */

    uint32_t proxy; /* the id of the base entity that has this client, or 0 */
    /* Stands for a proxy that has no cell part. It has no script, and is in space 0. */
    cw_replica *shell;
    cw_motion shell_pose;
    CW_ARRAY(cw_subscription) memberships;
    cw_hearings heard; /* on other cells, before this one had them */
} cw_seat;

/* What its client knows as its player, or NULL. */
static inline cw_replica *cw_seat_replica(const cw_seat *seat) {
    return seat->player ? seat->player->replica : seat->shell;
}

/* Whether its client's moves and inputs still count. */
static inline bool cw_seat_is_listening(const cw_seat *seat) {
    return seat->player && !seat->closing_reason;
}

cw_seat *cw_cell_seat_named(const cw_cell *cell, const char *name);
cw_seat *cw_cell_seat_of(const cw_cell *cell, uint32_t session);
/* For going through all seats, from 0. NULL at the end. */
cw_seat *cw_cell_seat_at(const cw_cell *cell, uint32_t place);
void cw_player_set_aoi(cw_cell *cell, cw_entity *player, double radius, double margin);
/* Drops its client, who is told why, once what is owed to it has been sent. It then logs out. */
void cw_player_disconnect(cw_cell *cell, cw_entity *player, const char *reason);
