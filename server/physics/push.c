/* Pushers. A team moves in strides short enough to pass through nobody, carrying its riders and
 * shoving what is in its way. If anything solid will not go, the whole tick's move is undone. */
#include "server/physics/internal.h"

#include "common/physics/slide.h"

#define LONGEST_STRIDE 0.4
/* A body is eased out of a pusher that overlaps it by no more than this. */
#define LONGEST_NUDGE 0.3

enum {
    MOST_STRIDES = 32,
    MOST_NUDGES = 3,
};

static bool is_moving(const cw_body *body) {
    return body->has_target || !cw_vec3_is_zero(body->drive) || !cw_direction_is_zero(body->spin);
}

static void aim(cw_body *body) {
    cw_vec3 way = cw_vec3_subtract(body->target, body->pose->position);
    double distance = cw_vec3_length(way);
    body->drive = distance > 0 ? cw_vec3_scale(way, body->speed / distance) : way;
}

void cw_body_move_to(cw_body *body, cw_vec3 target, double speed) {
    body->has_target = true;
    body->target = target;
    body->speed = speed;
    aim(body);
    body->pose->velocity = body->drive;
    cw_body_wake(body);
}

/* Returns how far any point of it goes. A part that stands still is listed too, since nothing may
 * be shoved into it. */
static double plan(cw_physics *physics, cw_body *body, double seconds) {
    if (body->traits.move_type != CW_MOVE_PUSH || body->is_carried) {
        return 0;
    }
    cw_part part = {body, body->pose->position, .start_direction = body->pose->direction};
    if (body->has_target) {
        aim(body);
        double left = cw_vec3_length(cw_vec3_subtract(body->target, part.start));
        part.arrives = left <= body->speed * seconds + 1e-9;
    }
    part.end = part.arrives ? body->target : cw_vec3_along(part.start, body->drive, seconds);
    part.end = cw_vec3_clamped(part.end, CW_MAX_COORDINATE);
    cw_array_push(&physics->parts, part);

    cw_bounds box = body->traits.box;
    double radius = cw_vec3_length(cw_vec3_most(cw_vec3_scale(box.mins, -1), box.maxs));
    double rate = cw_vec3_length((cw_vec3){body->spin.roll, body->spin.pitch, body->spin.yaw});
    double distance = cw_vec3_length(cw_vec3_subtract(part.end, part.start));
    return cw_body_is_solid(body) ? distance + radius * rate * seconds : 0;
}

static void save(cw_body *body, uint64_t push) {
    if (body->saved_push != push) {
        body->saved_push = push;
        cw_body_travelled(body);
        cw_array_push(&body->scene->physics->saved,
                      (cw_saved_pose){body, body->pose->position, body->pose->direction});
    }
}

static bool can_be_pushed(const cw_body *body) {
    cw_move_type type = body->traits.move_type;
    return !body->is_carried && (type == CW_MOVE_WALK || type == CW_MOVE_TOSS ||
                                 type == CW_MOVE_BOUNCE || type == CW_MOVE_FLY);
}

static cw_sweep sweep_of(const cw_body *body, cw_vec3 way) {
    cw_vec3 start = body->pose->position;
    return (cw_sweep){start, cw_vec3_add(start, way), body->traits.box, cw_body_clip_mask(body),
                      false};
}

static cw_trace overlap(const cw_body *body, const cw_body *pusher) {
    cw_sweep sweep = sweep_of(body, (cw_vec3){0});
    cw_trace trace = cw_trace_clear(&sweep);
    if (cw_body_is_solid(pusher)) {
        cw_trace_body(&trace, &sweep, pusher);
    }
    return trace;
}

/* As far as all but the team and other actors let it. Actors that are pushed together would
 * otherwise block each other. */
static void shove(cw_body *body, const cw_body *team, cw_vec3 way) {
    cw_ignored ignored = {body->id, body->traits.owner_id, team};
    cw_slide slide = {0};
    cw_trace trace;
    do {
        cw_sweep sweep = sweep_of(body, cw_slide_clip(&slide, way));
        sweep.mask &= ~(uint32_t)CW_MASK_ACTORS;
        sweep.slips_out = true;
        trace = cw_scene_trace(body->scene, &sweep, ignored);
        body->pose->position = cw_vec3_clamped(trace.position, CW_MAX_COORDINATE);
        way = cw_vec3_scale(way, 1 - trace.fraction);
    } while (trace.has_hit && cw_slide_add(&slide, trace.normal));
}

/* How far the part's latest stride takes a point. */
static cw_vec3 carried_way(const cw_part *part, cw_vec3 point) {
    const cw_motion *pose = part->body->pose;
    cw_vec3 way = cw_vec3_subtract(pose->position, part->before.origin);
    if (cw_direction_is_zero(part->body->spin)) {
        return way;
    }
    cw_axes now = cw_axes_of(pose->direction);
    cw_vec3 arm = cw_vec3_subtract(point, part->before.origin);
    cw_vec3 local = part->before.is_turned ? cw_axes_to_model(&part->before.axes, arm) : arm;
    return cw_vec3_add(way, cw_vec3_subtract(cw_axes_to_world(&now, local), arm));
}

/* Returns the part that it is still inside, or NULL. */
static cw_body *ease_out(cw_body *body, const cw_body *team) {
    const cw_physics *physics = body->scene->physics;
    unsigned nudges = 0;
    for (uint32_t i = 0; i < physics->parts.count;) {
        cw_body *pusher = physics->parts.items[i++].body;
        cw_trace trace = overlap(body, pusher);
        if (trace.has_hit) {
            if (trace.depth > LONGEST_NUDGE || nudges++ == MOST_NUDGES) {
                return pusher;
            }
            shove(body, team, cw_vec3_scale(trace.normal, trace.depth + CW_SKIN));
            i = 0;
        }
    }
    return NULL;
}

