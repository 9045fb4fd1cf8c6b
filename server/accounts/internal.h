/* What the files of the service share. */
#pragma once

#include "server/accounts/accounts.h"
#include "server/accounts/guard.h"
#include "server/accounts/hasher.h"

#define CW_BANNED_FOR_EVER INT64_MAX
#define CW_ACCOUNT_DELETED "this account has been deleted"
#define CW_GUEST_EVICTED "this name now has an account, so a guest cannot use it"

/* A login or a script's command, from its request until its answer. At any time it is in a queue,
 * or with the hasher, or waiting for one reply from the store. */
typedef struct cw_errand {
    cw_account_message request; /* it owns these bytes, and a NUL follows each */
    cw_account_line *line;
    uint32_t slot;
    cw_hash_job job;
    bool is_ready; /* a command that needs no more hashing */

    cw_time deadline;
    cw_guess guess;
    bool is_guarded;  /* it is among `guesses` */
    bool is_stale;    /* its account has changed since it was read */
    bool has_account; /* these three are what was read */
    bool has_password;
    char *ban; /* what to tell the client, or NULL */
} cw_errand;

typedef CW_ARRAY(cw_errand *) cw_errands;

struct cw_accounts {
    cw_accounts_config config;
    cw_time now;
    cw_hasher *hasher;
    cw_guard guard;

    cw_errands slots; /* a store's ticket is an index here, plus 1 */
    cw_u32_array free_slots;
    uint32_t login_count, command_count;
    cw_errands waiting;  /* logins with a password that have yet to begin */
    cw_errands guesses;  /* and those that have */
    cw_errands commands; /* that are not yet sent to the store, in order */
    cw_u32_array departures;
};

static inline int64_t cw_accounts_date(const cw_accounts *accounts) {
    return cw_accounts_date_at(accounts, accounts->now);
}

/* accounts.c */
void cw_errand_ask_store(cw_accounts *accounts, const cw_errand *errand, cw_store_message request);
void cw_errand_hash(cw_accounts *accounts, cw_errand *errand);
/* Answers, and frees it. `failure` is NULL for success. */
void cw_errand_finish(cw_accounts *accounts, cw_errand *errand, const char *failure);
void cw_accounts_tell_scripts(cw_accounts *accounts, cw_account_message message);
/* Drops whoever is logged in under the name. */
void cw_accounts_evict(cw_accounts *accounts, cw_bytes name, const char *reason);
/* Replaces one of its request's texts with a copy. */
void cw_errand_keep(cw_bytes *kept, cw_bytes bytes);

/* logins.c */
void cw_login_begin(cw_accounts *accounts, cw_errand *login);
void cw_logins_advance(cw_accounts *accounts);
void cw_login_take_reply(cw_accounts *accounts, cw_errand *login, const cw_store_message *reply);
void cw_login_take_hash(cw_accounts *accounts, cw_errand *login);
void cw_logins_note_change(cw_accounts *accounts, cw_bytes name);
/* What a banned player is told. The caller frees it. */
char *cw_ban_text(int64_t until, int64_t date, cw_bytes reason);

/* commands.c */
void cw_command_begin(cw_accounts *accounts, cw_errand *command);
void cw_commands_advance(cw_accounts *accounts);
void cw_command_take_reply(cw_accounts *accounts, cw_errand *command,
                           const cw_store_message *reply);
