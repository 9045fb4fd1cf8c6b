/* One client's witness in a cluster, with no cell around it, so that a test chooses each fate. */
#include "common/wire/protocol.h"
#include "server/witness/relocation.h"
#include "server/witness/state.h"
#include "tests/unit/support/suite.h"

enum {
    PLAYER = 1,
    IDLE,
    CACHED,
    LEAVING,
    LARGE,
    WALKER,
    ID_END,
};

enum {
    TICK_RATE = 10,
    MOST_TYPES = 32,
    MAX_CLIENTS = 100,
    CACHE_ENTITIES = 8,
    FILLER = 'x', /* of a parcel, whose bits are not worth flipping */
};

typedef struct scene {
    const cw_schema *schema;
    cw_replicator *replicator;
    cw_replica *replicas[ID_END];
    cw_motion poses[ID_END];
    cw_witness *witness;
    cw_link to_gateway;
    uint64_t tick;
    cw_u32_array tickets; /* whose fates are untold */
    cw_buffer updates;    /* all that was sent */
} scene;

static cw_schema *load_schema(void) {
    cw_problems problems = {0};
    cw_schema *schema = cw_schema_load("tests/world/lab", &problems);
    cw_problems_free(&problems);
    return schema;
}

static cw_replica *find(void *context, uint32_t id) {
    return id < ID_END ? ((scene *)context)->replicas[id] : NULL;
}

static void on_witnessed(void *context, cw_replica *replica, bool is_witnessed) {
    (void)context, (void)replica, (void)is_witnessed;
}

static void open_scene(scene *world, const cw_schema *schema) {
    *world = (scene){.schema = schema};
    world->replicator = cw_replicator_create(&(cw_replicator_config){
        .to_gateway = &world->to_gateway,
        .tick_rate = TICK_RATE,
        .tolerance = 0.1,
        .bytes_per_second = 65536,
        .max_clients = MAX_CLIENTS,
        .cache_entities = CACHE_ENTITIES,
        .cache_seconds = 60,
        .timeout_seconds = 30,
        .is_clustered = true,
        .find = find,
        .on_witnessed = on_witnessed,
        .context = world,
    });
    for (uint32_t id = PLAYER; id < ID_END; id++) {
        world->replicas[id] = cw_replica_create(world->replicator, cw_find_type(schema, "Probe"),
                                                id, 1, &world->poses[id]);
    }
}

static void close_scene(scene *world) {
    if (world->witness) {
        cw_witness_destroy(world->witness);
    }
    for (uint32_t id = PLAYER; id < ID_END; id++) {
        if (world->replicas[id]) {
            cw_replica_destroy(world->replicas[id]);
            cw_replica_release(world->replicas[id]);
        }
    }
    cw_replicator_destroy(world->replicator);
    cw_link_free(&world->to_gateway);
    cw_array_free(&world->tickets);
    cw_buffer_free(&world->updates);
}

static void tick(scene *world) {
    cw_replicate(world->replicator, ++world->tick);
    for (cw_link_message out; cw_link_receive(&world->to_gateway, &out);) {
        if (out.kind == CW_LINK_UPDATE) {
            cw_array_push(&world->tickets, out.ticket);
            cw_write_bytes(&world->updates, out.body.data, out.body.size);
        }
    }
}

static void deliver(scene *world) {
    for (uint32_t i = 0; i < world->tickets.count; i++) {
        cw_witness_delivered(world->witness, world->tickets.items[i], 0);
    }
    world->tickets.count = 0;
}

static void run(scene *world, unsigned ticks) {
    for (deliver(world); ticks; ticks--) {
        tick(world);
        deliver(world);
    }
}

static void set_in_range(scene *world, uint32_t id, bool holds) {
    cw_witness_set_reason(world->witness, world->replicas[id], CW_SEEN_IN_RANGE, holds);
}

static void set_label(scene *world, uint32_t id, const char *text) {
    const cw_property *label = cw_find_property(world->replicas[id]->type, "label");
    cw_value value = cw_value_of_bytes(CW_VALUE_TEXT, text, strlen(text));
    CU_ASSERT(cw_replica_set(world->replicas[id], label->index, &value, NULL));
    cw_value_free(&value);
}

static void set_speed(scene *world, double speed) {
    world->poses[WALKER].velocity.x = speed;
    cw_replica_resend_motion(world->replicas[WALKER]);
}

/* The client has all in view, and has lost nothing for long enough to be sent quiet motions. */
static void log_in(scene *world) {
    uint32_t wire_types[MOST_TYPES] = {0};
    cw_client_identity client = {1, wire_types, world->schema->type_count, true};
    world->witness = cw_witness_create(world->replicas[PLAYER], client, false);
    for (uint32_t id = IDLE; id < ID_END; id++) {
        set_in_range(world, id, true);
    }
    /* So slow that standing still needs no correction. */
    set_speed(world, 0.004);
    for (int i = 0; i < 4 * TICK_RATE; i++) {
        cw_witness_correct(world->witness);
        run(world, 1);
    }
}

