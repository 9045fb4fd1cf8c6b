/* A client's own copy of a level: what it may read, what it shares, and finding what is near. */
#include "common/core/random.h"
#include "tests/unit/client/stage.h"

#define HALL "levels/hall.map"

static cw_whereabouts in_level(const char *name) {
    cw_problems problems = {0};
    cw_level *level = cw_level_load(WORLD "/" HALL, NULL, &problems);
    cw_whereabouts told = {.radius = 50,
                           .level = {(const uint8_t *)name, strlen(name)},
                           .options = {level->units_per_metre, level->game},
                           .has_client_only = true};
    memcpy(told.digest, level->digest, sizeof told.digest);
    cw_level_free(level);
    cw_problems_free(&problems);
    return told;
}

static bool tell(stage *s, uint64_t sequence, uint32_t space, cw_whereabouts told) {
    cw_buffer encoded = {0};
    cw_whereabouts_write(&encoded, &told);
    cw_record record = player_record(CW_RECORD_ENTER, space, 0, (cw_vec3){0});
    record.whereabouts = cw_buffer_bytes(&encoded);
    bool is_accepted = deliver(s, sequence, record);
    cw_buffer_free(&encoded);
    advance(s, TICK);
    return is_accepted;
}

static void test_placed_entities_have_their_keys_and_bad_ones_are_reported(void) {
    stage *s = stage_open(NULL);
    tell(s, 1, 1, in_level(HALL));
    CU_ASSERT(told(s, "enter 1; level 0; enter -1; enter -2; "));
    CU_ASSERT_STRING_EQUAL(cw_client_level(s->client), HALL);
    CU_ASSERT_EQUAL(cw_client_view_radius(s->client), 50);
    CU_ASSERT(number_of(s, -1, "hp") == 40 && number_of(s, -2, "hp") == 5);
    CU_ASSERT(has_logged(s, "hp of the Crate on line 10 is left out: it is not a number"));
    CU_ASSERT_STRING_EQUAL(cw_client_key(s->client, -2, "HP"), "plenty");
    CU_ASSERT_STRING_EQUAL(cw_client_key_name(s->client, -2, 3), "client_only");
    CU_ASSERT(!cw_client_key_name(s->client, -2, 4) && !cw_client_key(s->client, 1, "hp"));
    cw_entity_info info;
    CU_ASSERT(cw_client_entity_info(s->client, -1, &info) && !strcmp(info.classname, "Crate"));
    stage_close(s);
}

static void test_space_data_reads_by_key_and_in_order(void) {
    stage *s = stage_open(NULL);
    cw_space_datum datum;
    CU_ASSERT(!cw_client_space_data(s->client, "", &datum));
    cw_bytes data = cw_bytes_of_text("\3sky\5clear\2sk\1?");
    tell(s, 1, 1, (cw_whereabouts){.radius = 50, .space_data = data});
    CU_ASSERT(cw_client_space_data(s->client, "sk", &datum) && *datum.value == '?');
    CU_ASSERT(cw_client_space_data(s->client, "sky", &datum) && datum.value_size == 5 &&
              !memcmp(datum.value, "clear", 5));
    CU_ASSERT(!cw_client_space_data(s->client, "skye", &datum) && !datum.value);
    CU_ASSERT(cw_client_space_data_at(s->client, 1, &datum) && datum.key_size == 2);
    CU_ASSERT(!cw_client_space_data_at(s->client, 2, &datum));
    tell(s, 2, 2, (cw_whereabouts){.radius = 50});
    CU_ASSERT(!cw_client_space_data_at(s->client, 0, &datum));
    stage_close(s);
}

static void test_a_late_packet_does_not_bring_back_the_old_level(void) {
    stage *s = stage_open(NULL);
    tell(s, 1, 1, in_level(HALL));
    tell(s, 3, 2, (cw_whereabouts){.radius = 50});
    tell(s, 2, 1, in_level(HALL));
    CU_ASSERT(told(s, "enter 1; level 0; enter -1; enter -2; leave -2; forget -2; leave -1; "
                      "forget -1; level 0; "));
    CU_ASSERT_PTR_NULL(cw_client_level(s->client));
    stage_close(s);
}

