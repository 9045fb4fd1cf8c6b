#include "server/store/store.h"

#include <assert.h>
#include <unistd.h>

#include "server/store/backlog.h"
#include "server/store/place.h"
#include "server/store/roster.h"
#include "server/store/worker.h"

/* A database that is silent for this long counts as failing, though no call to it has failed. */
#define LONGEST_SILENCE (10 * CW_SECOND)
#define REMINDER_INTERVAL (60 * CW_SECOND)

enum {
    DEFAULT_BACKLOG_LIMIT = 64 << 20,
    MAX_TIMED_BATCHES = 4096,
};

typedef struct sent_batch {
    uint64_t number;
    cw_time time;
    cw_buffer requests; /* while a simulated store delays them */
} sent_batch;

struct cw_store {
    cw_store_config config;
    int folder_lock;
    cw_engine engine;
    cw_worker *worker; /* NULL if it is simulated */
    cw_roster *roster; /* NULL unless it is a member */
    cw_time delay;
    char *failure;
    bool is_out_of_reach;

    int64_t next_id;
    cw_buffer batch;
    uint64_t last_batch;
    CW_ARRAY(sent_batch) uncommitted;
    cw_store_report report;
    cw_buffer early_replies; /* to requests that were shed */
    struct {
        cw_buffer replies;
        size_t read;
    } ports[CW_STORE_PORT_COUNT];
    cw_store_stats stats;
    cw_time now, last_complaint;
};

static bool start_worker(cw_store *store, cw_error *error) {
    const cw_store_config *config = &store->config;
    store->folder_lock = cw_lock_data_folder(config->folder, error);
    if (store->folder_lock < 0) {
        return false;
    }
    store->engine.sql =
        cw_place_connect((cw_store_place){config->folder, config->url}, CW_SQL_WRITE, error);
    if (!store->engine.sql ||
        !cw_engine_start(&store->engine, config->schema, config->log, error)) {
        return false;
    }
    store->next_id = store->engine.next_id;
    store->worker = cw_worker_start(&store->engine, config->wake, config->context, error);
    return store->worker != NULL;
}

static bool open_in_memory(cw_store *store, cw_error *error) {
    cw_engine *engine = &store->engine;
    engine->sql = engine->sql ? engine->sql : cw_sqlite_open(":memory:", CW_SQL_WRITE, error);
    return engine->sql &&
           (engine->head.run || cw_engine_start(engine, engine->schema, store->config.log, error));
}

static bool is_reachable(void *context) {
    const cw_store *store = context;
    return !store->is_out_of_reach &&
           !(store->config.shared && store->config.shared->is_out_of_reach);
}

static bool join_simulated(cw_store *store, cw_error *error) {
    const cw_store_config *config = &store->config;
    if (!open_in_memory(config->shared, error)) {
        return false;
    }
    store->engine.sql = config->shared->engine.sql;
    if (!cw_engine_join(&store->engine, &config->membership, config->log, error)) {
        return false;
    }
    /* The shared store goes on working, for what a test asks of it directly. */
    config->shared->engine.head.run = store->engine.head.run;
    store->roster = cw_roster_open(&(cw_roster_config){.sql = store->engine.sql,
                                                       .member = cw_store_member(store),
                                                       .membership = config->membership,
                                                       .is_reachable = is_reachable,
                                                       .context = store},
                                   error);
    return true;
}

static bool join(cw_store *store, cw_error *error) {
    const cw_store_config *config = &store->config;
    store->engine.sql = cw_postgres_open(config->url, CW_SQL_SHARE, error);
    cw_sql *line = store->engine.sql ? cw_postgres_open(config->url, CW_SQL_LEASE, error) : NULL;
    if (!line || !cw_engine_join(&store->engine, &config->membership, config->log, error)) {
        cw_sql_close(line);
        return false;
    }
    cw_postgres_limit_waits(line, config->membership.lease / 2 / CW_MILLISECOND);
    store->roster = cw_roster_open(&(cw_roster_config){.sql = line,
                                                       .member = cw_store_member(store),
                                                       .membership = config->membership,
                                                       .wake = config->wake,
                                                       .context = config->context},
                                   error);
    store->worker = store->roster
                        ? cw_worker_start(&store->engine, config->wake, config->context, error)
                        : NULL;
    return store->worker != NULL;
}

