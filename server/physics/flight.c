/* Bodies in free flight: fly, missile, toss and bounce. Between hits they follow the exact formula
 * for a constant acceleration, which is what clients extrapolate. */
#include "server/physics/internal.h"

#include "common/physics/slide.h"

/* Metres a second: 60 Quake units. A slower bounce off a floor is the last. */
#define LEAST_BOUNCE 1.875
/* Seconds. Under gravity, the chord of such an arc is within 3 cm of it. */
#define LONGEST_ARC 0.1

static cw_vec3 way_of(cw_vec3 velocity, cw_vec3 acceleration, double seconds) {
    return cw_vec3_along(cw_vec3_scale(velocity, seconds), acceleration, seconds * seconds / 2);
}

/* Returns whether it is at rest. */
static bool finish(cw_body *body, cw_vec3 acceleration, bool has_stopped, double seconds) {
    cw_motion *pose = body->pose;
    pose->velocity = has_stopped ? (cw_vec3){0} : cw_vec3_clamped(pose->velocity, CW_MAX_SPEED);
    if (!cw_vec3_is_within(pose->position, CW_MAX_COORDINATE)) {
        pose->position = cw_vec3_clamped(pose->position, CW_MAX_COORDINATE);
        pose->velocity = (cw_vec3){0};
        has_stopped = true;
    }
    cw_body_show_acceleration(body, has_stopped ? (cw_vec3){0} : acceleration);
    pose->spin = has_stopped ? (cw_direction){0} : body->spin;
    bool is_spinning = !cw_direction_is_zero(pose->spin);
    if (is_spinning) {
        pose->direction = cw_direction_turned(pose->direction, pose->spin, seconds);
    }
    cw_body_note_move(body);
    return has_stopped ||
           (cw_vec3_is_zero(pose->velocity) && cw_vec3_is_zero(acceleration) && !is_spinning);
}

bool cw_step_missile(cw_body *body, double seconds) {
    cw_motion *pose = body->pose;
    cw_vec3 way = way_of(pose->velocity, body->acceleration, seconds);
    cw_sweep sweep = {pose->position, cw_vec3_add(pose->position, way), body->traits.box,
                      cw_body_clip_mask(body), false};
    cw_trace trace = cw_vec3_is_zero(way)
                         ? cw_trace_clear(&sweep)
                         : cw_scene_trace_moving(body->scene, &sweep, cw_body_ignores(body));
    pose->position = trace.position;
    pose->velocity = cw_vec3_along(pose->velocity, body->acceleration, seconds * trace.fraction);
    bool is_at_rest = finish(body, body->acceleration, false, seconds * trace.fraction);
    if (trace.has_hit) {
        cw_report_hit(body, &trace);
    }
    return is_at_rest;
}

void cw_body_settle_hit(cw_body *body, const cw_contact *hit) {
    cw_motion *pose = body->pose;
    if (body->traits.move_type == CW_MOVE_MISSILE && pose->jumps == hit->jumps &&
        cw_vec3_is_same(pose->velocity, hit->velocity)) {
        cw_motion_halt(pose);
        body->is_at_rest = true;
        cw_body_list_in(body, CW_LIST_AWAKE, NULL);
    }
}

/* The trace follows the arc's chord. This is when the arc itself comes to the same plane. */
static double time_of_hit(cw_vec3 velocity, cw_vec3 acceleration, const cw_trace *trace,
                          cw_vec3 start, double seconds) {
    double speed = cw_vec3_dot(trace->normal, velocity);
    double rate = cw_vec3_dot(trace->normal, acceleration);
    double gap = cw_vec3_dot(trace->normal, cw_vec3_subtract(start, trace->position));
    if (fabs(rate) < 1e-6) {
        return seconds * trace->fraction;
    }
    double time = (-speed - sqrt(cw_most(0, speed * speed - 2 * rate * gap))) / rate;
    return cw_least(cw_most(time, 0), seconds);
}

