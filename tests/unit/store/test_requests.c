#include "common/source/files.h"
#include "tests/unit/store/rig.h"
#include "tests/unit/store/tests.h"

void test_each_role_writes_its_own_part_and_both_outlast_the_server(void) {
    rig *self = rig_create();
    int64_t id = ask(self, create_hero(self, "ann")).id;
    CU_ASSERT_EQUAL(stored_number(self, id, GOLD), 5);
    CU_ASSERT_EQUAL(ASK(self, .kind = CW_STORE_PEEK, .id = id).parts[CW_ROLE_BASE].size, 0);
    tell(self, set_number(self, id, GUILD, 9));
    /* The record: id, epoch, type; the state "xy"; gold 21; the end. */
    const uint8_t record[] = {(uint8_t)id, 1, HERO, 1, 2, 'x', 'y', 2 + GOLD, 1, 42, 0};
    CHECK_STATUS(self, CW_STORE_OK, .kind = CW_STORE_PATCH, .data = {record, sizeof record});
    REQUIRE(rig_reopen(self, NULL));
    CU_ASSERT_EQUAL(stored_number(self, id, GUILD), 9);
    CU_ASSERT(
        is_text(ASK(self, .kind = CW_STORE_PEEK, .id = id).parts[CW_ROLE_CELL], "\2xy\3ann*"));
    CHECK_STATUS(self, CW_STORE_NOT_FOUND, .kind = CW_STORE_LOAD, .id = id, .type = CHEST);
    CHECK_STATUS(self, CW_STORE_OK, .kind = CW_STORE_DELETE, .id = id);
    REQUIRE(rig_reopen(self, NULL));
    CU_ASSERT_EQUAL(stored_number(self, id, GOLD), -1);
    CU_ASSERT_EQUAL(cw_store_new_id(self->store), id + 1);
    CU_ASSERT_EQUAL(rig_sql(self, "SELECT count(*) FROM cw_keys"), 0);
    rig_free(self);
}

void test_F34_a_row_is_live_once_and_an_older_holder_cannot_write(void) {
    rig *self = rig_create();
    int64_t id = ask(self, create_hero(self, "ann")).id;
    CHECK_STATUS(self, CW_STORE_BUSY, .kind = CW_STORE_LOAD, .id = id);
    CHECK_STATUS(self, CW_STORE_BUSY, .kind = CW_STORE_DELETE, .id = id);
    cw_store_message last = set_number(self, id, GOLD, 33);
    last.kind = CW_STORE_RELEASE;
    tell(self, last);
    cw_store_message loaded = ASK(self, .kind = CW_STORE_LOAD, .id = id);
    CU_ASSERT_EQUAL(loaded.epoch, 2);
    CU_ASSERT(cw_same_bytes(loaded.parts[CW_ROLE_CELL], (cw_bytes){(uint8_t *)"\0\3annB", 6}));
    CU_ASSERT_EQUAL(ask(self, set_number(self, id, GOLD, 1)).status, CW_STORE_STALE);
    CHECK_STATUS(self, CW_STORE_STALE, .kind = CW_STORE_DELETE, .id = id, .epoch = 1);
    CU_ASSERT_EQUAL(stored_number(self, id, GOLD), 33);
    REQUIRE(rig_reopen(self, NULL));
    CHECK_STATUS(self, CW_STORE_STALE, .kind = CW_STORE_WRITE, .id = id, .epoch = 2);
    CU_ASSERT_EQUAL(ASK(self, .kind = CW_STORE_LOAD, .id = id).epoch, 3);
    rig_free(self);
}

void test_identifiers_are_unique_and_follow_their_property(void) {
    rig *self = rig_create();
    int64_t ann = ask(self, create_hero(self, "ann")).id;
    int64_t bob = ask(self, create_hero(self, "bob")).id;
    cw_store_message twin = create_hero(self, "ann");
    twin.name = TEXT("login");
    CU_ASSERT_EQUAL(ask(self, twin).status, CW_STORE_DUPLICATE);
    CU_ASSERT_EQUAL(stored_number(self, twin.id, GOLD), -1);
    CU_ASSERT_EQUAL(rig_sql(self, "SELECT count(*) FROM cw_keys"), 2);

    cw_store_message clash = set_nick(self, bob, "ann");
    clash.parts[CW_ROLE_BASE] = set_number(self, bob, GUILD, 4).parts[CW_ROLE_BASE];
    clash.property = GOLD;
    cw_store_message refusal = ask(self, clash);
    CU_ASSERT(refusal.status == CW_STORE_DUPLICATE && refusal.property == NICK);
    CU_ASSERT(is_text(refusal.text, "another Hero has the same nick"));
    CU_ASSERT_EQUAL(stored_number(self, bob, GUILD), 4);
    CU_ASSERT_EQUAL(id_of_nick(self, "bob"), bob);

    char long_nick[9000] = "";
    for (size_t i = 0; i + 1 < sizeof long_nick; i++) {
        long_nick[i] = (char)('!' + i * i / 7 % 90);
    }
    tell(self, set_nick(self, ann, long_nick));
    tell(self, set_nick(self, bob, "ann"));
    CU_ASSERT_EQUAL(id_of_nick(self, long_nick), ann);
    CU_ASSERT_EQUAL(id_of_nick(self, "ann"), bob);
    CU_ASSERT_EQUAL(id_of_nick(self, "bob"), 0);
    CU_ASSERT_EQUAL(ask(self, create_hero(self, "")).status, CW_STORE_OK);
    CU_ASSERT_EQUAL(ask(self, create_hero(self, "")).status, CW_STORE_OK);
    rig_free(self);
}

