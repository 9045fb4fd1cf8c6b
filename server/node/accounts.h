/* A node's accounts service, with its lines to the gateway and to the scripted roles. */
#pragma once

#include "server/accounts/desk.h"

typedef struct cw_node_accounts {
    cw_accounts *service;
    cw_token_keys keys;
    cw_account_line gateway;
    cw_account_desk desks[CW_MAX_SCRIPT_LINES];
    struct cw_guest_book *guest_book; /* in a cluster */
} cw_node_accounts;

struct cw_node_config;

/* `interpreters` are the cell's and the base's, which may be NULL. */
void cw_node_accounts_open(cw_node_accounts *accounts, const struct cw_node_config *config,
                           cw_interpreter *const interpreters[CW_MAX_SCRIPT_LINES]);
/* Harmless if it is not open. */
void cw_node_accounts_close(cw_node_accounts *accounts);
void cw_node_accounts_update(cw_node_accounts *accounts, cw_time now);
