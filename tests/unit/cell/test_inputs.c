/* The encoding of inputs, and the queue that paces them. */
#include "common/core/random.h"
#include "server/cell/input_queue.h"
#include "tests/unit/support/suite.h"

static bool are_same(cw_input a, cw_input b) {
    return a.wish_x == b.wish_x && a.wish_y == b.wish_y && a.wish_z == b.wish_z && a.yaw == b.yaw &&
           a.pitch == b.pitch && a.jumps == b.jumps;
}

static cw_input random_input(cw_random *random) {
    cw_vec3 wish = {cw_random_between(random, -400, 400), cw_random_between(random, -400, 400),
                    cw_random_between(random, -400, 400)};
    return cw_input_of(wish, cw_random_between(random, -9, 9), cw_random_between(random, -9, 9),
                       cw_random_below(random, 2));
}

static void test_a_batch_reads_as_it_was_written(void) {
    cw_random random = {1};
    cw_buffer bytes = {0};
    for (uint32_t round = 0; round < 2000; round++) {
        cw_input_batch sent = {.newest = (uint32_t)cw_random_next(&random),
                               .shown = cw_moment_of(round * 977.3),
                               .vicinity = (uint32_t)cw_random_next(&random),
                               .teleports = round & 3,
                               .count = 1 + round % CW_MAX_BATCH_INPUTS};
        for (uint32_t i = 0; i < sent.count; i++) {
            bool repeats = i && cw_random_below(&random, 1 + round % 11);
            sent.inputs[i] = repeats ? sent.inputs[i - 1] : random_input(&random);
        }
        bytes.size = 0;
        cw_input_batch_write(&bytes, &sent);
        cw_input_batch got;
        bool is_same = cw_input_batch_read(cw_buffer_bytes(&bytes), &got) &&
                       got.newest == sent.newest && got.shown == sent.shown &&
                       got.vicinity == sent.vicinity && got.teleports == sent.teleports &&
                       got.count == sent.count;
        for (uint32_t i = 0; is_same && i < sent.count; i++) {
            is_same = are_same(got.inputs[i], sent.inputs[i]);
        }
        CU_ASSERT(is_same && bytes.size <= CW_MAX_BATCH_SIZE);
    }
    cw_buffer_free(&bytes);
}

static bool reads(const char *bytes, size_t size) {
    cw_input_batch batch;
    return cw_input_batch_read((cw_bytes){(const uint8_t *)bytes, size}, &batch);
}

static void test_a_malformed_batch_is_refused(void) {
    const char full[] = "\1\1\0\xc0\xc0\xc0\xc0\xc0\xc0\xc0\xc0\xc0\xc0\xc0\xc0";
    CU_ASSERT(reads(full, sizeof full - 1));
    CU_ASSERT_FALSE(reads(full, sizeof full));         /* one input too many */
    CU_ASSERT_FALSE(reads("\1\1\0", 3));               /* none */
    CU_ASSERT_FALSE(reads("\1\1\0\1", 4));             /* cut short */
    CU_ASSERT_FALSE(reads("\1\1\0\1\xff\xff\x7f", 7)); /* beyond 16 bits */
}

static void test_a_wish_keeps_its_heading_when_it_is_cut(void) {
    cw_input input = cw_input_of((cw_vec3){3e300, 0, -4e300}, 0, 0, false);
    cw_vec3 wish = cw_input_wish(input, 10);
    CU_ASSERT(fabs(wish.x - 6) < 1e-3 && wish.y == 0 && fabs(wish.z + 8) < 1e-3);
    CU_ASSERT_DOUBLE_EQUAL(cw_vec3_length(cw_input_wish(input, 0)), CW_MAX_WISH_SPEED, 0.01);
}

static void test_moments_are_right_across_a_wrap(void) {
    CU_ASSERT_EQUAL(cw_ticks_since(cw_moment_of(4294967294.5), 2), 3.5);
    CU_ASSERT_EQUAL(cw_ticks_since(cw_moment_of(16385.25), 16383), -2.25);
    CU_ASSERT_EQUAL(cw_ticks_since(cw_moment_of(-1), 1), 2);
}

typedef struct sender {
    cw_input_queue queue;
    uint32_t made, last_run;
    cw_input_plan total;
} sender;

/* Makes `count` inputs, and has a tick of 0.1 s see them unless they are late. */
static cw_input_plan tick(sender *client, uint32_t count, bool is_late) {
    client->made += count;
    cw_input_batch batch = {.newest = client->made, .count = CW_MAX_BATCH_INPUTS};
    if (!is_late) {
        cw_input_queue_add(&client->queue, &batch);
    }
    cw_input_plan plan = cw_input_queue_plan(&client->queue, 0.1);
    for (uint32_t i = 0; i < plan.drops + plan.runs; i++) {
        CU_ASSERT_EQUAL(cw_input_queue_take(&client->queue).number, ++client->last_run);
    }
    client->total.drops += plan.drops;
    client->total.runs += plan.runs;
    client->total.idles += plan.idles;
    return plan;
}

static void test_a_stall_makes_a_cushion_that_hides_the_next_and_then_goes(void) {
    sender client = {0};
    tick(&client, 5, false);
    CU_ASSERT_EQUAL(tick(&client, 5, true).runs, 0);
    for (int i = 1; i < 200; i++) {
        CU_ASSERT_EQUAL(tick(&client, 5, i % 20 == 0).runs, 5);
    }
    for (int i = 0; i < 100; i++) {
        CU_ASSERT(tick(&client, 5, false).runs <= 6);
    }
    CU_ASSERT(client.last_run == client.made && !client.total.drops && !client.total.idles);
}

static void test_a_clock_that_is_a_little_off_costs_nothing(void) {
    for (int error = -1; error <= 1; error += 2) {
        sender client = {0};
        for (int i = 0; i < 5000; i++) {
            tick(&client, (uint32_t)(i % 20 ? 5 : 5 + error), false);
        }
        CU_ASSERT(!client.total.drops && !client.total.idles && client.queue.count < 5);
    }
}

static void test_a_fast_client_gains_no_time(void) {
    sender client = {0};
    for (int i = 0; i < 1000; i++) {
        tick(&client, 10, false);
    }
    CU_ASSERT(client.total.runs >= 5000 && client.total.runs <= 5105);
    CU_ASSERT(client.queue.count <= 15);
}

static void test_withheld_time_passes_anyway_and_cannot_be_used_later(void) {
    sender client = {0};
    for (int i = 0; i < 12; i++) {
        tick(&client, 4, true);
    }
    CU_ASSERT(client.total.idles >= 35);
    cw_input_plan burst = tick(&client, 0, false);
    CU_ASSERT(burst.runs <= 30 && burst.drops > 0);

    sender slow = {0};
    for (int i = 0; i < 100; i++) {
        tick(&slow, 1, false);
    }
    CU_ASSERT(slow.total.runs == 100 && slow.total.idles >= 360);
}

CW_TEST_MAIN(CW_TEST(test_a_batch_reads_as_it_was_written),
             CW_TEST(test_a_malformed_batch_is_refused),
             CW_TEST(test_a_wish_keeps_its_heading_when_it_is_cut),
             CW_TEST(test_moments_are_right_across_a_wrap),
             CW_TEST(test_a_stall_makes_a_cushion_that_hides_the_next_and_then_goes),
             CW_TEST(test_a_clock_that_is_a_little_off_costs_nothing),
             CW_TEST(test_a_fast_client_gains_no_time),
             CW_TEST(test_withheld_time_passes_anyway_and_cannot_be_used_later))
