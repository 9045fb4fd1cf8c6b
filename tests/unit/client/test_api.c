#include "tests/unit/client/stage.h"

static bool fails_with(const stage *s, bool result, const char *part) {
    return !result && strstr(cw_client_error(s->client), part);
}

static void test_nested_values_read_by_name(void) {
    stage *s = stage_open(NULL);
    cw_value notes = LIST(integer(4), text("four"), text("k"), integer(-1));
    notes.kind = CW_VALUE_DICT;
    put_value(s, "notes", notes);
    put_value(s, "bag", LIST(item("axe", 1), item("rope", 3)));
    deliver(s, 1, ENTER(7, 3));

    cw_data bag = cw_client_property(s->client, 7, "bag");
    CU_ASSERT(cw_data_kind_of(bag) == CW_DATA_LIST && cw_data_count(bag) == 2);
    CU_ASSERT_STRING_EQUAL(cw_data_text(cw_data_field(cw_data_item(bag, 1), "name")), "rope");
    CU_ASSERT_EQUAL(cw_data_float(cw_data_field(cw_data_item(bag, 1), "count")), 3);
    CU_ASSERT_EQUAL(cw_data_kind_of(cw_data_field(cw_data_item(bag, 2), "x")), CW_DATA_MISSING);
    cw_data dict = cw_client_property(s->client, 7, "notes");
    CU_ASSERT(cw_data_count(dict) == 2 && cw_data_int(cw_data_key(dict, 0)) == 4);
    CU_ASSERT(!cw_data_name(dict, 0) && cw_data_int(cw_data_field(dict, "k")) == -1);
    CU_ASSERT_PTR_NULL(cw_client_property(s->client, 7, "secret").value);
    CU_ASSERT_PTR_NULL(cw_client_property(s->client, 8, "hp").value);
    stage_close(s);
}

static cw_arguments *item_property(int64_t count) {
    cw_arguments *properties = cw_arguments_create();
    cw_arguments_add_text(properties, "size");
    cw_arguments_add_int(properties, 2);
    cw_arguments_add_text(properties, "item");
    cw_arguments_begin_dict(properties);
    cw_arguments_add_text(properties, "count");
    cw_arguments_add_int(properties, count);
    cw_arguments_add_text(properties, "name");
    cw_arguments_add_text(properties, "ash");
    cw_arguments_end(properties);
    return properties;
}

static void test_client_only_entities_take_checked_properties(void) {
    stage *s = stage_open(NULL);
    cw_arguments *good = item_property(3), *bad = item_property(300);
    int32_t id = cw_client_create_entity(s->client, "Spark", NULL, good);
    CU_ASSERT(id < 0 && told(s, "enter -1; "));
    CU_ASSERT_EQUAL(cw_data_kind_of(cw_client_property(s->client, id, "size")), CW_DATA_FLOAT);
    CU_ASSERT_STRING_EQUAL(cw_data_text(cw_client_property(s->client, id, "colour")), "red");
    CU_ASSERT(fails_with(s, cw_client_set_properties(s->client, id, bad), "300 is outside"));
    CU_ASSERT_EQUAL(cw_data_int(cw_data_field(cw_client_property(s->client, id, "item"), "count")),
                    3);
    CU_ASSERT(
        fails_with(s, cw_client_create_entity(s->client, "Crate", NULL, NULL), "client-only"));
    cw_arguments_begin_list(good);
    CU_ASSERT(fails_with(s, cw_client_create_entity(s->client, "Spark", NULL, good), "no end"));
    CU_ASSERT(cw_client_destroy_entity(s->client, id) && !cw_client_destroy_entity(s->client, id));
    CU_ASSERT(told(s, "leave -1; forget -1; "));
    cw_arguments_free(good);
    cw_arguments_free(bad);
    stage_close(s);
}

static void test_calls_are_checked_before_they_are_sent(void) {
    stage *s = stage_open(NULL);
    deliver(s, 1, player_record(CW_RECORD_ENTER, 1, 0, (cw_vec3){0}));
    CU_ASSERT(fails_with(s, cw_client_call(s->client, 1, "cheat", NULL), "no exposed method"));
    CU_ASSERT(fails_with(s, cw_client_call(s->client, 1, "show", NULL), "takes 4 arguments"));
    CU_ASSERT(fails_with(s, cw_client_call(s->client, 2, "show", NULL), "no entity 2"));
    cw_arguments *arguments = item_property(1);
    CU_ASSERT(fails_with(s, cw_client_call(s->client, 1, "show", arguments), "argument 1 of show"));
    CU_ASSERT(fails_with(s, cw_client_call_unchecked(s->client, 2, "Avatar", "cheat", NULL),
                         "not connected"));
    cw_arguments_free(arguments);
    stage_close(s);
}

