/* A client's life: its listeners, its connection, and what must wait until listeners return. */
#include <sodium.h>
#include <uv.h>

#include "client/api/client.h"
#include "client/api/socket.h"

_Static_assert((int)CW_CLIENT_KEY_SIZE == (int)CW_KEY_SIZE, "the public header repeats this size");

#define MAX_TIMEOUT_SECONDS 1e6

static void emit(void *context, const cw_event *event) {
    cw_client *client = context;
    /* One that is added meanwhile starts with the next event. */
    for (uint32_t i = 0, count = client->listeners.count; i < count; i++) {
        cw_listening each = client->listeners.items[i];
        if (each.listener) {
            each.listener(each.context, client, event);
        }
    }
}

void cw_client_listen(cw_client *client, cw_listener *listener, void *context) {
    if (!client->depth) {
        uint32_t kept = 0;
        for (uint32_t i = 0; i < client->listeners.count; i++) {
            client->listeners.items[kept] = client->listeners.items[i];
            kept += client->listeners.items[i].listener != NULL;
        }
        client->listeners.count = kept;
    }
    cw_array_push(&client->listeners, (cw_listening){listener, context});
}

void cw_client_unlisten(cw_client *client, cw_listener *listener, void *context) {
    for (uint32_t i = 0; i < client->listeners.count; i++) {
        cw_listening *each = &client->listeners.items[i];
        if (each->listener == listener && each->context == context) {
            each->listener = NULL;
        }
    }
}

bool cw_client_parse_key(const char *text, uint8_t key[CW_CLIENT_KEY_SIZE]) {
    cw_key parsed;
    if (!cw_key_parse(text, &parsed, NULL)) {
        return false;
    }
    memcpy(key, parsed.bytes, sizeof parsed.bytes);
    return true;
}

static void send_datagram(void *context, uint32_t route, cw_bytes datagram) {
    cw_client *client = context;
    client->send(client->routes[route], datagram.data, datagram.size);
}

static void hang_up(cw_client *client) {
    cw_connection_free(client->connection);
    for (uint32_t i = 0; client->owns_sockets && i < client->login.route_count; i++) {
        cw_socket_close(client->routes[i]);
    }
    client->owns_sockets = false;
}

cw_client *cw_client_create(const cw_client_config *config) {
    cw_client *client = cw_alloc(1, sizeof *client);
    client->manager = (cw_manager){.schema = config->definitions->schema,
                                   .levels = config->definitions->levels,
                                   .resources = config->resources,
                                   .listener = emit,
                                   .context = client};
    cw_connection_config *login = &client->login;
    *login = cw_connection_defaults();
    login->schema = config->definitions->schema;
    login->name = cw_copy_string(config->name ? config->name : "");
    if (config->login_data_size) {
        login->data.data = (uint8_t *)cw_copy_bytes(config->login_data, config->login_data_size);
        login->data.size = config->login_data_size;
    }
    if (config->server_key) {
        memcpy(client->server_key.bytes, config->server_key, CW_KEY_SIZE);
        login->server_key = &client->server_key;
    }
    if (config->timeout_seconds > 0) {
        login->connect_timeout =
            cw_time_from_seconds(fmin(config->timeout_seconds, MAX_TIMEOUT_SECONDS));
    }
    login->entropy = (cw_entropy){config->random, config->random_context};
    login->send_by_route = send_datagram;
    login->context = client;
    return client;
}

static void forget_secret(const char **secret) {
    if (*secret) {
        sodium_memzero((char *)*secret, strlen(*secret));
        free((char *)*secret);
        *secret = NULL;
    }
}

void cw_client_set_credential(cw_client *client, cw_credential kind, const char *secret) {
    cw_connection_config *login = &client->login;
    forget_secret(&login->password);
    forget_secret(&login->token);
    login->registers = kind == CW_CREDENTIAL_NEW_PASSWORD;
    if (kind != CW_CREDENTIAL_NONE) {
        const char **slot = kind == CW_CREDENTIAL_TOKEN ? &login->token : &login->password;
        *slot = cw_copy_string(secret ? secret : "");
    }
}

static void free_client(cw_client *client) {
    client->listeners.count = 0;
    cw_manager_clear(&client->manager);
    cw_manager_free(&client->manager);
    hang_up(client);
    cw_array_free(&client->listeners);
    cw_client_set_credential(client, CW_CREDENTIAL_NONE, NULL);
    free((void *)client->login.name);
    free((void *)client->login.data.data);
    free(client);
}

static bool has_lost_connection(const cw_client *client) {
    return client->connection && cw_connection_close_reason(client->connection);
}