cw_store *cw_store_open(const cw_store_config *config, cw_error *error) {
    cw_store *store = cw_alloc(1, sizeof *store);
    store->config = *config;
    store->config.backlog_limit =
        config->backlog_limit ? config->backlog_limit : DEFAULT_BACKLOG_LIMIT;
    store->engine.schema = config->schema;
    store->engine.merge_size = store->config.backlog_limit / 8;
    store->folder_lock = -1;
    store->next_id = 1;
    bool is_open = config->shared              ? join_simulated(store, error)
                   : config->membership.duties ? join(store, error)
                                               : !config->folder || start_worker(store, error);
    if (!is_open) {
        cw_store_close(store);
        return NULL;
    }
    return store;
}

static void forget_messages(cw_store *store) {
    for (uint32_t i = 0; i < store->uncommitted.count; i++) {
        cw_buffer_free(&store->uncommitted.items[i].requests);
    }
    cw_array_free(&store->uncommitted);
    for (size_t i = 0; i < CW_STORE_PORT_COUNT; i++) {
        cw_buffer_free(&store->ports[i].replies);
        store->ports[i].read = 0;
    }
    cw_buffer_free(&store->batch);
    cw_buffer_free(&store->early_replies);
    cw_buffer_free(&store->report.replies);
}

void cw_store_close(cw_store *store) {
    if (!store) {
        return;
    }
    cw_worker_stop(store->worker);
    cw_roster_close(store->roster);
    if (store->config.shared) {
        store->engine.sql = NULL;
    }
    cw_engine_free(&store->engine);
    if (store->folder_lock >= 0) {
        close(store->folder_lock);
    }
    forget_messages(store);
    free(store->failure);
    free(store);
}

uint32_t cw_store_member(const cw_store *store) {
    return store->engine.is_member ? (uint32_t)store->engine.head.run : 0;
}

int64_t cw_store_cluster(const cw_store *store) {
    return store->engine.cluster;
}

struct cw_roster *cw_store_roster(cw_store *store) {
    return store->roster;
}

int64_t cw_store_new_id(cw_store *store) {
    return store->roster ? cw_roster_take_ids(store->roster, CW_IDS_DATABASE, 1) : store->next_id++;
}

void cw_store_send(cw_store *store, const cw_store_message *request) {
    assert(request->port < CW_STORE_PORT_COUNT);
    store->stats.requests++;
    cw_store_message_write(&store->batch, request);
}

bool cw_store_receive(cw_store *store, cw_store_port port, cw_store_message *reply) {
    cw_reader reader = cw_reader_of(cw_buffer_bytes(&store->ports[port].replies));
    cw_read_bytes(&reader, store->ports[port].read);
    bool has_reply = cw_store_message_read(&reader, reply);
    store->ports[port].read = store->ports[port].replies.size - reader.left;
    return has_reply;
}

void cw_store_submit(cw_store *store, cw_time now) {
    store->now = now;
    if (store->batch.size && store->stats.backlog >= store->config.backlog_limit) {
        cw_store_backlog_shed(&store->batch, &store->early_replies);
    }
    if (!store->batch.size) {
        return;
    }
    sent_batch sent = {.number = ++store->last_batch, .time = now};
    store->stats.backlog += store->batch.size;
    if (store->worker) {
        cw_worker_submit(store->worker, &store->batch, sent.number, store->next_id);
    } else {
        sent.requests = store->batch;
        store->batch = (cw_buffer){0};
    }
    if (store->worker && store->uncommitted.count == MAX_TIMED_BATCHES) {
        store->uncommitted.items[MAX_TIMED_BATCHES - 1].number = sent.number;
    } else {
        cw_array_push(&store->uncommitted, sent);
    }
}

static const char *simulated_failure(cw_store *store) {
    const cw_store *shared = store->config.shared;
    return !is_reachable(store)        ? "the database is out of reach"
           : shared && !store->failure ? shared->failure
                                       : store->failure;
}

/* Does what the worker would, for the batches that were sent by `due`. */
static void simulate(cw_store *store, cw_time due) {
    cw_engine *engine = &store->engine;
    size_t delayed = 0;
    for (uint32_t i = 0; i < store->uncommitted.count; i++) {
        sent_batch *sent = &store->uncommitted.items[i];
        if (sent->time <= due && sent->requests.size && !delayed) {
            cw_store_backlog_add(&engine->backlog, &sent->requests);
            engine->last_batch = sent->number;
        }
        delayed += sent->requests.size;
    }
    engine->next_id = store->next_id;
    if (engine->backlog.size) {
        cw_error error;
        const char *failure = simulated_failure(store);
        if (failure || !open_in_memory(store, &error)) {
            cw_engine_note_failure(engine, failure ? failure : error.message);
        } else {
            cw_engine_commit(engine);
        }
    }
    cw_report_take(&store->report, &engine->report);
    store->report.backlog += delayed;
}

