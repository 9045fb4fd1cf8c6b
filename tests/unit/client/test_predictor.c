/* The predictor against states that no sound server sends. tests/world/course has the rest. */
#include "client/prediction/predictor.h"
#include "common/core/random.h"
#include "common/wire/protocol.h"
#include "tests/unit/support/suite.h"

static bool holds_nothing(void *context, uint32_t id, cw_motion *motion) {
    (void)context, (void)id, (void)motion;
    return false;
}

typedef struct fixture {
    cw_predictor predictor;
    cw_outlook outlook;
    cw_walk_state state;
    cw_vicinity vicinity;
    cw_buffer bytes;
} fixture;

/* It has made ten inputs, of which the state has run five. */
static void start(fixture *test) {
    *test = (fixture){
        .outlook = {.now = CW_SECOND / 5,
                    .tick_seconds = 0.1,
                    .space = 1,
                    .knows_level = true,
                    .shown_motion = holds_nothing},
        .state = {.last_input = 5,
                  .is_steered = true,
                  .space = 1,
                  .position = {0.1, 0.2, 0.3},
                  .velocity = {2, 0, 0},
                  .has_vicinity = true},
        .vicinity = {.number = 1,
                     .count = 1,
                     .build = {.box = {{-1, -1, -1}, {1, 1, 1}}, .mask = CW_MASK_PLAYER},
                     .obstacles = {{.id = 2,
                                    .contents = CW_CONTENTS_BODY,
                                    .position = {9, 0, 0},
                                    .box = {{-1, -1, -1}, {1, 1, 1}},
                                    .seconds = INFINITY}}},
    };
    cw_predictor_drive(&test->predictor, cw_input_of((cw_vec3){2, 0, 0}, 0, 0, false), 0, 0);
    cw_predictor_update(&test->predictor, &test->outlook);
}

static bool take_bytes(fixture *test, uint64_t sequence) {
    return cw_predictor_take(&test->predictor, &test->outlook, cw_buffer_bytes(&test->bytes),
                             sequence, 0);
}

static bool take(fixture *test, uint64_t sequence) {
    test->bytes.size = 0;
    cw_walk_state_write(&test->bytes, &test->state, &test->vicinity);
    return take_bytes(test, sequence);
}

static void test_a_state_is_replayed_unless_it_is_old_or_impossible(void) {
    fixture test;
    start(&test);
    CU_ASSERT(take(&test, 5) && test.predictor.is_predicting);
    test.state.position.x = 50;
    CU_ASSERT(take(&test, 4));
    test.state.last_input = 11;
    CU_ASSERT_FALSE(take(&test, 6));
    test.state.last_input = 5;
    test.state.velocity.y = NAN;
    CU_ASSERT_FALSE(take(&test, 7));
    CU_ASSERT_DOUBLE_EQUAL(cw_predictor_latest(&test.predictor).position.x, 0.3, 1e-12);
    cw_buffer_free(&test.bytes);
}

static void test_a_model_that_the_level_lacks_ends_prediction(void) {
    fixture test;
    start(&test);
    test.vicinity.obstacles[0].has_model = true;
    CU_ASSERT(take(&test, 1) && !test.predictor.is_predicting);
    cw_buffer_free(&test.bytes);
}

static void test_the_largest_state_fits_a_packet(void) {
    const cw_vec3 long_form = {0.1, 0.2, 0.3};
    const cw_bounds box = {long_form, long_form};
    cw_walk_state state = {UINT32_MAX, true, UINT32_MAX, 3,   long_form,
                           long_form,  true, {1, 1, 1},  true};
    cw_vicinity vicinity = {
        UINT32_MAX, UINT32_MAX, {box, CW_MASK_ALL, true, 0.1, 0.1, 0.1}, .count = CW_MAX_OBSTACLES};
    for (uint32_t i = 0; i < CW_MAX_OBSTACLES; i++) {
        vicinity.obstacles[i] = (cw_obstacle){.id = INT32_MAX,
                                              .contents = CW_MASK_ALL,
                                              .box = box,
                                              .position = long_form,
                                              .velocity = long_form,
                                              .seconds = 0.1};
    }
    cw_buffer bytes = {0};
    cw_walk_state_write(&bytes, &state, &vicinity);
    CU_ASSERT(bytes.size + 23 <= CW_MAX_PAYLOAD_SIZE);
    CU_ASSERT(cw_walk_state_read(cw_buffer_bytes(&bytes), &state, &vicinity));
    cw_buffer_free(&bytes);
}

static void test_damaged_states_never_put_the_player_out_of_bounds(void) {
    cw_random random = {9};
    unsigned taken = 0;
    for (int round = 0; round < 20000; round++) {
        fixture test;
        start(&test);
        take(&test, 1);
        for (int i = 0; i <= round % 3; i++) {
            test.bytes.data[cw_random_below(&random, (uint32_t)test.bytes.size)] =
                (uint8_t)cw_random_below(&random, 256);
        }
        taken += take_bytes(&test, 2);
        CU_ASSERT(
            cw_vec3_is_within(cw_predictor_shown(&test.predictor).position, CW_MAX_COORDINATE));
        cw_buffer_free(&test.bytes);
    }
    CU_ASSERT(taken > 2000 && taken < 18000);
}

CW_TEST_MAIN(CW_TEST(test_a_state_is_replayed_unless_it_is_old_or_impossible),
             CW_TEST(test_a_model_that_the_level_lacks_ends_prediction),
             CW_TEST(test_the_largest_state_fits_a_packet),
             CW_TEST(test_damaged_states_never_put_the_player_out_of_bounds))
