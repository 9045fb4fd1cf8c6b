/* Keeping entities and their bodies in step. */
#include "server/cell/internal.h"

cw_scene *cw_cell_scene(cw_cell *cell, uint32_t space) {
    if (!cell->physics) {
        cell->physics = cw_physics_create();
    }
    return cw_physics_scene(cell->physics, space);
}

static cw_scene *find_scene(const cw_cell *cell, uint32_t space) {
    return cell->physics ? cw_physics_find_scene(cell->physics, space) : NULL;
}

void cw_cell_set_space_level(cw_cell *cell, uint32_t space, const cw_level *level,
                             const char *name) {
    cw_scene_set_level(cw_cell_scene(cell, space), level, name);
    for (uint32_t i = 0; i < cell->seats.count; i++) {
        const cw_entity *player = cell->seats.items[i]->player;
        if (player && player->replica->space == space) {
            cw_tell_whereabouts(cell, player);
        }
    }
    cw_herald_space(cell, (cw_space_change){.news = CW_SPACE_LEVEL, .space = space});
}

void cw_cell_set_gravity(cw_cell *cell, uint32_t space, double gravity) {
    cw_scene_set_gravity(cw_cell_scene(cell, space), gravity);
    cw_herald_space(cell, (cw_space_change){.news = CW_SPACE_GRAVITY, .space = space});
}

const cw_level *cw_cell_space_level(const cw_cell *cell, uint32_t space) {
    const cw_scene *scene = find_scene(cell, space);
    return scene ? scene->level : NULL;
}

const char *cw_cell_space_level_name(const cw_cell *cell, uint32_t space) {
    const cw_scene *scene = find_scene(cell, space);
    return scene ? scene->level_name : NULL;
}

void cw_bodies_close_space(cw_cell *cell, uint32_t space) {
    cw_scene *scene = find_scene(cell, space);
    if (scene) {
        cw_scene_close(scene);
    }
}

cw_entity *cw_cell_entity_hit(const cw_cell *cell, uint32_t number) {
    return number ? cw_cell_entity_in(cell, number - 1) : NULL;
}

cw_entity *cw_entity_world(const cw_cell *cell, const cw_entity *entity) {
    const cw_scene *scene = find_scene(cell, entity->replica->space);
    return scene && scene->world_entity ? cw_cell_find(cell, scene->world_entity) : NULL;
}

void cw_mark_bare_missile(cw_cell *cell, uint32_t slot, bool is_bare_missile) {
    cw_u32_array *words = &cell->bare_missiles;
    while (is_bare_missile && words->count <= slot / 32) {
        cw_array_push(words, 0);
    }
    if (slot / 32 < words->count) {
        words->items[slot / 32] &= ~(1U << slot % 32);
        words->items[slot / 32] |= (uint32_t)is_bare_missile << slot % 32;
    }
}

static void query_box(cw_cell *cell, uint32_t space, cw_bounds box, bool wants_bare_missiles,
                      cw_u32_array *slots) {
    const cw_scene *scene = cw_cell_scene(cell, space);
    cw_vec3 reach = cw_vec3_flat(cw_box_half(cw_box_grown(box, scene->small_reach + CW_SKIN)));
    uint32_t kept = slots->count;
    cw_vec3 centre = cw_box_centre(box);
    /* By a bit for each slot, since in a battle they are most of what is near, and fetching each
     * from memory would be most of a blast's cost. */
    const cw_u32_array *skipped = wants_bare_missiles ? NULL : &cell->bare_missiles;
    cw_interest_query_except(cell->interest, space, centre.x, centre.z, cw_vec3_length(reach),
                             skipped, slots);
    for (uint32_t i = kept; i < slots->count; i++) {
        const cw_entity *entity = cw_cell_entity_in(cell, slots->items[i]);
        const cw_body *body = cw_entity_body(entity);
        cw_bounds bounds = body ? body->bounds : cw_box_around(entity->pose.position, (cw_vec3){0});
        bool is_excluded = body && (!body->traits.is_linked || body->lists[CW_LIST_LARGE].list);
        if (!is_excluded && cw_boxes_meet(&bounds, &box)) {
            slots->items[kept++] = entity->slot;
        }
    }
    slots->count = kept;
    for (uint32_t i = 0; i < scene->large.count; i++) {
        const cw_body *body = scene->large.items[i];
        if (body->traits.is_linked && cw_boxes_meet(&body->bounds, &box)) {
            cw_array_push(slots, body->number - 1);
        }
    }
}

void cw_cell_query_box(cw_cell *cell, uint32_t space, cw_bounds box, cw_u32_array *slots) {
    query_box(cell, space, box, true, slots);
}

