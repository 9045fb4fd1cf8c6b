/* ChaCha20-Poly1305 over a datagram: a header in the clear, the plaintext, and a tag over both. */
#pragma once

#include "common/core/buffer.h"
#include "common/wire/keys.h"

enum {
    CW_TAG_SIZE = 16
};

/* Seals in place. `size` includes the tag. The sequence is the nonce: never use one twice. */
void cw_seal(uint8_t *datagram, size_t size, size_t header_size, const cw_key *key,
             uint64_t sequence);
/* Writes to `room`, which must be as large as the datagram. False for a wrong seal. */
bool cw_unseal(cw_bytes datagram, size_t header_size, const cw_key *key, uint64_t sequence,
               uint8_t *room, cw_bytes *plaintext);
