#include "common/wire/seal.h"

#include <sodium.h>

typedef struct nonce {
    uint8_t bytes[crypto_aead_chacha20poly1305_ietf_NPUBBYTES];
} nonce;

static nonce nonce_of(uint64_t sequence) {
    nonce made = {0};
    for (unsigned i = 0; i < sizeof sequence; i++) {
        made.bytes[i] = (uint8_t)(sequence >> (8 * i));
    }
    return made;
}

void cw_seal(uint8_t *datagram, size_t size, size_t header_size, const cw_key *key,
             uint64_t sequence) {
    nonce once = nonce_of(sequence);
    uint8_t *text = datagram + header_size;
    crypto_aead_chacha20poly1305_ietf_encrypt(text, NULL, text, size - header_size - CW_TAG_SIZE,
                                              datagram, header_size, NULL, once.bytes, key->bytes);
}

bool cw_unseal(cw_bytes datagram, size_t header_size, const cw_key *key, uint64_t sequence,
               uint8_t *room, cw_bytes *plaintext) {
    if (datagram.size < header_size + CW_TAG_SIZE) {
        return false;
    }
    nonce once = nonce_of(sequence);
    *plaintext = (cw_bytes){room, datagram.size - header_size - CW_TAG_SIZE};
    return crypto_aead_chacha20poly1305_ietf_decrypt(room, NULL, NULL, datagram.data + header_size,
                                                     datagram.size - header_size, datagram.data,
                                                     header_size, once.bytes, key->bytes) == 0;
}
