/* What the client library would never send, given straight to a cell that has no scripts. */
#include "common/core/random.h"
#include "common/wire/inputs.h"
#include "server/cell/bodies.h"
#include "tests/unit/cell/fixture.h"
#include "tests/unit/support/suite.h"

static void move(fixture *world, double x, float yaw, uint32_t vehicle) {
    Cw__Move message = CW__MOVE__INIT;
    message.x = x;
    message.yaw = yaw;
    message.vehicle = vehicle;
    message.correction = cw_witness_correction(world->player->seat->witness);
    send_message(world, CW_LINK_MOVE, &message.base);
}

static void test_F2_moves_that_are_not_finite_or_too_far_are_refused(void) {
    fixture world;
    open_world(&world);
    move(&world, NAN, 0, 0);
    move(&world, -INFINITY, 0, 0);
    move(&world, 1, NAN, 0);
    move(&world, 1, INFINITY, 0);
    move(&world, 1e300, 0, 0);
    move(&world, 1, 0, 99);
    move(&world, 500, 0, 0);
    CU_ASSERT_EQUAL(cw_cell_get_stats(world.cell).moves_refused, 7);
    CU_ASSERT(cw_vec3_is_zero(world.player->pose.position));
    CU_ASSERT(isfinite(world.player->seat->allowance));

    move(&world, 1, 3e38F, 0);
    CU_ASSERT_EQUAL(world.player->pose.position.x, 1);
    CU_ASSERT(fabsf(world.player->pose.direction.yaw) <= (float)CW_PI);
    close_world(&world);
}

static void call(fixture *world, uint32_t method, const char *arguments) {
    Cw__Requests__Call request = CW__REQUESTS__CALL__INIT;
    request.entity = world->player->id;
    request.method = method;
    request.arguments = (ProtobufCBinaryData){strlen(arguments), (uint8_t *)arguments};
    Cw__Requests requests = CW__REQUESTS__INIT;
    requests.calls = (Cw__Requests__Call *[]){&request};
    requests.n_calls = 1;
    send_message(world, CW_LINK_REQUESTS, &requests.base);
}

static void test_a_call_with_a_bad_method_or_arguments_is_refused(void) {
    fixture world;
    open_world(&world);
    uint32_t note = cw_find_method(world.player->replica->type, CW_ROLE_CELL, "note")->wire_index;
    call(&world, note, "");
    call(&world, note, "\x02 and more");
    call(&world, 1000, "\x02");
    call(&world, UINT32_MAX, "\x02");
    CU_ASSERT_EQUAL(cw_cell_get_stats(world.cell).calls_refused, 4);
    CU_ASSERT_EQUAL(world.calls, 0);
    call(&world, note, "\x02");
    CU_ASSERT_EQUAL(world.calls, 1);
    close_world(&world);
}

static void test_garbage_is_counted_and_leaves_the_player_sound(void) {
    fixture world;
    open_world(&world);
    cw_random random = {3};
    for (unsigned i = 0; i < 20000; i++) {
        uint8_t bytes[24];
        for (size_t j = 0; j < sizeof bytes; j++) {
            bytes[j] = (uint8_t)cw_random_below(&random, i % 4 < 2 ? 28 : 256);
        }
        send_and_tick(&world, i % 2 ? CW_LINK_MOVE : CW_LINK_REQUESTS,
                      (cw_bytes){bytes, cw_random_below(&random, sizeof bytes)});
    }
    cw_cell_stats stats = cw_cell_get_stats(world.cell);
    CU_ASSERT(stats.bad_requests > 10000 && stats.players == 1);
    CU_ASSERT(cw_vec3_is_within(world.player->pose.position, CW_MAX_COORDINATE));
    close_world(&world);
}

static void make_walker(fixture *world) {
    cw_body_traits traits = cw_entity_need_body(world->cell, world->player)->traits;
    traits.move_type = CW_MOVE_WALK;
    cw_entity_set_traits(world->cell, world->player, &traits);
}

static void send_inputs(fixture *world, cw_bytes batch) {
    Cw__Move message = CW__MOVE__INIT;
    message.inputs = cw_field_of_bytes(batch);
    send_message(world, CW_LINK_MOVE, &message.base);
}