static void disconnect_on_enter(void *context, cw_client *client, const cw_event *event) {
    if (event->kind == CW_EVENT_ENTER && event->id == 8) {
        (context ? cw_client_destroy : cw_client_disconnect)(client);
        cw_client_update(client, 0);
    }
}

static void test_a_listener_may_disconnect_or_destroy_the_client(void) {
    stage *s = stage_open(NULL);
    for (int destroys = 0; destroys < 2; destroys++) {
        stage_reset(s);
        cw_client_listen(s->client, disconnect_on_enter, destroys ? s : NULL);
        put_record(s, player_record(CW_RECORD_ENTER, 1, 0, (cw_vec3){0}));
        put_record(s, ENTER(8, 4));
        deliver(s, 1, ENTER(9, 5));
        CU_ASSERT(told(s, "enter 1; enter 8; leave 8; leave 1; forget 8; forget 1; "
                          "disconnected 0; "));
        CU_ASSERT_EQUAL(!s->client, destroys);
    }
    stage_close(s);
}

static void destroy_at(void *context, cw_client *client, const cw_event *event) {
    if (event->kind >= *(cw_event_kind *)context && event->id < 0) {
        CU_ASSERT(cw_client_destroy_entity(client, event->id));
    }
}

static void create_for_ever(void *context, cw_client *client, const cw_event *event) {
    (void)context;
    if (event->kind == CW_EVENT_ENTER || event->kind == CW_EVENT_LEAVE) {
        cw_client_create_entity(client, "Spark", NULL, NULL);
    }
}

static void test_a_listener_may_create_and_destroy_client_only_entities(void) {
    stage *s = stage_open(NULL);
    cw_event_kind when = CW_EVENT_PREPARE;
    cw_client_listen(s->client, destroy_at, &when);
    cw_client_create_entity(s->client, "Spark", NULL, NULL);
    when = CW_EVENT_ENTER;
    cw_client_create_entity(s->client, "Spark", NULL, NULL);
    CU_ASSERT(told(s, "forget -1; enter -2; leave -2; forget -2; "));

    cw_client_unlisten(s->client, destroy_at, &when);
    cw_client_listen(s->client, create_for_ever, NULL);
    cw_client_create_entity(s->client, "Spark", NULL, NULL);
    CU_ASSERT_EQUAL(cw_client_count(s->client, CW_LIST_ACTIVE), CW_MAX_CREATION_DEPTH);
    cw_client_disconnect(s->client);
    CU_ASSERT_EQUAL(cw_client_count(s->client, CW_LIST_ACTIVE), 0);
    stage_close(s);
}

static void count_datagram(void *context, const void *datagram, size_t size) {
    (void)datagram, (void)size;
    ++*(int *)context;
}

static void test_a_silent_server_times_out_and_the_client_may_try_again(void) {
    stage *s = stage_open(NULL);
    cw_client_disconnect(s->client);
    CU_ASSERT(told(s, "disconnected 0; "));
    for (int attempt = 0; attempt < 2; attempt++) {
        int sent = 0;
        CU_ASSERT(
            cw_client_connect_with(s->client, count_datagram, &sent, cw_client_now(s->client)));
        CU_ASSERT_FALSE(cw_client_connect_with(s->client, count_datagram, &sent, 0));
        cw_client_receive(s->client, "garbage", 7, 0);
        CU_ASSERT_EQUAL(cw_client_get_state(s->client), CW_CLIENT_CONNECTING);
        for (int i = 0; i < 120; i++) {
            advance(s, TICK);
        }
        CU_ASSERT(sent > 1 && told(s, "disconnected 0; "));
    }
    CU_ASSERT(fails_with(s, cw_client_connect(s->client, "127.0.0.1"), "127.0.0.1"));
    stage_close(s);
}

CW_TEST_MAIN(CW_TEST(test_nested_values_read_by_name),
             CW_TEST(test_client_only_entities_take_checked_properties),
             CW_TEST(test_calls_are_checked_before_they_are_sent),
             CW_TEST(test_a_listener_may_disconnect_or_destroy_the_client),
             CW_TEST(test_a_listener_may_create_and_destroy_client_only_entities),
             CW_TEST(test_a_silent_server_times_out_and_the_client_may_try_again))
