/* Spaces: separate worlds that share the pool. Entities in different ones never meet. */
#include "server/cell/internal.h"

uint32_t cw_cell_create_space(cw_cell *cell) {
    if (cell->spaces.count == CW_MAX_SPACES) {
        return 0;
    }
    const cw_space_herald *herald = &cell->space_herald;
    uint32_t space = herald->take_id ? herald->take_id(herald->context)
                                     : cw_next_id(&cell->last_space, &cell->spaces, &cell->spaces);
    cw_cell_add_space(cell, space);
    cw_herald_space(cell, (cw_space_change){.news = CW_SPACE_CREATED, .space = space});
    return space;
}

void cw_cell_add_space(cw_cell *cell, uint32_t space) {
    cw_id_map_set(&cell->spaces, space, 0);
}

void cw_cell_set_space_herald(cw_cell *cell, cw_space_herald herald) {
    cell->space_herald = herald;
}

bool cw_cell_has_space(const cw_cell *cell, uint32_t space) {
    return cw_id_map_get(&cell->spaces, space) != CW_NOT_FOUND;
}

void cw_cell_set_start(cw_cell *cell, cw_vec3 position, cw_direction direction) {
    cell->start = (cw_motion){.position = position, .direction = direction};
}

const cw_motion *cw_cell_start(const cw_cell *cell) {
    return &cell->start;
}

void cw_cell_destroy_space(cw_cell *cell, uint32_t space) {
    /* It goes first, so that no hook can put anything more into it. */
    cw_id_map_remove(&cell->spaces, space);
    cw_u32_array ids = {0};
    cw_cell_query(cell, space, (cw_vec3){0}, 2 * CW_MAX_COORDINATE, &ids);
    for (uint32_t i = 0; i < ids.count; i++) {
        ids.items[i] = cw_cell_entity_in(cell, ids.items[i])->id;
    }
    for (uint32_t i = 0; i < ids.count; i++) {
        cw_entity *entity = cw_cell_find(cell, ids.items[i]);
        if (!entity || entity->is_ghost || entity->replica->space != space) {
            continue;
        }
        if (entity->is_player) {
            cw_entity_teleport(cell, entity, CW_DEFAULT_SPACE, cell->start.position,
                               cell->start.direction);
        } else {
            cw_entity_destroy(cell, entity);
        }
    }
    cw_array_free(&ids);
    cw_drop_space_data(cell, space);
    cw_bodies_close_space(cell, space);
    cw_herald_space(cell, (cw_space_change){.news = CW_SPACE_DESTROYED, .space = space});
}
