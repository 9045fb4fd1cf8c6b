/* Moving entities: by assignment, by velocity, to a goal, and by teleport. */
#include "server/cell/internal.h"

#include "common/core/prefetch.h"
#include "common/core/sorting.h"

/* Movers are fetched from memory this many turns before what they point to. */
#define LOOK_AHEAD 8
/* Keeps rounding from costing a goal one more tick. */
#define ARRIVAL_SLACK 1e-9
/* Metres a second by which rounding may change the velocity of one that goes straight on. */
#define COASTING_SLACK 1e-7

cw_motion *cw_own_pose(cw_entity *entity) {
    return cw_entity_vehicle(entity) ? &entity->extras->ride : &entity->pose;
}

const cw_motion *cw_entity_local_pose(const cw_entity *entity) {
    return cw_entity_vehicle(entity) ? &entity->extras->ride : &entity->pose;
}

cw_vec3 cw_entity_velocity(const cw_entity *entity) {
    return cw_entity_local_pose(entity)->velocity;
}

bool cw_is_propelled(const cw_entity *entity) {
    return entity->goal.id || !cw_vec3_is_zero(cw_entity_velocity(entity)) ||
           !cw_vec3_is_zero(entity->acceleration);
}

static double clamp(double value, double limit) {
    return value > limit ? limit : value < -limit ? -limit : value;
}

static cw_vec3 clamped(cw_vec3 vector, double limit) {
    return (cw_vec3){clamp(vector.x, limit), clamp(vector.y, limit), clamp(vector.z, limit)};
}

static void report_position(cw_cell *cell, const cw_entity *entity) {
    cw_vec3 position = entity->pose.position;
    cw_interest_move(cell->interest, entity->slot, position.x, position.z);
}

