#include "server/cli/local_cluster.h"

#include "client/api/definitions.h"
#include "server/cli/bench/resident.h"
#include "server/cli/bench/siege/report.h"
#include "server/cli/bench/siege/siege.h"
#include "server/cli/commands.h"
#include "server/cli/progress.h"

#define PATIENCE (60 * CW_SECOND)
/* The server is watched for this long after an assault, while it clears up. */
#define AFTERMATH (CW_SECOND / 2)
#define MOST_GROWTH_MIB 160
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SANITIZER_HOLDS_MEMORY true
#else
#define SANITIZER_HOLDS_MEMORY false
#endif

enum {
    BYSTANDERS = 50,
    LATECOMERS_PER_SECOND = 2,
    STEP_MILLISECONDS = 50,
};

static void keep_calm(cw_assault *assault) {
    (void)assault;
}

/* The flood is last, since its sessions outlast it. */
static const struct stage {
    const char *name;
    void (*run)(cw_assault *assault);
} stages[] = {
    {"calm", keep_calm}, {"rush", cw_rush}, {"ruffians", cw_run_ruffians}, {"flood", cw_flood}};

typedef struct siege {
    const cw_siege_options *options;
    const cw_schema *schema;
    cw_local_cluster *site;
    cw_local_member *server;
    uv_loop_t loop;
    uv_timer_t timer;
    cw_onlookers bystanders, latecomers;
    cw_assault assaults[CW_COUNT_OF(stages)];
    cw_stage_findings findings[CW_COUNT_OF(stages)];
    size_t finished;
    double resident_peak;
    cw_progress progress;
    cw_error error;
} siege;

static void end_step(uv_timer_t *timer) {
    uv_stop(timer->loop);
}

/* Lets the honest clients run for a moment. */
static void step(siege *self) {
    uv_update_time(&self->loop);
    uv_timer_start(&self->timer, end_step, STEP_MILLISECONDS, 0);
    uv_run(&self->loop, UV_RUN_DEFAULT);
    self->resident_peak = fmax(self->resident_peak, cw_resident_bytes(self->server->process));
}

static void step_for(siege *self, cw_time length) {
    for (cw_time end = cw_udp_now() + length; cw_udp_now() < end;) {
        step(self);
    }
}

static bool start_onlookers(siege *self, cw_onlookers *group, const char *name, uint32_t count,
                            uint32_t per_second) {
    return cw_onlookers_start(group,
                              (cw_crowd_config){.loop = &self->loop,
                                                .schema = self->schema,
                                                .assets = self->schema->root,
                                                .server = self->server->game,
                                                .count = count,
                                                .name = name,
                                                .is_numbered = true,
                                                .logins_per_second = per_second},
                              &self->error);
}

static bool start(siege *self) {
    cw_progress_begin_step(&self->progress, "starting a server");
    self->server = cw_local_cluster_add(self->site, CW_NO_DUTY, &self->error);
    if (!self->server || !cw_local_member_await(self->server, PATIENCE)) {
        cw_buffer log = {0};
        cw_local_cluster_read_log(self->site, &log);
        cw_fail(&self->error, "the server did not start: %.*s", (int)log.size,
                log.size ? (const char *)log.data : "");
        cw_buffer_free(&log);
        return false;
    }
    if (!start_onlookers(self, &self->bystanders, "bystander", BYSTANDERS, 10 * BYSTANDERS)) {
        return false;
    }
    cw_time deadline = cw_udp_now() + PATIENCE;
    while (cw_onlookers_sightings(&self->bystanders).waiting && cw_udp_now() < deadline) {
        step(self);
    }
    step_for(self, AFTERMATH);
    return true;
}

static uint32_t latecomer_count(const siege *self) {
    return (uint32_t)ceil(self->options->seconds * LATECOMERS_PER_SECOND);
}

/* It goes on while anyone waits to be let in, so that none gets in only because it has ended. */
static void endure(siege *self, cw_assault *assault) {
    cw_time end = assault->started_at + cw_time_from_seconds(self->options->seconds);
    for (cw_time now; (now = cw_udp_now()) < end + PATIENCE; step(self)) {
        if (now >= end && !assault->needs_time &&
            !cw_onlookers_sightings(&self->latecomers).waiting) {
            break;
        }
    }
    assault->is_called_off = true;
    while (!assault->has_ended) {
        step(self);
    }
    cw_assault_join(assault);
}

