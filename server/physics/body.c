/* A body's life, and the lists and links that follow from its state. */
#include "server/physics/internal.h"

/* Metres. A body that reaches further from its origin is large. */
#define SMALL_REACH 4.0

void cw_body_list_in(cw_body *body, cw_body_list kind, cw_body_array *list) {
    cw_body_array *old = body->lists[kind].list;
    if (old == list) {
        return;
    }
    if (old) {
        cw_body *last = cw_array_pop(old);
        old->items[body->lists[kind].place] = last;
        last->lists[kind].place = body->lists[kind].place;
    }
    body->lists[kind].list = list;
    if (list) {
        body->lists[kind].place = list->count;
        cw_array_push(list, body);
    }
}

static cw_body_array *awake_list(const cw_body *body) {
    cw_body_array *awake = body->scene->physics->awake;
    cw_move_type type = body->traits.move_type;
    if (body->is_at_rest || !body->is_running || !cw_body_is_simulated(body)) {
        return NULL;
    }
    if (type == CW_MOVE_PUSH) {
        return &awake[CW_PHASE_PUSHERS];
    }
    if (!body->traits.is_linked || type == CW_MOVE_NONE ||
        (type == CW_MOVE_WALK && body->pilot != CW_PILOT_TICK)) {
        return NULL;
    }
    return &awake[type == CW_MOVE_MISSILE ? CW_PHASE_MISSILES : CW_PHASE_ACTORS];
}

void cw_body_wake(cw_body *body) {
    body->is_at_rest = false;
    cw_body_list_in(body, CW_LIST_AWAKE, awake_list(body));
}

void cw_body_wake_riders(cw_body *body) {
    for (uint32_t i = 0; i < body->riders.count; i++) {
        cw_body_wake(body->riders.items[i]);
    }
}

void cw_body_set_ground(cw_body *body, bool is_on_ground, uint32_t number) {
    body->is_on_ground = is_on_ground;
    body->ground = is_on_ground ? cw_physics_body(body->scene->physics, number) : NULL;
    cw_body_list_in(body, CW_LIST_RIDERS, body->ground ? &body->ground->riders : NULL);
}

static void drop_riders(cw_body *body) {
    cw_body_wake_riders(body);
    while (body->riders.count) {
        cw_body_set_ground(body->riders.items[0], false, 0);
    }
}

cw_vec3 cw_body_travel(const cw_body *body) {
    return body->travel_tick == body->scene->physics->tick
               ? cw_vec3_subtract(body->position, body->tick_start)
               : (cw_vec3){0};
}

static cw_broad *grid_of(const cw_body *body) {
    const cw_body_traits *traits = &body->traits;
    cw_broad *grids = body->scene->grids;
    if (!traits->is_linked) {
        return NULL;
    }
    if (traits->solid == CW_SOLID_TRIGGER) {
        return &grids[CW_LAYER_TRIGGER];
    }
    bool is_inert = traits->solid == CW_SOLID_NONE && traits->move_type <= CW_MOVE_NONE;
    if (traits->move_type == CW_MOVE_MISSILE || is_inert) {
        return NULL;
    }
    return &grids[traits->solid == CW_SOLID_NONE ? CW_LAYER_LOOSE : CW_LAYER_SOLID];
}

void cw_body_relink(cw_body *body) {
    cw_history_note(body);
    body->position = body->pose->position;
    body->direction = body->pose->direction;
    cw_bounds box = body->traits.box;
    if (body->traits.model != CW_LEVEL_NO_MODEL && body->traits.solid != CW_SOLID_BOX) {
        body->placement =
            cw_place_model((uint32_t)body->traits.model, body->position, body->direction);
        box = body->placement.is_turned ? cw_box_turned(box, &body->placement.axes) : box;
    }
    body->bounds = cw_box_moved(box, body->position);
    cw_broad *grid = grid_of(body);
    if (grid) {
        /* A missile must find it anywhere that it has been on this tick. */
        cw_bounds before = cw_box_moved(body->bounds, cw_vec3_scale(cw_body_travel(body), -1));
        cw_broad_put(grid, &body->link, body, cw_box_union(body->bounds, before));
    } else {
        cw_broad_remove(&body->link);
    }
}

