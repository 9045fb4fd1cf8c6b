/* What the siege found in one of its stages. */
#pragma once

#include "server/cli/bench/siege/assault.h"
#include "server/cli/bench/siege/onlookers.h"

typedef struct cw_stage_findings {
    const char *name;
    double seconds;
    const cw_assault *assault;
    cw_sightings bystanders, latecomers;
    char *metrics_before, *metrics_after;
    double resident_before, resident_peak; /* bytes */
} cw_stage_findings;

void cw_print_stages(const cw_stage_findings *stages, size_t count, bool is_json);
