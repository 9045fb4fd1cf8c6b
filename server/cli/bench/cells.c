#include "server/cli/bench/cells.h"

#include <math.h>
#include <stdio.h>

#include "common/core/alloc.h"
#include "server/cli/bench/workload.h"
#include "server/cli/commands.h"

#define LEAST_VISIBLE 90.0
/* Shares by which the clients of two runs that are compared may differ. */
#define VISIBLE_TOLERANCE 0.05
#define BYTES_TOLERANCE 0.15
#define NO_DORMANCY "dormancy=false"
/* Microseconds in a second's worth of milliseconds for each tick. */
#define MICROSECONDS (1000.0 * CW_BENCH_TICK_RATE)

enum {
    WALKERS = 9000,
    PLAYERS = 1000,
    SHUTTLES = 900,
    SHUTTLE_PLAYERS = 100,
};

typedef enum run_name {
    SINGLE,
    FOUR,
    /* The rest are for the costs. */
    HAUNTED,
    ONE,
    SINGLE_UNSEEN,
    ONE_UNSEEN,
    STAYING,
    CROSSING,
    RUN_COUNT,
} run_name;

static const cw_deployment deployments[RUN_COUNT] = {
    [SINGLE] = {"town in one process", "town", 0, WALKERS, PLAYERS, {0}, 1},
    [FOUR] = {"town on four cells", "town", 4, WALKERS, PLAYERS, {0}, 1},
    [HAUNTED] =
        {"town with more ghosts", "town", 4, WALKERS, PLAYERS, {"cluster.ghost_distance=600"}, 1},
    [ONE] = {"town on one cell", "town", 1, WALKERS, PLAYERS, {0}, 1},
    [SINGLE_UNSEEN] = {"walkers in one process", "town", 0, WALKERS, 0, {NO_DORMANCY}, 0.1},
    [ONE_UNSEEN] = {"walkers on one cell", "town", 1, WALKERS, 0, {NO_DORMANCY}, 0.1},
    [STAYING] = {"shuttles within the margin",
                 "shuttle",
                 2,
                 SHUTTLES,
                 SHUTTLE_PLAYERS,
                 {"cluster.margin=15"},
                 0.15},
    [CROSSING] = {"shuttles beyond the margin",
                  "shuttle",
                  2,
                  SHUTTLES,
                  SHUTTLE_PLAYERS,
                  {"cluster.margin=5"},
                  0.15},
};

typedef struct figure {
    const char *key, *label;
    int decimals;
    double value;
} figure;

/* ---- Judging ---- */

static bool differs(double value, double usual, double tolerance) {
    return !(fabs(value - usual) <= tolerance * usual);
}

/* `usual` is the run whose clients must have had the same. */
static void judge_clients(cw_measurement *run, const cw_measurement *usual) {
    if (*run->void_because.message) {
        return;
    }
    if (run->visible < LEAST_VISIBLE) {
        cw_fail(&run->void_because, "its clients saw only %.1f entities", run->visible);
    } else if (differs(run->visible, usual->visible, VISIBLE_TOLERANCE)) {
        cw_fail(&run->void_because, "its clients saw %.1f entities, against %.1f", run->visible,
                usual->visible);
    } else if (differs(run->bytes_per_entity, usual->bytes_per_entity, BYTES_TOLERANCE)) {
        cw_fail(&run->void_because, "its clients got %.3f bytes for an entity, against %.3f",
                run->bytes_per_entity, usual->bytes_per_entity);
    }
}

/* The first fault of these runs goes into `verdict`, unless that has one. */
static void judge(cw_measurement *runs, run_name first, run_name end, cw_error *verdict) {
    for (run_name name = first; name < end && !*verdict->message; name++) {
        if (deployments[name].clients) {
            judge_clients(&runs[name], &runs[name < STAYING ? SINGLE : STAYING]);
        }
        if (*runs[name].void_because.message) {
            cw_fail(verdict, "%s: %s", deployments[name].title, runs[name].void_because.message);
        }
    }
}

