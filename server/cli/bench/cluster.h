/* `bench cluster`: bots cross borders and trade, while real cells are killed and started again. */
#pragma once

#include "server/cli/options.h"

/* With 0 seconds it goes on until it has enough hand-overs and kills. Returns the exit status,
 * which is a failure if anything was lost, duplicated or disconnected. */
int cw_bench_cluster(const char *folder, const cw_words *assignments, double seconds, bool is_json);
