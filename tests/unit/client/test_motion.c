#include "common/core/random.h"
#include "tests/unit/client/stage.h"

#define CLOSE(a, b) CU_ASSERT_DOUBLE_EQUAL(a, b, 0.011)

static cw_track_point point(int64_t tick, double x, double speed, uint8_t jumps) {
    return (cw_track_point){tick, {.position.x = x, .velocity.x = speed, .jumps = jumps}};
}

static double x_at(const cw_track *track, double tick) {
    cw_track_sample sample = cw_track_at(track, tick, 0.1);
    return cw_motion_blend(&sample.from, &sample.to, sample.fraction).position.x;
}

static void test_a_motion_holds_until_a_tick_before_the_next(void) {
    cw_track track = {0};
    cw_track_append(&track, point(10, 0, 10, 0), 0);
    cw_track_append(&track, point(20, 5, 0, 0), 0);
    cw_track_append(&track, point(30, 500, 0, 1), 0);
    CLOSE(x_at(&track, 8), 0);
    CLOSE(x_at(&track, 19), 9);
    CLOSE(x_at(&track, 19.5), 7);
    CLOSE(x_at(&track, 29.9), 5);
    CLOSE(x_at(&track, 30), 500);
    cw_track_insert(&track, point(15, 5, 0, 0));
    CLOSE(x_at(&track, 19), 5);

    cw_track_append(&track, point(31, 501, 0, 1), 29);
    CU_ASSERT_EQUAL(track.count, 3);
    for (int tick = 32; tick < 1000; tick++) {
        cw_track_append(&track, point(tick, 0, 0, 0), 0);
    }
    CU_ASSERT_EQUAL(track.count, CW_MAX_TRACK_POINTS);
    cw_track_free(&track);
}

static void test_angles_turn_the_short_way(void) {
    cw_motion from = {.direction.yaw = 3}, to = {.direction.yaw = -3};
    CLOSE(fabs((double)cw_motion_blend(&from, &to, 0.5).direction.yaw), CW_PI);
}

static cw_pose shown(const stage *s, int32_t id) {
    cw_pose pose = {0};
    CU_ASSERT(cw_client_pose(s->client, id, &pose));
    return pose;
}

static cw_pose latest(const stage *s, int32_t id) {
    cw_pose pose = {0};
    CU_ASSERT(cw_client_latest_pose(s->client, id, &pose));
    return pose;
}

typedef struct walk {
    double delay, slowest, fastest;
    bool ran_backwards;
} walk;

/* An entity goes at 10 m/s with no velocity on the wire, so only interpolation makes it smooth. */
static walk walk_through(cw_time jitter) {
    enum {
        TICKS = 600,
        FRAME = 10 * CW_MILLISECOND
    };
    stage *s = stage_open(NULL);
    cw_random random = {7};
    const uint32_t first_tick = UINT32_MAX - TICKS / 2;
    cw_time arrivals[TICKS] = {0};
    for (uint32_t i = 1; i < TICKS; i++) {
        arrivals[i] = i * TICK + cw_random_below(&random, (uint32_t)jitter + 1) / FRAME * FRAME;
    }
    walk result = {.slowest = INFINITY};
    double x = 0, time = 0;
    for (cw_time now = 0; now < (cw_time)(TICKS - 5) * TICK; now += FRAME) {
        cw_client_update(s->client, now);
        for (uint32_t i = 0; i < TICKS; i++) {
            s->tick = first_tick + i;
            if (arrivals[i] == now) {
                deliver(s, i + 1,
                        i ? UPDATE(3, .has_motion = true, .motion.position.x = i) : ENTER(7, 3));
            }
        }
        double speed = (shown(s, 7).position[0] - x) / cw_time_to_seconds(FRAME);
        x = shown(s, 7).position[0];
        result.ran_backwards |= cw_client_server_time(s->client) < time;
        time = cw_client_server_time(s->client);
        if (now > 10 * CW_SECOND) {
            result.slowest = fmin(result.slowest, speed);
            result.fastest = fmax(result.fastest, speed);
        }
    }
    result.delay = stats_of(s).interpolation_delay_seconds;
    stage_close(s);
    return result;
}

static void test_the_delay_adapts_so_that_jitter_does_not_show(void) {
    walk calm = walk_through(0), rough = walk_through(200 * CW_MILLISECOND);
    CLOSE(calm.delay, 0.11);
    CLOSE(calm.slowest, 10);
    CLOSE(calm.fastest, 10);
    CU_ASSERT(rough.delay > 0.2 && rough.delay < 0.35);
    CU_ASSERT(rough.slowest > 8.9 && rough.fastest < 11.1);
    CU_ASSERT_FALSE(calm.ran_backwards || rough.ran_backwards);
}

