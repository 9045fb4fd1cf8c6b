#include "server/http/sha1.h"

enum {
    BLOCK_SIZE = 64,
    ROUNDS = 80,
};

static uint32_t rotate(uint32_t word, unsigned count) {
    return word << count | word >> (32 - count);
}

static uint32_t mix(size_t round, uint32_t b, uint32_t c, uint32_t d) {
    switch (round / 20) {
    case 0:
        return ((b & c) | (~b & d)) + 0x5a827999;
    case 1:
        return (b ^ c ^ d) + 0x6ed9eba1;
    case 2:
        return ((b & c) | (b & d) | (c & d)) + 0x8f1bbcdc;
    default:
        return (b ^ c ^ d) + 0xca62c1d6;
    }
}

static void absorb(uint32_t state[5], const uint8_t *block) {
    uint32_t words[ROUNDS] = {0}, now[5];
    for (size_t i = 0; i < BLOCK_SIZE; i++) {
        words[i / 4] = words[i / 4] << 8 | block[i];
    }
    memcpy(now, state, sizeof now);
    for (size_t i = 0; i < ROUNDS; i++) {
        if (i >= 16) {
            words[i] = rotate(words[i - 3] ^ words[i - 8] ^ words[i - 14] ^ words[i - 16], 1);
        }
        uint32_t first = rotate(now[0], 5) + mix(i, now[1], now[2], now[3]) + now[4] + words[i];
        memcpy(now, (uint32_t[]){first, now[0], rotate(now[1], 30), now[2], now[3]}, sizeof now);
    }
    for (size_t i = 0; i < 5; i++) {
        state[i] += now[i];
    }
}

cw_sha1_digest cw_sha1(cw_bytes message) {
    cw_buffer padded = {0};
    cw_write_bytes(&padded, message.data, message.size);
    cw_write_u8(&padded, 0x80);
    while (padded.size % BLOCK_SIZE != BLOCK_SIZE - 8) {
        cw_write_u8(&padded, 0);
    }
    for (int shift = 56; shift >= 0; shift -= 8) {
        cw_write_u8(&padded, (uint8_t)((uint64_t)message.size * 8 >> shift));
    }
    uint32_t state[5] = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0};
    for (size_t offset = 0; offset < padded.size; offset += BLOCK_SIZE) {
        absorb(state, padded.data + offset);
    }
    cw_buffer_free(&padded);
    cw_sha1_digest digest;
    for (size_t i = 0; i < sizeof digest.bytes; i++) {
        digest.bytes[i] = (uint8_t)(state[i / 4] >> (24 - 8 * (i % 4)));
    }
    return digest;
}
