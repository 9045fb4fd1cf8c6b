#include "tests/unit/interest/model.h"

#include <math.h>
#include <string.h>

typedef enum event {
    NO_EVENT,
    ENTERED,
    LEFT
} event;

typedef struct events {
    uint8_t of[MODEL_BODIES][MODEL_BODIES];
} events;

static void expect(model *world, bool holds, const char *failure) {
    if (!holds && !world->failure) {
        world->failure = failure;
    }
}

model *model_create(double usual_radius) {
    model *world = cw_alloc(1, sizeof *world);
    world->usual_radius = usual_radius;
    world->paths[0] = cw_interest_create(usual_radius, CW_INTEREST_PORTABLE);
    world->paths[1] = cw_interest_create(usual_radius, CW_INTEREST_FASTEST);
    world->plain = plain_grid_create(MODEL_BODIES, usual_radius + 1);
    return world;
}

void model_destroy(model *world) {
    for (int path = 0; path < MODEL_PATHS; path++) {
        cw_interest_destroy(world->paths[path]);
    }
    plain_grid_destroy(world->plain);
    free(world);
}

void model_add(model *world, uint32_t body, place at, bool is_visible) {
    for (int path = 0; path < MODEL_PATHS; path++) {
        cw_interest_add(world->paths[path], body, at.space, at.x, at.z, is_visible);
    }
    plain_grid_add(world->plain, body, at.space, at.x, at.z, is_visible);
    world->bodies[body].is_present = true;
    world->bodies[body].is_visible = is_visible;
    world->bodies[body].at = at;
}

static void stop_watching(model_body *body) {
    body->is_watcher = false;
    memset(body->sees, 0, sizeof body->sees);
}

void model_remove(model *world, uint32_t body) {
    for (int path = 0; path < MODEL_PATHS; path++) {
        cw_interest_remove(world->paths[path], body);
    }
    plain_grid_remove(world->plain, body);
    stop_watching(&world->bodies[body]);
    world->bodies[body].is_present = world->bodies[body].is_awake = false;
    world->bodies[body].was_removed = true;
    for (uint32_t i = 0; i < MODEL_BODIES; i++) {
        world->bodies[i].sees[body] = false;
    }
}

void model_move(model *world, uint32_t body, place to) {
    /* Odd bodies name their space even when it stays the same. */
    if (to.space == world->bodies[body].at.space && body % 2 == 0) {
        for (int path = 0; path < MODEL_PATHS; path++) {
            cw_interest_move(world->paths[path], body, to.x, to.z);
        }
        plain_grid_move(world->plain, body, to.x, to.z);
    } else {
        for (int path = 0; path < MODEL_PATHS; path++) {
            cw_interest_move_to_space(world->paths[path], body, to.space, to.x, to.z);
        }
        plain_grid_move_to_space(world->plain, body, to.space, to.x, to.z);
    }
    world->bodies[body].at = to;
}

void model_watch(model *world, uint32_t body, double radius, double margin) {
    for (int path = 0; path < MODEL_PATHS; path++) {
        cw_interest_watch(world->paths[path], body, radius, margin);
    }
    plain_grid_watch(world->plain, body, radius, margin);
    world->bodies[body].is_watcher = true;
    world->bodies[body].radius = radius;
    world->bodies[body].margin = margin;
}

void model_unwatch(model *world, uint32_t body) {
    for (int path = 0; path < MODEL_PATHS; path++) {
        cw_interest_unwatch(world->paths[path], body);
    }
    plain_grid_unwatch(world->plain, body);
    stop_watching(&world->bodies[body]);
}

static bool is_within(place a, place b, double radius) {
    double dx = a.x - b.x;
    double dz = a.z - b.z;
    return a.space == b.space && dx * dx + dz * dz <= radius * radius;
}

static void brute_force(model *world, events *found) {
    for (uint32_t i = 0; i < MODEL_BODIES; i++) {
        model_body *watcher = &world->bodies[i];
        for (uint32_t j = 0; j < MODEL_BODIES && watcher->is_watcher; j++) {
            const model_body *body = &world->bodies[j];
            double reach = watcher->sees[j] ? watcher->radius + watcher->margin : watcher->radius;
            bool sees = i != j && body->is_present && body->is_visible &&
                        is_within(watcher->at, body->at, reach);
            if (sees != watcher->sees[j]) {
                found->of[i][j] = sees ? ENTERED : LEFT;
                watcher->sees[j] = sees;
            }
        }
    }
}

