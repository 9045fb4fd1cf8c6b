/* `cellwright demo`: a server and a crowd of clients on one event loop. They have an interpreter
 * each, and speak only through their UDP sockets. */
#include "server/cli/demo/demo.h"

#include <errno.h>
#include <limits.h>
#include <unistd.h>

#include "server/cli/commands.h"
#include "server/cli/crowd.h"

#define CLIENT_NAME "demo"
#define WATCHED_NAME CLIENT_NAME "0"

enum {
    DEFAULT_CLIENTS = 36,
    MAX_CLIENTS = 1000,
    MAX_HELD_LOG_SIZE = 64 * 1024,
    MAX_CLIENT_MESSAGES = 10,
};

typedef struct demo {
    const char *path;
    double seconds; /* 0 to run until a signal comes */
    uint64_t client_count;

    cw_world world;
    cw_client_scripts *scripts;
    cw_demo_cluster cluster;
    cw_server *server;
    cw_crowd *crowd;
    uv_prepare_t before_waiting;
    int status;

    cw_watch watch;
    cw_screen screen;
    bool has_screen;
    cw_demo_page page;
    char *join_command, *invitation, *inspection;
    cw_log log;
    cw_buffer held_log; /* what would have been written over the screen */
    uint32_t client_messages;
} demo;

static void show_log(void *context, cw_bytes lines) {
    demo *self = context;
    if (!self->has_screen || !isatty(STDERR_FILENO)) {
        fwrite(lines.data, 1, lines.size, stderr);
    } else if (self->held_log.size < MAX_HELD_LOG_SIZE) {
        cw_write_bytes(&self->held_log, lines.data, lines.size);
        self->screen.held_messages++;
    }
}

static void write_log(void *context, cw_log_level level, const char *message) {
    char *entry = cw_format("%s: %s\n", level == CW_LOG_ERROR ? "error" : "warning", message);
    show_log(context, cw_bytes_of_text(entry));
    free(entry);
}

/* A build below this folder, which is what `./run demo` starts, is not on the PATH. */
static char *join_command_of(const demo *self) {
    char program[PATH_MAX], folder[PATH_MAX];
    size_t program_size = sizeof program, folder_size = sizeof folder;
    bool is_known = uv_exepath(program, &program_size) == 0;
    bool is_below = is_known && uv_cwd(folder, &folder_size) == 0 &&
                    !strncmp(program, folder, folder_size) && program[folder_size] == '/' &&
                    strchr(program + folder_size + 1, '/');
    char *name = cw_shell_word(is_below ? program + folder_size + 1 : "cellwright");
    char *world = cw_shell_word(self->path);
    cw_address address = cw_udp_address(self->server->udp);
    char *command =
        cw_format("%s client %s --connect %s", name, world, cw_address_format(&address).text);
    free(name);
    free(world);
    return command;
}

static void hear(void *context, cw_client *client, const cw_event *event) {
    (void)client;
    demo *self = context;
    bool is_dropped = event->kind == CW_EVENT_DISCONNECTED && event->is_error;
    if ((is_dropped || event->kind == CW_EVENT_LOG) && !self->server->is_stopping &&
        self->client_messages++ < MAX_CLIENT_MESSAGES) {
        cw_log_write(&self->log, CW_LOG_WARNING, "a client %s: %s",
                     is_dropped ? "was refused or dropped" : "reports", event->text);
    }
}

static void on_client(void *context, cw_client *client, uint32_t index) {
    demo *self = context;
    cw_client_listen(client, hear, self);
    if (index == 0) {
        cw_watch_start(&self->watch, self->server, self->cluster.cells ? &self->cluster : NULL,
                       client, WATCHED_NAME);
    }
}

static void on_crowd_finished(void *context) {
    demo *self = context;
    if (!self->server->is_stopping) {
        cw_log_write(&self->log, CW_LOG_ERROR, "no client is left, so the demo ends");
        self->status = CW_EXIT_FAILED;
        cw_server_stop(self->server);
    }
}

static void on_tick(void *context, cw_server *server) {
    demo *self = context;
    if (server->is_stopping) {
        return;
    }
    bool is_new_second = cw_watch_sample(&self->watch);
    if (is_new_second && self->cluster.cells) {
        cw_demo_cluster_sample(&self->cluster, &server->loop);
    }
    if (self->has_screen) {
        cw_screen_draw(&self->screen, &self->watch);
    } else if (is_new_second) {
        cw_lines_print_second(&self->watch);
    }
    bool has_reader = fflush(stdout) == 0;
    if (!has_reader && errno != EPIPE) {
        self->status = cw_command_error("demo", "cannot write the results: %s", strerror(errno));
    }
    if (!has_reader || (self->seconds > 0 && self->watch.seconds >= self->seconds)) {
        cw_server_stop(server);
    }
}

static void on_closing(void *context, cw_server *server) {
    (void)server;
    demo *self = context;
    cw_crowd_free(self->crowd);
    uv_prepare_stop(&self->before_waiting);
    if (self->has_screen) {
        cw_screen_close(&self->screen);
        self->has_screen = false;
    }
    if (self->held_log.size) {
        fwrite(self->held_log.data, 1, self->held_log.size, stderr);
    }
    if (self->status == CW_EXIT_OK) {
        cw_lines_print_summary(&self->watch);
    }
}

