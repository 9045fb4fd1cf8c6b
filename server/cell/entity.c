/* An entity's beginning and end. */
#include "server/cell/internal.h"

cw_entity *cw_entity_create(cw_cell *cell, const cw_entity_type *type, uint32_t space,
                            const cw_motion *pose, bool is_player, cw_error *error) {
    return cw_entity_create_as(cell, 0, type, space, pose, is_player, error);
}

cw_entity *cw_entity_create_as(cw_cell *cell, uint32_t id, const cw_entity_type *type,
                               uint32_t space, const cw_motion *pose, bool is_player,
                               cw_error *error) {
    cw_entity *entity = cw_pool_take(cell, id, is_player, error);
    if (entity) {
        cw_entity_set_up(cell, entity, type, space, pose);
    }
    return entity;
}

void cw_entity_set_up(cw_cell *cell, cw_entity *entity, const cw_entity_type *type, uint32_t space,
                      const cw_motion *pose) {
    entity->pose = *pose;
    entity->mover_place = entity->ticker_place = CW_NOWHERE;
    entity->first_timer = entity->think_timer = CW_NOWHERE;
    entity->next_think = NAN;
    entity->replica = cw_replica_create(cell->replicator, type, entity->id, space, &entity->pose);
    entity->replica->owner = entity;
    cw_interest_add(cell->interest, entity->slot, space, pose->position.x, pose->position.z,
                    type->has_part[CW_ROLE_CLIENT]);
    cw_activity_arrive(cell, entity);
}

cw_entity *cw_cell_spawn(cw_cell *cell, const cw_entity_type *type, uint32_t space,
                         cw_vec3 position, cw_direction direction, cw_error *error) {
    cw_motion pose = {.position = position, .direction = direction};
    return cw_entity_create(cell, type, space, &pose, false, error);
}

cw_extras *cw_extras_of(cw_entity *entity) {
    if (!entity->extras) {
        entity->extras = cw_alloc(1, sizeof *entity->extras);
        entity->extras->landmark_place = CW_NOWHERE;
    }
    return entity->extras;
}

static void remove_extras(cw_cell *cell, cw_entity *entity) {
    cw_mark_bare_missile(cell, entity->slot, false);
    cw_vehicles_remove(cell, entity);
    cw_traps_remove(cell, entity);
    cw_visibility_remove(cell, entity);
    if (entity->has_body) {
        cw_body_destroy(entity->extras->body);
        entity->has_body = entity->is_simulated = false;
    }
    cw_array_free(&entity->extras->riders);
    cw_array_free(&entity->extras->rider_ids);
    cw_array_free(&entity->extras->traps);
    cw_array_free(&entity->extras->trapped_by);
    free(entity->extras);
    entity->extras = NULL;
}

void cw_entity_remove(cw_cell *cell, cw_entity *entity) {
    if (cell->border.on_removing) {
        cell->border.on_removing(cell->border.context, entity);
    }
    if (entity->extras) {
        remove_extras(cell, entity);
    }
    if (entity->seat) {
        cw_seat_vacate(cell, entity->seat);
    }
    cw_timers_remove(cell, entity);
    cw_value_free(&entity->goal.user_data);
    cw_activity_remove(cell, entity);
    cw_interest_remove(cell->interest, entity->slot);

    /* From here on the replica stands for it, so that hooks can still be given its script. */
    cw_replica_destroy(entity->replica);
    entity->replica->owner = entity->script;
    cw_array_push(&cell->graves, entity->replica);
    cw_pool_give_back(cell, entity);
}

static void end(cw_cell *cell, cw_entity *entity, bool runs_hook) {
    if (entity->is_dying) {
        return;
    }
    entity->is_dying = true;
    if (runs_hook) {
        cw_run_hook(cell, entity, (cw_hook_call){.hook = CW_HOOK_DESTROY});
    }
    cw_traps_release(cell, entity);
    if (entity->has_base) {
        cw_parts_report_end(cell, entity);
    }
    cw_entity_remove(cell, entity);
}

void cw_entity_destroy(cw_cell *cell, cw_entity *entity) {
    end(cell, entity, true);
}

void cw_entity_discard(cw_cell *cell, cw_entity *entity) {
    end(cell, entity, false);
}

void cw_release_graves(cw_cell *cell, uint32_t count) {
    if (!count) {
        return;
    }
    for (uint32_t i = 0; i < count; i++) {
        void *script = cell->graves.items[i]->owner;
        cw_replica_release(cell->graves.items[i]);
        if (script) {
            cell->config.hooks.release(cell->config.hooks.context, script);
        }
    }
    cell->graves.count -= count;
    memmove(cell->graves.items, cell->graves.items + count, cell->graves.count * sizeof(void *));
}

void cw_cell_query(cw_cell *cell, uint32_t space, cw_vec3 centre, double radius,
                   cw_u32_array *slots) {
    cw_interest_query(cell->interest, space, centre.x, centre.z, radius, slots);
}

void cw_cell_query_players(cw_cell *cell, uint32_t space, cw_vec3 centre, double radius,
                           cw_u32_array *slots) {
    /* A circle may hold thousands of other entities, so it pays only where players are many. */
    const uint32_t many = 256;
    bool are_all_seated = !cell->pool.ghost_count;
    if (are_all_seated && (cell->seats.count < many || radius > cell->settings->interest.radius)) {
        for (uint32_t i = 0; i < cell->seats.count; i++) {
            const cw_entity *player = cell->seats.items[i]->player;
            if (player && player->replica->space == space) {
                cw_array_push(slots, player->slot);
            }
        }
        return;
    }
    uint32_t kept = slots->count;
    cw_cell_query(cell, space, centre, radius, slots);
    for (uint32_t i = kept; i < slots->count; i++) {
        if (cw_cell_entity_in(cell, slots->items[i])->is_player) {
            slots->items[kept++] = slots->items[i];
        }
    }
    slots->count = kept;
}