static void test_the_clock_ignores_stragglers_and_follows_a_stalled_server(void) {
    cw_server_clock clock = {0};
    cw_time now = 0;
    uint32_t tick = 0;
    for (; tick < 50; tick++, now += TICK) {
        cw_server_clock_observe(&clock, tick, TICK_RATE, now);
    }
    cw_server_clock_observe(&clock, 3, TICK_RATE, now);
    CLOSE(clock.time, 5);
    CLOSE(clock.delay, 0.11);

    now += 8 * CW_SECOND;
    for (double before = clock.time; tick < 400; tick++, now += TICK) {
        cw_server_clock_observe(&clock, tick, TICK_RATE, now);
        CU_ASSERT(clock.time >= before);
        before = clock.time;
    }
    CLOSE(clock.time, 39.9);
}

static void test_extrapolation_is_bounded_and_a_return_does_not_glide(void) {
    stage *s = stage_open(NULL);
    deliver(s, 1, ENTER(7, 3, .motion.velocity.x = 10));
    advance(s, 60 * CW_SECOND);
    CLOSE(shown(s, 7).position[0], 2.5);
    CLOSE(latest(s, 7).position[0], 0);

    s->tick = 600;
    deliver(s, 2, GONE(LEAVE, 7));
    s->tick = 601;
    advance(s, TICK);
    deliver(s, 3, UPDATE(9));
    CLOSE(latest(s, 7).position[0], 600);
    deliver(s, 4, RETURN(7, 4, .motion.position.x = -50));
    CLOSE(shown(s, 7).position[0], -50);
    stage_close(s);
}

static void test_a_rider_follows_its_vehicle_and_stays_when_that_goes(void) {
    stage *s = stage_open(NULL);
    put_record(s, ENTER(8, 4, .motion.position.z = 30));
    put_record(s, UPDATE(4, .has_motion = true, .motion = {.position.z = 2, .vehicle = 7}));
    deliver(s, 1, ENTER(7, 3, .motion = {.velocity.x = 10, .direction.yaw = CW_PI / 2}));
    CLOSE(latest(s, 8).position[2], 30);

    deliver(s, 2, UPDATE(4, .has_motion = true, .motion = {.position.z = 2, .vehicle = 7}));
    s->tick = 10;
    advance(s, CW_SECOND);
    deliver(s, 3, UPDATE(9));
    /* The vehicle faces +X, so 2 m ahead of it is along X. */
    CLOSE(latest(s, 8).position[0], 12);
    CLOSE(shown(s, 8).position[0] - shown(s, 7).position[0], 2);
    CU_ASSERT_EQUAL(latest(s, 8).vehicle, 7);

    deliver(s, 4, GONE(DESTROY, 7));
    s->tick = 30;
    advance(s, 2 * CW_SECOND);
    deliver(s, 5, UPDATE(9));
    CLOSE(shown(s, 8).position[0], 12);
    CU_ASSERT_EQUAL(shown(s, 8).vehicle, 0);
    stage_close(s);
}

static void test_the_player_shows_its_own_moves_until_it_is_corrected(void) {
    stage *s = stage_open(NULL);
    put_record(s, ENTER(7, 3));
    deliver(s, 1, player_record(CW_RECORD_ENTER, 1, 4, (cw_vec3){0}));
    CU_ASSERT(cw_client_move(s->client, 1, &(cw_pose){.position = {9, 0, 0}}));
    CU_ASSERT_FALSE(cw_client_move(s->client, 7, &(cw_pose){0}));
    CU_ASSERT_FALSE(cw_client_move(s->client, 1, &(cw_pose){.position = {NAN, 0, 0}}));
    CU_ASSERT_FALSE(cw_client_move(s->client, 1, &(cw_pose){.yaw = INFINITY}));
    s->tick = 1;
    deliver(s, 2, player_record(CW_RECORD_UPDATE, 1, 4, (cw_vec3){1, 0, 0}));
    CLOSE(shown(s, 1).position[0], 9);

    s->tick = 3;
    deliver(s, 4, player_record(CW_RECORD_UPDATE, 1, 5, (cw_vec3){2, 0, 0}));
    CLOSE(shown(s, 1).position[0], 2);
    CU_ASSERT(cw_client_move(s->client, 1, &(cw_pose){.position = {3, 0, 0}}));
    s->tick = 2;
    deliver(s, 3, player_record(CW_RECORD_UPDATE, 1, 4, (cw_vec3){1, 0, 0}));
    CLOSE(shown(s, 1).position[0], 3);
    CU_ASSERT_EQUAL(stats_of(s).corrections, 1);
    stage_close(s);
}

CW_TEST_MAIN(CW_TEST(test_a_motion_holds_until_a_tick_before_the_next),
             CW_TEST(test_angles_turn_the_short_way),
             CW_TEST(test_the_delay_adapts_so_that_jitter_does_not_show),
             CW_TEST(test_the_clock_ignores_stragglers_and_follows_a_stalled_server),
             CW_TEST(test_extrapolation_is_bounded_and_a_return_does_not_glide),
             CW_TEST(test_a_rider_follows_its_vehicle_and_stays_when_that_goes),
             CW_TEST(test_the_player_shows_its_own_moves_until_it_is_corrected))
