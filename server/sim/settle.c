/* Waiting for the world and its clients to agree. Worlds rarely stand still, so each stage waits
 * for what was outstanding when it began, and not for what comes later. */
#include "server/sim/sim.h"

#include "server/cell/player.h"

#define LONGEST_STAGE (600 * CW_SECOND)
#define LONGEST_MOVE (10 * CW_SECOND)
/* A client's reaction can be a call, which has results of its own. */
enum {
    MOST_ROUNDS = 4
};

typedef struct goal {
    bool was_connected;
    cw_client_stats sent;
    cw_debt debt;
    cw_time noted_at;
    uint32_t tick;
    cw_u32_array loading;
} goal;

typedef struct stage {
    const char *failure;
    void (*note)(const cw_sim_client *client, const cw_seat *seat, goal *goal);
    bool (*is_reached)(const cw_sim_client *client, const cw_seat *seat, const goal *goal);
} stage;

static const cw_seat *seat_of(const cw_sim_client *client) {
    return cw_sim_client_seat(client, NULL);
}

static void note_requests(const cw_sim_client *client, const cw_seat *seat, goal *wanted) {
    (void)seat;
    cw_client_get_stats(client->client, &wanted->sent);
    wanted->noted_at = client->sim->now;
}

/* A seat that was restored or resumed counts from then, and some requests never reached it. */
static bool have_requests_ceased(const cw_sim_client *client, const cw_seat *seat,
                                 const goal *wanted) {
    return cw_servers_have_lost_one(client->sim) &&
           client->sim->now - wanted->noted_at >= CW_SECOND && cw_client_is_idle(client->client) &&
           seat->requests_done == seat->requests_received;
}

static bool have_requests_run(const cw_sim_client *client, const cw_seat *seat,
                              const goal *wanted) {
    cw_client_stats now;
    cw_client_get_stats(client->client, &now);
    return (seat->requests_done >= wanted->sent.requests ||
            have_requests_ceased(client, seat, wanted)) &&
           now.moves_delivered >= wanted->sent.moves;
}

static void note_nothing(const cw_sim_client *client, const cw_seat *seat, goal *wanted) {
    (void)client, (void)seat, (void)wanted;
}

/* Until then, it is not yet owed the former player that it will go on seeing. */
static bool knows_proxy(const cw_sim_client *client, const cw_seat *seat, const goal *wanted) {
    (void)client, (void)wanted;
    return (!seat->proxy || cw_witness_knows_player(seat->witness)) &&
           (!cw_servers_have_lost_one(client->sim) || cw_witness_is_in_line(seat->witness));
}

static void note_debt(const cw_sim_client *client, const cw_seat *seat, goal *wanted) {
    const cw_sim *sim = client->sim;
    const cw_node *node = NULL;
    cw_sim_client_seat(client, &node);
    cw_witness_note_debt(seat->witness, &wanted->debt);
    /* Loading a save can put the cell's clock ahead of ours. */
    double ticks = round(cw_cell_time(node->cell) * sim->config.settings.tick_rate);
    wanted->tick = (uint32_t)(uint64_t)ticks + node->first_number;
}

static bool is_debt_paid(const cw_sim_client *client, const cw_seat *seat, const goal *wanted) {
    return cw_witness_has_paid(seat->witness, &wanted->debt) &&
           !(cw_witness_sees_movement(seat->witness) &&
             cw_is_after(wanted->tick, cw_client_tick(client->client)));
}

static void note_loading(const cw_sim_client *client, const cw_seat *seat, goal *wanted) {
    (void)seat;
    wanted->loading.count = 0;
    for (uint32_t i = 0; i < cw_client_count(client->client, CW_LIST_PENDING); i++) {
        int32_t id = cw_client_entity_at(client->client, CW_LIST_PENDING, i);
        cw_array_push(&wanted->loading, (uint32_t)id);
    }
}

static bool has_loaded(const cw_sim_client *client, const cw_seat *seat, const goal *wanted) {
    (void)seat;
    for (uint32_t i = 0; i < wanted->loading.count; i++) {
        cw_entity_info info;
        if (cw_client_entity_info(client->client, (int32_t)wanted->loading.items[i], &info) &&
            info.list == CW_LIST_PENDING) {
            return false;
        }
    }
    return true;
}

