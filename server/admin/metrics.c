/* Prometheus's text format. docs/operations.md lists the names. */
#include "server/admin/internal.h"

#include <inttypes.h>

#define PREFIX "cellwright_"

/* The node's counters that have a name or a meaning of their own here. Any other is NAME_total. */
static const struct description {
    const char *counter, *name, *help;
    bool is_in_thousandths;
} descriptions[] = {
    {"ticks", "ticks_total", .help = "Ticks that have run."},
    {"entities", "entities", .help = "Entities on the cell, players included."},
    {"players", "players", .help = "Entities that have a client."},
    {"base_entities", "base_entities", .help = "Entities on the base."},
    {"logins_waiting", "logins_waiting", .help = "Logins that the base has yet to answer."},
    {"half_open", "half_open", .help = "Sessions that are logging in or closing."},
    {"spaces", "spaces", .help = "Spaces that exist."},
    {"enters", "cache_misses_total", .help = "Entities that were sent whole to a client."},
    {"returns", "cache_hits_total", .help = "Entities that came back from a client's cache."},
    {"bytes_received", "received_bytes_total", .help = "Bytes of datagrams from clients."},
    {"bytes_sent", "sent_bytes_total", .help = "Bytes of datagrams to clients."},
    {"updates_delivered", "updates_delivered_total", .help = "Updates that clients acknowledged."},
    {"updates_lost", "updates_lost_total", .help = "Updates that were taken for lost."},
    {"overload_level", "overload_level",
     .help = "Above 0, clients hear of distant entities only once in 2^N ticks."},
    {"postponed", "updates_postponed_total", .help = "Distant updates that an overload put off."},
    {"store_lag_ms", "store_lag_seconds", "The age of the oldest change that is not yet committed.",
     true},
    {"store_backlog_bytes", "store_backlog_bytes", .help = "What is not yet committed."},
    {"store_failing", "store_failing", .help = "1 while the store's commits fail."},
    {"cluster_member", "cluster_member", .help = "This member's id."},
    {"cluster_members", "cluster_members", .help = "Members in the plan."},
    {"cluster_regions", "cluster_regions", .help = "Cells that own a part of the default space."},
    {"cluster_plan_version", "cluster_plan_version",
     .help = "The version of the plan that this member has."},
    {"cluster_tick", "cluster_tick", .help = "The cluster's number for this member's last tick."},
    {"cluster_judge", "cluster_judge", .help = "1 if this member revises the plan."},
    {"nats_connected", "nats_connected", .help = "1 while NATS is connected."},
    {"ghosts", "ghosts", .help = "Ghosts on the cell."},
    {"handovers_waiting", "handovers_waiting",
     .help = "Entities that wait for their turn to be handed over."},
    {"mesh_backlog_bytes", "mesh_backlog_bytes",
     .help = "What other members have yet to acknowledge."},
    {"cluster_load_thousandths", "cluster_load", "The share of a core that it reports.", true},
};

static void write_heading(FILE *out, const char *name, const char *type, const char *help) {
    fprintf(out, "# HELP " PREFIX "%s %s\n# TYPE " PREFIX "%s %s\n", name, help, name, type);
}

/* A name that ends in _total is a counter, and any other a gauge. */
static void write_value(FILE *out, const char *name, double value, const char *help) {
    const char *ending = strrchr(name, '_');
    write_heading(out, name, ending && !strcmp(ending, "_total") ? "counter" : "gauge", help);
    fprintf(out, PREFIX "%s %.16g\n", name, value);
}

static void write_counter(FILE *out, const char *counter, uint64_t value) {
    for (size_t i = 0; i < CW_COUNT_OF(descriptions); i++) {
        if (strcmp(descriptions[i].counter, counter) == 0) {
            double scaled = (double)value / (descriptions[i].is_in_thousandths ? 1000 : 1);
            write_value(out, descriptions[i].name, scaled, descriptions[i].help);
            return;
        }
    }
    char *name = cw_format("%s_total", counter),
         *help = cw_format("The server's count of %s.", counter);
    write_value(out, name, (double)value, help);
    free(help);
    free(name);
}

