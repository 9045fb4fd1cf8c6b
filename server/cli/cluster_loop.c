#include "server/cli/cluster_loop.h"

#include <stdatomic.h>

#include "server/cli/carrier.h"
#include "server/store/roster.h"

/* Shares of a tick: for how long a cell waits for its neighbours, and a gateway for the cells; and
 * for how long either still waits after a tick that took longer than that. */
#define CELL_PATIENCE 0.4
#define GATEWAY_PATIENCE 0.8
#define LEAST_PATIENCE 0.1
/* A gateway starts early, so that what clients have sent reaches the cells for the same tick. */
#define GATEWAY_LEAD (3 * CW_MILLISECOND)
/* What comes this shortly before a tick waits for it, since waking costs more than most frames. */
#define DROWSY_TIME (GATEWAY_LEAD + 2 * CW_MILLISECOND)
#define LOAD_INTERVAL (CW_SECOND / 2)
/* Letters that were sent before the others saw the new plan must still be passed on; and members
 * that are stopped together must all have said so. */
#define LINGERING (CW_SECOND / 2)
/* How long it tries to empty itself when no member of its role is staying. */
#define ENDING_PATIENCE (3 * CW_SECOND)

typedef enum outcome {
    RUNNING,
    LEAVING,
    ENDING_WORLD,
    DISMISSED,
} outcome;

struct cw_cluster_loop {
    cw_server *server;
    cw_carrier *carrier;
    uv_async_t wake;
    uv_timer_t timer;
    _Atomic cw_time wakes_until; /* the carrier's threads read it */
    int open_handles;
    outcome outcome;
    bool has_left, is_paused;
    uint64_t pauses, ticks_unheard;
    uint64_t due; /* the next tick to begin; 0 before the first */
    cw_time listen_until, idle_since;
    cw_time load_measured_at, cpu_then;

    bool is_draining;
    cw_time drain_until;
    cw_time ending_since, done_since; /* 0 while it is not so */
};

static cw_registry *registry_of(const cw_cluster_loop *self) {
    return self->server->node->member.registry;
}

static cw_time period_of(const cw_cluster_loop *self, double share) {
    return cw_time_from_seconds(share / self->server->config.world->settings.tick_rate);
}

/* The lease is checked at the last moment, since the process may be stopped at any point. */
static bool may_speak(const cw_cluster_loop *self) {
    return self->server->node && cw_registry_may_act(registry_of(self), cw_udp_now());
}

static void transmit(void *context, uint32_t to, cw_bytes frame) {
    cw_cluster_loop *self = context;
    if (may_speak(self)) {
        cw_carrier_send(self->carrier, to, frame);
    }
}

static void send_to_clients(const cw_cluster_loop *self) {
    if (self->server->udp && may_speak(self)) {
        cw_udp_send(self->server->udp);
    }
}

/* ---- Leaving ---- */

/* The others in the plan with one of these duties, that are or are not draining. */
static uint32_t count_others(const cw_cluster *cluster, unsigned duties, bool is_draining) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < cluster->plan.peers.count; i++) {
        const cw_peer *peer = &cluster->plan.peers.items[i];
        count +=
            peer->id != cluster->self && peer->duties & duties && peer->is_draining == is_draining;
    }
    return count;
}

/* Of members that all drain, the one that stays to run onStop. */
static bool is_last(const cw_cluster *cluster, cw_duty duty) {
    if (duty == CW_DUTY_CELL) {
        return cw_partition_has(&cluster->plan.partition, cluster->self);
    }
    const cw_peer *peer = cluster->plan.peers.items;
    while (!(peer->duties & duty)) {
        peer++;
    }
    return peer->id == cluster->self;
}

static bool has_lasted(cw_time *since, bool condition, cw_time span, cw_time now) {
    *since = !condition ? 0 : *since ? *since : now;
    return condition && now - *since >= span;
}

