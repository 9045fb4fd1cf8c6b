#include "server/store/members.h"

#include <sodium.h>

#include "server/store/slices.h"
#include "server/store/tables.h"

#define JOINING_LOCK "7161124099823265139"
#define SESSION_NAME "'cellwright member '"

/* A lease and its fence are separate rows, so that a long commit cannot hold up a renewal. */
#define TABLES(BYTES)                                                                              \
    "CREATE TABLE cw_cluster (protocol BIGINT NOT NULL, tick_rate BIGINT NOT NULL, "               \
    "lease BIGINT NOT NULL, definitions " BYTES " NOT NULL, origin BIGINT NOT NULL, "              \
    "version BIGINT NOT NULL, plan " BYTES " NOT NULL, number BIGINT NOT NULL)",                   \
        "CREATE TABLE cw_members (id BIGINT PRIMARY KEY, duties BIGINT NOT NULL, "                 \
        "renewals BIGINT NOT NULL, report " BYTES " NOT NULL)",                                    \
        "CREATE TABLE cw_writers (id BIGINT PRIMARY KEY, commits BIGINT NOT NULL)",                \
        "CREATE TABLE cw_founded (duty BIGINT PRIMARY KEY)",                                       \
        "CREATE TABLE cw_ids (kind BIGINT PRIMARY KEY, taken BIGINT NOT NULL)",                    \
        "CREATE TABLE cw_journal (address BIGINT, name " BYTES ", holder BIGINT NOT NULL, "        \
        "data " BYTES " NOT NULL, PRIMARY KEY (address, name))",                                   \
        "CREATE INDEX cw_holdings ON cw_journal (holder, address, name)"

/* NOLINTBEGIN(bugprone-suspicious-missing-comma): each statement is several strings */
static const char *const sqlite_tables[] = {TABLES("BLOB"), NULL};
/* A checkpoint lasts a second, so compressing it would be wasted. */
static const char *const postgres_tables[] = {
    TABLES("BYTEA"),
    "ALTER TABLE cw_journal ALTER data SET STORAGE EXTERNAL, SET (fillfactor = 50)", NULL};
/* NOLINTEND(bugprone-suspicious-missing-comma) */

static const char *const clearing[] = {"DELETE FROM cw_members",
                                       "DELETE FROM cw_writers",
                                       "DELETE FROM cw_cluster",
                                       "DELETE FROM cw_founded",
                                       "DELETE FROM cw_ids",
                                       "DELETE FROM cw_journal",
                                       "DROP INDEX IF EXISTS cw_claims",
                                       NULL};

static const char *const beginning[] = {"UPDATE cw_entities SET owner = 0 WHERE owner <> 0",
                                        "CREATE INDEX cw_claims ON cw_entities (owner)", NULL};

static void run_all(cw_sql *sql, const char *const *statements) {
    for (; *statements; statements++) {
        cw_sql_run(sql, *statements, CW_SQL_NONE);
    }
}

static bool has_tables(cw_sql *sql) {
    return cw_sql_run(sql,
                      sql->back_end->is_postgres
                          ? "SELECT 1 WHERE to_regclass('cw_cluster') IS NOT NULL"
                          : "SELECT 1 FROM sqlite_master WHERE name = 'cw_cluster'",
                      CW_SQL_NONE);
}

/* A stopped process may be in the middle of a transaction, and would keep its locks for ever. */
static void end_transactions(cw_sql *sql, cw_sql_value members) {
    if (sql->back_end->is_postgres) {
        cw_sql_run(sql,
                   "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = "
                   "current_database() AND usename = current_user AND application_name "
                   "LIKE " SESSION_NAME " || CASE $1 WHEN 0 THEN '%' ELSE $1::text END",
                   CW_SQL(members));
    }
}

void cw_members_end_cluster(cw_sql *sql) {
    if (has_tables(sql)) {
        end_transactions(sql, cw_sql_integer(0));
        run_all(sql, clearing);
    }
}

void cw_members_shut_out(cw_sql *sql, uint32_t member) {
    end_transactions(sql, cw_sql_integer(member));
    cw_sql_run(sql, "DELETE FROM cw_writers WHERE id = $1", CW_SQL(cw_sql_integer(member)));
}

int64_t cw_members_fence(cw_sql *sql, uint32_t member) {
#define FENCE "UPDATE cw_writers SET commits = commits + 1 WHERE id = $1 RETURNING commits - 1"
    const cw_sql_value *row =
        cw_sql_run(sql,
                   sql->back_end->is_postgres ? FENCE
                       ", set_config('application_name', " SESSION_NAME " || id, true)"
                                              : FENCE,
                   CW_SQL(cw_sql_integer(member)));
    return row ? row->integer : -1;
}

bool cw_members_include(cw_sql *sql, int64_t member) {
    return cw_sql_run(sql, "SELECT 1 FROM cw_writers WHERE id = $1",
                      CW_SQL(cw_sql_integer(member)));
}

static void describe_arguments(const cw_argument *arguments, uint32_t count, cw_buffer *out) {
    cw_write_varint(out, count);
    for (uint32_t i = 0; i < count; i++) {
        cw_type_write(arguments[i].type, out);
    }
}

