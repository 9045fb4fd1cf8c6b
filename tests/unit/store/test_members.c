/* Several writers: real members on PostgreSQL, and simulated ones otherwise. */
#include "server/store/members.h"
#include "server/store/roster.h"
#include "server/store/waiting.h"
#include "tests/unit/store/rig.h"
#include "tests/unit/store/tests.h"
#include "tests/unit/support/suite.h"

typedef struct club {
    rig *rig;
    cw_store *shared;
    cw_store *stores[3];
    cw_membership membership;
} club;

static cw_store *join(club *self) {
    return cw_store_open(&(cw_store_config){.schema = self->rig->schema,
                                            .log = &self->rig->log,
                                            .url = self->rig->url,
                                            .shared = self->shared,
                                            .membership = self->membership},
                         &self->rig->error);
}

static club open_club(cw_time lease) {
    bool is_real = getenv("CELLWRIGHT_TEST_POSTGRES");
    club self = {.rig = is_real ? rig_create() : rig_create_simulated(),
                 .membership = {4, 1, 10, lease}};
    if (is_real) {
        rig_close(self.rig);
    }
    self.shared = self.rig->store;
    for (size_t i = 0; i < CW_COUNT_OF(self.stores); i++) {
        self.stores[i] = join(&self);
        CU_ASSERT_PTR_NOT_NULL_FATAL(self.stores[i]);
    }
    self.rig->store = self.stores[0];
    return self;
}

static void close_members(club *self) {
    for (size_t i = 0; i < CW_COUNT_OF(self->stores); i++) {
        cw_store_close(self->stores[i]);
        self->stores[i] = NULL;
    }
    self->rig->store = self->shared;
}

static void close_club(club *self) {
    close_members(self);
    rig_free(self->rig);
}

/* The rig, speaking as that member. */
static rig *as(club *self, int index) {
    self->rig->store = self->stores[index];
    return self->rig;
}

static uint32_t id_of(const club *self, int index) {
    return cw_store_member(self->stores[index]);
}

static cw_roll call(club *self, int index, cw_roll_request request) {
    cw_roster *roster = cw_store_roster(self->stores[index]);
    cw_roll roll = {0};
    cw_roster_ask(roster, &request, 0);
    CU_ASSERT(cw_roster_take_answer(roster, &roll, PATIENCE));
    return roll;
}

/* A real member goes on renewing, so this may take more than one try. */
static void dismiss(club *self, int judge, int victim) {
    for (bool is_present = true; is_present;) {
        cw_roll roll = call(self, judge, (cw_roll_request){0});
        cw_roll_request verdict = {0};
        for (uint32_t i = 0; i < roll.members.count; i++) {
            if (roll.members.items[i].id == id_of(self, victim)) {
                cw_array_push(&verdict.dismissed, roll.members.items[i]);
            }
        }
        is_present = verdict.dismissed.count;
        cw_roll_free(&roll);
        roll = call(self, judge, verdict);
        cw_roll_free(&roll);
    }
}

static void put(rig *self, uint32_t holder, const char *name, const char *data) {
    TELL(self, .kind = CW_STORE_JOURNAL_PUT, .holder = holder, .name = TEXT(name),
         .data = TEXT(data));
}

/* The rows that a request gives, as "name=data;" each. */
static bool gives(rig *self, cw_store_message request, const char *expected) {
    cw_buffer text = {0};
    cw_store_message reply = ask(self, request);
    for (; reply.kind == CW_STORE_JOURNAL_PUT; reply = next_reply(self)) {
        cw_write_bytes(&text, reply.name.data, reply.name.size);
        cw_write_u8(&text, '=');
        cw_write_bytes(&text, reply.data.data, reply.data.size);
        cw_write_u8(&text, ';');
    }
    bool is_right = reply.status == CW_STORE_OK && is_text(cw_buffer_bytes(&text), expected);
    cw_buffer_free(&text);
    return is_right;
}

#define GIVES(self, expected, ...) CU_ASSERT(gives(self, (cw_store_message){__VA_ARGS__}, expected))