/* As in a single server, clients go first, then the base, and the cell last. */
static outcome judge_drain(cw_cluster_loop *self, cw_time now) {
    cw_node *node = self->server->node;
    const cw_cluster *cluster = node->member.cluster;
    cw_duty duty = self->server->config.duty;
    bool is_known = cw_plan_peer(&cluster->plan, cluster->self)->is_draining;
    bool is_ending = is_known && duty != CW_DUTY_GATEWAY && !count_others(cluster, duty, false);
    bool is_overdue = now >= self->drain_until;
    if (is_ending && is_last(cluster, duty)) {
        bool is_alone =
            !count_others(cluster, duty | (duty - 1), true) && !cw_node_is_unsettled(node);
        return has_lasted(&self->done_since, is_alone, LINGERING, now) || is_overdue ? ENDING_WORLD
                                                                                     : RUNNING;
    }
    if (has_lasted(&self->ending_since, is_ending, ENDING_PATIENCE, now)) {
        return LEAVING;
    }
    if (is_overdue) {
        cw_log_write(node->log, CW_LOG_WARNING,
                     "it is not empty after cluster.drain_seconds, and leaves all the same");
    }
    return has_lasted(&self->done_since, cw_node_may_leave(node), LINGERING, now) || is_overdue
               ? LEAVING
               : RUNNING;
}

void cw_cluster_loop_drain(cw_cluster_loop *self) {
    double seconds = self->server->config.world->settings.cluster.drain_seconds;
    self->drain_until = cw_udp_now() + (self->is_draining ? 0 : cw_time_from_seconds(seconds));
    self->is_draining = true;
    cw_registry_drain(registry_of(self));
    uv_async_send(&self->wake);
}

static bool leave(cw_cluster_loop *self) {
    cw_server *server = self->server;
    bool ends_world = self->outcome == ENDING_WORLD;
    if (ends_world) {
        cw_node_stop(server->node);
    } else {
        cw_node_flush_storage(server->node, true);
    }
    bool is_stored = cw_server_drain_store(server);
    if (cw_node_may_act(server->node, cw_udp_now())) {
        cw_node_talk(server->node, cw_udp_now());
    }
    self->has_left = true;
    if (!is_stored || !cw_registry_leave(registry_of(self), ends_world)) {
        cw_log_write(server->config.log, CW_LOG_WARNING,
                     "it could not leave the cluster, which will take it for dead");
        return false;
    }
    cw_log_write(server->config.log, CW_LOG_INFO, "it has left the cluster%s",
                 ends_world ? ", as the last of its role" : "");
    return true;
}

/* ---- Ticking ---- */

static cw_time start_of(const cw_cluster_loop *self, uint64_t tick) {
    cw_time lead = period_of(self, LEAST_PATIENCE);
    lead = !self->server->node->gateway ? 0 : lead < GATEWAY_LEAD ? lead : GATEWAY_LEAD;
    return cw_registry_time_of_tick(registry_of(self), tick) - lead;
}

static void begin_tick(cw_cluster_loop *self, uint64_t tick) {
    cw_server *server = self->server;
    cw_node *node = server->node;
    cw_admin_begin_tick(server->admin);
    cw_node_begin_tick(node, tick, server->udp ? cw_udp_drain(server->udp) : cw_udp_now());
    self->idle_since = cw_udp_now();
    cw_time usual =
        start_of(self, tick) + period_of(self, node->gateway ? GATEWAY_PATIENCE : CELL_PATIENCE);
    cw_time least = self->idle_since + period_of(self, LEAST_PATIENCE);
    self->listen_until = usual > least ? usual : least;
}

/* By CPU time, since on a busy machine the time that a tick takes says little about the tick. */
static void measure_load(cw_cluster_loop *self, cw_time now) {
    if (now - self->load_measured_at < LOAD_INTERVAL) {
        return;
    }
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    cw_time cpu = used.tv_sec * CW_SECOND + used.tv_nsec / 1000;
    double *load = &self->server->node->member.load;
    if (self->cpu_then) {
        *load +=
            ((double)(cpu - self->cpu_then) / (double)(now - self->load_measured_at) - *load) / 2;
    }
    self->cpu_then = cpu;
    self->load_measured_at = now;
}

static void end_tick(cw_cluster_loop *self, cw_time now) {
    cw_server *server = self->server;
    self->ticks_unheard += !cw_node_has_heard_all(server->node);
    cw_admin_discount(server->admin, now - self->idle_since);
    cw_node_end_tick(server->node, now);
    send_to_clients(self);
    if (!server->ticks++) {
        server->origin = now;
        cw_server_freeze_objects(server);
    }
    measure_load(self, now);
    cw_server_finish_tick(server);
    if (self->is_draining && may_speak(self)) {
        self->outcome = judge_drain(self, now);
    }
}

