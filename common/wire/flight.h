/* The sending half of a channel: the packets that await their fate, and the round-trip time. */
#pragma once

#include "common/core/array.h"
#include "common/core/clock.h"
#include "common/wire/transport.pb-c.h"

enum {
    CW_MAX_PACKETS_IN_FLIGHT = 2048
};

/* Hears once of each tracked packet. It must not call back into the flight. */
typedef struct cw_fates {
    void (*delivered)(void *context, uint32_t ticket, cw_time round_trip);
    void (*lost)(void *context, uint32_t ticket);
    void *context;
} cw_fates;

typedef struct cw_sent_packet {
    uint64_t sequence;
    cw_time sent_at;
    uint32_t ticket;
    bool is_unhurried;
} cw_sent_packet;

typedef struct cw_flight {
    CW_ARRAY(cw_sent_packet) packets; /* oldest first */
    cw_time lost_at;                  /* when the oldest is given up; INT64_MAX if there is none */
    cw_fates fates;
    cw_time patience; /* how long the peer may take to acknowledge, repeats included */

    uint64_t newest_acked;
    cw_time progress_at; /* when `newest_acked` last grew */
    cw_time report_at;   /* when the newest acknowledgement came */
    bool is_measured;
    cw_time round_trip, deviation;
    cw_time straggling; /* the longest recent wait for a packet that was overtaken, yet arrived */
    /* A packet that was given up. If it is acknowledged after all, the round trip has grown. */
    cw_sent_packet overdue;
} cw_flight;

cw_flight cw_flight_of(cw_fates fates, uint64_t first_sequence, cw_time tick, cw_time now);
void cw_flight_free(cw_flight *flight);

static inline bool cw_flight_is_full(const cw_flight *flight) {
    return flight->packets.count == CW_MAX_PACKETS_IN_FLIGHT;
}

void cw_flight_track(cw_flight *flight, cw_sent_packet packet);
/* Takes the acknowledgement in a packet, which `is_newest` if none that was sent later has come. */
void cw_flight_acknowledge(cw_flight *flight, const Cw__Packet *packet, bool is_newest,
                           cw_time now);
/* Gives up the packets whose time has passed: all of them, for INT64_MAX. */
void cw_flight_expire(cw_flight *flight, cw_time now);
