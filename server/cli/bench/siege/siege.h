/* `cellwright bench siege`: what players see while others besiege their server. It aims only at the
 * server that it starts, on loopback. See docs/robustness.md. */
#pragma once

#include "server/cli/options.h"

typedef struct cw_siege_options {
    const char *share;
    const cw_words *assignments;
    double seconds;      /* of each assault */
    uint64_t flood_rate; /* datagrams a second */
    bool is_json;
} cw_siege_options;

/* Returns an exit status. */
int cw_bench_siege(const cw_siege_options *options);
