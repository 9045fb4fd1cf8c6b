/* A member's share in what the whole cluster has in common: the parts of server/commons that its
 * role needs, joined to its scripts and its journal. */
#pragma once

#include "server/commons/base_post.h"
#include "server/commons/cell_post.h"
#include "server/commons/id_blocks.h"

struct cw_node;

/* Each part is NULL unless the node has its role. */
typedef struct cw_commons {
    struct cw_node *node;
    cw_almanac *almanac;
    cw_id_blocks id_blocks;
    struct cw_guest_book *guest_book;
    struct cw_joint_reload *reload;

    cw_atlas *atlas;
    cw_directory *directory;
    cw_cell_post *cell_post;
    bool keeps_almanac; /* in its journal, as the oldest cell does */

    cw_base_post *base_post;
    bool is_packed; /* it is draining, and its journal has all that its heir needs */
} cw_commons;

/* After the node's role, journal, frontier and porter have been made; and before they go. */
void cw_commons_open(cw_commons *commons, struct cw_node *node);
void cw_commons_close(cw_commons *commons);

/* Before the role's tick, and after it. */
void cw_commons_begin_tick(cw_commons *commons, uint64_t tick, cw_time now);
void cw_commons_end_tick(cw_commons *commons);
/* Sends the mail that scripts have posted. */
void cw_commons_exchange(cw_commons *commons);

/* As a frontier's `host_of`. */
uint32_t cw_commons_host_of(const cw_commons *commons, uint32_t space);
/* As a cw_id_source's `take_block`. */
uint32_t cw_commons_take_id_block(cw_commons *commons, cw_role role);
/* A base's scripts stop for good once no more mail can come to it. */
bool cw_commons_may_run_base(const cw_commons *commons);
bool cw_commons_are_unsettled(const cw_commons *commons);
/* For a draining member: whether it has handed on all that it had here. */
bool cw_commons_are_empty(const cw_commons *commons);

/* base_commons.c, for commons.c. */
void cw_commons_open_base(cw_commons *commons);
void cw_commons_tend_base(cw_commons *commons);
