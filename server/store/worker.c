#include "server/store/worker.h"

#include "server/store/backlog.h"
#include "server/store/waiting.h"
#include <linux/sched.h>

#define FIRST_PAUSE (50 * CW_MILLISECOND)
#define LONGEST_PAUSE CW_SECOND

struct cw_worker {
    cw_engine *engine;
    void (*wake)(void *context);
    void *context;
    pthread_t thread;
    pthread_mutex_t mutex; /* guards all below */
    pthread_cond_t changed;
    cw_buffer incoming;
    uint64_t last_batch;
    int64_t next_id;
    cw_store_report report;
    bool is_stopping;
};

static void move_bytes(cw_buffer *to, cw_buffer *from) {
    if (to->size) {
        cw_write_bytes(to, from->data, from->size);
    } else {
        cw_buffer empty = *to;
        *to = *from;
        *from = empty;
    }
    from->size = 0;
}

/* The mutex is free while it copies and commits, so that the tick never waits for either. */
static bool commit_incoming(cw_worker *worker) {
    cw_engine *engine = worker->engine;
    cw_buffer taken = worker->incoming;
    worker->incoming = (cw_buffer){0};
    worker->report.backlog += taken.size;
    engine->last_batch = worker->last_batch;
    engine->next_id = worker->next_id;
    pthread_mutex_unlock(&worker->mutex);
    cw_store_backlog_add(&engine->backlog, &taken);
    bool is_committed = cw_engine_commit(engine);
    pthread_mutex_lock(&worker->mutex);
    cw_report_take(&worker->report, &engine->report);
    pthread_cond_broadcast(&worker->changed);
    if (worker->wake && worker->report.replies.size) {
        worker->wake(worker->context);
    }
    return is_committed;
}

static void *work(void *context) {
    cw_worker *worker = context;
    cw_time pause = FIRST_PAUSE;
    /* Or being woken would take the processor from the tick that woke it. */
    pthread_setschedparam(pthread_self(), SCHED_BATCH, &(struct sched_param){0});
    pthread_mutex_lock(&worker->mutex);
    while (!worker->is_stopping) {
        if (worker->report.last_batch == worker->last_batch && !worker->report.is_failing) {
            pthread_cond_wait(&worker->changed, &worker->mutex);
        } else if (commit_incoming(worker)) {
            pause = FIRST_PAUSE;
        } else {
            cw_time end = cw_steady_time() + pause;
            while (!worker->is_stopping &&
                   cw_condition_wait(&worker->changed, &worker->mutex, end)) {
            }
            pause = 2 * pause < LONGEST_PAUSE ? 2 * pause : LONGEST_PAUSE;
        }
    }
    pthread_mutex_unlock(&worker->mutex);
    return NULL;
}

static void free_worker(cw_worker *worker) {
    pthread_cond_destroy(&worker->changed);
    pthread_mutex_destroy(&worker->mutex);
    cw_buffer_free(&worker->incoming);
    cw_buffer_free(&worker->report.replies);
    free(worker);
}

cw_worker *cw_worker_start(cw_engine *engine, void (*wake)(void *context), void *context,
                           cw_error *error) {
    cw_worker *worker = cw_alloc(1, sizeof *worker);
    worker->engine = engine;
    worker->wake = wake;
    worker->context = context;
    cw_condition_init(&worker->changed);
    pthread_mutex_init(&worker->mutex, NULL);
    int status = pthread_create(&worker->thread, NULL, work, worker);
    if (status != 0) {
        cw_fail(error, "cannot start the store's thread: %s", strerror(status));
        free_worker(worker);
        return NULL;
    }
    return worker;
}

void cw_worker_stop(cw_worker *worker) {
    if (!worker) {
        return;
    }
    pthread_mutex_lock(&worker->mutex);
    worker->is_stopping = true;
    worker->engine->sql->is_abandoned = true;
    pthread_cond_broadcast(&worker->changed);
    pthread_mutex_unlock(&worker->mutex);
    pthread_join(worker->thread, NULL);
    free_worker(worker);
}

void cw_worker_submit(cw_worker *worker, cw_buffer *batch, uint64_t number, int64_t next_id) {
    pthread_mutex_lock(&worker->mutex);
    move_bytes(&worker->incoming, batch);
    worker->last_batch = number;
    worker->next_id = next_id;
    pthread_mutex_unlock(&worker->mutex);
    pthread_cond_broadcast(&worker->changed);
}

void cw_worker_collect(cw_worker *worker, cw_store_report *report) {
    pthread_mutex_lock(&worker->mutex);
    cw_report_take(report, &worker->report);
    report->backlog += worker->incoming.size;
    pthread_mutex_unlock(&worker->mutex);
}

void cw_worker_await(cw_worker *worker, uint64_t number, cw_time patience) {
    pthread_mutex_lock(&worker->mutex);
    cw_time end = cw_steady_time() + patience;
    uint64_t commits = worker->report.commits;
    while (worker->report.last_batch < number &&
           cw_condition_wait(&worker->changed, &worker->mutex, end)) {
        if (commits != worker->report.commits) {
            commits = worker->report.commits;
            end = cw_steady_time() + patience;
        }
    }
    pthread_mutex_unlock(&worker->mutex);
}
