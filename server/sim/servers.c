#include "server/sim/sim.h"

#include "server/node/reload.h"

/* Small, so that large hand-overs are cut up as they are on a real carrier. */
enum {
    FRAME_SIZE = 64 << 10
};

static bool is_cluster(const cw_sim *sim) {
    return sim->config.layout.cells > 1;
}

cw_sim_server *cw_servers_find(const cw_sim *sim, cw_duty duty, uint32_t nth) {
    cw_u32_array places = {0};
    for (uint32_t i = 0; i < sim->servers.all.count; i++) {
        if (sim->servers.all.items[i]->node && sim->servers.all.items[i]->duties & duty) {
            cw_array_push(&places, i);
        }
    }
    cw_sim_server *found =
        places.count ? sim->servers.all.items[places.items[nth % places.count]] : NULL;
    cw_array_free(&places);
    return found;
}

bool cw_server_counts(const cw_sim_server *server) {
    const cw_sim_servers *servers = &server->sim->servers;
    for (uint32_t i = 0; server->id && i < servers->all.count; i++) {
        const cw_node *other = servers->all.items[i]->node;
        if (other && cw_plan_departure(&other->member.cluster->plan, server->id)) {
            return false;
        }
    }
    return server->node != NULL;
}

cw_sim_server *cw_servers_owner_of(const cw_sim *sim, uint32_t id) {
    for (uint32_t i = 0; i < sim->servers.all.count; i++) {
        cw_sim_server *server = sim->servers.all.items[i];
        const cw_cell *cell = server->node ? server->node->cell : NULL;
        const cw_entity *entity = cell ? cw_cell_find(cell, id) : NULL;
        if (entity && !entity->is_ghost && cw_server_counts(server)) {
            return server;
        }
    }
    return NULL;
}

static cw_store *open_member_store(cw_sim *sim, cw_duty duty, cw_problems *problems) {
    cw_error error;
    cw_store *store = cw_store_open(
        &(cw_store_config){.schema = sim->config.schema,
                           .log = &sim->log,
                           .membership = cw_membership_of(&sim->config.settings, duty),
                           .shared = sim->store},
        &error);
    if (!store) {
        cw_problems_add(problems, CW_SEVERITY_ERROR, sim->config.schema->root, 0, "%s",
                        error.message);
    }
    return store;
}

cw_sim_server *cw_servers_add(cw_sim *sim, cw_duty duty, cw_problems *problems) {
    cw_sim_server *server = cw_alloc(1, sizeof *server);
    *server = (cw_sim_server){.sim = sim, .store = sim->store, .duties = duty};
    cw_node_config config = sim->node_config;
    if (is_cluster(sim)) {
        const cw_sim_server *sibling = cw_servers_find(sim, CW_DUTY_CELL, 0);
        config.store = server->store = open_member_store(sim, duty, problems);
        config.sibling = sibling ? sibling->node->runtime : NULL;
        config.membership = (cw_membership_config){duty, FRAME_SIZE, cw_servers_transmit, server};
    }
    server->node = server->store ? cw_node_create(&config, problems) : NULL;
    if (!server->node) {
        cw_store_close(is_cluster(sim) ? server->store : NULL);
        free(server);
        return NULL;
    }
    server->id = cw_store_member(server->store);
    cw_array_push(&sim->servers.all, server);
    return server;
}

void cw_server_kill(cw_sim_server *server) {
    if (server->node) {
        server->last_counters = cw_node_counters(server->node);
        cw_node *node = server->node;
        server->node = NULL;
        cw_node_destroy(node);
        cw_store_close(server->id ? server->store : NULL);
    }
}

static bool add_several(cw_sim *sim, cw_duty duty, uint32_t count, cw_problems *problems) {
    while (count && cw_servers_add(sim, duty, problems)) {
        count--;
    }
    return !count;
}

bool cw_servers_create(cw_sim *sim, cw_problems *problems) {
    cw_sim_layout layout = sim->config.layout;
    if (!is_cluster(sim)) {
        return cw_servers_add(sim, CW_DUTY_GATEWAY | CW_DUTY_BASE | CW_DUTY_CELL, problems);
    }
    sim->servers.carrier.random.state = cw_random_next(&sim->entropy);
    sim->servers.carrier.reorder_delay = sim->network.reorder_delay;
    layout.bases = cw_has_base_scripts(sim->config.schema) ? layout.bases : 0;
    return add_several(sim, CW_DUTY_CELL, layout.cells, problems) &&
           add_several(sim, CW_DUTY_BASE, layout.bases, problems) &&
           add_several(sim, CW_DUTY_GATEWAY, layout.gateways, problems);
}

