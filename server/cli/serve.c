#include "server/cli/server.h"

#include "server/cli/commands.h"
#include "server/cli/debugging.h"
#include "server/gateway/key_file.h"
#include "server/output/json_log.h"

/* The console finds the port in the data folder. */
#define DEFAULT_ADMIN_ADDRESS "127.0.0.1:0"
/* What the system charges to a socket's buffer for a small datagram. */
#define BUFFER_PER_DATAGRAM 1024
/* The socket asks for no more than this, so a higher system limit would not help. */
#define AMPLE_BUFFER_SIZE (1 << 24)

typedef struct serve_options {
    const char *world, *listen, *admin, *data, *role, *key_file;
    cw_words assignments;
    cw_debug_options debug;
    bool watch, json;
    bool has_warned_of_buffer;
} serve_options;

/* Standard output is often a log, so the token stays out of it. */
static void announce_inspector(const cw_server *server) {
    const char *absence = cw_admin_inspector_absence(server->admin);
    if (absence) {
        printf("No inspector: %s.\n", absence);
        return;
    }
    char *data = cw_shell_word(server->config.data);
    printf("For the inspector's address, run: cellwright console --data %s inspector\n", data);
    free(data);
}

static void warn_about_guests(const cw_server *server) {
    cw_address address = cw_udp_address(server->udp);
    if (!cw_server_is_private(&server->config) &&
        !server->config.world->settings.net.allow_guests) {
        cw_log_write(server->config.log, CW_LOG_WARNING,
                     "%s is %s, so guests are refused until net.allow_guests is true",
                     cw_address_format(&address).text,
                     cw_address_is_loopback(&address) ? "behind a proxy" : "not loopback");
    }
}

static void announce(const cw_server *server, bool json) {
    cw_address address = server->udp ? cw_udp_address(server->udp) : (cw_address){.version = 4};
    cw_address_text game = cw_address_format(&address);
    cw_address admin_address = cw_admin_address(server->admin);
    cw_address_text admin = cw_address_format(&admin_address);
    cw_key_text key = cw_key_format(&server->config.key.public_key);
    const cw_cell *cell = server->node->cell;
    if (cell) {
        uint32_t entities = cw_cell_get_stats(cell).entities;
        cw_log_write(server->config.log, CW_LOG_INFO,
                     "%u %s, %g ticks a second, interest on the %s path", entities,
                     entities == 1 ? "entity" : "entities",
                     server->config.world->settings.tick_rate, cw_cell_interest_path(cell));
    }
    if (server->udp) {
        warn_about_guests(server);
    }
    if (!cw_address_is_loopback(&admin_address)) {
        cw_log_write(
            server->config.log, CW_LOG_WARNING,
            "the admin listener at %s is not on loopback, and its token travels unencrypted",
            admin.text);
    }
    const char *role = cw_duty_name(server->config.duty);
    uint32_t member = cw_store_member(server->store);
    if (json) {
        printf("{\"ready\": true");
        if (server->udp) {
            printf(", \"game\": \"%s\", \"key\": \"%s\"", game.text, key.text);
        }
        if (member) {
            printf(", \"role\": \"%s\", \"member\": %u", role, member);
        }
        printf(", \"admin\": \"%s\"}\n", admin.text);
    } else {
        if (member) {
            printf("In the cluster as member %u, a %s\n", member, role);
        }
        if (server->udp) {
            printf("Listening on %s with key %s\n", game.text, key.text);
        }
        printf("Admin listener on http://%s\n", admin.text);
        announce_inspector(server);
    }
    fflush(stdout);
}

/* Nothing reads the socket during a tick, so its buffer should hold a datagram from each client.
 * This goes by the clients that have come: few servers ever see `max_clients`. */
