#include "server/cli/local_cluster.h"

#include "server/admin/timing.h"
#include "server/cli/bench/siege/report.h"

#define MEBIBYTE 1048576.0

typedef struct figures {
    struct {
        const char *key, *title;
        int decimals;
        double value;
    } items[32];
} figures;

static double growth(const cw_stage_findings *stage, const char *name) {
    return cw_metric_value(stage->metrics_after, name) -
           cw_metric_value(stage->metrics_before, name);
}

/* The least bound of the server's histogram that no tick passed. */
static double slowest_tick(const cw_stage_findings *stage) {
    for (size_t i = 0; i < CW_DURATION_BOUND_COUNT; i++) {
        char name[64];
        double bound = cw_time_to_seconds(cw_duration_bounds[i]);
        snprintf(name, sizeof name, "tick_seconds_bucket{le=\"%g\"}", bound);
        if (growth(stage, name) == growth(stage, "tick_seconds_count")) {
            return bound;
        }
    }
    return stage->seconds;
}

static figures figures_of(const cw_stage_findings *stage) {
    double ticks = fmax(1, growth(stage, "tick_seconds_count"));
    return (figures){{
        {"seconds", "seconds", 1, stage->seconds},
        {"bystanders", "bystanders at the end", 0, stage->bystanders.playing},
        {"least_rate", "their least updates a second", 1, stage->bystanders.least_rate},
        {"longest_gap_ms", "their longest gap, ms", 0, 1000 * stage->bystanders.longest_gap},
        {"latecomers", "latecomers let in", 0, stage->latecomers.playing},
        {"longest_login_ms", "their longest login, ms", 0, 1000 * stage->latecomers.longest_login},
        {"mean_tick_ms", "mean tick, ms", 1, 1000 * growth(stage, "tick_seconds_sum") / ticks},
        {"slowest_tick_ms", "every tick within, ms", 1, 1000 * slowest_tick(stage)},
        {"cores", "server's cores", 2, growth(stage, "cpu_seconds_total") / stage->seconds},
        {"resident_before_mib", "resident before, MiB", 1, stage->resident_before / MEBIBYTE},
        {"resident_peak_mib", "resident at most, MiB", 1, stage->resident_peak / MEBIBYTE},
        {"half_open", "half-open sessions at the end", 0,
         cw_metric_value(stage->metrics_after, "half_open")},
        {"sent_per_second", "assault's datagrams a second", 0,
         (double)stage->assault->datagrams / stage->seconds},
        {"read_per_second", "all that the server read", 0,
         growth(stage, "datagrams_received_total") / stage->seconds},
        {"logins", "assault's logins", 0, stage->assault->logins},
        {"login_seconds", "the last of a rush, s", 2, stage->assault->login_seconds},
        {"malformed", "datagrams malformed", 0, growth(stage, "malformed_total")},
        {"forged", "forged", 0, growth(stage, "forged_total")},
        {"replayed", "replayed", 0, growth(stage, "replayed_total")},
        {"throttled", "throttled", 0, growth(stage, "throttled_total")},
        {"calls", "calls run", 0, growth(stage, "calls_total")},
        {"calls_refused", "calls refused", 0, growth(stage, "calls_refused_total")},
        {"script_errors", "calls that raised", 0, growth(stage, "script_errors_total")},
        {"bad_requests", "bad requests", 0, growth(stage, "bad_requests_total")},
        {"moves_refused", "moves refused", 0, growth(stage, "moves_refused_total")},
    }};
}

static void print_json(const cw_stage_findings *stage) {
    figures all = figures_of(stage);
    printf("{\"workload\": \"siege\", \"stage\": \"%s\"", stage->name);
    for (size_t i = 0; all.items[i].key; i++) {
        printf(", \"%s\": %.*f", all.items[i].key, all.items[i].decimals, all.items[i].value);
    }
    puts("}");
}

static void print_table(const cw_stage_findings *stages, size_t count) {
    figures first = figures_of(stages);
    printf("%-32s", "siege");
    for (size_t stage = 0; stage < count; stage++) {
        printf("%10s", stages[stage].name);
    }
    for (size_t i = 0; first.items[i].key; i++) {
        printf("\n  %-30s", first.items[i].title);
        for (size_t stage = 0; stage < count; stage++) {
            printf("%10.*f", first.items[i].decimals, figures_of(&stages[stage]).items[i].value);
        }
    }
    putchar('\n');
}

void cw_print_stages(const cw_stage_findings *stages, size_t count, bool is_json) {
    for (size_t i = 0; is_json && i < count; i++) {
        print_json(&stages[i]);
    }
    if (!is_json && count) {
        print_table(stages, count);
    }
}
