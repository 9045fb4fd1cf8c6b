/* The tick's physics step, and the hooks that follow from it. Any hook may destroy, move or change
 * any entity, so each contact is checked again just before it is announced. */
#include "server/cell/internal.h"

static bool is_linked(const cw_entity *entity) {
    return entity && entity->extras->body->traits.is_linked;
}

void cw_entity_touch(cw_cell *cell, cw_entity *entity, cw_entity *other,
                     const cw_contact *contact) {
    if (entity->is_ghost && other && cw_handles(cell, entity, CW_HOOK_TOUCH)) {
        cell->border.on_ghost_touched(cell->border.context, entity, other, contact);
        return;
    }
    cw_run_hook(cell, entity,
                (cw_hook_call){.hook = CW_HOOK_TOUCH,
                               .other = other ? other->script : NULL,
                               .contact = contact});
}

/* NULL if it has gone from where the contact was. */
static cw_entity *still_there(const cw_cell *cell, const cw_contact *contact) {
    cw_entity *entity = cw_cell_find(cell, contact->id);
    return is_linked(entity) && entity->pose.jumps == contact->jumps ? entity : NULL;
}

/* What was hit hears first, since a missile's own hook usually destroys it. A missile whose target
 * is gone by then flies on. */
static void announce_hit(cw_cell *cell, const cw_contact *hit) {
    cw_entity *entity = still_there(cell, hit);
    cw_entity *other = NULL;
    if (entity && hit->other_id) {
        if (!is_linked(other = cw_cell_find(cell, hit->other_id))) {
            return;
        }
        cw_contact mirrored = *hit;
        mirrored.normal = cw_vec3_scale(hit->normal, -1);
        cw_entity_touch(cell, other, entity, &mirrored);
        entity = still_there(cell, hit);
        if (!(other = cw_cell_find(cell, hit->other_id))) {
            return;
        }
    }
    if (entity) {
        cw_entity_touch(cell, entity, other ? other : cw_entity_world(cell, entity), hit);
    }
    if ((entity = cw_cell_find(cell, hit->id))) {
        cw_body_settle_hit(entity->extras->body, hit);
    }
}

static void announce_trigger(cw_cell *cell, const cw_contact *contact) {
    cw_entity *entity = still_there(cell, contact);
    cw_entity *trigger = cw_cell_find(cell, contact->other_id);
    if (entity && is_linked(trigger) && trigger->extras->body->traits.solid == CW_SOLID_TRIGGER) {
        cw_entity_touch(cell, trigger, entity, NULL);
    }
}

static void announce(cw_cell *cell, const cw_contact *contact) {
    if (contact->kind == CW_CONTACT_HIT) {
        announce_hit(cell, contact);
        return;
    }
    if (contact->kind == CW_CONTACT_TRIGGER) {
        announce_trigger(cell, contact);
        return;
    }
    cw_entity *pusher = cw_cell_find(cell, contact->id);
    const cw_entity *other = contact->other_id ? cw_cell_find(cell, contact->other_id) : NULL;
    if (pusher && contact->kind == CW_CONTACT_BLOCKED && other) {
        cw_run_hook(cell, pusher, (cw_hook_call){.hook = CW_HOOK_BLOCKED, .other = other->script});
    } else if (pusher && contact->kind == CW_CONTACT_REACHED && !pusher->extras->body->has_target) {
        cw_run_hook(cell, pusher, (cw_hook_call){.hook = CW_HOOK_REACHED});
    }
}

void cw_step_bodies(cw_cell *cell) {
    cw_review_pilots(cell);
    const cw_body_array *moved = cw_physics_step(cell->physics, cell->seconds_per_tick);
    for (uint32_t i = 0; i < moved->count; i++) {
        cw_entity *entity = moved->items[i]->entity;
        if (entity->seat) {
            cw_pilot_moved(cell, entity);
        }
        cw_entity_moved(cell, entity);
    }
    for (uint32_t i = 0; i < cell->movers.count; i++) {
        cw_entity *entity = cell->movers.items[i];
        if (entity->is_simulated && cw_finish_pursuit(entity)) {
            entity->goal.is_reached = true;
            cw_array_push(&cell->handles, cw_handle_of(entity));
        }
    }
}

void cw_announce_contacts(cw_cell *cell) {
    cw_contact_array *contacts = cw_physics_contacts(cell->physics);
    for (uint32_t i = 0; i < contacts->count; i++) {
        cw_contact contact = contacts->items[i];
        announce(cell, &contact);
    }
    contacts->count = 0;
}
