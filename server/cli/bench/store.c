#include "server/cli/server.h"

#include <errno.h>
#include <ftw.h>
#include <sys/mman.h>

#include "common/script/report.h"
#include "server/cli/bench/jobs.h"
#include "server/cli/bench/store.h"
#include "server/cli/commands.h"

#define PURSES 10000
/* A run is given up when it takes this many times as long as it should. */
#define PATIENCE 5
#define START_UP_SECONDS 60

typedef enum run_kind {
    WITHOUT_STORE,
    WITH_STORE,
    READING_BACK,
    RUN_COUNT,
} run_kind;

/* What a run's process leaves in shared memory. */
typedef struct outcome {
    long long purses, gold;
    cw_time median, p99, cpu_p99, longest_lag;
} outcome;

typedef struct run {
    run_kind kind;
    const cw_bench_plan *plan;
    const char *data;
    outcome *outcome;
    cw_time *lengths, *cpu; /* by measured tick */
    cw_time busy_before, cpu_before;
    bool has_failed;
} run;

static void on_tick(void *context, cw_server *server) {
    run *self = context;
    uint64_t tick = cw_cell_get_stats(server->node->cell).ticks;
    uint32_t warm_up = self->plan->warm_up_ticks;
    if (tick > warm_up && tick <= warm_up + self->plan->ticks) {
        self->cpu[tick - warm_up - 1] = cw_read_clock(CLOCK_THREAD_CPUTIME_ID) - self->cpu_before;
        self->lengths[tick - warm_up - 1] = server->busy_time - self->busy_before;
        cw_time lag = cw_store_get_stats(server->node->store).lag;
        if (lag > self->outcome->longest_lag) {
            self->outcome->longest_lag = lag;
        }
    }
    if (!server->is_stopping &&
        (self->kind == READING_BACK || tick == warm_up + self->plan->ticks)) {
        cw_server_stop(server);
    }
    self->busy_before = server->busy_time;
    self->cpu_before = cw_read_clock(CLOCK_THREAD_CPUTIME_ID);
}

static PyObject *call_main(run *self, const char *function, const char *format, PyObject *value) {
    PyObject *main = PyImport_ImportModule("main");
    PyObject *result = main ? PyObject_CallMethod(main, function, format, value) : NULL;
    if (!result) {
        cw_report_exception(cw_interpreter_current(), "main: %s", function);
        self->has_failed = true;
    }
    Py_XDECREF(main);
    return result;
}

static void on_closing(void *context, cw_server *server) {
    (void)server;
    run *self = context;
    PyObject *tally = call_main(self, "tally", NULL, NULL);
    if (tally && !PyArg_ParseTuple(tally, "LL", &self->outcome->purses, &self->outcome->gold)) {
        PyErr_Clear();
    }
    Py_XDECREF(tally);
}

static int serve(run *self, cw_world *world) {
    cw_log log = {.minimum = CW_LOG_WARNING};
    cw_server_config config = {.world = world,
                               .key = cw_key_pair_generate((cw_entropy){0}),
                               .log = &log,
                               .data = self->kind == WITHOUT_STORE ? NULL : self->data,
                               .on_tick = on_tick,
                               .on_closing = on_closing,
                               .context = self};
    cw_address_parse("127.0.0.1:0", &config.address, NULL);
    cw_server *server = cw_server_open(&config, "bench");
    if (server && self->kind == WITH_STORE && cw_cell_get_stats(server->node->cell).entities) {
        cw_command_error("bench", "the store must start empty");
        self->has_failed = true;
    } else if (server && self->kind != READING_BACK) {
        Py_XDECREF(call_main(self, "populate", "O", self->kind == WITH_STORE ? Py_True : Py_False));
    }
    int status = server ? cw_server_run(server) : CW_EXIT_FAILED;
    cw_host_main(world->host)->log = NULL;
    return self->has_failed ? CW_EXIT_FAILED : status;
}

