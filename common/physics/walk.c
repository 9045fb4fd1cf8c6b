#include "common/physics/walk.h"

#include "common/physics/slide.h"

/* A stride is short enough that a curve is nearly straight, and that it crosses one stair. */
#define LONGEST_STRIDE_SECONDS 0.05
#define LONGEST_STRIDE 0.5
/* A floor this near holds it. */
#define GROUND_REACH 0.02
#define STEP_REACH (CW_STEP_HEIGHT + 4 * CW_SKIN)
#define LEAST_PROGRESS 1e-4
/* Metres a second squared. */
#define AIR_ACCELERATION 10.0
#define WATER_ACCELERATION 20.0
/* Swimming is this much of the wished speed. */
#define SWIMMING_SHARE 0.7
/* Metres a second. */
#define SINKING_SPEED 1.5
#define RISING_SPEED 3.5

enum {
    MOST_STRIDES = 32,
    MOST_BUMPS = 10,
    WAIST_DEEP = 2,
};

/* One stride's worth of motion, before anything is in its way. */
typedef struct stride {
    cw_vec3 way, velocity; /* the velocity at its end */
} stride;

cw_trace cw_sweep_between(const cw_surroundings *around, cw_vec3 start, cw_vec3 end) {
    cw_sweep sweep = {start, end, around->box, around->mask, true};
    return around->trace(around->context, &sweep);
}

static cw_trace sweep_up(const cw_surroundings *around, cw_vec3 start, double rise) {
    return cw_sweep_between(around, start, (cw_vec3){start.x, start.y + rise, start.z});
}

static void touch(const cw_surroundings *around, const cw_trace *trace) {
    if (around->touch) {
        around->touch(around->context, trace);
    }
}

static bool is_floor(const cw_trace *trace) {
    return trace->has_hit && trace->normal.y >= CW_LEAST_FLOOR_NORMAL;
}

/* Steep faces hold a walker too if it cannot slide down them, as at the bottom of a V. Otherwise it
 * could never jump out. */
static bool holds(const cw_surroundings *around, const cw_trace *below) {
    if (!below->has_hit || is_floor(below)) {
        return below->has_hit;
    }
    cw_slide slide = {0};
    cw_trace trace = *below;
    while (trace.has_hit && cw_slide_add(&slide, trace.normal)) {
        cw_vec3 fall = cw_slide_clip(&slide, (cw_vec3){0, -1, 0});
        if (-fall.y < 1 - CW_LEAST_FLOOR_NORMAL * CW_LEAST_FLOOR_NORMAL - 0.01) {
            return true;
        }
        trace = cw_sweep_between(around, trace.position,
                                 cw_vec3_along(trace.position, fall, 4 * CW_SKIN));
    }
    return trace.has_hit;
}

static void stand_on(cw_walker *walker, const cw_trace *floor) {
    walker->position = floor->position;
    walker->velocity.y = 0;
    walker->is_on_ground = true;
    walker->ground = floor->entity;
}

static void leave_ground(cw_walker *walker) {
    walker->is_on_ground = false;
    walker->ground = 0;
}

/* Returns what it found below. */
static cw_trace find_ground(cw_walker *walker, const cw_surroundings *around) {
    cw_trace below = sweep_up(around, walker->position, -GROUND_REACH);
    leave_ground(walker);
    if (walker->velocity.y <= 0 && around->gravity >= 0 && holds(around, &below)) {
        stand_on(walker, &below);
    }
    return below;
}

static void find_water(cw_walker *walker, const cw_surroundings *around) {
    static const double depths[] = {0.02, 0.45, 0.82}; /* feet, waist and eyes, of its height */
    walker->water_level = walker->water_contents = 0;
    double height = around->box.maxs.y - around->box.mins.y;
    for (unsigned i = 0; around->liquid_at && i < 3; i++) {
        cw_vec3 point = walker->position;
        point.y += around->box.mins.y + depths[i] * height;
        uint32_t liquid = around->liquid_at(around->context, point);
        if (!liquid) {
            break;
        }
        walker->water_level++;
        walker->water_contents |= liquid;
    }
}

void cw_walk_survey(cw_walker *walker, const cw_surroundings *around) {
    cw_walker copy = *walker;
    find_ground(&copy, around);
    walker->is_on_ground = copy.is_on_ground;
    walker->ground = copy.ground;
    find_water(walker, around);
}

/* Accelerates evenly until it has the target velocity, which is exact for any length of time. */
static stride approach(cw_vec3 velocity, cw_vec3 target, double rate, double seconds) {
    cw_vec3 change = cw_vec3_subtract(target, velocity);
    double needed = cw_vec3_length(change) / rate;
    if (needed <= seconds) {
        return (stride){cw_vec3_along(cw_vec3_scale(target, seconds), change, -needed / 2), target};
    }
    cw_vec3 end = cw_vec3_along(velocity, change, seconds / needed);
    return (stride){cw_vec3_scale(cw_vec3_add(velocity, end), seconds / 2), end};
}

