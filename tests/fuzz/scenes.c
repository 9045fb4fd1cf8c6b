#include "tests/fuzz/scenes.h"

#include "client/include/cellwright/client.h"
#include "common/schema/codec.h"
#include "tests/fuzz/stage.h"

enum {
    SCENE_TICKS = 8,
    FRAMES_PER_TICK = 5,
    BEYOND_A_DATAGRAM = 1300,
};

typedef void scene(fuzz_stage *stage, cw_client *client, int tick);

static const cw_property *property(const char *name) {
    return cw_find_property(fuzz_thing(), name);
}

static void set(cw_entity *entity, const char *name, cw_value value) {
    cw_replica_set(entity->replica, property(name)->index, &value, NULL);
    cw_value_free(&value);
}

static void call_client(cw_entity *entity) {
    cw_buffer arguments = {0};
    cw_value_encode(&cw_any_python, &property("data")->default_value, &arguments);
    cw_replica_call(entity->replica, cw_find_method(fuzz_thing(), CW_ROLE_CLIENT, "hear"),
                    cw_buffer_bytes(&arguments), CW_TO_ANY_CLIENT, 0);
    cw_buffer_free(&arguments);
}

/* Each argument is the default of the property that it is named after. */
static void call_cell(cw_client *client, int32_t id, const char *name) {
    const cw_method *method = cw_find_method(fuzz_thing(), CW_ROLE_CELL, name);
    cw_arguments *arguments = cw_arguments_create();
    for (uint32_t i = 0; i < method->argument_count; i++) {
        const cw_property *namesake = property(method->arguments[i].name);
        cw_arguments_add_data(arguments, (cw_data){&namesake->default_value, namesake->type});
    }
    FUZZ_REQUIRE(cw_client_call(client, id, name, arguments));
    cw_arguments_free(arguments);
}

static void change_values(fuzz_stage *stage, cw_client *client, int tick) {
    cw_cell *cell = stage->cell;
    static const char *const names[] = {"style", "vast", "spot", "pair"};
    cw_entity *cart = cw_cell_find(cell, FUZZ_CART);
    const char *name = names[tick % CW_COUNT_OF(names)];
    set(cart, name, cw_value_default(property(name)->type));
    cw_edit edit = {.depth = 2, .path = {0, 1}, .start = 1, .end = 2, .is_slice = tick % 2};
    edit.items = cw_value_of_items(CW_VALUE_LIST, 1 + edit.is_slice);
    for (uint32_t i = 0; i < edit.items.count; i++) {
        edit.items.items[i] = (cw_value){.kind = CW_VALUE_INT, .integer = tick};
    }
    FUZZ_REQUIRE(cw_replica_edit(cart->replica, property("bag")->index, &edit, NULL));
    cw_value_free(&edit.items);
    call_client(cart);
    call_cell(client, tick % 2 ? FUZZ_PLAYER : FUZZ_BIRD, tick % 4 < 2 ? "keep" : "count");
}

static void show_temporary(cw_cell *cell) {
    const cw_entity_type *type = fuzz_thing();
    cw_value values = cw_value_of_items(CW_VALUE_LIST, type->property_count);
    for (uint32_t i = 0; i < values.count; i++) {
        values.items[i] = cw_value_default(type->properties[i].type);
    }
    cw_motion pose = {.position = {1, 1, 1}};
    cw_cell_spawn_temporary(cell, cw_temporary_create(type, &pose, values.items, NULL),
                            CW_DEFAULT_SPACE, pose.position, 1, NULL);
    cw_value_free(&values);
}

static void come_and_go(fuzz_stage *stage, cw_client *client, int tick) {
    cw_cell *cell = stage->cell;
    cw_vec3 place = {tick % 4 < 2 ? 900 : 9, 5, 0};
    cw_entity_teleport(cell, cw_cell_find(cell, FUZZ_BIRD), CW_DEFAULT_SPACE, place,
                       (cw_direction){0});
    if (tick == 1) {
        show_temporary(cell);
        cw_bytes value = cw_bytes_of_text("noon");
        cw_cell_set_space_data(cell, CW_DEFAULT_SPACE, cw_bytes_of_text("hour"), &value);
    } else if (tick == 2) {
        call_cell(client, FUZZ_CART, "vanish");
    } else if (tick == 6) {
        cw_entity_teleport(cell, cw_cell_find(cell, FUZZ_PLAYER), cw_cell_create_space(cell), place,
                           (cw_direction){0});
    }
}

