/* The area in which a cell needs ghosts, which it tells every other. */
#include "server/cluster/frontier_state.h"

/* Metres that something may move while a new want is on its way. */
#define WANT_LEAD 16.0
/* Wants are rounded outwards to this, so that they seldom change. */
#define WANT_GRAIN 16.0

static void tape_area(cw_tape tape, cw_area *area) {
    for (cw_axis axis = 0; axis < CW_AXIS_COUNT; axis++) {
        cw_tape_real(tape, &area->low[axis], -INFINITY, INFINITY);
        cw_tape_real(tape, &area->high[axis], -INFINITY, INFINITY);
    }
}

static void note_adjacency(const cw_frontier *frontier, cw_neighbour *neighbour) {
    neighbour->is_adjacent = cw_areas_meet(&frontier->want, &neighbour->want);
}

void cw_want_tell(cw_frontier *frontier, cw_neighbour *neighbour) {
    tape_area((cw_tape){.out = cw_start_message(frontier)}, &frontier->want);
    cw_send_message(frontier, neighbour->id, CW_MESSAGE_WANT);
    note_adjacency(frontier, neighbour);
}

void cw_want_update(cw_frontier *frontier) {
    double reach = fmax(cw_cell_reach(frontier->cell), frontier->config.least_reach);
    cw_area want = cw_area_joined(cw_area_grown(frontier->region, frontier->config.margin),
                                  frontier->stray_area);
    want = cw_area_grown(want, reach + WANT_LEAD);
    for (cw_axis axis = 0; axis < CW_AXIS_COUNT; axis++) {
        want.low[axis] = floor(want.low[axis] / WANT_GRAIN) * WANT_GRAIN;
        want.high[axis] = ceil(want.high[axis] / WANT_GRAIN) * WANT_GRAIN;
    }
    if (!cw_areas_are_equal(&want, &frontier->want)) {
        frontier->want = want;
        for (uint32_t i = 0; i < frontier->neighbours.count; i++) {
            cw_want_tell(frontier, frontier->neighbours.items[i]);
        }
    }
}

static bool take_want(void *context, const cw_mesh_message *message) {
    cw_frontier *frontier = context;
    cw_neighbour *neighbour = cw_neighbour_of(frontier, message->from);
    cw_reader reader = cw_reader_of(message->body);
    cw_area want;
    tape_area((cw_tape){.in = &reader}, &want);
    if (neighbour && !reader.failed) {
        neighbour->want = want;
        note_adjacency(frontier, neighbour);
        frontier->needs_review = true;
    }
    return !reader.failed;
}

void cw_wants_listen(cw_frontier *frontier) {
    cw_cluster_listen(frontier->cluster, CW_MESSAGE_WANT, take_want, frontier);
}