/* Returns whether it has come to rest on what it hit. */
static bool rebound(cw_body *body, const cw_trace *trace, bool has_weight) {
    cw_vec3 *velocity = &body->pose->velocity;
    bool bounces = body->traits.move_type == CW_MOVE_BOUNCE;
    double into = cw_least(0, cw_vec3_dot(*velocity, trace->normal));
    *velocity =
        cw_vec3_along(*velocity, trace->normal, -into * (bounces ? body->traits.bounce : 1));
    double away = cw_vec3_dot(*velocity, trace->normal);
    return has_weight && trace->normal.y >= CW_LEAST_FLOOR_NORMAL &&
           (!bounces || away < LEAST_BOUNCE);
}

/* False if it starts in a solid that it cannot leave. */
static bool trace_arc(cw_body *body, const cw_surroundings *around, cw_vec3 way, cw_trace *trace) {
    cw_vec3 *position = &body->pose->position;
    *trace = cw_sweep_between(around, *position, cw_vec3_add(*position, way));
    if (!(trace->start_contents & around->mask & ~(uint32_t)CW_MASK_ACTORS)) {
        return true;
    }
    if (!cw_find_room(around, position)) {
        return false;
    }
    *trace = cw_sweep_between(around, *position, cw_vec3_add(*position, way));
    return true;
}

/* Returns whether it has stopped. */
static bool fly(cw_body *body, const cw_surroundings *around, cw_vec3 acceleration, double seconds,
                bool has_weight) {
    cw_motion *pose = body->pose;
    cw_vec3 start = pose->position;
    cw_slide slide = {0};
    cw_trace trace;
    do {
        cw_vec3 way = cw_slide_clip(&slide, way_of(pose->velocity, acceleration, seconds));
        if (!trace_arc(body, around, way, &trace)) {
            return true;
        }
        if (!trace.has_hit) {
            pose->position = trace.position;
            pose->velocity =
                cw_slide_clip(&slide, cw_vec3_along(pose->velocity, acceleration, seconds));
            break;
        }
        double time = time_of_hit(pose->velocity, acceleration, &trace, pose->position, seconds);
        pose->position = trace.position;
        pose->velocity = cw_vec3_along(pose->velocity, acceleration, time);
        seconds -= time;
        /* One that lay here already, and was only woken, has hit nothing. */
        if (!body->is_on_ground || trace.fraction > 1e-3 || time > 1e-3) {
            cw_report_hit(body, &trace);
        }
        if (rebound(body, &trace, has_weight)) {
            cw_body_set_ground(body, true, trace.entity);
            return true;
        }
        /* What it has bounced clear of no longer holds it back. */
        if (cw_vec3_dot(pose->velocity, trace.normal) > LEAST_BOUNCE && time > 1e-4) {
            slide.count = 0;
        }
    } while (cw_slide_add(&slide, trace.normal));

    bool is_wedged = has_weight && slide.count > 1 &&
                     cw_vec3_is_within(cw_vec3_subtract(pose->position, start), 2 * CW_SKIN);
    cw_body_set_ground(body, is_wedged, trace.entity);
    return is_wedged;
}

bool cw_step_flier(cw_body *body, double seconds) {
    cw_surroundings around = cw_surroundings_of(body);
    bool has_weight = body->traits.move_type != CW_MOVE_FLY && around.gravity > 0;
    cw_vec3 acceleration = body->acceleration;
    acceleration.y -= body->traits.move_type == CW_MOVE_FLY ? 0 : around.gravity;
    unsigned arcs = (unsigned)cw_most(1, ceil(seconds / LONGEST_ARC - 1e-6));
    bool has_stopped = false;
    for (unsigned i = 0; i < arcs && !has_stopped; i++) {
        has_stopped = fly(body, &around, acceleration, seconds / arcs, has_weight);
    }
    return finish(body, acceleration, has_stopped, seconds);
}