static bool run_stage(siege *self, const struct stage *stage, cw_assault *assault,
                      cw_stage_findings *found) {
    cw_progress_begin_step(&self->progress, stage->name);
    *assault = (cw_assault){.schema = self->schema,
                            .server = self->server->game,
                            .flood_rate = self->options->flood_rate,
                            .run = stage->run,
                            .needs_time = true};
    *found = (cw_stage_findings){.name = stage->name,
                                 .assault = assault,
                                 .metrics_before = cw_fetch_metrics(&self->server->admin),
                                 .resident_before = cw_resident_bytes(self->server->process)};
    self->resident_peak = 0;
    step(self); /* in which the bystanders read what came meanwhile */
    cw_onlookers_reset(&self->bystanders);
    if (!start_onlookers(self, &self->latecomers, "latecomer", latecomer_count(self),
                         LATECOMERS_PER_SECOND) ||
        !cw_assault_start(assault, &self->error)) {
        return false;
    }
    endure(self, assault);
    found->seconds = cw_time_to_seconds(cw_udp_now() - assault->started_at);
    found->bystanders = cw_onlookers_sightings(&self->bystanders);
    found->latecomers = cw_onlookers_sightings(&self->latecomers);
    cw_crowd_stop(self->latecomers.crowd);
    step_for(self, AFTERMATH);
    cw_onlookers_free(&self->latecomers);
    found->bystanders.longest_gap = cw_onlookers_sightings(&self->bystanders).longest_gap;
    found->resident_peak = self->resident_peak;
    found->metrics_after = cw_fetch_metrics(&self->server->admin);
    if (*assault->error.message) {
        return cw_fail(&self->error, "%s", assault->error.message);
    }
    return (found->metrics_before && found->metrics_after) ||
           cw_fail(&self->error, "in the %s, the server stopped answering", stage->name);
}

/* Times are reported and not judged, since they depend on the machine. */
static bool has_held(const siege *self, const cw_stage_findings *found, cw_error *error) {
    if (found->bystanders.playing < BYSTANDERS) {
        return cw_fail(error, "in the %s, only %u of %d bystanders were playing", found->name,
                       found->bystanders.playing, BYSTANDERS);
    }
    if (found->latecomers.playing < latecomer_count(self)) {
        return cw_fail(error, "in the %s, only %u of %u latecomers got in", found->name,
                       found->latecomers.playing, latecomer_count(self));
    }
    if (found->assault->run == cw_rush && found->assault->logins < CW_RUSH_SIZE) {
        return cw_fail(error, "only %u of the rush's %d got in", found->assault->logins,
                       CW_RUSH_SIZE);
    }
    return SANITIZER_HOLDS_MEMORY ||
           found->resident_peak - found->resident_before <= MOST_GROWTH_MIB << 20 ||
           cw_fail(error, "in the %s, the server grew by over %d MiB", found->name,
                   MOST_GROWTH_MIB);
}

static bool lay_siege(siege *self) {
    bool is_ok = start(self);
    for (size_t i = 0; is_ok && i < CW_COUNT_OF(stages); i++) {
        is_ok = run_stage(self, &stages[i], &self->assaults[i], &self->findings[i]);
        self->finished += is_ok;
    }
    cw_progress_end(&self->progress);
    cw_print_stages(self->findings, self->finished, self->options->is_json);
    for (size_t i = 0; is_ok && i < CW_COUNT_OF(stages); i++) {
        is_ok = has_held(self, &self->findings[i], &self->error);
    }
    return is_ok;
}

static bool run_on_loop(siege *self) {
    if (uv_loop_init(&self->loop) != 0) {
        return cw_fail(&self->error, "cannot start the event loop");
    }
    uv_timer_init(&self->loop, &self->timer);
    bool is_ok = lay_siege(self);
    for (size_t i = 0; i < CW_COUNT_OF(stages); i++) {
        free(self->findings[i].metrics_before);
        free(self->findings[i].metrics_after);
    }
    cw_onlookers_free(&self->latecomers);
    cw_onlookers_free(&self->bystanders);
    uv_close((uv_handle_t *)&self->timer, NULL);
    uv_run(&self->loop, UV_RUN_DEFAULT);
    uv_loop_close(&self->loop);
    return is_ok;
}

int cw_bench_siege(const cw_siege_options *options) {
    char *folder = cw_format("%s/bench/siege", options->share);
    siege self = {.options = options};
    cw_definitions *definitions =
        cw_definitions_load(folder, self.error.message, sizeof self.error.message);
    if (definitions) {
        self.schema = definitions->schema;
        self.site = cw_local_cluster_open_bare(folder, options->assignments, &self.error);
    }
    bool is_ok = self.site && run_on_loop(&self);
    cw_local_cluster_close(self.site);
    cw_definitions_free(definitions);
    free(folder);
    return is_ok ? CW_EXIT_OK : cw_command_error("bench", "siege: %s", self.error.message);
}