/* A real cluster has its regions, and ghosts of its level, well before a client can log in. */
static void divide_world(cw_sim *sim) {
    for (int round = 0; round < 3; round++) {
        for (uint32_t i = 0; i < sim->servers.all.count; i++) {
            cw_registry_hurry(sim->servers.all.items[i]->node->member.registry);
        }
        cw_servers_convene(sim);
    }
}

bool cw_servers_start(cw_sim *sim, cw_error *error) {
    if (is_cluster(sim)) {
        divide_world(sim);
    }
    for (uint32_t i = 0; i < sim->servers.all.count; i++) {
        cw_node *node = sim->servers.all.items[i]->node;
        if (node->cell && is_cluster(sim)) {
            cw_cell_skip_to(node->cell, sim->ticks);
        }
        cw_runtime *previous = cw_runtime_enter(node->runtime);
        bool has_started = cw_node_start(node, error);
        cw_runtime_enter(previous);
        if (!has_started) {
            return false;
        }
        cw_servers_talk(sim);
    }
    if (is_cluster(sim)) {
        cw_servers_catch_up(sim);
    }
    return true;
}

static void stop_duty(cw_sim *sim, cw_duty duty) {
    const cw_sim_server *first = cw_servers_find(sim, duty, 0);
    for (uint32_t i = 0; i < sim->servers.all.count; i++) {
        cw_sim_server *server = sim->servers.all.items[i];
        if (server->node && server->duties & duty) {
            cw_runtime *previous = cw_runtime_enter(server->node->runtime);
            if (server == first) {
                cw_node_stop(server->node);
            } else {
                cw_node_flush_storage(server->node, true);
            }
            cw_runtime_enter(previous);
            cw_servers_talk(sim);
        }
    }
}

void cw_servers_stop(cw_sim *sim) {
    if (is_cluster(sim)) {
        stop_duty(sim, CW_DUTY_BASE);
    }
    stop_duty(sim, CW_DUTY_CELL);
}

void cw_servers_destroy(cw_sim *sim) {
    cw_sim_servers *servers = &sim->servers;
    while (servers->all.count) {
        cw_server_kill(servers->all.items[servers->all.count - 1]);
        free(cw_array_pop(&servers->all));
    }
    cw_array_free(&servers->all);
    cw_network_free(&servers->carrier);
    free(servers->violation);
    *servers = (cw_sim_servers){.route = servers->route};
}

/* The cells share their scripts, so one of them reloads for all. */
void cw_servers_reload(cw_sim *sim) {
    const cw_sim_server *cell = cw_servers_find(sim, CW_DUTY_CELL, 0);
    if (!cell || !cw_node_reload(cell->node)) {
        return;
    }
    for (uint32_t i = 0; i < sim->servers.all.count; i++) {
        const cw_sim_server *server = sim->servers.all.items[i];
        if (server->node && server->duties == CW_DUTY_BASE) {
            cw_node_reload(server->node);
        }
    }
}

static bool is_same_on_all(const char *name) {
    return !strcmp(name, "ticks") || !strcmp(name, "spaces") || !strcmp(name, "store_lag_ms") ||
           !strcmp(name, "store_failing") || !strcmp(name, "overload_level");
}

/* Whether it counts what is there now, which a server that has ended no longer has. */
static bool is_level(const char *name) {
    const char *levels[] = {"entities",
                            "players",
                            "ghosts",
                            "base_entities",
                            "logins_waiting",
                            "handovers_waiting",
                            "mesh_backlog_bytes",
                            "store_backlog_bytes"};
    for (size_t i = 0; i < CW_COUNT_OF(levels); i++) {
        if (!strcmp(name, levels[i])) {
            return true;
        }
    }
    return is_same_on_all(name);
}

cw_counters cw_servers_counters(const cw_sim *sim) {
    cw_counters sum = {0};
    for (uint32_t i = 0; i < sim->servers.all.count; i++) {
        const cw_sim_server *server = sim->servers.all.items[i];
        cw_counters own = server->node ? cw_node_counters(server->node) : server->last_counters;
        bool counts = cw_server_counts(server);
        for (size_t k = 0; own.items[k].name; k++) {
            const char *name = sum.items[k].name = own.items[k].name;
            uint64_t *total = &sum.items[k].value;
            uint64_t value = counts || !is_level(name) ? own.items[k].value : 0;
            *total = !is_same_on_all(name) ? *total + value : value > *total ? value : *total;
        }
    }
    return sum;
}