static void check_receive_buffer(const cw_server *server, bool *has_warned) {
    size_t size = cw_udp_get_stats(server->udp).receive_buffer_size;
    uint32_t clients = cw_gateway_get_stats(server->node->gateway)->clients;
    if (!*has_warned && size < AMPLE_BUFFER_SIZE && clients > size / BUFFER_PER_DATAGRAM) {
        *has_warned = true;
        cw_log_write(server->config.log, CW_LOG_WARNING,
                     "a receive buffer of %zu KiB is small for %u clients, so a long tick may lose "
                     "their datagrams; run `sysctl -w net.core.rmem_max=%d`, and restart",
                     size / 1024, clients, AMPLE_BUFFER_SIZE);
    }
}

static void on_tick(void *context, cw_server *server) {
    serve_options *given = context;
    if (server->member && server->ticks == 1) {
        announce(server, given->json);
    }
    if (server->udp) {
        check_receive_buffer(server, &given->has_warned_of_buffer);
    }
}

static void write_counter(cw_buffer *line, const char *name, uint64_t value) {
    char *text = cw_format(" %s=%llu", name, (unsigned long long)value);
    cw_write_bytes(line, text, strlen(text));
    free(text);
}

static void log_counters(void *context, cw_server *server) {
    (void)context;
    cw_counters counters = cw_server_counters(server);
    cw_buffer line = {0};
    for (size_t i = 0; counters.items[i].name; i++) {
        write_counter(&line, counters.items[i].name, counters.items[i].value);
    }
    write_counter(&line, "unsent", server->udp ? cw_udp_get_stats(server->udp).unsent : 0);
    write_counter(&line, "late_ticks", server->late_ticks);
    cw_log_write(server->config.log, CW_LOG_INFO, "counters:%.*s", (int)line.size,
                 (const char *)line.data);
    cw_buffer_free(&line);
}

/* What is wrong with playing that role in this world, or NULL. */
static const char *check_role(const cw_world *world, cw_duty duty) {
    if (!duty) {
        return *world->settings.cluster.nats
                   ? "with cluster.nats each process has one role: give --role gateway, base or "
                     "cell, or --set cluster.nats= to run alone"
                   : NULL;
    }
    return !*world->settings.cluster.nats ? "this role is a cluster's, and needs cluster.nats"
           : !*world->settings.store.url  ? "a cluster needs store.url, for its PostgreSQL"
           : duty == CW_DUTY_BASE && !cw_has_base_scripts(world->schema)
               ? "this world has no base scripts, so its cluster needs no base"
               : NULL;
}

static int serve(const char *command, const serve_options *options, cw_server_config *config) {
    cw_error error;
    const char *problem = check_role(config->world, config->duty);
    if (problem) {
        return cw_logged_error(config->log, CW_EXIT_USAGE, command, "--role: %s", problem);
    }
    if (*options->key_file ? !cw_key_file_load(options->key_file, &config->key, &error)
                           : !cw_key_file_load_or_create(options->data, &config->key, &error)) {
        return cw_logged_error(config->log, CW_EXIT_FAILED, command, "%s", error.message);
    }
    config->data = options->data;
    config->key_file = options->key_file;
    config->watches = options->watch;
    cw_server *server = cw_server_open(config, command);
    if (!server) {
        return CW_EXIT_FAILED;
    }
    if (!server->member) {
        announce(server, options->json);
    }
    return cw_server_run(server);
}

/* Like cw_world_open, but the settings shape the log, and then any warnings go to it. */
static int open_world(cw_world *world, const serve_options *given, cw_log *log) {
    cw_problems problems = {0};
    *world = (cw_world){
        .schema = cw_world_read_schema(given->world, &given->assignments, false, &problems)};
    if (world->schema) {
        cw_world_configure(world, &given->assignments, &problems);
    }
    const char *level = world->settings.log.level;
    /* Settings that could not be read leave the log as the environment asked. */
    bool is_json = !strcmp(world->settings.log.format, "json") || (problems.errors && log->write);
    log->write = is_json ? cw_write_json_entry : NULL;
    log->minimum = !strcmp(level, "error")     ? CW_LOG_ERROR
                   : !strcmp(level, "warning") ? CW_LOG_WARNING
                                               : CW_LOG_INFO;
    cw_log_problems(log, &problems);
    int status = cw_status_of_problems(&problems);
    cw_problems_free(&problems);
    if (status == CW_EXIT_OK) {
        cw_host_route_output(world->host, is_json);
    } else {
        cw_world_close(world);
    }
    return status;
}

