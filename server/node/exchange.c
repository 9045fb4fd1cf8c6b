#include "server/node/exchange.h"

#include "server/cell/ties.h"

static void deliver(void *context, cw_mail mail) {
    cw_node *node = context;
    if (mail.to == CW_ROLE_BASE) {
        cw_base_runtime_take(node->base, &mail);
    } else {
        cw_cell_take(node->cell, &mail);
    }
}

void cw_node_exchange(void *context) {
    cw_node *node = context;
    if (node->member.cluster) {
        cw_commons_exchange(&node->member.commons);
    } else {
        cw_post_exchange(&node->post, CW_MAX_MAIL_PER_EXCHANGE, deliver, node);
    }
}

/* The cell has the even blocks, and the base the odd ones. */
uint32_t cw_node_take_id_block(void *context, cw_role role) {
    cw_node *node = context;
    uint32_t block = 2 * node->id_blocks_taken[role]++ + (role == CW_ROLE_BASE);
    return block * CW_ID_BLOCK_SIZE & INT32_MAX;
}
