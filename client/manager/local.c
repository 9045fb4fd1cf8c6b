/* Client-only entities. */
#include "client/manager/internal.h"

static bool may_create(const cw_manager *manager, const cw_motion *motion, cw_error *error) {
    if (manager->is_clearing) {
        return cw_fail(error, "no entity can be created while the client disconnects");
    }
    if (cw_manager_is_full(manager)) {
        return cw_fail(error, "a client holds at most %d entities", CW_MAX_REPLICAS);
    }
    if (manager->creation_depth == CW_MAX_CREATION_DEPTH) {
        return cw_fail(error, "entities that create others as they enter are nested over %d deep",
                       CW_MAX_CREATION_DEPTH);
    }
    const cw_replica *vehicle = cw_manager_find(manager, (int32_t)motion->vehicle);
    return !motion->vehicle || (vehicle && vehicle->list != CW_LIST_CACHED) ||
           cw_fail(error, "the vehicle, %d, is not in view", (int32_t)motion->vehicle);
}

static int32_t next_id(cw_manager *manager) {
    do {
        manager->last_local_id =
            manager->last_local_id == -INT32_MAX ? -1 : manager->last_local_id - 1;
    } while (cw_manager_find(manager, manager->last_local_id));
    return manager->last_local_id;
}

cw_replica *cw_local_add(cw_manager *manager, const cw_entity_type *type, const cw_motion *motion,
                         cw_value *values, cw_error *error) {
    if (!may_create(manager, motion, error)) {
        for (uint32_t i = 0; i < cw_slot_count(type); i++) {
            cw_value_free(&values[i]);
        }
        return NULL;
    }
    cw_replica *replica = cw_replica_add(manager, next_id(manager), type);
    for (uint32_t i = 0; i < cw_slot_count(type); i++) {
        cw_replica_store(replica, i, values[i]);
    }
    cw_track_reset(&replica->track, (cw_track_point){.motion = *motion});
    cw_pose_board(manager, replica, motion);
    return replica;
}

int32_t cw_local_start(cw_manager *manager, cw_replica *replica) {
    int32_t id = replica->id;
    manager->creation_depth++;
    cw_replica_arrive(manager, replica, (cw_entry){0}, manager->clock.newest_tick);
    manager->creation_depth--;
    return id;
}

void cw_manager_destroy(cw_manager *manager, cw_replica *replica) {
    replica->is_doomed = true;
    if (!replica->is_busy) {
        cw_replica_forget(manager, replica, true, manager->clock.newest_tick);
    }
}
