/* Telling a client how far it sees, which level it is in, and that space's data. */
#include "common/schema/placement/placement.h"
#include "server/cell/internal.h"

/* A client has no need to read a level that gives it nothing to create. */
static bool has_client_only(cw_cell *cell, const cw_level *level) {
    for (uint32_t i = 0; i < cell->told_levels.count; i++) {
        if (cell->told_levels.items[i].level == level) {
            return cell->told_levels.items[i].has_client_only;
        }
    }
    cw_placement_rules rules = {cell->settings->skill, cell->settings->deathmatch};
    bool has_any = false;
    for (uint32_t i = 0; i < level->entity_count && !has_any; i++) {
        const cw_level_entity *placed = &level->entities[i];
        const cw_entity_type *type = cw_find_class(cell->config.schema, placed->classname);
        has_any = cw_placed_fate(level, placed, type, rules) == CW_FATE_CLIENT;
    }
    cw_array_push(&cell->told_levels, (cw_told_level){level, has_any});
    return has_any;
}

void cw_tell_whereabouts(cw_cell *cell, const cw_entity *player) {
    const cw_seat *seat = player->seat;
    cw_whereabouts whereabouts = {.radius = seat->radius, .margin = seat->margin};
    whereabouts.space_data = cw_cell_space_data(cell, player->replica->space);
    const cw_level *level = cw_cell_space_level(cell, player->replica->space);
    if (level) {
        const char *name = cw_cell_space_level_name(cell, player->replica->space);
        whereabouts.level =
            (cw_bytes){(const uint8_t *)name, strnlen(name, CW_MAX_LEVEL_NAME_SIZE)};
        memcpy(whereabouts.digest, level->digest, sizeof level->digest);
        whereabouts.options = (cw_level_options){level->units_per_metre, level->game};
        whereabouts.skill = cell->settings->skill;
        whereabouts.is_deathmatch = cell->settings->deathmatch;
        whereabouts.has_client_only = has_client_only(cell, level);
    }
    cw_witness_set_whereabouts(seat->witness, &whereabouts);
    cw_herald_seat(cell, seat, CW_SEAT_CHANGED);
}