/* Entities leave before the connection closes, so that their last calls are still sent. */
static void end_session(cw_client *client) {
    bool is_error = has_lost_connection(client);
    cw_manager_clear(&client->manager);
    if (client->connection) {
        cw_connection_close(client->connection, NULL, client->now);
        cw_connection_flush(client->connection, client->now);
    }
    client->is_in_session = client->wants_to_disconnect = client->manager.is_halted = false;

    /* A listener may connect again, which frees the connection's own text. */
    char *reason =
        cw_copy_string(client->connection ? cw_connection_close_reason(client->connection) : "");
    emit(client, &(cw_event){.kind = CW_EVENT_DISCONNECTED,
                             .tick = cw_client_tick(client),
                             .text = reason,
                             .is_error = is_error});
    free(reason);
}

void cw_client_begin(cw_client *client) {
    client->depth++;
}

bool cw_client_end(cw_client *client) {
    bool is_outermost = client->depth == 1;
    if (is_outermost && client->is_in_session &&
        (client->wants_to_disconnect || has_lost_connection(client))) {
        end_session(client);
    }
    if (is_outermost && client->wants_to_be_destroyed) {
        free_client(client);
        return false;
    }
    client->depth--;
    return true;
}

static void ask_to_disconnect(cw_client *client) {
    client->wants_to_disconnect = client->manager.is_halted = client->is_in_session;
}

void cw_client_disconnect(cw_client *client) {
    cw_client_begin(client);
    ask_to_disconnect(client);
    cw_client_end(client);
}

void cw_client_destroy(cw_client *client) {
    if (client) {
        cw_client_begin(client);
        ask_to_disconnect(client);
        client->wants_to_be_destroyed = true;
        cw_client_end(client);
    }
}

static bool start_session(cw_client *client, cw_client_send *send, void *const *routes,
                          uint32_t count, cw_time now) {
    if (client->is_in_session || client->wants_to_be_destroyed) {
        return cw_fail(&client->error, "the client must disconnect before it connects again");
    }
    if (!count || count > CW_MAX_LISTED_ADDRESSES) {
        return cw_fail(&client->error, "a client takes 1 to %d gateways", CW_MAX_LISTED_ADDRESSES);
    }
    cw_connection_config login = client->login;
    login.route_count = count;
    cw_connection *connection = cw_connection_create(&login, now, &client->error);
    if (!connection) {
        return false;
    }
    hang_up(client);
    client->connection = connection;
    client->login = login;
    client->send = send;
    memcpy(client->routes, routes, count * sizeof *routes);
    client->now = client->manager.now = now;
    client->is_in_session = true;
    client->manager.clock = (cw_server_clock){0};
    client->manager.stats = (cw_client_stats){0};
    return true;
}

bool cw_client_connect_with(cw_client *client, cw_client_send *send, void *context, int64_t now) {
    return start_session(client, send, &context, 1, now);
}

bool cw_client_connect_with_any(cw_client *client, cw_client_send *send, void *const *contexts,
                                uint32_t count, int64_t now) {
    return start_session(client, send, contexts, count, now);
}

static cw_time read_clock(void) {
    return (cw_time)(uv_hrtime() / 1000);
}

static void send_on_socket(void *socket, const void *datagram, size_t size) {
    cw_socket_send(socket, datagram, size);
}

bool cw_client_connect(cw_client *client, const char *address) {
    cw_address_list servers;
    if (!cw_address_resolve_list(address, &servers, &client->error)) {
        return false;
    }
    const cw_address *remote = cw_address_list_remote(&servers);
    if (!client->login.server_key && remote) {
        return cw_fail(&client->error, "%s is not loopback, so the server's key is needed",
                       cw_address_format(remote).text);
    }
    void *sockets[CW_MAX_LISTED_ADDRESSES];
    uint32_t count = 0;
    while (count < servers.count &&
           (sockets[count] = cw_socket_open(&servers.items[count], &client->error))) {
        count++;
    }
    if (count == servers.count &&
        start_session(client, send_on_socket, sockets, count, read_clock())) {
        client->owns_sockets = true;
        return true;
    }
    while (count) {
        cw_socket_close(sockets[--count]);
    }
    return false;
}

static void set_time(cw_client *client, cw_time now) {
    client->now = now > client->now ? now : client->now;
}

bool cw_client_take_update(cw_client *client, uint64_t sequence, cw_bytes payload,
                           double tick_rate) {
    return cw_manager_apply(&client->manager, sequence, payload, tick_rate, client->now);
}

