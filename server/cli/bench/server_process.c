/* An ordinary server, which after each tick notes its CPU time and where its entities are. */
#include "server/cli/server.h"

#include "common/core/alloc_count.h"
#include "server/cell/entity.h"
#include "server/cli/bench/journal.h"
#include "server/cli/bench/resident.h"
#include "server/cli/commands.h"

typedef struct recorder {
    cw_logbook *journal;
    const cw_entity_type *sleeper_type;
    cw_handle *handles; /* by mover */
    uint32_t next_slot;
    cw_time started_at;
    cw_time last_cpu;           /* the process's, when the last tick was recorded, */
    cw_time last_recording_cpu; /* and what that recording then took */
    uint64_t deferred_before, postponed_before, allocations_before, explosions_before;
    bool has_failed;
} recorder;

/* No workload that has movers destroys anything, so newcomers are in slots not yet seen. */
static void find_newcomers(recorder *self, const cw_cell *cell, uint32_t tick) {
    cw_logbook *journal = self->journal;
    const cw_entity *entity = NULL;
    for (uint32_t slot = self->next_slot; (entity = cw_cell_next(cell, &slot));) {
        self->next_slot = slot;
        if (entity->replica->type == self->sleeper_type) {
            cw_vec3 position = entity->pose.position;
            journal->sleeper_count++;
            journal->sleepers_begin =
                fmin(journal->sleepers_begin, fmax(fabs(position.x), fabs(position.z)));
        } else if (journal->mover_count < journal->plan.workload->movers) {
            self->handles[journal->mover_count] = cw_handle_of(entity);
            journal->movers[journal->mover_count++] = (cw_mover){entity->id, tick};
        }
    }
}

static void record_spots(const recorder *self, const cw_cell *cell, uint32_t tick) {
    cw_spot *spots = cw_logbook_spots(self->journal, tick);
    for (uint32_t i = 0; i < self->journal->mover_count; i++) {
        const cw_entity *entity = cw_cell_resolve(cell, self->handles[i]);
        spots[i] = entity ? (cw_spot){entity->pose.position.x, entity->pose.position.z}
                          : (cw_spot){INFINITY, INFINITY};
    }
}

static void take_census(recorder *self, const cw_server *server, bool is_measured) {
    cw_logbook *journal = self->journal;
    if (is_measured) {
        cw_census_add(&journal->census, server->node->cell, server->config.world->schema);
        journal->explosions = cw_census_explosions() - self->explosions_before;
    } else {
        self->explosions_before = cw_census_explosions();
    }
}

static void count_error(void *journal, PyObject *exception, const char *where) {
    (void)exception;
    (void)where;
    ((cw_logbook *)journal)->script_errors++;
}

static void await_logins(recorder *self, cw_server *server, const cw_cell_stats *stats) {
    cw_logbook *journal = self->journal;
    uint32_t players = journal->plan.workload->players;
    find_newcomers(self, server->node->cell, (uint32_t)stats->ticks);
    if (stats->players == players) {
        journal->first_tick = (uint32_t)stats->ticks + journal->plan.warm_up_ticks + 1;
    } else if (stats->ticks == journal->last_login_tick) {
        cw_command_error("bench", "only %u of %u clients logged in%s%s", stats->players, players,
                         journal->dropped ? ": " : "", journal->first_drop.message);
        self->has_failed = true;
        cw_server_stop(server);
    }
}

/* A tick's time runs from one call of this to the next, so it includes all that happens between
 * ticks. The recording's own time is taken out; that is this thread's alone, since the sending
 * thread works meanwhile. */
static void on_tick(void *context, cw_server *server) {
    recorder *self = context;
    cw_logbook *journal = self->journal;
    if (server->is_stopping) {
        return;
    }
    cw_time cpu = cw_read_clock(CLOCK_PROCESS_CPUTIME_ID);
    cw_time recording_start = cw_read_clock(CLOCK_THREAD_CPUTIME_ID);
    cw_cell_stats stats = cw_cell_get_stats(server->node->cell);
    uint32_t tick = (uint32_t)stats.ticks;
    if (!journal->first_tick) {
        await_logins(self, server, &stats);
    }
    uint32_t first = journal->first_tick;
    uint32_t end = first + journal->plan.ticks;
    if (first && tick >= end + journal->tail) {
        journal->resident_bytes = cw_resident_bytes(getpid());
        cw_server_stop(server);
        return;
    }
    if (!first || tick < first) {
        self->started_at = cw_read_clock(CLOCK_MONOTONIC);
        self->deferred_before = stats.replication.deferred;
        self->postponed_before = stats.replication.postponed;
        self->allocations_before = cw_allocation_count();
    } else if (tick < end) {
        journal->deferred = stats.replication.deferred - self->deferred_before;
        journal->postponed = stats.replication.postponed - self->postponed_before;
        journal->allocations = cw_allocation_count() - self->allocations_before;
        journal->tick_cpu[tick - first] = cpu - self->last_cpu - self->last_recording_cpu;
        journal->recording_cpu += self->last_recording_cpu;
        journal->elapsed = cw_read_clock(CLOCK_MONOTONIC) - self->started_at;
    }
    record_spots(self, server->node->cell, tick);
    if (journal->plan.workload->rockets) {
        take_census(self, server, first && tick >= first && tick < end);
    }
    self->last_cpu = cpu;
    self->last_recording_cpu = cw_read_clock(CLOCK_THREAD_CPUTIME_ID) - recording_start;
}

static int serve(cw_logbook *journal, cw_world *world) {
    recorder self = {.journal = journal,
                     .sleeper_type = cw_find_type(world->schema, CW_BENCH_SLEEPER_TYPE),
                     .handles = cw_alloc(journal->plan.workload->movers, sizeof(cw_handle))};
    cw_log log = {.minimum = CW_LOG_WARNING};
    cw_server_config config = {
        .world = world, .key = journal->key, .log = &log, .on_tick = on_tick, .context = &self};
    cw_address_parse("127.0.0.1:0", &config.address, NULL);
    journal->sleepers_begin = INFINITY;
    cw_logbook_touch_spots(journal);
    cw_host_main(world->host)->on_exception = count_error;
    cw_host_main(world->host)->exception_context = journal;
    int status = CW_EXIT_FAILED;
    cw_server *server = cw_server_open(&config, "bench");
    if (server) {
        journal->address = cw_udp_address(server->udp);
        journal->resident_before_logins = cw_resident_bytes(getpid());
        journal->is_listening = true;
        status = cw_server_run(server);
    }
    cw_host_main(world->host)->log = NULL;
    free(self.handles);
    return self.has_failed ? CW_EXIT_FAILED : status;
}

int cw_bench_run_server(void *journal) {
    const cw_bench_plan *plan = &((cw_logbook *)journal)->plan;
    cw_words assignments = *plan->assignments;
    char *level = plan->level ? cw_format("level=%s", plan->level) : NULL;
    char *radius = cw_format("interest.radius=%.17g", plan->radius);
    char *tick_rate = cw_format("tick_rate=%.17g", plan->tick_rate);
    if (level) {
        assignments.items[assignments.count++] = level;
    }
    if (cw_plan_is_varied(plan)) {
        assignments.items[assignments.count++] = radius;
        assignments.items[assignments.count++] = tick_rate;
    }
    cw_world world;
    int status = cw_world_open(&world, plan->folder, &assignments);
    if (status == CW_EXIT_OK) {
        status = serve(journal, &world);
        cw_world_close(&world);
    }
    free(level);
    free(radius);
    free(tick_rate);
    return status;
}