static stride run(cw_vec3 velocity, cw_vec3 wish, double seconds) {
    bool is_slowing = cw_vec3_dot(velocity, velocity) > 1.01 * cw_vec3_dot(wish, wish);
    return approach(velocity, wish, is_slowing ? CW_WALK_FRICTION : CW_WALK_ACCELERATION, seconds);
}

/* Steering only ever adds speed towards the wish, so that it does not spoil a throw. */
static stride fall(cw_vec3 velocity, cw_vec3 wish, double gravity, double seconds) {
    stride next = {cw_vec3_scale(velocity, seconds), velocity};
    double speed = cw_vec3_length(wish);
    double lacking = speed > 0 ? speed - cw_vec3_dot(velocity, wish) / speed : 0;
    if (lacking > 0) {
        cw_vec3 target = cw_vec3_along(velocity, wish, lacking / speed);
        next = approach(velocity, target, AIR_ACCELERATION, seconds);
    }
    next.way.y -= gravity * seconds * seconds / 2;
    next.velocity.y -= gravity * seconds;
    return next;
}

static stride swim(cw_vec3 velocity, const cw_walk_input *input, double gravity, double seconds) {
    cw_vec3 target = cw_vec3_scale(input->wish_velocity, SWIMMING_SHARE);
    if (input->jump_speed > 0) {
        target.y = RISING_SPEED;
    } else if (cw_vec3_is_zero(target) && gravity > 0) {
        target.y = -SINKING_SPEED;
    }
    return approach(velocity, target, WATER_ACCELERATION, seconds);
}

/* Tries going over what is in the way. Returns the fraction of `way` that it gained. */
static double step_up(cw_walker *walker, const cw_surroundings *around, cw_vec3 way) {
    cw_vec3 raised = sweep_up(around, walker->position, STEP_REACH).position;
    cw_trace ahead = cw_sweep_between(around, raised, cw_vec3_add(raised, way));
    if (ahead.fraction * cw_vec3_length(way) < LEAST_PROGRESS) {
        return 0;
    }
    cw_trace below = sweep_up(around, ahead.position, walker->position.y - raised.y);
    if (below.has_hit && !is_floor(&below)) {
        return 0;
    }
    walker->position = below.position;
    return ahead.fraction;
}

/* Over the ground, all that is not floor is an upright wall, and slopes cost no speed. */
static void move_over_ground(cw_walker *walker, const cw_surroundings *around, stride next) {
    cw_slide walls = {0};
    cw_vec3 slope = {0, 1, 0};
    cw_vec3 left = next.way;
    for (unsigned bump = 0; bump < MOST_BUMPS; bump++) {
        cw_vec3 way = cw_slide_clip(&walls, left);
        if (cw_vec3_is_within(way, 1e-9)) {
            break;
        }
        cw_vec3 end = cw_vec3_add(walker->position, way);
        end.y += cw_most(0, -cw_vec3_dot(slope, way) / slope.y);
        cw_trace trace = cw_sweep_between(around, walker->position, end);
        walker->position = trace.position;
        if (!trace.has_hit) {
            break;
        }
        left = cw_vec3_scale(left, 1 - trace.fraction);
        if (is_floor(&trace)) {
            slope = trace.normal;
            continue;
        }
        double gained = step_up(walker, around, cw_vec3_scale(way, 1 - trace.fraction));
        cw_vec3 wall = cw_vec3_flat(trace.normal);
        if (gained > 0) {
            left = cw_vec3_scale(left, 1 - gained);
            slope = (cw_vec3){0, 1, 0};
            continue;
        }
        touch(around, &trace);
        /* A ceiling that it was rising into, or the slope under it, is the wall. */
        if (trace.normal.y < 0 && cw_vec3_dot(wall, way) >= -1e-9) {
            wall = cw_vec3_flat(slope);
        }
        double length = cw_vec3_length(wall);
        if (length < 1e-9 || !cw_slide_add(&walls, cw_vec3_scale(wall, 1 / length))) {
            next.velocity = (cw_vec3){0};
            break;
        }
    }
    walker->velocity = cw_slide_clip(&walls, next.velocity);
}

/* Whether the middle of it is over a floor, and not just its edge. */
static bool has_footing(const cw_surroundings *around, cw_vec3 position) {
    cw_vec3 half = cw_vec3_flat(cw_box_half(around->box));
    cw_vec3 inset = cw_vec3_scale(half, 0.75);
    cw_surroundings middle = *around;
    middle.box.mins = cw_vec3_add(around->box.mins, inset);
    middle.box.maxs = cw_vec3_subtract(around->box.maxs, inset);
    return sweep_up(&middle, position, -STEP_REACH - half.x - half.z).has_hit;
}