static int run_process(void *context) {
    run *self = context;
    uint32_t ticks = self->plan->ticks;
    cw_world world;
    int status = cw_world_open(&world, self->plan->folder, self->plan->assignments);
    if (status != CW_EXIT_OK) {
        return status;
    }
    self->lengths = cw_alloc(ticks, sizeof(cw_time));
    self->cpu = cw_alloc(ticks, sizeof(cw_time));
    status = serve(self, &world);
    cw_world_close(&world);
    cw_percentiles lengths = cw_percentiles_of(self->lengths, ticks);
    self->outcome->median = lengths.median;
    self->outcome->p99 = lengths.p99;
    self->outcome->cpu_p99 = cw_percentiles_of(self->cpu, ticks).p99;
    free(self->lengths);
    free(self->cpu);
    return status;
}

static double milliseconds(cw_time time) {
    return (double)time / CW_MILLISECOND;
}

static void take_figures(const cw_bench_plan *plan, const outcome *outcomes, cw_figures *figures) {
    const outcome *plain = &outcomes[WITHOUT_STORE], *stored = &outcomes[WITH_STORE];
    const outcome *read = &outcomes[READING_BACK];
    double *of = figures->of;
    of[CW_FIGURE_ENTITIES] = (double)stored->purses;
    of[CW_FIGURE_TICKS] = plan->ticks;
    of[CW_FIGURE_PLAIN_MEDIAN] = milliseconds(plain->median);
    of[CW_FIGURE_PLAIN_P99] = milliseconds(plain->p99);
    of[CW_FIGURE_STORED_MEDIAN] = milliseconds(stored->median);
    of[CW_FIGURE_STORED_P99] = milliseconds(stored->p99);
    of[CW_FIGURE_STORED_RATIO] = (double)stored->p99 / (double)plain->p99;
    of[CW_FIGURE_STORED_CPU_RATIO] = (double)stored->cpu_p99 / (double)plain->cpu_p99;
    of[CW_FIGURE_STORE_LAG] = milliseconds(stored->longest_lag);

    long long least_gold = (long long)(plan->warm_up_ticks + plan->ticks) / CW_BENCH_TICK_RATE;
    if (stored->purses != PURSES || plain->purses != PURSES || stored->gold < least_gold * PURSES ||
        plain->gold < least_gold * PURSES) {
        cw_fail(&figures->void_because, "not all of %d entities changed every second", PURSES);
    } else if (read->purses != stored->purses || read->gold != stored->gold) {
        cw_fail(&figures->void_because, "the store held %lld entities with %lld gold, not %lld",
                read->purses, read->gold, stored->gold);
    }
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status;
    (void)kind;
    (void)place;
    return remove(path);
}

static int run_each(const cw_bench_plan *plan, const char *data, outcome *outcomes,
                    cw_figures *figures) {
    double seconds = (double)(plan->warm_up_ticks + plan->ticks) / CW_BENCH_TICK_RATE;
    int status = CW_EXIT_OK;
    for (run_kind kind = 0; kind < RUN_COUNT && status == CW_EXIT_OK; kind++) {
        run each = {.kind = kind, .plan = plan, .data = data, .outcome = &outcomes[kind]};
        cw_job job = {.name = "the server", .run = run_process, .context = &each};
        status =
            cw_run_jobs(&job, 1, PATIENCE * seconds + START_UP_SECONDS, &figures->void_because);
    }
    if (status == CW_EXIT_OK) {
        take_figures(plan, outcomes, figures);
        status = cw_figures_are_valid(figures) ? CW_EXIT_OK : CW_EXIT_FAILED;
    }
    return status;
}

int cw_bench_store(const cw_bench_plan *plan, cw_figures *figures) {
    const char *temporary = getenv("TMPDIR");
    char *data = cw_format("%s/cellwright-bench-XXXXXX", temporary ? temporary : "/tmp");
    size_t size = RUN_COUNT * sizeof(outcome);
    outcome *outcomes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    int status = CW_EXIT_FAILED;
    if (outcomes == MAP_FAILED || !mkdtemp(data)) {
        cw_fail(&figures->void_because, "cannot make %s: %s", data, strerror(errno));
    } else {
        status = run_each(plan, data, outcomes, figures);
        nftw(data, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    }
    if (outcomes != MAP_FAILED) {
        munmap(outcomes, size);
    }
    free(data);
    return status;
}