typedef struct push {
    cw_physics *physics;
    const cw_body *team;
    uint64_t number, stride; /* each is used once in a run */
    double stride_seconds;
    cw_body *blocked, *blocker;
} push;

static void push_body(push *move, const cw_part *part, cw_body *body) {
    bool is_rider = body->ground == part->body;
    if (!can_be_pushed(body) || body->carried_push == move->stride ||
        (!is_rider && !overlap(body, part->body).has_hit)) {
        return;
    }
    save(body, move->number);
    body->carried_push = move->stride;
    shove(body, move->team, carried_way(part, body->pose->position));
    if (is_rider && body->pilot == CW_PILOT_TICK) {
        cw_direction turn = {.yaw = part->body->spin.yaw};
        body->pose->direction =
            cw_direction_turned(body->pose->direction, turn, move->stride_seconds);
    }
    cw_body *inside = ease_out(body, move->team);
    cw_body_relink(body);
    if (inside && cw_body_is_solid(body)) {
        move->blocked = inside;
        move->blocker = body;
    }
}

static void push_around(push *move, const cw_part *part) {
    const cw_body *pusher = part->body;
    cw_broad_finds *nearby = &move->physics->nearby;
    nearby->count = 0;
    for (uint32_t i = 0; i < pusher->riders.count; i++) {
        cw_array_push(nearby, pusher->riders.items[i]);
    }
    for (cw_layer layer = 0; layer < CW_LAYER_COUNT; layer++) {
        cw_broad_find(&pusher->scene->grids[layer], &pusher->bounds, nearby);
    }
    for (uint32_t i = 0; i < nearby->count && !move->blocked; i++) {
        if (nearby->items[i]->traits.is_linked) {
            push_body(move, part, nearby->items[i]);
        }
    }
}

static void take_stride(push *move, double share, double seconds) {
    cw_physics *physics = move->physics;
    move->stride = ++physics->pushes;
    for (uint32_t i = 0; i < physics->parts.count; i++) {
        cw_part *part = &physics->parts.items[i];
        cw_motion *pose = part->body->pose;
        save(part->body, move->number);
        part->before = cw_place_model(0, pose->position, pose->direction);
        cw_vec3 way = cw_vec3_subtract(part->end, part->start);
        pose->position = share < 1 ? cw_vec3_along(part->start, way, share) : part->end;
        pose->direction =
            cw_direction_turned(part->start_direction, part->body->spin, share * seconds);
        cw_body_relink(part->body);
    }
    for (uint32_t i = 0; i < physics->parts.count && !move->blocked; i++) {
        const cw_body *pusher = physics->parts.items[i].body;
        if (cw_body_is_solid(pusher) && is_moving(pusher)) {
            push_around(move, &physics->parts.items[i]);
        }
    }
}

static void finish(const push *move) {
    cw_physics *physics = move->physics;
    for (uint32_t i = 0; i < physics->saved.count; i++) {
        const cw_saved_pose *saved = &physics->saved.items[i];
        cw_body *body = saved->body;
        if (move->blocked) {
            body->pose->position = saved->position;
            body->pose->direction = saved->direction;
            cw_body_relink(body);
        }
        cw_body_wake(body);
        cw_body_wake_riders(body);
        cw_triggers_notice(body);
        cw_body_note_move(body);
    }
    for (uint32_t i = 0; i < physics->parts.count; i++) {
        cw_body *body = physics->parts.items[i].body;
        if (physics->parts.items[i].arrives && !move->blocked) {
            body->has_target = false;
            body->drive = (cw_vec3){0};
            cw_array_push(&physics->contacts, (cw_contact){CW_CONTACT_REACHED, .id = body->id});
        }
        body->pose->velocity = move->blocked ? (cw_vec3){0} : body->drive;
        body->pose->spin = move->blocked ? (cw_direction){0} : body->spin;
    }
    if (move->blocked) {
        cw_array_push(&physics->contacts, (cw_contact){CW_CONTACT_BLOCKED, move->blocked->id,
                                                       .other_id = move->blocker->id});
    }
}

static void move_team(cw_body *leader, double seconds) {
    cw_physics *physics = leader->scene->physics;
    physics->parts.count = physics->saved.count = 0;
    double furthest = plan(physics, leader, seconds);
    for (uint32_t i = 0; i < leader->members.count; i++) {
        furthest = cw_most(furthest, plan(physics, leader->members.items[i], seconds));
    }
    unsigned strides =
        (unsigned)cw_least(cw_most(ceil(furthest / LONGEST_STRIDE), 1), MOST_STRIDES);
    push move = {physics, leader, ++physics->pushes, .stride_seconds = seconds / strides};
    for (unsigned i = 1; i <= strides && !move.blocked; i++) {
        take_stride(&move, (double)i / strides, seconds);
    }
    finish(&move);
}

bool cw_step_pusher(cw_body *body, double seconds) {
    cw_body *leader = body->leader;
    body->pose->acceleration = (cw_acceleration){0};
    if (!is_moving(body)) {
        body->pose->spin = (cw_direction){0};
        cw_body_note_move(body);
        return true;
    }
    if (leader->pushed_tick != body->scene->physics->tick) {
        leader->pushed_tick = body->scene->physics->tick;
        move_team(leader, seconds);
    }
    return !is_moving(body);
}
