/* Where entities are: their motions, the vehicles that carry them, and the player's own moves. */
#include "client/manager/internal.h"

static cw_motion motion_at(const cw_manager *manager, const cw_replica *replica, double tick,
                           unsigned depth);

static bool has_own_motion(const cw_manager *manager, const cw_replica *replica) {
    return replica->id == manager->player.id && manager->player.has_own_motion;
}

static bool is_predicted(const cw_manager *manager, const cw_replica *replica) {
    return replica->id == manager->player.id && cw_manager_is_predicting(manager);
}

/* The depth also ends a ring of vehicles. */
static cw_motion in_world(const cw_manager *manager, cw_motion motion, double tick,
                          unsigned depth) {
    const cw_replica *vehicle = cw_manager_find(manager, (int32_t)motion.vehicle);
    if (!vehicle || depth == CW_MAX_VEHICLE_DEPTH) {
        return motion;
    }
    cw_motion carrier = motion_at(manager, vehicle, tick, depth + 1);
    cw_motion world = cw_motion_on_vehicle(&motion, &carrier);
    world.vehicle = motion.vehicle;
    return world;
}

static cw_motion motion_at(const cw_manager *manager, const cw_replica *replica, double tick,
                           unsigned depth) {
    if (replica->list == CW_LIST_CACHED) {
        return in_world(manager, cw_track_newest(&replica->track).motion, tick, depth);
    }
    if (is_predicted(manager, replica)) {
        return cw_predictor_shown(manager->predictor);
    }
    if (replica->visual) {
        return in_world(manager, cw_visual_motion(manager, replica), tick, depth);
    }
    if (has_own_motion(manager, replica)) {
        return in_world(manager, manager->player.own_motion, tick, depth);
    }
    cw_track_sample sample = cw_track_at(&replica->track, tick, manager->clock.tick_seconds);
    if (sample.fraction == 0) {
        return in_world(manager, sample.from, tick, depth);
    }
    if (sample.from.vehicle == sample.to.vehicle) {
        cw_motion blend = cw_motion_blend(&sample.from, &sample.to, sample.fraction);
        return in_world(manager, blend, tick, depth);
    }
    cw_motion from = in_world(manager, sample.from, floor(tick), depth);
    cw_motion to = in_world(manager, sample.to, floor(tick) + 1, depth);
    return cw_motion_blend(&from, &to, sample.fraction);
}

cw_motion cw_manager_shown_motion(const cw_manager *manager, const cw_replica *replica) {
    return motion_at(manager, replica, cw_server_clock_shown_tick(&manager->clock), 0);
}

cw_motion cw_manager_latest_motion(const cw_manager *manager, const cw_replica *replica) {
    return is_predicted(manager, replica)
               ? cw_predictor_latest(manager->predictor)
               : motion_at(manager, replica, (double)manager->clock.newest_tick, 0);
}

bool cw_pose_board(cw_manager *manager, const cw_replica *rider, const cw_motion *motion) {
    if (!motion->vehicle) {
        return true;
    }
    cw_replica *vehicle = cw_manager_find(manager, (int32_t)motion->vehicle);
    if (!vehicle || vehicle == rider || vehicle->list == CW_LIST_CACHED) {
        return false;
    }
    cw_id_map_set(&vehicle->riders, (uint32_t)rider->id, 0);
    return true;
}

void cw_manager_place(cw_manager *manager, cw_replica *replica, cw_vec3 position,
                      cw_direction direction) {
    cw_motion motion = {.position = position, .direction = direction};
    uint32_t vehicle_id = cw_track_newest(&replica->track).motion.vehicle;
    const cw_replica *vehicle = cw_manager_find(manager, (int32_t)vehicle_id);
    if (vehicle) {
        cw_motion carrier = cw_manager_shown_motion(manager, vehicle);
        motion.vehicle = vehicle_id;
        motion.position = cw_position_on_vehicle(position, &carrier);
        motion.direction.roll -= carrier.direction.roll;
        motion.direction.pitch -= carrier.direction.pitch;
        motion.direction.yaw -= carrier.direction.yaw;
    }
    if (replica->id == manager->player.id) {
        manager->player.own_motion = motion;
        manager->player.has_own_motion = true;
        if (manager->predictor) {
            cw_predictor_stop(manager->predictor);
        }
    } else if (replica->visual) {
        motion.velocity = cw_visual_motion(manager, replica).velocity;
        cw_visual_restart(manager, replica, motion);
    } else {
        cw_track_reset(&replica->track, (cw_track_point){.motion = motion});
    }
}

static cw_motion on_ground(const cw_manager *manager, cw_motion motion, int64_t tick) {
    cw_motion world = in_world(manager, motion, (double)tick, 0);
    world.vehicle = 0;
    return world;
}

