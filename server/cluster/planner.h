/* Works out the next plan from the last one and what the members have reported. */
#pragma once

#include "server/cluster/plan.h"

enum {
    CW_LOAD_SAMPLES = 128
};

/* What a member says each time that it renews its lease. */
typedef struct cw_report {
    uint32_t id;
    unsigned duties;
    bool is_draining;
    uint64_t hearing_tick; /* the present one, if frames have long been coming steadily; or 0 */
    double load;           /* the share of one core that it uses */
    /* Places in the default space, each of which causes an equal part of `movable_load`. */
    double movable_load;
    uint32_t sample_count;
    cw_point samples[CW_LOAD_SAMPLES];
} cw_report;

typedef struct cw_policy {
    uint64_t tick, balance_interval;
    double least_load;    /* a border stays where it is while the cells beside it have less */
    double longest_step;  /* metres by which a border moves at a time */
    cw_point idle_border; /* where the first borders cross, if there is no load to go by */
} cw_policy;

/* `reports` has one for each member that holds a lease, oldest first; any other has departed.
 * Returns whether the plan changed, and then it has the next version. */
bool cw_plan_revise(cw_plan *plan, const cw_report *reports, uint32_t count,
                    const cw_policy *policy);

void cw_report_write(const cw_report *report, cw_buffer *out);
bool cw_report_read(cw_report *report, cw_bytes bytes);
