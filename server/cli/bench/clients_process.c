/* Real clients, which note what they receive and, now and then, all that they hold. */
#include "client/api/definitions.h"
#include "client/api/lookahead.h"
#include "server/cli/crowd.h"

#include "server/cli/bench/journal.h"
#include "server/cli/commands.h"

enum {
    POLL_MILLISECONDS = 10
};

typedef struct bot {
    cw_logbook *journal;
    uint32_t tick, others; /* as of the last datagram */
    uint64_t record_bytes, bad_records;
    cw_entry_costs first_entries, reentries; /* in the datagram that is being applied */
} bot;

typedef struct bots {
    cw_logbook *journal;
    bot *items;
    cw_time cpu_at_start; /* of the measured ticks */
    uv_loop_t loop;
} bots;

static bool has_seen_the_end(const bot *self) {
    uint32_t first = self->journal->first_tick;
    return first && self->tick >= first + self->journal->plan.ticks - 1;
}

static void hear(void *context, cw_client *client, const cw_event *event) {
    bot *self = context;
    if (event->kind == CW_EVENT_ENTER && event->id != cw_client_player(client)) {
        cw_entry_costs *costs = event->is_from_cache ? &self->reentries : &self->first_entries;
        costs->count++;
        costs->record_bytes += event->bytes;
    } else if (event->kind == CW_EVENT_DISCONNECTED && !has_seen_the_end(self)) {
        if (self->journal->dropped++ == 0) {
            cw_fail(&self->journal->first_drop, "%s", event->text);
        }
    }
}

/* A datagram's bytes are shared among its records in proportion to their sizes. */
static void charge(cw_entry_costs *total, cw_entry_costs *new, size_t size, uint64_t record_bytes) {
    if (new->count && record_bytes) {
        total->count += new->count;
        total->record_bytes += new->record_bytes;
        total->datagram_bytes += new->record_bytes *(double)size / (double)record_bytes;
    }
    *new = (cw_entry_costs){0};
}

static void count_datagram(bot *self, const cw_client *client, size_t size) {
    cw_logbook *journal = self->journal;
    cw_client_stats stats;
    cw_client_get_stats(client, &stats);
    uint64_t record_bytes = stats.record_bytes - self->record_bytes;
    charge(&journal->first_entries, &self->first_entries, size, record_bytes);
    charge(&journal->reentries, &self->reentries, size, record_bytes);
    self->record_bytes = stats.record_bytes;
    journal->bad_records += stats.bad_records + stats.checksum_failures - self->bad_records;
    self->bad_records = stats.bad_records + stats.checksum_failures;
}

/* What the client held at its last datagram, it held on every tick from then until `tick`. */
static void count_entity_ticks(const bot *self, uint32_t tick, uint32_t first, uint32_t end) {
    uint32_t from = self->tick > first ? self->tick : first;
    uint32_t to = tick < end ? tick : end;
    if (from < to) {
        self->journal->entity_ticks += (uint64_t)(to - from) * self->others;
    }
}

static void observe(const cw_client *client, cw_observation *observation, uint32_t room) {
    observation->tick = cw_client_tick(client);
    observation->player = (uint32_t)cw_client_player(client);
    observation->count = cw_client_count(client, CW_LIST_ACTIVE);
    cw_client_expect_view(client);
    for (uint32_t i = 0; i < observation->count && i < room; i++) {
        int32_t id = cw_client_entity_at(client, CW_LIST_ACTIVE, i);
        cw_pose pose = {0};
        cw_client_latest_pose(client, id, &pose);
        observation->held[i] = (cw_held_entity){(uint32_t)id, (float)pose.position[0],
                                                (float)pose.position[1], (float)pose.position[2]};
    }
}

/* Clients take turns. A later datagram of the same tick replaces the observation, and a client
 * that got none on its turn is observed on its next. */
static void observe_if_due(const cw_logbook *journal, const cw_client *client, uint32_t index,
                           uint32_t measured_tick) {
    uint32_t turn = index % journal->check_period;
    if (measured_tick < turn) {
        return;
    }
    uint32_t number = (measured_tick - turn) / journal->check_period;
    if (number < journal->checks_per_client) {
        cw_observation *observation = cw_logbook_observation(journal, index, number);
        if (!observation->tick || observation->tick == cw_client_tick(client)) {
            observe(client, observation, journal->most_in_view);
        }
    }
}

