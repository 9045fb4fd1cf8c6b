#include <sqlite3.h>
#include <stdio.h>

#include "common/source/files.h"
#include "server/store/tables.h"
#include "tests/unit/store/rig.h"
#include "tests/unit/store/tests.h"

void test_a_backup_of_a_running_store_restores_it(void) {
    enum {
        ROWS = 2500
    }; /* more than a page */
    rig *self = rig_create();
    const char *file = cw_join_path(&self->arena, self->folder, "backup");
    for (int i = 0; i < ROWS; i++) {
        tell(self, create_hero(self, i ? "" : "ann"));
    }
    CHECK_STATUS(self, CW_STORE_OK, .kind = CW_STORE_ACCOUNT_CREATE, .name = TEXT("ann"));
    cw_transfer transfer = {.place = rig_place(self)};
    CU_ASSERT(cw_store_back_up(&transfer, file, &self->error));
    CU_ASSERT(transfer.entities == ROWS && transfer.accounts == 1);
    CU_ASSERT_FALSE(cw_store_back_up(&transfer, file, &self->error));
    tell(self, set_number(self, ROWS, GOLD, 99));
    int64_t late = ask(self, create_hero(self, "bob")).id;

    transfer.may_replace = true;
    CU_ASSERT_FALSE(cw_store_restore(&transfer, file, &self->error));
    rig_close(self);
    CU_ASSERT_FALSE(cw_store_restore(&(cw_transfer){.place = rig_place(self)}, file, &self->error));
    CU_ASSERT_FALSE(cw_store_restore(&transfer, "README.md", &self->error));
    CU_ASSERT_EQUAL(rig_sql(self, "SELECT count(*) FROM cw_entities"), ROWS + 1);
    CU_ASSERT(cw_store_restore(&transfer, file, &self->error));
    REQUIRE(rig_reopen(self, NULL));
    CU_ASSERT_EQUAL(stored_number(self, ROWS, GOLD), 5);
    CU_ASSERT(id_of_nick(self, "ann") == 1 && id_of_nick(self, "bob") == 0);
    CHECK_STATUS(self, CW_STORE_OK, .kind = CW_STORE_LOAD, .id = 1);
    CU_ASSERT(cw_store_new_id(self->store) > late);
    rig_free(self);
}

static void restore_fixture(rig *self, int format) {
    char *dump_path = cw_format("tests/unit/store/fixtures/format-%d.sql", format);
    const char *file = cw_join_path(&self->arena, self->folder, "fixture");
    cw_buffer dump = {0};
    CU_ASSERT(cw_read_regular_file(dump_path, 1 << 20, &dump, NULL));
    cw_write_u8(&dump, 0);
    sqlite3 *db;
    sqlite3_open(file, &db);
    CU_ASSERT_EQUAL(sqlite3_exec(db, (const char *)dump.data, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(db);
    rig_close(self);
    if (self->url) {
        CU_ASSERT(cw_store_restore(&(cw_transfer){.place = rig_place(self)}, file, NULL));
    } else {
        CU_ASSERT_EQUAL(rename(file, cw_join_path(&self->arena, self->folder, "store.sqlite")), 0);
    }
    cw_buffer_free(&dump);
    free(dump_path);
}

/* In each, Hero's guild was removed earlier, and the chest's counts are of a wider type. */
void test_a_fixture_of_each_format_opens(void) {
    for (int format = 1; format <= CW_STORE_FORMAT; format++) {
        rig *self = rig_create();
        restore_fixture(self, format);
        REQUIRE(rig_reopen(self, NULL));
        CU_ASSERT_EQUAL(id_of_nick(self, "Ann"), 1);
        CU_ASSERT(stored_number(self, 1, GOLD) == 250 && stored_number(self, 1, GUILD) == 12);
        CHECK_STATUS(self, CW_STORE_OK, .kind = CW_STORE_LOAD, .property = CW_STORE_BY_NAME,
                     .name = TEXT("ann"));
        CU_ASSERT(
            is_text(ASK(self, .kind = CW_STORE_AUTO_LOAD).parts[CW_ROLE_CELL], "\1s\1\4rope\310"));
        next_reply(self);
        CU_ASSERT(
            is_text(ASK(self, .kind = CW_STORE_ACCOUNT_GET, .name = TEXT("ann")).data, "hash"));
        CU_ASSERT(
            is_text(ASK(self, .kind = CW_STORE_BLOB_GET, .name = TEXT("keep")).data, "saved"));
        CHECK_STATUS(self, CW_STORE_DUPLICATE, .kind = CW_STORE_TOKEN_USE, .name = TEXT("used"));
        CU_ASSERT_EQUAL(cw_store_new_id(self->store), 3);
        rig_free(self);
    }
}

void test_a_newer_format_is_refused(void) {
    rig *self = rig_create();
    rig_sql(self, "UPDATE cw_store SET format = format + 1");
    CU_ASSERT_FALSE(rig_reopen(self, NULL));
    CU_ASSERT_PTR_NOT_NULL(strstr(self->error.message, "newer than this version's"));
    CU_ASSERT_EQUAL(rig_sql(self, "SELECT run FROM cw_store"), 1);
    rig_free(self);
}
