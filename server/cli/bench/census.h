/* Counts what is going on in the rockets workload. */
#pragma once

#include <stdint.h>

#include "common/schema/schema.h"
#include "server/cell/cell.h"

typedef struct cw_census {
    uint64_t rockets;  /* in flight */
    uint64_t monsters; /* alive and awake */
} cw_census;

/* Adds those of this moment, going by the cell and not by what the scripts say. */
void cw_census_add(cw_census *census, const cw_cell *cell, const cw_schema *schema);
/* So far, as the world's script counts them. Needs the GIL. */
uint64_t cw_census_explosions(void);