static void move_and_ride(fuzz_stage *stage, cw_client *client, int tick) {
    (void)stage;
    cw_pose pose = {.position = {tick == 2 ? 40 : 0.2 * tick, 0.8, 0}, .yaw = 1};
    FUZZ_REQUIRE(cw_client_move(client, FUZZ_PLAYER, &pose));
    if (tick == 4) {
        call_cell(client, FUZZ_BIRD, "board");
    }
}

static void drive(fuzz_stage *stage, cw_client *client, int tick) {
    (void)stage;
    FUZZ_REQUIRE(cw_client_drive(client, &(cw_drive){{4, 0, -4}, 0.1 * tick, 0.2, tick == 3}));
    if (tick == 5) {
        call_cell(client, FUZZ_PLAYER, "count");
    }
}

static void send_a_parcel(fuzz_stage *stage, cw_client *client, int tick) {
    cw_cell *cell = stage->cell;
    static const char zeros[BEYOND_A_DATAGRAM];
    if (tick == 0) {
        set(cw_cell_find(cell, FUZZ_RIDER), "blob",
            cw_value_of_bytes(CW_VALUE_BYTES, zeros, sizeof zeros));
    } else if (tick == 3) {
        call_cell(client, FUZZ_PLAYER, "vanish");
    }
}

static void watch_a_flock(fuzz_stage *stage, cw_client *client, int tick) {
    (void)tick;
    fuzz_stage_add_flock(stage);
    FUZZ_REQUIRE(cw_client_move(client, FUZZ_PLAYER, &(cw_pose){.position = {0, 0.8, 0}}));
}

static void send_to_stage(void *context, const void *datagram, size_t size) {
    fuzz_stage *stage = context;
    cw_address from = fuzz_address(0);
    cw_gateway_receive(stage->gateway, &from, (cw_bytes){datagram, size}, stage->now);
}

static void run_client(fuzz_stage *stage, cw_client *client) {
    for (int frame = 0; frame < FRAMES_PER_TICK; frame++) {
        cw_time now = stage->now + frame * (FUZZ_TICK / FRAMES_PER_TICK);
        cw_outbox *outbox = cw_gateway_outbox(stage->gateway);
        for (uint32_t i = 0; i < outbox->datagrams.count; i++) {
            cw_bytes datagram = cw_outbox_seal(outbox, i);
            cw_client_receive(client, datagram.data, datagram.size, now);
        }
        cw_outbox_clear(outbox);
        cw_client_update(client, now);
    }
}

static void play(scene *act, void (*on_message)(const cw_link_message *), void (*on_tick)(void)) {
    fuzz_stage *stage = fuzz_stage_create();
    fuzz_stage_add_gateway(stage);
    fuzz_stage_add_cell(stage);
    fuzz_stage_fill(stage);
    stage->tap = on_message;
    cw_entropy entropy = cw_entropy_seeded(&stage->random);
    cw_client *client =
        cw_client_create(&(cw_client_config){.definitions = fuzz_client_definitions(),
                                             .name = "ann",
                                             .random = entropy.fill,
                                             .random_context = entropy.context});
    FUZZ_REQUIRE(cw_client_connect_with(client, send_to_stage, stage, 0));
    for (int tick = 0; tick < SCENE_TICKS;) {
        run_client(stage, client);
        if (tick || cw_client_count(client, CW_LIST_ACTIVE) == FUZZ_PLAYER) {
            act(stage, client, tick++);
        }
        fuzz_stage_tick(stage);
        on_tick();
        FUZZ_REQUIRE(stage->now < 5 * CW_SECOND);
    }
    cw_client_destroy(client);
    fuzz_stage_free(stage);
    fuzz_seed_end();
}

void fuzz_play_scenes(void (*on_message)(const cw_link_message *message), void (*on_tick)(void)) {
    scene *const scenes[] = {change_values, come_and_go,   move_and_ride,
                             drive,         send_a_parcel, watch_a_flock};
    for (size_t i = 0; i < CW_COUNT_OF(scenes); i++) {
        play(scenes[i], on_message, on_tick);
    }
}