static void test_it_goes_on_without_a_level_that_it_cannot_or_may_not_read(void) {
    static const char *const cases[][2] = {
        {"levels/none.map", "no such file"},
        {"../world/" HALL, "escapes the world's folder"},
        {"/" HALL, "escapes the world's folder"},
        {HALL "\n", "control character"},
        {"world.toml", "world.toml"},
        {HALL, "is not the same as the server's file"},
    };
    stage *s = stage_open(NULL);
    for (size_t i = 0; i < CW_COUNT_OF(cases); i++) {
        stage_reset(s);
        cw_whereabouts whereabouts = in_level(cases[i][0]);
        whereabouts.digest[0] ^= i == CW_COUNT_OF(cases) - 1;
        tell(s, 1, 1, whereabouts);
        size_t logged = s->logged.size;
        advance(s, TICK);
        CU_ASSERT(has_logged(s, "going on without the level") && has_logged(s, cases[i][1]));
        CU_ASSERT(told(s, "enter 1; level 0; ") && s->logged.size == logged);
    }
    stage_close(s);
}

static void test_impossible_whereabouts_are_malformed(void) {
    stage *s = stage_open(NULL);
    cw_whereabouts whereabouts = in_level(HALL);
    whereabouts.options.units_per_metre = NAN;
    CU_ASSERT_FALSE(tell(s, 1, 1, whereabouts));
    CU_ASSERT_FALSE(tell(s, 2, 1, (cw_whereabouts){.radius = 1e6}));
    CU_ASSERT(told(s, ""));
    stage_close(s);
}

static void test_a_level_is_read_once_and_only_when_it_is_needed(void) {
    stage *s = stage_open(NULL);
    cw_levels *levels = s->definitions->levels;
    cw_whereabouts whereabouts = in_level(HALL);
    whereabouts.has_client_only = false;
    tell(s, 1, 1, whereabouts);
    CU_ASSERT_EQUAL(cw_levels_read_count(levels), 0);
    for (int client = 0; client < 10; client++) {
        stage_reset(s);
        tell(s, 1, 1, in_level(HALL));
        CU_ASSERT_EQUAL(cw_client_count(s->client, CW_LIST_ACTIVE), 3);
    }
    CU_ASSERT_EQUAL(cw_levels_read_count(levels), 1);

    /* Of those that nobody is in, the last four stay. */
    static const uint32_t skills[] = {1, 2, 3, 4, 5, 2, 0, 1};
    for (size_t i = 0; i < CW_COUNT_OF(skills); i++) {
        whereabouts.skill = skills[i];
        cw_levels_release(levels, cw_levels_acquire(levels, &whereabouts));
    }
    CU_ASSERT_EQUAL(cw_levels_read_count(levels), 7);
    stage_close(s);
}

static void test_a_query_finds_what_a_scan_does(void) {
    enum {
        COUNT = 2000
    };
    stage *s = stage_open(NULL);
    cw_random random = {1};
    cw_level_entity *placed = cw_alloc(COUNT, sizeof *placed);
    for (int i = 0; i < COUNT; i++) {
        placed[i].classname = "Spark";
        placed[i].origin.x = cw_random_below(&random, 400) - 200.0;
        placed[i].origin.z = cw_random_below(&random, 400) - 200.0;
    }
    cw_level level = {.entities = placed, .entity_count = COUNT};
    cw_scenery scenery = cw_scenery_of(&level, s->schema, (cw_placement_rules){0});
    CU_ASSERT_EQUAL_FATAL(scenery.props.count, COUNT);
    uint32_t wrong = 0;
    for (int radius = 0; radius < 300; radius++) {
        cw_u32_array found = {0};
        cw_vec3 centre = placed[radius].origin;
        cw_scenery_query(&scenery, centre, radius, &found);
        uint32_t at = 0;
        for (uint32_t i = 0; i < COUNT; i++) {
            if (cw_prop_is_within(&scenery.props.items[i], centre, radius)) {
                wrong += at >= found.count || found.items[at++] != i;
            }
        }
        wrong += !at || at != found.count;
        cw_array_free(&found);
    }
    CU_ASSERT_EQUAL(wrong, 0);
    cw_scenery_free(&scenery);
    free(placed);
    stage_close(s);
}

CW_TEST_MAIN(CW_TEST(test_placed_entities_have_their_keys_and_bad_ones_are_reported),
             CW_TEST(test_space_data_reads_by_key_and_in_order),
             CW_TEST(test_a_late_packet_does_not_bring_back_the_old_level),
             CW_TEST(test_it_goes_on_without_a_level_that_it_cannot_or_may_not_read),
             CW_TEST(test_impossible_whereabouts_are_malformed),
             CW_TEST(test_a_level_is_read_once_and_only_when_it_is_needed),
             CW_TEST(test_a_query_finds_what_a_scan_does))
