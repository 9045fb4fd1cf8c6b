/* Accounts, the store, and a cluster's plan and letters. */
#include <stdio.h>

#include "server/accounts/accounts.h"
#include "server/accounts/guard.h"
#include "server/cluster/courier.h"
#include "server/cluster/planner.h"
#include "tests/limits/page.h"
#include "tests/unit/store/rig.h"

#define SECRET "a secret of thirty-two bytes, or so\n"

static void test_token_keys(void) {
    cw_token_keys keys;
    BOTH_SIDES(count, is_within, "Keys for tokens") {
        char *text = repeated("", SECRET, count, "");
        CU_ASSERT_EQUAL(cw_token_keys_parse("keys", text, &keys, NULL), is_within);
        free(text);
    }
    BOTH_SIDES(size, is_within, "A shared secret for tokens") {
        char *text = repeated("", "x", size, "\n");
        CU_ASSERT_EQUAL(cw_token_keys_parse("keys", text, &keys, NULL), is_within);
        free(text);
    }
    rig *self = rig_create();
    char *path = cw_format("%s/keys", self->folder);
    BOTH_SIDES(size, is_within, "A file of keys for tokens") {
        FILE *file = fopen(path, "w");
        CU_ASSERT(file && fprintf(file, "%-*s", (int)size, SECRET "#") > 0 && !fclose(file));
        CU_ASSERT_EQUAL(cw_token_keys_load(path, &keys, NULL), is_within);
    }
    remove(path);
    free(path);
    rig_free(self);
}

static uint32_t count_wrong_guesses(bool has_one_name) {
    cw_guard guard = cw_guard_of(1, (cw_entropy){0});
    uint32_t count = 0;
    for (; count < 100; count++) {
        uint8_t name = has_one_name ? 0 : (uint8_t)count;
        cw_guess guess = cw_guard_guess(&guard, (cw_bytes){&name, 1}, &(cw_address){.version = 4});
        if (cw_guard_begin(&guard, guess) != CW_GUARD_GO) {
            break;
        }
        cw_guard_end(&guard, guess, true);
    }
    cw_guard_free(&guard);
    return count;
}

static void test_wrong_passwords(void) {
    CU_ASSERT_EQUAL(count_wrong_guesses(false), limit("Wrong passwords from an address"));
    CU_ASSERT_EQUAL(count_wrong_guesses(true), limit("Wrong passwords for a name"));
}

/* Sends one too many, while the store answers nothing and no thread checks passwords. */
static void check_waiting(cw_account_kind kind, uint32_t most) {
    rig *self = rig_create_simulated();
    cw_account_line line = {0};
    bool is_login = kind == CW_ACCOUNT_PASSWORD;
    cw_accounts *accounts = cw_accounts_create(&(cw_accounts_config){
        .store = self->store,
        .gateway = is_login ? &line : NULL,
        .scripts = {is_login ? NULL : &line},
        .registrations_per_hour = 1,
    });
    for (uint32_t id = 1; id <= most + 1; id++) {
        cw_account_send(&line.requests,
                        (cw_account_message){.kind = kind, .id = id, .name = TEXT("ann")});
    }
    cw_accounts_update(accounts, 0);
    cw_account_message answer;
    CU_ASSERT(cw_account_receive(&line.answers, &answer) && answer.kind == CW_ACCOUNT_FAILED &&
              answer.id == most + 1);
    cw_time patience = limit("A password's wait to be checked") * CW_SECOND;
    cw_accounts_update(accounts, patience - 1);
    CU_ASSERT_FALSE(cw_account_receive(&line.answers, &answer));
    cw_accounts_update(accounts, patience);
    CU_ASSERT_EQUAL(cw_account_receive(&line.answers, &answer), is_login);
    cw_accounts_free(accounts);
    cw_account_line_free(&line);
    rig_free(self);
}

static void test_what_waits_for_accounts(void) {
    check_waiting(CW_ACCOUNT_PASSWORD, limit("Logins waiting for their accounts"));
    check_waiting(CW_ACCOUNT_UNBAN, limit("Scripts' changes to accounts that are waiting"));
}