/* All that members' messages and checkpoints depend on, which is more than clients see. */
static void describe_type(const cw_entity_type *type, cw_buffer *out) {
    cw_write_sized(out, cw_bytes_of_text(type->name));
    cw_write_bytes(out, type->digest, sizeof type->digest);
    cw_layout_write(type, NULL, out);
    for (uint32_t i = 0; i < type->property_count; i++) {
        cw_write_varint(out, type->properties[i].flags);
        cw_write_u8(out, type->properties[i].is_persistent);
    }
    CW_EACH_PART(role) {
        cw_write_u8(out, type->has_part[role]);
        cw_write_varint(out, type->method_count[role]);
        for (uint32_t i = 0; i < type->method_count[role]; i++) {
            const cw_method *method = &type->methods[role][i];
            cw_write_sized(out, cw_bytes_of_text(method->name));
            describe_arguments(method->arguments, method->argument_count, out);
            describe_arguments(method->results, method->result_count, out);
        }
    }
}

static void digest_definitions(const cw_schema *schema, uint8_t digest[CW_DIGEST_SIZE]) {
    cw_buffer description = {0};
    for (uint32_t i = 0; i < schema->type_count; i++) {
        describe_type(&schema->types[i], &description);
    }
    crypto_generichash(digest, CW_DIGEST_SIZE, description.data, description.size, NULL, 0);
    cw_buffer_free(&description);
}

static int64_t microhertz(const cw_membership *membership) {
    return (int64_t)(membership->tick_rate * 1e6);
}

static const char *difference(const cw_sql_value *cluster, const cw_membership *own,
                              cw_bytes definitions) {
    return cluster[0].integer != own->protocol     ? "a version of Cellwright with another protocol"
           : cluster[1].integer != microhertz(own) ? "another tick_rate"
           : cluster[2].integer != own->lease      ? "another cluster.lease_seconds"
           : !cw_same_bytes(cluster[3].bytes, definitions) ? "other entity definitions"
                                                           : NULL;
}

static bool must_begin(cw_sql *sql, cw_joining *joining, cw_bytes definitions) {
    const cw_sql_value *cluster =
        cw_sql_run(sql,
                   "SELECT protocol, tick_rate, lease, definitions, (SELECT count(*) FROM "
                   "cw_founded), (SELECT CAST(coalesce(sum(id + renewals), 0) AS BIGINT) FROM "
                   "cw_members) FROM cw_cluster",
                   CW_SQL_NONE);
    if (!cluster) {
        return true;
    }
    const char *misfit = difference(cluster, joining->membership, definitions);
    bool has_world = cluster[4].integer;
    int64_t pulse = cluster[5].integer;
    if (!misfit) {
        return !pulse && !has_world;
    }
    if (pulse && pulse != joining->pulse) {
        joining->pulse = pulse;
        joining->is_misfit = true;
        return cw_sql_fail(sql,
                           "the cluster on this database runs with %s; stop all of its members "
                           "before you start this one",
                           misfit);
    }
    joining->has_discarded = has_world;
    return true;
}

static void begin_cluster(cw_sql *sql, cw_joining *joining, cw_bytes definitions) {
#define NEW_CLUSTER(origin)                                                                        \
    "INSERT INTO cw_cluster VALUES ($1, $2, $3, $4, " origin ", 0, $5, " origin                    \
    " + (SELECT run FROM cw_store))"
    const cw_membership *own = joining->membership;
    cw_members_end_cluster(sql);
    cw_migrate(sql, &joining->migration);
    run_all(sql, beginning);
    cw_sql_run(sql, sql->back_end->is_postgres ? NEW_CLUSTER(CW_DATABASE_CLOCK) : NEW_CLUSTER("0"),
               CW_SQL(cw_sql_integer(own->protocol), cw_sql_integer(microhertz(own)),
                      cw_sql_integer(own->lease), cw_sql_blob(definitions),
                      cw_sql_blob((cw_bytes){0})));
}

void cw_members_join(cw_sql *sql, cw_joining *joining) {
    uint8_t digest[CW_DIGEST_SIZE];
    cw_bytes definitions = {digest, sizeof digest};
    digest_definitions(joining->migration.schema, digest);
    if (sql->back_end->is_postgres) {
        cw_sql_run(sql,
                   "SELECT set_config('idle_in_transaction_session_timeout', '30s', true), "
                   "pg_advisory_xact_lock(" JOINING_LOCK ")",
                   CW_SQL_NONE);
    }
    cw_tables_create(sql);
    if (!has_tables(sql)) {
        run_all(sql, sql->back_end->is_postgres ? postgres_tables : sqlite_tables);
    }
    joining->is_misfit = false;
    joining->has_begun = must_begin(sql, joining, definitions);
    if (joining->has_begun) {
        begin_cluster(sql, joining, definitions);
    }
    const cw_sql_value *run = cw_sql_run(
        sql, "UPDATE cw_store SET run = run + 1 RETURNING run, (SELECT number FROM cw_cluster)",
        CW_SQL_NONE);
    joining->member = run ? (uint32_t)run->integer : 0;
    joining->cluster = run ? run[1].integer : 0;
    cw_sql_value id = cw_sql_integer(joining->member);
    cw_sql_run(sql, "INSERT INTO cw_members VALUES ($1, $2, 0, $3)",
               CW_SQL(id, cw_sql_integer(joining->membership->duties), cw_sql_blob((cw_bytes){0})));
    cw_sql_run(sql, "INSERT INTO cw_writers VALUES ($1, 0)", CW_SQL(id));
}
