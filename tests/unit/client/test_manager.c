#include "common/core/random.h"
#include "common/schema/codec.h"
#include "common/wire/message.h"
#include "tests/unit/client/stage.h"

/* ---- Every order of one entity's life ---- */

enum {
    ENTERS,
    CHANGES,
    LEAVES,
    RETURNS,
    DIES,
    STEPS,
    LONGEST_ORDER = 6,
};

typedef struct life {
    stage *stage;
    cw_buffer packets[STEPS];
    bool is_in_world;
    uint32_t faults, orders, calls[3];
} life;

static void watch_life(void *context, cw_client *client, const cw_event *event) {
    (void)client;
    life *self = context;
    if (event->kind == CW_EVENT_ENTER || event->kind == CW_EVENT_LEAVE) {
        self->faults += self->is_in_world == (event->kind == CW_EVENT_ENTER);
        self->is_in_world = event->kind == CW_EVENT_ENTER;
    } else if (event->kind == CW_EVENT_SET || event->kind == CW_EVENT_CALL) {
        self->faults += !self->is_in_world;
    }
    if (event->kind == CW_EVENT_CALL) {
        self->faults += self->calls[cw_data_int(event->arguments[0])]++;
    }
}

static void write_life(life *self) {
    const cw_record records[STEPS] = {ENTER(7, 3, .version = 1), UPDATE(3, .version = 2),
                                      GONE(LEAVE, 7), RETURN(7, 4, .version = 3), GONE(DESTROY, 7)};
    const int hp[STEPS] = {10, 20, 0, 30, 0};
    for (int step = 0; step < STEPS; step++) {
        if (hp[step]) {
            put_value(self->stage, "hp", integer(hp[step]));
        }
        if (step == CHANGES || step == LEAVES) {
            put_ping(self->stage, 1, 1);
        }
        put_record(self->stage, records[step]);
        self->packets[step] = take_packet(self->stage);
    }
}

/* `first` says when each step first came. */
static bool ends_right(life *self, const int *first) {
    stage *s = self->stage;
    if (first[DIES] || !first[ENTERS]) {
        return list_holding(s, 7) == -1 && !self->is_in_world;
    }
    if (first[RETURNS] && first[RETURNS] < first[ENTERS]) {
        /* It found no copy, so the server answers with the whole entity. */
        if (!stats_of(s).refreshes) {
            return false;
        }
        put_value(s, "hp", integer(30));
        deliver(s, STEPS + 1, ENTER(7, 4, .version = 3));
    }
    bool is_active = first[RETURNS] || !first[LEAVES];
    bool has_changed = first[CHANGES] > first[ENTERS];
    return self->is_in_world == is_active &&
           list_holding(s, 7) == (is_active ? CW_LIST_ACTIVE : CW_LIST_CACHED) &&
           number_of(s, 7, "hp") == (first[RETURNS] ? 30
                                     : has_changed  ? 20
                                                    : 10);
}

static void play(life *self, const int *order, int length) {
    stage_reset(self->stage);
    cw_client_listen(self->stage->client, watch_life, self);
    self->is_in_world = false;
    memset(self->calls, 0, sizeof self->calls);
    int first[STEPS] = {0};
    int last[STEPS] = {0};
    for (int i = 0; i < length; i++) {
        deliver_packet(self->stage, (uint64_t)order[i] + 1, &self->packets[order[i]]);
        first[order[i]] = first[order[i]] ? first[order[i]] : i + 1;
        last[order[i]] = i + 1;
    }
    first[CHANGES] = last[CHANGES]; /* any copy that follows the enter counts */
    self->faults += !ends_right(self, first);
    self->orders++;
}

static void play_every_order(life *self, int *order, int length) {
    play(self, order, length);
    for (int step = 0; step < STEPS && length < LONGEST_ORDER; step++) {
        order[length] = step;
        play_every_order(self, order, length + 1);
    }
}

static void test_every_order_with_drops_and_duplicates(void) {
    life self = {.stage = stage_open(NULL)};
    write_life(&self);
    play_every_order(&self, (int[LONGEST_ORDER]){0}, 0);
    stage_close(self.stage);
    CU_ASSERT_EQUAL(self.orders, 19531);
    CU_ASSERT_EQUAL(self.faults, 0);
    for (int step = 0; step < STEPS; step++) {
        cw_buffer_free(&self.packets[step]);
    }
}

