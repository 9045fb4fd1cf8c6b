#include "server/cli/local_cluster.h"

#include <signal.h>

#include "server/cli/bench/cluster.h"
#include "server/cli/bench/traders.h"
#include "server/cli/commands.h"
#include "server/cli/progress.h"
#include "server/store/part.h"
#include "server/store/store.h"

#define STEP (100 * CW_MILLISECOND)
#define PATIENCE (60 * CW_SECOND)
#define LONGEST_RUN (600 * CW_SECOND)
/* A cell is killed this long after the last one's replacement is ready, and up to as long again. */
#define CALM (2 * CW_SECOND)
#define RESTART_DELAY (2 * CW_SECOND)
/* Trades that were under way have this long to end, once every bot has news again. */
#define LAST_TRADES (3 * CW_SECOND)
#define FRESH_NEWS CW_SECOND
#define TRADES_PER_SECOND 0.5 /* of each bot */

enum {
    CELLS = 4,
    TRADERS = 400,
    WANTED_HANDOVERS = 10000,
    WANTED_KILLS = 10,
};

typedef struct trial {
    cw_world world;
    cw_local_cluster *cluster;
    cw_local_member *gateway, *cells[CELLS];
    uv_loop_t loop;
    uv_timer_t timer;
    cw_crowd *crowd;
    cw_traders traders;
    cw_random random;
    cw_progress progress;
    cw_error error;

    cw_local_member **victim; /* until its replacement is ready */
    cw_time next_change;
    uint32_t kills;
    uint64_t handovers;
    double seconds;
} trial;

static cw_time now(void) {
    return (cw_time)(uv_hrtime() / 1000);
}

static void show_members_log(trial *run) {
    cw_buffer lines = {0};
    cw_local_cluster_read_log(run->cluster, &lines);
    if (lines.size) {
        cw_progress_end(&run->progress);
        fwrite(lines.data, 1, lines.size, stderr);
    }
    cw_buffer_free(&lines);
}

static void end_step(uv_timer_t *timer) {
    uv_stop(timer->loop);
}

static void step(trial *run) {
    uv_update_time(&run->loop);
    uv_timer_start(&run->timer, end_step, STEP / CW_MILLISECOND, 0);
    uv_run(&run->loop, UV_RUN_DEFAULT);
    show_members_log(run);
}

/* ---- Starting ---- */

static bool start_members(trial *run) {
    bool is_ok = true;
    for (size_t i = 0; is_ok && i < CELLS; i++) {
        is_ok = (run->cells[i] = cw_local_cluster_add(run->cluster, CW_DUTY_CELL, &run->error));
    }
    is_ok =
        is_ok && (run->gateway = cw_local_cluster_add(run->cluster, CW_DUTY_GATEWAY, &run->error));
    for (uint32_t i = 0; is_ok && i < run->cluster->members.count; i++) {
        is_ok = cw_local_member_await(run->cluster->members.items[i], PATIENCE) ||
                cw_fail(&run->error, "a member of the cluster did not start");
    }
    return is_ok;
}

static void on_client(void *context, cw_client *client, uint32_t index) {
    cw_traders_add(context, client, index);
}

static bool log_in(trial *run) {
    run->crowd = cw_crowd_start(&(cw_crowd_config){.loop = &run->loop,
                                                   .schema = run->world.schema,
                                                   .assets = run->world.schema->root,
                                                   .server = run->gateway->game,
                                                   .count = TRADERS,
                                                   .name = CW_TRADER_NAME,
                                                   .is_numbered = true,
                                                   .logins_per_second = TRADERS / 2,
                                                   .on_client = on_client,
                                                   .context = &run->traders},
                                &run->error);
    for (cw_time deadline = now() + PATIENCE; run->crowd && run->traders.opened < TRADERS;) {
        if (run->traders.disconnects || now() > deadline) {
            return cw_fail(&run->error, "only %u of %d bots logged in. %s", run->traders.opened,
                           TRADERS, run->traders.first_disconnect.message);
        }
        cw_progress_show(&run->progress, "logging in", run->traders.opened, TRADERS);
        step(run);
    }
    return run->crowd != NULL;
}

/* ---- Trading and killing ---- */

