/* Runs the programs of tests/bench, each of which prints one line of JSON. */
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "server/cli/bench/figures.h"
#include "server/cli/bench/jobs.h"
#include "server/cli/commands.h"
#include "server/cli/progress.h"

enum {
    TIME_LIMIT_SECONDS = 600,
    NOT_FOUND_STATUS = 127,
};

typedef struct baselines {
    const char *folder;
    bool has_failed;
    char **arguments; /* of the one that is running, */
    FILE *output;     /* its standard output, */
    char line[1024];  /* and the start of that afterwards */
} baselines;

static int execute(void *context) {
    const baselines *self = context;
    dup2(fileno(self->output), STDOUT_FILENO);
    execvp(self->arguments[0], self->arguments);
    int cause = errno;
    cw_command_error("bench", "cannot run %s: %s", self->arguments[0], strerror(cause));
    _exit(cause == ENOENT ? NOT_FOUND_STATUS : CW_EXIT_FAILED);
}

/* Leaves `line` empty unless the baseline succeeds. */
static void run(baselines *self, const char *name, const char *needed_file, char **arguments) {
    self->line[0] = '\0';
    if (access(needed_file, R_OK) != 0) {
        cw_command_error("bench", "could not find %s (%s); `./run bench` in a checkout builds it",
                         name, needed_file);
        return;
    }
    cw_progress_announce("running %s\n", name);
    cw_error error;
    int status = CW_EXIT_FAILED;
    self->arguments = arguments;
    self->output = tmpfile();
    if (self->output) {
        status = cw_run_jobs(&(cw_job){.name = name, .run = execute, .context = self}, 1,
                             TIME_LIMIT_SECONDS, &error);
        rewind(self->output);
        self->line[status ? 0 : fread(self->line, 1, sizeof self->line - 1, self->output)] = '\0';
        fclose(self->output);
    } else {
        cw_fail(&error, "cannot make a temporary file: %s", strerror(errno));
    }
    self->arguments = NULL;
    if (status && status != NOT_FOUND_STATUS) {
        cw_command_error("bench", "%s", error.message);
        self->has_failed = true;
    }
}

/* NAN if the line lacks it. */
static double number(const baselines *self, const char *key) {
    char *pattern = cw_format("\"%s\":", key);
    const char *found = strstr(self->line, pattern);
    double value = found ? strtod(found + strlen(pattern), NULL) : 0;
    free(pattern);
    return value > 0 ? value : NAN;
}

static void add_floor(baselines *self, double *of) {
    char *program = cw_format("%s/bench_floor", self->folder);
    char *clients = cw_format("%.0f", of[CW_FIGURE_CLIENTS]);
    char *size = cw_format("%.0f", of[CW_FIGURE_DATAGRAM_SIZE]);
    char *seconds = cw_format("%g", of[CW_FIGURE_TICKS] / CW_BENCH_TICK_RATE);
    run(self, "the floor", program,
        (char *[]){program, "--clients", clients, "--size", size, "--seconds", seconds, NULL});
    of[CW_FIGURE_FLOOR] = number(self, "cpu_ms_per_tick");
    of[CW_FIGURE_FLOOR_RATIO] = of[CW_FIGURE_CPU] / of[CW_FIGURE_FLOOR];
    free(program);
    free(clients);
    free(size);
    free(seconds);
}

static void add_colyseus(baselines *self, double *of) {
    char *script = cw_format("%s/colyseus/bench.js", self->folder);
    char *library = cw_format("%s/colyseus/node_modules", self->folder);
    run(self, "the Colyseus baseline", library, (char *[]){"node", script, NULL});
    of[CW_FIGURE_COLYSEUS] = number(self, "cpu_ms_per_tick");
    of[CW_FIGURE_COLYSEUS_BYTES] = number(self, "bytes_per_visible_entity_per_tick");
    of[CW_FIGURE_COLYSEUS_RATIO] = of[CW_FIGURE_COLYSEUS] / of[CW_FIGURE_CPU];
    free(script);
    free(library);
}

static void add_plain_grid(baselines *self, double *of, const char *workload) {
    char *program = cw_format("%s/bench_interest", self->folder);
    run(self, "the plain grid", program, (char *[]){program, (char *)workload, NULL});
    double vectorised = number(self, "avx2_ms");
    of[CW_FIGURE_PLAIN_GRID] = number(self, "plain_grid_ms");
    of[CW_FIGURE_INTEREST] = isnan(vectorised) ? number(self, "portable_ms") : vectorised;
    of[CW_FIGURE_INTEREST_RATIO] = of[CW_FIGURE_PLAIN_GRID] / of[CW_FIGURE_INTEREST];
    free(program);
}

bool cw_add_baselines(cw_figures *figures, const char *folder) {
    baselines self = {.folder = folder};
    if (figures->workload->has_floor) {
        add_floor(&self, figures->of);
    }
    if (figures->workload->has_colyseus) {
        add_colyseus(&self, figures->of);
    }
    if (figures->workload->has_plain_grid) {
        add_plain_grid(&self, figures->of, figures->workload->name);
    }
    return !self.has_failed;
}
