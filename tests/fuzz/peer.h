/* The fuzzer's end of a session. It has the keys, so whatever it says is sealed properly. */
#pragma once

#include "common/wire/channel.h"
#include "tests/fuzz/harness.h"

/* Start its channel after the handshake. The datagrams that it returns last until its next. */
typedef struct fuzz_peer {
    cw_channel channel;
    cw_buffer datagram;
    cw_arena arena;
} fuzz_peer;

void fuzz_peer_free(fuzz_peer *peer);
/* With a true acknowledgement. No bytes if it does not fit a datagram. */
cw_bytes fuzz_peer_seal(fuzz_peer *peer, const Cw__Packet *packet, cw_time now);
/* Takes any bytes for a packet. */
cw_bytes fuzz_peer_seal_plaintext(fuzz_peer *peer, cw_bytes plaintext);
/* Moves its next sequence by a signed varint, to make gaps, late packets and repeats. */
void fuzz_peer_skip(fuzz_peer *peer, cw_reader *distance);
/* Its `packet` is NULL unless the datagram is a fresh one of this session. */
cw_arrival fuzz_peer_hear(fuzz_peer *peer, cw_bytes datagram, cw_time now);

/* Appends a protobuf field of bytes, or a nested message. */
void fuzz_write_field(cw_buffer *out, uint32_t number, cw_bytes bytes);
/* A step that holds a packed message. */
void fuzz_seed_message(uint8_t kind, const ProtobufCMessage *message);
/* Steps of `kind` with one of each sort of packet that has no payload. The last is a close. */
void fuzz_seed_signals(uint8_t kind);
