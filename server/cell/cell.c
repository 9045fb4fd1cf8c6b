#include "server/cell/internal.h"

/* A Requests message of the largest size, with room for each of its parts. */
enum {
    MESSAGE_ARENA_LIMIT = 2 << 20
};

/* Of interest.radius: what is nearer than this is sent at once even in an overload. */
#define NEAR_SHARE 0.25

static cw_replica *find_replica(void *cell, uint32_t id) {
    const cw_entity *entity = cw_cell_find(cell, id);
    return entity ? entity->replica : NULL;
}

cw_cell *cw_cell_create(const cw_cell_config *config) {
    const cw_settings *settings = config->settings;
    cw_cell *cell = cw_alloc(1, sizeof *cell);
    cell->config = *config;
    cell->settings = settings;
    cell->player_type = cw_find_type(config->schema, settings->player);
    cell->seconds_per_tick = 1 / settings->tick_rate;
    cell->last_controller = config->first_number & INT32_MAX;
    cell->messages.limit = MESSAGE_ARENA_LIMIT;
    cw_pool_init(cell);
    cw_wheel_init(&cell->wheel);
    cell->interest = cw_interest_create(settings->interest.radius, settings->interest.vectorised
                                                                       ? CW_INTEREST_FASTEST
                                                                       : CW_INTEREST_PORTABLE);
    cell->replicator = cw_replicator_create(&(cw_replicator_config){
        .to_gateway = config->to_gateway,
        .tick_rate = settings->tick_rate,
        .tolerance = settings->movement.tolerance,
        .near_distance = settings->interest.radius * NEAR_SHARE,
        .thrifty_clients = settings->net.thrifty_clients,
        .bytes_per_second = settings->net.bytes_per_second,
        .max_clients = settings->max_clients,
        .cache_entities = settings->interest.cache_entities,
        .cache_seconds = settings->interest.cache_seconds,
        .timeout_seconds = settings->net.timeout_seconds,
        .first_number = config->first_number,
        .is_clustered = config->is_clustered,
        .find = find_replica,
        .on_witnessed = cw_visibility_on_witnessed,
        .context = cell,
    });
    cw_cell_create_space(cell);
    return cell;
}

void cw_cell_destroy(cw_cell *cell) {
    while (cell->seats.count) {
        cw_seat_free(cell, cell->seats.items[cell->seats.count - 1]);
    }
    /* Releasing a script can run a finaliser, which can spawn. */
    while (cell->pool.count || cell->graves.count) {
        cw_entity *entity = NULL;
        for (uint32_t slot = 0; (entity = cw_cell_next(cell, &slot));) {
            cw_entity_remove(cell, entity);
        }
        cw_release_graves(cell, cell->graves.count);
    }
    cw_show_temporaries(cell);
    cw_array_free(&cell->temporaries);
    cw_array_free(&cell->told_levels);
    if (cell->physics) {
        cw_physics_destroy(cell->physics);
    }
    cw_array_free(&cell->reaching);
    cw_replicator_destroy(cell->replicator);
    cw_interest_destroy(cell->interest);
    if (cell->afar) {
        cw_interest_destroy(cell->afar);
    }
    cw_pool_free(cell);
    cw_wheel_free(&cell->wheel);
    cw_array_free(&cell->bare_missiles);
    cw_id_map_free(&cell->spaces);
    cw_space_data_free(cell);
    cw_id_map_free(&cell->trap_of_id);
    cw_id_map_free(&cell->seat_of_session);
    cw_lobby_free(cell);
    cw_ties_free(&cell->ties);
    cw_arena_free(&cell->messages);
    void *arrays[] = {cell->graves.items,    cell->movers.items,    cell->tickers.items,
                      cell->unplaced.items,  cell->witnessed.items, cell->traps.items,
                      cell->landmarks.items, cell->seats.items,     cell->seat_name_hashes.items,
                      cell->handles.items,   cell->trap_ids.items,  cell->nearby.items,
                      cell->crossing.items};
    for (size_t i = 0; i < CW_COUNT_OF(arrays); i++) {
        free(arrays[i]);
    }
    free(cell);
}

void cw_cell_watch_phases(cw_cell *cell, cw_phase_watcher watcher) {
    cell->phase_watcher = watcher;
}

static void begin_phase(const cw_cell *cell, cw_phase phase) {
    if (cell->phase_watcher.begin) {
        cell->phase_watcher.begin(cell->phase_watcher.context, phase);
    }
}

static void exchange_mail(const cw_cell *cell) {
    if (cell->config.post) {
        cell->config.exchange.run(cell->config.exchange.context);
    }
}

void cw_cell_simulate(cw_cell *cell) {
    begin_phase(cell, CW_PHASE_REQUESTS);
    cell->tick++;
    cell->is_ticking = true;
    cw_receive_messages(cell);
    cw_tend_seats(cell);
    exchange_mail(cell);

    begin_phase(cell, CW_PHASE_SCRIPTS);
    if (cell->config.hooks.run_alarms) {
        cell->config.hooks.run_alarms(cell->config.hooks.context);
    }
    cw_run_timers(cell);
    cw_run_tickers(cell);
    begin_phase(cell, CW_PHASE_MOVEMENT);
    cw_move_entities(cell);
    cw_run_traps(cell);
    cw_parts_sweep_spaces(cell);
    exchange_mail(cell);
}

void cw_cell_publish(cw_cell *cell) {
    if (cell->config.is_clustered) {
        cw_run_traps(cell); /* ghosts have moved since, and entities have arrived */
    }
    begin_phase(cell, CW_PHASE_INTEREST);
    cw_update_interest(cell);
    if (cell->physics) {
        cw_wake_large_bodies(cell);
    }
    /* An entity that these hooks destroy is announced, and so released, on the next tick. */
    uint32_t announced_graves = cell->graves.count;
    cw_announce_sightings(cell);
    cw_release_graves(cell, announced_graves);

    begin_phase(cell, CW_PHASE_REPLICATION);
    cw_show_temporaries(cell);
    if (cell->has_drivers) {
        cw_report_to_drivers(cell);
    }
    cw_replicate(cell->replicator, cell->tick);
    if (cell->physics) {
        cw_close_history(cell);
    }
    cell->is_ticking = false;
    begin_phase(cell, CW_PHASE_SEND);
}

void cw_cell_tick(cw_cell *cell) {
    cw_cell_simulate(cell);
    cw_cell_publish(cell);
}

void cw_cell_trim(cw_cell *cell) {
    cw_replicator_trim(cell->replicator);
}

void cw_cell_set_overload(cw_cell *cell, unsigned level) {
    cw_replicator_set_overload(cell->replicator, level);
}

double cw_cell_time(const cw_cell *cell) {
    return (double)cell->tick / cell->settings->tick_rate;
}

cw_cell_stats cw_cell_get_stats(const cw_cell *cell) {
    cw_cell_stats stats = cell->stats;
    stats.ticks = cell->tick - cell->skipped_ticks;
    stats.entities = cell->pool.count - cell->pool.ghost_count;
    stats.ghosts = cell->pool.ghost_count;
    stats.players = cell->pool.player_count;
    stats.spaces = cell->spaces.count;
    stats.replication = *cw_replicator_get_stats(cell->replicator);
    return stats;
}

const char *cw_cell_interest_path(const cw_cell *cell) {
    return cw_interest_path_name(cell->interest);
}
