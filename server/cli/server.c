#include "server/cli/server.h"

#include "common/core/heap_pages.h"
#include "server/cli/cluster_loop.h"
#include "server/cli/commands.h"
#include "server/cli/file_watch.h"
#include "server/cli/listeners.h"
#include "server/node/reload.h"

#define COMPLAINT_INTERVAL (10 * CW_SECOND)
/* So many logins and logouts are a rush, which is over once there has been none for so long. */
#define LEAST_RUSH 200
#define RUSH_END_SECONDS 8.0

static cw_time deadline_of(const cw_server *server) {
    double seconds = (double)(server->ticks + 1) / server->config.world->settings.tick_rate;
    return server->origin + cw_time_from_seconds(seconds);
}

void cw_server_note_skip(cw_server *server, uint64_t ticks, cw_time now) {
    server->late_ticks += ticks;
    if (now - server->last_complaint >= COMPLAINT_INTERVAL) {
        server->last_complaint = now;
        cw_log_write(server->config.log, CW_LOG_WARNING,
                     "the server fell %.1f s behind, and gave up %llu ticks",
                     (double)ticks / server->config.world->settings.tick_rate,
                     (unsigned long long)ticks);
    }
}

static void skip_if_behind(cw_server *server, cw_time now) {
    cw_time lag = now - deadline_of(server);
    if (lag >= CW_LONGEST_CATCH_UP) {
        uint64_t skipped =
            (uint64_t)(cw_time_to_seconds(lag) * server->config.world->settings.tick_rate);
        server->ticks += skipped;
        cw_server_note_skip(server, skipped, now);
    }
}

static void on_timer(uv_timer_t *timer);

/* Deadlines are absolute, since a repeating timer drifts. A wait of 0 would starve the socket. */
static void schedule(cw_server *server) {
    uv_update_time(&server->loop);
    cw_time now = cw_udp_now();
    skip_if_behind(server, now);
    cw_time wait = (deadline_of(server) - now + CW_MILLISECOND - 1) / CW_MILLISECOND;
    uv_timer_start(&server->timer, on_timer, wait > 0 ? (uint64_t)wait : 1, 0);
}

static void measure_strain(cw_server *server) {
    cw_time sending_time = server->udp ? cw_udp_get_stats(server->udp).sending_time : 0;
    cw_time ticking = server->busy_time - server->busy_before;
    cw_time sending = sending_time - server->sending_before;
    server->busy_before = server->busy_time;
    server->sending_before = sending_time;
    server->strain.most_level = server->config.world->settings.net.overload_levels;
    unsigned before = server->strain.level;
    unsigned level =
        cw_strain_update(&server->strain, cw_time_to_seconds(ticking > sending ? ticking : sending),
                         server->config.world->settings.tick_rate);
    cw_cell_set_overload(server->node->cell, level);
    if (level && !before) {
        cw_log_write(server->config.log, CW_LOG_WARNING,
                     "the server is overloaded, and sends distant updates less often");
    } else if (before && !level) {
        cw_log_write(server->config.log, CW_LOG_INFO, "the overload is over");
    }
}

/* A login takes more memory than a client keeps, which later ones would use again. */
static void tidy_after_rush(cw_server *server) {
    uint32_t players = cw_cell_get_stats(server->node->cell).players;
    cw_rush *rush = &server->rush;
    uint32_t change = players > rush->players ? players - rush->players : rush->players - players;
    rush->players = players;
    rush->size += change;
    rush->calm_ticks = change ? 0 : rush->calm_ticks + 1;
    if (rush->size >= LEAST_RUSH &&
        rush->calm_ticks >= RUSH_END_SECONDS * server->config.world->settings.tick_rate) {
        rush->size = 0;
        cw_cell_trim(server->node->cell);
        cw_return_free_memory();
    }
}

void cw_server_finish_tick(cw_server *server) {
    if (server->node->cell) {
        measure_strain(server);
        tidy_after_rush(server);
    }
    cw_admin_end_tick(server->admin);
    if (server->watch && !server->is_stopping && cw_file_watch_poll(server->watch, &server->loop)) {
        cw_node_reload_everywhere(server->node);
    }
    if (server->config.on_tick) {
        server->config.on_tick(server->config.context, server);
    }
}

