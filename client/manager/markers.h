/* What a client remembers of entities that it does not hold, to judge packets that come late. */
#pragma once

#include "common/core/array.h"
#include "common/core/id_map.h"

/* Sequences are never 0, so 0 means that it has not happened. */
typedef struct cw_marker {
    uint32_t id;
    uint64_t left, forgotten; /* the sequences of its last leave, and its last drop or destroy */
} cw_marker;

/* A zeroed value is empty. */
typedef struct cw_markers {
    CW_ARRAY(cw_marker) queue; /* oldest first; the first `expired` of them are dead */
    uint32_t expired;
    cw_id_map places; /* an id's newest marker in the queue */
} cw_markers;

/* A zeroed marker if there is none. */
cw_marker cw_markers_get(const cw_markers *markers, uint32_t id);
/* Merges it with the one that the id has. */
void cw_markers_add(cw_markers *markers, cw_marker marker);
/* Forgets those that no packet inside the replay window can be older than. */
void cw_markers_expire(cw_markers *markers, uint64_t newest_sequence);
void cw_markers_free(cw_markers *markers);
