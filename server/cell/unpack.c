/* Making packed entities live again. */
#include "server/cell/packing.h"

#include "common/core/ranking.h"
#include "server/link/mailbox.h"

uint32_t cw_unpacked_id(const cw_unpacking *terms, uint32_t id) {
    if (!terms->ids || !id) {
        return id;
    }
    uint32_t mapped = cw_id_map_get(terms->ids, id);
    return mapped != CW_NOT_FOUND ? mapped : terms->keeps_other_ids ? id : 0;
}

/* NULL unless it is in the same space. */
static cw_entity *find_beside(const cw_cell *cell, const cw_unpacking *terms, uint32_t packed_id) {
    uint32_t id = cw_unpacked_id(terms, packed_id);
    cw_entity *entity = id ? cw_cell_find(cell, id) : NULL;
    return entity && entity->replica->space == terms->space ? entity : NULL;
}

/* NOLINTNEXTLINE(misc-no-recursion): at most CW_MAX_VALUE_DEPTH deep */
static void renumber(cw_value *value, const cw_unpacking *terms) {
    if (!terms->ids) {
        return;
    }
    if (value->kind == CW_VALUE_ENTITY) {
        value->integer = cw_unpacked_id(terms, (uint32_t)value->integer);
        /* Another run's mailbox holds another type's number, and can mean only a cell entity. */
        bool is_lost = false;
        if (value->count && !terms->keeps_other_ids) {
            is_lost = cw_mailbox_of_value(value).role != CW_ROLE_CELL;
            value->count = 0;
        }
        *value = value->integer && !is_lost ? *value : (cw_value){0};
    }
    for (uint32_t i = 0; cw_value_has_items(value) && i < value->count; i++) {
        renumber(&value->items[i], terms);
    }
}

static cw_value take_value(cw_value *packed, const cw_unpacking *terms) {
    cw_value value = *packed;
    *packed = (cw_value){0};
    renumber(&value, terms);
    return value;
}

static bool set_properties(cw_replica *replica, cw_packed_entity *packed, const cw_unpacking *terms,
                           cw_error *error) {
    bool is_ok = true;
    for (uint32_t i = 0; is_ok && i < packed->type->property_count; i++) {
        cw_value value = take_value(&packed->properties[i].value, terms);
        is_ok = cw_replica_set(replica, i, &value, error);
        cw_value_free(&value);
        if (packed->has_stamps) {
            /* The log of edits stays behind, so whoever is owed a change is sent the whole value.
             */
            replica->properties[i].changed = packed->properties[i].changed;
            replica->properties[i].replaced = packed->properties[i].changed;
        }
    }
    if (packed->has_stamps) {
        replica->version = packed->version;
        replica->last_call = packed->last_call;
    }
    return is_ok;
}

bool cw_check_packed_model(const cw_packed_entity *packed, const cw_level *level, cw_error *error) {
    int32_t model = packed->has_body ? packed->body.traits.model : CW_LEVEL_NO_MODEL;
    return model == CW_LEVEL_NO_MODEL || (level && (uint32_t)model < level->model_count) ||
           cw_fail(error, "%s %u has brush model %d, which the level lacks", packed->type->name,
                   packed->id, model);
}

void cw_entity_take_limits(cw_cell *cell, cw_entity *entity, const cw_packed_entity *packed) {
    if (packed->top_speed != cw_entity_top_speed(cell, entity)) {
        cw_entity_set_top_speed(entity, packed->top_speed);
    }
    if (packed->top_speed_y != cw_entity_top_speed_y(entity)) {
        cw_entity_set_top_speed_y(entity, packed->top_speed_y);
    }
    entity->is_always_active = packed->is_always_active;
    /* No later timer may get an id that its script still remembers. */
    if (packed->last_controller > cell->last_controller) {
        cell->last_controller = packed->last_controller;
    }
}

cw_entity *cw_entity_unpack(cw_cell *cell, cw_packed_entity *packed, const cw_unpacking *terms,
                            cw_error *error) {
    uint32_t id = cw_unpacked_id(terms, packed->id);
    if (!id || cw_cell_find(cell, id)) {
        cw_fail(error, "the id of %s %u is in use", packed->type->name, packed->id);
        return NULL;
    }
    if (!cw_check_packed_model(packed, cw_cell_space_level(cell, terms->space), error)) {
        return NULL;
    }
    cw_entity *entity = cw_entity_create_as(cell, id, packed->type, terms->space, &packed->pose,
                                            packed->is_player, error);
    if (!entity) {
        return NULL;
    }
    if (!set_properties(entity->replica, packed, terms, error)) {
        cw_entity_remove(cell, entity);
        return NULL;
    }
    entity->has_base = packed->has_base;
    cw_entity_take_limits(cell, entity, packed);
    cw_replica_set_layers(entity->replica, packed->layers);
    if (packed->has_body) {
        cw_body_traits traits = packed->body.traits;
        traits.owner_id = cw_unpacked_id(terms, traits.owner_id);
        cw_entity_set_traits(cell, entity, &traits);
    }
    return packed->entity = entity;
}

