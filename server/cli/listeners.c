#include "server/cli/listeners.h"

#include "server/cli/cluster_loop.h"
#include "server/cli/secrets.h"

enum {
    /* The system picks a port that is free for UDP, which may not be free for TCP. */
    PORTS_TO_TRY = 32
};

static cw_web *open_web(cw_server *server, bool *is_port_taken, cw_error *error) {
    const cw_server_config *config = &server->config;
    const cw_settings *settings = &config->world->settings;
    cw_web_config web = {
        .gateway = server->node->gateway,
        .udp = server->udp,
        .log = config->log,
        .public_key = config->key.public_key,
        .origins = settings->net.origins,
        .trusted_proxies = settings->net.trusted_proxies,
        .trusts_loopback = cw_server_is_private(config) && !settings->net.allow_guests,
        .max_clients = settings->max_clients,
        .max_per_address = settings->net.connections_per_address,
        .timeout = cw_time_from_seconds(settings->net.timeout_seconds),
        .page = config->page ? config->page : settings->net.page,
        .documents = config->documents,
        .document_count = config->document_count,
    };
    if (!cw_check_page_folder(settings->net.page, config->world, config->data, config->key_file,
                              error)) {
        return NULL;
    }
    return cw_web_open(&server->loop, &web, is_port_taken, error);
}

static bool open_for_clients(cw_server *server, cw_error *error) {
    const cw_server_config *config = &server->config;
    for (int tries = 1;; tries++) {
        server->udp = cw_udp_open(&server->loop, &config->address, server->node->gateway, error);
        if (!server->udp || !config->world->settings.net.websocket) {
            return server->udp != NULL;
        }
        bool is_port_taken = false;
        server->web = open_web(server, &is_port_taken, error);
        if (server->web || !is_port_taken || config->address.port || tries == PORTS_TO_TRY) {
            return server->web != NULL;
        }
        cw_udp_close(server->udp);
    }
}

static void stop(void *server) {
    cw_server_stop(server);
}

static cw_counters count(void *server) {
    return cw_server_counters(server);
}

static const char *find_obstacle(void *context) {
    const cw_server *server = context;
    return server->member ? cw_cluster_loop_obstacle(server->member) : NULL;
}

static bool open_admin(cw_server *server, cw_error *error) {
    const cw_server_config *config = &server->config;
    char *hosts = cw_format("%s %s", config->admin_name ? config->admin_name : "",
                            config->world->settings.admin.hosts);
    cw_admin_config admin = {
        .address = *config->admin,
        .data = config->data,
        .hosts = hosts,
        .log = config->log,
        .interpreter = cw_host_main(config->world->host),
        .node = server->node,
        .udp = server->udp,
        .web = server->web,
        .late_ticks = &server->late_ticks,
        .is_stopping = &server->is_stopping,
        .stop = stop,
        .count = count,
        .find_obstacle = find_obstacle,
        .context = server,
    };
    server->admin = cw_admin_open(&server->loop, &admin, error);
    free(hosts);
    return server->admin != NULL;
}

bool cw_server_listen(cw_server *server, cw_error *error) {
    return (!server->node->gateway || open_for_clients(server, error)) &&
           (!server->config.admin || open_admin(server, error));
}
