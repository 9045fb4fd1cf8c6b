/* The spaces of a cluster. Every cell knows each, with its level, gravity and data; but only the
 * default one is divided, and any other lives whole on its host. */
#pragma once

#include "server/cell/herald.h"
#include "server/cluster/frontier.h"
#include "server/commons/almanac.h"

typedef struct cw_atlas cw_atlas;

/* What the pointers point to must outlive the atlas. */
typedef struct cw_atlas_config {
    cw_cluster *cluster;
    cw_almanac *almanac;
    cw_frontier *frontier;
    cw_cell *cell;

    void *context;
    uint32_t (*take_id)(void *context);
    /* `level` is NULL for none. It spawns nothing. */
    void (*set_level)(void *context, uint32_t space, const char *level);
    void (*end_space)(void *context, uint32_t space);
} cw_atlas_config;

cw_atlas *cw_atlas_create(const cw_atlas_config *config);
void cw_atlas_destroy(cw_atlas *atlas);
/* Once a tick, before the cell's. */
void cw_atlas_tick(cw_atlas *atlas);

/* The cell that has a space other than the default one, or 0 if there is no such space. */
uint32_t cw_host_of_space(const cw_almanac *almanac, const cw_plan *plan, uint32_t space);
/* An entity of that space is about to go to that cell, or has come here. */
void cw_atlas_introduce(cw_atlas *atlas, uint32_t space, uint32_t to);
void cw_atlas_note_arrival(cw_atlas *atlas, uint32_t space);
/* Whether this cell is its host, and none of it can still be on its way from the last. */
bool cw_atlas_holds_whole(const cw_atlas *atlas, uint32_t space);
/* Whether it is the host of no space. */
bool cw_atlas_is_empty(const cw_atlas *atlas);
