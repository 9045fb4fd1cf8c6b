#include "common/wire/receipts.h"

#include <string.h>

enum {
    /* Losing the acknowledgement of this many packets is costly, so it is repeated at once. */
    BURST = 4,
    BURST_REPEATS = 3,
    BURST_REPEAT_GAP = 10 * CW_MILLISECOND,
    MAX_ACK_DELAY = 60 * CW_SECOND,
};

static size_t word_of(uint64_t sequence) {
    return sequence % CW_REPLAY_WINDOW / 64;
}

static uint64_t bit_of(uint64_t sequence) {
    return UINT64_C(1) << (sequence % 64);
}

uint64_t cw_receipts_expand(const cw_receipts *receipts, uint16_t low_bits) {
    uint16_t ahead = (uint16_t)(low_bits - receipts->newest);
    uint64_t sequence = receipts->newest + ahead;
    return ahead >= 0x8000 && sequence > 0x10000 ? sequence - 0x10000 : sequence;
}

static void advance(cw_receipts *receipts, uint64_t newest) {
    uint64_t steps = newest - receipts->newest;
    for (uint64_t back = 0; back < steps && back < CW_REPLAY_WINDOW; back++) {
        receipts->seen[word_of(newest - back)] &= ~bit_of(newest - back);
        receipts->accepted[word_of(newest - back)] &= ~bit_of(newest - back);
    }
    receipts->newest = newest;
}

bool cw_receipts_see(cw_receipts *receipts, uint64_t sequence) {
    if (sequence > receipts->newest) {
        advance(receipts, sequence);
    }
    uint64_t *seen = &receipts->seen[word_of(sequence)];
    if (sequence == 0 || receipts->newest - sequence >= CW_REPLAY_WINDOW ||
        *seen & bit_of(sequence)) {
        return false;
    }
    *seen |= bit_of(sequence);
    return true;
}

void cw_receipts_accept(cw_receipts *receipts, uint64_t sequence, cw_time now) {
    receipts->accepted[word_of(sequence)] |= bit_of(sequence);
    receipts->news++;
    if (receipts->oldest_news[0] == 0 || sequence < receipts->oldest_news[0]) {
        receipts->oldest_news[0] = sequence;
    }
    if (sequence > receipts->newest_accepted) {
        receipts->newest_accepted = sequence;
        receipts->accepted_at = now;
    }
}

void cw_receipts_hold(cw_receipts *receipts, cw_time now) {
    if (!receipts->held++) {
        receipts->held_until = now + CW_ACK_HOLD;
    }
}

static uint64_t oldest_to_mention(const cw_receipts *receipts) {
    uint64_t oldest = receipts->newest_accepted;
    for (size_t i = 0; i < CW_ACK_HISTORY; i++) {
        if (receipts->oldest_news[i] && receipts->oldest_news[i] < oldest) {
            oldest = receipts->oldest_news[i];
        }
    }
    return receipts->newest - oldest < CW_REPLAY_WINDOW ? oldest
                                                        : receipts->newest - CW_REPLAY_WINDOW + 1;
}

void cw_receipts_describe(const cw_receipts *receipts, Cw__Packet *packet,
                          uint8_t bits[CW_MAX_ACK_BITS_SIZE], cw_time now) {
    uint64_t newest = receipts->newest_accepted;
    if (newest == 0) {
        return;
    }
    memset(bits, 0, CW_MAX_ACK_BITS_SIZE);
    size_t size = 0;
    uint64_t oldest = oldest_to_mention(receipts);
    for (uint64_t n = 0; newest - n > oldest; n++) {
        if (receipts->accepted[word_of(newest - 1 - n)] & bit_of(newest - 1 - n)) {
            bits[n / 8] |= (uint8_t)(1U << (n % 8));
            size = n / 8 + 1;
        }
    }
    cw_time delay = now > receipts->accepted_at ? now - receipts->accepted_at : 0;
    delay = delay < MAX_ACK_DELAY ? delay : MAX_ACK_DELAY;
    packet->ack = newest;
    packet->ack_bits = (ProtobufCBinaryData){size, bits};
    packet->ack_delay = (uint32_t)(delay / CW_ACK_DELAY_UNIT);
}

void cw_receipts_sent(cw_receipts *receipts, cw_time tick, cw_time now) {
    uint32_t urgent = receipts->news - receipts->held;
    if (urgent >= BURST) {
        receipts->repeats = BURST_REPEATS;
        receipts->repeat_gap = BURST_REPEAT_GAP;
    } else if (urgent) {
        /* In a steady stream, the next tick's acknowledgement comes first and serves instead. */
        receipts->repeats = 1;
        receipts->repeat_gap = tick * 3 / 2;
    } else if (receipts->repeats) {
        receipts->repeats--;
    }
    receipts->repeat_at = now + receipts->repeat_gap;
    receipts->news = receipts->held = 0;
    memmove(receipts->oldest_news + 1, receipts->oldest_news,
            (CW_ACK_HISTORY - 1) * sizeof *receipts->oldest_news);
    receipts->oldest_news[0] = 0;
}