/* For an entity with extras. `report` tells its replica. */
/* NOLINTNEXTLINE(misc-no-recursion): at most CW_MAX_RIDE_DEPTH deep */
static void move_with_extras(cw_cell *cell, cw_entity *entity, void (*report)(cw_replica *)) {
    cw_extras *extras = entity->extras;
    if (extras->vehicle) {
        uint8_t jumps = entity->pose.jumps;
        entity->pose = cw_motion_on_vehicle(&extras->ride, &extras->vehicle->pose);
        entity->pose.position = clamped(entity->pose.position, CW_MAX_COORDINATE);
        entity->pose.jumps = jumps;
    }
    report_position(cell, entity);
    report(entity->replica);
    if (extras->body) {
        cw_body_placed(extras->body);
    }
    if (extras->is_afar_body) {
        cw_interest_move(cell->afar, entity->slot, entity->pose.position.x,
                         entity->pose.position.z);
    }
    for (uint32_t i = 0; i < extras->riders.count; i++) {
        cw_entity_moved(cell, extras->riders.items[i]);
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): at most CW_MAX_RIDE_DEPTH deep */
void cw_entity_moved(cw_cell *cell, cw_entity *entity) {
    if (entity->extras) {
        move_with_extras(cell, entity, cw_replica_moved);
    } else {
        report_position(cell, entity);
        cw_replica_moved(entity->replica);
    }
}

/* It has turned, or changed its speed, where it stands. */
static void report_course(cw_cell *cell, cw_entity *entity) {
    if (entity->extras) {
        cw_entity_moved(cell, entity);
    } else {
        cw_replica_moved(entity->replica);
    }
}

void cw_overrule_client(cw_entity *entity) {
    if (entity->seat) {
        cw_witness_correct(entity->seat->witness);
    }
}

void cw_place_in_world(cw_entity *entity, cw_vec3 position) {
    const cw_entity *vehicle = cw_entity_vehicle(entity);
    cw_own_pose(entity)->position =
        vehicle ? clamped(cw_position_on_vehicle(position, &vehicle->pose), CW_MAX_COORDINATE)
                : position;
}

void cw_face_in_world(cw_entity *entity, cw_direction direction) {
    const cw_entity *vehicle = cw_entity_vehicle(entity);
    if (vehicle) {
        direction.roll -= vehicle->pose.direction.roll;
        direction.pitch -= vehicle->pose.direction.pitch;
        direction.yaw -= vehicle->pose.direction.yaw;
    }
    cw_own_pose(entity)->direction = direction;
}

void cw_entity_set_position(cw_cell *cell, cw_entity *entity, cw_vec3 position) {
    cw_place_in_world(entity, position);
    cw_overrule_client(entity);
    cw_entity_moved(cell, entity);
}

void cw_entity_set_local_position(cw_cell *cell, cw_entity *entity, cw_vec3 position) {
    cw_own_pose(entity)->position = position;
    cw_overrule_client(entity);
    cw_entity_moved(cell, entity);
}

void cw_entity_set_direction(cw_cell *cell, cw_entity *entity, cw_direction direction) {
    cw_face_in_world(entity, direction);
    cw_overrule_client(entity);
    report_course(cell, entity);
}

static void end_goal(cw_entity *entity) {
    entity->goal.id = 0;
    entity->goal.follows = false;
    cw_value_free(&entity->goal.user_data);
}

/* What propels it has changed. */
static void steer(cw_cell *cell, cw_entity *entity) {
    if (entity->replica->is_client_driven && (cw_is_propelled(entity) || entity->is_spinning)) {
        cw_overrule_client(entity);
    }
    if (entity->has_body) {
        cw_body_set_rates(entity->extras->body, entity->acceleration, entity->angular_velocity);
    }
    report_course(cell, entity);
    cw_activity_refresh(cell, entity);
}

void cw_entity_set_velocity(cw_cell *cell, cw_entity *entity, cw_vec3 velocity) {
    if (!cw_entity_is_walker(entity)) {
        end_goal(entity);
    }
    if (entity->is_simulated) {
        cw_body_set_velocity(entity->extras->body, velocity);
    } else {
        cw_own_pose(entity)->velocity = velocity;
    }
    steer(cell, entity);
}

void cw_entity_set_acceleration(cw_cell *cell, cw_entity *entity, cw_vec3 acceleration) {
    entity->acceleration = acceleration;
    steer(cell, entity);
}

void cw_entity_set_angular_velocity(cw_cell *cell, cw_entity *entity, cw_direction rates) {
    entity->angular_velocity = rates;
    entity->is_spinning = rates.roll != 0 || rates.pitch != 0 || rates.yaw != 0;
    steer(cell, entity);
}

float cw_entity_top_speed(const cw_cell *cell, const cw_entity *entity) {
    const cw_extras *extras = entity->extras;
    return extras && extras->has_top_speed ? extras->top_speed
                                           : (float)cell->settings->movement.top_speed;
}

float cw_entity_top_speed_y(const cw_entity *entity) {
    return entity->extras ? entity->extras->top_speed_y : 0;
}

void cw_entity_set_top_speed(cw_entity *entity, double speed) {
    cw_extras_of(entity)->top_speed = (float)speed;
    entity->extras->has_top_speed = true;
}

void cw_entity_set_top_speed_y(cw_entity *entity, double speed) {
    cw_extras_of(entity)->top_speed_y = (float)speed;
}

static cw_vec3 way_to(const cw_goal *goal, const cw_motion *pose) {
    cw_vec3 way = cw_vec3_subtract(goal->point, pose->position);
    way.y = goal->climbs ? way.y : 0;
    return way;
}

static void head_for_goal(const cw_goal *goal, cw_motion *pose, cw_vec3 way, double distance) {
    cw_vec3 velocity = distance > 0 ? cw_vec3_scale(way, goal->speed / distance) : (cw_vec3){0};
    cw_vec3 change = cw_vec3_subtract(velocity, pose->velocity);
    /* An arctangent for every walker on every tick would cost more than the rest of its step. */
    bool has_turned = !cw_vec3_is_within(change, goal->speed * 1e-4);
    if (goal->faces_it && has_turned && (way.x != 0 || way.z != 0)) {
        pose->direction.yaw = (float)atan2(way.x, way.z);
    }
    pose->velocity = velocity;
}

uint32_t cw_entity_move_to(cw_cell *cell, cw_entity *entity, cw_goal goal) {
    end_goal(entity);
    entity->goal = goal;
    entity->goal.id = cw_next_controller_id(cell);
    if (entity->is_simulated) {
        cw_pursue_goal(cell, entity);
    } else {
        cw_motion *pose = cw_own_pose(entity);
        cw_vec3 way = way_to(&goal, pose);
        pose->velocity = (cw_vec3){0};
        head_for_goal(&goal, pose, way, cw_vec3_length(way));
    }
    steer(cell, entity);
    return entity->goal.id;
}

static cw_vec3 point_beside(const cw_entity *entity, const cw_entity *quarry) {
    cw_motion beside = {.position = entity->extras->quarry_offset};
    cw_vec3 point =
        clamped(cw_motion_on_vehicle(&beside, &quarry->pose).position, CW_MAX_COORDINATE);
    const cw_entity *vehicle = cw_entity_vehicle(entity);
    return vehicle ? cw_position_on_vehicle(point, &vehicle->pose) : point;
}

uint32_t cw_entity_follow(cw_cell *cell, cw_entity *entity, cw_goal goal, const cw_entity *quarry,
                          cw_vec3 offset) {
    cw_extras_of(entity)->quarry = quarry->id;
    entity->extras->quarry_offset = offset;
    goal.follows = true;
    goal.point = point_beside(entity, quarry);
    return cw_entity_move_to(cell, entity, goal);
}

/* NULL once it is destroyed, or in another space. */
static const cw_entity *quarry_of(const cw_cell *cell, const cw_entity *entity) {
    const cw_entity *quarry = cw_cell_find(cell, entity->extras->quarry);
    return quarry && quarry->replica->space == entity->replica->space ? quarry : NULL;
}

/* Without a quarry it arrives where it stands, and announce_arrival calls that a failure. */
static void aim_at_quarry(const cw_cell *cell, cw_entity *entity) {
    const cw_entity *quarry = quarry_of(cell, entity);
    entity->goal.point = quarry ? point_beside(entity, quarry) : cw_own_pose(entity)->position;
}

void cw_entity_cancel_move(cw_cell *cell, cw_entity *entity) {
    if (entity->goal.id && entity->is_simulated) {
        end_goal(entity);
        cw_end_pursuit(entity);
        cw_activity_refresh(cell, entity);
    } else if (entity->goal.id) {
        cw_entity_set_velocity(cell, entity, (cw_vec3){0});
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): at most CW_MAX_RIDE_DEPTH deep */
static void jump_with_riders(cw_cell *cell, cw_entity *entity, uint32_t space) {
    entity->pose.jumps = (entity->pose.jumps + 1) & 3;
    if (entity->replica->space != space) {
        cw_visibility_change_space(cell, entity, space);
    }
    cw_overrule_client(entity);
    cw_replica_resend_motion(entity->replica);
    cw_activity_arrive(cell, entity);
    for (uint32_t i = 0; entity->extras && i < entity->extras->riders.count; i++) {
        jump_with_riders(cell, entity->extras->riders.items[i], space);
    }
}

void cw_entity_teleport(cw_cell *cell, cw_entity *entity, uint32_t space, cw_vec3 position,
                        cw_direction direction) {
    cw_entity_cancel_move(cell, entity);
    cw_entity_alight(cell, entity);
    entity->pose.position = position;
    entity->pose.direction = direction;
    cw_entity_moved(cell, entity);
    jump_with_riders(cell, entity, space);
}

/* Returns whether it has arrived. */
static bool step_to_goal(const cw_goal *goal, cw_motion *pose, double seconds) {
    cw_vec3 way = way_to(goal, pose);
    double distance = cw_vec3_length(way);
    head_for_goal(goal, pose, way, distance);
    double left = distance - goal->stop_distance;
    if (left > goal->speed * seconds + ARRIVAL_SLACK) {
        pose->position = cw_vec3_add(pose->position, cw_vec3_scale(pose->velocity, seconds));
        return false;
    }
    if (goal->stop_distance == 0) {
        double y = goal->climbs ? goal->point.y : pose->position.y;
        pose->position = (cw_vec3){goal->point.x, y, goal->point.z};
    } else if (left > 0) {
        pose->position = cw_vec3_add(pose->position, cw_vec3_scale(way, left / distance));
    }
    pose->velocity = (cw_vec3){0};
    return true;
}

static void stop_at_edge(double *coordinate, double *speed) {
    if (fabs(*coordinate) > CW_MAX_COORDINATE) {
        *coordinate = clamp(*coordinate, CW_MAX_COORDINATE);
        *speed = 0;
    }
}

/* Semi-implicit Euler. */
static void step_freely(cw_motion *pose, cw_vec3 acceleration, double seconds) {
    pose->velocity =
        clamped(cw_vec3_add(pose->velocity, cw_vec3_scale(acceleration, seconds)), CW_MAX_SPEED);
    pose->position = cw_vec3_add(pose->position, cw_vec3_scale(pose->velocity, seconds));
    stop_at_edge(&pose->position.x, &pose->velocity.x);
    stop_at_edge(&pose->position.y, &pose->velocity.y);
    stop_at_edge(&pose->position.z, &pose->velocity.z);
}

static void announce_arrival(cw_cell *cell, cw_entity *entity) {
    cw_goal goal = entity->goal;
    entity->goal = (cw_goal){0};
    cw_handle handle = cw_handle_of(entity);
    cw_hook hook = goal.follows && !quarry_of(cell, entity) ? CW_HOOK_MOVE_FAILURE : CW_HOOK_MOVE;
    cw_run_hook(cell, entity,
                (cw_hook_call){.hook = hook, .id = goal.id, .user_data = &goal.user_data});
    cw_value_free(&goal.user_data);
    if (cw_cell_resolve(cell, handle)) {
        cw_activity_refresh(cell, entity);
    }
}

static bool went_straight(const cw_entity *entity, cw_vec3 old_velocity) {
    return !entity->is_spinning &&
           cw_vec3_is_within(cw_vec3_subtract(entity->pose.velocity, old_velocity), COASTING_SLACK);
}

/* Clients and other cells may have foreseen such a step. */
static void report_straight_step(cw_cell *cell, cw_entity *entity) {
    if (entity->extras) {
        move_with_extras(cell, entity, cw_replica_coasted);
    } else {
        report_position(cell, entity);
        cw_replica_stepped(entity->replica);
    }
}

void cw_jump_to_tick(cw_cell *cell, uint64_t tick) {
    cell->skipped_ticks += tick - cell->tick;
    cell->tick = tick;
    for (uint32_t i = 0; i < cell->movers.count; i++) {
        cw_replica_stop_stepping(cell->movers.items[i]->replica);
    }
}

static void sort_movers(cw_cell *cell) {
    cw_sort_by_id((void **)cell->movers.items, cell->movers.count, offsetof(cw_entity, id));
    for (uint32_t i = 0; i < cell->movers.count; i++) {
        cell->movers.items[i]->mover_place = i;
    }
}

void cw_move_entities(cw_cell *cell) {
    double seconds = cell->seconds_per_tick;
    uint32_t descents = 0;
    uint32_t last_id = 0;
    cell->handles.count = 0;
    for (uint32_t i = 0; i < cell->movers.count; i++) {
        cw_entity *entity = cell->movers.items[i];
        descents += entity->id < last_id;
        last_id = entity->id;
        if (entity->goal.follows) {
            aim_at_quarry(cell, entity);
        }
        if (entity->is_simulated) {
            cw_pursue_goal(cell, entity);
            continue;
        }
        if (i + 2 * LOOK_AHEAD < cell->movers.count) {
            const cw_entity *soon = cell->movers.items[i + LOOK_AHEAD];
            cw_prefetch(cell->movers.items[i + 2 * LOOK_AHEAD], offsetof(cw_entity, acceleration));
            __builtin_prefetch(&soon->replica->sure_steps);
            cw_interest_expect_move(cell->interest, soon->slot);
        }
        cw_motion *pose = cw_own_pose(entity);
        cw_vec3 old_velocity = pose->velocity;
        if (!entity->goal.id) {
            step_freely(pose, entity->acceleration, seconds);
        } else if (step_to_goal(&entity->goal, pose, seconds)) {
            entity->goal.is_reached = true;
            cw_array_push(&cell->handles, cw_handle_of(entity));
        }
        if (entity->is_spinning) {
            pose->direction =
                cw_direction_turned(pose->direction, entity->angular_velocity, seconds);
        }
        if (entity->has_body) {
            cw_body_travelled(entity->extras->body);
        }
        if (went_straight(entity, old_velocity)) {
            report_straight_step(cell, entity);
        } else {
            cw_entity_moved(cell, entity);
        }
    }
    if (cw_is_worth_sorting(cell->movers.count, descents)) {
        sort_movers(cell);
    }
    if (cell->physics) {
        cw_step_bodies(cell);
        cw_announce_contacts(cell);
    }
    /* Hooks run afterwards, so that each sees everything where this tick has put it. */
    for (uint32_t i = 0; i < cell->handles.count; i++) {
        cw_entity *entity = cw_cell_resolve(cell, cell->handles.items[i]);
        if (entity && entity->goal.id && entity->goal.is_reached) {
            announce_arrival(cell, entity);
        }
    }
}
