/* Limits on guessing passwords and on registering. docs/accounts.md gives the rules. */
#pragma once

#include "common/core/buffer.h"
#include "common/wire/address.h"
#include "common/wire/entropy.h"
#include "server/accounts/throttle.h"

typedef struct cw_guard {
    cw_throttle by_address, by_name, by_pair, registrations;
    uint8_t hash_key[16];
} cw_guard;

/* An attempt's keys. */
typedef struct cw_guess {
    uint32_t address, name, pair;
} cw_guess;

typedef enum cw_guard_answer {
    CW_GUARD_GO,
    CW_GUARD_WAIT, /* it depends on attempts that are under way */
    CW_GUARD_REFUSE,
} cw_guard_answer;

cw_guard cw_guard_of(uint32_t registrations_per_hour, cw_entropy entropy);
void cw_guard_free(cw_guard *guard);
void cw_guard_update(cw_guard *guard, cw_time now);

cw_guess cw_guard_guess(const cw_guard *guard, cw_bytes name, const cw_address *address);
/* Each GO is followed by one end. */
cw_guard_answer cw_guard_begin(cw_guard *guard, cw_guess guess);
void cw_guard_end(cw_guard *guard, cw_guess guess, bool was_wrong);
/* Counts a new account against the address. False if it has had its share. */
bool cw_guard_take_registration(cw_guard *guard, cw_guess guess);
/* For when the name's password has changed. */
void cw_guard_forgive(cw_guard *guard, cw_bytes name);
