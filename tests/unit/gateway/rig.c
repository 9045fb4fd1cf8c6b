#include "tests/unit/gateway/rig.h"

#include <stdio.h>

void rig_world_init(rig_world *world) {
    const char *names[RIG_TYPE_COUNT] = {"Door", "Spawner", "Guard", "Avatar"};
    for (uint32_t i = 0; i < RIG_TYPE_COUNT; i++) {
        world->types[i] =
            (cw_entity_type){.name = names[i],
                             .index = i,
                             .has_part = {[CW_ROLE_CLIENT] = i != 1, [CW_ROLE_CELL] = true},
                             .client_type = &world->types[i == 2 ? 0 : i],
                             .client_property_count = i != 1,
                             .digest = {(uint8_t)i}};
    }
    world->schema = (cw_schema){.types = world->types, .type_count = RIG_TYPE_COUNT};
}

static void remember_log(void *context, cw_log_level level, const char *message) {
    (void)level;
    rig *r = context;
    snprintf(r->logged, sizeof r->logged, "%s", message);
}

rig *rig_create(uint64_t seed) {
    rig *r = cw_alloc(1, sizeof *r);
    r->random.state = seed;
    r->latency = 20 * CW_MILLISECOND;
    r->log = (cw_log){.write = remember_log, .context = r};
    rig_world_init(&r->world);
    r->config = cw_gateway_defaults();
    r->config.schema = &r->world.schema;
    r->config.to_cell = &r->to_cell;
    r->config.from_cell = &r->from_cell;
    r->config.entropy = cw_entropy_seeded(&r->random);
    r->config.key = cw_key_pair_generate(r->config.entropy);
    r->config.log = &r->log;
    r->config.allows_guests = true;
    rig_start(r);
    return r;
}

void rig_start(rig *r) {
    cw_gateway_free(r->gateway);
    r->gateway = cw_gateway_create(&r->config);
    r->stats = cw_gateway_get_stats(r->gateway);
}

void rig_free(rig *r) {
    for (uint32_t i = 0; i < r->clients.count; i++) {
        cw_connection_free(r->clients.items[i]->connection);
        free(r->clients.items[i]);
    }
    cw_gateway_free(r->gateway);
    cw_link_free(&r->to_cell);
    cw_link_free(&r->from_cell);
    cw_array_free(&r->clients);
    cw_array_free(&r->in_transit);
    cw_array_free(&r->calls);
    cw_array_free(&r->updates);
    free(r);
}

void rig_set_loss(rig *r, double loss) {
    r->loss_up = r->loss_down = loss;
    r->duplicate = loss / 4;
    r->jitter = loss > 0 ? 60 * CW_MILLISECOND : 0;
}

cw_address rig_address(uint16_t port) {
    return (cw_address){.host = {127, 0, 0, 1}, .port = port, .version = 4};
}

static bool happens(rig *r, double chance) {
    return cw_random_between(&r->random, 0, 1) < chance;
}

static rig_datagram transmit(rig *r, const cw_address *address, bool is_upstream, cw_bytes bytes) {
    CU_ASSERT_FATAL(bytes.size <= CW_MAX_DATAGRAM_SIZE);
    rig_datagram datagram = {.address = *address, .is_upstream = is_upstream, .size = bytes.size};
    memcpy(datagram.data, bytes.data, bytes.size);
    for (size_t i = 0; i < bytes.size; i++) {
        r->digest = r->digest * 31 + bytes.data[i];
    }
    if (!happens(r, is_upstream ? r->loss_up : r->loss_down)) {
        do {
            datagram.due = r->now + r->latency + cw_random_below(&r->random, r->jitter + 1);
            cw_array_push(&r->in_transit, datagram);
        } while (happens(r, r->duplicate));
    }
    return datagram;
}

static void send_upstream(void *context, cw_bytes datagram) {
    rig_client *client = context;
    client->last_sent = transmit(client->rig, &client->address, true, datagram);
}

cw_connection_config rig_client_config(rig *r, const char *name) {
    cw_connection_config config = cw_connection_defaults();
    config.schema = &r->world.schema;
    config.name = name;
    config.server_key = &r->config.key.public_key;
    config.entropy = r->config.entropy;
    config.send = send_upstream;
    return config;
}

rig_client *rig_add_client(rig *r, cw_connection_config config) {
    rig_client *client = cw_alloc(1, sizeof *client);
    *client = (rig_client){.rig = r, .address = rig_address((uint16_t)(r->clients.count + 1))};
    config.context = config.context ? config.context : client;
    client->connection = cw_connection_create(&config, r->now, NULL);
    cw_array_push(&r->clients, client);
    CU_ASSERT_PTR_NOT_NULL_FATAL(client->connection);
    return client;
}

rig_client *rig_join(rig *r, const char *name) {
    uint32_t logins = r->logins;
    rig_client *client = rig_add_client(r, rig_client_config(r, name));
    for (int tick = 0; tick < 300 && r->logins == logins; tick++) {
        rig_run(r, RIG_TICK);
    }
    CU_ASSERT_EQUAL_FATAL(r->logins, logins + 1);
    return client;
}

