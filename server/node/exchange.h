/* Carrying mail between a node's base and its cell, or to and from the rest of its cluster. */
#pragma once

#include "server/node/node.h"

enum {
    /* What one exchange carries at most; there are two in a tick. The rest waits for the next. */
    CW_MAX_MAIL_PER_EXCHANGE = 100000,
};

/* The context is the node. */
void cw_node_exchange(void *context);
uint32_t cw_node_take_id_block(void *context, cw_role role);
