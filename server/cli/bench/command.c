/* `cellwright bench`: runs workloads beside their baselines. See docs/performance.md. */
#include "common/script/host.h"

#include <errno.h>
#include <math.h>

#include "common/core/text.h"
#include "server/cli/bench/cells.h"
#include "server/cli/bench/cluster.h"
#include "server/cli/bench/figures.h"
#include "server/cli/bench/jobs.h"
#include "server/cli/bench/siege/siege.h"
#include "server/cli/bench/store.h"
#include "server/cli/commands.h"
#include "server/cli/progress.h"

#define NAMES                                                                                      \
    "town, world, crowd, brawl, asleep, border, rockets or store; or, alone, cells, cluster or "   \
    "siege"
#define USUAL_SECONDS 10
#define USUAL_FLOOD_RATE 100000
#define MOST_JOURNAL_SIZE ((size_t)3 << 30)
/* A run is given up when it takes this many times as long as it should. */
#define PATIENCE 5
/* A tight level can miss the target by more than that, and its figures are still wanted. */
#define PATIENCE_WITH_ROCKETS 20

typedef struct request {
    cw_words names, assignments;
    double seconds, warm_up; /* a warm-up of 0 is the workload's own */
    double radius, tick_rate;
    const char *baselines, *level;
    uint64_t flood_rate;
    bool has_costs, is_json;
} request;

static cw_bench_plan plan_of(const request *asked, const cw_workload *workload) {
    double warm_up =
        asked->warm_up > 0 ? fmax(asked->warm_up, workload->least_warm_up) : workload->warm_up;
    return (cw_bench_plan){.workload = workload,
                           .level = workload->rockets ? asked->level : NULL,
                           .assignments = &asked->assignments,
                           .warm_up_ticks = (uint32_t)lround(warm_up * asked->tick_rate),
                           .ticks = (uint32_t)lround(asked->seconds * asked->tick_rate),
                           .radius = asked->radius,
                           .tick_rate = asked->tick_rate};
}

static int check_request(const request *asked) {
    bool has_level = false;
    for (size_t i = 0; i < asked->names.count; i++) {
        const char *name = asked->names.items[i];
        const cw_workload *workload = cw_workload_named(name);
        if (!workload) {
            char *shown = cw_printable(name, strlen(name));
            cw_usage_error("bench", "unknown workload '%s': choose " NAMES, shown);
            free(shown);
            return CW_EXIT_USAGE;
        }
        has_level |= workload->rockets > 0;
        cw_bench_plan plan = plan_of(asked, workload);
        if (cw_plan_is_varied(&plan) && (!workload->has_floor || workload->has_town)) {
            return cw_usage_error("bench", "--radius and --tick-rate are not for %s", name);
        }
        if (cw_plan_is_varied(&plan) &&
            asked->assignments.count + 2 > CW_COUNT_OF(asked->assignments.items)) {
            return cw_usage_error(
                "bench", "--radius and --tick-rate count as a --set each, and there are too many");
        }
        if (cw_logbook_size(&plan) > MOST_JOURNAL_SIZE) {
            return cw_usage_error("bench", "checking so long a run of %s would take over %zu GiB",
                                  name, MOST_JOURNAL_SIZE >> 30);
        }
    }
    if (asked->level && !has_level) {
        return cw_usage_error("bench", "--level is only for rockets");
    }
    if (asked->level && asked->assignments.count == CW_COUNT_OF(asked->assignments.items)) {
        return cw_usage_error("bench", "--level counts as a --set, and there are too many");
    }
    return CW_EXIT_OK;
}

