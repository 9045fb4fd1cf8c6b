#include "server/cli/visit.h"

#include <math.h>
#include <signal.h>

#include "common/core/text.h"
#include "common/wire/protocol.h"
#include "server/cli/commands.h"
#include "server/cli/world.h"

enum {
    SAMPLE_MILLISECONDS = 100
};

typedef struct run {
    cw_visit *visit;
    cw_host *host;
    cw_crowd *crowd;
    bool is_stopping;
    uv_loop_t loop;
    uv_timer_t deadline, sampler;
    uv_signal_t signals[2];
    uv_prepare_t before_waiting;
} run;

static void stop(run *self) {
    if (self->is_stopping) {
        return;
    }
    self->is_stopping = true;
    uv_timer_stop(&self->sampler);
    if (self->visit->on_stopping) {
        self->visit->on_stopping(self->visit->crowd.context, self->crowd);
    }
    cw_crowd_stop(self->crowd);
}

static void on_deadline(uv_timer_t *timer) {
    stop(timer->loop->data);
}

static void on_sample(uv_timer_t *timer) {
    run *self = timer->loop->data;
    if (self->visit->on_sample) {
        self->visit->on_sample(self->visit->crowd.context, self->crowd);
    }
    if (self->visit->wants_to_stop) {
        stop(self);
    }
}

/* A second signal does not wait for the server's answer. */
static void on_signal(uv_signal_t *signal, int number) {
    (void)number;
    run *self = signal->loop->data;
    if (self->is_stopping) {
        uv_stop(&self->loop);
    }
    stop(self);
}

static void let_threads_run(uv_prepare_t *prepare) {
    cw_host_release_gil(((run *)prepare->loop->data)->host);
}

static void on_client(void *context, cw_client *client, uint32_t index) {
    const cw_crowd_config *wanted = &((run *)context)->visit->crowd;
    wanted->on_client(wanted->context, client, index);
}

static void on_finished(void *context) {
    run *self = context;
    stop(self);
    uv_stop(&self->loop);
}

static void start_handles(run *self) {
    static const int numbers[] = {SIGINT, SIGTERM};
    for (size_t i = 0; i < CW_COUNT_OF(numbers); i++) {
        uv_signal_init(&self->loop, &self->signals[i]);
        uv_signal_start(&self->signals[i], on_signal, numbers[i]);
    }
    uv_update_time(&self->loop);
    uv_timer_init(&self->loop, &self->deadline);
    if (self->visit->seconds > 0) {
        uv_timer_start(&self->deadline, on_deadline, (uint64_t)ceil(self->visit->seconds * 1000),
                       0);
    }
    uv_timer_init(&self->loop, &self->sampler);
    uv_timer_start(&self->sampler, on_sample, 0, SAMPLE_MILLISECONDS);
    uv_prepare_init(&self->loop, &self->before_waiting);
    if (!self->visit->has_no_scripts) {
        uv_prepare_start(&self->before_waiting, let_threads_run);
    }
}

static void close_handle(uv_handle_t *handle, void *unused) {
    (void)unused;
    if (!uv_is_closing(handle)) {
        uv_close(handle, NULL);
    }
}

static int run_crowd(cw_visit *visit, cw_host *host, cw_crowd_config config) {
    run self = {.visit = visit, .host = host};
    int status = uv_loop_init(&self.loop);
    if (status < 0) {
        return cw_command_error(visit->command, "cannot start: %s", uv_strerror(status));
    }
    self.loop.data = &self;
    config.loop = &self.loop;
    config.on_client = on_client;
    config.on_finished = on_finished;
    config.context = &self;
    cw_error error;
    self.crowd = cw_crowd_start(&config, &error);
    status = self.crowd ? CW_EXIT_OK : cw_command_error(visit->command, "%s", error.message);
    if (self.crowd) {
        start_handles(&self);
        uv_run(&self.loop, UV_RUN_DEFAULT);
        cw_crowd_free(self.crowd);
    }
    uv_walk(&self.loop, close_handle, NULL);
    uv_run(&self.loop, UV_RUN_DEFAULT);
    uv_loop_close(&self.loop);
    return status;
}

static int run_in_world(cw_visit *visit, cw_world *world, cw_crowd_config config) {
    config.schema = world->schema;
    config.assets = world->settings.assets;
    config.level = world->settings.level;
    if (!visit->has_no_scripts) {
        cw_problems problems = {0};
        config.host = world->host;
        config.scripts =
            cw_client_scripts_load(cw_host_main(world->host), world->schema, &problems);
        cw_print_problems(&problems);
        cw_problems_free(&problems);
        if (!config.scripts) {
            return CW_EXIT_FAILED;
        }
    }
    int status = run_crowd(visit, world->host, config);
    cw_client_scripts_free(config.scripts);
    return status;
}

static bool is_good_name(const cw_crowd_config *config) {
    size_t size = strlen(config->name);
    size_t digits = config->is_numbered ? (size_t)snprintf(NULL, 0, "%u", config->count - 1) : 0;
    return size + digits > 0 && size + digits <= CW_MAX_NAME_SIZE &&
           cw_is_printable(config->name, size);
}

int cw_visit_run(cw_visit *visit) {
    cw_crowd_config config = visit->crowd;
    const char *address = visit->address ? visit->address : CW_DEFAULT_ADDRESS;
    uint8_t key[CW_CLIENT_KEY_SIZE];
    cw_error error;
    if (!is_good_name(&config)) {
        return cw_usage_error(visit->command, "--name: a name is from 1 to %d bytes of plain text",
                              CW_MAX_NAME_SIZE);
    }
    if (visit->key && !cw_client_parse_key(visit->key, key)) {
        return cw_usage_error(visit->command,
                              "--key: a key is 64 hexadecimal digits, as `cellwright key` prints");
    }
    if (!cw_address_resolve_list(address, &config.gateways, &error)) {
        return cw_usage_error(visit->command, "--connect: %s", error.message);
    }
    const cw_address *remote = cw_address_list_remote(&config.gateways);
    if (!visit->key && remote) {
        return cw_usage_error(visit->command, "--key is needed, since %s is not loopback",
                              cw_address_format(remote).text);
    }
    config.server_key = visit->key ? key : NULL;

    cw_world world;
    int status = cw_credentials_read(&visit->credentials, visit->command, config.count);
    config.credentials = &visit->credentials;
    if (visit->credentials.kind == CW_CREDENTIAL_TOKEN && !visit->is_name_given) {
        config.name = NULL;
    }
    if (status == CW_EXIT_OK) {
        status = cw_world_open(&world, visit->world, &visit->assignments);
    }
    if (status == CW_EXIT_OK) {
        if (config.is_numbered) {
            cw_schema_use_bots(world.schema);
        }
        status = run_in_world(visit, &world, config);
        cw_world_close(&world);
    }
    cw_credentials_free(&visit->credentials);
    return status;
}