void rig_send(rig *r, cw_link_kind kind, size_t size) {
    uint8_t body[CW_MAX_PAYLOAD_SIZE] = {0};
    uint32_t ticket = kind == CW_LINK_UPDATE ? r->updates.count : UINT32_MAX;
    memcpy(body, &ticket, sizeof ticket);
    if (kind == CW_LINK_UPDATE) {
        cw_array_push(&r->updates, (rig_update){0});
    }
    cw_link_message message = {
        .kind = kind, .session = r->session, .ticket = ticket, .body = {body, size}};
    cw_link_send(&r->from_cell, message);
}

static void take_requests(rig *r, const Cw__Requests *requests) {
    for (size_t i = 0; i < requests->n_calls; i++) {
        cw_array_push(&r->calls, requests->calls[i]->entity);
        r->argument_bytes += requests->calls[i]->arguments.len;
    }
    r->refreshes += (uint32_t)requests->n_refresh;
}

static void take_message(rig *r, const cw_link_message *message, cw_arena *arena) {
    if (message->kind == CW_LINK_LOGIN) {
        Cw__Admission *login = cw_message_unpack(&cw__admission__descriptor, message->body, arena);
        memcpy(r->wire_types, login->wire_types, login->n_wire_types * sizeof(uint32_t));
        r->session = message->session;
        r->logins++;
    } else if (message->kind == CW_LINK_MOVE) {
        Cw__Move *move = cw_message_unpack(&cw__move__descriptor, message->body, arena);
        CU_ASSERT(move->x >= r->x); /* tests only walk forwards */
        r->x = move->x;
        r->moves++;
    } else if (message->kind == CW_LINK_REQUESTS) {
        take_requests(r, cw_message_unpack(&cw__requests__descriptor, message->body, arena));
    } else if (message->kind == CW_LINK_LOGOUT) {
        snprintf(r->logout_reason, sizeof r->logout_reason, "%.*s", (int)message->body.size,
                 (const char *)message->body.data);
        r->logouts++;
    } else {
        rig_update *update = &r->updates.items[message->ticket];
        update->delivered += message->kind == CW_LINK_DELIVERED;
        update->lost += message->kind == CW_LINK_LOST;
        update->round_trip = message->round_trip;
    }
}

void rig_read_link(rig *r) {
    cw_link_message message;
    while (cw_link_receive(&r->to_cell, &message)) {
        cw_arena arena = {.limit = 1 << 20};
        take_message(r, &message, &arena);
        cw_arena_free(&arena);
    }
}

void rig_accept(rig *r, rig_client *client, cw_bytes datagram, cw_time now) {
    cw_delivery delivery;
    if (!cw_connection_receive(client->connection, datagram, now, &delivery) ||
        client->refuses_updates) {
        return;
    }
    uint32_t ticket;
    memcpy(&ticket, delivery.payload.data, sizeof ticket);
    if (ticket < r->updates.count) {
        r->updates.items[ticket].accepted++;
    }
    if (delivery.sequence > client->newest_sequence) {
        client->newest_sequence = delivery.sequence;
    }
    cw_connection_acknowledge(client->connection);
}

void rig_inject(rig *r, const cw_address *from, const void *datagram, size_t size) {
    cw_gateway_receive(r->gateway, from, (cw_bytes){datagram, size}, r->now);
}

static void arrive(rig *r, const rig_datagram *datagram) {
    if (datagram->is_upstream) {
        rig_inject(r, &datagram->address, datagram->data, datagram->size);
        return;
    }
    for (uint32_t i = 0; i < r->clients.count; i++) {
        if (r->clients.items[i]->address.port == datagram->address.port) {
            rig_accept(r, r->clients.items[i], (cw_bytes){datagram->data, datagram->size}, r->now);
            return;
        }
    }
    r->stray_bytes += datagram->size;
}

static void step(rig *r) {
    r->now += RIG_STEP;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < r->in_transit.count; i++) {
        if (r->in_transit.items[i].due <= r->now) {
            arrive(r, &r->in_transit.items[i]);
        } else {
            r->in_transit.items[kept++] = r->in_transit.items[i];
        }
    }
    r->in_transit.count = kept;
    if (r->now % RIG_TICK == 0) {
        cw_gateway_update(r->gateway, r->now);
        rig_read_link(r);
        cw_gateway_flush(r->gateway, r->now);
    }
    cw_outbox *outbox = cw_gateway_outbox(r->gateway);
    for (uint32_t i = 0; i < outbox->datagrams.count; i++) {
        transmit(r, &outbox->datagrams.items[i].to, false, cw_outbox_seal(outbox, i));
    }
    cw_outbox_clear(outbox);
    /* Flushing only at deadlines shows that none is missing, and that each is met. */
    for (uint32_t i = 0; i < r->clients.count; i++) {
        cw_connection *connection = r->clients.items[i]->connection;
        if (cw_connection_deadline(connection) <= r->now) {
            cw_connection_flush(connection, r->now);
            CU_ASSERT(cw_connection_deadline(connection) > r->now);
        }
    }
}

void rig_run(rig *r, cw_time duration) {
    for (cw_time end = r->now + duration; r->now < end;) {
        step(r);
    }
}

bool rig_is_open(const rig_client *client) {
    return cw_connection_get_state(client->connection) == CW_CONNECTION_OPEN;
}

bool rig_was_told(const rig_client *client, const char *reason) {
    return cw_connection_get_state(client->connection) == CW_CONNECTION_CLOSED &&
           strstr(cw_connection_close_reason(client->connection), reason);
}