void test_the_journal_passes_from_heir_to_heir_with_rows_that_came_late(void) {
    club c = open_club(60 * CW_SECOND);
    uint32_t first = id_of(&c, 0), second = id_of(&c, 1);
    put(as(&c, 0), 0, "b\xff", "old");
    put(c.rig, 0, "a", "1");
    put(c.rig, 0, "b\xff", "2");
    put(c.rig, 0, "c", "gone");
    TELL(c.rig, .kind = CW_STORE_JOURNAL_DELETE, .name = TEXT("c"));
    put(c.rig, second, "a", "given");
    GIVES(c.rig, "a=1;b\xff=2;", .kind = CW_STORE_JOURNAL_LIST);
    GIVES(c.rig, "b\xff=2;", .kind = CW_STORE_JOURNAL_LIST, .name = TEXT("b"));
    CHECK_STATUS(as(&c, 1), CW_STORE_BUSY, .kind = CW_STORE_TAKE_OVER, .holder = first);

    dismiss(&c, 1, 0);
    GIVES(c.rig, "a=1;b\xff=2;", .kind = CW_STORE_TAKE_OVER, .holder = first);
    put(as(&c, 2), first, "late", "3");
    CHECK_STATUS(c.rig, CW_STORE_OK, .kind = CW_STORE_SYNC);
    cw_roll roll = call(&c, 1, (cw_roll_request){0});
    CU_ASSERT(roll.orphans.count == 1 && roll.orphans.items[0] == first);
    cw_roll_free(&roll);
    GIVES(as(&c, 1), "late=3;", .kind = CW_STORE_TAKE_OVER, .holder = first);

    dismiss(&c, 2, 1);
    GIVES(as(&c, 2), "a=1;b\xff=2;late=3;a=given;", .kind = CW_STORE_TAKE_OVER, .holder = second);
    TELL(c.rig, .kind = CW_STORE_JOURNAL_CLEAR, .holder = first);
    GIVES(c.rig, "a=given;", .kind = CW_STORE_JOURNAL_LIST);
    close_club(&c);
}

void test_a_claim_follows_its_entity_and_outlasts_its_holder(void) {
    club c = open_club(60 * CW_SECOND);
    int64_t moved = ask(c.rig, create_hero(c.rig, "moved")).id;
    int64_t restored = ask(c.rig, create_hero(c.rig, "restored")).id;
    int64_t lost = ask(c.rig, create_hero(c.rig, "lost")).id;
    CHECK_STATUS(c.rig, CW_STORE_OK, .kind = CW_STORE_ASSIGN, .id = moved, .epoch = 1,
                 .holder = id_of(&c, 2));
    as(&c, 1);
    CU_ASSERT_EQUAL(ask(c.rig, create_hero(c.rig, "lost")).status, CW_STORE_DUPLICATE);
    CU_ASSERT_EQUAL(ask(c.rig, set_number(c.rig, restored, GOLD, 7)).status, CW_STORE_OK);
    CHECK_STATUS(c.rig, CW_STORE_BUSY, .kind = CW_STORE_RECLAIM, .id = restored);

    dismiss(&c, 1, 0);
    CHECK_STATUS(c.rig, CW_STORE_BUSY, .kind = CW_STORE_LOAD, .id = lost);
    TELL(c.rig, .kind = CW_STORE_TAKE_OVER, .holder = id_of(&c, 0));
    CU_ASSERT_EQUAL(ASK(c.rig, .kind = CW_STORE_RECLAIM, .id = restored).epoch, 2);
    dismiss(&c, 2, 1); /* before it has freed the rest */
    TELL(as(&c, 2), .kind = CW_STORE_TAKE_OVER, .holder = id_of(&c, 1));
    TELL(c.rig, .kind = CW_STORE_ASSIGN, .id = restored, .epoch = 2);
    TELL(c.rig, .kind = CW_STORE_FREE_CLAIMS, .holder = id_of(&c, 1));
    CHECK_STATUS(c.rig, CW_STORE_STALE, .kind = CW_STORE_RECLAIM, .id = lost);
    CHECK_STATUS(c.rig, CW_STORE_OK, .kind = CW_STORE_LOAD, .id = lost);
    CHECK_STATUS(c.rig, CW_STORE_BUSY, .kind = CW_STORE_LOAD, .id = restored);
    CHECK_STATUS(c.rig, CW_STORE_BUSY, .kind = CW_STORE_LOAD, .id = moved);
    CU_ASSERT_EQUAL(stored_number(c.rig, restored, GOLD), 7);
    close_club(&c);
}

void test_members_that_write_one_row_at_once_lose_neither_part(void) {
    club c = open_club(60 * CW_SECOND);
    int64_t id = ask(c.rig, create_hero(c.rig, "shared")).id;
    for (int64_t round = 1; round <= 30; round++) {
        for (int i = 0; i < 2; i++) {
            tell(as(&c, i), set_number(c.rig, id, i ? GUILD : GOLD, round));
            cw_store_submit(c.rig->store, 0);
        }
        CU_ASSERT(cw_store_drain(c.stores[0], PATIENCE, &c.rig->error));
        CU_ASSERT_EQUAL(stored_number(c.rig, id, GUILD), round);
        CU_ASSERT_EQUAL(stored_number(c.rig, id, GOLD), round);
    }
    close_club(&c);
}

