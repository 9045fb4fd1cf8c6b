/* Deciding who may log in under a name. */
#include "server/accounts/internal.h"

#include <sodium.h>

#include "common/core/text.h"

#define WRONG "the name or the password is wrong"
#define NO_STORE "the server cannot reach its accounts; try again later"
#define BUSY "the server is too busy to check the password; try again later"
#define LONGEST_WAIT (15 * CW_SECOND)

enum {
    GUESSES_PER_THREAD = 16,
    /* A used token is remembered this long after it expires, in case the clock is set back. */
    TOKEN_MEMORY_SECONDS = 3600,
};

static void end_guess(cw_accounts *accounts, cw_errand *login, bool was_wrong) {
    cw_errands *guesses = &accounts->guesses;
    for (uint32_t i = 0; login->is_guarded; i++) {
        if (guesses->items[i] == login) {
            cw_errand *last = cw_array_pop(guesses);
            guesses->items[i] = last;
            login->is_guarded = false;
            cw_guard_end(&accounts->guard, login->guess, was_wrong);
        }
    }
}

static void refuse(cw_accounts *accounts, cw_errand *login, const char *reason) {
    end_guess(accounts, login, false);
    cw_errand_finish(accounts, login, reason);
}

static void refuse_as_wrong(cw_accounts *accounts, cw_errand *login, const char *reason) {
    end_guess(accounts, login, true);
    cw_errand_finish(accounts, login, reason);
}

/* Only someone who has proved the name learns of its ban. */
static void admit(cw_accounts *accounts, cw_errand *login) {
    if (login->ban) {
        refuse(accounts, login, login->ban);
        return;
    }
    cw_account_message notice = login->request;
    notice.method = notice.kind;
    notice.kind = CW_ACCOUNT_ENTERED;
    notice.secret = (cw_bytes){0};
    cw_accounts_tell_scripts(accounts, notice);
    end_guess(accounts, login, false);
    cw_errand_finish(accounts, login, NULL);
}

static void look_up(cw_accounts *accounts, cw_errand *login) {
    login->is_stale = false;
    cw_errand_ask_store(accounts, login, (cw_store_message){.kind = CW_STORE_ACCOUNT_GET});
}

static void use_token(cw_accounts *accounts, cw_errand *login) {
    int64_t date = cw_accounts_date(accounts);
    cw_token token;
    cw_error error;
    if (!cw_token_verify(&accounts->config.tokens, login->request.secret, date, &token, &error)) {
        refuse(accounts, login, error.message);
        return;
    }
    cw_errand_keep(&login->request.text, cw_bytes_of_text(token.claims));
    free(token.claims);
    if (login->request.name.size &&
        !cw_same_bytes(login->request.name, cw_bytes_of_text(token.name))) {
        refuse(accounts, login, "the token is for another name");
        return;
    }
    cw_errand_keep(&login->request.name, cw_bytes_of_text(token.name));
    char id[2 * sizeof token.id + 1];
    sodium_bin2hex(id, sizeof id, token.id, sizeof token.id);
    cw_errand_ask_store(accounts, login,
                        (cw_store_message){.kind = CW_STORE_TOKEN_USE,
                                           .name = cw_bytes_of_text(id),
                                           .time = token.expires_at + TOKEN_MEMORY_SECONDS,
                                           .now = date});
}

static uint32_t count_characters(cw_bytes text) {
    uint32_t count = 0;
    for (size_t i = 0; i < text.size; i++) {
        count += (text.data[i] & 0xc0) != 0x80;
    }
    return count;
}

static bool may_register(const cw_accounts_config *config, cw_bytes password, cw_error *error) {
    if (!config->allows_registering) {
        return cw_fail(error, "this server does not let clients register");
    }
    return count_characters(password) >= config->shortest_password ||
           cw_fail(error, "a password needs %u characters or more", config->shortest_password);
}

void cw_login_begin(cw_accounts *accounts, cw_errand *login) {
    const cw_accounts_config *config = &accounts->config;
    const cw_account_message *request = &login->request;
    cw_error error;
    if (request->kind == CW_ACCOUNT_TOKEN) {
        use_token(accounts, login);
    } else if (request->kind == CW_ACCOUNT_RESUME) {
        login->request.method = config->on_resume(config->context, request);
        look_up(accounts, login);
    } else if (request->kind == CW_ACCOUNT_GUEST) {
        /* A simulation's store that nobody has asked anything has no accounts. */
        bool is_empty = !config->read_date && !cw_store_member(config->store) &&
                        !cw_store_get_stats(config->store).requests;
        (is_empty ? admit : look_up)(accounts, login);
    } else if (request->kind == CW_ACCOUNT_REGISTER &&
               !may_register(config, request->secret, &error)) {
        refuse(accounts, login, error.message);
    } else {
        login->deadline = accounts->now + LONGEST_WAIT;
        login->guess = cw_guard_guess(&accounts->guard, request->name, &request->address);
        cw_array_push(&accounts->waiting, login);
    }
}

/* False if it must wait longer. */
static bool try_to_begin_guess(cw_accounts *accounts, cw_errand *login) {
    if (accounts->now >= login->deadline) {
        refuse(accounts, login, BUSY);
        return true;
    }
    if (accounts->guesses.count >= GUESSES_PER_THREAD * accounts->config.hash_threads) {
        return false;
    }
    cw_guard_answer answer = cw_guard_begin(&accounts->guard, login->guess);
    if (answer == CW_GUARD_REFUSE) {
        refuse(accounts, login, "too many failed logins; try again in a minute");
    } else if (answer == CW_GUARD_GO) {
        login->is_guarded = true;
        cw_array_push(&accounts->guesses, login);
        look_up(accounts, login);
    }
    return answer != CW_GUARD_WAIT;
}

