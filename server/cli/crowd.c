#include "server/cli/crowd.h"

#include <math.h>

#include "client/api/definitions.h"
#include "common/core/clock.h"
#include "common/core/heap_pages.h"
#include "server/cli/crowd_sockets.h"
#include "server/gateway/udp.h"

enum {
    DEFAULT_FRAMES_PER_SECOND = 20,
    DEFAULT_LOGINS_PER_SECOND = 500,
    /* Clients take their frames in this many turns, so that the server gets no single burst. */
    MAX_TURNS = 5,
    LARGE_CROWD = 500,
};

typedef struct route {
    const cw_crowd_sockets *sockets;
    uint32_t socket, gateway;
} route;

typedef struct member {
    cw_client *client;
    cw_scripted_client *scripted;
    cw_time fresh_until; /* a datagram has updated it, so it needs no frame before this */
    bool is_finished;
} member;

struct cw_crowd {
    cw_crowd_config config;
    cw_definitions *definitions;
    cw_resources *resources;
    uv_timer_t timer;
    uint32_t turn, turn_count;
    cw_time started_at, frame;
    bool is_stopping;

    cw_crowd_sockets *sockets;
    route *routes; /* for each member, one for each gateway */
    member *members;
    uint32_t created, logged_in, finished; /* how many of the members */
};

static void acquire_gil(const cw_crowd *crowd) {
    if (crowd->config.host) {
        cw_host_acquire_gil(crowd->config.host);
    }
}

static void send_datagram(void *context, const void *datagram, size_t size) {
    const route *way = context;
    cw_crowd_sockets_send(way->sockets, way->socket, way->gateway, (cw_bytes){datagram, size});
}

static bool connect_member(cw_crowd *crowd, uint32_t index, cw_time now) {
    uint32_t count = crowd->config.gateways.count;
    void *contexts[CW_MAX_LISTED_ADDRESSES];
    for (uint32_t i = 0; i < count; i++) {
        route *way = contexts[i] = &crowd->routes[(size_t)index * count + i];
        *way = (route){crowd->sockets, index, (index + i) % count};
    }
    return cw_client_connect_with_any(crowd->members[index].client, send_datagram, contexts, count,
                                      now);
}

static void on_datagram(void *context, uint32_t index, cw_bytes datagram) {
    const cw_crowd *crowd = context;
    member *self = &crowd->members[index];
    cw_time now = cw_udp_now();
    acquire_gil(crowd);
    cw_client_receive(self->client, datagram.data, datagram.size, now);
    cw_client_update(self->client, now);
    if (crowd->config.on_datagram) {
        crowd->config.on_datagram(crowd->config.context, self->client, index, datagram.size);
    }
    cw_time deadline = cw_client_deadline(self->client);
    bool only_listens = !self->scripted && cw_client_get_state(self->client) == CW_CLIENT_CONNECTED;
    self->fresh_until = !only_listens                   ? 0
                        : deadline < now + crowd->frame ? deadline
                                                        : now + crowd->frame;
}

static void log_in_those_due(cw_crowd *crowd, cw_time now) {
    crowd->started_at = crowd->logged_in ? crowd->started_at : now;
    int64_t due = 1 + (now - crowd->started_at) * crowd->config.logins_per_second / CW_SECOND;
    while (!crowd->is_stopping && crowd->logged_in < crowd->created && crowd->logged_in < due) {
        member *each = &crowd->members[crowd->logged_in];
        if (!connect_member(crowd, crowd->logged_in++, now)) {
            cw_log_write(NULL, CW_LOG_ERROR, "%s", cw_client_error(each->client));
        }
        cw_client_update(each->client, now);
    }
}

static void run_frame(cw_crowd *crowd, member *self) {
    cw_time now = cw_udp_now();
    cw_client_update(self->client, now);
    if (self->scripted) {
        cw_scripted_client_frame(self->scripted);
        cw_client_update(self->client, now);
    }
    if (cw_client_get_state(self->client) == CW_CLIENT_DISCONNECTED) {
        self->is_finished = true;
        crowd->finished++;
    }
}

static void on_turn(uv_timer_t *timer) {
    cw_crowd *crowd = timer->data;
    acquire_gil(crowd);
    cw_time now = cw_udp_now();
    log_in_those_due(crowd, now);
    crowd->turn = (crowd->turn + 1) % crowd->turn_count;
    for (uint32_t i = crowd->turn; i < crowd->logged_in; i += crowd->turn_count) {
        if (!crowd->members[i].is_finished && now >= crowd->members[i].fresh_until) {
            run_frame(crowd, &crowd->members[i]);
        }
    }
    if (crowd->finished == (crowd->is_stopping ? crowd->logged_in : crowd->created)) {
        uv_timer_stop(timer);
        if (crowd->config.on_finished) {
            crowd->config.on_finished(crowd->config.context);
        }
    }
}

