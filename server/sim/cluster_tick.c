/* A tick of a simulated cluster. It takes no time: the members go through their phases in turn, and
 * between them hear whatever would reach them while a real cell still waits. */
#include "server/sim/sim.h"

/* The part of a tick for which a real cell waits for its neighbours. */
#define WAITING_SHARE 0.4
/* What an entity that moves costs, in cores. A simulation has no other measure of load. */
#define LOAD_OF_A_MOVER 5e-6

enum {
    /* Scripts on two cells can answer each other for ever. The rest waits for the next tick. */
    MOST_ROUNDS = 32
};

static bool is_cut(const cw_sim_server *server) {
    return server->cut_until > server->sim->now;
}

void cw_servers_transmit(void *context, uint32_t to, cw_bytes frame) {
    const cw_sim_server *server = context;
    cw_sim *sim = server->sim;
    if (!is_cut(server)) {
        cw_network_send(&sim->servers.carrier, &sim->servers.route,
                        (cw_transit){.arrival = sim->now,
                                     .client = to,
                                     .bytes = (uint8_t *)frame.data,
                                     .size = frame.size});
    }
}

/* A paused member's frames wait for it, as they would in its socket. */
static bool deliver_frames(cw_sim *sim) {
    cw_time wait = cw_time_from_seconds(WAITING_SHARE / sim->config.settings.tick_rate);
    bool has_any = false;
    for (cw_transit frame; cw_network_receive(&sim->servers.carrier, sim->now + wait, &frame);) {
        for (uint32_t i = 0; i < sim->servers.all.count; i++) {
            cw_sim_server *server = sim->servers.all.items[i];
            if (server->id == frame.client && server->node && !is_cut(server)) {
                cw_node_take_frame(server->node, (cw_bytes){frame.bytes, frame.size}, sim->now);
                has_any = true;
            }
        }
        free(frame.bytes);
    }
    return has_any;
}

typedef void phase(cw_sim_server *server);

static void run_phase(cw_sim *sim, unsigned duties, phase *run) {
    for (uint32_t i = 0; i < sim->servers.all.count; i++) {
        cw_sim_server *server = sim->servers.all.items[i];
        if (server->node && server->is_acting && server->duties & duties) {
            cw_runtime *previous = cw_runtime_enter(server->node->runtime);
            run(server);
            cw_runtime_enter(previous);
        }
    }
}

static void talk(cw_sim_server *server) {
    cw_node_talk(server->node, server->sim->now);
}

void cw_servers_talk(cw_sim *sim) {
    deliver_frames(sim);
    int round = 0;
    do {
        run_phase(sim, ~0U, talk);
    } while (deliver_frames(sim) && ++round < MOST_ROUNDS);
}

static void renew_lease(cw_sim_server *server) {
    cw_node *node = server->node;
    cw_time now = server->sim->now;
    node->member.load = node->cell ? LOAD_OF_A_MOVER * (double)cw_cell_busyness(node->cell) : 0;
    cw_store_set_reachable(server->store, !is_cut(server));
    server->is_acting = cw_node_may_act(node, now);
}

static void leave_if_done(cw_sim_server *server) {
    cw_registry *registry = server->node->member.registry;
    if (cw_registry_dismissal(registry)) {
        cw_server_kill(server);
    } else if (server->is_draining && server->is_acting && cw_node_may_leave(server->node) &&
               cw_store_drain(server->store, 0, NULL) && cw_registry_leave(registry, false)) {
        cw_server_kill(server);
    }
}

void cw_servers_convene(cw_sim *sim) {
    for (uint32_t i = 0; i < sim->servers.all.count; i++) {
        cw_sim_server *server = sim->servers.all.items[i];
        server->is_acting = server->paused_until <= sim->now;
    }
    run_phase(sim, ~0U, renew_lease);
    for (uint32_t i = 0; i < sim->servers.all.count; i++) {
        cw_sim_server *server = sim->servers.all.items[i];
        if (server->node && server->paused_until <= sim->now) {
            leave_if_done(server);
        }
    }
    cw_servers_talk(sim);
}

static void speak(cw_sim_server *server) {
    cw_node_speak(server->node, server->sim->now);
}

void cw_servers_catch_up(cw_sim *sim) {
    run_phase(sim, CW_DUTY_CELL, speak);
    cw_servers_talk(sim);
}

static void begin_tick(cw_sim_server *server) {
    cw_node_begin_tick(server->node, server->sim->ticks, server->sim->now);
}

static void end_tick(cw_sim_server *server) {
    cw_node_end_tick(server->node, server->sim->now);
}

void cw_servers_tick(cw_sim *sim) {
    if (sim->config.layout.cells == 1) {
        cw_node_tick(sim->servers.all.items[0]->node, sim->now);
        return;
    }
    cw_servers_convene(sim);
    /* As on one cell, what the test has done is there for every script on the next tick. */
    const cw_sim_server *cell = cw_servers_find(sim, CW_DUTY_CELL, 0);
    if (cell && cw_runtime_take_test_changes(cell->node->runtime)) {
        cw_servers_catch_up(sim);
    }
    run_phase(sim, CW_DUTY_GATEWAY | CW_DUTY_BASE, begin_tick);
    cw_servers_talk(sim);
    run_phase(sim, CW_DUTY_CELL, begin_tick);
    cw_servers_talk(sim);
    run_phase(sim, CW_DUTY_CELL | CW_DUTY_BASE, end_tick);
    cw_servers_talk(sim);
    run_phase(sim, CW_DUTY_GATEWAY, end_tick);
    cw_servers_watch_owners(sim);
}