void cw_logins_advance(cw_accounts *accounts) {
    cw_errands *waiting = &accounts->waiting;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < waiting->count; i++) {
        if (!try_to_begin_guess(accounts, waiting->items[i])) {
            waiting->items[kept++] = waiting->items[i];
        }
    }
    waiting->count = kept;
}

char *cw_ban_text(int64_t until, int64_t date, cw_bytes reason) {
    char *length = until == CW_BANNED_FOR_EVER
                       ? cw_copy_string("")
                       : cw_format(" for another %lld min", (long long)(until - date + 59) / 60);
    char *shown = cw_printable(reason.size ? (const void *)reason.data : "", reason.size);
    char *text = cw_format("this account is banned%s%s%s", length, *shown ? ": " : "", shown);
    free(shown);
    free(length);
    return text;
}

static void read_account(const cw_accounts *accounts, cw_errand *login,
                         const cw_store_message *row) {
    int64_t date = cw_accounts_date(accounts);
    login->is_stale = false;
    login->has_account = row->status == CW_STORE_OK;
    login->has_password =
        login->has_account && row->data.size && row->data.size < CW_PASSWORD_HASH_SIZE;
    memset(login->job.hash, 0, sizeof login->job.hash);
    if (login->has_password) {
        memcpy(login->job.hash, row->data.data, row->data.size);
    }
    free(login->ban);
    login->ban =
        login->has_account && row->time > date ? cw_ban_text(row->time, date, row->text) : NULL;
}

static void create_account(cw_accounts *accounts, const cw_errand *login) {
    cw_errand_ask_store(accounts, login,
                        (cw_store_message){.kind = CW_STORE_ACCOUNT_CREATE,
                                           .data = cw_bytes_of_text(login->job.hash)});
}

static void take_account(cw_accounts *accounts, cw_errand *login) {
    if (login->is_guarded) {
        /* A name without a password is hashed too, so that the time taken gives nothing away. */
        cw_errand_hash(accounts, login);
    } else if (login->request.kind == CW_ACCOUNT_GUEST && login->has_account) {
        refuse(accounts, login, "this name has an account, so a guest cannot use it");
    } else if (login->request.kind == CW_ACCOUNT_TOKEN && !login->has_account) {
        create_account(accounts, login);
    } else if (login->has_password && accounts->config.allows_registering) {
        /* Whoever registered the name need not be the one whom the token's signer knows by it. */
        refuse(accounts, login, "this name has a password, so a token cannot open it");
    } else {
        admit(accounts, login);
    }
}

/* While it was between gateways, no eviction could reach it. In doubt it stays. */
static const char *objection_to_resuming(const cw_accounts *accounts, cw_errand *login,
                                         const cw_store_message *row) {
    cw_account_kind method = login->request.method;
    read_account(accounts, login, row);
    if (login->ban || method == CW_ACCOUNT_RESUME) {
        return login->ban;
    }
    if (method == CW_ACCOUNT_GUEST) {
        return login->has_account ? CW_GUEST_EVICTED : NULL;
    }
    return row->status == CW_STORE_NOT_FOUND ? CW_ACCOUNT_DELETED : NULL;
}

void cw_login_take_reply(cw_accounts *accounts, cw_errand *login, const cw_store_message *reply) {
    bool is_ok = reply->status == CW_STORE_OK;
    if (login->request.kind == CW_ACCOUNT_RESUME) {
        cw_errand_finish(accounts, login, objection_to_resuming(accounts, login, reply));
    } else if (!is_ok && reply->status != CW_STORE_NOT_FOUND &&
               reply->status != CW_STORE_DUPLICATE) {
        refuse(accounts, login, NO_STORE);
    } else if (reply->kind == CW_STORE_ACCOUNT_GET) {
        read_account(accounts, login, reply);
        take_account(accounts, login);
    } else if (reply->kind == CW_STORE_TOKEN_USE && !is_ok) {
        refuse(accounts, login, "the token has been used already");
    } else if (reply->kind == CW_STORE_ACCOUNT_CREATE && is_ok) {
        cw_accounts_evict(accounts, login->request.name, CW_GUEST_EVICTED);
        admit(accounts, login);
    } else {
        look_up(accounts, login); /* the token is fresh, or another made the account first */
    }
}

void cw_login_take_hash(cw_accounts *accounts, cw_errand *login) {
    bool registers = login->request.kind == CW_ACCOUNT_REGISTER;
    if (login->is_stale) {
        look_up(accounts, login);
    } else if (login->has_password && login->job.is_ok) {
        admit(accounts, login);
    } else if (!registers || login->has_account) {
        refuse_as_wrong(accounts, login, registers ? "this name is taken" : WRONG);
    } else if (!login->job.is_ok) {
        refuse(accounts, login, BUSY);
    } else if (!cw_guard_take_registration(&accounts->guard, login->guess)) {
        refuse_as_wrong(accounts, login,
                        "this address has used up accounts.registrations_per_hour");
    } else {
        create_account(accounts, login);
    }
}

void cw_logins_note_change(cw_accounts *accounts, cw_bytes name) {
    for (uint32_t i = 0; i < accounts->guesses.count; i++) {
        cw_errand *login = accounts->guesses.items[i];
        login->is_stale = login->is_stale || cw_same_bytes(login->request.name, name);
    }
}