/* ---- Presence ---- */

static void test_F4_a_return_that_overtakes_its_leave_keeps_one_current_copy(void) {
    stage *s = stage_open(NULL);
    deliver(s, 1, ENTER(7, 3));
    put_value(s, "hp", integer(9));
    deliver(s, 3, RETURN(7, 4, .version = 2));
    deliver(s, 2, GONE(LEAVE, 7));
    CU_ASSERT(told(s, "enter 7; set 7 hp; "));
    CU_ASSERT_EQUAL(cw_client_count(s->client, CW_LIST_ACTIVE), 1);

    put_record(s, GONE(LEAVE, 7));
    put_value(s, "hp", integer(8));
    deliver(s, 4, RETURN(7, 5, .version = 3));
    CU_ASSERT(told(s, "leave 7; enter 7; "));
    CU_ASSERT_EQUAL(number_of(s, 7, "hp"), 8);
    CU_ASSERT_EQUAL(stats_of(s).cache_hits, 1);
    stage_close(s);
}

static void test_F8_an_entity_that_takes_an_alias_inherits_nothing(void) {
    stage *s = stage_open(NULL);
    put_value(s, "hp", integer(70));
    deliver(s, 1, ENTER(7, 3));
    put_record(s, GONE(DESTROY, 7));
    deliver(s, 3, ENTER(8, 3));
    put_value(s, "hp", integer(71));
    /* The newcomer's own sequence would refuse the value; only the alias's refuses the call. */
    put_ping(s, 1, 99);
    deliver(s, 2, UPDATE(3, .version = 1));
    CU_ASSERT(told(s, "enter 7; leave 7; forget 7; enter 8; "));
    CU_ASSERT_EQUAL(number_of(s, 8, "hp"), 5);
    stage_close(s);
}

static void test_F18_an_update_for_a_stranger_is_skipped(void) {
    stage *s = stage_open(NULL);
    put_value(s, "hp", integer(1));
    put_record(s, UPDATE(9, .version = 1));
    put_record(s, RETURN(6, 2));
    put_value(s, "hp", integer(2));
    put_record(s, UPDATE(2, .version = 1));
    CU_ASSERT(deliver(s, 1, ENTER(7, 3)));
    CU_ASSERT(told(s, "enter 7; "));
    CU_ASSERT_EQUAL(s->client->manager.places.count, 1);
    CU_ASSERT_EQUAL_FATAL(s->client->manager.refreshes.count, 1);
    CU_ASSERT_EQUAL(s->client->manager.refreshes.items[0], 6);
    stage_close(s);
}

static void test_markers_outlive_the_replay_window_and_then_expire(void) {
    stage *s = stage_open(NULL);
    for (uint32_t sequence = 2; sequence < 5000; sequence++) {
        deliver(s, sequence, GONE(DROP, sequence));
        if (sequence > CW_REPLAY_WINDOW + 1) {
            uint32_t oldest = sequence - CW_REPLAY_WINDOW + 1;
            deliver(s, oldest, ENTER(oldest + 1, 0));
        }
    }
    CU_ASSERT(told(s, ""));
    CU_ASSERT(s->client->manager.markers.places.count <= CW_REPLAY_WINDOW + 1);
    CU_ASSERT(s->client->manager.markers.queue.count <= 2 * CW_REPLAY_WINDOW + 4);
    stage_close(s);
}

/* ---- Values ---- */

static cw_edit append_at(uint32_t index, int64_t number) {
    return (cw_edit){
        .start = index, .end = index, .is_slice = true, .items = LIST(integer(number))};
}

static uint32_t tile_count(const stage *s) {
    return cw_data_count(cw_client_property(s->client, 7, "tiles"));
}

static void note_state(void *context, cw_client *client, const cw_event *event) {
    if (event->kind == CW_EVENT_ENTER || event->kind == CW_EVENT_SET) {
        *(uint32_t *)context = cw_data_count(cw_client_property(client, event->id, "tiles"));
    }
}

