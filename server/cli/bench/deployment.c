#include "server/cli/local_cluster.h"

#include "client/api/definitions.h"
#include "server/cli/bench/deployment.h"
#include "server/cli/bench/journal.h"
#include "server/cli/bench/process_cpu.h"
#include "server/cli/commands.h"
#include "server/cli/crowd.h"
#include "server/cli/progress.h"

#define PATIENCE_SECONDS 60.0
/* The borders are at rest when the plan has lasted this share of the warm-up. They are given up
 * to the second share more for that. */
#define REST 0.15
#define LONGEST_UNREST 0.5
/* A run may lack this share of its ticks, and one more for where the measuring began and ended. */
#define TICK_TOLERANCE 0.02

enum {
    STEP_MILLISECONDS = 100,
    MOST_MEMBERS = CW_MOST_DEPLOYED_CELLS + 1,
};

static const char *const counters[CW_RATE_COUNT] = {
    [CW_RATE_MESH_BYTES] = "mesh_bytes_total",
    [CW_RATE_RELAYED_BYTES] = "relayed_bytes_total",
    [CW_RATE_HANDOVERS] = "handovers_total",
    [CW_RATE_HANDOVER_BYTES] = "handover_bytes_total",
    [CW_RATE_JOURNAL_BYTES] = "journal_bytes_total",
    [CW_RATE_CHECKPOINTED] = "checkpointed_total",
    [CW_RATE_COMMITS] = "store_commits_total",
};

typedef struct run {
    const cw_deployment *deployment;
    const cw_deployment_options *options;
    const cw_schema *schema;
    cw_local_cluster *cluster; /* its last member is the one that has the clients */
    uv_loop_t loop;
    uv_timer_t timer;
    cw_crowd *crowd;
    uint64_t bytes; /* that the clients have received */
    cw_progress progress;
    cw_error error;
} run;

/* What the clients have, added up. */
typedef struct audience {
    uint64_t players, others, ticks, bad_records;
} audience;

typedef struct report {
    char *metrics;
    double at;
} report;

static double now(void) {
    return (double)uv_hrtime() / 1e9;
}

static uint32_t member_count(const run *self) {
    return self->cluster->members.count;
}

static cw_local_member *front_of(const run *self) {
    return self->cluster->members.items[member_count(self) - 1];
}

static void end_step(uv_timer_t *timer) {
    uv_stop(timer->loop);
}

/* Lets the clients run for a moment. */
static void step(run *self, const char *doing) {
    cw_progress_begin_step(&self->progress, doing);
    uv_update_time(&self->loop);
    uv_timer_start(&self->timer, end_step, STEP_MILLISECONDS, 0);
    uv_run(&self->loop, UV_RUN_DEFAULT);
}

static audience count_audience(const run *self) {
    audience sum = {0};
    for (uint32_t i = 0; i < self->deployment->clients; i++) {
        const cw_client *client = cw_crowd_client(self->crowd, i);
        uint32_t active = cw_client_count(client, CW_LIST_ACTIVE);
        cw_client_stats stats;
        cw_client_get_stats(client, &stats);
        sum.bad_records += stats.bad_records + stats.checksum_failures;
        if (active && cw_client_get_state(client) == CW_CLIENT_CONNECTED) {
            sum.players++;
            sum.others += active - 1;
            sum.ticks += cw_client_tick(client);
        }
    }
    return sum;
}

/* ---- Starting ---- */

static double read_metric(const cw_local_member *member, const char *name) {
    char *metrics = cw_fetch_metrics(&member->admin);
    double value = cw_metric_value(metrics, name);
    free(metrics);
    return value;
}

static bool start_members(run *self) {
    uint32_t cells = self->deployment->cells;
    for (uint32_t i = 0; i <= cells; i++) {
        cw_duty duty = i < cells ? CW_DUTY_CELL : cells ? CW_DUTY_GATEWAY : CW_NO_DUTY;
        if (!cw_local_cluster_add(self->cluster, duty, &self->error)) {
            return false;
        }
    }
    for (uint32_t i = 0; i <= cells; i++) {
        if (!cw_local_member_await(self->cluster->members.items[i],
                                   cw_time_from_seconds(PATIENCE_SECONDS))) {
            return cw_fail(&self->error, "a server did not start");
        }
    }
    return true;
}

static void on_datagram(void *context, cw_client *client, uint32_t index, size_t size) {
    (void)client;
    (void)index;
    ((run *)context)->bytes += size;
}

