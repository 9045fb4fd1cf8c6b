/* Visual and temporary entities, through the C API and from hand-built packets. */
#include "tests/unit/client/stage.h"

#define TEMPORARY(n, ...)                                                                          \
    ((cw_record){.kind = CW_RECORD_TEMPORARY,                                                      \
                 .number = (n),                                                                    \
                 .wire_type = CRATE,                                                               \
                 .has_motion = true,                                                               \
                 __VA_ARGS__})

static int32_t create(stage *s, cw_visual visual) {
    int32_t id = cw_client_create_entity(s->client, "Spark", NULL, NULL);
    CU_ASSERT(cw_client_set_visual(s->client, id, &visual));
    return id;
}

static cw_pose pose_after_frames(int count) {
    stage *s = stage_open(NULL);
    int32_t id = create(s, (cw_visual){{3, 20, 0}, {0, -9.75, 1}, {0, 0.25, 1}, .lifetime = 0});
    for (int i = 0; i < count; i++) {
        advance(s, 4 * CW_SECOND / count);
    }
    cw_pose pose = {0};
    CU_ASSERT(cw_client_pose(s->client, id, &pose));
    stage_close(s);
    return pose;
}

static void test_the_path_is_the_same_at_any_frame_rate(void) {
    for (int frames = 1; frames <= 1000; frames *= 10) {
        cw_pose pose = pose_after_frames(frames);
        CU_ASSERT(pose.position[0] == 12 && pose.position[1] == 2 && pose.position[2] == 8);
        CU_ASSERT(pose.velocity[1] == -19 && pose.pitch == 1);
        CU_ASSERT_DOUBLE_EQUAL(pose.yaw, 4 - 2 * CW_PI, 1e-6);
    }
}

static void test_updates_are_slower_than_frames_and_a_lifetime_is_not(void) {
    stage *s = stage_open(NULL);
    create(s, (cw_visual){.lifetime = 0.25, .has_lifetime = true, .wants_updates = true});
    create(s, (cw_visual){0});
    for (int i = 0; i < 24; i++) {
        advance(s, 10 * CW_MILLISECOND);
    }
    CU_ASSERT(told(s, "enter -1; enter -2; update -1; update -1; "));
    advance(s, 10 * CW_MILLISECOND);
    CU_ASSERT(told(s, "leave -1; forget -1; "));
    stage_close(s);
}

static void destroy_all(void *context, cw_client *client, const cw_event *event) {
    (void)context;
    for (int32_t id = -1; event->kind == CW_EVENT_UPDATE && id >= -3; id--) {
        cw_client_destroy_entity(client, id);
    }
}

static void test_an_update_may_destroy_any_of_them(void) {
    stage *s = stage_open(NULL);
    cw_client_listen(s->client, destroy_all, NULL);
    for (int i = 0; i < 3; i++) {
        create(s, (cw_visual){.wants_updates = true});
    }
    advance(s, CW_SECOND);
    CU_ASSERT(told(s, "enter -1; enter -2; enter -3; update -1; leave -2; forget -2; leave -3; "
                      "forget -3; leave -1; forget -1; "));
    stage_close(s);
}

static void test_wrong_visuals_are_refused(void) {
    stage *s = stage_open(NULL);
    deliver(s, 1, ENTER(7, 3));
    int32_t id = cw_client_create_entity(s->client, "Spark", NULL, NULL);
    CU_ASSERT_FALSE(cw_client_set_visual(s->client, 7, &(cw_visual){0}));
    CU_ASSERT_FALSE(cw_client_set_visual(s->client, id, &(cw_visual){.acceleration = {NAN}}));
    CU_ASSERT_FALSE(
        cw_client_set_visual(s->client, id, &(cw_visual){.lifetime = -1, .has_lifetime = true}));
    CU_ASSERT_FALSE(cw_client_get_visual(s->client, id, &(cw_visual){0}));
    stage_close(s);
}

static void test_a_temporary_enters_once_across_the_window_and_the_wrap(void) {
    stage *s = stage_open(NULL);
    uint32_t first = UINT32_MAX - 1;
    put_value(s, "hp", integer(70));
    deliver(s, 2, TEMPORARY(first + 2));
    CU_ASSERT_EQUAL(number_of(s, -1, "hp"), 70);
    deliver(s, 1, TEMPORARY(first));
    deliver(s, 3, TEMPORARY(first + 2));
    deliver(s, 4, TEMPORARY(first));
    CU_ASSERT(told(s, "enter -1; enter -2; "));
    /* This one has the first one's bit. */
    deliver(s, 7, TEMPORARY(first + CW_TEMPORARY_WINDOW + 1));
    deliver(s, 5, TEMPORARY(first));
    deliver(s, 6, TEMPORARY(first + 2));
    CU_ASSERT(told(s, "enter -3; "));
    deliver(s, 8, TEMPORARY(first + CW_TEMPORARY_WINDOW));
    CU_ASSERT(told(s, "enter -4; "));
    stage_close(s);
}

static void test_malformed_temporaries_are_counted(void) {
    stage *s = stage_open(NULL);
    cw_record unknown = TEMPORARY(1);
    unknown.wire_type = 99;
    deliver(s, 1, unknown);
    cw_change_write(&s->changes, (cw_change){.property = 99});
    deliver(s, 2, TEMPORARY(2));
    cw_change_write(&s->changes, (cw_change){0});
    deliver(s, 3, TEMPORARY(3));
    deliver(s, 4, TEMPORARY(4, .motion.vehicle = 5));
    CU_ASSERT(told(s, ""));
    CU_ASSERT_EQUAL(stats_of(s).bad_records, 4);
    stage_close(s);
}

CW_TEST_MAIN(CW_TEST(test_the_path_is_the_same_at_any_frame_rate),
             CW_TEST(test_updates_are_slower_than_frames_and_a_lifetime_is_not),
             CW_TEST(test_an_update_may_destroy_any_of_them),
             CW_TEST(test_wrong_visuals_are_refused),
             CW_TEST(test_a_temporary_enters_once_across_the_window_and_the_wrap),
             CW_TEST(test_malformed_temporaries_are_counted))