void test_a_dismissed_member_cannot_write(void) {
    club c = open_club(60 * CW_SECOND);
    int64_t id = ask(c.rig, create_hero(c.rig, "ann")).id;
    int64_t gold = stored_number(c.rig, id, GOLD);
    dismiss(&c, 1, 0);
    tell(c.rig, set_number(c.rig, id, GOLD, gold + 1));
    cw_time end = cw_steady_time() + PATIENCE;
    while (!cw_store_drain(c.stores[0], 20 * CW_MILLISECOND, &c.rig->error) &&
           !cw_store_get_stats(c.stores[0]).is_shut_out && cw_steady_time() < end) {
    }
    CU_ASSERT(cw_store_get_stats(c.stores[0]).is_shut_out);
    CU_ASSERT_EQUAL(stored_number(as(&c, 1), id, GOLD), gold);
    close_club(&c);
}

void test_a_stuck_commit_holds_up_neither_its_lease_nor_its_dismissal(void) {
    if (!getenv("CELLWRIGHT_TEST_POSTGRES")) {
        return; /* a simulated commit cannot be caught half way */
    }
    club c = open_club(60 * CW_SECOND);
    cw_sql *stuck = cw_postgres_open(c.rig->url, CW_SQL_SHARE, &c.rig->error);
    CU_ASSERT_PTR_NOT_NULL_FATAL(stuck);
    cw_sql_begin(stuck);
    CU_ASSERT_EQUAL(cw_members_fence(stuck, id_of(&c, 0)), 0);
    put(c.rig, 0, "a", "waits behind it");
    cw_store_submit(c.stores[0], 0);
    cw_roll roll = call(&c, 0, (cw_roll_request){0});
    CU_ASSERT_EQUAL(roll.outcome, CW_ROLL_PRESENT);
    cw_roll_free(&roll);

    dismiss(&c, 1, 0);
    CU_ASSERT_FALSE(cw_sql_commit(stuck));
    cw_sql_close(stuck);
    close_club(&c);
}

void test_a_verdict_fails_on_an_old_plan_or_after_a_renewal(void) {
    club c = open_club(60 * CW_SECOND);
    const struct {
        uint64_t known;
        bool dismisses, passes;
    } cases[] = {{0, true, false}, {0, false, true}, {0, false, false}, {1, false, true}};
    for (size_t i = 0; i < CW_COUNT_OF(cases); i++) {
        cw_roll roll = call(&c, 2, (cw_roll_request){0});
        cw_roll_request verdict = {.known_version = cases[i].known};
        cw_write_u8(&verdict.next_plan, (uint8_t)i);
        if (cases[i].dismisses) {
            cw_roll_entry entry = roll.members.items[2];
            entry.renewals--;
            cw_array_push(&verdict.dismissed, entry);
        }
        cw_roll_free(&roll);
        roll = call(&c, 0, verdict);
        CU_ASSERT_EQUAL(roll.has_passed_verdict, cases[i].passes);
        CU_ASSERT_EQUAL(roll.members.count, 3);
        CU_ASSERT_EQUAL(roll.version, (i + 1) / 2);
        cw_roll_free(&roll);
    }
    close_club(&c);
}

void test_a_misfit_is_refused_while_the_cluster_lives(void) {
    club c = open_club(CW_SECOND);
    int64_t id = ask(c.rig, create_hero(c.rig, "ann")).id;
    int64_t number = cw_store_cluster(c.stores[0]);
    CU_ASSERT_EQUAL(cw_store_cluster(c.stores[2]), number);
    c.membership.protocol++;
    CU_ASSERT_PTR_NULL(join(&c));
    CU_ASSERT_PTR_NOT_NULL(strstr(c.rig->error.message, "another protocol; stop all"));
    c.membership.protocol--;
    cw_property *mood = (cw_property *)&c.rig->schema->types[HERO].properties[MOOD];
    mood->flags ^= CW_TO_GHOSTS;
    CU_ASSERT_PTR_NULL(join(&c));
    CU_ASSERT_PTR_NOT_NULL(strstr(c.rig->error.message, "other entity definitions"));
    if (c.rig->url) {
        c.rig->store = NULL;
        CU_ASSERT_FALSE(rig_reopen(c.rig, NULL));
        close_members(&c);
        c.stores[0] = join(&c);
        CU_ASSERT_PTR_NOT_NULL_FATAL(c.stores[0]);
        CU_ASSERT_NOT_EQUAL(cw_store_cluster(c.stores[0]), number);
        CHECK_STATUS(as(&c, 0), CW_STORE_OK, .kind = CW_STORE_LOAD, .id = id);

        close_members(&c);
        CU_ASSERT_FATAL(rig_reopen(c.rig, NULL));
        CU_ASSERT_PTR_NULL(join(&c));
        CU_ASSERT_PTR_NOT_NULL(strstr(c.rig->error.message, "not part of a cluster"));
        CU_ASSERT(cw_store_new_id(c.rig->store) > id);
        CHECK_STATUS(c.rig, CW_STORE_OK, .kind = CW_STORE_LOAD, .id = id);
        rig_close(c.rig);
    }
    close_club(&c);
}
