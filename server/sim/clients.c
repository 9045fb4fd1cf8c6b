/* A simulated client: the real library, with an interpreter and a resource store of its own. */
#include "server/sim/sim.h"

#include "common/script/report.h"
#include "server/cell/player.h"
#include "server/output/event_text.h"
#include "server/sim/recording.h"

static void send_datagram(void *context, const void *bytes, size_t size) {
    const cw_sim_address *address = context;
    cw_sim_client *client = address->client;
    cw_transit datagram = {.arrival = client->sim->now,
                           .client = client->index,
                           .port = client->port,
                           .route = (uint32_t)(address - client->addresses),
                           .bytes = (uint8_t *)bytes,
                           .size = size};
    cw_network_send(&client->sim->network, &client->route, datagram);
}

static void listen(void *context, cw_client *library, const cw_event *event) {
    (void)library;
    cw_sim_client *client = context;
    if (event->kind == CW_EVENT_DISCONNECTED) {
        free(client->reason);
        client->reason = cw_copy_string(event->text);
        client->disconnected_at = client->sim->now;
    } else if (event->kind == CW_EVENT_LOG) {
        cw_log_write(&client->sim->log, event->is_error ? CW_LOG_ERROR : CW_LOG_WARNING, "%s: %s",
                     client->name, event->text);
    }
    cw_event_write_json(client->event_stream, event);
}

static bool seed_random(cw_sim_client *client, cw_error *error) {
    cw_interpreter *previous = cw_interpreter_enter(client->interpreter);
    PyObject *random = PyImport_ImportModule("random");
    unsigned long long seed = cw_random_next(&client->entropy);
    PyObject *result = random ? PyObject_CallMethod(random, "seed", "K", seed) : NULL;
    bool is_ok = result || cw_fail_with_exception(error);
    Py_XDECREF(result);
    Py_XDECREF(random);
    cw_interpreter_leave(previous);
    return is_ok;
}

static bool start_scripts(cw_sim_client *client, cw_problems *problems) {
    const cw_sim_config *config = &client->sim->config;
    cw_error error;
    client->interpreter = cw_interpreter_create(config->interpreter->host, &error);
    if (!client->interpreter || !seed_random(client, &error)) {
        cw_problems_add(problems, CW_SEVERITY_ERROR, config->schema->root, 0, "%s", error.message);
        return false;
    }
    client->interpreter->on_exception = config->on_client_exception;
    client->interpreter->exception_context = client;
    client->scripts = cw_client_scripts_load(client->interpreter, config->schema, problems);
    if (client->scripts) {
        client->scripted = cw_scripted_client_attach(client->scripts, client->client, NULL, NULL);
    }
    return client->scripts != NULL;
}

static void create_library(cw_sim_client *client, const cw_sim_login *login) {
    const cw_sim *sim = client->sim;
    cw_entropy entropy = cw_entropy_seeded(&client->entropy);
    client->resources = cw_resources_create(
        &(cw_resources_config){.folder = sim->config.settings.assets, .is_manual = true});
    client->client = cw_client_create(&(cw_client_config){
        .definitions = sim->definitions,
        .resources = client->resources,
        .name = login->name,
        .login_data = login->data.data,
        .login_data_size = login->data.size,
        .server_key = sim->server_key.bytes,
        .random = entropy.fill,
        .random_context = entropy.context,
    });
    if (login->token) {
        cw_client_set_credential(client->client, CW_CREDENTIAL_TOKEN, login->token);
    } else if (login->password) {
        cw_client_set_credential(
            client->client, login->registers ? CW_CREDENTIAL_NEW_PASSWORD : CW_CREDENTIAL_PASSWORD,
            login->password);
    }
    cw_client_listen(client->client, listen, client);
}

static bool connect_client(cw_sim_client *client) {
    const cw_sim *sim = client->sim;
    void *contexts[CW_MAX_LISTED_ADDRESSES];
    uint32_t count = 0;
    for (; count < sim->config.layout.gateways && count < CW_MAX_LISTED_ADDRESSES; count++) {
        client->addresses[count] =
            (cw_sim_address){client, cw_servers_find(sim, CW_DUTY_GATEWAY, client->index + count)};
        contexts[count] = &client->addresses[count];
    }
    return cw_client_connect_with_any(client->client, send_datagram, contexts, count, sim->now);
}

