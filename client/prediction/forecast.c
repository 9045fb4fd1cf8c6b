#include "client/prediction/forecast.h"

static bool is_solid(const cw_obstacle *obstacle) {
    return cw_vec3_is_zero(obstacle->launch);
}

static bool trace_obstacle(const cw_forecast *forecast, uint32_t index, cw_trace *trace,
                           const cw_sweep *sweep) {
    const cw_obstacle *obstacle = &forecast->vicinity.obstacles[index];
    if (obstacle->has_model) {
        return cw_trace_model(trace, sweep, forecast->collision, &forecast->placements[index]);
    }
    return cw_trace_box(trace, sweep, cw_box_moved(obstacle->box, obstacle->position),
                        obstacle->contents);
}

static cw_trace trace_all(void *context, const cw_sweep *sweep) {
    const cw_forecast *forecast = context;
    cw_trace trace = cw_trace_clear(sweep);
    if (forecast->collision) {
        cw_trace_model(&trace, sweep, forecast->collision, &(cw_placement){0});
    }
    for (uint32_t i = 0; i < forecast->vicinity.count; i++) {
        if (is_solid(&forecast->vicinity.obstacles[i]) &&
            trace_obstacle(forecast, i, &trace, sweep)) {
            trace.entity = forecast->vicinity.obstacles[i].id;
        }
    }
    return trace;
}

static uint32_t liquid_at(void *context, cw_vec3 point) {
    const cw_forecast *forecast = context;
    if (!forecast->collision) {
        return 0;
    }
    uint32_t liquid =
        cw_model_contents(forecast->collision, &(cw_placement){0}, point, CW_MASK_WATER);
    for (uint32_t i = 0; i < forecast->vicinity.count; i++) {
        const cw_obstacle *obstacle = &forecast->vicinity.obstacles[i];
        if (obstacle->has_model && is_solid(obstacle)) {
            liquid |= cw_model_contents(forecast->collision, &forecast->placements[i], point,
                                        CW_MASK_WATER);
        }
    }
    return liquid;
}

static cw_surroundings surroundings_of(cw_forecast *forecast) {
    const cw_build *build = &forecast->vicinity.build;
    return (cw_surroundings){.box = build->box,
                             .mask = build->mask,
                             .gravity = build->gravity,
                             .avoids_ledges = build->avoids_ledges,
                             .context = forecast,
                             .trace = trace_all,
                             .liquid_at = liquid_at};
}

static void advance_obstacle(cw_forecast *forecast, uint32_t index, double seconds) {
    cw_obstacle *obstacle = &forecast->vicinity.obstacles[index];
    *obstacle = cw_obstacle_advanced(obstacle, seconds);
    forecast->placements[index] =
        cw_place_model(obstacle->model, obstacle->position, cw_direction_of(obstacle->angles));
    forecast->placements[index].contents = obstacle->contents;
}

void cw_forecast_start(cw_forecast *forecast, const cw_collision *collision,
                       const cw_vicinity *vicinity, uint32_t tick, double tick_seconds,
                       cw_vec3 position, cw_vec3 velocity) {
    *forecast = (cw_forecast){.collision = collision,
                              .vicinity = *vicinity,
                              .walker = {.position = position, .velocity = velocity},
                              .tick_seconds = tick_seconds};
    for (uint32_t i = 0; i < vicinity->count; i++) {
        advance_obstacle(forecast, i, (tick - vicinity->tick) * tick_seconds);
    }
    cw_surroundings around = surroundings_of(forecast);
    cw_walk_survey(&forecast->walker, &around);
}

static bool is_inside(const cw_forecast *forecast, uint32_t index, uint32_t mask) {
    cw_vec3 position = forecast->walker.position;
    cw_sweep sweep = {position, position, forecast->vicinity.build.box, mask, false};
    cw_trace trace = cw_trace_clear(&sweep);
    trace_obstacle(forecast, index, &trace, &sweep);
    return trace.has_hit;
}

static void launch(cw_forecast *forecast) {
    uint32_t oldest = UINT32_MAX;
    for (uint32_t i = 0; i < forecast->vicinity.count; i++) {
        const cw_obstacle *obstacle = &forecast->vicinity.obstacles[i];
        if (!is_solid(obstacle) && obstacle->id < oldest && is_inside(forecast, i, CW_MASK_ALL)) {
            oldest = obstacle->id;
            forecast->walker.velocity = obstacle->launch;
        }
    }
}

/* As on the server, movers take a whole tick's step after that tick's inputs. */
static void move_obstacles(cw_forecast *forecast) {
    cw_walker *walker = &forecast->walker;
    for (uint32_t i = 0; i < forecast->vicinity.count; i++) {
        cw_obstacle before = forecast->vicinity.obstacles[i];
        if (cw_vec3_is_zero(before.velocity) && cw_vec3_is_zero(before.spin)) {
            continue;
        }
        advance_obstacle(forecast, i, forecast->tick_seconds);
        if (walker->ground == before.id || is_inside(forecast, i, forecast->vicinity.build.mask)) {
            walker->position =
                cw_obstacle_carry(&before, &forecast->vicinity.obstacles[i], walker->position);
        }
    }
}

cw_vec3 cw_forecast_step(cw_forecast *forecast, cw_input input) {
    const cw_build *build = &forecast->vicinity.build;
    cw_walker *walker = &forecast->walker;
    cw_walker before = *walker;
    cw_walk_input wanted = cw_step_input(input, build);
    cw_surroundings around = surroundings_of(forecast);
    cw_walk(walker, &wanted, CW_INPUT_SECONDS, &around);
    walker->velocity = cw_step_velocity(before.velocity, walker->velocity, &wanted, build);
    launch(forecast);
    cw_vec3 way = cw_vec3_subtract(walker->position, before.position);
    forecast->into_tick += CW_INPUT_SECONDS;
    while (forecast->into_tick > forecast->tick_seconds - 1e-9) {
        forecast->into_tick -= forecast->tick_seconds;
        move_obstacles(forecast);
    }
    return way;
}
