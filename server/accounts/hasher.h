/* Hashes and checks passwords with Argon2id, off the loop. Each thread needs 64 MiB meanwhile. */
#pragma once

#include "common/core/buffer.h"

enum {
    CW_PASSWORD_HASH_SIZE = 128 /* with its NUL */
};

typedef struct cw_hasher cw_hasher;

/* The caller owns it, and leaves it alone from cw_hasher_submit until cw_hasher_take. */
typedef struct cw_hash_job {
    cw_bytes password;
    /* What to check the password against. If it is empty, it is given a new hash of the password,
     * which takes as long. */
    char hash[CW_PASSWORD_HASH_SIZE];
    bool is_ok; /* it matched, or else it was made */
    void *owner;
    struct cw_hash_job *next;
} cw_hash_job;

/* Threads start when they are first needed. With none, it does each job at once and at the least
 * cost, which is for simulations alone. */
cw_hasher *cw_hasher_create(uint32_t thread_count);
/* Waits for the jobs that have begun, and forgets the rest. */
void cw_hasher_free(cw_hasher *hasher);
void cw_hasher_submit(cw_hasher *hasher, cw_hash_job *job);
/* The jobs that have finished, in order and linked by `next`; or NULL. */
cw_hash_job *cw_hasher_take(cw_hasher *hasher);
