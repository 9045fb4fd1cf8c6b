#include "server/accounts/guard.h"
#include "tests/unit/support/suite.h"

static cw_guard new_guard(void) {
    cw_random random = {1};
    return cw_guard_of(3, cw_entropy_seeded(&random));
}

static cw_guess guess_of(const cw_guard *guard, const char *name, const char *from) {
    cw_address address;
    CU_ASSERT_FATAL(cw_address_parse(from, &address, NULL));
    return cw_guard_guess(guard, cw_bytes_of_text(name), &address);
}

/* Whether it was let through. */
static bool try_once(cw_guard *guard, const char *name, const char *from, bool is_wrong) {
    cw_guess guess = guess_of(guard, name, from);
    bool goes = cw_guard_begin(guard, guess) == CW_GUARD_GO;
    if (goes) {
        cw_guard_end(guard, guess, is_wrong);
    }
    return goes;
}

/* Wrong guesses at many names, until it is stopped. */
static int spray(cw_guard *guard, const char *from) {
    int count = 0;
    for (bool goes = true; goes && count < 100; count += goes) {
        char *name = cw_format("%s %d", from, count);
        goes = try_once(guard, name, from, true);
        free(name);
    }
    return count;
}

static void test_guesses_at_a_name_slow_down_to_about_two_a_minute(void) {
    cw_guard guard = new_guard();
    int count = 0;
    for (cw_time now = 0; now < 3600 * CW_SECOND; now += CW_SECOND) {
        cw_guard_update(&guard, now);
        count += try_once(&guard, "ann", "10.0.0.1:1", true);
        if (now == 30 * CW_SECOND) {
            CU_ASSERT_EQUAL(count, 5);
        }
    }
    CU_ASSERT(count >= 60 && count <= 130);
    cw_guard_free(&guard);
}

static void test_strangers_cannot_lock_the_owner_out(void) {
    cw_guard guard = new_guard();
    while (try_once(&guard, "ann", "10.0.0.1:1", true)) {
    }
    CU_ASSERT(try_once(&guard, "ann", "10.0.0.2:1", true));
    CU_ASSERT_FALSE(try_once(&guard, "ann", "10.0.0.2:2", true));
    CU_ASSERT(try_once(&guard, "ann", "10.0.0.3:1", false));
    CU_ASSERT(try_once(&guard, "ann", "10.0.0.3:1", false));

    /* A slip of the owner's own costs a minute, however hard the others try meanwhile. */
    CU_ASSERT(try_once(&guard, "ann", "10.0.0.3:1", true));
    for (cw_time now = 0; now <= 60 * CW_SECOND; now += CW_SECOND) {
        cw_guard_update(&guard, now);
        try_once(&guard, "ann", "10.0.0.1:1", true);
    }
    CU_ASSERT(try_once(&guard, "ann", "10.0.0.3:1", false));
    cw_guard_free(&guard);
}

static void test_an_address_is_a_host_or_an_ipv6_home(void) {
    cw_guard guard = new_guard();
    CU_ASSERT_EQUAL(spray(&guard, "10.0.0.1:1"), 20);
    CU_ASSERT_EQUAL(spray(&guard, "10.0.0.1:2"), 0);
    CU_ASSERT_EQUAL(spray(&guard, "[2001:db8:0:1::1]:1"), 20);
    CU_ASSERT_EQUAL(spray(&guard, "[2001:db8:0:1::2]:1"), 0);
    CU_ASSERT_EQUAL(spray(&guard, "[2001:db8:0:2::1]:1"), 20);
    CU_ASSERT_EQUAL(spray(&guard, "[::ffff:10.0.0.5]:1"), 20);
    CU_ASSERT_EQUAL(spray(&guard, "[::ffff:10.0.0.6]:1"), 20);
    cw_guard_update(&guard, 10 * CW_SECOND);
    CU_ASSERT_EQUAL(spray(&guard, "10.0.0.1:3"), 2);
    cw_guard_update(&guard, 1000 * CW_SECOND);
    CU_ASSERT_EQUAL(guard.by_address.debts.count + guard.by_name.debts.count, 0);
    cw_guard_free(&guard);
}

static void test_guesses_made_at_once_gain_nothing(void) {
    cw_guard guard = new_guard();
    cw_guess guess = guess_of(&guard, "ann", "10.0.0.1:1");
    for (int i = 0; i < 5; i++) {
        CU_ASSERT_EQUAL(cw_guard_begin(&guard, guess), CW_GUARD_GO);
    }
    CU_ASSERT_EQUAL(cw_guard_begin(&guard, guess), CW_GUARD_WAIT);
    cw_guard_end(&guard, guess, false);
    CU_ASSERT_EQUAL(cw_guard_begin(&guard, guess), CW_GUARD_GO);
    for (int i = 0; i < 5; i++) {
        cw_guard_end(&guard, guess, true);
    }
    CU_ASSERT_EQUAL(cw_guard_begin(&guard, guess), CW_GUARD_REFUSE);
    cw_guard_free(&guard);
}

static void test_an_address_has_a_share_of_registrations(void) {
    cw_guard guard = new_guard();
    cw_guess guess = guess_of(&guard, "ann", "10.0.0.1:1");
    for (int i = 0; i < 4; i++) {
        CU_ASSERT_EQUAL(cw_guard_take_registration(&guard, guess), i < 3);
    }
    cw_guard_update(&guard, 1200 * CW_SECOND);
    CU_ASSERT(cw_guard_take_registration(&guard, guess));
    CU_ASSERT_FALSE(cw_guard_take_registration(&guard, guess));
    cw_guard_free(&guard);
}

CW_TEST_MAIN(CW_TEST(test_guesses_at_a_name_slow_down_to_about_two_a_minute),
             CW_TEST(test_strangers_cannot_lock_the_owner_out),
             CW_TEST(test_an_address_is_a_host_or_an_ipv6_home),
             CW_TEST(test_guesses_made_at_once_gain_nothing),
             CW_TEST(test_an_address_has_a_share_of_registrations))