/* Fills in the addresses and the role. */
static bool read_options(const serve_options *given, cw_server_config *config, cw_address *admin,
                         cw_error *error) {
    cw_error cause;
    if (!cw_address_resolve(given->listen, &config->address, &cause)) {
        return cw_fail(error, "--listen: %s", cause.message);
    }
    if (!cw_address_resolve(given->admin, admin, &cause)) {
        return cw_fail(error, "--admin: %s", cause.message);
    }
    for (cw_duty duty = CW_DUTY_GATEWAY; duty <= CW_DUTY_CELL; duty <<= 1) {
        config->duty = strcmp(given->role, cw_duty_name(duty)) == 0 ? duty : config->duty;
    }
    if (!config->duty && strcmp(given->role, "all") != 0) {
        return cw_fail(error, "--role: it must be all, gateway, base or cell");
    }
    return !given->debug.waits || given->debug.is_wanted ||
           cw_fail(error, "--debug-wait needs --debug PORT");
}

int cw_command_serve(int argc, char **argv) {
    serve_options given = {.listen = cw_environment_or("CELLWRIGHT_LISTEN", CW_DEFAULT_ADDRESS),
                           .admin = cw_environment_or("CELLWRIGHT_ADMIN", DEFAULT_ADMIN_ADDRESS),
                           .data = cw_environment_or("CELLWRIGHT_DATA", "data"),
                           .role = cw_environment_or("CELLWRIGHT_ROLE", "all"),
                           .key_file = cw_environment_or("CELLWRIGHT_KEY_FILE", "")};
    const cw_option options[] = {
        {"WORLD", .text = &given.world, .help = "the world's folder"},
        {"--listen", "HOST:PORT", .text = &given.listen,
         .help = "where clients connect; port 0 picks one"},
        {"--admin", "HOST:PORT", .text = &given.admin,
         .help = "for health, metrics and the console; port 0 picks one"},
        {"--data", "DIR", .text = &given.data, .help = "the folder for the server's key and store"},
        {"--role", "ROLE", .text = &given.role,
         .help = "all; or in a cluster gateway, base or cell"},
        {"--key-file", "FILE", .text = &given.key_file,
         .help = "a server.key to use, such as one that gateways share"},
        {"--watch", .flag = &given.watch, .help = "reload the scripts whenever one is saved"},
        CW_OPTION_DEBUG(&given.debug,
                        "let a debugger attach at this port of 127.0.0.1; 0 picks one"),
        {"--debug-wait", .flag = &given.debug.waits, .help = "start only once it has attached"},
        CW_OPTION_SET(&given.assignments),
        CW_OPTION_JSON(&given.json),
    };
    int status = CW_EXIT_OK;
    if (!cw_parse_options(argc, argv, "Runs a world's server until SIGINT or SIGTERM.", options,
                          CW_COUNT_OF(options), &status)) {
        return status;
    }
    cw_world world;
    bool asks_for_json = !strcmp(cw_environment_or("CELLWRIGHT_LOG_FORMAT", ""), "json");
    cw_log log = {.write = asks_for_json ? cw_write_json_entry : NULL};
    cw_address admin;
    cw_server_config config = {.world = &world,
                               .log = &log,
                               .admin = &admin,
                               .admin_name = given.admin,
                               .on_tick = on_tick,
                               .on_closing = log_counters,
                               .context = &given};
    cw_error error;
    if (!read_options(&given, &config, &admin, &error)) {
        return cw_logged_error(&log, CW_EXIT_USAGE, argv[0], "%s", error.message);
    }
    status = open_world(&world, &given, &log);
    if (status == CW_EXIT_OK) {
        status = cw_start_debugging(&world, given.debug, &log, argv[0]);
        status = status == CW_EXIT_OK ? serve(argv[0], &given, &config) : status;
        cw_world_close(&world);
    }
    return status;
}