static bool has_moved(const cw_body *body) {
    cw_direction now = body->pose->direction;
    bool has_turned = now.roll != body->direction.roll || now.pitch != body->direction.pitch ||
                      now.yaw != body->direction.yaw;
    return !cw_vec3_is_same(body->pose->position, body->position) ||
           (has_turned && body->traits.model != CW_LEVEL_NO_MODEL);
}

static void follow_pose(cw_body *body) {
    cw_body_relink(body);
    cw_body_wake_riders(body);
    cw_triggers_notice(body);
}

static void forget_journey(cw_body *body) {
    body->travel_tick = 0;
    body->probed_from = body->pose->position;
    body->is_newly_placed = true;
    cw_body_set_ground(body, false, 0);
}

void cw_body_placed(cw_body *body) {
    if (has_moved(body)) {
        forget_journey(body);
        follow_pose(body);
        cw_body_wake(body);
    }
}

void cw_body_travelled(cw_body *body) {
    if (body->travel_tick != body->scene->physics->tick) {
        body->travel_tick = body->scene->physics->tick;
        body->tick_start = body->position;
    }
    if (has_moved(body)) {
        follow_pose(body);
    }
}

void cw_body_note_move(cw_body *body) {
    cw_body_travelled(body);
    cw_body_list_in(body, CW_LIST_MOVED, &body->scene->physics->moved);
}

void cw_body_show_acceleration(cw_body *body, cw_vec3 acceleration) {
    body->pose->acceleration =
        (cw_acceleration){(float)acceleration.x, (float)acceleration.y, (float)acceleration.z};
}

/* Clients extrapolate what the pose shows, so it must not show a motion that will not happen. */
static void stop_showing_motion(cw_body *body) {
    body->pose->acceleration = (cw_acceleration){0};
    body->pose->spin = (cw_direction){0};
    cw_move_type type = body->traits.move_type;
    if (!body->is_carried &&
        (type == CW_MOVE_NONE || (type == CW_MOVE_WALK && !body->traits.is_linked))) {
        body->pose->velocity = (cw_vec3){0};
    }
}

static void measure(cw_body *body) {
    cw_scene *scene = body->scene;
    cw_bounds box = body->traits.box;
    cw_vec3 reach = cw_vec3_most(cw_vec3_scale(box.mins, -1), box.maxs);
    bool may_turn = body->traits.model != CW_LEVEL_NO_MODEL;
    double most = may_turn ? cw_vec3_length(reach) : cw_most(reach.x, reach.z);
    cw_body_list_in(body, CW_LIST_LARGE, most > SMALL_REACH ? &scene->large : NULL);
    if (most <= SMALL_REACH) {
        scene->small_reach = cw_most(scene->small_reach, most);
    }
}

void cw_body_refresh(cw_body *body) {
    cw_move_type type = body->traits.move_type;
    if (type != CW_MOVE_PUSH) {
        body->has_target = false;
    }
    if (!body->traits.is_linked ||
        (type != CW_MOVE_WALK && type != CW_MOVE_TOSS && type != CW_MOVE_BOUNCE)) {
        cw_body_set_ground(body, false, 0);
    }
    measure(body);
    follow_pose(body);
    if (!cw_body_is_solid(body)) {
        drop_riders(body);
    }
    cw_body_wake(body);
    if (!body->lists[CW_LIST_AWAKE].list) {
        stop_showing_motion(body);
    }
}

void cw_body_init(cw_body *body, cw_scene *scene, cw_motion *pose) {
    *body = (cw_body){
        .pose = pose,
        .scene = scene,
        .traits = {.model = CW_LEVEL_NO_MODEL,
                   .contents = -1,
                   .clip_mask = -1,
                   .gravity = 1,
                   .bounce = 1.5,
                   .is_linked = true},
        .is_newly_placed = true,
        .position = pose->position,
        .probed_from = pose->position,
        .bounds = {pose->position, pose->position},
        .leader = body,
    };
}

cw_body *cw_body_create(cw_scene *scene, cw_motion *pose, void *entity, uint32_t id,
                        uint32_t number) {
    cw_body *body = cw_alloc(1, sizeof *body);
    cw_body_init(body, scene, pose);
    body->entity = entity;
    body->id = id;
    body->number = number;
    cw_body_array *table = &scene->physics->by_number;
    while (table->count <= number) {
        cw_array_push(table, NULL);
    }
    table->items[number] = body;
    cw_body_list_in(body, CW_LIST_SCENE, &scene->bodies);
    return body;
}