static bool log_in(run *self) {
    uint32_t wanted = self->deployment->clients;
    if (!wanted) {
        return true;
    }
    cw_crowd_config config = {.loop = &self->loop,
                              .schema = self->schema,
                              .assets = self->schema->root,
                              .server = front_of(self)->game,
                              .count = wanted,
                              .name = "bot",
                              .is_numbered = true,
                              .frames_per_second = CW_BENCH_TICK_RATE,
                              .logins_per_second = CW_BENCH_LOGINS_PER_SECOND,
                              .on_datagram = on_datagram,
                              .context = self};
    self->crowd = cw_crowd_start(&config, &self->error);
    for (double start = now(); self->crowd && count_audience(self).players < wanted;) {
        if (now() - start > PATIENCE_SECONDS) {
            return cw_fail(&self->error, "only %u of %u clients logged in",
                           (unsigned)count_audience(self).players, wanted);
        }
        step(self, "logging in");
    }
    return self->crowd != NULL;
}

static void warm_up(run *self) {
    double length = self->options->warm_up * self->deployment->warm_up_share;
    double end = now() + length, changed_at = now(), version = 0;
    while (now() < end ||
           (now() < changed_at + REST * length && now() < end + LONGEST_UNREST * length)) {
        step(self, now() < end ? "warming up" : "waiting for the borders to rest");
        double latest = read_metric(front_of(self), "cluster_plan_version");
        changed_at = latest == version ? changed_at : now();
        version = latest;
    }
}

/* ---- Measuring ---- */

/* Adds the seconds of CPU that each has had so far, times `factor`. */
static void add_cpu(const run *self, double factor, cw_measurement *sum) {
    const cw_local_cluster *cluster = self->cluster;
    sum->front += factor * cw_cpu_of_process(front_of(self)->process);
    for (uint32_t i = 0; i < self->deployment->cells; i++) {
        sum->cells[i] += factor * cw_cpu_of_process(cluster->members.items[i]->process);
    }
    if (self->deployment->cells) {
        sum->nats += factor * cw_cpu_of_process(cluster->nats);
        sum->postgres += factor * cw_cpu_of_family(cluster->postgres);
    }
}

static void watch(run *self, cw_measurement *out) {
    audience first = count_audience(self), last = first;
    uint64_t bytes = self->bytes, others = 0, samples = 0;
    double start = now();
    add_cpu(self, -1, out);
    for (; now() - start < self->options->seconds; samples++) {
        step(self, "measuring");
        last = count_audience(self);
        others += last.others;
    }
    double seconds = now() - start, ticks = seconds * CW_BENCH_TICK_RATE;
    add_cpu(self, 1, out);

    double *times[] = {&out->front,    &out->nats,     &out->postgres, &out->cells[0],
                       &out->cells[1], &out->cells[2], &out->cells[3]};
    for (size_t i = 0; i < CW_COUNT_OF(times); i++) {
        *times[i] *= 1000 / ticks;
    }
    uint32_t clients = self->deployment->clients;
    out->tick_rate = clients ? ((double)last.ticks - (double)first.ticks) / clients / seconds
                             : CW_BENCH_TICK_RATE;
    if (others) {
        out->visible = (double)others / (double)samples / clients;
        out->bytes_per_entity = (double)(self->bytes - bytes) / (out->visible * clients * ticks);
    }
    if (last.players < clients) {
        cw_fail(&out->void_because, "%u clients were dropped", clients - (unsigned)last.players);
    } else if (last.bad_records) {
        cw_fail(&out->void_because, "clients found bad records or checksums");
    }
}

static void take_reports(const run *self, report *reports) {
    for (uint32_t i = 0; i < member_count(self); i++) {
        reports[i].metrics = cw_fetch_metrics(&self->cluster->members.items[i]->admin);
        reports[i].at = now();
    }
}

static double growth(const report *before, const report *after, const char *name) {
    return cw_metric_value(after->metrics, name) - cw_metric_value(before->metrics, name);
}

static const char *fault_of(const report *before, const report *after, bool is_cell) {
    if (!before->metrics || !after->metrics) {
        return "a server did not answer";
    }
    if (is_cell && cw_metric_value(after->metrics, "entities") == 0) {
        return "a cell had no entities";
    }
    return cw_metric_value(after->metrics, "script_errors_total") > 0
               ? "a script raised an exception"
               : NULL;
}

