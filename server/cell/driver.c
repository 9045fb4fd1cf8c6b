/* Running a client's inputs. A call between two of them may destroy or change the player. */
#include "server/cell/internal.h"

#include "common/driving/step.h"
#include "server/physics/obstacles.h"

bool cw_is_steerable(const cw_entity *player) {
    if (!cw_entity_is_walker(player) || player->goal.id || player->is_spinning) {
        return false;
    }
    const cw_body *body = cw_entity_body(player);
    return body->traits.is_linked && cw_vec3_is_zero(body->input.wish_velocity);
}

cw_build cw_build_of(const cw_cell *cell, const cw_entity *player) {
    const cw_body *body = cw_entity_body(player);
    return (cw_build){.box = body->traits.box,
                      .mask = cw_body_clip_mask(body),
                      .avoids_ledges = body->traits.avoids_ledges,
                      .gravity = body->scene->gravity * body->traits.gravity,
                      .top_speed = cw_entity_top_speed(cell, player),
                      .jump_speed = cell->settings->movement.jump_speed};
}

static void set_pilot(cw_cell *cell, cw_entity *player, bool is_input_driven) {
    const cw_body *body = cw_entity_body(player);
    if (body && (body->pilot == CW_PILOT_INPUTS) != is_input_driven) {
        cw_entity_set_input_driven(cell, player, is_input_driven);
    }
}

static void start_driving(cw_cell *cell, cw_seat *seat) {
    cw_driver *driver = seat->driver;
    driver->is_driving = true;
    cell->has_drivers = true;
    if (!seat->player->has_body && !driver->has_been_warned) {
        driver->has_been_warned = true;
        cw_log_write(cell->config.log, CW_LOG_WARNING,
                     "%s sends inputs, but they move only a player whose physics.moveType is "
                     "\"walk\"",
                     seat->name);
    }
}

void cw_receive_inputs(cw_cell *cell, cw_seat *seat, cw_bytes bytes) {
    cw_input_batch batch;
    if (!cw_input_batch_read(bytes, &batch)) {
        cell->stats.bad_requests++;
        return;
    }
    /* Inputs do not say which player they were meant for. */
    if (!cw_seat_is_listening(seat) || (seat->proxy && !cw_witness_knows_player(seat->witness))) {
        return;
    }
    if (!seat->driver) {
        seat->driver = cw_alloc(1, sizeof *seat->driver);
    }
    cw_driver *driver = seat->driver;
    if (!driver->is_driving) {
        start_driving(cell, seat);
    }
    driver->held_vicinity = batch.vicinity;
    driver->known_teleports = batch.teleports;
    cell->stats.inputs_dropped += cw_input_queue_add(&driver->queue, &batch);
}

bool cw_awaits_input(const cw_seat *seat, uint32_t number) {
    return number && seat->driver && cw_input_queue_holds(&seat->driver->queue, number);
}

static void step(cw_cell *cell, cw_entity *player, cw_input input) {
    cw_body *body = cw_entity_body(player);
    cw_build build = cw_build_of(cell, player);
    cw_walk_input wanted = cw_step_input(input, &build);
    wanted.jump_speed = fmax(wanted.jump_speed, body->input.jump_speed);
    body->input.jump_speed = 0;
    cw_vec3 before = player->pose.velocity;
    cw_entity_walk(cell, player, &wanted, CW_INPUT_SECONDS);
    player->pose.velocity = cw_step_velocity(before, player->pose.velocity, &wanted, &build);
    cw_find_launch(body, &player->pose.velocity);
}

static void run(cw_cell *cell, cw_seat *seat, cw_queued_input queued) {
    cw_entity *player = seat->player;
    cell->stats.inputs++;
    seat->shown_tick = queued.shown ? cw_tick_of_moment(cell, queued.shown) -
                                          queued.age * CW_INPUT_SECONDS / cell->seconds_per_tick
                                    : NAN;
    /* A teleport's direction stands until the client has heard of it. */
    if (queued.teleports == player->pose.jumps && !player->goal.id && !player->is_spinning) {
        cw_face_in_world(player, cw_input_direction(queued.input));
    }
    if (cw_is_steerable(player)) {
        step(cell, player, queued.input);
    } else {
        cw_entity_moved(cell, player);
    }
}

static void follow(cw_cell *cell, cw_seat *seat, cw_input_plan plan) {
    cw_driver *driver = seat->driver;
    cell->stats.inputs_dropped += plan.drops;
    for (uint32_t i = 0; i < plan.drops + plan.runs; i++) {
        cw_queued_input queued = cw_input_queue_take(&driver->queue);
        driver->last_input = queued.number;
        if (i >= plan.drops && cw_seat_is_listening(seat)) {
            run(cell, seat, queued);
        }
        if (seat->delayed.size) {
            cw_run_delayed_requests(cell, seat);
        }
    }
    for (uint32_t i = 0; i < plan.idles && seat->player && cw_is_steerable(seat->player); i++) {
        cell->stats.inputs_missed++;
        step(cell, seat->player, (cw_input){0});
    }
}

void cw_run_inputs(cw_cell *cell, cw_seat *seat) {
    if (seat->driver->is_driving) {
        follow(cell, seat, cw_input_queue_plan(&seat->driver->queue, cell->seconds_per_tick));
        if (seat->player) {
            set_pilot(cell, seat->player, cw_is_steerable(seat->player));
        }
    }
}

void cw_finish_inputs(cw_cell *cell, cw_seat *seat) {
    if (!seat->driver || !seat->driver->is_driving) {
        return;
    }
    follow(cell, seat, cw_input_queue_plan_last(&seat->driver->queue));
    seat->driver->is_driving = false;
    seat->shown_tick = NAN;
    if (seat->player) {
        set_pilot(cell, seat->player, false);
        seat->player->replica->is_client_driven = false;
    }
}
