/* `cellwright bench cells`: what a cluster costs beside one process. See docs/cluster-scale.md. */
#pragma once

#include "server/cli/bench/deployment.h"

/* Returns an exit status. A warm-up of 0 is the town's own. */
int cw_bench_cells(cw_deployment_options options, bool has_costs, bool is_json);
