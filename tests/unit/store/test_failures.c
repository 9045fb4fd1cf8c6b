/* Real failures: a file that cannot grow, and a database that drops and refuses connections. */
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>

#include "server/store/engine.h"
#include "tests/unit/store/rig.h"
#include "tests/unit/store/tests.h"

#define END_SESSIONS                                                                               \
    "SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity WHERE datname = 'world'"

static void limit_file_size(rlim_t size) {
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    limit.rlim_cur = size < limit.rlim_max ? size : limit.rlim_max;
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &limit);
}

static void start_outage(const rig *self) {
    if (self->url) {
        rig_server_sql("ALTER DATABASE world ALLOW_CONNECTIONS false");
        rig_server_sql("SELECT count(pg_terminate_backend(pid, 60000)) FROM pg_stat_activity WHERE "
                       "datname = 'world'");
    } else {
        fflush(stdout);
        limit_file_size(0);
    }
}

static void end_outage(const rig *self) {
    if (self->url) {
        rig_server_sql("ALTER DATABASE world ALLOW_CONNECTIONS true");
    } else {
        limit_file_size(RLIM_INFINITY);
    }
}

static cw_store_message await_reply(rig *self) {
    cw_store_message reply = {0};
    for (int i = 0; i < 60000 && !cw_store_receive(self->store, CW_STORE_CELL, &reply); i++) {
        cw_store_submit(self->store, 0);
        poll(NULL, 0, 1);
        cw_store_poll(self->store, 0);
    }
    return reply;
}

void test_an_outage_is_reported_and_retried_and_loses_nothing(void) {
    rig *self = rig_create();
    int64_t id = ask(self, create_hero(self, "ann")).id;
    start_outage(self);
    cw_store_message write = set_number(self, id, GOLD, 6);
    write.ticket = 9;
    tell(self, write);
    cw_store_message health = await_reply(self);
    bool is_told =
        health.kind == CW_STORE_HEALTH && health.status == CW_STORE_UNAVAILABLE && health.text.size;
    tell(self, set_number(self, id, GUILD, 2));
    bool is_drained = cw_store_drain(self->store, 100 * CW_MILLISECOND, NULL);
    cw_store_stats during = cw_store_get_stats(self->store);
    uint64_t early_ticket = next_reply(self).ticket;
    end_outage(self);

    CU_ASSERT(is_told && !is_drained && !early_ticket);
    CU_ASSERT(during.is_failing && during.failures && during.backlog);
    CU_ASSERT(rig_has_logged(self, "the store cannot commit"));
    health = await_reply(self);
    CU_ASSERT(health.kind == CW_STORE_HEALTH && health.status == CW_STORE_OK);
    CU_ASSERT_EQUAL(await_reply(self).ticket, 9);
    CU_ASSERT(rig_has_logged(self, "committing again"));
    REQUIRE(rig_reopen(self, NULL));
    CU_ASSERT_EQUAL(stored_number(self, id, GOLD), 6);
    CU_ASSERT_EQUAL(stored_number(self, id, GUILD), 2);
    rig_free(self);
}

/* The transaction commits, waits for a standby that does not exist, and loses its connection. */
static void lose_the_answer_of_postgres(rig *self) {
    rig_sql(self, "CREATE FUNCTION wait_for_standby() RETURNS trigger LANGUAGE plpgsql AS "
                  "'BEGIN SET LOCAL synchronous_commit = on; RETURN NEW; END'");
    rig_sql(self,
            "CREATE TRIGGER waits AFTER INSERT ON cw_accounts EXECUTE FUNCTION wait_for_standby()");
    TELL(self, .kind = CW_STORE_ACCOUNT_CREATE, .name = TEXT("ann"), .ticket = 1);
    cw_store_submit(self->store, 0);
    int64_t ended = 0;
    for (int i = 0; i < 3000 && !ended; i++) {
        poll(NULL, 0, 10);
        ended = rig_server_sql(END_SESSIONS " AND wait_event = 'SyncRep'");
    }
    CU_ASSERT_EQUAL(ended, 1);
    cw_store_message reply = ASK(self, .kind = CW_STORE_BLOB_PUT, .name = TEXT("later"));
    CU_ASSERT(reply.kind == CW_STORE_ACCOUNT_CREATE && reply.status == CW_STORE_OK);
    CU_ASSERT_EQUAL(next_reply(self).kind, CW_STORE_BLOB_PUT);
    CU_ASSERT(cw_store_get_stats(self->store).failures > 0);
}

typedef struct flaky_back_end {
    cw_sql_back_end calls;
    const cw_sql_back_end *real;
    bool does_commit;
} flaky_back_end;

static void fail_at_commit(cw_sql *sql, const char *statement, cw_sql_values parameters,
                           cw_sql_sink sink) {
    const flaky_back_end *flaky = (const flaky_back_end *)sql->back_end;
    bool is_commit = !strcmp(statement, "COMMIT");
    if (!is_commit || flaky->does_commit) {
        flaky->real->run(sql, statement, parameters, sink);
    }
    if (is_commit) {
        cw_sql_fail(sql, "no answer");
    }
}

static void lose_an_answer(rig *self, const char *name, bool does_commit) {
    cw_engine engine = {.sql = cw_place_connect(rig_place(self), CW_SQL_WRITE, NULL)};
    REQUIRE(cw_engine_start(&engine, self->schema, NULL, NULL));
    flaky_back_end flaky = {*engine.sql->back_end, engine.sql->back_end, does_commit};
    flaky.calls.run = fail_at_commit;
    cw_store_message message = {.kind = CW_STORE_TOKEN_USE, .name = TEXT(name), .ticket = 1};
    cw_store_message_write(&engine.backlog, &message);
    engine.sql->back_end = &flaky.calls;
    CU_ASSERT(!cw_engine_commit(&engine) && !engine.report.replies.size);
    engine.sql->back_end = flaky.real;
    cw_store_message_write(&engine.backlog, &message);
    CU_ASSERT(cw_engine_commit(&engine));
    cw_reader replies = cw_reader_of(cw_buffer_bytes(&engine.report.replies));
    CU_ASSERT(cw_store_message_read(&replies, &message) && message.status == CW_STORE_OK);
    CU_ASSERT(cw_store_message_read(&replies, &message) && message.status == CW_STORE_DUPLICATE);
    CU_ASSERT_EQUAL(replies.left, 0);
    cw_engine_free(&engine);
}

void test_a_commit_whose_outcome_is_unknown_applies_once(void) {
    rig *self = rig_create();
    if (self->url) {
        lose_the_answer_of_postgres(self);
    }
    rig_close(self);
    lose_an_answer(self, "taken", true);
    lose_an_answer(self, "not taken", false);
    rig_free(self);
}

void test_a_server_that_was_superseded_cannot_write(void) {
    rig *self = rig_create();
    int64_t id = ask(self, create_hero(self, "ann")).id;
    rig_sql(self, "UPDATE cw_store SET run = run + 1");
    tell(self, set_number(self, id, GOLD, 6));
    CU_ASSERT_EQUAL(await_reply(self).status, CW_STORE_UNAVAILABLE);
    CU_ASSERT(rig_has_logged(self, "has taken the store over"));
    REQUIRE(rig_reopen(self, NULL));
    CU_ASSERT_EQUAL(stored_number(self, id, GOLD), 5);
    rig_free(self);
}
