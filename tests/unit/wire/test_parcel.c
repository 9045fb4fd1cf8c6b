#include "common/core/random.h"
#include "common/wire/parcel.h"
#include "tests/unit/support/suite.h"

enum {
    PARCEL_COUNT = 300,
    BURST = 40
};

typedef struct transfer {
    cw_random random;
    cw_parcel_sender sender;
    cw_parcel_receiver receiver;
    uint32_t sizes[PARCEL_COUNT];
    uint32_t rank[PARCEL_COUNT]; /* from 1, in order of arrival */
    uint32_t added, arrived, completed, next_ticket;
} transfer;

static uint8_t *contents(uint32_t number, uint32_t size) {
    uint8_t *bytes = cw_alloc(size, 1);
    for (uint32_t i = 0; i < size; i++) {
        bytes[i] = (uint8_t)(i ^ i >> 8 ^ i >> 16 ^ number);
    }
    memcpy(bytes, &number, sizeof number);
    return bytes;
}

static void deliver(transfer *t, const Cw__Fragment *fragment) {
    CU_ASSERT_FATAL(cw_parcel_receiver_accept(&t->receiver, fragment));
    cw_bytes parcel;
    while (cw_parcel_receiver_pop(&t->receiver, &parcel)) {
        uint32_t number;
        memcpy(&number, parcel.data, sizeof number);
        CU_ASSERT_FATAL(number < t->added && !t->rank[number] && parcel.size == t->sizes[number]);
        t->rank[number] = ++t->arrived;
        uint8_t *expected = contents(number, t->sizes[number]);
        CU_ASSERT(memcmp(expected, parcel.data, parcel.size) == 0);
        free(expected);
    }
}

/* A burst arrives backwards, with losses and duplicates, and some of what arrives is called lost.
 */
static void send_burst(transfer *t) {
    Cw__Fragment burst[BURST];
    uint32_t count = 0;
    for (; count < BURST; count++) {
        size_t room = CW_MIN_FRAGMENT_ROOM + cw_random_below(&t->random, 1100);
        if (!cw_parcel_sender_next(&t->sender, room, t->next_ticket + count, &burst[count])) {
            CU_ASSERT_FALSE(cw_parcel_sender_has_fragment(&t->sender));
            break;
        }
        CU_ASSERT(cw_fragment_cost(&burst[count]) <= room);
    }
    uint32_t copies[BURST];
    for (uint32_t i = count; i-- > 0;) {
        copies[i] = cw_random_below(&t->random, 3);
        for (uint32_t copy = 0; copy < copies[i]; copy++) {
            deliver(t, &burst[i]);
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        if (copies[i] && cw_random_below(&t->random, 5)) {
            cw_parcel_sender_delivered(&t->sender, t->next_ticket++);
        } else {
            cw_parcel_sender_lost(&t->sender, t->next_ticket++);
        }
    }
}

/* The first parcel is as large as the mode allows. */
static void run_transfer(transfer *t, cw_parcel_mode mode) {
    *t = (transfer){.random = {7},
                    .sender = {.mode = mode, .next_id = UINT32_MAX - 100},
                    .receiver = {.mode = mode, .next_id = UINT32_MAX - 100}};
    for (int round = 0; round < 5000 && t->completed < PARCEL_COUNT; round++) {
        for (; t->added < PARCEL_COUNT && cw_parcel_sender_has_room(&t->sender); t->added++) {
            uint32_t size =
                t->added ? 4 + cw_random_below(&t->random, 3000) : cw_parcel_size_limit(mode);
            uint8_t *bytes = contents(t->added, size);
            t->sizes[t->added] = size;
            cw_parcel_sender_add(&t->sender, (cw_bytes){bytes, size}, t->added);
            free(bytes);
        }
        send_burst(t);
        for (uint32_t tag; cw_parcel_sender_pop_completed(&t->sender, &tag); t->completed++) {
            /* An ordered receiver may hold a whole parcel back. */
            CU_ASSERT(t->rank[tag] > 0 || mode == CW_PARCELS_ORDERED);
        }
    }
    CU_ASSERT(t->arrived == PARCEL_COUNT && t->completed == PARCEL_COUNT);
    CU_ASSERT_PTR_NULL(t->sender.busy);
    cw_parcel_sender_free(&t->sender);
    cw_parcel_receiver_free(&t->receiver);
}

static void test_ordered_parcels_arrive_once_and_in_order(void) {
    transfer t;
    run_transfer(&t, CW_PARCELS_ORDERED);
    for (uint32_t i = 0; i < PARCEL_COUNT; i++) {
        CU_ASSERT_EQUAL(t.rank[i], i + 1);
    }
}

static void test_a_huge_parcel_delays_no_other(void) {
    transfer t;
    run_transfer(&t, CW_PARCELS_UNORDERED);
    CU_ASSERT_EQUAL(t.rank[0], PARCEL_COUNT);
}

static bool offer(cw_parcel_receiver *receiver, uint32_t id, uint32_t parcel_size, uint32_t offset,
                  size_t size) {
    uint8_t data[64] = {0};
    Cw__Fragment fragment = CW__FRAGMENT__INIT;
    fragment.parcel = id;
    fragment.parcel_size = parcel_size;
    fragment.offset = offset;
    fragment.data = (ProtobufCBinaryData){size, data};
    return cw_parcel_receiver_accept(receiver, &fragment);
}

static void test_impossible_fragments_are_refused(void) {
    cw_parcel_receiver receiver = {.mode = CW_PARCELS_ORDERED};
    CU_ASSERT_FALSE(offer(&receiver, 0, 0, 0, 0));
    CU_ASSERT_FALSE(offer(&receiver, 0, 10, 0, 11));
    CU_ASSERT_FALSE(offer(&receiver, 0, 100, 1, 31));
    CU_ASSERT_FALSE(offer(&receiver, 0, 100, 0, 31));
    CU_ASSERT_FALSE(offer(&receiver, 0, 100, UINT32_MAX - 31, 64));
    CU_ASSERT_FALSE(offer(&receiver, 0, CW_MAX_REQUESTS_SIZE + 1, 0, 32));
    CU_ASSERT_FALSE(offer(&receiver, CW_PARCEL_WINDOW, 100, 0, 32));
    CU_ASSERT(offer(&receiver, 0, CW_MAX_REQUESTS_SIZE, 0, 32));
    CU_ASSERT_FALSE(offer(&receiver, 0, 64, 32, 32));
    CU_ASSERT(offer(&receiver, CW_PARCEL_WINDOW - 1, CW_MAX_REQUESTS_SIZE, 0, 32));
    CU_ASSERT_FALSE(offer(&receiver, 1, 1, 0, 1));
    cw_bytes parcel;
    CU_ASSERT_FALSE(cw_parcel_receiver_pop(&receiver, &parcel));
    cw_parcel_receiver_free(&receiver);
}

CW_TEST_MAIN(CW_TEST(test_ordered_parcels_arrive_once_and_in_order),
             CW_TEST(test_a_huge_parcel_delays_no_other),
             CW_TEST(test_impossible_fragments_are_refused))