static void test_the_store(void) {
    rig *self = rig_create();
    BOTH_SIDES(size, is_within, "A name in the store") {
        char *name = repeated("", "x", size, "");
        CHECK_STATUS(self, is_within ? CW_STORE_OK : CW_STORE_INVALID, .kind = CW_STORE_BLOB_PUT,
                     .name = TEXT(name));
        free(name);
    }
    uint32_t most = limit("Entities that a look-up gives"), count = 0;
    ask(self, create_hero(self, "ann"));
    ask(self, set_number(self, 1, GUILD, 0));
    char *copy_key =
        cw_format("WITH RECURSIVE ids(n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM ids LIMIT %u) "
                  "INSERT INTO cw_keys (type, property, value, tie, id) SELECT type, property, "
                  "value, n, n FROM cw_keys, ids WHERE property = 'guild'",
                  most);
    rig_sql(self, copy_key);
    cw_buffer guild = {0};
    cw_value_encode(self->schema->types[HERO].properties[GUILD].type,
                    &(cw_value){.kind = CW_VALUE_INT}, &guild);
    cw_reader ids = cw_reader_of(ASK(self, .kind = CW_STORE_LOOK_UP, .type = HERO,
                                     .property = GUILD, .data = cw_buffer_bytes(&guild))
                                     .data);
    for (; ids.left; count++) {
        cw_read_varint(&ids);
    }
    CU_ASSERT_EQUAL(count, most);
    cw_buffer_free(&guild);
    free(copy_key);
    rig_free(self);
}

/* Gives the bytes that wait for the store afterwards. */
static size_t put_blob(rig *self, size_t size) {
    cw_bytes data = {cw_alloc(size, 1), size};
    TELL(self, .kind = CW_STORE_BLOB_PUT, .name = TEXT("a"), .data = data);
    cw_store_submit(self->store, 0);
    free((void *)data.data);
    return cw_store_get_stats(self->store).backlog;
}

static void test_what_waits_for_the_store(void) {
    size_t most = limit("Changes waiting for the store");
    for (size_t size = most - 1; size <= most; size++) {
        rig *self = rig_create_simulated();
        cw_store_set_delay(self->store, CW_SECOND);
        size_t half = put_blob(self, most / 2), envelope = half - most / 2;
        CU_ASSERT_EQUAL(put_blob(self, size - half - envelope), size);
        TELL(self, .kind = CW_STORE_LOAD, .id = 1, .ticket = 1);
        cw_store_submit(self->store, 0);
        cw_store_poll(self->store, 0);
        CU_ASSERT_EQUAL(next_reply(self).status == CW_STORE_UNAVAILABLE, size == most);
        rig_free(self);
    }
}

static void test_a_request_to_the_store(void) {
    BOTH_SIDES(size, is_within, "One request to the store") {
        rig *self = rig_create_simulated();
        cw_bytes data = {cw_alloc(size, 1), size};
        CHECK_STATUS(self, is_within ? CW_STORE_OK : CW_STORE_INVALID, .kind = CW_STORE_BLOB_PUT,
                     .name = TEXT("a"), .data = data);
        free((void *)data.data);
        rig_free(self);
    }
}

static bool is_elsewhere(void *context, uint32_t id) {
    (void)context, (void)id;
    return false;
}

static void test_letters(void) {
    BOTH_SIDES(size, is_within, "Letters waiting for their addressees") {
        cw_plan plan = {0};
        cw_courier *courier = cw_courier_create(
            &(cw_courier_config){1, CW_DUTY_CELL, .plan = &plan, .is_here = is_elsewhere});
        cw_courier_set_recovering(courier, true);
        cw_bytes body = {cw_alloc(size, 1), size};
        cw_courier_send(courier, 7, 0, body);
        CU_ASSERT_EQUAL(cw_courier_get_stats(courier)->dropped, !is_within);
        cw_courier_send(courier, 8, 0, (cw_bytes){body.data, 1});
        CU_ASSERT_EQUAL(cw_courier_get_stats(courier)->dropped, 1);
        free((void *)body.data);
        cw_courier_destroy(courier);
    }
}

static void test_the_plan(void) {
    uint32_t members = limit("Members"), regions = limit("Regions"), given = 0;
    cw_report *reports = cw_alloc(members + 1, sizeof *reports);
    for (uint32_t i = 0; i <= members; i++) {
        reports[i].id = i + 1;
        reports[i].duties = i <= regions ? CW_DUTY_CELL : CW_DUTY_GATEWAY;
    }
    cw_plan plan = {0}, copy = {0};
    cw_plan_revise(&plan, reports, members + 1, &(cw_policy){.balance_interval = 10});
    cw_buffer bytes = {0};
    cw_plan_write(&plan, &bytes);
    CU_ASSERT(cw_plan_read(&copy, cw_buffer_bytes(&bytes)));
    for (uint32_t i = 0; i < copy.partition.count; i++) {
        given += copy.partition.items[i].cell != 0;
    }
    CU_ASSERT(copy.peers.count == members && given == regions);
    cw_buffer_free(&bytes);
    cw_plan_free(&plan);
    cw_plan_free(&copy);
    free(reports);
}

CW_TEST_MAIN(CW_TEST(test_token_keys), CW_TEST(test_wrong_passwords),
             CW_TEST(test_what_waits_for_accounts), CW_TEST(test_the_store),
             CW_TEST(test_what_waits_for_the_store), CW_TEST(test_a_request_to_the_store),
             CW_TEST(test_letters), CW_TEST(test_the_plan))
