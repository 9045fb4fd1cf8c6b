#include "server/sim/sim.h"

#include "common/script/report.h"
#include "common/wire/seal.h"
#include "server/cell/player.h"
#include "server/sim/recording.h"

#define FRAMES_PER_SECOND 50
#define REORDER_TICKS 2.5

static cw_time time_of_tick(const cw_sim *sim, uint64_t tick) {
    return cw_time_from_seconds((double)tick / sim->config.settings.tick_rate);
}

/* A name's last client has the say, and only about the first cell part that it gets. */
static void place_player(void *context, cw_cell *cell, cw_entity *player) {
    const cw_sim *sim = context;
    for (uint32_t i = sim->clients.count; i-- > 0;) {
        cw_sim_client *client = sim->clients.items[i];
        if (!strcmp(client->name, player->seat->name)) {
            client->placed_tick = client->placed_tick ? client->placed_tick : sim->ticks;
            if (client->has_start && client->placed_tick == sim->ticks) {
                cw_entity_set_position(cell, player, client->start);
            }
            return;
        }
    }
}

static void prepare_base(void *context, cw_interpreter *interpreter) {
    cw_sim *sim = context;
    interpreter->on_exception = sim->config.on_base_exception;
    interpreter->exception_context = sim;
    PyObject *random = PyImport_ImportModule("random");
    unsigned long long seed = cw_random_next(&sim->entropy);
    PyObject *result = random ? PyObject_CallMethod(random, "seed", "K", seed) : NULL;
    if (!result) {
        cw_report_exception(interpreter, "seeding `random`");
    }
    Py_XDECREF(result);
    Py_XDECREF(random);
}

cw_sim *cw_sim_create(const cw_sim_config *config, cw_problems *problems) {
    cw_sim *sim = cw_alloc(1, sizeof *sim);
    sim->config = *config;
    sim->log.minimum = CW_LOG_WARNING;
    sim->entropy.state = config->seed;
    sim->network.random.state = cw_random_next(&sim->entropy);
    sim->network.reorder_delay = cw_time_from_seconds(REORDER_TICKS / config->settings.tick_rate);
    sim->store =
        cw_store_open(&(cw_store_config){.schema = config->schema, .log = &sim->log}, NULL);
    cw_node_config node = {
        .interpreter = config->interpreter,
        .schema = config->schema,
        .settings = &sim->config.settings,
        .log = &sim->log,
        .store = sim->store,
        .key = cw_key_pair_generate(cw_entropy_seeded(&sim->entropy)),
        .allows_guests = true,
        .entropy = cw_entropy_seeded(&sim->entropy),
        .run = 1,
        .starts_near_wrap = config->starts_near_wrap,
        .place_player = place_player,
        .prepare_base = prepare_base,
        .context = sim,
    };
    sim->server_key = node.key.public_key;
    sim->node_config = node;
    if (!cw_servers_create(sim, problems)) {
        cw_servers_destroy(sim);
        cw_store_close(sim->store);
        free(sim);
        return NULL;
    }
    sim->definitions = cw_definitions_of_schema(config->schema, config->settings.level);
    return sim;
}

void cw_sim_destroy(cw_sim *sim) {
    for (uint32_t i = 0; i < sim->clients.count; i++) {
        cw_sim_client_destroy(sim->clients.items[i]);
    }
    cw_definitions_free(sim->definitions);
    cw_servers_destroy(sim);
    cw_store_close(sim->store);
    cw_recording_close(sim->next_recording);
    cw_network_free(&sim->network);
    cw_array_free(&sim->clients);
    free(sim);
}

/* A client's number is its host's address. */
static cw_address address_of(const cw_transit *datagram) {
    cw_address address = {.port = datagram->port, .version = 4};
    memcpy(address.host, &datagram->client, sizeof datagram->client);
    return address;
}

static void send_outbox(cw_sim *sim, cw_gateway *gateway) {
    cw_outbox *outbox = cw_gateway_outbox(gateway);
    for (uint32_t i = 0; i < outbox->datagrams.count; i++) {
        const cw_outgoing *outgoing = &outbox->datagrams.items[i];
        cw_transit datagram = {
            .arrival = sim->now, .port = outgoing->to.port, .is_to_client = true};
        memcpy(&datagram.client, outgoing->to.host, sizeof datagram.client);
        cw_sim_client *client = sim->clients.items[datagram.client];
        if (client->is_tapped) {
            size_t size = outgoing->size - (outgoing->sequence ? CW_TAG_SIZE : 0);
            cw_write_bytes(&client->tapped, outbox->bytes.data + outgoing->offset, size);
        }
        cw_bytes sealed = cw_outbox_seal(outbox, i);
        datagram.bytes = (uint8_t *)sealed.data;
        datagram.size = sealed.size;
        cw_network_send(&sim->network, &client->route, datagram);
    }
    cw_outbox_clear(outbox);
}

