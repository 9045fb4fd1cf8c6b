#include "server/cell/internal.h"

static double window_ticks(const cw_cell *cell) {
    return cell->settings->movement.rewind_seconds * cell->settings->tick_rate;
}

void cw_close_history(cw_cell *cell) {
    double window = window_ticks(cell);
    cw_physics_open_tick(cell->physics, cell->tick + 1,
                         window > 0 ? (uint32_t)ceil(window) + 1 : 0);
    cell->rewind = (cw_rewind){0};
}

double cw_tick_of_moment(const cw_cell *cell, uint32_t moment) {
    return (double)cell->tick -
           cw_ticks_since(moment, (uint32_t)cell->tick + cell->config.first_number);
}

cw_rewind cw_player_rewind(const cw_cell *cell, const cw_entity *player) {
    if (!player->seat || isnan(player->seat->shown_tick)) {
        return (cw_rewind){0};
    }
    double now = (double)cell->tick;
    const cw_body *body = cw_entity_body(player);
    return (cw_rewind){
        .viewer = player->id,
        .ground = body && body->ground ? body->ground->id : 0,
        .tick = fmin(now, fmax(player->seat->shown_tick, fmax(0, now - window_ticks(cell)))),
    };
}

double cw_rewind_seconds(const cw_cell *cell, cw_rewind rewind) {
    return rewind.viewer ? ((double)cell->tick - rewind.tick) * cell->seconds_per_tick : 0;
}

cw_rewind *cw_cell_rewind(cw_cell *cell) {
    return &cell->rewind;
}
