/* The receiving half of a channel: which packets have come, and what to acknowledge. */
#pragma once

#include "common/core/clock.h"
#include "common/wire/protocol.h"
#include "common/wire/transport.pb-c.h"

enum {
    /* How many acknowledgements mention each packet. */
    CW_ACK_HISTORY = 8,
    CW_MAX_ACK_BITS_SIZE = CW_REPLAY_WINDOW / 8,
    /* Microseconds. */
    CW_ACK_DELAY_UNIT = 128,
    CW_ACK_HOLD = 400 * CW_MILLISECOND,
};

/* Set `newest` to the sequence before the first, and zero the rest. */
typedef struct cw_receipts {
    uint32_t news;    /* packets accepted since the last acknowledgement */
    uint32_t repeats; /* of the last acknowledgement, that are still to send */
    cw_time repeat_at, repeat_gap;
    uint32_t held;      /* of the news, those whose acknowledgement can wait, */
    cw_time held_until; /* and until when */

    uint64_t newest, newest_accepted;
    cw_time accepted_at;
    /* The oldest packet that was accepted before each recent acknowledgement, or 0. */
    uint64_t oldest_news[CW_ACK_HISTORY];
    /* Rings, with a bit for each sequence in the replay window. */
    uint64_t seen[CW_REPLAY_WINDOW / 64], accepted[CW_REPLAY_WINDOW / 64];
} cw_receipts;

/* The sequence nearest the newest that ends in these 16 bits. */
uint64_t cw_receipts_expand(const cw_receipts *receipts, uint16_t low_bits);
/* Notes an authentic packet. False if it has come before, or is too old to tell. */
bool cw_receipts_see(cw_receipts *receipts, uint64_t sequence);
/* Owes an acknowledgement for a packet that was just seen. */
void cw_receipts_accept(cw_receipts *receipts, uint64_t sequence, cw_time now);
/* The one just accepted need not be acknowledged at once. */
void cw_receipts_hold(cw_receipts *receipts, cw_time now);

/* Fills the packet's acknowledgement, whose bits go in `bits`. */
void cw_receipts_describe(const cw_receipts *receipts, Cw__Packet *packet,
                          uint8_t bits[CW_MAX_ACK_BITS_SIZE], cw_time now);
/* Notes that it was sent, and plans repeats in case it is lost and nothing follows. */
void cw_receipts_sent(cw_receipts *receipts, cw_time tick, cw_time now);