void test_rows_are_found_by_name_by_index_and_at_start(void) {
    rig *self = rig_create();
    const char *const names[] = {"a'); DROP TABLE cw_keys; --", "é $1", "c"};
    for (int64_t id = 1; id <= 3; id++) {
        cw_store_message request = create_hero(self, "");
        request.name = TEXT(names[id - 1]);
        request.auto_load = id == 1 ? CW_AUTO_LOAD_UNCHANGED : CW_AUTO_LOAD_ON;
        tell(self, request);
        tell(self, set_number(self, id, GUILD, id % 2));
    }
    CHECK_STATUS(self, CW_STORE_OK, .kind = CW_STORE_SYNC);
    REQUIRE(rig_reopen(self, NULL));
    CU_ASSERT(is_text(
        ASK(self, .kind = CW_STORE_LOOK_UP, .property = GUILD, .data = TEXT("\2")).data, "\1\3"));
    CHECK_STATUS(self, CW_STORE_INVALID, .kind = CW_STORE_LOOK_UP, .property = GOLD);
    CU_ASSERT_EQUAL(
        ASK(self, .kind = CW_STORE_PEEK, .property = CW_STORE_BY_NAME, .name = TEXT(names[0])).id,
        1);
    CU_ASSERT_EQUAL(
        ASK(self, .kind = CW_STORE_LOAD, .property = CW_STORE_BY_NAME, .name = TEXT(names[2])).id,
        3);
    cw_store_message first = ASK(self, .kind = CW_STORE_AUTO_LOAD);
    CU_ASSERT(first.kind == CW_STORE_LOAD && first.id == 2 && is_text(first.name, names[1]));
    CU_ASSERT_EQUAL(next_reply(self).kind, CW_STORE_AUTO_LOAD);
    CHECK_STATUS(self, CW_STORE_BUSY, .kind = CW_STORE_LOAD, .id = 2);
    rig_free(self);
}

void test_joined_requests_are_stored_together_or_not_at_all(void) {
    for (int64_t epoch = 7; epoch > 0; epoch -= 6) {
        rig *self = rig_create();
        int64_t ann = ask(self, create_hero(self, "ann")).id;
        int64_t bob = ask(self, create_hero(self, "bob")).id;
        cw_store_message run[] = {set_number(self, ann, GOLD, 0), set_nick(self, ann, "poor"),
                                  create_hero(self, "ann"), set_number(self, bob, GOLD, 10)};
        run[3].epoch = epoch;
        bool is_sound = epoch == CW_STORE_FIRST_EPOCH;
        for (size_t i = 0; i < CW_COUNT_OF(run); i++) {
            run[i].is_joined = i > 0;
            run[i].ticket = i + 1;
            tell(self, run[i]);
        }
        CU_ASSERT(cw_store_drain(self->store, PATIENCE, NULL));
        for (size_t i = 0; i < CW_COUNT_OF(run); i++) {
            cw_store_message reply = next_reply(self);
            CU_ASSERT_EQUAL(reply.ticket, i + 1);
            CU_ASSERT_EQUAL(reply.status, is_sound ? CW_STORE_OK
                                          : i == 3 ? CW_STORE_STALE
                                                   : CW_STORE_ABORTED);
        }
        CU_ASSERT_EQUAL(stored_number(self, ann, GOLD), is_sound ? 0 : 5);
        CU_ASSERT_EQUAL(stored_number(self, bob, GOLD), is_sound ? 10 : 5);
        CU_ASSERT_EQUAL(id_of_nick(self, "ann"), is_sound ? run[2].id : ann);
        CU_ASSERT_EQUAL(id_of_nick(self, "poor"), is_sound ? ann : 0);
        /* Nothing that builds on a refused run is stored, and another's claim stands. */
        CU_ASSERT_EQUAL(ask(self, set_number(self, ann, GOLD, 1)).status,
                        is_sound ? CW_STORE_OK : CW_STORE_STALE);
        CU_ASSERT_EQUAL(ask(self, set_number(self, bob, GOLD, 1)).status, CW_STORE_OK);
        rig_free(self);
    }
}

