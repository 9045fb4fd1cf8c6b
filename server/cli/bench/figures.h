/* The results of one workload, and printing them. */
#pragma once

#include "server/cli/bench/judge.h"

/* X(constant, JSON key, label, decimals) */
#define CW_FIGURES(X)                                                                              \
    X(ENTITIES, "entities", "entities", 0)                                                         \
    X(ROCKETS, "mean_rockets", "rockets in flight", 1)                                             \
    X(MONSTERS, "mean_monsters", "monsters alive and awake", 1)                                    \
    X(EXPLOSIONS, "explosions_per_second", "explosions a second of game time", 0)                  \
    X(CLIENTS, "clients", "clients", 0)                                                            \
    X(TICKS, "ticks", "ticks measured", 0)                                                         \
    X(TICK_RATE, "ticks_per_second", "ticks a second", 2)                                          \
    X(CPU, "cpu_ms_per_tick", "server CPU per tick, ms", 2)                                        \
    X(CPU_MEDIAN, "cpu_ms_median", "  median", 2)                                                  \
    X(CPU_P99, "cpu_ms_p99", "  99th percentile", 2)                                               \
    X(CPU_SPREAD, "cpu_p99_over_median", "99th percentile / median", 2)                            \
    X(RECORDING, "recording_ms_per_tick", "  left out, for checking", 2)                           \
    X(RESIDENT, "resident_mib", "server's resident memory, MiB", 1)                                \
    X(ENTITY_BYTES, "bytes_per_standing_entity", "bytes per standing entity", 0)                   \
    X(CLIENT_BYTES, "kilobytes_per_client", "kilobytes per client", 1)                             \
    X(ALLOCATIONS, "allocations_per_tick", "allocations in C per tick", 1)                         \
    X(POSTPONED, "updates_postponed", "updates that an overload put off", 0)                       \
    X(VISIBLE, "mean_visible", "entities in a client's view", 1)                                   \
    X(DATAGRAMS, "datagrams_per_client_per_tick", "datagrams per client per tick", 2)              \
    X(DATAGRAM_SIZE, "mean_datagram_bytes", "mean datagram, bytes", 1)                             \
    X(BYTES, "bytes_per_visible_entity_per_tick", "bytes per visible entity per tick", 3)          \
    X(DEFERRED, "records_deferred", "records that a budget put off", 0)                            \
    X(CLIENT_CPU, "client_us_per_tick", "a client's CPU per tick, us", 1)                          \
    X(CLIENT_FRAME, "client_us_per_frame", "  per frame, with a pose for all in view", 1)          \
    X(FIRST_ENTRIES, "first_entries", "first entries", 0)                                          \
    X(FIRST_BYTES, "first_entry_bytes", "  datagram bytes each", 1)                                \
    X(FIRST_RECORD, "first_entry_record_bytes", "  record bytes each", 1)                          \
    X(REENTRIES, "reentries", "re-entries", 0)                                                     \
    X(REENTRY_BYTES, "reentry_bytes", "  datagram bytes each", 1)                                  \
    X(REENTRY_RECORD, "reentry_record_bytes", "  record bytes each", 1)                            \
    X(REENTRY_RATIO, "reentry_ratio", "re-entry / first entry, datagram bytes", 3)                 \
    X(REENTRY_RECORD_RATIO, "reentry_record_ratio", "re-entry / first entry, record bytes", 3)     \
    X(VIEWS, "views_checked", "views checked", 0)                                                  \
    X(MISSING, "entities_missing", "  entities missing", 0)                                        \
    X(EXTRA, "entities_extra", "  entities too many", 0)                                           \
    X(POSITIONS, "positions_checked", "positions checked", 0)                                      \
    X(ERROR, "position_error_p99", "  99th percentile of the error, m", 3)                         \
    X(FLOOR, "floor_ms_per_tick", "floor's CPU per tick, ms", 2)                                   \
    X(FLOOR_RATIO, "cpu_over_floor", "server CPU / floor", 2)                                      \
    X(TOWN, "town_ms_per_tick", "town's CPU per tick, ms", 2)                                      \
    X(TOWN_RATIO, "cpu_over_town", "server CPU / town's", 2)                                       \
    X(COLYSEUS, "colyseus_ms_per_tick", "Colyseus's encoding per tick, ms", 2)                     \
    X(COLYSEUS_BYTES, "colyseus_bytes", "  bytes per visible entity per tick", 2)                  \
    X(COLYSEUS_RATIO, "colyseus_over_cpu", "Colyseus's encoding / server CPU", 1)                  \
    X(PLAIN_MEDIAN, "tick_ms_median_without_store", "tick without the store: median, ms", 3)       \
    X(PLAIN_P99, "tick_ms_p99_without_store", "  99th percentile", 3)                              \
    X(STORED_MEDIAN, "tick_ms_median_with_store", "tick with the store: median, ms", 3)            \
    X(STORED_P99, "tick_ms_p99_with_store", "  99th percentile", 3)                                \
    X(STORED_RATIO, "p99_with_over_without_store", "99th percentile, with / without", 2)           \
    X(STORED_CPU_RATIO, "cpu_p99_with_over_without_store", "  the same of its thread's CPU", 2)    \
    X(STORE_LAG, "longest_store_lag_ms", "longest lag of the store, ms", 0)                        \
    X(PLAIN_GRID, "plain_grid_ms", "plain grid's step, ms", 3)                                     \
    X(INTEREST, "interest_ms", "interest step, ms", 3)                                             \
    X(INTEREST_RATIO, "plain_grid_over_interest", "plain grid / interest step", 2)

#define CW_FIGURE_CONSTANT(constant, key, label, decimals) CW_FIGURE_##constant,
typedef enum cw_figure {
    CW_FIGURES(CW_FIGURE_CONSTANT) CW_FIGURE_COUNT
} cw_figure;

typedef struct cw_figures {
    const cw_workload *workload;
    double of[CW_FIGURE_COUNT]; /* NAN for one that was not measured */
    bool is_varied;             /* see cw_plan_is_varied */
    cw_error void_because;      /* empty for a valid run */
} cw_figures;

typedef struct cw_percentiles {
    cw_time median, p99;
} cw_percentiles;

/* Sorts the times, of which there is at least one. */
cw_percentiles cw_percentiles_of(cw_time *times, uint32_t count);

/* With nothing measured. */
cw_figures cw_figures_create(const cw_workload *workload);
/* Judges a finished run, and takes its figures. */
void cw_figures_take(cw_figures *figures, const cw_logbook *journal);

static inline bool cw_figures_are_valid(const cw_figures *figures) {
    return !figures->void_because.message[0];
}

/* Runs the workload's baselines that are in `folder`, and names those that are not. False if one
 * ran and failed. */
bool cw_add_baselines(cw_figures *figures, const char *folder);

void cw_print_figures(const cw_figures *figures);
void cw_print_figures_as_json(const cw_figures *figures);
/* One table for all the runs. */
void cw_print_targets(const cw_figures *runs, size_t count);
