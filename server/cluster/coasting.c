/* An entity that goes straight on needs no looking at: its ghosts glide, and nothing else changes
 * until it comes to an edge. */
#include "server/cluster/frontier_state.h"

/* Less than the time between checkpoints, so that each finds that it has stirred. */
#define LONGEST_COAST_SECONDS 0.9

/* The lesser of `seconds` and the time until it crosses the line of an edge of the grown area. */
static double time_to_edge(const cw_motion *pose, const cw_area *area, double growth,
                           double seconds) {
    cw_point place = cw_point_of(pose->position), speed = cw_point_of(pose->velocity);
    if (!cw_area_holds(area, place, growth + seconds * (fabs(speed.at[0]) + fabs(speed.at[1])))) {
        return seconds;
    }
    for (cw_axis axis = 0; axis < CW_AXIS_COUNT; axis++) {
        const double edges[] = {area->low[axis] - growth, area->high[axis] + growth};
        for (size_t i = 0; speed.at[axis] != 0 && i < CW_COUNT_OF(edges); i++) {
            double time = (edges[i] - place.at[axis]) / speed.at[axis];
            seconds = time >= 0 && time < seconds ? time : seconds;
        }
    }
    return seconds;
}

uint8_t cw_coasting_steps(const cw_frontier *frontier, const cw_entity *real, double reach) {
    if (!cw_glides(real) || real->is_simulated) {
        return 0;
    }
    double seconds = LONGEST_COAST_SECONDS;
    if (real->replica->space == CW_DEFAULT_SPACE) {
        seconds = time_to_edge(&real->pose, &frontier->region, frontier->config.margin, seconds);
        for (uint32_t i = 0; i < frontier->neighbours.count; i++) {
            const cw_area *want = &frontier->neighbours.items[i]->want;
            seconds = time_to_edge(&real->pose, want, reach, seconds);
            seconds = time_to_edge(&real->pose, want, reach + CW_DROPPING_SLACK, seconds);
        }
    }
    /* The step that reaches the edge must stir it, whatever the rounding. */
    double steps = floor(seconds * cw_cell_tick_rate(frontier->cell)) - 1;
    return (uint8_t)fmin(fmax(steps, 0), UINT8_MAX);
}