void test_a_malformed_request_is_refused_and_blocks_nothing(void) {
    rig *self = rig_create();
    int64_t id = ask(self, create_hero(self, "ann")).id;
    const cw_bytes names[] = {TEXT("\xff"), {(const uint8_t *)"a\0b", 3}};
    for (size_t i = 0; i < CW_COUNT_OF(names); i++) {
        CHECK_STATUS(self, CW_STORE_INVALID, .kind = CW_STORE_ACCOUNT_GET, .name = names[i]);
    }
    CHECK_STATUS(self, CW_STORE_INVALID, .kind = CW_STORE_WRITE, .id = id, .epoch = 1,
                 .parts[CW_ROLE_CELL] = TEXT("\1x\77a"));
    CHECK_STATUS(self, CW_STORE_INVALID, .kind = CW_STORE_CREATE, .id = id);
    CHECK_STATUS(self, CW_STORE_INVALID, .kind = CW_STORE_LOAD, .type = 99);
    CU_ASSERT_EQUAL(ask(self, set_number(self, id, MOOD, 1)).status, CW_STORE_INVALID);
    CU_ASSERT_EQUAL(stored_number(self, id, GOLD), 5);
    rig_free(self);
}

void test_accounts_tokens_and_blobs(void) {
    rig *self = rig_create();
    cw_bytes ann = TEXT("ann");
    CHECK_STATUS(self, CW_STORE_NOT_FOUND, .kind = CW_STORE_ACCOUNT_SET_HASH, .name = ann);
    TELL(self, .kind = CW_STORE_ACCOUNT_CREATE, .name = ann, .data = TEXT("old"));
    CHECK_STATUS(self, CW_STORE_DUPLICATE, .kind = CW_STORE_ACCOUNT_CREATE, .name = ann);
    TELL(self, .kind = CW_STORE_ACCOUNT_SET_HASH, .name = ann, .data = TEXT("new"));
    TELL(self, .kind = CW_STORE_ACCOUNT_SET_BAN, .name = ann, .time = INT64_MAX, .text = TEXT("x"));
    TELL(self, .kind = CW_STORE_BLOB_PUT, .name = TEXT("a"), .data = TEXT("first"));
    TELL(self, .kind = CW_STORE_BLOB_PUT, .name = TEXT("a"), .data = TEXT("\xff"));
    TELL(self, .kind = CW_STORE_BLOB_PUT, .name = TEXT("B"));
    CHECK_STATUS(self, CW_STORE_OK, .kind = CW_STORE_TOKEN_USE, .name = ann, .time = 100);
    REQUIRE(rig_reopen(self, NULL));

    cw_store_message got =
        ASK(self, .kind = CW_STORE_ACCOUNT_GET, .name = ann, .port = CW_STORE_ACCOUNTS);
    CU_ASSERT(is_text(got.data, "new") && got.time == INT64_MAX && is_text(got.text, "x"));
    CHECK_STATUS(self, CW_STORE_OK, .kind = CW_STORE_ACCOUNT_DELETE, .name = ann);
    CHECK_STATUS(self, CW_STORE_NOT_FOUND, .kind = CW_STORE_ACCOUNT_GET, .name = ann);
    CHECK_STATUS(self, CW_STORE_DUPLICATE, .kind = CW_STORE_TOKEN_USE, .name = ann, .now = 100);
    CHECK_STATUS(self, CW_STORE_OK, .kind = CW_STORE_TOKEN_USE, .name = ann, .now = 101);
    CU_ASSERT(is_text(ASK(self, .kind = CW_STORE_BLOB_GET, .name = TEXT("a")).data, "\xff"));
    CU_ASSERT(is_text(ASK(self, .kind = CW_STORE_BLOB_LIST).data, "\1B\1a"));
    CHECK_STATUS(self, CW_STORE_OK, .kind = CW_STORE_BLOB_DELETE, .name = TEXT("a"));
    CHECK_STATUS(self, CW_STORE_NOT_FOUND, .kind = CW_STORE_BLOB_GET, .name = TEXT("a"));
    rig_free(self);
}

void test_two_servers_share_neither_a_folder_nor_a_database(void) {
    rig *self = rig_create();
    cw_store_config config = {.schema = self->schema, .folder = self->folder};
    CU_ASSERT_PTR_NULL(cw_store_open(&config, &self->error));
    CU_ASSERT_PTR_NOT_NULL(strstr(self->error.message, "in use by another server"));
    if (self->url) {
        config.folder = cw_join_path(&self->arena, self->folder, "other");
        config.url = self->url;
        CU_ASSERT_PTR_NULL(cw_store_open(&config, &self->error));
        CU_ASSERT_PTR_NOT_NULL(strstr(self->error.message, "another server is using"));
    }
    CU_ASSERT_EQUAL(ask(self, create_hero(self, "ann")).status, CW_STORE_OK);
    rig_free(self);
}
