#include "server/node/node.h"

#include <sodium.h>

#include "common/script/reload.h"
#include "server/node/exchange.h"
#include "server/node/guest_book.h"
#include "server/node/reload.h"

#define NUMBER_NEAR_WRAP (UINT32_MAX - 8)

static uint32_t count_elsewhere(void *context) {
    return cw_guest_book_count_elsewhere(((cw_node *)context)->member.commons.guest_book);
}

static bool has_elsewhere(void *context, cw_bytes name) {
    return cw_guest_book_has_elsewhere(((cw_node *)context)->member.commons.guest_book, name);
}

static cw_gateway *create_gateway(cw_node *node, const cw_node_config *config) {
    cw_gateway_config gateway = cw_gateway_defaults();
    gateway.schema = config->schema;
    gateway.to_cell = &node->to_cell;
    gateway.from_cell = &node->to_gateway;
    gateway.to_accounts = &node->accounts.gateway.requests;
    gateway.from_accounts = &node->accounts.gateway.answers;
    gateway.key = config->key;
    gateway.entropy = config->entropy;
    gateway.log = config->log;
    gateway.tick_rate = config->settings->tick_rate;
    gateway.timeout = cw_time_from_seconds(config->settings->net.timeout_seconds);
    gateway.max_clients = config->settings->max_clients;
    gateway.allows_guests = config->allows_guests;
    gateway.offers_resuming = config->membership.duty != 0;
    if (config->membership.duty) {
        gateway.others = (cw_other_gateways){node, count_elsewhere, has_elsewhere};
    }
    if (config->starts_near_wrap) {
        gateway.first_sequence = NUMBER_NEAR_WRAP;
        gateway.first_session = UINT32_MAX - 1;
    }
    return cw_gateway_create(&gateway);
}

static cw_base_runtime *create_base(const cw_node_config *config, const cw_runtime_config *runtime,
                                    cw_problems *problems) {
    const cw_cell_config *cell = &runtime->cell;
    cw_base_runtime_config base = {
        .host = config->interpreter->host,
        .base = {.schema = config->schema,
                 .settings = config->settings,
                 .log = config->log,
                 .post = cell->post,
                 .ids = cell->ids},
        .store = config->store,
        .era = runtime->era,
        .is_clustered = cell->is_clustered,
        .prepare = config->prepare_base,
        .context = config->context,
    };
    return cw_base_runtime_create(&base, problems);
}

static uint64_t run_of(const cw_node_config *config) {
    /* A cluster's instances last as long as it does, on whichever member. */
    uint64_t run =
        config->membership.duty ? (uint64_t)cw_store_cluster(config->store) : config->run;
    if (!run) {
        randombytes_buf(&run, sizeof run);
    }
    return run;
}

static bool has_duty(const cw_node_config *config, cw_duty duty) {
    return !config->membership.duty || config->membership.duty == duty;
}

static cw_runtime_config configure_runtime(cw_node *node, const cw_node_config *config) {
    cw_runtime_config runtime = {
        .interpreter = config->interpreter,
        .cell = {.schema = config->schema,
                 .settings = config->settings,
                 .from_gateway = &node->to_cell,
                 .to_gateway = &node->to_gateway,
                 .log = config->log,
                 .first_number = node->first_number},
        .store = config->store,
        .era = cw_era_of(run_of(config), config->settings->level),
        .place_player = config->place_player,
        .context = config->context,
    };
    if (cw_has_base_scripts(config->schema)) {
        runtime.cell.post = &node->post;
        runtime.cell.ids = (cw_id_source){cw_node_take_id_block, node};
        runtime.cell.exchange = (cw_exchange){cw_node_exchange, node};
        uint32_t blocks = (node->first_number & INT32_MAX) / (2 * CW_ID_BLOCK_SIZE);
        node->id_blocks_taken[CW_ROLE_CELL] = node->id_blocks_taken[CW_ROLE_BASE] = blocks;
    }
    if (config->membership.duty) {
        runtime.sibling = config->sibling;
        runtime.cell.is_clustered = true;
        runtime.cell.ids = cw_node_enrol(node, &config->membership);
    }
    return runtime;
}

