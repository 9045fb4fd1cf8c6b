#include "common/wire/flight.h"

#include <assert.h>
#include <string.h>

#include "common/wire/receipts.h"

enum {
    USUAL_PACKETS = 10, /* in flight, while acknowledgements are held */
    GUESSED_ROUND_TRIP = 200 * CW_MILLISECOND,
    MAX_ROUND_TRIP = 4 * CW_SECOND,
    MIN_REORDERING = 10 * CW_MILLISECOND,
    MIN_PATIENCE = 100 * CW_MILLISECOND,
    /* With the patience, this bounds how long any packet awaits its fate. */
    MAX_WAIT = 6 * CW_SECOND,
};

static cw_time least(cw_time a, cw_time b) {
    return a < b ? a : b;
}

static cw_time most(cw_time a, cw_time b) {
    return a > b ? a : b;
}

cw_flight cw_flight_of(cw_fates fates, uint64_t first_sequence, cw_time tick, cw_time now) {
    return (cw_flight){.lost_at = INT64_MAX,
                       .fates = fates,
                       .patience = most(tick * 5 / 2, MIN_PATIENCE),
                       .newest_acked = first_sequence - 1,
                       .progress_at = now,
                       .report_at = now,
                       .round_trip = GUESSED_ROUND_TRIP,
                       .deviation = GUESSED_ROUND_TRIP / 2};
}

void cw_flight_free(cw_flight *flight) {
    cw_array_free(&flight->packets);
}

static cw_time time_of_loss(const cw_flight *flight, const cw_sent_packet *packet) {
    cw_time reordering = most(4 * flight->deviation, most(flight->round_trip / 4, MIN_REORDERING));
    cw_time slow_trip = most(flight->round_trip + reordering, flight->straggling * 5 / 4);
    cw_time start = packet->sent_at;
    if (packet->sequence > flight->newest_acked) {
        /* While earlier packets keep arriving, this one may be queued behind them. */
        start = most(start, flight->progress_at);
    } else if (flight->report_at > start + slow_trip) {
        /* It was overtaken, and was still missing when it had had time to arrive. */
        return flight->report_at;
    }
    cw_time hold = packet->is_unhurried ? CW_ACK_HOLD : 0;
    return least(start + slow_trip + hold, packet->sent_at + MAX_WAIT) + flight->patience;
}

static void plan_expiry(cw_flight *flight) {
    flight->lost_at =
        flight->packets.count ? time_of_loss(flight, &flight->packets.items[0]) : INT64_MAX;
}

void cw_flight_track(cw_flight *flight, cw_sent_packet packet) {
    assert(!cw_flight_is_full(flight));
    cw_array_reserve(&flight->packets, USUAL_PACKETS);
    cw_array_push(&flight->packets, packet);
    if (flight->packets.count == 1) {
        plan_expiry(flight);
    }
}

static void measure(cw_flight *flight, cw_time sample) {
    sample = least(sample, MAX_ROUND_TRIP);
    if (!flight->is_measured) {
        flight->is_measured = true;
        flight->round_trip = sample;
        flight->deviation = sample / 2;
        return;
    }
    cw_time error = sample - flight->round_trip;
    flight->deviation += (most(error, -error) - flight->deviation) / 4;
    flight->round_trip += error / 8;
    flight->straggling -= flight->straggling / 64;
}

static bool is_acknowledged(const Cw__Packet *packet, uint64_t sequence) {
    if (sequence >= packet->ack) {
        return sequence == packet->ack;
    }
    uint64_t n = packet->ack - 1 - sequence;
    return n / 8 < packet->ack_bits.len && packet->ack_bits.data[n / 8] >> (n % 8) & 1;
}

static void deliver(cw_flight *flight, const Cw__Packet *packet, cw_time undelayed_now) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < flight->packets.count; i++) {
        cw_sent_packet sent = flight->packets.items[i];
        if (!is_acknowledged(packet, sent.sequence)) {
            flight->packets.items[kept++] = sent;
            continue;
        }
        cw_time round_trip = most(undelayed_now - sent.sent_at, 0);
        /* The delay belongs to the newest packet alone. */
        if (sent.sequence == packet->ack) {
            measure(flight, round_trip);
        }
        /* The newest packets tend to be the fastest, so they hide how far others fall behind. */
        if (sent.sequence < flight->newest_acked) {
            flight->straggling = most(flight->straggling, round_trip);
        }
        flight->fates.delivered(flight->fates.context, sent.ticket, round_trip);
    }
    flight->packets.count = kept;
}

void cw_flight_acknowledge(cw_flight *flight, const Cw__Packet *packet, bool is_newest,
                           cw_time now) {
    cw_time undelayed_now = now - (cw_time)packet->ack_delay * CW_ACK_DELAY_UNIT;
    if (flight->overdue.sequence && flight->overdue.sequence <= packet->ack) {
        if (is_acknowledged(packet, flight->overdue.sequence)) {
            measure(flight, most(undelayed_now - flight->overdue.sent_at, 0));
        }
        flight->overdue.sequence = 0;
    }
    deliver(flight, packet, undelayed_now);
    if (packet->ack > flight->newest_acked) {
        flight->newest_acked = packet->ack;
        flight->progress_at = now;
    }
    if (is_newest) {
        flight->report_at = now;
    }
    plan_expiry(flight);
}

void cw_flight_expire(cw_flight *flight, cw_time now) {
    if (now < flight->lost_at || flight->packets.count == 0) {
        return;
    }
    cw_sent_packet *packets = flight->packets.items;
    uint32_t lost = 0;
    for (; lost < flight->packets.count && time_of_loss(flight, &packets[lost]) <= now; lost++) {
        if (flight->overdue.sequence == 0 && packets[lost].sequence > flight->newest_acked) {
            flight->overdue = packets[lost];
        }
        flight->fates.lost(flight->fates.context, packets[lost].ticket);
    }
    flight->packets.count -= lost;
    memmove(packets, packets + lost, flight->packets.count * sizeof *packets);
    plan_expiry(flight);
}