static bool was_sent(const scene *world, const char *text) {
    size_t size = strlen(text);
    for (size_t at = 0; at + size <= world->updates.size; at++) {
        if (!memcmp(world->updates.data + at, text, size)) {
            return true;
        }
    }
    return false;
}

static void test_a_change_is_sent_on_whichever_tick_a_quiet_motion_is_given_up(void) {
    cw_schema *schema = load_schema();
    for (unsigned wait = 0; wait < 15 * TICK_RATE; wait++) {
        scene world;
        open_scene(&world, schema);
        log_in(&world);
        set_speed(&world, 0.008);
        tick(&world);
        world.tickets.count = 0; /* its fate is never told */
        run(&world, wait);
        set_label(&world, WALKER, "changed");
        run(&world, 3);
        CU_ASSERT(was_sent(&world, "changed"));
        close_scene(&world);
    }
    cw_schema_free(schema);
}

/* With a pair of each kind, a parcel under way, and a quiet motion in flight. */
static void write_busy_witness(scene *world, cw_buffer *out) {
    log_in(world);
    set_in_range(world, CACHED, false);
    run(world, 2);
    char text[CW_MAX_PAYLOAD_SIZE + 1] = {0};
    memset(text, FILLER, CW_MAX_PAYLOAD_SIZE);
    set_label(world, LARGE, text);
    set_in_range(world, LEAVING, false);
    set_speed(world, 0.008);
    tick(world);
    cw_witness_write(world->witness, out);
}

static void end_entities(scene *world) {
    for (uint32_t id = IDLE; id < ID_END; id++) {
        cw_replica_destroy(world->replicas[id]);
        cw_replica_release(world->replicas[id]);
        world->replicas[id] = NULL;
    }
}

/* False if the bytes are refused. Otherwise its client must come to see nothing. */
static bool arrive(const scene *source, cw_bytes bytes, bool hides_first) {
    scene world;
    open_scene(&world, source->schema);
    cw_replicator_skip_to(world.replicator, world.tick = source->tick);
    cw_witness_arrival arrival = {world.schema, world.replicas[PLAYER], find, &world};
    cw_reader reader = cw_reader_of(bytes);
    world.witness = cw_witness_read(&arrival, &reader);
    bool has_arrived = world.witness != NULL;
    if (has_arrived) {
        for (uint32_t i = 0; i < source->tickets.count; i++) {
            cw_array_push(&world.tickets, source->tickets.items[i]);
        }
        cw_witness_review(world.witness);
        cw_witness_set_layers(world.witness, hides_first ? 0 : 1);
        run(&world, 2);
        end_entities(&world);
        run(&world, TICK_RATE + 2);
        for (uint32_t id = IDLE; id < ID_END; id++) {
            CU_ASSERT(!cw_witness_sees(world.witness, id));
        }
    }
    close_scene(&world);
    return has_arrived;
}

static void test_a_witness_that_arrives_with_any_bit_wrong_is_refused_or_sound(void) {
    cw_schema *schema = load_schema();
    scene source;
    open_scene(&source, schema);
    cw_buffer written = {0};
    write_busy_witness(&source, &written);
    CU_ASSERT(arrive(&source, cw_buffer_bytes(&written), false));
    unsigned refused = 0;
    for (size_t at = 0; at < written.size; at++) {
        for (unsigned bit = 0; bit < 8 && written.data[at] != FILLER; bit++) {
            written.data[at] ^= 1U << bit;
            refused += !arrive(&source, cw_buffer_bytes(&written), false) ||
                       !arrive(&source, cw_buffer_bytes(&written), true);
            written.data[at] ^= 1U << bit;
        }
    }
    CU_ASSERT(refused > 0);
    cw_buffer_free(&written);
    close_scene(&source);
    cw_schema_free(schema);
}

static void test_a_full_server_reserves_what_its_caches_can_hold(void) {
    cw_schema *schema = load_schema();
    scene world;
    open_scene(&world, schema);
    uint32_t wire_types[MOST_TYPES] = {0};
    cw_replica *players[MAX_CLIENTS];
    cw_witness *witnesses[MAX_CLIENTS];
    for (uint32_t i = 0; i < MAX_CLIENTS; i++) {
        players[i] = cw_replica_create(world.replicator, world.replicas[PLAYER]->type, ID_END + i,
                                       1, &world.poses[PLAYER]);
        cw_client_identity client = {i + 1, wire_types, schema->type_count, true};
        witnesses[i] = cw_witness_create(players[i], client, false);
    }
    CU_ASSERT_EQUAL(world.replicator->cache_entries.capacity, MAX_CLIENTS * CACHE_ENTITIES);
    for (uint32_t i = 0; i < MAX_CLIENTS; i++) {
        cw_witness_destroy(witnesses[i]);
        cw_replica_destroy(players[i]);
        cw_replica_release(players[i]);
    }
    close_scene(&world);
    cw_schema_free(schema);
}

CW_TEST_MAIN(CW_TEST(test_a_full_server_reserves_what_its_caches_can_hold),
             CW_TEST(test_a_change_is_sent_on_whichever_tick_a_quiet_motion_is_given_up),
             CW_TEST(test_a_witness_that_arrives_with_any_bit_wrong_is_refused_or_sound))
