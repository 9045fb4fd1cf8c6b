#include "tests/fuzz/stage.h"

#include "common/schema/codec.h"
#include "server/cell/bodies.h"

static const cw_settings settings = {
    .player = "Avatar",
    .level = FUZZ_LEVEL,
    .tick_rate = 10,
    .max_entities = 24,
    .max_clients = 2,
    .dormancy = true,
    .interest = {.radius = 50, .margin = 5, .cache_entities = 2, .cache_seconds = 60},
    .movement = {.top_speed = 10, .tolerance = 0.1, .jump_speed = 8, .rewind_seconds = 1},
    .net = {.bytes_per_second = 65536, .timeout_seconds = 30, .calls_per_second = 20},
};

fuzz_stage *fuzz_stage_create(void) {
    fuzz_stage *stage = cw_alloc(1, sizeof *stage);
    stage->random.state = 1;
    return stage;
}

void fuzz_stage_add_gateway(fuzz_stage *stage) {
    cw_gateway_config config = cw_gateway_defaults();
    config.schema = fuzz_schema();
    config.to_cell = &stage->to_cell;
    config.from_cell = &stage->from_cell;
    config.key = *fuzz_server_key();
    config.entropy = cw_entropy_seeded(&stage->random);
    config.log = &fuzz_quiet_log;
    config.allows_guests = true;
    /* Low enough for one input to reach. */
    config.max_half_open = 4;
    config.packets_per_second = 100;
    config.request_bytes_per_second = 8 * 1024;
    stage->gateway = cw_gateway_create(&config);
}

static bool admit(void *context, const char *name, cw_bytes data, cw_error *refusal) {
    (void)context, (void)name;
    return data.size != 1 || cw_fail(refusal, "not with that data");
}

static void give_body(cw_cell *cell, cw_entity *entity, cw_move_type move_type) {
    cw_body_traits traits = cw_entity_need_body(cell, entity)->traits;
    traits.move_type = move_type;
    if (move_type == CW_MOVE_PUSH) {
        traits.solid = CW_SOLID_BRUSH;
        traits.model = 1;
        traits.box = fuzz_level()->models[1].bounds;
    } else {
        traits.solid = CW_SOLID_BOX;
        traits.box = (cw_bounds){{-0.5, -0.75, -0.5}, {0.5, 1, 0.5}};
    }
    cw_entity_set_traits(cell, entity, &traits);
}

static bool start_player(void *context, cw_entity *player) {
    player->script = context; /* an entity needs some script for its hooks to run */
    give_body(((fuzz_stage *)context)->cell, player, CW_MOVE_WALK);
    return true;
}

static void run_hook(void *context, cw_entity *entity, const cw_hook_call *call) {
    (void)context;
    FUZZ_REQUIRE(entity->id);
    FUZZ_REQUIRE(!call->user_data || cw_value_check(&cw_any_python, call->user_data, NULL));
}

/* An argument goes into the property of its name, and so back to the client. */
static void run_exposed(void *context, cw_entity *entity, const cw_method *method, uint32_t caller,
                        const cw_value *arguments) {
    cw_cell *cell = ((fuzz_stage *)context)->cell;
    for (uint32_t i = 0; i < method->argument_count; i++) {
        const cw_argument *declared = &method->arguments[i];
        FUZZ_REQUIRE(cw_value_check(declared->type, &arguments[i], NULL));
        cw_value copy = cw_value_copy(&arguments[i]);
        cw_replica_set(entity->replica,
                       cw_find_property(entity->replica->type, declared->name)->index, &copy, NULL);
        cw_value_free(&copy);
    }
    if (!strcmp(method->name, "board")) {
        cw_entity_board(cell, cw_cell_find(cell, caller), entity, NULL);
    } else if (!strcmp(method->name, "vanish")) {
        cw_entity_destroy(cell, entity);
    }
}

static void release(void *context, void *script) {
    (void)context, (void)script;
}

void fuzz_stage_add_cell(fuzz_stage *stage) {
    static uint32_t handled[FUZZ_MOST_TYPES];
    memset(handled, 0xff, sizeof handled);
    stage->cell = cw_cell_create(&(cw_cell_config){
        .schema = fuzz_schema(),
        .settings = &settings,
        .from_gateway = &stage->to_cell,
        .to_gateway = &stage->from_cell,
        .log = &fuzz_quiet_log,
        .hooks = {.context = stage,
                  .handled = handled,
                  .admit = admit,
                  .start_player = start_player,
                  .run = run_hook,
                  .run_exposed = run_exposed,
                  .release = release},
    });
    cw_cell_set_space_level(stage->cell, CW_DEFAULT_SPACE, fuzz_level(), FUZZ_LEVEL);
    cw_cell_set_start(stage->cell, (cw_vec3){0, 0.8, 0}, (cw_direction){0});
}