static void receive(cw_client *client, cw_bytes datagram) {
    cw_connection *connection = client->connection;
    cw_delivery delivery;
    if (!connection || !cw_connection_receive(connection, datagram, client->now, &delivery)) {
        return;
    }
    if (delivery.follows_resuming) {
        cw_manager_forget_stream(&client->manager);
    }
    if (!client->is_in_session || client->wants_to_disconnect ||
        cw_client_take_update(client, delivery.sequence, delivery.payload,
                              cw_connection_tick_rate(connection))) {
        cw_connection_acknowledge(connection);
    }
}

void cw_client_receive(cw_client *client, const void *datagram, size_t size, int64_t now) {
    if (!client->depth) {
        set_time(client, now);
        cw_client_begin(client);
        receive(client, (cw_bytes){datagram, size});
        cw_client_end(client);
    }
}

/* Those that the connection has no room for wait for the next update. */
static void send_refreshes(cw_client *client) {
    cw_u32_array *ids = &client->manager.refreshes;
    while (ids->count &&
           cw_connection_refresh(client->connection, ids->items[ids->count - 1], NULL)) {
        ids->count--;
    }
}

static void report_loading(cw_client *client) {
    cw_manager *manager = &client->manager;
    for (uint32_t i = 0; client->connection && i < manager->loading_news.count; i++) {
        cw_loading_news news = manager->loading_news.items[i];
        cw_connection_report_loading(client->connection, news.id, news.is_loading);
    }
    manager->loading_news.count = 0;
}

static void update(cw_client *client) {
    cw_manager_update(&client->manager, client->now);
    report_loading(client);
    if (client->connection) {
        send_refreshes(client);
        cw_client_send_inputs(client);
        cw_connection_flush(client->connection, client->now);
    }
}

void cw_client_update(cw_client *client, int64_t now) {
    if (!client->depth) {
        set_time(client, now);
        cw_client_begin(client);
        update(client);
        cw_client_end(client);
    }
}

void cw_client_poll(cw_client *client) {
    if (client->depth) {
        return;
    }
    cw_buffer datagrams = {0};
    for (uint32_t i = 0; client->owns_sockets && i < client->login.route_count; i++) {
        cw_socket_drain(client->routes[i], &datagrams);
    }
    set_time(client, read_clock());
    cw_client_begin(client);
    for (cw_reader reader = cw_reader_of(cw_buffer_bytes(&datagrams)); reader.left;) {
        receive(client, cw_read_sized(&reader));
    }
    cw_buffer_free(&datagrams);
    update(client);
    cw_client_end(client);
}

cw_client_state cw_client_get_state(const cw_client *client) {
    if (client->is_in_session) {
        return client->manager.clock.samples ? CW_CLIENT_CONNECTED : CW_CLIENT_CONNECTING;
    }
    return client->connection &&
                   cw_connection_get_state(client->connection) == CW_CONNECTION_CLOSING
               ? CW_CLIENT_CLOSING
               : CW_CLIENT_DISCONNECTED;
}

bool cw_client_is_idle(const cw_client *client) {
    cw_client_state state = cw_client_get_state(client);
    if (cw_manager_is_loading(&client->manager) || client->manager.refreshes.count) {
        return false;
    }
    return state == CW_CLIENT_DISCONNECTED ||
           (state == CW_CLIENT_CONNECTED &&
            (!client->connection || cw_connection_is_idle(client->connection)));
}

const char *cw_client_error(const cw_client *client) {
    return client->error.message;
}

int64_t cw_client_deadline(const cw_client *client) {
    cw_time deadline = client->connection ? cw_connection_deadline(client->connection) : INT64_MAX;
    if (cw_manager_is_driving(&client->manager) && client->manager.predictor->next_at < deadline) {
        return client->manager.predictor->next_at +
               1; /* an input is made once its time has begun */
    }
    return deadline;
}

int64_t cw_client_now(const cw_client *client) {
    return client->now;
}

uint32_t cw_client_tick(const cw_client *client) {
    return (uint32_t)client->manager.clock.newest_tick;
}

double cw_client_server_time(const cw_client *client) {
    return client->manager.clock.time;
}

void cw_client_get_stats(const cw_client *client, cw_client_stats *stats) {
    *stats = client->manager.stats;
    stats->interpolation_delay_seconds = client->manager.clock.delay;
    if (client->connection) {
        cw_connection_stats link = cw_connection_get_stats(client->connection);
        stats->bytes_received = link.bytes_received;
        stats->bytes_sent = link.bytes_sent;
        stats->datagrams_received = link.datagrams_received;
        stats->datagrams_sent = link.datagrams_sent;
        stats->requests = link.requests;
        stats->moves = link.moves;
        stats->moves_delivered = link.moves_delivered;
        stats->round_trip_seconds = cw_time_to_seconds(link.round_trip);
    }
}