static void plan_kill(trial *run) {
    run->victim = NULL;
    run->next_change = now() + CALM + cw_random_below(&run->random, CALM);
}

/* At a moment that has nothing to do with the cells' ticks. */
static bool do_harm(trial *run, bool may_kill) {
    if (now() < run->next_change) {
        return true;
    }
    if (!run->victim && may_kill) {
        run->victim = &run->cells[cw_random_below(&run->random, CELLS)];
        cw_child_end(&(*run->victim)->process, SIGKILL, PATIENCE);
        *run->victim = NULL;
        run->kills++;
        run->next_change = now() + RESTART_DELAY;
    } else if (run->victim && !*run->victim) {
        return (*run->victim = cw_local_cluster_add(run->cluster, CW_DUTY_CELL, &run->error));
    } else if (run->victim && cw_local_member_await(*run->victim, 0)) {
        plan_kill(run);
    }
    return true;
}

static bool have_all_survived(trial *run) {
    for (size_t i = 0; i < CELLS; i++) {
        if (run->cells[i] && cw_child_wait(&run->cells[i]->process, 0, NULL)) {
            return cw_fail(&run->error, "a cell that was not killed has ended");
        }
    }
    return !cw_child_wait(&run->gateway->process, 0, NULL) ||
           cw_fail(&run->error, "the gateway has ended");
}

static bool trade(trial *run, cw_time length) {
    cw_time start = now();
    plan_kill(run);
    run->traders.longest_silence = 0;
    while (now() - start < (length ? length : LONGEST_RUN) &&
           (length || run->kills < WANTED_KILLS || run->handovers < WANTED_HANDOVERS)) {
        cw_traders_trade(&run->traders, TRADES_PER_SECOND * cw_time_to_seconds(STEP));
        step(run);
        if (!do_harm(run, true) || !have_all_survived(run)) {
            return false;
        }
        run->handovers = cw_traders_crossings(&run->traders);
        cw_progress_show(&run->progress, "hand-overs", run->handovers,
                         length ? 0 : WANTED_HANDOVERS);
    }
    run->seconds = cw_time_to_seconds(now() - start);
    return true;
}

/* The last kill may have come a moment ago. */
static bool await_quiet(trial *run) {
    cw_time deadline = now() + PATIENCE;
    for (cw_time since = now(); now() - since < LAST_TRADES && now() < deadline;) {
        step(run);
        if (!do_harm(run, false) || !have_all_survived(run)) {
            return false;
        }
        since = cw_traders_present_silence(&run->traders) > FRESH_NEWS ? now() : since;
    }
    cw_time silence = cw_traders_present_silence(&run->traders);
    if (silence > run->traders.longest_silence) {
        run->traders.longest_silence = silence;
    }
    run->handovers = cw_traders_crossings(&run->traders);
    return true;
}

/* ---- What the store holds ---- */

static void see_stored_goods(trial *run, const cw_entity_type *type, cw_bytes part) {
    cw_value *values = cw_alloc(type->property_count, sizeof *values);
    cw_bytes state;
    cw_part_read(type, CW_ROLE_CELL, part, &state, values);
    const cw_value *goods = &values[cw_find_property(type, "goods")->index];
    for (uint32_t i = 0; i < goods->count; i++) {
        cw_stock_see(&run->traders.stock, goods->items[i].integer);
    }
    for (uint32_t i = 0; i < type->property_count; i++) {
        cw_value_free(&values[i]);
    }
    free(values);
}

/* The members are killed first, so that it finds only what was durable without their help. */
static cw_store *seize_store(trial *run, const cw_log *log) {
    for (uint32_t i = 0; i < run->cluster->members.count; i++) {
        cw_child_end(&run->cluster->members.items[i]->process, SIGKILL, PATIENCE);
    }
    cw_store_config config = {.schema = run->world.schema,
                              .log = log,
                              .folder = run->gateway->data,
                              .url = run->cluster->store_url};
    cw_store *store = NULL;
    for (cw_time deadline = now() + PATIENCE;
         !(store = cw_store_open(&config, &run->error)) && now() < deadline;) {
        uv_sleep(STEP / CW_MILLISECOND);
    }
    return store;
}

