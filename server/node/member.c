#include "server/node/node.h"

#include "server/node/reload.h"

#define BALANCE_SECONDS 1.0
/* Metres by which a border moves at a time, which bounds the hand-overs that it causes. */
#define LONGEST_BORDER_STEP 50.0

cw_membership cw_membership_of(const cw_settings *settings, cw_duty duty) {
    return (cw_membership){duty, CW_CLUSTER_PROTOCOL, settings->tick_rate,
                           cw_time_from_seconds(settings->cluster.lease_seconds)};
}

static void measure(void *context, cw_report *report) {
    const cw_node_member *member = context;
    report->load = member->load;
    if (member->frontier) {
        cw_frontier_sample_load(member->frontier, report);
    }
}

static uint32_t take_id_block(void *context, cw_role role) {
    cw_node_member *member = context;
    /* A script may spawn as it is imported. */
    return member->commons.almanac ? cw_commons_take_id_block(&member->commons, role)
                                   : (uint32_t)cw_registry_draw_block(member->registry) & INT32_MAX;
}

static uint32_t take_session_id(void *context) {
    return cw_registry_new_id(context, CW_IDS_SESSION);
}

cw_id_source cw_node_enrol(cw_node *node, const cw_membership_config *config) {
    cw_node_member *member = &node->member;
    const cw_settings *settings = node->settings;
    cw_mesh_config mesh = {cw_store_member(node->store), config->frame_size, config->transmit,
                           config->context};
    cw_policy policy = {
        .balance_interval = (uint64_t)ceil(BALANCE_SECONDS * settings->tick_rate),
        .least_load = settings->cluster.least_load,
        .longest_step = LONGEST_BORDER_STEP,
        .idle_border = {{settings->cluster.first_border_x, settings->cluster.first_border_z}},
    };
    member->cluster = cw_cluster_create(&mesh, node->log);
    member->registry = cw_registry_create(
        &(cw_registry_config){node->store, member->cluster, policy, measure, member});
    return (cw_id_source){take_id_block, member};
}

static void secure(void *context, const cw_transfer *transfer) {
    cw_checkpoints_secure(((cw_node *)context)->member.checkpoints, transfer);
}

static void on_admitting(void *context, uint32_t from, const cw_transfer *transfer) {
    cw_checkpoints_admit(((cw_node *)context)->member.checkpoints, from, transfer);
}

static uint32_t host_of(void *context, uint32_t space) {
    return cw_commons_host_of(&((cw_node *)context)->member.commons, space);
}

static void catch_up(void *storage, cw_replica *replica, const cw_store_message *row) {
    cw_storage_catch_up(storage, replica, row);
}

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
        .context = node,
        .host_of = host_of,
        .secure = secure,
        .on_admitting = on_admitting,
    });
    member->porter = cw_porter_create(
        &(cw_porter_config){member->cluster, member->frontier, node->cell, &node->to_cell,
                            &node->to_gateway, member->journal, settings->net.timeout_seconds});
    cw_storage *storage = cw_runtime_storage(node->runtime);
    member->checkpoints = cw_checkpoints_create(
        &(cw_checkpoints_config){member->journal, member->frontier, member->porter,
                                 cw_storage_keeper(storage), storage, catch_up});
    cw_runtime_join(node->runtime, member->frontier);
}

/* A founder that died may have loaded stored entities, whose rows its heir must free first. */
static void put_off_founding(void *context, const cw_departure *departure) {
    (void)departure;
    cw_node *node = context;
    uint64_t tick = node->member.tick;
    node->member.founds_from = tick ? tick + (uint64_t)ceil(node->settings->tick_rate) : 0;
}

bool cw_node_take_founding(cw_node *node) {
    cw_node_member *member = &node->member;
    bool is_its_turn = member->journal && member->tick >= member->founds_from &&
                       !cw_journal_is_unsettled(member->journal) &&
                       cw_registry_take_founding(member->registry);
    member->is_founding |= is_its_turn;
    return is_its_turn;
}

void cw_node_join(cw_node *node) {
    cw_node_member *member = &node->member;
    if (node->cell || node->base) {
        member->journal = cw_journal_create(&(cw_journal_config){
            node->store, member->cluster, node->cell ? CW_DUTY_CELL : CW_DUTY_BASE,
            cw_registry_orphans(member->registry)});
        cw_cluster_add_part(member->cluster,
                            (cw_cluster_part){node, .on_departure = put_off_founding});
    }
    if (node->cell) {
        join_as_cell(node);
    }
    if (node->gateway) {
        member->relay = cw_relay_create(&(cw_relay_config){
            member->cluster, &node->to_cell, &node->to_gateway, member->registry, take_session_id});
    }
    cw_commons_open(&member->commons, node);
}

