#include "server/cli/crowd.h"

#include <math.h>
#include <sys/resource.h>

#include "client/api/definitions.h"
#include "common/core/clock.h"
#include "common/wire/protocol.h"

enum {
    DEFAULT_FRAMES_PER_SECOND = 20,
    DEFAULT_LOGINS_PER_SECOND = 500,
    /* Clients take their frames in this many turns, so that the server gets no single burst. */
    MAX_TURNS = 5,
    SPARE_FILES = 256,
    RECEIVE_BUFFER_SIZE = 1 << 20,
};

typedef struct route {
    uv_udp_t *socket;
    const struct sockaddr *to; /* NULL if the socket is connected */
} route;

typedef struct member {
    uv_udp_t socket;
    cw_crowd *crowd;
    cw_client *client;
    cw_scripted_client *scripted;
    bool is_finished;
} member;

struct cw_crowd {
    cw_crowd_config config;
    cw_definitions *definitions;
    cw_resources *resources;
    uv_timer_t timer;
    uint32_t turn, turn_count;
    cw_time started_at;
    bool is_stopping;

    struct sockaddr_storage addresses[CW_MAX_LISTED_ADDRESSES];
    route *routes; /* for each member, one for each gateway */
    member *members;
    uint32_t opened, logged_in, finished; /* how many of the members */
    uint32_t open_handles;
    char incoming[CW_MAX_DATAGRAM_SIZE + 1];
};

static cw_time read_clock(void) {
    return (cw_time)(uv_hrtime() / 1000);
}

static void acquire_gil(const cw_crowd *crowd) {
    if (crowd->config.host) {
        cw_host_acquire_gil(crowd->config.host);
    }
}

static void send_datagram(void *context, const void *datagram, size_t size) {
    uv_buf_t buffer = uv_buf_init((char *)datagram, (unsigned)size);
    const route *way = context;
    uv_udp_try_send(way->socket, &buffer, 1, way->to);
}

static bool connect_member(cw_crowd *crowd, uint32_t index, cw_time now) {
    member *self = &crowd->members[index];
    uint32_t count = crowd->config.gateways.count;
    void *contexts[CW_MAX_LISTED_ADDRESSES];
    for (uint32_t i = 0; i < count; i++) {
        route *way = contexts[i] = &crowd->routes[(size_t)index * count + i];
        way->socket = &self->socket;
        way->to =
            count > 1 ? (const struct sockaddr *)&crowd->addresses[(index + i) % count] : NULL;
    }
    return cw_client_connect_with_any(self->client, send_datagram, contexts, count, now);
}

static void lend_buffer(uv_handle_t *handle, size_t suggested_size, uv_buf_t *buffer) {
    (void)suggested_size;
    cw_crowd *crowd = ((member *)handle->data)->crowd;
    *buffer = uv_buf_init(crowd->incoming, sizeof crowd->incoming);
}

static void on_datagram(uv_udp_t *socket, ssize_t size, const uv_buf_t *buffer,
                        const struct sockaddr *from, unsigned flags) {
    (void)from, (void)flags;
    const member *self = socket->data;
    if (size > 0) {
        cw_time now = read_clock();
        acquire_gil(self->crowd);
        cw_client_receive(self->client, buffer->base, (size_t)size, now);
        cw_client_update(self->client, now);
        const cw_crowd_config *config = &self->crowd->config;
        if (config->on_datagram) {
            uint32_t index = (uint32_t)(self - self->crowd->members);
            config->on_datagram(config->context, self->client, index, (size_t)size);
        }
    }
}

static void log_in_those_due(cw_crowd *crowd, cw_time now) {
    crowd->started_at = crowd->logged_in ? crowd->started_at : now;
    int64_t due = 1 + (now - crowd->started_at) * crowd->config.logins_per_second / CW_SECOND;
    while (!crowd->is_stopping && crowd->logged_in < crowd->opened && crowd->logged_in < due) {
        member *each = &crowd->members[crowd->logged_in];
        if (!connect_member(crowd, crowd->logged_in++, now)) {
            cw_log_write(NULL, CW_LOG_ERROR, "%s", cw_client_error(each->client));
        }
        cw_client_update(each->client, now);
    }
}

