/* What a cell part's base asks of the frontier: to bring it to a cell, and to let it begin again.
 */
#include "server/cluster/frontier_state.h"

#define SUMMONS_SECONDS 1.0

void cw_frontier_summon(cw_frontier *frontier, cw_entity *real, uint32_t cell) {
    const cw_entity *leader = real;
    for (uint32_t depth = 0; depth <= 2 * CW_MAX_RIDE_DEPTH; depth++) {
        const cw_entity *anchor = cw_entity_anchor(leader);
        leader = anchor && !anchor->is_ghost ? anchor : leader;
    }
    cw_share *share = cw_share_of(frontier, leader);
    if (cell != frontier->cluster->self) {
        share->summoned_to = cell;
        share->summoned_until = cw_ticks_from_now(frontier, SUMMONS_SECONDS);
        cw_replica_stir(leader->replica);
    }
}

uint32_t cw_frontier_least_hops(const cw_frontier *frontier, uint32_t id) {
    const cw_entity *entity = cw_cell_find(frontier->cell, id);
    const cw_share *share = entity ? cw_share_find(frontier, entity) : NULL;
    return share ? share->hops : cw_least_hops(frontier, id);
}

void cw_frontier_entomb(cw_frontier *frontier, uint32_t id, uint32_t least_hops) {
    const cw_entity *ghost = cw_cell_find(frontier->cell, id);
    if (ghost && cw_share_of(frontier, ghost)->hops >= least_hops) {
        least_hops = cw_share_of(frontier, ghost)->hops + 1;
    }
    bool is_news = least_hops > cw_least_hops(frontier, id);
    if (is_news) {
        cw_id_map_set(&frontier->tombs[0], id, least_hops);
    }
    if (ghost || is_news) {
        cw_ghost_remove(frontier->cell, id, true);
    }
}