static void test_F15_F16_hooks_see_the_whole_record(void) {
    stage *s = stage_open(NULL);
    uint32_t tiles_seen = 0;
    cw_client_listen(s->client, note_state, &tiles_seen);
    put_value(s, "tiles", LIST(integer(1)));
    deliver(s, 1, ENTER(7, 3, .version = 1));
    CU_ASSERT_EQUAL(tiles_seen, 1);
    put_value(s, "phase", integer(2));
    put_edit(s, "tiles", 0, LIST(integer(1)), append_at(1, 2));
    put_ping(s, 1, 44);
    deliver(s, 2, UPDATE(3, .version = 3));
    CU_ASSERT_EQUAL(tiles_seen, 2);
    CU_ASSERT(told(s, "enter 7; set 7 phase; slice 7 tiles; call 7 44; "));
    stage_close(s);
}

static void test_F27_repeated_edits_and_calls_run_once_across_the_wrap(void) {
    stage *s = stage_open(NULL);
    put_value(s, "tiles", LIST(integer(1)));
    deliver(s, 1, ENTER(7, 3, .version = UINT32_MAX - 1));
    put_edit(s, "tiles", 0, LIST(integer(1)), append_at(1, 2));
    put_ping(s, UINT32_MAX, 1);
    deliver(s, 2, UPDATE(3, .version = UINT32_MAX));
    put_edit(s, "tiles", 1, LIST(integer(1)), append_at(1, 2));
    put_edit(s, "tiles", 0, LIST(integer(1), integer(2)), append_at(2, 3));
    put_ping(s, UINT32_MAX, 1);
    put_ping(s, 0, 2);
    deliver(s, 3, UPDATE(3, .version = 0));
    CU_ASSERT(told(s, "enter 7; slice 7 tiles; call 7 1; slice 7 tiles; call 7 2; "));
    CU_ASSERT_EQUAL(tile_count(s), 3);
    stage_close(s);
}

static void test_an_edit_that_does_not_fit_undoes_its_record_and_asks_once(void) {
    stage *s = stage_open(NULL);
    put_value(s, "hp", integer(1));
    deliver(s, 1, ENTER(7, 3, .version = 1));
    for (uint32_t sequence = 2; sequence < 4; sequence++) {
        put_value(s, "hp", integer(2));
        put_edit(s, "tiles", 1, list_of(NULL, 0), append_at(0, 1));
        put_edit(s, "tiles", 0, LIST(integer(1), integer(2)), append_at(2, 3));
        deliver(s, sequence, UPDATE(3, .version = 4));
    }
    CU_ASSERT(told(s, "enter 7; "));
    CU_ASSERT(number_of(s, 7, "hp") == 1 && tile_count(s) == 0);
    CU_ASSERT_EQUAL(stats_of(s).refreshes, 1);
    stage_close(s);
}

static cw_record checked_hp(const stage *s, cw_record record, int64_t hp) {
    static const uint8_t bits[] = {1, 2, 4, 8, 16, 32};
    const cw_property *property = cw_find_property(&s->schema->types[CRATE], "hp");
    cw_buffer encoded = {0};
    cw_value value = integer(hp);
    cw_value_encode(property->type, &value, &encoded);
    record.has_checksum = true;
    record.checksum = cw_value_checksum(property->wire_index, cw_buffer_bytes(&encoded));
    record.checked = (cw_bytes){&bits[property->wire_index], 1};
    cw_buffer_free(&encoded);
    return record;
}

static void test_a_checksum_finds_a_corrupt_value_and_a_refresh_repairs_it(void) {
    stage *s = stage_open(NULL);
    deliver(s, 1, ENTER(7, 3));
    put_value(s, "hp", integer(6));
    deliver(s, 3, checked_hp(s, UPDATE(3, .version = 1), 6));
    deliver(s, 2, checked_hp(s, UPDATE(3), 5));
    CU_ASSERT_EQUAL(stats_of(s).checksum_failures, 0);

    CU_ASSERT(cw_client_corrupt(s->client, 7, "hp"));
    deliver(s, 4, checked_hp(s, UPDATE(3), 6));
    CU_ASSERT(stats_of(s).checksum_failures == 1 && stats_of(s).refreshes == 1);
    /* It leaves before the answer, so it must ask again when it returns. */
    deliver(s, 5, GONE(LEAVE, 7));
    deliver(s, 6, RETURN(7, 4));
    CU_ASSERT_EQUAL(stats_of(s).refreshes, 2);
    put_value(s, "hp", integer(6));
    deliver(s, 7, checked_hp(s, ENTER(7, 4, .version = 1), 6));
    CU_ASSERT(told(s, "enter 7; set 7 hp; leave 7; enter 7; set 7 hp; "));
    CU_ASSERT(number_of(s, 7, "hp") == 6 && stats_of(s).refreshes == 2);
    stage_close(s);
}

