#include "client/prediction/predictor.h"

#define INPUT_TIME (CW_SECOND / CW_INPUTS_PER_SECOND)
/* After a longer pause the server has stood the player still, so that time is not made up. */
#define LONGEST_CATCH_UP (CW_SECOND / 2)
/* Seconds in which what is left of an error shrinks to 1/e. */
#define SMOOTHING_SECONDS 0.1
/* Metres. A larger error is shown at once. */
#define SNAP_DISTANCE 8.0
/* Metres. A smaller error is not counted as a miss. */
#define VISIBLE_ERROR 0.01

void cw_predictor_drive(cw_predictor *predictor, cw_input wanted, uint8_t teleports, cw_time now) {
    if (!predictor->is_driving) {
        predictor->is_driving = true;
        predictor->next_at = predictor->smoothed_at = now;
        predictor->teleports = teleports;
    }
    cw_input old = predictor->wanted;
    predictor->has_news |= wanted.jumps || wanted.yaw != old.yaw || wanted.pitch != old.pitch ||
                           wanted.wish_x != old.wish_x || wanted.wish_y != old.wish_y ||
                           wanted.wish_z != old.wish_z;
    predictor->wanted = wanted;
    predictor->wanted.jumps |= old.jumps;
}

void cw_predictor_stop(cw_predictor *predictor) {
    predictor->is_driving = predictor->is_predicting = false;
    predictor->has_unsent = predictor->has_news = predictor->wanted.jumps = false;
    predictor->settled = predictor->newest;
}

void cw_predictor_notice_teleport(cw_predictor *predictor, uint8_t teleports) {
    predictor->is_predicting &= teleports == predictor->teleports;
}

/* A mover is drawn in the past and forecast in the future, so a player on it is drawn by its place
 * on the mover. In the air, the player keeps the lag that it left with. */
static cw_vec3 target_position(cw_predictor *predictor, const cw_outlook *outlook) {
    const cw_walker *walker = &predictor->forecast.walker;
    const cw_obstacle *ground = cw_vicinity_find(&predictor->forecast.vicinity, walker->ground);
    cw_motion motion;
    if (ground && outlook->shown_motion(outlook->context, ground->id, &motion)) {
        cw_obstacle drawn = {.position = motion.position,
                             .angles = ground->has_model ? cw_angles_of(motion.direction)
                                                         : ground->angles};
        predictor->lag =
            cw_vec3_subtract(cw_obstacle_carry(ground, &drawn, walker->position), walker->position);
    } else if (walker->is_on_ground || walker->water_level) {
        predictor->lag = (cw_vec3){0};
    }
    return cw_vec3_add(walker->position, predictor->lag);
}

static void hide_jump(cw_predictor *predictor, cw_vec3 jump) {
    predictor->smoothing = cw_vec3_subtract(predictor->smoothing, jump);
    if (cw_vec3_length(predictor->smoothing) > SNAP_DISTANCE) {
        predictor->smoothing = (cw_vec3){0};
    }
}

static void predict(cw_predictor *predictor, const cw_outlook *outlook, cw_input input) {
    cw_vec3 before = target_position(predictor, outlook);
    predictor->ways[1] = predictor->ways[0];
    predictor->ways[0] = cw_forecast_step(&predictor->forecast, input);
    hide_jump(predictor, cw_vec3_subtract(target_position(predictor, outlook),
                                          cw_vec3_add(before, predictor->ways[0])));
}

/* With its history full, the player waits for the server. */
static void make_input(cw_predictor *predictor, const cw_outlook *outlook) {
    predictor->next_at += INPUT_TIME;
    if (predictor->newest - predictor->settled == CW_INPUT_HISTORY) {
        predictor->ways[1] = predictor->ways[0];
        predictor->ways[0] = (cw_vec3){0};
        predictor->has_unsent = true;
        return;
    }
    predictor->history[++predictor->newest % CW_INPUT_HISTORY] = predictor->wanted;
    predictor->newest_shown = cw_moment_of(outlook->shown_tick);
    if (predictor->is_predicting) {
        predict(predictor, outlook, predictor->wanted);
    }
    predictor->has_unsent = true;
    predictor->has_news = predictor->wanted.jumps = false;
}

/* The level that it was using may be gone. */
static void check_level(cw_predictor *predictor, const cw_outlook *outlook) {
    if (!outlook->knows_level || outlook->space != predictor->space ||
        outlook->collision != predictor->forecast.collision) {
        predictor->is_predicting = false;
    }
}

void cw_predictor_update(cw_predictor *predictor, const cw_outlook *outlook) {
    check_level(predictor, outlook);
    double elapsed = cw_time_to_seconds(outlook->now - predictor->smoothed_at);
    predictor->smoothed_at = outlook->now;
    predictor->smoothing = cw_vec3_scale(predictor->smoothing, exp(-elapsed / SMOOTHING_SECONDS));
    if (predictor->next_at < outlook->now - LONGEST_CATCH_UP) {
        predictor->next_at = outlook->now - LONGEST_CATCH_UP;
    }
    while (predictor->next_at < outlook->now) {
        make_input(predictor, outlook);
    }
    if (predictor->is_predicting) {
        target_position(predictor, outlook);
    }
}

void cw_predictor_commit(cw_predictor *predictor, const cw_outlook *outlook) {
    check_level(predictor, outlook);
    if (predictor->has_news && predictor->next_at <= predictor->smoothed_at + INPUT_TIME) {
        make_input(predictor, outlook);
    }
}