/* One tick's worth of inputs is five. */
static void drive(fixture *world, uint32_t newest, uint32_t count, cw_input input) {
    cw_input_batch batch = {.newest = newest, .count = count};
    for (uint32_t i = 0; i < count; i++) {
        batch.inputs[i] = input;
    }
    cw_buffer bytes = {0};
    cw_input_batch_write(&bytes, &batch);
    send_inputs(world, cw_buffer_bytes(&bytes));
    cw_buffer_free(&bytes);
}

static void test_more_and_faster_inputs_move_a_player_no_further(void) {
    fixture world;
    open_world(&world);
    make_walker(&world);
    for (uint32_t tick = 1; tick <= 100; tick++) {
        drive(&world, tick * 40, 40, (cw_input){.wish_x = INT16_MAX, .wish_z = INT16_MIN});
    }
    double distance = cw_vec3_length(world.player->pose.position);
    CU_ASSERT(distance > 99 && distance < 103);
    CU_ASSERT(cw_cell_get_stats(world.cell).inputs_dropped > 3400);
    close_world(&world);
}

static void test_an_input_runs_once_however_often_it_comes(void) {
    fixture world;
    open_world(&world);
    make_walker(&world);
    const uint32_t newest[] = {3, 3, 7, 5, 7, 8};
    for (size_t i = 0; i < CW_COUNT_OF(newest); i++) {
        drive(&world, newest[i], newest[i], (cw_input){0});
    }
    CU_ASSERT_EQUAL(cw_cell_get_stats(world.cell).inputs, 8);
    close_world(&world);
}

static void test_a_trickle_of_inputs_does_not_slow_a_fall(void) {
    fixture world;
    open_world(&world);
    make_walker(&world);
    cw_scene_set_gravity(cw_cell_scene(world.cell, CW_DEFAULT_SPACE), 10);
    for (uint32_t tick = 1; tick <= 50; tick++) {
        drive(&world, tick, 1, (cw_input){0});
    }
    CU_ASSERT(world.player->pose.velocity.y < -44);
    close_world(&world);
}

static void test_garbage_inputs_leave_the_player_sound(void) {
    fixture world;
    open_world(&world);
    make_walker(&world);
    cw_random random = {4};
    for (uint32_t tick = 1; tick <= 5000; tick++) {
        uint8_t bytes[12] = {(uint8_t)(tick * 5) | 0x80, (uint8_t)(tick * 5 >> 7) | 0x80,
                             (uint8_t)(tick * 5 >> 14)};
        for (size_t j = 3; j < sizeof bytes; j++) {
            bytes[j] = (uint8_t)cw_random_below(&random, tick % 2 ? 128 : 256);
        }
        cw_vec3 before = world.player->pose.position;
        send_inputs(&world, (cw_bytes){bytes, 1 + cw_random_below(&random, sizeof bytes)});
        CU_ASSERT(cw_vec3_length(cw_vec3_subtract(world.player->pose.position, before)) < 7);
    }
    cw_cell_stats stats = cw_cell_get_stats(world.cell);
    CU_ASSERT(stats.bad_requests > 2000 && stats.inputs > 500 && stats.players == 1);
    close_world(&world);
}

static void test_a_client_that_never_acknowledges_is_let_go(void) {
    fixture world;
    open_world(&world);
    for (cw_link_message ack; cw_link_receive(&world.from_gateway, &ack);) {
    }
    for (int tick = 0; tick < 410; tick++) {
        CU_ASSERT(tick > 390 || cw_cell_get_stats(world.cell).players == 1);
        cw_cell_tick(world.cell);
    }
    CU_ASSERT_EQUAL(cw_cell_get_stats(world.cell).players, 0);
    close_world(&world);
}

CW_TEST_MAIN(CW_TEST(test_F2_moves_that_are_not_finite_or_too_far_are_refused),
             CW_TEST(test_a_call_with_a_bad_method_or_arguments_is_refused),
             CW_TEST(test_garbage_is_counted_and_leaves_the_player_sound),
             CW_TEST(test_more_and_faster_inputs_move_a_player_no_further),
             CW_TEST(test_an_input_runs_once_however_often_it_comes),
             CW_TEST(test_a_trickle_of_inputs_does_not_slow_a_fall),
             CW_TEST(test_garbage_inputs_leave_the_player_sound),
             CW_TEST(test_a_client_that_never_acknowledges_is_let_go))
