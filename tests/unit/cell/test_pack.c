/* Moving an entity between two cells that have no scripts. */
#include "server/cell/bodies.h"
#include "server/cell/pack.h"
#include "tests/unit/support/suite.h"

enum {
    MOST_TYPES = 32
};

typedef struct fixture {
    cw_schema *schema;
    cw_settings settings;
    cw_link from_gateway, to_gateway;
    uint32_t handled[MOST_TYPES];
    cw_cell *cell;
} fixture;

static void open_world(fixture *world, uint32_t first_number) {
    cw_problems problems = {0};
    *world = (fixture){
        .schema = cw_schema_load("tests/world/vault", &problems),
        .settings = {.tick_rate = 10, .max_entities = 10, .interest.radius = 100},
    };
    cw_problems_free(&problems);
    world->cell = cw_cell_create(&(cw_cell_config){.schema = world->schema,
                                                   .settings = &world->settings,
                                                   .from_gateway = &world->from_gateway,
                                                   .to_gateway = &world->to_gateway,
                                                   .hooks.handled = world->handled,
                                                   .first_number = first_number});
}

static void close_world(fixture *world) {
    cw_cell_destroy(world->cell);
    cw_schema_free(world->schema);
}

static cw_entity *spawn(fixture *world, double x) {
    return cw_cell_spawn(world->cell, cw_find_type(world->schema, "Chest"), CW_DEFAULT_SPACE,
                         (cw_vec3){x, 0, 0}, (cw_direction){0}, NULL);
}

static uint32_t gold_of(const fixture *world) {
    return cw_find_property(cw_find_type(world->schema, "Chest"), "gold")->index;
}

/* A falling cart with a rider, who has a timer and has changed a property twice. */
static uint32_t pack_cart_and_rider(fixture *world, cw_entity **rider, cw_buffer *out) {
    cw_entity *cart = spawn(world, 1);
    cw_body_traits traits = cw_entity_need_body(world->cell, cart)->traits;
    traits.move_type = CW_MOVE_TOSS;
    cw_entity_set_traits(world->cell, cart, &traits);
    cw_entity_set_velocity(world->cell, cart, (cw_vec3){3, 1, 0});
    *rider = spawn(world, 2);
    cw_entity_board(world->cell, *rider, cart, NULL);
    for (int64_t gold = 1; gold <= 2; gold++) {
        cw_replica_set((*rider)->replica, gold_of(world),
                       &(cw_value){.kind = CW_VALUE_INT, .integer = gold}, NULL);
    }
    uint32_t timer = cw_entity_add_timer(world->cell, *rider, 9, 0, (cw_value){0});
    cw_entity_pack(world->cell, *rider, out);
    cw_entity_pack(world->cell, cart, out);
    return timer;
}

static void test_an_entity_keeps_its_id_version_timer_and_ride_in_another_cell(void) {
    fixture from;
    fixture to;
    open_world(&from, 5000);
    open_world(&to, 0);
    cw_buffer bytes = {0};
    cw_entity *original = NULL;
    uint32_t timer = pack_cart_and_rider(&from, &original, &bytes);

    cw_packed_entity packs[2];
    cw_reader reader = cw_reader_of(cw_buffer_bytes(&bytes));
    cw_unpacking terms = {.space = CW_DEFAULT_SPACE};
    for (size_t i = 0; i < 2; i++) {
        CU_ASSERT_FATAL(cw_packed_entity_read(to.schema, NULL, &reader, &packs[i], NULL));
        CU_ASSERT_FATAL(cw_entity_unpack(to.cell, &packs[i], &terms, NULL) != NULL);
    }
    cw_entities_join(to.cell, packs, 2, &terms);
    cw_entity *copy = cw_cell_find(to.cell, original->id);
    CU_ASSERT_FATAL(copy != NULL);
    CU_ASSERT_EQUAL(copy->replica->version, 5002);
    CU_ASSERT_EQUAL(copy->replica->properties[gold_of(&to)].changed, 5002);
    CU_ASSERT_EQUAL(copy->replica->properties[gold_of(&to)].value.integer, 2);
    for (int tick = 0; tick < 5; tick++) {
        cw_cell_tick(from.cell);
        cw_cell_tick(to.cell);
    }
    CU_ASSERT(copy->pose.position.x > 3);
    CU_ASSERT(cw_vec3_is_same(copy->pose.position, original->pose.position));
    CU_ASSERT(cw_entity_add_timer(to.cell, copy, 1, 0, (cw_value){0}) > timer);
    CU_ASSERT(cw_entity_remove_timer(to.cell, copy, timer));
    CU_ASSERT_PTR_NULL(cw_entity_unpack(to.cell, &packs[0], &terms, NULL));

    cw_entity_withdraw(from.cell, original);
    CU_ASSERT_EQUAL(cw_cell_get_stats(from.cell).entities, 1);
    cw_packed_entity_free(&packs[0]);
    cw_packed_entity_free(&packs[1]);
    cw_buffer_free(&bytes);
    close_world(&from);
    close_world(&to);
}

static void test_a_pack_that_is_cut_short_is_refused(void) {
    fixture world;
    open_world(&world, 0);
    cw_buffer bytes = {0};
    cw_entity *rider = NULL;
    pack_cart_and_rider(&world, &rider, &bytes);
    for (size_t size = 0; size <= bytes.size; size++) {
        cw_reader reader = cw_reader_of((cw_bytes){bytes.data, size});
        bool is_whole = true;
        for (int i = 0; i < 2; i++) {
            cw_packed_entity packed;
            is_whole &= cw_packed_entity_read(world.schema, NULL, &reader, &packed, NULL);
            cw_packed_entity_free(&packed);
        }
        CU_ASSERT_EQUAL(is_whole, size == bytes.size);
    }
    cw_buffer_free(&bytes);
    close_world(&world);
}

CW_TEST_MAIN(CW_TEST(test_an_entity_keeps_its_id_version_timer_and_ride_in_another_cell),
             CW_TEST(test_a_pack_that_is_cut_short_is_refused))
