#include "server/accounts/guard.h"

#include <sodium.h>

#include "common/wire/protocol.h"

enum {
    /* Of an IPv6 address: what one home has, and what one site has. */
    HOME_PREFIX_SIZE = 8,
    SITE_PREFIX_SIZE = 6,
};

cw_guard cw_guard_of(uint32_t registrations_per_hour, cw_entropy entropy) {
    cw_guard guard = {
        .by_address = {.burst = 20, .refill = 5 * CW_SECOND},
        .by_name = {.burst = 5, .refill = 60 * CW_SECOND},
        .by_pair = {.burst = 1, .refill = 60 * CW_SECOND},
        .registrations = {.burst = registrations_per_hour,
                          .refill = 3600 * CW_SECOND / registrations_per_hour},
    };
    cw_entropy_fill(entropy, guard.hash_key, sizeof guard.hash_key);
    return guard;
}

void cw_guard_free(cw_guard *guard) {
    cw_throttle_free(&guard->by_address);
    cw_throttle_free(&guard->by_name);
    cw_throttle_free(&guard->by_pair);
    cw_throttle_free(&guard->registrations);
}

void cw_guard_update(cw_guard *guard, cw_time now) {
    cw_throttle_update(&guard->by_address, now);
    cw_throttle_update(&guard->by_name, now);
    cw_throttle_update(&guard->by_pair, now);
    cw_throttle_update(&guard->registrations, now);
}

/* Keyed, so that nobody can choose a name that shares another's bucket. */
static uint32_t hash(const cw_guard *guard, cw_bytes name, const cw_address *address,
                     size_t prefix_size) {
    uint8_t text[1 + sizeof address->host + CW_MAX_NAME_SIZE] = {0};
    if (address) {
        /* A listener on [::] sees IPv4 hosts so, and they all share one prefix. */
        static const uint8_t mapped[12] = {[10] = 0xff, 0xff};
        bool is_mapped = memcmp(address->host, mapped, sizeof mapped) == 0;
        text[0] = (uint8_t)address->version;
        memcpy(text + 1, address->host, is_mapped ? sizeof address->host : prefix_size);
    }
    memcpy(text + 1 + sizeof address->host, name.data, name.size);
    uint32_t words[crypto_shorthash_BYTES / sizeof(uint32_t)];
    crypto_shorthash((uint8_t *)words, text, sizeof text, guard->hash_key);
    return words[0] ? words[0] : 1;
}

cw_guess cw_guard_guess(const cw_guard *guard, cw_bytes name, const cw_address *address) {
    return (cw_guess){.address = hash(guard, cw_bytes_of_text(""), address, HOME_PREFIX_SIZE),
                      .name = hash(guard, name, NULL, 0),
                      .pair = hash(guard, name, address, SITE_PREFIX_SIZE)};
}

/* A name that is under attack is closed only to those who have lately got it wrong, so strangers
 * cannot lock its owner out. */
cw_guard_answer cw_guard_begin(cw_guard *guard, cw_guess guess) {
    if (cw_throttle_is_spent(&guard->by_address, guess.address) ||
        (cw_throttle_is_spent(&guard->by_name, guess.name) &&
         cw_throttle_is_spent(&guard->by_pair, guess.pair))) {
        return CW_GUARD_REFUSE;
    }
    if (!cw_throttle_has_room(&guard->by_address, guess.address) ||
        (!cw_throttle_has_room(&guard->by_name, guess.name) &&
         !cw_throttle_has_room(&guard->by_pair, guess.pair))) {
        return CW_GUARD_WAIT;
    }
    cw_throttle_hold(&guard->by_address, guess.address);
    cw_throttle_hold(&guard->by_name, guess.name);
    cw_throttle_hold(&guard->by_pair, guess.pair);
    return CW_GUARD_GO;
}

void cw_guard_end(cw_guard *guard, cw_guess guess, bool was_wrong) {
    cw_throttle_release(&guard->by_address, guess.address, was_wrong);
    cw_throttle_release(&guard->by_name, guess.name, was_wrong);
    cw_throttle_release(&guard->by_pair, guess.pair, was_wrong);
}

bool cw_guard_take_registration(cw_guard *guard, cw_guess guess) {
    if (cw_throttle_is_spent(&guard->registrations, guess.address)) {
        return false;
    }
    cw_throttle_hold(&guard->registrations, guess.address);
    cw_throttle_release(&guard->registrations, guess.address, true);
    return true;
}

void cw_guard_forgive(cw_guard *guard, cw_bytes name) {
    cw_throttle_forgive(&guard->by_name, hash(guard, name, NULL, 0));
}