typedef struct batch {
    cw_cell *cell;
    cw_packed_entity *packs;
    uint32_t count;
    const cw_unpacking *terms;
} batch;

/* Those that were unpacked, in the order of the place at this offset in their packs. */
static cw_ranking ranked_by(batch all, size_t offset) {
    cw_ranking ranking = {0};
    for (uint32_t i = 0; i < all.count; i++) {
        if (all.packs[i].entity) {
            cw_ranking_add(&ranking, *(uint32_t *)((char *)&all.packs[i] + offset), i);
        }
    }
    cw_ranking_sort(&ranking);
    return ranking;
}

static void board_vehicles(batch all) {
    cw_ranking riders = ranked_by(all, offsetof(cw_packed_entity, rider_place));
    for (uint32_t i = 0; i < riders.count; i++) {
        const cw_packed_entity *packed = &all.packs[riders.items[i].item];
        cw_entity *vehicle = find_beside(all.cell, all.terms, packed->vehicle_id);
        if (vehicle && vehicle != cw_entity_vehicle(packed->entity)) {
            cw_entity_board(all.cell, packed->entity, vehicle, NULL);
        }
    }
    cw_array_free(&riders);
}

/* After boarding, which rounds poses and stops their owners. */
static void resume_motion(batch all, cw_packed_entity *packed) {
    cw_entity *entity = packed->entity;
    const cw_entity *vehicle = cw_entity_vehicle(entity);
    entity->pose = packed->pose;
    if (vehicle) {
        entity->extras->ride = packed->ride;
        entity->extras->ride.vehicle = vehicle->id;
    }
    /* A rider's goal and speed mean nothing without its vehicle. */
    if (packed->vehicle_id && !vehicle) {
        cw_motion_halt(&entity->pose);
    } else {
        entity->goal = packed->goal;
        entity->goal.user_data = take_value(&packed->goal.user_data, all.terms);
    }
    if (entity->goal.follows) {
        cw_extras_of(entity)->quarry = cw_unpacked_id(all.terms, packed->quarry_id);
        entity->extras->quarry_offset = packed->quarry_offset;
    }
    entity->acceleration = packed->acceleration;
    entity->angular_velocity = packed->angular_velocity;
    entity->is_spinning = !cw_direction_is_zero(packed->angular_velocity);
    if (entity->has_body) {
        cw_body_set_rates(entity->extras->body, entity->acceleration, entity->angular_velocity);
    }
    if (packed->was_here) {
        cw_interest_move(all.cell->interest, entity->slot, entity->pose.position.x,
                         entity->pose.position.z);
        cw_replica_moved(entity->replica);
    }
}

static void restore_chunk_order(batch all) {
    cw_interest *interest = all.cell->interest;
    cw_ranking ranking = ranked_by(all, offsetof(cw_packed_entity, chunk_place));
    /* Removing one that is being watched would end its sightings. */
    uint32_t kept = 0;
    for (uint32_t i = 0; i < ranking.count; i++) {
        ranking.items[kept] = ranking.items[i];
        kept += !all.packs[ranking.items[i].item].was_here;
    }
    ranking.count = kept;
    for (uint32_t i = 0; i < ranking.count; i++) {
        cw_interest_remove(interest, all.packs[ranking.items[i].item].entity->slot);
    }
    for (uint32_t i = 0; i < ranking.count; i++) {
        const cw_packed_entity *packed = &all.packs[ranking.items[i].item];
        cw_interest_add(interest, packed->entity->slot, all.terms->space, packed->pose.position.x,
                        packed->pose.position.z, packed->type->has_part[CW_ROLE_CLIENT]);
    }
    cw_array_free(&ranking);
}

static void restore_timers(batch all) {
    typedef struct owned_timer {
        const cw_packed_entity *owner;
        cw_packed_timer *timer;
    } owned_timer;
    CW_ARRAY(owned_timer) timers = {0};
    cw_ranking oldest_first = {0};
    for (const cw_packed_entity *packed = all.packs; packed < all.packs + all.count; packed++) {
        for (uint32_t i = 0; packed->entity && i < packed->timers.count; i++) {
            cw_ranking_add(&oldest_first, UINT32_MAX - packed->timers.items[i].age, timers.count);
            cw_array_push(&timers, (owned_timer){packed, &packed->timers.items[i]});
        }
    }
    cw_ranking_sort(&oldest_first);
    for (uint32_t i = 0; i < timers.count; i++) {
        owned_timer each = timers.items[oldest_first.items[i].item];
        cw_packed_timer timer = *each.timer;
        timer.due += all.terms->shift;
        timer.user_data = take_value(&each.timer->user_data, all.terms);
        cw_timers_restore(all.cell, each.owner->entity, timer, each.owner->owes_think);
    }
    cw_array_free(&timers);
    cw_array_free(&oldest_first);
}