static void walk_on_ground(cw_walker *walker, const cw_surroundings *around, cw_vec3 wish,
                           double seconds) {
    cw_walker before = *walker;
    stride next = run(walker->velocity, wish, seconds);
    if (cw_vec3_is_zero(next.way)) {
        walker->velocity = next.velocity;
        return;
    }
    move_over_ground(walker, around, next);
    cw_trace below = sweep_up(around, walker->position, -STEP_REACH);
    bool is_held = holds(around, &below);
    bool is_willing = cw_vec3_length(before.velocity) <= cw_vec3_length(wish) * 1.01;
    if (around->avoids_ledges && is_willing &&
        (!is_held ||
         (!has_footing(around, below.position) && has_footing(around, before.position)))) {
        *walker = before;
        walker->velocity = (cw_vec3){0};
    } else if (is_held) {
        stand_on(walker, &below);
        if (below.entity != before.ground) {
            touch(around, &below);
        }
    } else {
        leave_ground(walker);
    }
}

static void move_freely(cw_walker *walker, const cw_surroundings *around, stride next) {
    cw_slide slide = {0};
    cw_vec3 left = next.way;
    bool is_falling = next.velocity.y <= 0;
    bool has_landed = false;
    for (unsigned bump = 0; bump < MOST_BUMPS; bump++) {
        cw_vec3 way = cw_slide_clip(&slide, left);
        cw_trace trace =
            cw_sweep_between(around, walker->position, cw_vec3_add(walker->position, way));
        walker->position = trace.position;
        if (!trace.has_hit) {
            break;
        }
        left = cw_vec3_scale(left, 1 - trace.fraction);
        double gained = 0;
        if (walker->water_level && !is_floor(&trace)) {
            gained = step_up(walker, around, cw_vec3_flat(left));
        }
        if (gained > 0) {
            left = cw_vec3_scale(left, 1 - gained);
            continue;
        }
        touch(around, &trace);
        /* Landing on a slope does not turn the fall into a slide. */
        if (is_falling && is_floor(&trace)) {
            left.y = next.velocity.y = 0;
            has_landed = true;
        }
        if (!cw_slide_add(&slide, trace.normal)) {
            next.velocity = (cw_vec3){0};
            break;
        }
    }
    walker->velocity = cw_slide_clip(&slide, next.velocity);
    if (has_landed || fabs(walker->velocity.y) < 1e-9) {
        walker->velocity.y = 0;
    }
    cw_trace below = find_ground(walker, around);
    if (walker->is_on_ground) {
        touch(around, &below);
    }
}

static void take_stride(cw_walker *walker, const cw_walk_input *input, double seconds,
                        const cw_surroundings *around) {
    cw_vec3 wish = cw_vec3_flat(input->wish_velocity);
    bool is_swimming = walker->water_level >= WAIST_DEEP;
    bool is_rising = input->wish_velocity.y > 0 || input->jump_speed > 0;
    if (walker->is_on_ground && !(is_swimming && is_rising)) {
        walk_on_ground(walker, around, is_swimming ? cw_vec3_scale(wish, SWIMMING_SHARE) : wish,
                       seconds);
    } else if (is_swimming) {
        move_freely(walker, around, swim(walker->velocity, input, around->gravity, seconds));
    } else if (around->gravity == 0) {
        move_freely(walker, around, run(walker->velocity, wish, seconds));
    } else {
        move_freely(walker, around, fall(walker->velocity, wish, around->gravity, seconds));
    }
    walker->position = cw_vec3_clamped(walker->position, CW_MAX_COORDINATE);
    find_water(walker, around);
}

/* False if it is trapped. */
static bool find_feet(cw_walker *walker, const cw_surroundings *around) {
    cw_walker found = *walker;
    if (find_ground(&found, around).start_contents & around->mask & ~(uint32_t)CW_MASK_ACTORS) {
        found = *walker;
        if (!cw_find_room(around, &found.position)) {
            return false;
        }
        find_ground(&found, around);
    }
    *walker = found;
    return true;
}

/* With its head above water it can leap, which is how it gets onto a bank. */
static bool can_jump(const cw_walker *walker) {
    return walker->water_level < WAIST_DEEP ? walker->is_on_ground
                                            : walker->water_level == WAIST_DEEP;
}

void cw_walk(cw_walker *walker, const cw_walk_input *input, double seconds,
             const cw_surroundings *around) {
    walker->is_trapped = !find_feet(walker, around);
    find_water(walker, around);
    if (walker->is_trapped) {
        leave_ground(walker);
        walker->velocity = (cw_vec3){0};
        return;
    }
    if (input->jump_speed > 0 && can_jump(walker)) {
        walker->velocity.y = cw_most(walker->velocity.y, input->jump_speed);
        leave_ground(walker);
    }
    double speed = cw_most(cw_vec3_length(cw_vec3_flat(walker->velocity)),
                           cw_vec3_length(input->wish_velocity));
    double needed = cw_most(seconds / LONGEST_STRIDE_SECONDS, speed * seconds / LONGEST_STRIDE);
    unsigned count = (unsigned)cw_least(cw_most(ceil(needed - 1e-6), 1), MOST_STRIDES);
    for (unsigned i = 0; i < count; i++) {
        take_stride(walker, input, seconds / count, around);
    }
}
