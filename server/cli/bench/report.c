/* Prints figures, and holds them against their targets. */
#include <math.h>

#include "server/cli/bench/figures.h"
#include "server/output/json.h"

#define DESCRIBE(constant, key, label, decimals) {key, label, decimals},
static const struct description {
    const char *key, *label;
    int decimals;
} descriptions[] = {CW_FIGURES(DESCRIBE)};

/* The first and the last tick need not take as long, so the measured rate is a little off. */
#define HELD_TICK_RATE 9.95

static const struct target {
    const char *workload;
    cw_figure figure;
    bool is_most; /* rather than least */
    double limit;
} targets[] = {
    {"town", CW_FIGURE_FLOOR_RATIO, true, 1.5},
    {"town", CW_FIGURE_COLYSEUS_RATIO, false, 15},
    {"town", CW_FIGURE_INTEREST_RATIO, false, 5},
    {"town", CW_FIGURE_BYTES, true, 0.7},
    {"town", CW_FIGURE_CLIENT_BYTES, true, 24},
    {"town", CW_FIGURE_ALLOCATIONS, true, 0},
    {"world", CW_FIGURE_FLOOR_RATIO, true, 1.5},
    {"world", CW_FIGURE_TICK_RATE, false, HELD_TICK_RATE},
    {"world", CW_FIGURE_CPU_SPREAD, true, 1.5},
    {"crowd", CW_FIGURE_FLOOR_RATIO, true, 2},
    {"crowd", CW_FIGURE_TICK_RATE, false, HELD_TICK_RATE},
    {"brawl", CW_FIGURE_FLOOR_RATIO, true, 3},
    {"brawl", CW_FIGURE_BYTES, true, 6},
    {"asleep", CW_FIGURE_TOWN_RATIO, true, 1.1},
    {"asleep", CW_FIGURE_ENTITY_BYTES, true, 600},
    {"border", CW_FIGURE_REENTRY_RATIO, true, 0.08},
    {"rockets", CW_FIGURE_CPU, true, 100},
    {"store", CW_FIGURE_STORED_RATIO, true, 1.2},
};

/* NULL if the target is another workload's. */
static const char *outcome(const struct target *target, const cw_figures *figures) {
    double value = figures->of[target->figure];
    if (figures->is_varied || strcmp(target->workload, figures->workload->name) != 0) {
        return NULL;
    }
    if (!cw_figures_are_valid(figures)) {
        return "void";
    }
    if (isnan(value)) {
        return "not measured";
    }
    return (target->is_most ? value <= target->limit : value >= target->limit) ? "met" : "missed";
}

void cw_print_figures(const cw_figures *figures) {
    printf("%s\n", figures->workload->name);
    for (size_t i = 0; i < CW_FIGURE_COUNT; i++) {
        if (!isnan(figures->of[i])) {
            printf("  %-40s %10.*f\n", descriptions[i].label, descriptions[i].decimals,
                   figures->of[i]);
        }
    }
    if (!cw_figures_are_valid(figures)) {
        printf("  VOID: %s\n", figures->void_because.message);
    }
    putchar('\n');
}

void cw_print_targets(const cw_figures *runs, size_t count) {
    bool has_heading = false;
    for (const cw_figures *run = runs; run < runs + count; run++) {
        for (const struct target *at = targets; at < targets + CW_COUNT_OF(targets); at++) {
            const char *result = outcome(at, run);
            if (!result) {
                continue;
            }
            if (!has_heading) {
                printf("%-8s %-40s %-7s %8s\n", "workload", "measure", "target", "measured");
                has_heading = true;
            }
            char value[32] = "-";
            if (!isnan(run->of[at->figure])) {
                snprintf(value, sizeof value, "%.*f", descriptions[at->figure].decimals,
                         run->of[at->figure]);
            }
            printf("%-8s %-40s %s %-4g %8s  %s\n", at->workload, descriptions[at->figure].label,
                   at->is_most ? "<=" : ">=", at->limit, value, result);
        }
    }
}

static void print_targets_as_json(const cw_figures *figures) {
    const char *separator = "";
    for (const struct target *at = targets; at < targets + CW_COUNT_OF(targets); at++) {
        const char *result = outcome(at, figures);
        if (result) {
            printf("%s\"%s\": {\"%s\": %g, \"result\": \"%s\"}", separator,
                   descriptions[at->figure].key, at->is_most ? "at_most" : "at_least", at->limit,
                   result);
            separator = ", ";
        }
    }
}

void cw_print_figures_as_json(const cw_figures *figures) {
    printf("{\"workload\": \"%s\", \"valid\": %s", figures->workload->name,
           cw_figures_are_valid(figures) ? "true" : "false, \"void_because\": ");
    if (!cw_figures_are_valid(figures)) {
        cw_json_write_string(stdout, figures->void_because.message);
    }
    for (size_t i = 0; i < CW_FIGURE_COUNT; i++) {
        int decimals = descriptions[i].decimals;
        if (!isnan(figures->of[i])) {
            printf(", \"%s\": %.*f", descriptions[i].key, decimals ? decimals + 1 : 0,
                   figures->of[i]);
        }
    }
    fputs(", \"targets\": {", stdout);
    print_targets_as_json(figures);
    puts("}}");
}