/* ---- Printing ---- */

static void print_figures(const char *workload, const figure *figures, size_t count,
                          const cw_error *verdict, bool is_json) {
    printf(is_json ? "{\"workload\": \"%s\"" : "%s\n", workload);
    for (const figure *each = figures; each < figures + count; each++) {
        if (!is_json) {
            printf("  %-52s %10.*f\n", each->label, each->decimals, each->value);
        } else if (isfinite(each->value)) {
            printf(", \"%s\": %.*f", each->key, each->decimals, each->value);
        }
    }
    if (is_json) {
        printf(", \"valid\": %s}\n", *verdict->message ? "false" : "true");
    }
    fflush(stdout);
    if (*verdict->message) {
        cw_command_error("bench", "%s is void: %s", workload, verdict->message);
    }
}

static void print_ratio(const cw_measurement *runs, const cw_error *verdict, bool is_json) {
    const cw_measurement *single = &runs[SINGLE], *four = &runs[FOUR];
    double total = cw_cpu_with_nats(four);
    const figure figures[] = {
        {"single_ms", "one process, CPU per tick, ms", 2, single->front},
        {"cluster_ms", "cluster with NATS", 2, total},
        {"gateway_ms", "  gateway", 2, four->front},
        {"cell1_ms", "  cell 1", 2, four->cells[0]},
        {"cell2_ms", "  cell 2", 2, four->cells[1]},
        {"cell3_ms", "  cell 3", 2, four->cells[2]},
        {"cell4_ms", "  cell 4", 2, four->cells[3]},
        {"nats_ms", "  NATS", 2, four->nats},
        {"postgres_ms", "PostgreSQL", 2, four->postgres},
        {"ratio", "cluster with NATS / one process (at most 2)", 2, total / single->front},
        {"ratio_with_postgres", "  with PostgreSQL too", 2,
         (total + four->postgres) / single->front},
        {"single_visible", "entities in a client's view, one process", 1, single->visible},
        {"cluster_visible", "  cluster", 1, four->visible},
        {"single_bytes", "bytes per visible entity per tick, one process", 3,
         single->bytes_per_entity},
        {"cluster_bytes", "  cluster", 3, four->bytes_per_entity},
        {"single_ticks_per_second", "ticks a second, one process", 2, single->tick_rate},
        {"cluster_ticks_per_second", "  cluster", 2, four->tick_rate},
        {"plan_changes", "changes of the plan while measuring", 0, four->plan_changes},
        {"ghosts", "ghosts", 0, four->ghosts},
        {"handovers_per_second", "hand-overs a second", 1, four->rates[CW_RATE_HANDOVERS]},
        {"nats_bytes_per_second", "bytes a second through NATS", 0,
         four->rates[CW_RATE_MESH_BYTES]},
        {"relayed_bytes_per_second", "  of them to and from clients", 0,
         four->rates[CW_RATE_RELAYED_BYTES]},
        {"journal_bytes_per_second", "bytes a second into the journal", 0,
         four->rates[CW_RATE_JOURNAL_BYTES]},
        {"commits_per_second", "commits a second", 1, four->rates[CW_RATE_COMMITS]},
    };
    print_figures("cells", figures, CW_COUNT_OF(figures), verdict, is_json);
}

/* Microseconds a second that `more` took beyond `less`. */
static double extra_cpu(const cw_measurement *more, const cw_measurement *less) {
    return (cw_cpu_with_nats(more) - cw_cpu_with_nats(less)) * MICROSECONDS;
}

static double extra_postgres(const cw_measurement *more, const cw_measurement *less) {
    return (more->postgres - less->postgres) * MICROSECONDS;
}

static double extra(const cw_measurement *more, const cw_measurement *less, cw_rate rate) {
    return more->rates[rate] - less->rates[rate];
}

