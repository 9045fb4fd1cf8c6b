/* Scripts' changes to accounts. They reach the store in the order in which they were asked for. */
#include "server/accounts/internal.h"

/* Few enough that a script which makes many accounts does not hold up logins. */
enum {
    HASHED_AHEAD = 8
};

void cw_command_begin(cw_accounts *accounts, cw_errand *command) {
    command->is_ready = command->request.secret.size == 0;
    cw_array_push(&accounts->commands, command);
}

static int64_t end_of_ban(const cw_accounts *accounts, const cw_errand *command) {
    uint32_t seconds = command->request.seconds;
    return seconds ? cw_accounts_date(accounts) + seconds : CW_BANNED_FOR_EVER;
}

static void send_to_store(cw_accounts *accounts, cw_errand *command) {
    cw_account_kind kind = command->request.kind;
    cw_store_message request = {.kind = CW_STORE_ACCOUNT_DELETE};
    if (kind == CW_ACCOUNT_CREATE || kind == CW_ACCOUNT_RESET) {
        request.kind =
            kind == CW_ACCOUNT_CREATE ? CW_STORE_ACCOUNT_CREATE : CW_STORE_ACCOUNT_SET_HASH;
        request.data = cw_bytes_of_text(command->job.hash);
    } else if (kind == CW_ACCOUNT_BAN || kind == CW_ACCOUNT_UNBAN) {
        request.kind = CW_STORE_ACCOUNT_SET_BAN;
        request.time = kind == CW_ACCOUNT_BAN ? end_of_ban(accounts, command) : 0;
        request.text = command->request.text;
    } else if (accounts->config.player) {
        request.type = accounts->config.player->index;
        request.property = CW_STORE_BY_NAME;
    }
    if (command->request.secret.size && !command->job.is_ok) {
        cw_errand_finish(accounts, command, "the server lacks the memory to hash the password");
    } else {
        cw_errand_ask_store(accounts, command, request);
    }
}

void cw_commands_advance(cw_accounts *accounts) {
    cw_errands *commands = &accounts->commands;
    uint32_t sent = 0;
    while (sent < commands->count && commands->items[sent]->is_ready) {
        send_to_store(accounts, commands->items[sent++]);
    }
    if (sent) {
        commands->count -= sent;
        memmove(commands->items, commands->items + sent, commands->count * sizeof(cw_errand *));
    }
    for (uint32_t i = 0, hashing = 0; i < commands->count && hashing < HASHED_AHEAD; i++) {
        cw_errand *command = commands->items[i];
        hashing += !command->is_ready;
        if (!command->is_ready && !command->job.owner) {
            cw_errand_hash(accounts, command);
        }
    }
}

void cw_accounts_take_change(cw_accounts *accounts, cw_account_kind kind, cw_bytes name) {
    cw_logins_note_change(accounts, name);
    if (kind == CW_ACCOUNT_DELETE) {
        cw_accounts_tell_scripts(accounts, (cw_account_message){.kind = kind, .name = name});
    } else if (kind == CW_ACCOUNT_RESET) {
        cw_guard_forgive(&accounts->guard, name);
    }
}

static void take_effect(cw_accounts *accounts, const cw_errand *command) {
    const cw_account_message *request = &command->request;
    const cw_accounts_config *config = &accounts->config;
    cw_accounts_take_change(accounts, request->kind, request->name);
    if (config->on_change &&
        (request->kind == CW_ACCOUNT_RESET || request->kind == CW_ACCOUNT_DELETE)) {
        config->on_change(config->context, request->kind, request->name);
    }
    if (request->kind == CW_ACCOUNT_CREATE) {
        cw_accounts_evict(accounts, request->name, CW_GUEST_EVICTED);
    } else if (request->kind == CW_ACCOUNT_DELETE) {
        cw_accounts_evict(accounts, request->name, CW_ACCOUNT_DELETED);
    } else if (request->kind == CW_ACCOUNT_BAN) {
        char *reason =
            cw_ban_text(end_of_ban(accounts, command), cw_accounts_date(accounts), request->text);
        cw_accounts_evict(accounts, request->name, reason);
        free(reason);
    }
}

void cw_command_take_reply(cw_accounts *accounts, cw_errand *command,
                           const cw_store_message *reply) {
    const char *name = (const char *)command->request.name.data;
    char *failure = NULL;
    if (reply->status == CW_STORE_OK) {
        take_effect(accounts, command);
    } else if (reply->status == CW_STORE_NOT_FOUND) {
        failure = cw_format("'%s' has no account", name);
    } else if (reply->status == CW_STORE_DUPLICATE) {
        failure = cw_format("'%s' has an account already", name);
    } else {
        failure = cw_format("%.*s", (int)reply->text.size, (const char *)reply->text.data);
    }
    cw_errand_finish(accounts, command, failure);
    free(failure);
}
