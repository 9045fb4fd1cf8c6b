/* The `store` workload: what storing costs the tick. It has no clients. */
#pragma once

#include "server/cli/bench/figures.h"

/* Runs the world without the store, then with it, and then reads back what that stored. Adds the
 * figures, or why they are void, and returns an exit status. */
int cw_bench_store(const cw_bench_plan *plan, cw_figures *figures);