static void deliver(cw_store *store, cw_buffer *replies) {
    cw_reader reader = cw_reader_of(cw_buffer_bytes(replies));
    for (cw_store_message reply; cw_store_message_read(&reader, &reply);) {
        store->stats.refusals += reply.status != CW_STORE_OK && reply.status != CW_STORE_NOT_FOUND;
        cw_store_message_write(&store->ports[reply.port].replies, &reply);
    }
    cw_buffer_free(replies);
}

static const char *cause_of_failure(const cw_store *store) {
    return store->report.is_failing ? store->report.cause.message : "the database does not answer";
}

static void report_health(cw_store *store) {
    bool is_failing =
        store->report.is_failing || (store->worker && store->stats.lag >= LONGEST_SILENCE);
    bool has_changed = is_failing != store->stats.is_failing;
    store->stats.is_failing = is_failing;
    if (is_failing && (has_changed || store->now - store->last_complaint >= REMINDER_INTERVAL)) {
        store->last_complaint = store->now;
        cw_log_write(store->config.log, CW_LOG_ERROR, "the store cannot commit, and will retry: %s",
                     cause_of_failure(store));
    } else if (has_changed) {
        cw_log_write(store->config.log, CW_LOG_INFO, "the store is committing again");
    }
    for (cw_store_port port = CW_STORE_CELL; has_changed && port <= CW_STORE_BASE; port++) {
        cw_store_message health = {
            .kind = CW_STORE_HEALTH,
            .status = is_failing ? CW_STORE_UNAVAILABLE : CW_STORE_OK,
            .port = port,
            .text = cw_bytes_of_text(is_failing ? cause_of_failure(store) : ""),
        };
        cw_store_message_write(&store->ports[port].replies, &health);
    }
}

static void forget_committed(cw_store *store) {
    sent_batch *sent = store->uncommitted.items;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < store->uncommitted.count; i++) {
        if (sent[i].number > store->report.last_batch) {
            sent[kept++] = sent[i];
        }
    }
    store->uncommitted.count = kept;
    store->stats.lag = kept ? store->now - sent[0].time : 0;
}

static void collect(cw_store *store, cw_time due) {
    for (size_t i = 0; i < CW_STORE_PORT_COUNT; i++) {
        if (store->ports[i].read && store->ports[i].read == store->ports[i].replies.size) {
            cw_buffer_free(&store->ports[i].replies);
            store->ports[i].read = 0;
        }
    }
    if (!store->uncommitted.count && !store->early_replies.size && !store->stats.is_failing) {
        return;
    }
    if (store->worker) {
        cw_worker_collect(store->worker, &store->report);
    } else {
        simulate(store, due);
    }
    forget_committed(store);
    store->stats.commits = store->report.commits;
    store->stats.rows_written = store->report.rows_written;
    store->stats.failures = store->report.failures;
    store->stats.backlog = store->report.backlog;
    store->stats.is_shut_out = store->report.is_shut_out;
    report_health(store);
    deliver(store, &store->report.replies);
    deliver(store, &store->early_replies);
}

void cw_store_poll(cw_store *store, cw_time now) {
    store->now = now;
    collect(store, now - store->delay - (store->config.shared ? store->config.shared->delay : 0));
}

bool cw_store_drain(cw_store *store, cw_time patience, cw_error *error) {
    cw_store_submit(store, store->now);
    if (store->worker) {
        cw_worker_await(store->worker, store->last_batch, patience);
    }
    collect(store, INT64_MAX);
    return !store->uncommitted.count || cw_fail(error, "%s", cause_of_failure(store));
}

cw_store_stats cw_store_get_stats(const cw_store *store) {
    return store->stats;
}

void cw_store_set_delay(cw_store *store, cw_time delay) {
    store->delay = delay;
}

void cw_store_set_failure(cw_store *store, const char *cause) {
    free(store->failure);
    store->failure = cause ? cw_copy_string(cause) : NULL;
}

void cw_store_set_reachable(cw_store *store, bool is_reachable) {
    store->is_out_of_reach = !is_reachable;
}

bool cw_store_restart(cw_store *store, const cw_schema *schema, cw_error *error) {
    assert(!store->worker && !store->roster);
    cw_engine *engine = &store->engine;
    forget_messages(store);
    cw_buffer_free(&engine->backlog);
    engine->merged_size = engine->report.backlog = 0;
    engine->report.is_failing = store->report.is_failing = store->stats.is_failing = false;
    store->stats.backlog = 0;
    store->stats.lag = 0;
    if (engine->head.run) {
        bool is_started = cw_engine_start(engine, schema, store->config.log, error);
        store->next_id = store->next_id > engine->next_id ? store->next_id : engine->next_id;
        return is_started;
    }
    engine->schema = schema;
    return true;
}
