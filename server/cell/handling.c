#include "server/cell/handling.h"

#include "server/cell/internal.h"

static void review(cw_cell *cell, cw_entity *entity, uint32_t changed) {
    cw_activity_refresh(cell, entity);
    if (entity->has_body && changed >> CW_HOOK_TOUCH & 1) {
        entity->extras->body->hears_touch = cw_handles(cell, entity, CW_HOOK_TOUCH);
        cw_body_refresh(entity->extras->body);
    }
    if (changed >> CW_HOOK_WITNESSED & 1) {
        entity->was_witnessed = entity->is_witnessed;
    }
    if (entity->seat && cw_announces_sightings(cell, entity)) {
        cw_witness_start_announcing(entity->seat->witness);
    }
}

void cw_cell_change_handled(cw_cell *cell, const uint32_t *handled) {
    const uint32_t *old = cell->config.hooks.handled;
    cell->config.hooks.handled = handled;
    cw_entity *entity = NULL;
    for (uint32_t slot = 0; (entity = cw_cell_next(cell, &slot));) {
        uint32_t type = entity->replica->type->index;
        if (old[type] != handled[type]) {
            review(cell, entity, old[type] ^ handled[type]);
        }
    }
}