static void let_threads_run(uv_prepare_t *prepare) {
    cw_host_release_gil(prepare->data);
}

static void start_crowd(demo *self) {
    cw_server *server = self->server;
    uv_prepare_init(&server->loop, &self->before_waiting);
    self->before_waiting.data = self->world.host;
    uv_prepare_start(&self->before_waiting, let_threads_run);
    cw_crowd_config config = {
        .loop = &server->loop,
        .schema = self->world.schema,
        .assets = self->world.settings.assets,
        .level = self->world.settings.level,
        .scripts = self->scripts,
        .host = self->world.host,
        .server = cw_udp_address(server->udp),
        .server_key = server->config.key.public_key.bytes,
        .count = (uint32_t)self->client_count,
        .name = CLIENT_NAME,
        .is_numbered = true,
        .on_client = on_client,
        .on_finished = on_crowd_finished,
        .context = self,
    };
    cw_error error;
    self->crowd = cw_crowd_start(&config, &error);
    if (!self->crowd) {
        self->status = cw_command_error("demo", "%s", error.message);
        cw_server_stop(server);
    }
}

static void start_display(demo *self) {
    self->join_command = join_command_of(self);
    self->invitation = cw_demo_page_invitation(&self->page, self->server);
    self->inspection = self->cluster.cells ? cw_demo_cluster_inspection(&self->cluster)
                                           : cw_demo_inspection(self->server);
    self->has_screen = cw_terminal_is_usable();
    if (self->has_screen) {
        /* A frame in one write does not flicker. */
        setvbuf(stdout, NULL, _IOFBF, 0);
        cw_screen_open(&self->screen, &self->server->loop, self->join_command, self->invitation);
        self->screen.inspection = self->inspection;
    } else {
        cw_lines_print_start(&self->watch, self->join_command, self->invitation, self->inspection);
    }
}

static int run_server(demo *self) {
    const cw_address loopback = {.host = {127, 0, 0, 1}, .version = 4};
    cw_server_config config = {
        .world = &self->world,
        .duty = self->cluster.cells ? CW_DUTY_GATEWAY : 0,
        .address = loopback,
        .admin = &loopback,
        .key = cw_key_pair_generate((cw_entropy){0}),
        .log = &self->log,
        .on_tick = on_tick,
        .on_closing = on_closing,
        .context = self,
    };
    cw_demo_page_open(&self->page, &self->world, &config);
    self->server = cw_server_open(&config, "demo");
    if (!self->server) {
        return CW_EXIT_FAILED;
    }
    start_crowd(self);
    if (self->crowd) {
        start_display(self);
    }
    int status = cw_server_run(self->server);
    return status == CW_EXIT_OK ? self->status : status;
}

static int run_in_world(demo *self) {
    cw_error error;
    cw_interpreter *interpreter = cw_interpreter_create(self->world.host, &error);
    if (!interpreter) {
        return cw_command_error("demo", "%s", error.message);
    }
    interpreter->log = &self->log;
    cw_problems problems = {0};
    self->scripts = cw_client_scripts_load(interpreter, self->world.schema, &problems);
    cw_print_problems(&problems);
    cw_problems_free(&problems);
    int status = self->scripts ? run_server(self) : CW_EXIT_FAILED;
    cw_client_scripts_free(self->scripts);
    return status;
}

int cw_command_demo(int argc, char **argv) {
    demo self = {
        .path = ".", .client_count = DEFAULT_CLIENTS, .log = {write_log, &self, CW_LOG_WARNING}};
    cw_words assignments = {0};
    uint64_t cells = 0;
    const cw_option options[] = {
        {"[WORLD]", .text = &self.path, .help = "the world's folder"},
        {"--seconds", "N", .number = &self.seconds, .minimum = 0.001, .maximum = 1e9,
         .help = "stop after this long"},
        {"--count", "N", .integer = &self.client_count, .minimum = 1, .maximum = MAX_CLIENTS,
         .help = "how many clients (default 36)"},
        {"--cells", "N", .integer = &cells, .minimum = 1, .maximum = CW_DEMO_MAX_CELLS,
         .help = "run it as a cluster, with a NATS and a PostgreSQL of its own"},
        CW_OPTION_SET(&assignments),
    };
    int status = CW_EXIT_OK;
    if (!cw_parse_options(argc, argv,
                          "Runs a world's server and some clients on loopback, and shows what one "
                          "client sees.\nIt prints an address at which to play in a browser.",
                          options, CW_COUNT_OF(options), &status) ||
        (status = cw_world_open(&self.world, self.path, &assignments)) != CW_EXIT_OK) {
        return status;
    }
    self.cluster =
        (cw_demo_cluster){.cells = (uint32_t)cells, .show_log = show_log, .context = &self};
    cw_error error;
    status =
        !cells || cw_demo_cluster_start(&self.cluster, &self.world, self.path, &assignments, &error)
            ? run_in_world(&self)
            : cw_command_error("demo", "%s", error.message);
    cw_demo_cluster_end(&self.cluster);
    cw_world_close(&self.world);
    cw_watch_free(&self.watch);
    cw_buffer_free(&self.held_log);
    cw_demo_page_free(&self.page);
    free(self.join_command);
    free(self.invitation);
    free(self.inspection);
    return status;
}