/* Returns an exit status. Unless that is CW_EXIT_OK, the figures are void. */
static int measure(const cw_bench_plan *plan, cw_figures *figures) {
    cw_logbook *journal = cw_logbook_create(plan, &figures->void_because);
    if (!journal) {
        return CW_EXIT_FAILED;
    }
    cw_job jobs[] = {{.name = "the server", .run = cw_bench_run_server, .context = journal},
                     {.name = "the clients", .run = cw_bench_run_clients, .context = journal}};
    double ticks = journal->last_login_tick + plan->warm_up_ticks + plan->ticks;
    double patience = plan->workload->rockets ? PATIENCE_WITH_ROCKETS : PATIENCE;
    int status = cw_run_jobs(jobs, CW_COUNT_OF(jobs), patience * ticks / plan->tick_rate,
                             &figures->void_because);
    if (status == CW_EXIT_OK) {
        cw_figures_take(figures, journal);
    }
    cw_logbook_free(journal);
    if (status == CW_EXIT_USAGE) {
        return status;
    }
    return cw_figures_are_valid(figures) ? CW_EXIT_OK : CW_EXIT_FAILED;
}

static int run_alone(const request *asked, const char *share, cw_figures *figures) {
    const char *name = figures->workload->name;
    char *folder = cw_format("%s/bench/%s", share, name);
    cw_bench_plan plan = plan_of(asked, figures->workload);
    plan.folder = folder;
    figures->is_varied = cw_plan_is_varied(&plan);
    bool is_stored = figures->workload->is_stored;
    cw_progress_announce("running %s: %s, %g s to warm up, %g s to measure\n", name,
                         is_stored ? "without the store and with it" : "logins",
                         (double)plan.warm_up_ticks / plan.tick_rate,
                         (double)plan.ticks / plan.tick_rate);
    int status = is_stored ? cw_bench_store(&plan, figures) : measure(&plan, figures);
    free(folder);
    return status;
}

static int compare_with_town(const request *asked, const char *share, cw_figures *figures) {
    cw_figures town = cw_figures_create(cw_workload_named("town"));
    int status = run_alone(asked, share, &town);
    figures->of[CW_FIGURE_TOWN] = town.of[CW_FIGURE_CPU];
    figures->of[CW_FIGURE_TOWN_RATIO] = figures->of[CW_FIGURE_CPU] / town.of[CW_FIGURE_CPU];
    double mebibytes = figures->of[CW_FIGURE_RESIDENT] - town.of[CW_FIGURE_RESIDENT];
    figures->of[CW_FIGURE_ENTITY_BYTES] = mebibytes * (1 << 20) / figures->workload->sleepers;
    if (status != CW_EXIT_OK) {
        cw_fail(&figures->void_because, "in the town, %s", town.void_because.message);
    }
    return status;
}

static int run_workload(const request *asked, const char *share, cw_figures *figures) {
    int status = run_alone(asked, share, figures);
    if (status == CW_EXIT_OK && figures->workload->has_town) {
        status = compare_with_town(asked, share, figures);
    }
    if (status == CW_EXIT_OK && !figures->is_varied &&
        !cw_add_baselines(figures, asked->baselines)) {
        status = CW_EXIT_FAILED;
    }
    return status;
}

static int run_all(const request *asked, const char *share) {
    cw_figures *runs = cw_alloc(asked->names.count, sizeof *runs);
    int worst = CW_EXIT_OK;
    for (size_t i = 0; i < asked->names.count; i++) {
        runs[i] = cw_figures_create(cw_workload_named(asked->names.items[i]));
        int status = run_workload(asked, share, &runs[i]);
        worst = status > worst ? status : worst;
        if (status == CW_EXIT_USAGE) {
            break;
        }
        (asked->is_json ? cw_print_figures_as_json : cw_print_figures)(&runs[i]);
    }
    if (!asked->is_json && worst != CW_EXIT_USAGE) {
        cw_print_targets(runs, asked->names.count);
    }
    free(runs);
    return worst;
}

/* Where a build tree has them, which is beside its share folder. */
static char *usual_baselines(const char *share) {
    return cw_format("%.*s/tests/bench", (int)(strlen(share) - strlen("/share/cellwright")), share);
}

