#include "common/wire/entropy.h"

#include <sodium.h>
#include <stdlib.h>

void cw_entropy_fill(cw_entropy entropy, void *bytes, size_t size) {
    /* Every use of libsodium starts with a secret from here. Repeat calls only take a lock. */
    if (sodium_init() < 0) {
        abort();
    }
    if (entropy.fill) {
        entropy.fill(entropy.context, bytes, size);
    } else {
        randombytes_buf(bytes, size);
    }
}

static void fill_seeded(void *random, void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) {
        ((uint8_t *)bytes)[i] = (uint8_t)cw_random_next(random);
    }
}

cw_entropy cw_entropy_seeded(cw_random *random) {
    return (cw_entropy){fill_seeded, random};
}
