/* What a driving client is told: its player's exact state on each tick, and its vicinity whenever
 * the one that it holds has become wrong. */
#include "server/cell/internal.h"

#include "common/driving/state.h"
#include "server/physics/obstacles.h"

/* A client must know what it could reach in this time, at its own speed or at least a run's. */
#define LOOK_AHEAD_SECONDS 0.7
#define LEAST_SPEED 8.0
#define MOST_REACH 40.0
/* A new vicinity holds more than it must, so that it lasts. */
#define SPARE_REACH 1.5
enum {
    NEEDED_OBSTACLES = CW_MAX_OBSTACLES - 2
};
/* Metres and radians: well within the gap that a trace leaves. */
#define TOLERANCE 1e-4

static bool are_near(cw_vec3 a, cw_vec3 b) {
    return cw_vec3_is_within(cw_vec3_subtract(a, b), TOLERANCE);
}

static bool are_alike(const cw_obstacle *a, const cw_obstacle *b) {
    cw_vec3 turn = cw_vec3_subtract(a->angles, b->angles);
    turn = (cw_vec3){cw_wrap_angle(turn.x), cw_wrap_angle(turn.y), cw_wrap_angle(turn.z)};
    return a->has_model == b->has_model && a->model == b->model && a->contents == b->contents &&
           are_near(a->box.mins, b->box.mins) && are_near(a->box.maxs, b->box.maxs) &&
           are_near(a->position, b->position) && are_near(a->velocity, b->velocity) &&
           cw_vec3_is_within(turn, TOLERANCE) && are_near(a->spin, b->spin) &&
           cw_vec3_is_same(a->launch, b->launch) &&
           (a->seconds == b->seconds || fabs(a->seconds - b->seconds) < TOLERANCE);
}

/* One that it holds and that is not found may have gone, or may only be out of reach. */
static bool has_ghost(const cw_vicinity *held, const cw_vicinity *now) {
    for (uint32_t i = 0; i < held->count; i++) {
        if (!cw_vicinity_find(now, held->obstacles[i].id)) {
            return true;
        }
    }
    return false;
}

static bool still_serves(const cw_vicinity *held, const cw_vicinity *now, const double *distances,
                         double reach, double seconds) {
    for (uint32_t i = 0; i < now->count; i++) {
        const cw_obstacle *old = cw_vicinity_find(held, now->obstacles[i].id);
        if (old) {
            cw_obstacle expected = cw_obstacle_advanced(old, seconds);
            if (!are_alike(&expected, &now->obstacles[i])) {
                return false;
            }
        } else if (i < NEEDED_OBSTACLES && distances[i] < reach) {
            return false;
        }
    }
    return held->number && cw_builds_are_same(&held->build, &now->build) && !has_ghost(held, now);
}

static void review_vicinity(cw_cell *cell, const cw_entity *player, cw_vicinity *held) {
    double speed = fmax(cw_vec3_length(player->pose.velocity), LEAST_SPEED);
    double reach = fmin(speed * LOOK_AHEAD_SECONDS, MOST_REACH);
    double distances[CW_MAX_OBSTACLES];
    cw_vicinity now;
    now.number = held->number == UINT32_MAX ? 1 : held->number + 1;
    now.tick = (uint32_t)cell->tick + cell->config.first_number;
    now.build = cw_build_of(cell, player);
    now.count =
        cw_find_obstacles(cw_entity_body(player), reach * SPARE_REACH, now.obstacles, distances);
    if (!still_serves(held, &now, distances, reach,
                      (now.tick - held->tick) * cell->seconds_per_tick)) {
        *held = now;
    }
}

/* A steered player's own client needs no motions, but for the one that brings a new correction. */
static void choose_motions(cw_seat *seat, bool is_steered) {
    cw_replica *replica = seat->player->replica;
    if (!is_steered && replica->is_client_driven) {
        cw_witness_correct(seat->witness);
    }
    uint32_t correction = cw_witness_correction(seat->witness);
    replica->is_client_driven = is_steered && correction == seat->driver->told_correction;
    seat->driver->told_correction = correction;
}

static void report(cw_cell *cell, cw_seat *seat) {
    cw_driver *driver = seat->driver;
    const cw_entity *player = seat->player;
    cw_walk_state state = {.last_input = driver->last_input,
                           .is_steered = cw_is_steerable(player),
                           .space = player->replica->space,
                           .teleports = player->pose.jumps,
                           .position = player->pose.position,
                           .velocity = player->pose.velocity,
                           .has_direction = driver->known_teleports != player->pose.jumps,
                           .direction = player->pose.direction};
    if (state.is_steered) {
        review_vicinity(cell, player, &driver->vicinity);
        state.has_vicinity = driver->held_vicinity != driver->vicinity.number;
    }
    choose_motions(seat, state.is_steered);
    cw_walk_state_write(cw_witness_walk(seat->witness), &state, &driver->vicinity);
}

void cw_report_to_drivers(cw_cell *cell) {
    for (uint32_t i = 0; i < cell->seats.count; i++) {
        cw_seat *seat = cell->seats.items[i];
        if (seat->driver && seat->driver->is_driving && seat->player) {
            report(cell, seat);
        }
    }
}
