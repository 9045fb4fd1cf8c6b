#include "server/cli/bench/workload.h"

#include <string.h>

#include "common/core/alloc.h"

/* Walkers all set out at once, and turn at their lasting rate only after a leg or so. */
#define SETTLED 20
/* By then, every entity of the border has entered once. */
#define ONE_LAP 11
/* By then, every one of the first rockets has ended. */
#define ONE_FUSE 11
/* By then, every row has been made and confirmed. */
#define FIRST_WRITES 5

static const cw_workload workloads[] = {
    {"town", 10000, 1000, 0, 10, 400, SETTLED, 1, .has_floor = true, .has_plain_grid = true,
     .has_colyseus = true},
    {"world", 100000, 10000, 0, 50, 400, SETTLED, 1, .has_floor = true, .has_plain_grid = true},
    {"crowd", 2000, 2000, 0, 50, 2000, SETTLED, 1, .has_floor = true, .has_plain_grid = true},
    {"brawl", 10000, 1000, 0, 10, 400, SETTLED, 1, .has_floor = true},
    {"asleep", 10000, 1000, 1000000, 10, 400, SETTLED, 1, .has_floor = true, .has_town = true},
    {"border", 201, 1, 0, 1, 201, ONE_LAP, ONE_LAP, .has_reentries = true},
    {"rockets", 0, 4, 0, 10, 0, ONE_FUSE, 1, .rockets = 10000, .monsters = 1000},
    {"store", 0, 0, 0, 10, 0, FIRST_WRITES, 1, .is_stored = true},
};

const cw_workload *cw_workload_named(const char *name) {
    for (size_t i = 0; i < CW_COUNT_OF(workloads); i++) {
        if (!strcmp(workloads[i].name, name)) {
            return &workloads[i];
        }
    }
    return NULL;
}