static cw_entity *spawn(fuzz_stage *stage, cw_vec3 position) {
    cw_entity *entity = cw_cell_spawn(stage->cell, fuzz_thing(), CW_DEFAULT_SPACE, position,
                                      (cw_direction){0}, NULL);
    entity->script = stage;
    cw_entity_set_always_active(stage->cell, entity, true);
    return entity;
}

void fuzz_stage_fill(fuzz_stage *stage) {
    cw_cell *cell = stage->cell;
    cw_entity *cart = spawn(stage, (cw_vec3){3, 2, 3});
    give_body(cell, cart, CW_MOVE_BOUNCE);
    cw_entity_set_velocity(cell, cart, (cw_vec3){1, 2, 0});

    cw_entity *rider = spawn(stage, (cw_vec3){3, 4, 3});
    cw_entity_board(cell, rider, cart, NULL);
    cw_entity_add_timer(cell, rider, 0.2, 0.2, cw_value_of_bytes(CW_VALUE_TEXT, "ring", 4));
    cw_entity_add_trap(cell, rider, 8, 0, (cw_value){0});
    cw_entity_set_next_think(cell, rider, 0.5);

    cw_entity *lift = spawn(stage, fuzz_level()->entities[1].origin);
    give_body(cell, lift, CW_MOVE_PUSH);
    cw_entity_push_to(cell, lift, cw_vec3_add(lift->pose.position, (cw_vec3){0, 3, 0}), 1);

    cw_entity *walker = spawn(stage, (cw_vec3){-3, 0.8, 0});
    give_body(cell, walker, CW_MOVE_WALK);
    cw_entity_follow(cell, walker, (cw_goal){.speed = 2, .faces_it = true}, cart, (cw_vec3){0});

    cw_entity *bird = spawn(stage, (cw_vec3){20, 9, 0});
    cw_entity_set_velocity(cell, bird, (cw_vec3){0, 0, 3});
    cw_entity_set_angular_velocity(cell, bird, (cw_direction){0, 0, 1});
    cw_entity_set_appeal_radius(cell, bird, 70);
    FUZZ_REQUIRE(bird->id == FUZZ_BIRD);
}

void fuzz_stage_add_flock(fuzz_stage *stage) {
    for (int i = 0; i < FUZZ_FLOCK_SIZE && !stage->flock[i]; i++) {
        stage->flock[i] = spawn(stage, (cw_vec3){2 * i, 6, -i})->id;
    }
}

static void turn_flock(const fuzz_stage *stage) {
    for (int i = 0; i < FUZZ_FLOCK_SIZE && stage->flock[i]; i++) {
        cw_entity *entity = cw_cell_find(stage->cell, stage->flock[i]);
        double heading = i + 20 * cw_time_to_seconds(stage->now);
        if (entity) {
            cw_entity_set_velocity(stage->cell, entity,
                                   (cw_vec3){6 * sin(heading), i % 2, 6 * cos(heading)});
        }
    }
}

static void tap_link(const fuzz_stage *stage, cw_link copy) {
    for (cw_link_message message; stage->tap && cw_link_receive(&copy, &message);) {
        stage->tap(&message);
    }
}

void fuzz_stage_tick(fuzz_stage *stage) {
    stage->now += FUZZ_TICK;
    if (stage->gateway) {
        cw_gateway_update(stage->gateway, stage->now);
    }
    tap_link(stage, stage->to_cell);
    if (stage->cell) {
        turn_flock(stage);
        cw_cell_tick(stage->cell);
    }
    tap_link(stage, stage->from_cell);
    if (stage->gateway) {
        cw_gateway_flush(stage->gateway, stage->now);
    }
}

void fuzz_stage_free(fuzz_stage *stage) {
    cw_gateway_free(stage->gateway);
    if (stage->cell) {
        cw_cell_destroy(stage->cell);
    }
    cw_link_free(&stage->to_cell);
    cw_link_free(&stage->from_cell);
    free(stage);
}