static void test_a_parcel_counts_as_the_packet_that_completes_it(void) {
    stage *s = stage_open(NULL);
    cw_value tiles = cw_value_of_items(CW_VALUE_LIST, 3000);
    for (uint32_t i = 0; i < tiles.count; i++) {
        tiles.items[i] = integer(i);
    }
    put_value(s, "tiles", tiles);
    put_record(s, ENTER(7, 3));
    cw_buffer parcel = take_packet(s);
    cw_parcel_sender sender = {0};
    cw_parcel_sender_add(&sender, cw_buffer_bytes(&parcel), 0);
    Cw__Fragment fragment;
    for (uint32_t sequence = 1; cw_parcel_sender_next(&sender, 1000, sequence, &fragment);) {
        CU_ASSERT(told(s, ""));
        Cw__Update update = CW__UPDATE__INIT;
        update.n_fragments = 1;
        update.fragments = (Cw__Fragment *[]){&fragment};
        cw_buffer packet = {0};
        cw_message_pack(&packet, &update.base);
        CU_ASSERT(deliver_packet(s, ++sequence, &packet));
        cw_buffer_free(&packet);
    }
    deliver(s, 3, GONE(DROP, 7));
    CU_ASSERT(told(s, "enter 7; "));
    CU_ASSERT_EQUAL(tile_count(s), 3000);
    cw_parcel_sender_free(&sender);
    cw_buffer_free(&parcel);
    stage_close(s);
}

/* ---- Garbage ---- */

static void test_a_record_that_does_not_decode_changes_nothing(void) {
    stage *s = stage_open(NULL);
    deliver(s, 1, ENTER(7, 3));
    put_value(s, "hp", integer(9));
    cw_change_write(&s->changes, (cw_change){.property = 99});
    put_record(s, UPDATE(3, .has_motion = true, .motion.position.x = 50));
    put_value(s, "hp", integer(9));
    cw_call_write(&s->calls, (cw_call){.number = 1});
    put_record(s, UPDATE(3));
    put_record(s, (cw_record){.kind = CW_RECORD_ENTER, .id = 8, .wire_type = SPARK});
    put_record(s, (cw_record){.kind = CW_RECORD_ENTER, .id = 8, .wire_type = 1000});
    deliver(s, 2, ENTER(9, 4));
    cw_pose pose;
    cw_client_latest_pose(s->client, 7, &pose);
    CU_ASSERT(told(s, "enter 7; enter 9; "));
    CU_ASSERT(number_of(s, 7, "hp") == 5 && pose.position[0] == 0);
    CU_ASSERT_EQUAL(stats_of(s).bad_records, 4);

    cw_write_u8(&s->records, 7);
    CU_ASSERT_FALSE(deliver(s, 3, ENTER(10, 5)));
    stage_close(s);
}

static cw_buffer random_packet(stage *s, cw_random *random) {
    for (int i = 0; i < 3; i++) {
        cw_record record = {.kind = cw_random_below(random, CW_RECORD_DESTROY + 1),
                            .id = 1 + cw_random_below(random, 6),
                            .alias = cw_random_below(random, 6),
                            .wire_type = cw_random_below(random, 8) ? CRATE : AVATAR,
                            .has_owner = !cw_random_below(random, 9),
                            .has_motion = true,
                            .motion = {.velocity.x = 3, .vehicle = cw_random_below(random, 7)},
                            .version = s->tick};
        put_value(s, "bag", LIST(item("axe", 1)));
        if (record.kind != CW_RECORD_ENTER) {
            put_edit(s, "tiles", 0, list_of(NULL, 0), append_at(0, 1));
        }
        put_ping(s, s->tick, 1);
        put_record(s, record);
    }
    cw_buffer packet = take_packet(s);
    for (uint32_t flips = cw_random_below(random, 3); flips--;) {
        packet.data[cw_random_below(random, (uint32_t)packet.size)] =
            (uint8_t)cw_random_next(random);
    }
    return packet;
}

