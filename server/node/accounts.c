#include "server/node/node.h"

#include <sodium.h>

#include "server/node/guest_book.h"

static void on_evict(void *context, cw_bytes name, const char *reason) {
    const cw_node_accounts *accounts = context;
    if (accounts->guest_book) {
        cw_guest_book_evict(accounts->guest_book, name, reason);
    }
}

static void on_change(void *context, cw_account_kind kind, cw_bytes name) {
    const cw_node_accounts *accounts = context;
    if (accounts->guest_book) {
        cw_guest_book_tell_change(accounts->guest_book, kind, name);
    }
}

static cw_account_kind on_resume(void *context, const cw_account_message *request) {
    return cw_guest_book_take_over(((const cw_node_accounts *)context)->guest_book, request);
}

void cw_node_accounts_open(cw_node_accounts *accounts, const cw_node_config *config,
                           cw_interpreter *const interpreters[CW_MAX_SCRIPT_LINES]) {
    const cw_settings *settings = config->settings;
    accounts->keys = config->token_keys ? *config->token_keys : cw_token_keys_derive(&config->key);
    cw_accounts_config service = {
        .store = config->store,
        .gateway = &accounts->gateway,
        .player = cw_find_type(config->schema, settings->player),
        .tokens = {.keys = &accounts->keys,
                   .audience = settings->accounts.token_audience,
                   .longest_seconds = settings->accounts.token_seconds},
        .allows_registering = settings->accounts.allow_registering,
        .registrations_per_hour = settings->accounts.registrations_per_hour,
        .shortest_password = settings->accounts.shortest_password,
        .hash_threads = settings->accounts.hash_threads,
        .read_date = config->read_date,
        .on_evict = on_evict,
        .on_change = on_change,
        .on_resume = on_resume,
        .context = accounts,
    };
    if (config->membership.duty == CW_DUTY_GATEWAY) {
        service.scripts[0] = &accounts->desks[0].line; /* which the guest book reads */
    } else if (config->membership.duty) {
        service.gateway = NULL;
    }
    for (size_t i = 0; i < CW_MAX_SCRIPT_LINES; i++) {
        if (interpreters[i]) {
            cw_account_desk_open(&accounts->desks[i], interpreters[i]);
            service.scripts[i] = &accounts->desks[i].line;
        }
    }
    accounts->service = cw_accounts_create(&service);
}

void cw_node_accounts_close(cw_node_accounts *accounts) {
    cw_accounts_free(accounts->service);
    for (size_t i = 0; i < CW_MAX_SCRIPT_LINES; i++) {
        cw_account_desk_close(&accounts->desks[i]);
        cw_account_line_free(&accounts->desks[i].line);
    }
    cw_account_line_free(&accounts->gateway);
    sodium_memzero(accounts, sizeof *accounts);
}

void cw_node_accounts_update(cw_node_accounts *accounts, cw_time now) {
    cw_accounts_update(accounts->service, now);
    if (accounts->guest_book) {
        cw_guest_book_update(accounts->guest_book);
    }
    for (size_t i = 0; i < CW_MAX_SCRIPT_LINES; i++) {
        cw_account_desk_deliver(&accounts->desks[i]);
    }
}
