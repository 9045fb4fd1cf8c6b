#include "common/core/random.h"
#include "tests/unit/store/rig.h"

static void tick(rig *self, cw_time now) {
    cw_store_submit(self->store, now);
    cw_store_poll(self->store, now + 1);
}

static void test_a_delayed_batch_commits_late_and_a_restart_drops_it(void) {
    rig *self = rig_create_simulated();
    int64_t id = ask(self, create_hero(self, "ann")).id;
    cw_store_set_delay(self->store, 100);
    for (int64_t now = 10; now <= 20; now += 10) {
        cw_store_message write = set_number(self, id, GOLD, now);
        write.ticket = (uint64_t)now;
        tell(self, write);
        tick(self, now);
    }
    cw_store_poll(self->store, 109);
    CU_ASSERT(next_reply(self).ticket == 0 && cw_store_get_stats(self->store).lag == 99);
    cw_store_poll(self->store, 110);
    CU_ASSERT(next_reply(self).ticket == 10 && cw_store_get_stats(self->store).lag == 90);
    CU_ASSERT(cw_store_restart(self->store, self->schema, NULL));
    CU_ASSERT_EQUAL(stored_number(self, id, GOLD), 10);
    CHECK_STATUS(self, CW_STORE_OK, .kind = CW_STORE_LOAD, .id = id);
    rig_free(self);
}

static void test_a_long_outage_takes_bounded_memory_and_keeps_the_newest_values(void) {
    enum {
        HEROES = 20,
        LIMIT = 50000,
        TICKS = 3000
    };
    rig *self = rig_create_simulated();
    self->backlog_limit = LIMIT;
    rig_reopen(self, NULL);
    int64_t expected[HEROES + 1][GUILD + 1] = {{0}};
    for (int id = 1; id <= HEROES; id++) {
        ask(self, create_hero(self, ""));
        expected[id][GOLD] = 5;
    }
    cw_store_set_failure(self->store, "disk full");
    cw_random random = {1};
    uint64_t largest = 0, asked = 0, given_up = 0, confirmed = 0;
    for (int64_t now = 1; now <= TICKS; now++) {
        for (int i = 0; i < 5; i++) {
            int64_t id = 1 + (int64_t)(cw_random_next(&random) % HEROES);
            uint32_t property = cw_random_next(&random) % 2 ? GOLD : GUILD;
            cw_store_message write = set_number(self, id, property, now);
            write.ticket = cw_random_next(&random) % 20 == 0;
            asked += write.ticket;
            expected[id][property] = now;
            tell(self, write);
        }
        cw_store_set_failure(self->store, now < TICKS ? "disk full" : NULL);
        tick(self, now);
        uint64_t backlog = cw_store_get_stats(self->store).backlog;
        largest = backlog > largest ? backlog : largest;
        for (cw_store_message reply; cw_store_receive(self->store, CW_STORE_CELL, &reply);) {
            given_up += reply.ticket && reply.status == CW_STORE_UNAVAILABLE;
            confirmed += reply.ticket && reply.status == CW_STORE_OK;
            CU_ASSERT(now == TICKS || !confirmed);
        }
    }
    CU_ASSERT(largest > LIMIT && largest < (uint64_t)3 * LIMIT);
    CU_ASSERT(given_up && confirmed && given_up + confirmed == asked);
    for (int id = 1; id <= HEROES; id++) {
        CU_ASSERT_EQUAL(stored_number(self, id, GOLD), expected[id][GOLD]);
        CU_ASSERT_EQUAL(stored_number(self, id, GUILD), expected[id][GUILD]);
    }
    rig_free(self);
}

static void test_a_damaged_layout_is_refused_or_usable(void) {
    rig *self = rig_create_simulated();
    cw_buffer layout = {0};
    cw_layout_write(&self->schema->types[CHEST], NULL, &layout);
    uint32_t refused = 0;
    for (size_t i = 0; i < layout.size * 256; i++) {
        cw_bytes damaged = cw_arena_copy_bytes(&self->arena, cw_buffer_bytes(&layout));
        ((uint8_t *)damaged.data)[i / 256] = (uint8_t)i;
        cw_reader reader = cw_reader_of(damaged);
        cw_layout read = cw_layout_read(&reader, &self->arena);
        refused += reader.failed;
        if (read.count) {
            cw_reader bytes = cw_reader_of(TEXT("\1\3gem\3"));
            cw_value value = cw_value_decode(read.properties[0].type, &bytes);
            CU_ASSERT(bytes.failed || cw_value_check(read.properties[0].type, &value, NULL));
            cw_value_free(&value);
        }
    }
    CU_ASSERT(refused > 0);
    cw_buffer_free(&layout);
    rig_free(self);
}

CW_TEST_MAIN(CW_TEST(test_a_delayed_batch_commits_late_and_a_restart_drops_it),
             CW_TEST(test_a_long_outage_takes_bounded_memory_and_keeps_the_newest_values),
             CW_TEST(test_a_damaged_layout_is_refused_or_usable))