static void restore_trap(batch all, cw_entity *owner, cw_packed_trap *packed) {
    renumber(&packed->user_data, all.terms);
    uint32_t key = cw_traps_restore(all.cell, owner, packed->id, packed->range, packed->height,
                                    cw_value_copy(&packed->user_data));
    uint32_t missing = 0;
    for (uint32_t i = 0; i < packed->inside.count; i++) {
        cw_entity *entity = find_beside(all.cell, all.terms, packed->inside.items[i]);
        if (entity) {
            cw_traps_hold(all.cell, key, entity);
        } else {
            packed->inside.items[missing++] = packed->inside.items[i];
        }
    }
    packed->inside.count = missing;
}

static void restore_traps(batch all) {
    typedef struct owned_trap {
        cw_entity *owner;
        cw_packed_trap *trap;
    } owned_trap;
    CW_ARRAY(owned_trap) traps = {0};
    cw_ranking ranking = {0};
    for (const cw_packed_entity *packed = all.packs; packed < all.packs + all.count; packed++) {
        for (uint32_t i = 0; packed->entity && i < packed->traps.count; i++) {
            cw_ranking_add(&ranking, packed->traps.items[i].place, traps.count);
            cw_array_push(&traps, (owned_trap){packed->entity, &packed->traps.items[i]});
        }
    }
    cw_ranking_sort(&ranking);
    for (uint32_t i = 0; i < traps.count; i++) {
        owned_trap each = traps.items[ranking.items[i].item];
        restore_trap(all, each.owner, each.trap);
    }
    cw_array_free(&traps);
    cw_array_free(&ranking);
}

static void resume_activity(cw_cell *cell, const cw_packed_entity *packed) {
    cw_entity *entity = packed->entity;
    cw_entity_set_appeal_radius(cell, entity, packed->appeal_radius);
    cw_entity_set_always_relevant(cell, entity, packed->is_always_relevant);
    cw_activity_arrive(cell, entity);
    /* It is told only if the next update finds that nobody sees it any more. */
    if (packed->was_witnessed && cw_handles(cell, entity, CW_HOOK_WITNESSED)) {
        entity->was_witnessed = true;
        cw_array_push(&cell->witnessed, cw_handle_of(entity));
    }
}

/* Shares out among them the places that they have between them. */
static void restore_list_order(batch all, cw_entity_array *list, size_t packed_offset,
                               size_t offset) {
    cw_ranking wanted = ranked_by(all, packed_offset);
    cw_ranking places = {0};
    uint32_t listed = 0;
    for (uint32_t i = 0; i < wanted.count; i++) {
        uint32_t place = *(uint32_t *)((char *)all.packs[wanted.items[i].item].entity + offset);
        if (place != CW_NOWHERE) {
            cw_ranking_add(&places, place, 0);
            wanted.items[listed++] = wanted.items[i];
        }
    }
    cw_ranking_sort(&places);
    for (uint32_t i = 0; i < places.count; i++) {
        cw_entity *entity = all.packs[wanted.items[i].item].entity;
        list->items[places.items[i].rank] = entity;
        *(uint32_t *)((char *)entity + offset) = places.items[i].rank;
    }
    cw_array_free(&wanted);
    cw_array_free(&places);
}

static cw_body *body_beside(batch all, uint32_t packed_id) {
    const cw_entity *entity = find_beside(all.cell, all.terms, packed_id);
    return entity ? cw_entity_body(entity) : NULL;
}

static void restore_bodies(batch all) {
    CW_ARRAY(cw_restored_body) bodies = {0};
    for (const cw_packed_entity *packed = all.packs; packed < all.packs + all.count; packed++) {
        if (packed->entity && packed->has_body) {
            cw_array_push(&bodies, (cw_restored_body){cw_entity_body(packed->entity), &packed->body,
                                                      body_beside(all, packed->body.ground_id),
                                                      body_beside(all, packed->body.leader_id)});
        }
    }
    if (bodies.count) {
        cw_bodies_restore(bodies.items, bodies.count);
    }
    cw_array_free(&bodies);
}

void cw_entities_join(cw_cell *cell, cw_packed_entity *packs, uint32_t count,
                      const cw_unpacking *terms) {
    if (!count) {
        return;
    }
    batch all = {cell, packs, count, terms};
    board_vehicles(all);
    for (uint32_t i = 0; i < count; i++) {
        if (packs[i].entity) {
            resume_motion(all, &packs[i]);
        }
    }
    restore_chunk_order(all);
    restore_timers(all);
    restore_traps(all);
    for (uint32_t i = 0; i < count; i++) {
        if (packs[i].entity) {
            resume_activity(cell, &packs[i]);
        }
    }
    restore_list_order(all, &cell->movers, offsetof(cw_packed_entity, mover_place),
                       offsetof(cw_entity, mover_place));
    restore_list_order(all, &cell->tickers, offsetof(cw_packed_entity, ticker_place),
                       offsetof(cw_entity, ticker_place));
    restore_bodies(all);
}

void cw_entity_withdraw(cw_cell *cell, cw_entity *entity) {
    cw_entity_remove(cell, entity);
}