static cw_motion at_rest(cw_motion motion) {
    cw_motion_halt(&motion);
    return motion;
}

static void set_down(cw_manager *manager, cw_replica *rider, uint32_t vehicle, int64_t tick) {
    cw_motion *own = &manager->player.own_motion;
    if (has_own_motion(manager, rider) && own->vehicle == vehicle) {
        *own = at_rest(on_ground(manager, *own, tick));
    }
    cw_track_point last = cw_track_newest(&rider->track);
    if (rider->visual && last.motion.vehicle == vehicle) {
        cw_motion world = cw_manager_shown_motion(manager, rider);
        world.vehicle = 0;
        cw_visual_restart(manager, rider, world);
        return;
    }
    for (uint32_t i = 0; i < rider->track.count; i++) {
        cw_track_point *point = &rider->track.points[i];
        if (point->motion.vehicle == vehicle) {
            point->motion = on_ground(manager, point->motion, point->tick);
        }
    }
    if (last.motion.vehicle != vehicle) {
        return;
    }
    tick = tick > last.tick ? tick : last.tick;
    double seconds = (double)(tick - last.tick) * manager->clock.tick_seconds;
    cw_track_point stop = {
        tick, at_rest(on_ground(manager, cw_motion_advanced(&last.motion, seconds), tick))};
    if (rider->id < 0) {
        cw_track_reset(&rider->track, stop);
    } else {
        cw_track_append(&rider->track, stop, cw_server_clock_shown_tick(&manager->clock));
    }
}

void cw_pose_park(cw_manager *manager, cw_replica *replica, int64_t tick) {
    for (uint32_t i = 0; i < replica->riders.capacity; i++) {
        cw_replica *rider = cw_manager_find(manager, (int32_t)replica->riders.entries[i].id);
        if (rider) {
            set_down(manager, rider, (uint32_t)replica->id, tick);
        }
    }
    cw_id_map_free(&replica->riders);

    cw_track_point last = cw_track_newest(&replica->track);
    last.tick = tick > last.tick ? tick : last.tick;
    last.motion = motion_at(manager, replica, (double)last.tick, 0);
    cw_replica *vehicle = cw_manager_find(manager, (int32_t)last.motion.vehicle);
    if (vehicle) {
        cw_id_map_remove(&vehicle->riders, (uint32_t)replica->id);
    }
    last.motion.vehicle = 0;
    cw_track_reset(&replica->track, last);
}

/* Whether the server has just overruled the client's moves. */
static bool take_owner(cw_manager *manager, const cw_replica *replica, const cw_incoming *arrival) {
    cw_player *player = &manager->player;
    const cw_record *record = &arrival->record;
    if (!record->has_owner || arrival->sequence < player->sequence) {
        return false;
    }
    bool is_same = player->id == replica->id;
    bool is_corrected = is_same && player->correction != record->correction;
    bool had_own_motion = is_same && player->has_own_motion;
    player->id = replica->id;
    player->space = record->space;
    player->correction = record->correction;
    player->sequence = arrival->sequence;
    player->has_own_motion = had_own_motion && !is_corrected;
    manager->stats.corrections += is_corrected && had_own_motion;
    return is_corrected && had_own_motion;
}

void cw_pose_take(cw_manager *manager, cw_replica *replica, const cw_incoming *arrival) {
    bool is_overruled = take_owner(manager, replica, arrival);
    if (!arrival->record.has_motion) {
        return;
    }
    cw_track_point point = {arrival->tick, arrival->record.motion};
    bool is_cached = replica->list == CW_LIST_CACHED;
    if (!cw_pose_board(manager, replica, &point.motion)) {
        /* An entity that is coming into view needs a place: its vehicle's last one will do. */
        if (!is_cached || !cw_manager_find(manager, (int32_t)point.motion.vehicle)) {
            return;
        }
        point.motion = at_rest(on_ground(manager, point.motion, point.tick));
    }
    if (arrival->sequence < replica->motion_sequence) {
        cw_track_insert(&replica->track, point);
        return;
    }
    replica->motion_sequence = arrival->sequence;
    /* A player that was shown its overruled past would make its next move from there. */
    bool has_jumped = replica->id == manager->player.id &&
                      point.motion.jumps != cw_track_newest(&replica->track).motion.jumps;
    if (has_jumped && manager->predictor) {
        cw_predictor_notice_teleport(manager->predictor, point.motion.jumps);
    }
    if (is_cached || is_overruled || has_jumped) {
        cw_track_reset(&replica->track, point);
    } else {
        cw_track_append(&replica->track, point, cw_server_clock_shown_tick(&manager->clock));
    }
}
