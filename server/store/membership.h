/* What a process brings to a cluster, and the ids that it draws there. */
#pragma once

#include "common/core/clock.h"

typedef struct cw_membership {
    unsigned duties; /* of cw_duty; 0 for a server that is alone */
    /* These, and the definitions, must be the same in every member. */
    uint32_t protocol;
    double tick_rate;
    cw_time lease;
} cw_membership;

typedef enum cw_id_kind {
    CW_IDS_ENTITY,
    CW_IDS_SESSION,
    CW_IDS_SPACE,
    CW_IDS_DATABASE, /* see cw_store_new_id */
    CW_ID_KIND_COUNT,
} cw_id_kind;
