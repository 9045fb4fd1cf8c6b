#include "common/core/random.h"
#include "common/wire/record.h"
#include "tests/unit/support/suite.h"

static cw_vec3 random_vector(cw_random *random, double limit) {
    return (cw_vec3){cw_random_between(random, -limit, limit),
                     cw_random_below(random, 2) ? cw_random_between(random, -limit, limit) : 0,
                     cw_random_between(random, -limit, limit)};
}

static float random_angle(cw_random *random) {
    return cw_random_below(random, 2) ? (float)cw_random_between(random, -7, 7) : 0;
}

static size_t round_trip(const cw_motion *motion, cw_vec3 watcher, cw_motion *read) {
    cw_buffer buffer = {0};
    cw_packed_motion packed = cw_motion_pack(motion);
    cw_motion_write(&buffer, &packed, cw_anchor_near(watcher));
    cw_reader reader = cw_reader_of(cw_buffer_bytes(&buffer));
    *read = cw_motion_read(&reader, cw_anchor_near(watcher));
    size_t size = reader.failed || reader.left ? 0 : buffer.size;
    cw_buffer_free(&buffer);
    return size;
}

static bool is_close(const cw_motion *a, const cw_motion *b) {
    return cw_vec3_is_within(cw_vec3_subtract(a->position, b->position), 0.00501) &&
           cw_vec3_is_within(cw_vec3_subtract(a->velocity, b->velocity), 0.002) &&
           fabs(cw_wrap_angle(a->direction.yaw - b->direction.yaw)) < 0.0051 &&
           fabs(cw_wrap_angle(a->direction.pitch - b->direction.pitch)) < 1e-4 &&
           fabs(cw_wrap_angle(a->direction.roll - b->direction.roll)) < 1e-4 &&
           fabsf(a->acceleration.x - b->acceleration.x) < 0.01F &&
           fabsf(a->acceleration.y - b->acceleration.y) < 0.01F &&
           fabsf(a->acceleration.z - b->acceleration.z) < 0.01F &&
           fabsf(a->spin.roll - b->spin.roll) < 1e-4F &&
           fabsf(a->spin.pitch - b->spin.pitch) < 1e-4F &&
           fabsf(a->spin.yaw - b->spin.yaw) < 1e-4F && a->vehicle == b->vehicle &&
           a->jumps == b->jumps;
}

static void test_a_motion_survives_at_any_distance_from_any_watcher(void) {
    const double reaches[] = {1, 280, 330, 420, 83000, 84000, 5e6};
    cw_random random = {1};
    unsigned wrong = 0;
    for (unsigned i = 0; i < 50000; i++) {
        cw_vec3 watcher = random_vector(&random, i % 2 ? 5e6 : 100);
        cw_motion motion = {
            .position = cw_vec3_add(watcher, random_vector(&random, reaches[i % 7])),
            .velocity = random_vector(&random, i % 3 ? i % 5 * 4 : CW_MAX_SPEED),
            .direction = {random_angle(&random), random_angle(&random), random_angle(&random)},
            .vehicle = i % 11 ? 0 : INT32_MAX - i,
            .jumps = i % 4,
        };
        cw_vec3 rate = random_vector(&random, i % 13 < 3 ? CW_MAX_SENT_ACCELERATION : 0);
        cw_vec3 spin = random_vector(&random, i % 17 < 4 ? CW_MAX_SENT_SPIN : 0);
        motion.acceleration = (cw_acceleration){(float)rate.x, (float)rate.y, (float)rate.z};
        motion.spin = (cw_direction){(float)spin.x, (float)spin.y, (float)spin.z};
        cw_motion read;
        size_t size = round_trip(&motion, watcher, &read);
        wrong += !size || size > CW_MAX_MOTION_SIZE || !is_close(&motion, &read);
    }
    CU_ASSERT_EQUAL(wrong, 0);
}

static void test_a_nearby_walker_takes_nine_bytes(void) {
    cw_motion walker = {.position = {900050, 0, -70},
                        .velocity = {3, 0, -4},
                        .direction = {.yaw = (float)atan2(3, -4)}};
    cw_motion read;
    CU_ASSERT_EQUAL(round_trip(&walker, (cw_vec3){900000, 0, 0}, &read), 9);
    CU_ASSERT(is_close(&walker, &read));
}

static void test_a_curved_motion_advances_exactly(void) {
    cw_motion grenade = {.velocity = {2, 10, 0}, .acceleration = {0, -25, 0}, .spin = {.yaw = 2}};
    cw_motion later = cw_motion_advanced(&grenade, 2);
    CU_ASSERT(cw_vec3_is_zero(cw_vec3_subtract(later.position, (cw_vec3){4, -30, 0})));
    CU_ASSERT(cw_vec3_is_zero(cw_vec3_subtract(later.velocity, (cw_vec3){2, -40, 0})));
    CU_ASSERT_DOUBLE_EQUAL(later.direction.yaw, 4 - 2 * CW_PI, 1e-6);
}

static void test_a_rider_is_turned_by_its_vehicle(void) {
    cw_motion vehicle = {.position = {10, 0, 0}, .direction = {.yaw = (float)(CW_PI / 2)}};
    cw_motion rider = {.position = {0, 1, 2}};
    cw_vec3 ahead = cw_motion_on_vehicle(&rider, &vehicle).position;
    CU_ASSERT(cw_vec3_is_within(cw_vec3_subtract(ahead, (cw_vec3){12, 1, 0}), 1e-6));

    vehicle.direction = (cw_direction){0.3F, -1.1F, 2.0F};
    cw_vec3 back =
        cw_position_on_vehicle(cw_motion_on_vehicle(&rider, &vehicle).position, &vehicle);
    CU_ASSERT(cw_vec3_is_within(cw_vec3_subtract(back, rider.position), 1e-9));
}

static void test_garbage_never_reads_as_a_motion_out_of_range(void) {
    cw_random random = {2};
    unsigned accepted = 0;
    unsigned wrong = 0;
    for (unsigned i = 0; i < 100000; i++) {
        uint64_t bytes[5];
        for (size_t j = 0; j < CW_COUNT_OF(bytes); j++) {
            bytes[j] = cw_random_next(&random) & (i % 2 ? UINT64_MAX : cw_random_next(&random));
        }
        cw_reader reader = cw_reader_of((cw_bytes){(uint8_t *)bytes, i % sizeof bytes});
        cw_record record = cw_record_read(&reader, (cw_anchor){i % 3 ? 0 : INT32_MAX, 0});
        if (!reader.failed && record.has_motion) {
            accepted++;
            wrong += !cw_vec3_is_within(record.motion.position, CW_MAX_COORDINATE) ||
                     !cw_vec3_is_within(record.motion.velocity, CW_MAX_SPEED);
        }
    }
    CU_ASSERT(accepted > 100);
    CU_ASSERT_EQUAL(wrong, 0);
}

CW_TEST_MAIN(CW_TEST(test_a_motion_survives_at_any_distance_from_any_watcher),
             CW_TEST(test_a_nearby_walker_takes_nine_bytes),
             CW_TEST(test_a_curved_motion_advances_exactly),
             CW_TEST(test_a_rider_is_turned_by_its_vehicle),
             CW_TEST(test_garbage_never_reads_as_a_motion_out_of_range))
