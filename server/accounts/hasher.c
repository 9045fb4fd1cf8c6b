#include "server/accounts/hasher.h"

#include <pthread.h>
#include <sodium.h>

#include "common/core/array.h"

_Static_assert(CW_PASSWORD_HASH_SIZE == crypto_pwhash_STRBYTES, "the header repeats this size");

typedef struct job_queue {
    cw_hash_job *first, *last;
} job_queue;

struct cw_hasher {
    uint32_t thread_count;
    CW_ARRAY(pthread_t) threads;

    pthread_mutex_t lock; /* for the rest */
    pthread_cond_t has_news;
    job_queue waiting, finished;
    bool is_stopping;
};

static void push(job_queue *queue, cw_hash_job *job) {
    job->next = NULL;
    *(queue->first ? &queue->last->next : &queue->first) = job;
    queue->last = job;
}

static cw_hash_job *pop(job_queue *queue) {
    cw_hash_job *job = queue->first;
    queue->first = job ? job->next : NULL;
    return job;
}

static void run_job(cw_hash_job *job, unsigned passes, size_t memory) {
    const char *password = (const char *)job->password.data;
    size_t size = job->password.size;
    job->is_ok = (*job->hash ? crypto_pwhash_str_verify(job->hash, password, size)
                             : crypto_pwhash_str(job->hash, password, size, passes, memory)) == 0;
}

static void *work(void *context) {
    cw_hasher *hasher = context;
    pthread_mutex_lock(&hasher->lock);
    while (!hasher->is_stopping) {
        cw_hash_job *job = pop(&hasher->waiting);
        if (!job) {
            pthread_cond_wait(&hasher->has_news, &hasher->lock);
            continue;
        }
        pthread_mutex_unlock(&hasher->lock);
        run_job(job, crypto_pwhash_OPSLIMIT_INTERACTIVE, crypto_pwhash_MEMLIMIT_INTERACTIVE);
        pthread_mutex_lock(&hasher->lock);
        push(&hasher->finished, job);
    }
    pthread_mutex_unlock(&hasher->lock);
    return NULL;
}

cw_hasher *cw_hasher_create(uint32_t thread_count) {
    cw_hasher *hasher = cw_alloc(1, sizeof *hasher);
    hasher->thread_count = thread_count;
    pthread_mutex_init(&hasher->lock, NULL);
    pthread_cond_init(&hasher->has_news, NULL);
    return hasher;
}

void cw_hasher_free(cw_hasher *hasher) {
    pthread_mutex_lock(&hasher->lock);
    hasher->is_stopping = true;
    pthread_cond_broadcast(&hasher->has_news);
    pthread_mutex_unlock(&hasher->lock);
    for (uint32_t i = 0; i < hasher->threads.count; i++) {
        pthread_join(hasher->threads.items[i], NULL);
    }
    cw_array_free(&hasher->threads);
    pthread_cond_destroy(&hasher->has_news);
    pthread_mutex_destroy(&hasher->lock);
    free(hasher);
}

void cw_hasher_submit(cw_hasher *hasher, cw_hash_job *job) {
    pthread_t thread;
    if (hasher->threads.count < hasher->thread_count &&
        pthread_create(&thread, NULL, work, hasher) == 0) {
        cw_array_push(&hasher->threads, thread);
    }
    /* If no thread will start, the job fails. */
    job->is_ok = false;
    if (!hasher->thread_count) {
        run_job(job, crypto_pwhash_OPSLIMIT_MIN, crypto_pwhash_MEMLIMIT_MIN);
    }
    pthread_mutex_lock(&hasher->lock);
    push(hasher->threads.count ? &hasher->waiting : &hasher->finished, job);
    pthread_cond_signal(&hasher->has_news);
    pthread_mutex_unlock(&hasher->lock);
}

cw_hash_job *cw_hasher_take(cw_hasher *hasher) {
    pthread_mutex_lock(&hasher->lock);
    cw_hash_job *jobs = hasher->finished.first;
    hasher->finished.first = NULL;
    pthread_mutex_unlock(&hasher->lock);
    return jobs;
}
