/* Riders, whose own poses are relative to a vehicle. */
#include "server/cell/internal.h"

cw_entity *cw_entity_vehicle(const cw_entity *rider) {
    return rider->extras ? rider->extras->vehicle : NULL;
}

/* NOLINTNEXTLINE(misc-no-recursion): at most CW_MAX_RIDE_DEPTH deep */
static unsigned height_of(const cw_entity *entity) {
    unsigned height = 0;
    for (uint32_t i = 0; entity->extras && i < entity->extras->riders.count; i++) {
        unsigned above = 1 + height_of(entity->extras->riders.items[i]);
        height = above > height ? above : height;
    }
    return height;
}

static bool may_board(const cw_entity *rider, const cw_entity *vehicle, cw_error *error) {
    if (rider->replica->space != vehicle->replica->space) {
        return cw_fail(error, "the vehicle is in another space");
    }
    unsigned depth = height_of(rider);
    for (const cw_entity *below = vehicle; below; below = cw_entity_vehicle(below)) {
        if (below == rider) {
            return cw_fail(error, "an entity cannot ride itself, or what it carries");
        }
        depth++;
    }
    return depth <= CW_MAX_RIDE_DEPTH ||
           cw_fail(error, "riders may be stacked at most %d deep", CW_MAX_RIDE_DEPTH);
}

static void finish_change(cw_cell *cell, cw_entity *rider) {
    cw_replica_set_ride(rider->replica, rider->extras->vehicle ? &rider->extras->ride : NULL);
    cw_overrule_client(rider);
    cw_entity_moved(cell, rider);
    cw_activity_refresh(cell, rider);
}

bool cw_entity_board(cw_cell *cell, cw_entity *rider, cw_entity *vehicle, cw_error *error) {
    if (!may_board(rider, vehicle, error)) {
        return false;
    }
    cw_entity_alight(cell, rider);
    cw_entity_cancel_move(cell, rider);
    cw_entity_set_velocity(cell, rider, (cw_vec3){0});
    cw_extras *extras = cw_extras_of(rider);
    cw_entity_array *riders = &cw_extras_of(vehicle)->riders;
    extras->vehicle = vehicle;
    extras->rider_place = riders->count;
    cw_array_push(riders, rider);
    cw_array_push(&vehicle->extras->rider_ids, rider->id);
    vehicle->replica->riders = &vehicle->extras->rider_ids;

    extras->ride = (cw_motion){.vehicle = vehicle->id, .jumps = rider->pose.jumps};
    cw_place_in_world(rider, rider->pose.position);
    cw_face_in_world(rider, rider->pose.direction);
    finish_change(cell, rider);
    return true;
}

void cw_entity_alight(cw_cell *cell, cw_entity *rider) {
    cw_entity *vehicle = cw_entity_vehicle(rider);
    if (!vehicle) {
        return;
    }
    cw_entity_set_velocity(cell, rider, (cw_vec3){0});
    cw_entity_array *riders = &vehicle->extras->riders;
    cw_entity *last = cw_array_pop(riders);
    riders->items[rider->extras->rider_place] = last;
    last->extras->rider_place = rider->extras->rider_place;
    cw_u32_array *ids = &vehicle->extras->rider_ids;
    ids->items[rider->extras->rider_place] = last->id;
    vehicle->replica->riders = --ids->count ? ids : NULL;

    rider->extras->vehicle = NULL;
    rider->pose.velocity = (cw_vec3){0};
    finish_change(cell, rider);
}

void cw_vehicles_remove(cw_cell *cell, cw_entity *entity) {
    cw_entity_alight(cell, entity);
    cw_entity_array *riders = &entity->extras->riders;
    while (riders->count) {
        cw_entity_alight(cell, riders->items[riders->count - 1]);
    }
}
