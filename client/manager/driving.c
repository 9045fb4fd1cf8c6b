/* Ties the predictor to the entities and the level that the client holds. */
#include "client/manager/internal.h"

static bool shown_motion(void *context, uint32_t id, cw_motion *motion) {
    const cw_manager *manager = context;
    const cw_replica *replica = cw_manager_find(manager, (int32_t)id);
    if (!replica || replica->list == CW_LIST_CACHED) {
        return false;
    }
    *motion = cw_manager_shown_motion(manager, replica);
    return true;
}

static cw_outlook outlook_of(cw_manager *manager) {
    cw_outlook outlook = {.now = manager->clock.now,
                          .tick_seconds = manager->clock.tick_seconds,
                          .shown_tick = cw_server_clock_shown_tick(&manager->clock),
                          .space = manager->player.space,
                          .shown_motion = shown_motion,
                          .context = manager};
    cw_motion shown = {0};
    shown_motion(manager, (uint32_t)manager->player.id, &shown);
    outlook.player_shown = shown.position;
    const cw_level *level = manager->level ? manager->level->level : NULL;
    outlook.knows_level = manager->has_whereabouts && (level || !manager->level_name);
    if (level) {
        outlook.collision = cw_levels_collision(manager->levels, manager->level);
        outlook.model_count = level->model_count;
    }
    return outlook;
}

/* The server sends no motions of a player that its client moves. This is where they resume from. */
static void rest_track(cw_manager *manager, cw_replica *player, int64_t tick) {
    cw_motion shown = cw_manager_shown_motion(manager, player);
    cw_motion rest = {.position = shown.position,
                      .direction = shown.direction,
                      .jumps = cw_track_newest(&player->track).motion.jumps};
    cw_track_reset(&player->track, (cw_track_point){tick, rest});
}

void cw_manager_drive(cw_manager *manager, cw_replica *player, cw_input wanted) {
    if (manager->player.has_own_motion && !manager->player.own_motion.vehicle) {
        rest_track(manager, player, manager->clock.newest_tick);
    }
    manager->player.has_own_motion = false;
    if (!manager->predictor) {
        manager->predictor = cw_alloc(1, sizeof *manager->predictor);
    }
    cw_predictor_drive(manager->predictor, wanted, cw_track_newest(&player->track).motion.jumps,
                       manager->clock.now);
}

void cw_manager_commit_input(cw_manager *manager) {
    if (cw_manager_is_driving(manager)) {
        cw_outlook outlook = outlook_of(manager);
        cw_predictor_commit(manager->predictor, &outlook);
    }
}

void cw_driving_update(cw_manager *manager) {
    if (cw_manager_is_driving(manager)) {
        cw_outlook outlook = outlook_of(manager);
        cw_predictor_update(manager->predictor, &outlook);
    }
}

bool cw_driving_take(cw_manager *manager, cw_bytes walk, uint64_t sequence, uint32_t tick) {
    cw_replica *player = cw_manager_find(manager, manager->player.id);
    cw_predictor *predictor = manager->predictor;
    if (!walk.size || !player || !predictor) {
        return true;
    }
    cw_manager_load_level(manager);
    cw_outlook outlook = outlook_of(manager);
    if (!cw_predictor_take(predictor, &outlook, walk, sequence, tick)) {
        return false;
    }
    if (predictor->is_predicting && predictor->sequence == sequence) {
        rest_track(manager, player, cw_server_clock_unwrap(&manager->clock, tick));
    }
    cw_prediction_stats stats = predictor->stats;
    manager->stats.predictions = stats.states;
    manager->stats.mispredictions = stats.misses;
    manager->stats.last_prediction_error = stats.last_error;
    manager->stats.worst_prediction_error = stats.worst_error;
    return true;
}
