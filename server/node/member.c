#include "server/node/node.h"

#include "server/node/reload.h"

static void join_as_cell(cw_node *node) {
    cw_node_member *member = &node->member;
    const cw_settings *settings = node->settings;
    member->frontier = cw_frontier_create(&(cw_frontier_config){
        .cluster = member->cluster,
        .cell = node->cell,
        .schema = node->schema,
        .margin = settings->cluster.margin,
        .least_reach = settings->cluster.ghost_distance,
        .handovers_per_tick = settings->cluster.handovers_per_tick,
    });
    member->porter = cw_porter_create(&(cw_porter_config){
        member->cluster, member->frontier, node->cell, &node->to_cell, &node->to_gateway});
}

void cw_node_join(cw_node *node, const cw_membership_config *config) {
    cw_node_member *member = &node->member;
    member->cluster = config->cluster;
    if (node->cell) {
        join_as_cell(node);
    }
    if (node->gateway) {
        member->relay =
            cw_relay_create(&(cw_relay_config){member->cluster, &node->to_cell, &node->to_gateway,
                                               config->ids.context, config->take_session_id});
    }
}

void cw_node_part(cw_node *node) {
    cw_node_member *member = &node->member;
    if (member->relay) {
        cw_relay_destroy(member->relay);
    }
    if (member->frontier) {
        cw_porter_destroy(member->porter);
        cw_frontier_destroy(member->frontier);
    }
    *member = (cw_node_member){0};
}

/* What the roles have changed goes to the store, and what they have said to the other members. */
static void send_all(cw_node *node, cw_time now) {
    cw_node_flush_storage(node, false);
    cw_store_submit(node->store, now);
    cw_cluster_work(node->member.cluster, now);
}

void cw_node_begin_tick(cw_node *node, uint64_t tick, cw_time now) {
    cw_node_member *member = &node->member;
    member->tick = tick;
    member->is_ticking = true;
    cw_store_poll(node->store, now);
    cw_node_accounts_update(&node->accounts, now);
    if (node->gateway) {
        cw_gateway_update(node->gateway, now);
        cw_relay_forward(member->relay);
    }
    if (node->base) {
        cw_base_runtime_tick(node->base);
    }
    if (node->cell) {
        cw_cell_skip_to(node->cell, tick - 1);
        cw_storage_receive(cw_runtime_storage(node->runtime));
        cw_cell_simulate(node->cell);
        cw_frontier_speak(member->frontier);
    }
    send_all(node, now);
}

void cw_node_talk(cw_node *node, cw_time now) {
    cw_store_poll(node->store, now);
    cw_cluster_work(node->member.cluster, now);
    if (node->gateway && !node->member.is_ticking && !cw_link_is_empty(&node->to_gateway)) {
        cw_gateway_flush(node->gateway, now);
    }
}

bool cw_node_has_heard_all(const cw_node *node) {
    const cw_node_member *member = &node->member;
    return (!member->frontier || cw_frontier_has_heard_all(member->frontier)) &&
           (!member->relay || cw_relay_has_heard_all(member->relay, member->tick));
}

void cw_node_end_tick(cw_node *node, cw_time now) {
    if (node->cell) {
        cw_cell_publish(node->cell);
        cw_porter_forward(node->member.porter);
        cw_runtime_tend_saves(node->runtime);
    }
    if (node->gateway) {
        cw_gateway_flush(node->gateway, now);
    }
    node->member.is_ticking = false;
    cw_node_reload_if_asked(node);
    send_all(node, now);
}
