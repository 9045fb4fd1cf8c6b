/* The service's errands, and the messages that move them on. */
#include "server/accounts/internal.h"

#include <sodium.h>

/* When a simulation starts: the year 2030. */
#define SIMULATED_DATE INT64_C(1893456000)

enum {
    MAX_LOGINS = 8192,
    MAX_COMMANDS = 65536,
};

cw_accounts *cw_accounts_create(const cw_accounts_config *config) {
    cw_accounts *accounts = cw_alloc(1, sizeof *accounts);
    accounts->config = *config;
    accounts->hasher = cw_hasher_create(config->read_date ? config->hash_threads : 0);
    cw_random fixed = {0};
    accounts->guard = cw_guard_of(config->registrations_per_hour,
                                  config->read_date ? (cw_entropy){0} : cw_entropy_seeded(&fixed));
    return accounts;
}

static void forget(cw_bytes bytes) {
    if (bytes.data) {
        sodium_memzero((uint8_t *)bytes.data, bytes.size);
        free((uint8_t *)bytes.data);
    }
}

void cw_errand_keep(cw_bytes *kept, cw_bytes bytes) {
    forget(*kept);
    *kept = (cw_bytes){(uint8_t *)cw_copy_bytes(bytes.data, bytes.size), bytes.size};
}

static void free_errand(cw_errand *errand) {
    if (errand) {
        forget(errand->request.name);
        forget(errand->request.secret);
        forget(errand->request.text);
        free(errand->ban);
        free(errand);
    }
}

void cw_accounts_free(cw_accounts *accounts) {
    if (!accounts) {
        return;
    }
    cw_hasher_free(accounts->hasher);
    for (uint32_t i = 0; i < accounts->slots.count; i++) {
        free_errand(accounts->slots.items[i]);
    }
    cw_guard_free(&accounts->guard);
    cw_array_free(&accounts->slots);
    cw_array_free(&accounts->free_slots);
    cw_array_free(&accounts->waiting);
    cw_array_free(&accounts->guesses);
    cw_array_free(&accounts->commands);
    cw_array_free(&accounts->departures);
    free(accounts);
}

void cw_account_line_free(cw_account_line *line) {
    cw_link_free(&line->requests);
    cw_link_free(&line->answers);
}

int64_t cw_accounts_date_at(const cw_accounts *accounts, cw_time now) {
    return accounts->config.read_date ? accounts->config.read_date()
                                      : SIMULATED_DATE + now / CW_SECOND;
}

static bool is_login(const cw_accounts *accounts, const cw_errand *errand) {
    return errand->line == accounts->config.gateway;
}

static cw_errand *create_errand(cw_accounts *accounts, cw_account_line *line,
                                const cw_account_message *request) {
    cw_errand *errand = cw_alloc(1, sizeof *errand);
    errand->line = line;
    errand->request = *request;
    errand->request.name = errand->request.secret = errand->request.text = (cw_bytes){0};
    cw_errand_keep(&errand->request.name, request->name);
    cw_errand_keep(&errand->request.secret, request->secret);
    cw_errand_keep(&errand->request.text, request->text);
    if (!accounts->free_slots.count) {
        cw_array_push(&accounts->free_slots, accounts->slots.count);
        cw_array_push(&accounts->slots, NULL);
    }
    errand->slot = cw_array_pop(&accounts->free_slots);
    accounts->slots.items[errand->slot] = errand;
    ++*(is_login(accounts, errand) ? &accounts->login_count : &accounts->command_count);
    return errand;
}

void cw_errand_finish(cw_accounts *accounts, cw_errand *errand, const char *failure) {
    cw_account_send(&errand->line->answers,
                    (cw_account_message){.kind = failure ? CW_ACCOUNT_FAILED : CW_ACCOUNT_DONE,
                                         .id = errand->request.id,
                                         .name = errand->request.name,
                                         .text = cw_bytes_of_text(failure ? failure : "")});
    --*(is_login(accounts, errand) ? &accounts->login_count : &accounts->command_count);
    accounts->slots.items[errand->slot] = NULL;
    cw_array_push(&accounts->free_slots, errand->slot);
    free_errand(errand);
}

void cw_errand_ask_store(cw_accounts *accounts, const cw_errand *errand, cw_store_message request) {
    request.port = CW_STORE_ACCOUNTS;
    request.ticket = errand->slot + UINT64_C(1);
    request.name = request.name.size ? request.name : errand->request.name;
    cw_store_send(accounts->config.store, &request);
}

