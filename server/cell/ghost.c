/* A ghost's life, and an entity's change from real to ghost and back. */
#include "server/cell/packing.h"

#include "server/witness/twin.h"

void cw_cell_set_border(cw_cell *cell, cw_border border) {
    cell->border = border;
}

uint64_t cw_cell_tick_number(const cw_cell *cell) {
    return cell->tick;
}

void cw_cell_skip_to(cw_cell *cell, uint64_t tick) {
    if (tick > cell->tick) {
        cw_jump_to_tick(cell, tick);
        cw_timers_catch_up(cell);
        cw_replicator_skip_to(cell->replicator, tick);
        if (cell->physics) {
            cw_close_history(cell);
        }
    }
}

double cw_cell_tick_rate(const cw_cell *cell) {
    return cell->settings->tick_rate;
}

cw_u32_array *cw_cell_stirred(cw_cell *cell) {
    return cw_replicator_stirred(cell->replicator);
}

/* ---- Likenesses ---- */

static void tape_likeness(cw_tape tape, cw_likeness *likeness) {
    bool *flags[] = {&likeness->is_player, &likeness->is_watcher, &likeness->is_always_relevant,
                     &likeness->has_base,  &likeness->has_body,   &likeness->is_on_ground};
    cw_tape_flags(tape, flags, CW_COUNT_OF(flags));
    cw_tape_id(tape, &likeness->space);
    cw_tape_require(tape, likeness->space != 0);
    cw_tape_u32(tape, &likeness->layers, UINT32_MAX);
    cw_tape_real(tape, &likeness->appeal_radius, 0, CW_MAX_INTEREST_RADIUS);
    if (likeness->is_watcher) {
        cw_tape_real(tape, &likeness->radius, 0, CW_MAX_INTEREST_RADIUS);
        cw_tape_real(tape, &likeness->margin, 0, CW_MAX_INTEREST_RADIUS);
    }
    if (likeness->has_body) {
        bool *traits[] = {&likeness->traits.is_linked, &likeness->traits.avoids_ledges};
        cw_tape_flags(tape, traits, CW_COUNT_OF(traits));
        cw_tape_traits(tape, &likeness->traits);
    }
}

void cw_likeness_write(const cw_entity *entity, cw_buffer *out) {
    cw_likeness likeness = {
        .space = entity->replica->space,
        .layers = entity->replica->layers,
        .appeal_radius = cw_entity_appeal_radius(entity),
        .is_player = entity->is_player,
        .is_always_relevant = cw_entity_is_always_relevant(entity),
        .has_base = entity->has_base,
        .has_body = entity->has_body,
    };
    if (entity->seat) {
        likeness.is_watcher = true;
        likeness.radius = entity->seat->radius;
        likeness.margin = entity->seat->margin;
    }
    if (entity->has_body) {
        likeness.traits = entity->extras->body->traits;
        likeness.is_on_ground = entity->extras->body->is_on_ground;
    }
    tape_likeness((cw_tape){.out = out}, &likeness);
}

void cw_likeness_read(cw_likeness *likeness, cw_reader *reader) {
    *likeness = (cw_likeness){0};
    tape_likeness((cw_tape){.in = reader}, likeness);
}

/* A brush model means nothing where its level has not been loaded. */
static void set_traits(cw_cell *cell, cw_entity *entity, cw_body_traits traits) {
    const cw_level *level = cw_cell_space_level(cell, entity->replica->space);
    if (traits.model != CW_LEVEL_NO_MODEL &&
        (!level || (uint32_t)traits.model >= level->model_count)) {
        traits.model = CW_LEVEL_NO_MODEL;
    }
    cw_entity_set_traits(cell, entity, &traits);
    entity->extras->body->is_player = entity->is_player;
}

