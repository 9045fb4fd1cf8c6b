/* Where a stored entity was: the state in its cell part. */
#pragma once

#include "common/core/buffer.h"
#include "common/core/vector.h"

typedef struct cw_place {
    uint32_t instance; /* its space's id, or 0 for the default space */
    cw_vec3 position;
    cw_direction direction;
    bool is_planned; /* a base gave it to a cell part that has never existed */
} cw_place;

/* What tells whether a stored place still exists. */
typedef struct cw_era {
    uint64_t run;   /* differs in each run of a world, whose instances end with it */
    uint32_t level; /* a checksum of the name of the default space's level */
} cw_era;

cw_era cw_era_of(uint64_t run, const char *level);
void cw_place_write(const cw_place *place, cw_era era, cw_buffer *out);

typedef enum cw_place_status {
    CW_PLACE_NONE,
    CW_PLACE_GONE, /* it was in an earlier run's instance, or in another level */
    CW_PLACE_KNOWN,
} cw_place_status;

cw_place_status cw_place_read(cw_bytes state, cw_era era, cw_place *place);