/* What a game does on each frame, with no datagram to apply. */
static void time_frame(cw_logbook *journal, cw_client *client) {
    cw_time start = cw_read_clock(CLOCK_THREAD_CPUTIME_ID);
    cw_client_update(client, cw_read_clock(CLOCK_MONOTONIC));
    uint32_t count = cw_client_count(client, CW_LIST_ACTIVE);
    for (uint32_t i = 0; i < count; i++) {
        cw_pose pose;
        cw_client_pose(client, cw_client_entity_at(client, CW_LIST_ACTIVE, i), &pose);
    }
    journal->frames_cpu += cw_read_clock(CLOCK_THREAD_CPUTIME_ID) - start;
    journal->frames++;
}

static void time_clients(bots *all, uint32_t tick) {
    cw_logbook *journal = all->journal;
    if (!all->cpu_at_start && tick >= journal->first_tick) {
        all->cpu_at_start = cw_read_clock(CLOCK_PROCESS_CPUTIME_ID);
    } else if (!journal->clients_cpu && tick >= journal->first_tick + journal->plan.ticks) {
        journal->clients_cpu = cw_read_clock(CLOCK_PROCESS_CPUTIME_ID) - all->cpu_at_start;
    }
}

static void on_datagram(void *context, cw_client *client, uint32_t index, size_t size) {
    bot *self = &((bots *)context)->items[index];
    cw_logbook *journal = self->journal;
    if (cw_client_get_state(client) != CW_CLIENT_CONNECTED) {
        return;
    }
    count_datagram(self, client, size);
    uint32_t tick = cw_client_tick(client);
    uint32_t first = journal->first_tick;
    uint32_t end = first + journal->plan.ticks;
    if (first) {
        count_entity_ticks(self, tick, first, end);
        time_clients(context, tick);
    }
    if (first && tick >= first && tick < end) {
        journal->bytes += size;
        journal->datagrams++;
        if (index == 0) {
            time_frame(journal, client);
        }
    }
    if (first && tick >= first && tick < end + journal->tail) {
        observe_if_due(journal, client, index, tick - first);
    }
    uint32_t active = cw_client_count(client, CW_LIST_ACTIVE);
    self->tick = tick;
    self->others = active ? active - 1 : 0;
}

static void on_client(void *context, cw_client *client, uint32_t index) {
    bots *all = context;
    all->items[index].journal = all->journal;
    cw_client_listen(client, hear, &all->items[index]);
}

static void on_finished(void *context) {
    uv_stop(&((bots *)context)->loop);
}

static int run_crowd(bots *all, const cw_schema *schema) {
    const cw_logbook *journal = all->journal;
    cw_crowd_config config = {.loop = &all->loop,
                              .schema = schema,
                              .assets = journal->plan.folder,
                              .level = journal->plan.level,
                              .server = journal->address,
                              .server_key = journal->key.public_key.bytes,
                              .count = journal->plan.workload->players,
                              .name = "bot",
                              .is_numbered = true,
                              .frames_per_second = journal->plan.tick_rate,
                              .logins_per_second = cw_logins_per_second(journal->plan.workload),
                              .on_client = on_client,
                              .on_datagram = on_datagram,
                              .on_finished = on_finished,
                              .context = all};
    cw_error error;
    cw_crowd *crowd = cw_crowd_start(&config, &error);
    int status = crowd ? CW_EXIT_OK : cw_command_error("bench", "%s", error.message);
    if (crowd) {
        uv_run(&all->loop, UV_RUN_DEFAULT);
        cw_crowd_free(crowd);
    }
    uv_run(&all->loop, UV_RUN_DEFAULT);
    return status;
}

int cw_bench_run_clients(void *journal) {
    bots all = {.journal = journal};
    while (!all.journal->is_listening) {
        uv_sleep(POLL_MILLISECONDS);
    }
    cw_error error;
    cw_definitions *definitions =
        cw_definitions_load(all.journal->plan.folder, error.message, sizeof error.message);
    const cw_schema *schema = definitions ? definitions->schema : NULL;
    if (!schema) {
        return cw_command_error("bench", "%s", error.message);
    }
    int status = uv_loop_init(&all.loop);
    if (status < 0) {
        status = cw_command_error("bench", "cannot start the clients: %s", uv_strerror(status));
    } else {
        all.items = cw_alloc(all.journal->plan.workload->players, sizeof *all.items);
        status = run_crowd(&all, schema);
        uv_loop_close(&all.loop);
        free(all.items);
    }
    cw_definitions_free(definitions);
    return status;
}