static bool take_stock_of_store(trial *run) {
    cw_log log = {.minimum = CW_LOG_ERROR};
    cw_store *store = seize_store(run, &log);
    const cw_entity_type *type = cw_find_type(run->world.schema, run->world.settings.player);
    for (uint32_t i = 0; store && i < TRADERS; i++) {
        char *name = cw_format(CW_TRADER_NAME "%u", i);
        cw_store_send(store, &(cw_store_message){.kind = CW_STORE_PEEK,
                                                 .port = CW_STORE_CELL,
                                                 .ticket = i + 1,
                                                 .type = type->index,
                                                 .property = CW_STORE_BY_NAME,
                                                 .name = cw_bytes_of_text(name)});
        free(name);
    }
    bool is_ok = store && cw_store_drain(store, PATIENCE, &run->error);
    for (cw_store_message row; is_ok && cw_store_receive(store, CW_STORE_CELL, &row);) {
        see_stored_goods(run, type, row.parts[CW_ROLE_CELL]);
    }
    cw_stock_end_count(&run->traders.stock);
    cw_store_close(store);
    return is_ok;
}

/* ---- The whole ---- */

static bool report(const trial *run, bool is_json) {
    const cw_traders *traders = &run->traders;
    cw_findings found = cw_stock_findings(&traders->stock);
    printf(is_json ? "{\"workload\": \"cluster\", \"seconds\": %.1f, \"bots\": %d, "
                     "\"handovers\": %llu, \"trades\": %llu, \"kills\": %u, \"lost\": %u, "
                     "\"duplicated\": %u, \"disconnects\": %u, \"worst_recovery_seconds\": %.2f}\n"
                   : "cluster: %.0f s with %d bots\n"
                     "  hand-overs        %8llu   (at least 10,000)\n"
                     "  confirmed trades  %8llu\n"
                     "  cells killed      %8u   (at least 10)\n"
                     "  goods lost        %8u   (0)\n"
                     "  goods duplicated  %8u   (0)\n"
                     "  disconnects       %8u   (0)\n"
                     "  worst recovery    %8.2f s (at most 3)\n",
           run->seconds, TRADERS, (unsigned long long)run->handovers,
           (unsigned long long)traders->trades, run->kills, found.lost, found.duplicated,
           traders->disconnects, cw_time_to_seconds(traders->longest_silence));
    if (traders->disconnects) {
        cw_command_error("bench", "a bot was dropped: %s", traders->first_disconnect.message);
    }
    return !found.lost && !found.duplicated && !traders->disconnects;
}

static bool hold_trial(trial *run, double seconds) {
    uv_timer_init(&run->loop, &run->timer);
    bool is_ok = start_members(run) && log_in(run) && trade(run, cw_time_from_seconds(seconds)) &&
                 await_quiet(run);
    if (is_ok) {
        cw_traders_take_stock(&run->traders);
    }
    show_members_log(run);
    is_ok = is_ok && take_stock_of_store(run);
    run->traders.are_leaving = true;
    cw_crowd_free(run->crowd);
    uv_close((uv_handle_t *)&run->timer, NULL);
    uv_run(&run->loop, UV_RUN_DEFAULT);
    return is_ok;
}

int cw_bench_cluster(const char *folder, const cw_words *assignments, double seconds,
                     bool is_json) {
    trial run = {.random = {uv_hrtime()}};
    int status = cw_world_open(&run.world, folder, assignments);
    if (status != CW_EXIT_OK) {
        return status;
    }
    run.traders = cw_traders_create(TRADERS);
    cw_progress_begin_step(&run.progress, "starting NATS, PostgreSQL, a gateway and four cells");
    run.cluster = cw_local_cluster_open(folder, assignments, &run.error);
    bool has_loop = run.cluster && (uv_loop_init(&run.loop) == 0 ||
                                    cw_fail(&run.error, "cannot start the event loop"));
    bool has_run = has_loop && hold_trial(&run, seconds);
    cw_progress_end(&run.progress);
    if (has_run) {
        status = report(&run, is_json) ? CW_EXIT_OK : CW_EXIT_FAILED;
    } else {
        status = cw_command_error("bench", "%s", run.error.message);
    }
    if (has_loop) {
        uv_loop_close(&run.loop);
    }
    cw_local_cluster_close(run.cluster);
    cw_traders_free(&run.traders);
    cw_world_close(&run.world);
    return status;
}
