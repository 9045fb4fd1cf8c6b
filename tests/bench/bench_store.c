/* How many changed entities a second the store commits, and how far it lags at a steady rate.
 *
 *     bench_store WORLD FOLDER [SECONDS]
 *
 * WORLD is tests/unit/store/world, and FOLDER is new. With CELLWRIGHT_TEST_POSTGRES it uses that
 * empty database. */
#include <poll.h>
#include <stdio.h>
#include <uv.h>

#include "server/store/part.h"
#include "server/store/store.h"

#define PATIENCE (60 * CW_SECOND)

enum {
    ENTITIES = 10000,
    TICKS_PER_SECOND = 10,
    STATE_SIZE = 200, /* stands for the properties that do not change */
};

typedef struct bench {
    cw_store *store;
    const cw_entity_type *type;
    const cw_property *gold;
    int64_t writes;
} bench;

static cw_time now(void) {
    return (cw_time)(uv_hrtime() / 1000);
}

static bool create_all(bench *self) {
    static const uint8_t state[STATE_SIZE];
    cw_buffer patch = {0};
    cw_patch_state(&patch, (cw_bytes){state, sizeof state});
    for (int i = 0; i < ENTITIES; i++) {
        cw_store_send(self->store,
                      &(cw_store_message){.kind = CW_STORE_CREATE,
                                          .id = cw_store_new_id(self->store),
                                          .type = self->type->index,
                                          .is_patch = true,
                                          .parts[CW_ROLE_CELL] = cw_buffer_bytes(&patch)});
    }
    cw_buffer_free(&patch);
    return cw_store_drain(self->store, PATIENCE, NULL);
}

/* A stride spreads each tick's rows over the table. */
static int64_t id_of_write(int64_t write) {
    return 1 + write * 7919 % ENTITIES;
}

static void change_a_share(bench *self) {
    cw_buffer patch = {0};
    for (int i = 0; i < ENTITIES / TICKS_PER_SECOND; i++) {
        patch.size = 0;
        cw_patch_value(&patch, self->gold, &(cw_value){CW_VALUE_INT, .integer = ++self->writes});
        cw_store_send(self->store,
                      &(cw_store_message){.kind = CW_STORE_WRITE,
                                          .id = id_of_write(self->writes),
                                          .epoch = CW_STORE_FIRST_EPOCH,
                                          .type = self->type->index,
                                          .is_patch = true,
                                          .parts[CW_ROLE_CELL] = cw_buffer_bytes(&patch)});
    }
    cw_buffer_free(&patch);
}

/* Returns the longest time from a tick to its commit. */
static cw_time run_steadily(bench *self, int ticks) {
    cw_time start = now(), longest = 0;
    for (int tick = 1; tick <= ticks; tick++) {
        change_a_share(self);
        cw_store_submit(self->store, now());
        do {
            poll(NULL, 0, 1);
            cw_store_poll(self->store, now());
            cw_time lag = cw_store_get_stats(self->store).lag;
            longest = lag > longest ? lag : longest;
        } while (now() < start + tick * CW_SECOND / TICKS_PER_SECOND);
    }
    return longest;
}

/* With a commit for each tick, so that no two changes merge. */
static double run_flat_out(bench *self, int ticks) {
    cw_time start = now();
    int64_t before = self->writes;
    for (int tick = 0; tick < ticks; tick++) {
        change_a_share(self);
        cw_store_drain(self->store, PATIENCE, NULL);
    }
    return (double)(self->writes - before) / cw_time_to_seconds(now() - start);
}

static bool holds_last_write(bench *self) {
    cw_store_message row = {
        .kind = CW_STORE_PEEK, .id = id_of_write(self->writes), .type = self->type->index};
    cw_store_send(self->store, &row);
    cw_value *values = cw_alloc(self->type->property_count, sizeof *values);
    cw_bytes state;
    bool is_held =
        cw_store_drain(self->store, PATIENCE, NULL) &&
        cw_store_receive(self->store, CW_STORE_CELL, &row) &&
        cw_part_read(self->type, CW_ROLE_CELL, row.parts[CW_ROLE_CELL], &state, values) &&
        values[self->gold->index].integer == self->writes;
    for (uint32_t i = 0; i < self->type->property_count; i++) {
        cw_value_free(&values[i]);
    }
    free(values);
    return is_held && !cw_store_get_stats(self->store).refusals;
}

int main(int argc, char **argv) {
    cw_problems problems = {0};
    cw_schema *schema = argc > 2 ? cw_schema_load(argv[1], &problems) : NULL;
    cw_problems_free(&problems);
    bench self = {.type = schema ? cw_find_type(schema, "Hero") : NULL};
    if (!self.type) {
        fputs("usage: bench_store tests/unit/store/world FOLDER [SECONDS]\n", stderr);
        return 2;
    }
    self.gold = cw_find_property(self.type, "gold");
    int ticks = (int)(TICKS_PER_SECOND * (argc > 3 ? strtod(argv[3], NULL) : 10));
    cw_store_config config = {
        .schema = schema, .folder = argv[2], .url = getenv("CELLWRIGHT_TEST_POSTGRES")};
    cw_error error = {"the store does not hold what was written"};
    self.store = cw_store_open(&config, &error);
    bool is_sound = self.store && create_all(&self);
    if (is_sound) {
        cw_time lag = run_steadily(&self, ticks);
        double rate = run_flat_out(&self, ticks);
        printf("{\"longest_lag_ms\": %.0f, \"most_changes_per_second\": %.0f}\n",
               1000 * cw_time_to_seconds(lag), rate);
        is_sound = holds_last_write(&self);
    }
    if (!is_sound) {
        fprintf(stderr, "%s\n", error.message);
    }
    cw_store_close(self.store);
    cw_schema_free(schema);
    return !is_sound;
}