const cw_sim_server *cw_sim_client_gateway(cw_sim_client *client, uint32_t route) {
    const cw_sim *sim = client->sim;
    cw_sim_address *address = &client->addresses[route];
    if (client->is_cut_off) {
        return NULL;
    }
    cw_sim_server *newest = NULL;
    for (uint32_t i = 0;
         !(address->gateway && address->gateway->node) && i < sim->servers.all.count; i++) {
        cw_sim_server *each = sim->servers.all.items[i];
        bool is_known = false;
        for (uint32_t k = 0; k < CW_MAX_LISTED_ADDRESSES; k++) {
            is_known |= client->addresses[k].gateway == each;
        }
        newest = each->node && each->duties == CW_DUTY_GATEWAY && !is_known ? each : newest;
    }
    address->gateway = newest ? newest : address->gateway;
    return address->gateway;
}

bool cw_servers_have_lost_one(const cw_sim *sim) {
    for (uint32_t i = 0; sim->config.layout.cells > 1 && i < sim->servers.all.count; i++) {
        const cw_node *node = sim->servers.all.items[i]->node;
        if (!node || (node->member.relay && cw_relay_get_stats(node->member.relay).resumed)) {
            return true;
        }
    }
    return false;
}

cw_sim_client *cw_sim_client_create(cw_sim *sim, const cw_sim_login *login, cw_problems *problems) {
    cw_sim_client *client = cw_alloc(1, sizeof *client);
    *client = (cw_sim_client){.sim = sim,
                              .index = sim->clients.count,
                              .name = cw_copy_string(login->name),
                              .entropy = {cw_random_next(&sim->entropy)},
                              .has_start = login->position != NULL,
                              .start = login->position ? *login->position : (cw_vec3){0},
                              .route = {.quality = login->quality},
                              .port = 1,
                              .last_heard = sim->now};
    client->event_stream = open_memstream(&client->events, &client->events_size);
    create_library(client, login);
    if (login->has_scripts && !start_scripts(client, problems)) {
        cw_sim_client_destroy(client);
        return NULL;
    }
    cw_recording_start(client);
    if (!connect_client(client)) {
        client->reason = cw_copy_string(cw_client_error(client->client));
    }
    cw_array_push(&sim->clients, client);
    return client;
}

void cw_sim_client_destroy(cw_sim_client *client) {
    cw_scripted_client_detach(client->scripted);
    client->scripted = NULL;
    cw_client_destroy(client->client);
    cw_client_scripts_free(client->scripts);
    if (client->interpreter) {
        cw_interpreter_destroy(client->interpreter);
    }
    cw_resources_destroy(client->resources);
    for (uint32_t i = 0; i < client->held.count; i++) {
        free(client->held.items[i].bytes);
    }
    cw_array_free(&client->held);
    cw_buffer_free(&client->tapped);
    cw_recording_close(client->recording);
    fclose(client->event_stream);
    free(client->events);
    free(client->reason);
    free(client->name);
    free(client);
}

const cw_seat *cw_sim_client_seat(const cw_sim_client *client, const cw_node **node) {
    const cw_sim_servers *servers = &client->sim->servers;
    for (uint32_t i = 0; i < servers->all.count; i++) {
        const cw_node *each = servers->all.items[i]->node;
        const cw_seat *seat =
            each && each->cell ? cw_cell_seat_of(each->cell, client->session) : NULL;
        if (seat && cw_server_counts(servers->all.items[i])) {
            if (node) {
                *node = each;
            }
            return seat;
        }
    }
    return NULL;
}

static cw_entity *ghost_of_player(const cw_sim_client *client) {
    const cw_sim_servers *servers = &client->sim->servers;
    uint32_t id = client->reason ? 0 : (uint32_t)cw_client_player(client->client);
    for (uint32_t i = 0; id && i < servers->all.count; i++) {
        const cw_node *node = servers->all.items[i]->node;
        cw_entity *entity = node && node->cell ? cw_cell_find(node->cell, id) : NULL;
        if (entity && entity->is_ghost) {
            return entity;
        }
    }
    return NULL;
}

/* Between two cells it has no seat, and only its ghosts are left. */
cw_entity *cw_sim_client_player(const cw_sim_client *client) {
    const cw_seat *seat = cw_sim_client_seat(client, NULL);
    return seat ? seat->player : ghost_of_player(client);
}