static void run_frame(member *self) {
    cw_time now = read_clock();
    cw_client_update(self->client, now);
    if (self->scripted) {
        cw_scripted_client_frame(self->scripted);
        cw_client_update(self->client, now);
    }
    if (cw_client_get_state(self->client) == CW_CLIENT_DISCONNECTED) {
        self->is_finished = true;
        self->crowd->finished++;
    }
}

static void on_turn(uv_timer_t *timer) {
    cw_crowd *crowd = timer->data;
    acquire_gil(crowd);
    log_in_those_due(crowd, read_clock());
    crowd->turn = (crowd->turn + 1) % crowd->turn_count;
    for (uint32_t i = crowd->turn; i < crowd->logged_in; i += crowd->turn_count) {
        if (!crowd->members[i].is_finished) {
            run_frame(&crowd->members[i]);
        }
    }
    if (crowd->finished == (crowd->is_stopping ? crowd->logged_in : crowd->opened)) {
        uv_timer_stop(timer);
        if (crowd->config.on_finished) {
            crowd->config.on_finished(crowd->config.context);
        }
    }
}

static void raise_file_limit(uint32_t sockets) {
    struct rlimit limit;
    rlim_t needed = (rlim_t)sockets + SPARE_FILES;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur < needed) {
        limit.rlim_cur = needed < limit.rlim_max ? needed : limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

static bool open_socket(cw_crowd *crowd, member *self, cw_error *error) {
    const cw_address_list *gateways = &crowd->config.gateways;
    struct sockaddr_storage anywhere;
    cw_address_to_socket(&(cw_address){.version = gateways->items[0].version}, &anywhere);
    self->crowd = crowd;
    uv_udp_init(crowd->config.loop, &self->socket);
    self->socket.data = self;
    crowd->open_handles++;
    int status = gateways->count > 1
                     ? uv_udp_bind(&self->socket, (const struct sockaddr *)&anywhere, 0)
                     : uv_udp_connect(&self->socket, (const struct sockaddr *)crowd->addresses);
    status = status < 0 ? status : uv_udp_recv_start(&self->socket, lend_buffer, on_datagram);
    if (status < 0) {
        return cw_fail(error, "cannot open socket %u of %u to %s: %s%s", crowd->opened,
                       crowd->config.count, cw_address_format(gateways->items).text,
                       uv_strerror(status), status == UV_EMFILE ? " (see `ulimit -Hn`)" : "");
    }
    uv_recv_buffer_size((uv_handle_t *)&self->socket, &(int){RECEIVE_BUFFER_SIZE});
    return true;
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
        cw_address_to_socket(&config->gateways.items[i], &crowd->addresses[i]);
    }
    crowd->routes = cw_alloc((size_t)config->count * config->gateways.count + 1, sizeof(route));
    raise_file_limit(config->count);
    while (crowd->opened < config->count) {
        if (!open_socket(crowd, &crowd->members[crowd->opened++], error)) {
            return false;
        }
    }
    for (uint32_t i = 0; i < config->count; i++) {
        create_client(crowd, i);
    }
    return true;
}

cw_crowd *cw_crowd_start(const cw_crowd_config *config, cw_error *error) {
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
    crowd->open_handles = 1;
    acquire_gil(crowd);
    if (!open_members(crowd, error)) {
        cw_crowd_free(crowd);
        return NULL;
    }
    double rate =
        config->frames_per_second > 0 ? config->frames_per_second : DEFAULT_FRAMES_PER_SECOND;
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

static void count_closed(cw_crowd *crowd) {
    if (--crowd->open_handles == 0) {
        free(crowd->members);
        free(crowd->routes);
        free(crowd);
    }
}

static void on_socket_closed(uv_handle_t *handle) {
    count_closed(((member *)handle->data)->crowd);
}

static void on_timer_closed(uv_handle_t *handle) {
    count_closed(handle->data);
}

void cw_crowd_free(cw_crowd *crowd) {
    if (!crowd) {
        return;
    }
    cw_crowd_stop(crowd);
    for (uint32_t i = 0; i < crowd->opened; i++) {
        cw_scripted_client_detach(crowd->members[i].scripted);
        cw_client_destroy(crowd->members[i].client);
        uv_close((uv_handle_t *)&crowd->members[i].socket, on_socket_closed);
    }
    cw_resources_destroy(crowd->resources);
    cw_definitions_free(crowd->definitions);
    uv_close((uv_handle_t *)&crowd->timer, on_timer_closed);
}
