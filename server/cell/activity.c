/* Which entities run. The rest sleep: they are on no list, and cost a tick nothing. */
#include "server/cell/internal.h"

static void set_listed(cw_entity_array *list, cw_entity *entity, size_t place_offset, bool is_on) {
    uint32_t *place = (uint32_t *)((char *)entity + place_offset);
    if (is_on && *place == CW_NOWHERE) {
        *place = list->count;
        cw_array_push(list, entity);
    } else if (!is_on && *place != CW_NOWHERE) {
        cw_entity *last = cw_array_pop(list);
        list->items[*place] = last;
        *(uint32_t *)((char *)last + place_offset) = *place;
        *place = CW_NOWHERE;
    }
}

static void set_lists(cw_cell *cell, cw_entity *entity, bool moves, bool ticks) {
    set_listed(&cell->movers, entity, offsetof(cw_entity, mover_place), moves);
    set_listed(&cell->tickers, entity, offsetof(cw_entity, ticker_place), ticks);
}

static bool should_run(cw_cell *cell, cw_entity *entity, bool has_work) {
    if (!cell->settings->dormancy || entity->is_player || entity->is_always_active ||
        entity->is_witnessed || entity->reaches_player) {
        return true;
    }
    if (!entity->is_unplaced) {
        return entity->is_near_player;
    }
    /* A newcomer must not miss its first tick, but only one with work to do is worth a look. */
    if (has_work && !entity->has_looked) {
        entity->has_looked = true;
        entity->is_placed_nearby = cw_interest_is_near_watcher(cell->interest, entity->slot);
    }
    return entity->is_placed_nearby;
}

void cw_activity_refresh(cw_cell *cell, cw_entity *entity) {
    bool moves = cw_is_propelled(entity) || entity->is_spinning;
    bool ticks = cw_handles(cell, entity, CW_HOOK_TICK);
    bool has_work = moves || ticks || entity->has_body || !isnan(entity->next_think);
    bool was_running = entity->is_running;
    entity->is_running = !entity->is_ghost && should_run(cell, entity, has_work);
    if (moves && entity->is_running != was_running) {
        cw_replica_stir(entity->replica); /* its ghosts must stop gliding, or start */
    }
    if (entity->has_body) {
        cw_body_set_activity(entity->extras->body, entity->is_running,
                             entity->is_ghost || cw_entity_vehicle(entity));
        entity->is_simulated = cw_body_is_simulated(entity->extras->body);
        moves = entity->is_simulated ? entity->goal.id != 0 : moves;
    }
    if (entity->mover_place != CW_NOWHERE &&
        (entity->is_simulated || !entity->is_running || !moves)) {
        cw_replica_stop_stepping(entity->replica);
    }
    set_lists(cell, entity, entity->is_running && moves, entity->is_running && ticks);
    if (entity->is_running && entity->owes_think) {
        cw_timers_resume_think(cell, entity);
    }
}

void cw_activity_arrive(cw_cell *cell, cw_entity *entity) {
    if (!entity->is_unplaced) {
        entity->is_unplaced = true;
        cw_array_push(&cell->unplaced, cw_handle_of(entity));
    }
    entity->has_looked = entity->is_placed_nearby = false;
    cw_activity_refresh(cell, entity);
}

static void set_near(cw_cell *cell, const cw_u32_array *slots, bool is_near) {
    for (uint32_t i = 0; i < slots->count; i++) {
        cw_entity *entity = cw_cell_entity_in(cell, slots->items[i]);
        entity->is_near_player = is_near;
        cw_activity_refresh(cell, entity);
    }
}

void cw_activity_follow(cw_cell *cell, const cw_interest_changes *changes) {
    set_near(cell, &changes->woke, true);
    set_near(cell, &changes->fell_asleep, false);
    for (uint32_t i = 0; i < cell->unplaced.count; i++) {
        cw_entity *entity = cw_cell_resolve(cell, cell->unplaced.items[i]);
        if (entity) {
            entity->is_unplaced = false;
            cw_activity_refresh(cell, entity);
        }
    }
    cell->unplaced.count = 0;
}

void cw_activity_remove(cw_cell *cell, cw_entity *entity) {
    set_lists(cell, entity, false, false);
}

void cw_entity_set_always_active(cw_cell *cell, cw_entity *entity, bool is_always_active) {
    entity->is_always_active = is_always_active;
    cw_activity_refresh(cell, entity);
}

void cw_run_tickers(cw_cell *cell) {
    cell->handles.count = 0;
    for (uint32_t i = 0; i < cell->tickers.count; i++) {
        cw_array_push(&cell->handles, cw_handle_of(cell->tickers.items[i]));
    }
    for (uint32_t i = 0; i < cell->handles.count; i++) {
        cw_entity *entity = cw_cell_resolve(cell, cell->handles.items[i]);
        if (entity) {
            cw_run_hook(cell, entity, (cw_hook_call){.hook = CW_HOOK_TICK});
        }
    }
}
