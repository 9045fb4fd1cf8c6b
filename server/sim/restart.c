/* Ending a simulation's server, and starting another on the same store. */
#include "server/sim/sim.h"

/* As long as `serve` would go on telling its clients. */
#define LONGEST_FAREWELL (5 * CW_SECOND)

static bool are_gateways_idle(const cw_sim *sim) {
    for (uint32_t i = 0; i < sim->servers.all.count; i++) {
        const cw_node *node = sim->servers.all.items[i]->node;
        if (node && node->gateway && !cw_gateway_is_idle(node->gateway)) {
            return false;
        }
    }
    return true;
}

static void shut_down(cw_sim *sim) {
    for (uint32_t i = 0; i < sim->servers.all.count; i++) {
        const cw_node *node = sim->servers.all.items[i]->node;
        if (node && node->gateway) {
            cw_gateway_shut_down(node->gateway, "the server is shutting down", sim->now);
        }
    }
    cw_time deadline = sim->now + LONGEST_FAREWELL;
    do {
        cw_sim_step(sim);
    } while (!are_gateways_idle(sim) && sim->now < deadline);
    cw_servers_stop(sim);
    for (uint32_t i = 0; i < sim->servers.all.count; i++) {
        const cw_sim_server *server = sim->servers.all.items[i];
        cw_error error;
        if (server->node && !cw_store_drain(server->store, 0, &error)) {
            cw_log_write(&sim->log, CW_LOG_ERROR, "the last changes were not stored: %s",
                         error.message);
        }
    }
}

/* A real one would find out by timing out. */
static void cut_off(cw_sim_client *client) {
    if (!client->reason) {
        cw_client_disconnect(client->client);
        free(client->reason);
        client->reason = cw_copy_string("the server has gone");
    }
    client->session = 0;
    client->is_cut_off = true;
}

bool cw_sim_restart(cw_sim *sim, bool is_crash, cw_problems *problems) {
    if (!is_crash) {
        shut_down(sim);
    }
    cw_servers_destroy(sim);
    for (uint32_t i = 0; i < sim->clients.count; i++) {
        cut_off(sim->clients.items[i]);
    }
    const cw_schema *schema = sim->config.schema;
    cw_error error;
    if (cw_store_restart(sim->store, schema, &error)) {
        sim->node_config.run++;
        bool is_created = cw_servers_create(sim, problems);
        if (!is_created || cw_servers_start(sim, &error)) {
            return is_created;
        }
    }
    cw_problems_add(problems, CW_SEVERITY_ERROR, schema->root, 0, "%s", error.message);
    return false;
}