static const stage requests = {"the server never ran its calls and moves", note_requests,
                               have_requests_run};
static const stage player = {"it never acknowledged its new player", note_nothing, knows_proxy};
static const stage updates = {"it never acknowledged what it was owed", note_debt, is_debt_paid};
static const stage loads = {"it never finished loading", note_loading, has_loaded};

/* The server has ended its session, as after a second login, and cannot tell it so. */
static bool is_stranded(const cw_sim_client *client) {
    return !seat_of(client) && (client->is_holding || client->route.quality.loss >= 1);
}

static bool is_between_cells(const cw_sim_client *client) {
    return client->sim->config.layout.cells > 1 && client->session && !client->reason &&
           !seat_of(client) && !is_stranded(client);
}

/* A session that is ending has settled once both sides know that. */
static bool is_done(const cw_sim_client *client, const stage *step, const goal *wanted) {
    const cw_seat *seat = seat_of(client);
    if (!seat || client->reason || seat->closing_reason) {
        return !seat && (client->reason || !wanted->was_connected);
    }
    return step->is_reached(client, seat, wanted);
}

/* Timing out ends the wait, but it is no way to have settled. */
static bool has_timed_out(const cw_sim_client *client, const goal *wanted) {
    cw_time timeout = cw_time_from_seconds(client->sim->config.settings.net.timeout_seconds);
    return wanted->was_connected && client->reason &&
           client->disconnected_at - client->last_heard >= timeout;
}

static bool run_stage(cw_sim *sim, const stage *step, goal *goals, cw_error *error) {
    cw_time since = sim->now;
    for (uint32_t i = 0; i < sim->clients.count; i++) {
        while (is_between_cells(sim->clients.items[i]) && sim->now - since < LONGEST_MOVE) {
            cw_sim_step(sim);
        }
        const cw_seat *seat = seat_of(sim->clients.items[i]);
        if (seat) {
            step->note(sim->clients.items[i], seat, &goals[i]);
        }
    }
    for (uint32_t i = 0; i < sim->clients.count; i++) {
        const cw_sim_client *client = sim->clients.items[i];
        while (!is_done(client, step, &goals[i]) && sim->now - since < LONGEST_STAGE) {
            cw_sim_step(sim);
        }
        if (!is_done(client, step, &goals[i]) || has_timed_out(client, &goals[i])) {
            return cw_fail(error, "client %s did not settle: %s%s", client->name, step->failure,
                           client->is_holding ? "; its link is on hold" : "");
        }
    }
    return true;
}

static bool run_round(cw_sim *sim, goal *goals, cw_error *error) {
    if (!run_stage(sim, &requests, goals, error)) {
        return false;
    }
    /* One tick sends the changes, and the next shows whether what was moved has stopped. */
    cw_sim_step(sim);
    if (!cw_servers_settle(sim, error)) {
        return false;
    }
    cw_sim_step(sim);
    return run_stage(sim, &player, goals, error) && run_stage(sim, &updates, goals, error) &&
           run_stage(sim, &loads, goals, error);
}

static bool have_clients_reacted(const cw_sim *sim, const goal *goals) {
    for (uint32_t i = 0; i < sim->clients.count; i++) {
        const cw_sim_client *client = sim->clients.items[i];
        const cw_seat *seat = seat_of(client);
        cw_client_stats now;
        cw_client_get_stats(client->client, &now);
        if (seat && (now.requests > goals[i].sent.requests || client->reason)) {
            return true;
        }
    }
    return false;
}

bool cw_sim_settle(cw_sim *sim, cw_error *error) {
    goal *goals = cw_alloc(sim->clients.count, sizeof *goals);
    for (uint32_t i = 0; i < sim->clients.count; i++) {
        const cw_sim_client *client = sim->clients.items[i];
        goals[i].was_connected = !client->reason && !is_stranded(client);
    }
    bool is_ok = run_round(sim, goals, error);
    for (int round = 1; is_ok && round < MOST_ROUNDS && have_clients_reacted(sim, goals); round++) {
        is_ok = run_round(sim, goals, error);
    }
    for (uint32_t i = 0; i < sim->clients.count; i++) {
        cw_array_free(&goals[i].debt);
        cw_array_free(&goals[i].loading);
    }
    free(goals);
    return is_ok;
}
