/* The step. */
#include "server/physics/internal.h"

cw_physics *cw_physics_create(void) {
    cw_physics *physics = cw_alloc(1, sizeof *physics);
    physics->tick = 1;
    return physics;
}

void cw_physics_destroy(cw_physics *physics) {
    for (uint32_t i = physics->scenes.count; i-- > 0;) {
        cw_scene_close(physics->scenes.items[i]);
    }
    for (uint32_t i = 0; i < physics->levels.count; i++) {
        cw_collision_destroy(physics->levels.items[i].collision);
    }
    for (cw_phase phase = 0; phase < CW_PHASE_COUNT; phase++) {
        cw_array_free(&physics->awake[phase]);
    }
    cw_id_map_free(&physics->scene_of_space);
    void *arrays[] = {physics->by_number.items, physics->scenes.items,  physics->levels.items,
                      physics->moved.items,     physics->probing.items, physics->contacts.items,
                      physics->in_trace.items,  physics->nearby.items,  physics->saved.items,
                      physics->parts.items};
    for (size_t i = 0; i < CW_COUNT_OF(arrays); i++) {
        free(arrays[i]);
    }
    free(physics);
}

cw_body *cw_physics_body(const cw_physics *physics, uint32_t number) {
    return number ? physics->by_number.items[number] : NULL;
}

cw_contact_array *cw_physics_contacts(cw_physics *physics) {
    return &physics->contacts;
}

static bool step_body(cw_body *body, double seconds) {
    switch (body->traits.move_type) {
    case CW_MOVE_PUSH:
        return cw_step_pusher(body, seconds);
    case CW_MOVE_WALK:
        return cw_step_walker(body, seconds);
    case CW_MOVE_MISSILE:
        return cw_step_missile(body, seconds);
    default:
        return cw_step_flier(body, seconds);
    }
}

/* Only this takes a body off the list while it runs, though others may join. */
static void step_all(cw_body_array *awake, double seconds) {
    for (uint32_t i = 0; i < awake->count; i++) {
        awake->items[i]->is_at_rest = step_body(awake->items[i], seconds);
    }
    for (uint32_t i = awake->count; i-- > 0;) {
        if (awake->items[i]->is_at_rest) {
            cw_body_list_in(awake->items[i], CW_LIST_AWAKE, NULL);
        }
    }
}

const cw_body_array *cw_physics_step(cw_physics *physics, double seconds) {
    while (physics->moved.count) {
        cw_array_pop(&physics->moved)->lists[CW_LIST_MOVED].list = NULL;
    }
    for (cw_phase phase = 0; phase < CW_PHASE_COUNT; phase++) {
        step_all(&physics->awake[phase], seconds);
    }
    cw_triggers_probe(physics);
    physics->tick++;
    return &physics->moved;
}