void cw_cell_query_blast(cw_cell *cell, uint32_t space, cw_bounds box, cw_u32_array *slots) {
    query_box(cell, space, box, false, slots);
}

cw_body *cw_entity_body(const cw_entity *entity) {
    return entity->has_body ? entity->extras->body : NULL;
}

cw_body *cw_entity_need_body(cw_cell *cell, cw_entity *entity) {
    if (!entity->has_body) {
        cw_body *body = cw_body_create(cw_cell_scene(cell, entity->replica->space), &entity->pose,
                                       entity, entity->id, entity->slot + 1);
        body->is_player = entity->is_player;
        body->hears_touch = cw_handles(cell, entity, CW_HOOK_TOUCH);
        cw_extras_of(entity)->body = body;
        entity->has_body = true;
        cw_body_set_rates(body, entity->acceleration, entity->angular_velocity);
        cw_activity_refresh(cell, entity);
    }
    return entity->extras->body;
}

void cw_entity_set_traits(cw_cell *cell, cw_entity *entity, const cw_body_traits *traits) {
    cw_body *body = cw_entity_need_body(cell, entity);
    if (traits->move_type != body->traits.move_type) {
        body->drive = entity->pose.velocity;
        body->input.jump_speed = 0;
    }
    if (traits->is_linked != body->traits.is_linked) {
        cw_replica_set_linked(entity->replica, traits->is_linked);
    }
    body->traits = *traits;
    cw_mark_bare_missile(cell, entity->slot,
                         traits->move_type == CW_MOVE_MISSILE && traits->solid == CW_SOLID_NONE);
    cw_body_refresh(body);
    cw_replica_moved(entity->replica);
    cw_activity_refresh(cell, entity);
}

static void set_input(cw_entity *entity, cw_walk_input input) {
    cw_body *body = entity->extras->body;
    if (body->pilot == CW_PILOT_POSITIONS &&
        (input.jump_speed > 0 || !cw_vec3_is_zero(input.wish_velocity))) {
        cw_overrule_client(entity);
    }
    cw_body_set_input(body, input);
}

void cw_entity_set_wish(cw_cell *cell, cw_entity *entity, cw_vec3 velocity) {
    const cw_body *body = cw_entity_need_body(cell, entity);
    cw_entity_cancel_move(cell, entity);
    set_input(entity, (cw_walk_input){velocity, body->input.jump_speed});
}

void cw_entity_jump(cw_cell *cell, cw_entity *entity, double speed) {
    const cw_body *body = cw_entity_need_body(cell, entity);
    set_input(entity, (cw_walk_input){body->input.wish_velocity, speed});
}

void cw_entity_push_to(cw_cell *cell, cw_entity *entity, cw_vec3 target, double speed) {
    cw_entity_cancel_move(cell, entity);
    cw_body_move_to(cw_entity_need_body(cell, entity), target, speed);
    cw_replica_moved(entity->replica);
}

bool cw_entity_is_walker(const cw_entity *entity) {
    return entity->is_simulated && entity->extras->body->traits.move_type == CW_MOVE_WALK;
}

/* Marks the large bodies that some part of is near a player, wherever their origins are. */
static void find_reached(cw_cell *cell, const cw_seat *seat) {
    const cw_scene *scene = find_scene(cell, seat->player->replica->space);
    cw_vec3 eye = seat->player->pose.position;
    double range = seat->radius + seat->margin;
    for (uint32_t i = 0; scene && i < scene->large.count; i++) {
        const cw_body *body = scene->large.items[i];
        cw_vec3 nearest = cw_vec3_most(body->bounds.mins, cw_vec3_least(body->bounds.maxs, eye));
        cw_vec3 way = cw_vec3_flat(cw_vec3_subtract(nearest, eye));
        if (cw_vec3_dot(way, way) > range * range) {
            continue;
        }
        cw_entity *entity = body->entity;
        entity->extras->reached_tick = cell->tick;
        if (!entity->reaches_player) {
            entity->reaches_player = true;
            cw_array_push(&cell->reaching, cw_handle_of(entity));
            cw_activity_refresh(cell, entity);
        }
    }
}

void cw_wake_large_bodies(cw_cell *cell) {
    for (uint32_t i = 0; cell->settings->dormancy && i < cell->seats.count; i++) {
        if (cell->seats.items[i]->player) {
            find_reached(cell, cell->seats.items[i]);
        }
    }
    for (uint32_t i = cell->reaching.count; i-- > 0;) {
        cw_entity *entity = cw_cell_resolve(cell, cell->reaching.items[i]);
        if (entity && entity->extras->reached_tick == cell->tick) {
            continue;
        }
        cell->reaching.items[i] = cw_array_pop(&cell->reaching);
        if (entity) {
            entity->reaches_player = false;
            cw_activity_refresh(cell, entity);
        }
    }
}
