/* Slots, generations and ids. */
#include "common/core/reserve.h"
#include "server/cell/internal.h"

/* In a cluster there are as many again for ghosts, and for arrivals, which cannot be refused. */
static uint32_t capacity_of(const cw_cell *cell) {
    return cell->settings->max_entities * (cell->config.is_clustered ? 3 : 1);
}

void cw_pool_init(cw_cell *cell) {
    cell->pool.entities = cw_reserve(capacity_of(cell), sizeof(cw_entity));
    cell->pool.last_id = cell->config.ids.take_block ? 0 : cell->config.first_number & INT32_MAX;
}

void cw_pool_free(cw_cell *cell) {
    cw_release(cell->pool.entities, capacity_of(cell), sizeof(cw_entity));
    cw_array_free(&cell->pool.free_slots);
    cw_id_map_free(&cell->pool.slot_of_id);
}

uint32_t cw_next_id(uint32_t *last, const cw_id_map *a, const cw_id_map *b) {
    do {
        *last = *last % INT32_MAX + 1;
    } while (cw_id_map_get(a, *last) != CW_NOT_FOUND || cw_id_map_get(b, *last) != CW_NOT_FOUND);
    return *last;
}

uint32_t cw_next_controller_id(cw_cell *cell) {
    return cw_next_id(&cell->last_controller, &cell->wheel.timer_of_id, &cell->trap_of_id);
}

static bool has_room(const cw_cell *cell, bool is_player, cw_error *error) {
    const cw_settings *settings = cell->settings;
    const cw_pool *pool = &cell->pool;
    uint32_t reals = pool->count - pool->ghost_count;
    /* A proxy's cell part is a player with or without a client, so there may be more of those. */
    bool may_overflow = cell->config.post && reals < settings->max_entities;
    if (is_player) {
        return may_overflow ||
               (pool->player_count < settings->max_clients && reals < settings->max_entities) ||
               cw_fail(error, "the server is full");
    }
    return (reals - pool->player_count < settings->max_entities - settings->max_clients &&
            reals < settings->max_entities) ||
           cw_fail(error, "the world is full: max_entities is %u, and %u of those are for players",
                   settings->max_entities, settings->max_clients);
}

uint32_t cw_pool_next_id(cw_cell *cell) {
    const cw_id_map *still_known = cw_replicator_lingering_ids(cell->replicator);
    cw_pool *pool = &cell->pool;
    do {
        pool->last_id = cw_id_after(&cell->config.ids, CW_ROLE_CELL, pool->last_id);
    } while (cw_id_map_get(&pool->slot_of_id, pool->last_id) != CW_NOT_FOUND ||
             cw_id_map_get(still_known, pool->last_id) != CW_NOT_FOUND);
    return pool->last_id;
}

static cw_entity *take(cw_cell *cell, uint32_t id, bool is_player) {
    cw_pool *pool = &cell->pool;
    uint32_t slot = pool->free_slots.count ? cw_array_pop(&pool->free_slots) : pool->used++;
    cw_entity *entity = &pool->entities[slot];
    *entity = (cw_entity){
        .slot = slot,
        .generation = entity->generation,
        .id = id ? id : cw_pool_next_id(cell),
    };
    cw_id_map_set(&pool->slot_of_id, entity->id, slot);
    pool->count++;
    pool->player_count += is_player;
    entity->is_player = is_player;
    return entity;
}

cw_entity *cw_pool_take(cw_cell *cell, uint32_t id, bool is_player, cw_error *error) {
    return has_room(cell, is_player, error) ? take(cell, id, is_player) : NULL;
}

cw_entity *cw_pool_take_for_ghost(cw_cell *cell, uint32_t id) {
    cw_entity *ghost = cell->pool.count < capacity_of(cell) ? take(cell, id, false) : NULL;
    if (ghost) {
        cw_pool_set_ghost(cell, ghost, true);
    }
    return ghost;
}

void cw_pool_set_ghost(cw_cell *cell, cw_entity *entity, bool is_ghost) {
    uint32_t change = is_ghost ? 1 : -1U;
    entity->is_ghost = is_ghost;
    cell->pool.ghost_count += change;
    cell->pool.player_count -= entity->is_player ? change : 0;
}

void cw_pool_give_back(cw_cell *cell, cw_entity *entity) {
    cw_pool *pool = &cell->pool;
    cw_id_map_remove(&pool->slot_of_id, entity->id);
    pool->count--;
    pool->ghost_count -= entity->is_ghost;
    pool->player_count -= entity->is_player && !entity->is_ghost;
    entity->id = 0;
    entity->generation++;
    cw_array_push(&pool->free_slots, entity->slot);
}

cw_entity *cw_cell_resolve(const cw_cell *cell, cw_handle handle) {
    cw_entity *entity = &cell->pool.entities[handle.slot];
    return entity->generation == handle.generation && entity->id ? entity : NULL;
}

cw_entity *cw_cell_find(const cw_cell *cell, uint32_t id) {
    uint32_t slot = cw_id_map_get(&cell->pool.slot_of_id, id);
    return slot == CW_NOT_FOUND ? NULL : &cell->pool.entities[slot];
}

cw_entity *cw_cell_entity_in(const cw_cell *cell, uint32_t slot) {
    return &cell->pool.entities[slot];
}

cw_entity *cw_cell_next(const cw_cell *cell, uint32_t *slot) {
    while (*slot < cell->pool.used) {
        cw_entity *entity = &cell->pool.entities[(*slot)++];
        if (entity->id) {
            return entity;
        }
    }
    return NULL;
}
