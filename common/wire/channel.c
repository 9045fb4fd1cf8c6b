#include "common/wire/channel.h"

#include <sodium.h>

enum {
    SESSION_ID_SIZE = 4,
    /* With more packets than this unacknowledged, the peer might misread 16 bits of sequence. */
    MAX_SHORT_LEAD = 0x4000,
};

void cw_channel_init(cw_channel *channel, cw_side side, const cw_session_keys *keys,
                     const Cw__Welcome *welcome, cw_fates fates, cw_time now) {
    cw_time tick = cw_time_from_seconds(1 / welcome->tick_rate);
    *channel = (cw_channel){.sent_at = now,
                            .heard_at = now,
                            .flight = cw_flight_of(fates, welcome->first_sequence, tick, now),
                            .side = side,
                            .session = welcome->session,
                            .tick = tick,
                            .next_sequence = welcome->first_sequence,
                            .keys = *keys,
                            .receipts = {.newest = welcome->first_sequence - 1}};
}

void cw_channel_free(cw_channel *channel) {
    cw_flight_free(&channel->flight);
    sodium_memzero(&channel->keys, sizeof channel->keys);
}

static unsigned sequence_size(uint8_t kind) {
    return kind == CW_DATAGRAM_LONG ? 8 : 2;
}

size_t cw_header_size(uint8_t kind, cw_side sender) {
    return 1 + (sender == CW_SIDE_CLIENT ? SESSION_ID_SIZE : 0) + sequence_size(kind);
}

bool cw_read_session_id(cw_bytes datagram, uint32_t *session) {
    cw_reader reader = cw_reader_of(datagram);
    uint8_t kind = cw_read_u8(&reader);
    *session = (uint32_t)cw_read_fixed(&reader, SESSION_ID_SIZE);
    return datagram.size >= cw_header_size(kind, CW_SIDE_CLIENT) + CW_TAG_SIZE;
}

static uint64_t read_sequence(const cw_channel *channel, cw_bytes datagram, size_t header_size) {
    unsigned size = sequence_size(datagram.data[0]);
    cw_reader reader = cw_reader_of((cw_bytes){datagram.data + header_size - size, size});
    uint64_t bits = cw_read_fixed(&reader, size);
    return datagram.data[0] == CW_DATAGRAM_LONG
               ? bits
               : cw_receipts_expand(&channel->receipts, (uint16_t)bits);
}

cw_verdict cw_channel_open(cw_channel *channel, cw_bytes datagram, cw_arena *arena,
                           cw_arrival *arrival) {
    cw_side peer = channel->side == CW_SIDE_CLIENT ? CW_SIDE_SERVER : CW_SIDE_CLIENT;
    size_t header_size = cw_header_size(datagram.data[0], peer);
    if (datagram.size < header_size + CW_TAG_SIZE || datagram.size > CW_MAX_DATAGRAM_SIZE) {
        return CW_VERDICT_MALFORMED;
    }
    uint64_t sequence = read_sequence(channel, datagram, header_size);
    uint8_t room[CW_MAX_DATAGRAM_SIZE];
    cw_bytes plaintext;
    if (!cw_unseal(datagram, header_size, &channel->keys.receiving, sequence, room, &plaintext)) {
        return CW_VERDICT_FORGED;
    }
    bool is_newest = sequence > channel->receipts.newest;
    bool follows_on = sequence == channel->receipts.newest + 1;
    if (!cw_receipts_see(&channel->receipts, sequence)) {
        return CW_VERDICT_REPLAYED;
    }
    Cw__Packet *packet = cw_message_unpack(&cw__packet__descriptor, plaintext, arena);
    if (!packet || packet->ack >= channel->next_sequence) {
        return CW_VERDICT_MALFORMED;
    }
    *arrival = (cw_arrival){packet,     sequence,
                            is_newest,  datagram.data[0] == CW_DATAGRAM_LONG,
                            follows_on, datagram.data[0] == CW_DATAGRAM_UNHURRIED};
    return CW_VERDICT_FRESH;
}

void cw_channel_hear(cw_channel *channel, const cw_arrival *arrival, cw_time now) {
    channel->heard_at = now;
    if (arrival->packet->ack) {
        cw_flight_acknowledge(&channel->flight, arrival->packet, arrival->is_newest, now);
    }
    /* A long header asks for the acknowledgement that lets its sender go back to short ones. */
    if (arrival->is_long && arrival->packet->payload.len == 0) {
        cw_receipts_accept(&channel->receipts, arrival->sequence, now);
    }
}

static bool wants_to_acknowledge(const cw_channel *channel) {
    /* A client's few packets can spare the bytes, and each one then reports what is missing. */
    return channel->side == CW_SIDE_CLIENT || channel->receipts.news || channel->receipts.repeats;
}

static void write_datagram(const cw_channel *channel, uint8_t kind, const Cw__Packet *packet,
                           size_t packet_size, cw_buffer *out) {
    cw_write_u8(out, kind);
    if (channel->side == CW_SIDE_CLIENT) {
        cw_write_fixed(out, channel->session, SESSION_ID_SIZE);
    }
    cw_write_fixed(out, channel->next_sequence, sequence_size(kind));
    cw__packet__pack(packet, cw_buffer_extend(out, packet_size + CW_TAG_SIZE));
}

uint64_t cw_channel_write(cw_channel *channel, const Cw__Packet *packet, size_t limit,
                          cw_buffer *out, cw_time now) {
    bool is_far_ahead = channel->next_sequence - channel->flight.newest_acked > MAX_SHORT_LEAD;
    uint8_t kind = is_far_ahead || channel->is_probing ? CW_DATAGRAM_LONG
                   : channel->is_unhurried             ? CW_DATAGRAM_UNHURRIED
                                                       : CW_DATAGRAM_SHORT;
    channel->is_unhurried = false;
    size_t overhead = cw_header_size(kind, channel->side) + CW_TAG_SIZE;
    size_t size = cw__packet__get_packed_size(packet);
    if (overhead + size > limit) {
        return 0;
    }
    Cw__Packet with_ack = *packet;
    uint8_t bits[CW_MAX_ACK_BITS_SIZE];
    if (wants_to_acknowledge(channel)) {
        cw_receipts_describe(&channel->receipts, &with_ack, bits, now);
        size_t size_with_ack = cw__packet__get_packed_size(&with_ack);
        if (overhead + size_with_ack <= limit) {
            cw_receipts_sent(&channel->receipts, channel->tick, now);
            packet = &with_ack;
            size = size_with_ack;
        }
    }
    write_datagram(channel, kind, packet, size, out);
    channel->sent_at = now;
    return channel->next_sequence++;
}

cw_time cw_channel_due_at(const cw_channel *channel) {
    const cw_receipts *receipts = &channel->receipts;
    cw_time keep_alive_at = channel->sent_at + CW_KEEP_ALIVE_GAP;
    if (receipts->news) {
        return channel->sent_at;
    }
    return receipts->repeats && receipts->repeat_at < keep_alive_at ? receipts->repeat_at
                                                                    : keep_alive_at;
}

cw_bytes cw_clip_reason(cw_bytes reason) {
    if (reason.size > CW_MAX_REASON_SIZE) {
        reason.size = CW_MAX_REASON_SIZE;
        while (reason.size && (reason.data[reason.size] & 0xc0) == 0x80) {
            reason.size--;
        }
    }
    return reason;
}
