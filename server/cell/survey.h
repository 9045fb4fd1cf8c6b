/* A look at a cell from outside, whose cost has a bound however many entities there are. Nothing
 * here changes the world, or wakes any of it. */
#pragma once

#include "server/cell/bodies.h"
#include "server/cell/player.h"

enum {
    CW_MAX_SURVEYED = 4096,
};

typedef struct cw_survey_request {
    uint32_t space;
    double low_x, low_z, high_x, high_z; /* within CW_MAX_COORDINATE */
    /* Each may be NULL. These two, and what the watcher's client has, go before the rest. */
    const cw_entity *chosen, *watcher;
} cw_survey_request;

typedef struct cw_survey {
    cw_u32_array slots; /* at most CW_MAX_SURVEYED; the caller frees it */
    /* How many entities the rectangle holds. If the slots are only a sample, this may be an
     * estimate. The sample is the same from one tick to the next, and has players first. */
    uint32_t population;
    bool is_sample;
} cw_survey;

cw_survey cw_cell_survey(cw_cell *cell, const cw_survey_request *request);
/* Each appends at most `most`, in no order. */
void cw_cell_list_spaces(const cw_cell *cell, uint32_t most, cw_u32_array *spaces);
void cw_cell_list_seated(const cw_cell *cell, uint32_t most, cw_u32_array *slots);
cw_replicator *cw_cell_replicator(const cw_cell *cell);