static bool create_scripted_roles(cw_node *node, const cw_node_config *config,
                                  cw_problems *problems) {
    cw_runtime_config runtime = configure_runtime(node, config);
    bool needs_base = runtime.cell.post && has_duty(config, CW_DUTY_BASE);
    bool needs_cell = has_duty(config, CW_DUTY_CELL);
    node->base = needs_base ? create_base(config, &runtime, problems) : NULL;
    node->runtime = needs_cell ? cw_runtime_create(&runtime, problems) : NULL;
    node->cell = node->runtime ? cw_runtime_cell(node->runtime) : NULL;
    return (node->base || !needs_base) && (node->runtime || !needs_cell);
}

cw_node *cw_node_create(const cw_node_config *config, cw_problems *problems) {
    cw_node *node = cw_alloc(1, sizeof *node);
    node->schema = config->schema;
    node->settings = config->settings;
    node->log = config->log;
    node->interpreter = config->interpreter;
    node->store = config->store;
    node->first_number = config->starts_near_wrap ? NUMBER_NEAR_WRAP : 0;
    if (!create_scripted_roles(node, config, problems)) {
        cw_runtime_destroy(node->runtime);
        cw_base_runtime_destroy(node->base);
        cw_node_withdraw(node);
        cw_post_free(&node->post);
        free(node);
        return NULL;
    }
    cw_interpreter *scripted[] = {node->runtime ? config->interpreter : NULL,
                                  node->base ? cw_base_runtime_interpreter(node->base) : NULL};
    cw_runtime *acting = cw_runtime_enter(node->runtime);
    cw_node_accounts_open(&node->accounts, config, scripted);
    cw_runtime_enter(acting);
    node->gateway = has_duty(config, CW_DUTY_GATEWAY) ? create_gateway(node, config) : NULL;
    if (config->membership.duty) {
        cw_node_join(node);
    }
    cw_take_reload_request(node->interpreter); /* that an earlier world left */
    return node;
}

void cw_node_destroy(cw_node *node) {
    if (node) {
        if (node->gateway) {
            cw_gateway_free(node->gateway);
        }
        cw_runtime *acting = cw_runtime_enter(node->runtime);
        cw_node_accounts_close(&node->accounts);
        cw_runtime_enter(acting);
        cw_node_part(node); /* its scripts use the frontier until they are destroyed */
        cw_runtime_destroy(node->runtime);
        cw_base_runtime_destroy(node->base);
        cw_node_withdraw(node);
        cw_post_free(&node->post);
        cw_link_free(&node->to_cell);
        cw_link_free(&node->to_gateway);
        free(node);
    }
}

void cw_node_flush_storage(cw_node *node, bool is_last) {
    if (node->runtime) {
        cw_storage_flush(cw_runtime_storage(node->runtime), is_last);
    }
    if (node->base) {
        cw_base_runtime_flush(node->base, is_last);
    }
}

bool cw_node_start(cw_node *node, cw_error *error) {
    if (node->member.registry && node->runtime) {
        cw_runtime_start_cell(node->runtime);
    }
    if (node->member.registry && !cw_node_take_founding(node)) {
        return true;
    }
    if (node->runtime && !cw_runtime_start(node->runtime, error)) {
        return false;
    }
    if (node->base) {
        cw_node_exchange(node);
        cw_node_flush_storage(node, false);
        if (!cw_base_runtime_start(node->base, error)) {
            return false;
        }
        cw_node_exchange(node);
    }
    return true;
}

void cw_node_stop(cw_node *node) {
    if (node->base) {
        cw_base_runtime_stop(node->base);
        cw_node_exchange(node);
    }
    if (node->runtime) {
        cw_runtime_stop(node->runtime);
    }
    if (node->base) {
        cw_node_exchange(node);
    }
    cw_node_flush_storage(node, true);
}

void cw_node_step(cw_node *node, cw_time now) {
    cw_store_poll(node->store, now);
    cw_node_accounts_update(&node->accounts, now);
    cw_gateway_update(node->gateway, now);
    if (node->base) {
        cw_base_runtime_tick(node->base);
    }
    cw_storage_receive(cw_runtime_storage(node->runtime));
    cw_cell_tick(node->cell);
    cw_runtime_tend_saves(node->runtime);
    cw_node_reload_if_asked(node);
    cw_node_flush_storage(node, false);
    cw_store_submit(node->store, now);
}

void cw_node_tick(cw_node *node, cw_time now) {
    cw_node_step(node, now);
    cw_gateway_flush(node->gateway, now);
}