/* Returns when it next has something to do, unless a frame or a reply comes first. */
static cw_time act(cw_cluster_loop *self, cw_time now) {
    cw_server *server = self->server;
    cw_node_member *member = &server->node->member;
    if (!self->due ||
        (!member->is_ticking && now - start_of(self, self->due) >= CW_LONGEST_CATCH_UP)) {
        uint64_t next = cw_registry_tick(member->registry, now) + 1;
        if (member->tick) {
            cw_server_note_skip(server, next - self->due, now);
        }
        self->due = next;
    }
    /* What has come belongs before the tick: a gateway's moves, or a neighbour's hand-over. */
    cw_node_talk(server->node, now);
    if (!member->is_ticking && now >= start_of(self, self->due)) {
        begin_tick(self, self->due++);
    }
    now = cw_udp_now();
    if (member->is_ticking && (cw_node_has_heard_all(server->node) || now >= self->listen_until)) {
        end_tick(self, now);
    } else {
        send_to_clients(self);
    }
    return member->is_ticking ? self->listen_until : start_of(self, self->due);
}

static void note_pause(cw_cluster_loop *self, bool is_paused) {
    const cw_log *log = self->server->config.log;
    if (is_paused == self->is_paused || !self->server->ticks) {
        return;
    }
    self->is_paused = is_paused;
    self->pauses += is_paused;
    if (is_paused) {
        cw_log_write(log, CW_LOG_WARNING, "its lease is in doubt, so it pauses");
    } else {
        cw_log_write(log, CW_LOG_INFO, "its lease is renewed, so it goes on");
    }
}

static void take_frame(void *node, cw_bytes frame) {
    cw_node_take_frame(node, frame, cw_udp_now());
}

static void on_timer(uv_timer_t *timer);

static void advance(cw_cluster_loop *self) {
    cw_server *server = self->server;
    cw_node *node = server->node;
    if (self->outcome != RUNNING) {
        return;
    }
    cw_time start = cw_udp_now();
    cw_time next = start + period_of(self, 1);
    self->wakes_until = INT64_MAX;
    cw_host_acquire_gil(server->config.world->host);
    cw_carrier_take(self->carrier, take_frame, node);
    bool may_act = cw_node_may_act(node, cw_udp_now());
    const char *dismissal = cw_carrier_get_stats(self->carrier).is_closed
                                ? "NATS has closed its connection for good"
                                : cw_registry_dismissal(registry_of(self));
    if (dismissal) {
        cw_log_write(server->config.log, CW_LOG_ERROR, "this member is out of the cluster: %s",
                     dismissal);
        self->outcome = DISMISSED;
    } else if (may_act) {
        note_pause(self, false);
        next = act(self, cw_udp_now());
        self->wakes_until = node->member.is_ticking ? INT64_MAX : next - DROWSY_TIME;
    } else {
        note_pause(self, true);
        self->outcome = self->is_draining && start >= self->drain_until ? LEAVING : RUNNING;
    }
    cw_host_release_gil(server->config.world->host);
    if (self->outcome != RUNNING) {
        uv_stop(&server->loop);
        return;
    }
    cw_time update = cw_registry_next_update(registry_of(self));
    uv_update_time(&server->loop);
    cw_time now = cw_udp_now();
    server->busy_time += now - start;
    next = update < next ? update : next;
    /* A wait of 0 would starve the sockets. */
    uv_timer_start(&self->timer, on_timer,
                   next > now ? (uint64_t)((next - now) / CW_MILLISECOND + 1) : 1, 0);
}

static void on_timer(uv_timer_t *timer) {
    advance(timer->data);
}

static void on_wake(uv_async_t *async) {
    advance(async->data);
}

bool cw_cluster_loop_run(cw_cluster_loop *self) {
    cw_host *host = self->server->config.world->host;
    uv_async_send(&self->wake);
    cw_host_release_gil(host);
    uv_run(&self->server->loop, UV_RUN_DEFAULT);
    cw_host_acquire_gil(host);
    self->has_left = self->outcome == DISMISSED;
    return self->outcome != DISMISSED && leave(self);
}

/* ---- Opening and closing ---- */

static void wake(void *context) {
    cw_cluster_loop *self = context;
    uv_async_send(&self->wake);
}

static void wake_for_frame(void *context) {
    cw_cluster_loop *self = context;
    if (cw_udp_now() < self->wakes_until) {
        wake(self);
    }
}