bool cw_predictor_write(cw_predictor *predictor, cw_buffer *out) {
    uint32_t count = predictor->newest - predictor->settled;
    if (!predictor->has_unsent || !count) {
        return false;
    }
    predictor->has_unsent = false;
    cw_input_batch batch = {.newest = predictor->newest,
                            .shown = predictor->newest_shown,
                            .vicinity = predictor->vicinity.number,
                            .teleports = predictor->teleports,
                            .count = count < CW_MAX_BATCH_INPUTS ? count : CW_MAX_BATCH_INPUTS};
    for (uint32_t age = 0; age < batch.count; age++) {
        batch.inputs[batch.count - 1 - age] =
            predictor->history[(predictor->newest - age) % CW_INPUT_HISTORY];
    }
    cw_input_batch_write(out, &batch);
    return true;
}

/* A teleport turns the player, and inputs that were made before it must not turn it back. */
static void face(cw_predictor *predictor, cw_direction direction) {
    cw_input facing = cw_input_of((cw_vec3){0}, direction.yaw, direction.pitch, false);
    for (uint32_t i = 0; i <= CW_INPUT_HISTORY; i++) {
        cw_input *input = i < CW_INPUT_HISTORY ? &predictor->history[i] : &predictor->wanted;
        input->yaw = facing.yaw;
        input->pitch = facing.pitch;
    }
}

static bool can_predict(const cw_predictor *predictor, const cw_outlook *outlook,
                        const cw_walk_state *state) {
    const cw_vicinity *vicinity = &predictor->vicinity;
    for (uint32_t i = 0; i < vicinity->count; i++) {
        if (vicinity->obstacles[i].has_model &&
            vicinity->obstacles[i].model >= outlook->model_count) {
            return false;
        }
    }
    return state->is_steered && vicinity->number && outlook->knows_level &&
           state->space == outlook->space;
}

static void replay(cw_predictor *predictor, const cw_outlook *outlook, const cw_walk_state *state,
                   uint32_t tick) {
    cw_forecast_start(&predictor->forecast, outlook->collision, &predictor->vicinity, tick,
                      outlook->tick_seconds, state->position, state->velocity);
    for (uint32_t number = predictor->settled; number != predictor->newest;) {
        cw_forecast_step(&predictor->forecast, predictor->history[++number % CW_INPUT_HISTORY]);
    }
}

static void count_error(cw_prediction_stats *stats, double error) {
    stats->states++;
    stats->misses += error > VISIBLE_ERROR;
    stats->last_error = error;
    stats->worst_error = fmax(stats->worst_error, error);
}

static void reconcile(cw_predictor *predictor, const cw_outlook *outlook,
                      const cw_walk_state *state, uint32_t tick) {
    cw_vec3 before = target_position(predictor, outlook);
    replay(predictor, outlook, state, tick);
    cw_vec3 error = cw_vec3_subtract(target_position(predictor, outlook), before);
    count_error(&predictor->stats, cw_vec3_length(error));
    hide_jump(predictor, error);
}

static void start(cw_predictor *predictor, const cw_outlook *outlook, const cw_walk_state *state,
                  uint32_t tick, const cw_vec3 *shown) {
    predictor->ways[0] = predictor->ways[1] = predictor->lag = predictor->smoothing = (cw_vec3){0};
    predictor->space = state->space;
    predictor->is_predicting = true;
    replay(predictor, outlook, state, tick);
    cw_vec3 target = target_position(predictor, outlook);
    hide_jump(predictor, cw_vec3_subtract(target, shown ? *shown : target));
}

bool cw_predictor_take(cw_predictor *predictor, const cw_outlook *outlook, cw_bytes walk,
                       uint64_t sequence, uint32_t tick) {
    cw_walk_state state;
    cw_vicinity vicinity;
    if (!cw_walk_state_read(walk, &state, &vicinity) ||
        cw_is_after(state.last_input, predictor->newest)) {
        return false;
    }
    if (sequence < predictor->sequence || cw_is_after(predictor->settled, state.last_input)) {
        return true;
    }
    predictor->sequence = sequence;
    predictor->settled = state.last_input;
    if (state.has_vicinity) {
        predictor->vicinity = vicinity;
    }
    bool has_teleported = state.teleports != predictor->teleports;
    predictor->teleports = state.teleports;
    if (has_teleported && state.has_direction) {
        face(predictor, state.direction);
    }
    check_level(predictor, outlook);
    if (!predictor->is_driving || !can_predict(predictor, outlook, &state)) {
        predictor->is_predicting = false;
    } else if (predictor->is_predicting && !has_teleported) {
        reconcile(predictor, outlook, &state, tick);
    } else {
        start(predictor, outlook, &state, tick, has_teleported ? NULL : &outlook->player_shown);
    }
    return true;
}

cw_motion cw_predictor_latest(const cw_predictor *predictor) {
    return (cw_motion){.position = predictor->forecast.walker.position,
                       .velocity = predictor->forecast.walker.velocity,
                       .direction = cw_input_direction(predictor->wanted),
                       .jumps = predictor->teleports};
}

/* An input is made as its time begins, so its move is shown over the time that follows. */
cw_motion cw_predictor_shown(const cw_predictor *predictor) {
    cw_motion motion = cw_predictor_latest(predictor);
    double ahead = (double)(predictor->next_at - predictor->smoothed_at) / (double)INPUT_TIME;
    cw_vec3 offset = cw_vec3_add(predictor->lag, predictor->smoothing);
    offset = cw_vec3_along(offset, predictor->ways[0], -fmin(ahead, 1));
    offset = cw_vec3_along(offset, predictor->ways[1], -fmax(ahead - 1, 0));
    motion.position = cw_vec3_clamped(cw_vec3_add(motion.position, offset), CW_MAX_COORDINATE);
    return motion;
}