void cw_node_part(cw_node *node) {
    cw_node_member *member = &node->member;
    cw_commons_close(&member->commons);
    if (member->relay) {
        cw_relay_destroy(member->relay);
    }
    if (member->frontier) {
        cw_porter_destroy(member->porter);
        cw_frontier_destroy(member->frontier);
        cw_checkpoints_destroy(member->checkpoints);
    }
    if (member->journal) {
        cw_journal_destroy(member->journal);
    }
    member->journal = NULL;
    member->checkpoints = NULL;
    member->relay = NULL;
    member->frontier = NULL;
}

void cw_node_withdraw(cw_node *node) {
    cw_registry_destroy(node->member.registry);
    if (node->member.cluster) {
        cw_cluster_destroy(node->member.cluster);
    }
}

bool cw_node_may_act(cw_node *node, cw_time now) {
    cw_registry_update(node->member.registry, now);
    return cw_registry_may_act(node->member.registry, now);
}

void cw_node_take_frame(cw_node *node, cw_bytes frame, cw_time now) {
    cw_mesh_take(node->member.cluster->mesh, frame, now);
}

/* What the roles have changed goes to the store, and what they have said to the other members. */
static void send_all(cw_node *node, cw_time now) {
    cw_node_member *member = &node->member;
    cw_node_flush_storage(node, false);
    if (member->is_founding) {
        member->is_founding = false;
        cw_journal_hurry_all(member->journal);
        cw_registry_record_founding(member->registry);
    }
    if (member->checkpoints) {
        cw_checkpoints_end_batch(member->checkpoints);
    }
    /* A checkpoint waits until the neighbours and the clients have heard of this tick. */
    if (member->journal && member->is_ticking) {
        cw_journal_end_batch(member->journal);
    } else if (member->journal) {
        cw_mesh_flush(member->cluster->mesh, now);
        cw_journal_tick(member->journal, now);
    }
    cw_store_submit(node->store, now);
    cw_cluster_work(node->member.cluster, now);
}

static void see_clients_off(const cw_node *node, cw_time now) {
    const cw_cluster *cluster = node->member.cluster;
    const cw_peer *self = cw_plan_peer(&cluster->plan, cluster->self);
    if (!self || !self->is_draining) {
        return;
    }
    if (cw_plan_least_loaded(&cluster->plan, CW_DUTY_GATEWAY)) {
        cw_gateway_refer_clients(node->gateway);
    } else {
        cw_gateway_shut_down(node->gateway, "the server is shutting down", now);
    }
}

void cw_node_begin_tick(cw_node *node, uint64_t tick, cw_time now) {
    cw_node_member *member = &node->member;
    member->tick = tick;
    member->is_ticking = true;
    if (node->cell) {
        cw_cell_skip_to(node->cell, tick - 1);
    }
    cw_commons_begin_tick(&member->commons, tick, now);
    cw_error error;
    if (!cw_node_start(node, &error)) {
        cw_log_write(node->log, CW_LOG_ERROR, "the world did not start: %s", error.message);
    }
    cw_store_poll(node->store, now);
    cw_node_accounts_update(&node->accounts, now);
    if (node->gateway) {
        see_clients_off(node, now);
        cw_gateway_update(node->gateway, now);
        cw_relay_forward(member->relay);
    }
    if (node->base && cw_commons_may_run_base(&member->commons)) {
        cw_base_runtime_tick(node->base);
    }
    if (node->cell) {
        cw_storage_receive(cw_runtime_storage(node->runtime));
        cw_cell_simulate(node->cell);
        cw_frontier_speak(member->frontier);
        cw_cell_post_send_shells(member->commons.cell_post);
    }
    send_all(node, now);
}

void cw_node_speak(cw_node *node, cw_time now) {
    cw_frontier_speak(node->member.frontier);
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
    cw_commons_end_tick(&node->member.commons);
    send_all(node, now);
}

bool cw_node_is_unsettled(const cw_node *node) {
    const cw_frontier *frontier = node->member.frontier;
    return (frontier && cw_frontier_get_stats(frontier).unreleased) ||
           cw_commons_are_unsettled(&node->member.commons) ||
           (node->member.journal && cw_journal_is_unsettled(node->member.journal));
}

static bool is_empty(const cw_node *node) {
    const cw_cluster *cluster = node->member.cluster;
    const cw_peer *self = cw_plan_peer(&cluster->plan, cluster->self);
    if (!self || !self->is_draining || cw_node_is_unsettled(node) ||
        cw_partition_has(&cluster->plan.partition, cluster->self)) {
        return false;
    }
    return (!node->cell || !cw_cell_get_stats(node->cell).entities) &&
           (!node->gateway || cw_gateway_is_idle(node->gateway)) &&
           cw_commons_are_empty(&node->member.commons);
}

/* Only it has copies of the calls that its entities made before they left. */
bool cw_node_may_leave(cw_node *node) {
    bool was_empty = node->member.is_empty;
    node->member.is_empty = is_empty(node);
    if (node->member.is_empty && !was_empty) {
        cw_mesh_mark(node->member.cluster->mesh);
    }
    return node->member.is_empty && cw_mesh_has_delivered_marked(node->member.cluster->mesh);
}
