/* The accounts service: it checks logins for the gateway, and changes accounts for scripts. It
 * speaks to both by server/link/account_message.h, and keeps its rows in the store. */
#pragma once

#include "server/accounts/token.h"
#include "server/link/account_message.h"
#include "server/store/store.h"

typedef struct cw_accounts cw_accounts;

/* The two links between the service and one of its users. */
typedef struct cw_account_line {
    cw_link requests, answers;
} cw_account_line;

enum {
    CW_MAX_SCRIPT_LINES = 2
};

/* What the pointers point to must outlive the service. */
typedef struct cw_accounts_config {
    cw_store *store;
    cw_account_line *gateway;                      /* NULL in a process without one */
    cw_account_line *scripts[CW_MAX_SCRIPT_LINES]; /* NULL for a role that the world lacks */
    const cw_entity_type *player; /* whose row goes with an account of its name; may be NULL */
    cw_token_rules tokens;
    bool allows_registering;
    uint32_t registrations_per_hour; /* from one address */
    uint32_t shortest_password;      /* in characters, when a client registers */
    uint32_t hash_threads;
    /* Seconds since 1970. NULL makes it a simulation: the date follows `now`, hashing is cheap and
     * immediate, and a store that nobody has used is known to be empty. */
    int64_t (*read_date)(void);
    /* Optional. Whoever has this name is to be dropped, on other gateways too. */
    void (*on_evict)(void *context, cw_bytes name, const char *reason);
    /* Optional. The account has been reset or deleted, which other processes must hear of. */
    void (*on_change)(void *context, cw_account_kind kind, cw_bytes name);
    /* For a gateway that offers resuming: takes a CW_ACCOUNT_RESUME, and gives the method by which
     * that name logged in, or CW_ACCOUNT_RESUME if that is not known. */
    cw_account_kind (*on_resume)(void *context, const cw_account_message *request);
    void *context;
} cw_accounts_config;

cw_accounts *cw_accounts_create(const cw_accounts_config *config);
/* Accepts NULL. What is under way is never answered. */
void cw_accounts_free(cw_accounts *accounts);
/* Call it each tick, after polling the store and before the gateway and the scripts. */
void cw_accounts_update(cw_accounts *accounts, cw_time now);
/* What another process's service has given to `on_evict`. */
void cw_accounts_take_eviction(cw_accounts *accounts, cw_bytes name, cw_bytes reason);
/* The same, for `on_change`. */
void cw_accounts_take_change(cw_accounts *accounts, cw_account_kind kind, cw_bytes name);
/* Seconds since 1970. */
int64_t cw_accounts_date_at(const cw_accounts *accounts, cw_time now);

void cw_account_line_free(cw_account_line *line);