void cw_errand_hash(cw_accounts *accounts, cw_errand *errand) {
    errand->job.password = errand->request.secret;
    errand->job.owner = errand;
    cw_hasher_submit(accounts->hasher, &errand->job);
}

void cw_accounts_tell_scripts(cw_accounts *accounts, cw_account_message message) {
    for (size_t i = 0; i < CW_MAX_SCRIPT_LINES; i++) {
        if (accounts->config.scripts[i]) {
            cw_account_send(&accounts->config.scripts[i]->answers, message);
        }
    }
}

static void tell_gateway_to_evict(const cw_accounts *accounts, cw_bytes name, cw_bytes reason) {
    if (accounts->config.gateway) {
        cw_account_send(
            &accounts->config.gateway->answers,
            (cw_account_message){.kind = CW_ACCOUNT_EVICT, .name = name, .text = reason});
    }
}

void cw_accounts_evict(cw_accounts *accounts, cw_bytes name, const char *reason) {
    tell_gateway_to_evict(accounts, name, cw_bytes_of_text(reason));
    if (accounts->config.on_evict) {
        accounts->config.on_evict(accounts->config.context, name, reason);
    }
}

void cw_accounts_take_eviction(cw_accounts *accounts, cw_bytes name, cw_bytes reason) {
    cw_logins_note_change(accounts, name);
    tell_gateway_to_evict(accounts, name, reason);
}

static void take_request(cw_accounts *accounts, cw_account_line *line,
                         const cw_account_message *request) {
    if (request->kind == CW_ACCOUNT_LEFT) {
        cw_array_push(&accounts->departures, request->id);
        return;
    }
    cw_errand *errand = create_errand(accounts, line, request);
    if (!is_login(accounts, errand) && accounts->command_count > MAX_COMMANDS) {
        cw_errand_finish(accounts, errand, "too many changes to accounts are waiting");
    } else if (!is_login(accounts, errand)) {
        cw_command_begin(accounts, errand);
    } else if (accounts->login_count > MAX_LOGINS && request->kind != CW_ACCOUNT_RESUME) {
        cw_errand_finish(accounts, errand, "too many logins are waiting; try again later");
    } else {
        cw_login_begin(accounts, errand);
    }
}

static void read_line(cw_accounts *accounts, cw_account_line *line) {
    for (cw_account_message request; line && cw_account_receive(&line->requests, &request);) {
        take_request(accounts, line, &request);
        cw_account_wipe(&request);
    }
}

static void read_store(cw_accounts *accounts) {
    cw_store_message reply;
    while (cw_store_receive(accounts->config.store, CW_STORE_ACCOUNTS, &reply)) {
        cw_errand *errand = accounts->slots.items[reply.ticket - 1];
        (is_login(accounts, errand) ? cw_login_take_reply : cw_command_take_reply)(accounts, errand,
                                                                                   &reply);
    }
}

static void take_hashes(cw_accounts *accounts, cw_hash_job *job) {
    while (job) {
        cw_errand *errand = job->owner;
        job = job->next;
        if (is_login(accounts, errand)) {
            cw_login_take_hash(accounts, errand);
        } else {
            errand->is_ready = true;
        }
    }
}

/* Scripts hear of a departure a tick late, so that onLogout can still ask how the player came. */
static void announce_departures(cw_accounts *accounts) {
    for (uint32_t i = 0; i < accounts->departures.count; i++) {
        cw_accounts_tell_scripts(accounts, (cw_account_message){
                                               .kind = CW_ACCOUNT_LEFT,
                                               .id = accounts->departures.items[i],
                                           });
    }
    accounts->departures.count = 0;
}

void cw_accounts_update(cw_accounts *accounts, cw_time now) {
    accounts->now = now;
    cw_guard_update(&accounts->guard, now);
    announce_departures(accounts);
    for (size_t i = 0; i < CW_MAX_SCRIPT_LINES; i++) {
        read_line(accounts, accounts->config.scripts[i]);
    }
    read_line(accounts, accounts->config.gateway);
    /* Taken first, so that even a simulation's hash lasts a tick, in which its account may change.
     */
    cw_hash_job *hashes = cw_hasher_take(accounts->hasher);
    read_store(accounts);
    take_hashes(accounts, hashes);
    cw_commands_advance(accounts);
    cw_logins_advance(accounts);
}