static bool join(cw_cluster_loop *self, cw_error *error) {
    cw_server *server = self->server;
    const cw_world *world = server->config.world;
    self->carrier = cw_carrier_open(
        &(cw_carrier_config){&world->settings, server->config.log, wake_for_frame, self}, error);
    cw_store_config store = {
        .schema = world->schema,
        .log = server->config.log,
        .url = world->settings.store.url,
        .membership = cw_membership_of(&world->settings, server->config.duty),
        .wake = wake,
        .context = self,
    };
    server->store = self->carrier ? cw_store_open(&store, error) : NULL;
    return server->store && cw_carrier_listen(self->carrier, cw_store_cluster(server->store),
                                              cw_store_member(server->store), error);
}

cw_cluster_loop *cw_cluster_loop_open(cw_server *server, cw_membership_config *membership,
                                      cw_error *error) {
    cw_cluster_loop *self = cw_alloc(1, sizeof *self);
    self->server = server;
    uv_async_init(&server->loop, &self->wake, on_wake);
    uv_timer_init(&server->loop, &self->timer);
    self->wake.data = self->timer.data = self;
    self->open_handles = 2;
    if (!join(self, error)) {
        cw_cluster_loop_close(self);
        return NULL;
    }
    *membership = (cw_membership_config){.duty = server->config.duty,
                                         .frame_size = cw_carrier_frame_size(self->carrier),
                                         .transmit = transmit,
                                         .context = self};
    return self;
}

static void on_closed(uv_handle_t *handle) {
    cw_cluster_loop *self = handle->data;
    if (!--self->open_handles) {
        free(self);
    }
}

void cw_cluster_loop_close(cw_cluster_loop *self) {
    if (!self) {
        return;
    }
    cw_store *store = self->server->store;
    if (store && !self->has_left) {
        cw_roster_leave(cw_store_roster(store), false);
    }
    cw_store_close(store);
    self->server->store = NULL;
    cw_carrier_close(self->carrier);
    uv_close((uv_handle_t *)&self->wake, on_closed);
    uv_close((uv_handle_t *)&self->timer, on_closed);
}

/* ---- For operators ---- */

const char *cw_cluster_loop_obstacle(const cw_cluster_loop *self) {
    const cw_node *node = self->server->node;
    const cw_cluster *cluster = node->member.cluster;
    if (!self->server->ticks) {
        return "joining the cluster";
    }
    if (!may_speak(self)) {
        return "its lease is in doubt";
    }
    if (!cw_carrier_get_stats(self->carrier).is_connected) {
        return "NATS is out of reach";
    }
    unsigned needed = !node->gateway                      ? 0
                      : cw_has_base_scripts(node->schema) ? CW_DUTY_CELL | CW_DUTY_BASE
                                                          : CW_DUTY_CELL;
    for (cw_duty duty = CW_DUTY_BASE; duty <= CW_DUTY_CELL; duty <<= 1) {
        bool is_there = count_others(cluster, duty, false) + count_others(cluster, duty, true) &&
                        cw_registry_is_founded(registry_of(self), duty);
        if (needed & duty && !is_there) {
            return duty == CW_DUTY_CELL ? "the cluster has no cell" : "the cluster has no base";
        }
    }
    return NULL;
}

void cw_cluster_loop_count(const cw_cluster_loop *self, cw_counters *counters) {
    const cw_node_member *member = &self->server->node->member;
    const cw_plan *plan = &member->cluster->plan;
    cw_registry_stats registry = cw_registry_get_stats(member->registry);
    cw_carrier_stats carrier = cw_carrier_get_stats(self->carrier);
    const cw_counters own = {{
        {"cluster_member", member->cluster->self},
        {"cluster_members", plan->peers.count},
        {"cluster_regions", (plan->partition.count + 1) / 2},
        {"cluster_plan_version", plan->version},
        {"cluster_tick", member->tick},
        {"cluster_judge", registry.is_judge},
        {"cluster_dismissals", registry.dismissals},
        {"cluster_load_thousandths", (uint64_t)(member->load * 1000)},
        {"lease_renewals", registry.renewals},
        {"lease_failures", registry.failures},
        {"lease_pauses", self->pauses},
        {"ticks_unheard", self->ticks_unheard},
        {"nats_connected", carrier.is_connected},
        {"nats_disconnections", carrier.disconnections},
        {"nats_frames_unsent", carrier.frames_unsent},
    }};
    size_t count = 0;
    while (counters->items[count].name) {
        count++;
    }
    for (size_t i = 0; own.items[i].name && count + 1 < CW_COUNT_OF(counters->items); i++) {
        counters->items[count++] = own.items[i];
    }
}