static void send_outboxes(cw_sim *sim) {
    for (uint32_t i = 0; i < sim->servers.all.count; i++) {
        const cw_node *node = sim->servers.all.items[i]->node;
        if (node && node->gateway) {
            send_outbox(sim, node->gateway);
        }
    }
}

static void give_to_gateway(cw_sim *sim, const cw_sim_server *server, const cw_transit *datagram) {
    if (server && server->node && server->paused_until <= sim->now) {
        cw_address from = address_of(datagram);
        cw_gateway_receive(server->node->gateway, &from,
                           (cw_bytes){datagram->bytes, datagram->size}, sim->now);
        send_outbox(sim, server->node->gateway);
    }
}

void cw_sim_deliver(cw_sim_client *client, cw_bytes datagram) {
    cw_time now = client->sim->now;
    client->bytes_received += datagram.size;
    client->last_heard = now;
    cw_recording_datagram(client, datagram);
    cw_client_receive(client->client, datagram.data, datagram.size, now);
    cw_client_update(client->client, now);
}

static void run_network_until(cw_sim *sim, cw_time time) {
    for (cw_transit datagram; cw_network_receive(&sim->network, time, &datagram);) {
        cw_sim_client *client = sim->clients.items[datagram.client];
        cw_bytes bytes = {datagram.bytes, datagram.size};
        sim->now = datagram.arrival;
        if (!datagram.is_to_client) {
            give_to_gateway(sim, cw_sim_client_gateway(client, datagram.route), &datagram);
        } else if (datagram.port == client->port && client->is_holding) {
            cw_array_push(&client->held, datagram);
            continue;
        } else if (datagram.port == client->port) {
            cw_sim_deliver(client, bytes);
        }
        free(datagram.bytes);
    }
    sim->now = time;
}

static void run_frame(cw_sim *sim) {
    for (uint32_t i = 0; i < sim->clients.count; i++) {
        cw_sim_client *client = sim->clients.items[i];
        /* Files load only here, so that a load takes time, as it does on a thread. */
        cw_resources_pause(client->resources, client->is_loading_paused);
        cw_recording_update(client);
        cw_client_update(client->client, sim->now);
        cw_resources_pause(client->resources, true);
        if (client->scripted && !client->reason) {
            cw_scripted_client_frame(client->scripted);
        }
    }
}

static bool has_later_namesake(const cw_sim *sim, const cw_sim_client *client) {
    for (uint32_t i = client->index + 1; i < sim->clients.count; i++) {
        if (!strcmp(sim->clients.items[i]->name, client->name)) {
            return true;
        }
    }
    return false;
}

static void note_session(cw_sim *sim, cw_sim_client *client) {
    /* One whose seat died with a cell is logged in again, under another session. */
    bool needs_one = client->session
                         ? cw_servers_have_lost_one(sim) && !cw_sim_client_seat(client, NULL)
                         : !client->is_cut_off;
    if (!needs_one || client->reason || !cw_client_player(client->client) ||
        has_later_namesake(sim, client)) {
        return;
    }
    for (uint32_t i = 0; i < sim->servers.all.count; i++) {
        const cw_node *node = sim->servers.all.items[i]->node;
        const cw_seat *seat =
            node && node->cell ? cw_cell_seat_named(node->cell, client->name) : NULL;
        if (seat && (!client->session || !seat->closing_reason)) {
            client->session = seat->session;
        }
    }
}

/* The tick comes just before the last frame, so that over a perfect link a client has applied it
 * when the step ends. */
void cw_sim_step(cw_sim *sim) {
    cw_time start = sim->now;
    cw_time length = time_of_tick(sim, ++sim->ticks) - start;
    cw_time frames = (cw_time)ceil(FRAMES_PER_SECOND / sim->config.settings.tick_rate);
    frames = frames < 2 ? 2 : frames;
    for (cw_time frame = 1; frame <= frames; frame++) {
        run_network_until(sim, start + length * frame / frames);
        if (frame == frames) {
            cw_servers_tick(sim);
            send_outboxes(sim);
            run_network_until(sim, sim->now);
        }
        run_frame(sim);
    }
    for (uint32_t i = 0; i < sim->clients.count; i++) {
        note_session(sim, sim->clients.items[i]);
    }
}