static void leave_team(cw_body *body) {
    if (body->members.count) {
        cw_body *heir = body->members.items[0];
        cw_body_list_in(heir, CW_LIST_TEAM, NULL);
        heir->leader = heir;
        while (body->members.count) {
            body->members.items[0]->leader = heir;
            cw_body_list_in(body->members.items[0], CW_LIST_TEAM, &heir->members);
        }
    }
    cw_body_list_in(body, CW_LIST_TEAM, NULL);
    body->leader = body;
}

void cw_body_set_team(cw_body *body, cw_body *leader) {
    if (!leader || (leader == body && body->leader != body)) {
        leave_team(body);
        return;
    }
    leader = leader->leader;
    while (leader != body->leader) {
        cw_body *joiner = body->members.count ? body->members.items[0] : body;
        joiner->leader = leader;
        cw_body_list_in(joiner, CW_LIST_TEAM, &leader->members);
    }
}

void cw_body_destroy(cw_body *body) {
    cw_scene *scene = body->scene;
    drop_riders(body);
    leave_team(body);
    cw_broad_remove(&body->link);
    for (cw_body_list kind = 0; kind < CW_BODY_LIST_COUNT; kind++) {
        cw_body_list_in(body, kind, NULL);
    }
    scene->physics->by_number.items[body->number] = NULL;
    cw_array_free(&body->riders);
    cw_array_free(&body->members);
    cw_history_forget(body);
    free(body);
    cw_scene_free_if_done(scene);
}

void cw_body_set_scene(cw_body *body, cw_scene *scene) {
    cw_scene *old = body->scene;
    if (scene->level != old->level) {
        body->traits.model = CW_LEVEL_NO_MODEL;
    }
    drop_riders(body);
    leave_team(body);
    forget_journey(body);
    cw_history_forget(body);
    body->scene = scene;
    cw_body_list_in(body, CW_LIST_SCENE, &scene->bodies);
    cw_body_refresh(body);
    cw_scene_free_if_done(old);
}

void cw_body_set_activity(cw_body *body, bool is_running, bool is_carried) {
    bool wakes = is_running && !body->is_running;
    body->is_running = is_running;
    if (is_carried != body->is_carried) {
        body->is_carried = is_carried;
        cw_body_set_ground(body, false, 0);
        cw_body_refresh(body);
    }
    cw_body_list_in(body, CW_LIST_AWAKE, awake_list(body));
    if (wakes) {
        cw_triggers_notice(body);
    }
}

void cw_body_set_pilot(cw_body *body, cw_pilot pilot) {
    body->pilot = pilot;
    cw_body_wake(body);
}

void cw_body_set_velocity(cw_body *body, cw_vec3 velocity) {
    body->has_target = false;
    body->drive = velocity;
    body->pose->velocity = body->traits.move_type == CW_MOVE_NONE ? (cw_vec3){0} : velocity;
    cw_body_wake(body);
}

void cw_body_set_rates(cw_body *body, cw_vec3 acceleration, cw_direction spin) {
    body->acceleration = acceleration;
    body->spin = spin;
    cw_body_wake(body);
}

uint32_t cw_body_contents(const cw_body *body) {
    if (body->traits.contents >= 0) {
        return (uint32_t)body->traits.contents;
    }
    return body->traits.solid == CW_SOLID_BRUSH ? CW_CONTENTS_SOLID
           : body->traits.solid == CW_SOLID_BOX ? CW_CONTENTS_BODY
                                                : 0;
}

uint32_t cw_body_clip_mask(const cw_body *body) {
    if (body->traits.clip_mask >= 0) {
        return (uint32_t)body->traits.clip_mask;
    }
    switch (body->traits.move_type) {
    case CW_MOVE_WALK:
    case CW_MOVE_FLY:
        return body->is_player ? CW_MASK_PLAYER : CW_MASK_MONSTER;
    case CW_MOVE_MISSILE:
    case CW_MOVE_BOUNCE:
        return CW_MASK_SHOT;
    default:
        return CW_MASK_SOLID;
    }
}