static int run_workloads(request asked, const char *share) {
    int status = check_request(&asked);
    if (status != CW_EXIT_OK) {
        return status;
    }
    char *level = asked.level ? realpath(asked.level, NULL) : NULL;
    if (asked.level && !level) {
        return cw_usage_error("bench", "cannot read %s: %s", asked.level, strerror(errno));
    }
    char *usual = usual_baselines(share);
    asked.level = level;
    asked.baselines = asked.baselines ? asked.baselines : usual;
    status = run_all(&asked, share);
    free(usual);
    free(level);
    return status;
}

static bool is_only(const request *asked, const char *name) {
    return asked->names.count == 1 && !strcmp(asked->names.items[0], name);
}

static int run_request(const request *asked, const char *share) {
    if (is_only(asked, "cells")) {
        cw_deployment_options how = {share, &asked->assignments, asked->warm_up, asked->seconds};
        return cw_bench_cells(how, asked->has_costs, asked->is_json);
    }
    if (is_only(asked, "siege")) {
        uint64_t rate = asked->flood_rate ? asked->flood_rate : USUAL_FLOOD_RATE;
        return cw_bench_siege(
            &(cw_siege_options){share, &asked->assignments, asked->seconds, rate, asked->is_json});
    }
    if (is_only(asked, "cluster")) {
        char *folder = cw_format("%s/bench/cluster", share);
        int status = cw_bench_cluster(folder, &asked->assignments, asked->seconds, asked->is_json);
        free(folder);
        return status;
    }
    return run_workloads(*asked, share);
}

int cw_command_bench(int argc, char **argv) {
    request asked = {.radius = CW_BENCH_RADIUS, .tick_rate = CW_BENCH_TICK_RATE};
    const cw_option options[] = {
        {"[NAME...]", .words = &asked.names, .help = NAMES " (default town and border)"},
        {"--seconds", "N", .number = &asked.seconds, .minimum = 1, .maximum = 300,
         .help = "how long to measure (default 10; cluster goes on until its counts are reached)"},
        {"--warm-up", "N", .number = &asked.warm_up, .minimum = 1, .maximum = 300,
         .help = "seconds between the last login and measuring (default 20; 11 for border and "
                 "rockets; 5 for store)"},
        {"--radius", "M", .number = &asked.radius, .minimum = 10, .maximum = 1000,
         .help = "of the area of interest, in town, world, crowd or brawl (default 100)"},
        {"--tick-rate", "N", .number = &asked.tick_rate, .minimum = 5, .maximum = 60,
         .help = "for the same four (default 10); with either there are no baselines or targets"},
        {"--level", "FILE", .text = &asked.level,
         .help = "the level for rockets (default an arena)"},
        {"--baselines", "DIR", .text = &asked.baselines,
         .help = "where the baselines are (default tests/bench of the build tree)"},
        {"--costs", .flag = &asked.has_costs,
         .help = "for cells: also what a ghost, a hand-over and a relayed byte cost"},
        {"--flood", "N", .integer = &asked.flood_rate, .minimum = 1, .maximum = 1e7,
         .help = "for siege: junk datagrams a second (default 100000)"},
        CW_OPTION_SET(&asked.assignments),
        CW_OPTION_JSON(&asked.is_json),
    };
    int status;
    if (!cw_parse_options(argc, argv, "Measures a server with real clients, beside its baselines.",
                          options, CW_COUNT_OF(options), &status)) {
        return status;
    }
    if (!asked.names.count) {
        asked.names = (cw_words){{"town", "border"}, 2};
    }
    if (asked.flood_rate && !is_only(&asked, "siege")) {
        return cw_usage_error("bench", "--flood is only for siege");
    }
    if (asked.has_costs && !is_only(&asked, "cells")) {
        return cw_usage_error("bench", "--costs is only for cells");
    }
    asked.seconds = asked.seconds > 0 || is_only(&asked, "cluster") ? asked.seconds : USUAL_SECONDS;
    cw_error error;
    char *share = cw_find_share_folder(&error);
    if (!share) {
        return cw_command_error("bench", "%s", error.message);
    }
    status = run_request(&asked, share);
    free(share);
    return status;
}