static void create_client(cw_crowd *crowd, uint32_t index) {
    const cw_crowd_config *config = &crowd->config;
    member *self = &crowd->members[index];
    char *name = !config->name         ? NULL
                 : config->is_numbered ? cw_format("%s%u", config->name, index)
                                       : cw_copy_string(config->name);
    /* KBEngine's scripts ask whether a client is a bot. */
    bool is_kbengine_bot = config->is_numbered && config->schema->dialect == CW_DIALECT_KBENGINE;
    const char *data = is_kbengine_bot ? "bots" : "";
    self->client = cw_client_create(&(cw_client_config){.definitions = crowd->definitions,
                                                        .resources = crowd->resources,
                                                        .name = name,
                                                        .login_data = data,
                                                        .login_data_size = strlen(data),
                                                        .server_key = config->server_key});
    free(name);
    if (config->credentials) {
        cw_credentials_give(config->credentials, self->client, index);
    }
    if (config->on_client) {
        config->on_client(config->context, self->client, index);
    }
    if (config->scripts) {
        self->scripted = cw_scripted_client_attach(config->scripts, self->client, NULL, NULL);
    }
}

static bool open_members(cw_crowd *crowd, cw_error *error) {
    const cw_crowd_config *config = &crowd->config;
    crowd->definitions = cw_definitions_of_schema(config->schema, config->level);
    crowd->resources = cw_resources_create(&(cw_resources_config){.folder = config->assets});
    if (!crowd->resources) {
        return cw_fail(error, "cannot start the loading thread");
    }
    for (uint32_t i = 0; i < config->gateways.count; i++) {
        if (config->gateways.items[i].version != config->gateways.items[0].version) {
            return cw_fail(error, "the addresses must be all IPv4 or all IPv6");
        }
    }
    crowd->routes = cw_alloc((size_t)config->count * config->gateways.count + 1, sizeof(route));
    crowd->sockets =
        cw_crowd_sockets_open(&(cw_crowd_sockets_config){config->loop, config->count,
                                                         &config->gateways, on_datagram, crowd},
                              error);
    while (crowd->sockets && crowd->created < config->count) {
        create_client(crowd, crowd->created++);
    }
    return crowd->sockets != NULL;
}

cw_crowd *cw_crowd_start(const cw_crowd_config *config, cw_error *error) {
    if (config->count >= LARGE_CROWD) {
        cw_use_huge_pages();
    }
    cw_crowd *crowd = cw_alloc(1, sizeof *crowd);
    crowd->config = *config;
    if (!config->logins_per_second) {
        crowd->config.logins_per_second = DEFAULT_LOGINS_PER_SECOND;
    }
    if (!config->gateways.count) {
        crowd->config.gateways = (cw_address_list){{config->server}, 1};
    }
    crowd->members = cw_alloc(config->count + 1, sizeof *crowd->members);
    uv_timer_init(config->loop, &crowd->timer);
    crowd->timer.data = crowd;
    acquire_gil(crowd);
    if (!open_members(crowd, error)) {
        cw_crowd_free(crowd);
        return NULL;
    }
    double rate =
        config->frames_per_second > 0 ? config->frames_per_second : DEFAULT_FRAMES_PER_SECOND;
    crowd->frame = cw_time_from_seconds(1 / rate);
    crowd->turn_count = config->count > MAX_TURNS ? MAX_TURNS : 1;
    uv_timer_start(&crowd->timer, on_turn, 0, (uint64_t)fmax(1, 1000 / rate / crowd->turn_count));
    return crowd;
}

cw_client *cw_crowd_client(const cw_crowd *crowd, uint32_t index) {
    return crowd->members[index].client;
}

void cw_crowd_stop(cw_crowd *crowd) {
    acquire_gil(crowd);
    crowd->is_stopping = true;
    for (uint32_t i = 0; i < crowd->logged_in; i++) {
        cw_client_disconnect(crowd->members[i].client);
    }
}

static void on_timer_closed(uv_handle_t *handle) {
    cw_crowd *crowd = handle->data;
    free(crowd->members);
    free(crowd->routes);
    free(crowd);
}

void cw_crowd_free(cw_crowd *crowd) {
    if (!crowd) {
        return;
    }
    cw_crowd_stop(crowd);
    for (uint32_t i = 0; i < crowd->created; i++) {
        cw_scripted_client_detach(crowd->members[i].scripted);
        cw_client_destroy(crowd->members[i].client);
    }
    cw_crowd_sockets_close(crowd->sockets);
    cw_resources_destroy(crowd->resources);
    cw_definitions_free(crowd->definitions);
    uv_close((uv_handle_t *)&crowd->timer, on_timer_closed);
}
