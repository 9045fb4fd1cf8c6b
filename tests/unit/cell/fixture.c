#include "tests/unit/cell/fixture.h"

#include <stdio.h>

static bool admit(void *context, const char *name, cw_bytes data, cw_error *refusal) {
    (void)context, (void)name, (void)data, (void)refusal;
    return true;
}

static bool start_player(void *context, cw_entity *player) {
    ((fixture *)context)->player = player;
    return true;
}

static void run_exposed(void *context, cw_entity *entity, const cw_method *method, uint32_t caller,
                        const cw_value *arguments) {
    (void)entity, (void)method, (void)caller, (void)arguments;
    ((fixture *)context)->calls++;
}

void tick(fixture *world) {
    cw_cell_tick(world->cell);
    for (cw_link_message out; cw_link_receive(&world->to_gateway, &out);) {
        if (out.kind == CW_LINK_UPDATE) {
            cw_link_send(&world->from_gateway, (cw_link_message){.kind = CW_LINK_DELIVERED,
                                                                 .session = out.session,
                                                                 .ticket = out.ticket});
        }
    }
}

void send_and_tick(fixture *world, cw_link_kind kind, cw_bytes body) {
    cw_link_send(&world->from_gateway,
                 (cw_link_message){.kind = kind, .session = SESSION, .body = body});
    tick(world);
}

static void send_as(fixture *world, uint32_t session, cw_link_kind kind,
                    const ProtobufCMessage *message) {
    cw_buffer body = {0};
    cw_message_pack(&body, message);
    cw_link_send(
        &world->from_gateway,
        (cw_link_message){.kind = kind, .session = session, .body = cw_buffer_bytes(&body)});
    cw_buffer_free(&body);
    tick(world);
}

void send_message(fixture *world, cw_link_kind kind, const ProtobufCMessage *message) {
    send_as(world, SESSION, kind, message);
}

void log_in(fixture *world, uint32_t session) {
    char name[16];
    int size = snprintf(name, sizeof name, "ann%u", session);
    uint32_t wire_types[MOST_TYPES] = {0};
    Cw__Admission admission = CW__ADMISSION__INIT;
    admission.name = (ProtobufCBinaryData){(size_t)size, (uint8_t *)name};
    admission.wire_types = wire_types;
    admission.n_wire_types = world->schema->type_count;
    send_as(world, session, CW_LINK_LOGIN, &admission.base);
}

void open_world(fixture *world) {
    cw_problems problems = {0};
    *world = (fixture){
        .schema = cw_schema_load("tests/world/lab", &problems),
        .log.minimum = CW_LOG_ERROR,
        .settings =
            {.player = "Avatar",
             .tick_rate = 10,
             .max_entities = 1000,
             .max_clients = 100,
             .interest = {.radius = 100, .margin = 5, .cache_entities = 1024, .cache_seconds = 10},
             .movement = {.top_speed = 10, .tolerance = 0.1},
             .net = {.bytes_per_second = 65536, .timeout_seconds = 30, .calls_per_second = 200}},
    };
    cw_problems_free(&problems);
    world->cell = cw_cell_create(&(cw_cell_config){
        .schema = world->schema,
        .settings = &world->settings,
        .from_gateway = &world->from_gateway,
        .to_gateway = &world->to_gateway,
        .log = &world->log,
        .hooks = {.context = world,
                  .handled = world->handled,
                  .admit = admit,
                  .start_player = start_player,
                  .run_exposed = run_exposed},
    });
    log_in(world, SESSION);
}

void close_world(fixture *world) {
    cw_cell_destroy(world->cell);
    cw_schema_free(world->schema);
    cw_link_free(&world->from_gateway);
    cw_link_free(&world->to_gateway);
}
