/* The thread on which a real store's engine runs. */
#pragma once

#include "common/core/clock.h"
#include "server/store/engine.h"

typedef struct cw_worker cw_worker;

/* The engine is the worker's until it stops. `wake`, if given, hears when there are replies. */
cw_worker *cw_worker_start(cw_engine *engine, void (*wake)(void *context), void *context,
                           cw_error *error);
/* Accepts NULL. */
void cw_worker_stop(cw_worker *worker);
/* Empties `batch`. */
void cw_worker_submit(cw_worker *worker, cw_buffer *batch, uint64_t number, int64_t next_id);
void cw_worker_collect(cw_worker *worker, cw_store_report *report);
/* Until that batch is committed, or `patience` has passed without a commit. */
void cw_worker_await(cw_worker *worker, uint64_t number, cw_time patience);