static void print_costs(const cw_measurement *runs, const cw_error *verdict, bool is_json) {
    const cw_measurement *haunted = &runs[HAUNTED], *four = &runs[FOUR];
    const cw_measurement *crossing = &runs[CROSSING], *staying = &runs[STAYING];
    const cw_measurement *one = &runs[ONE], *unseen = &runs[ONE_UNSEEN];
    double ghosts = haunted->ghosts - four->ghosts;
    double handovers = extra(crossing, staying, CW_RATE_HANDOVERS);
    double relayed = one->rates[CW_RATE_RELAYED_BYTES];
    double checkpointed = unseen->rates[CW_RATE_CHECKPOINTED];
    double upkeep = extra_cpu(unseen, &runs[SINGLE_UNSEEN]);
    const figure figures[] = {
        {"extra_ghosts", "ghosts added", 0, ghosts},
        {"ghost_us", "  CPU for each, us a second", 2, extra_cpu(haunted, four) / ghosts},
        {"ghost_bytes", "  bytes through NATS for each, a second", 1,
         extra(haunted, four, CW_RATE_MESH_BYTES) / ghosts},
        {"extra_handovers", "hand-overs added, a second", 0, handovers},
        {"handover_us", "  CPU for each, us", 1, extra_cpu(crossing, staying) / handovers},
        {"handover_postgres_us", "  PostgreSQL's CPU for each, us", 1,
         extra_postgres(crossing, staying) / handovers},
        {"handover_bytes", "  bytes through NATS for each", 0,
         extra(crossing, staying, CW_RATE_MESH_BYTES) / handovers},
        {"handover_journal_bytes", "  bytes into the journal for each", 0,
         extra(crossing, staying, CW_RATE_JOURNAL_BYTES) / handovers},
        {"relayed_bytes", "bytes relayed, a second", 0, relayed},
        {"relay_ns", "  CPU for each, ns", 1,
         (extra_cpu(one, &runs[SINGLE]) - upkeep) * 1000 / relayed},
        {"relay_nats_ns", "    of that in NATS", 1,
         (one->nats - unseen->nats) * MICROSECONDS * 1000 / relayed},
        {"relay_bytes", "  bytes through NATS for each", 2,
         extra(one, unseen, CW_RATE_MESH_BYTES) / relayed},
        {"checkpointed", "walkers checkpointed, a second", 0, checkpointed},
        {"checkpoint_us", "  CPU for each, us", 2, upkeep / checkpointed},
        {"checkpoint_postgres_us", "  PostgreSQL's CPU for each, us", 2,
         unseen->postgres * MICROSECONDS / checkpointed},
        {"checkpoint_bytes", "  bytes into the journal for each", 0,
         unseen->rates[CW_RATE_JOURNAL_BYTES] / checkpointed},
    };
    print_figures("costs", figures, CW_COUNT_OF(figures), verdict, is_json);
}

int cw_bench_cells(cw_deployment_options options, bool has_costs, bool is_json) {
    options.warm_up = options.warm_up > 0 ? options.warm_up : cw_workload_named("town")->warm_up;
    cw_measurement runs[RUN_COUNT];
    cw_error verdict = {0};
    for (run_name name = 0; name < (has_costs ? RUN_COUNT : FOUR + 1); name++) {
        int status = cw_deployment_measure(&deployments[name], &options, &runs[name]);
        if (status != CW_EXIT_OK) {
            return status;
        }
        if (name == FOUR) {
            judge(runs, SINGLE, FOUR + 1, &verdict);
            print_ratio(runs, &verdict, is_json);
        }
    }
    if (has_costs) {
        judge(runs, FOUR + 1, RUN_COUNT, &verdict);
        print_costs(runs, &verdict, is_json);
    }
    return *verdict.message ? CW_EXIT_FAILED : CW_EXIT_OK;
}