static bool is_sound(const stage *s, int32_t id) {
    cw_pose pose;
    cw_client_pose(s->client, id, &pose);
    bool ok = isfinite(pose.position[0]) && isfinite(pose.yaw);
    const char *name;
    for (uint32_t i = 0; (name = cw_client_property_name(s->client, id, i)); i++) {
        cw_data data = cw_client_property(s->client, id, name);
        ok = ok && cw_value_check(data.type, data.value, NULL);
    }
    return ok;
}

static void note_leave(void *context, cw_client *client, const cw_event *event) {
    (void)client;
    if (event->kind == CW_EVENT_LEAVE) {
        *(uint64_t *)context = event->bytes;
    }
}

static void test_a_leave_says_what_its_record_cost(void) {
    stage *s = stage_open(NULL);
    uint64_t bytes = 0, sequence = 0;
    cw_client_listen(s->client, note_leave, &bytes);
    const cw_record endings[] = {GONE(LEAVE, 7), GONE(DROP, 300), GONE(DESTROY, 70000)};
    for (uint32_t i = 0; i < CW_COUNT_OF(endings); i++) {
        deliver(s, ++sequence, ENTER(endings[i].id, i + 1, .version = 1));
        uint64_t before = stats_of(s).record_bytes;
        deliver(s, ++sequence, endings[i]);
        CU_ASSERT(bytes > 0 && bytes == stats_of(s).record_bytes - before);
    }
    deliver(s, ++sequence, ENTER(9, 4, .version = 1));
    stage_close(s);
    CU_ASSERT_EQUAL(bytes, 0);
}

static void count_presence(void *context, cw_client *client, const cw_event *event) {
    (void)client;
    *(uint32_t *)context += (event->kind == CW_EVENT_ENTER) - (event->kind == CW_EVENT_LEAVE);
}

static void test_mangled_packets_leave_every_entity_sound(void) {
    stage *s = stage_open(NULL);
    cw_random random = {1};
    uint32_t in_world = 0, faults = 0;
    cw_client_listen(s->client, count_presence, &in_world);
    for (s->tick = 10; s->tick < 20000; s->tick++) {
        cw_buffer packet = random_packet(s, &random);
        deliver_packet(s, s->tick - cw_random_below(&random, 5), &packet);
        cw_buffer_free(&packet);
        advance(s, TICK);
        uint32_t count = cw_client_count(s->client, CW_LIST_ACTIVE);
        faults += count != in_world;
        faults += count && !is_sound(s, cw_client_entity_at(s->client, CW_LIST_ACTIVE,
                                                            cw_random_below(&random, count)));
    }
    CU_ASSERT_EQUAL(faults, 0);
    CU_ASSERT(stats_of(s).bad_records > 1000 && stats_of(s).enters > 1000);
    stage_close(s);
    CU_ASSERT_EQUAL(in_world, 0);
}

CW_TEST_MAIN(CW_TEST(test_every_order_with_drops_and_duplicates),
             CW_TEST(test_F4_a_return_that_overtakes_its_leave_keeps_one_current_copy),
             CW_TEST(test_F8_an_entity_that_takes_an_alias_inherits_nothing),
             CW_TEST(test_F18_an_update_for_a_stranger_is_skipped),
             CW_TEST(test_markers_outlive_the_replay_window_and_then_expire),
             CW_TEST(test_F15_F16_hooks_see_the_whole_record),
             CW_TEST(test_F27_repeated_edits_and_calls_run_once_across_the_wrap),
             CW_TEST(test_an_edit_that_does_not_fit_undoes_its_record_and_asks_once),
             CW_TEST(test_a_checksum_finds_a_corrupt_value_and_a_refresh_repairs_it),
             CW_TEST(test_a_parcel_counts_as_the_packet_that_completes_it),
             CW_TEST(test_a_record_that_does_not_decode_changes_nothing),
             CW_TEST(test_a_leave_says_what_its_record_cost),
             CW_TEST(test_mangled_packets_leave_every_entity_sound))