void cw_ghost_resemble(cw_cell *cell, cw_entity *ghost, const cw_likeness *likeness) {
    ghost->is_player = likeness->is_player;
    ghost->has_base = likeness->has_base;
    if (ghost->replica->space != likeness->space) {
        cw_entity_alight(cell, ghost);
        cw_visibility_change_space(cell, ghost, likeness->space);
    }
    cw_replica_set_layers(ghost->replica, likeness->layers);
    cw_entity_set_appeal_radius(cell, ghost, likeness->appeal_radius);
    cw_entity_set_always_relevant(cell, ghost, likeness->is_always_relevant);
    if (likeness->is_watcher) {
        cw_interest_watch(cell->interest, ghost->slot, likeness->radius, likeness->margin);
    } else if (ghost->is_player) {
        cw_interest_unwatch(cell->interest, ghost->slot);
    }
    if (likeness->has_body) {
        set_traits(cell, ghost, likeness->traits);
        ghost->extras->body->is_on_ground = likeness->is_on_ground;
    }
}

/* ---- Ghosts ---- */

bool cw_cell_is_full_of_ghosts(const cw_cell *cell) {
    return cell->pool.ghost_count >= cell->settings->max_entities;
}

cw_entity *cw_ghost_create(cw_cell *cell, uint32_t id, const cw_entity_type *type, uint32_t space,
                           const cw_motion *pose) {
    cw_entity *ghost = cw_pool_take_for_ghost(cell, id);
    if (ghost) {
        cw_entity_set_up(cell, ghost, type, space, pose);
        cw_replica_set_shared(ghost->replica, true);
        cw_replica_return(ghost->replica);
    }
    return ghost;
}

/* Where its vehicle has no ghost, it goes by its place in the world. */
static void follow_ride(cw_cell *cell, cw_entity *ghost, const cw_motion *ride) {
    cw_entity *vehicle = ride->vehicle ? cw_cell_find(cell, ride->vehicle) : NULL;
    if (vehicle != cw_entity_vehicle(ghost)) {
        cw_entity_alight(cell, ghost);
        if (vehicle) {
            cw_entity_board(cell, ghost, vehicle, NULL);
        }
    }
    if (cw_entity_vehicle(ghost)) {
        ghost->extras->ride = *ride;
    }
}

void cw_ghost_move(cw_cell *cell, cw_entity *ghost, const cw_motion *pose, const cw_motion *ride) {
    follow_ride(cell, ghost, ride);
    bool has_jumped = pose->jumps != ghost->pose.jumps;
    ghost->pose = *pose;
    if (has_jumped) {
        cw_replica_resend_motion(ghost->replica);
    } else if (ghost->has_body) {
        cw_body_travelled(ghost->extras->body);
    }
    cw_entity_moved(cell, ghost);
}

void cw_ghost_remove(cw_cell *cell, uint32_t id, bool has_ended) {
    cw_entity *ghost = cw_cell_find(cell, id);
    if (ghost) {
        ghost->is_dying = true;
        cw_traps_release(cell, ghost);
        ghost->replica->has_departed = !has_ended;
        cw_entity_remove(cell, ghost);
    } else if (has_ended) {
        cw_replicator_end_departed(cell->replicator, id);
    }
}

/* ---- Changing sides ---- */

void cw_entity_demote(cw_cell *cell, cw_entity *real) {
    if (real->seat) {
        cw_seat_send_away(cell, real->seat);
    }
    cw_timers_remove(cell, real);
    cw_value_free(&real->goal.user_data);
    real->goal = (cw_goal){0};
    real->next_think = NAN;
    real->owes_think = real->is_spinning = real->is_seen_afar = false;
    real->is_witnessed = real->is_seen_here;
    real->replica->is_client_driven = real->replica->is_calm = false;
    if (real->extras) {
        cw_traps_remove_own(cell, real);
    }
    if (real->has_body) {
        cw_body_set_pilot(cw_entity_body(real), CW_PILOT_TICK);
    }
    cw_pool_set_ghost(cell, real, true);
    cw_replica_set_shared(real->replica, true);
    cw_activity_refresh(cell, real);
}

void cw_ghost_promote(cw_cell *cell, cw_entity *ghost, cw_packed_entity *packed) {
    cw_entity *vehicle = cw_entity_vehicle(ghost);
    if (vehicle && vehicle->id != packed->vehicle_id) {
        cw_entity_alight(cell, ghost);
    }
    if (ghost->is_player) {
        cw_visibility_unseat(cell, ghost);
    }
    cw_pool_set_ghost(cell, ghost, false);
    cw_entity_take_limits(cell, ghost, packed);
    cw_activity_refresh(cell, ghost);
    packed->entity = ghost;
    packed->was_here = true;
}
