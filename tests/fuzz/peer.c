#include "tests/fuzz/peer.h"

void fuzz_peer_free(fuzz_peer *peer) {
    cw_channel_free(&peer->channel);
    cw_buffer_free(&peer->datagram);
    cw_arena_free(&peer->arena);
}

static cw_bytes seal(fuzz_peer *peer, uint64_t sequence) {
    cw_buffer *out = &peer->datagram;
    cw_seal(out->data, out->size, cw_header_size(out->data[0], peer->channel.side),
            &peer->channel.keys.sending, sequence);
    return cw_buffer_bytes(out);
}

cw_bytes fuzz_peer_seal(fuzz_peer *peer, const Cw__Packet *packet, cw_time now) {
    peer->datagram.size = 0;
    uint64_t sequence =
        cw_channel_write(&peer->channel, packet, CW_MAX_DATAGRAM_SIZE, &peer->datagram, now);
    return peer->datagram.size ? seal(peer, sequence) : cw_bytes_of_text("");
}

cw_bytes fuzz_peer_seal_plaintext(fuzz_peer *peer, cw_bytes plaintext) {
    cw_buffer *out = &peer->datagram;
    Cw__Packet empty = CW__PACKET__INIT;
    out->size = 0;
    uint64_t sequence = cw_channel_write(&peer->channel, &empty, CW_MAX_DATAGRAM_SIZE, out, 0);
    out->size = cw_header_size(out->data[0], peer->channel.side);
    cw_write_bytes(out, plaintext.data, plaintext.size);
    cw_buffer_extend(out, CW_TAG_SIZE);
    return seal(peer, sequence);
}

void fuzz_peer_skip(fuzz_peer *peer, cw_reader *distance) {
    peer->channel.next_sequence += (uint64_t)cw_read_signed(distance);
}

cw_arrival fuzz_peer_hear(fuzz_peer *peer, cw_bytes datagram, cw_time now) {
    FUZZ_REQUIRE(datagram.size && datagram.size <= CW_MAX_DATAGRAM_SIZE);
    cw_arrival arrival;
    peer->arena.limit = CW_PACKET_ARENA_LIMIT;
    cw_arena_reset(&peer->arena);
    if (datagram.data[0] < CW_DATAGRAM_SHORT ||
        cw_channel_open(&peer->channel, datagram, &peer->arena, &arrival) != CW_VERDICT_FRESH) {
        return (cw_arrival){0};
    }
    cw_channel_hear(&peer->channel, &arrival, now);
    if (arrival.packet->payload.len) {
        cw_receipts_accept(&peer->channel.receipts, arrival.sequence, now);
    }
    return arrival;
}

void fuzz_write_field(cw_buffer *out, uint32_t number, cw_bytes bytes) {
    cw_write_varint(out, number << 3 | PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED);
    cw_write_sized(out, bytes);
}

void fuzz_seed_message(uint8_t kind, const ProtobufCMessage *message) {
    cw_buffer packed = {0};
    cw_message_pack(&packed, message);
    fuzz_seed_step(kind, cw_buffer_bytes(&packed));
    cw_buffer_free(&packed);
}

void fuzz_seed_signals(uint8_t kind) {
    Cw__Packet packet = CW__PACKET__INIT;
    packet.ack = 1;
    packet.ack_bits = cw_field_of_bytes(cw_bytes_of_text("\x05"));
    packet.ack_delay = 40;
    fuzz_seed_message(kind, &packet.base);
    packet.challenge = packet.response = 7;
    packet.close_ack = true;
    fuzz_seed_message(kind, &packet.base);
    Cw__Packet__Close close = CW__PACKET__CLOSE__INIT;
    close.reason = cw_field_of_bytes(cw_bytes_of_text("adi\xc3\xb3s"));
    packet.close = &close;
    fuzz_seed_message(kind, &packet.base);
}
