/* Where keys and other secrets come from. */
#pragma once

#include <stddef.h>

#include "common/core/random.h"

/* A zeroed source is the operating system's, through libsodium. */
typedef struct cw_entropy {
    void (*fill)(void *context, void *bytes, size_t size);
    void *context;
} cw_entropy;

void cw_entropy_fill(cw_entropy entropy, void *bytes, size_t size);
/* A source that repeats, for simulations and tests alone. `random` must outlive it. */
cw_entropy cw_entropy_seeded(cw_random *random);