static void on_timer(uv_timer_t *timer) {
    cw_server *server = timer->data;
    cw_host *host = server->config.world->host;
    cw_time start = cw_udp_now();
    server->ticks++;
    cw_admin_begin_tick(server->admin);
    cw_time read_until = cw_udp_drain(server->udp);
    cw_host_acquire_gil(host);
    cw_node_step(server->node, read_until);
    cw_gateway_flush(server->node->gateway, cw_udp_now());
    cw_udp_send(server->udp);
    server->busy_time += cw_udp_now() - start;
    cw_server_finish_tick(server);
    cw_host_release_gil(host);
    if (server->is_stopping && cw_gateway_is_idle(server->node->gateway)) {
        uv_stop(&server->loop);
    } else {
        schedule(server);
    }
}

void cw_server_stop(cw_server *server) {
    if (server->member) {
        cw_cluster_loop_drain(server->member);
    } else if (server->is_stopping) {
        uv_stop(&server->loop);
    }
    if (server->is_stopping) {
        return;
    }
    server->is_stopping = true;
    cw_log_write(server->config.log, CW_LOG_INFO, server->member ? "draining" : "shutting down");
    if (server->node->gateway && server->member) {
        cw_gateway_refuse_logins(server->node->gateway);
    } else if (server->node->gateway) {
        cw_gateway_shut_down(server->node->gateway, "the server is shutting down", cw_udp_now());
    }
}

cw_counters cw_server_counters(const cw_server *server) {
    cw_counters counters = cw_node_counters(server->node);
    if (server->member) {
        cw_cluster_loop_count(server->member, &counters);
    }
    return counters;
}

static void on_signal(uv_signal_t *signal, int number) {
    (void)number;
    cw_server_stop(signal->data);
}

static void close_handle(uv_handle_t *handle, void *unused) {
    (void)unused;
    if (!uv_is_closing(handle)) {
        uv_close(handle, NULL);
    }
}

static void close_server(cw_server *server, bool is_clean) {
    cw_admin_detach(server->admin);
    cw_web_close(server->web);
    if (server->udp) {
        cw_udp_close(server->udp);
    }
    cw_node_destroy(server->node);
    server->node = NULL;
    cw_cluster_loop_close(server->member);
    cw_store_close(server->store);
    cw_admin_close(server->admin, is_clean);
    uv_walk(&server->loop, close_handle, NULL);
    uv_run(&server->loop, UV_RUN_DEFAULT);
    uv_loop_close(&server->loop);
    cw_file_watch_free(server->watch);
    free(server);
}

bool cw_server_is_private(const cw_server_config *config) {
    return cw_address_is_loopback(&config->address) &&
           !config->world->settings.net.trusted_proxies[0];
}

static int64_t read_date(void) {
    return (int64_t)time(NULL);
}

static bool load_token_keys(const cw_world *world, const cw_log *log, cw_token_keys *keys) {
    const char *name = world->settings.accounts.token_keys;
    char *path =
        *name == '/' ? cw_copy_string(name) : cw_format("%s/%s", world->schema->root, name);
    cw_error error;
    bool is_loaded = cw_token_keys_load(path, keys, &error);
    if (!is_loaded) {
        cw_log_write(log, CW_LOG_ERROR, "accounts.token_keys: %s", error.message);
    }
    free(path);
    return is_loaded;
}

static cw_node *create_node(const cw_server_config *config, cw_store *store,
                            cw_membership_config membership) {
    const cw_world *world = config->world;
    cw_token_keys token_keys;
    bool has_token_keys = *world->settings.accounts.token_keys;
    if (has_token_keys && !load_token_keys(world, config->log, &token_keys)) {
        return NULL;
    }
    cw_node_config node = {
        .interpreter = cw_host_main(world->host),
        .schema = world->schema,
        .settings = &world->settings,
        .log = config->log,
        .store = store,
        .key = config->key,
        .allows_guests = world->settings.net.allow_guests || cw_server_is_private(config),
        .token_keys = has_token_keys ? &token_keys : NULL,
        .read_date = read_date,
        .membership = membership,
    };
    node.interpreter->log = config->log;
    cw_problems problems = {0};
    cw_node *created = cw_node_create(&node, &problems);
    cw_log_problems(config->log, &problems);
    cw_problems_free(&problems);
    return created;
}

/* What start-up made mostly lasts, and a full collection over it would stall a tick. */
static void freeze_python_objects(void) {
    PyGC_Collect();
    PyObject *gc = PyImport_ImportModule("gc");
    PyObject *result = gc ? PyObject_CallMethod(gc, "freeze", NULL) : NULL;
    Py_XDECREF(result);
    Py_XDECREF(gc);
    PyErr_Clear();
}

/* Scripts' objects nearly all end by their reference counts. At Python's own threshold, a tick that
 * spawns hundreds of entities searches them for cycles many times over. A world may set another. */
