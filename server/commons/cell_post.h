/* A clustered cell's mail: to and from the bases, and to entities and clients on other cells. It is
 * CW_RETINUE_MAIL, and so also brings along what else must go ahead of an entity. */
#pragma once

#include "server/cluster/porter.h"
#include "server/commons/atlas.h"
#include "server/commons/directory.h"

typedef struct cw_cell_post cw_cell_post;

/* What the pointers point to must outlive it. */
typedef struct cw_cell_post_config {
    cw_cluster *cluster;
    cw_almanac *almanac;
    cw_frontier *frontier;
    cw_porter *porter;
    cw_atlas *atlas;
    cw_directory *directory;
    cw_cell *cell;
    const cw_schema *schema;
    cw_post_office *office;

    void *context;
    /* That entity's cell part, or its client, is new: its checkpoint cannot wait. */
    void (*hurry)(void *context, uint32_t id);
    /* A cell part that had ended has been made again, on another cell. */
    void (*on_made_again)(void *context, uint32_t id);
    /* The newest plan by which this cell has restored all that it inherits. */
    uint64_t (*settled_version)(void *context);
} cw_cell_post_config;

cw_cell_post *cw_cell_post_create(const cw_cell_post_config *config);
void cw_cell_post_destroy(cw_cell_post *post);
/* Once a tick, before the cell's. */
void cw_cell_post_tick(cw_cell_post *post, cw_time now);
/* Just after cw_frontier_speak: a draining cell gives away its clients that have no cell part. */
void cw_cell_post_send_shells(cw_cell_post *post);
/* Empties the office. It may run scripts. */
void cw_cell_post_exchange(cw_cell_post *post);
/* For mail about clients, which runs no script: those that are here get it at once. */
void cw_cell_post_tell_clients(cw_cell_post *post, const cw_mail *mail);
/* Asks for an entity to be handed to this cell. */
void cw_cell_post_summon(cw_cell_post *post, uint32_t id);
/* Whether it holds no mail. */
bool cw_cell_post_is_empty(const cw_cell_post *post);