static void compare_reports(const run *self, const report *before, const report *after,
                            cw_measurement *out) {
    const cw_deployment *deployment = self->deployment;
    double entities = 0;
    for (uint32_t i = 0; i < member_count(self); i++) {
        double seconds = after[i].at - before[i].at;
        for (cw_rate rate = 0; rate < CW_RATE_COUNT; rate++) {
            out->rates[rate] += growth(&before[i], &after[i], counters[rate]) / seconds;
        }
        out->tick_rate =
            fmin(out->tick_rate, growth(&before[i], &after[i], "tick_seconds_count") / seconds);
        out->plan_changes = growth(&before[i], &after[i], "cluster_plan_version");
        out->ghosts += (cw_metric_value(before[i].metrics, "ghosts") +
                        cw_metric_value(after[i].metrics, "ghosts")) /
                       2;
        entities += cw_metric_value(after[i].metrics, "entities");
        const char *fault = fault_of(&before[i], &after[i], i < deployment->cells);
        if (fault) {
            cw_fail(&out->void_because, "%s", fault);
        }
    }
    /* The cells are asked one after another, while entities pass between them. */
    double in_transit =
        out->rates[CW_RATE_HANDOVERS] * (after[deployment->cells].at - after[0].at + 0.2);
    double least_rate = CW_BENCH_TICK_RATE * (1 - TICK_TOLERANCE) - 1 / self->options->seconds;
    if (*out->void_because.message) {
        return;
    }
    if (fabs(entities - deployment->npcs - deployment->clients) > in_transit) {
        cw_fail(&out->void_because, "it had %.0f entities, and not %u", entities,
                deployment->npcs + deployment->clients);
    } else if (out->tick_rate < least_rate) {
        cw_fail(&out->void_because, "it ran %.1f ticks a second", out->tick_rate);
    }
}

static void measure(run *self, cw_measurement *out) {
    report before[MOST_MEMBERS] = {0}, after[MOST_MEMBERS] = {0};
    take_reports(self, before);
    step(self, "measuring"); /* in which the clients catch up */
    watch(self, out);
    take_reports(self, after);
    compare_reports(self, before, after, out);
    for (size_t i = 0; i < MOST_MEMBERS; i++) {
        free(before[i].metrics);
        free(after[i].metrics);
    }
}

/* ---- The whole ---- */

static bool run_on_loop(run *self, cw_measurement *out) {
    if (uv_loop_init(&self->loop) != 0) {
        return cw_fail(&self->error, "cannot start the event loop");
    }
    uv_timer_init(&self->loop, &self->timer);
    bool has_started = start_members(self) && log_in(self);
    if (has_started) {
        warm_up(self);
        measure(self, out);
    }
    cw_progress_end(&self->progress);
    cw_buffer lines = {0};
    cw_local_cluster_read_log(self->cluster, &lines);
    if (lines.size) {
        fwrite(lines.data, 1, lines.size, stderr);
    }
    cw_buffer_free(&lines);
    cw_crowd_free(self->crowd);
    uv_close((uv_handle_t *)&self->timer, NULL);
    uv_run(&self->loop, UV_RUN_DEFAULT);
    uv_loop_close(&self->loop);
    return has_started;
}

int cw_deployment_measure(const cw_deployment *deployment, const cw_deployment_options *options,
                          cw_measurement *measured) {
    *measured = (cw_measurement){0};
    cw_words assignments = *options->assignments;
    for (size_t i = 0; i < CW_COUNT_OF(deployment->settings) && deployment->settings[i]; i++) {
        if (assignments.count == CW_COUNT_OF(assignments.items)) {
            return cw_usage_error("bench", "there are too many --set");
        }
        assignments.items[assignments.count++] = deployment->settings[i];
    }
    char *folder = cw_format("%s/bench/%s", options->share, deployment->world);
    run self = {.deployment = deployment, .options = options};
    cw_progress_announce("running %s\n", deployment->title);
    cw_definitions *definitions =
        cw_definitions_load(folder, self.error.message, sizeof self.error.message);
    if (definitions) {
        self.schema = definitions->schema;
        self.cluster = cw_local_cluster_open(folder, &assignments, &self.error);
    }
    bool has_run = self.cluster && run_on_loop(&self, measured);
    cw_local_cluster_close(self.cluster);
    cw_definitions_free(definitions);
    free(folder);
    return has_run ? CW_EXIT_OK
                   : cw_command_error("bench", "%s: %s", deployment->title, self.error.message);
}

static double cpu_of_cells(const cw_measurement *measured) {
    double sum = 0;
    for (size_t i = 0; i < CW_MOST_DEPLOYED_CELLS; i++) {
        sum += measured->cells[i];
    }
    return sum;
}

double cw_cpu_with_nats(const cw_measurement *measured) {
    return measured->front + cpu_of_cells(measured) + measured->nats;
}