/* `label` may be empty. */
static void write_durations(FILE *out, const char *name, const char *label,
                            const cw_durations *durations) {
    uint64_t count = 0;
    for (size_t i = 0; i <= CW_DURATION_BOUND_COUNT; i++) {
        char bound[32] = "+Inf";
        if (i < CW_DURATION_BOUND_COUNT) {
            snprintf(bound, sizeof bound, "%g", cw_time_to_seconds(cw_duration_bounds[i]));
        }
        count += durations->counts[i];
        fprintf(out, PREFIX "%s_bucket{%s%sle=\"%s\"} %" PRIu64 "\n", name, label,
                *label ? "," : "", bound, count);
    }
    char *labels = *label ? cw_format("{%s}", label) : cw_copy_string("");
    fprintf(out, PREFIX "%s_sum%s %.6f\n", name, labels, cw_time_to_seconds(durations->sum));
    fprintf(out, PREFIX "%s_count%s %" PRIu64 "\n", name, labels, count);
    free(labels);
}

static void write_times(FILE *out, const cw_tick_times *times) {
    static const char *const labels[CW_PHASE_COUNT] = {
        "phase=\"receive\"",  "phase=\"requests\"",    "phase=\"scripts\"", "phase=\"movement\"",
        "phase=\"interest\"", "phase=\"replication\"", "phase=\"send\""};
    write_heading(out, "tick_seconds", "histogram", "How long each tick took.");
    write_durations(out, "tick_seconds", "", &times->ticks);
    write_heading(out, "tick_phase_seconds", "histogram", "How long each phase of a tick took.");
    for (size_t i = 0; i < CW_PHASE_COUNT; i++) {
        write_durations(out, "tick_phase_seconds", labels[i], &times->phases[i]);
    }
}

static void write_sockets(FILE *out, const cw_admin *admin) {
    const cw_admin_config *config = &admin->config;
    cw_http_stats web = config->web ? cw_web_get_stats(config->web) : (cw_http_stats){0};
    write_value(out, "clients", cw_admin_count_clients(admin), "Clients that are logged in.");
    write_value(out, "websockets", web.websockets, "WebSockets that are open.");
    write_value(out, "connections_refused_total", (double)web.refused,
                "TCP connections to the game's port that were over a limit.");
    write_value(out, "datagrams_unsent_total",
                (double)((config->udp ? cw_udp_get_stats(config->udp).unsent : 0) + web.dropped),
                "Datagrams for which a socket had no room.");
    write_value(out, "admin_refusals_total", (double)admin->refusals,
                "Admin requests without the token, or from another site.");
}

static void write_process(FILE *out) {
    size_t resident = 0;
    uv_rusage_t usage;
    if (uv_resident_set_memory(&resident) == 0) {
        write_value(out, "resident_memory_bytes", (double)resident,
                    "The process's resident memory.");
    }
    if (uv_getrusage(&usage) == 0) {
        cw_time time = (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * CW_SECOND +
                       usage.ru_utime.tv_usec + usage.ru_stime.tv_usec;
        write_value(out, "cpu_seconds_total", cw_time_to_seconds(time), "The process's CPU time.");
    }
}

void cw_admin_write_metrics(const cw_admin *admin, FILE *out) {
    const cw_admin_config *config = &admin->config;
    write_times(out, &admin->times);
    write_value(out, "late_ticks_total", (double)*config->late_ticks,
                "Ticks that were given up because the server had fallen behind.");
    write_value(out, "script_errors_total",
                (double)cw_host_count_exceptions(config->interpreter->host),
                "Exceptions that scripts raised.");
    write_value(out, "draining", admin->is_draining, "1 once a drain has begun.");
    write_sockets(out, admin);
    write_process(out);
    cw_counters counters = cw_admin_counters(admin);
    for (size_t i = 0; counters.items[i].name; i++) {
        write_counter(out, counters.items[i].name, counters.items[i].value);
    }
}
