#include "server/cli/bench/figures.h"

#include <math.h>

cw_figures cw_figures_create(const cw_workload *workload) {
    cw_figures figures = {.workload = workload};
    for (size_t i = 0; i < CW_FIGURE_COUNT; i++) {
        figures.of[i] = NAN;
    }
    return figures;
}

static double ratio(double a, double b) {
    return b > 0 ? a / b : NAN;
}

static double milliseconds(cw_time time) {
    return (double)time / CW_MILLISECOND;
}

static int compare_times(const void *a, const void *b) {
    cw_time first = *(const cw_time *)a;
    cw_time second = *(const cw_time *)b;
    return (first > second) - (first < second);
}

cw_percentiles cw_percentiles_of(cw_time *times, uint32_t count) {
    qsort(times, count, sizeof *times, compare_times);
    return (cw_percentiles){times[count / 2], times[count - 1 - count / 100]};
}

static void take_times(double *of, const cw_logbook *journal) {
    uint32_t ticks = journal->plan.ticks;
    cw_time *sorted = cw_alloc(ticks, sizeof *sorted);
    cw_time total = 0;
    for (uint32_t i = 0; i < ticks; i++) {
        sorted[i] = journal->tick_cpu[i];
        total += sorted[i];
    }
    cw_percentiles percentiles = cw_percentiles_of(sorted, ticks);
    of[CW_FIGURE_TICKS] = ticks;
    of[CW_FIGURE_TICK_RATE] = ratio(ticks, cw_time_to_seconds(journal->elapsed));
    of[CW_FIGURE_CPU] = milliseconds(total) / ticks;
    of[CW_FIGURE_CPU_MEDIAN] = milliseconds(percentiles.median);
    of[CW_FIGURE_CPU_P99] = milliseconds(percentiles.p99);
    of[CW_FIGURE_CPU_SPREAD] = ratio(of[CW_FIGURE_CPU_P99], of[CW_FIGURE_CPU_MEDIAN]);
    of[CW_FIGURE_ALLOCATIONS] = (double)journal->allocations / ticks;
    of[CW_FIGURE_RECORDING] = milliseconds(journal->recording_cpu) / ticks;
    free(sorted);
}

static void take_traffic(double *of, const cw_logbook *journal) {
    double client_ticks = (double)journal->plan.workload->players * journal->plan.ticks;
    of[CW_FIGURE_DEFERRED] = (double)journal->deferred;
    of[CW_FIGURE_POSTPONED] = (double)journal->postponed;
    of[CW_FIGURE_VISIBLE] = (double)journal->entity_ticks / client_ticks;
    if (journal->clients_cpu && journal->plan.workload->has_floor) {
        of[CW_FIGURE_CLIENT_CPU] = (double)journal->clients_cpu / client_ticks;
        of[CW_FIGURE_CLIENT_FRAME] = ratio((double)journal->frames_cpu, journal->frames);
    }
    of[CW_FIGURE_DATAGRAMS] = (double)journal->datagrams / client_ticks;
    of[CW_FIGURE_DATAGRAM_SIZE] = ratio((double)journal->bytes, (double)journal->datagrams);
    of[CW_FIGURE_BYTES] = ratio((double)journal->bytes, (double)journal->entity_ticks);
}

static void take_entries(double *of, const cw_entry_costs *first, const cw_entry_costs *again) {
    of[CW_FIGURE_FIRST_ENTRIES] = (double)first->count;
    of[CW_FIGURE_FIRST_BYTES] = ratio(first->datagram_bytes, (double)first->count);
    of[CW_FIGURE_FIRST_RECORD] = ratio(first->record_bytes, (double)first->count);
    of[CW_FIGURE_REENTRIES] = (double)again->count;
    of[CW_FIGURE_REENTRY_BYTES] = ratio(again->datagram_bytes, (double)again->count);
    of[CW_FIGURE_REENTRY_RECORD] = ratio(again->record_bytes, (double)again->count);
    of[CW_FIGURE_REENTRY_RATIO] = ratio(of[CW_FIGURE_REENTRY_BYTES], of[CW_FIGURE_FIRST_BYTES]);
    of[CW_FIGURE_REENTRY_RECORD_RATIO] =
        ratio(of[CW_FIGURE_REENTRY_RECORD], of[CW_FIGURE_FIRST_RECORD]);
}

static void take_census(double *of, const cw_logbook *journal) {
    double ticks = journal->plan.ticks;
    of[CW_FIGURE_ROCKETS] = (double)journal->census.rockets / ticks;
    of[CW_FIGURE_MONSTERS] = (double)journal->census.monsters / ticks;
    of[CW_FIGURE_EXPLOSIONS] = (double)journal->explosions / ticks * CW_BENCH_TICK_RATE;
}

void cw_figures_take(cw_figures *figures, const cw_logbook *journal) {
    double *of = figures->of;
    of[CW_FIGURE_RESIDENT] = journal->resident_bytes / (1 << 20);
    of[CW_FIGURE_CLIENTS] = figures->workload->players;
    if (figures->workload->has_floor) {
        of[CW_FIGURE_CLIENT_BYTES] = (journal->resident_bytes - journal->resident_before_logins) /
                                     1000 / figures->workload->players;
    }
    take_times(of, journal);
    take_traffic(of, journal);
    if (figures->workload->has_reentries) {
        take_entries(of, &journal->first_entries, &journal->reentries);
    }
    cw_judgement verdict = cw_judge(journal);
    figures->void_because = verdict.void_because;
    if (figures->workload->rockets) {
        take_census(of, journal);
        return;
    }
    of[CW_FIGURE_ENTITIES] = journal->mover_count + journal->sleeper_count;
    of[CW_FIGURE_VIEWS] = (double)verdict.views;
    of[CW_FIGURE_MISSING] = (double)verdict.missing;
    of[CW_FIGURE_EXTRA] = (double)verdict.extra;
    of[CW_FIGURE_POSITIONS] = (double)verdict.positions;
    of[CW_FIGURE_ERROR] = verdict.error_p99;
}
