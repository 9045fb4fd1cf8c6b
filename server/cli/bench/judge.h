/* Compares what the clients held with where the server had everything. It works from positions
 * alone, by brute force, and shares no code with the server's interest. */
#pragma once

#include "server/cli/bench/journal.h"

#define CW_BENCH_MOST_ERROR 0.25

typedef struct cw_judgement {
    uint64_t views, positions; /* that were checked */
    uint64_t missing, extra;   /* entities, over those views */
    double error_p99;          /* metres, rounded up to a millimetre */
    cw_error void_because;     /* empty for a valid run */
} cw_judgement;

cw_judgement cw_judge(const cw_logbook *journal);
