/* What a client has to tell the server: its login, its requests and its newest move. */
#pragma once

#include "common/wire/channel.h"
#include "common/wire/parcel.h"
#include "common/wire/rate.h"

typedef struct cw_uplink {
    cw_buffer login;   /* until there is a session */
    cw_buffer backlog; /* sized Requests messages of one request each; joined, they make one */
    size_t backlog_start;
    cw_parcel_sender parcels;
    cw_rate pace;
    bool is_logged_in;
    bool is_holding;   /* its backlog, for the next session */
    uint64_t requests; /* calls and refreshes */

    Cw__Move move;
    cw_buffer inputs; /* the move's */
    bool is_move_waiting, is_move_in_flight;
    uint32_t move_ticket;
    cw_time moved_at;
    uint64_t moves, moves_sent, moves_delivered;
    /* An earlier move in flight, which shows progress while each newest is replaced too soon. */
    uint64_t sampled_moves; /* 0 for none */
    uint32_t sampled_ticket;

    uint32_t next_ticket;
    cw_buffer scratch;
} cw_uplink;

/* A zeroed uplink with its `login` written takes requests and moves. This starts to send them. */
void cw_uplink_start(cw_uplink *uplink, uint32_t first_parcel, cw_time now);
/* Gives up the requests that were under way. Write its `login` again, and start it. */
void cw_uplink_stop(cw_uplink *uplink);
void cw_uplink_free(cw_uplink *uplink);
cw_fates cw_uplink_fates(cw_uplink *uplink);

/* False if the backlog already holds `limit` bytes. */
bool cw_uplink_request(cw_uplink *uplink, const Cw__Requests *request, size_t limit);
void cw_uplink_move(cw_uplink *uplink, const Cw__Move *move);
/* Whether all of it has arrived. */
bool cw_uplink_is_idle(const cw_uplink *uplink);

/* When an Input is worth a packet of its own; INT64_MAX for never. */
cw_time cw_uplink_due_at(const cw_uplink *uplink, const cw_channel *channel);
/* The next Input, which may be empty, and lasts until the next call on the uplink. */
cw_bytes cw_uplink_next(cw_uplink *uplink, const cw_channel *channel, cw_time now,
                        uint32_t *ticket);