static void record(model *world, events *found, const cw_sighting *list, uint32_t count,
                   event kind) {
    for (uint32_t i = 0; i < count; i++) {
        uint8_t *slot = &found->of[list[i].watcher][list[i].body];
        expect(world, *slot == NO_EVENT, "a pair has two events");
        *slot = (uint8_t)kind;
    }
}

static bool matches(model *world, const cw_interest_changes *changes, const events *expected) {
    events found = {0};
    record(world, &found, changes->entered.items, changes->entered.count, ENTERED);
    record(world, &found, changes->left.items, changes->left.count, LEFT);
    return memcmp(&found, expected, sizeof found) == 0;
}

#define ARE_SAME(a, b)                                                                             \
    ((a).count == (b).count &&                                                                     \
     (!(a).count || memcmp((a).items, (b).items, (a).count * sizeof *(a).items) == 0))

static void set_awake(model *world, const cw_u32_array *list, bool is_awake) {
    for (uint32_t i = 0; i < list->count; i++) {
        model_body *body = &world->bodies[list->items[i]];
        expect(world, body->is_present && body->is_awake != is_awake, "a needless wake or sleep");
        body->is_awake = is_awake;
    }
}

static void check_waking(model *world, const model_body *body) {
    double slack = fmax(64, world->usual_radius / 2) + 0.001;
    bool must_be_awake = false;
    bool may_be_awake = false;
    for (uint32_t i = 0; i < MODEL_BODIES; i++) {
        const model_body *watcher = &world->bodies[i];
        if (watcher->is_watcher && watcher->at.space == body->at.space) {
            double reach = watcher->radius + watcher->margin;
            must_be_awake |= is_within(watcher->at, body->at, reach);
            may_be_awake |= fabs(watcher->at.x - body->at.x) <= reach + slack &&
                            fabs(watcher->at.z - body->at.z) <= reach + slack;
        }
    }
    expect(world, body->is_awake || !must_be_awake, "a body in reach is asleep");
    expect(world, !body->is_awake || may_be_awake, "a far body is awake");
}

void model_update(model *world) {
    events expected = {0};
    brute_force(world, &expected);
    const cw_interest_changes *portable = cw_interest_update(world->paths[0]);
    const cw_interest_changes *fastest = cw_interest_update(world->paths[1]);
    expect(world, matches(world, plain_grid_update(world->plain), &expected),
           "the plain grid differs from brute force");
    expect(world, matches(world, portable, &expected), "the events differ from brute force");
    expect(world,
           ARE_SAME(portable->entered, fastest->entered) &&
               ARE_SAME(portable->left, fastest->left) && ARE_SAME(portable->woke, fastest->woke) &&
               ARE_SAME(portable->fell_asleep, fastest->fell_asleep),
           "the paths differ");

    set_awake(world, &portable->woke, true);
    set_awake(world, &portable->fell_asleep, false);
    for (uint32_t i = 0; i < MODEL_BODIES; i++) {
        model_body *body = &world->bodies[i];
        if (body->is_present) {
            check_waking(world, body);
        }
        body->was_present = body->is_present;
        body->was_at = body->at;
        body->was_removed = false;
    }
    world->entered += portable->entered.count;
    world->left += portable->left.count;
    world->woke += portable->woke.count;
    world->fell_asleep += portable->fell_asleep.count;
}

void model_query(model *world, place centre, double radius) {
    cw_u32_array answers[MODEL_PATHS] = {0};
    for (int path = 0; path < MODEL_PATHS; path++) {
        cw_interest_query(world->paths[path], centre.space, centre.x, centre.z, radius,
                          &answers[path]);
    }
    expect(world, ARE_SAME(answers[0], answers[1]), "the paths answer a query differently");
    uint32_t times_found[MODEL_BODIES] = {0};
    for (uint32_t i = 0; i < answers[0].count; i++) {
        times_found[answers[0].items[i]]++;
    }
    bool has_changed = false;
    for (uint32_t i = 0; i < MODEL_BODIES; i++) {
        const model_body *body = &world->bodies[i];
        bool is_in = body->is_present && is_within(body->at, centre, radius);
        bool was_in = body->was_present && is_within(body->was_at, centre, radius);
        expect(world, times_found[i] == is_in, "a query differs from brute force");
        has_changed |= is_in != was_in || (was_in && body->was_removed);
    }
    for (int path = 0; path < MODEL_PATHS; path++) {
        bool may_have_changed = cw_interest_may_have_changed(world->paths[path], centre.space,
                                                             centre.x, centre.z, radius);
        expect(world, may_have_changed || !has_changed, "a change to a query went unnoticed");
        cw_array_free(&answers[path]);
    }
}
