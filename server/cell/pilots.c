/* Who steers a body: a goal, a client's positions, or its inputs. */
#include "server/cell/internal.h"

/* Seconds without a move, after which the server simulates a player again. */
#define SILENCE 0.5
/* Seconds. A client that is being carried is overruled no more often, so that it can get off. */
#define CARRYING_PATIENCE 0.5
/* Metres that a player may be from where its client last put it, and not be told. */
#define UNTOLD_DRIFT 0.03
#define UNTOLD_CARRY 0.25
/* Metres from a goal that count as being there. */
#define WALKER_SLACK 0.05
#define FLIER_SLACK 1e-6

static cw_vec3 way_to_goal(const cw_entity *entity) {
    cw_move_type type = entity->extras->body->traits.move_type;
    bool is_free = type == CW_MOVE_FLY || type == CW_MOVE_MISSILE || type == CW_MOVE_PUSH;
    cw_vec3 way = cw_vec3_subtract(entity->goal.point, entity->pose.position);
    return is_free && entity->goal.climbs ? way : cw_vec3_flat(way);
}

static void propel(cw_entity *entity, cw_vec3 velocity) {
    cw_body *body = entity->extras->body;
    cw_move_type type = body->traits.move_type;
    if (type == CW_MOVE_WALK) {
        cw_body_set_input(body, (cw_walk_input){velocity, body->input.jump_speed});
        return;
    }
    if (type == CW_MOVE_TOSS || type == CW_MOVE_BOUNCE) {
        velocity.y = entity->pose.velocity.y;
    }
    cw_body_set_velocity(body, velocity);
}

/* The speed that a walker can keep up for a tick, and still be stopped in time by friction. */
static double safe_speed(double distance, double seconds) {
    double lost = CW_WALK_FRICTION * seconds;
    return sqrt(lost * lost + 2 * CW_WALK_FRICTION * distance) - lost;
}

void cw_pursue_goal(const cw_cell *cell, cw_entity *entity) {
    cw_vec3 way = way_to_goal(entity);
    double distance = cw_vec3_length(way);
    double left = fmax(0, distance - entity->goal.stop_distance);
    double speed = fmin(entity->goal.speed, left / cell->seconds_per_tick);
    if (cw_entity_is_walker(entity)) {
        double current = cw_vec3_length(cw_vec3_flat(entity->pose.velocity));
        double excess = fmax(0, current - safe_speed(left, cell->seconds_per_tick));
        double overrun = excess * excess / (2 * CW_WALK_FRICTION);
        speed = fmin(speed, safe_speed(fmax(0, left - overrun), cell->seconds_per_tick));
    }
    propel(entity, distance > 0 ? cw_vec3_scale(way, speed / distance) : way);
    if (entity->goal.faces_it && left > WALKER_SLACK && (way.x != 0 || way.z != 0)) {
        entity->pose.direction.yaw = (float)atan2(way.x, way.z);
    }
}

void cw_end_pursuit(cw_entity *entity) {
    propel(entity, (cw_vec3){0});
    cw_replica_moved(entity->replica);
}

bool cw_finish_pursuit(cw_entity *entity) {
    bool is_walker = cw_entity_is_walker(entity);
    double left = cw_vec3_length(way_to_goal(entity)) - entity->goal.stop_distance;
    if (left > (is_walker ? WALKER_SLACK : FLIER_SLACK)) {
        return false;
    }
    cw_end_pursuit(entity);
    if (is_walker &&
        cw_vec3_length(cw_vec3_flat(entity->pose.velocity)) <= entity->goal.speed * 1.01) {
        entity->pose.velocity.x = entity->pose.velocity.z = 0;
    }
    return true;
}

bool cw_pilot_take_move(cw_cell *cell, cw_entity *player, cw_vec3 position) {
    cw_body *body = player->extras->body;
    cw_seat *seat = player->seat;
    bool may_move = body->traits.move_type == CW_MOVE_WALK || body->traits.move_type == CW_MOVE_FLY;
    if (!may_move || player->goal.id || !cw_body_follow(body, position)) {
        return false;
    }
    if (!player->replica->is_client_driven) {
        seat->driving_tick = cell->tick;
    }
    seat->claim_tick = cell->tick;
    cw_body_set_pilot(body, CW_PILOT_POSITIONS);
    return true;
}

static double seconds_since(const cw_cell *cell, uint64_t tick) {
    return (double)(cell->tick - tick) * cell->seconds_per_tick;
}

void cw_review_pilots(cw_cell *cell) {
    for (uint32_t i = 0; i < cell->seats.count; i++) {
        const cw_seat *seat = cell->seats.items[i];
        cw_body *body = seat->player ? cw_entity_body(seat->player) : NULL;
        if (body && body->pilot == CW_PILOT_POSITIONS &&
            (!seat->player->replica->is_client_driven ||
             seconds_since(cell, seat->claim_tick) > SILENCE)) {
            cw_body_set_pilot(body, CW_PILOT_TICK);
        }
    }
}

void cw_pilot_moved(cw_cell *cell, cw_entity *player) {
    const cw_seat *seat = player->seat;
    cw_pilot pilot = player->extras->body->pilot;
    if (!player->replica->is_client_driven || pilot == CW_PILOT_INPUTS) {
        return;
    }
    double drift = cw_vec3_length(cw_vec3_subtract(player->pose.position, seat->claimed_position));
    bool is_due = seconds_since(cell, seat->driving_tick) >= CARRYING_PATIENCE;
    if (pilot == CW_PILOT_TICK ? drift > UNTOLD_DRIFT : drift > UNTOLD_CARRY && is_due) {
        cw_overrule_client(player);
    }
}

void cw_entity_set_input_driven(cw_cell *cell, cw_entity *entity, bool is_input_driven) {
    cw_body_set_pilot(cw_entity_need_body(cell, entity),
                      is_input_driven ? CW_PILOT_INPUTS : CW_PILOT_TICK);
}

void cw_entity_walk(cw_cell *cell, cw_entity *entity, const cw_walk_input *input, double seconds) {
    cw_body_walk(entity->extras->body, input, seconds);
    cw_entity_moved(cell, entity);
}
