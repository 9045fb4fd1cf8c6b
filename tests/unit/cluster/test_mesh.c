#include "tests/unit/cluster/carrier.h"
#include "tests/unit/support/suite.h"

#define STEP (20 * CW_MILLISECOND)

enum {
    FRAME_SIZE = 1000
};

static void open_pair(carrier *net) {
    for (uint32_t id = 1; id <= 2; id++) {
        net->meshes[id] = cw_mesh_create(&(cw_mesh_config){id, FRAME_SIZE, carrier_transmit, net});
    }
}

static void close_pair(carrier *net) {
    cw_mesh_destroy(net->meshes[1]);
    cw_mesh_destroy(net->meshes[2]);
    carrier_free(net);
}

static void step(carrier *net) {
    cw_mesh_flush(net->meshes[1], net->now);
    cw_mesh_flush(net->meshes[2], net->now);
    carrier_advance(net, STEP);
}

/* Each message is known by its number alone. Some are many frames long. */
static void make_message(uint32_t number, cw_buffer *out) {
    out->size = 0;
    cw_random random = {number};
    for (uint32_t left = cw_random_below(&random, number % 50 ? 40 : 9000); left; left--) {
        cw_write_u8(out, (uint8_t)cw_random_next(&random));
    }
}

static void expect_in_order(cw_mesh *mesh, uint32_t *next) {
    cw_buffer expected = {0};
    for (cw_mesh_message message; cw_mesh_receive(mesh, &message); (*next)++) {
        make_message(*next, &expected);
        CU_ASSERT_EQUAL(message.kind, (uint8_t)*next);
        CU_ASSERT(message.body.size == expected.size &&
                  (!expected.size || !memcmp(message.body.data, expected.data, expected.size)));
    }
    cw_buffer_free(&expected);
}

static void test_messages_arrive_once_and_in_order_over_a_bad_carrier(void) {
    for (uint64_t seed = 0; seed < 20; seed++) {
        carrier net = {{seed}, .most_delay = 3 * STEP, .loss = 0.3, .duplicate = 0.1};
        open_pair(&net);
        uint32_t sent = 0;
        uint32_t received[3] = {0};
        cw_buffer body = {0};
        for (int round = 0; round < 4000; round++) {
            for (; sent < 300 && sent < 3U * round; sent++) {
                make_message(sent, &body);
                cw_mesh_send(net.meshes[1], 2, (uint8_t)sent, cw_buffer_bytes(&body));
                cw_mesh_send(net.meshes[2], 1, (uint8_t)sent, cw_buffer_bytes(&body));
            }
            step(&net);
            expect_in_order(net.meshes[1], &received[1]);
            expect_in_order(net.meshes[2], &received[2]);
        }
        CU_ASSERT(received[1] == sent && received[2] == sent);
        CU_ASSERT_EQUAL(cw_mesh_get_stats(net.meshes[1]).backlog, 0);
        CU_ASSERT(net.largest_frame <= FRAME_SIZE);
        cw_buffer_free(&body);
        close_pair(&net);
    }
}

static void test_a_tick_of_messages_shares_one_frame_and_nothing_is_resent(void) {
    carrier net = {0};
    open_pair(&net);
    for (int i = 0; i < 50; i++) {
        cw_mesh_send(net.meshes[1], 2, 0, cw_bytes_of_text("ghost"));
    }
    for (int i = 0; i < 100; i++) {
        step(&net);
    }
    CU_ASSERT_EQUAL(cw_mesh_get_stats(net.meshes[1]).frames_sent, 1);
    CU_ASSERT_EQUAL(cw_mesh_get_stats(net.meshes[2]).frames_sent, 1);
    close_pair(&net);
}

static void test_a_cut_link_is_stalled_and_loses_nothing(void) {
    carrier net = {.loss = 1};
    open_pair(&net);
    cw_buffer body = {0};
    for (uint32_t number = 0; number < 500; number++) {
        make_message(number, &body);
        cw_mesh_send(net.meshes[1], 2, (uint8_t)number, cw_buffer_bytes(&body));
        step(&net);
    }
    CU_ASSERT(cw_mesh_is_stalled(net.meshes[1], net.now));
    net.loss = 0;
    for (int i = 0; i < 50; i++) {
        step(&net);
    }
    uint32_t received = 0;
    expect_in_order(net.meshes[2], &received);
    CU_ASSERT_EQUAL(received, 500);
    CU_ASSERT_FALSE(cw_mesh_is_stalled(net.meshes[1], net.now));
    cw_buffer_free(&body);
    close_pair(&net);
}

static void test_a_member_that_is_gone_cannot_speak(void) {
    carrier net = {0};
    open_pair(&net);
    cw_mesh_send(net.meshes[1], 2, 0, cw_bytes_of_text("unread"));
    step(&net);
    cw_mesh_close(net.meshes[2], 1);
    cw_mesh_send(net.meshes[1], 2, 0, cw_bytes_of_text("late"));
    step(&net);
    cw_mesh_message message;
    CU_ASSERT_FALSE(cw_mesh_receive(net.meshes[2], &message));
    CU_ASSERT_EQUAL(cw_mesh_get_stats(net.meshes[2]).frames_refused, 1);
    close_pair(&net);
}

static void test_a_member_hears_itself(void) {
    carrier net = {0};
    open_pair(&net);
    cw_mesh_send(net.meshes[1], 1, 7, cw_bytes_of_text("note"));
    step(&net);
    cw_mesh_message message;
    CU_ASSERT(cw_mesh_receive(net.meshes[1], &message) && message.from == 1 && message.kind == 7);
    CU_ASSERT_EQUAL(cw_mesh_get_stats(net.meshes[1]).frames_sent, 0);
    close_pair(&net);
}

CW_TEST_MAIN(CW_TEST(test_messages_arrive_once_and_in_order_over_a_bad_carrier),
             CW_TEST(test_a_tick_of_messages_shares_one_frame_and_nothing_is_resent),
             CW_TEST(test_a_cut_link_is_stalled_and_loses_nothing),
             CW_TEST(test_a_member_that_is_gone_cannot_speak), CW_TEST(test_a_member_hears_itself))