static void collect_less_often(void) {
    PyObject *gc = PyImport_ImportModule("gc");
    PyObject *result = gc ? PyObject_CallMethod(gc, "set_threshold", "i", 20000) : NULL;
    Py_XDECREF(result);
    Py_XDECREF(gc);
    PyErr_Clear();
}

/* Each interpreter has a collector of its own. */
static void in_base(const cw_node *node, void (*action)(void)) {
    if (node->base) {
        cw_interpreter *previous = cw_interpreter_enter(cw_base_runtime_interpreter(node->base));
        action();
        cw_interpreter_leave(previous);
    }
}

void cw_server_freeze_objects(cw_server *server) {
    freeze_python_objects();
    in_base(server->node, freeze_python_objects);
}

static bool start(cw_server *server, const char *command) {
    const cw_log *log = server->config.log;
    cw_error error;
    collect_less_often();
    if (server->config.watches) {
        server->watch = cw_file_watch_create(server->config.world->schema, log);
    }
    cw_store_config store = {
        .schema = server->config.world->schema,
        .log = log,
        .folder = server->config.data,
        .url = server->config.world->settings.store.url,
    };
    cw_membership_config membership = {0};
    if (server->config.duty) {
        server->member = cw_cluster_loop_open(server, &membership, &error);
    } else {
        server->store = cw_store_open(&store, &error);
    }
    if (!server->store) {
        cw_logged_error(log, CW_EXIT_FAILED, command, "%s", error.message);
        return false;
    }
    server->node = create_node(&server->config, server->store, membership);
    if (!server->node) {
        return false;
    }
    if (!cw_server_listen(server, &error)) {
        cw_logged_error(log, CW_EXIT_FAILED, command, "%s", error.message);
        return false;
    }
    /* A signal during onStart waits for it, so that onStop always follows. */
    const int numbers[] = {SIGINT, SIGTERM};
    for (size_t i = 0; i < CW_COUNT_OF(numbers); i++) {
        uv_signal_init(&server->loop, &server->signals[i]);
        server->signals[i].data = server;
        uv_signal_start(&server->signals[i], on_signal, numbers[i]);
    }
    in_base(server->node, collect_less_often);
    if (server->member) {
        return true; /* its first tick starts it */
    }
    if (!cw_node_start(server->node, &error)) {
        cw_logged_error(log, CW_EXIT_FAILED, command, "cannot load the stored entities: %s",
                        error.message);
        return false;
    }
    cw_server_freeze_objects(server);
    return true;
}

cw_server *cw_server_open(const cw_server_config *config, const char *command) {
    if (config->world->settings.huge_pages) {
        cw_use_huge_pages();
    }
    cw_server *server = cw_alloc(1, sizeof *server);
    server->config = *config;
    int status = uv_loop_init(&server->loop);
    if (status < 0) {
        cw_logged_error(config->log, CW_EXIT_FAILED, command, "cannot start the event loop: %s",
                        uv_strerror(status));
        free(server);
        return NULL;
    }
    if (!start(server, command)) {
        close_server(server, false);
        return NULL;
    }
    uv_timer_init(&server->loop, &server->timer);
    server->timer.data = server;
    return server;
}

bool cw_server_drain_store(cw_server *server) {
    cw_error error;
    cw_time patience = cw_time_from_seconds(server->config.world->settings.store.shutdown_seconds);
    bool is_stored = cw_store_drain(server->store, patience, &error);
    if (!is_stored) {
        cw_log_write(server->config.log, CW_LOG_ERROR, "the last changes were not stored: %s",
                     error.message);
    }
    return is_stored;
}

static bool run_alone(cw_server *server) {
    cw_host *host = server->config.world->host;
    schedule(server);
    cw_host_release_gil(host);
    uv_run(&server->loop, UV_RUN_DEFAULT);
    cw_host_acquire_gil(host);
    /* Players are logged out even if the loop ended before its next tick. */
    if (cw_cell_get_stats(server->node->cell).players) {
        cw_node_tick(server->node, cw_udp_now());
        cw_udp_send(server->udp);
    }
    cw_node_stop(server->node);
    return cw_server_drain_store(server);
}

int cw_server_run(cw_server *server) {
    server->origin = cw_udp_now();
    server->last_complaint = server->origin - COMPLAINT_INTERVAL;
    bool is_clean = server->member ? cw_cluster_loop_run(server->member) : run_alone(server);
    if (server->config.on_closing) {
        server->config.on_closing(server->config.context, server);
    }
    close_server(server, is_clean);
    return is_clean ? CW_EXIT_OK : CW_EXIT_FAILED;
}
